/* SPDX-License-Identifier: MIT */

/* One MCP client, whatever its transport: JSON-RPC, and the two eras. */

#pragma once

#include "base/message.h"
#include "common/mcp.h"

typedef struct SbClient SbClient;

/* A channel is where the answers to a message go: the connection, or one HTTP request. */
typedef struct
{
  /* May change @message. */
  void (*send) (GString *message, gpointer channel);
  void (*request_started) (gpointer channel); /* may be NULL */
  void (*request_ended) (gpointer channel);

  /* Sends what no request asked for. */
  void (*announce) (GString *message, gpointer user_data);
} SbTransport;

/* Its calls are made under @parent. @methods is from bus.describe. @revision is
 * that of a handshake made earlier, or SB_MCP_UNKNOWN. */
SbClient *sb_client_new (sunaba_call *parent, SbJson methods, SbRevision revision,
                         const SbTransport *transport, gpointer user_data);

/* Answers the requests that are open with an error, and frees the client. */
void sb_client_close (SbClient *client);

void sb_client_receive (SbClient *client, const char *text, gsize length, gpointer channel);
void sb_client_cancel_from (SbClient *client, gpointer channel);

/* Tells each client that listens that the list of tools has changed. */
void sb_clients_announce_tools (void);

/* For a message over the limit, of which only both ends are given. */
void sb_client_refuse_oversized (SbClient *client, const char *edges, gsize length,
                                 gpointer channel);

/* Subscriptions do not count. */
gboolean sb_client_is_idle (SbClient *client);
