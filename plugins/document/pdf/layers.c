/* SPDX-License-Identifier: MIT */

#include "document/pdf/layers.h"

#include "document/layout/arrange.h"
#include "document/pdf/layout.h"
#include "document/pdf/render.h"

#define MAX_THREADS 4
#define PAGES_PER_THREAD 8

/* A scan may have a stamp as its text layer, but none this long. */
#define STAMP_CHARS 200
#define GARBLED_CHARS 20

typedef struct
{
  SbDocument *document;
  GMutex lock; /* of the document */
  SbLayoutReader *reader;
  GArray *layers;
  gint next;
} Work;

/* poppler's document is not safe to share, so each thread has its own. */
typedef struct
{
  Work *work;
  PopplerDocument *viewer;
  GThread *thread;
} Worker;

gboolean
sb_layer_is_garbled (const SbPrint *print)
{
  return print->n_unmapped >= GARBLED_CHARS && print->n_unmapped * 2 > print->n_characters;
}

gboolean
sb_layer_is_stamp (const SbPrint *print)
{
  return print->n_characters + print->n_unmapped < STAMP_CHARS;
}

gboolean
sb_layer_is_ample (const SbPrint *print)
{
  return print->n_characters >= STAMP_CHARS && !sb_layer_is_garbled (print);
}

static SbLayer
read_layer (Work *work, PopplerPage *page, SbBlock *block)
{
  g_autoptr (SbPrint) print = sb_layout_read_page (work->reader, page);
  SbLayer layer = { sb_layer_is_ample (print) && !print->is_partial,
                    NULL,
                    g_ptr_array_ref (print->omitted),
                    print->n_unmapped,
                    print->n_pictures,
                    sb_print_has_doubts (print) };

  if (!layer.is_arranged)
    {
      layer.print = g_steal_pointer (&print);
      return layer;
    }

  g_mutex_lock (&work->lock);
  sb_arrange_page (work->document, block, print);
  g_mutex_unlock (&work->lock);
  return layer;
}

static gboolean
read_next (Work *work, PopplerDocument *viewer)
{
  guint index = g_atomic_int_add (&work->next, 1);
  g_autoptr (SbViewerPage) page = NULL;
  SbBlock *block;

  if (index >= work->layers->len)
    return FALSE;

  block = sb_block_child (work->document->body, index);
  if ((page = poppler_document_get_page (viewer, block->number - 1)) != NULL)
    g_array_index (work->layers, SbLayer, index) = read_layer (work, page, block);
  return TRUE;
}

static gpointer
read_rest (gpointer data)
{
  Worker *worker = data;

  while (read_next (worker->work, worker->viewer))
    continue;
  return NULL;
}

static void
read_all (Work *work, PopplerDocument *viewer)
{
  Worker workers[MAX_THREADS] = { { work, viewer } };
  guint count = MIN (work->layers->len / PAGES_PER_THREAD, MAX_THREADS);

  if (count > 1)
    count = MIN (count, g_get_num_processors ());

  /* The first page is read alone, while poppler sets up its globals. */
  read_next (work, viewer);
  for (guint i = 1; i < count; i++)
    {
      workers[i] = (Worker){ work, sb_viewer_duplicate (viewer) };
      if (workers[i].viewer != NULL)
        workers[i].thread = g_thread_try_new ("text", read_rest, &workers[i], NULL);
    }

  read_rest (&workers[0]);
  for (guint i = 1; i < count; i++)
    {
      if (workers[i].thread != NULL)
        g_thread_join (workers[i].thread);
      g_clear_object (&workers[i].viewer);
    }
}

static void
clear_layer (gpointer data)
{
  SbLayer *layer = data;

  g_clear_pointer (&layer->print, sb_print_free);
  g_clear_pointer (&layer->omitted, g_ptr_array_unref);
}

GArray *
sb_layers_read (SbDocument *document, PopplerDocument *viewer)
{
  g_autoptr (SbLayoutReader) reader = sb_layout_reader_new (document);
  Work work = { document, .reader = reader, .layers = g_array_new (FALSE, TRUE, sizeof (SbLayer)) };

  g_array_set_clear_func (work.layers, clear_layer);
  g_array_set_size (work.layers, document->body->children->len);
  g_mutex_init (&work.lock);
  read_all (&work, viewer);
  g_mutex_clear (&work.lock);

  if (sb_layout_has_xfa (reader))
    sb_report_omit (document->report, 0, "XFA form");
  return work.layers;
}
