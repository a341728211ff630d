/* SPDX-License-Identifier: MIT */

/* Follows a change through the formulas, and errs towards stale. A formula that is filled down a
 * column is one run, so that memory does not grow with the rows. */

#include "document/workbook/editor.h"

/* Each pass follows references one step against the order of the cells. */
#define MAX_PASSES 32

/* A running balance would take a pass for each row. */
#define MAX_STEPS 3

/* These read cells that their arguments do not name, or depend on where cells are. */
static const char *const roaming_functions[] = { "INDIRECT", "OFFSET", "EVALUATE", "GETPIVOTDATA",
                                                 NULL };
static const char *const placing_functions[] = { "ROW", "ROWS", "CELL", "SHEETS", "INDEX", NULL };

typedef struct
{
  SbArea area;
  const char *formula; /* of its first row. Empty if it is not known, as for a data table */
  gboolean is_block;   /* one formula fills it all */
  gboolean is_stale;   /* all of it */
  guint n_steps;
} Run;

static void
extend (SbArea *extent, guint row, guint column)
{
  *extent = (SbArea){ extent->top ?: row, MIN (extent->left ?: column, column), row,
                      MAX (extent->right, column) };
}

static gboolean
continues (const Run *run, const SbRawCell *cell, guint row)
{
  g_autofree char *expected = NULL;

  if (run->is_block || run->area.bottom + 1 != row)
    return FALSE;

  expected = sb_formula_shift (run->formula, (int) (row - run->area.top), 0);
  return g_str_equal (expected, cell->formula);
}

/* @open has, for each column, the number from 1 of its last run. */
static void
add_formula (SbTab *tab, const SbRawCell *cell, guint row, guint *open)
{
  Run run = { { row, cell->column, row, cell->column } };
  Run *above =
      open[cell->column] > 0 ? &g_array_index (tab->runs, Run, open[cell->column] - 1) : NULL;

  if (cell->kind >= SB_FORMULA_ARRAY)
    {
      run.area.bottom = MAX (row, cell->area.bottom);
      run.area.right = MAX (cell->column, cell->area.right);
      run.is_block = run.area.bottom > row || run.area.right > cell->column;
    }
  if (!run.is_block && above != NULL && continues (above, cell, row))
    {
      above->area.bottom = row;
      return;
    }

  if (cell->is_changed)
    sb_tab_mark (tab, run.area);
  run.formula = g_string_chunk_insert (tab->editor->strings, cell->formula);
  open[cell->column] = g_array_append_val (tab->runs, run)->len;
}

static void
survey_row (SbTab *tab, const SbRawRow *row, SbArea *extent, guint *open)
{
  tab->are_rows_changed |= row->xml.length == 0;
  for (guint i = 0; i < row->cells->len; i++)
    {
      const SbRawCell *cell = &g_array_index (row->cells, SbRawCell, i);

      extend (extent, row->number, cell->column);
      if (cell->is_changed)
        sb_tab_mark (tab, (SbArea){ row->number, cell->column, row->number, cell->column });
      if (cell->kind != SB_FORMULA_NONE)
        add_formula (tab, cell, row->number, open);
      tab->editor->needs_calculation |= cell->is_changed && cell->kind != SB_FORMULA_NONE;
    }
}

gboolean
sb_tab_survey (SbTab *tab, SbArea *extent, GError **error)
{
  g_autoptr (SbDraft) draft = sb_draft_open (tab, error);
  g_autofree guint *open = g_new0 (guint, SB_SHEET_MAX_COLUMNS + 1);
  SbRawRow *row;

  *extent = (SbArea){ 0 };
  tab->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  while (draft != NULL && sb_draft_next (draft, &row, error))
    if (row != NULL)
      survey_row (tab, row, extent, open);
    else
      return TRUE;

  return FALSE;
}

typedef struct
{
  SbEditor *editor;
  const SbTab *tab;  /* NULL for a formula that is on no sheet */
  SbArea area;       /* of the run */
  guint height;      /* how many rows under the first have the formula filled in */
  GArray *found;     /* the stale areas of the run */
  gboolean is_stale; /* all of it */

  /* Of the reference at hand, in the first row. */
  SbCorner top, bottom;
} Tracer;

