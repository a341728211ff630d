/* SPDX-License-Identifier: MIT */

/* Changing an open file. Opening keeps nothing for undo: each change keeps what it destroys. */

#include <fcntl.h>
#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "files/fiber.h"
#include "files/handle.h"
#include "files/journal.h"
#include "files/kept.h"
#include "files/marks.h"
#include "files/quota.h"
#include "files/rules.h"

/* From this size on, it can pay to copy what stays of a file, and not what is cut off. */
#define LARGE_CUT_BYTES ((gint64) SB_MIB)

typedef struct
{
  SbHandle *handle;
  SbEdit edit;
  gboolean changes_content;
  gboolean has_own_secret;

  struct stat st; /* before the change */
  SbPlace *place; /* NULL unless the file is at the handle's path */
} Change;

static void
change_clear (Change *change)
{
  g_clear_pointer (&change->place, sb_place_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Change, change_clear)

static gboolean
locate (Change *change, GError **error)
{
  SbHandle *handle = change->handle;
  g_autoptr (SbPlace) place = handle->staged == NULL
                                  ? sb_access_find (handle->access, handle->path, SB_TO_READ, NULL)
                                  : NULL;

  change_clear (change);
  if (!sb_handle_stat (handle, &change->st, error))
    return FALSE;

  if (place != NULL && place->exists && sb_is_same_file (&place->st, &change->st))
    change->place = g_steal_pointer (&place);
  return TRUE;
}

/* Whether a name other than the handle's must not see the change: that of a kept file, or one
 * outside the tree. A kept file can bear a new time, since the journal has the old one. */
static gboolean
check_other_names (const Change *change, gboolean *needs_copy, GError **error)
{
  const SbHandle *handle = change->handle;
  gint64 n_others = (gint64) change->st.st_nlink - (change->place != NULL);
  gint64 n_kept;

  /* A rehearsal changes only its own files. */
  if (sb_access_is_rehearsal (handle->access))
    *needs_copy |= (fcntl (handle->fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
  if (n_others == 0 || sb_access_is_rehearsal (handle->access))
    return TRUE;
  if (!sb_kept_count_links (handle->access->tree, &change->st, &n_kept, error))
    return FALSE;

  if (change->place == NULL && n_kept == 0)
    return !sb_journal_covers (handle->access->tree, handle->access->task_id, handle->path) ||
           sb_fail_with_errno (error, ESTALE,
                               "Another program moved the file while it was open. Open it again.");

  *needs_copy |= change->changes_content || n_kept != n_others;
  return TRUE;
}

static gboolean
cuts_off_most (const Change *change)
{
  return !(change->handle->flags & SB_OPEN_CUT_IN_PLACE) &&
         sb_journal_covers (change->handle->access->tree, change->handle->access->task_id,
                            change->handle->path) &&
         change->st.st_size > LARGE_CUT_BYTES && change->edit.size < change->st.st_size / 2;
}

/* Puts a copy in the file's place. The original is kept as any replaced file is. */
static gboolean
go_on_in_copy (Change *change, GError **error)
{
  SbHandle *handle = change->handle;
  SbAccess *access = handle->access;
  const SbPlace *place = change->place;
  gboolean is_own = sb_access_is_own (access, handle->fd);
  gboolean is_shared_own = !is_own && sb_access_is_shared_own (access, handle->fd);
  struct stat wanted = change->st;
  g_autoptr (SbStaged) copy = NULL;

  wanted.st_size = MIN (wanted.st_size, change->edit.size);
  copy = sb_staged_new_copy (access->tree, handle->fd, &wanted, error);
  if (copy == NULL || !sb_marks_copy (access->tree, handle->fd, place != NULL ? place->path : NULL,
                                      copy->fd, error))
    return FALSE;

  if (is_own)
    sb_access_note_own (access, copy->fd);
  if (place != NULL && !sb_access_put (access, &(SbPut){ place, copy }, 1, is_own, error))
    return FALSE;

  if (is_shared_own)
    sb_access_note_shared_own (access, copy->fd);
  handle->flags &= ~SB_OPEN_COPY;
  sb_handles_redirect (access, &change->st, copy->fd);
  return locate (change, error);
}

/* The user may have taken the share back, or made the file executable, since it was opened. */
static gboolean
check_share (const Change *change, GError **error)
{
  SbAccess *access = change->handle->access;
  const SbPlace *place = change->place;

  return place == NULL || place->share == NULL || access->is_undo ||
         (sb_tree_check_intent (access->tree, place->path, SB_TO_CHANGE, error) &&
          sb_rules_check_place (access->tree, place, error) &&
          sb_access_count_shared (access, MAX (change->edit.size - change->st.st_size, 0), error));
}

/* Makes sure that only those see the change who may, and that it can be undone. */
static gboolean
prepare (Change *change, GError **error)
{
  SbHandle *handle = change->handle;
  SbAccess *access = handle->access;
  gboolean lacks_marks = FALSE;
  gboolean needs_copy;

  if (!check_share (change, error) ||
      (change->changes_content &&
       !sb_access_lacks_marks (access, handle->fd, change->has_own_secret, &lacks_marks, error)))
    return FALSE;

  /* Another run may hold a descriptor from before the file had a secret. Or it has the network,
   * and may read the file because it made it. */
  needs_copy = (handle->flags & SB_OPEN_COPY) || lacks_marks || cuts_off_most (change) ||
               (change->changes_content && sb_access_is_anothers (access, handle->fd));
  if (handle->staged == NULL && (!check_other_names (change, &needs_copy, error) ||
                                 (needs_copy && !go_on_in_copy (change, error))))
    return FALSE;

  if (lacks_marks &&
      !sb_access_mark (access, handle->fd, change->place != NULL ? handle->path : NULL,
                       change->has_own_secret, error))
    return FALSE;

  access->has_marked |= change->has_own_secret;
  if (change->place == NULL)
    return TRUE;

  sb_access_note_written (access, handle->path, FALSE);
  return sb_journal_edit (access->tree, access->task_id, change->place, handle->fd, &change->edit,
                          error);
}

/* A change that failed, or a file system with coarse times, leaves another state than was meant. */
static gboolean
conclude (const Change *change, gboolean ok, GError **error)
{
  const SbHandle *handle = change->handle;
  const SbEdit *edit = &change->edit;
  SbAccess *access = handle->access;
  struct stat st;

  /* The quota does not count what is in a share. */
  if (ok && change->place != NULL && change->place->share != NULL &&
      !sb_access_is_rehearsal (access))
    sb_quota_give_back (access->tree, MAX (edit->size - change->st.st_size, 0));

  if (ok && change->changes_content)
    sb_state_set_time (handle->fd, edit->modified, NULL);
  if (handle->staged != NULL || fstat (handle->fd, &st) < 0)
    return ok;

  if (change->place != NULL &&
      (st.st_size != edit->size || st.st_mtim.tv_sec != edit->modified.tv_sec ||
       st.st_mtim.tv_nsec != edit->modified.tv_nsec))
    ok = sb_journal_correct (access->tree, access->task_id, handle->path, &st, ok ? error : NULL) &&
         ok;

  return ok &&
         (change->changes_content || sb_kept_note_time (access->tree, &change->st, &st, error));
}

/* Bytes at either end that stay as they are need not be kept. A caller that may not read the file
 * could tell from the quota whether it had guessed them. */
static void
spare_same_bytes (Change *change, const char *data)
{
  SbEdit *edit = &change->edit;
  gint64 length = MIN (edit->end, change->st.st_size) - edit->start;
  g_autofree char *old = NULL;
  gint64 first = 0;

  if (length <= 0 || !(change->handle->flags & SB_OPEN_READ))
    return;

  old = g_malloc (length);
  if (pread (change->handle->fd, old, length, edit->start) != length)
    return;

  while (first < length && old[first] == data[first])
    first++;
  while (length > first && old[length - 1] == data[length - 1])
    length--;
  edit->end = edit->start + length;
  edit->start += first;
}

/* Checks how the file will start once @data is written. */
static gboolean
check_start (const Change *change, const char *data, GError **error)
{
  const SbEdit *edit = &change->edit;
  char start[SB_PROGRAM_MARK_BYTES] = "";

  if (change->place == NULL || change->place->share == NULL || change->handle->access->is_undo ||
      edit->start >= SB_PROGRAM_MARK_BYTES)
    return TRUE;
  if (!sb_check_call (pread (change->handle->fd, start, sizeof start, 0), error))
    return FALSE;

  memcpy (start + edit->start, data, MIN (edit->end, SB_PROGRAM_MARK_BYTES) - edit->start);
  return sb_rules_check_start (change->place->share, start, sizeof start, error);
}

gboolean
sb_handle_write (SbHandle *handle, gint64 position, gconstpointer data, gsize length,
                 GError **error)
{
  g_auto (Change) change = { handle, .changes_content = TRUE };
  gint64 end;

  if (length == 0)
    return TRUE;
  if (!locate (&change, error))
    return FALSE;

  if (position < 0 || (handle->flags & SB_OPEN_APPEND))
    position = change.st.st_size;
  end = position + (gint64) length;
  change.edit = (SbEdit){ position, end, MAX (end, change.st.st_size), sb_state_now () };
  if (!check_start (&change, data, error))
    return FALSE;

  spare_same_bytes (&change, data);
  change.has_own_secret = sb_access_finds_secret (handle->access, handle->path, data, length);
  return prepare (&change, error) &&
         conclude (&change,
                   sb_quota_write (handle->access->tree, handle->fd, position, data, length, error),
                   error);
}

gboolean
sb_handle_keep (SbHandle *handle, gint64 start, gint64 end, GError **error)
{
  g_auto (Change) change = { handle, .changes_content = TRUE };

  if (!locate (&change, error))
    return FALSE;

  change.edit = (SbEdit){ MIN (start, change.st.st_size), MIN (end, change.st.st_size),
                          change.st.st_size, change.st.st_mtim };
  return prepare (&change, error);
}

typedef struct
{
  int fd;
  gint64 length;
  int failure; /* an errno, or 0 */
} Cut;

static void
cut_file (gpointer user_data)
{
  Cut *cut = user_data;

  cut->failure = ftruncate (cut->fd, cut->length) < 0 ? errno : 0;
}

static gboolean
set_length (const Change *change, GError **error)
{
  Cut cut = { change->handle->fd, change->edit.size };
  gint64 lost = change->st.st_size - cut.length;

  if (lost > LARGE_CUT_BYTES)
    sb_fiber_block (cut_file, &cut);
  else
    cut_file (&cut);
  if (cut.failure != 0)
    return sb_fail_with_errno (error, cut.failure, "%s", "");

  if (change->place == NULL || change->place->share == NULL)
    sb_quota_give_back (change->handle->access->tree, MAX (lost, 0));
  return TRUE;
}

gboolean
sb_handle_truncate (SbHandle *handle, gint64 length, GError **error)
{
  g_auto (Change) change = { handle, .changes_content = TRUE };
  SbTree *tree = handle->access->tree;

  if (!locate (&change, error))
    return FALSE;
  if (length == change.st.st_size)
    return TRUE;

  change.edit = (SbEdit){ length, change.st.st_size, length, sb_state_now () };
  return sb_quota_take (tree, MAX (length - change.st.st_size, 0), error) &&
         prepare (&change, error) && conclude (&change, set_length (&change, error), error);
}

gboolean
sb_handle_set_times (SbHandle *handle, struct timespec accessed, struct timespec modified,
                     GError **error)
{
  g_auto (Change) change = { handle };

  if (!locate (&change, error))
    return FALSE;

  change.edit = (SbEdit){ .size = change.st.st_size, .modified = modified };
  return prepare (&change, error) &&
         conclude (&change,
                   sb_check_call (futimens (handle->fd, (struct timespec[]){ accessed, modified }),
                                  error),
                   error);
}
