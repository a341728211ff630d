/* SPDX-License-Identifier: MIT */

/* A track's sound, kept in step with its timestamps. */

#include <math.h>
#include <string.h>

#include "common/media/reader.h"
#include "common/media/sound.h"

/* A codec needs some packets before the one that is wanted. */
#define LEAD_IN_S 0.5

/* Timestamps jitter by less than this. More is a dropout, or a clock that has drifted. */
#define TOLERANCE_S 0.03

typedef struct
{
  SbSound sound;
  SbMedia *media;
  SbReader *reader;
  gint64 position; /* in frames from the file's start, as are the next two */
  GstSample *sample;
  gint64 sample_start;
  gint64 sample_end;
  gboolean has_begun;
  gboolean has_ended;
} Track;

static gboolean
start (Track *track, GError **error)
{
  g_autoptr (GstCaps) caps = sb_sound_format_to_caps (track->sound.format);

  track->reader = sb_reader_new (track->media->sound, caps, error);
  return track->reader != NULL &&
         sb_reader_skip (track->reader,
                         (double) track->position / track->sound.format.rate - LEAD_IN_S, error);
}

/* In a file of several tracks, the duration may be another's. */
static gboolean
end (Track *track, GError **error)
{
  SbMedia *media = track->media;

  track->has_ended = TRUE;
  g_clear_pointer (&track->reader, sb_reader_free);
  return media->videos->len + media->sounds->len > 1 ||
         (double) track->sample_end / track->sound.format.rate > media->duration - 1 ||
         sb_container_fail (&media->container, "its sound stops before its stated end", error);
}

static gboolean
pull (Track *track, GError **error)
{
  SbSoundFormat format = track->sound.format;
  gboolean is_first = !track->has_begun;
  double stamped;

  g_clear_pointer (&track->sample, gst_sample_unref);
  if ((is_first && !start (track, error)) || !sb_reader_pull (track->reader, &track->sample, error))
    return FALSE;

  track->has_begun = TRUE;
  if (track->sample == NULL)
    return end (track, error);

  stamped = sb_sample_get_time (track->sample, track->media->sound) * format.rate;
  track->sample_start = track->sample_end;
  if (!isnan (stamped) &&
      (is_first || fabs (stamped - (double) track->sample_end) > TOLERANCE_S * format.rate))
    track->sample_start = llround (stamped);

  track->sample_end =
      track->sample_start + (gint64) (gst_buffer_get_size (gst_sample_get_buffer (track->sample)) /
                                      sizeof (float) / format.channels);
  return TRUE;
}

static gssize
read_track (SbSound *sound, float *samples, gsize n_frames, GError **error)
{
  Track *track = (Track *) sound;
  gsize frame_bytes = sound->format.channels * sizeof (float);
  gboolean is_gap;
  gssize n;

  while (!track->has_ended && (!track->has_begun || track->sample_end <= track->position))
    if (!pull (track, error))
      return -1;
  if (track->has_ended)
    return 0;

  is_gap = track->position < track->sample_start;
  n = MIN ((gint64) n_frames, (is_gap ? track->sample_start : track->sample_end) - track->position);
  if (is_gap)
    memset (samples, 0, n * frame_bytes);
  else
    gst_buffer_extract (gst_sample_get_buffer (track->sample),
                        (track->position - track->sample_start) * frame_bytes, samples,
                        n * frame_bytes);

  track->position += n;
  return n;
}

static void
clear_track (SbSound *sound)
{
  Track *track = (Track *) sound;

  g_clear_pointer (&track->sample, gst_sample_unref);
  g_clear_pointer (&track->reader, sb_reader_free);
  sb_media_unref (track->media);
}

SbSound *
sb_sound_decode (SbMedia *media, SbSoundFormat format, double start_s)
{
  Track track = { { format, media->duration - start_s, read_track, clear_track },
                  sb_media_ref (media),
                  .position = llround (start_s * format.rate) };
  SbSound *sound = g_rc_box_dup (sizeof track, &track.sound);
  gint64 n_frames = MAX (0, llround (media->duration * format.rate) - track.position);

  /* One track of several lasts as long as the file. */
  if (media->videos->len + media->sounds->len > 1)
    return sb_sound_fit (sound, n_frames);
  return media->is_padded ? sb_sound_cut (sound, n_frames) : sound;
}