/* In row n of the run, the ends that are not fixed are n rows further down. */
static gboolean
find_stale_rows (guint top, guint bottom, gpointer user_data)
{
  Tracer *self = user_data;
  SbArea area = self->area;

  if (!self->bottom.is_row_fixed && top > self->bottom.row)
    area.top += top - self->bottom.row;
  if (!self->top.is_row_fixed && bottom >= self->top.row)
    area.bottom = MIN (area.bottom, self->area.top + bottom - self->top.row);

  self->is_stale |= area.top == self->area.top && area.bottom == self->area.bottom;
  g_array_append_val (self->found, area);
  return !self->is_stale;
}

static void
trace_area (Tracer *self, const SbTab *tab, SbArea area, gboolean is_top_fixed,
            gboolean is_bottom_fixed)
{
  SbArea swept = area;

  swept.bottom += is_top_fixed && is_bottom_fixed ? 0 : self->height;
  self->top = (SbCorner){ area.top, .is_row_fixed = is_top_fixed };
  self->bottom = (SbCorner){ area.bottom, .is_row_fixed = is_bottom_fixed };

  /* In A2:A$9, the top may pass the bottom. */
  if (self->height == 0 || (is_bottom_fixed && !is_top_fixed))
    self->is_stale |= sb_tab_is_marked (tab, swept);
  else
    sb_tab_visit_marks (tab, swept, find_stale_rows, self);
}

/* A name's relative references count from the cell that uses it. */
static SbArea
get_reach (const Tracer *self, const SbLexeme *reference)
{
  SbArea area = sb_lexeme_get_area (reference);

  if (self->tab == NULL && !(reference->from.is_row_fixed && reference->to.is_row_fixed))
    area = (SbArea){ 1, area.left, SB_SHEET_MAX_ROWS, area.right };
  if (self->tab == NULL && !(reference->from.is_column_fixed && reference->to.is_column_fixed))
    area = (SbArea){ area.top, 1, area.bottom, SB_SHEET_MAX_COLUMNS };
  return area;
}

static void
trace_reference (Tracer *self, const SbLexeme *reference)
{
  g_autofree char *sheet = sb_lexeme_dup_sheet (reference);
  const SbTab *tab = sheet != NULL ? sb_editor_find_tab (self->editor, sheet) : self->tab;
  SbCorner from = reference->from, to = reference->to;
  SbArea area = get_reach (self, reference);

  if (tab != NULL && from.is_row_fixed != to.is_row_fixed &&
      (from.is_row_fixed ? from.row > to.row : to.row > from.row))
    trace_area (self, tab, area, FALSE, TRUE);
  else if (tab != NULL)
    trace_area (self, tab, area, from.row == 0 || from.is_row_fixed || to.is_row_fixed,
                from.row == 0 || (from.is_row_fixed && to.is_row_fixed));

  /* Such as May:June!B2. One with a [ is in another workbook. */
  for (guint i = 0; tab == NULL && (sheet == NULL || *sheet != '[') && i < self->editor->tabs->len;
       i++)
    trace_area (self, self->editor->tabs->pdata[i], area, FALSE, TRUE);
}

static void
trace_columns (Tracer *self, const SbLexeme *lexeme)
{
  gboolean is_this_row;
  SbArea area;
  const SbListObject *table = sb_editor_resolve_columns (self->editor, lexeme, &area, &is_this_row);

  if (table == NULL)
    self->is_stale = TRUE;
  else if (is_this_row && self->tab != NULL)
    trace_area (self, table->tab,
                (SbArea){ self->area.top, area.left, self->area.bottom - self->height, area.right },
                FALSE, FALSE);
  else
    trace_area (self, table->tab, area, TRUE, TRUE);
}

/* SUMIF(A2:A9,"x",B2) adds up B2:B9: the cells to add take the size of those to test. */
static gboolean
stretches_range (const SbLexeme *function)
{
  SbArea ranges[3] = { 0 };
  guint argument = 0;
  int depth = 0;

  for (SbLexeme lexeme = *function;
       depth >= 0 && argument < G_N_ELEMENTS (ranges) && sb_formula_next (&lexeme);)
    {
      if (depth == 0 && lexeme.kind == SB_LEXEME_REFERENCE)
        ranges[argument] = sb_lexeme_get_area (&lexeme);
      argument += depth == 0 && *lexeme.start == ',';
      depth += (lexeme.end[-1] == '(' || *lexeme.start == '{') -
               (*lexeme.start == ')' || *lexeme.start == '}');
    }

  return ranges[2].top > 0 &&
         (ranges[0].top == 0 ||
          ranges[2].bottom - ranges[2].top < ranges[0].bottom - ranges[0].top ||
          ranges[2].right - ranges[2].left < ranges[0].right - ranges[0].left);
}

