/* SPDX-License-Identifier: MIT */

/* The steps that move pixels: resize, crop, rotate and flip. */

#include <math.h>

#include "common/picture/place.h"
#include "steps.h"

typedef struct
{
  VipsRect area;
  SbColor background;
} Canvas;

typedef struct
{
  double degrees;
  SbColor background;
} Turn;

static int
pad_frame (VipsImage *in, VipsImage **out, gconstpointer data)
{
  const Canvas *canvas = data;

  return sb_pixels_embed (in, out, &canvas->area, &canvas->background);
}

static gboolean
scale_by (SbPicture *picture, double factor, GError **error)
{
  return sb_picture_scale (picture, picture->width * factor, picture->height * factor, error);
}

static gboolean
cut_to (SbPicture *picture, SbJson options, int width, int height, GError **error)
{
  VipsRect area = { 0, 0, MIN (width, picture->width), MIN (height, picture->height) };

  sb_option_place (options, "position", picture->width, picture->height, 0, &area);
  return sb_picture_map (picture, sb_pixels_crop, &area, error);
}

static gboolean
pad_to (SbPicture *picture, SbJson options, int width, int height, GError **error)
{
  Canvas canvas = { { 0, 0, picture->width, picture->height } };

  sb_option_place (options, "position", width, height, 0, &canvas.area);
  canvas.area.width = width;
  canvas.area.height = height;
  return sb_option_color (options, "background", &canvas.background, error) &&
         sb_picture_map (picture, pad_frame, &canvas, error);
}

gboolean
sb_step_resize (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  double width = sb_option_number (options, "width", 0);
  double height = sb_option_number (options, "height", 0);
  double across = width / picture->width;
  double down = height / picture->height;
  gboolean has_box = width > 0 && height > 0;
  gboolean covers = has_box && sb_option_equals (options, "fit", "cover");
  gboolean fills = has_box && sb_option_equals (options, "fit", "fill");
  gboolean contains = has_box && sb_option_equals (options, "fit", "contain");
  SbJson enlarge = sb_json_get (options, "enlarge");
  gboolean enlarges = enlarge.text != NULL ? sb_json_is_true (enlarge) : covers || fills;
  double most = enlarges ? INFINITY : 1;

  if (width == 0 && height == 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "resize needs width, height or both.");

  if (fills)
    return sb_picture_scale (picture, picture->width * fmin (across, most),
                             picture->height * fmin (down, most), error);
  if (covers)
    return scale_by (picture, fmin (fmax (across, down), most), error) &&
           cut_to (picture, options, width, height, error);

  return scale_by (picture, fmin (sb_picture_get_fit (picture, width, height), most), error) &&
         (!contains || pad_to (picture, options, width, height, error));
}

gboolean
sb_step_crop (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  VipsRect area = { sb_option_number (options, "left", 0), sb_option_number (options, "top", 0),
                    sb_option_number (options, "width", 0),
                    sb_option_number (options, "height", 0) };

  if (!vips_rect_includesrect (&(VipsRect){ 0, 0, picture->width, picture->height }, &area))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "An area of %d×%d at left %d, top %d does not fit in %s, which is %d×%d here. "
                    "Crop a smaller one.",
                    area.width, area.height, area.left, area.top, picture->path, picture->width,
                    picture->height);

  return sb_picture_map (picture, sb_pixels_crop, &area, error);
}

static int
rotate_frame (VipsImage *in, VipsImage **out, gconstpointer data)
{
  static const VipsAngle right_angles[] = { VIPS_ANGLE_D0, VIPS_ANGLE_D90, VIPS_ANGLE_D180,
                                            VIPS_ANGLE_D270 };
  const Turn *turn = data;
  g_autoptr (SbImage) ready = NULL;
  g_autoptr (SbInk) ink = NULL;

  if (fmod (turn->degrees, 90) == 0)
    return vips_rot (in, out, right_angles[(int) turn->degrees / 90 % 4], NULL);
  if (sb_pixels_add_alpha (in, &ready, turn->background.rgba[3] < 255))
    return -1;

  ink = vips_array_double_new (turn->background.rgba, ready->Bands);
  return vips_rotate (ready, out, turn->degrees, "background", ink, NULL);
}

gboolean
sb_step_rotate (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  Turn turn = { fmod (fmod (sb_option_number (options, "angle", 0), 360) + 360, 360) };

  return sb_option_color (options, "background", &turn.background, error) &&
         sb_picture_hold (picture, error) && sb_picture_map (picture, rotate_frame, &turn, error);
}

static int
flip_frame (VipsImage *in, VipsImage **out, gconstpointer data)
{
  return vips_flip (in, out, *(const VipsDirection *) data, NULL);
}

gboolean
sb_step_flip (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  gboolean is_vertical = sb_option_equals (options, "direction", "vertical");
  VipsDirection direction = is_vertical ? VIPS_DIRECTION_VERTICAL : VIPS_DIRECTION_HORIZONTAL;

  return (!is_vertical || sb_picture_hold (picture, error)) &&
         sb_picture_map (picture, flip_frame, &direction, error);
}
