/* SPDX-License-Identifier: MIT */

/* Puts the new values into a row, and gives an appended row what the row above it has. */

#include "document/table/values.h"
#include "document/workbook/draft.h"

/* How many rows with typed values a column's formula outlasts. */
#define MAX_EXCEPTIONS 3

static const char *const row_formats[] = { "ht", "customHeight", "s", "customFormat",
                                           "outlineLevel" };

static int
compare_columns (const void *a, const void *b)
{
  return (int) ((const SbRawCell *) a)->column - (int) ((const SbRawCell *) b)->column;
}

static SbRawCell *
find_cell (const SbRawRow *row, guint column)
{
  return row->cells->len > 0 ? bsearch (&(SbRawCell){ column }, row->cells->data, row->cells->len,
                                        sizeof (SbRawCell), compare_columns)
                             : NULL;
}

/* A cell that was not there looks as its row or its column does. */
static guint
get_empty_style (SbDraft *self, const SbRawRow *row, guint column)
{
  return sb_slice_is_true (sb_slice_get (row->attributes, "customFormat"))
             ? sb_slice_to_number (sb_slice_get (row->attributes, "s"))
             : sb_draft_get_column (self, column)->style;
}

static SbRawCell *
need_cell (SbDraft *self, SbRawRow *row, guint column)
{
  SbRawCell *cell = find_cell (row, column);
  guint index = row->cells->len;

  if (cell != NULL)
    return cell;

  while (index > 0 && g_array_index (row->cells, SbRawCell, index - 1).column > column)
    index--;
  g_array_insert_vals (row->cells, index,
                       &(SbRawCell){ column, get_empty_style (self, row, column) }, 1);
  row->xml.length = 0;
  return &g_array_index (row->cells, SbRawCell, index);
}

static void
clear_cell (SbDraft *self, SbRawCell *cell, SbRawRow *row)
{
  self->tab->editor->has_other_formulas |= cell->kind != SB_FORMULA_NONE;
  *cell =
      (SbRawCell){ cell->column, cell->style, .is_number = cell->is_number, .is_changed = TRUE };
  row->xml.length = 0;
}

static void
set_formula (SbDraft *self, SbRawCell *cell, guint row, const char *formula, gboolean is_array)
{
  cell->formula = formula;
  cell->kind = is_array ? SB_FORMULA_ARRAY : SB_FORMULA_PLAIN;
  if (is_array)
    cell->area = (SbArea){ row, cell->column, row, cell->column };
  self->tab->editor->has_other_formulas = TRUE;
}

/* =120+35 and =DATE(2024,1,5) are values that someone typed, and no rule for their column. */
static gboolean
is_worth_filling (const SbRawCell *cell)
{
  if (cell->kind == SB_FORMULA_NONE || cell->kind == SB_FORMULA_DATA_TABLE ||
      (cell->kind == SB_FORMULA_ARRAY &&
       (cell->area.top != cell->area.bottom || cell->area.left != cell->area.right)))
    return FALSE;

  for (SbLexeme lexeme = { .end = cell->formula }; sb_formula_next (&lexeme);)
    if ((lexeme.kind >= SB_LEXEME_REFERENCE && lexeme.kind <= SB_LEXEME_COLUMNS) ||
        g_str_has_prefix (lexeme.start, "ROW("))
      return TRUE;

  return FALSE;
}

static void
set_model_formula (SbDraftColumn *column, const char *formula, const char *above, guint row)
{
  g_free ((char *) column->model.formula);
  g_free (column->model_above);
  column->model.formula = g_strdup (formula);
  column->model_above = g_strdup (above);
  column->model_row = row;
}

static void
learn_formula (SbDraft *self, const SbRawCell *cell, guint row)
{
  SbDraftColumn *column = sb_draft_get_column (self, cell->column);

  set_model_formula (column, cell->formula, column->row == row ? column->formula_above : NULL, row);
  column->model.kind = cell->kind;
  column->model.metadata = cell->metadata;
}

/* A value that was typed over a column's formula is an exception, and does not end the rule. */
static void
learn_from_above (SbDraftColumn *column, const SbGrowth *growth, guint row)
{
  g_autofree char *expected = NULL;

  if (column->formula_above == NULL || column->row + MAX_EXCEPTIONS < row ||
      column->row <= sb_tab_move_row (growth->tab, growth->first) ||
      !is_worth_filling (&(SbRawCell){ .kind = column->kind, .formula = column->formula }))
    return;

  expected = sb_growth_fill_formula (growth, column->formula_above, column->formula, 1);
  if (g_str_equal (expected, column->formula))
    {
      set_model_formula (column, column->formula, column->formula_above, column->row);
      column->model.kind = column->kind;
    }
}

