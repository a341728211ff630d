/* SPDX-License-Identifier: MIT */

/* The steps that lay one picture over another: composite and watermark. */

#include <math.h>

#include "common/picture/place.h"
#include "common/picture/text.h"
#include "remarks.h"
#include "steps.h"

/* A watermark's defaults, as parts of the picture's size. */
#define MARK_MARGIN 0.025
#define MARK_FONT_SIZE 0.06
#define MARK_IMAGE_SIZE 0.25
#define MIN_FONT_SIZE 12

typedef struct
{
  VipsRect area;
  VipsBlendMode blend;
  double opacity;
  gboolean is_tiled;
  int gap; /* between tiles */
} Layer;

static Layer
read_layer (const SbPicture *picture, SbJson options, int width, int height, int margin)
{
  g_autofree char *blend = sb_json_get_string (options, "blend");
  Layer layer = {
    .area = { 0, 0, width, height },
    .blend = vips_enum_from_nick ("blend", VIPS_TYPE_BLEND_MODE, blend != NULL ? blend : "over"),
    .opacity = sb_option_number (options, "opacity", 1),
    .is_tiled = sb_option_is_true (options, "tile"),
    .gap = 4 * margin,
  };

  sb_option_place (options, "gravity", picture->width, picture->height, margin, &layer.area);
  layer.area.left = sb_option_number (options, "left", layer.area.left);
  layer.area.top = sb_option_number (options, "top", layer.area.top);
  return layer;
}

/* Makes a sheet for @patch of the picture, transparent where @in is not. */
static int
spread (VipsImage *in, VipsImage **out, const VipsRect *patch, const Layer *layer)
{
  VipsRect cell = { layer->gap / 2, layer->gap / 2, in->Xsize + layer->gap,
                    in->Ysize + layer->gap };
  g_autoptr (SbImage) tile = NULL;
  g_autoptr (SbImage) tiles = NULL;

  if (!layer->is_tiled)
    return vips_embed (in, out, layer->area.left - patch->left, layer->area.top - patch->top,
                       patch->width, patch->height, NULL);

  return sb_pixels_embed (in, &tile, &cell, &(SbColor){ 0 }) ||
         vips_replicate (tile, &tiles, patch->width / cell.width + 1,
                         patch->height / cell.height + 1, NULL) ||
         sb_pixels_crop (tiles, out, patch);
}

static int
blend_patch (VipsImage *base, VipsImage *top, VipsImage **out, const VipsRect *patch,
             const Layer *layer)
{
  g_autoptr (SbImage) with_alpha = NULL;
  g_autoptr (SbImage) faded = NULL;
  g_autoptr (SbImage) sheet = NULL;
  g_autoptr (SbImage) below = NULL;
  g_autoptr (SbImage) blended = NULL;

  return sb_pixels_add_alpha (top, &with_alpha, TRUE) ||
         vips_linear (with_alpha, &faded, (double[]){ 1, 1, 1, layer->opacity },
                      (double[]){ 0, 0, 0, 0.5 }, 4, "uchar", TRUE, NULL) ||
         spread (faded, &sheet, patch, layer) || sb_pixels_crop (base, &below, patch) ||
         vips_composite2 (below, sheet, &blended, layer->blend, NULL) ||
         vips_extract_band (blended, out, 0, "n", base->Bands, NULL);
}

/* Blending is slow, so only the patch that can change is blended. A mask changes all. */
static int
blend_frame (VipsImage *in, VipsImage *top, VipsImage **out, const Layer *layer)
{
  gboolean is_mask = layer->blend == VIPS_BLEND_MODE_DEST_IN;
  VipsRect patch = { 0, 0, in->Xsize, in->Ysize };
  g_autoptr (SbImage) base = NULL;
  g_autoptr (SbImage) blended = NULL;

  if (!layer->is_tiled && !is_mask)
    vips_rect_intersectrect (&patch, &layer->area, &patch);

  return sb_pixels_add_alpha (in, &base, is_mask || layer->blend == VIPS_BLEND_MODE_DEST_OUT) ||
         blend_patch (base, top, &blended, &patch, layer) ||
         vips_insert (base, blended, out, patch.left, patch.top, NULL);
}

