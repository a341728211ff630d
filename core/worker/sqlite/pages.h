/* SPDX-License-Identifier: MIT */

/* Bytes that were written and are held in memory, over those of a file or over nothing.
 * Functions return SQLite's result codes. */

#pragma once

#include <glib.h>

/* Fills all of @into. */
typedef int (*SbReadFunc) (gpointer user_data, gint64 position, guint8 *into, gsize length);

typedef struct
{
  GPtrArray *written; /* by page number; NULL for a page that was not */
  gsize page_bytes;
  gint64 size;
  gint64 base_size; /* how much of the file below still shows */
  SbReadFunc read_base;
  gpointer user_data;
} SbPages;

/* Drops what was written. @pages may be zeroed, or have been used. */
void sb_pages_reset (SbPages *pages, gsize page_bytes, gint64 base_size);
void sb_pages_clear (SbPages *pages);

int sb_pages_read (SbPages *pages, gint64 position, guint8 *into, gsize length);
int sb_pages_write (SbPages *pages, gint64 position, const guint8 *data, gsize length);
void sb_pages_truncate (SbPages *pages, gint64 size);
