/* SPDX-License-Identifier: MIT */

/* Finds a document's images, and makes each a PNG or JPEG that every writer can embed. */

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <math.h>

#include "base/cleanup.h"
#include "document/image-end.h"
#include "document/markup/read.h"

#define POINTS_PER_PIXEL 0.75
#define MAX_MEGAPIXELS 50

/* Over 200 dpi on a whole A4 page. */
#define KEPT_PIXELS 4e6
#define SVG_SCALE 3

typedef struct
{
  const char *type;
  int width, height; /* as the file has them */
  double scale;
} Decoding;

/* GdkPixbuf's own guess needs the MIME database, which the sandbox lacks. */
static const char *
identify (GBytes *bytes)
{
  static const char *const types[][2] = {
    { "png", "\\A\x89PNG" },       { "jpeg", "\\A\xff\xd8\xff" },        { "gif", "\\AGIF8" },
    { "webp", "\\ARIFF....WEBP" }, { "tiff", "\\A(II\\*\\0|MM\\0\\*)" }, { "bmp", "\\ABM" },
    { "svg", "<svg\\b" },
  };
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  for (gsize i = 0; size > 0 && i < G_N_ELEMENTS (types); i++)
    {
      g_autoptr (GRegex) regex = g_regex_new (types[i][1], G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);

      if (g_regex_match_full (regex, data, (gssize) MIN (size, 4096), 0, 0, NULL, NULL))
        return types[i][0];
    }

  return NULL;
}

static void
choose_size (GdkPixbufLoader *loader, int width, int height, Decoding *decoding)
{
  double pixels = (double) width * height;
  double scale = MIN (sqrt (KEPT_PIXELS / pixels), G_MAXINT16 / (double) MAX (width, height));

  scale = MIN (scale, g_str_equal (decoding->type, "svg") ? SVG_SCALE : 1);
  *decoding = (Decoding){ decoding->type, width, height, scale };

  /* A size of nothing stops the loader. */
  if (pixels > MAX_MEGAPIXELS * 1e6)
    gdk_pixbuf_loader_set_size (loader, 0, 0);
  else
    gdk_pixbuf_loader_set_size (loader, MAX (width * scale, 1), MAX (height * scale, 1));
}

static GdkPixbuf *
decode (GBytes *bytes, Decoding *decoding, const char *subject, GError **error)
{
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type (decoding->type, NULL);
  gboolean is_whole;

  if (loader == NULL)
    {
      sb_fail (error, SB_ERROR_NOT_FOUND,
               "%s is %s, which has no loader here. On Debian: sudo apt install %s", subject,
               decoding->type,
               g_str_equal (decoding->type, "svg") ? "librsvg2-common" : "webp-pixbuf-loader");
      return NULL;
    }

  g_signal_connect (loader, "size-prepared", G_CALLBACK (choose_size), decoding);
  is_whole = gdk_pixbuf_loader_write_bytes (loader, bytes, NULL) &&
             gdk_pixbuf_loader_close (loader, NULL) && sb_image_has_end (bytes, decoding->type);

  if ((double) decoding->width * decoding->height > MAX_MEGAPIXELS * 1e6)
    sb_fail (error, SB_ERROR_TOO_LARGE, "%s has over %d megapixels. Shrink it with image.resize.",
             subject, MAX_MEGAPIXELS);
  else if (!is_whole || gdk_pixbuf_loader_get_pixbuf (loader) == NULL)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s is damaged or cut short.", subject);
  else
    return gdk_pixbuf_apply_embedded_orientation (gdk_pixbuf_loader_get_pixbuf (loader));

  return NULL;
}

/* Encoding it anew also leaves behind where a photo was taken. */
static SbPicture *
picture_new (GBytes *bytes, const char *subject, GError **error)
{
  Decoding decoding = { identify (bytes), .scale = 1 };
  gboolean is_jpeg = g_strcmp0 (decoding.type, "jpeg") == 0;
  g_autoptr (GdkPixbuf) pixbuf = NULL;
  SbPicture picture = { .is_jpeg = is_jpeg };
  char *data;
  gsize size;

  if (decoding.type == NULL)
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "%s is not PNG, JPEG, GIF, WebP, TIFF, BMP or SVG. Try image.convert on it.",
               subject);
      return NULL;
    }

  if ((pixbuf = decode (bytes, &decoding, subject, error)) == NULL ||
      !gdk_pixbuf_save_to_buffer (pixbuf, &data, &size, is_jpeg ? "jpeg" : "png", error,
                                  is_jpeg ? "quality" : NULL, "90", NULL))
    return NULL;

  picture.bytes = g_bytes_new_take (data, size);
  picture.columns = gdk_pixbuf_get_width (pixbuf);
  picture.rows = gdk_pixbuf_get_height (pixbuf);
  picture.width = picture.columns / decoding.scale * POINTS_PER_PIXEL;
  return g_memdup2 (&picture, sizeof picture);
}

