/* SPDX-License-Identifier: MIT */

#include "document/image-end.h"

#include <string.h>

/* A JPEG's end follows its last scan, and not only that of
 * its thumbnail. */
gboolean
sb_image_has_end (GBytes *bytes, const char *type)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  gsize at = 2;

  if (g_str_equal (type, "png"))
    return memmem (data, size, "IEND", 4) != NULL;
  if (!g_str_equal (type, "jpeg"))
    return TRUE;

  while (at + 4 <= size && data[at] == 0xff && data[at + 1] != 0xda)
    at += data[at + 1] == 0xff ? 1 : 2 + (data[at + 2] << 8 | data[at + 3]);
  return at < size && memmem (data + at, size - at, "\xff\xd9", 2) != NULL;
}
