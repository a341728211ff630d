/* SPDX-License-Identifier: MIT */

/* Brings a sound to a loudness, as EBU R 128 measures it. */

#include <ebur128.h>
#include <math.h>

#include "methods.h"

/* Leaves room for the overshoot of a lossy codec. */
#define CEILING_DB (-1.5)

/* Holding back the peaks lowers the loudness, so the gain is raised and measured again. */
#define MAX_ROUNDS 6
#define TOLERANCE_LU 0.2
#define MAX_EXTRA_DB 20
#define ROUND_PERCENT 10

typedef struct
{
  double lufs;
  double peak;
} Loudness;

static gboolean
add_block (const float *samples, gsize n_frames, gpointer meter, GError **error)
{
  return ebur128_add_frames_float (meter, samples, n_frames) == EBUR128_SUCCESS ||
         sb_fail (error, SB_ERROR_INTERNAL, "Cannot measure the loudness.");
}

static gboolean
measure (SbAudioJob *audio, SbSound *sound, int round, Loudness *loudness, GError **error)
{
  ebur128_state *meter =
      ebur128_init (sound->format.channels, sound->format.rate,
                    EBUR128_MODE_I | EBUR128_MODE_SAMPLE_PEAK | EBUR128_MODE_HISTOGRAM);
  SbPass pass = { audio->job, round * ROUND_PERCENT, (round + 1) * ROUND_PERCENT };
  gboolean ok = sb_sound_drain (sound, pass, add_block, meter, error) >= 0;

  *loudness = (Loudness){ 0 };
  ebur128_loudness_global (meter, &loudness->lufs);
  for (guint i = 0; i < meter->channels; i++)
    {
      double peak = 0;

      ebur128_sample_peak (meter, i, &peak);
      loudness->peak = MAX (loudness->peak, peak);
    }

  ebur128_destroy (&meter);
  return ok;
}

static SbSound *
amplify (SbAudioJob *audio, double decibels)
{
  return sb_sound_amplify (sb_audio_decode (audio, 0), sb_decibels_to_gain (decibels),
                           sb_decibels_to_gain (CEILING_DB));
}

gboolean
sb_audio_normalize (SbAudioJob *audio, GError **error)
{
  double target = sb_option_number (audio->job->options, "loudness", 0);
  Loudness before, after = { target };
  double decibels, slope = 1;
  int round = 1;

  if (!measure (audio, sb_audio_decode (audio, 0), 0, &before, error))
    return FALSE;
  if (!isfinite (before.lufs))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s is silent or under 0.4 s, so it has no loudness. Use volume.",
                    audio->inputs[0]->container.path);

  decibels = target - before.lufs;
  for (double step = 0; before.peak * sb_decibels_to_gain (decibels - CEILING_DB) > 1;)
    {
      double earlier = after.lufs;

      if (!measure (audio, amplify (audio, decibels), round++, &after, error))
        return FALSE;
      if (fabs (target - after.lufs) < TOLERANCE_LU || round > MAX_ROUNDS)
        break;

      if (step != 0)
        slope = CLAMP ((after.lufs - earlier) / step, 0.1, 1);
      step = MIN ((target - after.lufs) / slope, target - before.lufs + MAX_EXTRA_DB - decibels);
      decibels += step;
    }

  if (fabs (target - after.lufs) > 1)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The peaks of %s allow no more than %.1f LUFS. Give a lower loudness.",
                    audio->inputs[0]->container.path, after.lufs);

  sb_json_add_double (audio->job->data, "inputLoudness", nearbyint (before.lufs * 10) / 10);
  sb_json_add_double (audio->job->data, "loudness", nearbyint (after.lufs * 10) / 10);
  return sb_audio_save (audio, amplify (audio, decibels), round * ROUND_PERCENT, error);
}
