/* SPDX-License-Identifier: MIT */

/* How messages get to a server and back. stdio-transport.c and http-transport.c implement it. */

#pragma once

#include "common/mcp.h"
#include "mcp-client/definition.h"

/* The outcome of a request. Either @result or @error is set. */
typedef struct
{
  SbJson result;
  const GError *error;    /* its message names the server, and is masked */
  SbJson refusal;         /* the error object, if the server sent one */
  guint status;           /* of HTTP, if that is what failed */
  const char *challenge;  /* the WWW-Authenticate of that response, or NULL */
  gboolean lacks_session; /* the server has forgotten the session, and so has done nothing */
} SbAnswer;

typedef struct
{
  gint64 id;          /* of a request, or else 0 */
  const char *method; /* NULL for a response */
  GString *text;      /* which the transport takes */
  SbJson headers;     /* a list for HTTP. May be absent */
} SbOutgoing;

/* Each may close the transport. None runs from inside one of its functions. */
typedef struct
{
  /* @related is the request in whose response it came, or 0. Returns whether it was an answer. */
  gboolean (*received) (SbJson message, gint64 related, gpointer user_data);

  /* The request @id, if it is still open, will get no answer. */
  void (*failed) (gint64 id, const SbAnswer *answer, gpointer user_data);

  /* Nor will any other. */
  void (*ended) (const GError *error, gpointer user_data);
} SbTransportHandlers;

typedef struct SbTransport SbTransport;

typedef struct
{
  void (*send) (SbTransport *transport, const SbOutgoing *message);

  /* Nobody waits for @id any more. May be NULL. */
  void (*forget) (SbTransport *transport, gint64 id);

  /* Appends what may tell why the server does not answer. May be NULL. */
  void (*explain) (SbTransport *transport, GString *message);

  /* Frees it. No handler runs after this. */
  void (*close) (SbTransport *transport);
} SbTransportClass;

struct SbTransport
{
  const SbTransportClass *class;
  SbDefinition *definition;
  SbRevision revision; /* its owner sets it. Unknown during the legacy handshake */
  const SbTransportHandlers *handlers;
  gpointer user_data;
};

/* Each copies @base, and sets the class. */
SbTransport *sb_stdio_transport_new (const SbTransport *base, GError **error);
SbTransport *sb_http_transport_new (const SbTransport *base);
