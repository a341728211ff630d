/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "methods.h"

SbSound *
sb_audio_decode (SbAudioJob *audio, guint input)
{
  return sb_sound_decode (audio->inputs[input], audio->encoding.format, 0);
}

gboolean
sb_audio_save (SbAudioJob *audio, SbSound *sound, double from_percent, GError **error)
{
  return sb_sound_save (sound, &audio->encoding, audio->inputs[0],
                        (SbPass){ audio->job, from_percent, 100 }, error);
}

double
sb_decibels_to_gain (double decibels)
{
  return pow (10, decibels / 20);
}
