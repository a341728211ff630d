/* SPDX-License-Identifier: MIT */

#include "daemon/store/rehearsed.h"

#include "base/reason.h"
#include "daemon/store/sealed.h"

/* What the tool ?1 really has under @space and @key. */
#define STORED(space, key)                                                                         \
  "iif (" space " = '" SB_SPACE_STATE                                                              \
  "', (SELECT value FROM state AS s WHERE tool = ?1 AND s.key = " key "),"                         \
  " (SELECT value FROM sealed AS s WHERE tool = ?1 AND s.space = " space " AND s.key = " key "))"

gboolean
sb_rehearsed_set (SbStore *store, const char *task_id, const char *tool, const char *space,
                  const char *key, const char *value, GError **error)
{
  return sb_query_run (
      sb_store_query (store,
                      "INSERT INTO rehearsed_values VALUES (?2, ?1, ?3, ?4, " STORED (
                          "?3", "?4") ", ?5) ON CONFLICT DO UPDATE SET value = ?5",
                      "sssss", tool, task_id, space, key, value),
      error);
}

/* If a tool is replaced between two calls, no one source has stored it all. */
gboolean
sb_rehearsed_note_source (SbStore *store, const char *task_id, const char *tool, const char *digest,
                          GError **error)
{
  return sb_query_run (
      sb_store_query (store,
                      "INSERT INTO rehearsed_values VALUES (?1, ?2, '" SB_SPACE_DIGEST
                      "', '', NULL, ?3)"
                      " ON CONFLICT DO UPDATE SET value = '' WHERE value != ?3",
                      "sss", task_id, tool, digest),
      error);
}

GStrv
sb_rehearsed_list_tools (SbStore *store, const char *task_id, GError **error)
{
  return sb_query_collect (
      sb_store_query (
          store,
          "SELECT tool FROM rehearsed_values WHERE task = ? AND space = '" SB_SPACE_DIGEST "'", "s",
          task_id),
      error);
}

gboolean
sb_rehearsed_count (SbStore *store, const char *task_id, const char *tool, const char *space,
                    gint64 *count, GError **error)
{
  return sb_query_get_int (
      sb_store_query (
          store,
          "SELECT count (*) FROM rehearsed_values WHERE task = ? AND tool = ifnull (?, tool) AND space = ?",
          "sss", task_id, tool, space),
      count, error);
}

gboolean
sb_rehearsed_check (SbStore *store, const char *task_id, const char *tool, const char *digest,
                    GError **error)
{
  g_auto (GStrv) spaces = sb_query_collect (
      sb_store_query (
          store,
          "SELECT space FROM rehearsed_values AS r WHERE task = ?2 AND tool = ?1 AND (old IS NOT " STORED (
              "r.space", "r.key") " OR (space = '" SB_SPACE_DIGEST
                                  "' AND value IS NOT ?3)) ORDER BY space LIMIT 1",
          "sss", tool, task_id, digest),
      error);

  if (spaces == NULL || spaces[0] == NULL)
    return spaces != NULL;

  return sb_fail_for (
      error, SB_REASON ("rehearsal-outdated", tool), SB_ERROR_BUSY,
      "Nothing was applied: %s%s of %s has changed since the rehearsal. Rehearse again.",
      g_str_equal (spaces[0], SB_SPACE_DIGEST) ? "the source" : "tool.",
      g_str_equal (spaces[0], SB_SPACE_DIGEST) ? "" : spaces[0], tool);
}

gboolean
sb_private_state_note (SbStore *store, const char *tool, gint64 version, const char *origin,
                       const char *file, GError **error)
{
  return sb_query_run (
      sb_store_query (store,
                      "INSERT INTO private_state VALUES (?1, ?2, ?3, NULL) ON CONFLICT DO UPDATE"
                      " SET file = ?3, exempt_version = NULL WHERE exempt_version != ?4",
                      "sssi", tool, origin, file, version),
      error);
}

gboolean
sb_rehearsed_apply (SbStore *store, const char *task_id, const char *tool, gint64 version,
                    GError **error)
{
  static const char *const changes[] = {
    "DELETE FROM state WHERE tool = ?1 AND key IN (SELECT key" SB_REHEARSED_IN (SB_SPACE_STATE) ")",
    "INSERT INTO state SELECT ?1, key, value" SB_REHEARSED_IN (
        SB_SPACE_STATE) " AND value IS NOT NULL",
    "DELETE FROM sealed WHERE tool = ?1 AND (space, key) IN (SELECT space, key" SB_REHEARSED_IN (
        SB_SPACE_SECRETS) ")",
    "INSERT INTO sealed SELECT ?1, space, key, 1, value" SB_REHEARSED_IN (
        SB_SPACE_SECRETS) " AND value IS NOT NULL",
  };
  g_auto (GStrv) notes = sb_query_collect (
      sb_store_query (store, "SELECT key, value" SB_REHEARSED_IN (SB_SPACE_PRIVATE), "ss", tool,
                      task_id),
      error);
  gboolean ok = notes != NULL;

  for (char **note = notes; ok && *note != NULL; note += 2)
    ok = sb_private_state_note (store, tool, version, note[0], note[1], error);
  for (gsize i = 0; ok && i < G_N_ELEMENTS (changes); i++)
    ok = sb_query_run (sb_store_query (store, changes[i], "ss", tool, task_id), error);
  return ok;
}
