/* SPDX-License-Identifier: MIT */

#include "document/search/refresh.h"

#include "base/bounds.h"
#include "base/json-writer.h"
#include "common/encoding.h"
#include "document/open.h"
#include "document/pdf/ocr.h"
#include "document/search/writer.h"

/* A file whose reading never ended this often is left alone for a day. It crashes the plugin or
 * outlasts the run, and would keep every other file from being found. */
#define MAX_ATTEMPTS 2

/* Counting an attempt takes a commit, which is more work than reading text of this size. */
#define HARMLESS_BYTES (64 * SB_KIB)

#define COMMIT_INTERVAL_US G_TIME_SPAN_SECOND
#define MAX_INDEX_MB 1500

typedef struct
{
  gint64 version;
  gboolean applies; /* this call would make the same of that version */
  guint n_attempts; /* 0 once it has been read */
  SbSkipped skipped;
  char *remark;
} Known;

typedef struct
{
  SbStore *store;
  SbJob *job;
  const char *root;
  SbGaps *gaps;
  const char *text_settings;
  const char *ocr_settings;
  GHashTable *known;     /* path → Known, until the walk has met it */
  GArray *changed;       /* of Changed */
  SbIndexWriter *writer; /* while the changed files are read */
  gint64 commit_due_us;
} Refresh;

typedef struct
{
  sunaba_entry entry;
  guint n_attempts;
} Changed;

static void
changed_clear (gpointer data)
{
  g_free ((char *) ((Changed *) data)->entry.path);
}

static void
known_free (gpointer data)
{
  g_free (((Known *) data)->remark);
  g_free (data);
}

static gboolean
list_known (Refresh *refresh, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      refresh->store,
      "SELECT path, iif (attempts > 0 AND read_s < unixepoch () - 86400, -1, version),"
      "  coalesce (settings IN (?2, ?3), 1) AND NOT (skipped AND path = ?1), attempts, skipped,"
      "  remark FROM files WHERE " SB_UNDER_PATH,
      "sss", refresh->root, refresh->text_settings, refresh->ocr_settings);

  while (sb_query_step (query, error))
    {
      Known known = { sqlite3_column_int64 (query, 1), sqlite3_column_int (query, 2),
                      sqlite3_column_int (query, 3), sqlite3_column_int (query, 4),
                      g_strdup (sb_query_string (query, 5)) };

      g_hash_table_insert (refresh->known, g_strdup (sb_query_string (query, 0)),
                           g_memdup2 (&known, sizeof known));
    }

  return *error == NULL;
}

static void
report (Refresh *refresh, const char *path, const char *reason)
{
  g_autofree char *item =
      reason != NULL ? sb_json_object ("path", path, "reason", reason, NULL) : NULL;

  if (item != NULL)
    sb_json_add (refresh->gaps->unreadable, NULL, sb_json_of (item));
}

static void
report_skipped (Refresh *refresh, const char *path, const char *reason)
{
  g_autofree char *item = refresh->gaps->n_skipped++ < SB_MAX_SKIPPED_LISTED
                              ? sb_json_object ("path", path, "reason", reason, NULL)
                              : NULL;

  if (item != NULL)
    sb_json_add (refresh->gaps->skipped, NULL, sb_json_of (item));
}

/* Such a file is missed if it turns out to be empty, or no document. Only text may be empty. */
static gboolean
is_expected (Refresh *refresh, const char *path, gboolean is_empty)
{
  static const char *const packed[] = {
    ".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx",
    ".odt", ".ods", ".odp",  ".rtf", ".epub", NULL,
  };
  static const char *const plain[] = { ".txt", ".csv", ".tsv", ".md", ".html", ".eml", NULL };
  g_autofree char *extension = g_ascii_strdown (strrchr (path, '.') ?: "", -1);

  return g_str_equal (path, refresh->root) || g_strv_contains (packed, extension) ||
         (!is_empty && g_strv_contains (plain, extension));
}

/* Returns: (nullable): where the name of the outermost hidden file or folder in @path starts. Such
 * are .git, and the lock files of Office. */
static const char *
find_hidden (Refresh *refresh, const char *path)
{
  for (const char *slash = path + strlen (refresh->root); (slash = strchr (slash, '/')) != NULL;
       slash++)
    if (slash[1] == '.' || g_str_has_prefix (slash, "/~$"))
      return slash + 1;

  return NULL;
}

