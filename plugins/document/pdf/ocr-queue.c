/* SPDX-License-Identifier: MIT */

#include "document/pdf/ocr-queue.h"

#include <math.h>

/* What is read at once must fit in the plugin's memory. An A4 page has 9 million pixels. */
#define MAX_THREADS 3
#define MAX_PIXELS 36000000

struct SbOcrQueue
{
  SbReadingFunc *func;
  GDestroyNotify page_free;
  GAsyncQueue *finished;
  guint n_running;
  gsize n_pixels; /* of the running tasks */
};

typedef struct
{
  SbOcrQueue *queue;
  GdkPixbuf *picture;
  char *language;
  gpointer page;
  GThread *thread;
  SbReading *reading;
  GError *error;
} Task;

static void
task_free (Task *task)
{
  g_clear_pointer (&task->thread, g_thread_join);
  task->queue->page_free (task->page);
  g_object_unref (task->picture);
  g_free (task->language);
  g_clear_pointer (&task->reading, sb_reading_free);
  g_clear_error (&task->error);
  g_free (task);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Task, task_free)

SbOcrQueue *
sb_ocr_queue_new (SbReadingFunc *func, GDestroyNotify page_free)
{
  return g_memdup2 (&(SbOcrQueue){ func, page_free, g_async_queue_new () }, sizeof (SbOcrQueue));
}

void
sb_ocr_queue_free (SbOcrQueue *queue)
{
  for (; queue->n_running > 0; queue->n_running--)
    task_free (g_async_queue_pop (queue->finished));
  g_async_queue_unref (queue->finished);
  g_free (queue);
}

static gsize
count_pixels (const GdkPixbuf *picture)
{
  return (gsize) gdk_pixbuf_get_width (picture) * gdk_pixbuf_get_height (picture);
}

/* Waits for whichever task ends first. */
static gboolean
collect (SbOcrQueue *queue, GError **error)
{
  g_autoptr (Task) task = g_async_queue_pop (queue->finished);

  queue->n_running--;
  queue->n_pixels -= count_pixels (task->picture);
  return queue->func (task->page, task->reading, task->error, error);
}

static gboolean
make_room (SbOcrQueue *queue, gsize n_pixels, GError **error)
{
  while (queue->n_running >= MIN (g_get_num_processors (), MAX_THREADS) ||
         (queue->n_running > 0 && queue->n_pixels + n_pixels > MAX_PIXELS))
    if (!collect (queue, error))
      return FALSE;

  return TRUE;
}

GdkPixbuf *
sb_ocr_queue_render (SbOcrQueue *queue, PopplerPage *page, double dpi, GError **error)
{
  double width, height;

  poppler_page_get_size (page, &width, &height);
  return make_room (queue, (gsize) MIN (width * height * pow (dpi / 72, 2), MAX_PIXELS), error)
             ? sb_viewer_render (page, dpi, error)
             : NULL;
}

static gpointer
run_task (gpointer data)
{
  Task *task = data;

  task->reading = sb_ocr_read (task->picture, task->language, &task->error);
  g_async_queue_push (task->queue->finished, task);
  return NULL;
}

gboolean
sb_ocr_queue_add (SbOcrQueue *queue, GdkPixbuf *flat, const char *language, gpointer page,
                  GError **error)
{
  g_autoptr (Task) task = g_new (Task, 1);

  *task = (Task){ queue, g_object_ref (flat), g_strdup (language), page };
  if (!make_room (queue, count_pixels (flat), error))
    return FALSE;

  queue->n_running++;
  queue->n_pixels += count_pixels (flat);
  if ((task->thread = g_thread_try_new ("ocr", run_task, task, NULL)) == NULL)
    run_task (task);
  g_steal_pointer (&task);
  return TRUE;
}

gboolean
sb_ocr_queue_finish (SbOcrQueue *queue, GError **error)
{
  while (queue->n_running > 0)
    if (!collect (queue, error))
      return FALSE;

  return TRUE;
}
