/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "document/package.h"
#include "document/table/formats.h"
#include "document/table/values.h"

typedef struct
{
  const SbSource *source;
  SbBook *book;
  GPtrArray *relations;
  GHashTable *parts; /* of the wanted sheets */
  gboolean is_1904;
  gboolean is_stale; /* its writer asks for all formulas to be calculated */

  GPtrArray *strings;
  GHashTable *formats; /* by id */
  GPtrArray *styles;   /* the format of each */
  gboolean is_in_formats;
  gboolean is_in_styles;

  SbSheet *sheet;
  guint64 row; /* from 1, like the column */
  guint64 column;
  guint64 style;
  char type[16];
  GString *value;
  GString *formula;
  GString *target; /* where text goes, if anywhere */
  gboolean has_value;
  gboolean has_formula;
  gboolean is_phonetic;
  gboolean has_noted;
} Reader;

static guint64
get_count (xmlTextReader *xml, const char *name, guint64 fallback)
{
  g_autofree char *text = sb_xml_get_attribute (xml, name);

  return text != NULL ? g_ascii_strtoull (text, NULL, 10) : fallback;
}

static gboolean
get_flag (xmlTextReader *xml, const char *name)
{
  g_autofree char *text = sb_xml_get_attribute (xml, name);

  return g_strcmp0 (text, "1") == 0 || g_strcmp0 (text, "true") == 0;
}

static gboolean
add_sheet (Reader *self, xmlTextReader *xml, GError **error)
{
  g_autofree char *id = sb_xml_get_attribute (xml, "id");
  g_autofree char *name = sb_xml_get_attribute (xml, "name");
  g_autofree char *state = sb_xml_get_attribute (xml, "state");
  gboolean is_hidden = state != NULL && !g_str_equal (state, "visible");

  for (guint i = 0; name != NULL && i < self->relations->len; i++)
    {
      const SbRelation *relation = self->relations->pdata[i];
      SbSheet *sheet;

      if (g_strcmp0 (relation->id, id) != 0)
        continue;

      /* A sheet that is a chart has no cells. */
      if (g_str_equal (relation->type, "worksheet") &&
          (sheet = sb_book_add_sheet (self->book, name, is_hidden)) != NULL)
        g_hash_table_insert (self->parts, sheet, relation->part);
      return TRUE;
    }

  /* Old macro modules are listed with no part. */
  return is_hidden || sb_source_fail (self->source, error,
                                      "damaged: one of its sheets is missing. Get it again.");
}

static gboolean
visit_workbook (xmlTextReader *xml, gpointer user_data, GError **error)
{
  Reader *self = user_data;

  if (sb_xml_is_start (xml, "workbookPr"))
    self->is_1904 |= get_flag (xml, "date1904");
  else if (sb_xml_is_start (xml, "calcPr"))
    self->is_stale = get_flag (xml, "fullCalcOnLoad");

  return !sb_xml_is_start (xml, "sheet") || add_sheet (self, xml, error);
}

static gboolean
visit_styles (xmlTextReader *xml, gpointer user_data, GError **error)
{
  Reader *self = user_data;
  gboolean is_format = self->is_in_formats && sb_xml_is_start (xml, "numFmt");
  gboolean is_style = self->is_in_styles && sb_xml_is_start (xml, "xf");

  if (is_format || is_style)
    {
      guint id = get_count (xml, "numFmtId", 0);
      gpointer key = GUINT_TO_POINTER (id);
      g_autofree char *code = sb_xml_get_attribute (xml, "formatCode");

      if (!g_hash_table_contains (self->formats, key))
        g_hash_table_insert (self->formats, key, sb_xlsx_format_new (id, code));
      if (is_style)
        g_ptr_array_add (self->styles, g_hash_table_lookup (self->formats, key));
    }
  else if (xmlTextReaderDepth (xml) == 1)
    {
      self->is_in_formats = sb_xml_is_start (xml, "numFmts");
      self->is_in_styles = sb_xml_is_start (xml, "cellXfs");
    }

  return TRUE;
}

/* Gathers a cell's or a shared string's text, without the readings that Japanese Excel adds. */
static void
collect_text (Reader *self, xmlTextReader *xml)
{
  int type = xmlTextReaderNodeType (xml);
  const char *name = (const char *) xmlTextReaderConstLocalName (xml);
  gboolean is_open = type == XML_READER_TYPE_ELEMENT && xmlTextReaderIsEmptyElement (xml) != 1;

  if (type != XML_READER_TYPE_ELEMENT && type != XML_READER_TYPE_END_ELEMENT)
    {
      if (self->target != NULL && type != XML_READER_TYPE_COMMENT)
        g_string_append (self->target, (const char *) xmlTextReaderConstValue (xml) ?: "");
      return;
    }

  self->target = NULL;
  if (g_str_equal (name, "rPh"))
    self->is_phonetic = is_open;
  else if (g_str_equal (name, "v") || (g_str_equal (name, "t") && !self->is_phonetic))
    {
      self->target = is_open ? self->value : NULL;
      self->has_value = TRUE;
    }
  else if (g_str_equal (name, "f"))
    {
      self->target = is_open ? self->formula : NULL;
      self->has_formula = TRUE;
    }
}

