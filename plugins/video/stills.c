/* SPDX-License-Identifier: MIT */

/* The methods that write images: thumbnail, frames and toGif. */

#include <math.h>
#include <string.h>

#include "common/picture/effort.h"
#include "common/picture/formats.h"
#include "common/picture/target.h"
#include "methods.h"

#define QUALITY 85
#define MAX_IMAGES 10000
#define GIF_SIDE 480

/* libvips takes an animation as one tall image. */
#define MAX_GIF_ROWS 9000000

/* Takes @frame. */
static VipsImage *
to_image (const GstVideoInfo *info, GstBuffer *frame)
{
  g_autoptr (GstBuffer) owned = frame;
  VipsImage *image = vips_image_new_memory ();

  vips_image_init_fields (image, info->width, info->height, 3, VIPS_FORMAT_UCHAR, VIPS_CODING_NONE,
                          VIPS_INTERPRETATION_sRGB, 1, 1);
  vips_image_write_prepare (image);
  for (gsize y = 0; y < (gsize) info->height; y++)
    gst_buffer_extract (owned, y * info->stride[0], VIPS_IMAGE_ADDR (image, 0, y),
                        VIPS_IMAGE_SIZEOF_LINE (image));
  return image;
}

static gboolean
fail_to_save (GError **error)
{
  const char *log = vips_error_buffer ();

  return sb_fail (error, SB_ERROR_INTERNAL, "Cannot write the image (%.*s).",
                  (int) strcspn (log, "\n"), log);
}

static gboolean
prepare (SbFilm *film, GError **error)
{
  film->is_rgb = TRUE;
  sb_film_resize (film);
  sb_effort_expect (film->width, film->height);
  sb_json_add_int (film->job->data, "width", film->width);
  sb_json_add_int (film->job->data, "height", film->height);
  return sb_film_settle_size (film, error);
}

static const SbFormat *
get_format (SbFilm *film)
{
  const char *name = sb_host->get_string (film->job->call, "format");

  return sb_format_by_name (name != NULL ? name : "jpeg");
}

static gboolean
save_frame (SbFilm *film, double time, const char *name, GError **error)
{
  GstBuffer *frame = sb_film_make_frame (film, time, error);
  g_autoptr (SbImage) image = NULL;
  g_autoptr (SbTarget) target = NULL;
  int result;

  if (frame == NULL)
    return FALSE;

  image = to_image (&film->info, frame);
  target = sb_target_new (film->job, name);
  if (get_format (film)->id == SB_FORMAT_PNG)
    result = vips_pngsave_target (image, target, NULL);
  else if (get_format (film)->id == SB_FORMAT_WEBP)
    result = vips_webpsave_target (image, target, "Q", QUALITY, NULL);
  else
    result = vips_jpegsave_target (image, target, "Q", QUALITY, NULL);
  return result == 0 || fail_to_save (error);
}

gboolean
sb_video_thumbnail (SbFilm *film, GError **error)
{
  const SbClip *clip = sb_film_get_clip (film, 0);
  g_autofree char *name = sb_name_after (clip->path, get_format (film)->extension);
  double time = sb_option_number (film->job->options, "at", 0);

  return sb_media_check_time (clip->media, "at", time, error) && prepare (film, error) &&
         save_frame (film, time, name, error);
}

gboolean
sb_video_frames (SbFilm *film, GError **error)
{
  const SbClip *clip = sb_film_get_clip (film, 0);
  g_autofree char *stem = sb_name_stem (clip->path);
  double every = sb_option_number (film->job->options, "every", 1);
  double count;

  if (every == 0)
    every = 1 / sb_film_get_fps (film);
  if (!sb_film_trim (film, error) || !prepare (film, error))
    return FALSE;
  if ((count = MAX (1, ceil ((clip->duration - 0.5 / sb_film_get_fps (film)) / every))) >
      MAX_IMAGES)
    return sb_fail (
        error, SB_ERROR_TOO_LARGE,
        "That would be %.0f images, and the limit is %d. Raise every, or give start and end.",
        count, MAX_IMAGES);

  sb_json_open (film->job->data, "times", '[');
  for (guint i = 0; i < count; i++)
    {
      g_autofree char *name = sb_name_numbered (stem, i + 1, count, get_format (film)->extension);

      if (!save_frame (film, i * every, name, error))
        return FALSE;
      sb_json_add_seconds (film->job->data, NULL, clip->start + i * every);
      sb_pass_report ((SbPass){ film->job, 0, 100 }, i + 1, count);
    }

  sb_json_close (film->job->data, ']');
  return TRUE;
}

