/* SPDX-License-Identifier: MIT */

/* Finds where a list ends. Under its data may come rows that are prepared for more, then totals, a
 * note or another list. */

#include "document/workbook/list.h"

/* What a row has in the list's columns. */
typedef struct
{
  guint n_texts, n_numbers, n_formulas;
  gboolean has_date, has_total_label, sums_own_column;
  gboolean adds_cells; /* of its own column, one by one */
  SbArea summed;       /* the lowest range of the rows above that it sums up, or zeros */
} Row;

/* As a running balance is. */
static gboolean
continues_column (const SbFinder *self, guint row, guint column)
{
  g_autofree char *own = sb_finder_dup_formula (self, row, column, 0);
  g_autofree char *above = sb_finder_dup_formula (self, row - 1, column, 1);
  g_autofree char *below = sb_finder_dup_formula (self, row + 1, column, -1);

  return g_strcmp0 (own, above) == 0 || g_strcmp0 (own, below) == 0;
}

/* As B2+B3+B4 does under them. A running balance takes a cell of its own row too. */
static gboolean
adds_cells (const SbFinder *self, const char *formula, guint number, guint column)
{
  guint count = 0;
  SbArea area;

  for (SbLexeme lexeme = { .end = formula }; sb_formula_next (&lexeme);)
    if (sb_finder_read_area (self, &lexeme, &area))
      {
        if (area.bottom >= number || area.left != column || area.top < self->growth->first)
          return FALSE;
        count++;
      }

  return count > 1 && !continues_column (self, number, column);
}

static void
read_formula (const SbFinder *self, guint number, guint column, Row *row)
{
  g_autofree char *formula = sb_finder_dup_formula (self, number, column, 0);
  SbArea area;

  row->n_formulas++;
  row->adds_cells |= adds_cells (self, formula, number, column);
  for (SbLexeme lexeme = { .end = formula }; sb_formula_next (&lexeme);)
    {
      gboolean is_cell = lexeme.kind == SB_LEXEME_REFERENCE && !lexeme.is_range;

      /* D2:OFFSET(D9,-1,0) ends wherever the data does. */
      if ((is_cell && *lexeme.end != ':') || !sb_finder_read_area (self, &lexeme, &area))
        continue;
      if (is_cell && area.bottom < number)
        area.bottom = number - 1;
      if (area.bottom >= number || area.bottom < self->growth->first ||
          (area.top == area.bottom && area.left < area.right) ||
          (!lexeme.to.is_row_fixed && continues_column (self, number, column)))
        continue;

      row->sums_own_column |= area.left == column && area.top < area.bottom;
      if (area.bottom > row->summed.bottom)
        row->summed = area;
    }
}

static void
read_constant (const SbFinder *self, const SbCell *cell, Row *row)
{
  if (cell->type != SB_CELL_TEXT)
    row->n_numbers++;
  else
    row->has_total_label =
        row->n_texts++ == 0 && g_regex_match (self->total_label, cell->text, 0, NULL);
  row->has_date |= cell->type == SB_CELL_DATE;
}

static Row
read_row (const SbFinder *self, guint number)
{
  Row row = { 0 };
  const SbCell *cell;

  for (guint column = self->growth->left; column <= self->growth->right; column++)
    if (sb_finder_get_formula (self, number, column) != NULL)
      read_formula (self, number, column, &row);
    else if ((cell = sb_finder_get_cell (self, number, column)) != NULL)
      read_constant (self, cell, &row);

  return row;
}

static guint
count_filled (const Row *row)
{
  return row->n_texts + row->n_numbers + row->n_formulas;
}

static gboolean
sums_up (const Row *row)
{
  return row->sums_own_column || (row->summed.bottom > 0 && row->n_numbers == 0);
}

/* A vendor may be called Total too, but then the row has a date, or the list goes on. */
static gboolean
is_labelled_total (const SbFinder *self, guint number, const Row *row, const Row *last)
{
  Row next = row->has_total_label ? read_row (self, number + 1) : (Row){ 0 };

  return row->has_total_label && !row->has_date &&
         (row->n_numbers == 0 || count_filled (row) < count_filled (last) || next.n_numbers == 0);
}

/* Formulas that wait for values. A list may also have nothing else. */
static gboolean
is_prepared (const SbFinder *self, const Row *row, const Row *last)
{
  const SbGrowth *growth = self->growth;

  if (row->n_texts + row->n_numbers > 0)
    return FALSE;
  return growth->last < growth->first ? row->n_formulas <= growth->right - growth->left
                                      : row->n_formulas < count_filled (last);
}

static gboolean
fail_ambiguous (const SbFinder *self, guint row, GError **error)
{
  const SbGrowth *growth = self->growth;

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "\"%s\" has more than one list, or sections with totals of their own: one is at "
                  "row %u, and another at row %u. In appendRows, name the one that is meant by the "
                  "first cell of its header or its section's label, as in \"%s\", or by its table.",
                  growth->tab->name, growth->first, row,
                  sb_tab_name_cell (growth->tab, MAX (self->header, 1), growth->left));
}

