/* SPDX-License-Identifier: MIT */

/* A table's rows. Rules cut its lines into bands. A band is one row of wrapped cells, unless its
 * text shows that it is several; then each line either starts a row or continues one. */

#include "document/layout/tables.h"

#include <math.h>

#define MAX_HEADER_LINES 8

/* In heights of a line. A cell that is centred in its row is half a line off its neighbours. */
#define HALF_LINE 0.75F
#define MAX_WRAP_PITCH 1.55F
#define EMPTY_LINE 1.8F

typedef enum
{
  WRAP_NONE,
  WRAP_POSSIBLE, /* the line above had no room for the next word */
  WRAP_LIKELY,   /* the words run on */
} Wrap;

typedef struct
{
  SbPrintedTable *table;
  const SbEntry **above; /* the last entry in each column */
  guint row_start;       /* the first line of the row that is open */
  float row_pitch;       /* the usual distance from a row's first line to the line before */
  guint n_header_lines;
  guint first_column;
} Rows;

static SbEntry *
get_first (const Rows *rows, guint line)
{
  return sb_printed_table_entry (rows->table, rows->table->starts[line]);
}

static SbEntry *
get_end (const Rows *rows, guint line)
{
  return get_first (rows, line + 1);
}

static const SbTextLine *
get_line (const Rows *rows, guint line)
{
  return &rows->table->lines->lines[line];
}

static float
get_pitch (const Rows *rows, guint line)
{
  return get_line (rows, line)->middle - get_line (rows, line - 1)->middle;
}

/* Returns: (nullable): what the open row has above @entry. */
static const SbEntry *
get_above (const Rows *rows, const SbEntry *entry)
{
  const SbEntry *above = rows->above[entry->column];

  return above != NULL && above->line >= rows->row_start ? above : NULL;
}

static void
pass_line (Rows *rows, guint line)
{
  for (const SbEntry *entry = get_first (rows, line); entry < get_end (rows, line); entry++)
    for (guint i = entry->column; i <= entry->last_column; i++)
      rows->above[i] = entry;
}

/* The share of the table's width that rules cover, between a line and the one before. A rule as
 * wide as the words above it only underlines them. */
static float
measure_rules (const Rows *rows, guint line)
{
  const GArray *rules = rows->table->print->across;
  SbArea area = rows->table->area;
  float covered = 0;

  for (guint i = sb_rules_seek (rules, get_line (rows, line - 1)->middle); i < rules->len; i++)
    {
      const SbRule *rule = &g_array_index (rules, SbRule, i);
      gboolean is_underline = FALSE;

      if (rule->at >= get_line (rows, line)->middle)
        break;
      for (const SbEntry *entry = get_first (rows, line - 1); entry < get_end (rows, line - 1);
           entry++)
        is_underline |= rule->from > entry->piece.area.left - 1 &&
                        rule->to < entry->piece.area.right + entry->piece.height / 3 &&
                        rule->at < entry->piece.area.bottom + 1;
      if (!is_underline)
        covered += MAX (0, MIN (rule->to, area.right) - MAX (rule->from, area.left));
    }

  return covered / sb_area_width (area);
}

/* A little room at the left is an indent. More is that of text that is not set to the left. */
static float
measure_room (const SbTableColumn *column, const SbPiece *piece)
{
  float left = piece->area.left - column->start;

  return column->stop - piece->area.right + (left > piece->height * 2.5F ? left : 0);
}

static Wrap
judge_wrap (const Rows *rows, const SbEntry *above, const SbEntry *entry)
{
  const SbPiece *before = &above->piece, *piece = &entry->piece;
  const SbTableColumn *column = sb_printed_table_column (rows->table, above->last_column);
  gboolean is_long = sb_area_width (before->area) > before->height * 3.5F;
  gunichar first = sb_piece_get_first (piece), last = sb_piece_get_last (before);
  gboolean is_phrase = before->n_words > 1 || sb_is_unspaced (last);
  gboolean is_full = measure_room (column, before) < sb_piece_measure_start (piece);

  if (above->is_number || last == ':' || sb_piece_count_leaders (before) > 0)
    return WRAP_NONE;
  if (last == ',' || last == '-' || last == '/' || last == '&' || (first == '(' && is_full) ||
      (g_unichar_islower (first) && (is_phrase || piece->n_words > 1 || (is_full && is_long)) &&
       (is_full || !g_unichar_islower (sb_piece_get_first (before)))))
    return WRAP_LIKELY;

  return is_phrase && is_full && is_long ? WRAP_POSSIBLE : WRAP_NONE;
}

