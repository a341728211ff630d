/* SPDX-License-Identifier: MIT */

#include "daemon/plugin.h"

#include <string.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "base/places.h"
#include "capability/companion.h"
#include "capability/job.h"
#include "capability/reference.h"
#include "daemon/manifest.h"
#include "daemon/resources.h"

#define JAVASCRIPT_WORDS                                                                           \
  "^(arguments|await|break|case|catch|class|const|continue|debugger|delete|do|else|enum|eval|"     \
  "export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|"    \
  "new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|"      \
  "typeof|var|void|while|with|yield)$"

static gboolean
is_reserved (SbDaemon *daemon, const char *id)
{
  SbPlugin *known = sb_plugins_lookup (daemon, id);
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
         sb_json_contains (sb_json_get (core, "capabilityIds"), id) ||
         sb_json_contains (sb_json_get (core, "reservedIds"), id);
}

/* An id is a folder's name, and a name in JavaScript. */
gboolean
sb_plugins_check_id (SbDaemon *daemon, const char *id, GError **error)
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

  return !is_reserved (daemon, id) || sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                                               "the id \"%s\" is Sunaba's own. Choose another", id);
}

static gboolean
read_manifest (SbPlugin *plugin, GError **error)
{
  g_autofree char *path = g_build_filename (plugin->folder, "manifest.json", NULL);

  if ((plugin->manifest = sb_manifest_read (path, plugin->is_bundled, error)) == NULL)
    return FALSE;

  g_free (plugin->id);
  plugin->id = sb_json_to_string (sb_plugin_get (plugin, "id"));
  plugin->is_capability = sb_json_equals (sb_plugin_get (plugin, "kind"), "capability");
  plugin->is_companion = sb_plugin_get (plugin, "script").text != NULL;
  return plugin->is_bundled || sb_plugins_check_id (plugin->daemon, plugin->id, error);
}

