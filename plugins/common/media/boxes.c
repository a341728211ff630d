/* SPDX-License-Identifier: MIT */

#include "common/media/boxes.h"

#include <gst/gst.h>
#include <string.h>

#define HEADER_BYTES 8

guint64
sb_box_read_size (const guint8 header[SB_BOX_MAX_HEADER_BYTES])
{
  guint32 size = GST_READ_UINT32_BE (header);

  return size == 1 ? GST_READ_UINT64_BE (header + HEADER_BYTES) : size;
}

SbBox
sb_box_next (SbBox *rest, const char *type)
{
  while (rest->size >= HEADER_BYTES)
    {
      guint8 *header = rest->data;
      gsize size = GST_READ_UINT32_BE (header);

      if (size < HEADER_BYTES || size > rest->size)
        break;

      *rest = (SbBox){ header + size, rest->size - size };
      if (memcmp (header + 4, type, 4) == 0)
        return (SbBox){ header + HEADER_BYTES, size - HEADER_BYTES };
    }

  return (SbBox){ NULL };
}

SbBox
sb_box_find (SbBox parent, const char *path)
{
  SbBox box = sb_box_next (&parent, path);

  return path[4] == '/' ? sb_box_find (box, path + 5) : box;
}
