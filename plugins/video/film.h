/* SPDX-License-Identifier: MIT */

/* What a call's result shows: clips, one after the other, at one size and one frame rate.
 *
 * A frame of the result is whichever frame of the input is on the screen at its time. That one
 * rule trims, joins, changes the speed and the rate, and keeps a variable rate in step. */

#pragma once

#include "common/media/sound-encoder.h"
#include "common/picture/picture.h"
#include "framer.h"
#include "screen.h"

typedef struct
{
  SbMedia *media; /* NULL for a still image */
  const char *path;
  double start;    /* in the input */
  double duration; /* in the result */
} SbClip;

typedef struct SbFilm SbFilm;

/* Changes @frame, which is writable and is shown at @time. */
typedef gboolean (*SbPaintFunc) (const GstVideoInfo *info, GstBuffer *frame, double time,
                                 gpointer user_data, GError **error);

struct SbFilm
{
  SbJob *job;
  GPtrArray *inputs; /* of SbMedia */
  GArray *clips;     /* of SbClip */
  double speed;
  SbView view;
  int width, height;
  int fps_n, fps_d;
  SbPaintFunc paint;
  gpointer paint_data;

  gboolean is_rgb;
  GstVideoInfo info;   /* known once a frame has been made */
  gboolean has_colors; /* that the input states */

  char *first_animation;  /* of the images that have more frames than the one that is shown */
  int n_animation_frames; /* of that one */
  guint n_animations;

  /* private */
  guint clip;
  double clip_time;
  SbScreen *screen;
  SbFramer *framer;
  GstSample *stored;
  GstBuffer *framed;
};

/* Takes @inputs. It starts as all of them, whole, with the size of the first. */
SbFilm *sb_film_new (SbJob *job, GPtrArray *inputs);
void sb_film_free (SbFilm *film);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbFilm, sb_film_free)

SbClip *sb_film_get_clip (const SbFilm *film, guint index);
double sb_film_get_fps (const SbFilm *film);
double sb_film_get_duration (const SbFilm *film);
gint64 sb_film_count_frames (const SbFilm *film);

/* Keeps the frames of its one clip that begin from the option "start" and before "end". */
gboolean sb_film_trim (SbFilm *film, GError **error);

/* By the options "width", "height" and "fit". */
void sb_film_resize (SbFilm *film);

/* Gives it even sides, if it is not RGB, and refuses a size that cannot be encoded. */
gboolean sb_film_settle_size (SbFilm *film, GError **error);

/* Opens the first frame of an image, and counts it among the animations if it has more. */
SbPicture *sb_film_open_image (SbFilm *film, const char *path, GError **error);

/* Adds a sentence to @note if any image had more frames. */
void sb_film_note_animations (const SbFilm *film, GString *note);

/* @time must not go back. Returns: (transfer full): a writable frame. */
GstBuffer *sb_film_make_frame (SbFilm *film, double time, GError **error);

/* The clips' own sound, as long as the frames. */
SbSound *sb_film_decode_sound (SbFilm *film, SbSoundFormat format);
