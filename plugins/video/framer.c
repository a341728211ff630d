/* SPDX-License-Identifier: MIT */

#include "framer.h"

#include <math.h>

#include "common/media/feed.h"
#include "tone-map.h"

struct SbFramer
{
  SbToneMap *tone_map; /* or NULL */
  GstVideoInfo source; /* after the tone map */
  GstVideoInfo scaled; /* the target before it is turned */
  GstVideoRectangle filled;
  GstVideoConverter *converter; /* NULL if a frame already is as it should be */
  gboolean narrows_range;
  SbFilter *flips; /* or NULL */
};

/* From upright to stored: exchange the axes, then mirror. */
static const struct
{
  gboolean swaps, mirrors_x, mirrors_y;
} orientations[] = {
  [GST_VIDEO_ORIENTATION_90R] = { TRUE, FALSE, TRUE },
  [GST_VIDEO_ORIENTATION_180] = { FALSE, TRUE, TRUE },
  [GST_VIDEO_ORIENTATION_90L] = { TRUE, TRUE, FALSE },
  [GST_VIDEO_ORIENTATION_HORIZ] = { FALSE, TRUE, FALSE },
  [GST_VIDEO_ORIENTATION_VERT] = { FALSE, FALSE, TRUE },
  [GST_VIDEO_ORIENTATION_UL_LR] = { TRUE, FALSE, FALSE },
  [GST_VIDEO_ORIENTATION_UR_LL] = { TRUE, TRUE, TRUE },
};

GstVideoOrientationMethod
sb_track_get_orientation (const SbTrack *track)
{
  GstVideoOrientationMethod orientation = GST_VIDEO_ORIENTATION_IDENTITY;

  if (!gst_video_orientation_from_tag (track->tags, &orientation))
    gst_video_orientation_from_tag (track->media->container.tags, &orientation);
  return orientation;
}

void
sb_track_get_size (const SbTrack *track, int *width, int *height)
{
  gboolean swaps = orientations[sb_track_get_orientation (track)].swaps;
  int wide = 1, high = 1;

  gst_structure_get_fraction (gst_caps_get_structure (track->caps, 0), "pixel-aspect-ratio", &wide,
                              &high);
  *(swaps ? height : width) =
      lround (sb_track_get_int (track, "width") * CLAMP ((double) wide / high, 0.1, 10));
  *(swaps ? width : height) = sb_track_get_int (track, "height");
}

GstVideoColorimetry
sb_caps_get_colorimetry (GstCaps *caps, gboolean *is_stated)
{
  const char *text = gst_structure_get_string (gst_caps_get_structure (caps, 0), "colorimetry");
  GstVideoColorimetry colors = { 0 };

  gst_video_colorimetry_from_string (&colors, text);
  *is_stated = colors.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN;
  if (!*is_stated)
    colors.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  if (colors.range == GST_VIDEO_COLOR_RANGE_UNKNOWN)
    colors.range = GST_VIDEO_COLOR_RANGE_16_235;
  return colors;
}

void
sb_frame_map_tones (GstVideoFrame *frame, const GstVideoRectangle *area, double gain, double offset,
                    double chroma_gain)
{
  for (int plane = 0; plane < 3; plane++)
    {
      int shift = plane > 0;
      guint8 table[256];

      for (int i = 0; i < 256; i++)
        table[i] = plane == 0 ? CLAMP (lround (i * gain + offset), 16, 235)
                              : CLAMP (lround (128 + (i - 128) * chroma_gain), 16, 240);

      for (gsize y = area->y >> shift; y < (gsize) (area->y + area->h) >> shift; y++)
        {
          guint8 *row = (guint8 *) frame->data[plane] + y * frame->info.stride[plane];

          for (int x = area->x >> shift; x < (area->x + area->w) >> shift; x++)
            row[x] = table[row[x]];
        }
    }
}

