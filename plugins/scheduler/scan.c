/* SPDX-License-Identifier: MIT */

#include "scheduler/scan.h"

#include <errno.h>
#include <string.h>

#include "base/reason.h"
#include "scheduler/alarm.h"
#include "scheduler/partial.h"
#include "scheduler/timetable.h"

#define STILL_US (2 * G_TIME_SPAN_SECOND)

/* How long a file is remembered once the folder that it was in has been replaced. */
#define MAX_HELD_S (90 * G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND)

static const SbFileState absent = { .size = -1 };

typedef struct
{
  SbFileState state;
  gint64 still_us;
  gboolean is_overdue; /* this scan must come across it, or it is dropped */
} Unsettled;

typedef struct
{
  SbScan *scan;
  GHashTable *authors;
  GHashTable *found; /* at the path that is being compared, and not yet matched with a seen file */
  gboolean has_found_any;
} Comparison;

static void
add_change (Comparison *c, const char *path, SbChangeKind kind, const SbFileState *state)
{
  SbChange change = { g_strdup (path), kind, *state };

  if (kind == SB_CHANGE_ARRIVED)
    change.author = g_strdup (g_hash_table_lookup (c->authors, path));
  g_array_append_val (c->scan->changes, change);
}

/* Times on the disk may be anything, so stillness is measured by looking twice. */
static gboolean
is_still (Comparison *c, const char *path, const SbFileState *state)
{
  GHashTable *unsettled = c->scan->unsettled->files;
  const Unsettled *last = g_hash_table_lookup (unsettled, path);

  if (last != NULL && memcmp (&last->state, state, sizeof *state) == 0)
    return last->is_overdue;

  g_hash_table_insert (
      unsettled, g_strdup (path),
      g_memdup2 (&(Unsettled){ *state, g_get_monotonic_time () + STILL_US }, sizeof (Unsettled)));
  return FALSE;
}

/* Returns whether it has made a change. */
static gboolean
handle_different (Comparison *c, const char *path, const SbFileState *state)
{
  if (!c->scan->is_first && !is_still (c, path, state))
    return FALSE;

  add_change (c, path, c->scan->is_first ? SB_CHANGE_NOTED : SB_CHANGE_ARRIVED, state);
  return TRUE;
}

/* A removal must be still too, since it may be the start of the whole folder's. */
static gboolean
is_gone (Comparison *c, const SbSeenFile *seen)
{
  if (sb_folder_get_ground (&c->scan->folder, seen->path) != seen->state.ground)
    return c->has_found_any && seen->held != 0 && sb_now () - seen->held > MAX_HELD_S;

  if (c->scan->forgets_none)
    g_hash_table_remove (c->scan->unsettled->files, seen->path);
  return c->scan->is_first || is_still (c, seen->path, &absent);
}

/* Returns whether it has made a change. */
static gboolean
handle_missing (Comparison *c, const SbSeenFile *seen)
{
  if (!is_gone (c, seen))
    return FALSE;

  add_change (c, seen->path, SB_CHANGE_GONE, &absent);
  return TRUE;
}

/* A copy that takes the place of a file that has just left is new. In a copy of the whole folder,
 * every file is born anew and is yet the same. */
static gboolean
is_same (const SbFileState *state, const SbSeenFile *seen)
{
  gboolean is_successor = seen->held != 0 && state->born_ns != seen->state.born_ns &&
                          state->ground == seen->state.ground;

  return state->size == seen->state.size && state->modified_ns == seen->state.modified_ns &&
         !is_successor;
}

static void
compare_seen (const SbSeenFile *seen, gpointer user_data)
{
  Comparison *c = user_data;
  const SbFileState *state = g_hash_table_lookup (c->found, seen->path);

  if (state != NULL && is_same (state, seen))
    {
      g_hash_table_remove (c->scan->unsettled->files, seen->path);
      if (seen->held != 0 || state->ground != seen->state.ground ||
          state->born_ns != seen->state.born_ns)
        add_change (c, seen->path, SB_CHANGE_NOTED, state);
    }
  else if (!(state != NULL ? handle_different (c, seen->path, state) : handle_missing (c, seen)) &&
           seen->held == 0)
    add_change (c, seen->path, SB_CHANGE_HELD, &absent);

  g_hash_table_remove (c->found, seen->path);
}

static gboolean
compare (Comparison *c, SbStore *store, const char *path, GError **error)
{
  g_autoptr (GHashTable) found = sb_folder_read (&c->scan->folder, path);
  GHashTableIter iter;
  gpointer new_path, state;

  c->found = found;
  c->has_found_any = g_hash_table_size (found) > 0;
  if (g_cancellable_set_error_if_cancelled (c->scan->folder.cancellable, error) ||
      !sb_seen_foreach (store, c->scan->watch, path, compare_seen, c, error))
    return FALSE;

  for (g_hash_table_iter_init (&iter, found); g_hash_table_iter_next (&iter, &new_path, &state);)
    handle_different (c, new_path, state);
  return TRUE;
}

static gboolean
is_within_another (GHashTable *paths, const char *path)
{
  g_autofree char *above = g_strdup (path);

  for (char *slash; (slash = strrchr (above, '/')) != NULL;)
    {
      *slash = '\0';
      if (g_hash_table_contains (paths, above))
        return TRUE;
    }

  return FALSE;
}

