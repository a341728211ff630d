/* SPDX-License-Identifier: MIT */

/* The role "preview": a picture as raw pixels, for a window that decodes nothing itself. */

#include "steps.h"

static int
add_alpha (VipsImage *in, VipsImage **out, gconstpointer data)
{
  return sb_pixels_add_alpha (in, out, TRUE);
}

gboolean
sb_run_preview (SbJob *job, GError **error)
{
  g_autoptr (SbPicture) picture = sb_picture_open (job, "The picture", FALSE, error);
  g_autofree guchar *pixels = NULL;
  g_autofree char *base64 = NULL;
  gsize size;

  if (picture == NULL || !sb_step_resize (picture, job, job->options, error) ||
      !sb_picture_map (picture, add_alpha, NULL, error))
    return FALSE;
  if ((pixels = vips_image_write_to_memory (picture->frames->pdata[0], &size)) == NULL)
    return sb_picture_fail (picture, error);

  base64 = g_base64_encode (pixels, size);
  sb_json_add_int (job->data, "width", picture->width);
  sb_json_add_int (job->data, "height", picture->height);
  sb_json_add_string (job->data, "rgba", base64);
  return TRUE;
}
