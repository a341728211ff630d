/* SPDX-License-Identifier: MIT */

/* A document matches if it has every word, on whichever pages. */

#include "document/search/query.h"

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "document/search/spellings.h"
#include "document/search/tokens.h"

/* The pieces of the index overlap by more than this. */
#define MAX_PHRASE_BYTES 160

#define HIT_MARK "\x01"

typedef struct
{
  gint64 id;
  char *path;    /* NULL if it is outside the search */
  guint n_words; /* of the query's first words, in a row */
  guint n_listed;
} Document;

typedef struct
{
  gint64 id; /* a row's, without the piece */
  Document *document;
  guint n_words;
  guint last_word;
  double score; /* BM25, which adds up over words */
  gint64 best_row;
  double best_score;
  guint place; /* among its document's pages */
} Page;

typedef struct
{
  SbStore *store;
  const char *root;
  GHashTable *documents; /* by id */
  GHashTable *pages;     /* by id */
} Search;

static void
add_phrase (GStrvBuilder *phrases, const char *text)
{
  g_autofree char *bare = g_strdelimit (g_strdup (text), "\"", '\'');
  g_autofree char *phrase = g_strconcat ("\"", bare, "\"", NULL);

  if (sb_tokens_exist_in (text))
    g_strv_builder_add (phrases, phrase);
}

/* A long one is looked for in parts, each of which starts with the last word of the one before. */
static void
add_long_phrase (GStrvBuilder *phrases, GRegex *spaces, const char *text)
{
  g_auto (GStrv) words = g_regex_split (spaces, text, 0);
  g_autoptr (GString) part = g_string_new (NULL);

  for (char **word = words; *word != NULL; word++)
    {
      if (word > words && part->len + strlen (*word) > MAX_PHRASE_BYTES)
        {
          add_phrase (phrases, part->str);
          g_string_printf (part, "%s ", word[-1]);
        }
      g_string_append_printf (part, "%s ", *word);
    }

  add_phrase (phrases, part->str);
}

GStrv
sb_query_split (const char *query)
{
  g_autoptr (GRegex) term = g_regex_new ("(*UCP)[\"“„＂]([^\"“”＂]*)[\"”“＂]|(\\S+)", 0, 0, NULL);
  g_autoptr (GRegex) spaces = g_regex_new ("(*UCP)\\s+", 0, 0, NULL);
  g_autoptr (GStrvBuilder) phrases = g_strv_builder_new ();
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (term, query, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *text = g_match_info_fetch (match, g_match_info_get_match_count (match) - 1);

      add_long_phrase (phrases, spaces, text);
    }

  return g_strv_builder_end (phrases);
}

static void
document_free (gpointer data)
{
  g_free (((Document *) data)->path);
  g_free (data);
}

static Document *
get_document (Search *search, gint64 id, GError **error)
{
  Document *document = g_hash_table_lookup (search->documents, &id);
  g_autoptr (SbQuery) query = NULL;

  if (document != NULL)
    return document;

  query = sb_store_query (search->store, "SELECT path FROM files WHERE id = ?2 AND " SB_UNDER_PATH,
                          "si", search->root, id);
  document = g_new (Document, 1);
  *document =
      (Document){ id, sb_query_step (query, error) ? g_strdup (sb_query_string (query, 0)) : NULL };
  g_hash_table_insert (search->documents, &document->id, document);
  return document;
}

/* @word counts from 1. */
static void
count_row (Search *search, guint word, gint64 row, double score, GError **error)
{
  Document *document = get_document (search, row >> SB_FILE_SHIFT, error);
  Page *page = g_hash_table_lookup (search->pages, &(gint64){ row >> SB_PAGE_SHIFT });

  if (document->path == NULL || document->n_words < word - 1)
    return;

  if (page == NULL)
    {
      page = g_memdup2 (&(Page){ row >> SB_PAGE_SHIFT, document, .best_row = row }, sizeof (Page));
      g_hash_table_insert (search->pages, &page->id, page);
    }

  document->n_words = word;
  page->n_words += page->last_word != word;
  page->last_word = word;
  page->score += score;
  if (score > page->best_score)
    {
      page->best_score = score;
      page->best_row = row;
    }
}

static gboolean
find_word (Search *search, guint word, const char *phrase, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      search->store, "SELECT rowid, -bm25 (words) FROM words WHERE words MATCH ?", "s", phrase);

  while (*error == NULL && sb_query_step (query, error))
    count_row (search, word, sqlite3_column_int64 (query, 0), sqlite3_column_double (query, 1),
               error);

  return *error == NULL;
}

static int
compare_pages (gconstpointer a, gconstpointer b)
{
  const Page *first = *(Page *const *) a;
  const Page *second = *(Page *const *) b;

  if (first->place != second->place)
    return first->place < second->place ? -1 : 1;
  if (first->n_words != second->n_words)
    return first->n_words > second->n_words ? -1 : 1;
  if (first->score != second->score)
    return first->score > second->score ? -1 : 1;
  if (first->document != second->document)
    return strcmp (first->document->path, second->document->path);

  return first->id < second->id ? -1 : 1;
}

/* Every document's best page comes before any second best, so that a long one cannot fill the
 * list. Beside its best, only pages with all the words are listed. */
static GPtrArray *
rank (Search *search, guint n_words)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  GPtrArray *ranked = g_ptr_array_new ();
  GHashTableIter iter;
  Page *page;

  g_hash_table_iter_init (&iter, search->pages);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &page))
    if (page->document->n_words == n_words)
      g_ptr_array_add (candidates, page);

  g_ptr_array_sort (candidates, compare_pages);
  for (guint i = 0; i < candidates->len; i++)
    {
      page = candidates->pdata[i];
      page->place = page->document->n_listed++;
      if (page->place == 0 || page->n_words == n_words)
        g_ptr_array_add (ranked, page);
    }

  g_ptr_array_sort (ranked, compare_pages);
  return ranked;
}

