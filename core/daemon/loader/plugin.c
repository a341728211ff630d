/* SPDX-License-Identifier: MIT */

#include "daemon/loader/plugin.h"

#include "daemon/loader/manifest.h"

static gboolean
read_manifest (SbPlugin *plugin, GError **error)
{
  g_autofree char *path = g_build_filename (plugin->folder, "manifest.json", NULL);

  if ((plugin->manifest = sb_manifest_read (path, plugin->is_bundled, error)) == NULL)
    return FALSE;

  g_free (plugin->id);
  plugin->id = sb_json_to_string (sb_plugin_get (plugin, "id"));
  plugin->is_capability = sb_json_equals (sb_plugin_get (plugin, "kind"), "capability");
  plugin->is_session_plugin = sb_plugin_get (plugin, "script").text != NULL;
  return TRUE;
}

SbPlugin *
sb_plugin_new (SbPluginEnv *env, const char *folder, gboolean is_bundled)
{
  SbPlugin *plugin = g_new (SbPlugin, 1);

  *plugin = (SbPlugin){ env, g_strdup (folder), g_path_get_basename (folder), is_bundled,
                        .caller = sb_caller_new (SB_CALLER_SERVICE) };
  read_manifest (plugin, &plugin->failure);
  return plugin;
}

void
sb_plugin_free (SbPlugin *plugin)
{
  if (plugin->table != NULL && plugin->table->shutdown != NULL)
    plugin->table->shutdown ();

  g_clear_error (&plugin->failure);
  sb_caller_unref (plugin->caller);
  g_free (plugin->id);
  g_free (plugin->state_folder);
  g_free (plugin->manifest);
  g_free (plugin->folder);
  g_free (plugin);
}

SbJson
sb_plugin_get (const SbPlugin *plugin, const char *key)
{
  return sb_json_get (sb_json_of (plugin->manifest), key);
}

char *
sb_plugin_get_module_path (const SbPlugin *plugin)
{
  g_autofree char *module = sb_json_to_string (sb_plugin_get (plugin, "module"));

  return g_build_filename (plugin->folder, module != NULL ? module : "manifest.json", NULL);
}

gboolean
sb_plugin_offers_capability (const SbPlugin *plugin)
{
  return plugin != NULL && plugin->is_capability && plugin->failure == NULL;
}

char *
sb_plugin_read_script (const SbPlugin *plugin, GError **error)
{
  g_autofree char *name = sb_json_to_string (sb_plugin_get (plugin, "script"));
  g_autofree char *path = g_build_filename (plugin->folder, name, NULL);
  char *source = NULL;

  g_file_get_contents (path, &source, NULL, error);
  return source;
}
