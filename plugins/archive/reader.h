/* SPDX-License-Identifier: MIT */

/* The entries of a call's input, in order. A lone compressed file has one. */

#pragma once

#include "archive/skipped.h"
#include "common/capability.h"

typedef struct SbReader SbReader;

typedef struct
{
  char *name;              /* tidy UTF-8, which may still lead anywhere */
  const char *skip_reason; /* NULL for a file or a folder */
  gboolean is_folder;
  gboolean is_encrypted;
  gboolean is_executable;
  gboolean has_time;
  gint64 modified_ms;
  gint64 size;  /* -1 until it is read, if the archive does not say */
  int number;   /* from 1 */
  int original; /* for a hard link, the number of the entry with its content; otherwise 0 */
} SbEntry;

SbReader *sb_reader_open (SbJob *job, gboolean reports_progress, GError **error);
void sb_reader_free (SbReader *reader);

/* Sets @entry, which lives until the next call, or NULL once the archive has proved whole. */
gboolean sb_reader_next (SbReader *reader, const SbEntry **entry, GError **error);

/* Reads the current entry's content into each of @outputs, which end with NULL, and closes them.
 * With none, it only checks and measures the content. */
gboolean sb_reader_copy (SbReader *reader, sunaba_output *const *outputs, GError **error);

/* Whether reading to the end checks all content, also that of entries that were not copied. */
gboolean sb_reader_checks_all (SbReader *reader);

/* After the last entry: adds what the file holds beside the archive, if anything. */
void sb_reader_note_surplus (SbReader *reader, SbSkipped *skipped);

/* Adds "format" to the result. */
void sb_reader_report_format (SbReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbReader, sb_reader_free)
