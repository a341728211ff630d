/* SPDX-License-Identifier: MIT */

/* Reads a ZIP's stored and deflated entries with ISA-L, which inflates and checks them several
 * times as fast as the zlib in libarchive. */

#pragma once

#include "archive/zip-checks.h"

typedef struct SbZipContent SbZipContent;

/* @position is how far the file has been read. */
typedef void (*SbZipBlockFunc) (const void *bytes, gsize length, gint64 offset, gint64 position,
                                gpointer user_data);

/* Borrows @source, and does not move in it. */
SbZipContent *sb_zip_content_new (SbSource *source, SbZipDirectory directory);
void sb_zip_content_free (SbZipContent *content);

/* Gives @func the entry whose data starts at @start, up to its @size. Returns FALSE, perhaps after
 * some blocks, if the entry is of another kind or anything is wrong with it. */
gboolean sb_zip_content_read (SbZipContent *content, gint64 start, gint64 size, SbZipBlockFunc func,
                              gpointer user_data);
