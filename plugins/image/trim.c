/* SPDX-License-Identifier: MIT */

/* The step that cuts off a plain border. vips_find_trim() is not used, since it smooths
 * the picture first, and so cuts off thin lines too. */

#include <math.h>

#include "common/picture/place.h"
#include "steps.h"

typedef struct
{
  SbColor border;
  double threshold;
  VipsRect content; /* of all frames so far */
} Search;

static SbColor
get_color (const VipsPel *pixel, int n_bands)
{
  return (SbColor){ { pixel[0], pixel[1], pixel[2], n_bands == 4 ? pixel[3] : 255 } };
}

/* Weighted by alpha, so that all transparent pixels are alike. */
static gboolean
is_border (const Search *search, const VipsPel *pixel, int n_bands)
{
  SbColor color = get_color (pixel, n_bands);
  const double *a = color.rgba;
  const double *b = search->border.rgba;

  for (int i = 0; i < 3; i++)
    if (fabs (a[i] * a[3] - b[i] * b[3]) > search->threshold * 255)
      return FALSE;
  return fabs (a[3] - b[3]) <= search->threshold;
}

static int
search_rows (VipsRegion *region, VipsRect *area, void *data)
{
  Search *search = data;
  int n_bands = region->im->Bands;

  for (int y = area->top; y < VIPS_RECT_BOTTOM (area); y++)
    {
      int left = 0;
      int right = area->width;

      while (left < right && is_border (search, VIPS_REGION_ADDR (region, left, y), n_bands))
        left++;
      while (left < right && is_border (search, VIPS_REGION_ADDR (region, right - 1, y), n_bands))
        right--;
      if (left < right)
        vips_rect_unionrect (&search->content, &(VipsRect){ left, y, right - left, 1 },
                             &search->content);
    }

  return 0;
}

static int
read_corner (VipsImage *frame, SbColor *color)
{
  g_autoptr (SbRegion) region = vips_region_new (frame);

  if (region == NULL || vips_region_prepare (region, &(VipsRect){ 0, 0, 1, 1 }) != 0)
    return -1;

  *color = get_color (VIPS_REGION_ADDR (region, 0, 0), frame->Bands);
  return 0;
}

gboolean
sb_step_trim (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  Search search = { .threshold = sb_option_number (options, "threshold", 0) };

  if (!sb_option_color (options, "color", &search.border, error) ||
      !sb_picture_hold (picture, error))
    return FALSE;
  if (sb_json_get (options, "color").text == NULL &&
      read_corner (picture->frames->pdata[0], &search.border) != 0)
    return sb_picture_fail (picture, error);

  for (guint i = 0; i < picture->frames->len; i++)
    if (vips_sink_disc (picture->frames->pdata[i], search_rows, &search) != 0)
      return sb_picture_fail (picture, error);

  return vips_rect_isempty (&search.content) ||
         sb_picture_map (picture, sb_pixels_crop, &search.content, error);
}
