/* SPDX-License-Identifier: MIT */

#include "document/pdf/layout.h"

#include <math.h>

/* Lengths are in heights of a line. */
#define PROSE_WIDTH 11
#define PROSE_LINES 4
#define SECTION_GAP 3.5
#define PARAGRAPH_GAP 2
#define MAX_NESTING 16

/* Lines of about one width, each under the last. */
typedef struct
{
  double left, right, top, bottom;
  guint lines;
} Block;

gboolean
sb_layout_is_unspaced (gunichar character)
{
  return g_unichar_iswide (character) &&
         g_unichar_get_script (character) != G_UNICODE_SCRIPT_HANGUL;
}

static int
compare_middles (gconstpointer a, gconstpointer b, gpointer data)
{
  double difference = ((const SbPiece *) a)->middle - ((const SbPiece *) b)->middle;

  return (difference > 0) - (difference < 0);
}

static int
compare_lefts (gconstpointer a, gconstpointer b, gpointer data)
{
  double difference = ((const SbPiece *) a)->left - ((const SbPiece *) b)->left;

  return (difference > 0) - (difference < 0);
}

static gboolean
share_row (const SbPiece *a, const SbPiece *b)
{
  return fabs (a->middle - b->middle) < MIN (a->height, b->height) * 0.6;
}

static void
append_row (SbPiece *row, gsize count, GString *out)
{
  qsort_r (row, count, sizeof *row, compare_lefts, NULL);
  for (gsize i = 0; i < count; i++)
    {
      if (i > 0)
        g_string_append_c (out, row[i].left - row[i - 1].right > row[i].height ? '\t' : ' ');
      g_string_append_len (out, row[i].text, (gssize) row[i].length);
    }
  g_string_append_c (out, '\n');
}

static void
append_rows (SbPiece *pieces, gsize count, GString *out)
{
  for (gsize start = 0, end = 0; start < count; start = end)
    {
      SbPiece first = pieces[start];

      for (end = start + 1; end < count && share_row (&first, &pieces[end]);)
        end++;
      append_row (pieces + start, end - start, out);
      if (end < count && pieces[end].middle - first.middle > first.height * PARAGRAPH_GAP)
        g_string_append_c (out, '\n');
    }
}

/* Returns the block that @piece has continued or begun. Blocks that are over are dropped. */
static const Block *
extend_block (GArray *blocks, const SbPiece *piece)
{
  Block fresh = { piece->left, piece->right, piece->middle, piece->middle, 1 };

  for (guint i = blocks->len; i-- > 0;)
    {
      Block *block = &g_array_index (blocks, Block, i);

      if (piece->middle - block->bottom > piece->height * SECTION_GAP)
        g_array_remove_index_fast (blocks, i);
      else if (fabs (piece->left - block->left) < piece->height * 2 &&
               fabs (piece->right - block->right) < (block->right - block->left) / 4)
        {
          *block = (Block){ MIN (block->left, piece->left), MAX (block->right, piece->right),
                            block->top, piece->middle, block->lines + 1 };
          return block;
        }
    }

  g_array_append_val (blocks, fresh);
  return &g_array_index (blocks, Block, blocks->len - 1);
}

/* A table's long cells can look like prose, but their rows have short cells too. */
static gboolean
is_table (const SbPiece *pieces, gsize last, double top)
{
  gsize narrow = 0, all = 0;

  for (gsize i = last + 1; i-- > 0 && pieces[i].middle >= top; all++)
    narrow += pieces[i].right - pieces[i].left < pieces[i].height * PROSE_WIDTH / 2;

  return narrow * 4 > all;
}

/* Finds the first place where two blocks of prose stand side by side. Returns the index of a piece
 * there, or @count. */
static gsize
find_gutter (const SbPiece *pieces, gsize count, double *gutter)
{
  g_autoptr (GArray) blocks = g_array_new (FALSE, FALSE, sizeof (Block));

  for (gsize i = 0; i < count; i++)
    {
      const Block *block;

      if (pieces[i].right - pieces[i].left < pieces[i].height * PROSE_WIDTH)
        continue;

      block = extend_block (blocks, &pieces[i]);
      for (guint j = 0; block->lines == PROSE_LINES && j < blocks->len; j++)
        {
          const Block *other = &g_array_index (blocks, Block, j);

          *gutter = MAX (block->left, other->left) - pieces[i].height / 2;
          if (other->lines >= PROSE_LINES && other->bottom > block->top &&
              *gutter > MIN (block->right, other->right) && !is_table (pieces, i, block->top))
            return i;
        }
    }

  return count;
}

static gboolean
continues_columns (const SbPiece *inside, const SbPiece *next, double gutter)
{
  return (next->right <= gutter || next->left >= gutter) &&
         fabs (next->middle - inside->middle) < next->height * SECTION_GAP;
}

/* Moves those left of @gutter to the front, and returns their number. */
static gsize
partition (SbPiece *pieces, gsize count, double gutter)
{
  gsize left = 0;

  qsort_r (pieces, count, sizeof *pieces, compare_lefts, NULL);
  while (left < count && pieces[left].left < gutter)
    left++;
  return left;
}

static void
append_region (SbPiece *pieces, gsize count, int depth, GString *out)
{
  double gutter;
  gsize found;

  qsort_r (pieces, count, sizeof *pieces, compare_middles, NULL);
  while (depth < MAX_NESTING && (found = find_gutter (pieces, count, &gutter)) < count)
    {
      gsize start = found, end = found + 1, left;

      while (start > 0 && continues_columns (&pieces[start], &pieces[start - 1], gutter))
        start--;
      while (end < count && continues_columns (&pieces[end - 1], &pieces[end], gutter))
        end++;

      append_rows (pieces, start, out);
      left = partition (pieces + start, end - start, gutter);
      append_region (pieces + start, left, depth + 1, out);
      append_region (pieces + start + left, end - start - left, depth + 1, out);
      pieces += end;
      count -= end;
    }

  append_rows (pieces, count, out);
}

