/* SPDX-License-Identifier: MIT */

#include "daemon/run/queue.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/reason.h"

/* One run of this size that a client waits for starts however much the background holds. */
#define SPARE_MB 256

#define MAX_WAITING 1000
#define MAX_WAITING_BYTES (1024 * SB_MIB)

struct SbQueue
{
  GQueue waiting;
  GQueue running;
  SbConfig *config;
  guint64 memory_budget_mb;
  guint next_turn;
};

SbQueue *
sb_queue_new (SbConfig *config)
{
  SbQueue *queue = g_new0 (SbQueue, 1);

  queue->config = config;
  queue->memory_budget_mb =
      (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE) / SB_MIB / 2;
  return queue;
}

void
sb_queue_free (SbQueue *queue)
{
  sb_clear_source (&queue->next_turn);
  g_free (queue);
}

static guint64
count_memory_mb (SbQueue *queue)
{
  guint64 total = 0;

  for (GList *link = queue->running.head; link != NULL; link = link->next)
    total += ((SbTicket *) link->data)->memory_mb;

  return total;
}

static gboolean
is_background (const SbTicket *ticket)
{
  return ticket->caller != NULL ? is_background (ticket->caller) : ticket->background;
}

static gboolean
is_beneath (const SbTicket *ticket, const SbTicket *other)
{
  return ticket->caller != NULL && (ticket->caller == other || is_beneath (ticket->caller, other));
}

static gboolean
holds_turn_of (const SbTicket *other, const SbTicket *ticket)
{
  return g_strcmp0 (other->group, ticket->group) == 0 && !is_beneath (ticket, other);
}

static gboolean
holds_login_of (const SbTicket *other, const SbTicket *ticket)
{
  return ticket->login != NULL && g_strcmp0 (other->login, ticket->login) == 0 && other != ticket;
}

static gboolean
is_login_taken (SbQueue *queue, const SbTicket *ticket)
{
  for (GList *link = queue->running.head; ticket->login != NULL && link != NULL; link = link->next)
    if (holds_login_of (link->data, ticket))
      return TRUE;

  return FALSE;
}

static gboolean
takes_callers_place (const SbTicket *ticket)
{
  return ticket->caller != NULL && ticket->caller->n_started_calls == 0;
}

/* Callers may hold all of the memory. Then one of their calls at a time goes over the budget. */
static gboolean
has_place (SbQueue *queue, const SbTicket *ticket)
{
  guint64 memory_mb = count_memory_mb (queue) + ticket->memory_mb;
  gboolean background = is_background (ticket);
  gboolean is_a_call_working = FALSE;
  guint in_lane = 0;
  guint in_group = 0;

  for (GList *link = queue->running.head; link != NULL; link = link->next)
    {
      const SbTicket *other = link->data;

      in_lane +=
          is_background (other) == background && !other->is_aside && other->n_started_calls == 0;
      in_group += holds_turn_of (other, ticket);
      is_a_call_working |= other->caller != NULL && other->n_calls == 0 && !other->is_aside;
    }

  if ((ticket->group != NULL && in_group >= ticket->group_limit) ||
      is_login_taken (queue, ticket) || (ticket->caller != NULL && ticket->caller->is_aside))
    return FALSE;
  if (takes_callers_place (ticket))
    return memory_mb <= queue->memory_budget_mb || !is_a_call_working;

  return in_lane < sb_config_get_uint (queue->config, "limits.concurrent-runs") &&
         (memory_mb <= queue->memory_budget_mb || queue->running.length == 0 ||
          (!background && in_lane == 0 && ticket->memory_mb <= SPARE_MB));
}

/* The deepest call goes first, so that a chain ends and frees its memory before another grows. */
static int
rank (const SbTicket *ticket)
{
  int depth = 0;

  if (ticket->caller != NULL && !takes_callers_place (ticket))
    return -1;

  for (; ticket->caller != NULL; ticket = ticket->caller)
    depth++;
  return depth;
}

static SbTicket *
find_next (SbQueue *queue)
{
  g_autoptr (GHashTable) held_groups = g_hash_table_new (g_str_hash, g_str_equal);
  SbTicket *best = NULL;

  for (GList *link = queue->waiting.head; link != NULL; link = link->next)
    {
      SbTicket *ticket = link->data;

      if (ticket->in_order && !g_hash_table_add (held_groups, (gpointer) ticket->group))
        continue;
      if ((best == NULL || rank (ticket) > rank (best)) && has_place (queue, ticket))
        best = ticket;
    }

  return best;
}

static void
move_to (SbQueue *queue, SbTicket *ticket, GQueue *list)
{
  if (ticket->caller != NULL)
    {
      ticket->caller->n_calls += (list != NULL) - (ticket->list != NULL);
      ticket->caller->n_started_calls +=
          (list == &queue->running) - (ticket->list == &queue->running);
    }

  if (ticket->list != NULL)
    g_queue_unlink (ticket->list, &ticket->link);

  ticket->list = list;
  ticket->link.data = ticket;
  if (list != NULL)
    g_queue_push_tail_link (list, &ticket->link);
}

static gboolean
start_what_fits (gpointer user_data)
{
  SbQueue *queue = user_data;

  queue->next_turn = 0;
  for (SbTicket *ticket; (ticket = find_next (queue)) != NULL;)
    {
      move_to (queue, ticket, &queue->running);
      ticket->start (ticket->user_data);
    }

  return G_SOURCE_REMOVE;
}

