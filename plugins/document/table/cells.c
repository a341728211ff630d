/* SPDX-License-Identifier: MIT */

/* readCells: a range of a sheet by address, with its formulas and its text as shown. */

#include <math.h>

#include "document/input.h"
#include "document/table/formats.h"
#include "document/table/table.h"

typedef struct
{
  const SbSource *source;
  SbBook *outline; /* an XLSX's sheets, names and tables */
  SbBook *book;
  SbBook *fields; /* a CSV's cells as they are written */
  GString *choice;
  SbArea window;

  /* For each cell of the result, the formula that fills it, if any. */
  GTree *entries;
} Reader;

static void
add_table (const SbName *table, GString *out)
{
  SbArea area = { 0 };
  gboolean has_area = sb_address_parse (table->text, NULL, &area);

  sb_json_open (out, "columns", '[');
  for (guint i = 0; i < table->columns->len; i++)
    sb_json_add_string (out, NULL, table->columns->pdata[i]);
  sb_json_close (out, ']');

  sb_json_add_double (out, "headerRow", has_area && table->has_header ? (double) area.top : NAN);
  sb_json_add_double (out, "totalsRow", has_area && table->has_totals ? (double) area.bottom : NAN);
}

static void
add_names (const SbBook *outline, const char *key, gboolean are_tables, GString *out)
{
  sb_json_open (out, key, '[');
  for (guint i = 0; i < outline->names->len; i++)
    {
      const SbName *name = &g_array_index (outline->names, SbName, i);
      g_autofree char *typed = NULL;

      if ((name->columns != NULL) != are_tables)
        continue;

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "name", name->name);
      sb_json_add_string (out, "sheet", name->sheet != NULL ? name->sheet->name : NULL);
      typed = sb_formula_to_typed (name->text);
      sb_json_add_string (out, "range", typed);
      if (are_tables)
        add_table (name, out);
      sb_json_close (out, '}');
    }
  sb_json_close (out, ']');
}

static void
add_address (GString *out, const char *key, SbArea area)
{
  g_autofree char *address = sb_address_format (NULL, area);

  sb_json_add_string (out, key, address);
}

static void
add_merges (const SbSheet *sheet, GString *out)
{
  sb_json_open (out, "merges", '[');
  for (guint i = 0; i < sheet->merges->len; i++)
    add_address (out, NULL, g_array_index (sheet->merges, SbArea, i));
  sb_json_close (out, ']');
}

static const SbCell *
find_cell (const SbSheet *sheet, const SbCell *place)
{
  guint index = sb_sheet_seek (sheet, place->row, place->column);
  const SbCell *cell =
      index < sheet->cells->len ? &g_array_index (sheet->cells, SbCell, index) : NULL;

  return cell != NULL && cell->row == place->row && cell->column == place->column ? cell : NULL;
}

/* With its "=". */
static char *
type_formula (const SbSheet *sheet, const SbFormula *formula)
{
  const SbFormula *model = formula->model > 0
                               ? &g_array_index (sheet->formulas, SbFormula, formula->model - 1)
                               : formula;
  g_autofree char *stored = sb_formula_shift (model->text + 1, (int) (formula->row - model->row),
                                              (int) (formula->column - model->column));
  g_autofree char *typed = sb_formula_to_typed (stored);

  return g_strconcat ("=", typed, NULL);
}

static void
add_text (const Reader *self, const SbCell *cell, GString *out)
{
  const char *display = sb_sheet_get_display (self->book->chosen, cell);
  g_autoptr (GString) text = g_string_new (display);

  if (display == NULL)
    sb_cell_append_text (
        self->fields != NULL ? find_cell (self->fields->chosen, cell) ?: cell : cell, text);
  sb_json_add_string (out, "text", text->str);
}

static void
add_entry (const Reader *self, const SbCell *place, const SbFormula *formula, GString *out)
{
  const SbSheet *sheet = self->book->chosen;
  gboolean is_first =
      formula != NULL && formula->row == place->row && formula->column == place->column;
  g_autofree char *typed = is_first ? type_formula (sheet, formula) : NULL;
  g_autofree char *address = sb_cell_name (place);
  const SbCell *found = find_cell (sheet, place);
  SbCell cell =
      found != NULL ? *found : (SbCell){ place->row, .column = place->column, .text = "" };

  /* It could not be calculated. */
  if (is_first && cell.type == SB_CELL_TEXT && cell.text == formula->text)
    cell.text = typed;

  sb_json_open (out, address, '{');
  if (found != NULL)
    sb_cell_add_value (&cell, "value", out);
  else
    sb_json_add (out, "value", sb_json_of ("null"));
  add_text (self, &cell, out);
  if (typed != NULL && typed[1] != '\0')
    sb_json_add_string (out, "formula", typed + 1);
  if (formula != NULL && formula->is_array)
    add_address (out, "array", sb_formula_get_area (formula));
  if (cell.is_struck)
    sb_json_add_boolean (out, "struck", TRUE);
  sb_json_close (out, '}');
}

