/* SPDX-License-Identifier: MIT */

/* Finds where a list ends. Under its data may come rows that are prepared for more, then totals, a
 * note or another list. */

#include "document/table/formats.h"
#include "document/workbook/editor.h"

#define TOTAL_LABEL                                                                                            \
  "\\A\\s*((grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale|[合小総累]?\\s*計|合计|总计|합계)" \
  "\\s*[:：]?\\s*\\z"

typedef struct
{
  SbGrowth *growth;
  const SbSheet *sheet;
  GRegex *total_label;
  guint header; /* 0 if there is none */
} Finder;

/* What a row has in the list's columns. */
typedef struct
{
  guint n_texts, n_numbers, n_formulas;
  gboolean has_total_label;
  SbArea summed; /* the lowest range of the rows above that it sums up, or zeros */
} Row;

static const SbCell *
find_cell (const Finder *self, guint row, guint column)
{
  guint index = sb_sheet_seek (self->sheet, row - 1, column - 1);
  const SbCell *cell =
      index < self->sheet->cells->len ? &g_array_index (self->sheet->cells, SbCell, index) : NULL;

  return cell != NULL && cell->row + 1U == row && cell->column + 1U == column ? cell : NULL;
}

static int
compare_formulas (const void *first, const void *second)
{
  const SbFormula *a = first, *b = second;

  return a->row != b->row ? (int) a->row - (int) b->row : (int) a->column - (int) b->column;
}

static const SbFormula *
find_formula (const Finder *self, guint row, guint column)
{
  const GArray *all = self->sheet->formulas;

  return all->len > 0 ? bsearch (&(SbFormula){ row - 1, column - 1 }, all->data, all->len,
                                 sizeof (SbFormula), compare_formulas)
                      : NULL;
}

/* Returns: (nullable): the formula of a cell, as it would be so many rows further @down. */
static char *
dup_formula (const Finder *self, guint row, guint column, int down)
{
  const SbFormula *model = find_formula (self, row, column);

  if (model != NULL && model->model > 0)
    model = &g_array_index (self->sheet->formulas, SbFormula, model->model - 1);
  return model != NULL ? sb_formula_shift (model->text, (int) (row - 1 - model->row) + down,
                                           (int) (column - 1 - model->column))
                       : NULL;
}

static gboolean
is_filled (const Finder *self, guint row, guint column)
{
  return find_cell (self, row, column) != NULL || find_formula (self, row, column) != NULL;
}

/* The next row that is not empty, or 0. */
static guint
find_next_row (const Finder *self, guint row)
{
  const SbSheet *sheet = self->sheet;
  guint last = sheet->formulas->len > 0
                   ? g_array_index (sheet->formulas, SbFormula, sheet->formulas->len - 1).row + 1
                   : 0;
  guint index = sb_sheet_seek (sheet, row, 0);

  /* A formula without a value is not among the cells. */
  if (row < last)
    return row + 1;
  return index < sheet->cells->len ? g_array_index (sheet->cells, SbCell, index).row + 1U : 0;
}

/* Whether @lexeme is a range of the list's columns on its own sheet. */
static gboolean
read_own_area (const Finder *self, const SbLexeme *lexeme, SbArea *area)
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
  return (sheet == NULL || sb_is_same_name (sheet, growth->tab->name)) &&
         area->left <= growth->right && area->right >= growth->left;
}

/* As a running balance is. */
static gboolean
continues_column (const Finder *self, guint row, guint column)
{
  g_autofree char *own = dup_formula (self, row, column, 0);
  g_autofree char *above = dup_formula (self, row - 1, column, 1);
  g_autofree char *below = dup_formula (self, row + 1, column, -1);

  return g_strcmp0 (own, above) == 0 || g_strcmp0 (own, below) == 0;
}

