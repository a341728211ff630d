/* SPDX-License-Identifier: MIT */

#include "daemon/broadcast.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/autostart.h"
#include "daemon/plugin.h"

typedef struct
{
  SbDaemon *starting; /* for "start" */
  guint n_open;
  GString *results;
  GError *error;
  SbBroadcastFunc func;
  gpointer user_data;
} Broadcast;

static void
on_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Broadcast *broadcast = user_data;

  sb_json_add_members (broadcast->results, sb_message_json (result));
  if (error != NULL)
    g_message ("%s", error->message);
  if (error != NULL && broadcast->error == NULL)
    broadcast->error = sb_error_new_from_code (error->code, error->message);
  if (--broadcast->n_open > 0)
    return;

  /* A plugin that failed to start may need the daemon all the same. */
  if (broadcast->starting != NULL && broadcast->error == NULL)
    sb_autostart_update (broadcast->starting);

  sb_json_close (broadcast->results, '}');
  if (broadcast->func != NULL)
    broadcast->func (sb_json_of_string (broadcast->results), broadcast->error,
                     broadcast->user_data);

  g_clear_error (&broadcast->error);
  g_string_free (broadcast->results, TRUE);
  g_free (broadcast);
}

static gboolean
should_hear (SbPlugin *plugin, SbJson method, const char *role)
{
  g_autofree char *key = sb_json_get_string (method, "whenSet");

  if (plugin->failure != NULL || !sb_json_equals (sb_json_get (method, "role"), role))
    return FALSE;

  /* A mistake in the configuration must not pass for an unset key. */
  if (key != NULL && !sb_config_refresh (plugin->daemon->config, NULL))
    return FALSE;

  return plugin->table != NULL ||
         (g_str_equal (role, "start") &&
          (key == NULL || sb_config_get (plugin->daemon->config, key) != NULL));
}

void
sb_broadcast (SbDaemon *daemon, const char *role, SbJson params, SbBroadcastFunc func,
              gpointer user_data)
{
  static const sunaba_listener listener = { .done = on_done };
  sunaba_message message = sb_message (params, -1);
  Broadcast *broadcast = g_new (Broadcast, 1);
  SbJson method;

  *broadcast = (Broadcast){
    g_str_equal (role, "start") ? daemon : NULL, 1, sb_json_new ('{'), NULL, func, user_data
  };
  for (guint i = 0; i < daemon->plugins->len; i++)
    {
      SbPlugin *plugin = daemon->plugins->pdata[i];
      SbJsonIter iter =
          sb_json_iter (plugin->is_capability ? SB_JSON_NONE : sb_plugin_get (plugin, "methods"));

      while (sb_json_next (&iter, NULL, &method))
        if (should_hear (plugin, method, role))
          {
            g_autofree char *name = sb_json_get_string (method, "name");

            broadcast->n_open++;
            sb_bus_call (daemon->bus, daemon->self, name, &message, &listener, broadcast);
          }
    }

  on_done (NULL, NULL, broadcast);
}