/* A figure does not wrap. So one under another is in a new row, unless it is a bracketed aside. */
static guint
count_stacked_numbers (const Rows *rows, guint line)
{
  guint count = 0;

  for (const SbEntry *entry = get_first (rows, line); entry < get_end (rows, line); entry++)
    {
      const SbEntry *above = get_above (rows, entry);

      count += above != NULL && above->line < line && above->is_number && entry->is_number;
    }

  return count;
}

static gboolean
has_only_label (const Rows *rows)
{
  for (guint i = rows->first_column + 1; i < rows->table->columns->len; i++)
    if (rows->above[i] != NULL && rows->above[i]->line >= rows->row_start &&
        rows->above[i]->column > rows->first_column)
      return FALSE;

  return TRUE;
}

/* Whether @entry is indented as the rest of a label is, and not as the first of several items. */
static gboolean
hangs (const Rows *rows, const SbEntry *label, const SbEntry *entry)
{
  float left = entry->piece.area.left;

  return left > label->piece.area.left + 1 &&
         (entry + 1 == get_end (rows, entry->line) ||
          entry->line + 1 == rows->table->lines->count ||
          get_first (rows, entry->line + 1)->piece.area.left < left - 1);
}

/* A cell that is centred in its row, or set at its foot, starts above the row's label. Such a line
 * is nearer to the next one than to the one before. */
static gboolean
leads_row (const Rows *rows, guint line)
{
  return line > 0 && line + 1 < rows->table->lines->count &&
         get_first (rows, line)->column != rows->first_column &&
         get_pitch (rows, line + 1) < get_pitch (rows, line) * SB_NEARER;
}

/* Whether the open row was begun by such a line, and @line is as near. */
static gboolean
awaits_label (const Rows *rows, guint line)
{
  const SbEntry *label = rows->above[rows->first_column];

  return (label == NULL || label->line < rows->row_start) && leads_row (rows, rows->row_start) &&
         get_pitch (rows, line) < get_pitch (rows, rows->row_start) * SB_NEARER;
}

static gboolean
continues_row (const Rows *rows, guint line)
{
  const SbEntry *first = get_first (rows, line), *end = get_end (rows, line);
  const SbEntry *label = first->column == rows->first_column ? get_above (rows, first) : NULL;
  float pitch = get_pitch (rows, line), height = get_line (rows, line)->height;
  guint counts[WRAP_LIKELY + 1] = { 0 }, n_under = 0;

  if (count_stacked_numbers (rows, line) > 0)
    return FALSE;
  if (pitch < height * HALF_LINE || awaits_label (rows, line))
    return TRUE;
  if (pitch > height * MAX_WRAP_PITCH ||
      (leads_row (rows, line) && pitch > rows->row_pitch * SB_NEARER))
    return FALSE;

  for (const SbEntry *entry = first; entry < end; entry++)
    if (get_above (rows, entry) != NULL)
      {
        counts[judge_wrap (rows, get_above (rows, entry), entry)]++;
        n_under++;
      }

  if (pitch < rows->row_pitch * 0.8F)
    return TRUE;
  if (label == NULL)
    return n_under == end - first &&
           (counts[WRAP_LIKELY] > 0 || counts[WRAP_POSSIBLE] > 0 ||
            (n_under * 2 < rows->table->columns->len && !first->is_number));
  if (n_under > 1)
    return counts[WRAP_NONE] == 0 && judge_wrap (rows, label, first) == WRAP_LIKELY &&
           n_under == end - first && counts[WRAP_LIKELY] * 2 > n_under &&
           !g_unichar_islower (sb_piece_get_first (&get_first (rows, rows->row_start)->piece));

  /* A long label has its figures beside its first line or its last. */
  return (end - first == 1 || has_only_label (rows)) &&
         (counts[WRAP_LIKELY] > 0 || (counts[WRAP_POSSIBLE] > 0 && hangs (rows, label, first)));
}

