/* SPDX-License-Identifier: MIT */

#include "document/pdf/picture.h"

#include "document/pdf/pdf.h"

#define MAX_MEGAPIXELS 200

gboolean
sb_picture_inspect (const SbPictureFile *file, SbPictureFacts *facts, GError **error)
{
  const SbCodec *codec = sb_codec_get (error);

  return codec != NULL && codec->inspect (file, facts, error);
}

static void
free_pixels (guchar *pixels, gpointer data)
{
  g_free (pixels);
}

static void
set_density (GdkPixbuf *picture, const char *key, double dpi)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  gdk_pixbuf_set_option (picture, key, g_ascii_formatd (text, sizeof text, "%.4g", dpi));
}

GdkPixbuf *
sb_picture_decode (const SbPictureFile *file, const SbPictureFacts *facts, double scale,
                   GError **error)
{
  const SbCodec *codec = sb_codec_get (error);
  SbPixels pixels = { NULL, (int) MAX (1, facts->width * scale),
                      (int) MAX (1, facts->height * scale) };
  GdkPixbuf *picture;

  if (codec == NULL || !codec->decode (file, &pixels, error))
    return NULL;

  picture =
      gdk_pixbuf_new_from_data (pixels.data, GDK_COLORSPACE_RGB, pixels.n_bands == 4, 8,
                                pixels.width, pixels.height, pixels.stride, free_pixels, NULL);
  set_density (picture, "x-dpi", facts->x_dpi);
  set_density (picture, "y-dpi", facts->y_dpi);
  return picture;
}

GBytes *
sb_picture_encode (GdkPixbuf *picture, int quality, double dpi, GError **error)
{
  const SbCodec *codec = sb_codec_get (error);
  SbPixels pixels = { (guint8 *) gdk_pixbuf_read_pixels (picture), gdk_pixbuf_get_width (picture),
                      gdk_pixbuf_get_height (picture), gdk_pixbuf_get_n_channels (picture),
                      gdk_pixbuf_get_rowstride (picture) };

  return codec != NULL ? codec->encode (&pixels, quality, dpi, error) : NULL;
}

guint
sb_picture_count (const SbSource *source)
{
  SbPictureFile file = { source->bytes, source->path };
  SbPictureFacts facts;

  return sb_picture_inspect (&file, &facts, NULL) ? facts.n_pages : 1;
}

/* The file is known to be an image, so whatever the codec finds wrong with it is damage. */
static void
explain (const SbSource *source, const GError *problem, GError **error)
{
  if (problem->code == SB_ERROR_INVALID_ARGUMENTS)
    sb_source_fail (source, error,
                    "a damaged or truncated image, or a kind that cannot be read. Get a new copy "
                    "of it.");
  else
    g_propagate_error (error, g_error_copy (problem));
}

GdkPixbuf *
sb_picture_load_with_facts (const SbSource *source, guint number, int max_side,
                            SbPictureFacts *facts, GError **error)
{
  SbPictureFile file = { source->bytes, source->path, number };
  g_autoptr (GError) problem = NULL;
  GdkPixbuf *picture = NULL;

  if (sb_picture_inspect (&file, facts, &problem))
    {
      double scale = MIN (1, (double) max_side / MAX (facts->width, facts->height));

      if ((double) facts->width * facts->height > MAX_MEGAPIXELS * 1e6)
        sb_fail (&problem, SB_ERROR_TOO_LARGE, "%s has over %d megapixels. Use image.resize first.",
                 source->path, MAX_MEGAPIXELS);
      else
        picture = sb_picture_decode (&file, facts, scale, &problem);
    }

  if (picture == NULL)
    explain (source, problem, error);
  return picture;
}

GdkPixbuf *
sb_picture_load (const SbSource *source, guint number, int max_side, GError **error)
{
  SbPictureFacts facts;

  return sb_picture_load_with_facts (source, number, max_side, &facts, error);
}

GdkPixbuf *
sb_picture_flatten (GdkPixbuf *picture)
{
  int width = gdk_pixbuf_get_width (picture), height = gdk_pixbuf_get_height (picture);
  GdkPixbuf *flat;

  if (!gdk_pixbuf_get_has_alpha (picture))
    return g_object_ref (picture);

  flat = gdk_pixbuf_new (GDK_COLORSPACE_RGB, FALSE, 8, width, height);
  gdk_pixbuf_fill (flat, 0xffffffff);
  gdk_pixbuf_composite (picture, flat, 0, 0, width, height, 0, 0, 1, 1, GDK_INTERP_NEAREST, 255);
  return flat;
}

double
sb_picture_get_stretch (GdkPixbuf *picture)
{
  const char *x = gdk_pixbuf_get_option (picture, "x-dpi");
  const char *y = gdk_pixbuf_get_option (picture, "y-dpi");
  double stretch = x != NULL && y != NULL ? g_ascii_strtod (x, NULL) / g_ascii_strtod (y, NULL) : 1;

  return stretch > 0.25 && stretch < 4 ? stretch : 1;
}

void
sb_picture_pack (GdkPixbuf *flat, gboolean as_grey, GByteArray *out)
{
  gsize width = gdk_pixbuf_get_width (flat);
  const guint8 *row = gdk_pixbuf_read_pixels (flat);
  g_autofree guint8 *grey = g_malloc (width);

  for (int y = 0; y < gdk_pixbuf_get_height (flat); y++, row += gdk_pixbuf_get_rowstride (flat))
    {
      for (gsize x = 0; as_grey && x < width; x++)
        grey[x] = (row[3 * x] * 77 + row[3 * x + 1] * 150 + row[3 * x + 2] * 29) >> 8;
      g_byte_array_append (out, as_grey ? grey : row, as_grey ? width : width * 3);
    }
}

gboolean
sb_image_describe (const SbSource *source, GString *out, GError **error)
{
  sb_json_add_int (out, "pages", sb_picture_count (source));
  return TRUE;
}
