/* SPDX-License-Identifier: MIT */

#include "common/media/media.h"

#include <math.h>

#include "common/media/discover.h"
#include "common/media/reader.h"

#define SAMPLED_FRAMES 90

/* Frames come out of order, so the last of a sample may have gaps between them. */
#define MAX_REORDERED_FRAMES 16

/* Encoders pad sound, so it outlasts the picture by less than this. */
#define PADDING_S 0.1

/* Sound that begins this little before the picture is only its encoder's start. */
#define PRIMING_S 0.05

#define MAX_HALVED_RATE 24000
#define MAX_PACKET_S 0.6
#define ENTRY_SPACING_S 0.25

/* A time may be this far past the end, as when it was rounded. */
#define ROUNDING_S 0.1

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
choose_variable_rate (double usual, double average)
{
  static const int rates[] = { 24, 25, 30, 50 };
  double wanted = MAX (usual, average);

  for (gsize i = 0; wanted > 23 && i < G_N_ELEMENTS (rates); i++)
    if (wanted < rates[i] * 1.03)
      return rates[i];
  return wanted > 23 ? 60 : 30;
}

/* A whole number, or a thousandth less as in television, if one of those is near. */
static void
set_nearest_rate (SbTrack *track, double measured)
{
  double whole = round (measured);

  track->fps_n = (int) whole * 1000;
  track->fps_d = fabs (measured * 1.001 - whole) < fabs (measured - whole) ? 1001 : 1000;
  if (fabs (whole / measured - 1) > 0.01)
    gst_util_double_to_fraction (MAX (round (measured * 1000) / 1000, 0.001), &track->fps_n,
                                 &track->fps_d);
}

/* A container states the true rate, an average, the rate of its clock, or none. */
static void
find_frame_rate (SbTrack *track, GArray *times)
{
  g_autoptr (GArray) gaps = g_array_new (FALSE, FALSE, sizeof (double));
  guint n_times = times->len < SAMPLED_FRAMES ? times->len : times->len - MAX_REORDERED_FRAMES;
  double *time = (double *) times->data;
  double stated, measured, *gap;

  track->fps_d = 1;
  gst_structure_get_fraction (gst_caps_get_structure (track->caps, 0), "framerate", &track->fps_n,
                              &track->fps_d);
  stated = (double) track->fps_n / track->fps_d;
  g_array_sort (times, compare_doubles);
  if (n_times < 2 || time[n_times - 1] == time[0])
    {
      if (stated == 0 || stated > 1000)
        gst_util_double_to_fraction (30, &track->fps_n, &track->fps_d);
      return;
    }

  for (guint i = 1; i < n_times; i++)
    g_array_append_vals (gaps, &(double){ time[i] - time[i - 1] }, 1);
  g_array_sort (gaps, compare_doubles);
  gap = (double *) gaps->data;
  measured = gaps->len / (time[n_times - 1] - time[0]);

  /* Matroska rounds to the millisecond. */
  track->is_variable = gap[gaps->len - 1] - gap[0] > MAX (0.0021, 0.1 / measured) ||
                       (stated > 0 && stated < 200 && fabs (stated / measured - 1) > 0.02);
  if (track->is_variable)
    gst_util_double_to_fraction (
        choose_variable_rate (1 / MAX (gap[gaps->len / 2], 0.001), stated < 200 ? stated : 0),
        &track->fps_n, &track->fps_d);
  else if (!(fabs (gaps->len / stated - gaps->len / measured) < 0.0015))
    set_nearest_rate (track, measured);
}

static void
note_entry (SbTrack *track, GstBuffer *packet, double time)
{
  GArray *entries = track->entries;

  if (!GST_BUFFER_FLAG_IS_SET (packet, GST_BUFFER_FLAG_DELTA_UNIT) &&
      GST_BUFFER_PTS_IS_VALID (packet) &&
      (entries->len == 0 ||
       time >= g_array_index (entries, SbEntry, entries->len - 1).time + ENTRY_SPACING_S))
    g_array_append_vals (entries, &(SbEntry){ time, packet->pts }, 1);
}

