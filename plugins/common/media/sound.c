/* SPDX-License-Identifier: MIT */

#include "common/media/sound.h"

#include <gst/audio/audio.h>
#include <math.h>
#include <string.h>

SbSound *
sb_sound_ref (SbSound *sound)
{
  return g_rc_box_acquire (sound);
}

void
sb_sound_unref (SbSound *sound)
{
  g_rc_box_release_full (sound, (GDestroyNotify) sound->clear);
}

gssize
sb_sound_read (SbSound *sound, float *samples, gsize n_frames, GError **error)
{
  gsize done = 0;

  for (gssize n = 1; n > 0 && done < n_frames; done += n)
    if ((n = sound->read (sound, samples + done * sound->format.channels, n_frames - done, error)) <
        0)
      return -1;

  return (gssize) done;
}

void
sb_sound_format_cover (SbSoundFormat *format, const SbMedia *media)
{
  if (media->sound == NULL)
    return;

  format->rate = CLAMP (media->sound->format.rate, MAX (format->rate, 8000), 384000);
  format->channels =
      CLAMP (media->sound->format.channels, MAX (format->channels, 1), SB_SOUND_MAX_CHANNELS);
}

GstCaps *
sb_sound_format_to_caps (SbSoundFormat format)
{
  GstAudioChannelPosition positions[SB_SOUND_MAX_CHANNELS];
  GstAudioInfo info;

  gst_audio_channel_positions_from_mask (
      format.channels, gst_audio_channel_get_fallback_mask (format.channels), positions);
  gst_audio_info_set_format (&info, GST_AUDIO_FORMAT_F32, format.rate, format.channels, positions);
  return gst_audio_info_to_caps (&info);
}

GstBuffer *
sb_sound_to_buffer (SbSoundFormat format, const float *samples, gsize n_frames, gint64 position)
{
  GstBuffer *buffer = gst_buffer_new_memdup (samples, n_frames * format.channels * sizeof (float));

  buffer->pts = GST_FRAMES_TO_CLOCK_TIME (position, format.rate);
  buffer->duration = GST_FRAMES_TO_CLOCK_TIME (position + n_frames, format.rate) - buffer->pts;
  return buffer;
}

typedef struct
{
  SbSound sound;
  SbSound *input; /* NULL for silence */
  gint64 n_left;
} Span;

static gssize
read_span (SbSound *sound, float *samples, gsize n_frames, GError **error)
{
  Span *span = (Span *) sound;
  gssize n = MIN ((gint64) n_frames, span->n_left);

  if (span->input != NULL)
    n = sb_sound_read (span->input, samples, n, error);
  else
    memset (samples, 0, n * sound->format.channels * sizeof (float));

  span->n_left -= MAX (n, 0);
  return n;
}

static void
clear_span (SbSound *sound)
{
  g_clear_pointer (&((Span *) sound)->input, sb_sound_unref);
}

static SbSound *
new_span (SbSoundFormat format, SbSound *input, gint64 n_frames)
{
  Span span = { { format, (double) n_frames / format.rate, read_span, clear_span },
                input,
                n_frames };

  return g_rc_box_dup (sizeof span, &span.sound);
}

SbSound *
sb_sound_new_silence (SbSoundFormat format, gint64 n_frames)
{
  return new_span (format, NULL, n_frames);
}

SbSound *
sb_sound_cut (SbSound *sound, gint64 n_frames)
{
  SbSound *cut = new_span (sound->format, sound, n_frames);

  cut->duration = MIN (cut->duration, sound->duration);
  return cut;
}

SbSound *
sb_sound_fit (SbSound *sound, gint64 n_frames)
{
  GPtrArray *parts = g_ptr_array_new ();

  g_ptr_array_add (parts, sound);
  g_ptr_array_add (parts, sb_sound_new_silence (sound->format, n_frames));
  return sb_sound_cut (sb_sound_join (parts), n_frames);
}

typedef struct
{
  SbSound sound;
  GPtrArray *inputs;
} Group;

static void
clear_group (SbSound *sound)
{
  g_ptr_array_unref (((Group *) sound)->inputs);
}

static SbSound *
new_group (GPtrArray *inputs, SbSound sound)
{
  sound.format = ((SbSound *) inputs->pdata[0])->format;
  sound.clear = clear_group;
  g_ptr_array_set_free_func (inputs, (GDestroyNotify) sb_sound_unref);
  return g_rc_box_dup (sizeof (Group), (&(Group){ sound, inputs }.sound));
}

/* An input is freed as it ends, so one decoder runs at a time. */
static gssize
read_joined (SbSound *sound, float *samples, gsize n_frames, GError **error)
{
  GPtrArray *inputs = ((Group *) sound)->inputs;
  gssize n = 0;

  while (inputs->len > 0 && (n = sb_sound_read (inputs->pdata[0], samples, n_frames, error)) == 0)
    g_ptr_array_remove_index (inputs, 0);
  return n;
}

SbSound *
sb_sound_join (GPtrArray *sounds)
{
  SbSound joined = { .read = read_joined };

  for (guint i = 0; i < sounds->len; i++)
    joined.duration += ((SbSound *) sounds->pdata[i])->duration;
  return new_group (sounds, joined);
}

static gssize
read_mixed (SbSound *sound, float *samples, gsize n_frames, GError **error)
{
  GPtrArray *inputs = ((Group *) sound)->inputs;
  gssize longest = 0;
  SbBlock block;

  memset (samples, 0, n_frames * sound->format.channels * sizeof (float));
  for (guint i = 0; i < inputs->len; i++)
    {
      gssize n = sb_sound_read (inputs->pdata[i], block, n_frames, error);

      if (n < 0)
        return -1;
      for (gssize j = 0; j < n * sound->format.channels; j++)
        samples[j] += block[j];
      longest = MAX (longest, n);
    }

  return longest;
}

SbSound *
sb_sound_mix (GPtrArray *sounds)
{
  SbSound mixed = { .read = read_mixed };

  for (guint i = 0; i < sounds->len; i++)
    mixed.duration = MAX (mixed.duration, ((SbSound *) sounds->pdata[i])->duration);
  return new_group (sounds, mixed);
}

void
sb_pass_report (SbPass pass, double done, double total)
{
  double share = total > 0 ? MIN (1, done / total) : 1;

  sb_host->progress (pass.job->call, floor (10 * (pass.from + (pass.to - pass.from) * share)) / 10,
                     100);
}

gint64
sb_sound_drain (SbSound *sound, SbPass pass, SbBlockFunc func, gpointer user_data, GError **error)
{
  g_autoptr (SbSound) owned = sound;
  gint64 total = 0;
  SbBlock block;
  gssize n;

  while ((n = sb_sound_read (owned, block, SB_SOUND_BLOCK_FRAMES, error)) > 0)
    {
      if (func != NULL && !func (block, n, user_data, error))
        return -1;

      total += n;
      sb_pass_report (pass, (double) total / owned->format.rate, owned->duration);
    }

  return n < 0 ? -1 : total;
}
