/* SPDX-License-Identifier: MIT */

/* One JSON-RPC request, as the code that answers it sees it. */

#pragma once

#include "mcp/protocol.h"
#include "mcp/quirks.h"

#define SB_MCP_TASKS_EXTENSION SB_MCP_PREFIX "tasks"
#define SB_MCP_META_ADVICE                                                                         \
  "invalid_arguments: _meta needs " SB_MCP_PREFIX "protocolVersion, a string, and " SB_MCP_PREFIX  \
  "clientCapabilities, an object."

/* The responses to a JSON-RPC batch, which are sent together. */
typedef struct SbResponses SbResponses;

struct SbClient
{
  sunaba_call *parent;
  char *methods;
  SbRevision legacy_revision;
  char *legacy_name;
  gboolean legacy_can_elicit;
  gboolean is_legacy;     /* it has made the handshake */
  gboolean wants_console; /* as log messages */
  GQueue requests;        /* that are open */
  GHashTable *questions;  /* token → the task id for a tool's own, or NULL for an approval */
  const SbTransport *transport;
  gpointer user_data;
};

typedef struct SbRequest SbRequest;
typedef void (*SbRequestFunc) (SbRequest *request, SbJson result, const sunaba_error *error);

struct SbRequest
{
  SbClient *client; /* NULL once nothing more may be sent */
  GList link;
  gpointer channel;
  SbResponses *responses;
  char *id; /* JSON */
  SbRevision revision;
  const SbQuirks *quirks; /* or NULL */
  gboolean accepts_tasks;
  gboolean can_elicit;
  void (*on_question) (SbRequest *request, SbJson question); /* or NULL */
  char *progress_token;                                      /* JSON, or NULL */
  double last_progress;

  sunaba_call *call;
  SbRequestFunc on_answer;
  SbRequestFunc on_resumed; /* see elicitation.c */
  int answer_fd;            /* borrowed while on_answer runs, or -1 */
  char *subject;            /* what on_answer needs of the parameters */
  GString *partial;         /* a result that takes several calls */

  /* For subscriptions/listen, which stays open. */
  gboolean is_subscription;
  gboolean hears_of_tools;

  /* For tools/call. */
  SbJson method; /* its description, in client->methods; absent for an installed tool */
  gint64 offset;
  gsize argument_bytes;
};

SbResponses *sb_responses_new (gpointer channel);

/* Sends them once the last request has been answered too. */
void sb_responses_release (SbResponses *responses, SbClient *client);

/* @id may be absent, for an error about a message that has none. */
SbRequest *sb_request_new (SbClient *client, SbJson id, SbResponses *responses, gpointer channel);

/* Sends @message where the response will go, and may change it. */
void sb_request_send (SbRequest *request, GString *message);

/* Each of these ends @request. */

/* Takes @result, an object that is still open. @meta adds to its _meta. */
void sb_request_respond (SbRequest *request, GString *result, const char *result_type, SbJson meta);
/* The same, for a list or a resource, which a modern client is told not to keep. */
void sb_request_respond_cacheable (SbRequest *request, GString *result);
void sb_request_fail (SbRequest *request, int code, const char *message, SbJson data);

/* Calls the bus, and passes progress on. @on_answer must end the request; it
 * does not run if the request is cancelled or its client closed. */
void sb_request_call (SbRequest *request, const char *method, SbJson params,
                      SbRequestFunc on_answer);

/* The same, but not as the assistant. */
void sb_request_call_as_plugin (SbRequest *request, const char *method, SbJson params,
                                SbRequestFunc on_answer);

/* Stops the call, and sends nothing. */
void sb_request_cancel (SbRequest *request);

/* Sends an error now, and leaves the call to end with its parent. */
void sb_request_interrupt (SbRequest *request);

/* With a NULL @request, announces it. */
void sb_client_notify (SbClient *client, SbRequest *request, const char *method, SbJson params);

gboolean sb_is_modern_meta (SbJson meta);