/* Reads packets, with no decoding: all of them, or with an index only the first and the last. */
static gboolean
measure (SbTrack *track, GError **error)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (SbReader) reader = sb_reader_new (track, NULL, error);
  gboolean is_indexed = track->media->container.is_indexed;

  track->last = track->end = track->start;
  for (;;)
    {
      g_autoptr (GstSample) sample = NULL;
      GstBuffer *packet;
      double time;

      if (reader == NULL || !sb_reader_pull (reader, &sample, error))
        return FALSE;
      if (sample == NULL)
        break;
      if (isnan (time = sb_sample_get_time (sample, track)) ||
          (is_indexed && time >= track->media->duration))
        continue;

      packet = gst_sample_get_buffer (sample);
      track->last = MAX (track->last, time);
      track->has_hidden_start |= time < track->start - 0.001;
      if (GST_BUFFER_DURATION_IS_VALID (packet))
        track->end = MAX (track->end, time + (double) packet->duration / GST_SECOND);
      if (!is_indexed)
        note_entry (track, packet, time);
      if (times->len < SAMPLED_FRAMES && g_array_append_val (times, time)->len == SAMPLED_FRAMES &&
          is_indexed && track->media->duration - 1 > time &&
          !sb_reader_skip (reader, track->media->duration - 1, error))
        return FALSE;
    }

  if (track == track->media->video)
    find_frame_rate (track, times);
  if (track->end <= track->last)
    track->end = track->last + (track->fps_n > 0 ? (double) track->fps_d / track->fps_n : 0.02);
  return TRUE;
}

static gboolean
measure_all (SbMedia *media, GError **error)
{
  gboolean is_indexed = media->container.is_indexed &= media->duration > 0;
  double stated = 0;

  if ((media->video != NULL && !measure (media->video, error)) ||
      (media->sound != NULL && !is_indexed && !measure (media->sound, error)))
    return FALSE;

  if (!is_indexed)
    media->duration = MAX (media->video != NULL ? media->video->end : 0,
                           media->sound != NULL ? media->sound->end : 0);

  /* Files that were joined byte for byte hold more than they state. */
  if (media->container.n_frames > 0)
    stated = (double) media->container.n_frames / sb_track_get_int (media->sound, "rate");
  if (media->duration < stated - PADDING_S)
    return sb_container_fail (&media->container, "its end is missing", error);

  media->is_padded = stated > 0 && media->duration < stated + MAX_PACKET_S;
  if (media->is_padded)
    media->duration = stated;
  if (media->video != NULL && fabs (media->duration - media->video->end) < PADDING_S)
    media->duration = media->video->end;
  return TRUE;
}

/* HE-AAC may state half its sample rate, and one channel for two. The PCM of a DVD states none. */
static gboolean
needs_decoding_to_tell (const SbTrack *track)
{
  int rate = sb_track_get_int (track, "rate");

  return track->codec != NULL &&
         (rate == 0 || (g_str_equal (track->codec->name, "aac") && rate <= MAX_HALVED_RATE));
}

static gboolean
find_sound_format (SbTrack *track, GError **error)
{
  g_autoptr (GstCaps) any = gst_caps_new_empty_simple ("audio/x-raw");
  g_autoptr (SbReader) reader = NULL;
  g_autoptr (GstSample) sample = NULL;
  const GstStructure *caps;

  if (needs_decoding_to_tell (track) && ((reader = sb_reader_new (track, any, error)) == NULL ||
                                         !sb_reader_pull (reader, &sample, error)))
    return FALSE;

  caps = gst_caps_get_structure (sample != NULL ? gst_sample_get_caps (sample) : track->caps, 0);
  gst_structure_get_int (caps, "rate", &track->format.rate);
  gst_structure_get_int (caps, "channels", &track->format.channels);
  return track->codec == NULL || (track->format.rate > 0 && track->format.channels > 0) ||
         sb_container_fail (&track->media->container, "its sound has no sample rate", error);
}

/* DV states the shape of its pixels only inside its frames. */
static gboolean
find_pixel_shape (SbTrack *track, GError **error)
{
  g_autoptr (GstCaps) any = gst_caps_new_empty_simple ("video/x-raw");
  g_autoptr (SbReader) reader = NULL;
  g_autoptr (GstSample) sample = NULL;
  int wide, high;

  if (!g_str_equal (sb_track_get_codec_name (track), "dvvideo"))
    return TRUE;
  if ((reader = sb_reader_new (track, any, error)) == NULL ||
      !sb_reader_pull (reader, &sample, error))
    return FALSE;

  if (sample != NULL &&
      gst_structure_get_fraction (gst_caps_get_structure (gst_sample_get_caps (sample), 0),
                                  "pixel-aspect-ratio", &wide, &high))
    {
      track->caps = gst_caps_make_writable (track->caps);
      gst_caps_set_simple (track->caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, wide, high, NULL);
    }
  return TRUE;
}

