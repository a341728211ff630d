/* SPDX-License-Identifier: MIT */

#include "base/sqlite-store.h"

#include "base/cleanup.h"
#include "base/error.h"

#define BUSY_TIMEOUT_MS 2000
#define CHECKPOINT_PAGES 1000
#define CHECKPOINT_DELAY_MS 100

struct SbStore
{
  char *path;
  sqlite3 *db;
  GHashTable *statements; /* SQL → sqlite3_stmt */
  guint checkpoint_timer;
  GThread *checkpoint;
  gint is_checkpointing; /* atomic */

  gboolean is_durable;   /* the transaction that is open */
  gboolean is_suspended; /* a batch is, and goes on later */
  gboolean was_lost;     /* what it had done by then was rolled back */
  gboolean must_fail;    /* so the batch that is open cannot succeed */
};

static gboolean
fail (sqlite3 *db, GError **error)
{
  return sb_fail (error, SB_ERROR_INTERNAL, "Cannot use the database %s: %s.",
                  sqlite3_db_filename (db, "main"), sqlite3_errmsg (db));
}

static gboolean
execute (SbStore *store, const char *sql, GError **error)
{
  return sqlite3_exec (store->db, sql, NULL, NULL, NULL) == SQLITE_OK || fail (store->db, error);
}

static int
read_version (void *version, int n_columns, char **values, char **names)
{
  *(guint64 *) version = g_ascii_strtoull (values[0], NULL, 10);
  return 0;
}

