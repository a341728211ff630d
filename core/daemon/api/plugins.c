/* SPDX-License-Identifier: MIT */

/* The methods that list and try plugins, and install and remove the user's own. */

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#include "base/json-writer.h"
#include "base/places.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/capability/sandbox.h"
#include "daemon/capability/spares.h"
#include "daemon/loader/broadcast.h"
#include "daemon/loader/service.h"

#define NOT_INSTALLED "No plugin \"%s\" is installed. See: sunaba plugin list"

static void
describe (SbPlugins *plugins, const SbPlugin *plugin, GString *out)
{
  static const char *const keys[] = { "kind", "summary", "uses", "systemPaths" };

  sb_json_add_string (out, "id", plugin->id);
  sb_json_add_boolean (out, "bundled", plugin->is_bundled);
  sb_json_add_string (out, "problem", plugin->failure != NULL ? plugin->failure->message : NULL);
  sb_json_add (out, "methods",
               plugin->is_session_plugin ? sb_json_of ("[]")
                                         : sb_json_get (sb_json_of (plugins->capabilities),
                                                        plugin->failure == NULL ? plugin->id : ""));
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    sb_json_add (out, keys[i], sb_plugin_get (plugin, keys[i]));
}

static gboolean
plugins_list (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "plugins", '[');
  for (guint i = 0; i < plugins->all->len; i++)
    {
      sb_json_open (out, NULL, '{');
      describe (plugins, plugins->all->pdata[i], out);
      sb_json_close (out, '}');
    }

  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
plugins_manifests (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "plugins", '[');
  for (guint i = 0; i < plugins->all->len; i++)
    {
      const SbPlugin *plugin = plugins->all->pdata[i];

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "id", plugin->id);
      sb_json_add_string (out, "folder", plugin->folder);
      sb_json_add (out, "manifest", sb_json_of (plugin->failure == NULL ? plugin->manifest : NULL));
      sb_json_close (out, '}');
    }

  sb_json_close (out, ']');
  return TRUE;
}

static void
answer_probe (SbPlugin *plugin, const GError *failure, gpointer call)
{
  g_autofree char *result =
      sb_json_object ("problem", failure != NULL ? failure->message : NULL, NULL);

  sb_call_answer (call, sb_json_of (result),
                  g_error_matches (failure, SB_ERROR, SB_ERROR_SANDBOX_UNAVAILABLE) ? failure
                                                                                    : NULL);
}

static gboolean
plugins_probe (SbPlugins *plugins, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "id");
  SbPlugin *plugin = sb_plugins_lookup (plugins, id);

  if (plugin == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND, NOT_INSTALLED, id);
  if (sb_plugin_offers_capability (plugin))
    return sb_sandbox_probe (plugin, answer_probe, call, error);

  sb_service_load (plugin, NULL);
  answer_probe (plugin, plugin->failure, call);
  return TRUE;
}

static void
on_started (SbJson results, const GError *error, gpointer call)
{
  sb_call_answer (call, results, error);
}

static gboolean
plugins_start (SbPlugins *plugins, SbCall *call, SbJson params, GError **error)
{
  sb_broadcast (plugins, "start", params, on_started, call);
  return TRUE;
}

static gboolean
plugins_check_id (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "id");

  return sb_plugins_check_id (plugins, id, error);
}

/* If @path is a link, only the link goes. */
static gboolean
remove_folder (const char *path, GError **error)
{
  sb_folder_empty (AT_FDCWD, path);
  return g_remove (path) == 0 || errno == ENOENT || sb_fail_errno (error, "Cannot remove %s", path);
}

/* A broken one of the user's may have a bundled one's id. */
static SbPlugin *
find_users (SbPlugins *plugins, const char *id)
{
  for (guint i = 0; i < plugins->all->len; i++)
    {
      SbPlugin *plugin = plugins->all->pdata[i];

      if (!plugin->is_bundled && g_str_equal (plugin->id, id))
        return plugin;
    }

  return NULL;
}

static gboolean
plugins_remove (SbPlugins *plugins, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "id");
  SbPlugin *plugin = find_users (plugins, id);

  if (plugin == NULL && sb_plugins_lookup (plugins, id) != NULL)
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED,
                    "The plugin %s comes with Sunaba, and cannot be removed.", id);
  if (plugin == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND, NOT_INSTALLED, id);
  if (!remove_folder (plugin->folder, error))
    return FALSE;

  sb_plugins_remove (plugins, plugin);
  sb_spares_clear ();
  sb_json_add_string (out, "id", id);
  return TRUE;
}

