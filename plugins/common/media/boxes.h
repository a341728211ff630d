/* SPDX-License-Identifier: MIT */

/* The boxes that an MP4 or QuickTime file is made of. */

#pragma once

#include <glib.h>

#define SB_BOX_MAX_HEADER_BYTES 16

typedef struct
{
  guint8 *data; /* the content; NULL for a box that is absent */
  gsize size;
} SbBox;

/* The size that a box's header states, itself included. 0 means all that follows. */
guint64 sb_box_read_size (const guint8 header[SB_BOX_MAX_HEADER_BYTES]);

/* Finds the next box of @type in @rest, and moves @rest past it. */
SbBox sb_box_next (SbBox *rest, const char *type);

/* The first box at a path such as "edts/elst". */
SbBox sb_box_find (SbBox parent, const char *path);
