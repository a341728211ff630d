/* SPDX-License-Identifier: MIT */

/* The sheets and cells of an ODS. */

#include <math.h>

#include "document/table/formats.h"
#include "document/table/number-format.h"
#include "document/table/ods.h"
#include "document/table/values.h"

#define MAX_ROWS (16 * SB_SHEET_MAX_ROWS) /* LibreOffice's "very large" sheets */

typedef struct
{
  SbOds ods;
  const SbSource *source;
  const SbNode *master_styles; /* or NULL */

  gboolean is_in_table;
  guint64 row;
  guint64 column;
  guint row_repeats;
  guint row_start;    /* in the sheet's cells */
  GByteArray *fonts;  /* the SbStyle of each column */
  GHashTable *padded; /* the columns that have numbers with leading zeros */
} Reader;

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

  return fabs (seconds) < 1e12
             ? sb_date_format_time (llround (seconds * (*text == '-' ? -1000 : 1000)))
             : NULL;
}

static char *
format_date (const char *value, const char *shown)
{
  char text[sizeof "2000-01-01T00:00:00.000"];
  SbMoment readings[2];

  g_strlcpy (text, value, sizeof text);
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
has_any (const char *text, const char *characters)
{
  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    if (g_utf8_strchr (characters, -1, g_utf8_get_char (p)) != NULL)
      return TRUE;

  return FALSE;
}

/* Whether @shown has more than digits and what separates them. A full column shows ###. */
static gboolean
has_meaning (const char *shown)
{
  for (const char *p = shown; *p != '\0'; p = g_utf8_next_char (p))
    if (!g_ascii_isdigit (*p) &&
        g_utf8_strchr (".,-+eE/#' \u00A0\u202F\u2019\u2212", -1, g_utf8_get_char (p)) == NULL)
      return TRUE;

  return FALSE;
}

/* Returns: (nullable): @number as it is shown, if that says more than the bare number. A
 * spreadsheet saves that text beside the value, but other programs may not. */
static char *
show_number (const SbNode *node, const char *shown, double number)
{
  const char *currency = sb_node_get (node, "currency");
  gboolean is_per_cent = sb_node_has (node, "value-type", "percentage");
  g_autoptr (SbNumberFormat) format = NULL;
  GString *text;

  /* #FMT is LibreOffice's sign that the number does not fit its format. The minus is for a format
   * in which only red tells a debit from a credit. */
  if (has_meaning (shown) && !g_str_equal (shown, "#FMT"))
    return sb_number_squeeze (g_strconcat (
        number < 0 && has_any (shown, "123456789") && !has_any (shown, "-\u2212(▲△▼▽") ? "-" : "",
        shown, NULL));
  if (!is_per_cent && currency == NULL)
    return NULL;

  text = g_string_new (NULL);
  format = sb_number_format_new (is_per_cent ? "General%" : "General");
  sb_number_format_render (format, number, text);
  if (!is_per_cent)
    g_string_append_printf (text, " %s", currency);
  return g_string_free (text, FALSE);
}

static gboolean
read_number (Reader *self, const SbNode *node, const char *type, const char *shown, SbCell *cell)
{
  gboolean is_boolean = g_str_equal (type, "boolean");
  const char *value = sb_node_get (node, is_boolean ? "boolean-value" : "value");
  g_autofree char *text = NULL;
  double number;

  if (value == NULL || g_str_equal (type, "error") || g_str_equal (type, "string"))
    return FALSE;

  number = is_boolean ? g_str_equal (value, "true") : g_ascii_strtod (value, NULL);
  if (!isfinite (number))
    return FALSE;
  if (is_padded (shown, number))
    {
      if (self->row_start > 0)
        g_hash_table_add (self->padded, GUINT_TO_POINTER (cell->column));
      return FALSE;
    }

  if (!is_boolean && self->ods.book->flags & SB_BOOK_AS_SHOWN)
    text = show_number (node, shown, number);
  cell->type = is_boolean ? SB_CELL_BOOLEAN : text != NULL ? SB_CELL_SHOWN : SB_CELL_NUMBER;
  if (text != NULL)
    cell->text = sb_book_keep (self->ods.book, text);
  else
    cell->number = number;
  return TRUE;
}

/* @shown is NULL for a cell without paragraphs. */
static void
read_value (Reader *self, const SbNode *node, const char *shown, SbCell *cell)
{
  const char *type = sb_node_get (node, "value-type");
  const char *date = sb_node_get (node, "date-value");
  const char *duration = sb_node_get (node, "time-value");
  g_autofree char *iso = NULL;
  const char *text;

  if (type != NULL && read_number (self, node, type, shown ?: "", cell))
    return;

  if (date != NULL)
    iso = format_date (date, shown ?: "");
  else if (duration != NULL)
    iso = format_duration (duration);

  text = iso ?: shown ?: sb_node_get (node, "string-value");
  cell->type = iso != NULL ? SB_CELL_DATE : SB_CELL_TEXT;
  cell->text = text != NULL ? sb_book_keep (self->ods.book, text) : "";
}

static guint
get_font (const Reader *self, const SbNode *node)
{
  const char *name =
      sb_node_get (node, "style-name") ?: sb_node_get (node->parent, "default-cell-style-name");

  if (name != NULL)
    return sb_ods_get_style (&self->ods, name)->style;
  return self->column < self->fonts->len ? self->fonts->data[self->column] : 0;
}

static void
add_formula (Reader *self, const SbNode *node, const char *shown, guint repeats)
{
  const char *text = sb_node_get (node, "formula");
  const char *value = sb_node_get (node, "value") ?: shown ?: sb_node_get (node, "string-value") ?: "";
  guint64 height = MAX (self->row_repeats, sb_ods_get_repeats (node, "number-matrix-rows-spanned"));
  guint64 width = MAX (repeats, sb_ods_get_repeats (node, "number-matrix-columns-spanned"));

  sb_book_add_formula (
      self->ods.book, self->ods.sheet,
      (SbFormula){ self->row, self->column, MIN (self->row + height, (guint64) MAX_ROWS) - 1,
                   MIN (self->column + width, SB_SHEET_MAX_COLUMNS) - 1, strchr (text, '=') ?: text,
                   shown != NULL || sb_node_get (node, "value-type") != NULL },
      value[strspn (value, "0.")] == '\0');
}

static gboolean
read_cell (Reader *self, const SbNode *node, guint repeats, GError **error)
{
  SbOds *ods = &self->ods;
  SbCell cell = { .row = self->row, .column = self->column };
  guint font = get_font (self, node);
  gboolean is_struck = (font & SB_STYLE_STRUCK) != 0, is_empty;
  gboolean has_formula = sb_node_get (node, "formula") != NULL;
  const char *shown = NULL;

  if (sb_ods_read_paragraphs (ods, node, font) > 0)
    shown = sb_runs_spell (ods->runs, 0, &is_struck);
  if (sb_runs_get_length (ods->runs) > SB_ODS_MAX_TEXT_BYTES)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "%s has a cell of over %d MB.", self->source->path,
                    SB_ODS_MAX_TEXT_BYTES >> 20);

  cell.is_struck = is_struck;
  read_value (self, node, shown, &cell);
  is_empty = cell.type == SB_CELL_TEXT && cell.text[0] == '\0';
  if (is_empty && !has_formula)
    return TRUE;
  if (self->column + repeats > SB_SHEET_MAX_COLUMNS ||
      self->row + self->row_repeats > (guint64) MAX_ROWS)
    return sb_source_fail (self->source, error,
                           "damaged: a cell of \"%s\" lies outside the sheet. Get it again.",
                           ods->sheet->name);

  if (has_formula)
    add_formula (self, node, shown, repeats);
  for (guint i = 0; !is_empty && i < repeats; i++, cell.column++)
    if (!sb_book_add_cell (ods->book, ods->sheet, cell, error))
      return FALSE;

  return TRUE;
}

