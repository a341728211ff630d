/* SPDX-License-Identifier: MIT */

/* Tells which frame of a video is on the screen at a time. */

#pragma once

#include "common/media/media.h"

typedef struct SbScreen SbScreen;

SbScreen *sb_screen_new (const SbTrack *track, GError **error);
void sb_screen_free (SbScreen *screen);

/* @time must not go back. Returns: (transfer none): the frame as it is stored. Before
 * the track begins, that is its first; after it ends, its last. */
GstSample *sb_screen_show (SbScreen *screen, double time, GError **error);
