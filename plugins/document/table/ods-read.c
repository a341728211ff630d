/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "document/package.h"
#include "document/table/formats.h"
#include "document/table/values.h"

/* Under document-content, body and spreadsheet. A deeper table is part of a drawing. */
#define SHEET_DEPTH 3
#define MAX_ROWS (16 * SB_SHEET_MAX_ROWS) /* LibreOffice's "very large" sheets */
#define MAX_CELL_BYTES (16 << 20)

typedef struct
{
  const SbSource *source;
  SbBook *book;
  GHashTable *hidden_styles;
  char *style;

  SbSheet *sheet;
  guint64 row;
  guint64 column;
  guint row_repeats;
  guint row_start;    /* in the sheet's cells */
  GHashTable *padded; /* the columns that have numbers with leading zeros */
  gboolean has_noted;

  int cell_depth;    /* 0 outside a cell */
  int skipped_depth; /* of an element whose text is not the cell's, or 0 */
  guint paragraphs;
  GString *text;
} Reader;

static guint
get_repeats (xmlTextReader *xml, const char *name)
{
  g_autofree char *text = sb_xml_get_attribute (xml, name);
  guint64 count = text != NULL ? g_ascii_strtoull (text, NULL, 10) : 1;

  return CLAMP (count, 1, G_MAXINT);
}

/* Such as PT36H05M00S. */
static char *
format_duration (const char *text)
{
  double seconds = 0;
  char *unit;

  for (const char *p = text; *(p += strspn (p, "-PT")) != '\0'; p = unit + 1)
    {
      double count = g_ascii_strtod (p, &unit);

      if (unit == p || *unit == '\0')
        return NULL;
      seconds += count * (*unit == 'D' ? 86400 : *unit == 'H' ? 3600 : *unit == 'M' ? 60 : 1);
    }

  return seconds < 1e12 ? sb_date_format_time (llround (seconds * (*text == '-' ? -1000 : 1000)))
                        : NULL;
}

static char *
format_date (char *text, const char *shown)
{
  SbMoment readings[2];

  text[MIN (strlen (text), strlen ("2000-01-01T00:00:00.000"))] = '\0';
  if (sb_date_parse (text, readings) != SB_READING_CERTAIN)
    return NULL;

  readings[0].has_time = readings[0].ms != 0 || strchr (shown, ':') != NULL;
  readings[0].is_utc |= readings[0].has_time && g_str_has_suffix (shown, "UTC");
  return sb_date_format (&readings[0]);
}

/* Whether a number is shown as a code, such as 00123 or 150-0001. */
static gboolean
is_padded (const char *shown, double number)
{
  return g_ascii_isdigit (shown[0]) && shown[strspn (shown, SB_DIGITS "-")] == '\0' &&
         number >= 0 && number == floor (number) &&
         ((shown[0] == '0' && shown[1] != '\0') || strchr (shown, '-') != NULL);
}

static gboolean
read_number (Reader *self, xmlTextReader *xml, const char *type, SbCell *cell)
{
  gboolean is_boolean = g_str_equal (type, "boolean");
  g_autofree char *value = sb_xml_get_attribute (xml, is_boolean ? "boolean-value" : "value");
  double number;

  if (value == NULL || g_str_equal (type, "error") || g_str_equal (type, "string"))
    return FALSE;

  number = is_boolean ? g_str_equal (value, "true") : g_ascii_strtod (value, NULL);
  if (is_padded (self->text->str, number))
    {
      if (self->row_start > 0)
        g_hash_table_add (self->padded, GUINT_TO_POINTER (cell->column));
      return FALSE;
    }

  cell->type = is_boolean ? SB_CELL_BOOLEAN : SB_CELL_NUMBER;
  cell->number = number;
  return isfinite (number);
}

static char *
read_formula (Reader *self, xmlTextReader *xml, const SbCell *cell)
{
  g_autofree char *formula = sb_xml_get_attribute (xml, "formula");
  g_autofree char *name = formula != NULL && !self->has_noted ? sb_cell_name (cell) : NULL;

  if (name != NULL)
    sb_book_note (self->book,
                  "Formulas such as that in %s of \"%s\" were saved without a value, and are given "
                  "as text.",
                  name, self->sheet->name);
  self->has_noted |= name != NULL;
  return formula != NULL ? g_strdup (strchr (formula, '=') ?: formula) : NULL;
}

