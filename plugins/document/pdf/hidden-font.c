/* SPDX-License-Identifier: MIT */

#include "document/pdf/hidden-font.h"

#include <hb.h>

#define EM 1000
#define DESCENT ((int) (SB_HIDDEN_FONT_DESCENT * EM))
#define ASCENT (EM - DESCENT)

/* The most that a CMap may have in one list. */
#define MAX_MAPPINGS 100

/* The number of a glyph is also its width, in halves of an em. */
enum
{
  GLYPH_MISSING,
  GLYPH_NARROW,
  GLYPH_WIDE,
  N_GLYPHS,
};

/* A diagonal, which covers nothing. Without any outline, PDFium would take the text for empty. The
 * words are the number of contours, the bounds, the last point, the length of the hints, two bytes
 * of flags, and the steps in x and in y. */
#define OUTLINE(width) 1, 0, -DESCENT, width, ASCENT, 1, 0, 0x0101, 0, width, -DESCENT, EM
#define OUTLINE_WORDS 12

/* The TrueType tables that a PDF needs, as words of 16 bits. Those left out at the end are 0. */
static const struct
{
  const char *tag;
  gsize n_words;
  int words[27];
} tables[] = {
  { "head", 27, { 1, [6] = 0x5f0f, 0x3cf5, 3, EM, [19] = -DESCENT, EM, ASCENT, 0, 8, 2 } },
  { "hhea", 18, { 1, 0, ASCENT, -DESCENT, 0, EM, 0, 0, EM, 1, [17] = N_GLYPHS } },
  { "maxp", 16, { 1, 0, N_GLYPHS, 2, 1, 0, 0, 1 } },
  { "hmtx", 6, { 0, 0, EM / 2, 0, EM, 0 } },
  { "loca", 4, { 0, 0, OUTLINE_WORDS, 2 * OUTLINE_WORDS } },
  { "glyf", 24, { OUTLINE (EM / 2), OUTLINE (EM) } },
};

SbHiddenFont *
sb_hidden_font_new (qpdf_data q)
{
  SbHiddenFont *font = g_new (SbHiddenFont, 1);

  *font = (SbHiddenFont){ q, qpdf_make_indirect_object (q, qpdf_oh_new_dictionary (q)),
                          g_array_new (FALSE, FALSE, sizeof (gunichar)),
                          g_hash_table_new (NULL, NULL) };
  return font;
}

void
sb_hidden_font_free (SbHiddenFont *font)
{
  g_array_unref (font->characters);
  g_hash_table_unref (font->codes);
  g_free (font);
}

static int
get_glyph (gunichar character)
{
  return g_unichar_iswide (character) ? GLYPH_WIDE : GLYPH_NARROW;
}

double
sb_hidden_font_measure (const char *text)
{
  double ems = 0;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    ems += get_glyph (g_utf8_get_char (p)) / 2.0;
  return ems;
}

static guint
get_code (SbHiddenFont *font, gunichar character)
{
  gpointer key = GUINT_TO_POINTER (character);

  if (!g_hash_table_contains (font->codes, key))
    {
      g_array_append_val (font->characters, character);
      g_hash_table_insert (font->codes, key, GUINT_TO_POINTER (font->characters->len));
    }

  return GPOINTER_TO_UINT (g_hash_table_lookup (font->codes, key));
}

void
sb_hidden_font_encode (SbHiddenFont *font, const char *text, GString *out)
{
  g_string_append_c (out, '<');
  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    g_string_append_printf (out, "%04x", get_code (font, g_utf8_get_char (p)));
  g_string_append_c (out, '>');
}

static void
add_word (GString *out, int word)
{
  guint16 big = GUINT16_TO_BE ((guint16) word);

  g_string_append_len (out, (char *) &big, sizeof big);
}

static void
add_table (hb_face_t *builder, const char *tag, const int *words, gsize n_words)
{
  g_autoptr (GString) data = g_string_new (NULL);
  hb_blob_t *blob;

  for (gsize i = 0; i < n_words; i++)
    add_word (data, words[i]);
  blob = hb_blob_create (data->str, data->len, HB_MEMORY_MODE_DUPLICATE, NULL, NULL);
  hb_face_builder_add_table (builder, hb_tag_from_string (tag, -1), blob);
  hb_blob_destroy (blob);
}

