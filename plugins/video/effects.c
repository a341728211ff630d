/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "methods.h"

#define BLACK 16
#define MID_GRAY 125.5

/* Scaling down and up again with a B-spline is a Gaussian blur of this many reduced pixels. */
#define SPLINE_SIGMA 0.82

typedef struct
{
  double brightness, contrast, saturation;
  double sigma;
  double fade_in, fade_out;
  double duration;

  GstVideoInfo reduced;
  GstVideoConverter *reducer;
  GstVideoConverter *enlarger;
} Effects;

static GstVideoConverter *
new_spline_scaler (const GstVideoInfo *from, const GstVideoInfo *to)
{
  return gst_video_converter_new (
      from, to,
      gst_structure_new ("config", GST_VIDEO_CONVERTER_OPT_CHROMA_RESAMPLER_METHOD,
                         GST_TYPE_VIDEO_RESAMPLER_METHOD, GST_VIDEO_RESAMPLER_METHOD_CUBIC,
                         GST_VIDEO_RESAMPLER_OPT_CUBIC_B, G_TYPE_DOUBLE, 1.0,
                         GST_VIDEO_RESAMPLER_OPT_CUBIC_C, G_TYPE_DOUBLE, 0.0, NULL));
}

static void
prepare_blur (Effects *effects, const GstVideoInfo *info)
{
  double factor = SPLINE_SIGMA / effects->sigma;

  gst_video_info_set_format (&effects->reduced, GST_VIDEO_FORMAT_I420,
                             2 * MAX (1, (guint) (info->width * factor / 2)),
                             2 * MAX (1, (guint) (info->height * factor / 2)));
  effects->reduced.colorimetry = info->colorimetry;
  effects->reduced.fps_n = info->fps_n;
  effects->reduced.fps_d = info->fps_d;
  effects->reducer = new_spline_scaler (info, &effects->reduced);
  effects->enlarger = new_spline_scaler (&effects->reduced, info);
}

static void
blur (Effects *effects, GstVideoFrame *frame)
{
  g_autoptr (GstBuffer) buffer = NULL;
  GstVideoFrame reduced;

  if (effects->reducer == NULL)
    prepare_blur (effects, &frame->info);

  buffer = gst_buffer_new_allocate (NULL, effects->reduced.size, NULL);
  gst_video_frame_map (&reduced, &effects->reduced, buffer, GST_MAP_READWRITE);
  gst_video_converter_frame (effects->reducer, frame, &reduced);
  gst_video_converter_frame (effects->enlarger, &reduced, frame);
  gst_video_frame_unmap (&reduced);
}

/* The same as multiplying red, green and blue, as the image plugin does. */
static gboolean
paint (const GstVideoInfo *info, GstBuffer *buffer, double time, gpointer user_data, GError **error)
{
  Effects *effects = user_data;
  GstVideoRectangle whole = { 0, 0, info->width, info->height };
  double gain = effects->brightness * effects->contrast;
  double light = sb_fade_get_level (time, effects->duration, effects->fade_in, effects->fade_out);
  GstVideoFrame frame;

  gst_video_frame_map (&frame, info, buffer, GST_MAP_READWRITE);
  if (effects->sigma > 0)
    blur (effects, &frame);
  if (effects->brightness != 1 || effects->contrast != 1 || effects->saturation != 1)
    sb_frame_map_tones (&frame, &whole, gain,
                        MID_GRAY + (BLACK - MID_GRAY) * effects->contrast - BLACK * gain,
                        gain * effects->saturation);
  if (light < 1)
    sb_frame_map_tones (&frame, &whole, light, BLACK * (1 - light), light);

  gst_video_frame_unmap (&frame);
  return TRUE;
}

static SbSound *
fade_sound (SbFilm *film, SbSound *own, gpointer user_data)
{
  Effects *effects = user_data;

  return sb_sound_fade (own, llround (own->duration * own->format.rate), effects->fade_in,
                        effects->fade_out);
}

gboolean
sb_video_effects (SbFilm *film, GError **error)
{
  SbJson options = film->job->options;
  SbJson sigma = sb_json_get (options, "blur");
  Effects effects = {
    sb_option_number (options, "brightness", 1),
    sb_option_number (options, "contrast", 1),
    sb_option_is_true (options, "grayscale") ? 0 : sb_option_number (options, "saturation", 1),
    sb_json_to_double (sigma, sb_json_is_true (sigma) ? 5 : 0),
    sb_option_number (options, "fadeIn", 0),
    sb_option_number (options, "fadeOut", 0),

    /* The last frame is the black one. */
    (double) (sb_film_count_frames (film) - 1) / sb_film_get_fps (film),
  };
  gboolean ok;

  if (sigma.text != NULL && sb_json_type (sigma) != SB_JSON_BOOLEAN &&
      (sb_json_type (sigma) != SB_JSON_NUMBER ||
       (effects.sigma != 0 && (effects.sigma < 1 || effects.sigma > 100))))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "blur must be a sigma in pixels from 1 to 100, or true.");

  film->paint = paint;
  film->paint_data = &effects;
  ok = sb_media_check_time (film->inputs->pdata[0], "fadeIn", effects.fade_in, error) &&
       sb_media_check_time (film->inputs->pdata[0], "fadeOut", effects.fade_out, error) &&
       sb_film_save (film, &(SbSaveOptions){ .dub = fade_sound, .user_data = &effects }, error);

  g_clear_pointer (&effects.reducer, gst_video_converter_free);
  g_clear_pointer (&effects.enlarger, gst_video_converter_free);
  return ok;
}
