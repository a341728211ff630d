/* SPDX-License-Identifier: MIT */

/* The methods that list plugins, and install and remove the user's own. */

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "base/places.h"
#include "daemon/capability/host.h"
#include "daemon/methods.h"

static void
describe (const SbPlugin *plugin, GString *out)
{
  static const char *const keys[] = { "kind", "summary", "uses", "systemPaths" };

  sb_json_add_string (out, "id", plugin->id);
  sb_json_add_boolean (out, "bundled", plugin->is_bundled);
  sb_json_add_string (out, "problem", plugin->failure != NULL ? plugin->failure->message : NULL);
  sb_json_add (out, "methods",
               plugin->is_companion ? sb_json_of ("[]")
                                    : sb_json_get (sb_json_of (plugin->daemon->capabilities),
                                                   plugin->failure == NULL ? plugin->id : ""));
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    sb_json_add (out, keys[i], sb_plugin_get (plugin, keys[i]));
}

gboolean
sb_method_plugins_list (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "plugins", '[');
  for (guint i = 0; i < daemon->plugins->len; i++)
    {
      sb_json_open (out, NULL, '{');
      describe (daemon->plugins->pdata[i], out);
      sb_json_close (out, '}');
    }

  sb_json_close (out, ']');
  return TRUE;
}

gboolean
sb_method_plugins_check_id (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                            GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "id");

  return sb_plugins_check_id (daemon, id, error);
}

static void
remove_entry (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  if (S_ISDIR (st->st_mode))
    sb_folder_foreach (folder_fd, name, remove_entry, NULL);
  unlinkat (folder_fd, name, S_ISDIR (st->st_mode) ? AT_REMOVEDIR : 0);
}

/* If @path is a link, only the link goes. */
static gboolean
remove_folder (const char *path, GError **error)
{
  sb_folder_foreach (AT_FDCWD, path, remove_entry, NULL);
  return g_remove (path) == 0 || errno == ENOENT || sb_fail_errno (error, "Cannot remove %s", path);
}

/* A broken one of the user's may have a bundled one's id. */
static SbPlugin *
find_users (SbDaemon *daemon, const char *id)
{
  for (guint i = 0; i < daemon->plugins->len; i++)
    {
      SbPlugin *plugin = daemon->plugins->pdata[i];

      if (!plugin->is_bundled && g_str_equal (plugin->id, id))
        return plugin;
    }

  return NULL;
}

gboolean
sb_method_plugins_remove (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                          GError **error)
{
  g_autofree char *id = sb_json_get_string (params, "id");
  SbPlugin *plugin = find_users (daemon, id);

  if (plugin == NULL && sb_plugins_lookup (daemon, id) != NULL)
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED,
                    "The plugin %s comes with Sunaba, and cannot be removed.", id);
  if (plugin == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "No plugin \"%s\" is installed. See: sunaba plugin list", id);
  if (!remove_folder (plugin->folder, error))
    return FALSE;

  sb_plugins_remove (daemon, plugin);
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
copy_plugin (const SbPlugin *original, GError **error)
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
    return sb_plugin_new (original->daemon, folder, FALSE);
  else
    remove_folder (folder, NULL);

  return NULL;
}

/* Afterwards, the copy's old folder holds the plugin that it replaced, if any. */
static gboolean
put_in_place (SbPlugin *copy, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (copy->folder);
  g_autofree char *folder = g_build_filename (parent, copy->id, NULL);
  SbPlugin *old = find_users (copy->daemon, copy->id);

  if (renameat2 (AT_FDCWD, copy->folder, AT_FDCWD, folder, RENAME_EXCHANGE) < 0 &&
      g_rename (copy->folder, folder) < 0)
    return sb_fail_errno (error, "Cannot make %s", folder);

  if (old != NULL)
    sb_plugins_remove (copy->daemon, old);
  g_free (copy->folder);
  copy->folder = g_steal_pointer (&folder);
  return TRUE;
}

static void
on_probed (SbPlugin *copy, const GError *failure, gpointer call)
{
  g_autofree char *temporary = g_strdup (copy->folder);
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;
  gboolean ok = failure == NULL && put_in_place (copy, &error);

  remove_folder (temporary, NULL);
  if (!ok)
    {
      sb_plugin_free (copy);
      sb_call_finish (
          call, NULL,
          &(sunaba_error){ "invalid_arguments", (failure != NULL ? failure : error)->message });
      return;
    }

  sb_plugins_add (copy->daemon, copy);
  describe (copy, out);
  sb_call_return (call, sb_json_of_string (g_string_append_c (out, '}')));
}

gboolean
sb_method_plugins_install (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *folder = sb_json_get_string (params, "folder");
  g_autoptr (SbPlugin) original = sb_plugin_new (daemon, folder, FALSE);
  g_autoptr (GError) problem = g_steal_pointer (&original->failure);
  SbPlugin *copy = problem == NULL ? copy_plugin (original, &problem) : NULL;

  if (problem != NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "Cannot install the plugin in %s: %s",
                    folder, problem->message);

  if (copy->failure != NULL || !sb_host_probe (copy, on_probed, call, &problem))
    {
      g_autoptr (GError) failure = g_error_copy (problem != NULL ? problem : copy->failure);

      on_probed (copy, failure, call);
    }

  return TRUE;
}
