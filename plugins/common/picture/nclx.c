/* SPDX-License-Identifier: MIT */

#include "common/picture/nclx.h"

#include <math.h>
#include <string.h>

#define TRANSFER_LINEAR 8
#define TRANSFER_PQ 16
#define TRANSFER_DCI 17
#define TRANSFER_HLG 18

/* By ITU-R BT.2408: the white of paper in HDR, and the display that HLG is graded on. */
#define WHITE_NITS 203.0
#define HLG_PEAK_NITS 1000.0
#define PQ_PEAK_NITS 10000.0

/* Up to this share of white, HDR is shown as it is. All above it is squeezed into the rest. */
#define KNEE 0.6f

#define N_LEVELS 65536

/* Each turns linear light in its primaries into that of sRGB. */
static const struct
{
  guint primaries;
  float matrix[3][3];
} gamuts[] = {
  /* BT.2020, the P3 of cinemas, and Display P3 */
  { 9,
    { { 1.6605, -0.5876, -0.0728 }, { -0.1246, 1.1329, -0.0083 }, { -0.0182, -0.1006, 1.1187 } } },
  { 11,
    { { 1.1575, -0.1550, -0.0026 }, { -0.0415, 1.0456, -0.0041 }, { -0.0181, -0.0786, 1.0966 } } },
  { 12, { { 1.2249, -0.2249, 0 }, { -0.0421, 1.0421, 0 }, { -0.0196, -0.0786, 1.0983 } } },
};

typedef struct
{
  SbNclx nclx;
  float matrix[3][3];
  float light[N_LEVELS]; /* by signal */
  guchar srgb[N_LEVELS]; /* by light, from none to white */
} Conversion;

static int
find_gamut (const SbNclx *nclx)
{
  for (gsize i = 0; i < G_N_ELEMENTS (gamuts); i++)
    if (gamuts[i].primaries == nclx->primaries)
      return (int) i;
  return -1;
}

gboolean
sb_nclx_is_hdr (const SbNclx *nclx)
{
  return nclx->transfer == TRANSFER_PQ || nclx->transfer == TRANSFER_HLG;
}

gboolean
sb_nclx_differs_from_srgb (const SbNclx *nclx)
{
  return find_gamut (nclx) >= 0 || sb_nclx_is_hdr (nclx) || nclx->transfer == TRANSFER_LINEAR ||
         nclx->transfer == TRANSFER_DCI;
}

/* The constants are those of ITU-R BT.2100. Browsers show the curves of ordinary video as that of
 * sRGB, and so does this. */
static double
decode_signal (guint transfer, double signal)
{
  double root;

  switch (transfer)
    {
    case TRANSFER_LINEAR:
      return signal;
    case TRANSFER_DCI:
      return pow (signal, 2.6);
    case TRANSFER_PQ:
      root = pow (signal, 1 / 78.84375);
      return pow (MAX (root - 0.8359375, 0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125) *
             PQ_PEAK_NITS / WHITE_NITS;
    case TRANSFER_HLG:
      return signal <= 0.5 ? signal * signal / 3
                           : (exp ((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    default:
      return signal <= 0.04045 ? signal / 12.92 : pow ((signal + 0.055) / 1.055, 2.4);
    }
}

static Conversion *
conversion_new (const SbNclx *nclx)
{
  static const float unchanged[3][3] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };
  Conversion *conversion = g_new (Conversion, 1);
  int gamut = find_gamut (nclx);

  conversion->nclx = *nclx;
  memcpy (conversion->matrix, gamut >= 0 ? gamuts[gamut].matrix : unchanged, sizeof unchanged);
  for (int i = 0; i < N_LEVELS; i++)
    {
      double level = i / (N_LEVELS - 1.0);

      conversion->light[i] = (float) decode_signal (nclx->transfer, level);
      conversion->srgb[i] = (guchar) lround (
          255 * (level <= 0.0031308 ? 12.92 * level : 1.055 * pow (level, 1 / 2.4) - 0.055));
    }

  return conversion;
}

/* HLG holds the light of the scene, to which a display adds contrast. */
static float
get_hlg_gain (const float *light)
{
  float luminance = 0.2627f * light[0] + 0.678f * light[1] + 0.0593f * light[2];

  return powf (luminance, 0.2f) * (float) (HLG_PEAK_NITS / WHITE_NITS);
}

/* One factor for all three bands keeps the hue. */
static float
get_squeeze (const float *light)
{
  float peak = MAX (light[0], MAX (light[1], light[2])), excess = peak - KNEE;

  return excess > 0 ? (KNEE + (1 - KNEE) * excess / (excess + 1 - KNEE)) / peak : 1;
}

static void
convert_pixel (const Conversion *conversion, const guint16 *in, guchar *out)
{
  float stored[3], shown[3], gain;

  for (int band = 0; band < 3; band++)
    stored[band] = conversion->light[in[band]];

  gain = conversion->nclx.transfer == TRANSFER_HLG ? get_hlg_gain (stored) : 1;
  for (int band = 0; band < 3; band++)
    {
      const float *row = conversion->matrix[band];

      shown[band] = gain * (row[0] * stored[0] + row[1] * stored[1] + row[2] * stored[2]);
    }

  gain = sb_nclx_is_hdr (&conversion->nclx) ? get_squeeze (shown) : 1;
  for (int band = 0; band < 3; band++)
    out[band] = conversion->srgb[(int) (CLAMP (gain * shown[band], 0, 1) * (N_LEVELS - 1))];
}

/* Runs in libvips's threads. */
static int
convert_region (VipsRegion *out, void *sequence, void *image, void *conversion, gboolean *stop)
{
  VipsRegion *in = sequence;
  const VipsRect *area = &out->valid;
  int n_bands = in->im->Bands;

  if (vips_region_prepare (in, area) != 0)
    return -1;

  for (int y = area->top; y < VIPS_RECT_BOTTOM (area); y++)
    {
      const guint16 *from = (const guint16 *) VIPS_REGION_ADDR (in, area->left, y);
      guchar *to = VIPS_REGION_ADDR (out, area->left, y);

      for (int x = 0; x < area->width; x++, from += n_bands, to += n_bands)
        {
          convert_pixel (conversion, from, to);
          if (n_bands > 3)
            to[3] = from[3] >> 8;
        }
    }

  return 0;
}

int
sb_nclx_to_srgb (VipsImage *in, VipsImage **out, const SbNclx *nclx)
{
  g_autoptr (SbImage) result = vips_image_new ();
  Conversion *conversion = conversion_new (nclx);
  VipsImage *deep = NULL;

  g_object_set_data_full (G_OBJECT (result), "conversion", conversion, g_free);
  if (vips_colourspace (in, &deep, VIPS_INTERPRETATION_RGB16, NULL) != 0)
    return -1;

  g_object_set_data_full (G_OBJECT (result), "input", deep, g_object_unref);
  if (vips_check_format ("nclx", deep, VIPS_FORMAT_USHORT) ||
      vips_image_pipelinev (result, VIPS_DEMAND_STYLE_THINSTRIP, deep, NULL))
    return -1;

  result->BandFmt = VIPS_FORMAT_UCHAR;
  result->Type = VIPS_INTERPRETATION_sRGB;
  if (vips_image_generate (result, vips_start_one, convert_region, vips_stop_one, deep, conversion))
    return -1;

  *out = g_steal_pointer (&result);
  return 0;
}
