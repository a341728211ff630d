/* SPDX-License-Identifier: MIT */

/* The methods that describe an image and write nothing. */

#include <math.h>

#include "common/picture/ending.h"
#include "metadata.h"
#include "steps.h"

#define N_LEVELS 256

/* Colours that agree in the first four bits of each band count as one. */
#define N_SHADES 4096

typedef struct
{
  gint64 n_pixels;
  gint64 sums[3];
} Shade;

typedef struct
{
  gint64 levels[4][N_LEVELS];
  Shade shades[N_SHADES];
} Census;

static SbPicture *
open_input (SbJob *job, GError **error)
{
  g_autofree char *path = sb_json_get_string (job->options, "input");

  return sb_picture_open (job, path, FALSE, error);
}

gboolean
sb_run_info (SbJob *job, GError **error)
{
  g_autoptr (SbPicture) picture = open_input (job, error);

  if (picture == NULL)
    return FALSE;

  sb_json_add_int (job->data, "width", picture->width);
  sb_json_add_int (job->data, "height", picture->height);
  sb_json_add_string (job->data, "format", picture->format->name);
  sb_json_add_boolean (job->data, "hasAlpha", vips_image_hasalpha (picture->header));
  sb_json_add_int (job->data, "frames", picture->n_stored_frames);
  sb_metadata_add_exif (job->data, "exif", picture->header);
  if (sb_is_truncated (picture->source, picture->format))
    sb_json_add_string (job->data, "message",
                        "The file is cut short: this is what its header says. Try another copy.");
  return TRUE;
}

static void
count_pixel (Census *census, const VipsPel *pixel, int n_bands)
{
  Shade *shade = &census->shades[(pixel[0] >> 4) << 8 | (pixel[1] >> 4) << 4 | pixel[2] >> 4];

  for (int band = 0; band < n_bands; band++)
    census->levels[band][pixel[band]]++;
  if (n_bands == 4 && pixel[3] == 0)
    return;

  shade->n_pixels++;
  for (int band = 0; band < 3; band++)
    shade->sums[band] += pixel[band];
}

static int
count_rows (VipsRegion *region, VipsRect *area, void *census)
{
  for (int y = area->top; y < VIPS_RECT_BOTTOM (area); y++)
    for (int x = 0; x < area->width; x++)
      count_pixel (census, VIPS_REGION_ADDR (region, x, y), region->im->Bands);
  return 0;
}

static void
add_channel (GString *out, const gint64 *levels, double n_pixels)
{
  int min = N_LEVELS;
  int max = 0;
  double mean = 0;
  double variance = 0;

  for (int level = 0; level < N_LEVELS; level++)
    if (levels[level] > 0)
      {
        min = MIN (min, level);
        max = level;
        mean += (double) levels[level] * level;
      }

  mean /= n_pixels;
  for (int level = min; level <= max; level++)
    variance += levels[level] * (level - mean) * (level - mean) / n_pixels;

  sb_json_open (out, NULL, '{');
  sb_json_add_int (out, "min", min);
  sb_json_add_int (out, "max", max);
  sb_json_add_double (out, "mean", mean);
  sb_json_add_double (out, "stdev", sqrt (variance));
  sb_json_close (out, '}');
}

static void
add_dominant (GString *out, const Shade *shades)
{
  static const char *const names[] = { "r", "g", "b" };
  const Shade *most = shades;

  for (int i = 1; i < N_SHADES; i++)
    if (shades[i].n_pixels > most->n_pixels)
      most = &shades[i];

  sb_json_open (out, "dominant", '{');
  for (int band = 0; band < 3; band++)
    sb_json_add_int (out, names[band],
                     lround ((double) most->sums[band] / MAX (most->n_pixels, 1)));
  sb_json_close (out, '}');
}

gboolean
sb_run_stats (SbJob *job, GError **error)
{
  g_autoptr (SbPicture) picture = open_input (job, error);
  g_autoptr (SbImage) image = picture != NULL ? sb_picture_to_strip (picture, error) : NULL;
  g_autofree Census *census = g_new0 (Census, 1);
  gint64 n_pixels;

  if (image == NULL)
    return FALSE;
  if (vips_sink_disc (image, count_rows, census) != 0)
    return sb_picture_fail (picture, error);

  n_pixels = (gint64) image->Xsize * image->Ysize;
  sb_json_open (job->data, "channels", '[');
  for (int band = 0; band < image->Bands; band++)
    add_channel (job->data, census->levels[band], n_pixels);
  sb_json_close (job->data, ']');
  sb_json_add_boolean (job->data, "isOpaque",
                       image->Bands == 3 || census->levels[3][N_LEVELS - 1] == n_pixels);
  add_dominant (job->data, census->shades);
  return TRUE;
}
