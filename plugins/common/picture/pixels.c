/* SPDX-License-Identifier: MIT */

#include "common/picture/pixels.h"

#include "common/picture/reduce.h"

int
sb_pixels_keep (VipsImage *in, VipsImage **out)
{
  *out = g_object_ref (in);
  return 0;
}

int
sb_pixels_round (VipsImage *in, VipsImage **out)
{
  g_autoptr (SbImage) raised = NULL;

  if (in->BandFmt == VIPS_FORMAT_UCHAR)
    return sb_pixels_keep (in, out);
  return vips_linear1 (in, &raised, 1, 0.5, NULL) || vips_cast_uchar (raised, out, NULL) ? -1 : 0;
}

static int
to_16_bits (VipsImage *in, VipsImage **out, double white)
{
  g_autoptr (SbImage) scaled = NULL;
  g_autoptr (SbImage) whole = NULL;
  VipsInterpretation type = in->Bands < 3 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16;

  return vips_linear1 (in, &scaled, G_MAXUINT16 / white, 0, NULL) ||
         vips_cast_ushort (scaled, &whole, NULL) ||
         vips_copy (whole, out, "interpretation", type, NULL);
}

/* libvips takes 255 for white in a TIFF of 32-bit numbers, which then comes out white, or black. */
static int
settle_range (VipsImage *in, VipsImage **out)
{
  g_autoptr (SbImage) held = NULL;
  double max;

  if ((in->BandFmt == VIPS_FORMAT_UINT || in->BandFmt == VIPS_FORMAT_INT) &&
      in->Type != VIPS_INTERPRETATION_CMYK)
    return to_16_bits (in, out, in->BandFmt == VIPS_FORMAT_UINT ? G_MAXUINT32 : G_MAXINT32);
  if (!vips_band_format_isfloat (in->BandFmt) || in->Bands > 2)
    return sb_pixels_keep (in, out);

  /* Grey in floats goes up to 1 or to 255, and only the values tell which. */
  if ((held = vips_image_copy_memory (in)) == NULL || vips_max (held, &max, NULL) != 0)
    return -1;
  return max <= 1 ? to_16_bits (held, out, 1) : sb_pixels_keep (held, out);
}

static int
convert_colors (VipsImage *in, VipsImage **out)
{
  g_autoptr (SbImage) profiled = NULL;
  g_autoptr (SbImage) srgb = NULL;
  g_autoptr (SbImage) narrow = NULL;

  /* Narrowing in the same step would clip the alpha. */
  int depth = in->BandFmt == VIPS_FORMAT_USHORT ? 16 : 8;

  gboolean is_cmyk = in->Type == VIPS_INTERPRETATION_CMYK;

  /* A broken profile is no reason to refuse a picture that every viewer shows. Without
   * black point compensation, ink's black would come out grey. */
  if ((is_cmyk || vips_image_get_typeof (in, VIPS_META_ICC_NAME) != 0) &&
      vips_icc_transform (in, &profiled, "srgb", "embedded", TRUE, "input_profile",
                          is_cmyk ? "cmyk" : "srgb", "depth", depth, "intent", VIPS_INTENT_RELATIVE,
                          "black_point_compensation", TRUE, NULL) != 0)
    vips_error_clear ();
  if (profiled != NULL)
    in = profiled;

  if (in->Type == VIPS_INTERPRETATION_sRGB && in->BandFmt == VIPS_FORMAT_UCHAR &&
      (in->Bands == 3 || in->Bands == 4))
    return sb_pixels_keep (in, out);

  if (vips_colourspace (in, &srgb, VIPS_INTERPRETATION_sRGB, NULL) ||
      sb_pixels_round (srgb, &narrow))
    return -1;
  return vips_extract_band (narrow, out, 0, "n", MIN (narrow->Bands, 4), NULL);
}

int
sb_pixels_to_srgb (VipsImage *in, VipsImage **out)
{
  g_autoptr (SbImage) settled = NULL;

  return settle_range (in, &settled) || convert_colors (settled, out) ? -1 : 0;
}

int
sb_pixels_add_alpha (VipsImage *in, VipsImage **out, gboolean is_needed)
{
  return is_needed && in->Bands == 3 ? vips_bandjoin_const1 (in, out, 255, NULL)
                                     : sb_pixels_keep (in, out);
}

int
sb_pixels_mix (VipsImage *in, VipsImage **out, SbFrameFunc func, gconstpointer data)
{
  g_autoptr (SbImage) weighted = NULL;
  g_autoptr (SbImage) mixed = NULL;
  g_autoptr (SbImage) plain = NULL;

  if (!vips_image_hasalpha (in))
    return func (in, out, data);

  if (vips_premultiply (in, &weighted, NULL) || func (weighted, &mixed, data) ||
      vips_unpremultiply (mixed, &plain, NULL))
    return -1;
  return sb_pixels_round (plain, out);
}

static int
resample (VipsImage *in, VipsImage **out, gconstpointer data)
{
  const VipsRect *size = data;

  if (sb_reduce_suits (in, size->width, size->height))
    return sb_reduce (in, out, size->width, size->height);
  return vips_resize (in, out, (double) size->width / in->Xsize, "vscale",
                      (double) size->height / in->Ysize, NULL);
}

int
sb_pixels_scale (VipsImage *in, VipsImage **out, int width, int height)
{
  if (in->Xsize == width && in->Ysize == height)
    return sb_pixels_keep (in, out);
  return sb_pixels_mix (in, out, resample, &(VipsRect){ 0, 0, width, height });
}

int
sb_pixels_embed (VipsImage *in, VipsImage **out, const VipsRect *canvas, const SbColor *background)
{
  g_autoptr (SbImage) ready = NULL;
  g_autoptr (SbInk) ink = NULL;

  if (sb_pixels_add_alpha (in, &ready, background->rgba[3] < 255))
    return -1;

  ink = vips_array_double_new (background->rgba, ready->Bands);
  return vips_embed (ready, out, canvas->left, canvas->top, canvas->width, canvas->height, "extend",
                     VIPS_EXTEND_BACKGROUND, "background", ink, NULL);
}

int
sb_pixels_crop (VipsImage *in, VipsImage **out, gconstpointer data)
{
  const VipsRect *area = data;

  return vips_crop (in, out, area->left, area->top, area->width, area->height, NULL);
}

int
sb_pixels_flatten (VipsImage *in, VipsImage **out, gconstpointer data)
{
  const SbColor *color = data;
  g_autoptr (SbInk) ink = NULL;
  double opacity = color->rgba[3] / 255;
  double on_white[3];

  if (in->Bands == 3)
    return sb_pixels_keep (in, out);

  for (int i = 0; i < 3; i++)
    on_white[i] = color->rgba[i] * opacity + 255 * (1 - opacity);
  ink = vips_array_double_new (on_white, 3);
  return vips_flatten (in, out, "background", ink, NULL);
}
