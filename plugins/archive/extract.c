/* SPDX-License-Identifier: MIT */

/* One pass is enough to refuse an archive whole: the host drops the outputs of a call that fails.
 */

#include "archive/copies.h"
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

typedef struct
{
  SbJob *job;
  SbReader *reader;
  GHashTable *files; /* the names that have been made */
  SbCopies *copies;
  GPtrArray *programs; /* the names that the archive marks as executable */
  SbSkipped *skipped;
  guint n_made;
} Extraction;

static gboolean
make_file (Extraction *self, const SbEntry *entry, GError **error)
{
  sunaba_output *outputs[2] = { NULL };

  if (!g_hash_table_add (self->files, g_strdup (entry->name)))
    sb_skipped_add (self->skipped, entry->name, "replaced by a later entry");
  if (entry->is_executable)
    g_ptr_array_add (self->programs, g_strdup (entry->name));

  sb_copies_note (self->copies, entry);
  if (entry->original > 0)
    return TRUE;

  outputs[0] = sb_host->create_output (self->job->call, entry->name);
  return sb_reader_copy (self->reader, outputs, error);
}

static gboolean
make (Extraction *self, const SbEntry *entry, GError **error)
{
  g_autofree char *folder = NULL;

  if (++self->n_made == ENTRIES_BEFORE_SURVEY && !survey (self->job, error))
    return FALSE;
  if (!entry->is_folder)
    return make_file (self, entry, error);

  folder = g_strconcat (entry->name, "/", NULL);
  sb_host->create_output (self->job->call, folder);
  return TRUE;
}

static gboolean
make_all (Extraction *self, GError **error)
{
  g_autoptr (SbSelection) selection = sb_selection_new (self->job);
  const SbEntry *entry;

  while (sb_reader_next (self->reader, &entry, error))
    {
      if (entry == NULL)
        return sb_selection_check_found (selection, error);
      if (!check_name (self->job, entry->name, error))
        return FALSE;
      if (!sb_selection_match (selection, entry->name))
        continue;

      if (entry->skip_reason != NULL)
        sb_skipped_add (self->skipped, entry->name, entry->skip_reason);
      else if (!make (self, entry, error))
        return FALSE;
    }

  return FALSE;
}

/* The host makes no file that can be run. Returns a sentence on that, or NULL. */
static char *
report_programs (GPtrArray *programs, GString *data)
{
  if (programs->len == 0)
    return NULL;

  sb_json_open (data, "notExecutable", '[');
  for (guint i = 0; i < programs->len; i++)
    sb_json_add_string (data, NULL, programs->pdata[i]);
  sb_json_close (data, ']');
  return g_strdup_printf ("%u file%s lost the permission to be run: see data.notExecutable.",
                          programs->len, programs->len == 1 ? "" : "s");
}

gboolean
sb_archive_extract (SbJob *job, GError **error)
{
  g_autoptr (SbReader) reader = sb_reader_open (job, TRUE, error);
  g_autoptr (GHashTable) files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (SbCopies) copies = sb_copies_new ();
  g_autoptr (GPtrArray) programs = g_ptr_array_new_with_free_func (g_free);
  g_auto (SbSkipped) skipped = { NULL };
  g_autofree char *note = NULL;
  Extraction self = { job, reader, files, copies, programs, &skipped };

  if (reader == NULL || !make_all (&self, error) || !sb_copies_make (copies, job, error))
    return FALSE;

  sb_reader_report_format (reader);
  sb_reader_note_surplus (reader, &skipped);
  note = report_programs (programs, job->data);
  sb_skipped_report (&skipped, job, note);
  return TRUE;
}
