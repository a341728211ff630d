/* SPDX-License-Identifier: MIT */

/* Notices when a run writes a secret, so that the file can be marked. */

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/reason.h"
#include "files/access-private.h"
#include "files/marks.h"
#include "files/state.h"

void
sb_access_watch_secrets (SbAccess *access, const char *tool, SbMask *mask)
{
  access->tool = g_strdup (tool);
  access->mask = mask;
}

void
sb_access_note_secret_read (SbAccess *access, const char *tool)
{
  if (tool == NULL)
    access->has_passed_secret = TRUE;
  else if (!g_ptr_array_find_with_equal_func (access->secrets_read, tool, g_str_equal, NULL))
    g_ptr_array_add (access->secrets_read, g_strdup (tool));
}

const GPtrArray *
sb_access_get_secrets_read (SbAccess *access)
{
  return access->secrets_read;
}

static gboolean
has_secrets (SbAccess *access)
{
  return access->mask != NULL && sb_mask_get_size (access->mask) > 0;
}

/* Only what the run itself wrote is searched. With the file's other bytes, a tool could guess
 * at content that it may not read, and see from the mark whether it was right. */
gboolean
sb_access_finds_secret (SbAccess *access, const char *path, gconstpointer data, gsize length)
{
  GString *held;

  if (access->mask != NULL && access->mask_size_at_write < 0)
    access->mask_size_at_write = sb_mask_get_size (access->mask);
  if (!has_secrets (access))
    return FALSE;

  if ((held = g_hash_table_lookup (access->held_bytes, path)) == NULL)
    g_hash_table_insert (access->held_bytes, g_strdup (path), held = g_string_new (NULL));

  return sb_mask_search (access->mask, held, data, length);
}

void
sb_access_note_passing (SbAccess *access, gconstpointer data, gsize length)
{
  access->has_passed_secret |= sb_access_finds_secret (access, "", data, length);
}

typedef struct
{
  SbMask *mask;
  GString *held;
  gboolean is_found;
} Search;

static gboolean
search_chunk (const char *bytes, gsize length, gint64 position, gpointer user_data)
{
  Search *search = user_data;

  search->is_found = sb_mask_search (search->mask, search->held, bytes, length);
  return !search->is_found;
}

/* A file that cannot be read may hold anything. */
static gboolean
holds_secret (SbAccess *access, int fd)
{
  g_autoptr (GString) held = g_string_new (NULL);
  Search search = { access->mask, held, FALSE };

  return has_secrets (access) &&
         (!sb_read_range (fd, 0, G_MAXINT64, search_chunk, &search, NULL) || search.is_found);
}

gboolean
sb_access_lacks_marks (SbAccess *access, int fd, gboolean has_own_secret, gboolean *lacks,
                       GError **error)
{
  g_auto (GStrv) marks = NULL;

  *lacks = FALSE;
  if (!has_own_secret && access->secrets_read->len == 0)
    return TRUE;
  if ((marks = sb_marks_find (access->tree, fd, NULL, NULL, error)) == NULL)
    return FALSE;

  *lacks = has_own_secret && !g_strv_contains ((const char *const *) marks, access->tool);
  for (guint i = 0; i < access->secrets_read->len; i++)
    *lacks |= !g_strv_contains ((const char *const *) marks, access->secrets_read->pdata[i]);
  return TRUE;
}

/* What a rehearsal writes is not at its path for anyone else. */
static gboolean
add_mark (SbAccess *access, int fd, const char *path, const char *tool, GError **error)
{
  return sb_marks_add (access->tree, fd, sb_access_is_rehearsal (access) ? NULL : path, tool,
                       error);
}

/* Another tool's secret cannot be searched for, so all that is written after reading it counts. */
gboolean
sb_access_mark (SbAccess *access, int fd, const char *path, gboolean has_own_secret, GError **error)
{
  access->has_marked |= has_own_secret || access->secrets_read->len > 0;
  for (guint i = 0; i < access->secrets_read->len; i++)
    if (!add_mark (access, fd, path, access->secrets_read->pdata[i], error))
      return FALSE;

  return !has_own_secret || add_mark (access, fd, path, access->tool, error);
}

gboolean
sb_access_mark_output (SbAccess *access, int fd, GError **error)
{
  if (access->mask != NULL && access->mask_size_at_write < 0)
    access->mask_size_at_write = sb_mask_get_size (access->mask);

  return sb_access_mark (access, fd, NULL, access->has_passed_secret || holds_secret (access, fd),
                         error);
}

/* A run can write a token first, and store it as a secret afterwards. */
static gboolean
search_again (SbAccess *access, int fd, const char *path, GError **error)
{
  g_auto (GStrv) marks = sb_marks_find (access->tree, fd, path, NULL, error);

  if (marks == NULL)
    return FALSE;

  /* As above, it must learn nothing of a file that it may not read. */
  if (marks[0] != NULL || (access->tracks_own && !sb_access_is_own (access, fd)) ||
      !holds_secret (access, fd))
    return TRUE;

  access->has_marked = TRUE;
  return add_mark (access, fd, path, access->tool, error);
}

gboolean
sb_access_review_secrets (SbAccess *access, const char *path, GError **error)
{
  gboolean has_learned = access->mask_size_at_write >= 0 &&
                         access->mask_size_at_write < sb_mask_get_size (access->mask);
  g_autoptr (SbPlace) place =
      has_learned || access->has_marked ? sb_access_find (access, path, SB_TO_READ, NULL) : NULL;
  g_autofd int fd = place != NULL ? sb_place_open (place, O_RDONLY, NULL) : -1;
  g_auto (GStrv) marks = NULL;

  if (fd < 0)
    return TRUE;
  if ((has_learned && !search_again (access, fd, path, error)) ||
      (marks = sb_marks_find (access->tree, fd, path, NULL, error)) == NULL)
    return FALSE;

  if (marks[0] != NULL && access->receipt != NULL)
    {
      sb_receipt_record (access->receipt, "filesWithSecrets", path);
      sb_receipt_note (
          access->receipt, SB_REASON ("secret-in-file"),
          "A file that this run wrote holds a secret, or may hold one. Other tools "
          "need the user's approval to read it; filesWithSecrets in the receipt names it.");
    }

  return TRUE;
}
