/* SPDX-License-Identifier: MIT */

#include "document/search/writer.h"

/* Only one of them can be a large document, since the index is committed before such a one is read.
 */
#define MAX_PENDING 16

struct SbIndexWriter
{
  SbStore *store;
  GThread *thread;    /* NULL if the system has refused one */
  GAsyncQueue *to_do; /* of Change, and at the end the writer itself */
  GAsyncQueue *done;  /* of Change */
  guint n_pending;    /* not yet taken from `done` */
};

typedef struct
{
  const sunaba_entry *entry;
  gboolean is_removal;
  SbOutcome outcome; /* owns its document and remark */
  GError *error;
} Change;

static void
change_free (Change *change)
{
  g_clear_pointer (&change->outcome.document, sb_document_free);
  g_free ((char *) change->outcome.remark);
  g_clear_error (&change->error);
  g_free (change);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Change, change_free)

static void
write_change (SbIndexWriter *writer, Change *change)
{
  if (change->is_removal)
    sb_index_remove (writer->store, change->entry->path, &change->error);
  else
    sb_index_put (writer->store, change->entry, &change->outcome, &change->error);
  g_async_queue_push (writer->done, change);
}

static gpointer
write_changes (gpointer user_data)
{
  SbIndexWriter *writer = user_data;

  for (gpointer next; (next = g_async_queue_pop (writer->to_do)) != writer;)
    write_change (writer, next);
  return NULL;
}

SbIndexWriter *
sb_index_writer_new (SbStore *store)
{
  SbIndexWriter *writer = g_new0 (SbIndexWriter, 1);

  writer->store = store;
  writer->to_do = g_async_queue_new ();
  writer->done = g_async_queue_new_full ((GDestroyNotify) change_free);
  writer->thread = g_thread_try_new ("index", write_changes, writer, NULL);
  return writer;
}

void
sb_index_writer_free (SbIndexWriter *writer)
{
  g_async_queue_push (writer->to_do, writer);
  g_clear_pointer (&writer->thread, g_thread_join);
  g_async_queue_unref (writer->to_do);
  g_async_queue_unref (writer->done);
  g_free (writer);
}

static gboolean
wait_until (SbIndexWriter *writer, guint max_pending, GError **error)
{
  while (writer->n_pending > max_pending)
    {
      g_autoptr (Change) change = g_async_queue_pop (writer->done);

      writer->n_pending--;
      if (change->error != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&change->error));
          return FALSE;
        }
    }

  return TRUE;
}

gboolean
sb_index_writer_put (SbIndexWriter *writer, const sunaba_entry *entry, const SbOutcome *outcome,
                     GError **error)
{
  Change *change = g_new (Change, 1);

  *change = (Change){ entry, outcome == NULL, outcome != NULL ? *outcome : (SbOutcome){ NULL } };
  change->outcome.remark = g_strdup (change->outcome.remark);
  if (writer->thread != NULL)
    g_async_queue_push (writer->to_do, change);
  else
    write_change (writer, change);

  writer->n_pending++;
  return wait_until (writer, MAX_PENDING, error);
}

gboolean
sb_index_writer_wait (SbIndexWriter *writer, GError **error)
{
  return wait_until (writer, 0, error);
}
