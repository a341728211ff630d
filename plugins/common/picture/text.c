/* SPDX-License-Identifier: MIT */

#include "common/picture/text.h"

#include <math.h>
#include <pango/pangocairo.h>

#include "base/error.h"

#define CAIRO_MAX_SIDE 32000

/* As a part of the font's size. */
#define OUTLINE 0.04

static PangoLayout *
new_layout (const char *text, const char *family)
{
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  g_autoptr (PangoFontDescription) font = pango_font_description_new ();
  PangoLayout *layout;

  pango_context_set_round_glyph_positions (context, FALSE);
  pango_font_description_set_family (font, family);
  pango_font_description_set_weight (font, PANGO_WEIGHT_BOLD);
  pango_context_set_font_description (context, font);

  layout = pango_layout_new (context);
  g_object_unref (context);
  pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_alignment (layout, PANGO_ALIGN_CENTER);
  pango_layout_set_text (layout, text, -1);
  return layout;
}

/* Gives the area that the text and its outline cover, and the font's size. */
static double
fit_layout (PangoLayout *layout, const SbTextStyle *style, PangoRectangle *ink)
{
  g_autoptr (PangoFontDescription) font = pango_font_description_new ();
  int max_width = MIN (style->max_width, CAIRO_MAX_SIDE);
  int max_height = MIN (style->max_height, CAIRO_MAX_SIDE);
  double size = style->size;

  for (;;)
    {
      int pad = ceil (size * OUTLINE) + 1;

      pango_font_description_set_absolute_size (font, size * PANGO_SCALE);
      pango_layout_set_font_description (layout, font);
      pango_layout_set_width (layout, MAX (max_width - 2 * pad, 1) * PANGO_SCALE);
      pango_layout_get_pixel_extents (layout, ink, NULL);
      *ink = (PangoRectangle){ ink->x - pad, ink->y - pad, ink->width + 2 * pad,
                               ink->height + 2 * pad };
      if ((ink->width <= max_width && ink->height <= max_height) || size < 2)
        return size;
      size *= 0.85;
    }
}

/* An outline of the opposite lightness keeps the text legible on any ground. */
static void
paint (cairo_surface_t *surface, PangoLayout *layout, const PangoRectangle *ink, double size,
       const SbColor *color)
{
  const double *rgba = color->rgba;
  double outline = 0.2 * rgba[0] + 0.7 * rgba[1] + 0.1 * rgba[2] > 128 ? 0 : 1;
  cairo_t *cairo = cairo_create (surface);

  cairo_translate (cairo, -ink->x, -ink->y);
  cairo_push_group (cairo);
  pango_cairo_layout_path (cairo, layout);
  cairo_set_source_rgba (cairo, outline, outline, outline, 0.7);
  cairo_set_line_width (cairo, MAX (2 * size * OUTLINE, 1.5));
  cairo_set_line_join (cairo, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke (cairo);

  cairo_set_source_rgb (cairo, rgba[0] / 255, rgba[1] / 255, rgba[2] / 255);
  pango_cairo_show_layout (cairo, layout);
  cairo_pop_group_to_source (cairo);
  cairo_paint_with_alpha (cairo, rgba[3] / 255);
  cairo_destroy (cairo);
  cairo_surface_flush (surface);
}

/* Cairo's pixel is a native word of ARGB, with the colour multiplied by the alpha. */
static void
convert_to_rgba (guint32 *pixels, gsize n_pixels)
{
  for (gsize i = 0; i < n_pixels; i++)
    {
      guint32 argb = pixels[i];
      guint alpha = argb >> 24;
      guchar *rgba = (guchar *) &pixels[i];

      for (int band = 0; band < 3; band++)
        rgba[band] = ((argb >> (16 - 8 * band)) & 0xff) * 255 / MAX (alpha, 1);
      rgba[3] = alpha;
    }
}

static VipsImage *
render (PangoLayout *layout, const PangoRectangle *ink, double size, const SbColor *color)
{
  gsize n_pixels = (gsize) ink->width * ink->height;
  g_autofree guint32 *pixels = g_new0 (guint32, n_pixels);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      (guchar *) pixels, CAIRO_FORMAT_ARGB32, ink->width, ink->height, ink->width * 4);
  g_autoptr (SbImage) bands = NULL;
  VipsImage *image = NULL;

  paint (surface, layout, ink, size, color);
  cairo_surface_destroy (surface);
  convert_to_rgba (pixels, n_pixels);

  bands = vips_image_new_from_memory_copy (pixels, n_pixels * 4, ink->width, ink->height, 4,
                                           VIPS_FORMAT_UCHAR);
  if (bands != NULL)
    vips_copy (bands, &image, "interpretation", VIPS_INTERPRETATION_sRGB, NULL);
  return image;
}

VipsImage *
sb_text_draw (const char *text, const SbTextStyle *style, GError **error)
{
  g_autoptr (PangoLayout) layout = new_layout (text, style->font);
  PangoRectangle ink;
  double size = fit_layout (layout, style, &ink);
  VipsImage *image = NULL;

  if (g_regex_match_simple ("[^\\P{Cc}\\t\\r\\n]", text, 0, 0))
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "The text has a control character, such as a terminal's colour code. Remove it.");
  else if (pango_layout_get_unknown_glyphs_count (layout) > 0)
    sb_fail (error, SB_ERROR_NOT_FOUND,
             "No installed font has all the characters of the text. On Debian: sudo apt install "
             "fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji");
  else if ((image = render (layout, &ink, size, &style->color)) == NULL)
    sb_fail (error, SB_ERROR_TOO_LARGE, "The text is too large to draw. Give a smaller fontSize.");

  return image;
}
