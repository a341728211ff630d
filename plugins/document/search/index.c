/* SPDX-License-Identifier: MIT */

#include "document/search/index.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "document/model/views.h"
#include "document/search/spellings.h"
#include "document/search/tokens.h"

/* Raise the number when the tables, the tokens or a format's text change. */
#define NAME "index-4.db"

/* FTS5's snippet() takes time by the square of a row's matches. Pieces overlap by a phrase. */
#define PIECE_BYTES (8 * SB_KIB)
#define OVERLAP_BYTES 256

/* The words that FTS5 gathers in memory before it writes them. */
#define PENDING_BYTES (4 * SB_MIB)
#define SEGMENTS_PER_MERGE 12

#define LOCK_INTERVAL_US (20 * G_TIME_SPAN_MILLISECOND)

/* A run that may not read every file has no cache, and makes an index of its own. */
static const char *
get_folder (void)
{
  return g_file_test ("/cache", G_FILE_TEST_IS_DIR) ? "/cache" : "/tmp";
}

int
sb_index_lock (SbJob *job, GError **error)
{
  g_autofd int fd = open (get_folder (), O_RDONLY | O_CLOEXEC);

  while (fd >= 0 && flock (fd, LOCK_EX | LOCK_NB) < 0)
    {
      if (errno != EWOULDBLOCK)
        sb_clear_fd (&fd);

      /* Silence would be taken for a hang. */
      sb_host->progress (job->call, 0, 1);
      g_usleep (LOCK_INTERVAL_US);
    }

  if (fd < 0)
    sb_fail_errno (error, "Cannot lock the search index");
  return g_steal_fd (&fd);
}

void
sb_index_discard (void)
{
  g_autoptr (GDir) folder = g_dir_open (get_folder (), 0, NULL);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    if (g_str_has_prefix (name, "index-"))
      {
        g_autofree char *path = g_build_filename (get_folder (), name, NULL);

        unlink (path);
      }
}

SbStore *
sb_index_open (GError **error)
{
  static const char *const migrations[] = {
    "CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE NOT NULL, version INTEGER,"
    "  settings TEXT, remark TEXT, attempts INTEGER, skipped INTEGER, read_s INTEGER);"
    /* From the byte `start` of a page on, the text is under that heading or in that attachment. */
    "CREATE TABLE landmarks (page INTEGER, start INTEGER, is_attachment INTEGER, name TEXT,"
    "  PRIMARY KEY (page, start)) WITHOUT ROWID;",
    NULL,
  };
  g_autofree char *path = g_build_filename (get_folder (), NAME, NULL);
  g_autoptr (SbStore) store = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    sb_index_discard ();

  store = sb_store_new (path, migrations, error);
  return store != NULL && sb_tokens_register (store, error) &&
                 sb_query_run (sb_store_query (
                                   store,
                                   "CREATE VIRTUAL TABLE IF NOT EXISTS words"
                                   " USING fts5 (text, mended, start UNINDEXED, tokenize = sunaba)",
                                   ""),
                               error)
             ? g_steal_pointer (&store)
             : NULL;
}

/* Left as it is, FTS5 spends more time merging small segments than making them. Its manual does not
 * have the first option, and either only saves time, so a refusal is no error. */
void
sb_index_expect_many (SbStore *store)
{
  const char *sql = "INSERT INTO words (words, rank) VALUES (?, ?)";

  sb_query_run (sb_store_query (store, sql, "si", "hashsize", (gint64) PENDING_BYTES), NULL);
  sb_query_run (sb_store_query (store, sql, "si", "automerge", (gint64) SEGMENTS_PER_MERGE), NULL);
}

gboolean
sb_index_remove (SbStore *store, const char *path, GError **error)
{
  g_auto (GStrv) ids = sb_query_collect (
      sb_store_query (store, "DELETE FROM files WHERE path = ? RETURNING id", "s", path), error);
  gint64 first, end;

  if (ids == NULL || ids[0] == NULL)
    return ids != NULL;

  first = g_ascii_strtoll (ids[0], NULL, 10) << SB_FILE_SHIFT;
  end = first + (G_GINT64_CONSTANT (1) << SB_FILE_SHIFT);
  return sb_query_run (sb_store_query (store, "DELETE FROM words WHERE rowid >= ? AND rowid < ?",
                                       "ii", first, end),
                       error) &&
         sb_query_run (sb_store_query (store, "DELETE FROM landmarks WHERE page >= ? AND page < ?",
                                       "ii", first, end),
                       error);
}