static SbTrack *
find_default (GPtrArray *tracks)
{
  for (guint i = 0; i < tracks->len; i++)
    if (((SbTrack *) tracks->pdata[i])->is_default)
      return tracks->pdata[i];
  return tracks->len > 0 ? tracks->pdata[0] : NULL;
}

/* Cover art can be a track too, of one JPEG or PNG. */
static SbTrack *
find_video (GPtrArray *tracks)
{
  for (guint i = 0; i < tracks->len; i++)
    {
      SbTrack *track = tracks->pdata[i];

      if (track->codec != NULL && !g_str_equal (track->codec->name, "mjpeg"))
        return track;
    }
  return find_default (tracks);
}

static gboolean
choose_tracks (SbMedia *media, SbMediaKind needed, guint track, GError **error)
{
  const char *path = media->container.path;

  if (media->videos->len + media->sounds->len == 0)
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "%s holds no sound and no picture: nothing was recorded, or it is cut short or damaged.",
        path);
  if (needed == SB_MEDIA_VIDEO && media->videos->len == 0 && media->has_unread_video)
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "The video in %s is empty, or stored in a way that cannot be read. Save it again as MP4.",
        path);
  if (needed == SB_MEDIA_VIDEO && media->videos->len == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s has sound but no video. Use the methods of audio for it.", path);
  if (needed == SB_MEDIA_SOUND && media->sounds->len == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s has no sound.", path);
  if (track > media->sounds->len)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "There is no track %u in %s, which has %u of sound.", track, path,
                    media->sounds->len);

  media->video = find_video (media->videos);
  media->sound = track > 0 ? media->sounds->pdata[track - 1] : find_default (media->sounds);
  return TRUE;
}

static void
set_origin (SbMedia *media)
{
  media->origin = MIN (media->video != NULL ? media->video->start : INFINITY,
                       media->sound != NULL ? media->sound->start : INFINITY);
  if (media->video != NULL && media->video->start - media->origin < PRIMING_S)
    media->origin = media->video->start;
  if (media->container.n_delay_frames > 0)
    media->origin +=
        (double) media->container.n_delay_frames / sb_track_get_int (media->sound, "rate");

  if (media->sound != NULL && g_str_equal (sb_track_get_codec_name (media->sound), "aac"))
    media->sound->delay = media->container.aac_delay;

  media->duration -= media->origin;
  if (media->video != NULL)
    media->video->start -= media->origin;
  if (media->sound != NULL)
    media->sound->start -= media->origin + media->sound->delay;
}

SbMedia *
sb_media_open (SbJob *job, const char *path, SbMediaKind needed, guint track, GError **error)
{
  int fd = sb_job_open (job, path, error);
  g_autoptr (SbMedia) media = NULL;

  if (fd < 0)
    return NULL;

  media = g_rc_box_new0 (SbMedia);
  media->videos = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_track_free);
  media->sounds = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_track_free);
  if (!sb_container_open (&media->container, path, fd, error) ||
      !sb_media_discover (media, error) || !choose_tracks (media, needed, track, error))
    return NULL;

  set_origin (media);
  if (needed == SB_MEDIA_SOUND)
    media->video = NULL;
  return (media->sound == NULL || find_sound_format (media->sound, error)) &&
                 (media->video == NULL || find_pixel_shape (media->video, error)) &&
                 measure_all (media, error)
             ? g_steal_pointer (&media)
             : NULL;
}

GPtrArray *
sb_media_open_inputs (SbJob *job, SbMediaKind needed, GError **error)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_media_unref);
  g_auto (GStrv) several = sb_json_to_strv (sb_json_get (job->options, "inputs"));
  const char *one[] = { sb_host->get_string (job->call, "input"), NULL };

  for (const char **path = one[0] != NULL ? one : (const char **) several; *path != NULL; path++)
    {
      SbMedia *media =
          sb_media_open (job, *path, needed, sb_option_number (job->options, "track", 0), error);

      if (media == NULL)
        return NULL;
      g_ptr_array_add (all, media);
    }

  return g_steal_pointer (&all);
}

