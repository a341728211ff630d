/* SPDX-License-Identifier: MIT */

#include "metadata.h"

#include <math.h>
#include <string.h>

#include "base/json-writer.h"

#define MAX_JPEG_SIDE 65500
#define CAPTURE_DATE "exif-ifd2-DateTimeOriginal"
#define GPS "exif-ifd3-GPS"
#define EMPTY_XMP                                                                                  \
  "<x:xmpmeta xmlns:x='adobe:ns:meta/'>"                                                           \
  "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'></rdf:RDF></x:xmpmeta>"

static const char *const date_fields[] = {
  CAPTURE_DATE,
  "exif-ifd2-OffsetTimeOriginal",
  "exif-ifd2-SubSecTimeOriginal",
  NULL,
};

/* libvips gives a tag as "VALUE (VALUE IN WORDS, TYPE, N components, N bytes)". */
static char *
get_tag (VipsImage *image, const char *field)
{
  const char *text, *end;

  if (vips_image_get_typeof (image, field) == 0 || vips_image_get_string (image, field, &text) != 0)
    return NULL;

  /* Text is the same in words, and may have brackets of its own. */
  end = g_strrstr (text, ", ASCII, ");
  if (end != NULL && end - text >= 2 && g_str_has_prefix (text + (end - text - 2) / 2, " ("))
    end = text + (end - text - 2) / 2;
  else
    end = strstr (text, " (");
  return g_strstrip (end != NULL ? g_strndup (text, end - text) : g_strdup (text));
}

/* Rewrites the first date that @pattern finds. Its six groups are the year to the second. */
static char *
respell_date (const char *pattern, const char *text, const char *spelling)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, text, 0, &match))
    return NULL;
  return g_match_info_expand_references (match, spelling, NULL);
}

static char *
get_xmp (VipsImage *image)
{
  const void *xmp;
  gsize length;

  if (vips_image_get_typeof (image, VIPS_META_XMP_NAME) == 0 ||
      vips_image_get_blob (image, VIPS_META_XMP_NAME, &xmp, &length) != 0)
    return NULL;
  return g_strndup (xmp, length);
}

static char *
get_xmp_date (VipsImage *image)
{
  g_autofree char *xmp = get_xmp (image);

  if (xmp == NULL)
    return NULL;
  return respell_date ("(?:exif:DateTimeOriginal|photoshop:DateCreated)(?:>|=[\"'])"
                       "(\\d{4})-(\\d\\d)-(\\d\\d)T(\\d\\d):(\\d\\d):(\\d\\d)",
                       xmp, "\\1:\\2:\\3 \\4:\\5:\\6");
}

static char *
get_capture_date (VipsImage *image)
{
  char *date = get_tag (image, CAPTURE_DATE);

  return date != NULL ? date : get_xmp_date (image);
}

static void
add_date_to_xmp (VipsImage *image, const char *date)
{
  g_autofree char *present = get_xmp_date (image);
  g_autofree char *kept = get_xmp (image);
  g_autoptr (GString) xmp = g_string_new (kept != NULL ? kept : EMPTY_XMP);
  g_autofree char *new_end =
      respell_date ("(\\d{4}):(\\d\\d):(\\d\\d) (\\d\\d):(\\d\\d):(\\d\\d)", date,
                    "<rdf:Description rdf:about='' xmlns:exif='http://ns.adobe.com/exif/1.0/' "
                    "exif:DateTimeOriginal='\\1-\\2-\\3T\\4:\\5:\\6'/></rdf:RDF>");

  if (present == NULL && new_end != NULL && g_string_replace (xmp, "</rdf:RDF>", new_end, 1) == 1)
    vips_image_set_blob_copy (image, VIPS_META_XMP_NAME, xmp->str, xmp->len);
}

typedef gboolean (*FieldFilter) (const char *field);

static gboolean
is_date (const char *field)
{
  return g_strv_contains (date_fields, field);
}

/* The profile, the orientation and the thumbnail describe pixels that are gone, and a
 * thumbnail would show what was cropped away. So they are never kept. */
static gboolean
is_lasting (const char *field)
{
  if (g_str_has_prefix (field, "exif-ifd1-") || g_str_equal (field, "exif-ifd0-Orientation"))
    return FALSE;

  return g_str_has_prefix (field, "exif-") || g_str_has_prefix (field, "png-comment-") ||
         g_str_equal (field, VIPS_META_XMP_NAME) || g_str_equal (field, VIPS_META_IPTC_NAME) ||
         g_str_equal (field, VIPS_META_IMAGEDESCRIPTION);
}

static void
remove_fields (VipsImage *image, FieldFilter is_spared)
{
  g_auto (GStrv) fields = vips_image_get_fields (image);

  for (char **field = fields; *field != NULL; field++)
    if (is_spared == NULL || !is_spared (*field))
      vips_image_remove (image, *field);
}

