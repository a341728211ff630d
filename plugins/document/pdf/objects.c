/* SPDX-License-Identifier: MIT */

#include "document/pdf/objects.h"

#include <libdeflate.h>
#include <math.h>

#define DEFLATE_LEVEL 6

qpdf_oh
sb_pdf_get (qpdf_data q, qpdf_oh object, const char *key)
{
  if (qpdf_oh_is_stream (q, object))
    object = qpdf_oh_get_dict (q, object);

  return qpdf_oh_is_dictionary (q, object) ? qpdf_oh_get_key (q, object, key)
                                           : qpdf_oh_new_null (q);
}

gboolean
sb_pdf_has (qpdf_data q, qpdf_oh object, const char *key)
{
  return !qpdf_oh_is_null (q, sb_pdf_get (q, object, key));
}

gboolean
sb_pdf_is (qpdf_data q, qpdf_oh object, const char *key, const char *name)
{
  return qpdf_oh_is_name_and_equals (q, sb_pdf_get (q, object, key), name);
}

GStrv
sb_pdf_keys (qpdf_data q, qpdf_oh dictionary)
{
  g_autoptr (GStrvBuilder) keys = g_strv_builder_new ();

  if (qpdf_oh_is_dictionary (q, dictionary))
    for (qpdf_oh_begin_dict_key_iter (q, dictionary); qpdf_oh_dict_more_keys (q);)
      g_strv_builder_add (keys, qpdf_oh_dict_next_key (q));

  return g_strv_builder_end (keys);
}

qpdf_oh
sb_pdf_inherit (qpdf_data q, qpdf_oh object, const char *key)
{
  for (int depth = 0; depth < SB_PDF_MAX_DEPTH && !sb_pdf_has (q, object, key) &&
                      sb_pdf_has (q, object, "/Parent");
       depth++)
    object = sb_pdf_get (q, object, "/Parent");

  return sb_pdf_get (q, object, key);
}

qpdf_oh
sb_pdf_ensure_dictionary (qpdf_data q, qpdf_oh dictionary, const char *key)
{
  if (!qpdf_oh_is_dictionary (q, sb_pdf_get (q, dictionary, key)))
    qpdf_oh_replace_key (q, dictionary, key, qpdf_oh_new_dictionary (q));

  return sb_pdf_get (q, dictionary, key);
}

qpdf_oh
sb_pdf_ensure_array (qpdf_data q, qpdf_oh dictionary, const char *key)
{
  if (!qpdf_oh_is_array (q, sb_pdf_get (q, dictionary, key)))
    qpdf_oh_replace_key (q, dictionary, key, qpdf_oh_new_array (q));

  return sb_pdf_get (q, dictionary, key);
}

void
sb_pdf_set (qpdf_data q, qpdf_oh dictionary, const char *key, const char *format, ...)
{
  g_autofree char *syntax = NULL;
  va_list args;

  va_start (args, format);
  syntax = g_strdup_vprintf (format, args);
  va_end (args);

  qpdf_oh_replace_key (q, dictionary, key, qpdf_oh_parse (q, syntax));
}

int
sb_pdf_length (qpdf_data q, qpdf_oh array)
{
  return qpdf_oh_is_array (q, array) ? qpdf_oh_get_array_n_items (q, array) : 0;
}

qpdf_oh
sb_pdf_item (qpdf_data q, qpdf_oh array, int index)
{
  return index < sb_pdf_length (q, array) ? qpdf_oh_get_array_item (q, array, index)
                                          : qpdf_oh_new_null (q);
}

double
sb_pdf_number (qpdf_data q, qpdf_oh number)
{
  double value = qpdf_oh_is_number (q, number) ? qpdf_oh_get_numeric_value (q, number) : 0;

  return CLAMP (value, -G_MAXINT, G_MAXINT);
}

int
sb_pdf_get_int (qpdf_data q, qpdf_oh object, const char *key)
{
  return (int) sb_pdf_number (q, sb_pdf_get (q, object, key));
}

SbPdfBox
sb_pdf_box (qpdf_data q, qpdf_oh rectangle)
{
  double n[4];

  for (int i = 0; i < 4; i++)
    n[i] = sb_pdf_number (q, sb_pdf_item (q, rectangle, i));

  return (SbPdfBox){ MIN (n[0], n[2]), MIN (n[1], n[3]), fabs (n[2] - n[0]), fabs (n[3] - n[1]) };
}

