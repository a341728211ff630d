/* SPDX-License-Identifier: MIT */

#include "film.h"

#include <math.h>

#include "common/picture/effort.h"
#include "common/picture/picture.h"
#include "tone-map.h"

#define MIN_VIDEO_SIDE 16
#define MAX_SIDE 8192

static double
get_track_fps (const SbTrack *track)
{
  return (double) track->fps_n / track->fps_d;
}

SbFilm *
sb_film_new (SbJob *job, GPtrArray *inputs)
{
  SbFilm *film = g_new (SbFilm, 1);

  *film = (SbFilm){ job, inputs,        g_array_new (FALSE, FALSE, sizeof (SbClip)),
                    1,   SB_VIEW_WHOLE, .fps_d = 1 };
  for (guint i = 0; i < inputs->len; i++)
    {
      SbMedia *media = inputs->pdata[i];
      SbClip clip = { media, media->container.path, 0, media->duration };

      g_array_append_val (film->clips, clip);
      if (i == 0)
        sb_track_get_size (media->video, &film->width, &film->height);
      if (get_track_fps (media->video) > sb_film_get_fps (film))
        {
          film->fps_n = media->video->fps_n;
          film->fps_d = media->video->fps_d;
        }
    }

  if (sb_json_get (job->options, "fps").text != NULL)
    gst_util_double_to_fraction (sb_option_number (job->options, "fps", 0), &film->fps_n,
                                 &film->fps_d);
  return film;
}

static void
close_clip (SbFilm *film)
{
  g_clear_pointer (&film->framed, gst_buffer_unref);
  g_clear_pointer (&film->stored, gst_sample_unref);
  g_clear_pointer (&film->framer, sb_framer_free);
  g_clear_pointer (&film->screen, sb_screen_free);
}

void
sb_film_free (SbFilm *film)
{
  close_clip (film);
  g_array_unref (film->clips);
  g_ptr_array_unref (film->inputs);
  g_free (film->first_animation);
  g_free (film);
}

SbClip *
sb_film_get_clip (const SbFilm *film, guint index)
{
  return &g_array_index (film->clips, SbClip, index);
}

double
sb_film_get_fps (const SbFilm *film)
{
  return (double) film->fps_n / film->fps_d;
}

double
sb_film_get_duration (const SbFilm *film)
{
  double duration = 0;

  for (guint i = 0; i < film->clips->len; i++)
    duration += sb_film_get_clip (film, i)->duration;
  return duration;
}

gint64
sb_film_count_frames (const SbFilm *film)
{
  return MAX (1, llround (sb_film_get_duration (film) * sb_film_get_fps (film)));
}

/* A time that is given to the millisecond may be a little after the frame that is meant. */
static double
find_next_frame (const SbTrack *track, double time)
{
  return ceil (time * get_track_fps (track) - 0.03) / get_track_fps (track);
}

gboolean
sb_film_trim (SbFilm *film, GError **error)
{
  SbClip *clip = sb_film_get_clip (film, 0);
  double start, end;

  if (!sb_media_read_range (clip->media, film->job->options, &start, &end, error))
    return FALSE;

  clip->start = MAX (0, find_next_frame (clip->media->video, start));
  clip->duration =
      MIN (find_next_frame (clip->media->video, end), clip->media->duration) - clip->start;
  return TRUE;
}

void
sb_film_resize (SbFilm *film)
{
  SbJson options = film->job->options;
  double width = sb_option_number (options, "width", INFINITY);
  double height = sb_option_number (options, "height", INFINITY);
  double factor = MIN (width / film->width, height / film->height);

  if (isinf (factor))
    return;

  if (isinf (width + height) || sb_json_get (options, "fit").text == NULL ||
      sb_option_equals (options, "fit", "inside"))
    {
      width = film->width * factor;
      height = film->height * factor;
    }

  film->view.fit = sb_option_equals (options, "fit", "cover")  ? SB_FIT_COVER
                   : sb_option_equals (options, "fit", "fill") ? SB_FIT_FILL
                                                               : SB_FIT_CONTAIN;
  film->width = lround (width);
  film->height = lround (height);
}

