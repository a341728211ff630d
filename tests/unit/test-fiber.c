/* SPDX-License-Identifier: MIT */

#include "files/fiber.h"

static GString *events;

static void
note (gpointer text)
{
  g_string_append (events, text);
}

static void
note_done (gpointer text)
{
  g_assert_false (sb_fiber_is_current ());
  g_string_append_c (events, '.');
}

static void
wait_for_main_loop (gpointer text)
{
  while (strchr (events->str, 'm') == NULL)
    sb_fiber_pause ();
  note (text);
}

static void
finish (const char *expected)
{
  while (!sb_fiber_is_idle ())
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpstr (events->str, ==, expected);
  g_string_truncate (events, 0);
}

static void
test_short_work_ends_at_once (void)
{
  sb_fiber_queue (note, note_done, (char *) "a");
  g_assert_true (sb_fiber_is_idle ());
  finish ("a.");
}

static void
test_long_work_steps_aside_and_keeps_its_turn (void)
{
  sb_fiber_queue (wait_for_main_loop, note_done, (char *) "a");
  sb_fiber_queue (note, note_done, (char *) "b");
  g_idle_add_once (note, (char *) "m");
  finish ("ma.b.");
}

static void
pop (gpointer queue)
{
  g_async_queue_pop (queue);
}

static void
block (gpointer queue)
{
  sb_fiber_block (pop, queue);
  g_string_append_c (events, 'a');
}

static void
test_blocking_call_leaves_main_thread_free (void)
{
  g_autoptr (GAsyncQueue) queue = g_async_queue_new ();

  sb_fiber_queue (block, NULL, queue);
  g_string_append_c (events, 'm');
  g_async_queue_push (queue, queue);
  finish ("ma");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  events = g_string_new (NULL);
  g_test_add_func ("/fiber/short-work-ends-at-once", test_short_work_ends_at_once);
  g_test_add_func ("/fiber/long-work-steps-aside", test_long_work_steps_aside_and_keeps_its_turn);
  g_test_add_func ("/fiber/blocking-call", test_blocking_call_leaves_main_thread_free);
  return g_test_run ();
}
