/* SPDX-License-Identifier: MIT */

/* Copies go through the daemon, under the same quota and the same care about links as a tool's. */

#include "common/files.h"

#include <fcntl.h>
#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"

typedef struct
{
  SbClient *client;
  gboolean overwrites;
  GPtrArray *skipped;
} Put;

char *
sb_client_call_at (SbClient *client, const char *method, const char *path, const char *params,
                   GError **error)
{
  g_autofree char *only_path = sb_json_object ("path", path, NULL);
  char *result =
      sb_client_call (client, method, sb_json_of (params != NULL ? params : only_path), error);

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

gboolean
sb_client_is_folder (SbClient *client, const char *path)
{
  g_autofree char *status = sb_client_call_at (client, "files.stat", path, NULL, NULL);

  return S_ISDIR (sb_json_to_int (sb_json_get (sb_json_of (status), "mode"), 0));
}

static gboolean
send_content (const Put *how, int fd, const char *handle, GError **error)
{
  g_autofree char *chunk = g_malloc (SB_MAX_FRAME_DATA_BYTES);
  gssize length;

  while ((length = read (fd, chunk, SB_MAX_FRAME_DATA_BYTES)) > 0)
    {
      sb_client_start_with_data (how->client, "files.write", sb_json_of (handle), chunk, length);
      if (!succeeded (sb_client_finish (how->client, NULL, NULL, error)))
        return FALSE;
    }

  return length == 0 || sb_fail_errno (error, "Cannot read the file");
}

/* After a failure the daemon drops the file, when we disconnect. */
static gboolean
put_file (const Put *how, const char *source, const char *target, GError **error)
{
  g_autofd int fd = open (source, O_RDONLY | O_CLOEXEC);
  g_autofree char *handle = NULL;
  g_autoptr (GString) params = sb_json_new ('{');

  if (fd < 0)
    return sb_fail_with_errno_for (error, SB_REASON ("file-unreadable", source), errno,
                                   "Cannot read %s: %s.", source, g_strerror (errno));

  sb_json_add_string (params, "path", target);
  sb_json_add_strv (
      params, "flags",
      (const char *const[]){ "create", "whole", how->overwrites ? NULL : "exclusive", NULL });
  handle =
      sb_client_call_at (how->client, "files.open", target, sb_json_finish (params).text, error);
  if (g_error_matches (*error, SB_ERRNO, EEXIST))
    {
      g_clear_error (error);
      return sb_fail_with_errno_for (error, SB_REASON ("file-exists", target), EEXIST, "%s exists.",
                                     target);
    }

  return handle != NULL && send_content (how, fd, handle, error) &&
         succeeded (sb_client_call_at (how->client, "files.close", target, handle, error));
}

static gboolean
make_folders (const Put *how, const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return g_str_equal (path, parent) || sb_client_is_folder (how->client, path) ||
         (make_folders (how, parent, error) &&
          succeeded (sb_client_call_at (how->client, "files.mkdir", path, NULL, error)));
}

static gboolean
put (const Put *how, const char *source, const char *target, GError **error)
{
  g_autoptr (GDir) folder = NULL;

  if (!g_utf8_validate (target, -1, NULL))
    return sb_fail_for (error, SB_REASON ("file-name-encoding", source), SB_ERROR_INVALID_ARGUMENTS,
                        "The name of %s is not UTF-8. Rename it first.", source);
  if (!g_file_test (source, G_FILE_TEST_IS_DIR))
    return put_file (how, source, target, error);
  if ((folder = g_dir_open (source, 0, error)) == NULL || !make_folders (how, target, error))
    return FALSE;

  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *from = g_build_filename (source, name, NULL);
      g_autofree char *to = g_build_filename (target, name, NULL);

      /* A link could bring in more than the user meant to give. */
      if (g_file_test (from, G_FILE_TEST_IS_SYMLINK) ||
          !g_file_test (from, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        g_ptr_array_add (how->skipped, g_steal_pointer (&from));
      else if (!put (how, from, to, error))
        return FALSE;
    }

  return TRUE;
}

/* A folder that holds its own copy would be copied for ever. */
static gboolean
check_outside (const Put *how, const char *source, const char *target, GError **error)
{
  g_autofree char *result = sb_client_call (how->client, "files.root", sb_json_of ("{}"), error);
  g_autofree char *root = sb_json_get_string (sb_json_of (result), "path");
  g_autofree char *real_root = root != NULL ? realpath (root, NULL) : NULL;
  g_autofree char *real_source = realpath (source, NULL);
  g_autofree char *inside = g_strconcat (real_source, "/", NULL);
  g_autofree char *real_target = g_strconcat (real_root, target, NULL);

  if (inside != NULL && real_target != NULL && g_str_has_prefix (real_target, inside))
    return sb_fail_with_errno_for (error, SB_REASON ("copy-into-itself"), EINVAL,
                                   "%s cannot be copied into itself.", source);

  return result != NULL;
}

static gboolean
put_with_parents (const Put *how, const char *source, const char *target, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (target);

  return make_folders (how, parent, error) && put (how, source, target, error);
}

/* As a task it can be undone, also if the rest of the copy fails. */
static gboolean
put_as_task (const Put *how, const char *source, const char *target, char **task_id, GError **error)
{
  g_autofree char *task = sb_client_call_at (how->client, "files.begin-task", target, NULL, error);
  g_autofree char *outcome = NULL;
  gboolean ok;

  if (task == NULL)
    return FALSE;

  /* Nothing is kept for /Temp. */
  if (task_id != NULL && !g_str_has_prefix (target, "/Temp/"))
    *task_id = sb_json_get_string (sb_json_of (task), "taskId");
  ok = put_with_parents (how, source, target, error);
  outcome = sb_json_object ("path", target, "failure", ok ? NULL : (*error)->message, NULL);
  return succeeded (sb_client_call (how->client, "files.end-task", sb_json_of (outcome),
                                    ok ? error : NULL)) &&
         ok;
}

char *
sb_client_put (SbClient *client, const char *source, const char *destination, gboolean overwrites,
               GPtrArray *skipped, char **task_id, GError **error)
{
  g_autofree char *whole = g_canonicalize_filename (source, NULL);
  g_autofree char *name = g_path_get_basename (whole);
  gboolean goes_inside =
      g_str_has_suffix (destination, "/") || sb_client_is_folder (client, destination);
  g_autofree char *joined = g_build_filename (destination, goes_inside ? name : NULL, NULL);
  g_autofree char *target = g_canonicalize_filename (joined, "/");
  const Put how = { client, overwrites, skipped };

  if (access (whole, R_OK) < 0)
    sb_fail_with_errno_for (error, SB_REASON ("file-unreadable", source), errno,
                            "Cannot read %s: %s.", source, g_strerror (errno));
  else if (check_outside (&how, whole, target, error) &&
           put_as_task (&how, whole, target, task_id, error))
    return g_steal_pointer (&target);

  return NULL;
}
