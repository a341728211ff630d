/* SPDX-License-Identifier: MIT */

/* What libarchive does not check in a ZIP, nor tell of it. */

#pragma once

#include "archive/source.h"

typedef struct
{
  gint64 n_entries; /* some writers keep only its low 16 bits */
  gint64 offset;
  gint64 archive_start; /* over 0 if something was put before the ZIP */
  gint64 archive_end;
} SbZipDirectory;

/* Both members are -1 if the end record is missing. */
SbZipDirectory sb_zip_find_directory (SbSource *source);

/* A name has no checksum, but it is stored twice. */
gboolean sb_zip_names_agree (SbSource *source, SbZipDirectory directory);
