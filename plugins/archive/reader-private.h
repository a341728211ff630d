/* SPDX-License-Identifier: MIT */

#pragma once

#include <archive.h>

#include "archive/links.h"
#include "archive/reader.h"
#include "archive/source.h"
#include "archive/zip-content.h"

#define SB_TAR_BLOCK_BYTES 512

struct SbReader
{
  SbJob *job;
  gboolean reports_progress;
  const char *password;
  const char *encoding;

  SbSource *source;
  GError *source_error;
  struct archive *archive; /* NULL for a lone compressed file */
  struct archive_entry *header;
  SbEntry entry;
  gint64 n_read;
  SbZipDirectory directory;
  SbZipContent *zip_content; /* NULL until an entry needs it */
  SbLinks *links;
  gint64 end; /* in the file, once a ZIP, 7z or RAR has been read; otherwise 0 */
};

void sb_reader_report_progress (SbReader *reader);

/* sb_source_read(), with progress. */
gboolean sb_reader_read_source (SbReader *reader, GError **error);

/* For when libarchive has no more entries: fails unless the archive is whole. */
gboolean sb_reader_check_end (SbReader *reader, GError **error);

/* ARCHIVE_FORMAT_TAR, _ZIP, _7ZIP or _RAR. */
int sb_reader_get_family (SbReader *reader);

/* Whether libarchive's last message has @words. It has one code for all that is wrong with a file.
 */
gboolean sb_reader_says (SbReader *reader, const char *words);

/* These set @error and return FALSE. The first explains libarchive's last error. */
gboolean sb_reader_fail (SbReader *reader, GError **error);
gboolean sb_reader_fail_cannot_decrypt (SbReader *reader, GError **error);
gboolean sb_reader_fail_names (SbReader *reader, GError **error);
gboolean sb_reader_fail_too_many (SbReader *reader, GError **error);
gboolean sb_reader_fail_unknown (SbReader *reader, GError **error);

/* The message is the input's path, then @predicate. */
gboolean sb_reader_refuse (SbReader *reader, const char *predicate, GError **error);
