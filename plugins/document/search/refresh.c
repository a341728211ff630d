/* SPDX-License-Identifier: MIT */

#include "document/search/refresh.h"

#include "base/bounds.h"
#include "base/json-writer.h"

/* A file whose reading never ended this often is left alone for a day. It crashes the plugin or
 * outlasts the run, and would keep every other file from being found. */
#define MAX_ATTEMPTS 2

#define COMMIT_INTERVAL_US G_TIME_SPAN_SECOND
#define MAX_INDEX_MB 1500

typedef struct
{
  gint64 version;
  gboolean has_settings; /* it was read with the options of this call */
  guint n_attempts;      /* 0 once it has been read */
} Known;

typedef struct
{
  SbStore *store;
  SbJob *job;
  const char *root;
  GString *unreadable;
  char *settings;
  GHashTable *known; /* path → Known, until the walk has met it */
  GArray *changed;   /* of Changed */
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

static gboolean
list_known (Refresh *refresh, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      refresh->store,
      "SELECT path, iif (attempts > 0 AND read_s < unixepoch () - 86400, -1, version),"
      "  coalesce (settings = ?2, 1), attempts FROM files WHERE " SB_UNDER_PATH,
      "ss", refresh->root, refresh->settings);

  while (sb_query_step (query, error))
    g_hash_table_insert (
        refresh->known, g_strdup (sb_query_string (query, 0)),
        g_memdup2 (&(Known){ sqlite3_column_int64 (query, 1), sqlite3_column_int (query, 2),
                             sqlite3_column_int (query, 3) },
                   sizeof (Known)));

  return *error == NULL;
}

static void
report (Refresh *refresh, const char *path, const char *reason)
{
  g_autofree char *item = sb_json_object ("path", path, "reason", reason, NULL);

  sb_json_add (refresh->unreadable, NULL, sb_json_of (item));
}

/* Such as .git, and the lock files of Office. */
static gboolean
is_hidden (Refresh *refresh, const char *path)
{
  const char *below = path + strlen (refresh->root);

  return strstr (below, "/.") != NULL || strstr (below, "/~$") != NULL;
}

static bool
compare (const sunaba_entry *entry, void *user_data)
{
  Refresh *refresh = user_data;
  const Known *known = g_hash_table_lookup (refresh->known, entry->path);
  gboolean is_same = known != NULL && known->version == entry->version && known->has_settings;
  Changed changed = { *entry, is_same ? known->n_attempts : 0 };

  if (is_hidden (refresh, entry->path))
    return true;
  if (entry->type == SUNABA_ENTRY_UNREADABLE)
    report (refresh, entry->path, "The folder cannot be listed.");
  if (entry->type != SUNABA_ENTRY_FILE || entry->size == 0)
    return true;

  if (changed.n_attempts >= MAX_ATTEMPTS)
    report (refresh, entry->path,
            "Reading it crashed or outlasted the run, twice. Try extractText on it.");
  else if (!is_same || changed.n_attempts > 0)
    {
      changed.entry.path = g_strdup (entry->path);
      g_array_append_val (refresh->changed, changed);
    }

  g_hash_table_remove (refresh->known, entry->path);
  return true;
}

/* What is committed is kept if the run ends, so that the next search goes on from there. */
static gboolean
commit (Refresh *refresh, GError **error)
{
  refresh->commit_due_us = g_get_monotonic_time () + COMMIT_INTERVAL_US;
  if (sb_store_get_size (refresh->store) > (gint64) (MAX_INDEX_MB * SB_MIB))
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "The search index would be over %d MB. Give a smaller folder as path.",
                    MAX_INDEX_MB);

  return sb_store_end (refresh->store, TRUE, error) && sb_store_begin_batch (refresh->store, error);
}

static gboolean
has_ocr (GPtrArray *pages)
{
  for (guint i = 0; i < pages->len; i++)
    if (((SbPage *) pages->pdata[i])->is_ocr)
      return TRUE;

  return FALSE;
}

/* OCR of every photo would take hours, so an image is read only if it is named itself. */
static gboolean
is_ignored (Refresh *refresh, const SbSource *source)
{
  return !g_str_equal (source->path, refresh->root) &&
         (source->format == SB_FORMAT_OTHER || source->format == SB_FORMAT_IMAGE);
}

static gboolean
add (Refresh *refresh, const Changed *changed, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (SbSource) source = sb_source_open (refresh->job, changed->entry.path, &problem);
  g_autoptr (GPtrArray) pages = NULL;
  gboolean is_encoded;

  if (source != NULL && is_ignored (refresh, source))
    return sb_index_put (refresh->store, &changed->entry, NULL, 0, NULL, error);

  /* A folder has files of both kinds, so the option is for those that are not UTF-8. */
  is_encoded = source != NULL && source->format >= SB_FORMAT_HTML &&
               !g_utf8_validate_len (g_bytes_get_data (source->bytes, NULL),
                                     g_bytes_get_size (source->bytes), NULL);
  if (source != NULL && !is_encoded)
    source->encoding = NULL;

  if (source != NULL && source->format < SB_FORMAT_MARKDOWN &&
      (!sb_index_put (refresh->store, &changed->entry, NULL, changed->n_attempts + 1, NULL,
                      error) ||
       !commit (refresh, error)))
    return FALSE;

  if (source != NULL && (pages = sb_text_read (source, &problem)) != NULL)
    return sb_index_put (refresh->store, &changed->entry,
                         is_encoded || has_ocr (pages) ? refresh->settings : NULL, 0, pages, error);

  /* It is tried again each time, since the cause may be a program that is yet to be installed. */
  report (refresh, changed->entry.path, problem->message);
  return sb_index_remove (refresh->store, changed->entry.path, error);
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

  for (guint i = 0; i < refresh->changed->len; i++)
    {
      sb_host->progress (refresh->job->call, i, refresh->changed->len);
      if (!add (refresh, &g_array_index (refresh->changed, Changed, i), error) ||
          (g_get_monotonic_time () > refresh->commit_due_us && !commit (refresh, error)))
        return FALSE;
    }

  return TRUE;
}

gboolean
sb_index_refresh (SbStore *store, SbJob *job, const char *root, GString *unreadable, GError **error)
{
  g_autoptr (GHashTable) known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GArray) changed = g_array_new (FALSE, FALSE, sizeof (Changed));
  g_autofree char *settings =
      sb_json_object ("encoding", sb_host->get_string (job->call, "encoding"), "language",
                      sb_host->get_string (job->call, "language"), NULL);

  /* What a reader has to say of one file is not the search's message. */
  g_autoptr (GString) remarks = sb_json_new ('{');
  SbJob reading = { job->call, job->method, job->options, remarks };
  Refresh refresh = { store, &reading, root, unreadable, settings, known, changed };

  g_array_set_clear_func (changed, changed_clear);
  if (!list_known (&refresh, error))
    return FALSE;

  sb_host->walk_input (job->call, sb_host->get_string (job->call, "path"), compare, &refresh);
  return sb_store_begin_batch (store, error) &&
         sb_store_end (store, apply (&refresh, error), error);
}
