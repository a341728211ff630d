/* SPDX-License-Identifier: MIT */

#pragma once

#include "common/media/sound-encoder.h"

/* A call, with its inputs probed. */
typedef struct
{
  SbJob *job;
  SbMedia **inputs;
  guint n_inputs;
  SbEncoding encoding; /* of the output, for a method that writes sound */
} SbAudioJob;

typedef gboolean SbAudioMethod (SbAudioJob *audio, GError **error);

SbAudioMethod sb_audio_info, sb_audio_trim, sb_audio_concat, sb_audio_mix, sb_audio_volume,
    sb_audio_normalize, sb_audio_fade, sb_audio_speed, sb_audio_split, sb_audio_waveform,
    sb_audio_voice_to_text;

/* The whole of an input, in the output's format. */
SbSound *sb_audio_decode (SbAudioJob *audio, guint input);

/* Takes @sound. Writing it is the progress from @from_percent on. */
gboolean sb_audio_save (SbAudioJob *audio, SbSound *sound, double from_percent, GError **error);

double sb_decibels_to_gain (double decibels);
