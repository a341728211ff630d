/* SPDX-License-Identifier: MIT */

/* Finds a document's images, and makes each a PNG or JPEG that every writer can embed. */

#include <math.h>

#include "base/cleanup.h"
#include "document/markup/read.h"
#include "document/pdf/picture.h"

#define POINTS_PER_PIXEL 0.75
#define MAX_MEGAPIXELS 50

/* Over 200 dpi on a whole A4 page. */
#define KEPT_PIXELS 4e6
#define SVG_SCALE 3

#define QUALITY 90
#define SVG_PROLOG_BYTES 65536

/* libvips takes a point for a pixel where a drawing gives its size on paper. */
static double
get_points_per_pixel (GBytes *bytes, const SbPictureFacts *facts)
{
  static GRegex *physical;
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  g_autofree char *head =
      facts->is_drawing ? g_utf8_make_valid (data, (gssize) MIN (size, SVG_PROLOG_BYTES)) : NULL;

  sb_regex_once (&physical, "<svg\\b(*COMMIT)[^>]*\\swidth\\s*=\\s*[\"'][\\d.]+(mm|cm|in|pt|pc)");
  return head != NULL && g_regex_match (physical, head, 0, NULL) ? 1 : POINTS_PER_PIXEL;
}

static double
choose_scale (const SbPictureFacts *facts)
{
  double scale = MIN (sqrt (KEPT_PIXELS / facts->width / facts->height),
                      G_MAXINT16 / (double) MAX (facts->width, facts->height));

  return MIN (scale, facts->is_drawing ? SVG_SCALE : 1);
}

/* Encoding it anew also leaves behind where a photo was taken. */
static SbPicture *
picture_new (SbDocument *document, GBytes *bytes, const char *subject, GError **error)
{
  SbPictureFile file = { bytes, subject };
  g_autoptr (GdkPixbuf) pixbuf = NULL;
  SbPictureFacts facts;
  SbPicture picture = { NULL };

  if (!sb_picture_inspect (&file, &facts, error))
    return NULL;
  if (!facts.is_drawing && (double) facts.width * facts.height > MAX_MEGAPIXELS * 1e6)
    {
      sb_fail (error, SB_ERROR_TOO_LARGE, "%s has over %d megapixels. Shrink it with image.resize.",
               subject, MAX_MEGAPIXELS);
      return NULL;
    }
  if ((pixbuf = sb_picture_decode (&file, &facts, choose_scale (&facts), error)) == NULL)
    return NULL;

  picture.is_jpeg = facts.is_lossy && !gdk_pixbuf_get_has_alpha (pixbuf);
  picture.columns = gdk_pixbuf_get_width (pixbuf);
  picture.rows = gdk_pixbuf_get_height (pixbuf);
  picture.width = facts.width * get_points_per_pixel (bytes, &facts);
  picture.bytes =
      sb_picture_encode (pixbuf, picture.is_jpeg ? QUALITY : 0, SB_PICTURE_DEFAULT_DPI, error);
  if (facts.n_pages > 1 || facts.n_frames > 1)
    sb_report_omit (document->report, 0, "all but the first frame or page of an image");
  return picture.bytes != NULL ? g_memdup2 (&picture, sizeof picture) : NULL;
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
  return bytes != NULL ? picture_new (document, bytes, subject, error) : NULL;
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
