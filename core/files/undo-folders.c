/* SPDX-License-Identifier: MIT */

#include "files/undo-folders.h"

#include <string.h>

#include "base/path.h"
#include "files/fiber.h"

typedef struct
{
  SbTree *tree;
  GHashTable *steps;    /* by path */
  GHashTable *wanted;   /* the folded paths at which something is to be put back */
  GHashTable *arrivals; /* the path of each folder that is renamed back → its step */
} Pairing;

/* The value for @path or the nearest folder above it. Takes @path. */
static gpointer
find_above (GHashTable *table, char *path)
{
  g_autofree char *above = path;
  gpointer found = NULL;

  for (char *slash; (slash = strrchr (above, '/')) != NULL &&
                    (found = g_hash_table_lookup (table, above)) == NULL;)
    *slash = '\0';
  return found;
}

/* The step for where @step's file or folder came from, if that was all that happened to it. */
static SbStep *
find_origin (const Pairing *pairing, const SbStep *step)
{
  const SbEntry *entry = step->entry;
  SbStep *origin =
      entry->moved_from != NULL ? g_hash_table_lookup (pairing->steps, entry->moved_from) : NULL;

  if (origin == NULL || !g_str_equal (entry->before, SB_STATE_ABSENT) ||
      !g_str_equal (origin->entry->after, SB_STATE_ABSENT))
    return NULL;
  if (g_str_equal (entry->after, SB_STATE_FOLDER))
    return g_str_equal (origin->entry->before, SB_STATE_FOLDER) ? origin : NULL;

  return sb_state_is_file (entry->after) && origin->entry->is_carried &&
                 entry->carries == origin->entry->round
             ? origin
             : NULL;
}

static gboolean
can_rename_back (const Pairing *pairing, const SbStep *step, const SbStep *origin)
{
  return g_str_equal (step->entry->after, SB_STATE_FOLDER) && step->entry->root != NULL &&
         g_strcmp0 (step->entry->root, origin->entry->root) == 0 && step->is_as_left &&
         origin->is_as_left && !step->is_in_the_way && origin->verdict == SB_TO_DO &&
         origin->carrier == NULL && sb_entry_check_reach (pairing->tree, step->entry, NULL);
}

static void
pair (Pairing *pairing, SbStep *step)
{
  const SbStep *arrival = find_above (pairing->arrivals, g_strdup (step->entry->path));
  SbStep *origin = find_origin (pairing, step);
  g_autofree char *old_path =
      arrival != NULL
          ? sb_path_move (step->entry->path, arrival->entry->path, arrival->origin->entry->path)
          : NULL;

  /* Letter case is left out of account whether or not the drive does: that costs only a rename. */
  step->is_in_the_way =
      arrival != NULL || find_above (pairing->wanted, sb_fold_case (step->entry->path)) != NULL;
  if (origin == NULL)
    return;

  if (arrival != NULL && g_str_equal (origin->entry->path, old_path))
    {
      step->verdict = origin->verdict = SB_WITH_FOLDER;
      step->origin = origin;
      step->folder = arrival->origin;
    }
  else if (can_rename_back (pairing, step, origin))
    {
      step->origin = origin;
      origin->carrier = step;
      g_hash_table_insert (pairing->arrivals, step->entry->path, step);
    }
}

void
sb_steps_pair_folders (SbTree *tree, GArray *steps)
{
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) arrivals = g_hash_table_new (g_str_hash, g_str_equal);
  SbStep *all = (SbStep *) steps->data;

  for (guint i = 0; i < steps->len; i++, sb_fiber_pause ())
    {
      const SbEntry *entry = all[i].entry;

      g_hash_table_insert (by_path, entry->path, &all[i]);
      if (!g_str_equal (entry->before, SB_STATE_ABSENT) &&
          (sb_state_is_file (entry->before) || !g_str_equal (entry->before, entry->after)))
        g_hash_table_insert (wanted, sb_fold_case (entry->path), &all[i]);
    }

  for (guint i = 0; i < steps->len; i++, sb_fiber_pause ())
    {
      const SbEntry *entry = all[i].entry;

      pair (&(Pairing){ tree, by_path, wanted, arrivals }, &all[i]);
      if (entry->moved_from != NULL && sb_state_is_file (entry->after) &&
          (entry->root != NULL || sb_path_is_within (entry->moved_from, SB_SHARED)))
        all[i].source = g_hash_table_lookup (by_path, entry->moved_from);
    }
}
