/* SPDX-License-Identifier: MIT */

/* From a file to a picture's frames. */

#include "common/picture/apng.h"
#include "common/picture/bmp.h"
#include "common/picture/effort.h"
#include "common/picture/ending.h"
#include "common/picture/heif.h"
#include "common/picture/jpeg.h"
#include "common/picture/picture.h"
#include "common/picture/png.h"

#define DEFAULT_DELAY_MS 100

/* A decoder shrinks crudely, so it leaves at least this factor to a proper filter. */
#define FILTERED_SHRINK 1.25

/* Without these, libvips makes up the missing part of a file. */
#define STRICT_STREAM "access", VIPS_ACCESS_SEQUENTIAL, "fail_on", VIPS_FAIL_ON_TRUNCATED

static int
get_jpeg_shrink (double shrink)
{
  int factor = 8;

  while (factor > 1 && shrink / factor < FILTERED_SHRINK)
    factor /= 2;
  return factor;
}

static gboolean
is_heif (const SbPicture *picture)
{
  return picture->format->id == SB_FORMAT_AVIF || picture->format->id == SB_FORMAT_HEIC;
}

gboolean
sb_picture_has_pages (const SbPicture *picture)
{
  return picture->format->id == SB_FORMAT_TIFF || (is_heif (picture) && !picture->is_sequence);
}

/* Gives @n_frames frames, one below the other. If the format allows, they come
 * smaller by up to the factor @shrink. */
static int
load (const SbPicture *picture, VipsImage **out, int n_frames, double shrink)
{
  const char *loader = picture->format->loader;
  VipsSource *source = picture->source;

  if (n_frames > 1)
    return vips_call (loader, source, out, STRICT_STREAM, "n", n_frames, NULL);
  if (picture->page > 0 && sb_picture_has_pages (picture))
    return vips_call (loader, source, out, STRICT_STREAM, "page", picture->page - 1, NULL);

  switch (picture->format->id)
    {
    case SB_FORMAT_JPEG:
      if (shrink > 1 &&
          (*out = sb_jpeg_load_small (source, picture->header, get_jpeg_shrink (shrink))) != NULL)
        return 0;
      return vips_call (loader, source, out, STRICT_STREAM, "shrink", get_jpeg_shrink (shrink),
                        NULL);
    case SB_FORMAT_WEBP:
      return vips_call (loader, source, out, STRICT_STREAM, "scale", MIN (1, 2 / shrink), NULL);
    case SB_FORMAT_SVG:
      /* Read from a stream, it has no address, and so librsvg follows no link to a file. */
      return vips_call (loader, source, out, STRICT_STREAM, "scale", 1 / shrink, NULL);
    case SB_FORMAT_BMP:
      return sb_bmp_load (source, out);
    default:
      return vips_call (loader, source, out, STRICT_STREAM, NULL);
    }
}

static gboolean
check_stored_size (const SbPicture *picture, int width, int height, int n_frames, GError **error)
{
  g_autofree char *subject = g_strconcat (picture->path, " is", NULL);

  return sb_check_size (subject, width, height, n_frames, error);
}

/* Adds to the header what libvips does not read. */
static void
complete_header (SbPicture *picture)
{
  if (picture->format->id == SB_FORMAT_PNG)
    {
      sb_png_read_exif (picture->source, picture->header);
      sb_apng_read_timing (picture->source, picture->header);
    }

  picture->n_stored_frames = vips_image_get_n_pages (picture->header);
  if (is_heif (picture))
    {
      int n_frames = sb_heif_count_frames (picture->source);

      picture->is_sequence = n_frames > 1;
      if (picture->is_sequence)
        picture->n_stored_frames = n_frames;

      /* A profile is more exact, but cannot describe HDR. */
      picture->nclx = sb_heif_read_nclx (picture->source);
      if (sb_nclx_is_hdr (&picture->nclx))
        vips_image_remove (picture->header, VIPS_META_ICC_NAME);
      else if (vips_image_get_typeof (picture->header, VIPS_META_ICC_NAME) != 0)
        picture->nclx = (SbNclx){ 0 };
    }
}

static gboolean
read_header (SbPicture *picture, GError **error)
{
  VipsRect size = { 0 };
  gboolean is_turned;

  /* A BMP is decoded as it is opened, so its size is checked before. */
  if (picture->format->id == SB_FORMAT_BMP && sb_bmp_measure (picture->source, &size) != 0)
    return sb_picture_fail (picture, error);
  if (!check_stored_size (picture, size.width, size.height, 1, error))
    return FALSE;

  /* Only in a GIF does libvips take a cut for the end. */
  if ((picture->format->id == SB_FORMAT_GIF &&
       sb_is_truncated (picture->source, picture->format)) ||
      load (picture, &picture->header, 1, 1) != 0 || picture->header == NULL)
    return sb_picture_fail (picture, error);

  complete_header (picture);
  is_turned = vips_image_get_orientation_swap (picture->header);
  picture->width = is_turned ? picture->header->Ysize : picture->header->Xsize;
  picture->height = is_turned ? picture->header->Xsize : picture->header->Ysize;
  return TRUE;
}

/* Pages may differ in size, and are then no frames. */
static int
count_frames (const SbPicture *picture)
{
  g_autoptr (SbImage) all = NULL;

  if (picture->is_sequence || picture->n_stored_frames == 1)
    return 1;
  if (!sb_picture_has_pages (picture) || load (picture, &all, picture->n_stored_frames, 1) == 0)
    return picture->n_stored_frames;

  vips_error_clear ();
  return 1;
}

