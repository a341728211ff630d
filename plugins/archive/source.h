/* SPDX-License-Identifier: MIT */

/* An input's bytes, without the compression around them.
 *
 * Left to itself, libarchive stops at a tar's last entry, before the checksum
 * of the stream. So this layer stands apart, and can be read to its end. */

#pragma once

#include "archive/decompressor.h"
#include "base/bounds.h"
#include "common/capability.h"

typedef struct
{
  const char *path;
  int fd;
  gint64 size; /* of the file */
  gint64 modified_ms;
  const char *compression; /* such as "gz", or NULL */
  SbDecompressor *decompressor;

  gint64 position; /* in the content, after the block */
  gint64 data_end; /* after the last byte read that was not zero */
  gsize length;    /* of the block */
  guint8 block[128 * SB_KIB];

  /*< private >*/
  gboolean is_block_unread;
} SbSource;

/* The block holds the start of the content, which the first read gives again. */
SbSource *sb_source_open (SbJob *job, GError **error);
void sb_source_free (SbSource *source);

/* Fills the block. Its length is 0 at the end. */
gboolean sb_source_read (SbSource *source, GError **error);

/* Makes the next read give the same block. */
void sb_source_unread (SbSource *source);

/* As lseek(). Only without compression. */
gint64 sb_source_seek (SbSource *source, gint64 offset, int whence);

/* These look at the file itself, and do not move in it. */

/* Where @mark last starts in the @span bytes before @end, or -1. */
gint64 sb_source_find_last (SbSource *source, gint64 end, gint64 span, const char *mark,
                            gssize mark_length);

/* How many bytes follow @end and the zeros that pad it. */
gint64 sb_source_count_trailing (SbSource *source, gint64 end);

/* A little-endian number of @length bytes, or -1 outside the file. */
gint64 sb_source_number_at (SbSource *source, gint64 offset, gssize length);

/* @mark has at most 8 bytes. */
gboolean sb_source_has_at (SbSource *source, gint64 offset, const char *mark);

void sb_source_report_progress (SbSource *source, SbJob *job);

/* @detail may be NULL. */
gboolean sb_source_fail_damaged (SbSource *source, const char *detail, GError **error);

/* For an input that could not be read: fails if it looks like one part of a split archive. */
gboolean sb_source_check_whole (SbSource *source, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSource, sb_source_free)
