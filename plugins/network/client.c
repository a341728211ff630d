/* SPDX-License-Identifier: MIT */

#include "network/client.h"

#include "base/cleanup.h"
#include "network/dial.h"
#include "network/http1.h"
#include "network/http2.h"

#define KEEP_IDLE_MS 2000

struct SbClient
{
  char *key;
  SbRoute *route;
  gboolean is_secure;
  gboolean may_speak_http2;
  SbSpares spares;
  GPtrArray *sessions; /* of SbHttp2 */
  guint max_streams;   /* of one of them, as far as is known */
  GList *openings;     /* of Opening: those that offer HTTP/2 */
  guint n_users;
  guint idle_timer;
};

/* A connection that is being made for one request, and the others that hope to share it. */
typedef struct
{
  GTask *task;
  GQueue riders; /* of GTask */
} Opening;

/* The data of a task of sb_client_start_exchange(). */
typedef struct
{
  SbClient *client;
  const SbHttpMessage *message;
  gboolean wants_new;
  Opening *awaited;
  GSource *cancel_watch; /* while it rides */
} Wish;

static GHashTable *clients;

static void
client_free (gpointer data)
{
  SbClient *client = data;

  sb_clear_source (&client->idle_timer);
  sb_spares_clear (&client->spares);
  g_ptr_array_unref (client->sessions);
  g_list_free (client->openings);
  sb_route_unref (client->route);
  g_free (client->key);
  g_free (client);
}

/* A route and its fallback never share a client. A request with the proxy's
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
  SbClient *client = acquire (task_id, target, route->is_by_name);

  if (client != NULL)
    return client;

  client = g_new0 (SbClient, 1);
  client->key = make_key (task_id, target, route->is_by_name);
  client->route = sb_route_ref (route);
  client->is_secure = sb_target_is_secure (target);
  client->may_speak_http2 = client->is_secure;
  client->sessions = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_http2_unref);
  client->max_streams = SB_HTTP2_USUAL_STREAMS;
  client->n_users = 1;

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

static gboolean
allows_http2 (const Wish *wish)
{
  return wish->client->may_speak_http2 && !wish->message->needs_http1;
}

static SbHttp2 *
find_session (SbClient *client)
{
  for (guint i = 0; i < client->sessions->len;)
    {
      SbHttp2 *session = client->sessions->pdata[i];

      client->max_streams = sb_http2_get_max_streams (session);
      if (sb_http2_has_room (session))
        return session;
      if (sb_http2_is_spent (session))
        g_ptr_array_remove_index (client->sessions, i);
      else
        i++;
    }

  return NULL;
}

/* A server may close a spare connection just as it is used, and HTTP/1.1 does not say whether it
 * had acted. So only a request that can be sent twice without harm gets one. */
static SbExchange *
reuse (const Wish *wish, GCancellable *cancellable)
{
  SbClient *client = wish->client;
  SbHttp2 *session = allows_http2 (wish) ? find_session (client) : NULL;
  GSocketConnection *spare;
  SbExchange *exchange;

  if (session != NULL)
    return sb_http2_start (session, cancellable);
  if (!sb_http_message_is_repeatable (wish->message) ||
      (spare = sb_spares_take (&client->spares)) == NULL)
    return NULL;

  exchange = sb_http1_start (spare, &client->spares, client->route->is_relayed, cancellable);
  exchange->setback = SB_SETBACK_STALE;
  return exchange;
}

/* Takes @connection, which is new. */
static SbExchange *
adopt (const Wish *wish, GSocketConnection *connection, GCancellable *cancellable)
{
  SbClient *client = wish->client;
  SbHttp2 *session;

  if (!sb_dial_has_chosen_http2 (connection))
    {
      if (allows_http2 (wish))
        sb_client_forgo_http2 (client);
      return sb_http1_start (connection, &client->spares, client->route->is_relayed, cancellable);
    }

  session = sb_http2_new (connection, MIN (client->max_streams, SB_HTTP2_USUAL_STREAMS));
  g_ptr_array_add (client->sessions, session);
  return sb_http2_start (session, cancellable);
}