static qpdf_oh
make_file (qpdf_data q)
{
  hb_face_t *builder = hb_face_builder_create ();
  hb_blob_t *blob;
  const char *data;
  guint length;
  qpdf_oh file;

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    add_table (builder, tables[i].tag, tables[i].words, tables[i].n_words);
  blob = hb_face_reference_blob (builder);
  data = hb_blob_get_data (blob, &length);
  file = sb_pdf_new_stream (q, data, length, NULL);
  sb_pdf_set (q, qpdf_oh_get_dict (q, file), "/Length1", "%u", length);

  hb_blob_destroy (blob);
  hb_face_destroy (builder);
  return file;
}

static qpdf_oh
make_descriptor (qpdf_data q)
{
  qpdf_oh descriptor = qpdf_oh_parse (q, "<< /Type /FontDescriptor /FontName /" SB_HIDDEN_FONT_NAME
                                         " /Flags 4 /ItalicAngle 0 /StemV 80 >>");

  sb_pdf_set (q, descriptor, "/FontBBox", "[0 %d %d %d]", -DESCENT, EM, ASCENT);
  sb_pdf_set (q, descriptor, "/Ascent", "%d", ASCENT);
  sb_pdf_set (q, descriptor, "/CapHeight", "%d", ASCENT);
  sb_pdf_set (q, descriptor, "/Descent", "%d", -DESCENT);
  qpdf_oh_replace_key (q, descriptor, "/FontFile2", make_file (q));
  return qpdf_make_indirect_object (q, descriptor);
}

static qpdf_oh
make_descendant (qpdf_data q, const GArray *characters)
{
  qpdf_oh font = qpdf_oh_parse (
      q, "<< /Type /Font /Subtype /CIDFontType2 /BaseFont /" SB_HIDDEN_FONT_NAME
         " /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>");
  g_autoptr (GString) glyphs = g_string_new (NULL);
  g_autoptr (GString) widths = g_string_new (NULL);

  add_word (glyphs, GLYPH_MISSING);
  for (guint i = 0; i < characters->len; i++)
    {
      int glyph = get_glyph (g_array_index (characters, gunichar, i));

      add_word (glyphs, glyph);
      g_string_append_printf (widths, "%d ", glyph * EM / 2);
    }

  sb_pdf_set (q, font, "/W", "[1 [%s]]", widths->str);
  qpdf_oh_replace_key (q, font, "/CIDToGIDMap", sb_pdf_new_deflated (q, glyphs->str, glyphs->len));
  qpdf_oh_replace_key (q, font, "/FontDescriptor", make_descriptor (q));
  return qpdf_make_indirect_object (q, font);
}

static void
add_mapping (GString *map, guint code, gunichar character)
{
  g_autofree gunichar2 *units = g_ucs4_to_utf16 (&character, 1, NULL, NULL, NULL);

  g_string_append_printf (map, "<%04x> <", code);
  for (const gunichar2 *unit = units; *unit != 0; unit++)
    g_string_append_printf (map, "%04x", *unit);
  g_string_append (map, ">\n");
}

static qpdf_oh
make_unicode_map (qpdf_data q, const GArray *characters)
{
  g_autoptr (GString) map =
      g_string_new ("/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
                    "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
                    "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
                    "1 begincodespacerange <0000> <ffff> endcodespacerange\n");

  for (guint i = 0; i < characters->len;)
    {
      guint end = MIN (i + MAX_MAPPINGS, characters->len);

      g_string_append_printf (map, "%u beginbfchar\n", end - i);
      for (; i < end; i++)
        add_mapping (map, i + 1, g_array_index (characters, gunichar, i));
      g_string_append (map, "endbfchar\n");
    }

  g_string_append (map, "endcmap CMapName currentdict /CMap defineresource pop end end\n");
  return sb_pdf_new_deflated (q, map->str, map->len);
}

void
sb_hidden_font_finish (SbHiddenFont *font)
{
  qpdf_data q = font->q;

  sb_pdf_set (q, font->object, "/Type", "/Font");
  sb_pdf_set (q, font->object, "/Subtype", "/Type0");
  sb_pdf_set (q, font->object, "/BaseFont", "/" SB_HIDDEN_FONT_NAME);
  sb_pdf_set (q, font->object, "/Encoding", "/Identity-H");
  qpdf_oh_replace_key (q, font->object, "/ToUnicode", make_unicode_map (q, font->characters));
  qpdf_oh_append_item (q, sb_pdf_ensure_array (q, font->object, "/DescendantFonts"),
                       make_descendant (q, font->characters));
}
