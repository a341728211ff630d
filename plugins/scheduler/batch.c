/* SPDX-License-Identifier: MIT */

#include "scheduler/batch.h"

#include "base/json-writer.h"
#include "scheduler/seen.h"

#define MAX_FILES 500

struct SbBatch
{
  const SbSchedule *schedule;
  guint limit;
  GPtrArray *paths;

  /* The watches that led to these files, and this one. No two chains share a batch: one file's
   * past would then keep what is made of the others from firing a watch. */
  char *chain;
};

guint
sb_batch_get_limit (SbJson input_schema)
{
  SbJson files = sb_json_get (sb_json_get (input_schema, "properties"), "files");
  gint64 limit = sb_json_to_int (sb_json_get (files, "maxItems"), MAX_FILES);

  return CLAMP (limit, 1, MAX_FILES);
}

static SbBatch *
batch_new (const SbSchedule *schedule, guint limit)
{
  return g_memdup2 (&(SbBatch){ schedule, limit, g_ptr_array_new_with_free_func (g_free) },
                    sizeof (SbBatch));
}

static gboolean
add_file (const char *path, const char *chain, gpointer user_data)
{
  SbBatch *batch = user_data;

  if (batch->chain == NULL)
    batch->chain = g_strconcat (chain, " ", batch->schedule->id, NULL);
  g_ptr_array_add (batch->paths, g_strdup (path));
  return batch->paths->len < batch->limit;
}

SbBatch *
sb_batch_new (const SbSchedule *schedule, guint limit, GError **error)
{
  g_autoptr (SbBatch) batch = batch_new (schedule, limit);

  return sb_seen_foreach_due (schedule->id, add_file, batch, error) ? g_steal_pointer (&batch)
                                                                    : NULL;
}

SbBatch *
sb_batch_new_example (const SbSchedule *schedule)
{
  SbBatch *batch = batch_new (schedule, 1);

  add_file (sb_pattern_get_example (schedule->pattern), "", batch);
  return batch;
}

void
sb_batch_free (SbBatch *batch)
{
  g_ptr_array_unref (batch->paths);
  g_free (batch->chain);
  g_free (batch);
}

gboolean
sb_batch_is_empty (const SbBatch *batch)
{
  return batch->paths->len == 0;
}

gboolean
sb_batch_halve (SbBatch *batch)
{
  if (batch->paths->len < 2)
    return FALSE;

  g_ptr_array_set_size (batch->paths, (int) (batch->paths->len / 2));
  return TRUE;
}

char *
sb_batch_add_to (const SbBatch *batch, SbJson arguments)
{
  GString *out = sb_json_new ('{');

  sb_json_add_members (out, arguments);
  sb_json_open (out, "files", '[');
  for (guint i = 0; i < batch->paths->len; i++)
    {
      g_autofree char *path = g_strconcat (batch->schedule->folder, batch->paths->pdata[i], NULL);

      sb_json_add_string (out, NULL, path);
    }
  sb_json_close (out, ']');
  return sb_json_end (out);
}

gboolean
sb_batch_give (const SbBatch *batch, const char *task_id, GError **error)
{
  return sb_seen_give (batch->schedule->id, batch->paths, task_id, batch->chain, error);
}