static GBytes *
read_data_uri (const char *url)
{
  const char *comma = strchr (url, ',');
  GBytes *plain = comma != NULL ? g_uri_unescape_bytes (comma + 1, -1, NULL, NULL) : NULL;
  g_autofree char *text = NULL;
  guchar *data;
  gsize size;

  if (plain == NULL || g_strstr_len (url, comma - url, ";base64") == NULL)
    return plain != NULL ? plain : g_bytes_new (NULL, 0);

  text = g_strndup (g_bytes_get_data (plain, NULL), g_bytes_get_size (plain));
  g_bytes_unref (plain);
  data = g_base64_decode (text != NULL ? text : "", &size);
  return g_bytes_new_take (data, size);
}

/* An input that came as bytes has no folder, so the first of the assets stands in. */
static char *
resolve (const SbSource *source, const char *url)
{
  const char *asset = sb_host->get_string (source->job->call, "assets/0");
  g_autofree char *folder = g_path_get_dirname (source->path);
  g_autofree char *bare = g_strndup (url, strcspn (url, "?#"));
  g_autofree char *name = g_uri_unescape_string (bare, NULL);
  const char *path = name != NULL && g_utf8_validate (name, -1, NULL) ? name : bare;
  const char *base = asset != NULL && *asset == '/' ? asset : "/Documents";

  return g_canonicalize_filename (g_str_has_prefix (path, "file://") ? path + 7 : path,
                                  *folder == '/' ? folder : base);
}

static GBytes *
read_file (const SbSource *source, const char *path, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autofd int fd = sb_job_open (source->job, path, &problem);
  g_autoptr (GMappedFile) file = fd >= 0 ? g_mapped_file_new_from_fd (fd, FALSE, NULL) : NULL;
  g_autofree char *folder = g_path_get_dirname (path);

  if (file != NULL)
    return g_mapped_file_get_bytes (file);

  if (g_error_matches (problem, SB_ERRNO, EACCES))
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "%s shows the image %s, which the option assets does not cover. Give assets: "
             "[\"%s\"], or assets: [] to leave such images out.",
             source->path, path, folder);
  else
    sb_fail (error, SB_ERROR_NOT_FOUND, "%s shows the image %s, and there is no such file.",
             source->path, path);
  return NULL;
}

static SbPicture *
load (SbDocument *document, const char *url, GError **error)
{
  const char *scheme = g_uri_peek_scheme (url);
  SbJson assets = sb_json_get (document->source->job->options, "assets");
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *path = NULL;
  g_autofree char *subject = NULL;

  if (g_strcmp0 (scheme, "data") == 0)
    bytes = read_data_uri (url);
  else if (scheme != NULL ? !g_str_equal (scheme, "file") : g_str_has_prefix (url, "//"))
    document->n_remote++;
  else if (assets.text != NULL && sb_json_count (assets) == 0)
    document->n_withheld++;
  else
    {
      path = resolve (document->source, url);
      bytes = read_file (document->source, path, error);
    }

  subject = g_strdup_printf ("The image %s in %s", path != NULL ? path : "of a data: URI",
                             document->source->path);
  return bytes != NULL ? picture_new (bytes, subject, error) : NULL;
}

gboolean
sb_markup_load_picture (SbDocument *document, const char *url, const SbPicture **picture,
                        GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (!g_hash_table_contains (document->pictures, url))
    {
      SbPicture *loaded = load (document, url, &problem);

      g_hash_table_insert (document->pictures, (gpointer) url, loaded);
      if (loaded != NULL)
        loaded->number = g_hash_table_size (document->pictures);
    }

  *picture = g_hash_table_lookup (document->pictures, url);
  if (problem == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}
