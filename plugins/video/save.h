/* SPDX-License-Identifier: MIT */

/* Writes a film as the call's output, and describes it in the result. */

#pragma once

#include "film.h"

/* Takes @own, the clips' sound, and gives the result's, or NULL for none. */
typedef SbSound *(*SbDubFunc) (SbFilm *film, SbSound *own, gpointer user_data);

typedef struct
{
  SbMedia *sound; /* a further input that the result's sound is made from */
  SbDubFunc dub;
  gpointer user_data;
  gboolean keeps_frames; /* they are not edited, so they are copied if they suit the format */
} SbSaveOptions;

gboolean sb_film_save (SbFilm *film, const SbSaveOptions *options, GError **error);

/* Its one clip from the keyframe before @start, with no encoding. */
gboolean sb_film_save_copy (SbFilm *film, double start, double end, GError **error);
