/* SPDX-License-Identifier: MIT */

/* The methods that draw on the frames: overlay and subtitles. */

#include <math.h>

#include "base/cleanup.h"
#include "common/encoding.h"
#include "common/picture/picture.h"
#include "common/picture/place.h"
#include "common/picture/text.h"
#include "methods.h"
#include "srt.h"

/* Defaults, as parts of the frame's size. */
#define MARGIN 0.04
#define FONT_SIZE 0.06
#define IMAGE_SIZE 0.25
#define MIN_FONT_SIZE 12

#define MAX_CUES_AT_ONCE 20

/* Times are given to the millisecond. */
#define EPSILON_S 0.0005

typedef struct
{
  SbFilm *film;
  SbTextStyle style;
  int margin;

  VipsImage *image;    /* what is drawn now, or NULL */
  GstVideoFrame sheet; /* the same in the film's colours; its buffer is NULL until it is needed */

  double start, end; /* of an overlay */

  GArray *cues;
  guint first_cue; /* those before it are over */
  char *text;
} Layer;

static void
set_image (Layer *layer, VipsImage *image)
{
  if (layer->sheet.buffer != NULL)
    gst_video_frame_unmap (&layer->sheet);
  layer->sheet.buffer = NULL;
  g_clear_object (&layer->image);
  layer->image = image;
}

static void
layer_clear (Layer *layer)
{
  set_image (layer, NULL);
  g_clear_pointer (&layer->cues, g_array_unref);
  g_free (layer->text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Layer, layer_clear)

static gboolean
layer_init (Layer *layer, SbFilm *film, GError **error)
{
  SbJson options = film->job->options;
  int side = MIN (film->width, film->height);
  int margin = sb_option_number (options, "margin", round (side * MARGIN));

  *layer =
      (Layer){ film,
               { sb_host->get_string (film->job->call, "font"),
                 sb_option_number (options, "fontSize", fmax (side * FONT_SIZE, MIN_FONT_SIZE)),
                 .max_width = film->width - 2 * margin, .max_height = film->height - 2 * margin },
               margin };
  film->paint_data = layer;
  if (2 * margin >= side)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A margin of %d leaves no room in %d×%d pixels. Give a smaller one.", margin,
                    film->width, film->height);
  return sb_option_color (options, "color", &layer->style.color, error);
}

/* GStreamer would blend RGB as BT.709, whatever the frame is in. */
static void
make_sheet (Layer *layer, const GstVideoInfo *film_info)
{
  VipsImage *image = layer->image;
  gsize size = VIPS_IMAGE_SIZEOF_IMAGE (image);
  g_autoptr (GstBuffer) rgba = gst_buffer_new_memdup (vips_image_get_data (image), size);
  g_autoptr (GstBuffer) ayuv = gst_buffer_new_allocate (NULL, size, NULL);
  GstVideoConverter *converter;
  GstVideoInfo from, to;
  GstVideoFrame source;

  gst_video_info_set_format (&from, GST_VIDEO_FORMAT_RGBA, image->Xsize, image->Ysize);
  gst_video_info_set_format (&to, GST_VIDEO_FORMAT_AYUV, image->Xsize, image->Ysize);
  to.colorimetry = film_info->colorimetry;
  converter = gst_video_converter_new (&from, &to, NULL);

  gst_video_frame_map (&source, &from, rgba, GST_MAP_READ);
  gst_video_frame_map (&layer->sheet, &to, ayuv, GST_MAP_READWRITE);
  gst_video_converter_frame (converter, &source, &layer->sheet);
  gst_video_frame_unmap (&source);
  gst_video_converter_free (converter);
}

static void
blend (Layer *layer, const GstVideoInfo *info, GstBuffer *buffer)
{
  SbJson options = layer->film->job->options;
  VipsRect box = { 0, 0, layer->image->Xsize, layer->image->Ysize };
  GstVideoFrame frame;

  if (layer->sheet.buffer == NULL)
    make_sheet (layer, info);

  sb_option_place (options, "gravity", info->width, info->height, layer->margin, &box);
  gst_video_frame_map (&frame, info, buffer, GST_MAP_READWRITE);
  gst_video_blend (&frame, &layer->sheet, sb_option_number (options, "left", box.left),
                   sb_option_number (options, "top", box.top),
                   sb_option_number (options, "opacity", 1));
  gst_video_frame_unmap (&frame);
}

static int
add_alpha (VipsImage *in, VipsImage **out, gconstpointer data)
{
  return sb_pixels_add_alpha (in, out, TRUE);
}

