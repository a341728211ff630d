/* SPDX-License-Identifier: MIT */

#include "document/layout/gutters.h"

#include "document/layout/tables.h"

#include <math.h>

/* In heights of a line. */
#define SECTION_GAP 2.5F

#define PROSE_LINES 4
#define MAX_CANDIDATES 24

/* What stands on one side of a gutter. */
typedef struct
{
  guint n_lines;
  guint n_prose; /* lines without a short piece */
  guint n_cells; /* lines of several pieces, with a short one among them */
} Side;

typedef struct
{
  Side left, right;
  guint n_level; /* lines whose two sides are at exactly one height */
} Tally;

/* Adds a place beside each edge that several wide pieces share. */
static void
add_candidates (const SbLines *lines, gboolean at_starts, GArray *candidates)
{
  g_autoptr (GArray) array = g_array_new (FALSE, FALSE, sizeof (float));
  const float near = 3, clearance = 4;
  const float *edges;

  for (guint i = 0; i < lines->n_pieces; i++)
    if (sb_piece_is_wide (&lines->pieces[i]))
      g_array_append_val (
          array, *(at_starts ? &lines->pieces[i].area.left : &lines->pieces[i].area.right));

  g_array_sort (array, sb_compare_floats);
  edges = (float *) array->data;
  for (guint start = 0, end = 1; start < array->len; start = end++)
    {
      float x;

      while (end < array->len && edges[end] - edges[end - 1] < near)
        end++;
      x = at_starts ? edges[start] - clearance : edges[end - 1] + clearance;
      if (end - start >= 2 && candidates->len < MAX_CANDIDATES)
        g_array_append_val (candidates, x);
    }
}

static void
count_side (const SbPiece *pieces, guint count, Side *side)
{
  guint n_short = 0;

  for (guint i = 0; i < count; i++)
    n_short += !sb_piece_is_wide (&pieces[i]) && !sb_word_is_ordinal (pieces[i].words[0]);

  side->n_lines += count > 0;
  side->n_prose += count > 0 && n_short == 0;
  side->n_cells += count > 1 && n_short > 0;
}

/* Returns FALSE if the line crosses @x. */
static gboolean
count_line (const SbTextLine *line, float x, Tally *tally)
{
  const SbPiece *pieces = line->pieces;
  guint n_left = 0;

  for (; n_left < line->n_pieces && pieces[n_left].area.left < x; n_left++)
    if (pieces[n_left].area.right > x)
      return FALSE;

  count_side (pieces, n_left, &tally->left);
  count_side (pieces + n_left, line->n_pieces - n_left, &tally->right);
  tally->n_level += n_left > 0 && n_left < line->n_pieces &&
                    fabsf (pieces[n_left].area.bottom - pieces[n_left - 1].area.bottom) < 0.5F;
  return TRUE;
}

static gboolean
is_prose (Side side)
{
  return side.n_prose >= PROSE_LINES && side.n_prose * 2 >= side.n_lines &&
         side.n_cells * 4 <= side.n_lines;
}

/* Beside prose may stand more prose, or a table or a chart whose lines do not keep step with it.
 * The cells of one table do keep step. */
static gboolean
are_columns (Side prose, Side other, guint n_level)
{
  if (!is_prose (prose))
    return FALSE;

  return is_prose (other) || (other.n_prose >= PROSE_LINES * 2 && other.n_prose > other.n_cells) ||
         (other.n_lines >= PROSE_LINES && prose.n_prose * 4 >= prose.n_lines * 3 &&
          prose.n_prose > PROSE_LINES && n_level * 3 < MIN (other.n_lines, prose.n_lines) &&
          (other.n_prose >= 2 || other.n_cells * 2 > other.n_lines));
}

static float
get_bottom (const SbTextLine *line)
{
  float bottom = line->area.bottom;

  for (guint i = 0; i < line->n_pieces; i++)
    if (line->pieces[i].words[0]->table != NULL)
      bottom = MAX (bottom, line->pieces[i].words[0]->table->area.bottom);
  return bottom;
}

/* Lengthens @gutter as far as it is clear, and returns how much prose it parts. */
static guint
follow (const SbPrint *print, const SbLines *lines, SbGutter *gutter)
{
  float bottom = -G_MAXFLOAT;
  Tally tally = { 0 };

  for (gutter->end = gutter->first; gutter->end < lines->count; gutter->end++)
    {
      const SbTextLine *line = &lines->lines[gutter->end];

      if (gutter->end > gutter->first &&
          (line->area.top - bottom > line->height * SECTION_GAP ||
           sb_rules_find (print->across, line[-1].middle, line->middle, gutter->x) != NULL))
        break;
      if (!count_line (line, gutter->x, &tally))
        break;
      bottom = MAX (bottom, get_bottom (line));
    }

  return are_columns (tally.left, tally.right, tally.n_level) ||
                 are_columns (tally.right, tally.left, tally.n_level)
             ? tally.left.n_prose + tally.right.n_prose
             : 0;
}

static gboolean
has_gap_above (const SbTextLine *line)
{
  return line->area.top - get_bottom (line - 1) > line->height * 0.6F;
}

/* Short lines above and below the columns do not cross the gutter either. Below, they are told
 * from a first column that is merely longer by the gap under all of the columns. */
static void
trim (const SbLines *lines, SbGutter *gutter)
{
  guint first = gutter->first, last = gutter->end - 1;

  for (; first < last && lines->lines[first].area.right < gutter->x; first++)
    if (has_gap_above (&lines->lines[first + 1]))
      gutter->first = first + 1;

  while (last > first && lines->lines[last].area.right < gutter->x)
    last--;
  for (guint i = last + 1; i < MIN (last + 4, gutter->end); i++)
    if (has_gap_above (&lines->lines[i]) && gutter->end - i < PROSE_LINES)
      gutter->end = i;
}

gboolean
sb_gutter_find (const SbPrint *print, const SbLines *lines, SbGutter *gutter)
{
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (float));
  guint most = 0;

  add_candidates (lines, TRUE, candidates);
  add_candidates (lines, FALSE, candidates);
  for (guint i = 0; i < candidates->len; i++)
    for (SbGutter next = { g_array_index (candidates, float, i) }; next.first < lines->count;
         next.first = MAX (next.end, next.first + 1))
      {
        guint amount = follow (print, lines, &next);

        if (amount > most)
          {
            most = amount;
            *gutter = next;
          }
      }

  if (most > 0)
    trim (lines, gutter);
  return most > 0;
}
