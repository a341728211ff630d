/* SPDX-License-Identifier: MIT */

#include "common/picture/gif.h"

#define SCREEN_BYTES 13
#define FRAME_HEADER_BYTES 10

static gsize
get_palette_bytes (guchar flags)
{
  return flags & 0x80 ? (gsize) 6 << (flags & 7) : 0;
}

gboolean
sb_gif_is_truncated (VipsSource *source)
{
  gsize length = 0;
  const guchar *bytes = vips_source_map (source, &length);
  gsize at;

  if (bytes == NULL || length < SCREEN_BYTES)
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