static gboolean
end_row (Reader *self, GError **error)
{
  guint end = self->ods.sheet->cells->len;

  for (guint copy = 1; end > self->row_start && copy < self->row_repeats; copy++)
    for (guint i = self->row_start; i < end; i++)
      {
        SbCell cell = g_array_index (self->ods.sheet->cells, SbCell, i);

        cell.row += copy;
        if (!sb_book_add_cell (self->ods.book, self->ods.sheet, cell, error))
          return FALSE;
      }

  self->row += self->row_repeats;
  return TRUE;
}

/* Under the postal code 02134, 98101 is one too. */
static void
end_sheet (Reader *self)
{
  for (guint i = 0; i < self->ods.sheet->cells->len; i++)
    {
      SbCell *cell = &g_array_index (self->ods.sheet->cells, SbCell, i);

      if (cell->type == SB_CELL_NUMBER && cell->number >= 0 &&
          cell->number == floor (cell->number) &&
          g_hash_table_contains (self->padded, GUINT_TO_POINTER (cell->column)))
        {
          g_autofree char *digits = g_strdup_printf ("%.0f", cell->number);

          cell->type = SB_CELL_TEXT;
          cell->text = sb_book_keep (self->ods.book, digits);
        }
    }

  g_hash_table_remove_all (self->padded);
}

static void
read_extras (Reader *self, const SbNode *node)
{
  self->ods.row = MIN (self->row, (guint64) MAX_ROWS);
  self->ods.column = MIN (self->column, SB_SHEET_MAX_COLUMNS);
  if (self->ods.book->flags & SB_BOOK_AS_SHOWN)
    sb_ods_read_extras (&self->ods, node);
}

