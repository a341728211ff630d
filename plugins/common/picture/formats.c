/* SPDX-License-Identifier: MIT */

#include "common/picture/formats.h"

#include <gmodule.h>
#include <string.h>

#include "base/error.h"

#define SVG_PROLOG_BYTES 65536

static const SbFormat formats[] = {
  { "jpeg", "jpegload_source", "jpg", SB_FORMAT_JPEG, 65500, .loads_scaled = TRUE },
  { "png", "pngload_source", "png", SB_FORMAT_PNG, 1000000 },
  { "webp", "webpload_source", "webp", SB_FORMAT_WEBP, 16383, .has_frames = TRUE,
    .loads_scaled = TRUE },
  { "gif", "gifload_source", "gif", SB_FORMAT_GIF, 65535, .has_frames = TRUE },
  { "tiff", "tiffload_source", "tiff", SB_FORMAT_TIFF, 1000000, .has_frames = TRUE },
  { "avif", "heifload_source", "avif", SB_FORMAT_AVIF, 16384 },
  { "heic", "heifload_source", "heic", SB_FORMAT_HEIC, 16384 },
  { "bmp", NULL, NULL, SB_FORMAT_BMP },
  { "svg", "svgload_source", NULL, SB_FORMAT_SVG, .loads_scaled = TRUE },
};

static gboolean
has_loader (const SbFormat *format)
{
  return format->loader != NULL && vips_type_find ("VipsForeignLoad", format->loader) != 0;
}

static void
allow_loader (const SbFormat *format)
{
  vips_operation_block_set (g_type_name (vips_type_find ("VipsForeignLoad", format->loader)),
                            FALSE);
}

static void
ignore_log (const char *domain, GLogLevelFlags level, const char *message, gpointer user_data)
{
}

gboolean
sb_formats_init (GError **error)
{
  /* With no home, libvips finds none of its modules. They would bring in ImageMagick,
   * Poppler and OpenSlide, which take longer to load than all the rest. */
  g_setenv ("VIPSHOME", "/nonexistent", TRUE);
  if (VIPS_INIT ("sunaba") != 0)
    return sb_fail (error, SB_ERROR_INTERNAL, "Cannot start libvips: %s", vips_error_buffer ());

  /* Its warnings are about the oddities of the user's files. */
  g_log_set_handler ("VIPS", G_LOG_LEVEL_WARNING, ignore_log, NULL);
  vips_cache_set_max (0);

  vips_operation_block_set ("VipsForeignLoad", TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (has_loader (&formats[i]))
      allow_loader (&formats[i]);
  return TRUE;
}

const SbFormat *
sb_format_by_name (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strcmp0 (formats[i].name, name) == 0)
      return &formats[i];
  return NULL;
}

gboolean
sb_format_prepare (const SbFormat *format, GError **error)
{
  g_autofree char *path = NULL;

  if ((format->id != SB_FORMAT_AVIF && format->id != SB_FORMAT_HEIC) || has_loader (format))
    return TRUE;

  path = g_strdup_printf (SB_VIPS_LIBDIR "/vips-modules-%d.%d/vips-heif.so", vips_version (0),
                          vips_version (1));
  if (g_module_open (path, G_MODULE_BIND_LAZY) == NULL || !has_loader (format))
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "AVIF and HEIC need the HEIF module of libvips. "
                    "On Debian: sudo apt install libvips-dev");

  allow_loader (format);
  return TRUE;
}

/* HEIF files, like MP4 videos, start with a list of four-letter brands. */
static gboolean
has_brand (const guchar *head, gsize length, const char *brand)
{
  if (length < 12 || memcmp (head + 4, "ftyp", 4) != 0)
    return FALSE;

  for (gsize at = 8; at + 4 <= MIN (length, head[3]); at += 4)
    if (memcmp (head + at, brand, 4) == 0)
      return TRUE;
  return FALSE;
}

/* libvips looks for "<svg" in the first 1000 bytes, as UTF-8. That misses a drawing that starts
 * with its licence or has another encoding, and takes a web page with an icon for one. */
static gboolean
has_svg_root (VipsSource *source)
{
  static const char pattern[] = "\\A(?:\\xef\\xbb\\xbf|\\xff\\xfe|\\xfe\\xff)?"
                                "(?>\\s+|<\\?.*?\\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\\[.*?]\\s*)?>)*+"
                                "<(?:\\w+:)?svg[\\s/>]";
  guchar *head = NULL;
  gint64 length = vips_source_sniff_at_most (source, &head, SVG_PROLOG_BYTES);
  g_autoptr (GString) text = g_string_new (NULL);

  /* Without its zeros, the markup of UTF-16 is ASCII. */
  for (gint64 i = 0; i < length; i++)
    if (head[i] != 0)
      g_string_append_c (text, (char) head[i]);

  return g_regex_match_simple (pattern, text->str, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static gboolean
matches (const SbFormat *format, VipsSource *source)
{
  guchar *head = NULL;
  gint64 length = vips_source_sniff_at_most (source, &head, 64);

  switch (format->id)
    {
    case SB_FORMAT_AVIF:
      return has_brand (head, length, "avif") || has_brand (head, length, "avis");
    case SB_FORMAT_HEIC:
      return has_brand (head, length, "heic") || has_brand (head, length, "heix") ||
             has_brand (head, length, "mif1");
    case SB_FORMAT_TIFF:
      /* libvips looks for the directory, which a truncated file lacks. */
      return length >= 4 && (memcmp (head, "II*", 4) == 0 || memcmp (head, "MM\0*", 4) == 0 ||
                             memcmp (head, "II+", 4) == 0 || memcmp (head, "MM\0+", 4) == 0);
    case SB_FORMAT_BMP:
      /* The size of the header tells it from a text that starts with these letters. */
      return length >= 26 && memcmp (head, "BM", 2) == 0 && memcmp (head + 15, "\0\0", 3) == 0;
    case SB_FORMAT_SVG:
      if (length < 2 || memcmp (head, "\x1f\x8b", 2) != 0)
        return has_loader (format) && has_svg_root (source);
      G_GNUC_FALLTHROUGH;
    default:
      return has_loader (format) && vips_foreign_is_a_source (format->loader, source);
    }
}

const SbFormat *
sb_format_detect (VipsSource *source, const char *path, GError **error)
{
  if (vips_source_length (source) <= 0)
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s is empty. Fetch or make it again.", path);
      return NULL;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (matches (&formats[i], source))
      return sb_format_prepare (&formats[i], error) ? &formats[i] : NULL;

  sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
           "%s is not an image that can be read: "
           "not PNG, JPEG, WebP, AVIF, HEIC, GIF, TIFF, SVG or BMP.",
           path);
  return NULL;
}