/* At the end of an element, its attributes are still there. */
static void
read_cell (Reader *self, xmlTextReader *xml, SbCell *cell)
{
  g_autofree char *type = sb_xml_get_attribute (xml, "value-type");
  g_autofree char *date = sb_xml_get_attribute (xml, "date-value");
  g_autofree char *duration = sb_xml_get_attribute (xml, "time-value");
  g_autofree char *text = NULL;

  if (type != NULL && read_number (self, xml, type, cell))
    return;

  if (date != NULL)
    text = format_date (date, self->text->str);
  else if (duration != NULL)
    text = format_duration (duration);
  cell->type = text != NULL ? SB_CELL_DATE : SB_CELL_TEXT;

  if (text == NULL && self->paragraphs == 0)
    text =
        type != NULL ? sb_xml_get_attribute (xml, "string-value") : read_formula (self, xml, cell);
  cell->text = sb_book_keep (self->book, text != NULL ? text : self->text->str);
}

static gboolean
fail_outside (const Reader *self, GError **error)
{
  return sb_source_fail (self->source, error,
                         "damaged: a cell of \"%s\" lies outside the sheet. Get it again.",
                         self->sheet->name);
}

static gboolean
end_cell (Reader *self, xmlTextReader *xml, GError **error)
{
  guint repeats = get_repeats (xml, "number-columns-repeated");
  SbCell cell = { self->row, self->column };

  read_cell (self, xml, &cell);
  self->cell_depth = 0;
  self->column += repeats;
  if (cell.type == SB_CELL_TEXT && cell.text[0] == '\0')
    return TRUE;
  if (self->column > SB_SHEET_MAX_COLUMNS || self->row + self->row_repeats > (guint64) MAX_ROWS)
    return fail_outside (self, error);

  for (; cell.column < self->column; cell.column++)
    if (!sb_book_add_cell (self->book, self->sheet, cell, error))
      return FALSE;

  return TRUE;
}

static gboolean
end_row (Reader *self, GError **error)
{
  guint end = self->sheet->cells->len;

  for (guint copy = 1; end > self->row_start && copy < self->row_repeats; copy++)
    for (guint i = self->row_start; i < end; i++)
      {
        SbCell cell = g_array_index (self->sheet->cells, SbCell, i);

        cell.row += copy;
        if (!sb_book_add_cell (self->book, self->sheet, cell, error))
          return FALSE;
      }

  self->row += self->row_repeats;
  return TRUE;
}

/* Under the postal code 02134, 98101 is one too. */
static void
end_sheet (Reader *self)
{
  for (guint i = 0; i < self->sheet->cells->len; i++)
    {
      SbCell *cell = &g_array_index (self->sheet->cells, SbCell, i);

      if (cell->type == SB_CELL_NUMBER && cell->number >= 0 &&
          cell->number == floor (cell->number) &&
          g_hash_table_contains (self->padded, GUINT_TO_POINTER (cell->column)))
        {
          g_string_printf (self->text, "%.0f", cell->number);
          cell->type = SB_CELL_TEXT;
          cell->text = sb_book_keep (self->book, self->text->str);
        }
    }

  g_hash_table_remove_all (self->padded);
  self->sheet = NULL;
}

static void
start_in_cell (Reader *self, xmlTextReader *xml, int depth)
{
  gboolean is_child = depth == self->cell_depth + 1;

  if (is_child && (sb_xml_is_start (xml, "p") || sb_xml_is_start (xml, "h")))
    g_string_append (self->text, self->paragraphs++ > 0 ? "\n" : "");
  else if (is_child || sb_xml_is_start (xml, "ruby-text") || sb_xml_is_start (xml, "annotation"))
    self->skipped_depth = xmlTextReaderIsEmptyElement (xml) == 1 ? 0 : depth;
  else if (sb_xml_is_start (xml, "tab"))
    g_string_append_c (self->text, '\t');
  else if (sb_xml_is_start (xml, "line-break"))
    g_string_append_c (self->text, '\n');
  else if (sb_xml_is_start (xml, "s"))
    for (guint i = get_repeats (xml, "c"); i > 0 && self->text->len <= MAX_CELL_BYTES; i--)
      g_string_append_c (self->text, ' ');
}