gboolean
sb_film_settle_size (SbFilm *film, GError **error)
{
  int min_side = film->is_rgb ? 1 : MIN_VIDEO_SIDE;

  if (MIN (film->width, film->height) < min_side || MAX (film->width, film->height) > MAX_SIDE)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The result would be %d×%d pixels, and a side must be from %d to %d.",
                    film->width, film->height, min_side, MAX_SIDE);

  if (!film->is_rgb)
    {
      film->width &= ~1;
      film->height &= ~1;
    }
  return TRUE;
}

static GstSample *
wrap_pixels (VipsImage *image, void *pixels, gsize size)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped (pixels, size);
  g_autoptr (GstCaps) caps = NULL;
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBx, image->Xsize, image->Ysize);
  caps = gst_video_info_to_caps (&info);
  return gst_sample_new (buffer, caps, NULL, NULL);
}

SbPicture *
sb_film_open_image (SbFilm *film, const char *path, GError **error)
{
  SbPicture *picture = sb_picture_open (film->job, path, FALSE, error);

  if (picture != NULL && picture->n_stored_frames > 1 &&
      g_strcmp0 (path, film->first_animation) != 0 && film->n_animations++ == 0)
    {
      film->first_animation = g_strdup (path);
      film->n_animation_frames = picture->n_stored_frames;
    }
  return picture;
}

void
sb_film_note_animations (const SbFilm *film, GString *note)
{
  if (film->n_animations == 0)
    return;

  g_string_append_printf (note, "Used only the first of %d frames of %s", film->n_animation_frames,
                          film->first_animation);
  if (film->n_animations > 1)
    g_string_append_printf (note, ", and likewise of %u more", film->n_animations - 1);
  g_string_append (note, ": an image is shown as a still. ");
}

static GstSample *
load_still (SbFilm *film, const char *path, GError **error)
{
  g_autoptr (SbPicture) picture = sb_film_open_image (film, path, error);
  g_autoptr (SbImage) padded = NULL;
  void *pixels = NULL;
  double factor;
  gsize size;

  if (picture == NULL)
    return NULL;

  factor = MAX ((double) film->width / picture->width, (double) film->height / picture->height);
  if ((factor < 0.99 &&
       !sb_picture_scale (picture, picture->width * factor, picture->height * factor, error)) ||
      !sb_picture_map (picture, sb_pixels_flatten, &(SbColor){ 0 }, error))
    return NULL;

  if (sb_pixels_add_alpha (picture->frames->pdata[0], &padded, TRUE) == 0 &&
      (pixels = vips_image_write_to_memory (padded, &size)) != NULL)
    return wrap_pixels (padded, pixels, size);

  sb_picture_fail (picture, error);
  return NULL;
}

/* Returns: (transfer full) */
static GstSample *
find_stored_frame (SbFilm *film, const SbClip *clip, double time, GError **error)
{
  const SbTrack *track = clip->media != NULL ? clip->media->video : NULL;
  GstSample *sample;
  double step;

  if (track == NULL)
    return film->stored != NULL ? gst_sample_ref (film->stored)
                                : load_still (film, clip->path, error);
  if (film->screen == NULL && (film->screen = sb_screen_new (track, error)) == NULL)
    return NULL;

  /* Looking at the middle of a frame, and not its edge, makes jitter harmless. Not the very
   * middle: the pieces of a joined MPEG-TS lie exactly half a frame apart. */
  step = MIN (1 / get_track_fps (track), film->speed / sb_film_get_fps (film));
  sample = sb_screen_show (film->screen, clip->start + time * film->speed + step * 0.52, error);
  return sample != NULL ? gst_sample_ref (sample) : NULL;
}

static gboolean
has_input_to_tone_map (const SbFilm *film)
{
  for (guint i = 0; i < film->clips->len; i++)
    {
      const SbMedia *media = sb_film_get_clip (film, i)->media;

      if (media != NULL && sb_caps_needs_tone_map (media->video->caps))
        return TRUE;
    }
  return FALSE;
}

