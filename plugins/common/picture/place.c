/* SPDX-License-Identifier: MIT */

#include "common/picture/place.h"

#include <string.h>

static int
align (const char *side, const char *start, const char *end, int room, int margin)
{
  if (side != NULL && strstr (side, start) != NULL)
    return margin;
  return side != NULL && strstr (side, end) != NULL ? room - margin : room / 2;
}

void
sb_option_place (SbJson options, const char *name, int width, int height, int margin, VipsRect *box)
{
  g_autofree char *side = sb_json_get_string (options, name);

  box->left = align (side, "west", "east", width - box->width, margin);
  box->top = align (side, "north", "south", height - box->height, margin);
}