static gboolean
visit_cell (Reader *self, xmlTextReader *xml, GError **error)
{
  int depth = xmlTextReaderDepth (xml);
  int type = xmlTextReaderNodeType (xml);

  if (depth == self->cell_depth)
    return end_cell (self, xml, error);

  if (self->skipped_depth != 0)
    self->skipped_depth = depth == self->skipped_depth ? 0 : self->skipped_depth;
  else if (type == XML_READER_TYPE_ELEMENT)
    start_in_cell (self, xml, depth);
  else if (depth > self->cell_depth + 1 && type != XML_READER_TYPE_COMMENT)
    g_string_append (self->text, (const char *) xmlTextReaderConstValue (xml) ?: "");

  return self->text->len <= MAX_CELL_BYTES ||
         sb_fail (error, SB_ERROR_TOO_LARGE, "%s has a cell of over %d MB.", self->source->path,
                  MAX_CELL_BYTES >> 20);
}

static gboolean
visit_sheet (Reader *self, xmlTextReader *xml, GError **error)
{
  if (self->skipped_depth != 0 || sb_xml_is_start (xml, "shapes"))
    {
      if (xmlTextReaderDepth (xml) == SHEET_DEPTH + 1)
        self->skipped_depth = sb_xml_is_end (xml, "shapes") ? 0 : SHEET_DEPTH + 1;
    }
  else if (sb_xml_is_start (xml, "table-cell") || sb_xml_is_start (xml, "covered-table-cell"))
    {
      self->cell_depth = xmlTextReaderDepth (xml);
      self->paragraphs = 0;
      g_string_truncate (self->text, 0);
      return xmlTextReaderIsEmptyElement (xml) != 1 || end_cell (self, xml, error);
    }
  else if (sb_xml_is_start (xml, "table-row"))
    {
      self->column = 0;
      self->row_start = self->sheet->cells->len;
      self->row_repeats = get_repeats (xml, "number-rows-repeated");
    }
  else if (xmlTextReaderDepth (xml) == SHEET_DEPTH)
    end_sheet (self);

  return self->sheet == NULL || self->skipped_depth != 0 || !sb_xml_is_end (xml, "table-row") ||
         end_row (self, error);
}

static void
start_sheet (Reader *self, xmlTextReader *xml)
{
  g_autofree char *name = sb_xml_get_attribute (xml, "name");
  g_autofree char *style = sb_xml_get_attribute (xml, "style-name");
  SbSheet *sheet = sb_book_add_sheet (
      self->book, name ?: "", style != NULL && g_hash_table_contains (self->hidden_styles, style));

  self->sheet = xmlTextReaderIsEmptyElement (xml) == 1 ? NULL : sheet;
  self->row = 0;
}

static gboolean
visit_content (xmlTextReader *xml, gpointer user_data, GError **error)
{
  Reader *self = user_data;

  if (self->cell_depth != 0)
    return visit_cell (self, xml, error);
  if (self->sheet != NULL)
    return visit_sheet (self, xml, error);

  if (sb_xml_is_start (xml, "table") && xmlTextReaderDepth (xml) == SHEET_DEPTH)
    start_sheet (self, xml);
  else if (sb_xml_is_start (xml, "style"))
    {
      g_free (self->style);
      self->style = sb_xml_get_attribute (xml, "name");
    }
  else if (sb_xml_is_start (xml, "table-properties") && self->style != NULL)
    {
      g_autofree char *display = sb_xml_get_attribute (xml, "display");

      if (g_strcmp0 (display, "false") == 0)
        g_hash_table_add (self->hidden_styles, g_steal_pointer (&self->style));
    }

  return TRUE;
}

gboolean
sb_ods_read (const SbSource *source, SbBook *book, GError **error)
{
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  g_autoptr (GHashTable) hidden = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) padded = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  Reader self = { source, book, hidden, .padded = padded, .text = text };
  gboolean is_read =
      package != NULL && sb_package_walk (package, "content.xml", visit_content, &self, error);

  g_free (self.style);
  return is_read;
}
