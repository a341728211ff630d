/* SPDX-License-Identifier: MIT */

#include "archive/deflater.h"

#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

#define DEFAULT_LEVEL 6
#define MAX_THREADS 8
#define MAX_PIECES 256
#define BYTES_PER_THREAD (3 * SB_MIB)

/* Waking a thread costs more than deflating fewer. */
#define MIN_THREAD_BYTES SB_KIB

/* An empty stored block, after its three bits and the padding. */
static const guint8 empty_block[] = { 0x00, 0x00, 0xff, 0xff };

/* What inflate() says in data_type. */
#define UNUSED_BITS 7
#define IN_LAST_BLOCK 64
#define AFTER_BLOCK 128

typedef struct
{
  SbPiece piece;
  gsize weight; /* its length as it came */
  gboolean is_done;
} Task;

struct SbDeflater
{
  int level;
  int n_threads;
  SbPieceFunc func;
  gpointer user_data;

  GQueue tasks;
  gsize weight;
  GThreadPool *pool;        /* NULL until a piece needs it */
  GAsyncQueue *compressors; /* those that no thread is using */
  GMutex lock;              /* for is_done */
  GCond done;
};

static void
task_free (gpointer data)
{
  Task *task = data;

  g_free (task->piece.bytes);
  g_free (task);
}

/* Gives the bits at which the last block starts and ends. Only inflating finds them. */
static void
find_last_block (const SbPiece *piece, gsize *start, gsize *end)
{
  z_stream stream = { .next_in = piece->bytes, .avail_in = piece->length };
  guint8 scratch[128 * SB_KIB];
  int status = inflateInit2 (&stream, -MAX_WBITS);

  for (*start = *end = 0; status == Z_OK && *end == 0;)
    {
      stream.next_out = scratch;
      stream.avail_out = sizeof scratch;
      status = inflate (&stream, Z_BLOCK);
      if (stream.data_type & AFTER_BLOCK)
        *(stream.data_type & IN_LAST_BLOCK ? end : start) =
            stream.total_in * 8 - (stream.data_type & UNUSED_BITS);
    }

  if (status != Z_OK)
    g_error ("zlib cannot read what libdeflate wrote: %s", zError (status));
  inflateEnd (&stream);
}

/* libdeflate always ends its stream. So that another can follow, the last block loses its mark,
 * and an empty stored block leads to the next whole byte (RFC 1951, 3.2.3 and 3.2.4). */
static void
leave_open (SbPiece *piece)
{
  gsize start, end;

  find_last_block (piece, &start, &end);
  piece->bytes[start / 8] &= ~(1U << start % 8);
  piece->bytes[end / 8] &= (1U << end % 8) - 1;
  piece->bytes[end / 8 + 1] = 0;
  piece->length = (end + 3 + 7) / 8;
  memcpy (piece->bytes + piece->length, empty_block, sizeof empty_block);
  piece->length += sizeof empty_block;
}

static void
deflate_piece (struct libdeflate_compressor *compressor, SbPiece *piece)
{
  gsize room = libdeflate_deflate_compress_bound (compressor, piece->length);
  g_autofree guint8 *packed = g_malloc (room + 1 + sizeof empty_block);
  gsize length =
      libdeflate_deflate_compress (compressor, piece->bytes, piece->length, packed, room);

  g_assert (length > 0);
  if (piece->is_first && piece->is_last && length >= piece->length)
    return;

  packed[length] = 0;
  g_free (piece->bytes);
  piece->bytes = g_steal_pointer (&packed);
  piece->length = length;
  piece->is_deflated = TRUE;
  if (!piece->is_last)
    leave_open (piece);
}

/* On any thread. */
static void
run_task (gpointer data, gpointer user_data)
{
  SbDeflater *deflater = user_data;
  struct libdeflate_compressor *compressor = g_async_queue_try_pop (deflater->compressors);
  Task *task = data;

  if (compressor == NULL && (compressor = libdeflate_alloc_compressor (deflater->level)) == NULL)
    g_error ("No memory is left for a compressor");

  deflate_piece (compressor, &task->piece);
  g_async_queue_push (deflater->compressors, compressor);

  g_mutex_lock (&deflater->lock);
  task->is_done = TRUE;
  g_cond_signal (&deflater->done);
  g_mutex_unlock (&deflater->lock);
}

SbDeflater *
sb_deflater_new (int level, SbPieceFunc func, gpointer user_data)
{
  SbDeflater *deflater = g_new (SbDeflater, 1);

  *deflater = (SbDeflater){ level < 0 ? DEFAULT_LEVEL : level,
                            (int) MIN (g_get_num_processors (), MAX_THREADS), func, user_data };
  deflater->compressors = g_async_queue_new_full ((GDestroyNotify) libdeflate_free_compressor);
  g_mutex_init (&deflater->lock);
  g_cond_init (&deflater->done);
  return deflater;
}

void
sb_deflater_free (SbDeflater *deflater)
{
  if (deflater->pool != NULL)
    g_thread_pool_free (deflater->pool, TRUE, TRUE);

  g_queue_clear_full (&deflater->tasks, task_free);
  g_async_queue_unref (deflater->compressors);
  g_mutex_clear (&deflater->lock);
  g_cond_clear (&deflater->done);
  g_free (deflater);
}

/* Returns FALSE if there is no task, or if the first is not done and @waits is not set. */
static gboolean
give_back_first (SbDeflater *deflater, gboolean waits)
{
  Task *task = g_queue_peek_head (&deflater->tasks);
  gboolean is_done;

  if (task == NULL)
    return FALSE;

  g_mutex_lock (&deflater->lock);
  while (!(is_done = task->is_done) && waits)
    g_cond_wait (&deflater->done, &deflater->lock);
  g_mutex_unlock (&deflater->lock);
  if (!is_done)
    return FALSE;

  deflater->func (&task->piece, deflater->user_data);
  deflater->weight -= task->weight;
  task_free (g_queue_pop_head (&deflater->tasks));
  return TRUE;
}

static gboolean
is_full (SbDeflater *deflater)
{
  return deflater->tasks.length >= MAX_PIECES ||
         deflater->weight >= (gsize) deflater->n_threads * BYTES_PER_THREAD;
}

static GThreadPool *
get_pool (SbDeflater *deflater)
{
  g_autoptr (GError) error = NULL;

  if (deflater->pool == NULL)
    deflater->pool = g_thread_pool_new (run_task, deflater, deflater->n_threads, TRUE, &error);
  if (error != NULL)
    g_error ("%s", error->message);
  return deflater->pool;
}

void
sb_deflater_push (SbDeflater *deflater, const SbPiece *piece)
{
  Task *task = g_new (Task, 1);

  *task = (Task){ *piece, piece->length };
  g_queue_push_tail (&deflater->tasks, task);
  deflater->weight += task->weight;

  if (deflater->level == 0 || piece->length == 0)
    task->is_done = TRUE;
  else if (piece->length < MIN_THREAD_BYTES)
    run_task (task, deflater);
  else
    g_thread_pool_push (get_pool (deflater), task, NULL);

  while (give_back_first (deflater, is_full (deflater)))
    continue;
}

void
sb_deflater_flush (SbDeflater *deflater)
{
  while (give_back_first (deflater, TRUE))
    continue;
}
