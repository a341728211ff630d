/* SPDX-License-Identifier: MIT */

/* Looks up a sheet's values and formulas by their place. */

#include "document/workbook/list.h"

const SbCell *
sb_finder_get_cell (const SbFinder *self, guint row, guint column)
{
  guint index = sb_sheet_seek (self->sheet, row - 1, column - 1);
  const SbCell *cell =
      index < self->sheet->cells->len ? &g_array_index (self->sheet->cells, SbCell, index) : NULL;

  return cell != NULL && cell->row + 1U == row && cell->column + 1U == column ? cell : NULL;
}

/* Returns: (nullable): the first formula at this place or after it. */
static const SbFormula *
seek_formula (const SbFinder *self, guint row, guint column)
{
  const GArray *all = self->sheet->formulas;
  guint low = 0, high = all->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      const SbFormula *formula = &g_array_index (all, SbFormula, middle);

      if (formula->row + 1 < row || (formula->row + 1 == row && formula->column + 1 < column))
        low = middle + 1;
      else
        high = middle;
    }

  return low < all->len ? &g_array_index (all, SbFormula, low) : NULL;
}

const SbFormula *
sb_finder_get_formula (const SbFinder *self, guint row, guint column)
{
  const SbFormula *formula = seek_formula (self, row, column);

  return formula != NULL && formula->row + 1 == row && formula->column + 1 == column ? formula
                                                                                     : NULL;
}

char *
sb_finder_dup_formula (const SbFinder *self, guint row, guint column, int down)
{
  const SbFormula *model = sb_finder_get_formula (self, row, column);

  if (model != NULL && model->model > 0)
    model = &g_array_index (self->sheet->formulas, SbFormula, model->model - 1);
  return model != NULL ? sb_formula_shift (model->text, (int) (row - 1 - model->row) + down,
                                           (int) (column - 1 - model->column))
                       : NULL;
}

gboolean
sb_finder_is_filled (const SbFinder *self, guint row, guint column)
{
  return sb_finder_get_cell (self, row, column) != NULL ||
         sb_finder_get_formula (self, row, column) != NULL;
}

guint
sb_finder_next_row (const SbFinder *self, guint row)
{
  const GArray *cells = self->sheet->cells;
  const SbFormula *formula = seek_formula (self, row + 1, 1);
  guint index = sb_sheet_seek (self->sheet, row, 0);
  guint next = index < cells->len ? g_array_index (cells, SbCell, index).row + 1U : 0;

  return formula != NULL ? MIN (formula->row + 1, next ?: G_MAXUINT) : next;
}

gboolean
sb_finder_read_area (const SbFinder *self, const SbLexeme *lexeme, SbArea *area)
{
  const SbGrowth *growth = self->growth;
  g_autofree char *sheet = sb_lexeme_dup_sheet (lexeme);
  gboolean is_this_row = FALSE;

  if (lexeme->kind == SB_LEXEME_COLUMNS)
    return growth->table != NULL &&
           sb_editor_resolve_columns (growth->tab->editor, lexeme, area, &is_this_row) ==
               growth->table &&
           !is_this_row;
  if (lexeme->kind != SB_LEXEME_REFERENCE)
    return FALSE;

  *area = sb_lexeme_get_area (lexeme);
  return (sheet == NULL || sb_names_equal (sheet, growth->tab->name)) &&
         area->left <= growth->right && area->right >= growth->left;
}
