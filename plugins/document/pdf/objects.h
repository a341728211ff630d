/* SPDX-License-Identifier: MIT */

/* qpdf's objects. A file may hold anything anywhere, so these readers are total: given an object
 * of another type, they return a null object, nothing, or 0. */

#pragma once

#include <glib.h>
#include <qpdf/qpdf-c.h>

/* Trees in a file can be cycles. No real one is this deep. */
#define SB_PDF_MAX_DEPTH 64

typedef struct
{
  double x, y, width, height;
} SbPdfBox;

/* Of a dictionary, or of a stream's. */
qpdf_oh sb_pdf_get (qpdf_data q, qpdf_oh object, const char *key);
gboolean sb_pdf_has (qpdf_data q, qpdf_oh object, const char *key);
gboolean sb_pdf_is (qpdf_data q, qpdf_oh object, const char *key, const char *name);
GStrv sb_pdf_keys (qpdf_data q, qpdf_oh dictionary);

/* Also looks in each /Parent. */
qpdf_oh sb_pdf_inherit (qpdf_data q, qpdf_oh object, const char *key);

/* The dictionary or array at @key, which is added if need be. */
qpdf_oh sb_pdf_ensure_dictionary (qpdf_data q, qpdf_oh dictionary, const char *key);
qpdf_oh sb_pdf_ensure_array (qpdf_data q, qpdf_oh dictionary, const char *key);

/* Sets @key to an object in PDF's syntax, which must hold no outside text. */
void sb_pdf_set (qpdf_data q, qpdf_oh dictionary, const char *key, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

int sb_pdf_length (qpdf_data q, qpdf_oh array);
qpdf_oh sb_pdf_item (qpdf_data q, qpdf_oh array, int index);
double sb_pdf_number (qpdf_data q, qpdf_oh number);
int sb_pdf_get_int (qpdf_data q, qpdf_oh object, const char *key);
SbPdfBox sb_pdf_box (qpdf_data q, qpdf_oh rectangle);

/* What a viewer shows of a page, before its /Rotate. */
SbPdfBox sb_pdf_page_box (qpdf_data q, qpdf_oh page);

/* A string, or a name without its slash, as UTF-8. NULL for anything else. */
char *sb_pdf_text (qpdf_data q, qpdf_oh object);

/* A key for a hash table: an indirect object's number, or NULL. */
gpointer sb_pdf_id (qpdf_data q, qpdf_oh object);

/* FALSE if the set @seen already has this indirect object. */
gboolean sb_pdf_visit (qpdf_data q, GHashTable *seen, qpdf_oh object);

/* Copies an object of @from into @q, once however often it is asked for. */
qpdf_oh sb_pdf_copy (qpdf_data q, qpdf_data from, qpdf_oh object);

/* @filter, such as "/DCTDecode", is how @data is already encoded, or NULL. */
void sb_pdf_set_data (qpdf_data q, qpdf_oh stream, gconstpointer data, gsize length,
                      const char *filter);
qpdf_oh sb_pdf_new_stream (qpdf_data q, gconstpointer data, gsize length, const char *filter);
qpdf_oh sb_pdf_new_deflated (qpdf_data q, gconstpointer data, gsize length);

/* These return NULL for data that cannot be decoded. */
GBytes *sb_pdf_get_data (qpdf_data q, qpdf_oh stream, enum qpdf_stream_decode_level_e level);
GBytes *sb_pdf_get_content (qpdf_data q, qpdf_oh page);