static gboolean
migrate (SbStore *store, const char *const *migrations, GError **error)
{
  gsize n_migrations = g_strv_length ((char **) migrations);
  guint64 version = 0;

  if (sqlite3_exec (store->db, "PRAGMA user_version", read_version, &version, NULL) != SQLITE_OK)
    return fail (store->db, error);

  if (version > n_migrations)
    {
      sqlite3_db_config (store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
      return sb_fail (error, SB_ERROR_INTERNAL,
                      "%s was written by a newer Sunaba (schema %" G_GUINT64_FORMAT
                      ", where this one knows %zu). Upgrade Sunaba; the file is unchanged.",
                      sqlite3_db_filename (store->db, "main"), version, n_migrations);
    }

  /* auto_vacuum can only be chosen before the first table is made. */
  if ((version == 0 && !execute (store, "PRAGMA auto_vacuum = INCREMENTAL", error)) ||
      !execute (store,
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "PRAGMA journal_size_limit = 8388608; PRAGMA secure_delete = FAST;"
                "PRAGMA cache_size = -512",
                error))
    return FALSE;

  for (; version < n_migrations; version++)
    {
      g_autofree char *sql = g_strdup_printf ("%s PRAGMA user_version = %" G_GUINT64_FORMAT,
                                              migrations[version], version + 1);

      if (!sb_store_begin (store, error) ||
          !sb_store_end (store, execute (store, sql, error), error))
        return FALSE;
    }

  return TRUE;
}

static void
finalize_statement (gpointer statement)
{
  sqlite3_finalize (statement);
}

/* A connection of its own holds up no other. */
static gpointer
checkpoint (gpointer user_data)
{
  SbStore *store = user_data;
  sqlite3 *db;

  if (sqlite3_open_v2 (store->path, &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK)
    sqlite3_exec (db, "PRAGMA wal_checkpoint (PASSIVE)", NULL, NULL, NULL);
  sqlite3_close (db);
  g_atomic_int_set (&store->is_checkpointing, FALSE);
  return NULL;
}

static void
start_checkpoint (gpointer user_data)
{
  SbStore *store = user_data;

  store->checkpoint_timer = 0;
  if (!g_atomic_int_compare_and_exchange (&store->is_checkpointing, FALSE, TRUE))
    return;

  g_clear_pointer (&store->checkpoint, g_thread_join);
  store->checkpoint = g_thread_new ("checkpoint", checkpoint, store);
}

static int
on_commit (void *user_data, sqlite3 *db, const char *name, int n_pages)
{
  SbStore *store = user_data;

  /* The log starts over only once all of it is copied, and under steady writes the thread never
   * gets there. What it has just left over is little. */
  if (n_pages >= 4 * CHECKPOINT_PAGES && store->checkpoint != NULL &&
      !g_atomic_int_get (&store->is_checkpointing))
    {
      g_clear_pointer (&store->checkpoint, g_thread_join);
      sqlite3_wal_checkpoint (db, NULL);
    }
  else if (n_pages >= CHECKPOINT_PAGES && store->checkpoint_timer == 0)
    store->checkpoint_timer = g_timeout_add_once (CHECKPOINT_DELAY_MS, start_checkpoint, store);
  return SQLITE_OK;
}

void
sb_store_defer_checkpoints (SbStore *store)
{
  sqlite3_wal_hook (store->db, on_commit, store);
}

SbStore *
sb_store_new (const char *path, const char *const *migrations, GError **error)
{
  g_autoptr (SbStore) store = g_new0 (SbStore, 1);

  store->path = g_strdup (path);
  store->statements = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, finalize_statement);
  if (sqlite3_open (path, &store->db) != SQLITE_OK)
    {
      sb_fail (error, SB_ERROR_INTERNAL, "Cannot open the database %s: %s.", path,
               sqlite3_errmsg (store->db));
      return NULL;
    }

  sqlite3_busy_timeout (store->db, BUSY_TIMEOUT_MS);
  return migrate (store, migrations, error) ? g_steal_pointer (&store) : NULL;
}

void
sb_store_free (SbStore *store)
{
  sb_clear_source (&store->checkpoint_timer);
  g_clear_pointer (&store->checkpoint, g_thread_join);
  g_free (store->path);
  g_hash_table_unref (store->statements);
  sqlite3_close (store->db);
  g_free (store);
}

static void
bind_json (SbQuery *query, int index, SbJson json)
{
  sqlite3_bind_text64 (query, index, json.text, json.length, SQLITE_STATIC, SQLITE_UTF8);
}

/* A statement that cannot be prepared is NULL, and fails at its first step. */
SbQuery *
sb_store_query (SbStore *store, const char *sql, const char *types, ...)
{
  SbQuery *query = g_hash_table_lookup (store->statements, sql);
  va_list args;

  if (query == NULL)
    {
      if (sqlite3_prepare_v3 (store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &query, NULL) !=
          SQLITE_OK)
        {
          g_message ("Cannot prepare a query: %s", sqlite3_errmsg (store->db));
          return NULL;
        }
      g_hash_table_insert (store->statements, g_strdup (sql), query);
    }

  va_start (args, types);
  for (int i = 0; types[i] != '\0'; i++)
    if (types[i] == 's')
      sqlite3_bind_text (query, i + 1, va_arg (args, const char *), -1, SQLITE_STATIC);
    else if (types[i] == 'i')
      sqlite3_bind_int64 (query, i + 1, va_arg (args, gint64));
    else
      bind_json (query, i + 1, va_arg (args, SbJson));
  va_end (args);

  return query;
}

/* Returns SQLITE_ROW or SQLITE_DONE, or sets @error. */
static int
step (SbQuery *query, GError **error)
{
  int result = query != NULL ? sqlite3_step (query) : SQLITE_MISUSE;

  if (query == NULL)
    sb_fail (error, SB_ERROR_INTERNAL, "Cannot read the database. See the daemon's log.");
  else if (result != SQLITE_ROW && result != SQLITE_DONE)
    fail (sqlite3_db_handle (query), error);

  return result;
}

gboolean
sb_query_step (SbQuery *query, GError **error)
{
  return step (query, error) == SQLITE_ROW;
}

gboolean
sb_query_run (SbQuery *query, GError **error)
{
  g_autoptr (SbQuery) running = query;

  return step (running, error) == SQLITE_DONE;
}

GStrv
sb_query_collect (SbQuery *query, GError **error)
{
  g_autoptr (GStrvBuilder) values = g_strv_builder_new ();
  g_autoptr (SbQuery) running = query;
  int result;

  while ((result = step (running, error)) == SQLITE_ROW)
    for (int column = 0; column < sqlite3_column_count (running); column++)
      g_strv_builder_add (values, sb_query_string (running, column));

  return result == SQLITE_DONE ? g_strv_builder_end (values) : NULL;
}

gboolean
sb_query_get_int (SbQuery *query, gint64 *value, GError **error)
{
  g_autoptr (SbQuery) running = query;
  int result = step (running, error);

  *value = result == SQLITE_ROW ? sqlite3_column_int64 (running, 0) : 0;
  return result == SQLITE_ROW || result == SQLITE_DONE;
}

int
sb_store_count_changed (SbStore *store)
{
  return sqlite3_changes (store->db);
}

gboolean
sb_store_commit (SbStore *store, SbQuery *query, GError **error)
{
  return sb_store_begin (store, error) && sb_store_end (store, sb_query_run (query, error), error);
}

gboolean
sb_store_get_size (SbStore *store, gint64 *bytes, GError **error)
{
  return sb_query_get_int (
      sb_store_query (
          store,
          "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
          ""),
      bytes, error);
}

void
sb_store_shrink (SbStore *store)
{
  execute (store, "PRAGMA incremental_vacuum", NULL);
}

void
sb_query_reset (SbQuery *query)
{
  sqlite3_reset (query);
  sqlite3_clear_bindings (query);
}

const char *
sb_query_string (SbQuery *query, int column)
{
  return (const char *) sqlite3_column_text (query, column);
}

SbJson
sb_query_json (SbQuery *query, int column)
{
  const char *text = sb_query_string (query, column);

  return sb_json_view (text, sqlite3_column_bytes (query, column));
}

gboolean
sb_store_begin (SbStore *store, GError **error)
{
  store->is_durable = TRUE;
  return execute (store, "PRAGMA synchronous = FULL; BEGIN IMMEDIATE", error);
}

gboolean
sb_store_begin_batch (SbStore *store, GError **error)
{
  return sb_query_run (sb_store_query (store, "BEGIN IMMEDIATE", ""), error);
}

gboolean
sb_store_end (SbStore *store, gboolean ok, GError **error)
{
  if (ok && store->must_fail)
    ok = sb_fail (error, SB_ERROR_INTERNAL, "Cannot write the database %s. Is the disk full?",
                  store->path);
  store->must_fail = FALSE;

  ok = ok && sb_query_run (sb_store_query (store, "COMMIT", ""), error);
  if (!ok)
    execute (store, "ROLLBACK", NULL);

  if (store->is_durable)
    execute (store, "PRAGMA synchronous = NORMAL", NULL);
  store->is_durable = FALSE;
  return ok;
}

void
sb_store_suspend (SbStore *store)
{
  store->is_suspended = !sqlite3_get_autocommit (store->db);
  store->was_lost = store->is_suspended && !sb_store_end (store, TRUE, NULL);
}

void
sb_store_resume (SbStore *store)
{
  if (store->is_suspended)
    store->must_fail = !sb_store_begin_batch (store, NULL) || store->was_lost;
}