SbPdfBox
sb_pdf_page_box (qpdf_data q, qpdf_oh page)
{
  SbPdfBox media = sb_pdf_box (q, sb_pdf_inherit (q, page, "/MediaBox"));
  SbPdfBox crop = sb_pdf_box (q, sb_pdf_inherit (q, page, "/CropBox"));
  SbPdfBox both;

  /* Viewers assume Letter. */
  if (media.width == 0 || media.height == 0)
    media = (SbPdfBox){ 0, 0, 612, 792 };

  both.x = MAX (media.x, crop.x);
  both.y = MAX (media.y, crop.y);
  both.width = MIN (media.x + media.width, crop.x + crop.width) - both.x;
  both.height = MIN (media.y + media.height, crop.y + crop.height) - both.y;
  return both.width > 0 && both.height > 0 ? both : media;
}

char *
sb_pdf_text (qpdf_data q, qpdf_oh object)
{
  const char *name;
  char *text = NULL;

  if (qpdf_oh_is_string (q, object))
    return g_utf8_make_valid (qpdf_oh_get_utf8_value (q, object), -1);
  if (!qpdf_oh_is_name (q, object))
    return NULL;

  /* Japanese Acrobat writes names in its system's encoding. */
  name = qpdf_oh_get_name (q, object) + 1;
  if (!g_utf8_validate (name, -1, NULL))
    text = g_convert (name, -1, "UTF-8", "CP932", NULL, NULL, NULL);
  return text != NULL ? text : g_utf8_make_valid (name, -1);
}

gpointer
sb_pdf_id (qpdf_data q, qpdf_oh object)
{
  return GINT_TO_POINTER (qpdf_oh_get_object_id (q, object));
}

gboolean
sb_pdf_visit (qpdf_data q, GHashTable *seen, qpdf_oh object)
{
  return !qpdf_oh_is_indirect (q, object) || g_hash_table_add (seen, sb_pdf_id (q, object));
}

qpdf_oh
sb_pdf_copy (qpdf_data q, qpdf_data from, qpdf_oh object)
{
  if (!qpdf_oh_is_indirect (from, object))
    object = qpdf_make_indirect_object (from, object);

  return qpdf_oh_copy_foreign_object (q, from, object);
}

void
sb_pdf_set_data (qpdf_data q, qpdf_oh stream, gconstpointer data, gsize length, const char *filter)
{
  qpdf_oh_replace_stream_data (q, stream, data, length,
                               filter != NULL ? qpdf_oh_new_name (q, filter) : qpdf_oh_new_null (q),
                               qpdf_oh_new_null (q));
}

qpdf_oh
sb_pdf_new_stream (qpdf_data q, gconstpointer data, gsize length, const char *filter)
{
  qpdf_oh stream = qpdf_oh_new_stream (q);

  sb_pdf_set_data (q, stream, data, length, filter);
  return stream;
}

qpdf_oh
sb_pdf_new_deflated (qpdf_data q, gconstpointer data, gsize length)
{
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor (DEFLATE_LEVEL);
  gsize room = libdeflate_zlib_compress_bound (NULL, length);
  g_autofree guint8 *packed = g_malloc (room);

  if (compressor == NULL)
    g_error ("No memory is left for a compressor");

  length = libdeflate_zlib_compress (compressor, data, length, packed, room);
  libdeflate_free_compressor (compressor);
  return sb_pdf_new_stream (q, packed, length, "/FlateDecode");
}

static GBytes *
take_data (qpdf_data q, gboolean is_decoded, unsigned char *data, size_t length)
{
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, length);

  /* Asking for the error clears it. */
  return qpdf_get_error (q) == NULL && is_decoded ? g_steal_pointer (&bytes) : NULL;
}

GBytes *
sb_pdf_get_data (qpdf_data q, qpdf_oh stream, enum qpdf_stream_decode_level_e level)
{
  QPDF_BOOL is_decoded = FALSE;
  unsigned char *data = NULL;
  size_t length = 0;

  qpdf_oh_get_stream_data (q, stream, level, &is_decoded, &data, &length);
  return take_data (q, is_decoded, data, length);
}

GBytes *
sb_pdf_get_content (qpdf_data q, qpdf_oh page)
{
  unsigned char *data = NULL;
  size_t length = 0;

  qpdf_oh_get_page_content_data (q, page, &data, &length);
  return take_data (q, TRUE, data, length);
}
