/* SPDX-License-Identifier: MIT */

#include "network/client.h"

#include "base/cleanup.h"
#include "build-config.h"
#include "network/pinned-address.h"

#define KEEP_IDLE_MS 2000

/* The bus limits a run's requests. A lower limit here would stall a run that
 * leaves bodies unread. */
#define MAX_CONNECTIONS 1024

struct SbClient
{
  char *key;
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
  g_free (client->key);
  g_free (client);
}

static char *
make_key (const char *task_id, const SbTarget *target)
{
  return g_strdup_printf ("%s %s://%s:%u", task_id, g_uri_get_scheme (target->uri), target->host,
                          target->port);
}

SbClient *
sb_client_find (const char *task_id, const SbTarget *target)
{
  g_autofree char *key = make_key (task_id, target);
  SbClient *client = clients != NULL ? g_hash_table_lookup (clients, key) : NULL;

  if (client != NULL)
    {
      client->n_users++;
      sb_clear_source (&client->idle_timer);
    }

  return client;
}

SbClient *
sb_client_open (const char *task_id, const SbTarget *target, GList *addresses)
{
  g_autoptr (GSocketConnectable) pinned = NULL;
  g_autoptr (GProxyResolver) direct = NULL;
  SbClient *client = sb_client_find (task_id, target);

  if (client != NULL)
    return client;

  pinned = sb_pinned_address_new (g_uri_get_host (target->uri), target->port, addresses);
  direct = g_simple_proxy_resolver_new (NULL, NULL);
  client = g_new0 (SbClient, 1);
  client->key = make_key (task_id, target);
  client->n_users = 1;

  /* Only the run's own timeout bounds a request. */
  client->session = soup_session_new_with_options (
      "remote-connectable", pinned, "proxy-resolver", direct, "timeout", 0, "max-conns",
      MAX_CONNECTIONS, "max-conns-per-host", MAX_CONNECTIONS, NULL);

  /* A 401 is the tool's to answer. */
  soup_session_remove_feature_by_type (client->session, SOUP_TYPE_AUTH_MANAGER);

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

void
sb_clients_drop_all (void)
{
  g_clear_pointer (&clients, g_hash_table_unref);
}
