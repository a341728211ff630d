/* SPDX-License-Identifier: MIT */

#include "base/bounds.h"
#include "base/error.h"
#include "daemon/run/queue.h"

#define N_JOBS 300
#define PLACES 3

typedef struct
{
  SbTicket ticket;
  enum
  {
    UNSENT,
    WAITING,
    RUNNING,
    DONE
  } state;
} Job;

static Job jobs[N_JOBS];

static gboolean
could_start (const Job *job)
{
  guint in_lane = 0;
  guint in_group = 0;

  for (const Job *other = jobs; other < jobs + N_JOBS; other++)
    {
      gboolean same_group = job->ticket.group != NULL && other->ticket.group == job->ticket.group;

      if (same_group && job->ticket.in_order && other < job && other->state == WAITING)
        return FALSE;

      in_lane += other->state == RUNNING && other->ticket.background == job->ticket.background;
      in_group += other->state == RUNNING && same_group;
    }

  return in_lane < PLACES && in_group < job->ticket.group_limit;
}

static void
on_start (gpointer user_data)
{
  Job *job = user_data;

  g_assert_cmpint (job->state, ==, WAITING);
  g_assert_true (could_start (job));
  job->state = RUNNING;
}

/* Nothing starts out of turn, and nothing waits that could start. */
static void
test_random_traffic (void)
{
  static const char *const groups[] = { NULL, NULL, "one", "two" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (20260101);
  SbConfig *config = sb_config_new ("");
  SbQueue *queue = sb_queue_new (config);
  gint32 n_sent = 0;
  guint n_done = 0;

  sb_config_declare (
      config,
      sb_json_of ("{\"key\":\"limits.concurrent-runs\",\"default\":\"" G_STRINGIFY (PLACES) "\"}"));
  while (n_done < N_JOBS)
    {
      Job *job = &jobs[g_rand_int_range (rand, 0, MIN (n_sent + 1, N_JOBS))];
      int group = g_rand_int_range (rand, 0, G_N_ELEMENTS (groups));

      if (n_sent < N_JOBS && g_rand_int_range (rand, 0, 4) == 0)
        {
          job = &jobs[n_sent++];
          *job = (Job){ { .start = on_start,
                          .user_data = job,
                          .background = g_rand_boolean (rand),
                          .group = groups[group],
                          .in_order = group == 2,
                          .group_limit = MAX (group - 1, 1) },
                        WAITING };
          sb_queue_enter (queue, &job->ticket);
        }
      else if (job->state == RUNNING && group == 0)
        sb_queue_move_to_background (queue, &job->ticket);
      else if (job->state == RUNNING || (job->state == WAITING && group == 0))
        {
          job->state = DONE;
          n_done++;
          sb_queue_leave (queue, &job->ticket);
        }
      else
        continue;

      while (g_main_context_iteration (NULL, FALSE))
        ;
      for (gint32 i = 0; i < n_sent; i++)
        g_assert_false (jobs[i].state == WAITING && could_start (&jobs[i]));
    }

  g_assert_true (sb_queue_is_empty (queue));
  sb_queue_free (queue);
  sb_config_free (config);
}

static void
count_start (gpointer count)
{
  ++*(int *) count;
}

static void
test_full_memory (void)
{
  SbConfig *config = sb_config_new ("");
  SbQueue *queue = sb_queue_new (config);
  int started[4] = { 0 };
  SbTicket tickets[] = {
    { .background = TRUE, .memory_mb = G_MAXINT },
    { .background = TRUE, .memory_mb = 256 },
    { .memory_mb = 256 },
    { .memory_mb = 256 },
  };

  sb_config_declare (config, sb_json_of ("{\"key\":\"limits.concurrent-runs\",\"default\":\"8\"}"));
  for (gsize i = 0; i < G_N_ELEMENTS (tickets); i++)
    {
      tickets[i].start = count_start;
      tickets[i].user_data = &started[i];
      sb_queue_enter (queue, &tickets[i]);
    }

  while (g_main_context_iteration (NULL, FALSE))
    ;
  g_assert_cmpmem (started, sizeof started, ((int[]){ 1, 0, 1, 0 }), sizeof started);
  sb_queue_free (queue);
  sb_config_free (config);
}

static void
test_waiting_bytes (void)
{
  SbConfig *config = sb_config_new ("");
  SbQueue *queue = sb_queue_new (config);
  SbTicket ticket = { .argument_bytes = 1000 * SB_MIB };
  g_autoptr (GError) error = NULL;

  sb_queue_enter (queue, &ticket);
  g_assert_true (sb_queue_check_room (queue, 24 * SB_MIB, NULL));
  g_assert_false (sb_queue_check_room (queue, 24 * SB_MIB + 1, &error));
  g_assert_error (error, SB_ERROR, SB_ERROR_BUSY);

  sb_queue_leave (queue, &ticket);
  g_assert_true (sb_queue_check_room (queue, 64 * SB_MIB, NULL));
  sb_queue_free (queue);
  sb_config_free (config);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/queue/random-traffic", test_random_traffic);
  g_test_add_func ("/queue/full-memory-admits-one-waited-call", test_full_memory);
  g_test_add_func ("/queue/holds-a-gigabyte-of-arguments", test_waiting_bytes);
  return g_test_run ();
}