static VipsImage *
load_image (SbFilm *film, const char *path, GError **error)
{
  g_autoptr (SbPicture) picture = sb_film_open_image (film, path, error);
  double width = sb_option_number (film->job->options, "width", 0);
  double height = sb_option_number (film->job->options, "height", 0);
  double factor;

  if (picture == NULL)
    return NULL;

  factor = width > 0 || height > 0 ? sb_picture_get_fit (picture, width, height)
                                   : MIN (1, sb_picture_get_fit (picture, film->width * IMAGE_SIZE,
                                                                 film->height * IMAGE_SIZE));
  return sb_picture_scale (picture, picture->width * factor, picture->height * factor, error) &&
                 sb_picture_map (picture, add_alpha, NULL, error) &&
                 sb_picture_hold (picture, error)
             ? g_object_ref (picture->frames->pdata[0])
             : NULL;
}

static gboolean
paint_overlay (const GstVideoInfo *info, GstBuffer *frame, double time, gpointer user_data,
               GError **error)
{
  Layer *layer = user_data;

  if (time + EPSILON_S >= layer->start && time + EPSILON_S < layer->end)
    blend (layer, info, frame);
  return TRUE;
}

gboolean
sb_video_overlay (SbFilm *film, GError **error)
{
  SbJson options = film->job->options;
  g_autofree char *text = sb_json_get_string (options, "text");
  const char *path = sb_host->get_string (film->job->call, "image");
  g_auto (Layer) layer = { NULL };

  if ((text == NULL) == (path == NULL))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "overlay needs either text or image.");
  if (text != NULL && *g_strstrip (text) == '\0')
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The overlay's text is blank.");
  if (sb_option_number (options, "left", 0) >= film->width ||
      sb_option_number (options, "top", 0) >= film->height)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "left and top lie outside the frame, which is %d×%d pixels.", film->width,
                    film->height);
  if (!layer_init (&layer, film, error) ||
      !sb_media_read_range (film->inputs->pdata[0], options, &layer.start, &layer.end, error))
    return FALSE;

  layer.image =
      text != NULL ? sb_text_draw (text, &layer.style, error) : load_image (film, path, error);
  film->paint = paint_overlay;
  return layer.image != NULL && sb_video_convert (film, error);
}

/* Cues that overlap are shown one above the other. */
static char *
join_cues (Layer *layer, double time)
{
  const SbCue *cues = (const SbCue *) layer->cues->data;
  GString *text = g_string_new (NULL);
  guint n_shown = 0;

  while (layer->first_cue < layer->cues->len && cues[layer->first_cue].end <= time)
    layer->first_cue++;
  for (guint i = layer->first_cue; i < layer->cues->len && cues[i].start <= time; i++)
    if (cues[i].end > time && *cues[i].text != '\0' && n_shown++ < MAX_CUES_AT_ONCE)
      g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "", cues[i].text);
  return g_string_free (text, FALSE);
}

static gboolean
paint_subtitles (const GstVideoInfo *info, GstBuffer *frame, double time, gpointer user_data,
                 GError **error)
{
  Layer *layer = user_data;
  g_autofree char *text = join_cues (layer, time + EPSILON_S);

  if (*text == '\0')
    return TRUE;

  if (g_strcmp0 (text, layer->text) != 0)
    {
      set_image (layer, sb_text_draw (text, &layer->style, error));
      g_free (layer->text);
      layer->text = g_steal_pointer (&text);
    }

  if (layer->image != NULL)
    blend (layer, info, frame);
  return layer->image != NULL;
}

static GArray *
read_cues (SbJob *job, GError **error)
{
  const char *path = sb_host->get_string (job->call, "srt");
  g_autofd int fd = sb_job_open (job, path, error);
  g_autoptr (GMappedFile) file = fd >= 0 ? g_mapped_file_new_from_fd (fd, FALSE, error) : NULL;
  g_autoptr (GBytes) bytes = file != NULL ? g_mapped_file_get_bytes (file) : NULL;
  g_autofree char *text = NULL;

  if (bytes == NULL)
    return NULL;

  text = g_bytes_get_size (bytes) == 0
             ? g_strdup ("")
             : sb_decode_text (bytes, path, sb_host->get_string (job->call, "encoding"), error);
  return text != NULL ? sb_srt_parse (text, path, error) : NULL;
}

gboolean
sb_video_subtitles (SbFilm *film, GError **error)
{
  g_auto (Layer) layer = { NULL };

  film->paint = paint_subtitles;
  return layer_init (&layer, film, error) && (layer.cues = read_cues (film->job, error)) != NULL &&
         sb_media_check_time (film->inputs->pdata[0], "The first subtitle's start",
                              g_array_index (layer.cues, SbCue, 0).start, error) &&
         sb_video_convert (film, error);
}
