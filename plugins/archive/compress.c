/* SPDX-License-Identifier: MIT */

/* The inputs are walked first, so that what is wrong with them shows before the slow part. */

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive/methods.h"
#include "archive/skipped.h"
#include "archive/writer.h"
#include "base/bounds.h"
#include "base/cleanup.h"

/* Asking for several at once wakes the daemon less often. It is between one and two such steps
 * ahead. */
#define PREFETCH_STEP 24

typedef struct
{
  sunaba_entry entry;
  const char *name; /* the end of the entry's path */
} Item;

typedef struct
{
  SbJob *job;
  char *output_path;
  GStringChunk *paths;
  GArray *items;
  GHashTable *top_names; /* → the path that has the name */
  SbSkipped skipped;
  gint64 total_bytes;
  gint64 done_bytes;

  const char *input; /* that is being walked */
  GError *error;
} Plan;

static void
plan_clear (Plan *plan)
{
  g_free (plan->output_path);
  g_string_chunk_free (plan->paths);
  g_array_unref (plan->items);
  g_hash_table_unref (plan->top_names);
  sb_skipped_clear (&plan->skipped);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Plan, plan_clear)

/* Entries can only collide where the names at their top do. */
static gboolean
claim_name (Plan *plan, const char *name, const char *path)
{
  const char *other = g_hash_table_lookup (plan->top_names, name);

  if (other != NULL)
    return sb_fail (&plan->error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s and %s would both be named \"%s\" in the archive. Rename one, or give "
                    "a folder that holds both.",
                    other, path, name);

  return g_hash_table_insert (plan->top_names, (gpointer) name, (gpointer) path);
}

static bool
on_entry (const sunaba_entry *entry, void *data)
{
  Plan *plan = data;
  const char *slash = strrchr (plan->input, '/');
  const char *path = g_string_chunk_insert (plan->paths, entry->path);
  Item item = { *entry, path + (slash != NULL ? slash + 1 - plan->input : 0) };

  item.entry.path = path;
  if (*item.name == '\0')
    return true;
  if (strchr (item.name, '/') == NULL && !claim_name (plan, item.name, path))
    return false;

  if (entry->type == SUNABA_ENTRY_OTHER)
    sb_skipped_add (&plan->skipped, item.name, "link or device");
  else if (g_strcmp0 (path, plan->output_path) == 0 && !g_str_equal (path, plan->input))
    sb_skipped_add (&plan->skipped, item.name, "the output itself");
  else
    {
      g_array_append_val (plan->items, item);
      plan->total_bytes += entry->size;
    }

  return plan->items->len <= SB_MAX_ENTRIES ||
         sb_fail (&plan->error, SB_ERROR_TOO_LARGE,
                  "The inputs hold over " SB_MAX_ENTRIES_TEXT " files and folders, which is the "
                  "limit. Make several archives.");
}

static gboolean
walk (Plan *plan, GStrv inputs, GError **error)
{
  for (char **input = inputs; *input != NULL; input++)
    {
      plan->input = *input;
      if (!sb_host->walk_input (plan->job->call, *input, on_entry, plan))
        {
          g_propagate_error (error, g_steal_pointer (&plan->error));
          return FALSE;
        }
    }

  return TRUE;
}

static int
open_file (Plan *plan, const char *path, GError **error)
{
  int fd = sb_job_open (plan->job, path, error);

  /* The host lists such a name with U+FFFD for its bad bytes, and no file has that name. */
  if (fd < 0 && g_error_matches (*error, SB_ERRNO, ENOENT) && strstr (path, "\uFFFD") != NULL)
    {
      g_clear_error (error);
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "%s has a name that is not UTF-8. The user can rename it.", path);
    }

  return fd;
}

/* Bytes that a tool gave are a file in memory, which has no name and every permission. */
static gboolean
is_program (const struct stat *st)
{
  return st->st_nlink > 0 && (st->st_mode & S_IXUSR) != 0;
}

static gboolean
add_file (Plan *plan, SbWriter *writer, Item *item, GError **error)
{
  static guint8 block[128 * SB_KIB];
  const char *path = item->entry.path;
  g_autofd int fd = open_file (plan, path, error);
  struct stat st;

  if (fd < 0 || !sb_check_call (fstat (fd, &st), error))
    return FALSE;

  /* A log may have grown since the walk. */
  plan->total_bytes += st.st_size - item->entry.size;
  item->entry.size = st.st_size;
  if (!sb_writer_add (writer, item->name, &item->entry, is_program (&st), error))
    return FALSE;

  for (gint64 left = st.st_size, length; left > 0; left -= length)
    {
      if ((length = read (fd, block, MIN ((gsize) left, sizeof block))) < 0)
        return sb_fail_with_errno (error, errno, "Cannot read %s: %s.", path, g_strerror (errno));
      if (length == 0)
        return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                        "%s shrank while it was read. Try again once nothing writes to it.", path);
      if (!sb_writer_write (writer, block, length, error))
        return FALSE;

      plan->done_bytes += length;
      sb_host->progress (plan->job->call, (double) plan->done_bytes, (double) plan->total_bytes);
    }

  return TRUE;
}

static void
prefetch (Plan *plan, guint first)
{
  for (guint i = first; i < MIN (first + PREFETCH_STEP, plan->items->len); i++)
    {
      const sunaba_entry *entry = &g_array_index (plan->items, Item, i).entry;

      if (entry->type == SUNABA_ENTRY_FILE)
        sb_host->prefetch_input (plan->job->call, entry->path);
    }
}

static gboolean
add_items (Plan *plan, SbWriter *writer, GError **error)
{
  gboolean ok = TRUE;

  prefetch (plan, 0);
  for (guint i = 0; ok && i < plan->items->len; i++)
    {
      Item *item = &g_array_index (plan->items, Item, i);

      if (i % PREFETCH_STEP == 0)
        prefetch (plan, i + PREFETCH_STEP);
      ok = item->entry.type == SUNABA_ENTRY_FILE
               ? add_file (plan, writer, item, error)
               : sb_writer_add (writer, item->name, &item->entry, FALSE, error);
    }

  return ok;
}

gboolean
sb_archive_compress (SbJob *job, GError **error)
{
  g_auto (GStrv) inputs = sb_json_to_strv (sb_json_get (job->options, "inputs"));
  const char *output = sb_host->get_string (job->call, "output");
  const char *stem = inputs[1] == NULL && !g_str_equal (inputs[0], "/") ? inputs[0] : "archive";
  g_autoptr (SbWriter) writer = sb_writer_open (job, stem, error);
  g_auto (Plan) plan = { job, output != NULL ? g_canonicalize_filename (output, "/") : NULL,
                         g_string_chunk_new (64 * SB_KIB),
                         g_array_new (FALSE, FALSE, sizeof (Item)),
                         g_hash_table_new (g_str_hash, g_str_equal) };

  if (writer == NULL || !walk (&plan, inputs, error) || !add_items (&plan, writer, error) ||
      !sb_writer_close (writer, error))
    return FALSE;

  sb_skipped_report (&plan.skipped, job, NULL);
  return TRUE;
}
