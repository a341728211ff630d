/* SPDX-License-Identifier: MIT */

/* Sound as a stream of interleaved floats that is pulled. Editing wraps one stream in another,
 * so memory does not grow with the length.
 *
 * A function that is given a sound takes its reference. */

#pragma once

#include "common/media/media.h"

#define SB_SOUND_MAX_CHANNELS 8
#define SB_SOUND_BLOCK_FRAMES 4096

/* Room for one read. */
typedef float SbBlock[SB_SOUND_BLOCK_FRAMES * SB_SOUND_MAX_CHANNELS];

typedef struct SbSound SbSound;

/* The first member of each kind of sound. */
struct SbSound
{
  SbSoundFormat format;
  double duration; /* to within an encoder's padding */
  gssize (*read) (SbSound *sound, float *samples, gsize n_frames, GError **error);
  void (*clear) (SbSound *sound);
};

SbSound *sb_sound_ref (SbSound *sound);
void sb_sound_unref (SbSound *sound);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbSound, sb_sound_unref)

/* Reads up to a block. Returns how many frames, which is less only at the end, or -1. */
gssize sb_sound_read (SbSound *sound, float *samples, gsize n_frames, GError **error);

/* Raises @format to what @media's sound needs. */
void sb_sound_format_cover (SbSoundFormat *format, const SbMedia *media);
GstCaps *sb_sound_format_to_caps (SbSoundFormat format);

/* A buffer of @n_frames that are played from frame @position. */
GstBuffer *sb_sound_to_buffer (SbSoundFormat format, const float *samples, gsize n_frames,
                               gint64 position);

/* @media's sound from @start on. Nothing is opened before the first read. */
SbSound *sb_sound_decode (SbMedia *media, SbSoundFormat format, double start);

SbSound *sb_sound_new_silence (SbSoundFormat format, gint64 n_frames);

/* At most its next @n_frames. */
SbSound *sb_sound_cut (SbSound *sound, gint64 n_frames);

/* Exactly @n_frames, with silence after its end. */
SbSound *sb_sound_fit (SbSound *sound, gint64 n_frames);

/* These take an array, which has no free function, of sounds of one format. */
SbSound *sb_sound_join (GPtrArray *sounds);
SbSound *sb_sound_mix (GPtrArray *sounds);

/* @rate times as fast, at the same pitch. */
SbSound *sb_sound_stretch (SbSound *sound, double rate);

/* Multiplies by @gain, and eases off around any peak that would pass @ceiling. */
SbSound *sb_sound_amplify (SbSound *sound, double gain, double ceiling);

/* Fades a sound of @n_frames. The lengths are in seconds. */
SbSound *sb_sound_fade (SbSound *sound, gint64 n_frames, double fade_in, double fade_out);

/* The gain or the light at @time in something that lasts @duration. */
double sb_fade_get_level (double time, double duration, double fade_in, double fade_out);

/* One pass over a call's input, which moves its progress between two percentages. */
typedef struct
{
  SbJob *job;
  double from;
  double to;
} SbPass;

void sb_pass_report (SbPass pass, double done, double total);

typedef gboolean (*SbBlockFunc) (const float *samples, gsize n_frames, gpointer user_data,
                                 GError **error);

/* Gives @func, which may be NULL, all of @sound. Returns how many frames it has, or -1. */
gint64 sb_sound_drain (SbSound *sound, SbPass pass, SbBlockFunc func, gpointer user_data,
                       GError **error);