/* A table knows the formula of a column, for its first row, even while it has no rows. */
static void
learn_from_table (SbDraft *self, const SbListObject *table)
{
  SbArea body = sb_table_get_body (table);
  xmlNode *node = sb_dom_child (sb_dom_child (table->root, "tableColumns"), "tableColumn");

  for (guint i = body.left; node != NULL && i <= body.right; node = sb_dom_twin (node), i++)
    {
      const xmlNode *rule = sb_dom_child (node, "calculatedColumnFormula");
      g_autofree char *formula = sb_dom_dup_text (rule);
      SbDraftColumn *column = sb_draft_get_column (self, i);

      if (*formula == '\0' || column->model.formula != NULL)
        continue;
      set_model_formula (column, formula, NULL, body.top);
      column->model.kind =
          sb_dom_get_flag (rule, "array", FALSE) ? SB_FORMULA_ARRAY : SB_FORMULA_PLAIN;
    }
}

static void
learn_row_format (SbDraft *self, SbSlice attributes)
{
  /* A height that nobody chose only fits that row's own text. */
  gsize first = sb_slice_is_true (sb_slice_get (attributes, "customHeight")) ? 0 : 2;

  g_string_truncate (self->row_format, 0);
  for (gsize i = first; i < G_N_ELEMENTS (row_formats); i++)
    {
      SbSlice value = sb_slice_get (attributes, row_formats[i]);

      if (value.start != NULL && memchr (value.start, '"', value.length) == NULL)
        g_string_append_printf (self->row_format, " %s=\"%.*s\"", row_formats[i],
                                (int) value.length, value.start);
    }
}

/* @row is the last of the list, or NULL if that has only its header. */
static void
learn (SbDraft *self, const SbGrowth *growth, const SbRawRow *row)
{
  learn_row_format (self, row != NULL ? row->attributes : (SbSlice){ NULL });
  for (guint i = growth->left; i <= growth->right; i++)
    {
      const SbRawCell *cell = row != NULL ? find_cell (row, i) : NULL;
      SbDraftColumn *column = sb_draft_get_column (self, i);

      set_model_formula (column, NULL, NULL, 0);
      column->model = (SbRawCell){ i, cell != NULL ? cell->style : column->style,
                                   .is_number = cell != NULL && cell->is_number };
      if (cell != NULL && is_worth_filling (cell))
        learn_formula (self, cell, row->number);
      else if (cell != NULL && (cell->has_value || cell->value != NULL) && growth->table == NULL)
        learn_from_above (column, growth, row->number);
    }

  if (growth->table != NULL)
    learn_from_table (self, growth->table);
}

/* A row that was prepared keeps what it has, and is the model for the next. Returns: whether @cell,
 * which may be NULL, is to take after the model. */
static gboolean
meet_cell (SbDraft *self, const SbRawCell *cell, SbDraftColumn *column, guint row)
{
  SbRawCell *model = &column->model;

  if (cell == NULL)
    return model->formula != NULL || model->style != 0 || model->is_number;

  if (cell->style != 0 && cell->style != column->style)
    model->style = cell->style;
  if (is_worth_filling (cell))
    learn_formula (self, cell, row);
  return !cell->has_value && cell->kind == SB_FORMULA_NONE;
}

static gboolean
check_unlocked (const SbDraft *self, const SbRawCell *cell, guint row, GError **error)
{
  return !self->is_protected ||
         !sb_book_styles_is_locked (self->tab->editor->styles, cell->style) ||
         sb_tab_fail_protected (self->tab, (SbArea){ row, cell->column, row, cell->column }, error);
}

static gboolean
inherit_cell (SbDraft *self, const SbGrowth *growth, SbRawRow *row, guint number, GError **error)
{
  SbDraftColumn *column = sb_draft_get_column (self, number);
  const SbRawCell *model = &column->model;
  SbRawCell *cell;

  if (!meet_cell (self, find_cell (row, number), column, row->number))
    return TRUE;

  cell = need_cell (self, row, number);
  if ((model->formula != NULL || model->style != cell->style) &&
      !check_unlocked (self, cell, row->number, error))
    return FALSE;

  *cell = (SbRawCell){ number, model->style, .is_number = model->is_number };
  if (model->formula == NULL)
    return TRUE;

  set_formula (
      self, cell, row->number,
      sb_draft_keep (self, sb_growth_fill_formula (growth, model->formula, column->model_above,
                                                   row->number - column->model_row)),
      model->kind == SB_FORMULA_ARRAY);
  cell->metadata = model->metadata;
  cell->is_changed = TRUE;
  return TRUE;
}

static gboolean
inherit (SbDraft *self, const SbGrowth *growth, SbRawRow *row, GError **error)
{
  if (growth->last < growth->first && row->number == sb_growth_get_area (growth).top)
    learn (self, growth, NULL);
  if (row == &self->blank)
    row->attributes = (SbSlice){ self->row_format->str, self->row_format->len };

  row->is_revealed = TRUE;
  row->xml.length = 0;
  for (guint column = growth->left; column <= growth->right; column++)
    if (!inherit_cell (self, growth, row, column, error))
      return FALSE;

  return TRUE;
}