static gboolean
read_row (Reader *self, const SbNode *row, GError **error)
{
  self->column = 0;
  self->row_start = self->ods.sheet->cells->len;
  self->row_repeats = sb_ods_get_repeats (row, "number-rows-repeated");
  for (const SbNode *node = row->first; node != NULL; node = node->next)
    if (sb_node_is (node, "table-cell") || sb_node_is (node, "covered-table-cell"))
      {
        guint repeats = sb_ods_get_repeats (node, "number-columns-repeated");

        if (!read_cell (self, node, repeats, error))
          return FALSE;
        read_extras (self, node);
        self->column += repeats;
      }

  return end_row (self, error);
}

static void
read_column (Reader *self, const SbNode *node)
{
  guint8 font = sb_ods_get_style (&self->ods, sb_node_get (node, "default-cell-style-name"))->style;

  for (guint i = sb_ods_get_repeats (node, "number-columns-repeated");
       i > 0 && self->fonts->len < SB_SHEET_MAX_COLUMNS; i--)
    g_byte_array_append (self->fonts, &font, 1);
}

static void
start_sheet (Reader *self, const SbNode *table)
{
  SbOds *ods = &self->ods;
  const SbOdsStyle *style = sb_ods_get_style (ods, sb_node_get (table, "style-name"));
  const SbNode *page = sb_node_child (self->master_styles, "master-page");

  ods->sheet = sb_book_add_sheet (ods->book, sb_node_get (table, "name") ?: "", style->is_hidden);
  self->is_in_table = TRUE;
  self->row = self->column = 0;
  g_byte_array_set_size (self->fonts, 0);

  while (page != NULL && !sb_node_has (page, "name", style->master_page ?: "Default"))
    page = sb_node_twin (page);
  if (page != NULL && ods->book->flags & SB_BOOK_AS_SHOWN && ods->sheet != NULL)
    sb_ods_read_margins (ods, page);
}

static const SbNode *
find_table (const SbNode *node)
{
  while (node != NULL && !(sb_node_is (node, "table") && sb_node_is (node->parent, "spreadsheet")))
    node = node->parent;

  return node;
}

/* A table comes after its children, so the first of them starts the sheet. */
static gboolean
visit_content (const SbNode *node, gpointer user_data, GError **error)
{
  Reader *self = user_data;
  const SbNode *table = find_table (node);

  if (table == NULL && sb_node_is (node, "style"))
    sb_ods_add_style (&self->ods, node);
  for (const SbNode *name = sb_node_child (node, "named-expression"); name != NULL;
       name = sb_node_twin (name))
    g_string_append_printf (self->ods.book->definitions, "%s\n",
                            sb_node_get (name, "expression") ?: "");
  if (table != NULL && !self->is_in_table)
    start_sheet (self, table);

  self->is_in_table = table != NULL && node != table;
  if (table == NULL || self->ods.sheet == NULL)
    return TRUE;

  if (node == table)
    end_sheet (self);
  else if (sb_node_is (node, "table-column"))
    read_column (self, node);
  else if (sb_node_is (node, "shapes"))
    read_extras (self, node);
  return !sb_node_is (node, "table-row") || read_row (self, node, error);
}

/* The cells can do without these two parts, even if they are damaged. */
static void
read_styles_and_origin (Reader *self, SbNodes *nodes)
{
  const SbNode *root = sb_nodes_load (nodes, "styles.xml", NULL);
  const SbNode *style = sb_node_child (sb_node_child (root, "styles"), "style");
  g_autofree char *generator =
      sb_node_dup_text (sb_node_find (sb_nodes_load (nodes, "meta.xml", NULL), "generator"));

  for (; style != NULL; style = sb_node_twin (style))
    sb_ods_add_style (&self->ods, style);
  self->master_styles = sb_node_child (root, "master-styles");

  /* LibreOffice, OpenOffice and MicrosoftOffice. */
  self->ods.book->is_from_spreadsheet = strstr (generator, "Office") != NULL;
}

gboolean
sb_ods_read (const SbSource *source, SbBook *book, GError **error)
{
  static const char *const containers[] = { "automatic-styles",
                                            "body",
                                            "spreadsheet",
                                            "table",
                                            "table-rows",
                                            "table-header-rows",
                                            "table-row-group",
                                            "table-columns",
                                            "table-header-columns",
                                            "table-column-group",
                                            NULL };
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  g_autoptr (SbNodes) nodes = sb_nodes_new (source, package);
  g_autoptr (GHashTable) styles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) padded = g_hash_table_new (NULL, NULL);
  g_autoptr (GByteArray) fonts = g_byte_array_new ();
  g_autoptr (SbRuns) runs = sb_runs_new ();
  Reader self = {
    { book, .styles = styles, .runs = runs }, source, .fonts = fonts, .padded = padded
  };

  if (package == NULL)
    return FALSE;

  read_styles_and_origin (&self, nodes);
  return sb_nodes_stream (source, package, "content.xml", containers, visit_content, &self, error);
}