static void
read_formula (const Finder *self, guint number, guint column, Row *row)
{
  g_autofree char *formula = dup_formula (self, number, column, 0);
  SbArea area;

  row->n_formulas++;
  for (SbLexeme lexeme = { .end = formula }; sb_formula_next (&lexeme);)
    {
      gboolean is_cell = lexeme.kind == SB_LEXEME_REFERENCE && !lexeme.is_range;

      /* D2:OFFSET(D9,-1,0) ends wherever the data does. */
      if ((is_cell && *lexeme.end != ':') || !read_own_area (self, &lexeme, &area))
        continue;
      if (is_cell && area.bottom < number)
        area.bottom = number - 1;
      if (area.bottom < number && area.bottom >= self->growth->first &&
          area.bottom > row->summed.bottom && (area.top < area.bottom || area.left == area.right) &&
          !continues_column (self, number, column))
        row->summed = area;
    }
}

static Row
read_row (const Finder *self, guint number)
{
  Row row = { 0 };
  const SbCell *cell, *label = NULL;

  for (guint column = self->growth->left; column <= self->growth->right; column++)
    if (find_formula (self, number, column) != NULL)
      read_formula (self, number, column, &row);
    else if ((cell = find_cell (self, number, column)) != NULL && cell->type != SB_CELL_TEXT)
      row.n_numbers++;
    else if (cell != NULL && row.n_texts++ == 0)
      label = cell;

  row.has_total_label = row.n_texts == 1 && g_regex_match (self->total_label, label->text, 0, NULL);
  return row;
}

static gboolean
is_total (const Row *row)
{
  return row->has_total_label || (row->summed.bottom > 0 && row->n_numbers == 0);
}

static guint
count_filled (const Row *row)
{
  return row->n_texts + row->n_numbers + row->n_formulas;
}

/* Formulas that wait for values. A list may also have nothing else. */
static gboolean
is_prepared (const Finder *self, const Row *row, const Row *last)
{
  const SbGrowth *growth = self->growth;

  if (row->n_texts + row->n_numbers > 0)
    return FALSE;
  return growth->last < growth->first ? row->n_formulas <= growth->right - growth->left
                                      : row->n_formulas < count_filled (last);
}

static gboolean
fail_ambiguous (const Finder *self, guint row, GError **error)
{
  const SbGrowth *growth = self->growth;

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "\"%s\" has more than one list, or sections with totals of their own: one is at "
                  "row %u, and another at row %u. In appendRows, name the one that is meant by the "
                  "first cell of its header, as in \"%s\", or by its table.",
                  growth->tab->name, growth->first, row,
                  sb_tab_name_cell (growth->tab, MAX (self->header, 1), growth->left));
}

