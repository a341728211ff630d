/* SPDX-License-Identifier: MIT */

/* The methods that only arrange a film, or its sound. */

#include <math.h>

#include "common/picture/picture.h"
#include "methods.h"
#include "tone-map.h"

#define SLIDE_S 3
#define SLIDE_FPS 30
#define SLIDE_MAX_SIDE 1920

gboolean
sb_video_info (SbFilm *film, GError **error)
{
  const SbMedia *media = film->inputs->pdata[0];
  GString *data = film->job->data;

  sb_json_add_seconds (data, "duration", media->duration);
  sb_json_add_int (data, "width", film->width);
  sb_json_add_int (data, "height", film->height);
  sb_json_add_seconds (data, "fps", sb_film_get_fps (film));
  sb_json_add_boolean (data, "variableFrameRate", media->video->is_variable);
  sb_json_add_string (data, "format", media->container.format);
  sb_json_add_string (data, "codec", sb_track_get_codec_name (media->video));
  sb_json_add_boolean (data, "hdr", sb_caps_is_hdr (media->video->caps));
  sb_json_add_boolean (data, "hasAudio", media->sound != NULL);
  sb_json_add_int (data, "audioTracks", media->sounds->len);
  if (media->sound != NULL)
    sb_json_add_string (data, "audioCodec", sb_track_get_codec_name (media->sound));
  return TRUE;
}

gboolean
sb_video_convert (SbFilm *film, GError **error)
{
  return sb_film_save (film, &(SbSaveOptions){ 0 }, error);
}

gboolean
sb_video_trim (SbFilm *film, GError **error)
{
  SbJson options = film->job->options;

  if (!sb_film_trim (film, error))
    return FALSE;
  if (!sb_option_is_true (options, "copy"))
    return sb_video_convert (film, error);

  return sb_film_save_copy (film, sb_option_number (options, "start", 0),
                            sb_option_number (options, "end", INFINITY), error);
}

gboolean
sb_video_resize (SbFilm *film, GError **error)
{
  if (sb_option_number (film->job->options, "width", 0) == 0 &&
      sb_option_number (film->job->options, "height", 0) == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "resize needs width, height or both.");

  sb_film_resize (film);
  return sb_video_convert (film, error);
}

gboolean
sb_video_crop (SbFilm *film, GError **error)
{
  SbJson options = film->job->options;
  SbArea area = { sb_option_number (options, "left", 0), sb_option_number (options, "top", 0),
                  sb_option_number (options, "width", 0), sb_option_number (options, "height", 0) };

  if (area.left + area.width > film->width || area.top + area.height > film->height)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The area reaches to %g,%g, and %s is %d×%d pixels as it is shown.",
                    area.left + area.width, area.top + area.height,
                    sb_film_get_clip (film, 0)->path, film->width, film->height);

  film->view.area = (SbArea){ area.left / film->width, area.top / film->height,
                              area.width / film->width, area.height / film->height };
  film->width = area.width;
  film->height = area.height;
  return sb_video_convert (film, error);
}

gboolean
sb_video_rotate (SbFilm *film, GError **error)
{
  static const GstVideoOrientationMethod turns[] = { GST_VIDEO_ORIENTATION_IDENTITY,
                                                     GST_VIDEO_ORIENTATION_90R,
                                                     GST_VIDEO_ORIENTATION_180,
                                                     GST_VIDEO_ORIENTATION_90L };
  int angle = sb_option_number (film->job->options, "angle", 0);
  int width = film->width;

  if (angle % 90 != 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "angle must be a multiple of 90.");

  film->view.turn = turns[(angle / 90 + 4) % 4];
  if (angle % 180 != 0)
    {
      film->width = film->height;
      film->height = width;
    }
  return sb_video_convert (film, error);
}

gboolean
sb_video_speed (SbFilm *film, GError **error)
{
  film->speed = sb_option_number (film->job->options, "rate", 1);
  sb_film_get_clip (film, 0)->duration /= film->speed;
  return sb_video_convert (film, error);
}

static SbSound *
silence (SbFilm *film, SbSound *own, gpointer user_data)
{
  sb_sound_unref (own);
  return NULL;
}

gboolean
sb_video_mute (SbFilm *film, GError **error)
{
  return sb_film_save (film, &(SbSaveOptions){ .dub = silence, .keeps_frames = TRUE }, error);
}

static SbSound *
lay_sound (SbFilm *film, SbSound *own, gpointer media)
{
  SbSound *laid = sb_sound_fit (sb_sound_decode (media, own->format, 0),
                                llround (own->duration * own->format.rate));
  GPtrArray *layers = g_ptr_array_new ();

  g_ptr_array_add (layers, sb_sound_amplify (
                               laid, sb_option_number (film->job->options, "volume", 1), INFINITY));
  if (sb_option_is_true (film->job->options, "mix"))
    g_ptr_array_add (layers, own);
  else
    sb_sound_unref (own);
  return sb_sound_amplify (sb_sound_mix (layers), 1, 1);
}

static gboolean
save_with_audio (SbFilm *film, gboolean keeps_frames, GError **error)
{
  const char *path = sb_host->get_string (film->job->call, "audio");
  g_autoptr (SbMedia) sound = NULL;

  if (path == NULL)
    return sb_video_convert (film, error);

  sound = sb_media_open (film->job, path, SB_MEDIA_SOUND, 0, error);
  return sound != NULL &&
         sb_film_save (film, &(SbSaveOptions){ sound, lay_sound, sound, keeps_frames }, error);
}

gboolean
sb_video_replace_audio (SbFilm *film, GError **error)
{
  return save_with_audio (film, TRUE, error);
}

gboolean
sb_run_extract_audio (SbJob *job, GError **error)
{
  g_autoptr (GPtrArray) inputs = sb_media_open_inputs (job, SB_MEDIA_SOUND, error);
  SbEncoding encoding;

  return inputs != NULL &&
         sb_encoding_choose (&encoding, sb_host->get_string (job->call, "format"),
                             (SbMedia **) inputs->pdata, 1, job->options, error) &&
         sb_sound_save (sb_sound_decode (inputs->pdata[0], encoding.format, 0), &encoding,
                        inputs->pdata[0], (SbPass){ job, 0, 100 }, error);
}

gboolean
sb_run_from_images (SbJob *job, GError **error)
{
  g_auto (GStrv) paths = sb_json_to_strv (sb_json_get (job->options, "inputs"));
  g_autoptr (SbPicture) first = sb_picture_open (job, paths[0], FALSE, error);
  g_autoptr (SbFilm) film = sb_film_new (job, g_ptr_array_new ());
  double each = sb_option_number (job->options, "duration",
                                  film->fps_n > 0 ? 1 / sb_film_get_fps (film) : SLIDE_S);
  double factor;

  if (first == NULL)
    return FALSE;
  if (film->fps_n == 0)
    film->fps_n = SLIDE_FPS;
  if (each * sb_film_get_fps (film) < 0.999)
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "duration is less than a frame, so images would be left out. Raise it, or fps.");

  factor = MIN (1, sb_picture_get_fit (first, SLIDE_MAX_SIDE, SLIDE_MAX_SIDE));
  film->width = lround (first->width * factor);
  film->height = lround (first->height * factor);
  sb_film_resize (film);
  for (char **path = paths; *path != NULL; path++)
    g_array_append_vals (film->clips, &(SbClip){ .path = *path, .duration = each }, 1);
  return save_with_audio (film, FALSE, error);
}