static bool
compare (const sunaba_entry *entry, void *user_data)
{
  Refresh *refresh = user_data;
  const Known *known = g_hash_table_lookup (refresh->known, entry->path);
  gboolean is_same = known != NULL && known->version == entry->version && known->applies;
  Changed changed = { *entry, is_same ? known->n_attempts : 0 };
  const char *hidden = find_hidden (refresh, entry->path);

  if (hidden != NULL && strchr (hidden, '/') == NULL)
    report_skipped (refresh, entry->path, "It is hidden.");
  if (hidden != NULL)
    return true;
  if (entry->type == SUNABA_ENTRY_UNREADABLE)
    report (refresh, entry->path, "The folder cannot be listed.");
  if (entry->type != SUNABA_ENTRY_FILE ||
      (entry->size == 0 && !is_expected (refresh, entry->path, TRUE)))
    return true;

  if (changed.n_attempts >= MAX_ATTEMPTS)
    report (refresh, entry->path,
            "Reading it crashed or outlasted the run, twice. Try extractText on it.");
  else if (!is_same || changed.n_attempts > 0)
    {
      changed.entry.path = g_strdup (entry->path);
      g_array_append_val (refresh->changed, changed);
    }
  else
    {
      (known->skipped != SB_SKIPPED_NOT ? report_skipped : report) (refresh, entry->path,
                                                                    known->remark);
      refresh->gaps->n_images += known->skipped == SB_SKIPPED_IMAGE;
    }

  g_hash_table_remove (refresh->known, entry->path);
  return true;
}

/* What is committed is kept if the run ends, so that the next search goes on from there. */
static gboolean
commit (Refresh *refresh, GError **error)
{
  gint64 bytes;

  if (!sb_index_writer_wait (refresh->writer, error))
    return FALSE;

  refresh->commit_due_us = g_get_monotonic_time () + COMMIT_INTERVAL_US;
  if (!sb_store_get_size (refresh->store, &bytes, error))
    return FALSE;
  if (bytes > (gint64) (MAX_INDEX_MB * SB_MIB))
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "The search index would be over %d MB. Give a smaller folder as path.",
                    MAX_INDEX_MB);

  return sb_store_end (refresh->store, TRUE, error) && sb_store_begin_batch (refresh->store, error);
}

static gboolean
has_ocr (const SbBlock *block)
{
  for (guint i = 0; block->kind == SB_BLOCK_BODY && i < block->children->len; i++)
    if (has_ocr (sb_block_child (block, i)))
      return TRUE;

  return block->is_ocr;
}

/* OCR of every photo would take hours, so an image is read only if it is named itself. */
static SbSkipped
decide_skipping (Refresh *refresh, const SbSource *source)
{
  if (source->format == SB_FORMAT_IMAGE && !g_str_equal (source->path, refresh->root))
    return SB_SKIPPED_IMAGE;

  return source->format == SB_FORMAT_OTHER &&
                 !(source->foreign != NULL && source->foreign->is_document) &&
                 !is_expected (refresh, source->path, FALSE)
             ? SB_SKIPPED_OTHER
             : SB_SKIPPED_NOT;
}

/* The cause may be a program that is yet to be installed, or that failed only this once. */
static gboolean
may_pass (const SbSource *source, const GError *problem)
{
  return g_error_matches (problem, SB_ERROR, SB_ERROR_INTERNAL) ||
         (source->format >= SB_FORMAT_DOC && source->format <= SB_FORMAT_RTF);
}

static gboolean
read_source (Refresh *refresh, const sunaba_entry *entry, SbSource *source, GError **error)
{
  gboolean is_encoded = source->format == SB_FORMAT_OTHER ||
                        (source->format >= SB_FORMAT_HTML && !sb_is_utf8_text (source->bytes));
  g_autoptr (GError) problem = NULL;
  g_autoptr (SbDocument) document = NULL;
  g_autofree char *remark = NULL;
  SbOutcome outcome = { .format = source->format };

  /* A folder has files of both kinds, so the option is for those that are not UTF-8. */
  if (!is_encoded)
    source->encoding = NULL;

  document = sb_document_read (source, SB_FOR_SEARCH, &problem);
  outcome.remark = remark =
      document != NULL ? sb_report_describe (document->report) : g_strdup (problem->message);
  report (refresh, entry->path, remark);
  if (document == NULL && may_pass (source, problem))
    return sb_index_writer_put (refresh->writer, entry, NULL, error);

  if (is_encoded)
    outcome.settings = refresh->text_settings;
  else if (document == NULL || remark != NULL || has_ocr (document->body))
    outcome.settings = refresh->ocr_settings;
  outcome.document = g_steal_pointer (&document);
  return sb_index_writer_put (refresh->writer, entry, &outcome, error);
}

