/* SPDX-License-Identifier: MIT */

/* Finds the tables that have no grid: lines whose gaps stand under each other. */

#include "document/layout/tables.h"

#include <math.h>

/* In heights of a line. */
#define COLUMN_GAP 0.9F
#define MAX_ROW_GAP 2.2F
#define WRAP_GAP 0.5F

/* How many lines without a gap may stand between two rows, as labels or headings. */
#define MAX_LABELS 3
/* How many lines ahead and back are compared, to tell whether a table goes on. */
#define LOOK_AROUND 6
#define LOOK_BACK 12

static float
get_gap (const SbTextLine *line, guint index)
{
  return line->pieces[index].area.left - line->pieces[index - 1].area.right;
}

/* The number of an item, a section or a footnote. */
static gboolean
is_marker (const SbPiece *piece, float height)
{
  static GRegex *section;
  const char *text = piece->words[0]->text;

  return piece->n_words == 1 &&
         (sb_word_is_ordinal (piece->words[0]) || piece->height < height * 0.8F ||
          (!g_unichar_isalnum (sb_piece_get_first (piece)) && g_utf8_strlen (text, -1) <= 2) ||
          g_regex_match (sb_regex_once (&section, "\\A(\\d\\d?\\.){1,5}\\d?\\d?\\z"), text, 0,
                         NULL));
}

/* The space between the two words of @piece from @index on, or 0. */
static float
get_space (const SbPiece *piece, guint index)
{
  return piece->n_words > 1 ? piece->words[index + 1]->area.left - piece->words[index]->area.right
                            : 0;
}

/* The gaps of justified text may be wide, but so are its other spaces. */
static gboolean
is_column_gap (const SbTextLine *line, guint index)
{
  const SbPiece *after = &line->pieces[index], *before = after - 1;
  float space = MIN (get_space (before, before->n_words - 2), get_space (after, 0));

  return get_gap (line, index) > MAX (line->height * COLUMN_GAP, space * 2.5F) ||
         sb_piece_count_leaders (before) > 0 ||
         (sb_piece_is_number (before) && sb_piece_is_number (after));
}

static gboolean
has_cells (const SbTextLine *line)
{
  if (line->n_pieces == 2 &&
      (get_gap (line, 1) < line->height * 3 || sb_word_is_bullet (line->words[0])) &&
      !sb_piece_is_number (line->pieces + 1) && is_marker (line->pieces, line->height))
    return FALSE;

  for (guint i = 1; i < line->n_pieces; i++)
    if (is_column_gap (line, i))
      return TRUE;

  return FALSE;
}

/* How many gaps of @line are covered from side to side by a piece of @other. */
static guint
count_bridged (const SbTextLine *line, const SbTextLine *other)
{
  guint count = 0;

  for (guint i = 1, j = 0; i < line->n_pieces; i++)
    {
      while (j < other->n_pieces && other->pieces[j].area.right < line->pieces[i].area.left)
        j++;
      count += j < other->n_pieces && other->pieces[j].area.left < line->pieces[i - 1].area.right;
    }

  return count;
}

/* Two rows of a table share gaps. Headings may bridge some of them. */
static gboolean
keeps_columns (const SbTextLine *row, const SbTextLine *next)
{
  return count_bridged (row, next) < row->n_pieces - 1 &&
         count_bridged (next, row) < next->n_pieces - 1;
}

static gboolean
share_edge (SbArea a, SbArea b, float reach)
{
  return fabsf (a.left - b.left) < reach || fabsf (a.right - b.right) < reach ||
         fabsf (sb_area_x (a) - sb_area_x (b)) < reach;
}

/* Whether two lines are set in the very same columns. */
static gboolean
agree (const SbTextLine *a, const SbTextLine *b)
{
  guint n_aligned = 0, count = MIN (a->n_pieces, b->n_pieces);

  for (guint i = 0, j = 0; i < a->n_pieces && j < b->n_pieces;)
    {
      SbArea first = a->pieces[i].area, second = b->pieces[j].area;

      n_aligned += first.left < second.right && second.left < first.right &&
                   share_edge (first, second, a->height * (i + j == 0 ? 3 : 0.55F));
      if (first.right < second.right)
        i++;
      else
        j++;
    }

  return n_aligned * 5 >= count * 4 && count > 1;
}

