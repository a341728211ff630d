/* SPDX-License-Identifier: MIT */

/* sunaba files */

#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/compare.h"
#include "cli/cli.h"

static char *
call_at (SbCli *cli, const char *method, const char *path, GError **error)
{
  SbClient *client = sb_cli_get_client (cli, error);

  return client != NULL ? sb_client_call_at (client, method, path, NULL, error) : NULL;
}

static gboolean
fail_to_overwrite (const char *path, GError **error)
{
  return sb_fail_with_errno (error, EEXIST, "%s exists. Add --force to overwrite it.", path);
}

gboolean
sb_command_files_path (SbCli *cli, GError **error)
{
  g_autofree char *result = sb_cli_call (cli, "files.root", g_strdup ("{}"), error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_print_string (stdout, sb_json_get (sb_json_of (result), "path"));

  return result != NULL;
}

gboolean
sb_command_files_ls (SbCli *cli, GError **error)
{
  g_autofree char *result =
      call_at (cli, "files.list", cli->args[0] != NULL ? cli->args[0] : "/", error);
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  SbJson entry;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (result), "entries"));
       sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, "name");

      g_ptr_array_add (
          lines,
          g_strconcat (name, sb_json_equals (sb_json_get (entry, "type"), "folder") ? "/" : "",
                       NULL));
    }

  g_ptr_array_sort (lines, sb_compare_string_items);
  for (guint i = 0; i < lines->len; i++)
    sb_printf (stdout, "%s\n", (char *) lines->pdata[i]);
  return TRUE;
}

gboolean
sb_command_files_put (SbCli *cli, GError **error)
{
  g_autoptr (GPtrArray) skipped = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *target = NULL;
  g_autofree char *task_id = NULL;
  g_autofree char *json = NULL;

  if (sb_cli_get_client (cli, error) == NULL)
    return FALSE;

  target =
      sb_client_put (cli->client, cli->args[0], cli->args[1] != NULL ? cli->args[1] : "/Documents",
                     cli->force, skipped, &task_id, error);
  for (guint i = 0; i < skipped->len; i++)
    sb_printf (stderr, "Skipped %s: it is a link or a special file.\n", (char *) skipped->pdata[i]);
  if (g_error_matches (*error, SB_ERRNO, EEXIST))
    {
      g_autoptr (GError) cause = g_steal_pointer (error);

      return sb_fail_with_errno (error, EEXIST, "%s Add --force to overwrite it.", cause->message);
    }

  json = sb_json_object ("path", target, "taskId", task_id, NULL);
  if (target != NULL && !sb_cli_print_json (cli, json))
    sb_printf (stdout, "%s\n", target);
  if (task_id != NULL && cli->force && !cli->json)
    sb_print_way_back (task_id);
  return target != NULL;
}

static gboolean
get_file (SbCli *cli, const char *source, const char *target, GError **error)
{
  g_autofree char *status = call_at (cli, "files.read", source, error);
  g_autofd int from = status != NULL ? sb_client_take_fd (cli->client) : -1;
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *partial = g_build_filename (folder, ".sunaba-XXXXXX", NULL);
  g_autofd int to = -1;
  gssize copied;

  if (status == NULL)
    return FALSE;
  if (!cli->force && g_file_test (target, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
    return fail_to_overwrite (target, error);
  if ((to = g_mkstemp_full (partial, O_WRONLY | O_CLOEXEC, 0666)) < 0)
    return sb_fail_with_errno (error, errno, "Cannot write in %s: %s.", folder, g_strerror (errno));

  while ((copied = sendfile (to, from, NULL, G_MAXINT32)) > 0)
    ;
  if (copied == 0 && rename (partial, target) == 0)
    return TRUE;

  sb_fail_with_errno (error, errno, "Cannot write %s: %s.", target, g_strerror (errno));
  unlink (partial);
  return FALSE;
}

static gboolean
get (SbCli *cli, const char *source, const char *target, gboolean as_folder, GError **error)
{
  g_autofree char *list = NULL;
  SbJson entry;

  if (!as_folder)
    return get_file (cli, source, target, error);
  if ((list = call_at (cli, "files.list", source, error)) == NULL)
    return FALSE;
  if (g_mkdir_with_parents (target, 0777) < 0)
    return sb_fail_with_errno (error, errno, "Cannot make %s: %s.", target, g_strerror (errno));

  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (list), "entries"));
       sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, "name");
      g_autofree char *type = sb_json_get_string (entry, "type");
      g_autofree char *from = g_build_filename (source, name, NULL);
      g_autofree char *to = g_build_filename (target, name, NULL);

      if (!g_str_equal (type, "file") && !g_str_equal (type, "folder"))
        sb_printf (stderr, "Skipped %s: it is a link or a special file.\n", from);
      else if (!get (cli, from, to, g_str_equal (type, "folder"), error))
        return FALSE;
    }

  return TRUE;
}

