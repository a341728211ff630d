/* SPDX-License-Identifier: MIT */

/* A table's columns: its upright rules, and the white space that runs down between its texts. */

#include "document/layout/tables.h"

#include <math.h>

#define MAX_COLUMNS 256

/* In points. How far text may stick out of its column. */
#define OVERHANG 1.5F

/* Where a piece starts or stops. */
typedef struct
{
  float x;
  int step;
} Edge;

static void
add_column (SbPrintedTable *table, float left, gboolean is_at_rule)
{
  if (table->columns->len < MAX_COLUMNS)
    g_array_append_val (table->columns, ((SbTableColumn){ left, G_MAXFLOAT, left, is_at_rule }));
}

static guint
find_column (const SbPrintedTable *table, float x)
{
  guint low = 0, high = table->columns->len;

  while (high - low > 1)
    {
      guint middle = (low + high) / 2;

      if (sb_printed_table_column (table, middle)->left <= x)
        low = middle;
      else
        high = middle;
    }

  return low;
}

/* Rules that are closer are a double rule, or the sides of a cell and of its shading. */
static float
get_least_width (const SbPrintedTable *table)
{
  return MIN (table->lines->lines[0].height * 0.7F, 8);
}

static void
add_ruled_columns (SbPrintedTable *table)
{
  const GArray *rules = table->print->down;
  float last = table->area.left, height = table->lines->lines[0].height;

  for (guint i = sb_rules_seek (rules, last); i < rules->len; i++)
    {
      const SbRule *rule = &g_array_index (rules, SbRule, i);

      if (rule->at > table->area.right - 3)
        break;
      if (rule->at > last + get_least_width (table) &&
          MIN (rule->to, table->area.bottom) - MAX (rule->from, table->area.top) > height * 0.9F)
        add_column (table, last = rule->at, TRUE);
    }
}

/* A line of one piece may be a heading across the table, so only the others are counted. */
static GArray *
list_edges (const SbLines *lines)
{
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (Edge));

  for (const SbTextLine *line = lines->lines; line < lines->lines + lines->count; line++)
    for (guint i = 0; line->n_pieces > 1 && i < line->n_pieces; i++)
      {
        g_array_append_val (edges, ((Edge){ line->pieces[i].area.left, 1 }));
        g_array_append_val (edges, ((Edge){ line->pieces[i].area.right, -1 }));
      }

  g_array_sort (edges, sb_compare_floats);
  return edges;
}

/* Counts how many pieces cover each x. A valley in that count is a gap between columns, even if a
 * few headings bridge it. */
static GArray *
find_valleys (const SbLines *lines)
{
  g_autoptr (GArray) edges = list_edges (lines);
  GArray *valleys = g_array_new (FALSE, FALSE, sizeof (float));
  int depth = 0, peak = 0, floor = 0;
  float x = 0, width = 0;

  for (guint i = 0; i + 1 < edges->len && valleys->len < MAX_COLUMNS; i++)
    {
      const Edge *edge = &g_array_index (edges, Edge, i);
      float stretch = edge[1].x - edge->x;

      depth += edge->step;
      if (stretch <= 0)
        continue;

      if (floor < depth && floor < peak && floor * 5 <= MIN (peak, depth) * 2)
        {
          g_array_append_val (valleys, x);
          peak = 0;
        }
      if (depth >= peak)
        {
          peak = floor = depth;
          width = 0;
        }
      else if (depth < floor || (depth == floor && stretch > width))
        {
          floor = depth;
          width = stretch;
          x = edge->x + stretch / 2;
        }
    }

  return valleys;
}

/* Whether white space at @x parts the text between @left and @right. A heading that is set to
 * the left of its figures leaves such a space too, but no line has text on both sides of it. */
static gboolean
parts_text (const SbPrintedTable *table, float left, float x, float right, gboolean is_strict)
{
  guint n_lines = 0, n_parted = 0;

  for (guint i = 0; i < table->lines->count; i++)
    {
      const SbTextLine *line = &table->lines->lines[i];
      gboolean has_left = FALSE, has_right = FALSE, has_any = FALSE;

      for (guint j = 0; j < line->n_pieces && line->pieces[j].area.left < right; j++)
        {
          SbArea area = line->pieces[j].area;

          has_any |= area.right > left;
          has_left |= area.right > left && area.right <= x &&
                      !(is_strict && line->pieces[j].n_words == 1 &&
                        sb_word_is_ordinal (line->pieces[j].words[0]));
          has_right |= area.left >= x;
        }

      n_lines += has_any;
      n_parted += has_left && has_right;
    }

  return is_strict ? n_parted >= 3 && n_parted * 2 > n_lines : n_parted > 0;
}

static void
add_white_columns (SbPrintedTable *table)
{
  g_autoptr (GArray) valleys = find_valleys (table->lines);
  gboolean has_rules = table->is_ruled && table->columns->len > 1;

  for (guint i = 0; i < valleys->len && table->columns->len < MAX_COLUMNS; i++)
    {
      float x = g_array_index (valleys, float, i);
      guint index = find_column (table, x);
      float right = i + 1 < valleys->len ? g_array_index (valleys, float, i + 1) : G_MAXFLOAT;

      if (index + 1 < table->columns->len)
        right = MIN (right, sb_printed_table_column (table, index + 1)->left);
      if (parts_text (table, sb_printed_table_column (table, index)->left, x, right, has_rules))
        g_array_insert_val (table->columns, index + 1,
                            ((SbTableColumn){ x, G_MAXFLOAT, x, FALSE }));
    }
}

