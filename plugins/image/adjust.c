/* SPDX-License-Identifier: MIT */

/* The step that changes tone and sharpness. */

#include "common/picture/place.h"
#include "steps.h"

#define MAX_BLUR 100
#define MAX_SHARPEN 10
#define WIDE_BLUR 4.0
#define MIN_BLURRED_SIDE 64.0

/* What red, green and blue add to how light a colour looks, by ITU-R BT.709. */
static const double luma[] = { 0.2126, 0.7152, 0.0722 };

typedef struct
{
  double brightness;
  double contrast;
  double saturation;
} Tone;

/* As the CSS filters of the same names, in that order. Alpha is left as it is. */
static int
tone_frame (VipsImage *in, VipsImage **out, gconstpointer data)
{
  const Tone *tone = data;
  double lift = 127.5 * (1 - tone->contrast);
  g_autoptr (SbImage) matrix = vips_image_new_matrix (in->Bands, in->Bands);
  g_autoptr (SbImage) mixed = NULL;
  g_autoptr (SbImage) lifted = NULL;

  for (int y = 0; y < in->Bands; y++)
    for (int x = 0; x < in->Bands; x++)
      *VIPS_MATRIX (matrix, x, y) =
          x == 3 || y == 3 ? x == y
                           : tone->brightness * tone->contrast *
                                 (luma[x] * (1 - tone->saturation) + (x == y) * tone->saturation);

  return vips_recomb (in, &mixed, matrix, NULL) ||
         vips_linear (mixed, &lifted, (double[]){ 1, 1, 1, 1 }, (double[]){ lift, lift, lift, 0 },
                      in->Bands, NULL) ||
         sb_pixels_round (lifted, out);
}

static int
blur_directly (VipsImage *in, VipsImage **out, double sigma)
{
  return vips_gaussblur (in, out, sigma, "min_ampl", 0.05, NULL);
}

/* A wide blur leaves no detail, and so is done on a small copy in a fraction of the time. */
static int
blur (VipsImage *in, VipsImage **out, gconstpointer data)
{
  double sigma = *(const double *) data;
  double shrink = MIN (sigma / WIDE_BLUR, MIN (in->Xsize, in->Ysize) / MIN_BLURRED_SIDE);
  g_autoptr (SbImage) small = NULL;
  g_autoptr (SbImage) blurred = NULL;
  g_autoptr (SbImage) held = NULL;

  if (shrink < 1.5)
    return blur_directly (in, out, sigma);

  return vips_resize (in, &small, 1 / shrink, NULL) ||
         blur_directly (small, &blurred, sigma / shrink) ||
         (held = vips_image_copy_memory (blurred)) == NULL ||
         vips_resize (held, out, (double) in->Xsize / held->Xsize, "vscale",
                      (double) in->Ysize / held->Ysize, "kernel", VIPS_KERNEL_LINEAR, NULL);
}

static int
blur_frame (VipsImage *in, VipsImage **out, gconstpointer sigma)
{
  return sb_pixels_mix (in, out, blur, sigma);
}

static int
sharpen_frame (VipsImage *in, VipsImage **out, gconstpointer sigma)
{
  return vips_sharpen (in, out, "sigma", *(const double *) sigma, "m1", 1.0, "m2", 2.0, NULL);
}

static gboolean
filter (SbPicture *picture, SbJson options, const char *name, int max_sigma, SbFrameFunc func,
        GError **error)
{
  SbJson value = sb_json_get (options, name);
  double sigma = sb_json_to_double (
      value, sb_json_type (value) == SB_JSON_BOOLEAN ? sb_json_is_true (value) : -1);

  if (value.text == NULL || sigma == 0)
    return TRUE;
  if (sigma < 0.3 || sigma > max_sigma)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s must be true, or a sigma in pixels from 0.3 to %d.", name, max_sigma);

  return sb_picture_hold (picture, error) && sb_picture_map (picture, func, &sigma, error);
}

gboolean
sb_step_adjust (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  Tone tone = {
    sb_option_number (options, "brightness", 1),
    sb_option_number (options, "contrast", 1),
    sb_option_is_true (options, "grayscale") ? 0 : sb_option_number (options, "saturation", 1),
  };
  gboolean is_neutral = tone.brightness == 1 && tone.contrast == 1 && tone.saturation == 1;

  return (is_neutral || sb_picture_map (picture, tone_frame, &tone, error)) &&
         filter (picture, options, "blur", MAX_BLUR, blur_frame, error) &&
         filter (picture, options, "sharpen", MAX_SHARPEN, sharpen_frame, error);
}
