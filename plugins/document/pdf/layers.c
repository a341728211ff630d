/* SPDX-License-Identifier: MIT */

#include "document/pdf/layers.h"

#include "document/pdf/layout.h"
#include "document/pdf/render.h"

#define MAX_THREADS 4
#define PAGES_PER_THREAD 32

typedef struct
{
  GArray *numbers;
  GStrv layers;
  gint next;
} Work;

/* A document is not safe to share, so each thread has its own. */
typedef struct
{
  Work *work;
  PopplerDocument *document;
  GThread *thread;
} Worker;

static gboolean
read_next (Work *work, PopplerDocument *document)
{
  guint index = g_atomic_int_add (&work->next, 1);
  g_autoptr (SbViewerPage) page = NULL;

  if (index >= work->numbers->len)
    return FALSE;

  page =
      poppler_document_get_page (document, (int) g_array_index (work->numbers, guint, index) - 1);
  work->layers[index] = page != NULL ? sb_layout_read_page (page) : g_strdup ("");
  return TRUE;
}

static gpointer
read_rest (gpointer data)
{
  Worker *worker = data;

  while (read_next (worker->work, worker->document))
    continue;
  return NULL;
}

GStrv
sb_layers_read (PopplerDocument *document, GArray *numbers)
{
  Work work = { numbers, g_new0 (char *, numbers->len + 1) };
  Worker workers[MAX_THREADS] = { { &work, document } };
  guint count = MIN (numbers->len / PAGES_PER_THREAD, MAX_THREADS);

  if (count > 1)
    count = MIN (count, g_get_num_processors ());

  /* The first page is read alone, while poppler sets up its globals. */
  read_next (&work, document);
  for (guint i = 1; i < count; i++)
    {
      workers[i] = (Worker){ &work, sb_viewer_duplicate (document) };
      if (workers[i].document != NULL)
        workers[i].thread = g_thread_try_new ("text", read_rest, &workers[i], NULL);
    }

  read_rest (&workers[0]);
  for (guint i = 1; i < count; i++)
    {
      if (workers[i].thread != NULL)
        g_thread_join (workers[i].thread);
      g_clear_object (&workers[i].document);
    }

  return work.layers;
}