static void
add_entry (SbPrintedTable *table, SbPiece piece, guint line)
{
  float overhang = MIN (OVERHANG, sb_area_width (piece.area) / 2);
  SbEntry entry = { piece, line, .is_number = sb_piece_is_number (&piece),
                    .column = find_column (table, piece.area.left + overhang),
                    .last_column = find_column (table, piece.area.right - overhang) };
  SbTableColumn *column = sb_printed_table_column (table, entry.column);

  if (entry.column == entry.last_column)
    {
      column->start = MIN (column->start, piece.area.left);
      column->stop = MAX (column->stop, piece.area.right);
    }
  g_array_append_val (table->entries, entry);
}

/* In a tight table, neighbouring cells are no further apart than words. */
static gboolean
is_cell_boundary (const SbPrintedTable *table, SbWord **pair, float space)
{
  SbPiece before = { .words = pair, .n_words = 1 }, after = { .words = pair + 1, .n_words = 1 };
  float gap = pair[1]->area.left - pair[0]->area.right, height = sb_area_height (pair[1]->area);

  return gap > height * 0.15F &&
         find_column (table, sb_area_x (pair[0]->area)) !=
             find_column (table, sb_area_x (pair[1]->area)) &&
         (gap > space * 1.3F || (sb_piece_is_number (&before) && sb_piece_is_number (&after) &&
                                 strlen (pair[0]->text) > 1 && strlen (pair[1]->text) > 1));
}

/* The narrowest space in @piece, or a usual one if it has nothing to compare. */
static float
measure_space (const SbPiece *piece)
{
  float space = piece->height * (piece->n_words > 2 ? 1 : 0.3F);

  for (guint i = 1; i < piece->n_words && piece->n_words > 2; i++)
    space = MIN (space, piece->words[i]->area.left - piece->words[i - 1]->area.right);
  return MAX (space, piece->height / 4);
}

static void
add_entries (SbPrintedTable *table, const SbPiece *whole, guint line)
{
  float space = measure_space (whole);

  for (guint i = 0; i < whole->n_words;)
    {
      SbPiece piece = { whole->words[i]->area, whole->height, whole->words + i, 1 };

      for (i++; i < whole->n_words && !is_cell_boundary (table, whole->words + i - 1, space); i++)
        {
          piece.area = sb_area_unite (piece.area, whole->words[i]->area);
          piece.n_words++;
        }
      add_entry (table, piece, line);
    }
}

/* Whether a cell at the height @y runs on over the left boundary of the column @index. */
static gboolean
is_open (const SbPrintedTable *table, guint index, float y)
{
  const SbTableColumn *column = sb_printed_table_column (table, index);

  return column->is_at_rule && sb_rules_find (table->print->down, column->left - 1,
                                              column->left + get_least_width (table), y) == NULL;
}

/* Text that is alone between two rules spans all the columns between them, if it is centred there
 * or crosses a boundary. Otherwise the row may just have been drawn without rules. */
static void
widen_to_rules (const SbPrintedTable *table, SbEntry *entry, guint low, guint high)
{
  float y = sb_area_y (entry->piece.area), left, right;
  guint first = entry->column, last = entry->last_column;

  while (first > 0 && is_open (table, first, y))
    first--;
  while (last + 1 < table->columns->len && is_open (table, last + 1, y))
    last++;

  left = sb_printed_table_column (table, first)->left;
  right = last + 1 < table->columns->len ? sb_printed_table_column (table, last + 1)->left
                                         : table->area.right;
  if (first >= low && last < high &&
      (last + 1 - first < table->columns->len || entry->column != entry->last_column ||
       fabsf (sb_area_x (entry->piece.area) - (left + right) / 2) < entry->piece.height))
    {
      entry->column = first;
      entry->last_column = last;
    }
}

/* A heading spans the columns that its own rule underlines. */
static void
widen_to_underline (const SbPrintedTable *table, SbEntry *entry, guint low, guint high)
{
  SbArea area = entry->piece.area;
  const SbRule *rule = sb_rules_find (table->print->across, sb_area_y (area),
                                      area.bottom + entry->piece.height * 0.7F, sb_area_x (area));
  guint first, last;

  if (rule == NULL || rule->to - rule->from > sb_area_width (table->area) * 0.95F ||
      fabsf (sb_area_x (area) - (rule->from + rule->to) / 2) > entry->piece.height * 2)
    return;

  first = find_column (table, MIN (rule->from + entry->piece.height, sb_area_x (area)));
  last = find_column (table, MAX (rule->to - entry->piece.height, sb_area_x (area)));
  if (first >= MAX (low, 1) && last < high)
    {
      entry->column = first;
      entry->last_column = last;
    }
}

static void
widen_spans (SbPrintedTable *table, guint line)
{
  for (guint i = table->starts[line]; i < table->starts[line + 1]; i++)
    {
      SbEntry *entry = sb_printed_table_entry (table, i);
      guint low = i > table->starts[line] ? entry[-1].last_column + 1 : 0;
      guint high = i + 1 < table->starts[line + 1] ? entry[1].column : table->columns->len;

      /* A heading that is wider than its figures may reach under its neighbour. */
      if (entry->column < low && entry->last_column >= low)
        entry->column = low;
      if (table->is_ruled)
        widen_to_rules (table, entry, low, high);
      else
        widen_to_underline (table, entry, low, high);
    }
}

void
sb_printed_table_find_columns (SbPrintedTable *table)
{
  const SbLines *lines = table->lines;

  add_column (table, table->area.left, FALSE);
  if (table->is_ruled)
    add_ruled_columns (table);
  add_white_columns (table);

  table->starts = g_new0 (guint, lines->count + 1);
  for (guint i = 0; i < lines->count; i++)
    {
      for (guint j = 0; j < lines->lines[i].n_pieces; j++)
        add_entries (table, &lines->lines[i].pieces[j], i);
      table->starts[i + 1] = table->entries->len;
      widen_spans (table, i);
    }
}
