/* SPDX-License-Identifier: MIT */

#include "common/picture/ending.h"

#include <string.h>

#include "common/picture/heif.h"
#include "common/picture/numbers.h"
#include "common/picture/png.h"

#define SCREEN_BYTES 13
#define FRAME_HEADER_BYTES 10

static gsize
get_palette_bytes (guchar flags)
{
  return flags & 0x80 ? (gsize) 6 << (flags & 7) : 0;
}

static gboolean
is_gif_truncated (const guchar *bytes, gsize length)
{
  gsize at;

  if (length < SCREEN_BYTES)
    return TRUE;

  at = SCREEN_BYTES + get_palette_bytes (bytes[10]);
  while (at < length && (bytes[at] == '!' || bytes[at] == ','))
    {
      if (bytes[at] == '!')
        at += 2;
      else if (at + FRAME_HEADER_BYTES < length)
        at += FRAME_HEADER_BYTES + get_palette_bytes (bytes[at + FRAME_HEADER_BYTES - 1]) + 1;
      else
        return TRUE;

      /* A block's data is in pieces that each start with their length, up to an empty one. */
      while (at < length && bytes[at] != 0)
        at += bytes[at] + 1;
      at++;
    }

  return at > length;
}

/* The mark of the end has to follow the first scan, since a thumbnail has one too. */
static gboolean
is_jpeg_truncated (const guchar *bytes, gsize length)
{
  gsize at = 2;

  while (at + 4 <= length && bytes[at] == 0xff && bytes[at + 1] != 0xda)
    at += bytes[at + 1] == 0xff ? 1 : 2 + sb_read_big_endian (bytes + at + 2, 2);
  return at >= length || memmem (bytes + at, length - at, "\xff\xd9", 2) == NULL;
}

static gboolean
is_png_truncated (const guchar *bytes, gsize length)
{
  SbChunk chunk = sb_png_start (bytes, length);

  return !sb_png_find (&chunk, "IEND");
}

gboolean
sb_is_truncated (VipsSource *source, const SbFormat *format)
{
  gsize length = 0;
  const guchar *bytes = vips_source_map (source, &length);

  if (bytes == NULL)
    return TRUE;

  switch (format->id)
    {
    case SB_FORMAT_GIF:
      return is_gif_truncated (bytes, length);
    case SB_FORMAT_JPEG:
      return is_jpeg_truncated (bytes, length);
    case SB_FORMAT_PNG:
      return is_png_truncated (bytes, length);
    case SB_FORMAT_WEBP:
      return length < 8 || sb_read_little_endian (bytes + 4, 4) > length - 8;
    case SB_FORMAT_AVIF:
    case SB_FORMAT_HEIC:
      return sb_heif_is_truncated (bytes, length);
    default:
      return FALSE;
    }
}