/* Adds the files that may be still, and those that a download may have stood in for. */
static void
complete_paths (SbScan *scan)
{
  g_autoptr (GPtrArray) more = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer path, value;

  for (g_hash_table_iter_init (&iter, scan->paths); g_hash_table_iter_next (&iter, &path, NULL);)
    for (gboolean is_tagged = FALSE; is_tagged <= TRUE && *(char *) path != '\0'; is_tagged++)
      {
        const char *name = strrchr (path, '/') + 1;
        g_autofree char *final = sb_get_final_name (name, is_tagged);

        if (final != NULL && *final != '\0')
          g_ptr_array_add (
              more, g_strdup_printf ("%.*s%s", (int) (name - (char *) path), (char *) path, final));
      }

  for (g_hash_table_iter_init (&iter, scan->unsettled->files);
       g_hash_table_iter_next (&iter, &path, &value);)
    {
      Unsettled *file = value;

      file->is_overdue = file->still_us <= scan->asked_us;
      if (file->is_overdue)
        g_ptr_array_add (more, g_strdup (path));
    }

  for (guint i = 0; i < more->len; i++)
    g_hash_table_add (scan->paths, more->pdata[i]);
}

static GHashTable *
read_authors (const SbScan *scan)
{
  GHashTable *authors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  SbJson key, task;

  for (SbJsonIter iter = sb_json_iter (sb_json_of (scan->authors));
       sb_json_next (&iter, &key, &task);)
    {
      g_autofree char *path = sb_json_to_string (key);

      if (g_str_has_prefix (path, scan->folder.name))
        g_hash_table_insert (authors, g_strdup (path + strlen (scan->folder.name)),
                             sb_json_to_string (task));
    }

  return authors;
}

static gboolean
compare_all (SbScan *scan, GError **error)
{
  g_autoptr (SbStore) store = sb_timetable_connect (scan->database, error);
  g_autoptr (GHashTable) authors = read_authors (scan);
  Comparison c = { scan, authors };
  gboolean ok = store != NULL;
  GHashTableIter iter;
  gpointer path;

  complete_paths (scan);
  for (g_hash_table_iter_init (&iter, scan->paths);
       ok && g_hash_table_iter_next (&iter, &path, NULL);)
    ok = is_within_another (scan->paths, path) || compare (&c, store, path, error);

  return ok;
}

static gboolean
open_folder (SbScan *scan, GError **error)
{
  g_autofree char *real_path = NULL;

  if (scan->root == NULL)
    return sb_fail_with_errno_for (error, SB_REASON ("share-gone", scan->folder.name), ENOENT,
                                   "%s is not shared.", scan->folder.name);

  real_path = g_strconcat (scan->root, scan->relative, NULL);
  if (g_hash_table_contains (scan->paths, "") &&
      !sb_hints_listen_above (scan->folder.hints, real_path))
    scan->folder.hints_errno = errno;

  return sb_folder_open (&scan->folder, scan->root, scan->relative, error);
}

/* Drops what has settled or vanished. After a failure that is everything, and the next scan of the
 * whole folder starts over. */
static void
sum_up (SbUnsettled *unsettled, gboolean has_failed)
{
  GHashTableIter iter;
  gpointer value;

  unsettled->n_arriving = 0;
  unsettled->still_us = G_MAXINT64;
  for (g_hash_table_iter_init (&iter, unsettled->files);
       g_hash_table_iter_next (&iter, NULL, &value);)
    {
      const Unsettled *file = value;

      if (has_failed || file->is_overdue)
        g_hash_table_iter_remove (&iter);
      else
        {
          unsettled->n_arriving += file->state.size != absent.size;
          unsettled->still_us = MIN (unsettled->still_us, file->still_us);
        }
    }
}

static void
change_clear (gpointer change)
{
  g_free (((SbChange *) change)->path);
  g_free (((SbChange *) change)->author);
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return strcmp (((const SbChange *) a)->path, ((const SbChange *) b)->path);
}

gboolean
sb_scan_run (SbScan *scan, GError **error)
{
  gboolean ok;

  scan->changes = g_array_new (FALSE, FALSE, sizeof (SbChange));
  g_array_set_clear_func (scan->changes, change_clear);
  ok = open_folder (scan, error) && compare_all (scan, error);

  /* An open folder would keep its drive from being unmounted. */
  sb_folder_close (&scan->folder);
  if (!ok && g_hash_table_contains (scan->paths, ""))
    sb_hints_sweep (scan->folder.hints, "");

  sum_up (scan->unsettled, !ok);
  g_array_sort (scan->changes, compare_changes);
  return ok;
}

void
sb_scan_clear (SbScan *scan)
{
  g_clear_pointer (&scan->changes, g_array_unref);
  g_clear_pointer (&scan->paths, g_hash_table_unref);
  g_free (scan->database);
  g_free (scan->root);
  g_free (scan->relative);
  g_free (scan->authors);
  *scan = (SbScan){ NULL };
}

void
sb_unsettled_init (SbUnsettled *unsettled)
{
  *unsettled = (SbUnsettled){ g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free), 0,
                              G_MAXINT64 };
}

void
sb_unsettled_clear (SbUnsettled *unsettled)
{
  g_clear_pointer (&unsettled->files, g_hash_table_unref);
}
