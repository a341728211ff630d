/* SPDX-License-Identifier: MIT */

#include "common/picture/png.h"

#include <string.h>
#include <zlib.h>

#include "common/picture/numbers.h"

/* Its length and type, and its checksum. */
#define HEAD_BYTES 8
#define FRAMING_BYTES 12

/* libvips wants EXIF as a JPEG has it. */
#define EXIF_PREFIX "Exif\0"

SbChunk
sb_png_start (const guchar *file, gsize length)
{
  return (SbChunk){ file, length, SB_PNG_SIGNATURE_BYTES };
}

SbChunk
sb_png_start_source (VipsSource *source)
{
  gsize length = 0;
  const guchar *file = vips_source_map (source, &length);

  return sb_png_start (file, file != NULL ? length : 0);
}

gboolean
sb_png_next (SbChunk *chunk)
{
  const guchar *head;

  if (chunk->next + FRAMING_BYTES > chunk->file_length || g_str_equal (chunk->type, "IEND"))
    return FALSE;

  head = chunk->file + chunk->next;
  memcpy (chunk->type, head + 4, 4);
  chunk->data = head + HEAD_BYTES;
  chunk->length = sb_read_big_endian (head, 4);
  chunk->next += FRAMING_BYTES + chunk->length;
  return chunk->next <= chunk->file_length;
}

gboolean
sb_png_find (SbChunk *chunk, const char *type)
{
  while (sb_png_next (chunk))
    if (g_str_equal (chunk->type, type))
      return TRUE;
  return FALSE;
}

void
sb_png_append (GByteArray *png, const char *type, const guchar *data, gsize length)
{
  guint32 number = GUINT32_TO_BE (length);

  g_byte_array_append (png, (guchar *) &number, 4);
  g_byte_array_append (png, (const guchar *) type, 4);
  g_byte_array_append (png, data, length);
  number = crc32_z (0, png->data + png->len - length - 4, length + 4);
  number = GUINT32_TO_BE (number);
  g_byte_array_append (png, (guchar *) &number, 4);
}

void
sb_png_read_exif (VipsSource *source, VipsImage *image)
{
  SbChunk chunk = sb_png_start_source (source);
  g_autoptr (GByteArray) exif = g_byte_array_new ();

  if (vips_image_get_typeof (image, VIPS_META_EXIF_NAME) != 0 || !sb_png_find (&chunk, "eXIf"))
    return;

  g_byte_array_append (exif, (const guchar *) EXIF_PREFIX, sizeof EXIF_PREFIX);
  g_byte_array_append (exif, chunk.data, chunk.length);
  vips_image_set_blob_copy (image, VIPS_META_EXIF_NAME, exif->data, exif->len);
}