SbMedia *
sb_media_ref (SbMedia *media)
{
  return g_rc_box_acquire (media);
}

static void
media_clear (gpointer data)
{
  SbMedia *media = data;

  sb_container_clear (&media->container);
  g_ptr_array_unref (media->videos);
  g_ptr_array_unref (media->sounds);
}

void
sb_media_unref (SbMedia *media)
{
  g_rc_box_release_full (media, media_clear);
}

gboolean
sb_media_check_time (const SbMedia *media, const char *option, double time, GError **error)
{
  return time <= media->duration + ROUNDING_S ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s is %g s, which is past the end: %s lasts %.3f s.", option, time,
                  media->container.path, media->duration);
}

gboolean
sb_media_read_range (const SbMedia *media, SbJson options, double *start, double *end,
                     GError **error)
{
  *start = sb_option_number (options, "start", 0);
  *end = sb_option_number (options, "end", INFINITY);
  if (*start >= media->duration)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "start is %g s, which is at or past the end: %s lasts %.3f s.", *start,
                    media->container.path, media->duration);
  if (*end <= *start)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "end must be after start.");
  if (isfinite (*end) && *end > media->duration + ROUNDING_S)
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "end is %g s, which is past the end: %s lasts %.3f s. Leave out end to keep all the rest.",
        *end, media->container.path, media->duration);
  return TRUE;
}

GstTagList *
sb_media_copy_tags (const SbMedia *media)
{
  static const char *const kept[] = {
    GST_TAG_TITLE,       GST_TAG_ARTIST,       GST_TAG_ALBUM,     GST_TAG_ALBUM_ARTIST,
    GST_TAG_COMPOSER,    GST_TAG_GENRE,        GST_TAG_DATE_TIME, GST_TAG_DATE,
    GST_TAG_COMMENT,     GST_TAG_DESCRIPTION,  GST_TAG_COPYRIGHT, GST_TAG_LYRICS,
    GST_TAG_TRACK_COUNT, GST_TAG_TRACK_NUMBER, GST_TAG_IMAGE,     GST_TAG_ALBUM_VOLUME_NUMBER,
  };
  GstTagList *copy = gst_tag_list_new_empty ();

  for (gsize i = 0; i < G_N_ELEMENTS (kept); i++)
    {
      const GstTagList *tags = media->container.tags;

      /* Ogg and FLAC keep theirs in the track. */
      if (gst_tag_list_get_tag_size (tags, kept[i]) == 0 && media->videos->len == 0)
        tags = media->sound->tags;
      for (guint j = 0; j < gst_tag_list_get_tag_size (tags, kept[i]); j++)
        gst_tag_list_add_value (copy, GST_TAG_MERGE_APPEND, kept[i],
                                gst_tag_list_get_value_index (tags, kept[i], j));
    }

  return copy;
}

void
sb_media_note_tracks (const SbMedia *media, SbJob *job, gboolean has_sound, GString *note)
{
  guint index;

  if (has_sound && media->sounds->len > 1 && sb_json_get (job->options, "track").text == NULL &&
      g_ptr_array_find (media->sounds, media->sound, &index))
    g_string_append_printf (
        note, "Used only track %u of the %u sound tracks in %s. The option track picks another. ",
        index + 1, media->sounds->len, media->container.path);
  if (media->video != NULL && media->n_subtitle_tracks > 0)
    g_string_append_printf (note, "The subtitles in %s were left out.", media->container.path);
}

void
sb_media_tell_of_tracks (const SbMedia *media, SbJob *job, gboolean has_sound)
{
  g_autoptr (GString) note = g_string_new (NULL);

  sb_media_note_tracks (media, job, has_sound, note);
  if (note->len > 0)
    sb_json_add_string (job->data, "message", g_strchomp (note->str));
}

const char *
sb_track_get_codec_name (const SbTrack *track)
{
  return track->codec != NULL ? track->codec->name
                              : gst_structure_get_name (gst_caps_get_structure (track->caps, 0));
}

int
sb_track_get_int (const SbTrack *track, const char *field)
{
  int value = 0;

  gst_structure_get_int (gst_caps_get_structure (track->caps, 0), field, &value);
  return value;
}

void
sb_json_add_seconds (GString *out, const char *key, double seconds)
{
  sb_json_add_double (out, key, round (seconds * 1000) / 1000);
}
