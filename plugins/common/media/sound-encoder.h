/* SPDX-License-Identifier: MIT */

/* The formats that sound is written in. */

#pragma once

#include "common/media/sound.h"
#include "common/media/writer.h"

typedef struct SbSoundCodec SbSoundCodec;

typedef struct
{
  const char *name; /* of the format, which is also its extension */
  const SbSoundCodec *codec;
  SbSoundFormat format;
  int kbps;
  gboolean is_deep; /* more than 16 bits */
} SbEncoding;

/* The nearest to what @sources, SbMedia, have that the format @name can hold, unless the options
 * "sampleRate", "channels" and "bitrate" say otherwise. With NULL, the first source's format. */
gboolean sb_encoding_choose (SbEncoding *encoding, const char *name, SbMedia *const *sources,
                             guint n_sources, SbJson options, GError **error);

/* Returns the pad for sb_writer_push_sound(). @max_buffers is as for any track. */
GstPad *sb_writer_add_sound (SbWriter *writer, const SbEncoding *encoding, int max_buffers,
                             GError **error);
gboolean sb_writer_push_sound (SbWriter *writer, GstPad *feed, SbSoundFormat format,
                               const float *samples, gsize n_frames, GError **error);

/* Writes an output of sound alone, with @source's tags. Returns its duration, or -1. */
double sb_sound_save_as (SbSound *sound, const SbEncoding *encoding, const SbMedia *source,
                         const char *name, SbPass pass, GError **error);

/* The same for a method's one output, which it describes in the result. */
gboolean sb_sound_save (SbSound *sound, const SbEncoding *encoding, const SbMedia *source,
                        SbPass pass, GError **error);
