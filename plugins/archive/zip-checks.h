/* SPDX-License-Identifier: MIT */

/* What libarchive does not check in a ZIP, nor tell of it. */

#pragma once

#include "archive/source.h"

#define SB_ZIP_STORED 0
#define SB_ZIP_DEFLATED 8
#define SB_ZIP_EXTRA_ZIP64 1

typedef struct
{
  gint64 n_entries; /* some writers keep only its low 16 bits */
  gint64 offset;
  gint64 archive_start; /* over 0 if something was put before the ZIP */
  gint64 archive_end;
} SbZipDirectory;

/* An entry, as the central directory has it. */
typedef struct
{
  gint64 offset; /* of its local header, in the file */
  gint64 size;
  gint64 packed_size;
  guint32 crc;
  guint16 method;
} SbZipMember;

/* Both members are -1 if the end record is missing. */
SbZipDirectory sb_zip_find_directory (SbSource *source);

/* Returns: (element-type SbZipMember): as many as can be read. */
GArray *sb_zip_list_members (SbSource *source, SbZipDirectory directory);

/* Where the data of @member starts, or -1 if its local header is missing or has another method. */
gint64 sb_zip_find_data (SbSource *source, const SbZipMember *member);

/* A name has no checksum, but it is stored twice. */
gboolean sb_zip_names_agree (SbSource *source, SbZipDirectory directory);
