/* SPDX-License-Identifier: MIT */

/* An SQLite database: the daemon's, or a service's own. */

#pragma once

#include <sqlite3.h>

#include "base/json.h"

typedef struct SbStore SbStore;

/* Makes or migrates the database. One from a newer Sunaba is refused untouched.
 * Entry N of @migrations, which ends with NULL, takes the schema from version N to N + 1.
 * Never edit a released entry. */
SbStore *sb_store_new (const char *path, const char *const *migrations, GError **error);
void sb_store_free (SbStore *store);

/* A checkpoint waits for the disk, and SQLite makes it within a commit, which would hold up a
 * reply. This has a thread make it a little later. */
void sb_store_defer_checkpoints (SbStore *store);

/* A statement that is reset when it goes out of scope. Use with g_autoptr. */
typedef sqlite3_stmt SbQuery;

/* The prepared statement is kept, so one @sql cannot be stepped through twice at once.
 * @types has a letter for each parameter, which must outlive the query:
 *   s  const char *, or NULL      i  gint64      j  SbJson, which may be absent */
SbQuery *sb_store_query (SbStore *store, const char *sql, const char *types, ...);

/* Returns TRUE for a row. FALSE is the end, or a failure if @error is set. */
gboolean sb_query_step (SbQuery *query, GError **error);

/* Runs a query that gives no rows, and resets it. */
gboolean sb_query_run (SbQuery *query, GError **error);
void sb_query_reset (SbQuery *query);

/* Every column of every row, none of which may be NULL. Resets the query. Returns NULL on failure.
 */
GStrv sb_query_collect (SbQuery *query, GError **error);

/* The first column of the first row, or 0 if there is none. Resets the query. */
gboolean sb_query_get_int (SbQuery *query, gint64 *value, GError **error);

/* The rows that the last query inserted, updated or deleted. */
int sb_store_count_changed (SbStore *store);

/* Valid until the next step or reset. */
const char *sb_query_string (SbQuery *query, int column);
SbJson sb_query_json (SbQuery *query, int column);

/* A change outside a transaction survives a crash of the daemon, but not of
 * the machine. A transaction is on the disk when sb_store_end() returns TRUE. */
gboolean sb_store_begin (SbStore *store, GError **error);

/* A transaction that only saves time, and does not wait for the disk. */
gboolean sb_store_begin_batch (SbStore *store, GError **error);

/* Commits if @ok, and rolls back otherwise. Returns whether it committed. */
gboolean sb_store_end (SbStore *store, gboolean ok, GError **error);

/* Commits a batch that is open, so that others can use the database, and opens it again. If that
 * fails, so does its sb_store_end(). */
void sb_store_suspend (SbStore *store);
void sb_store_resume (SbStore *store);

/* Runs @query as a transaction of its own. */
gboolean sb_store_commit (SbStore *store, SbQuery *query, GError **error);

/* The bytes that hold data. */
gboolean sb_store_get_size (SbStore *store, gint64 *bytes, GError **error);

/* Gives free pages back to the file system. */
void sb_store_shrink (SbStore *store);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbQuery, sb_query_reset)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbStore, sb_store_free)
