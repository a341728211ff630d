/* SPDX-License-Identifier: MIT */

#include "daemon/plugin.h"

#include <gmodule.h>
#include <string.h>

#include "base/bounds.h"
#include "base/schema.h"
#include "daemon/resources.h"

/* The size of a plugin's table at minor version 0. */
#define MIN_TABLE_SIZE (offsetof (sunaba_plugin, shutdown) + sizeof (void (*) (void)))

struct sunaba_context
{
  SbBus *bus;
  SbConfig *config;
  SbCaller *caller;
  char *folder;
  char *manifest;
  char *id;
  char *module_path;

  const sunaba_plugin *table; /* once loaded */
  GError *failure;            /* or why it cannot be */
};

static void
host_complete (sunaba_call *call, const sunaba_message *result)
{
  sb_call_finish (call, result, NULL);
}

static void
host_fail (sunaba_call *call, const sunaba_error *error)
{
  sb_call_finish (call, NULL, error);
}

static sunaba_call *
host_call (SbPlugin *plugin, sunaba_call *parent, const char *method, const sunaba_message *params,
           const sunaba_listener *listener, void *data)
{
  if (parent != NULL)
    return sb_bus_call_under (parent, method, params, listener, data);

  return sb_bus_call (plugin->bus, plugin->caller, method, params, listener, data);
}

static void
host_log (SbPlugin *plugin, const char *text)
{
  g_message ("%s: %s", plugin->id, text);
}

static const char *
host_caller (sunaba_call *call)
{
  return sb_call_get_caller (call)->json;
}

static void
host_record (sunaba_call *call, const char *list, const char *subject)
{
  SbReceipt *receipt = sb_call_get_caller (call)->receipt;

  if (receipt != NULL)
    sb_receipt_record (receipt, list, subject);
}

static const char *
host_config (SbPlugin *plugin, const char *key)
{
  return sb_config_get (plugin->config, key);
}

static const sunaba_host host = {
  .size = sizeof (sunaba_host),
  .minor = SUNABA_ABI_MINOR,
  .complete = host_complete,
  .fail = host_fail,
  .emit = sb_call_emit,
  .on_cancel = sb_call_on_cancel,
  .call = host_call,
  .cancel = sb_call_cancel,
  .log = host_log,
  .caller = host_caller,
  .record = host_record,
  .config = host_config,
};

static gboolean
check_abi (gint64 major, gint64 minor, GError **error)
{
  if (major == SUNABA_ABI_MAJOR && minor <= SUNABA_ABI_MINOR)
    return TRUE;

  return sb_fail (error, SB_ERROR_INTERNAL,
                  "it needs plugin ABI %" G_GINT64_FORMAT ".%" G_GINT64_FORMAT
                  ", and this Sunaba has %d.%d",
                  major, minor, SUNABA_ABI_MAJOR, SUNABA_ABI_MINOR);
}

static gboolean
load_module (SbPlugin *plugin, GError **error)
{
  GModule *module = g_module_open_full (plugin->module_path, G_MODULE_BIND_LOCAL, error);
  const sunaba_plugin *table = NULL;

  if (module == NULL)
    return FALSE;

  /* Types that a module has registered cannot be taken back. */
  g_module_make_resident (module);

  if (!g_module_symbol (module, SUNABA_PLUGIN_SYMBOL, (gpointer *) &table) ||
      table->size < MIN_TABLE_SIZE)
    return sb_fail (error, SB_ERROR_INTERNAL,
                    "its module does not export a valid " SUNABA_PLUGIN_SYMBOL);
  if (!check_abi (SUNABA_ABI_MAJOR, table->minor, error))
    return FALSE;
  if (!table->init (&host, plugin))
    return sb_fail (error, SB_ERROR_INTERNAL, "it failed to start; the daemon's log says why");

  plugin->table = table;
  return TRUE;
}

gboolean
sb_plugin_load (SbPlugin *plugin, GError **error)
{
  if (plugin->table == NULL && plugin->failure == NULL && !load_module (plugin, &plugin->failure))
    g_prefix_error (&plugin->failure, "Cannot load the plugin %s: ", plugin->id);

  if (plugin->failure != NULL)
    g_propagate_error (error, g_error_copy (plugin->failure));
  return plugin->failure == NULL;
}

static void
invoke (SbCall *call, SbJson params, gpointer user_data)
{
  SbPlugin *plugin = user_data;
  sunaba_message message = sb_message (params, sb_call_get_fd (call));
  g_autoptr (GError) error = NULL;

  message.data = sb_call_get_data (call, &message.data_length);
  host_record (call, "plugins", plugin->id);
  if (sb_plugin_load (plugin, &error))
    plugin->table->invoke (call, sb_call_get_method (call), &message);
  else
    sb_call_return_error (call, error);
}

