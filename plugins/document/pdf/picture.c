/* SPDX-License-Identifier: MIT */

#include "document/pdf/picture.h"

#include "document/image-end.h"
#include "document/pdf/pdf.h"

#define MAX_MEGAPIXELS 200
#define TIFF_HEADER_BYTES 8

typedef struct
{
  int max_side;
  gboolean is_too_large;
} Limit;

/* GdkPixbuf's own guess needs the MIME database, which the sandbox lacks. */
static const char *
get_type (const SbSource *source)
{
  switch (*(const guint8 *) g_bytes_get_data (source->bytes, NULL))
    {
    case 0x89:
      return "png";
    case 0xff:
      return "jpeg";
    case 'G':
      return "gif";
    case 'B':
      return "bmp";
    case 'I':
    case 'M':
      return "tiff";
    case 'R':
      return "webp";
    default:
      return "heif";
    }
}

gboolean
sb_picture_is_jpeg (const SbSource *source)
{
  return g_str_equal (get_type (source), "jpeg");
}

/* 0 beyond the end. */
static gsize
read_tiff_number (GBytes *bytes, gsize offset, gsize width)
{
  gsize size, number = 0;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  for (gsize i = 0; i < width && offset + width <= size; i++)
    number = number << 8 | data[offset + (data[0] == 'M' ? i : width - 1 - i)];
  return number;
}

/* Follows a TIFF's chain of directories up to the one of page @number. Returns how many it passed,
 * and in @link where the offset of the last is stored. */
static guint
walk_tiff (GBytes *bytes, guint number, gsize *link)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  gsize next = 4;

  while (g_hash_table_size (seen) < number)
    {
      gsize offset = read_tiff_number (bytes, next, 4);

      if (offset == 0 || !g_hash_table_add (seen, GSIZE_TO_POINTER (offset)))
        break;
      *link = next;
      next = offset + 2 + 12 * read_tiff_number (bytes, offset, 2);
    }

  return g_hash_table_size (seen);
}

guint
sb_picture_count (const SbSource *source)
{
  gsize link;
  guint count =
      g_str_equal (get_type (source), "tiff") ? walk_tiff (source->bytes, G_MAXUINT, &link) : 1;

  return MAX (count, 1);
}

static void
on_size_prepared (GdkPixbufLoader *loader, int width, int height, Limit *limit)
{
  double scale = (double) limit->max_side / MAX (width, height);

  limit->is_too_large = (double) width * height > MAX_MEGAPIXELS * 1e6;
  if (limit->is_too_large)
    gdk_pixbuf_loader_set_size (loader, 0, 0);
  else if (scale < 1)
    gdk_pixbuf_loader_set_size (loader, (int) MAX (1, width * scale),
                                (int) MAX (1, height * scale));
}

/* GdkPixbuf reads only a TIFF's first page, so it is given a header that starts at another. */
static gboolean
feed (GdkPixbufLoader *loader, const SbSource *source, guint number)
{
  gsize size, link = 4;
  const guint8 *data = g_bytes_get_data (source->bytes, &size);
  guint8 header[TIFF_HEADER_BYTES];

  if (number == 1)
    return gdk_pixbuf_loader_write (loader, data, size, NULL);

  walk_tiff (source->bytes, number, &link);
  memcpy (header, data, 4);
  memcpy (header + 4, data + link, 4);
  return gdk_pixbuf_loader_write (loader, header, sizeof header, NULL) &&
         gdk_pixbuf_loader_write (loader, data + sizeof header, size - sizeof header, NULL);
}

GdkPixbuf *
sb_picture_load (const SbSource *source, guint number, int max_side, GError **error)
{
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type (get_type (source), NULL);
  Limit limit = { max_side };
  gboolean ok;

  if (loader == NULL)
    {
      sb_source_fail (source, error,
                      "a kind of image that cannot be read here. Make a JPEG or PNG of it with "
                      "image.convert first.");
      return NULL;
    }

  g_signal_connect (loader, "size-prepared", G_CALLBACK (on_size_prepared), &limit);
  ok = feed (loader, source, number);
  ok = gdk_pixbuf_loader_close (loader, NULL) && ok;

  if (limit.is_too_large)
    sb_fail (error, SB_ERROR_TOO_LARGE, "%s has over %d megapixels. Use image.resize first.",
             source->path, MAX_MEGAPIXELS);
  else if (!ok || !sb_image_has_end (source->bytes, get_type (source)) ||
           gdk_pixbuf_loader_get_pixbuf (loader) == NULL)
    sb_source_fail (source, error, "a damaged or truncated image. Get a new copy of it.");
  else
    return g_object_ref (gdk_pixbuf_loader_get_pixbuf (loader));

  return NULL;
}

GdkPixbuf *
sb_picture_flatten (GdkPixbuf *picture)
{
  g_autoptr (GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation (picture);
  int width = gdk_pixbuf_get_width (upright), height = gdk_pixbuf_get_height (upright);
  GdkPixbuf *flat;

  if (!gdk_pixbuf_get_has_alpha (upright))
    return g_steal_pointer (&upright);

  flat = gdk_pixbuf_new (GDK_COLORSPACE_RGB, FALSE, 8, width, height);
  gdk_pixbuf_fill (flat, 0xffffffff);
  gdk_pixbuf_composite (upright, flat, 0, 0, width, height, 0, 0, 1, 1, GDK_INTERP_NEAREST, 255);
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
