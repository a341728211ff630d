/* SPDX-License-Identifier: MIT */

#include "files/commit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "files/access-private.h"
#include "files/attributes.h"
#include "files/fiber.h"
#include "files/marks.h"
#include "files/quota.h"

/* The journal is a header, and for each page its number, its content and a checksum:
 * https://sqlite.org/fileformat2.html#the_rollback_journal */
#define JOURNAL_HEADER_BYTES 512
#define NUMBER_BYTES ((gsize) 4)
#define CHECKSUM_STRIDE 200

typedef struct
{
  SbLock *lock;
  const SbCommit *commit;
  const char *data; /* NULL if the pages are staged */
  SbHandle *handle;
  gint64 old_size;
  guint n_begun; /* the pages that may have been written */

  char *journal_path;
  int journal_fd;
  guint n_records; /* they are those of the first pages, since the rest are new */
} Writing;

static void
writing_clear (Writing *writing)
{
  if (writing->handle != NULL)
    sb_handle_close (writing->handle, TRUE, NULL);
  g_clear_pointer (&writing->lock->staged, sb_staged_free);
  g_free (writing->journal_path);
  sb_clear_fd (&writing->journal_fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Writing, writing_clear)

static gint64
get_start (const SbCommit *commit, guint index)
{
  return (gint64) commit->pages[index] * commit->page_bytes;
}

static gsize
get_record_bytes (const SbCommit *commit)
{
  return commit->page_bytes + 2 * NUMBER_BYTES;
}

static gint64
get_record_start (const SbCommit *commit, guint index)
{
  return JOURNAL_HEADER_BYTES + (gint64) (index * get_record_bytes (commit));
}

static void
put_number (guint8 *into, guint32 number)
{
  guint32 big_endian = GUINT32_TO_BE (number);

  memcpy (into, &big_endian, sizeof big_endian);
}

static gboolean
read_exactly (int fd, gint64 position, gpointer into, gsize length, GError **error)
{
  return pread (fd, into, length, position) == (gssize) length ||
         sb_fail_with_errno (error, EIO, "A page of the database cannot be read.");
}

static gboolean
write_header (Writing *writing, guint32 nonce, GError **error)
{
  const guint32 page_bytes = writing->commit->page_bytes;
  const guint32 fields[] = { 0xd9d505f9,           0x20a163d7, /* what marks a journal */
                             writing->n_records,   nonce,      writing->old_size / page_bytes,
                             JOURNAL_HEADER_BYTES, page_bytes };
  guint8 header[JOURNAL_HEADER_BYTES] = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    put_number (header + i * NUMBER_BYTES, fields[i]);
  return sb_quota_write (writing->lock->access->tree, writing->journal_fd, 0, header, sizeof header,
                         error);
}

static gboolean
write_records (Writing *writing, guint32 nonce, GError **error)
{
  const SbCommit *commit = writing->commit;
  g_autofree guint8 *record = g_malloc (get_record_bytes (commit));
  guint8 *page = record + NUMBER_BYTES;

  for (guint i = 0; i < commit->n_pages && get_start (commit, i) < writing->old_size;
       i++, sb_fiber_pause ())
    {
      guint32 checksum = nonce;

      if (!read_exactly (writing->lock->fd, get_start (commit, i), page, commit->page_bytes, error))
        return FALSE;
      for (int at = (int) commit->page_bytes - CHECKSUM_STRIDE; at > 0; at -= CHECKSUM_STRIDE)
        checksum += page[at];

      put_number (record, commit->pages[i] + 1);
      put_number (page + commit->page_bytes, checksum);
      if (!sb_quota_write (writing->lock->access->tree, writing->journal_fd,
                           get_record_start (commit, i), record, get_record_bytes (commit), error))
        return FALSE;
      writing->n_records++;
    }

  return TRUE;
}

/* Turns a descriptor into an errno, or 0. */
static void
sync_fd (gpointer fd)
{
  *(int *) fd = fsync (*(int *) fd) < 0 ? errno : 0;
}

/* Not every file system can sync a folder, and SQLite too goes on without. */
static gboolean
sync_journal (int fd, const SbPlace *place, GError **error)
{
  g_autofd int folder_fd = openat (place->folder_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  int outcomes[] = { fd, folder_fd };

  sb_fiber_block (sync_fd, &outcomes[0]);
  sb_fiber_block (sync_fd, &outcomes[1]);
  return outcomes[0] == 0 || sb_fail_with_errno (error, outcomes[0], "%s", "");
}

/* The journal comes and goes by the access's side. So it is in no receipt, but undo knows of one
 * that a crash has left, which must not outlive the state that it belongs to. */
static gboolean
remove_journal (Writing *writing, GError **error)
{
  SbAccess *access = writing->lock->access;
  g_autoptr (SbPlace) place = sb_access_find (access, writing->journal_path, SB_TO_CHANGE, error);
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (SbItem));

  if (place == NULL || !place->exists)
    return place != NULL;

  g_array_append_vals (items, &(SbItem){ place->path, place->st }, 1);
  return sb_place_check_writable (place, error) &&
         access->side->ops->remove (access->side, place, items, error);
}

/* In a share, it must be no easier to read than the database. */
static SbStaged *
land_journal (SbStaged *journal, const SbPlace *database, const SbPlace *place, GError **error)
{
  g_autofree char *attributes = sb_attributes_read (database, error);
  SbPlace source;

  return attributes != NULL && sb_staged_locate (journal, &source, error)
             ? sb_staged_new_for (journal->tree, &source, place, attributes, SB_NEW_FILE_MODE,
                                  error)
             : NULL;
}

static gboolean
place_journal (Writing *writing, SbStaged *journal, const SbPlace *database, GError **error)
{
  SbAccess *access = writing->lock->access;
  g_autoptr (SbPlace) place = sb_access_find (access, writing->journal_path, SB_TO_CHANGE, error);
  g_autoptr (SbStaged) landed = NULL;

  if (place == NULL || !sb_place_check_parent (place, error) ||
      (place->exists && !sb_place_check_writable (place, error)) ||
      !sb_marks_copy (access->tree, writing->lock->fd, database->path, journal->fd, error))
    return FALSE;
  if (place->share != NULL && (landed = land_journal (journal, database, place, error)) == NULL)
    return FALSE;

  journal = landed != NULL ? landed : journal;
  return access->side->ops->put (access->side, &(SbPut){ place, journal }, 1, error) &&
         (!writing->commit->is_durable || sync_journal (journal->fd, place, error));
}

static gboolean
follow (Writing *writing, GError **error)
{
  struct stat st;

  return sb_handle_stat (writing->handle, &st, error) && sb_lock_follow (writing->lock, &st, error);
}

static gboolean
write_pages (Writing *writing, GError **error)
{
  const SbCommit *commit = writing->commit;
  g_autofree char *buffer = writing->data == NULL ? g_malloc (SB_MIB) : NULL;
  const guint most = SB_MIB / commit->page_bytes;

  while (writing->n_begun < commit->n_pages)
    {
      guint first = writing->n_begun;
      gint64 offset = (gint64) first * commit->page_bytes;
      guint count = 1;
      gsize length;

      while (count < most && first + count < commit->n_pages &&
             commit->pages[first + count] == commit->pages[first] + count)
        count++;
      length = MIN ((gint64) count * commit->page_bytes, commit->size - get_start (commit, first));
      writing->n_begun += count;

      if ((buffer != NULL &&
           !read_exactly (writing->lock->staged->fd, offset, buffer, length, error)) ||
          !sb_handle_write (writing->handle, get_start (commit, first),
                            buffer != NULL ? buffer : writing->data + offset, length, error) ||
          !follow (writing, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
set_size (Writing *writing, gint64 size, GError **error)
{
  return sb_handle_truncate (writing->handle, size, error) && follow (writing, error);
}

static gboolean
sync_database (Writing *writing, GError **error)
{
  return !writing->commit->is_durable || sb_access_is_rehearsal (writing->lock->access) ||
         sb_handle_sync (writing->handle, error);
}

/* A page that is as it was is left alone: what refused its change would refuse this one too. */
static gboolean
roll_back (Writing *writing)
{
  const SbCommit *commit = writing->commit;
  const gsize length = commit->page_bytes;
  g_autofree char *old = g_malloc (length);
  g_autofree char *now = g_malloc (length);
  gboolean ok = follow (writing, NULL);

  for (guint i = 0; ok && i < MIN (writing->n_begun, writing->n_records); i++)
    ok = read_exactly (writing->journal_fd, get_record_start (commit, i) + (gint64) NUMBER_BYTES,
                       old, length, NULL) &&
         read_exactly (writing->lock->fd, get_start (commit, i), now, length, NULL) &&
         (memcmp (old, now, length) == 0 ||
          sb_handle_write (writing->handle, get_start (commit, i), old, length, NULL));

  return ok && set_size (writing, writing->old_size, NULL) && sync_database (writing, NULL);
}

static gboolean
write_with_journal (Writing *writing, const SbPlace *database, GError **error)
{
  SbAccess *access = writing->lock->access;
  const gboolean is_real = !sb_access_is_rehearsal (access);
  const gint64 size = writing->commit->size;
  const guint32 nonce = g_random_int ();
  g_autoptr (SbStaged) journal = sb_staged_new (access->tree, error);

  if (journal == NULL ||
      !sb_check_call (writing->journal_fd = fcntl (journal->fd, F_DUPFD_CLOEXEC, 3), error) ||
      !write_records (writing, nonce, error) || !write_header (writing, nonce, error) ||
      (is_real && !place_journal (writing, journal, database, error)))
    return FALSE;

  /* The removal of the journal is what commits. */
  if (!write_pages (writing, error) || !set_size (writing, MAX (size, writing->old_size), error) ||
      !sync_database (writing, error) || (is_real && !remove_journal (writing, error)))
    {
      /* If the file stays half written, no further commit may replace its journal. */
      if (!roll_back (writing))
        writing->lock->level = SB_LOCK_SHARED;
      else if (is_real)
        remove_journal (writing, NULL);
      return FALSE;
    }

  /* The journal does not have what is cut off. If it stays, SQLite ignores it. */
  set_size (writing, size, NULL);
  return TRUE;
}

static gboolean
check_commit (const SbLock *lock, const SbCommit *commit, gint64 content_bytes, GError **error)
{
  const guint32 page_bytes = commit->page_bytes;
  gboolean ok = lock->level == SB_LOCK_EXCLUSIVE && page_bytes >= 512 &&
                page_bytes <= 64 * SB_KIB && (page_bytes & (page_bytes - 1)) == 0 &&
                content_bytes == (gint64) commit->n_pages * page_bytes;

  for (guint i = 0; ok && i < commit->n_pages; i++)
    ok =
        (i == 0 || commit->pages[i - 1] < commit->pages[i]) && get_start (commit, i) < commit->size;

  if (ok && !commit->recovers && lock->st.st_size % page_bytes != 0)
    return sb_fail_with_errno (error, EIO, "%s is damaged: it ends in part of a page.", lock->path);
  return ok || sb_fail_with_errno (error, EINVAL, "That is not a commit of whole pages.");
}

gboolean
sb_lock_commit (SbLock *lock, const SbCommit *commit, gconstpointer data, gsize length,
                GError **error)
{
  g_auto (Writing) writing = { lock,
                               commit,
                               length > 0 ? data : NULL,
                               .old_size = lock->st.st_size,
                               .journal_path = g_strconcat (lock->path, "-journal", NULL),
                               .journal_fd = -1 };
  gboolean is_staged = length == 0 && lock->staged != NULL;
  g_autoptr (SbPlace) place = NULL;

  if (!check_commit (lock, commit,
                     is_staged ? lseek (lock->staged->fd, 0, SEEK_END) : (off_t) length, error) ||
      (place = sb_lock_confirm (lock, SB_TO_CHANGE, error)) == NULL ||
      (writing.handle = sb_access_open (lock->access, lock->path, SB_OPEN_CUT_IN_PLACE,
                                        SB_NEW_FILE_MODE, error)) == NULL)
    return FALSE;

  /* If the change must go to a copy, that is best made while there is no journal to mislead. */
  if (!sb_handle_keep (writing.handle, 0, 0, error) || !follow (&writing, error))
    return FALSE;

  return commit->recovers
             ? write_pages (&writing, error) && set_size (&writing, commit->size, error) &&
                   sync_database (&writing, error) && remove_journal (&writing, error)
             : write_with_journal (&writing, place, error);
}

gboolean
sb_lock_stage (SbLock *lock, gint64 position, gconstpointer data, gsize length, GError **error)
{
  SbTree *tree = lock->access->tree;

  if (position == 0)
    g_clear_pointer (&lock->staged, sb_staged_free);
  if (lock->staged == NULL && (lock->staged = sb_staged_new (tree, error)) == NULL)
    return FALSE;
  if (sb_quota_write (tree, lock->staged->fd, position, data, length, error))
    return TRUE;

  g_clear_pointer (&lock->staged, sb_staged_free);
  return FALSE;
}
