/* SPDX-License-Identifier: MIT */

/* From a file to a picture's frames. */

#include "base/cleanup.h"
#include "common/picture/bmp.h"
#include "common/picture/effort.h"
#include "common/picture/gif.h"
#include "common/picture/picture.h"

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

/* Gives @n_frames frames, one below the other. If the format allows, they come
 * smaller by up to the factor @shrink. */
static int
load (const SbPicture *picture, VipsImage **out, int n_frames, double shrink)
{
  const char *loader = picture->format->loader;
  VipsSource *source = picture->source;

  if (n_frames > 1)
    return vips_call (loader, source, out, STRICT_STREAM, "n", n_frames, NULL);

  switch (picture->format->id)
    {
    case SB_FORMAT_JPEG:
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
  if ((picture->format->id == SB_FORMAT_GIF && sb_gif_is_truncated (picture->source)) ||
      load (picture, &picture->header, 1, 1) != 0 || picture->header == NULL)
    return sb_picture_fail (picture, error);

  is_turned = vips_image_get_orientation_swap (picture->header);
  picture->width = is_turned ? picture->header->Ysize : picture->header->Xsize;
  picture->height = is_turned ? picture->header->Xsize : picture->header->Ysize;
  picture->n_stored_frames =
      picture->format->has_frames ? vips_image_get_n_pages (picture->header) : 1;
  return TRUE;
}

/* The pages of a TIFF may differ in size, and are then no frames. */
static int
count_frames (const SbPicture *picture)
{
  g_autoptr (SbImage) all = NULL;

  if (!picture->wants_frames || picture->n_stored_frames == 1)
    return 1;
  if (picture->format->id != SB_FORMAT_TIFF ||
      load (picture, &all, picture->n_stored_frames, 1) == 0)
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

  picture->delays_ms = g_array_new (FALSE, FALSE, sizeof (int));
  for (int i = 0; i < n_frames; i++)
    g_array_append_vals (picture->delays_ms,
                         &(int){ i < n_delays ? delays_ms[i] : DEFAULT_DELAY_MS }, 1);
}

SbPicture *
sb_picture_open (SbJob *job, const char *path, gboolean wants_frames, GError **error)
{
  g_autoptr (SbPicture) picture = g_new0 (SbPicture, 1);
  g_autofd int fd = sb_job_open (job, path, error);
  int n_frames;

  if (fd < 0)
    return NULL;

  picture->path = g_strdup (path);
  picture->wants_frames = wants_frames;
  picture->source = vips_source_new_from_descriptor (fd);
  if (picture->source == NULL)
    {
      sb_fail_errno (error, "Cannot read %s", path);
      return NULL;
    }

  picture->format = sb_format_detect (picture->source, path, error);
  vips_error_clear ();
  if (picture->format == NULL || !read_header (picture, error))
    return NULL;

  n_frames = count_frames (picture);
  if (!check_stored_size (picture, picture->width, picture->height, n_frames, error))
    return NULL;

  read_timing (picture, n_frames);
  return g_steal_pointer (&picture);
}

/* Colours are converted after scaling, when there are fewer, unless scaling needs it. */
static int
develop (VipsImage *in, VipsImage **out, const VipsRect *size)
{
  g_autoptr (SbImage) between = NULL;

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
          develop (stored, &frame, size))
        return -1;
      g_ptr_array_add (picture->frames, frame);
    }

  return 0;
}

static int
turn_upright (VipsImage *in, VipsImage **out, gconstpointer data)
{
  return vips_autorot (in, out, NULL);
}

gboolean
sb_picture_decode (SbPicture *picture, GError **error)
{
  g_autoptr (SbImage) strip = NULL;
  VipsImage *header = picture->header;
  int n_frames = picture->delays_ms->len;
  VipsRect size = { 0, 0, picture->width, picture->height };
  gboolean is_upright = vips_image_get_orientation (header) == 1;
  double shrink;

  if (picture->frames != NULL)
    return TRUE;

  if (vips_image_get_orientation_swap (header))
    size = (VipsRect){ 0, 0, picture->height, picture->width };
  shrink = MIN ((double) header->Xsize / size.width, (double) header->Ysize / size.height);

  sb_effort_expect (header->Xsize, header->Ysize);
  sb_effort_expect (size.width, size.height);
  picture->frames = g_ptr_array_new_with_free_func (g_object_unref);
  if (n_frames == 1 && (shrink == 1 || !picture->format->loads_scaled))
    strip = g_object_ref (header);
  if ((strip == NULL && load (picture, &strip, n_frames, shrink) != 0) ||
      split_frames (picture, strip, &size) != 0)
    return sb_picture_fail (picture, error);

  /* Frames share one stream, which has to be read in order. */
  if ((n_frames > 1 || !is_upright) && !sb_picture_hold (picture, error))
    return FALSE;
  return is_upright || sb_picture_map (picture, turn_upright, NULL, error);
}
