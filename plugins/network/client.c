/* SPDX-License-Identifier: MIT */

#include "network/client.h"

#include "base/cleanup.h"
#include "build-config.h"

#define KEEP_IDLE_MS 2000

/* The bus limits a run's requests. A lower limit here would stall a run that
 * leaves bodies unread. */
#define MAX_CONNECTIONS 1024

struct SbClient
{
  char *key;
  SbRoute *route;
  SoupSession *session;
  guint n_users;
  guint idle_timer;
};

static GHashTable *clients;

static void
client_free (gpointer data)
{
  SbClient *client = data;

  sb_clear_source (&client->idle_timer);
  soup_session_abort (client->session);
  g_object_unref (client->session);
  sb_route_unref (client->route);
  g_free (client->key);
  g_free (client);
}

/* A route and its fallback never share a session. A request with the proxy's
 * credentials in it could otherwise be sent down a tunnel, to the server. */
static char *
make_key (const char *task_id, const SbTarget *target, gboolean is_by_name)
{
  return g_strdup_printf ("%s %s://%s:%u %d", task_id, g_uri_get_scheme (target->uri), target->host,
                          target->port, is_by_name);
}

static SbClient *
acquire (const char *task_id, const SbTarget *target, gboolean is_by_name)
{
  g_autofree char *key = make_key (task_id, target, is_by_name);
  SbClient *client = clients != NULL ? g_hash_table_lookup (clients, key) : NULL;

  if (client != NULL)
    {
      client->n_users++;
      sb_clear_source (&client->idle_timer);
    }

  return client;
}

SbClient *
sb_client_find (const char *task_id, const SbTarget *target)
{
  /* If there is one by name, the proxy has refused the other. */
  SbClient *client = acquire (task_id, target, TRUE);

  return client != NULL ? client : acquire (task_id, target, FALSE);
}

SbClient *
sb_client_open (const char *task_id, const SbTarget *target, SbRoute *route)
{
  g_autoptr (GProxyResolver) direct = NULL;
  SbClient *client = acquire (task_id, target, route->is_by_name);

  if (client != NULL)
    return client;

  /* The route's addresses name any proxy, so libsoup has none to look for. */
  direct = g_simple_proxy_resolver_new (NULL, NULL);
  client = g_new0 (SbClient, 1);
  client->key = make_key (task_id, target, route->is_by_name);
  client->route = sb_route_ref (route);
  client->n_users = 1;

  /* Only the run's own timeout bounds a request. */
  client->session = soup_session_new_with_options (
      "remote-connectable", route->connectable, "proxy-resolver", direct, "timeout", 0, "max-conns",
      MAX_CONNECTIONS, "max-conns-per-host", MAX_CONNECTIONS, NULL);

  /* A 401 is the tool's to answer. */
  soup_session_remove_feature_by_type (client->session, SOUP_TYPE_AUTH_MANAGER);

  /* So is compression, which keeps a stranger's compressed data out of the daemon. */
  soup_session_remove_feature_by_type (client->session, SOUP_TYPE_CONTENT_DECODER);

  if (clients == NULL)
    clients = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, client_free);
  g_hash_table_insert (clients, client->key, client);
  return client;
}

static void
on_idle (gpointer user_data)
{
  SbClient *client = user_data;

  client->idle_timer = 0;
  g_hash_table_remove (clients, client->key);
}

void
sb_client_release (SbClient *client)
{
  if (--client->n_users == 0)
    client->idle_timer = g_timeout_add_once (KEEP_IDLE_MS, on_idle, client);
}

SoupSession *
sb_client_get_session (SbClient *client)
{
  return client->session;
}

SbRoute *
sb_client_get_route (SbClient *client)
{
  return client->route;
}

void
sb_clients_drop_all (void)
{
  g_clear_pointer (&clients, g_hash_table_unref);
}
