/* SPDX-License-Identifier: MIT */

/* Finds the tables whose rules cross to form a grid. */

#include "document/layout/tables.h"

/* In points. Rules that come this close meet. */
#define REACH 3
#define MAX_GRIDS 200
#define MAX_CELL_LINES 8

/* Rules that hang together. */
typedef struct
{
  SbArea area;
  float top, bottom; /* of the upright rules that are not its sides */
  guint n_across;
} Grid;

static guint
find_root (guint *parents, guint index)
{
  while (parents[index] != index)
    index = parents[index] = parents[parents[index]];
  return index;
}

/* Returns a forest of all the rules: those across, and then the upright ones. */
static guint *
connect_rules (const SbPrint *print)
{
  guint n_across = print->across->len, count = n_across + print->down->len;
  guint *parents = g_new0 (guint, count);

  for (guint i = 0; i < count; i++)
    parents[i] = i;
  for (guint i = 0; i < n_across; i++)
    {
      const SbRule *rule = &g_array_index (print->across, SbRule, i);

      for (guint j = sb_rules_seek (print->down, rule->from - REACH); j < print->down->len; j++)
        {
          const SbRule *other = &g_array_index (print->down, SbRule, j);

          if (other->at > rule->to + REACH)
            break;
          if (other->from - REACH <= rule->at && rule->at <= other->to + REACH)
            parents[find_root (parents, n_across + j)] = find_root (parents, i);
        }
    }

  return parents;
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  SbArea first = ((const Grid *) a)->area, second = ((const Grid *) b)->area;

  return sb_order (sb_area_width (first) * sb_area_height (first),
                   sb_area_width (second) * sb_area_height (second));
}

/* The smallest come first, so that a frame does not take the tables in it. */
static GArray *
find_grids (const SbPrint *print)
{
  const SbArea nowhere = { G_MAXFLOAT, G_MAXFLOAT, -G_MAXFLOAT, -G_MAXFLOAT };
  guint n_across = print->across->len, count = n_across + print->down->len;
  g_autofree guint *parents = connect_rules (print);
  g_autofree Grid *all = g_new0 (Grid, count);
  GArray *grids = g_array_new (FALSE, FALSE, sizeof (Grid));

  for (guint i = 0; i < count; i++)
    all[i] = (Grid){ nowhere, .top = G_MAXFLOAT, .bottom = -G_MAXFLOAT };
  for (guint i = 0; i < n_across; i++)
    {
      SbRule rule = g_array_index (print->across, SbRule, i);
      Grid *grid = &all[find_root (parents, i)];

      grid->area = sb_area_unite (grid->area, (SbArea){ rule.from, rule.at, rule.to, rule.at });
      grid->n_across++;
    }

  for (guint i = n_across; i < count; i++)
    {
      SbRule rule = g_array_index (print->down, SbRule, i - n_across);
      Grid *grid = &all[find_root (parents, i)];

      if (rule.at > grid->area.left + REACH * 3 && rule.at < grid->area.right - REACH * 3)
        {
          grid->top = MIN (grid->top, rule.from);
          grid->bottom = MAX (grid->bottom, rule.to);
        }
      grid->area.top = MIN (grid->area.top, rule.from);
      grid->area.bottom = MAX (grid->area.bottom, rule.to);
    }

  for (guint i = 0; i < count && grids->len < MAX_GRIDS; i++)
    if (all[i].n_across >= 2 && all[i].top < all[i].bottom)
      g_array_append_val (grids, all[i]);
  g_array_sort (grids, compare_sizes);
  return grids;
}

static GPtrArray *
list_words (const GPtrArray *words, SbArea area)
{
  GPtrArray *inside = g_ptr_array_new ();

  for (guint i = 0; i < words->len; i++)
    if (sb_area_holds (area, ((SbWord *) words->pdata[i])->area))
      g_ptr_array_add (inside, words->pdata[i]);
  return inside;
}

/* Whether the text in @area is in columns, as a header or a total without upright rules is. */
static gboolean
has_cells (const SbPrint *print, const GPtrArray *words, SbArea area)
{
  g_autoptr (GPtrArray) inside = list_words (words, area);
  g_autoptr (SbLines) lines = sb_lines_new (print, (SbWord **) inside->pdata, inside->len);
  guint n_parted = 0;

  for (guint i = 0; i < lines->count; i++)
    n_parted += lines->lines[i].n_pieces > 1;
  return n_parted * 2 > lines->count;
}

/* A frame may also hold the table's title and its notes. */
static SbArea
trim_frame (const SbPrint *print, const GPtrArray *words, const Grid *grid)
{
  SbArea area = grid->area;

  if (!has_cells (print, words, (SbArea){ area.left, area.top, area.right, grid->top }))
    area.top = grid->top;
  if (!has_cells (print, words, (SbArea){ area.left, grid->bottom, area.right, area.bottom }))
    area.bottom = grid->bottom;
  return area;
}

/* How many bands the rules across make. */
static guint
count_bands (const SbPrintedTable *table)
{
  const GArray *rules = table->print->across;
  float last = table->area.top;
  guint count = 1;

  for (guint i = sb_rules_seek (rules, last); i < rules->len; i++)
    {
      const SbRule *rule = &g_array_index (rules, SbRule, i);

      if (rule->at > table->area.bottom - REACH * 2)
        break;
      if (rule->at > last + REACH * 2 && rule->to > table->area.left &&
          rule->from < table->area.right)
        {
          last = rule->at;
          count++;
        }
    }

  return count;
}

/* Columns of prose may have a rule between them that meets those of the header and the footer. */
static gboolean
is_framed_prose (const SbPrintedTable *table)
{
  const SbLines *lines = table->lines;
  guint n_wide = 0;

  for (guint i = 0; i < lines->n_pieces; i++)
    n_wide += sb_piece_is_wide (&lines->pieces[i]);
  return n_wide * 4 >= lines->n_pieces * 3 && lines->count > count_bands (table) * MAX_CELL_LINES;
}

/* The bars and grid lines of a chart cross too, but its labels fill few of the cells they make. */
static gboolean
is_plausible (const SbPrintedTable *table)
{
  SbTableCensus census = sb_printed_table_count (table);
  guint n_cells = table->n_rows * table->columns->len;

  if (census.is_chart || is_framed_prose (table) || census.n_full_rows < 2 ||
      census.n_full_rows * 3 < table->n_rows)
    return FALSE;

  return census.n_cells * 4 >= n_cells &&
         (count_bands (table) <= table->n_rows * 2 || census.n_cells * 4 >= n_cells * 3);
}

static void
remove_words (GPtrArray *words, SbArea area)
{
  guint count = 0;

  for (guint i = 0; i < words->len; i++)
    if (!sb_area_holds (area, ((SbWord *) words->pdata[i])->area))
      words->pdata[count++] = words->pdata[i];
  g_ptr_array_set_size (words, (int) count);
}

GPtrArray *
sb_take_ruled_tables (const SbPrint *print, GPtrArray *words)
{
  GPtrArray *tables = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_printed_table_free);
  g_autoptr (GArray) grids = find_grids (print);

  for (guint i = 0; i < grids->len; i++)
    {
      SbArea area = trim_frame (print, words, &g_array_index (grids, Grid, i));
      g_autoptr (GPtrArray) inside = list_words (words, area);
      g_autoptr (SbPrintedTable) table =
          sb_printed_table_new (print, (SbWord **) inside->pdata, inside->len, area, TRUE);

      if (table != NULL && is_plausible (table))
        {
          remove_words (words, area);
          g_ptr_array_add (tables, g_steal_pointer (&table));
        }
    }

  return tables;
}