static GstVideoRectangle
find_stored_area (const GstVideoInfo *source, SbArea area, GstVideoOrientationMethod orientation)
{
  if (orientations[orientation].swaps)
    area = (SbArea){ area.top, area.left, area.height, area.width };
  if (orientations[orientation].mirrors_x)
    area.left = 1 - area.left - area.width;
  if (orientations[orientation].mirrors_y)
    area.top = 1 - area.top - area.height;

  area = (SbArea){ area.left * source->width, area.top * source->height, area.width * source->width,
                   area.height * source->height };
  return (GstVideoRectangle){ MIN (area.left + 0.01, source->width - 1),
                              MIN (area.top + 0.01, source->height - 1),
                              MAX (1, lround (area.width)), MAX (1, lround (area.height)) };
}

/* Narrows one side about its middle, in the steps of two that 4:2:0 has. */
static void
narrow (int *start, int *length, double factor)
{
  int cut = 2 * (int) lround (*length * (1 - factor) / 4);

  cut = MAX (0, MIN (cut, (*length - 2) / 4 * 2));
  *start += cut;
  *length -= 2 * cut;
}

static void
fit_areas (const GstVideoInfo *source, SbFit fit, GstVideoRectangle *from, GstVideoRectangle *to)
{
  double wider = (double) from->w * source->par_n / source->par_d / from->h * to->h / to->w;

  /* An odd side loses its last line, which is sharper than scaling by a hair. */
  if (to->w == (from->w & ~1) && to->h == (from->h & ~1))
    *from = (GstVideoRectangle){ from->x, from->y, to->w, to->h };
  else if (fit == SB_FIT_CONTAIN && wider > 1)
    narrow (&to->y, &to->h, 1 / wider);
  else if (fit == SB_FIT_CONTAIN)
    narrow (&to->x, &to->w, wider);
  else if (fit == SB_FIT_COVER && wider > 1)
    narrow (&from->x, &from->w, 1 / wider);
  else if (fit == SB_FIT_COVER)
    narrow (&from->y, &from->h, wider);
}

static GstVideoConverter *
new_converter (SbFramer *framer, const GstVideoRectangle *from)
{
  const GstVideoRectangle *to = &framer->filled;
  const struct
  {
    const char *name;
    int value;
  } sides[] = {
    { GST_VIDEO_CONVERTER_OPT_SRC_X, from->x },     { GST_VIDEO_CONVERTER_OPT_SRC_Y, from->y },
    { GST_VIDEO_CONVERTER_OPT_SRC_WIDTH, from->w }, { GST_VIDEO_CONVERTER_OPT_SRC_HEIGHT, from->h },
    { GST_VIDEO_CONVERTER_OPT_DEST_X, to->x },      { GST_VIDEO_CONVERTER_OPT_DEST_Y, to->y },
    { GST_VIDEO_CONVERTER_OPT_DEST_WIDTH, to->w },  { GST_VIDEO_CONVERTER_OPT_DEST_HEIGHT, to->h },
  };
  GstStructure *config = gst_structure_new (
      "config", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD, GST_TYPE_VIDEO_DITHER_METHOD,
      GST_VIDEO_DITHER_NONE, GST_VIDEO_RESAMPLER_OPT_CUBIC_B, G_TYPE_DOUBLE, 0.0,
      GST_VIDEO_RESAMPLER_OPT_CUBIC_C, G_TYPE_DOUBLE, 0.5, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++)
    gst_structure_set (config, sides[i].name, G_TYPE_INT, sides[i].value, NULL);
  return gst_video_converter_new (&framer->source, &framer->scaled, config);
}

static SbFilter *
new_flips (SbFramer *framer, GstVideoOrientationMethod first, GstVideoOrientationMethod second,
           GError **error)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&framer->scaled);
  SbChain chain = { gst_pipeline_new (NULL) };

  sb_chain_add (&chain, "videoflip", NULL);
  sb_chain_set_int (&chain, "video-direction", first);
  sb_chain_add (&chain, "videoflip", NULL);
  sb_chain_set_int (&chain, "video-direction", second);
  return sb_filter_new (&chain, caps, 1, error);
}