/* Rows cannot be added to D2+D3+D4. */
static gboolean
check_total (const Finder *self, guint number, const Row *total, GError **error)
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
      g_autofree char *formula = dup_formula (self, number, column, 0);

      for (SbLexeme lexeme = { .end = formula ?: "" }; sb_formula_next (&lexeme);)
        if (read_own_area (self, &lexeme, &area) && area.bottom == growth->last &&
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
check_one_section (const Finder *self, guint total, GError **error)
{
  for (guint number = total; (number = find_next_row (self, number)) != 0;)
    {
      Row row = read_row (self, number);

      if (is_total (&row) && row.summed.top > total &&
          read_row (self, row.summed.top).n_formulas <=
              read_row (self, self->growth->last).n_formulas)
        return fail_ambiguous (self, row.summed.top, error);
    }

  return TRUE;
}

/* Empty rows that a total already counts are there to be filled. But a single one is how people
 * keep a total right when they insert rows. */
static void
end_at_total (SbGrowth *growth, const Row *total)
{
  if (total->summed.bottom > growth->last + (growth->last >= growth->first))
    growth->end = MAX (growth->end, total->summed.bottom);
}

/* One empty row stays between the list and what follows it, if there was any. */
static void
end_above (SbGrowth *growth, guint row)
{
  growth->end = MAX (growth->end + 2, row) - 2;
}

/* After an empty row, little more than a remark or a row of headings is not more data. */
static gboolean
is_set_apart (const Finder *self, guint number, const Row *row, const Row *last)
{
  const SbGrowth *growth = self->growth;

  if (growth->table != NULL || number == growth->last + 1)
    return growth->table != NULL;
  return count_filled (row) * 2 <= (count_filled (last) ?: growth->right - growth->left + 1) ||
         (row->n_numbers == 0 && last->n_numbers > 0);
}

static gboolean
check_no_more_data (const Finder *self, guint apart, const Row *last, GError **error)
{
  for (guint number = apart; (number = find_next_row (self, number)) != 0;)
    {
      Row row = read_row (self, number);

      if (row.n_numbers > 0 && count_filled (&row) >= MAX (count_filled (last), 2))
        return fail_ambiguous (self, apart, error);
    }

  return TRUE;
}

static gboolean
find_end (const Finder *self, gboolean is_named, GError **error)
{
  SbGrowth *growth = self->growth;
  guint inside = growth->table != NULL ? sb_table_get_body (growth->table).bottom : 0;
  Row last = { 0 };

  growth->last = growth->first - 1;
  growth->end = MAX (inside, growth->last);
  for (guint number = growth->last; (number = find_next_row (self, number)) != 0;)
    {
      Row row = read_row (self, number);

      if (count_filled (&row) == 0)
        continue;
      if (number > inside && is_total (&row))
        {
          end_at_total (growth, &row);
          return check_total (self, number, &row, error) &&
                 (is_named || check_one_section (self, number, error));
        }
      if (is_prepared (self, &row, &last) &&
          (inside > 0 ? number <= inside : number == growth->end + 1))
        growth->end = MAX (growth->end, number);
      else if (number > inside &&
               (is_set_apart (self, number, &row, &last) || is_prepared (self, &row, &last)))
        {
          end_above (growth, number);
          return is_named || check_no_more_data (self, number, &last, error);
        }
      else
        {
          growth->last = number;
          growth->end = MAX (growth->end, number);
          last = row;
        }
    }

  growth->end = SB_SHEET_MAX_ROWS;
  return TRUE;
}

static gboolean
has_column (const Finder *self, guint column)
{
  return column > 0 && column <= SB_SHEET_MAX_COLUMNS &&
         (is_filled (self, self->header, column) || is_filled (self, self->header + 1, column));
}

/* The widest run of columns, since a remark may stand beside the list. */
static void
find_columns (const Finder *self, guint wanted)
{
  SbGrowth *growth = self->growth;

  growth->left = wanted ?: 1;
  growth->right = growth->left - 1;
  for (guint left = 1, right; left <= self->sheet->width; left = right + 2)
    {
      for (right = left - 1; has_column (self, right + 1);)
        right++;
      if (wanted > 0 ? left <= wanted && wanted <= right
                     : right + 1 - left > growth->right + 1 - growth->left)
        {
          growth->left = left;
          growth->right = right;
        }
    }
}

/* Beyond an empty column, a formula that works on its own row of the list belongs to it. */
static void
add_far_columns (const Finder *self)
{
  SbGrowth *growth = self->growth;
  const GArray *formulas = self->sheet->formulas;
  SbArea area;

  for (guint i = 0; i < formulas->len && growth->last >= growth->first; i++)
    {
      const SbFormula *far = &g_array_index (formulas, SbFormula, i);
      g_autofree char *text = far->row + 1 == growth->last && far->column >= growth->right
                                  ? dup_formula (self, growth->last, far->column + 1, 0)
                                  : NULL;

      for (SbLexeme lexeme = { .end = text ?: "" }; sb_formula_next (&lexeme);)
        if (read_own_area (self, &lexeme, &area) && area.top == growth->last &&
            area.bottom == area.top && !lexeme.from.is_row_fixed &&
            (growth->last == growth->first || find_formula (self, far->row, far->column + 1)))
          growth->right = far->column + 1;
    }
}

static void
add_heading (SbGrowth *growth, const char *text, guint column)
{
  gboolean is_new = !g_hash_table_contains (growth->columns, text);

  g_hash_table_insert (growth->columns, g_strdup (text), GUINT_TO_POINTER (is_new ? column : 0));
}

static void
read_headings (const Finder *self)
{
  SbGrowth *growth = self->growth;
  g_autoptr (GString) text = g_string_new (NULL);
  const SbCell *cell;

  for (guint i = 0; growth->table != NULL && i < growth->table->columns->len; i++)
    add_heading (growth, growth->table->columns->pdata[i], growth->left + i);

  /* The list's own headings come first, and those beside it do not compete with them. */
  for (guint column = growth->left; growth->table == NULL && column <= self->sheet->width; column++)
    if ((cell = find_cell (self, self->header, column)) != NULL)
      {
        sb_cell_append_text (cell, g_string_truncate (text, 0));
        if (column <= growth->right || !g_hash_table_contains (growth->columns, text->str))
          add_heading (growth, text->str, column);
      }
}

/* A table is its sheet's list if it is where the sheet's header is, or if @corner is in it. */
static gboolean
choose_table (const Finder *self, gboolean is_named, GError **error)
{
  SbGrowth *growth = self->growth;
  GPtrArray *tables = growth->tab->editor->tables;
  SbArea head = { self->header, growth->left, self->header + !is_named, growth->right };

  for (guint i = 0; i < tables->len; i++)
    {
      const SbListObject *table = tables->pdata[i];

      if (table->tab != growth->tab)
        continue;
      if (growth->table == NULL && sb_area_overlaps (sb_get_ref (table->root), head))
        growth->table = table;
      else if (!is_named)
        return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                        "\"%s\" has more than one list. In appendRows, name a table, such as "
                        "\"%s\", or the first cell of a header, such as \"%s\".",
                        growth->tab->name, table->name,
                        sb_tab_name_cell (growth->tab, self->header, growth->left));
    }

  return TRUE;
}

