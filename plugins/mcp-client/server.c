/* SPDX-License-Identifier: MIT */

#include "mcp-client/server.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/host.h"

/* The SDKs' default ttl is 0, which would put a listing before every call. */
#define MIN_TTL_MS 5000

/* How long announced changes are gathered, if no call needs the new list sooner. */
#define CHANGE_DELAY_MS 500

/* By name. Each is counted, since an attempt to prepare one may outlast its place here. */
static GHashTable *servers;
static gboolean is_stopping;

static void
disconnect (SbServer *server)
{
  sb_clear_source (&server->idle_timer);
  sb_clear_source (&server->change_timer);
  if (server->connection != NULL)
    server->connection->on_tools_changed = NULL;
  g_clear_pointer (&server->connection, sb_connection_unref);
  g_clear_pointer (&server->listing, sb_listing_free);
}

static void
server_clear (gpointer data)
{
  SbServer *server = data;

  disconnect (server);
  g_clear_error (&server->failure);
  g_free (server->revision);
  g_free (server->name);
}

SbServer *
sb_server_get (const char *name)
{
  SbServer *server;

  if (servers == NULL)
    servers = g_hash_table_new (g_str_hash, g_str_equal);
  if ((server = g_hash_table_lookup (servers, name)) != NULL)
    return server;

  server = g_rc_box_new0 (SbServer);
  server->name = g_strdup (name);
  g_hash_table_insert (servers, server->name, server);
  return server;
}

static gboolean
is_connected (SbServer *server)
{
  return server->connection != NULL && sb_rpc_is_alive (server->connection->rpc);
}

gboolean
sb_server_is_ready (SbServer *server)
{
  return !server->is_busy && !server->is_outdated && is_connected (server) &&
         (server->listing->ttl_ms < 0 || (g_get_monotonic_time () - server->ended_us) / 1000 <
                                             MAX (server->listing->ttl_ms, MIN_TTL_MS));
}

static gint64
get_idle_ms (void)
{
  return g_ascii_strtoll (sb_host_config ("mcp-client.idle-seconds"), NULL, 10) * 1000;
}

/* A call only notes its time, and the timer catches up here. */
static void
on_idle_timer (gpointer user_data)
{
  SbServer *server = user_data;
  gboolean is_in_use = server->is_busy || server->connection->n_calls > 0;
  gint64 left_ms = get_idle_ms () -
                   (is_in_use ? 0 : (g_get_monotonic_time () - server->connection->used_us) / 1000);

  server->idle_timer = left_ms > 0 ? g_timeout_add_once (left_ms, on_idle_timer, server) : 0;
  if (server->idle_timer == 0)
    disconnect (server);
}

static void
on_change_timer (gpointer user_data)
{
  SbServer *server = user_data;

  server->change_timer = 0;
  if (server->is_outdated && is_connected (server))
    sb_server_prepare (server, NULL);
}

void
sb_server_outdate (SbServer *server)
{
  server->is_outdated = TRUE;
  if (server->change_timer == 0 && !server->is_busy && server->connection != NULL)
    server->change_timer = g_timeout_add_once (CHANGE_DELAY_MS, on_change_timer, server);
}

static void
on_tools_changed (gpointer server)
{
  sb_server_outdate (server);
}

static GError *
describe_forgetting (SbServer *server)
{
  return is_stopping ? g_error_new (SB_ERROR, SB_ERROR_INTERRUPTED, "Sunaba is stopping.")
                     : sb_error_new_for (SB_REASON ("account-changed"), SB_ERROR_TOOL_ERROR,
                                         "The user has changed or removed the server %s meanwhile.",
                                         server->name);
}

/* Ends an attempt. @error is NULL for success. */
static void
finish (SbServer *server, const GError *error)
{
  g_clear_error (&server->failure);
  if (server->is_forgotten || is_stopping)
    server->failure = describe_forgetting (server);
  else if (error != NULL)
    server->failure = g_error_copy (error);

  server->is_busy = FALSE;
  server->ended_us = g_get_monotonic_time ();
  if (server->failure != NULL)
    disconnect (server);
  else if (server->is_outdated)
    sb_server_outdate (server);

  for (SbWaiter *waiter; (waiter = g_queue_pop_head (&server->waiters)) != NULL;)
    {
      waiter->server = NULL;
      waiter->func (server, server->failure, waiter->user_data);
    }

  g_rc_box_release_full (server, server_clear);
}