/* @tops has an image for each frame of @picture. */
static gboolean
blend_frames (SbPicture *picture, GPtrArray *tops, const Layer *layer, GError **error)
{
  if (!layer->is_tiled &&
      !vips_rect_overlapsrect (&(VipsRect){ 0, 0, picture->width, picture->height }, &layer->area))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "An overlay at left %d, top %d lies outside %s, which is %d×%d here.",
                    layer->area.left, layer->area.top, picture->path, picture->width,
                    picture->height);

  /* A patch and its surroundings are read separately, which a stream does not allow. */
  if (!sb_picture_hold (picture, error))
    return FALSE;

  for (guint i = 0; i < picture->frames->len; i++)
    {
      VipsImage *frame = NULL;

      if (blend_frame (picture->frames->pdata[i], tops->pdata[i], &frame, layer) != 0)
        return sb_picture_fail (picture, error);

      g_object_unref (picture->frames->pdata[i]);
      picture->frames->pdata[i] = frame;
    }

  return TRUE;
}

/* Without a width or height in @options, the image is made no larger than @share of @picture. */
static gboolean
lay_image (SbPicture *picture, SbJob *job, SbJson options, const char *path, double share,
           int margin, GError **error)
{
  g_autoptr (SbPicture) top = sb_picture_open (job, path, picture->wants_frames, error);
  g_autoptr (GPtrArray) shown = NULL;
  double factor;
  Layer layer;

  if (top == NULL)
    return FALSE;

  sb_remark_on_other_input (picture, top);
  factor = sb_picture_get_fit (top, sb_option_number (options, "width", 0),
                               sb_option_number (options, "height", 0));
  if (isinf (factor))
    factor = fmin (1, sb_picture_get_fit (top, picture->width * share, picture->height * share));
  if (!sb_picture_scale (top, top->width * factor, top->height * factor, error) ||
      !sb_picture_hold (top, error) || !sb_picture_animate_like (picture, top, error))
    return FALSE;

  shown = sb_picture_sample (top, picture);
  layer = read_layer (picture, options, top->width, top->height, margin);
  return blend_frames (picture, shown, &layer, error);
}

static gboolean
lay_text (SbPicture *picture, SbJson options, const char *text, int margin, GError **error)
{
  g_autofree char *font = sb_json_get_string (options, "font");
  double usual_size = fmax (MIN (picture->width, picture->height) * MARK_FONT_SIZE, MIN_FONT_SIZE);
  SbTextStyle style = { font, sb_option_number (options, "fontSize", usual_size),
                        .max_width = picture->width - 2 * margin,
                        .max_height = picture->height - 2 * margin };
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  g_autoptr (SbImage) top = NULL;
  Layer layer;

  if (!sb_option_color (options, "color", &style.color, error) ||
      (top = sb_text_draw (text, &style, error)) == NULL)
    return FALSE;

  while (shown->len < picture->delays_ms->len)
    g_ptr_array_add (shown, top);
  layer = read_layer (picture, options, top->Xsize, top->Ysize, margin);
  return blend_frames (picture, shown, &layer, error);
}

gboolean
sb_step_composite (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  SbJson overlay;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (options, "overlays"));
       sb_json_next (&iter, NULL, &overlay);)
    {
      g_autofree char *path = sb_json_get_string (overlay, "input");

      if (!lay_image (picture, job, overlay, path, INFINITY, 0, error))
        return FALSE;
    }

  return TRUE;
}

gboolean
sb_step_watermark (SbPicture *picture, SbJob *job, SbJson options, GError **error)
{
  g_autofree char *text = sb_json_get_string (options, "text");
  g_autofree char *path = sb_json_get_string (options, "image");
  int side = MIN (picture->width, picture->height);
  int margin = sb_option_number (options, "margin", round (side * MARK_MARGIN));

  if ((text == NULL) == (path == NULL))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "watermark needs either text or image.");
  if (text != NULL && *g_strstrip (text) == '\0')
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The watermark's text is blank.");
  if (2 * margin >= side)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A margin of %d leaves no room in %d×%d pixels. Give a smaller one.", margin,
                    picture->width, picture->height);

  return text != NULL ? lay_text (picture, options, text, margin, error)
                      : lay_image (picture, job, options, path, MARK_IMAGE_SIZE, margin, error);
}
