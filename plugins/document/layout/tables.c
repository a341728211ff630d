/* SPDX-License-Identifier: MIT */

#include "document/layout/tables.h"

/* With fewer cells filled, it is scattered text. This also keeps the cells in step with the words.
 */
#define MAX_CELLS_PER_ENTRY 12
#define MAX_CURVES_SEEN 5000
#define CHART_CURVES 5
#define AXIS_MARKS 4

/* The last figures of a column, as long as they fall by one step. */
typedef struct
{
  double value, step;
  guint length;
} Scale;

static int
compare_cells (gconstpointer a, gconstpointer b)
{
  const SbEntry *first = a, *second = b;

  if (first->row != second->row)
    return first->row < second->row ? -1 : 1;
  return (first->column > second->column) - (first->column < second->column);
}

/* Numbers the columns anew, without those in which no cell starts. */
static void
drop_empty_columns (SbPrintedTable *table)
{
  g_autofree guint *numbers = g_new0 (guint, table->columns->len);
  guint count = 0;

  for (guint i = 0; i < table->entries->len; i++)
    numbers[sb_printed_table_entry (table, i)->column] = 1;
  for (guint i = 0; i < table->columns->len; i++)
    if (numbers[i] != 0)
      {
        *sb_printed_table_column (table, count) = *sb_printed_table_column (table, i);
        numbers[i] = count++;
      }

  g_array_set_size (table->columns, count);
  for (guint i = 0; i < table->entries->len; i++)
    {
      SbEntry *entry = sb_printed_table_entry (table, i);

      entry->column = numbers[entry->column];
      if (table->print->is_right_to_left)
        entry->column = count - 1 - entry->column;
    }
}

/* The same for rows, once the entries are sorted. */
static void
drop_empty_rows (SbPrintedTable *table)
{
  guint last = G_MAXUINT;

  table->n_rows = 0;
  for (guint i = 0; i < table->entries->len; i++)
    {
      SbEntry *entry = sb_printed_table_entry (table, i);

      table->n_rows += entry->row != last;
      last = entry->row;
      entry->row = table->n_rows - 1;
    }
}

SbPrintedTable *
sb_printed_table_new (const SbPrint *print, SbWord **words, guint count, SbArea area,
                      gboolean is_ruled)
{
  g_autoptr (SbPrintedTable) table = g_new (SbPrintedTable, 1);

  *table = (SbPrintedTable){ area,
                             print,
                             is_ruled,
                             g_ptr_array_sized_new (count),
                             .columns = g_array_new (FALSE, FALSE, sizeof (SbTableColumn)),
                             .entries = g_array_new (FALSE, FALSE, sizeof (SbEntry)) };
  for (guint i = 0; i < count; i++)
    if (!sb_word_is_dashes (words[i]))
      g_ptr_array_add (table->words, words[i]);
  table->lines = sb_lines_new (print, (SbWord **) table->words->pdata, table->words->len);
  if (table->lines->count < 2)
    return NULL;

  sb_printed_table_find_columns (table);
  if (table->columns->len < 2 || (gsize) table->columns->len * table->lines->count >
                                     (gsize) table->entries->len * MAX_CELLS_PER_ENTRY)
    return NULL;

  sb_printed_table_find_rows (table);
  drop_empty_columns (table);
  g_array_sort (table->entries, compare_cells);
  drop_empty_rows (table);

  table->place = (SbWord){ area, "", .table = table };
  table->place.area.bottom = area.top + table->lines->lines[0].height;
  return table->n_rows >= 2 && table->columns->len >= 2 ? g_steal_pointer (&table) : NULL;
}

void
sb_printed_table_free (SbPrintedTable *table)
{
  g_ptr_array_unref (table->words);
  sb_lines_free (table->lines);
  g_array_unref (table->columns);
  g_array_unref (table->entries);
  g_free (table->starts);
  g_free (table);
}

static guint
count_curves (const SbPrintedTable *table)
{
  const GArray *curves = table->print->curves;
  guint count = 0;

  for (guint i = 0; i < MIN (curves->len, MAX_CURVES_SEEN); i++)
    count += sb_area_holds (table->area, g_array_index (curves, SbArea, i));
  return count;
}

/* Whatever groups its digits. The place of a decimal point does not matter on a scale. */
static double
read_digits (const SbPiece *piece)
{
  double value = 0;

  for (guint i = 0; i < piece->n_words; i++)
    for (const char *p = piece->words[i]->text; *p != '\0'; p++)
      if (g_ascii_isdigit (*p))
        value = value * 10 + (*p - '0');
  return value;
}

