/* SPDX-License-Identifier: MIT */

/* What a reader knows of its file, for those that read its entries and its end. */

#include "archive/reader-private.h"

int
sb_reader_get_family (SbReader *reader)
{
  int family = archive_format (reader->archive) & ARCHIVE_FORMAT_BASE_MASK;

  return family == ARCHIVE_FORMAT_RAR_V5 ? ARCHIVE_FORMAT_RAR : family;
}

void
sb_reader_report_progress (SbReader *reader)
{
  if (reader->reports_progress)
    sb_source_report_progress (reader->source, reader->job);
}

gboolean
sb_reader_read_source (SbReader *reader, GError **error)
{
  /* Other inputs are read out of order. */
  if (reader->source->compression != NULL)
    sb_reader_report_progress (reader);

  return sb_source_read (reader->source, error);
}
