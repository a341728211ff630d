/* SPDX-License-Identifier: MIT */

#include "daemon/store.h"

static const char *const migrations[] = {
  "CREATE TABLE tool_versions ("
  "  name TEXT NOT NULL,"
  "  version INTEGER NOT NULL,"
  "  installed_ms INTEGER NOT NULL,"
  "  metadata TEXT NOT NULL,"
  "  source TEXT NOT NULL," /* as a JSON string, the form in which it travels */
  "  PRIMARY KEY (name, version));"
  "CREATE TABLE tools ("
  "  name TEXT PRIMARY KEY NOT NULL,"
  "  version INTEGER NOT NULL);"
  "CREATE TABLE tasks ("
  "  seq INTEGER PRIMARY KEY,"
  "  id TEXT NOT NULL UNIQUE,"
  "  tool TEXT," /* NULL for a one-off script */
  "  version INTEGER NOT NULL,"
  "  caller TEXT NOT NULL,"
  "  status TEXT NOT NULL,"
  "  error_code TEXT,"
  "  created_ms INTEGER NOT NULL,"
  "  ended_ms INTEGER,"
  "  new_sandbox TEXT,"
  "  receipt TEXT,"
  "  console TEXT," /* the large columns come last, so that listings skip them */
  "  result TEXT);"
  "CREATE INDEX tasks_by_tool ON tasks (tool);"
  "CREATE INDEX tasks_unfinished ON tasks (seq) WHERE ended_ms IS NULL;"
  "CREATE TABLE changes (" /* see files/journal.h */
  "  task TEXT NOT NULL,"
  "  path TEXT NOT NULL,"
  "  round INTEGER NOT NULL," /* 0 for the task's latest */
  "  before TEXT NOT NULL,"
  "  after TEXT,"
  "  kept TEXT,"
  "  only_appended INTEGER NOT NULL," /* then the file's start is what was there */
  "  moved_from TEXT,"
  "  time_ms INTEGER NOT NULL,"
  "  PRIMARY KEY (task, path, round)) WITHOUT ROWID;"
  "CREATE INDEX changes_by_age ON changes (time_ms, kept) WHERE kept IS NOT NULL;"
  "CREATE INDEX changes_by_kept ON changes (kept) WHERE kept IS NOT NULL;"
  "CREATE INDEX changes_open ON changes (task) WHERE after IS NULL;"
  "CREATE TABLE shares ("
  "  name TEXT PRIMARY KEY NOT NULL,"
  "  folder TEXT NOT NULL);"
  "CREATE TABLE state ("
  "  tool TEXT NOT NULL,"
  "  key TEXT NOT NULL,"
  "  value TEXT NOT NULL,"
  "  PRIMARY KEY (tool, key));"
  "CREATE TABLE sealed (" /* see vault.h */
  "  tool TEXT NOT NULL,"
  "  space TEXT NOT NULL,"
  "  key TEXT NOT NULL,"
  "  is_secret INTEGER NOT NULL,"
  "  value TEXT NOT NULL,"
  "  PRIMARY KEY (tool, space, key));"
  "CREATE TABLE approvals (" /* see approval.h */
  "  subject TEXT NOT NULL,"
  "  digest TEXT NOT NULL,"
  "  scopes INTEGER NOT NULL,"
  "  time_ms INTEGER NOT NULL,"
  "  until_ms INTEGER NOT NULL,"
  "  permissions TEXT NOT NULL,"
  "  source TEXT NOT NULL,"
  "  PRIMARY KEY (subject, digest));"
  "CREATE TABLE approval_requests ("
  "  subject TEXT PRIMARY KEY NOT NULL,"
  "  scopes INTEGER NOT NULL,"
  "  time_ms INTEGER NOT NULL,"
  "  permissions TEXT NOT NULL,"
  "  source TEXT NOT NULL);",
  NULL,
};

SbStore *
sb_store_open (const char *path, GError **error)
{
  SbStore *store = sb_store_new (path, migrations, error);

  if (store != NULL)
    sb_store_defer_checkpoints (store);
  return store;
}