/* Whether any of the rows from @line on agrees with any of those before it. */
static gboolean
resumes (const SbTextLine *first, const SbTextLine *line, const SbTextLine *end)
{
  for (const SbTextLine *below = line; below < end && below - line < LOOK_AROUND; below++)
    for (const SbTextLine *above = line; above > first && line - above < LOOK_BACK;)
      if (agree (--above, below) &&
          count_bridged (above, below) + count_bridged (below, above) == 0 &&
          MIN (above->n_pieces, below->n_pieces) * 4 >= MAX (above->n_pieces, below->n_pieces) * 3)
        return TRUE;

  return FALSE;
}

/* Headings need not be aligned with their figures. They are told by what parts the two. */
static gboolean
ends_header (const SbPrint *print, const SbTextLine *first, const SbTextLine *row,
             const SbTextLine *line)
{
  const SbPiece *last = &line->pieces[line->n_pieces - 1];

  return row - first < LOOK_AROUND &&
         (sb_piece_is_number (last) || sb_word_is_dashes (row[1].words[0]) ||
          sb_rules_find (print->across, row->middle, row[1].middle, sb_area_x (last->area)) !=
              NULL);
}

static gboolean
is_caption (const SbTextLine *line)
{
  static GRegex *caption;

  return line->n_words > 1 && g_ascii_isalnum (*line->words[1]->text) &&
         strpbrk (line->words[1]->text, "0123456789") != NULL &&
         g_regex_match (sb_regex_once (&caption, "(?i)\\A(tab(le|elle|leau|la|\\.)|fig(ure|\\.)|"
                                                 "exhibit|chart|表|図)\\z"),
                        line->words[0]->text, 0, NULL);
}

/* Whether a line without cells can be in the table of @row, as prose cannot. */
static gboolean
fits_between (const SbTextLine *row, const SbTextLine *line, SbArea area)
{
  if (sb_word_is_dashes (line->words[0]))
    return TRUE;
  if (line->height > row->height * 1.3F)
    return FALSE;

  return count_bridged (row, line) == 0 ||
         (row->n_pieces > 2 && (sb_area_width (line->area) < sb_area_width (area) * 0.6F ||
                                line->area.left > row->pieces[0].area.right));
}

/* Whether @line is single-spaced, in a table whose rows are not. */
static gboolean
is_tighter (const SbTextLine *first, const SbTextLine *row, const SbTextLine *line)
{
  float pitch = line->middle - line[-1].middle;

  return row > first + 1 && pitch < line->height * 1.1F &&
         pitch < (row->middle - row[-1].middle) * SB_NEARER &&
         fabsf (line->height - row->height) < row->height / 20;
}

/* Whether @line, right under @row or its wrapped cells, is more of one of those cells. */
static gboolean
is_wrapped_cell (const SbPrint *print, const SbTextLine *first, const SbTextLine *row,
                 const SbTextLine *line)
{
  return count_bridged (row, line) == 0 &&
         line->area.top - line[-1].area.bottom < line->height * WRAP_GAP &&
         sb_rules_find (print->across, line[-1].middle, line->middle, sb_area_x (line->area)) ==
             NULL &&
         (line->area.left > row->pieces[0].area.right ||
          line->middle - line[-1].middle < line->height * 0.75F || is_tighter (first, row, line) ||
          g_unichar_islower (sb_piece_get_first (line->pieces)));
}

/* Returns the end of the lines that go with @first, and sets @area to theirs. */
static const SbTextLine *
follow_down (const SbPrint *print, const SbTextLine *first, const SbTextLine *end, SbArea *area)
{
  const SbTextLine *row = first, *last = first;
  guint n_labels = 0;
  float usual_gap = MAX_ROW_GAP;

  *area = first->area;
  for (const SbTextLine *line = first + 1; line < end && !is_caption (line); line++)
    {
      float gap = (line->area.top - line[-1].area.bottom) / MIN (line->height, row->height);

      if (gap > MAX_ROW_GAP)
        break;

      if (has_cells (line) || (agree (row, line) && gap < 1))
        {
          if (!keeps_columns (row, line) &&
              (gap > 1 || n_labels > 0 || row != first || line->n_pieces <= row->n_pieces))
            break;
          if ((n_labels > 0 || gap > usual_gap + 0.5F) && !resumes (first, line, end) &&
              !ends_header (print, first, row, line))
            break;
          usual_gap = n_labels > 0 ? usual_gap : gap;
          row = last = line;
          n_labels = 0;
          *area = sb_area_unite (*area, line->area);
        }
      else if (last == line - 1 && is_wrapped_cell (print, first, row, line))
        last = line;
      else if (!fits_between (row, line, *area) || ++n_labels > MAX_LABELS)
        break;
    }

  return last + 1;
}

