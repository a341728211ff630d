/* SPDX-License-Identifier: MIT */

/* References follow their cells, as when rows are inserted in Excel. Beyond that, a range that
 * reaches a list's last row takes in the new ones, or a total would leave them out. */

#include "document/workbook/editor.h"

guint
sb_tab_move_row (const SbTab *tab, guint row)
{
  guint moved = row;

  for (guint i = 0; i < tab->growths->len; i++)
    {
      const SbGrowth *growth = tab->growths->pdata[i];

      moved += row > growth->end ? growth->n_inserted : 0;
    }

  return moved;
}

SbArea
sb_tab_move_area (const SbTab *tab, SbArea area)
{
  area.top = MIN (sb_tab_move_row (tab, area.top), SB_SHEET_MAX_ROWS);
  area.bottom = MIN (sb_tab_move_row (tab, area.bottom), SB_SHEET_MAX_ROWS);
  return area;
}

SbArea
sb_growth_get_area (const SbGrowth *growth)
{
  guint last = sb_tab_move_row (growth->tab, growth->last);

  return (SbArea){ last + 1, growth->left, last + growth->count, growth->right };
}

static gboolean
forget (SbLexeme *reference, gpointer unused)
{
  return FALSE;
}

/* Whether they differ only in their references. */
static gboolean
are_alike (const char *a, const char *b)
{
  g_autofree char *shape_a = b != NULL ? sb_formula_map (a, forget, NULL) : NULL;
  g_autofree char *shape_b = b != NULL ? sb_formula_map (b, forget, NULL) : NULL;

  return b != NULL && g_str_equal (shape_a, shape_b);
}

static gboolean
next_reference (SbLexeme *lexeme)
{
  while (sb_formula_next (lexeme))
    if (lexeme->kind == SB_LEXEME_REFERENCE)
      return TRUE;

  return FALSE;
}

typedef struct
{
  const SbHolder *holder;
  const char *formula;
  SbLexeme twin; /* what the formula above has in the place of the reference */
  gboolean has_twin;
} Mover;

/* Whether the end of a range goes with the formula's own row, as that of a running total does. */
static gboolean
slides (const Mover *self, const SbGrowth *growth, const SbLexeme *range, const SbCorner *end)
{
  const SbHolder *holder = self->holder;

  if (end->is_row_fixed || holder->kind != SB_HOLDER_CELL)
    return !end->is_row_fixed && holder->kind != SB_HOLDER_SERIES;
  if (self->has_twin && are_alike (self->formula, holder->above))
    return sb_lexeme_get_area (&self->twin).bottom + 1 == end->row;
  return holder->tab == growth->tab && holder->row == end->row &&
         (range->from.is_row_fixed ||
          (holder->column >= growth->left && holder->column <= growth->right));
}

/* Whether the formula is in the list's own columns, from its first row down to @bottom. */
static gboolean
is_within (const SbHolder *holder, const SbGrowth *growth, guint bottom)
{
  return holder->tab == growth->tab && holder->row >= growth->first && holder->row <= bottom &&
         holder->column >= growth->left && holder->column <= growth->right;
}

/* Such as the last quarter of a list of months. A range that only leaves out an opening balance is
 * none, and neither is one in the list's own rows or its totals. */
static gboolean
is_last_part (const SbHolder *holder, const SbGrowth *growth, SbArea area)
{
  return area.top > growth->first_figures + 1 && area.bottom == growth->last &&
         !is_within (holder, growth, growth->total ?: growth->last);
}

static gboolean
grows (const Mover *self, const SbGrowth *growth, const SbLexeme *reference, const SbCorner *end)
{
  SbHolderKind kind = self->holder->kind;
  SbArea area = sb_lexeme_get_area (reference);
  guint last = MAX (growth->last, growth->first);

  if (kind == SB_HOLDER_PLACE || area.bottom < last || area.left > growth->right ||
      area.right < growth->left)
    return FALSE;
  if (kind == SB_HOLDER_FORMAT)
    return area.top <= last || (area.bottom == growth->end && growth->n_inserted > 0);

  /* B9:D9 means its row. One cell means the list only in a chart, while there is no other. */
  if (area.top > last || (area.top == area.bottom && area.left != area.right) ||
      (!reference->is_range && (kind != SB_HOLDER_SERIES || area.top != growth->first)))
    return FALSE;
  return !is_last_part (self->holder, growth, area) && !slides (self, growth, reference, end);
}

