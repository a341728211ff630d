/* SPDX-License-Identifier: MIT */

#include "network/lookup.h"

#include "base/cleanup.h"
#include "common/host.h"
#include "network/policy.h"

/* Where only the proxy can resolve names, queries often go unanswered. */
#define PROXIED_DNS_PATIENCE_MS 3000

/* Each step takes the task, and passes it on or returns it. */
typedef struct
{
  const SbTarget *target;
  SbProxy *proxy;
  GCancellable *dns_cancellable;
  guint dns_timer;
  GList *found;
  GList *allowed; /* borrows from found */
} Lookup;

static void
lookup_free (gpointer data)
{
  Lookup *lookup = data;

  g_clear_pointer (&lookup->proxy, sb_proxy_unref);
  g_clear_object (&lookup->dns_cancellable);
  g_resolver_free_addresses (lookup->found);
  g_list_free (lookup->allowed);
  g_free (lookup);
}

/* To a proxy, these would mean its own machine. */
static gboolean
has_loopback (GList *addresses)
{
  g_autoptr (GInetAddressMask) mapped =
      g_inet_address_mask_new_from_string ("::ffff:127.0.0.0/104", NULL);

  for (GList *link = addresses; link != NULL; link = link->next)
    if (g_inet_address_get_is_loopback (link->data) || g_inet_address_get_is_any (link->data) ||
        g_inet_address_mask_matches (mapped, link->data))
      return TRUE;

  return FALSE;
}

static gboolean
is_localhost (const SbTarget *target)
{
  g_autoptr (GInetAddress) address = g_inet_address_new_from_string (g_uri_get_host (target->uri));

  if (address != NULL)
    return has_loopback (&(GList){ .data = address });
  return g_str_equal (target->host, "localhost") || g_str_has_suffix (target->host, ".localhost");
}

static void
on_proxy_resolved (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Lookup *lookup = g_task_get_task_data (task);
  GError *error = NULL;
  g_autolist (GInetAddress) addresses =
      g_resolver_lookup_by_name_finish (G_RESOLVER (source), result, &error);
  SbRoute *route;

  if (addresses == NULL)
    {
      sb_proxy_explain (lookup->proxy, &error);
      g_task_return_error (task, error);
      return;
    }

  route = sb_route_new_proxied (lookup->target, lookup->allowed, lookup->proxy, addresses);

  /* Given the name, the proxy could pick any of its addresses, so all must be allowed. */
  if (!route->is_by_name && g_list_length (lookup->allowed) == g_list_length (lookup->found))
    route->fallback = sb_route_new_proxied (lookup->target, NULL, lookup->proxy, addresses);
  g_task_return_pointer (task, route, (GDestroyNotify) sb_route_unref);
}

static gboolean
check_answer (Lookup *lookup, GError **error)
{
  if (lookup->found != NULL)
    {
      lookup->allowed = sb_policy_filter_addresses (lookup->target, lookup->found, error);
      return lookup->allowed != NULL;
    }

  if (lookup->proxy == NULL)
    return FALSE;

  g_clear_error (error);
  return sb_policy_check_unresolved (lookup->target, error);
}

static void
on_target_resolved (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Lookup *lookup = g_task_get_task_data (task);
  GCancellable *cancellable = g_task_get_cancellable (task);
  GError *error = NULL;

  sb_clear_source (&lookup->dns_timer);
  lookup->found = g_resolver_lookup_by_name_finish (G_RESOLVER (source), result, &error);
  if (!check_answer (lookup, &error))
    g_task_return_error (task, error);
  else if (lookup->proxy == NULL || has_loopback (lookup->allowed))
    g_task_return_pointer (task, sb_route_new_direct (lookup->target, lookup->allowed),
                           (GDestroyNotify) sb_route_unref);
  else
    g_resolver_lookup_by_name_async (G_RESOLVER (source), lookup->proxy->host, cancellable,
                                     on_proxy_resolved, g_steal_pointer (&task));
}

static void
on_dns_overdue (gpointer user_data)
{
  Lookup *lookup = user_data;

  lookup->dns_timer = 0;
  g_cancellable_cancel (lookup->dns_cancellable);
}

static void
resolve_target (GTask *task)
{
  g_autoptr (GResolver) resolver = g_resolver_get_default ();
  Lookup *lookup = g_task_get_task_data (task);
  GCancellable *cancellable = g_task_get_cancellable (task);

  if (lookup->proxy != NULL)
    {
      lookup->dns_cancellable = g_cancellable_new ();
      lookup->dns_timer = g_timeout_add_once (PROXIED_DNS_PATIENCE_MS, on_dns_overdue, lookup);
      g_signal_connect_object (cancellable, "cancelled", G_CALLBACK (g_cancellable_cancel),
                               lookup->dns_cancellable, G_CONNECT_SWAPPED);
      cancellable = lookup->dns_cancellable;
    }

  g_resolver_lookup_by_name_async (resolver, g_uri_get_host (lookup->target->uri), cancellable,
                                   on_target_resolved, task);
}

static void
use_proxy (GTask *task, const char *url, gboolean from_system)
{
  Lookup *lookup = g_task_get_task_data (task);
  GError *error = NULL;

  if (sb_proxy_is_direct (url) || (lookup->proxy = sb_proxy_new (url, from_system, &error)) != NULL)
    {
      resolve_target (task);
      return;
    }

  g_task_return_error (task, error);
  g_object_unref (task);
}

static void
on_system_answer (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_auto (GStrv) urls = g_proxy_resolver_lookup_finish (G_PROXY_RESOLVER (source), result, NULL);

  /* Going direct instead could send traffic where the user does not want it. */
  if (urls == NULL || urls[0] == NULL)
    g_task_return_new_error (task, G_IO_ERROR, G_IO_ERROR_PROXY_FAILED,
                             "Cannot read the system's proxy settings. The user can set "
                             "network.proxy to a proxy's URL, or to direct.");
  else
    use_proxy (g_steal_pointer (&task), urls[0], TRUE);
}

/* One answer serves all of an origin's requests, so the path is left out. */
static void
ask_system (GTask *task, const SbTarget *target)
{
  g_autofree char *origin =
      g_strdup_printf ("%s://%s:%u/", g_uri_get_scheme (target->uri), target->host, target->port);

  g_proxy_resolver_lookup_async (g_proxy_resolver_get_default (), origin,
                                 g_task_get_cancellable (task), on_system_answer, task);
}

void
sb_lookup_route (const SbTarget *target, GCancellable *cancellable, GAsyncReadyCallback callback,
                 gpointer user_data)
{
  GTask *task = g_task_new (NULL, cancellable, callback, user_data);
  const char *configured = sb_host_config ("network.proxy");
  Lookup *lookup = g_new0 (Lookup, 1);

  lookup->target = target;
  g_task_set_task_data (task, lookup, lookup_free);
  if (is_localhost (target))
    resolve_target (task);
  else if (configured != NULL)
    use_proxy (task, configured, FALSE);
  else
    ask_system (task, target);
}

SbRoute *
sb_lookup_route_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