gboolean
sb_command_files_get (SbCli *cli, GError **error)
{
  g_autofree char *source = g_canonicalize_filename (cli->args[0], "/");
  g_autofree char *name = g_path_get_basename (source);
  const char *given = cli->args[1] != NULL ? cli->args[1] : ".";
  g_autofree char *target =
      g_build_filename (given, g_file_test (given, G_FILE_TEST_IS_DIR) ? name : NULL, NULL);
  g_autofree char *json = sb_json_object ("path", target, NULL);

  if (sb_cli_get_client (cli, error) == NULL ||
      !get (cli, source, target, sb_client_is_folder (cli->client, source), error))
    return FALSE;

  if (!sb_cli_print_json (cli, json))
    sb_printf (stdout, "%s\n", target);
  return TRUE;
}

gboolean
sb_command_files_share (SbCli *cli, GError **error)
{
  g_autofree char *folder = g_canonicalize_filename (cli->args[0], NULL);
  GString *params = sb_json_new ('{');
  g_autofree char *result = NULL;

  sb_json_add_string (params, "folder", folder);
  sb_json_add_string (params, "name", cli->args[1]);
  sb_json_add_boolean (params, "write", cli->write);
  sb_json_add_string (params, "searchPath", g_getenv ("PATH"));
  result = sb_cli_call (cli, "files.share", sb_json_end (params), error);
  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "Tools can %s %s at /Shared/%s\n", cli->write ? "read and change" : "read",
               folder, cli->args[1]);

  return result != NULL;
}

gboolean
sb_command_files_unshare (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "files.share", sb_json_object ("name", cli->args[0], NULL), error);

  return result != NULL;
}

gboolean
sb_command_files_usage (SbCli *cli, GError **error)
{
  g_autofree char *result = sb_cli_call (cli, "files.usage", g_strdup ("{}"), error);
  double kept_mb = sb_json_to_double (sb_json_get (sb_json_of (result), "keptBytes"), 0) / SB_MIB;
  SbJson used, quota, shares, name, folder;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_json_unpack (sb_json_of (result), "usedBytes", &used, "quotaBytes", &quota, "shares", &shares,
                  NULL);
  sb_printf (stdout, "%.0f of %.0f MB used\n", sb_json_to_double (used, 0) / SB_MIB,
             sb_json_to_double (quota, 0) / SB_MIB);
  if (kept_mb >= 1)
    sb_printf (stdout, "%.0f MB of that is kept for undo. \"sunaba files purge\" frees it.\n",
               kept_mb);
  for (SbJsonIter iter = sb_json_iter (shares); sb_json_next (&iter, &name, &folder);)
    {
      g_autofree char *text = sb_json_to_string (name);

      sb_printf (stdout, "/Shared/%s%s is ", text,
                 sb_json_contains (sb_json_get (sb_json_of (result), "writableShares"), text)
                     ? " (writable)"
                     : "");
      sb_print_string (stdout, folder);
    }

  return TRUE;
}

gboolean
sb_command_files_purge (SbCli *cli, GError **error)
{
  g_autofree char *result = NULL;
  gint64 age_ms = 0;

  if (cli->duration != NULL && !sb_parse_duration ("--older-than", cli->duration, &age_ms, error))
    return FALSE;
  if (!cli->yes && isatty (STDIN_FILENO) &&
      !sb_confirm (
          "Overwritten and deleted files, and uninstalled tools, cannot be brought back after this. Purge?"))
    return sb_fail (error, SB_ERROR_CANCELLED, "Nothing was purged.");

  result = sb_cli_call (cli, "files.purge", sb_json_object_of_int ("olderThanMs", age_ms), error);
  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_printf (stdout, "Freed %.1f MB\n",
             sb_json_to_double (sb_json_get (sb_json_of (result), "freedBytes"), 0) / SB_MIB);
  sb_print_list (stdout, "Deleted the uninstalled tool",
                 sb_json_get (sb_json_of (result), "tools"));
  return TRUE;
}