char *
sb_layout_arrange (GArray *pieces)
{
  GString *out = g_string_new (NULL);

  if (pieces->len > 0)
    append_region ((SbPiece *) pieces->data, pieces->len, 0, out);
  return g_strchomp (g_string_free (out, FALSE));
}

/* In quarter turns clockwise, or -1 for one character, which has none. Vertical Japanese is read
 * as if it were turned once. */
static int
get_direction (const PopplerRectangle *first, const PopplerRectangle *last)
{
  double x = last->x1 + last->x2 - first->x1 - first->x2;
  double y = last->y1 + last->y2 - first->y1 - first->y2;

  if (first == last)
    return -1;
  if (fabs (x) >= fabs (y))
    return x > 0 ? 0 : 2;

  return y > 0 ? 1 : 3;
}

typedef struct
{
  const char *text;
  gsize length;
  const PopplerRectangle *first, *last;
} Line;

static SbPiece
turn_upright (const Line *line, int direction)
{
  const PopplerRectangle *a = line->first, *b = line->last;
  double x[] = { MIN (MIN (a->x1, a->x2), MIN (b->x1, b->x2)),
                 MAX (MAX (a->x1, a->x2), MAX (b->x1, b->x2)) };
  double y[] = { MIN (MIN (a->y1, a->y2), MIN (b->y1, b->y2)),
                 MAX (MAX (a->y1, a->y2), MAX (b->y1, b->y2)) };
  const double *along = direction % 2 == 0 ? x : y, *across = direction % 2 == 0 ? y : x;

  return (SbPiece){ line->text,
                    line->length,
                    direction < 2 ? along[0] : -along[1],
                    direction < 2 ? along[1] : -along[0],
                    (across[0] + across[1]) / (direction == 0 || direction == 3 ? 2 : -2),
                    across[1] - across[0] };
}

/* Text that runs another way than most, such as a stamp in the margin, comes last. */
static char *
arrange_lines (GArray *lines)
{
  g_autoptr (GArray) pieces = g_array_sized_new (FALSE, FALSE, sizeof (SbPiece), lines->len);
  g_autoptr (GString) others = g_string_new (NULL);
  g_autofree char *text = NULL;
  gsize votes[4] = { 0 };
  int usual = 0;

  for (guint i = 0; i < lines->len; i++)
    {
      const Line *line = &g_array_index (lines, Line, i);
      int direction = get_direction (line->first, line->last);

      if (direction >= 0 && (votes[direction] += line->length) > votes[usual])
        usual = direction;
    }

  for (guint i = 0; i < lines->len; i++)
    {
      const Line *line = &g_array_index (lines, Line, i);
      int direction = get_direction (line->first, line->last);
      SbPiece piece = turn_upright (line, usual);

      if (direction < 0 || direction == usual)
        g_array_append_val (pieces, piece);
      else
        g_string_append_len (g_string_append_c (others, '\n'), line->text, (gssize) line->length);
    }

  text = sb_layout_arrange (pieces);
  return g_strconcat (text, others->str, NULL);
}

/* Negative where they overlap. */
static double
measure_gap (double a1, double a2, double b1, double b2)
{
  return MAX (MIN (a1, a2), MIN (b1, b2)) - MIN (MAX (a1, a2), MAX (b1, b2));
}

/* poppler runs some cells of a table together, even without a space. */
static gboolean
continues_line (const Line *line, const PopplerRectangle *box, gboolean is_after_space)
{
  const PopplerRectangle *last = line->last;
  double size = MAX (fabs (last->x2 - last->x1), fabs (last->y2 - last->y1));
  double reach = size * (is_after_space ? 1.5 : 0.3);
  double x = measure_gap (last->x1, last->x2, box->x1, box->x2);
  double y = measure_gap (last->y1, last->y2, box->y1, box->y2);

  return (x <= reach && y <= -size / 4) || (y <= reach && fabs (last->x1 - box->x1) < size / 4);
}

/* poppler's own order puts a table's columns one after the other, so only its lines are used. It
 * gives a box for each character, line breaks included. */
char *
sb_layout_read_page (PopplerPage *page)
{
  g_autofree char *raw = poppler_page_get_text (page);
  g_autofree char *text = g_utf8_make_valid (raw != NULL ? raw : "", -1);
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (Line));
  g_autofree PopplerRectangle *boxes = NULL;
  guint n_boxes = 0, index = 0;
  Line *line = NULL;

  poppler_page_get_text_layout (page, &boxes, &n_boxes);
  for (const char *next = text; *next != '\0'; next = g_utf8_next_char (next), index++)
    {
      if (*next == '\n')
        line = NULL;
      if (*next == '\n' || *next == ' ')
        continue;
      if (index >= n_boxes)
        return g_strstrip (g_steal_pointer (&text));

      if (line == NULL || !continues_line (line, &boxes[index], next[-1] == ' '))
        {
          g_array_set_size (lines, lines->len + 1);
          line = &g_array_index (lines, Line, lines->len - 1);
          *line = (Line){ .text = next, .first = &boxes[index] };
        }
      line->last = &boxes[index];
      line->length = g_utf8_next_char (next) - line->text;
    }

  return arrange_lines (lines);
}
