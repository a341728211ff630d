/* SPDX-License-Identifier: MIT */

/* An input that has been probed. Its times are seconds from its first sound or picture. */

#pragma once

#include "common/capability.h"
#include "common/media/codecs.h"
#include "common/media/container.h"

typedef struct SbMedia SbMedia;

typedef struct
{
  int rate;
  int channels;
} SbSoundFormat;

/* Where decoding can start in a file that has no index. */
typedef struct
{
  double time;
  GstClockTime pts;
} SbEntry;

typedef struct
{
  SbMedia *media;
  guint pad;            /* which of the demuxer's */
  GstCaps *caps;        /* of its packets */
  const SbCodec *codec; /* or NULL */
  gboolean is_default;
  GstTagList *tags;
  double start;
  double delay; /* taken off the times of its packets */
  double last;  /* when its last packet is played */
  double end;
  GArray *entries; /* of SbEntry */

  SbSoundFormat format; /* for the sound that is used */

  /* For video. A track whose rate varies has one here that loses little of it. */
  int fps_n, fps_d;
  gboolean is_variable;
  gboolean has_hidden_start; /* frames that are decoded, and that an edit list hides */
} SbTrack;

struct SbMedia
{
  SbContainer container;
  GPtrArray *videos; /* of SbTrack */
  GPtrArray *sounds;
  gboolean has_unread_video; /* a track that gave no frame */
  guint n_subtitle_tracks;
  double origin; /* on the demuxer's clock */
  double duration;
  gboolean is_padded; /* decoding gives more than that */

  /* The tracks that are used, or NULL. */
  SbTrack *video;
  SbTrack *sound;
};

typedef enum
{
  SB_MEDIA_VIDEO,
  SB_MEDIA_SOUND,
} SbMediaKind;

/* Fails unless it has a track of the kind that is @needed. @track picks the sound,
 * from 1; 0 is the default one. */
SbMedia *sb_media_open (SbJob *job, const char *path, SbMediaKind needed, guint track,
                        GError **error);

/* By the call's option "inputs", or by "input" and "track". Returns: (element-type SbMedia) */
GPtrArray *sb_media_open_inputs (SbJob *job, SbMediaKind needed, GError **error);

SbMedia *sb_media_ref (SbMedia *media);
void sb_media_unref (SbMedia *media);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbMedia, sb_media_unref)

/* Reads the options "start" and "end". @end is INFINITY for the end of the file. */
gboolean sb_media_read_range (const SbMedia *media, SbJson options, double *start, double *end,
                              GError **error);

/* Refuses a time after the end. @option names it. */
gboolean sb_media_check_time (const SbMedia *media, const char *option, double time,
                              GError **error);

/* The tags that name the work. Those that tell of the place and the device are left behind. */
GstTagList *sb_media_copy_tags (const SbMedia *media);

/* Says in the result which tracks it lacks: the subtitles of a video, and if it @has_sound and
 * the tool chose no track, the other sound. */
void sb_media_tell_of_tracks (const SbMedia *media, SbJob *job, gboolean has_sound);

/* The same, as sentences added to @note. */
void sb_media_note_tracks (const SbMedia *media, SbJob *job, gboolean has_sound, GString *note);

const char *sb_track_get_codec_name (const SbTrack *track);

/* An integer of the track's caps, or 0. */
int sb_track_get_int (const SbTrack *track, const char *field);

/* Adds a time to a result, to the millisecond. */
void sb_json_add_seconds (GString *out, const char *key, double seconds);
