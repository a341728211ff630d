/* SPDX-License-Identifier: MIT */

/* An image on its way from a file to a file: a list of frames, upright and in 8-bit sRGB.
 *
 * Opening reads only the header. The first function that needs frames decodes them, so a
 * picture that is scaled first is shrunk by its decoder. */

#pragma once

#include "common/capability.h"
#include "common/picture/formats.h"
#include "common/picture/nclx.h"
#include "common/picture/pixels.h"

typedef struct
{
  char *path;
  const SbFormat *format;
  VipsSource *source;
  VipsImage *header; /* the first frame as it is stored, with the file's metadata */
  int n_stored_frames;
  int page;             /* from 1, if it stands for one of a file's images; otherwise 0 */
  gboolean is_sequence; /* an animated AVIF or HEIC, of which only the still image can be read */
  SbNclx nclx;
  GString *remarks; /* sentences for the call's message */

  int width; /* of a frame, as displayed */
  int height;
  gboolean wants_frames; /* otherwise only the first is decoded */
  GPtrArray *frames;     /* NULL until it is decoded */
  gboolean is_held;      /* otherwise a frame can be read once, from top to bottom */
  GArray *delays_ms;     /* an int for each frame */
  int loop;              /* how often it plays; 0 is for ever */
} SbPicture;

void sb_picture_free (SbPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPicture, sb_picture_free)

/* In input.c. */
SbPicture *sb_picture_open (SbJob *job, const char *path, gboolean wants_frames, GError **error);

/* In decode.c. It stands for the first frame, or for @page of a TIFF, AVIF or HEIC if that is not
 * 0.
 * @path is for messages. */
SbPicture *sb_picture_new (VipsSource *source, const char *path, int page, GError **error);

/* Makes it stand for all its frames, if they can be read. Call it before anything else. */
gboolean sb_picture_want_frames (SbPicture *picture, GError **error);

/* Whether its frames are images in their own right, as opposed to those of an animation. */
gboolean sb_picture_has_pages (const SbPicture *picture);

/* Decodes at the picture's width and height, unless that has been done. */
gboolean sb_picture_decode (SbPicture *picture, GError **error);

/* Replaces each frame with what @func makes of it. */
gboolean sb_picture_map (SbPicture *picture, SbFrameFunc func, gconstpointer data, GError **error);

/* Rounds the size to whole pixels, and to at least one. */
gboolean sb_picture_scale (SbPicture *picture, double width, double height, GError **error);

/* The factor that makes the picture as large as fits a box. A side of 0 sets no bound. */
double sb_picture_get_fit (const SbPicture *picture, double width, double height);

/* The share of the progress that is left which sb_picture_hold() counts for. */
#define SB_HOLD_SHARE 0.5

/* Computes the frames into memory, so that they can be read again and in any order. */
gboolean sb_picture_hold (SbPicture *picture, GError **error);

/* The same, counted as @share of the progress that is left to make. */
gboolean sb_picture_hold_as (SbPicture *picture, double share, GError **error);

/* Repeats a still picture, to give it the timing of @other. Does nothing to an animation. */
gboolean sb_picture_animate_like (SbPicture *picture, const SbPicture *other, GError **error);

/* The frames that a repeating @picture shows as each frame of @clock starts. Borrows them. */
GPtrArray *sb_picture_sample (const SbPicture *picture, const SbPicture *clock);

/* All frames, one below the other, for the call's last pass. */
VipsImage *sb_picture_to_strip (SbPicture *picture, GError **error);

/* sb_picture_map() and sb_picture_hold_as() for a picture that has its frames. */
gboolean sb_picture_map_decoded (SbPicture *picture, SbFrameFunc func, gconstpointer data,
                                 GError **error);
gboolean sb_picture_hold_decoded (SbPicture *picture, double share, GError **error);

/* Refuses a size past the limit. @subject starts the message: "The result would be". */
gboolean sb_check_size (const char *subject, double width, double height, guint n_frames,
                        GError **error);

/* Sets @error after libvips failed on @picture. Returns FALSE. */
gboolean sb_picture_fail (const SbPicture *picture, GError **error);