/* The result keeps the colours of its first frame, so most videos need no conversion.
 * One with HDR anywhere in it is BT.709 throughout, and says so. */
static void
choose_format (SbFilm *film, GstCaps *first)
{
  GstVideoInfo *info = &film->info;

  gst_video_info_set_format (info, film->is_rgb ? GST_VIDEO_FORMAT_RGB : GST_VIDEO_FORMAT_I420,
                             film->width, film->height);
  info->fps_n = film->fps_n;
  info->fps_d = film->fps_d;
  if (film->is_rgb)
    return;

  info->colorimetry = sb_caps_get_colorimetry (first, &film->has_colors);
  if (info->colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_RGB || sb_caps_needs_tone_map (first) ||
      has_input_to_tone_map (film))
    {
      gst_video_colorimetry_from_string (&info->colorimetry, GST_VIDEO_COLORIMETRY_BT709);
      film->has_colors = TRUE;
    }
  info->colorimetry.range = GST_VIDEO_COLOR_RANGE_16_235;
}

static gboolean
frame_anew (SbFilm *film, const SbClip *clip, GstSample *stored, GError **error)
{
  GstCaps *caps = gst_sample_get_caps (stored);

  if (film->info.finfo == NULL)
    choose_format (film, caps);

  /* A call's video changes its size as the connection allows. */
  if (film->stored != NULL && !gst_caps_is_equal (caps, gst_sample_get_caps (film->stored)))
    g_clear_pointer (&film->framer, sb_framer_free);
  if (film->framer == NULL)
    film->framer =
        sb_framer_new (caps,
                       clip->media != NULL ? sb_track_get_orientation (clip->media->video)
                                           : GST_VIDEO_ORIENTATION_IDENTITY,
                       &film->view, &film->info, error);

  gst_mini_object_replace ((GstMiniObject **) &film->stored, GST_MINI_OBJECT (stored));
  g_clear_pointer (&film->framed, gst_buffer_unref);
  return film->framer != NULL &&
         (film->framed = sb_framer_apply (film->framer, gst_sample_get_buffer (stored), error)) !=
             NULL;
}

GstBuffer *
sb_film_make_frame (SbFilm *film, double time, GError **error)
{
  const SbClip *clip = sb_film_get_clip (film, film->clip);
  g_autoptr (GstSample) stored = NULL;
  g_autoptr (GstBuffer) frame = NULL;

  for (; film->clip + 1 < film->clips->len &&
         time + 0.5 / sb_film_get_fps (film) >= film->clip_time + clip->duration;
       clip++, film->clip++)
    {
      film->clip_time += clip->duration;
      close_clip (film);
    }

  if ((stored = find_stored_frame (film, clip, time - film->clip_time, error)) == NULL ||
      (stored != film->stored && !frame_anew (film, clip, stored, error)))
    return NULL;

  frame = gst_buffer_copy_region (film->framed, GST_BUFFER_COPY_MEMORY, 0, -1);
  return film->paint == NULL || film->paint (&film->info, frame, time, film->paint_data, error)
             ? g_steal_pointer (&frame)
             : NULL;
}

SbSound *
sb_film_decode_sound (SbFilm *film, SbSoundFormat format)
{
  double duration = (double) sb_film_count_frames (film) / sb_film_get_fps (film);
  GPtrArray *parts = g_ptr_array_new ();
  double time = 0;

  for (guint i = 0; i < film->clips->len; i++)
    {
      const SbClip *clip = sb_film_get_clip (film, i);
      gint64 n_frames =
          llround ((time + clip->duration) * format.rate) - llround (time * format.rate);

      time += clip->duration;
      if (clip->media == NULL || clip->media->sound == NULL)
        g_ptr_array_add (parts, sb_sound_new_silence (format, n_frames));
      else
        g_ptr_array_add (
            parts,
            sb_sound_fit (
                sb_sound_stretch (sb_sound_decode (clip->media, format, clip->start), film->speed),
                n_frames));
    }

  return sb_sound_fit (sb_sound_join (parts), llround (duration * format.rate));
}