/* Whether @line is the heading of the first column, half way between two lines of the others. */
static gboolean
is_centred_stub (const SbTextLine *line)
{
  return line->area.right < MIN (line[-1].area.left, line[1].area.left) &&
         line[1].middle - line[-1].middle < line->height * 2.5F &&
         fabsf ((line[-1].middle + line[1].middle) / 2 - line->middle) < line->height / 4;
}

/* Takes in the headings that stand alone over the later columns. */
static const SbTextLine *
follow_up (const SbPrint *print, const SbTextLine *top, const SbTextLine *start, SbArea area)
{
  float label_end = MIN (start->pieces[0].area.right, area.left + sb_area_width (area) / 4);

  for (guint i = 0; i < MAX_LABELS && start > top; i++, start--)
    {
      const SbTextLine *line = start - 1;
      const SbRule *rule =
          sb_rules_find (print->across, line->middle, start->middle, sb_area_x (line->area));

      if (line > top && line->area.left > area.left - line->height && is_centred_stub (line))
        return line - 1;
      if (line->area.left < label_end || is_caption (line) ||
          line->area.right > area.right + line->height * 2 ||
          start->area.top - line->area.bottom > line->height * (rule != NULL ? 1 : WRAP_GAP) ||
          (rule != NULL ? rule->from < area.left + line->height
                        : fabsf (sb_area_x (line->area) - sb_area_x (area)) < line->height))
        break;
    }

  return start;
}

/* A table of contents leads to page numbers that never fall. */
static gboolean
is_contents (const SbTextLine *first, const SbTextLine *end)
{
  guint n_led = 0;
  guint64 page = 0;

  for (const SbTextLine *line = first; line < end; line++)
    if (line->n_pieces > 1)
      {
        guint64 next = g_ascii_strtoull (line->words[line->n_words - 1]->text, NULL, 10);

        if (next < page)
          return FALSE;
        page = next;
        n_led += sb_piece_count_leaders (&line->pieces[line->n_pieces - 2]) > 0 ||
                 g_str_has_suffix (line->words[line->n_words - 2]->text, "....");
      }

  return n_led > (end - first) / 2;
}

/* The stretched spaces of a few justified lines may line up by chance. */
static gboolean
is_running_text (const SbTextLine *first, const SbTextLine *end)
{
  guint n_pieces = 0, n_running = 0;

  for (const SbTextLine *line = first; line < end; line++)
    for (guint i = 0; i < line->n_pieces; i++, n_pieces++)
      {
        if (i > 0 && get_gap (line, i) > line->height * 2)
          return FALSE;
        n_running += g_unichar_islower (sb_piece_get_first (&line->pieces[i]));
      }

  return n_running * 2 >= n_pieces;
}

static gboolean
is_plausible (const SbPrintedTable *table)
{
  SbTableCensus census = sb_printed_table_count (table);
  guint n_columns = table->columns->len, n_cells = table->n_rows * n_columns;

  if (census.n_full_rows < (n_columns > 2 ? 2 : 3) || census.n_full_rows * 5 < table->n_rows * 2)
    return FALSE;
  if (census.n_full_rows == 2 && (census.n_cells + 1 < n_cells || census.n_numbers == 0))
    return FALSE;

  return !census.is_chart && census.n_cells * 5 >= n_cells * 2;
}

SbPrintedTable *
sb_find_aligned_table (const SbPrint *print, const SbTextLine *first, const SbTextLine *end,
                       const SbTextLine **start, const SbTextLine **stop)
{
  for (const SbTextLine *line = first, *below; line < end; line = below)
    {
      g_autoptr (SbPrintedTable) table = NULL;
      const SbTextLine *top;
      SbArea area;

      below = line + 1;
      if (!has_cells (line) || is_caption (line))
        continue;

      below = follow_down (print, line, end, &area);
      if (below - line < 2 || is_contents (line, below) || is_running_text (line, below))
        continue;

      top = follow_up (print, first, line, area);
      for (const SbTextLine *each = top; each < below; each++)
        area = sb_area_unite (area, each->area);
      table =
          sb_printed_table_new (print, top->words, sb_lines_count_words (top, below), area, FALSE);
      if (table != NULL && is_plausible (table))
        {
          *start = top;
          *stop = below;
          return g_steal_pointer (&table);
        }
    }

  return NULL;
}
