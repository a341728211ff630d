/* SPDX-License-Identifier: MIT */

#include "network/raw-connection.h"

#include "network/account.h"
#include "network/lookup.h"
#include "network/policy.h"

/* Each step takes the task, and passes it on or returns it. */
typedef struct
{
  sunaba_call *call;
  const SbTarget *target;
  SbRoute *route;
} Opening;

static void
opening_free (gpointer data)
{
  Opening *opening = data;

  g_clear_pointer (&opening->route, sb_route_unref);
  g_free (opening);
}

static void connect_route (GTask *task, SbRoute *route);

static void
on_connected (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Opening *opening = g_task_get_task_data (task);
  g_autoptr (SbRoute) route = g_steal_pointer (&opening->route);
  g_autoptr (GError) error = NULL;
  GSocketConnection *server =
      g_socket_client_connect_finish (G_SOCKET_CLIENT (source), result, &error);

  if (server != NULL)
    g_task_return_pointer (task, server, g_object_unref);
  else if (route->fallback != NULL &&
           g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PROXY_NOT_ALLOWED))
    connect_route (g_steal_pointer (&task), route->fallback);
  else
    {
      if (route->proxy != NULL)
        sb_proxy_explain (route->proxy, &error);
      g_task_return_error (task, g_steal_pointer (&error));
    }
}

static void
connect_route (GTask *task, SbRoute *route)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  Opening *opening = g_task_get_task_data (task);

  opening->route = sb_route_ref (route);
  sb_host->record (opening->call, "hosts", opening->target->pattern);
  g_socket_client_connect_async (client, route->connectable, g_task_get_cancellable (task),
                                 on_connected, task);
}

static void
on_route_found (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  g_autoptr (SbRoute) route = sb_lookup_route_finish (result, &error);

  if (route != NULL)
    connect_route (g_steal_pointer (&task), route);
  else
    g_task_return_error (task, error);
}

static void
find_route (GTask *task)
{
  Opening *opening = g_task_get_task_data (task);

  sb_lookup_route (opening->target, g_task_get_cancellable (task), on_route_found, task);
}

static void
on_admitted (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Opening *opening = g_task_get_task_data (task);
  GError *error = NULL;

  if (sb_account_admit_finish (result, &error))
    {
      find_route (g_steal_pointer (&task));
      return;
    }

  sb_account_note_failure (opening->call, error);
  g_task_return_error (task, error);
}

/* It is never signed, also to an account's host. */
void
sb_raw_connection_open (sunaba_call *call, const SbTarget *target, GCancellable *cancellable,
                        GAsyncReadyCallback callback, gpointer user_data)
{
  SbJson permissions = sb_json_get (sb_json_of (sb_host->caller (call)), "permissions");
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Opening *opening = g_new (Opening, 1);
  g_autofree char *account = NULL;
  GError *error = NULL;

  *opening = (Opening){ call, target };
  g_task_set_task_data (task, opening, opening_free);

  /* A refusal belongs in the receipt even if the caller has given up meanwhile. */
  g_task_set_check_cancellable (task, FALSE);
  if (!sb_policy_check_host (permissions, target, &account, &error))
    g_task_return_error (task, error);
  else if (account != NULL)
    sb_account_admit (call, account, target, NULL, on_admitted, g_steal_pointer (&task));
  else
    find_route (g_steal_pointer (&task));
}

GSocketConnection *
sb_raw_connection_open_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