/* The nearest place at or before @position that is inside no character, and if one is near, no
 * word. */
static const char *
find_cut (const char *position)
{
  for (const char *space = position; space > position - OVERLAP_BYTES; space--)
    if (g_ascii_isspace (*space))
      return space;

  while ((*position & 0xc0) == 0x80)
    position--;
  return position;
}

static gboolean
add_landmarks (SbStore *store, gint64 page, const GArray *landmarks, GError **error)
{
  for (guint i = 0; i < landmarks->len; i++)
    {
      const SbLandmark *landmark = &g_array_index (landmarks, SbLandmark, i);
      const SbBlock *block = landmark->block;
      gboolean is_attachment = block != NULL && block->kind == SB_BLOCK_BODY;
      g_autoptr (GString) name = g_string_new (is_attachment ? block->marker : NULL);

      if (block != NULL && !is_attachment)
        sb_view_inline (block, TRUE, name);
      if (!sb_query_run (
              sb_store_query (
                  store, "INSERT OR REPLACE INTO landmarks VALUES (?, ?, ?, substr (?, 1, 200))",
                  "iiis", page, (gint64) landmark->start, (gint64) is_attachment,
                  g_strstrip (g_strdelimit (name->str, "\n\t", ' '))),
              error))
        return FALSE;
    }

  return TRUE;
}

/* Where a page number tells the place, headings are not kept. */
static gboolean
add_page (SbStore *store, gint64 file, SbFormat format, const SbBlock *page, GError **error)
{
  gboolean is_laid_out_later = format == SB_FORMAT_DOCX || format == SB_FORMAT_ODT ||
                               format == SB_FORMAT_DOC || format == SB_FORMAT_RTF ||
                               format == SB_FORMAT_EML;
  gint64 id = file << SB_FILE_SHIFT | (gint64) (is_laid_out_later ? 0 : MAX (page->number, 1))
                                          << SB_PAGE_SHIFT;
  g_autoptr (GArray) landmarks = g_array_new (FALSE, FALSE, sizeof (SbLandmark));
  g_autofree char *text =
      sb_view_text (page, page->number == 0 || format == SB_FORMAT_EPUB ? landmarks : NULL);
  const char *last = text + strlen (text);

  if (!add_landmarks (store, id, landmarks, error))
    return FALSE;

  for (const char *start = text, *end;; start = find_cut (end - OVERLAP_BYTES))
    {
      g_autofree char *piece = NULL;
      g_autofree char *mended = NULL;

      end = last - start > (gssize) PIECE_BYTES ? find_cut (start + PIECE_BYTES) : last;
      piece = g_utf8_make_valid (start, end - start);
      mended = sb_spellings_make (piece, format != SB_FORMAT_TEXT && format != SB_FORMAT_CSV);
      if (!sb_query_run (
              sb_store_query (store,
                              "INSERT INTO words (rowid, text, mended, start) VALUES (?, ?, ?, ?)",
                              "issi", id++, piece, mended, (gint64) (start - text)),
              error))
        return FALSE;
      if (end == last)
        return TRUE;
    }
}

gboolean
sb_index_put (SbStore *store, const sunaba_entry *entry, const SbOutcome *outcome, GError **error)
{
  const SbDocument *document = outcome->document;
  SbQuery *query;
  gboolean ok;
  gint64 file;

  if (!sb_index_remove (store, entry->path, error))
    return FALSE;

  query = sb_store_query (store, "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, unixepoch ())",
                          "sissii", entry->path, entry->version, outcome->settings, outcome->remark,
                          (gint64) outcome->n_attempts, (gint64) outcome->skipped);
  ok = sb_query_run (query, error);
  file = sqlite3_last_insert_rowid (sqlite3_db_handle (query));
  for (guint i = 0; ok && document != NULL && i < sb_document_count_pages (document); i++)
    ok = add_page (store, file, outcome->format, sb_document_get_page (document, i), error);

  return ok;
}