static gboolean
on_rider_cancelled (GCancellable *cancellable, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Wish *wish = g_task_get_task_data (task);

  g_queue_remove (&wish->awaited->riders, task);
  g_task_return_error_if_cancelled (task);
  return G_SOURCE_REMOVE;
}

/* Returns whether @task now waits for a connection that is being made. */
static gboolean
ride (GTask *task)
{
  Wish *wish = g_task_get_task_data (task);

  for (GList *link = wish->client->openings; link != NULL; link = link->next)
    {
      Opening *opening = link->data;
      g_autoptr (GSource) watch = NULL;

      if (opening->riders.length + 1 >= wish->client->max_streams)
        continue;

      watch = g_cancellable_source_new (g_task_get_cancellable (task));
      g_source_set_callback (watch, G_SOURCE_FUNC (on_rider_cancelled), task, NULL);
      g_source_attach (watch, NULL);
      wish->cancel_watch = watch;
      wish->awaited = opening;
      g_queue_push_tail (&opening->riders, g_object_ref (task));
      return TRUE;
    }

  return FALSE;
}

static void grant (GTask *task);

/* Riders share a failure, unless it is only that the first request was cancelled. */
static void
on_dialled (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autofree Opening *opening = user_data;
  g_autoptr (GTask) task = opening->task;
  Wish *wish = g_task_get_task_data (task);
  GCancellable *cancellable = g_task_get_cancellable (task);
  g_autoptr (GError) error = NULL;
  GSocketConnection *connection = sb_dial_finish (source, result, &error);
  gboolean has_failed = connection == NULL && !g_cancellable_is_cancelled (cancellable);

  wish->client->openings = g_list_remove (wish->client->openings, opening);
  if (connection != NULL)
    g_task_return_pointer (task, adopt (wish, connection, cancellable), NULL);
  else
    g_task_return_error (task, g_error_copy (error));

  while (opening->riders.length > 0)
    {
      g_autoptr (GTask) rider = g_queue_pop_head (&opening->riders);

      g_source_destroy (((Wish *) g_task_get_task_data (rider))->cancel_watch);
      if (has_failed)
        g_task_return_error (rider, g_error_copy (error));
      else
        grant (rider);
    }
}

static void
open_connection (GTask *task)
{
  Wish *wish = g_task_get_task_data (task);
  SbClient *client = wish->client;
  Opening *opening = g_new0 (Opening, 1);

  opening->task = g_object_ref (task);
  if (allows_http2 (wish))
    client->openings = g_list_append (client->openings, opening);
  sb_dial (client->route, client->is_secure, allows_http2 (wish), g_task_get_cancellable (task),
           on_dialled, opening);
}

static void
grant (GTask *task)
{
  Wish *wish = g_task_get_task_data (task);
  SbExchange *exchange;

  if (g_task_return_error_if_cancelled (task))
    return;

  exchange = wish->wants_new ? NULL : reuse (wish, g_task_get_cancellable (task));
  if (exchange != NULL)
    g_task_return_pointer (task, exchange, NULL);
  else if (wish->wants_new || !allows_http2 (wish) || !ride (task))
    open_connection (task);
}

void
sb_client_start_exchange (SbClient *client, const SbHttpMessage *message, gboolean wants_new,
                          GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Wish *wish = g_new (Wish, 1);

  /* An exchange that has been made always reaches the caller, who closes it. */
  g_task_set_check_cancellable (task, FALSE);
  *wish = (Wish){ client, message, wants_new };
  g_task_set_task_data (task, wish, g_free);
  grant (task);
}

SbExchange *
sb_client_start_exchange_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
sb_client_forgo_http2 (SbClient *client)
{
  client->may_speak_http2 = FALSE;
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
