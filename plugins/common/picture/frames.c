/* SPDX-License-Identifier: MIT */

/* What is done with a picture's frames. Each function decodes them if it needs them. */

#include <math.h>

#include "common/picture/picture.h"
#include "common/picture/progress.h"

gboolean
sb_picture_map (SbPicture *picture, SbFrameFunc func, gconstpointer data, GError **error)
{
  return sb_picture_decode (picture, error) && sb_picture_map_decoded (picture, func, data, error);
}

static int
scale_frame (VipsImage *in, VipsImage **out, gconstpointer data)
{
  const VipsRect *size = data;

  return sb_pixels_scale (in, out, size->width, size->height);
}

gboolean
sb_picture_scale (SbPicture *picture, double width, double height, GError **error)
{
  width = MAX (1, round (width));
  height = MAX (1, round (height));
  if (!sb_check_size ("The result would be", width, height, picture->delays_ms->len, error))
    return FALSE;
  if (picture->frames != NULL)
    return sb_picture_map (picture, scale_frame, &(VipsRect){ 0, 0, width, height }, error);

  picture->width = width;
  picture->height = height;
  return TRUE;
}

double
sb_picture_get_fit (const SbPicture *picture, double width, double height)
{
  return MIN (width > 0 ? width / picture->width : INFINITY,
              height > 0 ? height / picture->height : INFINITY);
}

gboolean
sb_picture_hold_as (SbPicture *picture, double share, GError **error)
{
  return sb_picture_decode (picture, error) && sb_picture_hold_decoded (picture, share, error);
}

gboolean
sb_picture_hold (SbPicture *picture, GError **error)
{
  return sb_picture_hold_as (picture, SB_HOLD_SHARE, error);
}

gboolean
sb_picture_animate_like (SbPicture *picture, const SbPicture *other, GError **error)
{
  guint n_frames = other->delays_ms->len;

  if (picture->delays_ms->len > 1 || n_frames == 1)
    return TRUE;
  if (!sb_check_size ("The result would be", picture->width, picture->height, n_frames, error) ||
      !sb_picture_hold (picture, error))
    return FALSE;

  while (picture->frames->len < n_frames)
    g_ptr_array_add (picture->frames, g_object_ref (picture->frames->pdata[0]));
  g_array_unref (picture->delays_ms);
  picture->delays_ms = g_array_ref (other->delays_ms);
  picture->loop = other->loop;
  return TRUE;
}

/* Browsers play a delay of 10 ms or less as 100 ms. */
static int
get_shown_ms (const SbPicture *picture, guint index)
{
  int delay_ms = g_array_index (picture->delays_ms, int, index);

  return delay_ms > 10 ? delay_ms : 100;
}

GPtrArray *
sb_picture_sample (const SbPicture *picture, const SbPicture *clock)
{
  GPtrArray *shown = g_ptr_array_new ();
  gint64 length_ms = 0;
  gint64 into_frame_ms = 0;
  guint at = 0;

  for (guint i = 0; i < picture->frames->len; i++)
    length_ms += get_shown_ms (picture, i);

  for (guint i = 0; i < clock->delays_ms->len; i++)
    {
      g_ptr_array_add (shown, picture->frames->pdata[at]);
      into_frame_ms += get_shown_ms (clock, i) % MAX (length_ms, 1);
      for (; into_frame_ms >= get_shown_ms (picture, at); at = (at + 1) % picture->frames->len)
        into_frame_ms -= get_shown_ms (picture, at);
    }

  return shown;
}

VipsImage *
sb_picture_to_strip (SbPicture *picture, GError **error)
{
  g_autoptr (SbImage) joined = NULL;
  VipsImage *strip = NULL;
  VipsImage **frames;

  if (!sb_picture_decode (picture, error))
    return NULL;

  frames = (VipsImage **) picture->frames->pdata;
  if (picture->frames->len == 1)
    strip = sb_progress_follow (frames[0], 1);
  else if (vips_arrayjoin (frames, &joined, picture->frames->len, "across", 1, NULL) == 0)
    strip = sb_progress_follow (joined, 1);

  if (strip == NULL)
    sb_picture_fail (picture, error);
  return strip;
}
