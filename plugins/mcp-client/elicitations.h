/* SPDX-License-Identifier: MIT */

/* The elicitations that a legacy server sends as requests of its own. A question must be some
 * run's, so this also knows which calls are open. */

#pragma once

#include "mcp-client/rpc.h"

/* Starts zeroed, but for its rpc. */
typedef struct
{
  SbRpc *rpc;
  GQueue callers; /* newest first */
  GList *open;
} SbElicitations;

/* A call whose request is open. Its owner keeps it in place. */
typedef struct
{
  gint64 request;
  SbJson task_id;
  GList link;
} SbCaller;

void sb_elicitations_add_caller (SbElicitations *all, SbCaller *caller);

/* Its questions go to another caller, or are withdrawn. */
void sb_elicitations_remove_caller (SbElicitations *all, SbCaller *caller);

/* The arguments are those of SbRpcHandlers.asked. */
void sb_elicitations_start (SbElicitations *all, SbJson id, SbJson params, gint64 related);

/* The server no longer wants an answer. */
void sb_elicitations_withdraw (SbElicitations *all, SbJson id);
