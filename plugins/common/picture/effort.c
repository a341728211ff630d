/* SPDX-License-Identifier: MIT */

#include "common/picture/effort.h"

#include "common/picture/libvips.h"

#include <vips/vector.h>

#define MIN_PIXELS_FOR_VECTORS 1e5
#define MIN_PIXELS_FOR_THREADS 1e6

void
sb_effort_reset (void)
{
  vips_vector_set_enabled (FALSE);
  vips_concurrency_set (1);
}

void
sb_effort_expect (int width, int height)
{
  double n_pixels = (double) width * height;

  if (n_pixels >= MIN_PIXELS_FOR_VECTORS)
    vips_vector_set_enabled (TRUE);
  if (n_pixels >= MIN_PIXELS_FOR_THREADS)
    vips_concurrency_set (g_get_num_processors ());
}
