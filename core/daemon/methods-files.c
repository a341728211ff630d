/* SPDX-License-Identifier: MIT */

/* The methods on the file tree. A run's changes are journaled; the user's only within a task. */

#include <fcntl.h>
#include <math.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/capability/cache.h"
#include "daemon/methods.h"
#include "daemon/operation.h"
#include "daemon/run.h"
#include "files/kept.h"
#include "files/marks.h"
#include "files/quota.h"
#include "files/shares.h"

static SbAccess *
get_access (SbDaemon *daemon, SbCall *call, GError **error)
{
  return sb_daemon_get_access (daemon, sb_call_get_caller (call), error);
}

static SbPlace *
find_existing (SbDaemon *daemon, SbJson params, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbTree *tree = sb_daemon_get_tree (daemon, error);
  g_autoptr (SbPlace) place = tree != NULL ? sb_tree_find (tree, path, SB_TO_READ, error) : NULL;

  return place != NULL && sb_place_check_exists (place, error) ? g_steal_pointer (&place) : NULL;
}

static SbHandle *
find_handle (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  SbAccess *access = get_access (daemon, call, error);

  return access != NULL ? sb_access_find_handle (
                              access, sb_json_to_int (sb_json_get (params, "handle"), 0), error)
                        : NULL;
}

static void
write_time (GString *out, const char *key, struct timespec time)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  sb_json_add (
      out, key,
      sb_json_of (g_ascii_formatd (text, sizeof text, "%.3f",
                                   (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6)));
}

static void
write_status (GString *out, const struct stat *st)
{
  sb_json_add_int (out, "mode", st->st_mode);
  sb_json_add_int (out, "size", st->st_size);
  sb_json_add_int (out, "ino", (gint64) st->st_ino);
  write_time (out, "atimeMs", st->st_atim);
  write_time (out, "mtimeMs", st->st_mtim);
  write_time (out, "ctimeMs", st->st_ctim);
}

gboolean
sb_method_files_stat (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (SbPlace) place = find_existing (daemon, params, error);

  if (place != NULL)
    write_status (out, &place->st);

  return place != NULL;
}

static void
write_entry (int folder_fd, const char *name, const struct stat *st, gpointer out)
{
  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "name", name);
  sb_json_add_string (out, "type",
                      S_ISDIR (st->st_mode)   ? "folder"
                      : S_ISREG (st->st_mode) ? "file"
                      : S_ISLNK (st->st_mode) ? "link"
                                              : "other");
  sb_json_add_int (out, "size", S_ISREG (st->st_mode) ? st->st_size : 0);
  sb_json_close (out, '}');
}

