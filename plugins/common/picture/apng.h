/* SPDX-License-Identifier: MIT */

/* Reads an animated PNG, of which libvips sees one image. */

#pragma once

#include "common/picture/libvips.h"

typedef struct SbApng SbApng;

/* Gives @header the fields "n-pages", "delay" and "loop", as libvips does for a GIF. */
void sb_apng_read_timing (VipsSource *source, VipsImage *header);

/* Borrows both. */
SbApng *sb_apng_new (VipsSource *source, VipsImage *header);
void sb_apng_free (SbApng *apng);

/* The next frame as it is shown, with 8 bits a band. It is valid until the next call. */
int sb_apng_next (SbApng *apng, VipsImage **out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbApng, sb_apng_free)
