/* SPDX-License-Identifier: MIT */

#include "options.h"

#include <math.h>
#include <pango/pango.h>
#include <string.h>

#include "base/error.h"

double
sb_option_number (SbJson options, const char *name, double fallback)
{
  return sb_json_to_double (sb_json_get (options, name), fallback);
}

gboolean
sb_option_is_true (SbJson options, const char *name)
{
  return sb_json_is_true (sb_json_get (options, name));
}

gboolean
sb_option_equals (SbJson options, const char *name, const char *value)
{
  return sb_json_equals (sb_json_get (options, name), value);
}

static gboolean
parse_color_text (SbJson value, SbColor *color)
{
  g_autofree char *text = sb_json_to_string (value);
  PangoColor rgb;
  guint16 alpha;

  if (text == NULL || !pango_color_parse_with_alpha (&rgb, &alpha, text))
    return FALSE;

  *color = (SbColor){ { rgb.red >> 8, rgb.green >> 8, rgb.blue >> 8, alpha >> 8 } };
  return TRUE;
}

static gboolean
parse_color_object (SbJson value, SbColor *color)
{
  *color = (SbColor){ { sb_option_number (value, "r", -1), sb_option_number (value, "g", -1),
                        sb_option_number (value, "b", -1),
                        round (255 * sb_option_number (value, "alpha", 1)) } };

  for (int i = 0; i < 4; i++)
    if (color->rgba[i] < 0 || color->rgba[i] > 255)
      return FALSE;
  return TRUE;
}

gboolean
sb_option_color (SbJson options, const char *name, SbColor *color, GError **error)
{
  SbJson value = sb_json_get (options, name);

  *color = (SbColor){ 0 };
  return value.text == NULL || sb_json_equals (value, "transparent") ||
         parse_color_text (value, color) || parse_color_object (value, color) ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s must be a colour, such as \"white\", \"transparent\", \"#ff8800\", "
                  "\"#ff880080\" or { r: 255, g: 136, b: 0, alpha: 0.5 }.",
                  name);
}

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
