/* SPDX-License-Identifier: MIT */

#include "mcp-client/connection.h"

#include "base/json-writer.h"
#include "base/reason.h"
#include "mcp-client/handshake.h"

#define PING_TIMEOUT_MS 5000

typedef struct
{
  SbConnection *connection;
  SbListingFunc func;
  gpointer user_data;
} Listing;

/* Sampling and roots are not offered. A modern server sends no requests. */
static void
on_asked (SbJson id, SbJson method, SbJson params, gint64 related, gpointer user_data)
{
  SbConnection *connection = user_data;

  if (sb_json_equals (method, "ping"))
    sb_rpc_respond (connection->rpc, id, "result", sb_json_of ("{}"));
  else if (sb_json_equals (method, "elicitation/create"))
    sb_elicitations_start (&connection->elicitations, id, params, related);
  else
    sb_rpc_respond (connection->rpc, id, "error",
                    sb_json_of ("{\"code\":-32601,\"message\":\"Method not found\"}"));
}

static void
tell_of_change (SbConnection *connection)
{
  if (connection->on_tools_changed != NULL)
    connection->on_tools_changed (connection->user_data);
}

static void
on_notified (SbJson method, SbJson params, gpointer user_data)
{
  SbConnection *connection = user_data;

  if (sb_json_equals (method, "notifications/tools/list_changed"))
    tell_of_change (connection);
  else if (sb_json_equals (method, "notifications/subscriptions/acknowledged"))
    connection->is_subscribed = TRUE;
  else if (sb_json_equals (method, "notifications/cancelled"))
    sb_elicitations_withdraw (&connection->elicitations, sb_json_get (params, "requestId"));
}

SbConnection *
sb_connection_new (SbDefinition *definition)
{
  static const SbRpcHandlers handlers = { on_asked, on_notified };
  SbConnection *connection = g_rc_box_new0 (SbConnection);

  connection->rpc = connection->elicitations.rpc = sb_rpc_new (definition, &handlers, connection);
  connection->used_us = g_get_monotonic_time ();
  return connection;
}

SbConnection *
sb_connection_ref (SbConnection *connection)
{
  return g_rc_box_acquire (connection);
}

/* Only the subscription and a ping can still be open. */
static void
connection_clear (gpointer data)
{
  SbConnection *connection = data;
  g_autoptr (GError) reason = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "It is no longer used.");

  sb_rpc_close (connection->rpc, reason);
  sb_rpc_free (connection->rpc);
}

void
sb_connection_unref (SbConnection *connection)
{
  g_rc_box_release_full (connection, connection_clear);
}

/* A change may be missed from now on. The next listing subscribes again. */
static void
on_unsubscribed (const SbAnswer *answer, gpointer user_data)
{
  SbConnection *connection = user_data;

  connection->subscription = 0;
  if (connection->is_subscribed && sb_rpc_is_alive (connection->rpc))
    tell_of_change (connection);
  connection->is_subscribed = FALSE;
}

/* A modern server tells of changes only to a client that has asked. */
static void
subscribe (SbConnection *connection)
{
  GString *params;

  if (!connection->announces_changes || connection->subscription != 0 ||
      sb_rpc_get_revision (connection->rpc) != SB_MCP_MODERN)
    return;

  params = sb_json_new ('{');
  sb_json_add (params, "notifications", sb_json_of ("{\"toolsListChanged\":true}"));
  connection->subscription = sb_rpc_request (
      connection->rpc, &(SbRequest){ "subscriptions/listen", params }, on_unsubscribed, connection);
}

static void
on_listed (SbListing *tools, const SbAnswer *failure, gpointer user_data)
{
  g_autofree Listing *listing = user_data;

  listing->func (tools, failure, listing->user_data);
  sb_connection_unref (listing->connection);
}

static void
list (Listing *listing)
{
  subscribe (listing->connection);
  sb_list_tools (listing->connection->rpc, on_listed, listing);
}

static void
on_shaken (const SbAnswer *answer, gpointer user_data)
{
  Listing *listing = user_data;
  SbJson tools = sb_json_get (sb_json_get (answer->result, "capabilities"), "tools");

  listing->connection->has_shaken_hands = answer->error == NULL;
  listing->connection->announces_changes = sb_json_is_true (sb_json_get (tools, "listChanged"));
  if (answer->error == NULL)
    list (listing);
  else
    on_listed (NULL, answer, listing);
}

void
sb_connection_list (SbConnection *connection, SbListingFunc func, gpointer user_data)
{
  Listing *listing = g_new (Listing, 1);

  *listing = (Listing){ sb_connection_ref (connection), func, user_data };
  if (connection->has_shaken_hands)
    list (listing);
  else
    sb_shake_hands (connection->rpc, on_shaken, listing);
}

static void
on_pinged (const SbAnswer *answer, gpointer user_data)
{
  SbConnection *connection = user_data;
  g_autoptr (GError) reason = NULL;

  connection->ping = 0;
  if (!g_error_matches (answer->error, SB_ERROR, SB_ERROR_TIMEOUT) ||
      !sb_rpc_is_alive (connection->rpc))
    return;

  reason = sb_error_new_for (
      SB_REASON ("server-timeout", sb_rpc_get_definition (connection->rpc)->name), SB_ERROR_TIMEOUT,
      "The server %s has stopped answering. The next call starts it again.",
      sb_rpc_get_definition (connection->rpc)->name);
  sb_rpc_close (connection->rpc, reason);
}

/* Any answer will do, even a refusal. The modern revision has no ping. */
void
sb_connection_close_if_hung (SbConnection *connection)
{
  const char *method =
      sb_rpc_get_revision (connection->rpc) == SB_MCP_MODERN ? "server/discover" : "ping";
  guint timeout_ms = sb_get_timeout_ms ();

  if (connection->ping == 0 && sb_rpc_is_alive (connection->rpc))
    connection->ping = sb_rpc_request (
        connection->rpc, &(SbRequest){ method, NULL, MIN (timeout_ms, PING_TIMEOUT_MS) }, on_pinged,
        connection);
}