/* The byte of a piece at which the first hit of @snippet is. @marked is the piece with its hits
 * marked. */
static gint64
find_hit (const char *marked, const char *snippet)
{
  g_autoptr (GString) piece = g_string_new (marked);
  g_autoptr (GString) quoted =
      g_string_new (snippet + (g_str_has_prefix (snippet, "…") ? strlen ("…") : 0));
  const char *found;
  gint64 start, n_marks = 0;

  g_string_replace (piece, HIT_MARK, "", 0);
  if (g_str_has_suffix (quoted->str, "…"))
    g_string_truncate (quoted, quoted->len - strlen ("…"));
  found = strstr (piece->str, quoted->str);
  start = found != NULL ? found - piece->str : 0;

  for (const char *mark = marked; (mark = strstr (mark, HIT_MARK)) != NULL; mark++, n_marks++)
    if (mark - marked - n_marks >= start)
      return mark - marked - n_marks;

  return start;
}

/* The same for a hit that only the second spellings have. Its line is sought in @piece. */
static gint64
find_mended_hit (const char *piece, const char *marked)
{
  const char *start = marked + strcspn (marked, HIT_MARK);
  g_autoptr (GString) line = NULL;
  const char *found;

  while (start > marked && start[-1] != '\n')
    start--;
  line = g_string_new_len (start, (gssize) strcspn (start, "\n"));
  g_string_replace (line, HIT_MARK, "", 0);
  found = strstr (piece, line->str);
  return found != NULL ? found - piece : 0;
}

/* Returns the snippet of the row that @query is at, and its hit's place in the piece. */
static char *
quote_hit (SbQuery *query, gint64 *position)
{
  const char *marked = sb_query_string (query, 2);
  g_autofree char *mended = NULL;

  if (strstr (marked, HIT_MARK) != NULL)
    {
      *position = find_hit (marked, sb_query_string (query, 0));
      return g_strdup (sb_query_string (query, 0));
    }

  mended = sb_spellings_reveal (sb_query_string (query, 4));
  *position = find_mended_hit (marked, mended);
  return sb_spellings_reveal (sb_query_string (query, 3));
}

static gboolean
write_landmark (Search *search, const Page *page, gint64 position, GString *out, GError **error)
{
  g_auto (GStrv) row = sb_query_collect (
      sb_store_query (search->store,
                      "SELECT iif (is_attachment, 'attachment', 'heading'), name FROM landmarks"
                      " WHERE page = ? AND start <= ? ORDER BY start DESC LIMIT 1",
                      "ii", page->id << SB_PAGE_SHIFT, position),
      error);

  if (row != NULL && row[0] != NULL && *row[1] != '\0')
    sb_json_add_string (out, row[0], row[1]);
  return row != NULL;
}

static gboolean
write_match (Search *search, SbJob *job, const Page *page, const char *any_word, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      search->store,
      "SELECT snippet (words, 0, '', '', '…', 40), start, highlight (words, 0, '" HIT_MARK "', ''),"
      " snippet (words, 1, '', '', '…', 40), highlight (words, 1, '" HIT_MARK "', '')"
      " FROM words WHERE words MATCH ? AND rowid = ?",
      "si", any_word, page->best_row);
  g_autoptr (GRegex) spaces = g_regex_new ("\\s+", 0, 0, NULL);
  gint64 number = page->id & ((1 << (SB_FILE_SHIFT - SB_PAGE_SHIFT)) - 1);
  g_autofree char *quoted = NULL;
  g_autofree char *snippet = NULL;
  gint64 position;

  /* So that the receipt has each file that is quoted. */
  G_GNUC_UNUSED g_autofd int fd = sb_host->open_input (job->call, page->document->path);

  if (!sb_query_step (query, error))
    return *error == NULL;

  quoted = quote_hit (query, &position);
  snippet = g_regex_replace_literal (spaces, quoted, -1, 0, " ", 0, NULL);
  sb_json_open (job->data, NULL, '{');
  sb_json_add_string (job->data, "path", page->document->path);
  if (number > 0)
    sb_json_add_int (job->data, "page", number);
  if (!write_landmark (search, page, sqlite3_column_int64 (query, 1) + position, job->data, error))
    return FALSE;
  sb_json_add_string (job->data, "snippet", g_strstrip (snippet));
  sb_json_close (job->data, '}');
  return TRUE;
}

gboolean
sb_index_search (SbStore *store, SbJob *job, const char *root, GStrv phrases, GError **error)
{
  g_autoptr (GHashTable) documents =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, document_free);
  g_autoptr (GHashTable) pages = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  g_autofree char *any_word = g_strjoinv (" OR ", phrases);
  guint limit = (guint) sb_host->get_number (job->call, "limit", 0);
  guint n_words = g_strv_length (phrases);
  Search search = { store, root, documents, pages };
  g_autoptr (GPtrArray) ranked = NULL;
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < n_words; i++)
    ok = find_word (&search, i + 1, phrases[i], error);

  ranked = rank (&search, n_words);
  sb_json_open (job->data, "matches", '[');
  for (guint i = 0; ok && i < MIN (limit, ranked->len); i++)
    ok = write_match (&search, job, ranked->pdata[i], any_word, error);
  sb_json_close (job->data, ']');
  sb_json_add_int (job->data, "total", ranked->len);
  return ok;
}
