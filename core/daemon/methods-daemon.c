/* SPDX-License-Identifier: MIT */

/* The methods that are about the daemon itself: its state, its configuration and its guide. */

#include <unistd.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "build-config.h"
#include "daemon/broadcast.h"
#include "daemon/methods.h"
#include "daemon/plugin.h"
#include "daemon/resources.h"

gboolean
sb_method_daemon_hello (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (GError) problem = NULL;

  sb_json_add_string (out, "version", SB_VERSION);
  sb_json_add_int (out, "pid", getpid ());
  sb_json_add_boolean (out, "outdated", sb_daemon_is_outdated (daemon));
  if (!sb_config_refresh (daemon->config, &problem))
    sb_json_add_string (out, "configProblem", problem->message);

  return TRUE;
}

gboolean
sb_method_daemon_stop (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (sb_json_is_true (sb_json_get (params, "ifIdle")) &&
      !(daemon->on_demand && sb_queue_is_empty (daemon->queue)))
    return sb_fail (error, SB_ERROR_BUSY, "The daemon has work, or was started by hand.");

  daemon->stopping = TRUE;
  return TRUE;
}

gboolean
sb_method_bus_describe (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "methods", '[');
  sb_bus_describe (daemon->bus, sb_call_get_caller (call), out);
  sb_json_close (out, ']');
  return TRUE;
}

gboolean
sb_method_config_list (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!sb_config_refresh (daemon->config, error))
    return FALSE;

  sb_json_open (out, "keys", '[');
  sb_config_describe (daemon->config, out);
  sb_json_close (out, ']');
  return TRUE;
}

gboolean
sb_method_config_get (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *key = sb_json_get_string (params, "key");

  if (!sb_config_check_key (daemon->config, key, error) ||
      !sb_config_refresh (daemon->config, error))
    return FALSE;

  sb_json_add_string (out, "value", sb_config_get (daemon->config, key));
  return TRUE;
}

/* Whether a plugin's start depends on @key or its neighbours. */
static gboolean
concerns_start (SbDaemon *daemon, const char *key)
{
  g_autofree char *id = g_strndup (key, strcspn (key, "."));
  SbPlugin *plugin = sb_plugins_lookup (daemon, id);
  SbJson method;

  for (SbJsonIter iter =
           sb_json_iter (plugin != NULL ? sb_plugin_get (plugin, "methods") : SB_JSON_NONE);
       sb_json_next (&iter, NULL, &method);)
    if (sb_json_equals (sb_json_get (method, "role"), "start"))
      return TRUE;

  return FALSE;
}

static void
on_restarted (SbJson results, const GError *error, gpointer call)
{
  g_autofree char *text =
      error != NULL ? g_strconcat ("The key is saved. ", error->message, NULL) : NULL;

  if (error != NULL)
    sb_call_finish (call, NULL, &(sunaba_error){ sb_error_code (error), text });
  else
    sb_call_return (call, results);
}

gboolean
sb_method_config_set (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *key = sb_json_get_string (params, "key");
  g_autofree char *value = sb_json_get_string (params, "value");
  g_autofree char *folder = sb_json_get_string (params, "folder");

  if (!g_path_is_absolute (folder))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "folder must be an absolute path.");

  if (!sb_config_set (daemon->config, key, value, folder, error))
    return FALSE;

  if (concerns_start (daemon, key))
    sb_broadcast (daemon, "start", sb_json_of ("{}"), on_restarted, call);
  else
    sb_call_return (call, sb_json_of ("{}"));
  return TRUE;
}

gboolean
sb_method_guide_get (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *section = sb_json_get_string (params, "section");
  g_autoptr (GString) sections = g_string_new ("files, node, settings");
  g_autofree char *resource = g_strdup_printf ("guide/%s.md", section != NULL ? section : "main");
  g_autofree char *text = section != NULL ? g_strdup (sb_resource_text (resource)) : NULL;
  g_auto (GStrv) names = NULL;

  for (guint i = 0; text == NULL && i < daemon->plugins->len; i++)
    {
      SbPlugin *plugin = daemon->plugins->pdata[i];
      g_autofree char *guide = sb_plugin_read_guide (plugin);

      if (guide != NULL)
        g_string_append_printf (sections, ", %s", plugin->id);
      if (g_strcmp0 (section, plugin->id) == 0)
        text = g_steal_pointer (&guide);
    }

  if (section == NULL || *section == '\0')
    text = g_strdup_printf ("%s\nFurther sections: %s.\n", sb_resource_text ("guide/main.md"),
                            sections->str);
  if (text == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "No installed plugin has the section \"%s\". The sections are: %s.", section,
                    sections->str);

  sb_json_add_string (out, "text", text);
  names =
      section == NULL ? g_strsplit (g_string_prepend (sections, "main, ")->str, ", ", -1) : NULL;
  if (names != NULL)
    sb_json_add_strv (out, "sections", (const char *const *) names);
  return TRUE;
}
