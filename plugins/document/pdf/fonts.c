/* SPDX-License-Identifier: MIT */

/* For some sets of glyphs, cairo gives up on finding which of a CFF font's subroutines they call,
 * and embeds them all: 700 KB for each weight of Noto Sans CJK. HarfBuzz takes them out again. */

#include "document/pdf/fonts.h"

#include <hb-subset.h>

#include "base/bounds.h"
#include "document/pdf/file.h"

#define LARGE_BYTES (512 * SB_KIB)
#define CFF HB_TAG ('C', 'F', 'F', ' ')

G_DEFINE_AUTOPTR_CLEANUP_FUNC (hb_blob_t, hb_blob_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (hb_face_t, hb_face_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (hb_subset_input_t, hb_subset_input_destroy)

static void
add_table (hb_face_t *builder, hb_tag_t tag, gconstpointer data, gsize length)
{
  g_autoptr (hb_blob_t) blob = hb_blob_create (data, length, HB_MEMORY_MODE_DUPLICATE, NULL, NULL);

  hb_face_builder_add_table (builder, tag, blob);
}

/* A PDF has the bare table, and HarfBuzz reads only whole fonts. */
static hb_face_t *
wrap (GBytes *cff, guint n_glyphs)
{
  const guint8 maxp[] = { 0, 0, 0x50, 0, n_glyphs >> 8, n_glyphs & 0xff };
  g_autoptr (hb_face_t) builder = hb_face_builder_create ();
  g_autoptr (hb_blob_t) whole = NULL;

  add_table (builder, CFF, g_bytes_get_data (cff, NULL), g_bytes_get_size (cff));
  add_table (builder, HB_TAG ('m', 'a', 'x', 'p'), maxp, sizeof maxp);
  whole = hb_face_reference_blob (builder);
  return hb_face_create (whole, 0);
}

/* Every glyph stays, and so keeps its number. The result is empty after a failure. */
static hb_blob_t *
trim_table (GBytes *cff, guint n_glyphs)
{
  g_autoptr (hb_subset_input_t) input = hb_subset_input_create_or_fail ();
  g_autoptr (hb_face_t) face = wrap (cff, n_glyphs);
  g_autoptr (hb_face_t) trimmed = NULL;

  if (input == NULL)
    return hb_blob_get_empty ();

  hb_set_add_range (hb_subset_input_glyph_set (input), 0, n_glyphs - 1);
  trimmed = hb_subset_or_fail (face, input);
  return trimmed != NULL ? hb_face_reference_table (trimmed, CFF) : hb_blob_get_empty ();
}

static gboolean
trim_font (qpdf_data q, qpdf_oh font)
{
  qpdf_oh file = sb_pdf_get (q, sb_pdf_get (q, font, "/FontDescriptor"), "/FontFile3");

  /* Cairo lists the widths of all glyphs in one run. */
  int n_glyphs = sb_pdf_length (q, sb_pdf_item (q, sb_pdf_get (q, font, "/W"), 1));
  g_autoptr (hb_blob_t) trimmed = NULL;
  g_autoptr (GBytes) cff = NULL;
  const char *data;
  guint length;

  if (n_glyphs == 0 || (gsize) sb_pdf_get_int (q, file, "/Length") < LARGE_BYTES ||
      (cff = sb_pdf_get_data (q, file, qpdf_dl_generalized)) == NULL)
    return FALSE;

  trimmed = trim_table (cff, n_glyphs);
  data = hb_blob_get_data (trimmed, &length);
  if (length > 0)
    sb_pdf_set_data (q, file, data, length, NULL);
  return length > 0;
}

/* Cairo's pages all have their fonts in /Resources, and none is inherited. */
static gboolean
trim_page (qpdf_data q, qpdf_oh page, GHashTable *seen)
{
  qpdf_oh fonts = sb_pdf_get (q, sb_pdf_get (q, page, "/Resources"), "/Font");
  g_auto (GStrv) names = sb_pdf_keys (q, fonts);
  gboolean has_changed = FALSE;

  for (char **name = names; *name != NULL; name++)
    {
      qpdf_oh font = sb_pdf_get (q, fonts, *name);

      if (sb_pdf_visit (q, seen, font))
        has_changed |= trim_font (q, sb_pdf_item (q, sb_pdf_get (q, font, "/DescendantFonts"), 0));
    }

  return has_changed;
}

GBytes *
sb_pdf_trim_fonts (const SbSource *source, GBytes *drawn)
{
  SbSource made = { source->job, source->path, -1, drawn, SB_FORMAT_PDF };
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (SbPdf) pdf = NULL;
  gboolean has_changed = FALSE;
  const guint8 *data;
  gsize length;

  if (g_bytes_get_size (drawn) < LARGE_BYTES || (pdf = sb_pdf_open (&made, NULL, NULL)) == NULL)
    return NULL;

  for (guint i = 0; i < pdf->n_pages; i++)
    has_changed |= trim_page (pdf->q, qpdf_get_page_n (pdf->q, i), seen);

  data = has_changed && !pdf->is_repaired ? sb_pdf_write (pdf, &length, NULL) : NULL;
  return data != NULL ? g_bytes_new (data, length) : NULL;
}
