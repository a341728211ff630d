/* SPDX-License-Identifier: MIT */

#include "base/bounds.h"
#include "daemon/history.h"

static void
append_id (const SbTask *task, gpointer ids)
{
  g_string_append (ids, task->id);
}

static void
assert_ids (SbStore *store, const char *expected)
{
  g_autoptr (GString) ids = g_string_new (NULL);
  gint64 cursor = G_MAXINT64;

  g_assert_true (sb_history_list (store, NULL, &cursor, 100, append_id, ids, NULL));
  g_assert_cmpstr (ids->str, ==, expected);
}

/* Task 0 is still running, and each of the others has a result of 1 MB. */
static void
test_trim (void)
{
  g_autoptr (SbStore) store = sb_store_open (":memory:", NULL);
  g_autofree char *result = g_strnfill (SB_MIB, '1');

  for (int i = 0; i < 10; i++)
    {
      char id[] = { (char) ('0' + i), '\0' };
      SbTask task = { .id = id,
                      .caller = "user",
                      .status = "completed",
                      .created_ms = i,
                      .ended_ms = i,
                      .result = sb_json_of (result) };

      g_assert_true (sb_history_add (store, &task, NULL));
      g_assert_true (i == 0 || sb_history_update (store, &task, FALSE, NULL));
    }

  g_assert_false (sb_history_trim (store, 1, 100 * SB_MIB));
  g_assert_true (sb_history_trim (store, 3, 100 * SB_MIB));
  assert_ids (store, "98765430");
  g_assert_true (sb_history_trim (store, 0, 4 * SB_MIB));
  assert_ids (store, "9870");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/history/trim/by-age-then-size-and-never-a-running-task", test_trim);
  return g_test_run ();
}
