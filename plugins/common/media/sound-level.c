/* SPDX-License-Identifier: MIT */

/* Gain that never clips, and fades. */

#include <math.h>
#include <string.h>

#include "common/media/sound.h"

/* The limiter looks one step ahead, and recovers by a factor of e in RELEASE_S. */
#define STEP_FRAMES 256
#define RELEASE_S 0.08

typedef struct
{
  float samples[STEP_FRAMES * SB_SOUND_MAX_CHANNELS];
  gssize n_frames;
  double max_gain;
} Step;

typedef struct
{
  SbSound sound;
  SbSound *input;
  double gain;
  double ceiling;
  gboolean has_begun;
  double level; /* the gain at the end of @now */
  Step now, next;
  gssize n_given; /* of @now */
} Amplifier;

static gboolean
read_step (Amplifier *amplifier, GError **error)
{
  Step *step = &amplifier->next;
  double peak = 0;

  step->n_frames = sb_sound_read (amplifier->input, step->samples, STEP_FRAMES, error);
  for (gssize i = 0; i < step->n_frames * amplifier->sound.format.channels; i++)
    peak = MAX (peak, fabsf (step->samples[i]));

  step->max_gain =
      peak * amplifier->gain > amplifier->ceiling ? amplifier->ceiling / peak : amplifier->gain;
  return step->n_frames >= 0;
}

/* The gain moves in a line between two values that both suit the step, so all of it does. */
static gboolean
advance (Amplifier *amplifier, GError **error)
{
  SbSoundFormat format = amplifier->sound.format;
  Step *now = &amplifier->now;
  double from, to;

  if (!amplifier->has_begun && !read_step (amplifier, error))
    return FALSE;

  *now = amplifier->next;
  if (!read_step (amplifier, error))
    return FALSE;

  from = amplifier->has_begun ? amplifier->level : now->max_gain;
  to = MIN (from * exp (STEP_FRAMES / (RELEASE_S * format.rate)),
            MIN (now->max_gain, amplifier->next.max_gain));
  for (gssize frame = 0; frame < now->n_frames; frame++)
    for (int channel = 0; channel < format.channels; channel++)
      now->samples[frame * format.channels + channel] *=
          from + (to - from) * (double) frame / STEP_FRAMES;

  amplifier->has_begun = TRUE;
  amplifier->level = to;
  amplifier->n_given = 0;
  return TRUE;
}

static gssize
read_amplified (SbSound *sound, float *samples, gsize n_frames, GError **error)
{
  Amplifier *amplifier = (Amplifier *) sound;
  int channels = sound->format.channels;
  gssize n;

  if (amplifier->n_given == amplifier->now.n_frames && !advance (amplifier, error))
    return -1;

  n = MIN ((gssize) n_frames, amplifier->now.n_frames - amplifier->n_given);
  memcpy (samples, amplifier->now.samples + amplifier->n_given * channels,
          n * channels * sizeof (float));
  amplifier->n_given += n;
  return n;
}

static void
clear_amplifier (SbSound *sound)
{
  sb_sound_unref (((Amplifier *) sound)->input);
}

SbSound *
sb_sound_amplify (SbSound *sound, double gain, double ceiling)
{
  Amplifier amplifier = {
    { sound->format, sound->duration, read_amplified, clear_amplifier }, sound, gain, ceiling
  };

  return g_rc_box_dup (sizeof amplifier, &amplifier.sound);
}

double
sb_fade_get_level (double time, double duration, double fade_in, double fade_out)
{
  return (time < fade_in ? time / fade_in : 1) *
         (duration - time < fade_out ? MAX (0, duration - time) / fade_out : 1);
}

typedef struct
{
  SbSound sound;
  SbSound *input;
  double fade_in;
  double fade_out;
  gint64 position;
} Fade;

static gssize
read_faded (SbSound *sound, float *samples, gsize n_frames, GError **error)
{
  Fade *fade = (Fade *) sound;
  gssize n = sb_sound_read (fade->input, samples, n_frames, error);

  for (gssize frame = 0; frame < n; frame++)
    {
      double level = sb_fade_get_level ((double) fade->position++ / sound->format.rate,
                                        sound->duration, fade->fade_in, fade->fade_out);

      for (int channel = 0; channel < sound->format.channels; channel++)
        *samples++ *= level;
    }

  return n;
}

static void
clear_fade (SbSound *sound)
{
  sb_sound_unref (((Fade *) sound)->input);
}

SbSound *
sb_sound_fade (SbSound *sound, gint64 n_frames, double fade_in, double fade_out)
{
  Fade fade = { { sound->format, (double) n_frames / sound->format.rate, read_faded, clear_fade },
                sound,
                fade_in,
                fade_out };

  return g_rc_box_dup (sizeof fade, &fade.sound);
}