static gboolean
find_start (Finder *self, SbArea corner, GError **error)
{
  SbGrowth *growth = self->growth;
  SbArea body;

  if (growth->table == NULL)
    {
      self->header = corner.top ?: sb_sheet_find_header (self->sheet) + 1;
      find_columns (self, corner.left);
      growth->first = self->header + (growth->right >= growth->left);
      if (!choose_table (self, corner.top > 0, error))
        return FALSE;
    }
  if (growth->table == NULL)
    return TRUE;

  body = sb_table_get_body (growth->table);
  growth->first = body.top;
  growth->left = body.left;
  growth->right = body.right;
  return body.left > 0 ||
         sb_source_fail (growth->tab->editor->source, error,
                         "damaged: its table %s has no range. Get it again.", growth->table->name);
}

gboolean
sb_growth_find_list (SbGrowth *growth, SbArea corner, GError **error)
{
  const SbSource *source = growth->tab->editor->source;
  g_autoptr (SbBook) book = sb_book_new (source->path);
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GRegex) label =
      g_regex_new (TOTAL_LABEL, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
  Finder self = { growth, .total_label = label };

  sb_json_add_string (name, NULL, growth->tab->name);
  book->choice = sb_json_of_string (name);
  if (!sb_xlsx_read (source, book, error))
    return FALSE;

  sb_book_sort (book);
  self.sheet = book->chosen;
  g_return_val_if_fail (self.sheet != NULL, FALSE);
  if (!find_start (&self, corner, error) ||
      !find_end (&self, growth->table != NULL || corner.top > 0, error))
    return FALSE;

  if (growth->table == NULL)
    add_far_columns (&self);
  else if (sb_get_ref (growth->table->root).bottom > sb_table_get_body (growth->table).bottom)
    growth->end = sb_table_get_body (growth->table).bottom;
  read_headings (&self);
  return TRUE;
}
