/* SPDX-License-Identifier: MIT */

#include "archive/methods.h"
#include "archive/reader.h"
#include "archive/selection.h"
#include "archive/skipped.h"
#include "base/bounds.h"

static void
add_entry (GString *out, const SbEntry *entry)
{
  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "name", entry->name);
  sb_json_add_int (out, "size", entry->size);
  if (entry->has_time)
    sb_json_add_time (out, "modified", entry->modified_ms);
  else
    sb_json_add (out, "modified", sb_json_of ("null"));
  sb_json_add_boolean (out, "isDirectory", entry->is_folder);
  sb_json_close (out, '}');
}

/* Some archives do not state a size. A hard link has no content of its own. */
static gboolean
read_if_needed (SbReader *reader, const SbEntry *entry, gboolean verifies, GError **error)
{
  sunaba_output *none = NULL;

  return entry->is_folder || entry->original > 0 || (entry->size >= 0 && !verifies) ||
         sb_reader_copy (reader, &none, error);
}

gboolean
sb_archive_list (SbJob *job, GError **error)
{
  g_autoptr (SbReader) reader = sb_reader_open (job, TRUE, error);
  g_autoptr (SbSelection) selection = sb_selection_new (job);
  g_auto (SbSkipped) skipped = { NULL };
  gboolean verifies = sb_option_is_true (job->options, "verify");
  gboolean is_encrypted = FALSE;
  const SbEntry *entry;
  gboolean ok = reader != NULL;

  sb_json_open (job->data, "entries", '[');
  while (ok && (ok = sb_reader_next (reader, &entry, error)) && entry != NULL)
    {
      is_encrypted |= entry->is_encrypted;
      if (!sb_selection_match (selection, entry->name) || job->data->len > SB_MAX_PAYLOAD_BYTES)
        continue;

      if (entry->skip_reason != NULL)
        sb_skipped_add (&skipped, entry->name, entry->skip_reason);
      else if ((ok = read_if_needed (reader, entry, verifies, error)))
        add_entry (job->data, entry);
    }

  if (!ok || !sb_selection_check_found (selection, error))
    return FALSE;
  if (job->data->len > SB_MAX_PAYLOAD_BYTES)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "The list of %s is over 64 MB. Name some of its folders in entries.",
                    sb_host->get_string (job->call, "input"));

  sb_json_close (job->data, ']');
  sb_reader_report_format (reader);
  sb_json_add_boolean (job->data, "encrypted", is_encrypted);
  sb_json_add_boolean (job->data, "verified", verifies || sb_reader_checks_all (reader));
  sb_reader_note_surplus (reader, &skipped);
  sb_skipped_report (&skipped, job, NULL);
  return TRUE;
}
