/* SPDX-License-Identifier: MIT */

/* The cells of an XLSX's sheet. */

#include "document/table/date-format.h"
#include "document/table/formats.h"
#include "document/table/values.h"
#include "document/table/xlsx.h"

typedef struct
{
  SbXlsx *xlsx;
  SbSheet *sheet;
  SbXlsxExtras *extras;
  GHashTable *shared; /* the id of a formula that cells share → its number in the sheet, from 1 */
  GString *formula;
  gboolean has_display;
  guint64 row; /* from 1, like the column */
  guint64 column;

  /* Of the cell that is being read. */
  const char *type;
  SbXlsxStyle style;
} Reader;

/* Takes @text, which may be NULL. */
static void
keep_display (Reader *self, const SbCell *cell, char *text)
{
  if (text != NULL)
    sb_sheet_set_display (self->sheet, cell, sb_book_keep (self->xlsx->book, text));
  g_free (text);
}

static gboolean
loses_digits (const char *text, double number)
{
  return strlen (text) > 15 && sb_number_is_digits (text) &&
         (number >= 1e16 || (guint64) number != g_ascii_strtoull (text, NULL, 10));
}

static gboolean
is_only_spaces (const char *text)
{
  return text[strspn (text, " \t\r\n")] == '\0';
}

static gboolean
read_number (Reader *self, const char *text, SbCell *cell)
{
  const SbXlsxFormat *format = self->style.format;
  double number;
  g_autofree char *shown = NULL;
  SbCellType type = SB_CELL_TEXT;

  if (!sb_number_parse_stored (text, &number))
    return FALSE;

  if (loses_digits (text, number))
    shown = g_strdup (text);
  else if (format != NULL)
    shown = sb_xlsx_format_apply (format, number, self->xlsx->is_1904, &type);
  if (shown == NULL && format != NULL && self->xlsx->book->flags & SB_BOOK_AS_SHOWN)
    {
      shown = sb_xlsx_format_show (format, number);
      type = SB_CELL_SHOWN;
    }

  if (self->has_display)
    keep_display (
        self, cell,
        sb_xlsx_format_display (format ?: self->xlsx->general, number, self->xlsx->is_1904));
  cell->type = shown != NULL ? type : SB_CELL_NUMBER;
  if (shown != NULL)
    cell->text = sb_book_keep (self->xlsx->book, shown);
  else
    cell->number = number;
  return TRUE;
}

static void
read_iso_date (Reader *self, const char *text, SbCell *cell)
{
  SbMoment readings[2];
  g_autofree char *iso = NULL;

  if (sb_date_parse (text, readings) == SB_READING_CERTAIN)
    {
      readings[0].is_utc = FALSE;
      readings[0].has_time = readings[0].ms != 0;
      iso = sb_date_format (&readings[0]);
      if (self->has_display && self->style.format != NULL &&
          sb_xlsx_format_is_date (self->style.format))
        keep_display (self, cell,
                      sb_xlsx_format_display (self->style.format,
                                              readings[0].day + (double) readings[0].ms / SB_DAY_MS,
                                              FALSE));
    }
  cell->type = iso != NULL ? SB_CELL_DATE : SB_CELL_TEXT;
  cell->text = sb_book_keep (self->xlsx->book, iso ?: text);
}

static const char *
spell_runs (const Reader *self, SbRuns *runs, SbCell *cell)
{
  gboolean is_struck;
  const char *text = sb_runs_spell (runs, self->style.font, &is_struck);

  cell->is_struck = is_struck;
  return text;
}

static gboolean
read_shared_string (Reader *self, const char *text, SbCell *cell)
{
  const SbXlsxString *string;
  char *end;
  guint64 index = g_ascii_strtoull (text, &end, 10);

  if (end == text || !is_only_spaces (end) || index >= self->xlsx->strings->len)
    return FALSE;

  string = &g_array_index (self->xlsx->strings, SbXlsxString, index);
  cell->text = string->text
                   ?: g_string_chunk_insert_const (self->xlsx->book->strings,
                                                   spell_runs (self, string->runs, cell));
  return TRUE;
}