/* Rows cannot be added to D2+D3+D4. */
static gboolean
check_total (const SbFinder *self, guint number, const Row *total, GError **error)
{
  const SbGrowth *growth = self->growth;
  const SbTab *tab = growth->tab;
  SbArea area;

  if (total->n_numbers > 0 || (total->summed.bottom > 0 && total->summed.bottom < growth->last))
    sb_editor_note (tab->editor,
                    "A total in row %u of \"%s\", as it was numbered, is a typed number or already "
                    "left out rows. It does not count the new ones.",
                    number, tab->name);

  for (guint column = growth->left; total->summed.bottom == 0 && column <= growth->right; column++)
    {
      g_autofree char *formula = sb_finder_dup_formula (self, number, column, 0);

      for (SbLexeme lexeme = { .end = formula ?: "" }; sb_formula_next (&lexeme);)
        if (sb_finder_read_area (self, &lexeme, &area) && area.bottom == growth->last &&
            area.left == column)
          return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                          "The total in %s takes its cells one by one, and would leave out new "
                          "rows. First make it a SUM of a range, with cells.",
                          sb_tab_name_cell (tab, number, column));
    }

  return TRUE;
}

/* Tax and a grand total may follow the first total, but no rows with a total of their own. */
static gboolean
check_one_section (const SbFinder *self, guint total, GError **error)
{
  for (guint number = total; (number = sb_finder_next_row (self, number)) != 0;)
    {
      Row row = read_row (self, number);

      if (sums_up (&row) && row.summed.top > total &&
          read_row (self, row.summed.top).n_formulas <=
              read_row (self, self->growth->last).n_formulas)
        return fail_ambiguous (self, row.summed.top, error);
    }

  return TRUE;
}

/* Empty rows that a total already counts are there to be filled. But a single one is how people
 * keep a total right when they insert rows. */
static void
end_at_total (SbGrowth *growth, guint number, const Row *total)
{
  growth->total = number;
  if (total->summed.bottom > growth->last + (growth->last >= growth->first))
    growth->end = MAX (growth->end, total->summed.bottom);
  growth->end = MIN (growth->end, number - 1);
}

/* One empty row stays between the list and what follows it, if there was any. */
static void
end_above (SbGrowth *growth, guint row)
{
  growth->end = MAX (growth->end + 2, row) - 2;
}

/* After an empty row, little more than a remark or a row of headings is not more data. */
static gboolean
is_set_apart (const SbFinder *self, guint number, const Row *row, const Row *last)
{
  const SbGrowth *growth = self->growth;

  if (number == growth->last + 1)
    return FALSE;
  return count_filled (row) * 2 <= (count_filled (last) ?: growth->right - growth->left + 1) ||
         (row->n_numbers == 0 && last->n_numbers > 0);
}

static gboolean
check_no_more_data (const SbFinder *self, guint apart, const Row *last, GError **error)
{
  for (guint number = apart; (number = sb_finder_next_row (self, number)) != 0;)
    {
      Row row = read_row (self, number);

      if (row.n_numbers > 0 && count_filled (&row) >= MAX (count_filled (last), 2))
        return fail_ambiguous (self, apart, error);
    }

  return TRUE;
}

typedef enum
{
  ROLE_NONE,
  ROLE_DATA,
  ROLE_PREPARED,
  ROLE_TOTAL,
  ROLE_OTHER,
} Role;

static Role
find_role (const SbFinder *self, guint number, const Row *row, const Row *last)
{
  const SbGrowth *growth = self->growth;

  if (count_filled (row) == 0)
    return ROLE_NONE;
  if (sums_up (row) || (row->adds_cells && row->n_numbers == 0))
    return ROLE_TOTAL;
  if (growth->table != NULL && number <= sb_table_get_body (growth->table).bottom)
    return is_prepared (self, row, last) ? ROLE_PREPARED : ROLE_DATA;
  if (is_labelled_total (self, number, row, last))
    return ROLE_TOTAL;
  if (growth->table != NULL)
    return ROLE_OTHER;
  if (is_prepared (self, row, last))
    return number == growth->end + 1 ? ROLE_PREPARED : ROLE_OTHER;
  return is_set_apart (self, number, row, last) ? ROLE_OTHER : ROLE_DATA;
}

gboolean
sb_finder_find_end (const SbFinder *self, gboolean is_named, GError **error)
{
  SbGrowth *growth = self->growth;
  Row last = { 0 };

  growth->last = growth->first - 1;
  growth->end = growth->table != NULL ? sb_table_get_body (growth->table).bottom : growth->last;
  for (guint number = growth->last; (number = sb_finder_next_row (self, number)) != 0;)
    {
      Row row = read_row (self, number);
      Role role = find_role (self, number, &row, &last);

      if (role == ROLE_TOTAL)
        {
          end_at_total (growth, number, &row);
          return check_total (self, number, &row, error) &&
                 (is_named || check_one_section (self, number, error));
        }
      if (role == ROLE_OTHER)
        {
          end_above (growth, number);
          return is_named || check_no_more_data (self, number, &last, error);
        }
      if (role != ROLE_NONE)
        growth->end = MAX (growth->end, number);
      if (role == ROLE_DATA)
        {
          growth->last = number;
          last = row;
          if (growth->first_figures == 0 && row.n_numbers + row.n_formulas > 0)
            growth->first_figures = number;
        }
    }

  growth->end = SB_SHEET_MAX_ROWS;
  return TRUE;
}

void
sb_finder_find_far_total (const SbFinder *self)
{
  SbGrowth *growth = self->growth;

  for (guint number = growth->last;
       (number = sb_finder_next_row (self, number)) != 0 && number <= growth->end + 1;)
    {
      Row row = read_row (self, number);

      if (row.sums_own_column && row.summed.top <= growth->last)
        {
          end_at_total (growth, number, &row);
          return;
        }
    }
}
