/* SPDX-License-Identifier: MIT */

#include "sandbox/pool.h"

#include "base/cleanup.h"
#include "sandbox/zones.h"

#define POOL_SIZE 2

/* A quick run is over by then, and has not had to share the processor. */
#define REFILL_DELAY_MS 3

struct SbPool
{
  SbLauncher *launcher;
  GQueue spares; /* of Spare, oldest first */
  guint refill_timer;
};

typedef struct
{
  SbPool *pool;
  SbWorker *worker;
  guint64 zones_stamp; /* of the time zones that it was started with */
} Spare;

static void
spare_free (gpointer data)
{
  Spare *spare = data;

  g_clear_pointer (&spare->worker, sb_worker_free);
  g_free (spare);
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
on_ended (const GError *reason, gpointer user_data)
{
  Spare *spare = user_data;

  g_debug ("A spare worker ended: %s", reason->message);
  g_queue_remove (&spare->pool->spares, spare);
  spare_free (spare);
}

static gboolean
add_spare (SbPool *pool, GError **error)
{
  static const SbWorkerHandlers handlers = { on_ready, on_frame, on_ended };
  guint64 zones_stamp = sb_zones_get_stamp ();
  SbWorker *worker = sb_worker_start (pool->launcher, error);
  Spare *spare;

  if (worker == NULL)
    return FALSE;

  spare = g_new (Spare, 1);
  *spare = (Spare){ pool, worker, zones_stamp };
  sb_worker_set_handlers (worker, &handlers, spare);
  g_queue_push_tail (&pool->spares, spare);
  return TRUE;
}

static void
refill (gpointer user_data)
{
  SbPool *pool = user_data;

  pool->refill_timer = 0;
  while (pool->spares.length < POOL_SIZE && add_spare (pool, NULL))
    ;
}

SbPool *
sb_pool_new (SbLauncher *launcher)
{
  SbPool *pool = g_new0 (SbPool, 1);

  pool->launcher = launcher;
  refill (pool);
  return pool;
}

void
sb_pool_free (SbPool *pool)
{
  sb_clear_source (&pool->refill_timer);
  g_queue_clear_full (&pool->spares, spare_free);
  sb_launcher_free (pool->launcher);
  g_free (pool);
}

/* A spare may have waited for weeks. */
static void
drop_outdated (SbPool *pool)
{
  guint64 stamp = sb_zones_get_stamp ();
  const Spare *oldest;

  while ((oldest = g_queue_peek_head (&pool->spares)) != NULL && oldest->zones_stamp != stamp)
    spare_free (g_queue_pop_head (&pool->spares));
}

SbWorker *
sb_pool_take (SbPool *pool, GError **error)
{
  g_autofree Spare *spare = NULL;

  drop_outdated (pool);
  if (g_queue_is_empty (&pool->spares) && !add_spare (pool, error))
    return NULL;

  if (pool->refill_timer == 0)
    pool->refill_timer = g_timeout_add_once (REFILL_DELAY_MS, refill, pool);

  spare = g_queue_pop_head (&pool->spares);
  return spare->worker;
}
