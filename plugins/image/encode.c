/* SPDX-License-Identifier: MIT */

/* From a picture's frames to the call's output. */

#include <gmodule.h>
#include <stdio.h>
#include <string.h>

#include "common/picture/place.h"
#include "common/picture/target.h"
#include "heic.h"
#include "metadata.h"
#include "png-save.h"
#include "steps.h"

#define DEFAULT_QUALITY 80
#define DEFAULT_HEIF_QUALITY 50

/* Of 0 to 9. More takes several times as long, to save a few percent. */
#define AVIF_EFFORT 1

/* libtiff reads what it wrote to link a page to the one before, and an output cannot be read. */
static int
encode_tiff_pages (VipsImage *strip, VipsTarget *target)
{
  g_autofree void *bytes = NULL;
  gsize length = 0;

  return vips_tiffsave_buffer (strip, &bytes, &length, "compression",
                               VIPS_FOREIGN_TIFF_COMPRESSION_LZW, NULL) ||
         vips_target_write (target, bytes, length) || vips_target_end (target);
}

static int
encode_heic (VipsImage *strip, VipsTarget *target, int quality)
{
  g_autofree char *path = sb_name_own_file (SB_HEIC_MODULE);
  GModule *module = g_module_open (path, G_MODULE_BIND_LOCAL);
  g_autoptr (GBytes) exif = sb_metadata_pack_exif (strip);
  SbHeicSave *save;

  if (module != NULL && g_module_symbol (module, "sb_heic_save", (gpointer *) &save))
    return save (strip, target, quality, exif);

  vips_error ("heic", "%s", g_module_error ());
  return -1;
}

/* The capture date alone needs no EXIF, since it is in the XMP. */
static int
encode_png (VipsImage *strip, VipsTarget *target)
{
  g_autoptr (GBytes) exif = NULL;

  if (vips_image_get_typeof (strip, VIPS_META_EXIF_NAME) != 0)
    exif = sb_metadata_pack_exif (strip);
  return sb_png_save (strip, target, exif);
}

static int
encode (VipsImage *strip, VipsTarget *target, const SbFormat *format, SbJson options)
{
  gboolean is_heif = format->id == SB_FORMAT_AVIF || format->id == SB_FORMAT_HEIC;
  int quality =
      sb_option_number (options, "quality", is_heif ? DEFAULT_HEIF_QUALITY : DEFAULT_QUALITY);

  switch (format->id)
    {
    case SB_FORMAT_JPEG:
      return vips_jpegsave_target (strip, target, "Q", quality, NULL);
    case SB_FORMAT_WEBP:
      return vips_webpsave_target (strip, target, "Q", quality, "lossless",
                                   sb_option_is_true (options, "lossless"), NULL);
    case SB_FORMAT_GIF:
      return vips_gifsave_target (strip, target, NULL);
    case SB_FORMAT_TIFF:
      if (vips_image_get_page_height (strip) < strip->Ysize)
        return encode_tiff_pages (strip, target);
      return vips_tiffsave_target (strip, target, "compression", VIPS_FOREIGN_TIFF_COMPRESSION_LZW,
                                   NULL);
    case SB_FORMAT_AVIF:
      return vips_heifsave_target (strip, target, "Q", quality, "bitdepth", 8, "effort",
                                   AVIF_EFFORT, "compression", VIPS_FOREIGN_HEIF_COMPRESSION_AV1,
                                   NULL);
    case SB_FORMAT_HEIC:
      return encode_heic (strip, target, quality);
    default:
      return encode_png (strip, target);
    }
}

static gboolean
fit_format (SbPicture *picture, const SbFormat *format, SbJson options, GError **error)
{
  SbColor background;

  if (MAX (picture->width, picture->height) > format->max_side)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "The result would be %d×%d pixels, and %s holds at most %d a side. "
                    "Resize it, or write a PNG.",
                    picture->width, picture->height, format->name, format->max_side);

  if (!sb_format_prepare (format, error) ||
      !sb_option_color (options, "background", &background, error))
    return FALSE;
  if (format->id != SB_FORMAT_JPEG && !sb_option_is_true (options, "flatten"))
    return TRUE;
  return sb_picture_map (picture, sb_pixels_flatten, &background, error);
}

static void
set_timing (VipsImage *strip, const SbPicture *picture)
{
  vips_image_set_int (strip, VIPS_META_PAGE_HEIGHT, picture->height);
  vips_image_set_int (strip, "loop", picture->loop);
  vips_image_set_array_int (strip, "delay", &g_array_index (picture->delays_ms, int, 0),
                            picture->delays_ms->len);
}

static void
describe (const SbPicture *picture, const SbFormat *format, GString *data)
{
  sb_json_add_int (data, "width", picture->width);
  sb_json_add_int (data, "height", picture->height);
  sb_json_add_string (data, "format", format->name);
  sb_json_add_int (data, "frames", picture->frames->len);
  if (picture->remarks->len > 0)
    sb_json_add_string (data, "message", g_strchomp (picture->remarks->str));
}

/* Most of the input is only read while the output is written, so it is the likely cause. */
static gboolean
explain_failure (const SbPicture *picture, const SbFormat *format, GError **error)
{
  const char *log = vips_error_buffer ();

  if (!g_str_has_prefix (log, "heic:") && !g_str_has_prefix (log, "heifsave:"))
    return sb_picture_fail (picture, error);

  return sb_fail (
      error, SB_ERROR_INTERNAL,
      "Cannot write %s (%.*s). Choose another format, or if an encoder is missing, on Debian 13: "
      "sudo apt install libheif-plugin-aomenc libheif-plugin-x265",
      format->name, (int) strcspn (log, "\n"), log);
}

gboolean
sb_picture_save (SbPicture *picture, SbJob *job, const SbFormat *format, GError **error)
{
  g_autofree char *name = sb_name_after (picture->path, format->extension);
  g_autoptr (SbImage) strip = NULL;
  g_autoptr (SbTarget) target = NULL;

  if (!fit_format (picture, format, job->options, error) ||
      (strip = sb_picture_to_strip (picture, error)) == NULL)
    return FALSE;

  sb_metadata_carry (strip, picture->header, format,
                     sb_option_is_true (job->options, "keepMetadata"));
  if (picture->frames->len > 1)
    set_timing (strip, picture);

  target = sb_target_new (job, name);
  if (encode (strip, target, format, job->options) != 0)
    return explain_failure (picture, format, error);

  describe (picture, format, job->data);
  return TRUE;
}
