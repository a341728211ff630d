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

#define N_GROUPS 3

static const char *const call_groups[N_GROUPS + 1] = { "one", "two", "three", NULL };

/* A run that makes some calls at once, and ends when they all have. */
typedef struct
{
  SbTicket ticket;
  gboolean has_started;
  guint n_calls_left;
} Run;

static void
note_start (gpointer run)
{
  ((Run *) run)->has_started = TRUE;
}

static void
add_run (SbQueue *queue, GPtrArray *runs, GRand *rand, Run *caller, guint *n_refused)
{
  g_autofree Run *run = g_new0 (Run, 1);
  int group = g_rand_int_range (rand, 0, N_GROUPS + 1);
  int depth = 0;

  run->ticket = (SbTicket){ .start = note_start,
                            .user_data = run,
                            .background = g_rand_boolean (rand),
                            .memory_mb = g_rand_boolean (rand) ? G_MAXINT / 64 : 1,
                            .caller = caller != NULL ? &caller->ticket : NULL,
                            .group = call_groups[group],
                            .group_limit = 1 + group / 2,
                            .login = g_rand_int_range (rand, 0, 4) == 0 ? "login" : NULL };
  for (SbTicket *each = run->ticket.caller; each != NULL; each = each->caller)
    depth++;
  run->n_calls_left = depth < 4 ? g_rand_int_range (rand, 0, 4) : 0;
  if (caller != NULL && !sb_queue_check_call (queue, &run->ticket, NULL))
    {
      ++*n_refused;
      return;
    }

  sb_queue_enter (queue, &run->ticket);
  g_ptr_array_add (runs, g_steal_pointer (&run));
}

/* Of a group's runs, those that wait for another of that group do not count. */
static void
assert_turns_hold (GPtrArray *runs)
{
  for (int group = 0; group < N_GROUPS; group++)
    {
      g_autoptr (GHashTable) working = g_hash_table_new (NULL, NULL);

      for (guint i = 0; i < runs->len; i++)
        if (((Run *) runs->pdata[i])->has_started &&
            ((Run *) runs->pdata[i])->ticket.group == call_groups[group])
          g_hash_table_add (working, runs->pdata[i]);
      for (guint i = 0; i < runs->len; i++)
        for (SbTicket *each = ((Run *) runs->pdata[i])->ticket.caller; each != NULL;
             each = each->caller)
          if (((Run *) runs->pdata[i])->ticket.group == call_groups[group])
            g_hash_table_remove (working, each->user_data);

      g_assert_cmpuint (g_hash_table_size (working), <=, 1 + group / 2);
    }
}

static Run *
pick_unblocked (GPtrArray *runs, GRand *rand)
{
  guint first = g_rand_int_range (rand, 0, (gint32) runs->len);

  for (guint i = 0; i < runs->len; i++)
    {
      Run *run = runs->pdata[(first + i) % runs->len];

      if (run->has_started && (run->n_calls_left > 0 || run->ticket.n_calls == 0))
        return run;
    }

  return NULL;
}

/* Whatever they call, and however much memory they take, some run can always go on. */
static void
test_random_calls (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (20270102);
  g_autoptr (GPtrArray) runs = g_ptr_array_new_with_free_func (g_free);
  SbConfig *config = sb_config_new ("");
  SbQueue *queue = sb_queue_new (config);
  guint n_refused = 0;

  sb_config_declare (config, sb_json_of ("{\"key\":\"limits.concurrent-runs\",\"default\":\"2\"}"));
  for (int round = 0; round < 200; round++)
    {
      for (int i = 0; i < 6; i++)
        add_run (queue, runs, rand, NULL, &n_refused);

      while (runs->len > 0)
        {
          Run *run;

          while (g_main_context_iteration (NULL, FALSE))
            ;
          assert_turns_hold (runs);
          g_assert_nonnull (run = pick_unblocked (runs, rand));
          if (run->n_calls_left > 0)
            {
              run->n_calls_left--;
              add_run (queue, runs, rand, run, &n_refused);
              continue;
            }

          sb_queue_leave (queue, &run->ticket);
          g_ptr_array_remove_fast (runs, run);
        }
    }

  g_assert_cmpuint (n_refused, >, 0);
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
  g_test_add_func ("/queue/random-calls-never-deadlock", test_random_calls);
  g_test_add_func ("/queue/full-memory-admits-one-waited-call", test_full_memory);
  g_test_add_func ("/queue/holds-a-gigabyte-of-arguments", test_waiting_bytes);
  return g_test_run ();
}
