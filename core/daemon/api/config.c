/* SPDX-License-Identifier: MIT */

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/loader/broadcast.h"
#include "daemon/loader/plugins.h"

static gboolean
config_list (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!sb_config_refresh (plugins->env.config, error))
    return FALSE;

  sb_json_open (out, "keys", '[');
  sb_config_describe (plugins->env.config, out);
  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
config_get (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *key = sb_json_get_string (params, "key");

  if (!sb_config_check_key (plugins->env.config, key, error) ||
      !sb_config_refresh (plugins->env.config, error))
    return FALSE;

  sb_json_add_string (out, "value", sb_config_get (plugins->env.config, key));
  return TRUE;
}

/* Whether a plugin's start depends on @key or its neighbours. */
static gboolean
concerns_start (SbPlugins *plugins, const char *key)
{
  g_autofree char *id = g_strndup (key, strcspn (key, "."));
  SbPlugin *plugin = sb_plugins_lookup (plugins, id);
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

static gboolean
config_set (SbPlugins *plugins, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *key = sb_json_get_string (params, "key");
  g_autofree char *value = sb_json_get_string (params, "value");
  g_autofree char *folder = sb_json_get_string (params, "folder");

  if (!g_path_is_absolute (folder))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "folder must be an absolute path.");

  if (!sb_config_set (plugins->env.config, key, value, folder, error))
    return FALSE;

  if (concerns_start (plugins, key))
    sb_broadcast (plugins, "start", sb_json_of ("{}"), on_restarted, call);
  else
    sb_call_return (call, sb_json_of ("{}"));
  return TRUE;
}

const SbMethod sb_api_config[] = {
  { "config.list", SB_QUICK, G_CALLBACK (config_list) },
  { "config.get", SB_QUICK, G_CALLBACK (config_get) },
  { "config.set", SB_SLOW, G_CALLBACK (config_set) },
  { NULL },
};
