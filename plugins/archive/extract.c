/* SPDX-License-Identifier: MIT */

/* One pass is enough to refuse an archive whole: the host drops the outputs of a call that fails.
 */

#include "archive/methods.h"
#include "archive/names.h"
#include "archive/reader.h"
#include "archive/selection.h"
#include "archive/skipped.h"

/* Making a file costs far more than reading a header. So an archive that turns out to have
 * this many is looked through before more are made, and one past the limit fails early. */
#define ENTRIES_BEFORE_SURVEY 2000

static gboolean
check_name (SbJob *job, const char *name, GError **error)
{
  g_autofree char *shown = NULL;

  if (!sb_name_escapes (name))
    return TRUE;

  shown = sb_excerpt (name);
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s has the entry \"%s\", which would leave the output folder, so nothing "
                  "was extracted.",
                  sb_host->get_string (job->call, "input"), shown);
}

static gboolean
survey (SbJob *job, GError **error)
{
  g_autoptr (SbReader) reader = sb_reader_open (job, FALSE, error);
  const SbEntry *entry;
  gboolean ok = reader != NULL;

  while (ok && (ok = sb_reader_next (reader, &entry, error)) && entry != NULL)
    ok = check_name (job, entry->name, error);

  return ok;
}

static gboolean
make (SbJob *job, SbReader *reader, const SbEntry *entry, GError **error)
{
  g_autofree char *name = g_strconcat (entry->name, entry->is_folder ? "/" : "", NULL);
  sunaba_output *output = sb_host->create_output (job->call, name);

  if (entry->is_folder)
    return TRUE;
  if (!sb_reader_copy (reader, output, error))
    return FALSE;

  /* Reproducible builds date their files 0, which to the host means now. */
  sb_host->close_output (output, entry->has_time ? MAX (entry->modified_ms, 1) : 0);
  return TRUE;
}

gboolean
sb_archive_extract (SbJob *job, GError **error)
{
  g_autoptr (SbReader) reader = sb_reader_open (job, TRUE, error);
  g_autoptr (SbSelection) selection = sb_selection_new (job);
  g_autoptr (GHashTable) files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (SbSkipped) skipped = { NULL };
  guint n_made = 0;
  const SbEntry *entry;
  gboolean ok = reader != NULL;

  while (ok && (ok = sb_reader_next (reader, &entry, error)) && entry != NULL)
    {
      if (!check_name (job, entry->name, error))
        return FALSE;
      if (!sb_selection_match (selection, entry->name))
        continue;

      if (entry->skip_reason != NULL)
        {
          sb_skipped_add (&skipped, entry->name, entry->skip_reason);
          continue;
        }

      if (!entry->is_folder && !g_hash_table_add (files, g_strdup (entry->name)))
        sb_skipped_add (&skipped, entry->name, "replaced by a later entry");
      ok = (++n_made != ENTRIES_BEFORE_SURVEY || survey (job, error)) &&
           make (job, reader, entry, error);
    }

  if (!ok || !sb_selection_check_found (selection, error))
    return FALSE;

  sb_reader_report_format (reader);
  sb_skipped_report (&skipped, job);
  return TRUE;
}