/* Returns the character that _x000D_ and the like stand for, or 0. */
static gunichar
read_escape (const char *text)
{
  gboolean is_escape = text[0] == '_' && text[1] == 'x' &&
                       strspn (text + 2, SB_DIGITS "abcdefABCDEF") == 4 && text[6] == '_';

  return is_escape ? g_ascii_strtoull (text + 2, NULL, 16) : 0;
}

static const char *
keep_string (Reader *self)
{
  const gsize escape_length = strlen ("_x0000_");
  g_autoptr (GString) plain = NULL;

  if (strstr (self->value->str, "_x") == NULL && strchr (self->value->str, '\r') == NULL)
    return sb_book_keep (self->book, self->value->str);

  plain = g_string_new (NULL);
  for (const char *p = self->value->str; *p != '\0';)
    {
      gunichar c = read_escape (p);
      gunichar low = c >= 0xd800 && c < 0xdc00 ? read_escape (p + escape_length) : 0;
      gboolean is_pair = low >= 0xdc00 && low < 0xe000;

      if (is_pair)
        c = 0x10000 + ((c - 0xd800) << 10) + (low - 0xdc00);
      if (c == 0)
        g_string_append_c (plain, *p);
      else
        g_string_append_unichar (plain, g_unichar_validate (c) ? c : 0xfffd);
      p += c == 0 ? 1 : escape_length * (1 + is_pair);
    }

  g_string_replace (plain, "\r\n", "\n", 0);
  return sb_book_keep (self->book, g_strdelimit (plain->str, "\r", '\n'));
}

static gboolean
visit_strings (xmlTextReader *xml, gpointer user_data, GError **error)
{
  Reader *self = user_data;

  collect_text (self, xml);
  if (sb_xml_is_end (xml, "si"))
    {
      g_ptr_array_add (self->strings, (gpointer) keep_string (self));
      g_string_truncate (self->value, 0);
    }
  return TRUE;
}

static void
start_cell (Reader *self, xmlTextReader *xml)
{
  g_autofree char *place = sb_xml_get_attribute (xml, "r");
  g_autofree char *type = sb_xml_get_attribute (xml, "t");
  const char *p = place;

  self->column = place != NULL ? 0 : self->column + 1;
  for (; p != NULL && g_ascii_isalpha (*p) && self->column <= SB_SHEET_MAX_COLUMNS; p++)
    self->column = self->column * 26 + (g_ascii_toupper (*p) - 'A' + 1);
  if (p != NULL && *p != '\0')
    self->row = g_ascii_strtoull (p, NULL, 10);

  self->style = get_count (xml, "s", 0);
  g_strlcpy (self->type, type != NULL ? type : "n", sizeof self->type);
  g_string_truncate (self->value, 0);
  g_string_truncate (self->formula, 0);
  self->has_value = self->has_formula = FALSE;
}

static gboolean
loses_digits (const char *text, double number)
{
  return sb_number_is_digits (text) && strlen (text) > 15 &&
         (number >= 1e16 || (guint64) number != g_ascii_strtoull (text, NULL, 10));
}

static gboolean
read_number (Reader *self, SbCell *cell)
{
  const char *text = g_strstrip (self->value->str);
  char *end;
  double number = g_ascii_strtod (text, &end);
  g_autofree char *shown = NULL;
  SbCellType type = SB_CELL_TEXT;

  if (*end != '\0' || !isfinite (number))
    return FALSE;

  if (loses_digits (text, number))
    shown = g_strdup (text);
  else if (self->style < self->styles->len)
    shown = sb_xlsx_format_apply (self->styles->pdata[self->style], number, self->is_1904, &type);

  cell->type = shown != NULL ? type : SB_CELL_NUMBER;
  if (shown != NULL)
    cell->text = sb_book_keep (self->book, shown);
  else
    cell->number = number;
  return TRUE;
}

static void
read_iso_date (Reader *self, SbCell *cell)
{
  SbMoment readings[2];
  g_autofree char *iso = NULL;

  if (sb_date_parse (self->value->str, readings) == SB_READING_CERTAIN)
    {
      readings[0].is_utc = FALSE;
      readings[0].has_time = readings[0].ms != 0;
      iso = sb_date_format (&readings[0]);
    }
  cell->type = iso != NULL ? SB_CELL_DATE : SB_CELL_TEXT;
  cell->text = sb_book_keep (self->book, iso != NULL ? iso : self->value->str);
}

