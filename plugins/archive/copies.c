/* SPDX-License-Identifier: MIT */

#include "archive/copies.h"

#include "archive/links.h"

struct SbCopies
{
  GHashTable *originals; /* a link's name → the number of its original */
};

SbCopies *
sb_copies_new (void)
{
  SbCopies *copies = g_new (SbCopies, 1);

  copies->originals = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return copies;
}

void
sb_copies_free (SbCopies *copies)
{
  g_hash_table_unref (copies->originals);
  g_free (copies);
}

void
sb_copies_note (SbCopies *copies, const SbEntry *entry)
{
  if (entry->original > 0)
    g_hash_table_insert (copies->originals, g_strdup (entry->name),
                         GINT_TO_POINTER (entry->original));
  else
    g_hash_table_remove (copies->originals, entry->name);
}

/* Returns: the number of an original → a GQueue of its links' names, sorted. */
static GHashTable *
group_by_original (SbCopies *copies)
{
  GHashTable *groups = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_queue_free);
  g_autoptr (GList) names =
      g_list_sort (g_hash_table_get_keys (copies->originals), (GCompareFunc) g_strcmp0);

  for (GList *name = names; name != NULL; name = name->next)
    {
      gpointer original = g_hash_table_lookup (copies->originals, name->data);

      if (!g_hash_table_contains (groups, original))
        g_hash_table_insert (groups, original, g_queue_new ());
      g_queue_push_tail (g_hash_table_lookup (groups, original), name->data);
    }

  return groups;
}

/* Takes from @names those that it makes. */
static gboolean
copy_entry (SbJob *job, SbReader *reader, GQueue *names, GError **error)
{
  sunaba_output *outputs[SB_COPIES_A_PASS + 1] = { NULL };

  for (int i = 0; i < SB_COPIES_A_PASS && !g_queue_is_empty (names); i++)
    outputs[i] = sb_host->create_output (job->call, g_queue_pop_head (names));
  return sb_reader_copy (reader, outputs, error);
}

/* Reads as far as the last original in @groups, and removes those that are done. */
static gboolean
make_pass (SbJob *job, GHashTable *groups, GError **error)
{
  g_autoptr (SbReader) reader = sb_reader_open (job, FALSE, error);

  for (guint n_left = g_hash_table_size (groups); reader != NULL && n_left > 0;)
    {
      const SbEntry *entry;
      GQueue *names;

      if (!sb_reader_next (reader, &entry, error))
        return FALSE;
      if (entry == NULL)
        return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                        "%s changed while it was read. Try again once nothing writes to it.",
                        sb_host->get_string (job->call, "input"));
      if ((names = g_hash_table_lookup (groups, GINT_TO_POINTER (entry->number))) == NULL)
        continue;

      if (!copy_entry (job, reader, names, error))
        return FALSE;
      if (g_queue_is_empty (names))
        g_hash_table_remove (groups, GINT_TO_POINTER (entry->number));
      n_left--;
    }

  return reader != NULL;
}

gboolean
sb_copies_make (SbCopies *copies, SbJob *job, GError **error)
{
  g_autoptr (GHashTable) groups = group_by_original (copies);

  while (g_hash_table_size (groups) > 0)
    if (!make_pass (job, groups, error))
      return FALSE;

  return TRUE;
}