/* Returns: (nullable): a name for a formula that stands apart from the list and its rows. */
static const char *
name_outsider (const SbHolder *holder, const SbGrowth *growth, SbArea area)
{
  guint bottom = growth->end < SB_SHEET_MAX_ROWS ? growth->end : growth->last + growth->count;

  if (holder->kind == SB_HOLDER_SERIES)
    return "A chart";
  if (holder->kind == SB_HOLDER_NAME)
    return "A defined name";
  if (holder->row == 0)
    return holder->kind != SB_HOLDER_PLACE && area.top < area.bottom
               ? "A rule, a control or a pivot table"
               : NULL;
  if (is_within (holder, growth, bottom))
    return NULL;

  return sb_tab_name_cell (holder->tab, sb_tab_move_row (holder->tab, holder->row), holder->column);
}

/* Such as a closing balance, or a chart with a series for each row. Whether it means those rows or
 * the last ones cannot be told. */
static void
note_left_behind (const Mover *self, const SbGrowth *growth, const SbLexeme *reference)
{
  SbArea area = sb_lexeme_get_area (reference);
  const char *name;

  if (area.bottom == growth->last && area.top >= growth->first && area.left <= growth->right &&
      area.right >= growth->left && (name = name_outsider (self->holder, growth, area)) != NULL)
    sb_editor_note (
        self->holder->editor,
        "%s still refers to %s, where the list ended, and does not take in the new rows. Check whether it should.",
        name, sb_tab_name_area (growth->tab, sb_tab_move_area (growth->tab, area)));
}

static void
move_corner (const Mover *self, const SbTab *tab, SbCorner *corner)
{
  if (corner->is_row_fixed || self->holder->kind != SB_HOLDER_NAME)
    corner->row = MIN (sb_tab_move_row (tab, corner->row), SB_SHEET_MAX_ROWS);
}

static gboolean
move_reference (SbLexeme *reference, gpointer user_data)
{
  Mover *self = user_data;
  g_autofree char *sheet = sb_lexeme_dup_sheet (reference);
  const SbTab *tab =
      sheet != NULL ? sb_editor_find_tab (self->holder->editor, sheet) : self->holder->tab;
  SbCorner *end = reference->from.row > reference->to.row ? &reference->from : &reference->to;
  guint bottom = 0;

  self->has_twin = next_reference (&self->twin);
  if (tab == NULL || end->row == 0)
    return TRUE;

  for (guint i = 0; i < tab->growths->len; i++)
    if (grows (self, tab->growths->pdata[i], reference, end))
      bottom = MAX (bottom, sb_growth_get_area (tab->growths->pdata[i]).bottom);
    else
      note_left_behind (self, tab->growths->pdata[i], reference);

  move_corner (self, tab, &reference->from);
  move_corner (self, tab, &reference->to);
  end->row = MAX (end->row, bottom);
  return TRUE;
}

char *
sb_holder_move (const SbHolder *holder, const char *formula)
{
  return sb_formula_map (formula, move_reference,
                         &(Mover){ holder, formula, { .end = holder->above ?: "" } });
}

typedef struct
{
  guint rows;
  const SbGrowth *growth;
  SbLexeme twin;
} Filler;

static void
fill_corner (SbCorner *corner, const SbCorner *twin, guint rows)
{
  if (corner->row > 0 && !corner->is_row_fixed &&
      (twin == NULL || twin->row != corner->row || twin->column != corner->column))
    corner->row += rows;
}

/* A list of one row has no second formula to show what stays. Its total does, and a cell above it.
 */
static gboolean
is_fixed_point (const SbGrowth *growth, const SbLexeme *reference)
{
  SbCorner cell = reference->from;
  guint first = sb_tab_move_row (growth->tab, growth->first);
  gboolean is_in_list = cell.column >= growth->left && cell.column <= growth->right;

  return growth->first == growth->last && growth->table == NULL && !reference->is_range &&
         reference->body == reference->start &&
         (cell.row + is_in_list < first ||
          (growth->total > 0 && cell.row >= sb_tab_move_row (growth->tab, growth->total)));
}

static gboolean
fill_reference (SbLexeme *reference, gpointer user_data)
{
  Filler *self = user_data;
  gboolean has_twin = next_reference (&self->twin);

  if (is_fixed_point (self->growth, reference))
    return TRUE;

  fill_corner (&reference->from, has_twin ? &self->twin.from : NULL, self->rows);
  fill_corner (&reference->to, has_twin ? &self->twin.to : NULL, self->rows);
  return MAX (reference->from.row, reference->to.row) <= SB_SHEET_MAX_ROWS;
}

/* A program that writes =B2*H1 and =B3*H1 needs no $, and Excel's own filling would go wrong. */
char *
sb_growth_fill_formula (const SbGrowth *growth, const char *formula, const char *above, guint rows)
{
  return sb_formula_map (
      formula, fill_reference,
      &(Filler){ rows, growth, { .end = are_alike (formula, above) ? above : "" } });
}