static void
read_source (SbFramer *framer, GstCaps *caps, const GstVideoInfo *target)
{
  GstVideoInfo *source = &framer->source;
  gboolean is_stated;

  if (sb_caps_needs_tone_map (caps))
    framer->tone_map = sb_tone_map_new (caps, source);
  else
    gst_video_info_from_caps (source, caps);

  source->interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  source->fps_n = target->fps_n;
  source->fps_d = target->fps_d;
  if (framer->tone_map != NULL || !GST_VIDEO_INFO_IS_YUV (source))
    return;

  /* From YUV to YUV, GStreamer's converter pays no heed to the range. */
  source->colorimetry = sb_caps_get_colorimetry (caps, &is_stated);
  framer->narrows_range =
      GST_VIDEO_INFO_IS_YUV (target) && source->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  if (framer->narrows_range)
    source->colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
}

SbFramer *
sb_framer_new (GstCaps *caps, GstVideoOrientationMethod orientation, const SbView *view,
               const GstVideoInfo *target, GError **error)
{
  g_autoptr (SbFramer) framer = g_new0 (SbFramer, 1);
  gboolean swaps = orientations[orientation].swaps != orientations[view->turn].swaps;
  GstVideoInfo *source = &framer->source, *scaled = &framer->scaled;
  GstVideoRectangle from;

  read_source (framer, caps, target);
  gst_video_info_set_format (scaled, GST_VIDEO_INFO_FORMAT (target),
                             swaps ? target->height : target->width,
                             swaps ? target->width : target->height);
  scaled->colorimetry = target->colorimetry;
  scaled->fps_n = target->fps_n;
  scaled->fps_d = target->fps_d;
  if ((orientation != GST_VIDEO_ORIENTATION_IDENTITY ||
       view->turn != GST_VIDEO_ORIENTATION_IDENTITY) &&
      (framer->flips = new_flips (framer, orientation, view->turn, error)) == NULL)
    return NULL;

  from = find_stored_area (source, view->area, orientation);
  framer->filled = (GstVideoRectangle){ 0, 0, scaled->width, scaled->height };
  fit_areas (source, view->fit, &from, &framer->filled);
  if (source->finfo != scaled->finfo || source->width != scaled->width ||
      source->height != scaled->height || from.w != source->width || from.h != source->height ||
      source->colorimetry.matrix != scaled->colorimetry.matrix || framer->narrows_range)
    framer->converter = new_converter (framer, &from);

  return g_steal_pointer (&framer);
}

void
sb_framer_free (SbFramer *framer)
{
  g_clear_pointer (&framer->tone_map, sb_tone_map_free);
  g_clear_pointer (&framer->converter, gst_video_converter_free);
  g_clear_pointer (&framer->flips, sb_filter_free);
  g_free (framer);
}

static GstBuffer *
fail_incomplete (GError **error)
{
  sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The video is damaged: a frame is incomplete.");
  return NULL;
}

static GstBuffer *
convert (SbFramer *framer, GstBuffer *buffer, GError **error)
{
  GstVideoFrame from, to;
  GstBuffer *result;

  if (!gst_video_frame_map (&from, &framer->source, buffer, GST_MAP_READ))
    return fail_incomplete (error);

  result = gst_buffer_new_allocate (NULL, framer->scaled.size, NULL);
  gst_video_frame_map (&to, &framer->scaled, result, GST_MAP_READWRITE);
  gst_video_converter_frame (framer->converter, &from, &to);
  if (framer->narrows_range)
    sb_frame_map_tones (&to, &framer->filled, 219.0 / 255, 16, 224.0 / 255);

  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
  return result;
}

GstBuffer *
sb_framer_apply (SbFramer *framer, GstBuffer *frame, GError **error)
{
  /* Tones come first, as GStreamer scales 8 bits much faster than 10. */
  g_autoptr (GstBuffer) ordinary = framer->tone_map != NULL
                                       ? sb_tone_map_apply (framer->tone_map, frame)
                                       : gst_buffer_ref (frame);
  GstBuffer *scaled;

  if (ordinary == NULL)
    return fail_incomplete (error);

  scaled =
      framer->converter != NULL ? convert (framer, ordinary, error) : g_steal_pointer (&ordinary);
  if (scaled == NULL || framer->flips == NULL)
    return scaled;
  return sb_filter_push (framer->flips, scaled, error) ? g_queue_pop_head (&framer->flips->results)
                                                       : NULL;
}
