/* SPDX-License-Identifier: MIT */

#include "base/bounds.h"
#include "daemon/store/history.h"

/* A task's id, in capitals if it has lost its result. */
static void
append_id (const SbTask *task, gpointer ids)
{
  g_string_append_c (
      ids, sb_json_type (task->result) == SB_JSON_OBJECT ? g_ascii_toupper (*task->id) : *task->id);
}

static void
assert_trims_to (SbHistory *history, gint64 before_ms, gsize max_bytes, const char *expected)
{
  g_autoptr (GString) ids = g_string_new (NULL);
  gboolean has_shrunk;

  g_assert_true (sb_history_trim (history, before_ms, max_bytes, &has_shrunk, NULL));
  for (char id[] = "a"; *id <= 'j'; ++*id)
    sb_history_find (history, id, TRUE, append_id, ids, NULL);
  g_assert_cmpstr (ids->str, ==, expected);
}

/* Task a is still running, e can be undone, and all but a and d have a result of 1 MB. */
static void
test_trim (void)
{
  g_autoptr (SbStore) store = sb_store_open (":memory:", NULL);
  g_autoptr (SbHistory) history = sb_history_new (store, NULL);
  g_autofree char *result = g_strnfill (SB_MIB, '1');

  for (int i = 0; i < 10; i++)
    {
      char id[] = { (char) ('a' + i), '\0' };
      SbTask task = { .id = id,
                      .caller = "user",
                      .status = "completed",
                      .created_ms = i,
                      .ended_ms = i,
                      .result = sb_json_of (*id == 'd' ? "1" : result) };

      g_assert_true (sb_history_add (history, &task, NULL));
      if (i > 0)
        sb_history_end (history, &task, FALSE);
    }
  g_assert_true (sb_query_run (
      sb_store_query (
          store,
          "INSERT INTO changes (task, path, round, before, in_place) VALUES ('e', '/', 0, '', 0)",
          ""),
      NULL));

  assert_trims_to (history, 1, 100 * SB_MIB, "abcdefghij");
  assert_trims_to (history, 3, 100 * SB_MIB, "adefghij");
  assert_trims_to (history, 0, 4 * SB_MIB, "adEFGhij");
  assert_trims_to (history, 0, 0, "aE");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/history/trim/by-age-then-size-and-never-an-undo", test_trim);
  return g_test_run ();
}
