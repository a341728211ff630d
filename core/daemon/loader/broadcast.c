/* SPDX-License-Identifier: MIT */

#include "daemon/loader/broadcast.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/loader/service.h"

#define RECHECK_S 1

typedef struct
{
  SbPlugins *starting; /* for "start" */
  guint n_open;
  GString *results;
  GError *error;
  SbBroadcastFunc func;
  gpointer user_data;
} Broadcast;

/* While this is set, a start waits for the configuration to be mended, and holds the daemon. */
static guint recheck_timer;

static void
on_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Broadcast *broadcast = user_data;

  sb_json_add_members (broadcast->results, sb_message_json (result));
  if (error != NULL)
    g_message ("%s", error->message);
  if (error != NULL && broadcast->error == NULL)
    broadcast->error = sb_error_from_failure (error);
  if (--broadcast->n_open > 0)
    return;

  /* A plugin that failed to start may need the daemon all the same. */
  if (broadcast->starting != NULL && broadcast->error == NULL)
    sb_service_announce_holding (&broadcast->starting->env);

  sb_json_close (broadcast->results, '}');
  if (broadcast->func != NULL)
    broadcast->func (sb_json_of_string (broadcast->results), broadcast->error,
                     broadcast->user_data);

  g_clear_error (&broadcast->error);
  g_string_free (broadcast->results, TRUE);
  g_free (broadcast);
}

static gboolean
recheck (gpointer user_data)
{
  SbPlugins *plugins = user_data;

  if (sb_config_refresh (plugins->env.config, NULL))
    sb_broadcast (plugins, "start", sb_json_of ("{}"), NULL, NULL);

  return G_SOURCE_CONTINUE;
}

typedef struct
{
  SbPlugins *plugins;
  char *reason;
  gboolean is_key_set;
} Delay;

/* A file that cannot be read at all shows no key, and then the last daemon's need counts. */
static void
on_last_need (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  g_autofree Delay *delay = user_data;
  g_autofree char *reason = delay->reason;
  SbLifetime *lifetime = delay->plugins->env.lifetime;

  if (recheck_timer != 0 || lifetime->is_stopping ||
      !(delay->is_key_set || sb_json_is_true (sb_json_get (sb_message_json (result), "wasHeld"))))
    return;

  g_message ("%s", reason);
  sb_lifetime_hold (lifetime);
  recheck_timer = g_timeout_add_seconds (RECHECK_S, recheck, delay->plugins);
}

/* After a login, no command may ever come that would start @plugin. */
static void
put_off_start (SbPlugins *plugins, SbPlugin *plugin, const char *key, const GError *mistake)
{
  static const sunaba_listener listener = { .done = on_last_need };
  Delay delay = { plugins, g_strdup_printf ("%s: %s", plugin->id, mistake->message),
                  sb_config_get (plugins->env.config, key) != NULL };

  sb_bus_call_role (plugins->env.bus, "was-held", sb_json_of ("{}"), &listener,
                    g_memdup2 (&delay, sizeof delay));
}

static void
stop_rechecking (SbPlugins *plugins)
{
  if (recheck_timer != 0)
    sb_lifetime_release (plugins->env.lifetime);
  sb_clear_source (&recheck_timer);
}

static gboolean
should_hear (SbPlugins *plugins, SbPlugin *plugin, SbJson method, const char *role)
{
  g_autofree char *key = sb_json_get_string (method, "whenSet");
  g_autoptr (GError) mistake = NULL;

  if (plugin->failure != NULL || !sb_json_equals (sb_json_get (method, "role"), role))
    return FALSE;

  /* A mistake in the configuration must not pass for an unset key. */
  if (key != NULL && !sb_config_refresh (plugins->env.config, &mistake))
    {
      put_off_start (plugins, plugin, key, mistake);
      return FALSE;
    }

  return plugin->table != NULL ||
         (g_str_equal (role, "start") &&
          (key == NULL || sb_config_get (plugins->env.config, key) != NULL));
}

void
sb_broadcast (SbPlugins *plugins, const char *role, SbJson params, SbBroadcastFunc func,
              gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_done };
  Broadcast *broadcast = g_new (Broadcast, 1);
  SbJson method;

  if (g_str_equal (role, "start") || g_str_equal (role, "stop"))
    stop_rechecking (plugins);

  *broadcast = (Broadcast){
    g_str_equal (role, "start") ? plugins : NULL, 1, sb_json_new ('{'), NULL, func, user_data
  };
  for (guint i = 0; i < plugins->all->len; i++)
    {
      SbPlugin *plugin = plugins->all->pdata[i];
      SbJsonIter iter =
          sb_json_iter (plugin->is_capability ? SB_JSON_NONE : sb_plugin_get (plugin, "methods"));

      while (sb_json_next (&iter, NULL, &method))
        if (should_hear (plugins, plugin, method, role))
          {
            g_autofree char *name = sb_json_get_string (method, "name");

            broadcast->n_open++;
            sb_bus_call_as_daemon (plugins->env.bus, name, params, &listener, broadcast);
          }
    }

  on_done (NULL, NULL, broadcast);
}
