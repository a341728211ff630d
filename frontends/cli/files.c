/* SPDX-License-Identifier: MIT */

/* sunaba files. Copies go through the daemon, under the same quota and the same
 * care about links as a tool's. */

#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "cli/cli.h"

/* Takes @params. */
static char *
call_at (SbCli *cli, const char *method, const char *path, char *params, GError **error)
{
  char *result = sb_cli_call (cli, method,
                              params != NULL ? params : sb_json_object ("path", path, NULL), error);

  if (result == NULL && error != NULL && (*error)->domain == SB_ERRNO)
    g_prefix_error (error, "%s: %s. ", path, g_strerror ((*error)->code));

  return result;
}

/* For a call whose result says nothing. */
static gboolean
succeeded (char *result)
{
  g_autofree char *owned = result;

  return owned != NULL;
}

static gboolean
is_folder (SbCli *cli, const char *path)
{
  g_autofree char *status = call_at (cli, "files.stat", path, NULL, NULL);

  return S_ISDIR (sb_json_to_int (sb_json_get (sb_json_of (status), "mode"), 0));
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

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

gboolean
sb_command_files_ls (SbCli *cli, GError **error)
{
  g_autofree char *result =
      call_at (cli, "files.list", cli->args[0] != NULL ? cli->args[0] : "/", NULL, error);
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

  g_ptr_array_sort (lines, compare_lines);
  for (guint i = 0; i < lines->len; i++)
    sb_printf (stdout, "%s\n", (char *) lines->pdata[i]);
  return TRUE;
}

static gboolean
send_content (SbCli *cli, int fd, const char *handle, GError **error)
{
  g_autofree char *chunk = g_malloc (SB_MAX_FRAME_DATA_BYTES);
  gssize length;

  while ((length = read (fd, chunk, SB_MAX_FRAME_DATA_BYTES)) > 0)
    {
      sb_client_start_with_data (cli->client, "files.write", sb_json_of (handle), chunk, length);
      if (!succeeded (sb_client_finish (cli->client, NULL, NULL, error)))
        return FALSE;
    }

  return length == 0 || sb_fail_errno (error, "Cannot read the file");
}

/* After a failure the daemon drops the file, when we disconnect. */
static gboolean
put_file (SbCli *cli, const char *source, const char *target, GError **error)
{
  g_autofd int fd = open (source, O_RDONLY | O_CLOEXEC);
  g_autofree char *handle = NULL;
  GString *params;

  if (fd < 0)
    return sb_fail_with_errno (error, errno, "Cannot read %s: %s.", source, g_strerror (errno));

  params = sb_json_new ('{');
  sb_json_add_string (params, "path", target);
  sb_json_add_strv (
      params, "flags",
      (const char *const[]){ "create", "whole", cli->force ? NULL : "exclusive", NULL });
  handle = call_at (cli, "files.open", target,
                    g_string_free (g_string_append_c (params, '}'), FALSE), error);
  if (g_error_matches (*error, SB_ERRNO, EEXIST))
    {
      g_clear_error (error);
      return fail_to_overwrite (target, error);
    }

  return handle != NULL && send_content (cli, fd, handle, error) &&
         succeeded (call_at (cli, "files.close", target, g_strdup (handle), error));
}

static gboolean
make_folders (SbCli *cli, const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  return g_str_equal (path, parent) || is_folder (cli, path) ||
         (make_folders (cli, parent, error) &&
          succeeded (call_at (cli, "files.mkdir", path, NULL, error)));
}

static gboolean
put (SbCli *cli, const char *source, const char *target, GError **error)
{
  g_autoptr (GDir) folder = NULL;

  if (!g_utf8_validate (target, -1, NULL))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The name of %s is not UTF-8. Rename it first.", source);
  if (!g_file_test (source, G_FILE_TEST_IS_DIR))
    return put_file (cli, source, target, error);
  if ((folder = g_dir_open (source, 0, error)) == NULL || !make_folders (cli, target, error))
    return FALSE;

  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *from = g_build_filename (source, name, NULL);
      g_autofree char *to = g_build_filename (target, name, NULL);

      /* A link could bring in more than the user meant to give. */
      if (g_file_test (from, G_FILE_TEST_IS_SYMLINK) ||
          !g_file_test (from, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        sb_printf (stderr, "Skipped %s: it is a link or a special file.\n", from);
      else if (!put (cli, from, to, error))
        return FALSE;
    }

  return TRUE;
}

/* A folder that holds its own copy would be copied for ever. */
static gboolean
check_outside (SbCli *cli, const char *source, const char *target, GError **error)
{
  g_autofree char *result = sb_cli_call (cli, "files.root", g_strdup ("{}"), error);
  g_autofree char *root = sb_json_get_string (sb_json_of (result), "path");
  g_autofree char *real_root = root != NULL ? realpath (root, NULL) : NULL;
  g_autofree char *real_source = realpath (source, NULL);
  g_autofree char *inside = g_strconcat (real_source, "/", NULL);
  g_autofree char *real_target = g_strconcat (real_root, target, NULL);

  if (inside != NULL && real_target != NULL && g_str_has_prefix (real_target, inside))
    return sb_fail_with_errno (error, EINVAL, "%s cannot be copied into itself.", source);

  return result != NULL;
}

gboolean
sb_command_files_put (SbCli *cli, GError **error)
{
  g_autofree char *source = g_canonicalize_filename (cli->args[0], NULL);
  g_autofree char *name = g_path_get_basename (source);
  const char *given = cli->args[1] != NULL ? cli->args[1] : "/Documents";
  gboolean goes_inside = g_str_has_suffix (given, "/") || is_folder (cli, given);
  g_autofree char *joined = g_build_filename (given, goes_inside ? name : NULL, NULL);
  g_autofree char *target = g_canonicalize_filename (joined, "/");
  g_autofree char *parent = g_path_get_dirname (target);
  g_autofree char *json = sb_json_object ("path", target, NULL);

  if (access (source, R_OK) < 0)
    return sb_fail_with_errno (error, errno, "Cannot read %s: %s.", cli->args[0],
                               g_strerror (errno));
  if (!check_outside (cli, source, target, error) || !make_folders (cli, parent, error) ||
      !put (cli, source, target, error))
    return FALSE;

  if (!sb_cli_print_json (cli, json))
    sb_printf (stdout, "%s\n", target);
  return TRUE;
}

static gboolean
get_file (SbCli *cli, const char *source, const char *target, GError **error)
{
  g_autofree char *status = call_at (cli, "files.read", source, NULL, error);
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
  if ((list = call_at (cli, "files.list", source, NULL, error)) == NULL)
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

  if (!get (cli, source, target, is_folder (cli, source), error))
    return FALSE;

  if (!sb_cli_print_json (cli, json))
    sb_printf (stdout, "%s\n", target);
  return TRUE;
}

gboolean
sb_command_files_share (SbCli *cli, GError **error)
{
  g_autofree char *folder = g_canonicalize_filename (cli->args[0], NULL);
  g_autofree char *result = sb_cli_call (
      cli, "files.share", sb_json_object ("folder", folder, "name", cli->args[1], NULL), error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "Tools can read %s at /Shared/%s\n", folder, cli->args[1]);

  return result != NULL;
}

gboolean
sb_command_files_unshare (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "files.share", sb_json_object ("name", cli->args[0], NULL), error);

  return result != NULL;
}
