/* SPDX-License-Identifier: MIT */

#include "daemon/run/queue.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"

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
has_place (SbQueue *queue, const SbTicket *ticket)
{
  guint64 memory_mb = count_memory_mb (queue) + ticket->memory_mb;
  guint in_lane = 0;
  guint in_group = 0;

  for (GList *link = queue->running.head; link != NULL; link = link->next)
    {
      const SbTicket *other = link->data;

      in_lane += other->background == ticket->background && !other->is_aside;
      in_group += g_strcmp0 (other->group, ticket->group) == 0;
    }

  return in_lane < sb_config_get_uint (queue->config, "limits.concurrent-runs") &&
         (ticket->group == NULL || in_group < ticket->group_limit) &&
         (memory_mb <= queue->memory_budget_mb || queue->running.length == 0 ||
          (!ticket->background && in_lane == 0 && ticket->memory_mb <= SPARE_MB));
}

static SbTicket *
find_next (SbQueue *queue)
{
  g_autoptr (GHashTable) held_groups = g_hash_table_new (g_str_hash, g_str_equal);

  for (GList *link = queue->waiting.head; link != NULL; link = link->next)
    {
      SbTicket *ticket = link->data;

      if (ticket->in_order && !g_hash_table_add (held_groups, (gpointer) ticket->group))
        continue;
      if (has_place (queue, ticket))
        return ticket;
    }

  return NULL;
}

static void
move_to (SbTicket *ticket, GQueue *list)
{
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
      move_to (ticket, &queue->running);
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

gboolean
sb_queue_check_room (SbQueue *queue, gsize argument_bytes, GError **error)
{
  for (GList *link = queue->waiting.head; link != NULL; link = link->next)
    argument_bytes += ((SbTicket *) link->data)->argument_bytes;

  if (queue->waiting.length >= MAX_WAITING || argument_bytes > MAX_WAITING_BYTES)
    return sb_fail (
        error, SB_ERROR_BUSY,
        "The queue is full (%d runs, or 1 GB of arguments). Wait for some tasks, or cancel them.",
        MAX_WAITING);

  return TRUE;
}

void
sb_queue_enter (SbQueue *queue, SbTicket *ticket)
{
  move_to (ticket, &queue->waiting);
  look_again (queue);
}

void
sb_queue_leave (SbQueue *queue, SbTicket *ticket)
{
  move_to (ticket, NULL);
  look_again (queue);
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
  if (!grows || count_memory_mb (queue) <= queue->memory_budget_mb || queue->running.length == 1)
    return TRUE;

  move_to (ticket, NULL);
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