gboolean
sb_method_files_list (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (SbPlace) place = find_existing (daemon, params, error);

  sb_json_open (out, "entries", '[');
  if (place == NULL || !sb_tree_list (daemon->tree, place, write_entry, out, error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

/* For a reader that cannot wait for the user, or that would pass the content on to others. */
static gboolean
check_no_secret (SbDaemon *daemon, int fd, const char *path, GError **error)
{
  g_auto (GStrv) tools = sb_marks_find (daemon->tree, fd, path, NULL, error);

  return tools != NULL &&
         (tools[0] == NULL ||
          sb_fail_with_errno (
              error, EACCES,
              "It holds a secret of the tool %s. Read it with a tool, which the user can approve.",
              tools[0]));
}

/* The one gate for a file's content. Returns -1 with @error unset if the call
 * waits for the user, and will be started again. */
static int
open_to_read (SbDaemon *daemon, SbCall *call, const SbPlace *place, GError **error)
{
  SbRun *run = sb_call_get_caller (call)->run;
  SbAccess *access = get_access (daemon, call, error);
  g_autofd int fd = access != NULL ? sb_place_open (place, O_RDONLY, error) : -1;

  if (fd < 0)
    return -1;
  if (sb_json_is_true (sb_json_get (sb_call_get_params (call), "forCache")) &&
      !check_no_secret (daemon, fd, place->path, error))
    return -1;
  if (run != NULL && !sb_run_admit_file (run, fd, place->path, sb_call_restart, call, error))
    return -1;

  sb_access_note_read (access, place->path);
  return g_steal_fd (&fd);
}

/* Takes @out, an object that is still open. */
static void
return_with_fd (SbCall *call, GString *out, int fd)
{
  g_autoptr (GString) result = g_string_append_c (out, '}');
  sunaba_message message = sb_message (sb_json_of_string (result), fd);

  sb_call_finish (call, &message, NULL);
}

gboolean
sb_method_files_read (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autoptr (SbPlace) place = find_existing (daemon, params, error);
  g_autofd int fd = place != NULL ? open_to_read (daemon, call, place, error) : -1;
  GString *out;

  if (fd < 0)
    return *error == NULL;

  out = sb_json_new ('{');
  write_status (out, &place->st);
  return_with_fd (call, out, fd);
  return TRUE;
}

gboolean
sb_method_files_upload (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");

  if (!sb_run_was_given_file (sb_call_get_caller (call)->run, path))
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED, "The arguments do not name that file.");

  return sb_method_files_read (daemon, call, params, error);
}

/* The assistant could as well run a tool with fsEnabled, unless the user wants to approve each. */
gboolean
sb_method_files_view (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (SbPlace) place = NULL;
  g_autofd int fd = -1;

  if (!sb_config_refresh (daemon->config, error))
    return FALSE;
  if (sb_approval_needed_for_any_access (daemon) != 0)
    return sb_fail (error, SB_ERROR_APPROVAL_REQUIRED,
                    "The user approves each use of their files. Read it with a tool.");
  if ((place = find_existing (daemon, params, error)) == NULL)
    return FALSE;

  sb_json_add_string (out, "path", place->path);
  sb_json_add_int (out, "size", place->st.st_size);
  if (S_ISDIR (place->st.st_mode) ? !sb_method_files_list (daemon, call, params, out, error)
                                  : (fd = sb_place_open (place, O_RDONLY, error)) < 0 ||
                                        !check_no_secret (daemon, fd, place->path, error))
    return FALSE;

  return_with_fd (call, g_steal_pointer (&out), fd);
  return TRUE;
}

static SbOpenFlags
read_flags (SbJson names)
{
  static const char *const known[] = { "create", "exclusive", "truncate", "append", "whole" };
  SbOpenFlags flags = 0;

  for (guint bit = 0; bit < G_N_ELEMENTS (known); bit++)
    if (sb_json_contains (names, known[bit]))
      flags |= 1U << bit;

  return flags;
}

gboolean
sb_method_files_open (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbOpenFlags flags = read_flags (sb_json_get (params, "flags"));
  gboolean reads = sb_json_contains (sb_json_get (params, "flags"), "read");
  SbAccess *access = get_access (daemon, call, error);
  g_autoptr (SbPlace) readable = NULL;
  g_autofd int fd = -1;
  SbHandle *handle;
  struct stat st;
  GString *out;

  if (access == NULL)
    return FALSE;

  if (reads && !(flags & (SB_OPEN_TRUNCATE | SB_OPEN_EXCLUSIVE)) &&
      (readable = find_existing (daemon, params, NULL)) != NULL &&
      (fd = open_to_read (daemon, call, readable, error)) < 0)
    return *error == NULL;

  sb_clear_fd (&fd);
  handle = sb_access_open (access, path, flags | (reads ? SB_OPEN_READ : 0), error);
  if (handle == NULL)
    return FALSE;
  if (!sb_handle_stat (handle, &st, error) ||
      (reads && (fd = sb_handle_open_reader (handle, error)) < 0))
    {
      sb_handle_close (handle, FALSE, NULL);
      return FALSE;
    }

  out = sb_json_new ('{');
  sb_json_add_int (out, "handle", sb_handle_get_id (handle));
  sb_json_add_int (out, "ino", (gint64) st.st_ino);
  return_with_fd (call, out, fd);
  return TRUE;
}

static gboolean
write_data (SbHandle *handle, SbCall *call, SbJson params, GError **error)
{
  gsize length;
  gconstpointer data = sb_call_get_data (call, &length);

  return sb_handle_write (handle, sb_json_to_int (sb_json_get (params, "position"), -1), data,
                          length, error);
}

gboolean
sb_method_files_put (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbAccess *access = get_access (daemon, call, error);
  SbHandle *handle =
      access != NULL
          ? sb_access_open (access, path, read_flags (sb_json_get (params, "flags")), error)
          : NULL;
  gboolean ok = handle != NULL && write_data (handle, call, params, error);

  return handle != NULL && sb_handle_close (handle, ok, error) && ok;
}

/* A change may go to a copy of the file. Its readers can tell by the inode, and call
 * files.reopen. */
static gboolean
write_identity (SbHandle *handle, GString *out, GError **error)
{
  struct stat st;

  if (!sb_handle_stat (handle, &st, error))
    return FALSE;

  sb_json_add_int (out, "ino", (gint64) st.st_ino);
  return TRUE;
}

gboolean
sb_method_files_reopen (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  SbRun *run = sb_call_get_caller (call)->run;
  SbHandle *handle = find_handle (daemon, call, params, error);
  g_autofd int fd = handle != NULL ? sb_handle_open_reader (handle, error) : -1;

  if (fd < 0 ||
      !sb_run_admit_file (run, fd, sb_handle_get_path (handle), sb_call_restart, call, error))
    return *error == NULL;

  return_with_fd (call, sb_json_new ('{'), fd);
  return TRUE;
}

gboolean
sb_method_files_write (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbHandle *handle = find_handle (daemon, call, params, error);

  return handle != NULL && write_data (handle, call, params, error) &&
         write_identity (handle, out, error);
}

static struct timespec
read_time (SbJson json)
{
  double seconds = sb_json_to_double (json, 0);
  double whole = floor (seconds);

  return (struct timespec){ (time_t) whole, MIN (lround ((seconds - whole) * 1e6), 999999) * 1000 };
}

gboolean
sb_method_files_adjust (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbHandle *handle = find_handle (daemon, call, params, error);
  SbJson length, accessed, modified, sync;
  struct stat st;

  sb_json_unpack (params, "length", &length, "accessed", &accessed, "modified", &modified, "sync",
                  &sync, NULL);
  if (handle == NULL ||
      (length.text != NULL && !sb_handle_truncate (handle, sb_json_to_int (length, 0), error)) ||
      (modified.text != NULL &&
       !sb_handle_set_times (handle, read_time (accessed), read_time (modified), error)) ||
      (sb_json_is_true (sync) && !sb_handle_sync (handle, error)) ||
      !sb_handle_stat (handle, &st, error))
    return FALSE;

  write_status (out, &st);
  return TRUE;
}

gboolean
sb_method_files_close (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbHandle *handle = find_handle (daemon, call, params, error);

  return handle != NULL &&
         sb_handle_close (handle, !sb_json_is_true (sb_json_get (params, "discard")), error);
}

gboolean
sb_method_files_mkdir (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbAccess *access = get_access (daemon, call, error);

  return access != NULL && sb_access_make_folder (access, path, error);
}

gboolean
sb_method_files_remove (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbAccess *access = get_access (daemon, call, error);

  return access != NULL &&
         sb_access_remove (access, path, sb_json_is_true (sb_json_get (params, "folder")), error);
}

gboolean
sb_method_files_rename (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *from = sb_json_get_string (params, "path");
  g_autofree char *to = sb_json_get_string (params, "to");
  SbAccess *access = get_access (daemon, call, error);

  return access != NULL && sb_access_rename (access, from, to, error);
}

gboolean
sb_method_files_root (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbTree *tree = sb_daemon_get_tree (daemon, error);

  if (tree != NULL)
    sb_json_add_string (out, "path", tree->root_path);

  return tree != NULL;
}

gboolean
sb_method_files_usage (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (!sb_method_files_root (daemon, call, params, out, error) ||
      !sb_config_refresh (daemon->config, error))
    return FALSE;

  sb_json_add_int (out, "usedBytes", (gint64) sb_quota_count (daemon->tree));
  sb_json_add_int (out, "keptBytes", (gint64) sb_kept_measure (daemon->tree));
  sb_json_add_int (out, "quotaBytes",
                   (gint64) (sb_config_get_uint (daemon->config, "files.quota-mb") * SB_MIB));
  sb_json_open (out, "shares", '{');
  if (!sb_shares_write (daemon->store, out, error))
    return FALSE;
  sb_json_close (out, '}');
  return TRUE;
}

gboolean
sb_method_files_share (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *folder = sb_json_get_string (params, "folder");

  if (folder != NULL)
    return sb_shares_add (daemon->store, name, folder, error);
  if (!sb_shares_remove (daemon->store, name, error))
    return FALSE;

  sb_caches_clear ();
  return TRUE;
}

static void on_caller_gone (GCancellable *gone, gpointer caller);

static void
end_task (SbCaller *caller, SbJson value, const GError *failure)
{
  g_signal_handlers_disconnect_by_func (caller->gone, on_caller_gone, caller);
  g_clear_pointer (&caller->files, sb_access_free);
  sb_operation_end (g_steal_pointer (&caller->operation), value, failure);
}

static void
on_caller_gone (GCancellable *gone, gpointer caller)
{
  g_autoptr (GError) error =
      g_error_new (SB_ERROR, SB_ERROR_INTERRUPTED, "The copy was not finished.");

  end_task (caller, SB_JSON_NONE, error);
}

gboolean
sb_method_files_begin_task (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                            GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbCaller *caller = sb_call_get_caller (call);
  const char *id;

  if (caller->operation != NULL || g_cancellable_is_cancelled (caller->gone))
    return sb_fail (error, SB_ERROR_BUSY, "The last task has not ended.");
  if (sb_daemon_get_tree (daemon, error) == NULL ||
      (caller->operation = sb_operation_begin (daemon, caller, "put", path, error)) == NULL)
    return FALSE;

  id = sb_operation_get_id (caller->operation);
  g_clear_pointer (&caller->files, sb_access_free);
  caller->files = sb_access_new (daemon->tree, id, sb_operation_get_receipt (caller->operation));
  g_signal_connect (caller->gone, "cancelled", G_CALLBACK (on_caller_gone), caller);
  sb_json_add_string (out, "taskId", id);
  return TRUE;
}

gboolean
sb_method_files_end_task (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                          GError **error)
{
  g_autofree char *message = sb_json_get_string (params, "failure");
  g_autoptr (GError) failure =
      message != NULL ? g_error_new_literal (SB_ERROR, SB_ERROR_INTERRUPTED, message) : NULL;

  if (sb_call_get_caller (call)->operation == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND, "No task has begun.");

  end_task (sb_call_get_caller (call), params, failure);
  return TRUE;
}
