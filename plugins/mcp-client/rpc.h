/* SPDX-License-Identifier: MIT */

/* JSON-RPC with one server: requests and their answers, timeouts and cancellation. */

#pragma once

#include "mcp-client/transport.h"

typedef struct SbRpc SbRpc;

/* What the server sends of its own accord. */
typedef struct
{
  /* @related is the request that it belongs to, or 0 if the transport cannot tell. */
  void (*asked) (SbJson id, SbJson method, SbJson params, gint64 related, gpointer user_data);
  void (*notified) (SbJson method, SbJson params, gpointer user_data);
} SbRpcHandlers;

typedef void (*SbAnswerFunc) (const SbAnswer *answer, gpointer user_data);

typedef struct
{
  const char *method;
  GString *params;         /* an object that is still open, which is taken. NULL for none */
  guint timeout_ms;        /* 0 for none */
  gboolean wants_progress; /* each step of which starts the timeout again */
  SbJson headers;
} SbRequest;

SbRpc *sb_rpc_new (SbDefinition *definition, const SbRpcHandlers *handlers, gpointer user_data);

/* Starts the server's process, in place of any earlier one. A failure goes to the next request. */
void sb_rpc_start (SbRpc *rpc);

/* Fails the open requests before it returns, and all later ones. It cannot be started again. */
void sb_rpc_close (SbRpc *rpc, const GError *reason);

/* It must be closed. Both may be called from a handler or an SbAnswerFunc. */
void sb_rpc_free (SbRpc *rpc);

gboolean sb_rpc_is_alive (SbRpc *rpc);
SbDefinition *sb_rpc_get_definition (SbRpc *rpc);
SbRevision sb_rpc_get_revision (SbRpc *rpc);
void sb_rpc_set_revision (SbRpc *rpc, SbRevision revision);

/* Returns its id, which is never 0. @func runs once, after this has returned. */
gint64 sb_rpc_request (SbRpc *rpc, const SbRequest *request, SbAnswerFunc func, gpointer user_data);

/* Its function does not run. The first tells the server. An id that is not open is ignored. */
void sb_rpc_cancel (SbRpc *rpc, gint64 id);
void sb_rpc_abandon (SbRpc *rpc, gint64 id);

void sb_rpc_notify (SbRpc *rpc, const char *method, SbJson params);

/* @key is "result" or "error". */
void sb_rpc_respond (SbRpc *rpc, SbJson id, const char *key, SbJson value);

/* While paused, no request times out. Afterwards each has its whole time again. */
void sb_rpc_set_paused (SbRpc *rpc, gboolean is_paused);

/* The user's mcp-client.timeout-seconds. */
guint sb_get_timeout_ms (void);

/* The code of the server's refusal, or 0. */
int sb_answer_get_code (const SbAnswer *answer);