/* Whether the entry @index follows two more on its line, with words among them. So does a
 * balance, which may fall by equal steps too. */
static gboolean
ends_record (const SbPrintedTable *table, guint index)
{
  const SbEntry *entry = sb_printed_table_entry (table, index);

  return index >= 2 && entry[-2].line == entry->line &&
         !(entry[-1].is_number && entry[-2].is_number);
}

/* Whether a column's figures fall by equal steps, as on a chart's axis. */
static gboolean
has_axis (const SbPrintedTable *table)
{
  g_autofree Scale *scales = g_new0 (Scale, table->columns->len);

  for (guint i = 0; i < table->entries->len; i++)
    {
      const SbEntry *entry = sb_printed_table_entry (table, i);
      Scale *scale = &scales[entry->column];
      double value, step;

      if (!entry->is_number || ends_record (table, i))
        continue;

      value = read_digits (&entry->piece);
      step = scale->value - value;
      *scale = (Scale){ value, step, step > 1 && step == scale->step ? scale->length + 1 : 2 };
      if (scale->length >= AXIS_MARKS)
        return TRUE;
    }

  return FALSE;
}

SbTableCensus
sb_printed_table_count (const SbPrintedTable *table)
{
  SbTableCensus census = { 0 };
  guint n_in_row = 0;

  for (guint i = 0; i < table->entries->len; i++)
    {
      const SbEntry *entry = sb_printed_table_entry (table, i);

      if (i > 0 && compare_cells (entry - 1, entry) == 0)
        continue;

      n_in_row = i > 0 && entry[-1].row == entry->row ? n_in_row + 1 : 1;
      census.n_cells++;
      census.n_full_rows += n_in_row == 2;
      census.n_numbers += entry->is_number;
    }

  census.is_chart = census.n_cells * 4 < table->n_rows * table->columns->len * 3 &&
                    (census.n_numbers == census.n_cells || has_axis (table) ||
                     count_curves (table) >= CHART_CURVES);
  return census;
}

/* @entries are those of one cell. */
static void
fill_cell (const SbPageWriter *writer, SbBlock *cell, const SbEntry *entries, guint count)
{
  for (guint first = 0, end = 1; first < count; first = end++)
    {
      SbWord **words = entries[first].piece.words;
      const SbPiece *last;

      while (end < count && entries[end].line == entries[first].line &&
             entries[end].piece.words ==
                 entries[end - 1].piece.words + entries[end - 1].piece.n_words)
        end++;

      if (first > 0 && sb_word_is_bullet (words[0]))
        sb_block_append (cell, "\n", 1, (SbSpan){ 0 });
      else if (first > 0)
        sb_spans_wrap (cell);

      last = &entries[end - 1].piece;
      sb_spans_add (writer, cell, words,
                    last->words + last->n_words - sb_piece_count_leaders (last) - words, " ");
    }
}

/* OCR may be sure of an "if" where a lone 1 stands. Among figures, such a word is suspect. */
static void
doubt_letters (const SbPrintedTable *table)
{
  g_autofree int *balances = g_new0 (int, table->columns->len);

  for (guint i = 0; i < table->entries->len; i++)
    balances[sb_printed_table_entry (table, i)->column] +=
        sb_printed_table_entry (table, i)->is_number ? 1 : -2;
  for (guint i = 0; i < table->entries->len; i++)
    {
      const SbEntry *entry = sb_printed_table_entry (table, i);

      if (entry->row > 0 && !entry->is_number && balances[entry->column] > 0 &&
          entry->piece.n_words == 1 && strlen (entry->piece.words[0]->text) <= 2)
        entry->piece.words[0]->style |= SB_STYLE_DOUBTFUL;
    }
}

SbBlock *
sb_printed_table_add (const SbPageWriter *writer, const SbPrintedTable *table)
{
  SbBlock *block = sb_block_add (writer->page, SB_BLOCK_TABLE);
  const SbEntry *next = sb_printed_table_entry (table, 0), *end = next + table->entries->len;

  if (writer->print->is_recognized)
    doubt_letters (table);

  for (guint i = 0; i < table->n_rows; i++)
    {
      SbBlock *row = sb_block_add (block, SB_BLOCK_ROW);

      row->is_header = i == 0;
      for (guint j = 0; j < table->columns->len; j++)
        {
          const SbEntry *first = next;

          while (next < end && next->row == i && next->column == j)
            next++;
          fill_cell (writer, sb_block_add (row, SB_BLOCK_CELL), first, next - first);
        }
    }

  return block;
}