static gboolean
copy_file (const char *from, const char *to, const char *name, GError **error)
{
  g_autoptr (GFile) source = g_file_new_build_filename (from, name, NULL);
  g_autoptr (GFile) target = g_file_new_build_filename (to, name, NULL);

  return g_file_copy (source, target, G_FILE_COPY_NONE, NULL, NULL, NULL, error);
}

/* @original's folder may be a build folder, with much else in it. */
static SbPlugin *
copy_plugin (SbPlugins *plugins, const SbPlugin *original, GError **error)
{
  g_autofree char *parent = sb_data_path ("plugins");
  g_autofree char *folder = g_build_filename (parent, ".installing-XXXXXX", NULL);
  g_autofree char *module = sb_json_to_string (sb_plugin_get (original, "module"));
  g_autofree char *guide = g_build_filename (original->folder, "guide.md", NULL);

  if (g_mkdir_with_parents (parent, 0700) < 0 || g_mkdtemp (folder) == NULL)
    sb_fail_errno (error, "Cannot make a folder in %s", parent);
  else if (copy_file (original->folder, folder, "manifest.json", error) &&
           copy_file (original->folder, folder, module, error) &&
           (!g_file_test (guide, G_FILE_TEST_EXISTS) ||
            copy_file (original->folder, folder, "guide.md", error)))
    return sb_plugins_read (plugins, folder, FALSE);
  else
    remove_folder (folder, NULL);

  return NULL;
}

/* Afterwards, the copy's old folder holds the plugin that it replaced, if any. */
static gboolean
put_in_place (SbPlugins *plugins, SbPlugin *copy, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (copy->folder);
  g_autofree char *folder = g_build_filename (parent, copy->id, NULL);
  SbPlugin *old = find_users (plugins, copy->id);

  if (renameat2 (AT_FDCWD, copy->folder, AT_FDCWD, folder, RENAME_EXCHANGE) < 0 &&
      g_rename (copy->folder, folder) < 0)
    return sb_fail_errno (error, "Cannot make %s", folder);

  if (old != NULL)
    sb_plugins_remove (plugins, old);
  g_free (copy->folder);
  copy->folder = g_steal_pointer (&folder);
  return TRUE;
}

static void
on_probed (SbPlugin *copy, const GError *failure, gpointer call)
{
  SbPlugins *plugins = sb_plugins_of (copy);
  g_autofree char *temporary = g_strdup (copy->folder);
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;
  gboolean ok = failure == NULL && put_in_place (plugins, copy, &error);

  remove_folder (temporary, NULL);
  if (!ok)
    {
      g_autoptr (GError) refusal =
          sb_error_new_for (SB_REASON ("addon-invalid"), SB_ERROR_INVALID_ARGUMENTS, "%s",
                            (failure != NULL ? failure : error)->message);

      sb_plugin_free (copy);
      sb_call_return_error (call, refusal);
      return;
    }

  sb_spares_clear ();
  sb_plugins_add (plugins, copy);
  describe (plugins, copy, out);
  sb_call_return (call, sb_json_finish (out));
}

static gboolean
plugins_install (SbPlugins *plugins, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *folder = sb_json_get_string (params, "folder");
  g_autoptr (SbPlugin) original = sb_plugins_read (plugins, folder, FALSE);
  g_autoptr (GError) problem = g_steal_pointer (&original->failure);
  SbPlugin *copy = problem == NULL ? copy_plugin (plugins, original, &problem) : NULL;

  if (problem != NULL)
    return sb_fail_for (error, SB_REASON ("addon-invalid"), SB_ERROR_INVALID_ARGUMENTS,
                        "Cannot install the plugin in %s: %s", folder, problem->message);

  if (copy->failure != NULL || !sb_sandbox_probe (copy, on_probed, call, &problem))
    {
      g_autoptr (GError) failure = g_error_copy (problem != NULL ? problem : copy->failure);

      on_probed (copy, failure, call);
    }

  return TRUE;
}

const SbMethod sb_api_plugins[] = {
  { "plugins.list", SB_QUICK, G_CALLBACK (plugins_list) },
  { "plugins.manifests", SB_QUICK, G_CALLBACK (plugins_manifests) },
  { "plugins.probe", SB_SLOW, G_CALLBACK (plugins_probe) },
  { "plugins.start", SB_SLOW, G_CALLBACK (plugins_start) },
  { "plugins.check-id", SB_QUICK, G_CALLBACK (plugins_check_id) },
  { "plugins.remove", SB_QUICK, G_CALLBACK (plugins_remove) },
  { "plugins.install", SB_SLOW, G_CALLBACK (plugins_install) },
  { NULL },
};