static gboolean
add (Refresh *refresh, const Changed *changed, GError **error)
{
  const sunaba_entry *entry = &changed->entry;
  g_autoptr (GError) problem = NULL;
  g_autoptr (SbSource) source = sb_source_open (refresh->job, entry->path, &problem);
  SbOutcome outcome = { NULL };

  if (source == NULL)
    {
      report (refresh, entry->path, problem->message);
      return sb_index_writer_put (refresh->writer, entry, NULL, error);
    }

  if ((outcome.skipped = decide_skipping (refresh, source)) != SB_SKIPPED_NOT)
    {
      g_autofree char *reason =
          g_strdup_printf ("It is %s.", outcome.skipped == SB_SKIPPED_IMAGE ? "an image"
                                        : source->foreign != NULL           ? source->foreign->name
                                                                            : "no document");

      report_skipped (refresh, entry->path, reason);
      outcome.remark = reason;
      refresh->gaps->n_images += outcome.skipped == SB_SKIPPED_IMAGE;
      outcome.settings = outcome.skipped == SB_SKIPPED_OTHER ? refresh->text_settings : NULL;
      return sb_index_writer_put (refresh->writer, entry, &outcome, error);
    }

  outcome.n_attempts = changed->n_attempts + 1;
  if ((source->format < SB_FORMAT_MARKDOWN || (gsize) entry->size > HARMLESS_BYTES) &&
      (!sb_index_writer_put (refresh->writer, entry, &outcome, error) || !commit (refresh, error)))
    return FALSE;

  return read_source (refresh, entry, source, error);
}

static gboolean
add_changed (Refresh *refresh, GError **error)
{
  g_autoptr (SbIndexWriter) writer = sb_index_writer_new (refresh->store);

  refresh->writer = writer;
  sb_index_expect_many (refresh->store);
  for (guint i = 0; i < refresh->changed->len; i++)
    {
      sb_host->progress (refresh->job->call, i, refresh->changed->len);
      if (!add (refresh, &g_array_index (refresh->changed, Changed, i), error) ||
          (g_get_monotonic_time () > refresh->commit_due_us && !commit (refresh, error)))
        return FALSE;
    }

  return sb_index_writer_wait (writer, error);
}

static gboolean
apply (Refresh *refresh, GError **error)
{
  GHashTableIter iter;
  gpointer gone;

  g_hash_table_iter_init (&iter, refresh->known);
  while (g_hash_table_iter_next (&iter, &gone, NULL))
    if (!sb_index_remove (refresh->store, gone, error))
      return FALSE;

  return refresh->changed->len == 0 || add_changed (refresh, error);
}

/* It changes with the option, and when what was missing is installed. */
static char *
describe_ocr (SbJob *job)
{
  g_autoptr (GError) problem = NULL;
  char *language = sb_ocr_find_language (&(SbSource){ job, (char *) "" }, &problem);

  return language != NULL ? language : g_strdup (problem->message);
}

gboolean
sb_index_refresh (SbStore *store, SbJob *job, const char *root, SbGaps *gaps, GError **error)
{
  g_autoptr (GHashTable) known =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, known_free);
  g_autoptr (GArray) changed = g_array_new (FALSE, FALSE, sizeof (Changed));
  g_autofree char *text_settings =
      sb_json_object ("encoding", sb_host->get_string (job->call, "encoding"), NULL);
  g_autofree char *ocr_settings = describe_ocr (job);

  /* What a reader has to say of one file is not the search's message. */
  g_autoptr (GString) said = sb_json_new ('{');
  SbJob reading = { job->call, job->method, job->options, said };
  Refresh refresh = { store, &reading, root, gaps, text_settings, ocr_settings, known, changed };

  g_array_set_clear_func (changed, changed_clear);
  if (!list_known (&refresh, error))
    return FALSE;

  sb_host->walk_input (job->call, sb_host->get_string (job->call, "path"), compare, &refresh);
  return sb_store_begin_batch (store, error) &&
         sb_store_end (store, apply (&refresh, error), error);
}
