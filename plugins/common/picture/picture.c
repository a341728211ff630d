/* SPDX-License-Identifier: MIT */

#include "common/picture/picture.h"

#include <string.h>

#include "common/picture/effort.h"
#include "common/picture/progress.h"

#define MAX_MEGAPIXELS 300
#define MAX_SIDE 1000000
#define MAX_FRAMES 10000

void
sb_picture_free (SbPicture *picture)
{
  g_clear_pointer (&picture->frames, g_ptr_array_unref);
  g_clear_pointer (&picture->delays_ms, g_array_unref);
  g_clear_object (&picture->header);
  g_clear_object (&picture->source);
  g_string_free (picture->remarks, TRUE);
  g_free (picture->path);
  g_free (picture);
}

gboolean
sb_check_size (const char *subject, double width, double height, guint n_frames, GError **error)
{
  g_autofree char *frames = NULL;

  if (width * height * n_frames <= MAX_MEGAPIXELS * 1e6 && MAX (width, height) <= MAX_SIDE &&
      n_frames <= MAX_FRAMES)
    return TRUE;

  frames = n_frames > 1 ? g_strdup_printf (" in each of %u frames", n_frames) : g_strdup ("");
  return sb_fail (error, SB_ERROR_TOO_LARGE,
                  "%s %.0f×%.0f pixels%s. The limits are %d megapixels in all, %d pixels a side "
                  "and %d frames. Use a smaller size.",
                  subject, width, height, frames, MAX_MEGAPIXELS, MAX_SIDE, MAX_FRAMES);
}

gboolean
sb_picture_fail (const SbPicture *picture, GError **error)
{
  g_autofree char *log = vips_error_buffer_copy ();
  g_autofree char *reason = g_utf8_make_valid (log, MIN (strcspn (log, "\n"), 200));

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "%s is cut short or damaged, or is a kind of %s that cannot be read%s%s%s. "
                  "Try another copy of it.",
                  picture->path, picture->format->name, *reason != '\0' ? " (" : "", reason,
                  *reason != '\0' ? ")" : "");
}

gboolean
sb_picture_map_decoded (SbPicture *picture, SbFrameFunc func, gconstpointer data, GError **error)
{
  for (guint i = 0; i < picture->frames->len; i++)
    {
      VipsImage *frame = NULL;

      if (func (picture->frames->pdata[i], &frame, data) != 0)
        return sb_picture_fail (picture, error);

      g_object_unref (picture->frames->pdata[i]);
      picture->frames->pdata[i] = frame;
      picture->width = frame->Xsize;
      picture->height = frame->Ysize;
    }

  sb_effort_expect (picture->width, picture->height);
  return sb_check_size ("The result would be", picture->width, picture->height,
                        picture->frames->len, error);
}

gboolean
sb_picture_hold_decoded (SbPicture *picture, double share, GError **error)
{
  for (guint i = 0; !picture->is_held && i < picture->frames->len; i++)
    {
      /* The frames get equal parts of the share. */
      g_autoptr (SbImage) followed =
          sb_progress_follow (picture->frames->pdata[i], 1 / (picture->frames->len / share - i));
      VipsImage *held = followed != NULL ? vips_image_copy_memory (followed) : NULL;

      if (held == NULL)
        return sb_picture_fail (picture, error);

      g_object_unref (picture->frames->pdata[i]);
      picture->frames->pdata[i] = held;
    }

  picture->is_held = TRUE;
  return TRUE;
}
