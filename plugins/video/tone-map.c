/* SPDX-License-Identifier: MIT */

/* A pixel goes from Y′CbCr to linear light, into BT.709's gamut, through a curve that makes room
 * for the highlights, and back. GStreamer has no element for that which works without a GPU.
 *
 * Each step is a loop of fixed length over a tile, so that the compiler vectorises it. */

#include "tone-map.h"

#include <math.h>
#include <string.h>

#include "light.h"

/* Light up to here is shown as it is, which covers faces. The rest is squeezed in above. */
#define KNEE 0.5F

/* A tile is two rows high, as those share their chroma. */
#define TILE_WIDTH 64
#define TILE_PIXELS (2 * TILE_WIDTH)
#define TILE_CHROMAS (TILE_WIDTH / 2)

#define MAX_SIGNAL 4095

/* The top bits of a float rise with its logarithm, so as an index they are finest in the shadows,
 * where the eye is. These are the bits of 2⁻²⁴, which is black, and of 1. */
#define DROPPED_BITS 15
#define DARKEST 0x1p-24F
#define DARKEST_INDEX (0x33800000 >> DROPPED_BITS)
#define WHITE_INDEX (0x3f800000 >> DROPPED_BITS)

#define BT709_KR 0.2126F
#define BT709_KB 0.0722F

struct SbToneMap
{
  GstVideoInfo source;
  GstVideoInfo deep; /* the source as 10-bit 4:2:0, which nearly all HDR is already */
  GstVideoInfo result;
  GstVideoConverter *deepener; /* or NULL */

  /* From 10-bit codes to signals of up to MAX_SIGNAL. */
  float black, luma_gain;
  float red_by_cr, green_by_cb, green_by_cr, blue_by_cb;

  float gamut[3][3];
  float squeeze; /* 0 leaves the highlights alone, and 1 would fit any of them in */
  float light_by_signal[MAX_SIGNAL + 1];
  float signal_by_light[WHITE_INDEX - DARKEST_INDEX + 1];
};

typedef struct
{
  guint16 y[TILE_PIXELS], cb[TILE_CHROMAS], cr[TILE_CHROMAS];
  int index[3][TILE_PIXELS]; /* into one of the tables, for R, G and B */
  float rgb[3][TILE_PIXELS];
  guint8 new_y[TILE_PIXELS], new_cb[TILE_CHROMAS], new_cr[TILE_CHROMAS];
} Tile;