static void
finish_by_bus (SbServer *server, const sunaba_error *failure)
{
  g_autoptr (GError) error = sb_error_from_failure (failure);

  finish (server, error);
}

static void
on_offered (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbServer *server = user_data;

  g_free (server->revision);
  server->revision = sb_json_dup (sb_json_get (sb_message_json (result), "revision"));
  finish_by_bus (server, failure);
}

static void
offer (SbServer *server, SbListing *listing)
{
  static const sunaba_listener listener = { .done = on_offered };
  g_autoptr (GString) params = sb_json_new ('{');

  g_clear_pointer (&server->listing, sb_listing_free);
  server->listing = listing;
  sb_json_add_string (params, "server", server->name);
  sb_json_add (params, "tools", sb_json_of_string (listing->tools));
  sb_host_call (NULL, "tools.offer", sb_json_finish (params), &listener, server);
}

static void load (SbServer *server);
static void list (SbServer *server);

/* An attempt takes a second round if the tools changed during the first, as they do when a server
 * has just learnt what its client can do, or if the session had expired. It takes no third, so that
 * a server which always announces a change can still be called. */
static void
on_listed (SbListing *taken, const SbAnswer *failure, gpointer user_data)
{
  g_autoptr (SbListing) listing = taken;
  SbServer *server = user_data;
  gboolean may_repeat = server->may_repeat && !server->is_forgotten;

  server->may_repeat = FALSE;
  if (may_repeat && listing == NULL && failure->lacks_session)
    load (server);
  else if (may_repeat && listing != NULL && server->is_outdated)
    list (server);
  else if (listing == NULL || server->is_forgotten)
    finish (server, listing == NULL ? failure->error : NULL);
  else
    offer (server, g_steal_pointer (&listing));
}

static void
list (SbServer *server)
{
  server->is_outdated = FALSE;
  sb_connection_list (server->connection, on_listed, server);
}

static void
on_loaded (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbServer *server = user_data;
  SbJson account = sb_message_json (result);
  g_autoptr (SbDefinition) definition = NULL;

  if (failure != NULL || server->is_forgotten || is_stopping)
    {
      finish_by_bus (server, failure);
      return;
    }

  definition =
      sb_definition_new (server->name, sb_json_get (sb_json_get (account, "secret"), "server"),
                         sb_json_get (sb_json_get (account, "details"), "oauth").text != NULL);
  server->connection = sb_connection_new (definition);
  server->connection->on_tools_changed = on_tools_changed;
  server->connection->user_data = server;
  server->idle_timer = g_timeout_add_once (get_idle_ms (), on_idle_timer, server);
  list (server);
}

static void
load (SbServer *server)
{
  static const sunaba_listener listener = { .done = on_loaded };
  g_autofree char *name = sb_get_account_name (server->name);
  g_autofree char *params = sb_json_object ("name", name, NULL);

  disconnect (server);
  sb_host_call (NULL, "vault.get-account", sb_json_of (params), &listener, server);
}

void
sb_server_prepare (SbServer *server, SbWaiter *waiter)
{
  if (waiter != NULL)
    {
      waiter->server = server;
      g_queue_push_tail (&server->waiters, waiter);
    }

  if (server->is_busy)
    return;

  g_rc_box_acquire (server);
  server->is_busy = server->may_repeat = TRUE;
  server->started_us = g_get_monotonic_time ();
  (is_connected (server) ? list : load) (server);
}

void
sb_waiter_leave (SbWaiter *waiter)
{
  if (waiter->server != NULL)
    g_queue_remove (&waiter->server->waiters, waiter);
  waiter->server = NULL;
}

/* A listing that is under way finds out by itself. */
void
sb_server_retire (SbServer *server, SbConnection *connection)
{
  if (server->connection == connection && !server->is_busy)
    disconnect (server);
}

static void
forget (SbServer *server)
{
  g_autoptr (GError) reason = describe_forgetting (server);

  server->is_forgotten = TRUE;
  if (server->connection != NULL)
    sb_rpc_close (server->connection->rpc, reason);
  g_rc_box_release_full (server, server_clear);
}

void
sb_server_forget (const char *name)
{
  SbServer *server = sb_server_get (name);

  g_hash_table_remove (servers, name);
  forget (server);
}

void
sb_servers_stop (void)
{
  g_autoptr (GHashTable) all = g_steal_pointer (&servers);

  is_stopping = TRUE;
  if (all != NULL)
    g_list_free_full (g_hash_table_get_values (all), (GDestroyNotify) forget);
}