/* Of a cell that has both a <v> and an <is>, the type tells which counts. */
static gboolean
read_value (Reader *self, const SbNode *value, const SbNode *string, SbCell *cell)
{
  SbXlsx *xlsx = self->xlsx;
  const char *text = sb_xlsx_get_content (value, xlsx->scratch);

  if (string != NULL && (*text == '\0' || g_str_equal (self->type, "inlineStr")))
    sb_xlsx_read_runs (xlsx->runs, string, xlsx->scratch);
  else if (g_str_equal (self->type, "n"))
    return read_number (self, text, cell);
  else if (g_str_equal (self->type, "s"))
    return read_shared_string (self, text, cell);
  else if (g_str_equal (self->type, "b"))
    {
      cell->type = SB_CELL_BOOLEAN;
      cell->number = strchr ("1tT", text[0]) != NULL;
      return TRUE;
    }
  else if (g_str_equal (self->type, "d"))
    {
      read_iso_date (self, text, cell);
      return TRUE;
    }
  else
    {
      sb_runs_clear (xlsx->runs);
      sb_xlsx_add_text (xlsx->runs, value, SB_RUN_INHERITS, xlsx->scratch);
    }

  cell->text = sb_book_keep (xlsx->book, spell_runs (self, xlsx->runs, cell));
  return TRUE;
}

/* Of the cells that a formula was filled into, only the first has its text. */
static guint
find_model (Reader *self, const SbNode *node, const char *text)
{
  const char *id = sb_node_has (node, "t", "shared") ? sb_node_get (node, "si") : NULL;

  if (id != NULL && *text != '\0')
    g_hash_table_insert (self->shared, g_strdup (id),
                         GUINT_TO_POINTER (self->sheet->formulas->len + 1));
  return id != NULL && *text == '\0' ? GPOINTER_TO_UINT (g_hash_table_lookup (self->shared, id))
                                     : 0;
}

static const char *
spell_formula (Reader *self, const char *text, guint model)
{
  g_string_assign (self->formula, "=");
  if (model > 0)
    {
      const SbFormula *first = &g_array_index (self->sheet->formulas, SbFormula, model - 1);
      g_autofree char *name =
          sb_cell_name (&(SbCell){ .row = first->row, .column = first->column });

      g_string_append_printf (self->formula, "(filled from %s)", name);
    }
  return g_string_append (self->formula, text)->str;
}

static void
add_formula (Reader *self, const SbNode *node, const SbCell *cell, gboolean has_value,
             gboolean is_blank)
{
  const char *range = sb_node_has (node, "t", "shared") ? NULL : sb_node_get (node, "ref");
  const char *corner = range != NULL ? strchr (range, ':') : NULL;
  const char *text = sb_xlsx_get_content (node, self->xlsx->scratch);
  guint model = find_model (self, node, text);
  guint64 bottom = self->row, right = self->column;

  if (corner != NULL)
    sb_xlsx_parse_place (corner + 1, &bottom, &right);
  sb_book_add_formula (self->xlsx->book, self->sheet,
                       (SbFormula){ cell->row, cell->column,
                                    CLAMP (bottom, self->row, SB_SHEET_MAX_ROWS) - 1,
                                    CLAMP (right, self->column, SB_SHEET_MAX_COLUMNS) - 1,
                                    spell_formula (self, text, model), has_value, model,
                                    .is_array = sb_node_has (node, "t", "array") },
                       is_blank);
}

static SbCell
start_cell (Reader *self, const SbNode *node)
{
  const char *place = sb_node_get (node, "r");
  guint64 style = g_ascii_strtoull (sb_node_get (node, "s") ?: "0", NULL, 10);

  self->column++;
  if (place != NULL)
    sb_xlsx_parse_place (place, &self->row, &self->column);
  self->type = sb_node_get (node, "t") ?: "n";
  self->style = style < self->xlsx->styles->len
                    ? g_array_index (self->xlsx->styles, SbXlsxStyle, style)
                    : (SbXlsxStyle){ NULL };
  return (SbCell){ .row = self->row - 1,
                   .column = self->column - 1,
                   .type = SB_CELL_TEXT,
                   .is_struck = (self->style.font & SB_STYLE_STRUCK) != 0,
                   .text = "" };
}

static gboolean
fail_value (const Reader *self, const SbCell *cell, GError **error)
{
  g_autofree char *name = sb_cell_name (cell);

  return sb_source_fail (self->xlsx->source, error,
                         "damaged: the value of %s in \"%s\" cannot be read. Get it again.", name,
                         self->sheet->name);
}