static GstVideoColorimetry
read_colors (GstCaps *caps)
{
  GstVideoColorimetry colors = { 0 };

  gst_video_colorimetry_from_string (
      &colors, gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry"));
  return colors;
}

gboolean
sb_caps_is_hdr (GstCaps *caps)
{
  GstVideoTransferFunction transfer = read_colors (caps).transfer;

  return transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67 || transfer == GST_VIDEO_TRANSFER_SMPTE2084;
}

gboolean
sb_caps_needs_tone_map (GstCaps *caps)
{
  float unused[3][3];

  return sb_caps_is_hdr (caps) || sb_light_get_gamut (read_colors (caps).primaries, unused);
}

/* HDR that leaves something unsaid is taken to follow BT.2100. */
static GstVideoColorimetry
complete_colors (GstVideoColorimetry colors)
{
  if (colors.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN ||
      colors.matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    colors.matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  if (colors.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    colors.primaries = GST_VIDEO_COLOR_PRIMARIES_BT2020;
  if (colors.range == GST_VIDEO_COLOR_RANGE_UNKNOWN)
    colors.range = GST_VIDEO_COLOR_RANGE_16_235;
  return colors;
}

static void
set_matrix (SbToneMap *map, const GstVideoColorimetry *colors)
{
  gboolean is_full = colors->range == GST_VIDEO_COLOR_RANGE_0_255;
  double chroma_gain = MAX_SIGNAL / (is_full ? 1023.0 : 896.0);
  double kr, kb;

  gst_video_color_matrix_get_Kr_Kb (colors->matrix, &kr, &kb);
  map->black = is_full ? 0 : 64;
  map->luma_gain = MAX_SIGNAL / (is_full ? 1023.0 : 876.0);
  map->red_by_cr = 2 * (1 - kr) * chroma_gain;
  map->blue_by_cb = 2 * (1 - kb) * chroma_gain;
  map->green_by_cr = -map->red_by_cr * kr / (1 - kr - kb);
  map->green_by_cb = -map->blue_by_cb * kb / (1 - kr - kb);
}

static void
fill_tables (SbToneMap *map, GstVideoTransferFunction transfer)
{
  for (int i = 0; i <= MAX_SIGNAL; i++)
    map->light_by_signal[i] = sb_light_from_signal (transfer, (double) i / MAX_SIGNAL);

  for (guint32 i = 0; i < G_N_ELEMENTS (map->signal_by_light); i++)
    {
      guint32 middle = (DARKEST_INDEX + i) << DROPPED_BITS | 1 << (DROPPED_BITS - 1);
      float light;

      memcpy (&light, &middle, sizeof light);
      map->signal_by_light[i] = pow (MIN (light, 1), 1 / SB_SCREEN_GAMMA);
    }
}

static void
describe (GstVideoInfo *info, GstVideoFormat format, const GstVideoInfo *source)
{
  gst_video_info_set_format (info, format, source->width, source->height);
  info->par_n = source->par_n;
  info->par_d = source->par_d;
  info->fps_n = source->fps_n;
  info->fps_d = source->fps_d;
}

SbToneMap *
sb_tone_map_new (GstCaps *caps, GstVideoInfo *result)
{
  SbToneMap *map = g_new0 (SbToneMap, 1);
  GstVideoColorimetry colors = complete_colors (read_colors (caps));

  gst_video_info_from_caps (&map->source, caps);
  map->source.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  if (GST_VIDEO_INFO_IS_YUV (&map->source))
    map->source.colorimetry = colors;

  describe (&map->deep, GST_VIDEO_FORMAT_I420_10LE, &map->source);
  map->deep.colorimetry = colors;
  if (map->source.finfo != map->deep.finfo)
    map->deepener = gst_video_converter_new (&map->source, &map->deep, NULL);

  describe (&map->result, GST_VIDEO_FORMAT_I420, &map->source);
  gst_video_colorimetry_from_string (&map->result.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  *result = map->result;

  set_matrix (map, &colors);
  fill_tables (map, colors.transfer);
  sb_light_get_gamut (colors.primaries, map->gamut);
  map->squeeze = 1 - (1 - KNEE) / (sb_light_find_peak (colors.transfer, caps) - KNEE);
  return map;
}

void
sb_tone_map_free (SbToneMap *map)
{
  g_clear_pointer (&map->deepener, gst_video_converter_free);
  g_free (map);
}

/* In two steps, as that form becomes one instruction each. */
static inline float
bound (float value, float low, float high)
{
  value = MAX (value, low);
  return MIN (value, high);
}

static void
find_signals (const SbToneMap *restrict map, Tile *restrict tile)
{
  float tint[3][TILE_PIXELS];

  for (gsize i = 0; i < TILE_CHROMAS; i++)
    {
      float cb = (float) tile->cb[i] - 512, cr = (float) tile->cr[i] - 512;

      tint[0][2 * i] = tint[0][2 * i + 1] = cr * map->red_by_cr;
      tint[1][2 * i] = tint[1][2 * i + 1] = cb * map->green_by_cb + cr * map->green_by_cr;
      tint[2][2 * i] = tint[2][2 * i + 1] = cb * map->blue_by_cb;
    }

  for (int c = 0; c < 3; c++)
    {
      memcpy (tint[c] + TILE_WIDTH, tint[c], TILE_WIDTH * sizeof (float));
      for (int i = 0; i < TILE_PIXELS; i++)
        tile->index[c][i] = (int) bound (
            ((float) tile->y[i] - map->black) * map->luma_gain + tint[c][i] + 0.5F, 0, MAX_SIGNAL);
    }
}

static void
look_up (const float *restrict table, Tile *restrict tile)
{
  for (int i = 0; i < TILE_PIXELS; i++)
    {
      tile->rgb[0][i] = table[tile->index[0][i]];
      tile->rgb[1][i] = table[tile->index[1][i]];
      tile->rgb[2][i] = table[tile->index[2][i]];
    }
}

static inline int
index_light (float light)
{
  float bounded = bound (light, DARKEST, 1);
  gint32 bits;

  memcpy (&bits, &bounded, sizeof bits);
  return (bits >> DROPPED_BITS) - DARKEST_INDEX;
}

/* The curve leaves the knee without a bend, and reaches 1 at the peak: FFmpeg calls it "mobius".
 * R, G and B are all dimmed by what the strongest needs, which keeps the hue. */
static void
fit_light (const SbToneMap *restrict map, Tile *restrict tile)
{
  const float (*gamut)[3] = map->gamut;

  for (int i = 0; i < TILE_PIXELS; i++)
    {
      float r = tile->rgb[0][i], g = tile->rgb[1][i], b = tile->rgb[2][i];
      float red = gamut[0][0] * r + gamut[0][1] * g + gamut[0][2] * b;
      float green = gamut[1][0] * r + gamut[1][1] * g + gamut[1][2] * b;
      float blue = gamut[2][0] * r + gamut[2][1] * g + gamut[2][2] * b;
      float strongest = MAX (MAX (red, green), MAX (blue, KNEE));
      float excess = strongest - KNEE;
      float divisor = 1 + excess * (map->squeeze / (1 - KNEE));
      float gain = (KNEE * divisor + excess) / (divisor * strongest);

      tile->index[0][i] = index_light (red * gain);
      tile->index[1][i] = index_light (green * gain);
      tile->index[2][i] = index_light (blue * gain);
    }
}

static inline float
get_luma (float red, float green, float blue)
{
  return BT709_KR * red + (1 - BT709_KR - BT709_KB) * green + BT709_KB * blue;
}

static inline float
average_square (const float *rows, gsize i)
{
  return (rows[2 * i] + rows[2 * i + 1] + rows[TILE_WIDTH + 2 * i] + rows[TILE_WIDTH + 2 * i + 1]) /
         4;
}

static void
find_codes (Tile *tile)
{
  for (int i = 0; i < TILE_PIXELS; i++)
    tile->new_y[i] =
        (int) (16.5F + 219 * get_luma (tile->rgb[0][i], tile->rgb[1][i], tile->rgb[2][i]));

  for (gsize i = 0; i < TILE_CHROMAS; i++)
    {
      float red = average_square (tile->rgb[0], i), blue = average_square (tile->rgb[2], i);
      float luma = get_luma (red, average_square (tile->rgb[1], i), blue);

      tile->new_cb[i] = (int) (128.5F + 112 / (1 - BT709_KB) * (blue - luma));
      tile->new_cr[i] = (int) (128.5F + 112 / (1 - BT709_KR) * (red - luma));
    }
}

static void *
locate (const GstVideoFrame *frame, int plane, gsize x, gsize y)
{
  return (guint8 *) frame->data[plane] + y * frame->info.stride[plane] +
         x * frame->info.finfo->pixel_stride[plane];
}

/* At an odd edge, the last row or column stands in for the one that is missing. */
static void
map_tile (const SbToneMap *map, const GstVideoFrame *from, GstVideoFrame *to, int x, int y,
          Tile *tile)
{
  gsize width = MIN (TILE_WIDTH, from->info.width - x), n_chromas = (width + 1) / 2;
  int rows[] = { y, MIN (y + 1, from->info.height - 1) };

  for (gsize i = 0; i < 2; i++)
    {
      guint16 *row = tile->y + i * TILE_WIDTH;

      memcpy (row, locate (from, 0, x, rows[i]), width * sizeof *row);
      row[2 * n_chromas - 1] = row[width - 1];
    }
  memcpy (tile->cb, locate (from, 1, x / 2, y / 2), n_chromas * sizeof *tile->cb);
  memcpy (tile->cr, locate (from, 2, x / 2, y / 2), n_chromas * sizeof *tile->cr);

  find_signals (map, tile);
  look_up (map->light_by_signal, tile);
  fit_light (map, tile);
  look_up (map->signal_by_light, tile);
  find_codes (tile);

  for (gsize i = 0; i < 2; i++)
    memcpy (locate (to, 0, x, rows[i]), tile->new_y + i * TILE_WIDTH, width);
  memcpy (locate (to, 1, x / 2, y / 2), tile->new_cb, n_chromas);
  memcpy (locate (to, 2, x / 2, y / 2), tile->new_cr, n_chromas);
}

/* @frame holds the only reference to its buffer. */
static void
new_frame (GstVideoFrame *frame, const GstVideoInfo *info)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, info->size, NULL);

  gst_video_frame_map (frame, info, buffer, GST_MAP_READWRITE);
}

static void
deepen (SbToneMap *map, GstVideoFrame *frame)
{
  GstVideoFrame deep;

  new_frame (&deep, &map->deep);
  gst_video_converter_frame (map->deepener, frame, &deep);
  gst_video_frame_unmap (frame);
  *frame = deep;
}

GstBuffer *
sb_tone_map_apply (SbToneMap *map, GstBuffer *buffer)
{
  GstVideoFrame from, to;
  GstBuffer *result;
  Tile tile = { 0 };

  if (!gst_video_frame_map (&from, &map->source, buffer, GST_MAP_READ))
    return NULL;
  if (map->deepener != NULL)
    deepen (map, &from);

  new_frame (&to, &map->result);
  for (int y = 0; y < from.info.height; y += 2)
    for (int x = 0; x < from.info.width; x += TILE_WIDTH)
      map_tile (map, &from, &to, x, y, &tile);

  result = gst_buffer_ref (to.buffer);
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
  return result;
}