static void
note_text (SbDraft *self, const SbRawCell *cell, const SbEdit *edit)
{
  SbEditor *editor = self->tab->editor;
  SbShows shows = sb_book_styles_get_shows (editor->styles, cell->style);
  const char *text = edit->value.text;

  if (*text == '=')
    sb_editor_note (editor, "%s is text that starts with =. For a formula, give {formula}.",
                    sb_tab_name_cell (self->tab, edit->row, edit->column));
  else if ((shows != SB_SHOWS_ANYTHING || cell->is_number) && strpbrk (text, SB_DIGITS) != NULL &&
           sb_csv_is_value (text))
    sb_editor_note (editor,
                    "%s is for a number or a date, but \"%s\" was given as text, which sums leave "
                    "out. Give a number or {date} instead.",
                    sb_tab_name_cell (self->tab, edit->row, edit->column), text);
}

static gboolean
set_style (SbDraft *self, SbRawCell *cell, const SbEdit *edit, GError **error)
{
  SbBookStyles *styles = self->tab->editor->styles;
  const char *code = edit->value.format;

  if (edit->is_heading && !sb_book_styles_embolden (styles, &cell->style, error))
    return FALSE;
  if (code == NULL && edit->value.kind == SB_VALUE_DATE &&
      sb_book_styles_get_shows (styles, cell->style) != SB_SHOWS_DATE)
    code = sb_excel_get_date_code (edit->value.date_kind);
  if (code == NULL)
    return TRUE;

  /* A number that does not fit is shown as ####. */
  if (edit->value.kind != SB_VALUE_TEXT)
    sb_tab_widen_column (self->tab, cell->column, sb_value_measure (&edit->value));
  return sb_book_styles_set_format (styles, &cell->style, code, error);
}

static gboolean
apply_edit (SbDraft *self, SbRawRow *row, const SbEdit *edit, GError **error)
{
  SbTab *tab = self->tab;
  SbRawCell *cell = need_cell (self, row, edit->column);

  if (!check_unlocked (self, cell, edit->row, error))
    return FALSE;
  if (edit->is_appended && edit->value.kind == SB_VALUE_EMPTY)
    return set_style (self, cell, edit, error);
  if (edit->is_appended && cell->has_value && cell->kind == SB_FORMULA_NONE)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A new row would overwrite %s. Give it fewer values, or use cells.",
                    sb_tab_name_cell (tab, edit->row, edit->column));

  if (cell->kind == SB_FORMULA_ARRAY && cell->metadata > 0)
    g_array_append_val (self->spills, cell->area);
  if (edit->value.kind == SB_VALUE_TEXT)
    note_text (self, cell, edit);

  clear_cell (self, cell, row);
  cell->value = &edit->value;
  if (edit->value.kind == SB_VALUE_FORMULA)
    set_formula (self, cell, row->number, edit->value.text, edit->value.is_array);
  if (cell->kind == SB_FORMULA_ARRAY)
    cell->metadata = tab->editor->spill_metadata;
  return set_style (self, cell, edit, error);
}

/* What a formula spilled goes with it. */
static void
clear_spills (SbDraft *self, SbRawRow *row)
{
  for (guint i = self->spills->len; i-- > 0;)
    {
      SbArea area = g_array_index (self->spills, SbArea, i);

      for (guint j = 0; j < row->cells->len && row->number <= area.bottom; j++)
        {
          SbRawCell *cell = &g_array_index (row->cells, SbRawCell, j);

          if (cell->value == NULL && cell->column >= area.left && cell->column <= area.right)
            clear_cell (self, cell, row);
        }
      if (row->number >= area.bottom)
        g_array_remove_index_fast (self->spills, i);
    }
}

gboolean
sb_draft_apply_edits (SbDraft *self, SbRawRow *row, GError **error)
{
  const GPtrArray *growths = self->tab->growths;
  const GArray *edits = self->tab->edits;

  for (guint i = 0; i < growths->len; i++)
    if (sb_area_overlaps (sb_growth_get_area (growths->pdata[i]),
                          (SbArea){ row->number, 1, row->number, SB_SHEET_MAX_COLUMNS }) &&
        !inherit (self, growths->pdata[i], row, error))
      return FALSE;

  while (self->next_edit < edits->len &&
         g_array_index (edits, SbEdit, self->next_edit).row == row->number)
    if (!apply_edit (self, row, &g_array_index (edits, SbEdit, self->next_edit++), error))
      return FALSE;
  clear_spills (self, row);

  for (guint i = 0; i < growths->len; i++)
    if (sb_growth_get_area (growths->pdata[i]).top == row->number + 1)
      learn (self, growths->pdata[i], row);
  return TRUE;
}