static gboolean
is_formatted_text (const Reader *self, const SbCell *cell)
{
  return self->style.format != NULL && cell->type == SB_CELL_TEXT && cell->text[0] != '\0' &&
         strchr ("si", self->type[0]) != NULL;
}

static gboolean
read_cell (Reader *self, const SbNode *node, GError **error)
{
  const SbNode *value = sb_node_child (node, "v"), *string = sb_node_child (node, "is");
  const SbNode *formula = sb_node_child (node, "f");
  gboolean is_filled = string != NULL || (value != NULL && value->first != NULL);
  SbCell cell = start_cell (self, node);
  SbBook *book = self->xlsx->book;
  gboolean is_wanted = sb_book_wants (book, sb_cell_get_area (&cell));

  if (formula == NULL && !(is_filled && is_wanted))
    return TRUE;
  if (self->row - 1 >= SB_SHEET_MAX_ROWS || self->column - 1 >= SB_SHEET_MAX_COLUMNS)
    return sb_source_fail (self->xlsx->source, error,
                           "damaged: a cell of \"%s\" lies outside the sheet. Get it again.",
                           self->sheet->name);

  if (is_filled && is_wanted && !read_value (self, value, string, &cell))
    return fail_value (self, &cell, error);
  if (self->has_display && is_wanted && is_formatted_text (self, &cell))
    keep_display (self, &cell,
                  sb_text_format_render (sb_xlsx_format_get_code (self->style.format), cell.text));

  if (formula != NULL)
    {
      const char *saved = sb_xlsx_get_content (value, self->xlsx->scratch);

      add_formula (self, formula, &cell,
                   is_filled || (value != NULL && g_str_equal (self->type, "str")),
                   string == NULL && saved[strspn (saved, "0.")] == '\0');
    }
  return sb_book_add_cell (book, self->sheet, cell, error);
}

static gboolean
read_row (Reader *self, const SbNode *row, GError **error)
{
  const char *number = sb_node_get (row, "r");
  const SbBook *book = self->xlsx->book;

  self->row = number != NULL ? g_ascii_strtoull (number, NULL, 10) : self->row + 1;
  self->column = 0;
  for (const SbNode *cell = sb_node_child (row, "c"); cell != NULL; cell = sb_node_twin (cell))
    if (!read_cell (self, cell, error))
      return FALSE;

  /* LibreOffice's copy has all sheets, and the one that is wanted has passed. */
  return (book->flags & (SB_BOOK_IN_WINDOW | SB_BOOK_ALL_SHEETS)) != SB_BOOK_IN_WINDOW ||
         sb_book_check_count (book, book->cell_count, error);
}

static void
add_merge (Reader *self, const SbNode *node)
{
  SbArea area;

  if (sb_address_parse (sb_node_get (node, "ref") ?: "", NULL, &area) &&
      sb_book_wants (self->xlsx->book, area))
    g_array_append_val (self->sheet->merges, area);
}

static gboolean
visit_sheet (const SbNode *node, gpointer user_data, GError **error)
{
  Reader *self = user_data;

  if (sb_node_is (node, "row"))
    return read_row (self, node, error);

  if (sb_node_is (node, "sheetCalcPr"))
    self->xlsx->book->asks_for_calculation |= sb_xlsx_get_flag (node, "fullCalcOnLoad", FALSE);
  else if (sb_node_is (node, "mergeCell") && self->xlsx->book->flags & SB_BOOK_IN_WINDOW)
    add_merge (self, node);
  else if (self->extras != NULL)
    sb_xlsx_extras_visit (self->extras, node);
  return TRUE;
}

gboolean
sb_xlsx_read_cells (SbXlsx *xlsx, SbSheet *sheet, const char *part, SbXlsxExtras *extras,
                    GError **error)
{
  static const char *const lists[] = { "sheetData", "hyperlinks", "mergeCells", NULL };
  g_autoptr (GHashTable) shared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) formula = g_string_new (NULL);
  Reader self = {
    xlsx, sheet, extras, shared, formula, (xlsx->book->flags & SB_BOOK_IN_WINDOW) != 0
  };
  SbSieve sieve = { sb_xlsx_sift_rows, &(SbRowSieve){ xlsx->book->window } };

  return sb_nodes_stream_sifted (xlsx->source, xlsx->package, part,
                                 xlsx->book->flags & SB_BOOK_IN_WINDOW ? &sieve : NULL, lists,
                                 visit_sheet, &self, error);
}
