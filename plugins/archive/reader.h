/* SPDX-License-Identifier: MIT */

/* The entries of a call's input, in order. A lone compressed file has one. */

#pragma once

#include "common/capability.h"

typedef struct SbReader SbReader;

typedef struct
{
  char *name;              /* tidy UTF-8, which may still lead anywhere */
  const char *skip_reason; /* NULL for a file or a folder */
  gboolean is_folder;
  gboolean is_encrypted;
  gboolean has_time;
  gint64 modified_ms;
  gint64 size; /* -1 until it is read, if the archive does not say */
} SbEntry;

SbReader *sb_reader_open (SbJob *job, gboolean reports_progress, GError **error);
void sb_reader_free (SbReader *reader);

/* Sets @entry, which lives until the next call, or NULL once the archive has proved whole. */
gboolean sb_reader_next (SbReader *reader, const SbEntry **entry, GError **error);

/* Reads the current entry's content into @output, or with NULL, only measures it. */
gboolean sb_reader_copy (SbReader *reader, sunaba_output *output, GError **error);

/* Adds "format" to the result. */
void sb_reader_report_format (SbReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbReader, sb_reader_free)