/* Whether the line has several headings under one that spans them. */
static gboolean
divides_span (const Rows *rows, guint line)
{
  for (const SbEntry *entry = get_first (rows, line); entry + 1 < get_end (rows, line); entry++)
    if (entry->column != entry[1].column && get_above (rows, entry) != NULL &&
        get_above (rows, entry) == get_above (rows, entry + 1))
      return TRUE;

  return FALSE;
}

/* Whether a line has something new in the first column, and in another. */
static gboolean
looks_like_row (const Rows *rows, guint line)
{
  const SbEntry *first = get_first (rows, line), *last = get_end (rows, line) - 1;

  return first->column == rows->first_column && last->column != first->column &&
         !g_unichar_islower (sb_piece_get_first (&first->piece)) &&
         !g_unichar_islower (sb_piece_get_first (&last->piece));
}

/* Even in a band, an empty line across all columns before a new label starts a row. */
static gboolean
follows_gap (const Rows *rows, guint line)
{
  return get_pitch (rows, line) > get_line (rows, line)->height * EMPTY_LINE &&
         (rows->table->is_ruled
              ? looks_like_row (rows, line) && get_above (rows, get_first (rows, line)) != NULL
              : line >= rows->n_header_lines);
}

static gboolean
has_several_rows (const Rows *rows, guint first, guint end)
{
  g_autofree const SbEntry **above = g_new0 (const SbEntry *, rows->table->columns->len);
  Rows trial = { rows->table, above, first, .first_column = rows->first_column };
  guint n_lines = end - first, n_like_rows = 0, n_stacked = 0;

  for (guint line = first; line < end; pass_line (&trial, line++))
    {
      guint count = count_stacked_numbers (&trial, line);
      gboolean is_aside = sb_piece_get_first (&get_end (rows, line)[-1].piece) == '(';

      n_like_rows += looks_like_row (rows, line);
      n_stacked += looks_like_row (rows, line) ? count > 0 : count > 1 && !is_aside;
    }

  if (n_stacked > 0 && n_stacked * 4 >= n_lines)
    return TRUE;
  if (n_lines * 2 > rows->table->lines->count)
    return !rows->table->is_ruled || n_like_rows >= 3;

  return n_like_rows >= 3 && n_like_rows * 4 > n_lines * 3 && first > 0;
}

static float
find_row_pitch (const Rows *rows)
{
  g_autoptr (GArray) pitches = g_array_new (FALSE, FALSE, sizeof (float));

  for (guint line = rows->n_header_lines + 1; line < rows->table->lines->count; line++)
    if (looks_like_row (rows, line))
      {
        float pitch = get_pitch (rows, line);

        g_array_append_val (pitches, pitch);
      }

  g_array_sort (pitches, sb_compare_floats);
  return pitches->len > 0 ? g_array_index (pitches, float, pitches->len / 3) : 0;
}

static gboolean
has_figures (const Rows *rows, guint line)
{
  return looks_like_row (rows, line) && get_end (rows, line)[-1].is_number;
}

/* Returns the first line from @line on that is not just more of the later headings. */
static guint
skip_wrapped (const Rows *rows, guint line)
{
  while (line < MIN (rows->table->lines->count / 2, MAX_HEADER_LINES) &&
         get_first (rows, line)->column != rows->first_column &&
         !get_end (rows, line)[-1].is_number &&
         get_pitch (rows, line) < get_line (rows, line)->height * 1.25F)
    line++;
  return line;
}

/* Whether @line has only a label, and the lines around it have only the other columns. */
static gboolean
is_centred_label (const Rows *rows, guint line)
{
  return line > 0 && line + 1 < rows->table->lines->count &&
         get_end (rows, line)[-1].column == rows->first_column &&
         get_first (rows, line + 1)->column != rows->first_column;
}