static void
read_timing (SbPicture *picture, int n_frames)
{
  int *delays_ms = NULL;
  int n_delays = 0;

  if (vips_image_get_typeof (picture->header, "delay") != 0)
    vips_image_get_array_int (picture->header, "delay", &delays_ms, &n_delays);
  if (vips_image_get_typeof (picture->header, "loop") != 0)
    vips_image_get_int (picture->header, "loop", &picture->loop);

  g_array_set_size (picture->delays_ms, 0);
  for (int i = 0; i < n_frames; i++)
    g_array_append_vals (picture->delays_ms,
                         &(int){ i < n_delays ? delays_ms[i] : DEFAULT_DELAY_MS }, 1);
}

SbPicture *
sb_picture_new (VipsSource *source, const char *path, int page, GError **error)
{
  g_autoptr (SbPicture) picture = g_new0 (SbPicture, 1);

  picture->path = g_strdup (path);
  picture->source = g_object_ref (source);
  picture->page = page;
  picture->remarks = g_string_new (NULL);
  picture->delays_ms = g_array_new (FALSE, FALSE, sizeof (int));
  picture->format = sb_format_detect (source, path, error);
  vips_error_clear ();
  if (picture->format == NULL || !read_header (picture, error) ||
      !check_stored_size (picture, picture->width, picture->height, 1, error))
    return NULL;

  read_timing (picture, 1);
  return g_steal_pointer (&picture);
}

gboolean
sb_picture_want_frames (SbPicture *picture, GError **error)
{
  int n_frames = count_frames (picture);

  if (!check_stored_size (picture, picture->width, picture->height, n_frames, error))
    return FALSE;

  picture->wants_frames = TRUE;
  read_timing (picture, n_frames);
  return TRUE;
}

/* Colours are converted after scaling, when there are fewer, unless scaling needs it. */
static int
develop (const SbPicture *picture, VipsImage *in, VipsImage **out, const VipsRect *size)
{
  g_autoptr (SbImage) between = NULL;

  if (sb_nclx_differs_from_srgb (&picture->nclx))
    return sb_nclx_to_srgb (in, &between, &picture->nclx) ||
           sb_pixels_scale (between, out, size->width, size->height);
  if (in->BandFmt == VIPS_FORMAT_UCHAR && in->Coding == VIPS_CODING_NONE)
    return sb_pixels_scale (in, &between, size->width, size->height) ||
           sb_pixels_to_srgb (between, out);

  return sb_pixels_to_srgb (in, &between) ||
         sb_pixels_scale (between, out, size->width, size->height);
}

static int
split_frames (SbPicture *picture, VipsImage *strip, const VipsRect *size)
{
  int n_frames = picture->delays_ms->len;
  int height = strip->Ysize / n_frames;

  for (int i = 0; i < n_frames; i++)
    {
      g_autoptr (SbImage) stored = NULL;
      VipsImage *frame = NULL;

      if ((n_frames == 1 ? sb_pixels_keep (strip, &stored)
                         : vips_crop (strip, &stored, 0, i * height, strip->Xsize, height, NULL)) ||
          develop (picture, stored, &frame, size))
        return -1;
      g_ptr_array_add (picture->frames, frame);
    }

  return 0;
}

static int
play_apng (SbPicture *picture, const VipsRect *size)
{
  g_autoptr (SbApng) apng = sb_apng_new (picture->source, picture->header);

  for (guint i = 0; i < picture->delays_ms->len; i++)
    {
      g_autoptr (SbImage) shown = NULL;
      g_autoptr (SbImage) developed = NULL;
      VipsImage *frame;

      if (sb_apng_next (apng, &shown) || develop (picture, shown, &developed, size) ||
          (frame = vips_image_copy_memory (developed)) == NULL)
        return -1;
      g_ptr_array_add (picture->frames, frame);
    }

  picture->is_held = TRUE;
  return 0;
}

static int
read_frames (SbPicture *picture, const VipsRect *size)
{
  g_autoptr (SbImage) strip = NULL;
  VipsImage *header = picture->header;
  int n_frames = picture->delays_ms->len;
  double shrink = MIN ((double) header->Xsize / size->width, (double) header->Ysize / size->height);

  g_assert (n_frames > 0);
  if (n_frames > 1 && picture->format->id == SB_FORMAT_PNG)
    return play_apng (picture, size);

  if (n_frames == 1 && (shrink == 1 || !picture->format->loads_scaled))
    strip = g_object_ref (header);
  else if (load (picture, &strip, n_frames, shrink) != 0)
    return -1;
  return split_frames (picture, strip, size);
}

static int
turn_upright (VipsImage *in, VipsImage **out, gconstpointer data)
{
  return vips_autorot (in, out, NULL);
}

gboolean
sb_picture_decode (SbPicture *picture, GError **error)
{
  VipsImage *header = picture->header;
  int n_frames = picture->delays_ms->len;
  VipsRect size = { 0, 0, picture->width, picture->height };
  gboolean is_upright = vips_image_get_orientation (header) == 1;

  if (picture->frames != NULL)
    return TRUE;

  if (vips_image_get_orientation_swap (header))
    size = (VipsRect){ 0, 0, picture->height, picture->width };

  sb_effort_expect (header->Xsize, header->Ysize);
  sb_effort_expect (size.width, size.height);
  picture->frames = g_ptr_array_new_with_free_func (g_object_unref);
  if (read_frames (picture, &size) != 0)
    return sb_picture_fail (picture, error);

  /* Frames share one stream, which has to be read in order. */
  if ((n_frames > 1 || !is_upright) && !sb_picture_hold_decoded (picture, SB_HOLD_SHARE, error))
    return FALSE;
  return is_upright || sb_picture_map_decoded (picture, turn_upright, NULL, error);
}
