/* SPDX-License-Identifier: MIT */

#include "save.h"

#include <math.h>

#include "lane.h"
#include "tone-map.h"

/* A muxer takes no frame until it has the sound that goes with it, and sound's encoder holds
 * a little back. */
#define SOUND_LEAD_S 1

typedef struct
{
  const char *name;
  const char *muxer;
  const char *codec;
  const char *sound;
} Format;

/* Matroska cannot state AAC's delay. */
static const Format formats[] = {
  { "mp4", "mp4mux", "h264", "m4a" },
  { "mov", "qtmux", "h264", "m4a" },
  { "webm", "webmmux", "vp9", "opus" },
  { "mkv", "matroskamux", "h264", "opus" },
};

static const Format *
choose_format (const SbFilm *film)
{
  const char *name = sb_host->get_string (film->job->call, "format");
  const SbMedia *first = sb_film_get_clip (film, 0)->media;

  if (name == NULL && first != NULL)
    name = first->container.format;
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strcmp0 (formats[i].name, name) == 0)
      return &formats[i];
  return &formats[0];
}

static SbWriter *
new_writer (SbFilm *film, const Format *format, GError **error)
{
  g_autofree char *name = sb_name_after (sb_film_get_clip (film, 0)->path, format->name);

  return sb_writer_new (film->job, name, format->muxer, error);
}

static gboolean
advance (SbLane *lane, GError **error)
{
  return lane->advance (lane, error) &&
         (!lane->has_ended || sb_writer_push (lane->writer, lane->feed, NULL, error));
}

static void
tell_of_losses (const SbFilm *film, const SbMedia *first, gboolean has_sound)
{
  g_autoptr (GString) note = g_string_new (NULL);

  sb_film_note_animations (film, note);
  if (first != NULL)
    sb_media_note_tracks (first, film->job, has_sound, note);
  if (note->len > 0)
    sb_json_add_string (film->job->data, "message", g_strchomp (note->str));
}

static gboolean
write_lanes (SbFilm *film, const Format *format, SbLane *picture, SbLane *sound, GError **error)
{
  const SbMedia *first = sb_film_get_clip (film, 0)->media;
  double duration = sb_film_get_duration (film);
  GString *data = film->job->data;

  sb_writer_start (picture->writer,
                   first != NULL ? sb_media_copy_tags (first) : gst_tag_list_new_empty ());
  while (!picture->has_ended || (sound != NULL && !sound->has_ended))
    {
      gboolean is_sounds_turn = sound != NULL && !sound->has_ended &&
                                (picture->has_ended || sound->time < picture->time + SOUND_LEAD_S);

      if (!advance (is_sounds_turn ? sound : picture, error))
        return FALSE;
      sb_pass_report ((SbPass){ film->job, 0, 100 }, picture->time, duration);
    }

  sb_json_add_seconds (data, "duration", MAX (picture->time, sound != NULL ? sound->time : 0));
  sb_json_add_int (data, "width", film->width);
  sb_json_add_int (data, "height", film->height);
  sb_json_add_seconds (data, "fps", sb_film_get_fps (film));
  sb_json_add_string (data, "format", format->name);
  sb_json_add_boolean (data, "hasAudio", sound != NULL);
  tell_of_losses (film, first, sound != NULL);
  return sb_writer_finish (picture->writer, error);
}

/* Whether the track already is what encoding would make of it. */
static gboolean
suits (const SbFilm *film, const SbTrack *track, const Format *format)
{
  const GstStructure *caps = gst_caps_get_structure (track->caps, 0);

  return sb_json_get (film->job->options, "quality").text == NULL &&
         g_str_equal (sb_track_get_codec_name (track), format->codec) &&
         g_strcmp0 (gst_structure_get_string (caps, "chroma-format"), "4:2:0") == 0 &&
         !g_str_has_prefix (gst_structure_get_string (caps, "profile") ?: "", "high-10") &&
         !sb_caps_needs_tone_map (track->caps) &&
         sb_track_get_orientation (track) == GST_VIDEO_ORIENTATION_IDENTITY &&
         film->width == (sb_track_get_int (track, "width") & ~1) && film->height % 2 == 0 &&
         !track->has_hidden_start && track->end == track->media->duration &&
         g_str_equal (track->media->container.demuxer, "qtdemux");
}

/* @lane stays NULL for a result with no sound. */
static gboolean
add_sound (SbFilm *film, SbWriter *writer, const Format *format, const SbSaveOptions *options,
           SbLane **lane, GError **error)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  SbEncoding encoding;
  SbSound *sound;

  g_ptr_array_extend (sources, film->inputs, NULL, NULL);
  if (options->sound != NULL)
    g_ptr_array_add (sources, options->sound);
  if (!sb_encoding_choose (&encoding, format->sound, (SbMedia **) sources->pdata, sources->len,
                           SB_JSON_NONE, error))
    return FALSE;
  if (encoding.format.channels == 0)
    return TRUE;

  sound = sb_film_decode_sound (film, encoding.format);
  if (options->dub != NULL)
    sound = options->dub (film, sound, options->user_data);
  return sound == NULL || (*lane = sb_lane_encode_sound (writer, sound, &encoding, error)) != NULL;
}

gboolean
sb_film_save (SbFilm *film, const SbSaveOptions *options, GError **error)
{
  const Format *format = choose_format (film);
  const SbMedia *first = sb_film_get_clip (film, 0)->media;
  g_autoptr (SbWriter) writer = new_writer (film, format, error);
  g_autoptr (SbLane) picture = NULL;
  g_autoptr (SbLane) sound = NULL;

  if (writer == NULL)
    return FALSE;

  picture = options->keeps_frames && suits (film, first->video, format)
                ? sb_lane_copy (writer, first->video, &(double){ 0 }, INFINITY, error)
                : sb_lane_encode_film (writer, film, format->codec, error);
  return picture != NULL && add_sound (film, writer, format, options, &sound, error) &&
         write_lanes (film, format, picture, sound, error);
}

gboolean
sb_film_save_copy (SbFilm *film, double start, double end, GError **error)
{
  const Format *format = choose_format (film);
  const SbMedia *media = sb_film_get_clip (film, 0)->media;
  g_autoptr (SbWriter) writer = new_writer (film, format, error);
  g_autoptr (SbLane) picture = NULL;
  g_autoptr (SbLane) sound = NULL;

  if (writer == NULL)
    return FALSE;

  writer->amendment.orientation = sb_track_get_orientation (media->video);
  if (writer->amendment.orientation != GST_VIDEO_ORIENTATION_IDENTITY &&
      !g_str_equal (format->sound, "m4a"))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s is stored turned, which only MP4 and MOV can state. Write one of those, "
                    "or leave out copy.",
                    media->container.path);

  if ((picture = sb_lane_copy (writer, media->video, &start, end, error)) == NULL ||
      (media->sound != NULL &&
       (sound = sb_lane_copy (writer, media->sound, &start, end, error)) == NULL))
    return FALSE;

  sb_json_add_seconds (film->job->data, "start", start);
  return write_lanes (film, format, picture, sound, error);
}
