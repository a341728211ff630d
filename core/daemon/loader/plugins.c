/* SPDX-License-Identifier: MIT */

#include "daemon/loader/plugins.h"

#include <string.h>

#include "base/compare.h"
#include "base/json-writer.h"
#include "base/places.h"
#include "base/reason.h"
#include "build-config.h"
#include "daemon/loader/manifest.h"
#include "daemon/loader/service.h"
#include "daemon/policy/resources.h"

#define JAVASCRIPT_WORDS                                                                           \
  "^(arguments|await|break|case|catch|class|const|continue|debugger|delete|do|else|enum|eval|"     \
  "export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|"    \
  "new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|"      \
  "typeof|var|void|while|with|yield)$"

static gboolean
is_reserved (SbPlugins *plugins, const char *id)
{
  SbPlugin *known = sb_plugins_lookup (plugins, id);
  SbJson core = sb_resource_json ("manifest.json");
  g_autofree char *prefix = g_strconcat (id, ".", NULL);
  SbJson method;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (core, "methods"));
       sb_json_next (&iter, NULL, &method);)
    {
      g_autofree char *name = sb_json_get_string (method, "name");

      if (g_str_has_prefix (name, prefix))
        return TRUE;
    }

  return (known != NULL && known->is_bundled) ||
         sb_json_contains (sb_json_of (SB_CAPABILITY_IDS), id) ||
         sb_json_contains (sb_json_of (SB_SERVICE_IDS), id) ||
         sb_json_contains (sb_json_get (core, "reservedIds"), id);
}

/* An id is a folder's name, and a name in JavaScript. */
gboolean
sb_plugins_check_id (SbPlugins *plugins, const char *id, GError **error)
{
  if (!g_regex_match_simple ("^[a-z][a-z0-9_]{0,31}\\z", id, 0, 0))
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "\"%s\" cannot be an id. Use up to 32 lowercase letters, digits and underscores, "
        "with a letter first",
        id);

  if (g_regex_match_simple (JAVASCRIPT_WORDS, id, 0, 0))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "\"%s\" is a word of JavaScript, and cannot be imported. Choose another", id);

  return !is_reserved (plugins, id) ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "the id \"%s\" is Sunaba's own. Choose another", id);
}

static gboolean
is_granted (const SbPlugin *plugin, const SbGrant *grant)
{
  return sb_plugin_offers_capability (plugin) &&
         sb_grant_has_plugin (grant, plugin->id, sb_plugin_get (plugin, "grantedBy"));
}

SbPlugin *
sb_plugins_find_session_plugin (SbPlugins *plugins, const SbGrant *grant)
{
  for (guint i = 0; i < plugins->all->len; i++)
    {
      SbPlugin *plugin = plugins->all->pdata[i];

      if (plugin->is_session_plugin && is_granted (plugin, grant))
        return plugin;
    }

  return NULL;
}

SbPlugin *
sb_plugins_find_role (SbPlugins *plugins, const char *role)
{
  for (guint i = 0; i < plugins->all->len; i++)
    {
      SbPlugin *plugin = plugins->all->pdata[i];

      if (sb_plugin_offers_capability (plugin) &&
          sb_json_type (sb_json_get (sb_plugin_get (plugin, "roles"), role)) == SB_JSON_STRING)
        return plugin;
    }

  return NULL;
}

SbPlugin *
sb_plugins_lookup (SbPlugins *plugins, const char *id)
{
  for (guint i = 0; i < plugins->all->len; i++)
    if (g_strcmp0 (((SbPlugin *) plugins->all->pdata[i])->id, id) == 0)
      return plugins->all->pdata[i];

  return NULL;
}

static void
write_methods (const SbPlugin *plugin, GString *out)
{
  SbJson method;

  if (plugin->is_session_plugin)
    {
      g_autofree char *line = sb_permission_describe (sb_plugin_get (plugin, "grantedBy"));

      sb_json_add_string (out, plugin->id, line);
      return;
    }

  sb_json_open (out, plugin->id, '{');
  for (SbJsonIter iter = sb_json_iter (sb_plugin_get (plugin, "methods"));
       sb_json_next (&iter, NULL, &method);)
    {
      g_autofree char *name = sb_json_get_string (method, "name");
      SbJson key, option;

      sb_json_open (out, name + strlen (plugin->id) + 1, '{');
      sb_json_add_boolean (out, "writes",
                           sb_manifest_find_output (sb_json_get (method, "params"), &key, &option));
      sb_json_add (out, "marksDates", sb_json_get (method, "marksDates"));
      sb_json_close (out, '}');
    }
  sb_json_close (out, '}');
}

/* The ids that tools know can be imported also when their plugins are not installed. */
static void
list_capabilities (SbPlugins *plugins)
{
  g_auto (GStrv) known = sb_json_to_strv (sb_json_of (SB_CAPABILITY_IDS));
  GString *out = sb_json_new ('{');

  for (char **id = known; *id != NULL; id++)
    if (!sb_plugin_offers_capability (sb_plugins_lookup (plugins, *id)))
      sb_json_add (out, *id, sb_json_of ("null"));
  for (guint i = 0; i < plugins->all->len; i++)
    if (sb_plugin_offers_capability (plugins->all->pdata[i]))
      write_methods (plugins->all->pdata[i], out);

  sb_json_close (out, '}');
  g_free (plugins->capabilities);
  plugins->capabilities = g_string_free (out, FALSE);
}

