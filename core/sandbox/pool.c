/* SPDX-License-Identifier: MIT */

#include "sandbox/pool.h"

#include "base/cleanup.h"
#include "sandbox/zones.h"

#define POOL_SIZE 2

/* Starting a sandbox slows a run that is under way. So the pool is refilled when that has ended,
 * and sooner only if it lasts, or has taken the last spare. */
#define REFILL_DELAY_MS 50
#define URGENT_REFILL_DELAY_MS 1

#define MAX_IDLE_PARENTS 6
#define PARENT_IDLE_MS 2000
#define N_RECENT_SOURCES 8

struct SbPool
{
  SbLauncher *launcher, *parent_launcher;
  GQueue spares;    /* of Spare, oldest first */
  GQueue forked;    /* the same, for those that have a parent */
  GHashTable *lent; /* SbWorker → its Spare, for those too */
  guint refill_timer;

  guint recent[N_RECENT_SOURCES]; /* the hashes of the sources that last got a spare */
  guint n_recent;
};

typedef struct
{
  SbPool *pool;
  SbWorker *worker;
  guint64 zones_stamp; /* of the time zones that it was started with */
  GBytes *source;      /* NULL unless it has a parent */
  guint idle_timer;
} Spare;

static void
spare_free (gpointer data)
{
  Spare *spare = data;

  sb_clear_source (&spare->idle_timer);
  g_clear_pointer (&spare->worker, sb_worker_free);
  g_clear_pointer (&spare->source, g_bytes_unref);
  g_free (spare);
}

static void
drop (Spare *spare)
{
  g_queue_remove (spare->source != NULL ? &spare->pool->forked : &spare->pool->spares, spare);
  spare_free (spare);
}

static void
on_ready (gpointer user_data)
{
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
}

/* No replacement until the next take: a broken bubblewrap would be restarted
 * for ever. That take then gets the error at first hand. */
static void
on_ended (const GError *reason, gpointer spare)
{
  g_debug ("A spare worker ended: %s", reason->message);
  drop (spare);
}

static void
on_idle (gpointer user_data)
{
  Spare *spare = user_data;

  spare->idle_timer = 0;
  drop (spare);
}

static void
keep (Spare *spare)
{
  static const SbWorkerHandlers handlers = { on_ready, on_frame, on_ended };
  SbPool *pool = spare->pool;

  sb_worker_set_handlers (spare->worker, &handlers, spare);
  if (spare->source == NULL)
    {
      g_queue_push_tail (&pool->spares, spare);
      return;
    }

  if (pool->forked.length == MAX_IDLE_PARENTS)
    drop (g_queue_peek_head (&pool->forked));
  g_queue_push_tail (&pool->forked, spare);
  spare->idle_timer = g_timeout_add_once (PARENT_IDLE_MS, on_idle, spare);
}

/* With @source, it is a parent for that. */
static gboolean
add_spare (SbPool *pool, GBytes *source, GError **error)
{
  Spare spare = { pool, .zones_stamp = sb_zones_get_stamp () };

  spare.worker = sb_worker_start (source != NULL ? pool->parent_launcher : pool->launcher, error);
  if (spare.worker == NULL)
    return FALSE;

  spare.source = source != NULL ? g_bytes_ref (source) : NULL;
  keep (g_memdup2 (&spare, sizeof spare));
  return TRUE;
}

static void
refill (gpointer user_data)
{
  SbPool *pool = user_data;

  pool->refill_timer = 0;
  while (pool->spares.length < POOL_SIZE && add_spare (pool, NULL, NULL))
    ;
}

static void
refill_after (SbPool *pool, guint delay_ms)
{
  sb_clear_source (&pool->refill_timer);
  pool->refill_timer = g_timeout_add_once (delay_ms, refill, pool);
}

SbPool *
sb_pool_new (const char *program, const char *image)
{
  SbPool *pool = g_new0 (SbPool, 1);

  pool->launcher = sb_launcher_new (program, image);
  pool->parent_launcher = sb_launcher_new_for_parent (program, image);
  pool->lent = g_hash_table_new (NULL, NULL);
  refill (pool);
  return pool;
}