/* The header ends at the first rule across the table, if no figures come before that. */
static guint
count_header_lines (const Rows *rows, const float *ruled)
{
  guint count = rows->table->lines->count, n_figures = 0;

  for (guint line = 1; line < MIN (count, MAX_HEADER_LINES + 1); line++)
    {
      if ((n_figures += has_figures (rows, line - 1)) > 1)
        break;
      if (ruled[line] > 0.9F)
        return line * 3 <= count * 2 ? line : 0;
    }

  /* Without such a rule, headings stack up from the line that names the first column. */
  for (guint line = 0; line < MIN (count / 2, MAX_HEADER_LINES / 2); line++)
    if (is_centred_label (rows, line))
      return line + 2;
    else if (get_first (rows, line)->column == rows->first_column)
      return looks_like_row (rows, line) && !has_figures (rows, line)
                 ? skip_wrapped (rows, line + 1)
                 : line;

  return 0;
}

/* A cell that spans rows has no rule where its neighbours have one. Its text goes to the first of
 * those rows. @whole_from is the first of the rows up to this one that each fill their band. */
static void
lift_spanning (const Rows *rows, SbEntry *entry, guint whole_from, const float *middles)
{
  const SbEntry *above = rows->above[entry->column];
  const GArray *rules = rows->table->print->across;
  float x = sb_area_x (entry->piece.area), y = sb_area_y (entry->piece.area);

  if (above != NULL && above->row >= whole_from && above->column == entry->column &&
      above->last_column == entry->last_column && !(above->is_number && entry->is_number) &&
      sb_rules_find (rules, sb_area_y (above->piece.area), y, x) == NULL &&
      y - sb_area_y (above->piece.area) < entry->piece.height * MAX_WRAP_PITCH)
    entry->row = above->row;
  else if (above != NULL && above->line >= rows->row_start)
    entry->row = above->column == entry->column ? above->row : entry->row;
  else if (rows->table->is_ruled)
    while (entry->row > whole_from && (above == NULL || above->row + 1 < entry->row) &&
           sb_rules_find (rules, middles[entry->row - 1], y, x) == NULL)
      entry->row--;
}

void
sb_printed_table_find_rows (SbPrintedTable *table)
{
  guint count = table->lines->count, row = 0, whole_from = 0;
  g_autofree const SbEntry **above = g_new0 (const SbEntry *, table->columns->len);
  g_autofree float *ruled = g_new0 (float, count);
  g_autofree float *middles = g_new0 (float, count); /* of each row's last line */
  Rows rows = { table, above, .first_column = G_MAXUINT };
  gboolean is_several = FALSE;

  for (guint line = 0; line < count; line++)
    {
      rows.first_column = MIN (rows.first_column, get_first (&rows, line)->column);
      ruled[line] = line > 0 ? measure_rules (&rows, line) : 1;
    }
  rows.n_header_lines = table->is_ruled ? 0 : count_header_lines (&rows, ruled);
  rows.row_pitch = find_row_pitch (&rows);

  for (guint line = 0, band_end = 0; line < count; pass_line (&rows, line++))
    {
      gboolean starts_band = line == band_end, is_header = line < rows.n_header_lines, is_apart;

      if (starts_band)
        {
          for (band_end++;
               band_end < count && ruled[band_end] == 0 && band_end != rows.n_header_lines;)
            band_end++;
          is_several = !is_header && has_several_rows (&rows, line, band_end);
        }

      is_apart = !starts_band && follows_gap (&rows, line);
      if (line > 0 && (starts_band || is_apart || divides_span (&rows, line) ||
                       (is_several && !continues_row (&rows, line))))
        {
          row++;
          rows.row_start = line;
        }
      if (is_apart)
        whole_from = row;
      if (is_several || (!table->is_ruled && !is_header))
        whole_from = row + 1;

      middles[row] = get_line (&rows, line)->middle;
      for (SbEntry *entry = get_first (&rows, line); entry < get_end (&rows, line); entry++)
        {
          entry->row = row;
          lift_spanning (&rows, entry, whole_from, middles);
        }
    }
}