typedef struct
{
  SbFilm *film;
  GstBuffer *frame;
  int index;
  GError *error;
} Strip;

/* Runs for one region at a time, from the top down. */
static int
fill_strip (VipsRegion *region, void *state, void *user_data, void *unused, gboolean *stop)
{
  Strip *strip = user_data;
  SbFilm *film = strip->film;
  const VipsRect *area = &region->valid;

  for (int y = area->top; y < VIPS_RECT_BOTTOM (area); y++)
    {
      if (strip->error == NULL && y / film->height != strip->index)
        {
          strip->index = y / film->height;
          g_clear_pointer (&strip->frame, gst_buffer_unref);
          strip->frame =
              sb_film_make_frame (film, strip->index / sb_film_get_fps (film), &strip->error);
          sb_pass_report ((SbPass){ film->job, 0, 100 }, strip->index,
                          (double) sb_film_count_frames (film));
        }
      if (strip->frame == NULL)
        return -1;

      gst_buffer_extract (strip->frame, y % film->height * film->info.stride[0] + area->left * 3,
                          VIPS_REGION_ADDR (region, area->left, y),
                          VIPS_REGION_SIZEOF_LINE (region));
    }

  return 0;
}

/* GIF counts in hundredths of a second. Rounding each frame's end keeps the sum right. */
static void
set_delays (VipsImage *image, int n_frames, double fps)
{
  g_autofree int *delays_ms = g_new (int, n_frames);

  for (int i = 0; i < n_frames; i++)
    delays_ms[i] = 10 * (lround ((i + 1) * 100 / fps) - lround (i * 100 / fps));
  vips_image_set_array_int (image, "delay", delays_ms, n_frames);
}

static gboolean
save_gif (SbFilm *film, int n_frames, GError **error)
{
  g_autofree char *name = sb_name_after (sb_film_get_clip (film, 0)->path, "gif");
  g_autoptr (SbTarget) target = sb_target_new (film->job, name);
  g_autoptr (SbImage) tall = vips_image_new ();
  g_autoptr (SbImage) ordered = NULL;
  Strip strip = { film, .index = -1 };
  gboolean ok;

  vips_image_init_fields (tall, film->width, film->height * n_frames, 3, VIPS_FORMAT_UCHAR,
                          VIPS_CODING_NONE, VIPS_INTERPRETATION_sRGB, 1, 1);
  ok = vips_image_pipelinev (tall, VIPS_DEMAND_STYLE_THINSTRIP, NULL) == 0;
  vips_image_set_int (tall, VIPS_META_PAGE_HEIGHT, film->height);
  vips_image_set_int (tall, "loop", 0);
  set_delays (tall, n_frames, sb_film_get_fps (film));

  ok = ok && vips_image_generate (tall, NULL, fill_strip, NULL, &strip, NULL) == 0 &&
       vips_sequential (tall, &ordered, "tile_height", 16, NULL) == 0 &&
       vips_gifsave_target (ordered, target, "effort", 4, NULL) == 0;

  g_clear_pointer (&strip.frame, gst_buffer_unref);
  if (strip.error == NULL)
    return ok || fail_to_save (error);

  g_propagate_error (error, strip.error);
  return FALSE;
}

gboolean
sb_video_to_gif (SbFilm *film, GError **error)
{
  double factor = MIN (1, (double) GIF_SIDE / MAX (film->width, film->height));
  gint64 n_frames;

  if (sb_option_number (film->job->options, "width", 0) == 0 &&
      sb_option_number (film->job->options, "height", 0) == 0)
    {
      film->width = lround (film->width * factor);
      film->height = lround (film->height * factor);
    }
  if (!sb_film_trim (film, error) || !prepare (film, error))
    return FALSE;

  n_frames = sb_film_count_frames (film);
  if (n_frames > MIN (MAX_IMAGES, MAX_GIF_ROWS / film->height))
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "That would be %" G_GINT64_FORMAT " frames, and at this size the limit is %d. "
                    "Give start and end, or a lower fps.",
                    n_frames, MIN (MAX_IMAGES, MAX_GIF_ROWS / film->height));

  sb_json_add_int (film->job->data, "frames", n_frames);
  return save_gif (film, (int) n_frames, error);
}
