/* SPDX-License-Identifier: MIT */

#include "common/color.h"

#include <math.h>
#include <pango/pango.h>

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