static gboolean
read_value (Reader *self, SbCell *cell)
{
  guint64 index;

  if (g_str_equal (self->type, "n"))
    return read_number (self, cell);

  if (g_str_equal (self->type, "s"))
    {
      if (!g_ascii_string_to_unsigned (g_strstrip (self->value->str), 10, 0, G_MAXUINT, &index,
                                       NULL) ||
          index >= self->strings->len)
        return FALSE;
      cell->text = self->strings->pdata[index];
    }
  else if (g_str_equal (self->type, "b"))
    {
      cell->type = SB_CELL_BOOLEAN;
      cell->number = strchr ("1tT", self->value->str[0]) != NULL;
    }
  else if (g_str_equal (self->type, "d"))
    read_iso_date (self, cell);
  else
    cell->text = keep_string (self);

  return TRUE;
}

static void
note_formula (Reader *self, const SbCell *cell, const char *problem)
{
  g_autofree char *name = self->has_noted ? NULL : sb_cell_name (cell);

  if (name != NULL)
    sb_book_note (self->book,
                  "Formulas such as that in %s of \"%s\" %s. To calculate them, the user can open "
                  "the file in a spreadsheet and save it.",
                  name, self->sheet->name, problem);
  self->has_noted = TRUE;
}

static gboolean
end_cell (Reader *self, GError **error)
{
  SbCell cell = { self->row - 1, self->column - 1, SB_CELL_TEXT };
  gboolean is_empty_string = self->has_value && g_str_equal (self->type, "str");

  if (self->value->len == 0 && (!self->has_formula || is_empty_string))
    return TRUE;
  if (self->row - 1 >= SB_SHEET_MAX_ROWS || self->column - 1 >= SB_SHEET_MAX_COLUMNS)
    return sb_source_fail (self->source, error,
                           "damaged: a cell of \"%s\" lies outside the sheet. Get it again.",
                           self->sheet->name);

  if (self->value->len == 0)
    {
      cell.text = sb_book_keep (self->book, g_string_prepend_c (self->formula, '=')->str);
      note_formula (self, &cell, "were saved without a value, and are given as text");
    }
  else if (!read_value (self, &cell))
    {
      g_autofree char *name = sb_cell_name (&cell);

      return sb_source_fail (self->source, error,
                             "damaged: the value of %s in \"%s\" cannot be read. Get it again.",
                             name, self->sheet->name);
    }
  else if (self->has_formula && self->is_stale && g_str_equal (self->value->str, "0"))
    note_formula (self, &cell, "may not have been calculated, and read as 0");

  return sb_book_add_cell (self->book, self->sheet, cell, error);
}

static gboolean
visit_sheet (xmlTextReader *xml, gpointer user_data, GError **error)
{
  Reader *self = user_data;

  if (sb_xml_is_start (xml, "c"))
    start_cell (self, xml);
  else if (sb_xml_is_start (xml, "row") && xmlTextReaderDepth (xml) == 2)
    {
      self->row = get_count (xml, "r", self->row + 1);
      self->column = 0;
    }
  else
    collect_text (self, xml);

  return !sb_xml_is_end (xml, "c") || end_cell (self, error);
}

static gboolean
walk_related (Reader *self, SbPackage *package, const char *type, SbNodeFunc visit, GError **error)
{
  const char *part = sb_relations_find_type (self->relations, type);

  return part == NULL || sb_package_walk (package, part, visit, self, error);
}

static gboolean
read_sheets (Reader *self, SbPackage *package, GError **error)
{
  for (guint i = 0; i < self->book->sheets->len; i++)
    {
      const char *part = g_hash_table_lookup (self->parts, self->book->sheets->pdata[i]);

      self->sheet = self->book->sheets->pdata[i];
      self->row = 0;
      if (part != NULL && !sb_package_walk (package, part, visit_sheet, self, error))
        return FALSE;
    }

  return TRUE;
}

static void
reader_clear (Reader *self)
{
  g_clear_pointer (&self->relations, g_ptr_array_unref);
  g_hash_table_unref (self->parts);
  g_ptr_array_unref (self->strings);
  g_hash_table_unref (self->formats);
  g_ptr_array_unref (self->styles);
  g_string_free (self->value, TRUE);
  g_string_free (self->formula, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

gboolean
sb_xlsx_read (const SbSource *source, SbBook *book, GError **error)
{
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  g_autoptr (GPtrArray) roots = NULL;
  const char *workbook;
  g_auto (Reader) self = {
    .source = source,
    .book = book,
    .parts = g_hash_table_new (NULL, NULL),
    .strings = g_ptr_array_new (),
    .formats = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .styles = g_ptr_array_new (),
    .value = g_string_new (NULL),
    .formula = g_string_new (NULL),
  };

  if (package == NULL || (roots = sb_package_list_relations (package, "", error)) == NULL)
    return FALSE;

  workbook = sb_relations_find_type (roots, "officeDocument") ?: "xl/workbook.xml";
  self.relations = sb_package_list_relations (package, workbook, error);
  return self.relations != NULL &&
         sb_package_walk (package, workbook, visit_workbook, &self, error) &&
         walk_related (&self, package, "styles", visit_styles, error) &&
         walk_related (&self, package, "sharedStrings", visit_strings, error) &&
         read_sheets (&self, package, error);
}