static void
declare (SbPlugins *plugins, SbPlugin *plugin)
{
  SbMethodFunc invoke = plugin->is_capability ? plugins->invoke_capability : sb_service_invoke;
  SbJson methods, keys, entry;

  g_ptr_array_add (plugins->all, plugin);
  if (plugin->failure != NULL)
    {
      g_prefix_error (&plugin->failure, "Left out the plugin in %s: ", plugin->folder);
      g_message ("%s", plugin->failure->message);
      return;
    }

  sb_json_unpack (sb_json_of (plugin->manifest), "methods", &methods, "config", &keys, NULL);
  for (SbJsonIter iter = sb_json_iter (keys); sb_json_next (&iter, NULL, &entry);)
    sb_config_declare (plugins->env.config, entry);
  for (SbJsonIter iter = sb_json_iter (methods); sb_json_next (&iter, NULL, &entry);)
    sb_bus_add_method (plugins->env.bus, entry, invoke, plugin, NULL);
}

void
sb_plugins_add (SbPlugins *plugins, SbPlugin *plugin)
{
  declare (plugins, plugin);
  list_capabilities (plugins);
}

void
sb_plugins_remove (SbPlugins *plugins, SbPlugin *plugin)
{
  guint index;

  g_ptr_array_find (plugins->all, plugin, &index);
  g_ptr_array_add (plugins->removed, g_ptr_array_steal_index (plugins->all, index));
  sb_bus_remove_methods (plugins->env.bus, plugin);
  list_capabilities (plugins);
}

SbPlugin *
sb_plugins_read (SbPlugins *plugins, const char *folder, gboolean is_bundled)
{
  SbPlugin *plugin = sb_plugin_new (&plugins->env, folder, is_bundled);

  if (plugin->failure == NULL && !is_bundled)
    sb_plugins_check_id (plugins, plugin->id, &plugin->failure);
  return plugin;
}

static void
find_in (SbPlugins *plugins, const char *parent, gboolean is_bundled)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) dir = g_dir_open (parent, 0, NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    g_ptr_array_add (names, g_strdup (name));

  /* The order of the methods must not depend on the file system. */
  g_ptr_array_sort (names, sb_compare_string_items);
  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];
      g_autofree char *folder = g_build_filename (parent, name, NULL);
      g_autofree char *manifest = g_build_filename (folder, "manifest.json", NULL);
      SbPlugin *plugin;

      if (name[0] == '.' || !g_file_test (manifest, G_FILE_TEST_EXISTS))
        continue;

      plugin = sb_plugins_read (plugins, folder, is_bundled);
      if (plugin->failure == NULL && !g_str_equal (plugin->id, name))
        sb_fail (&plugin->failure, SB_ERROR_INTERNAL, "its folder must be named %s", plugin->id);

      g_free (plugin->id);
      plugin->id = g_strdup (name);
      declare (plugins, plugin);
    }
}

SbPlugins *
sb_plugins_new (const SbPluginEnv *env, SbMethodFunc invoke_capability)
{
  SbPlugins *plugins = g_new (SbPlugins, 1);
  g_autofree char *bundled = sb_part_path ("plugins");
  g_autofree char *users = sb_data_path ("plugins");

  *plugins = (SbPlugins){ *env, g_ptr_array_new_with_free_func ((GDestroyNotify) sb_plugin_free),
                          g_ptr_array_new_with_free_func ((GDestroyNotify) sb_plugin_free), NULL,
                          invoke_capability };
  find_in (plugins, bundled, TRUE);
  find_in (plugins, users, FALSE);
  list_capabilities (plugins);
  return plugins;
}

void
sb_plugins_free (SbPlugins *plugins)
{
  g_ptr_array_unref (plugins->all);
  g_ptr_array_unref (plugins->removed);
  g_free (plugins->capabilities);
  g_free (plugins);
}

gboolean
sb_plugins_check_named (SbPlugins *plugins, const SbGrant *grant, GError **error)
{
  if (grant->type != NULL && grant->has_default_plugins &&
      sb_plugins_find_session_plugin (plugins, grant) == NULL)
    return sb_fail_for (error, SB_REASON ("part-missing"), SB_ERROR_INVALID_TOOL,
                        "No installed plugin runs tools of type \"%s\". " SB_MISSING_PLUGIN_ADVICE,
                        grant->type);
  for (char **id = grant->plugins; *id != NULL; id++)
    {
      SbPlugin *plugin = sb_plugins_lookup (plugins, *id);

      if (!sb_plugin_offers_capability (plugin))
        return sb_fail_for (error, SB_REASON ("addon-missing", *id), SB_ERROR_INVALID_TOOL,
                            "metadata.capabilities names \"%s\", but %s%s", *id,
                            plugin != NULL && plugin->failure != NULL ? "it is broken. " : "",
                            plugin != NULL && plugin->failure != NULL
                                ? plugin->failure->message
                                : "no such plugin is installed. " SB_MISSING_PLUGIN_ADVICE);
    }

  return TRUE;
}

char *
sb_plugins_find_excess (SbPlugins *plugins, const SbGrant *grant, const SbGrant *wanted)
{
  char *excess = sb_grant_find_excess (grant, wanted);

  for (guint i = 0; excess == NULL && i < plugins->all->len; i++)
    {
      SbPlugin *plugin = plugins->all->pdata[i];

      if (is_granted (plugin, wanted) && !is_granted (plugin, grant))
        excess = g_strdup_printf ("the plugin \"%s\"", plugin->id);
    }

  return excess;
}
