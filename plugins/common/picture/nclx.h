/* SPDX-License-Identifier: MIT */

/* Colour that is described as in video, by the numbers of ITU-T H.273, and not by a profile.
 * AVIF and HEIC call that "nclx". libvips ignores it, which leaves wide colour dull and HDR grey.
 */

#pragma once

#include "common/picture/libvips.h"

typedef struct
{
  guint primaries;
  guint transfer;
} SbNclx;

gboolean sb_nclx_is_hdr (const SbNclx *nclx);

/* Whether the pixels need sb_nclx_to_srgb(). */
gboolean sb_nclx_differs_from_srgb (const SbNclx *nclx);

/* Gives 8 bits a band. HDR is tone-mapped. */
int sb_nclx_to_srgb (VipsImage *in, VipsImage **out, const SbNclx *nclx);