static int
compare_places (gconstpointer first, gconstpointer second, gpointer user_data)
{
  return sb_cell_compare (first, second);
}

static gboolean
note_entry (Reader *self, const SbCell *place, const SbFormula *formula, GError **error)
{
  if (sb_area_overlaps (self->window, sb_cell_get_area (place)))
    g_tree_insert (self->entries, g_memdup2 (place, sizeof *place), (gpointer) formula);
  return sb_book_check_count (self->book, g_tree_nnodes (self->entries), error);
}

/* A formula whose result is empty has no cell. */
static gboolean
note_formula (Reader *self, const SbFormula *formula, GError **error)
{
  const SbCell *cell;

  for (guint i = 0;
       formula->is_array && (cell = sb_sheet_find_filled (self->book->chosen, formula, &i)) != NULL;
       i++)
    if (!note_entry (self, cell, formula, error))
      return FALSE;

  return note_entry (self, &(SbCell){ .row = formula->row, .column = formula->column }, formula,
                     error);
}

static gboolean
list_entries (Reader *self, GError **error)
{
  const SbSheet *sheet = self->book->chosen;
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < sheet->cells->len; i++)
    ok = note_entry (self, &g_array_index (sheet->cells, SbCell, i), NULL, error);
  for (guint i = 0; ok && i < sheet->formulas->len; i++)
    ok = note_formula (self, &g_array_index (sheet->formulas, SbFormula, i), error);
  return ok;
}

static gboolean
add_cells (const Reader *self, GString *out, GError **error)
{
  sb_json_open (out, "cells", '{');
  for (GTreeNode *node = g_tree_node_first (self->entries); node != NULL;
       node = g_tree_node_next (node))
    {
      add_entry (self, g_tree_node_key (node), g_tree_node_value (node), out);
      if (!sb_book_check_text (self->book, out->len, error))
        return FALSE;
    }
  sb_json_close (out, '}');
  return TRUE;
}

static gboolean
read_outline (Reader *self, GError **error)
{
  self->outline = sb_book_new (self->source->path);
  self->outline->flags = SB_BOOK_OUTLINE | SB_BOOK_ALL_SHEETS;
  self->outline->choice = sb_json_get (self->source->job->options, "sheet");
  if (self->source->format == SB_FORMAT_ODS)
    return sb_source_fail (self->source, error,
                           "an ODS, and readCells takes XLSX and CSV. document.readTable with "
                           "raw: true gives each value in its place.");

  return self->source->format != SB_FORMAT_XLSX ||
         sb_book_fill (self->outline, self->source, error);
}

static gboolean
read_range (Reader *self, GError **error)
{
  const char *range = sb_host->get_string (self->source->job->call, "range");
  gboolean is_xlsx = self->source->format == SB_FORMAT_XLSX;
  const SbSheet *sheet = NULL;

  if (range != NULL && !sb_book_find_range (self->outline, range, &sheet, &self->window, error))
    return FALSE;
  if (sheet != NULL)
    sb_json_add_string (self->choice, NULL, sheet->name);

  /* All of a CSV's column decides the type of each cell in it. */
  self->book = sb_book_new (self->source->path);
  self->book->flags = is_xlsx ? SB_BOOK_IN_WINDOW : 0;
  self->book->window = self->window;
  self->book->choice = sheet != NULL ? sb_json_of_string (self->choice) : self->outline->choice;
  return sb_book_fill (self->book, self->source, error) &&
         sb_book_settle_formulas (self->book, self->source, error) && list_entries (self, error) &&
         (is_xlsx ||
          (self->fields = sb_book_read_saved (self->source, SB_BOOK_RAW, error)) != NULL);
}

static void
reader_clear (Reader *self)
{
  g_clear_pointer (&self->outline, sb_book_free);
  g_clear_pointer (&self->book, sb_book_free);
  g_clear_pointer (&self->fields, sb_book_free);
  g_string_free (self->choice, TRUE);
  g_tree_unref (self->entries);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

gboolean
sb_method_read_cells (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_auto (Reader) self = { source, .choice = g_string_new (NULL),
                           .window = { 1, 1, G_MAXUINT, G_MAXUINT },
                           .entries = g_tree_new_full (compare_places, NULL, g_free, NULL) };

  if (source == NULL || !read_outline (&self, error) || !read_range (&self, error) ||
      !add_cells (&self, job->data, error))
    return FALSE;

  add_names (self.outline, "names", FALSE, job->data);
  add_names (self.outline, "tables", TRUE, job->data);
  add_merges (self.book->chosen, job->data);
  sb_book_report_sheets (self.book, job);
  return TRUE;
}
