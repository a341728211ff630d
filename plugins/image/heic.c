/* SPDX-License-Identifier: MIT */

#include "heic.h"

#include <libheif/heif.h>
#include <string.h>

/* The next slower one takes four times as long, for a file of the same size. */
#define PRESET "ultrafast"

typedef struct heif_context Context;
typedef struct heif_encoder Encoder;
typedef struct heif_image Pixels;
typedef struct heif_image_handle Handle;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Context, heif_context_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Encoder, heif_encoder_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pixels, heif_image_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Handle, heif_image_handle_release)

static int
check (struct heif_error error)
{
  if (error.code == heif_error_Ok)
    return 0;

  vips_error ("heic", "%s", error.message);
  return -1;
}

static int
copy_pixels (VipsImage *held, Pixels **pixels)
{
  guint8 *row;
  int stride;

  if (check (heif_image_create (
          held->Xsize, held->Ysize, heif_colorspace_RGB,
          held->Bands == 4 ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB, pixels)) ||
      check (heif_image_add_plane (*pixels, heif_channel_interleaved, held->Xsize, held->Ysize, 8)))
    return -1;

  row = heif_image_get_plane (*pixels, heif_channel_interleaved, &stride);
  for (int y = 0; y < held->Ysize; y++, row += stride)
    memcpy (row, VIPS_IMAGE_ADDR (held, 0, y), VIPS_IMAGE_SIZEOF_LINE (held));
  return 0;
}

static int
add_exif (Context *context, Handle *handle, GBytes *exif)
{
  return exif != NULL &&
         check (heif_context_add_exif_metadata (context, handle, g_bytes_get_data (exif, NULL),
                                                (int) g_bytes_get_size (exif)));
}

static int
add_xmp (Context *context, Handle *handle, VipsImage *held)
{
  const void *xmp;
  gsize length;

  return vips_image_get_typeof (held, VIPS_META_XMP_NAME) != 0 &&
         (vips_image_get_blob (held, VIPS_META_XMP_NAME, &xmp, &length) ||
          check (heif_context_add_XMP_metadata (context, handle, xmp, length)));
}

static struct heif_error
on_write (Context *context, const void *bytes, size_t length, void *target)
{
  return vips_target_write (target, bytes, length) || vips_target_end (target)
             ? (struct heif_error){ heif_error_Encoding_error, 0, "cannot write" }
             : (struct heif_error){ heif_error_Ok, 0, "written" };
}

int
sb_heic_save (VipsImage *image, VipsTarget *target, int quality, GBytes *exif)
{
  g_autoptr (Context) context = heif_context_alloc ();
  g_autoptr (SbImage) held = vips_image_copy_memory (image);
  g_autoptr (Encoder) encoder = NULL;
  g_autoptr (Pixels) pixels = NULL;
  g_autoptr (Handle) handle = NULL;

  if (held == NULL || copy_pixels (held, &pixels) ||
      check (heif_context_get_encoder_for_format (context, heif_compression_HEVC, &encoder)) ||
      check (heif_encoder_set_lossy_quality (encoder, quality)))
    return -1;

  /* Another encoder than x265 has no such parameter, and works without. */
  heif_encoder_set_parameter_string (encoder, "preset", PRESET);

  return check (heif_context_encode_image (context, pixels, encoder, NULL, &handle)) ||
         add_exif (context, handle, exif) || add_xmp (context, handle, held) ||
         check (heif_context_write (context, &(struct heif_writer){ 1, on_write }, target));
}
