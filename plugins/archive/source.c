/* SPDX-License-Identifier: MIT */

#include "archive/source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZIP_END_BYTES 22

/* Most parts show it only by their name. The last of a ZIP has its number in its end record. */
gboolean
sb_source_check_whole (SbSource *source, GError **error)
{
  gint64 end = source->size - ZIP_END_BYTES;

  if (!g_regex_match_simple ("\\.([rz]\\d\\d|part\\d+\\.rar|(7z|zip|tar|gz|bz2|xz|zst)\\.\\d{3})$",
                             source->path, G_REGEX_CASELESS, 0) &&
      !(sb_source_has_at (source, end, "PK\5\6") && sb_source_number_at (source, end + 4, 2) > 0))
    return TRUE;

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s seems to be one part of a split archive, which cannot be read. "
                  "Ask for it as one file.",
                  source->path);
}

gboolean
sb_source_fail_damaged (SbSource *source, const char *detail, GError **error)
{
  g_autofree char *shown = sb_excerpt (detail != NULL ? detail : "it cannot be read to its end");

  if (!sb_source_check_whole (source, error))
    return FALSE;

  /* libzstd's own limit, which bounds the memory that a small file can claim. */
  if (detail != NULL && strstr (detail, "requires too much memory") != NULL)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "%s needs a zstd window of over 128 MB. Ask for it packed with --long=27 "
                    "at most.",
                    source->path);

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s is damaged or cut short (%s). Get a new copy of it.", source->path,
                  g_strstrip (shown));
}

static gboolean
open_compression (SbSource *source, GError **error)
{
  if ((source->decompressor = sb_decompressor_new (source->fd)) == NULL)
    return TRUE;

  source->compression = sb_decompressor_get_name (source->decompressor);
  return sb_decompressor_is_supported (source->decompressor) ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s is a .%s file, and this system's libarchive was built without that format.",
                  source->path, source->compression);
}

SbSource *
sb_source_open (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = g_new0 (SbSource, 1);
  struct stat st;

  source->path = sb_host->get_string (job->call, "input");
  if ((source->fd = sb_job_open (job, source->path, error)) < 0 ||
      !sb_check_call (fstat (source->fd, &st), error) || !open_compression (source, error) ||
      !sb_source_read (source, error))
    return NULL;

  source->size = st.st_size;
  source->modified_ms = st.st_mtim.tv_sec * 1000 + st.st_mtim.tv_nsec / 1000000;
  sb_source_unread (source);
  return g_steal_pointer (&source);
}

void
sb_source_free (SbSource *source)
{
  g_clear_pointer (&source->decompressor, sb_decompressor_free);
  if (source->fd >= 0)
    close (source->fd);
  g_free (source);
}

static gssize
read_block (SbSource *source, const char **problem)
{
  gssize length;

  if (source->decompressor != NULL)
    return sb_decompressor_read (source->decompressor, source->block, sizeof source->block,
                                 problem);

  length = read (source->fd, source->block, sizeof source->block);
  *problem = length < 0 ? g_strerror (errno) : NULL;
  return length;
}

gboolean
sb_source_read (SbSource *source, GError **error)
{
  const char *problem = NULL;
  gssize length;

  if (source->is_block_unread)
    {
      source->is_block_unread = FALSE;
      return TRUE;
    }

  if ((length = read_block (source, &problem)) < 0)
    return sb_source_fail_damaged (source, problem, error);

  source->length = length;
  while (length > 0 && source->block[length - 1] == 0)
    length--;
  if (length > 0)
    source->data_end = MAX (source->data_end, source->position + length);

  source->position += (gint64) source->length;
  return TRUE;
}

void
sb_source_unread (SbSource *source)
{
  source->is_block_unread = TRUE;
}

gint64
sb_source_seek (SbSource *source, gint64 offset, int whence)
{
  gint64 position = lseek (source->fd, offset, whence);

  if (position >= 0)
    {
      source->position = position;
      source->is_block_unread = FALSE;
    }

  return position;
}

void
sb_source_report_progress (SbSource *source, SbJob *job)
{
  sb_host->progress (job->call, (double) lseek (source->fd, 0, SEEK_CUR), (double) source->size);
}

gint64
sb_source_find_last (SbSource *source, gint64 end, gint64 span, const char *mark,
                     gssize mark_length)
{
  gint64 start = MAX (end - span, 0);
  g_autofree char *tail = g_malloc (span);

  for (gssize at = pread (source->fd, tail, span, start) - mark_length; at >= 0; at--)
    if (memcmp (tail + at, mark, mark_length) == 0)
      return start + at;

  return -1;
}

gint64
sb_source_count_trailing (SbSource *source, gint64 end)
{
  guint8 bytes[16 * SB_KIB];

  for (gssize n; (n = pread (source->fd, bytes, sizeof bytes, end)) > 0; end += n)
    for (gssize i = 0; i < n; i++)
      if (bytes[i] != 0)
        return source->size - end - i;

  return 0;
}

gint64
sb_source_number_at (SbSource *source, gint64 offset, gssize length)
{
  guint64 number = 0;

  if (pread (source->fd, &number, length, offset) != length)
    return -1;

  return (gint64) MIN (GUINT64_FROM_LE (number), G_MAXINT64 / 2);
}

gboolean
sb_source_has_at (SbSource *source, gint64 offset, const char *mark)
{
  char found[8];
  gssize length = pread (source->fd, found, sizeof found, offset);

  return length >= (gssize) strlen (mark) && memcmp (found, mark, strlen (mark)) == 0;
}