void
sb_metadata_carry (VipsImage *image, VipsImage *original, const SbFormat *format,
                   gboolean keeps_all)
{
  FieldFilter is_kept = keeps_all ? is_lasting : is_date;
  g_auto (GStrv) offered = vips_image_get_fields (original);
  g_autofree char *date = get_capture_date (original);

  /* What it has may come from an overlay. */
  remove_fields (image, NULL);
  for (char **field = offered; *field != NULL; field++)
    {
      g_auto (GValue) value = G_VALUE_INIT;

      if (is_kept (*field) && vips_image_get (original, *field, &value) == 0)
        vips_image_set (image, *field, &value);
    }

  /* Setting the EXIF block has unpacked all that is in it. */
  remove_fields (image, is_kept);
  vips_image_set_int (image, VIPS_META_ORIENTATION, 1);

  if (date == NULL)
    return;
  if (vips_image_get_typeof (image, CAPTURE_DATE) == 0)
    vips_image_set_string (image, CAPTURE_DATE, date);

  /* libvips writes no EXIF into a TIFF, nor in 8.14 into a PNG. */
  if (format->id == SB_FORMAT_TIFF || format->id == SB_FORMAT_PNG)
    add_date_to_xmp (image, date);
}

static int
draw_nothing (VipsRegion *out, void *sequence, void *a, void *b, gboolean *stop)
{
  vips_region_black (out);
  return 0;
}

/* libvips packs the fields only as it saves, so a JPEG is made of them. Its size is in the block
 * too, and so it has the size of a frame. */
GBytes *
sb_metadata_pack_exif (VipsImage *image)
{
  g_autofree void *jpeg = NULL;
  g_autoptr (SbImage) blank = vips_image_new ();
  g_autoptr (SbStream) source = NULL;
  g_autoptr (SbImage) saved = NULL;
  const void *exif;
  gsize length;

  if (vips_image_pipelinev (blank, VIPS_DEMAND_STYLE_ANY, image, NULL) != 0)
    return NULL;

  vips_image_init_fields (blank, MIN (image->Xsize, MAX_JPEG_SIDE),
                          MIN (vips_image_get_page_height (image), MAX_JPEG_SIDE), 1,
                          VIPS_FORMAT_UCHAR, VIPS_CODING_NONE, VIPS_INTERPRETATION_B_W, image->Xres,
                          image->Yres);
  if (vips_image_generate (blank, NULL, draw_nothing, NULL, NULL, NULL) ||
      vips_jpegsave_buffer (blank, &jpeg, &length, "Q", 1, NULL) ||
      (source = vips_source_new_from_memory (jpeg, length)) == NULL ||
      vips_jpegload_source (source, &saved, NULL) ||
      vips_image_get_blob (saved, VIPS_META_EXIF_NAME, &exif, &length))
    return NULL;
  return g_bytes_new (exif, length);
}

/* Reads "3" or "28/10", and moves @text past it. */
static double
read_number (char **text)
{
  double value = g_ascii_strtod (*text, text);

  return **text == '/' ? value / g_ascii_strtod (*text + 1, text) : value;
}

/* Degrees, minutes and seconds become signed degrees. */
static double
read_coordinate (VipsImage *image, const char *field, char *text)
{
  g_autofree char *side_field = g_strconcat (field, "Ref", NULL);
  g_autofree char *side = get_tag (image, side_field);
  double degrees = read_number (&text);

  degrees += read_number (&text) / 60;
  degrees += read_number (&text) / 3600;
  return side != NULL && (*side == 'S' || *side == 'W') ? -degrees : degrees;
}

static void
add_tag (GString *out, VipsImage *image, const char *field)
{
  const char *name = field + strlen ("exif-ifd0-");
  g_autofree char *value = get_tag (image, field);
  const char *described = "";
  char *end = value;
  double number;

  if (value == NULL || *value == '\0' || *name == '\0' || g_str_equal (name, "MakerNote"))
    return;

  vips_image_get_string (image, field, &described);
  number = read_number (&end);
  if (g_str_equal (field, GPS "Latitude") || g_str_equal (field, GPS "Longitude"))
    sb_json_add_double (out, name, read_coordinate (image, field, value));
  else if (*end == '\0' && isfinite (number) && strstr (described, ", 1 components, ") != NULL)
    sb_json_add_double (out, name, number);
  else
    sb_json_add_text (out, name, value, strlen (value));
}

void
sb_metadata_add_exif (GString *out, const char *key, VipsImage *image)
{
  g_auto (GStrv) fields = vips_image_get_fields (image);
  g_autofree char *date = get_capture_date (image);

  sb_json_open (out, key, '{');
  sb_json_add_string (out, "DateTimeOriginal", date);

  /* The directory ifd1 is about the thumbnail. */
  for (char **field = fields; *field != NULL; field++)
    if (g_str_has_prefix (*field, "exif-ifd") && !g_str_has_prefix (*field, "exif-ifd1-") &&
        !g_str_equal (*field, CAPTURE_DATE))
      add_tag (out, image, *field);
  sb_json_close (out, '}');
}
