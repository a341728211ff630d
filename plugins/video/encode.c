/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "lane.h"

#define DEFAULT_QUALITY 70

/* Seeking in the result decodes at most this much. */
#define KEYFRAME_INTERVAL_S 5

void
sb_lane_free (SbLane *lane)
{
  lane->clear (lane);
  g_free (lane);
}

/* Players guess the colours of a video that states none. They should guess the same of the result.
 */
static GstPadProbeReturn
state_colors (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  const SbFilm *film = user_data;
  g_autofree char *colors = gst_video_colorimetry_to_string (&film->info.colorimetry);
  g_autoptr (GstCaps) stated = NULL;
  GstCaps *caps;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;

  gst_event_parse_caps (info->data, &caps);
  stated = gst_caps_copy (caps);
  if (film->has_colors)
    gst_caps_set_simple (stated, "colorimetry", G_TYPE_STRING, colors, NULL);
  else
    gst_structure_remove_field (gst_caps_get_structure (stated, 0), "colorimetry");
  gst_event_unref (info->data);
  info->data = gst_event_new_caps (stated);
  return GST_PAD_PROBE_OK;
}

/* VP9 states only a matrix, and vp9enc none unless the rest is what usually goes with it.
 * x264enc guesses a matrix that is "unknown", and leaves unspecified one that has no name. */
static GstCaps *
describe_frames (const SbFilm *film, const char *codec)
{
  GstCaps *caps = gst_video_info_to_caps (&film->info);
  GstVideoColorMatrix matrix = film->info.colorimetry.matrix;

  if (g_str_equal (codec, "vp9"))
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING,
                         matrix == GST_VIDEO_COLOR_MATRIX_BT709    ? GST_VIDEO_COLORIMETRY_BT709
                         : matrix == GST_VIDEO_COLOR_MATRIX_BT2020 ? GST_VIDEO_COLORIMETRY_BT2020
                                                                   : GST_VIDEO_COLORIMETRY_BT601,
                         NULL);
  else if (!film->has_colors)
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, "2:255:0:0", NULL);
  return caps;
}

static void
add_encoder (SbChain *chain, SbFilm *film, const char *codec)
{
  double rate_factor = 51 - 0.4 * sb_option_number (film->job->options, "quality", DEFAULT_QUALITY);
  int keyframe_interval = ceil (KEYFRAME_INTERVAL_S * sb_film_get_fps (film));

  if (g_str_equal (codec, "vp9"))
    {
      sb_chain_add (chain, "vp9enc", "deadline", "1", "cpu-used", "7", "row-mt", "true",
                    "lag-in-frames", "0", NULL);

      /* vp9enc has no mode of constant quality, so the quantizer is pinned. */
      sb_chain_set_int (chain, "min-quantizer", MIN (lround (1.4 * rate_factor), 63));
      sb_chain_set_int (chain, "max-quantizer", MIN (lround (1.4 * rate_factor), 63));
      sb_chain_set_int (chain, "threads", MIN (g_get_num_processors (), 16));
      sb_chain_set_int (chain, "keyframe-max-dist", keyframe_interval);
    }
  else
    {
      sb_chain_add (chain, "x264enc", "speed-preset", "veryfast", "pass", "qual",
                    "vbv-buf-capacity", "0", NULL);
      sb_chain_set_int (chain, "quantizer", MIN (lround (rate_factor), 50));
      sb_chain_set_int (chain, "key-int-max", keyframe_interval);

      /* Each thread holds frames, and the sandbox's memory does not grow with the cores. */
      sb_chain_set_int (
          chain, "threads",
          CLAMP (16e6 / film->width / film->height, 1, g_get_num_processors () * 1.5));
    }

  sb_chain_add_probe (chain, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, state_colors, film);
}

typedef struct
{
  SbLane lane;
  SbFilm *film;
  GstBuffer *next;
  gint64 n_pushed;
  gint64 n_frames;
} FilmLane;

static GstClockTime
get_frame_time (const SbFilm *film, gint64 index)
{
  return gst_util_uint64_scale_round (index, film->fps_d * GST_SECOND, film->fps_n);
}

static gboolean
advance_film (SbLane *lane, GError **error)
{
  FilmLane *self = (FilmLane *) lane;

  if (self->next == NULL &&
      (self->next = sb_film_make_frame (self->film, lane->time, error)) == NULL)
    return FALSE;

  self->next->pts = get_frame_time (self->film, self->n_pushed++);
  self->next->duration = get_frame_time (self->film, self->n_pushed) - self->next->pts;
  lane->time = (double) self->n_pushed / sb_film_get_fps (self->film);
  lane->has_ended = self->n_pushed == self->n_frames;
  return sb_writer_push (lane->writer, lane->feed, g_steal_pointer (&self->next), error);
}

static void
clear_film (SbLane *lane)
{
  g_clear_pointer (&((FilmLane *) lane)->next, gst_buffer_unref);
}

SbLane *
sb_lane_encode_film (SbWriter *writer, SbFilm *film, const char *codec, GError **error)
{
  FilmLane self = { { advance_film, clear_film, writer },
                    film,
                    .n_frames = sb_film_count_frames (film) };
  g_autoptr (GstBuffer) first = NULL;
  g_autoptr (GstCaps) caps = NULL;
  SbChain chain;

  if (!sb_film_settle_size (film, error) || (first = sb_film_make_frame (film, 0, error)) == NULL)
    return NULL;

  caps = describe_frames (film, codec);
  chain = sb_writer_begin_track (writer, SB_QUEUED_FRAMES);
  add_encoder (&chain, film, codec);
  if ((self.lane.feed = sb_writer_end_track (writer, &chain, caps, error)) == NULL)
    return NULL;

  self.next = g_steal_pointer (&first);
  return g_memdup2 (&self, sizeof self);
}

typedef struct
{
  SbLane lane;
  SbSound *sound;
} SoundLane;

static gboolean
advance_sound (SbLane *lane, GError **error)
{
  SbSound *sound = ((SoundLane *) lane)->sound;
  SbBlock block;
  gssize n = sb_sound_read (sound, block, SB_SOUND_BLOCK_FRAMES, error);

  lane->time += (double) n / sound->format.rate;
  lane->has_ended = n == 0;
  return n == 0 ||
         (n > 0 && sb_writer_push_sound (lane->writer, lane->feed, sound->format, block, n, error));
}

static void
clear_sound (SbLane *lane)
{
  sb_sound_unref (((SoundLane *) lane)->sound);
}

SbLane *
sb_lane_encode_sound (SbWriter *writer, SbSound *sound, const SbEncoding *encoding, GError **error)
{
  SoundLane self = { { advance_sound, clear_sound, writer }, sound };
  g_autoptr (SbLane) lane = g_memdup2 (&self, sizeof self);

  lane->feed = sb_writer_add_sound (writer, encoding, 0, error);
  return lane->feed != NULL ? g_steal_pointer (&lane) : NULL;
}
