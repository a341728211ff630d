/* SPDX-License-Identifier: MIT */

#pragma once

#include <gst/gst.h>

/* Four bytes that are read in place of the file's own. An @offset of 0 changes nothing. */
typedef struct
{
  goffset offset;
  guint8 bytes[4];
} SbPatch;

/* An element that reads the bytes from @start to @end. It borrows @fd and leaves its position
 * alone, so several pipelines can read one input at once. */
GstElement *sb_file_source_new (int fd, goffset start, goffset end, const SbPatch *patch);
