/* SPDX-License-Identifier: MIT */

/* The methods on the file tree. A run's changes are journaled; the user's only within a task. */

#include <fcntl.h>
#include <math.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "daemon/api/api.h"
#include "daemon/run/run.h"
#include "files/journal.h"
#include "files/marks.h"
#include "files/rules.h"

static SbAccess *
get_access (SbTree *tree, SbCall *call, GError **error)
{
  SbAccess *access = sb_caller_get_files (sb_call_get_caller (call), tree);

  return sb_journal_open_tree (tree, error) ? access : NULL;
}

static SbPlace *
find_existing (SbTree *tree, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbAccess *access = get_access (tree, call, error);
  g_autoptr (SbPlace) place =
      access != NULL ? sb_access_find (access, path, SB_TO_READ, error) : NULL;

  return place != NULL && sb_place_check_exists (place, error) ? g_steal_pointer (&place) : NULL;
}

static SbHandle *
find_handle (SbTree *tree, SbCall *call, SbJson params, GError **error)
{
  SbAccess *access = get_access (tree, call, error);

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

static gboolean
files_stat (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (SbPlace) place = find_existing (tree, call, params, error);

  if (place == NULL)
    return FALSE;

  write_status (out, &place->st);
  if (sb_path_is_within (place->path, SB_SHARED))
    sb_json_add_boolean (out, "isReadOnly",
                         place->share == NULL || !place->share->is_writable ||
                             !sb_rules_check_place (tree, place, NULL));
  return TRUE;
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

static gboolean
files_list (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (SbPlace) place = find_existing (tree, call, params, error);

  sb_json_open (out, "entries", '[');
  if (place == NULL ||
      !sb_access_list (sb_call_get_caller (call)->files, place, write_entry, out, error))
    return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

/* For a reader that cannot wait for the user, or that would pass the content on to others. */
static gboolean
check_no_secret (SbTree *tree, int fd, const char *path, GError **error)
{
  g_auto (GStrv) tools = sb_marks_find (tree, fd, path, NULL, error);

  return tools != NULL &&
         (tools[0] == NULL ||
          sb_fail_with_errno (
              error, EACCES,
              "It holds a secret of the tool %s. Read it with a tool, which the user can approve.",
              tools[0]));
}

/* The one gate for a file's content. Takes @fd, which may be -1, and returns it if it may be read.
 */
static int
admit (SbCall *call, int fd, const char *path, GError **error)
{
  SbCaller *caller = sb_call_get_caller (call);
  g_autofd int owned = fd;

  if (fd < 0)
    return -1;

  /* The run may have ended as the fiber stepped aside. */
  if (caller->kind == SB_CALLER_SESSION &&
      !(sb_run_of (call) != NULL
            ? sb_run_admit_file (sb_run_of (call), fd, path, sb_call_restart, call, error)
            : sb_fail (error, SB_ERROR_CANCELLED, "The script has ended.")))
    return -1;

  return g_steal_fd (&owned);
}

static int
open_to_read (SbTree *tree, SbCall *call, const SbPlace *place, GError **error)
{
  g_autofd int fd = sb_place_open (place, O_RDONLY, error);

  if (fd < 0 ||
      (sb_json_is_true (sb_json_get (sb_call_get_params (call), "forCache")) &&
       !check_no_secret (tree, fd, place->path, error)) ||
      (fd = admit (call, g_steal_fd (&fd), place->path, error)) < 0)
    return -1;

  sb_access_note_read (sb_caller_get_files (sb_call_get_caller (call), tree), place->path);
  return g_steal_fd (&fd);
}

static gboolean
files_read (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (SbPlace) place = find_existing (tree, call, params, error);
  g_autofd int fd = place != NULL ? open_to_read (tree, call, place, error) : -1;

  if (fd < 0)
    return FALSE;

  write_status (out, &place->st);
  sb_call_attach_fd (call, g_steal_fd (&fd));
  return TRUE;
}

static gboolean
files_upload (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");

  if (!sb_run_was_given_file (sb_run_of (call), path))
    return sb_fail (
        error, SB_ERROR_PERMISSION_DENIED,
        "The arguments do not name that file, or come from a tool that may not read it. Such a caller needs fsEnabled.");

  return files_read (tree, call, params, out, error);
}

/* The assistant could as well run a tool with fsEnabled, unless the user wants to approve each. */
static gboolean
files_view (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (SbPlace) place = NULL;
  g_autofd int fd = -1;

  if (!sb_config_refresh (tree->config, error))
    return FALSE;
  if (sb_approval_needed_for_any_access (tree->config) != 0)
    return sb_fail (error, SB_ERROR_APPROVAL_REQUIRED,
                    "The user approves each use of their files. Read it with a tool.");
  if ((place = find_existing (tree, call, params, error)) == NULL)
    return FALSE;

  sb_json_add_string (out, "path", place->path);
  sb_json_add_int (out, "size", place->st.st_size);
  if (S_ISDIR (place->st.st_mode) ? !files_list (tree, call, params, out, error)
                                  : (fd = sb_place_open (place, O_RDONLY, error)) < 0 ||
                                        !check_no_secret (tree, fd, place->path, error))
    return FALSE;

  sb_call_attach_fd (call, g_steal_fd (&fd));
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

static mode_t
read_mode (SbJson params)
{
  return sb_json_to_int (sb_json_get (params, "mode"), SB_NEW_FILE_MODE);
}

static gboolean
files_open (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbOpenFlags flags = read_flags (sb_json_get (params, "flags"));
  gboolean reads = sb_json_contains (sb_json_get (params, "flags"), "read");
  SbAccess *access = get_access (tree, call, error);
  g_autoptr (SbPlace) readable = NULL;
  g_autofd int fd = -1;
  SbHandle *handle;
  struct stat st;

  if (access == NULL)
    return FALSE;

  if (reads && !(flags & (SB_OPEN_TRUNCATE | SB_OPEN_EXCLUSIVE)) &&
      (readable = find_existing (tree, call, params, NULL)) != NULL &&
      (fd = open_to_read (tree, call, readable, error)) < 0)
    return FALSE;

  sb_clear_fd (&fd);
  handle =
      sb_access_open (access, path, flags | (reads ? SB_OPEN_READ : 0), read_mode (params), error);
  if (handle == NULL)
    return FALSE;
  if (!sb_handle_stat (handle, &st, error) ||
      (reads && (fd = sb_handle_open_reader (handle, error)) < 0))
    {
      sb_handle_close (handle, FALSE, NULL);
      return FALSE;
    }

  sb_json_add_int (out, "handle", sb_handle_get_id (handle));
  sb_json_add_int (out, "ino", (gint64) st.st_ino);
  sb_call_attach_fd (call, g_steal_fd (&fd));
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

static gboolean
files_put (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbAccess *access = get_access (tree, call, error);
  SbHandle *handle = access != NULL
                         ? sb_access_open (access, path, read_flags (sb_json_get (params, "flags")),
                                           read_mode (params), error)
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

static gboolean
files_reopen (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbHandle *handle = find_handle (tree, call, params, error);
  int fd = handle != NULL ? admit (call, sb_handle_open_reader (handle, error),
                                   sb_handle_get_path (handle), error)
                          : -1;

  sb_call_attach_fd (call, fd);
  return fd >= 0;
}

static gboolean
files_write (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbHandle *handle = find_handle (tree, call, params, error);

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

static gboolean
files_adjust (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbHandle *handle = find_handle (tree, call, params, error);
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

static gboolean
files_close (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  SbHandle *handle = find_handle (tree, call, params, error);

  return handle != NULL &&
         sb_handle_close (handle, !sb_json_is_true (sb_json_get (params, "discard")), error);
}

static gboolean
files_mkdir (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbAccess *access = get_access (tree, call, error);

  return access != NULL && sb_access_make_folder (access, path, error);
}

static gboolean
files_remove (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *path = sb_json_get_string (params, "path");
  SbAccess *access = get_access (tree, call, error);

  return access != NULL &&
         sb_access_remove (access, path,
                           !sb_json_is_true (sb_json_get (params, "folder"))     ? SB_REMOVE_FILE
                           : sb_json_is_true (sb_json_get (params, "recursive")) ? SB_REMOVE_ALL
                                                                                 : SB_REMOVE_FOLDER,
                           error);
}

static gboolean
files_rename (SbTree *tree, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *from = sb_json_get_string (params, "path");
  g_autofree char *to = sb_json_get_string (params, "to");
  SbAccess *access = get_access (tree, call, error);

  return access != NULL && sb_access_rename (access, from, to, error);
}

const SbMethod sb_api_files[] = {
  { "files.stat", SB_ON_FIBER, G_CALLBACK (files_stat) },
  { "files.list", SB_ON_FIBER, G_CALLBACK (files_list) },
  { "files.read", SB_ON_FIBER, G_CALLBACK (files_read) },
  { "files.upload", SB_ON_FIBER, G_CALLBACK (files_upload) },
  { "files.view", SB_ON_FIBER, G_CALLBACK (files_view) },
  { "files.open", SB_ON_FIBER, G_CALLBACK (files_open) },
  { "files.put", SB_ON_FIBER, G_CALLBACK (files_put) },
  { "files.reopen", SB_ON_FIBER, G_CALLBACK (files_reopen) },
  { "files.write", SB_ON_FIBER, G_CALLBACK (files_write) },
  { "files.adjust", SB_ON_FIBER, G_CALLBACK (files_adjust) },
  { "files.close", SB_ON_FIBER, G_CALLBACK (files_close) },
  { "files.mkdir", SB_ON_FIBER, G_CALLBACK (files_mkdir) },
  { "files.remove", SB_ON_FIBER, G_CALLBACK (files_remove) },
  { "files.rename", SB_ON_FIBER, G_CALLBACK (files_rename) },
  { NULL },
};