void
sb_pool_free (SbPool *pool)
{
  sb_clear_source (&pool->refill_timer);
  g_queue_clear_full (&pool->spares, spare_free);
  g_queue_clear_full (&pool->forked, spare_free);
  g_hash_table_unref (pool->lent);
  sb_launcher_free (pool->launcher);
  sb_launcher_free (pool->parent_launcher);
  g_free (pool);
}

/* A spare may have waited for weeks, and a parent worked as long. */
static void
drop_outdated (GQueue *spares, guint64 stamp)
{
  for (GList *link = spares->head, *next; link != NULL; link = next)
    {
      next = link->next;
      if (((Spare *) link->data)->zones_stamp != stamp)
        drop (link->data);
    }
}

/* Returns: (nullable): the oldest that is ready, or else the oldest. */
static Spare *
find_forked (SbPool *pool, GBytes *source)
{
  Spare *found = NULL;

  for (GList *link = pool->forked.head; link != NULL; link = link->next)
    {
      Spare *spare = link->data;

      if (!g_bytes_equal (spare->source, source))
        continue;
      if (sb_worker_is_ready (spare->worker))
        return spare;
      found = found != NULL ? found : spare;
    }
  return found;
}

/* While one parent's child runs, another parent forks the next. */
static SbWorker *
lend_forked (SbPool *pool, Spare *spare)
{
  sb_clear_source (&spare->idle_timer);
  g_queue_remove (&pool->forked, spare);
  g_hash_table_insert (pool->lent, spare->worker, spare);
  if (!sb_worker_is_ready (spare->worker) && find_forked (pool, spare->source) == NULL &&
      pool->forked.length < MAX_IDLE_PARENTS)
    add_spare (pool, spare->source, NULL);

  return spare->worker;
}

/* Returns: whether it had been seen lately. */
static gboolean
note_source (SbPool *pool, GBytes *source)
{
  guint hash = g_bytes_hash (source);

  for (guint i = 0; i < MIN (pool->n_recent, N_RECENT_SOURCES); i++)
    if (pool->recent[i] == hash)
      return TRUE;

  pool->recent[pool->n_recent++ % N_RECENT_SOURCES] = hash;
  return FALSE;
}

static SbWorker *
take_spare (SbPool *pool, GBytes *source, GError **error)
{
  g_autofree Spare *spare = NULL;

  if (g_queue_is_empty (&pool->spares) && !add_spare (pool, NULL, error))
    return NULL;

  spare = g_queue_pop_head (&pool->spares);
  refill_after (pool, pool->spares.length > 0 ? REFILL_DELAY_MS : URGENT_REFILL_DELAY_MS);
  if (source != NULL && note_source (pool, source) && !sb_worker_is_ready (spare->worker) &&
      pool->forked.length < MAX_IDLE_PARENTS)
    add_spare (pool, source, NULL);
  return spare->worker;
}

SbWorker *
sb_pool_take (SbPool *pool, GBytes *source, GError **error)
{
  guint64 stamp = sb_zones_get_stamp ();
  Spare *forked;

  drop_outdated (&pool->spares, stamp);
  drop_outdated (&pool->forked, stamp);
  forked = source != NULL ? find_forked (pool, source) : NULL;
  return forked != NULL ? lend_forked (pool, forked) : take_spare (pool, source, error);
}

void
sb_pool_release (SbPool *pool, SbWorker *worker, gboolean has_ended_well)
{
  Spare *spare = g_hash_table_lookup (pool->lent, worker);

  g_hash_table_remove (pool->lent, worker);
  if (spare == NULL && pool->refill_timer != 0)
    refill_after (pool, URGENT_REFILL_DELAY_MS);

  if (spare == NULL)
    sb_worker_free (worker);
  else if (has_ended_well && sb_worker_renew (worker))
    keep (spare);
  else
    spare_free (spare);
}
