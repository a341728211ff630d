/* SPDX-License-Identifier: MIT */

#include "common/picture/codec.h"

#include <string.h>

#include "common/picture/effort.h"
#include "common/picture/numbers.h"
#include "common/picture/picture.h"
#include "common/picture/tiff-page.h"

#define MM_PER_INCH 25.4
#define RIFF_HEADER_BYTES 12

static gboolean
start (GError **error)
{
  if (!sb_formats_init (error))
    return FALSE;

  sb_effort_reset ();
  return TRUE;
}

static SbPicture *
open_file (const SbPictureFile *file, GError **error)
{
  gsize length;
  const void *data = g_bytes_get_data (file->bytes, &length);
  g_autoptr (SbStream) source = sb_tiff_page_open (file->bytes, file->page);

  if (source != NULL)
    return sb_picture_new (source, file->name, 0, error);

  source = vips_source_new_from_memory (length > 0 ? data : "", length);
  return sb_picture_new (source, file->name, (int) file->page, error);
}

/* A chunk's name tells how the pixels are compressed. */
static gboolean
is_lossy_webp (GBytes *bytes)
{
  gsize length;
  const guchar *data = g_bytes_get_data (bytes, &length);

  for (gsize at = RIFF_HEADER_BYTES; at + 8 <= length;
       at += 8 + VIPS_ROUND_UP ((gsize) sb_read_little_endian (data + at + 4, 4), 2))
    if (memcmp (data + at, "VP8 ", 4) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
inspect (const SbPictureFile *file, SbPictureFacts *facts, GError **error)
{
  g_autoptr (SbPicture) picture = open_file (file, error);
  gboolean is_turned, has_pages;
  VipsImage *header;
  SbFormatId id;

  if (picture == NULL)
    return FALSE;

  header = picture->header;
  id = picture->format->id;
  is_turned = vips_image_get_orientation_swap (header);
  has_pages = sb_picture_has_pages (picture);
  *facts = (SbPictureFacts){
    .width = picture->width,
    .height = picture->height,
    .x_dpi = (is_turned ? header->Yres : header->Xres) * MM_PER_INCH,
    .y_dpi = (is_turned ? header->Xres : header->Yres) * MM_PER_INCH,
    .orientation = vips_image_get_orientation (header),
    .n_pages = has_pages ? picture->n_stored_frames : 1,
    .n_frames = has_pages ? 1 : picture->n_stored_frames,
    .is_lossy = id == SB_FORMAT_JPEG || id == SB_FORMAT_AVIF || id == SB_FORMAT_HEIC ||
                (id == SB_FORMAT_WEBP && is_lossy_webp (file->bytes)),
    .is_drawing = id == SB_FORMAT_SVG,
  };
  return TRUE;
}

static gboolean
decode (const SbPictureFile *file, SbPixels *pixels, GError **error)
{
  g_autoptr (SbPicture) picture = open_file (file, error);
  VipsImage *frame;

  if (picture == NULL || !sb_picture_scale (picture, pixels->width, pixels->height, error) ||
      !sb_picture_decode (picture, error))
    return FALSE;

  frame = picture->frames->pdata[0];
  *pixels = (SbPixels){ vips_image_write_to_memory (frame, NULL), frame->Xsize, frame->Ysize,
                        frame->Bands, frame->Xsize * frame->Bands };
  return pixels->data != NULL || sb_picture_fail (picture, error);
}

/* Borrows the data, unless its rows are padded. */
static VipsImage *
wrap (const SbPixels *pixels)
{
  gsize row_bytes = (gsize) pixels->width * pixels->n_bands;
  gsize length = row_bytes * pixels->height;
  guint8 *packed = NULL;
  VipsImage *image;

  if (row_bytes != (gsize) pixels->stride)
    {
      packed = g_malloc (length);
      for (gsize y = 0; y < (gsize) pixels->height; y++)
        memcpy (packed + y * row_bytes, pixels->data + y * pixels->stride, row_bytes);
    }

  image = vips_image_new_from_memory (packed != NULL ? packed : pixels->data, length, pixels->width,
                                      pixels->height, pixels->n_bands, VIPS_FORMAT_UCHAR);
  g_object_set_data_full (G_OBJECT (image), "pixels", packed, g_free);
  image->Type = VIPS_INTERPRETATION_sRGB;
  return image;
}

static GBytes *
encode (const SbPixels *pixels, int quality, double dpi, GError **error)
{
  g_autoptr (SbImage) image = wrap (pixels);
  void *data;
  gsize length;

  image->Xres = image->Yres = dpi / MM_PER_INCH;
  if ((quality > 0 ? vips_jpegsave_buffer (image, &data, &length, "Q", quality, "subsample_mode",
                                           VIPS_FOREIGN_SUBSAMPLE_ON, NULL)
                   : vips_pngsave_buffer (image, &data, &length, NULL)) == 0)
    return g_bytes_new_take (data, length);

  sb_fail (error, SB_ERROR_TOO_LARGE, "Cannot save a picture of %d × %d pixels. Make it smaller.",
           pixels->width, pixels->height);
  return NULL;
}

const SbCodec sb_codec = { start, inspect, decode, encode };