static void
look_again (SbQueue *queue)
{
  if (queue->next_turn == 0 && queue->waiting.length > 0)
    queue->next_turn = g_idle_add_full (G_PRIORITY_DEFAULT, start_what_fits, queue, NULL);
}

static gboolean
check_room (SbQueue *queue, gsize argument_bytes, gboolean is_call, GError **error)
{
  guint n_waiting = 0;

  /* Calls are not counted: a full queue must not fail the runs that it waits for. */
  for (GList *link = queue->waiting.head; link != NULL; link = link->next)
    {
      const SbTicket *other = link->data;

      argument_bytes += other->argument_bytes;
      n_waiting += other->caller == NULL;
    }

  if ((n_waiting >= MAX_WAITING && !is_call) || argument_bytes > MAX_WAITING_BYTES)
    return sb_fail_for (
        error, SB_REASON ("queue-full"), SB_ERROR_BUSY,
        "The queue is full (%d runs, or 1 GB of arguments). Wait for some tasks, or cancel them.",
        MAX_WAITING);

  return TRUE;
}

gboolean
sb_queue_check_room (SbQueue *queue, gsize argument_bytes, GError **error)
{
  return check_room (queue, argument_bytes, FALSE, error);
}

/* Whether all of the turns that @ticket could get are held by @callers_of_stuck. */
static gboolean
waits_for_stuck (SbQueue *queue, const SbTicket *ticket, GHashTable *callers_of_stuck)
{
  guint n_held = 0;

  for (GList *link = queue->running.head; link != NULL; link = link->next)
    {
      if (!g_hash_table_contains (callers_of_stuck, link->data))
        continue;
      if (holds_login_of (link->data, ticket))
        return TRUE;

      n_held += holds_turn_of (link->data, ticket);
    }

  return ticket->group != NULL && n_held >= ticket->group_limit;
}

/* Takes those out of @stuck that would start once all else has ended. Returns whether any did. */
static gboolean
release_some (SbQueue *queue, GPtrArray *stuck)
{
  g_autoptr (GHashTable) callers = g_hash_table_new (NULL, NULL);
  guint n_before = stuck->len;

  for (guint i = 0; i < stuck->len; i++)
    for (const SbTicket *each = stuck->pdata[i]; each->caller != NULL; each = each->caller)
      g_hash_table_add (callers, each->caller);

  for (guint i = stuck->len; i > 0; i--)
    if (!waits_for_stuck (queue, stuck->pdata[i - 1], callers))
      g_ptr_array_remove_index_fast (stuck, i - 1);

  return stuck->len < n_before;
}

/* Only a new call can close a circle, since a run that starts has called nothing yet. */
static gboolean
would_deadlock (SbQueue *queue, const SbTicket *ticket)
{
  g_autoptr (GPtrArray) stuck = g_ptr_array_new ();

  g_ptr_array_add (stuck, (gpointer) ticket);
  for (GList *link = queue->waiting.head; link != NULL; link = link->next)
    {
      SbTicket *other = link->data;

      if (other->caller != NULL)
        g_ptr_array_add (stuck, other);
    }

  while (release_some (queue, stuck))
    continue;
  return g_ptr_array_find (stuck, ticket, NULL);
}

gboolean
sb_queue_check_call (SbQueue *queue, const SbTicket *ticket, GError **error)
{
  for (const SbTicket *above = ticket->caller; above != NULL; above = above->caller)
    if (holds_login_of (above, ticket))
      return sb_fail (
          error, SB_ERROR_BUSY,
          "Its caller is signed in with the same account, and a login serves one browser at a time. Call both from a tool that does not name the account.");

  if ((ticket->group != NULL || ticket->login != NULL) && would_deadlock (queue, ticket))
    return sb_fail (
        error, SB_ERROR_BUSY,
        "The runs that have its turn, under %s, wait for this one, so neither could end. Try again, or have the tools call each other in one direction only.",
        ticket->group != NULL ? "metadata.concurrency" : "its account");

  return check_room (queue, ticket->argument_bytes, TRUE, error);
}

void
sb_queue_enter (SbQueue *queue, SbTicket *ticket)
{
  move_to (queue, ticket, &queue->waiting);
  look_again (queue);
}

void
sb_queue_leave (SbQueue *queue, SbTicket *ticket)
{
  move_to (queue, ticket, NULL);
  look_again (queue);
}

void
sb_queue_withdraw (SbQueue *queue, SbTicket *ticket)
{
  if (ticket->list == &queue->waiting)
    sb_queue_leave (queue, ticket);
}

void
sb_queue_move_to_background (SbQueue *queue, SbTicket *ticket)
{
  ticket->background = TRUE;
  look_again (queue);
}

void
sb_queue_set_aside (SbQueue *queue, SbTicket *ticket, gboolean is_aside)
{
  ticket->is_aside = is_aside;
  look_again (queue);
}

gboolean
sb_queue_resize (SbQueue *queue, SbTicket *ticket, guint memory_mb)
{
  gboolean grows = memory_mb > ticket->memory_mb;

  ticket->memory_mb = memory_mb;
  if (!is_login_taken (queue, ticket) &&
      (!grows || count_memory_mb (queue) <= queue->memory_budget_mb || queue->running.length == 1))
    return TRUE;

  move_to (queue, ticket, NULL);
  ticket->list = &queue->waiting;
  g_queue_push_head_link (ticket->list, &ticket->link);
  look_again (queue);
  return FALSE;
}

gboolean
sb_queue_is_empty (SbQueue *queue)
{
  return queue->waiting.length == 0 && queue->running.length == 0;
}