SbPlugin *
sb_plugin_new (SbDaemon *daemon, const char *folder, gboolean is_bundled)
{
  SbPlugin *plugin = g_new (SbPlugin, 1);

  *plugin = (SbPlugin){ daemon, g_strdup (folder), g_path_get_basename (folder), is_bundled,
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

static gboolean
offers_capability (const SbPlugin *plugin)
{
  return plugin != NULL && plugin->is_capability && plugin->failure == NULL;
}

gboolean
sb_plugin_is_granted (const SbPlugin *plugin, const SbGrant *grant)
{
  return offers_capability (plugin) &&
         sb_grant_has_plugin (grant, plugin->id, sb_plugin_get (plugin, "grantedBy"));
}

char *
sb_plugin_read_guide (const SbPlugin *plugin)
{
  g_autofree char *path = g_build_filename (plugin->folder, "guide.md", NULL);
  g_autofree char *text = NULL;

  if (plugin->failure == NULL)
    g_file_get_contents (path, &text, NULL, NULL);

  /* A companion's methods are for its script. */
  return offers_capability (plugin) && !plugin->is_companion
             ? sb_reference_write (sb_json_of (plugin->manifest), text)
             : g_steal_pointer (&text);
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

SbPlugin *
sb_plugins_find_companion (SbDaemon *daemon, const SbGrant *grant)
{
  for (guint i = 0; i < daemon->plugins->len; i++)
    {
      SbPlugin *plugin = daemon->plugins->pdata[i];

      if (plugin->is_companion && sb_plugin_is_granted (plugin, grant))
        return plugin;
    }

  return NULL;
}

SbPlugin *
sb_plugins_lookup (SbDaemon *daemon, const char *id)
{
  for (guint i = 0; i < daemon->plugins->len; i++)
    if (g_strcmp0 (((SbPlugin *) daemon->plugins->pdata[i])->id, id) == 0)
      return daemon->plugins->pdata[i];

  return NULL;
}

static void
write_method_names (const SbPlugin *plugin, GString *out)
{
  SbJson method;

  if (plugin->is_companion)
    {
      g_autofree char *line = sb_permission_describe (sb_plugin_get (plugin, "grantedBy"));

      sb_json_add_string (out, plugin->id, line);
      return;
    }

  sb_json_open (out, plugin->id, '[');
  for (SbJsonIter iter = sb_json_iter (sb_plugin_get (plugin, "methods"));
       sb_json_next (&iter, NULL, &method);)
    {
      g_autofree char *name = sb_json_get_string (method, "name");

      sb_json_add_string (out, NULL, name + strlen (plugin->id) + 1);
    }
  sb_json_close (out, ']');
}

/* The ids that tools know can be imported also when their plugins are not installed. */
static void
list_capabilities (SbDaemon *daemon)
{
  g_auto (GStrv) known =
      sb_json_to_strv (sb_json_get (sb_resource_json ("manifest.json"), "capabilityIds"));
  GString *out = sb_json_new ('{');

  for (char **id = known; *id != NULL; id++)
    if (!offers_capability (sb_plugins_lookup (daemon, *id)))
      sb_json_add (out, *id, sb_json_of ("null"));
  for (guint i = 0; i < daemon->plugins->len; i++)
    if (offers_capability (daemon->plugins->pdata[i]))
      write_method_names (daemon->plugins->pdata[i], out);

  sb_json_close (out, '}');
  g_free (daemon->capabilities);
  daemon->capabilities = g_string_free (out, FALSE);
}

static void
declare (SbDaemon *daemon, SbPlugin *plugin)
{
  SbMethodFunc invoke = plugin->is_companion    ? sb_companion_invoke
                        : plugin->is_capability ? sb_job_start
                                                : sb_service_invoke;
  SbJson methods, keys, entry;

  g_ptr_array_add (daemon->plugins, plugin);
  if (plugin->failure != NULL)
    {
      g_prefix_error (&plugin->failure, "Left out the plugin in %s: ", plugin->folder);
      g_message ("%s", plugin->failure->message);
      return;
    }

  sb_json_unpack (sb_json_of (plugin->manifest), "methods", &methods, "config", &keys, NULL);
  for (SbJsonIter iter = sb_json_iter (keys); sb_json_next (&iter, NULL, &entry);)
    sb_config_declare (daemon->config, entry);
  for (SbJsonIter iter = sb_json_iter (methods); sb_json_next (&iter, NULL, &entry);)
    sb_bus_add_method (daemon->bus, entry, invoke, plugin, NULL);
}

void
sb_plugins_add (SbDaemon *daemon, SbPlugin *plugin)
{
  declare (daemon, plugin);
  list_capabilities (daemon);
}

void
sb_plugins_remove (SbDaemon *daemon, SbPlugin *plugin)
{
  guint index;

  g_ptr_array_find (daemon->plugins, plugin, &index);
  g_ptr_array_add (daemon->removed_plugins, g_ptr_array_steal_index (daemon->plugins, index));
  sb_bus_remove_methods (daemon->bus, plugin);
  list_capabilities (daemon);
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
find_in (SbDaemon *daemon, const char *parent, gboolean is_bundled)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) dir = g_dir_open (parent, 0, NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    g_ptr_array_add (names, g_strdup (name));

  /* The order of the methods must not depend on the file system. */
  g_ptr_array_sort (names, compare_strings);
  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];
      g_autofree char *folder = g_build_filename (parent, name, NULL);
      g_autofree char *manifest = g_build_filename (folder, "manifest.json", NULL);
      SbPlugin *plugin;

      if (name[0] == '.' || !g_file_test (manifest, G_FILE_TEST_EXISTS))
        continue;

      plugin = sb_plugin_new (daemon, folder, is_bundled);
      if (plugin->failure == NULL && !g_str_equal (plugin->id, name))
        sb_fail (&plugin->failure, SB_ERROR_INTERNAL, "its folder must be named %s", plugin->id);

      g_free (plugin->id);
      plugin->id = g_strdup (name);
      declare (daemon, plugin);
    }
}

void
sb_plugins_find (SbDaemon *daemon)
{
  g_autofree char *bundled = sb_part_path ("plugins");
  g_autofree char *users = sb_data_path ("plugins");

  find_in (daemon, bundled, TRUE);
  find_in (daemon, users, FALSE);
  list_capabilities (daemon);
}

gboolean
sb_plugins_check_named (SbDaemon *daemon, const SbGrant *grant, GError **error)
{
  if (grant->is_puppeteer && grant->has_default_plugins &&
      sb_plugins_find_companion (daemon, grant) == NULL)
    return sb_fail (error, SB_ERROR_INVALID_TOOL,
                    "No installed plugin runs tools of type \"puppeteer\". Use \"node\".");
  for (char **id = grant->plugins; *id != NULL; id++)
    {
      SbPlugin *plugin = sb_plugins_lookup (daemon, *id);

      if (!offers_capability (plugin))
        return sb_fail (
            error, SB_ERROR_INVALID_TOOL, "metadata.capabilities names \"%s\", but %s%s.", *id,
            plugin != NULL && plugin->failure != NULL ? "it is broken. " : "",
            plugin != NULL && plugin->failure != NULL
                ? plugin->failure->message
                : "no such plugin is installed. The user can see with: sunaba plugin list");
    }

  return TRUE;
}

char *
sb_plugins_find_excess (SbDaemon *daemon, const SbGrant *grant, const SbGrant *wanted)
{
  char *excess = sb_grant_find_excess (grant, wanted);

  for (guint i = 0; excess == NULL && i < daemon->plugins->len; i++)
    {
      SbPlugin *plugin = daemon->plugins->pdata[i];

      if (sb_plugin_is_granted (plugin, wanted) && !sb_plugin_is_granted (plugin, grant))
        excess = g_strdup_printf ("the plugin \"%s\"", plugin->id);
    }

  return excess;
}
