/* SPDX-License-Identifier: MIT */

#include "daemon/store/store.h"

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
  "  round INTEGER NOT NULL,"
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

  /* For the journal, see files/entry.h. An entry that a crash left open tells nothing of what the
   * task left, so it matches no file. */
  "DROP INDEX changes_by_age;"
  "DROP INDEX changes_by_kept;"
  "DROP INDEX changes_open;"
  "ALTER TABLE changes DROP COLUMN time_ms;"
  "ALTER TABLE changes RENAME COLUMN only_appended TO in_place;"
  "ALTER TABLE changes ADD COLUMN is_open INTEGER NOT NULL DEFAULT 0;"
  "ALTER TABLE changes ADD COLUMN previous TEXT;"
  "ALTER TABLE changes ADD COLUMN proof TEXT;"
  "ALTER TABLE changes ADD COLUMN patch TEXT;"
  "ALTER TABLE changes ADD COLUMN kept_inode INTEGER;"
  "ALTER TABLE changes ADD COLUMN kept_state TEXT;"
  "UPDATE changes SET after = ifnull (after, 'unknown'), kept_state = before,"
  "  round = iif (round < 0, -round - (1 << 62), 0);"
  "CREATE UNIQUE INDEX changes_open ON changes (path) WHERE is_open;"
  "CREATE INDEX changes_by_inode ON changes (kept_inode) WHERE kept_inode IS NOT NULL;"
  "CREATE TABLE patch_blocks (" /* see files/patch.h */
  "  patch TEXT NOT NULL,"
  "  start INTEGER NOT NULL,"
  "  length INTEGER NOT NULL,"
  "  position INTEGER NOT NULL,"
  "  PRIMARY KEY (patch, start)) WITHOUT ROWID;"
  "CREATE TABLE tool_changes (" /* see uninstall.h */
  "  task TEXT PRIMARY KEY NOT NULL,"
  "  name TEXT NOT NULL,"
  "  shelf TEXT NOT NULL,"
  "  is_removal INTEGER NOT NULL,"
  "  version INTEGER NOT NULL,"
  "  installed_ms INTEGER NOT NULL);"
  "CREATE INDEX tasks_large ON tasks (seq) WHERE " SB_TASK_OUTPUT_BYTES " > 65536;"
  "CREATE TABLE secret_files (" /* see files/marks.h */
  "  identity TEXT NOT NULL,"
  "  tool TEXT NOT NULL,"
  "  path TEXT,"
  "  is_disowned INTEGER NOT NULL,"
  "  time_ms INTEGER NOT NULL,"
  "  PRIMARY KEY (identity, tool));"
  "CREATE INDEX secret_files_by_path ON secret_files (path);"
  "CREATE TABLE secret_file_approvals ("
  "  subject TEXT NOT NULL,"
  "  digest TEXT NOT NULL,"
  "  secret_of TEXT NOT NULL,"
  "  PRIMARY KEY (subject, digest, secret_of));"
  "ALTER TABLE approval_requests ADD COLUMN file TEXT;"
  "ALTER TABLE approval_requests ADD COLUMN secret_of TEXT;"
  "ALTER TABLE approval_requests ADD COLUMN is_stored INTEGER NOT NULL DEFAULT 0;"
  "CREATE TABLE private_state (" /* see run-privacy.c */
  "  tool TEXT NOT NULL,"
  "  secret_of TEXT NOT NULL," /* empty unless it may hold that tool's secret */
  "  file TEXT NOT NULL,"      /* empty if it is not known */
  "  exempt_version INTEGER,"
  "  PRIMARY KEY (tool, secret_of));"
  /* What is stored already may have come from a file if any version could get at one. The last
   * such version goes on as before. */
  "INSERT INTO private_state SELECT name, '', '', max (version) FROM tool_versions"
  "  WHERE (instr (metadata, '\"fsEnabled\":true') OR instr (metadata, '\"fsWriteEnabled\":true')"
  "    OR instr (metadata, '\"contentEncoding\"'))"
  "  AND name IN (SELECT tool FROM state UNION SELECT tool FROM sealed WHERE space != 'settings')"
  "  GROUP BY name;",

  "ALTER TABLE shares ADD COLUMN is_writable INTEGER NOT NULL DEFAULT 0;"
  "ALTER TABLE shares ADD COLUMN mount_point TEXT;"
  "ALTER TABLE shares ADD COLUMN ignores_case INTEGER NOT NULL DEFAULT 0;"
  "ALTER TABLE shares ADD COLUMN marks_all_executable INTEGER NOT NULL DEFAULT 0;"
  "DROP INDEX changes_open;"
  "ALTER TABLE changes ADD COLUMN root TEXT;"
  "ALTER TABLE changes ADD COLUMN mode INTEGER NOT NULL DEFAULT 0;"
  "ALTER TABLE changes ADD COLUMN attributes TEXT;"
  "ALTER TABLE changes ADD COLUMN is_carried INTEGER NOT NULL DEFAULT 0;"
  "ALTER TABLE changes ADD COLUMN carries INTEGER NOT NULL DEFAULT 0;"
  "CREATE TABLE rehearsals (" /* see files/plan.h */
  "  task TEXT PRIMARY KEY NOT NULL,"
  "  ended_ms INTEGER NOT NULL,"
  "  applied_by TEXT,"
  "  is_applied INTEGER NOT NULL DEFAULT 0);"
  "CREATE TABLE rehearsed_steps ("
  "  task TEXT NOT NULL,"
  "  seq INTEGER NOT NULL,"
  "  kind TEXT NOT NULL,"
  "  path TEXT NOT NULL,"
  "  operand TEXT NOT NULL,"
  "  PRIMARY KEY (task, seq)) WITHOUT ROWID;"
  "CREATE TABLE rehearsed_paths ("
  "  task TEXT NOT NULL,"
  "  path TEXT NOT NULL,"
  "  state TEXT NOT NULL,"
  "  root TEXT NOT NULL,"
  "  PRIMARY KEY (task, path)) WITHOUT ROWID;"
  "CREATE TABLE rehearsed_values (" /* see rehearsed.h */
  "  task TEXT NOT NULL,"
  "  space TEXT NOT NULL,"
  "  key TEXT NOT NULL,"
  "  old TEXT,"
  "  value TEXT,"
  "  PRIMARY KEY (task, space, key));",

  "ALTER TABLE tool_versions ADD COLUMN lock TEXT;" /* see run/session.h */
  "ALTER TABLE approval_requests ADD COLUMN lock TEXT;",

  "CREATE TABLE accounts (" /* see accounts.h */
  "  name TEXT PRIMARY KEY NOT NULL,"
  "  hosts TEXT NOT NULL,"
  "  approves TEXT NOT NULL,"
  "  details TEXT NOT NULL,"
  "  sealed TEXT NOT NULL,"
  "  is_lapsed INTEGER NOT NULL DEFAULT 0);"
  "ALTER TABLE private_state RENAME COLUMN secret_of TO origin;"
  "ALTER TABLE approval_requests ADD COLUMN account TEXT;"
  "ALTER TABLE approval_requests ADD COLUMN request TEXT;",

  "CREATE TABLE offered_tools (" /* see offered.h */
  "  name TEXT PRIMARY KEY NOT NULL,"
  "  account TEXT NOT NULL,"
  "  is_read_only INTEGER NOT NULL,"
  "  is_open INTEGER NOT NULL,"
  "  description TEXT NOT NULL,"
  "  definition TEXT NOT NULL);"
  "CREATE INDEX offered_tools_by_account ON offered_tools (account);"
  "ALTER TABLE accounts ADD COLUMN offer TEXT;"
  "ALTER TABLE approval_requests ADD COLUMN hosts TEXT;"
  "ALTER TABLE rehearsed_values RENAME TO values_without_tool;"
  "CREATE TABLE rehearsed_values ("
  "  task TEXT NOT NULL,"
  "  tool TEXT NOT NULL,"
  "  space TEXT NOT NULL,"
  "  key TEXT NOT NULL,"
  "  old TEXT,"
  "  value TEXT,"
  "  PRIMARY KEY (task, tool, space, key));"
  "INSERT INTO rehearsed_values SELECT task, tool, space, key, old, value"
  "  FROM values_without_tool JOIN tasks ON id = task;"
  "DROP TABLE values_without_tool;",

  "ALTER TABLE tasks ADD COLUMN report TEXT;",

  "ALTER TABLE approval_requests ADD COLUMN is_exploring INTEGER NOT NULL DEFAULT 0;",

  "ALTER TABLE approval_requests ADD COLUMN task TEXT;"
  "ALTER TABLE approval_requests ADD COLUMN description TEXT;"
  "CREATE TABLE waiting (" /* see waiting.h */
  "  kind TEXT NOT NULL,"
  "  key TEXT NOT NULL,"
  "  tool TEXT,"
  "  task TEXT,"
  "  detail TEXT,"
  "  time_ms INTEGER NOT NULL,"
  "  PRIMARY KEY (kind, key));"
  "INSERT INTO waiting SELECT 'login', name, NULL, NULL, name, 1000 * strftime ('%s')"
  "  FROM accounts WHERE is_lapsed;",

  "ALTER TABLE tasks ADD COLUMN acted_on TEXT;" /* see sequels.h */
  "ALTER TABLE tasks ADD COLUMN input TEXT;"    /* see task.h */
  "UPDATE tasks SET acted_on = receipt ->> 'applyOf'"
  "  WHERE receipt LIKE '{\"applyOf\"%' AND status = 'completed';"
  "UPDATE tasks SET acted_on = receipt ->> 'undoOf' WHERE receipt LIKE '{\"undoOf\"%'"
  "  AND json_array_length (result, '$.structuredContent.restored')"
  "    + json_array_length (result, '$.structuredContent.removed') > 0;"
  "CREATE INDEX tasks_by_acted_on ON tasks (acted_on) WHERE acted_on IS NOT NULL;"
  "DROP INDEX tasks_large;"
  "CREATE INDEX tasks_large ON tasks (seq) WHERE " SB_TASK_IS_LARGE ";"
  "CREATE TABLE rehearsed_changes (" /* see files/summary.h */
  "  task TEXT PRIMARY KEY NOT NULL,"
  "  changes TEXT NOT NULL);",

  "CREATE TABLE host_approvals (" /* only when. The configuration says which */
  "  pattern TEXT PRIMARY KEY NOT NULL,"
  "  time_ms INTEGER NOT NULL);"
  "CREATE TABLE uses (" /* see uses.h */
  "  resource TEXT NOT NULL,"
  "  tool TEXT NOT NULL," /* empty for one-off scripts */
  "  seq INTEGER NOT NULL,"
  "  PRIMARY KEY (resource, tool)) WITHOUT ROWID;"
  "CREATE INDEX uses_by_task ON uses (seq);"
  "CREATE VIEW receipt_uses AS SELECT CASE"
  "    WHEN list.key = 'hosts' THEN 'host:' || item.value"
  "    WHEN list.key = 'accounts' THEN iif (item.value ->> 'reads' + (item.value ->> 'writes'),"
  "      item.value ->> 'name', NULL)"
  "    WHEN list.key = 'calls' THEN 'server:' || nullif (substr (item.value ->> 'name', 1,"
  "      max (0, instr (item.value ->> 'name', '/') - 1)), '')"
  "    WHEN item.value GLOB '/Shared/*'"
  "      THEN substr (item.value, 1, 7 + instr (substr (item.value, 9) || '/', '/'))"
  "    ELSE '/' END AS resource, ifnull (tool, '') AS tool, seq"
  "  FROM tasks, json_each (receipt) AS list, json_each (list.value) AS item"
  "  WHERE json_valid (receipt)"
  "    AND coalesce (receipt ->> 'undoOf', receipt ->> 'applyOf', receipt ->> 'put') IS NULL"
  "    AND list.key IN"
  "    ('hosts', 'accounts', 'calls', 'filesRead', 'filesWritten', 'filesRemoved');"
  "REPLACE INTO uses SELECT resource, tool, max (seq) FROM receipt_uses"
  "  WHERE resource IS NOT NULL GROUP BY resource, tool;"
  "CREATE TRIGGER note_uses AFTER UPDATE OF ended_ms ON tasks"
  "  WHEN new.ended_ms IS NOT NULL AND instr (new.receipt, '[') BEGIN"
  "  REPLACE INTO uses SELECT DISTINCT * FROM receipt_uses WHERE seq = new.seq AND resource IS NOT NULL; END;"
  "CREATE TRIGGER forget_uses_by_task AFTER DELETE ON tasks BEGIN"
  "  DELETE FROM uses WHERE seq = old.seq; END;"
  "CREATE TRIGGER forget_uses_of_account AFTER DELETE ON accounts BEGIN"
  "  DELETE FROM uses WHERE resource = old.name; END;"
  "CREATE TRIGGER forget_uses_of_share AFTER DELETE ON shares BEGIN"
  "  DELETE FROM uses WHERE resource = '/Shared/' || old.name; END;",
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