static void
plugin_free (gpointer data)
{
  SbPlugin *plugin = data;

  if (plugin->table != NULL && plugin->table->shutdown != NULL)
    plugin->table->shutdown ();

  g_clear_error (&plugin->failure);
  sb_caller_unref (plugin->caller);
  g_free (plugin->module_path);
  g_free (plugin->id);
  g_free (plugin->manifest);
  g_free (plugin->folder);
  g_free (plugin);
}

/* A plugin's methods and keys start with its id, so that none can take another's. */
static gboolean
check_names (SbPlugin *plugin, SbJson entries, const char *member, GError **error)
{
  g_autofree char *prefix = g_strconcat (plugin->id, ".", NULL);
  SbJson entry;

  for (SbJsonIter iter = sb_json_iter (entries); sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, member);

      if (!g_str_has_prefix (name, prefix))
        return sb_fail (error, SB_ERROR_INTERNAL, "%s must start with \"%s\"", name, prefix);
    }

  return TRUE;
}

static gboolean
read_manifest (SbPlugin *plugin, const char *path, GError **error)
{
  g_autofree char *module = NULL;
  SbJson manifest, abi;
  gsize length;

  if (!g_file_get_contents (path, &plugin->manifest, &length, error) ||
      !sb_json_parse (plugin->manifest, length, SB_MAX_JSON_DEPTH, &manifest, error) ||
      !sb_schema_check (sb_resource_json ("schemas/manifest.json"), manifest, "manifest",
                        SB_ERROR_INTERNAL, error))
    return FALSE;

  abi = sb_json_get (manifest, "abi");
  module = sb_json_get_string (manifest, "module");
  g_free (plugin->id);
  plugin->id = sb_json_get_string (manifest, "id");
  g_free (plugin->module_path);
  plugin->module_path = g_build_filename (plugin->folder, module, NULL);

  return check_abi (sb_json_to_int (sb_json_get (abi, "major"), 0),
                    sb_json_to_int (sb_json_get (abi, "minor"), 0), error) &&
         check_names (plugin, sb_json_get (manifest, "methods"), "name", error) &&
         check_names (plugin, sb_json_get (manifest, "config"), "key", error);
}

static void
declare (SbPlugin *plugin)
{
  SbJson methods, keys, entry;

  if (plugin->failure != NULL)
    return;

  sb_json_unpack (sb_json_of (plugin->manifest), "methods", &methods, "config", &keys, NULL);
  for (SbJsonIter iter = sb_json_iter (keys); sb_json_next (&iter, NULL, &entry);)
    sb_config_declare (plugin->config, entry);

  for (SbJsonIter iter = sb_json_iter (methods); sb_json_next (&iter, NULL, &entry);)
    {
      g_autoptr (GError) error = NULL;

      if (!sb_bus_add_method (plugin->bus, entry, invoke, plugin, &error))
        g_warning ("In the plugin %s: %s", plugin->id, error->message);
    }
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(SbPlugin *const *) a)->id, (*(SbPlugin *const *) b)->id);
}

GPtrArray *
sb_plugins_find (SbBus *bus, SbConfig *config, const char *folder)
{
  GPtrArray *plugins = g_ptr_array_new_with_free_func (plugin_free);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, "manifest.json", NULL);
      SbPlugin *plugin;

      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        continue;

      plugin = g_new (SbPlugin, 1);
      *plugin = (SbPlugin){ .bus = bus,
                            .config = config,
                            .caller = sb_caller_new (SB_CALLER_SERVICE),
                            .folder = g_path_get_dirname (path) };
      plugin->id = g_strdup (name);
      plugin->module_path = g_strdup (path);
      g_ptr_array_add (plugins, plugin);
      if (!read_manifest (plugin, path, &plugin->failure))
        {
          g_prefix_error (&plugin->failure, "Left out the plugin in %s: ", plugin->folder);
          g_message ("%s", plugin->failure->message);
        }
    }

  /* The order of the methods must not depend on the file system. */
  g_ptr_array_sort (plugins, compare_ids);
  for (guint i = 0; i < plugins->len; i++)
    declare (plugins->pdata[i]);

  return plugins;
}

const char *
sb_plugin_get_id (SbPlugin *plugin)
{
  return plugin->id;
}

const char *
sb_plugin_get_module_path (SbPlugin *plugin)
{
  return plugin->module_path;
}

char *
sb_plugin_read_guide (SbPlugin *plugin)
{
  g_autofree char *path = g_build_filename (plugin->folder, "guide.md", NULL);
  char *text = NULL;

  if (plugin->failure == NULL)
    g_file_get_contents (path, &text, NULL, NULL);
  return text;
}