static gboolean
is_stale_name (const Tracer *self, const SbLexeme *lexeme)
{
  g_autofree char *name = sb_lexeme_dup_name (lexeme), *key = g_utf8_strdown (name, -1);
  g_autofree char *upper = g_ascii_strup (name, -1);
  const SbListObject *table;

  if (g_hash_table_contains (self->editor->stale_names, key))
    return TRUE;
  if (lexeme->kind == SB_LEXEME_FUNCTION)
    return g_strv_contains (roaming_functions, upper) ||
           ((g_str_equal (upper, "SUMIF") || g_str_equal (upper, "AVERAGEIF")) &&
            stretches_range (lexeme)) ||
           (self->editor->has_insertions && g_strv_contains (placing_functions, upper));

  table = sb_editor_find_table (self->editor, name);
  return table != NULL && sb_tab_is_marked (table->tab, sb_get_ref (table->root));
}

static void
trace (Tracer *self, const char *formula)
{
  for (SbLexeme lexeme = { .end = formula }; !self->is_stale && sb_formula_next (&lexeme);)
    if (lexeme.kind == SB_LEXEME_REFERENCE)
      trace_reference (self, &lexeme);
    else if (lexeme.kind == SB_LEXEME_COLUMNS)
      trace_columns (self, &lexeme);
    else if (lexeme.kind == SB_LEXEME_NAME || lexeme.kind == SB_LEXEME_FUNCTION)
      self->is_stale = is_stale_name (self, &lexeme);
    else /* First:Last has cells that neither names. */
      self->is_stale = *lexeme.start == ':';
}

gboolean
sb_editor_is_stale (SbEditor *editor, const char *formula)
{
  Tracer tracer = { editor };

  trace (&tracer, formula);
  return tracer.is_stale;
}

/* Each of these returns whether it marked anything. */

static gboolean
spread_to_run (SbTab *tab, Run *run, gboolean gives_up, GArray *found)
{
  Tracer tracer = { tab->editor,
                    tab,
                    run->area,
                    run->is_block ? 0 : run->area.bottom - run->area.top,
                    g_array_set_size (found, 0),
                    gives_up || *run->formula == '\0' };
  gboolean has_marked = FALSE;

  trace (&tracer, run->formula);
  for (guint i = 0; i < found->len; i++)
    has_marked |= sb_tab_mark (tab, g_array_index (found, SbArea, i));

  run->n_steps += has_marked;
  run->is_stale = tracer.is_stale || run->n_steps > MAX_STEPS;
  has_marked |= run->is_stale && sb_tab_mark (tab, run->area);
  tab->are_rows_changed |= has_marked;
  tab->editor->needs_calculation |= has_marked;
  return has_marked;
}

static gboolean
spread_to_names (SbEditor *editor, gboolean gives_up)
{
  gboolean has_marked = FALSE;

  for (xmlNode *node = sb_editor_get_first_name (editor); node != NULL; node = sb_dom_twin (node))
    {
      g_autofree char *formula = sb_dom_dup_text (node);

      if (gives_up || sb_editor_is_stale (editor, formula))
        has_marked |= g_hash_table_add (editor->stale_names,
                                        g_utf8_strdown (sb_dom_get (node, "name") ?: "", -1));
    }

  return has_marked;
}

static gboolean
spread (SbEditor *editor, gboolean gives_up)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (SbArea));
  gboolean has_marked = spread_to_names (editor, gives_up);

  for (guint i = 0; i < editor->tabs->len; i++)
    {
      SbTab *tab = editor->tabs->pdata[i];

      for (guint j = 0; tab->runs != NULL && j < tab->runs->len; j++)
        if (!g_array_index (tab->runs, Run, j).is_stale)
          has_marked |= spread_to_run (tab, &g_array_index (tab->runs, Run, j), gives_up, found);
    }

  return has_marked;
}

void
sb_editor_spread_marks (SbEditor *editor)
{
  for (guint pass = 1; spread (editor, pass > MAX_PASSES); pass++)
    continue;
}
