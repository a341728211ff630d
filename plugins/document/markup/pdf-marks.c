/* SPDX-License-Identifier: MIT */

/* Strips, and how their text and pictures are drawn. */

#include "document/markup/pdf.h"

#define EMOJI_SCALE 5

static void
mark_clear (gpointer mark)
{
  g_clear_object (&((SbMark *) mark)->layout);
}

SbStrip *
sb_strip_new (double height)
{
  SbStrip *strip = g_rc_box_new0 (SbStrip);

  strip->height = height;
  strip->marks = g_array_new (FALSE, FALSE, sizeof (SbMark));
  g_array_set_clear_func (strip->marks, mark_clear);
  return strip;
}

static void
strip_clear (gpointer data)
{
  SbStrip *strip = data;

  g_array_unref (strip->marks);
  g_clear_pointer (&strip->header, g_ptr_array_unref);
}

void
sb_strip_unref (gpointer strip)
{
  g_rc_box_release_full (strip, strip_clear);
}

void
sb_strip_add (SbStrip *strip, SbMark mark)
{
  if (mark.layout != NULL)
    g_object_ref (mark.layout);
  g_array_append_val (strip->marks, mark);
}

void
sb_strip_fill (SbStrip *strip, double x, double y, double width, double height, guint32 color)
{
  SbMark mark = { SB_MARK_FILL, x, y, width, height, color };

  g_array_prepend_val (strip->marks, mark);
}

void
sb_strip_shift (SbStrip *strip, double x, double y)
{
  for (guint i = 0; i < strip->marks->len; i++)
    {
      g_array_index (strip->marks, SbMark, i).x += x;
      g_array_index (strip->marks, SbMark, i).y += y;
    }
}

static cairo_status_t
read_png (void *closure, unsigned char *data, unsigned int length)
{
  const guchar **next = closure;

  memcpy (data, *next, length);
  *next += length;
  return CAIRO_STATUS_SUCCESS;
}

/* Cairo embeds a JPEG as it is, and never looks at the surface's pixels. */
static cairo_surface_t *
new_image (const SbPicture *picture)
{
  gsize size;
  const guchar *data = g_bytes_get_data (picture->bytes, &size);
  char *id = g_strdup_printf ("picture-%u", picture->number);
  cairo_surface_t *image =
      picture->is_jpeg
          ? cairo_image_surface_create (CAIRO_FORMAT_RGB24, picture->columns, picture->rows)
          : cairo_image_surface_create_from_png_stream (read_png, &data);

  if (picture->is_jpeg)
    cairo_surface_set_mime_data (image, CAIRO_MIME_TYPE_JPEG, data, size, NULL, NULL);
  cairo_surface_set_mime_data (image, CAIRO_MIME_TYPE_UNIQUE_ID, (guchar *) id, strlen (id), g_free,
                               id);
  return image;
}

void
sb_draw_picture (cairo_t *cairo, const SbMark *mark)
{
  const SbPicture *picture = mark->subject;
  cairo_surface_t *image = new_image (picture);

  cairo_save (cairo);
  cairo_translate (cairo, mark->x, mark->y);
  cairo_scale (cairo, mark->width / picture->columns, mark->height / picture->rows);
  cairo_set_source_surface (cairo, image, 0, 0);
  cairo_paint (cairo);
  cairo_restore (cairo);
  cairo_surface_destroy (image);
}

/* Cairo would draw a coloured glyph with one pixel to the point. This draws it finer, and blanks it
 * in @glyphs, which start at @x. */
static void
draw_emoji (cairo_t *cairo, PangoFont *font, PangoGlyphString *glyphs, double x, double y)
{
  for (PangoGlyphInfo *glyph = glyphs->glyphs; glyph < glyphs->glyphs + glyphs->num_glyphs; glyph++)
    {
      PangoGlyphString one = { 1, glyph, (int[]){ 0 } };
      PangoRectangle ink = { 0 };

      if (glyph->attr.is_color)
        pango_glyph_string_extents (&one, font, &ink, NULL);
      if (ink.width > 0)
        {
          cairo_surface_t *image;
          cairo_t *painter;

          pango_extents_to_pixels (&ink, NULL);
          image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, ink.width * EMOJI_SCALE,
                                              ink.height * EMOJI_SCALE);
          cairo_surface_set_device_scale (image, EMOJI_SCALE, EMOJI_SCALE);
          painter = cairo_create (image);
          cairo_move_to (painter, -ink.x, -ink.y);
          pango_cairo_show_glyph_string (painter, font, &one);
          cairo_destroy (painter);

          cairo_set_source_surface (cairo, image, x + ink.x, y + ink.y);
          cairo_paint (cairo);
          cairo_surface_destroy (image);
          glyph->glyph = PANGO_GLYPH_EMPTY;
        }
      x += pango_units_to_double (glyph->geometry.width);
    }
}

void
sb_draw_line (cairo_t *cairo, const SbMark *mark)
{
  PangoLayoutLine *line = (PangoLayoutLine *) mark->subject;
  g_autoptr (GPtrArray) originals = g_ptr_array_new ();
  double x = mark->x;
  guint i = 0;

  cairo_save (cairo);
  for (const GSList *next = line->runs; next != NULL; next = next->next)
    {
      PangoGlyphItem *run = next->data;

      g_ptr_array_add (originals, pango_glyph_string_copy (run->glyphs));
      draw_emoji (cairo, run->item->analysis.font, run->glyphs, x, mark->y);
      x += pango_units_to_double (pango_glyph_string_get_width (run->glyphs));
    }
  cairo_restore (cairo);

  cairo_move_to (cairo, mark->x, mark->y);
  pango_cairo_show_layout_line (cairo, line);
  cairo_new_path (cairo);

  /* A table's header is drawn again. */
  for (const GSList *next = line->runs; next != NULL; next = next->next)
    {
      PangoGlyphItem *run = next->data;

      pango_glyph_string_free (run->glyphs);
      run->glyphs = originals->pdata[i++];
    }
}
