/* SPDX-License-Identifier: MIT */

#include "document/layout/prose.h"

#include <math.h>

/* In heights of a line. */
#define EMPTY_LINE 2
#define MAX_PITCH 2.4F
#define WRAPPED_WIDTH 9

#define HEADING_SIZE 1.15F
#define HEADING_LINES 3
#define HEADING_WORDS 24
#define MAX_HEADING_HEIGHT 200
#define MAX_LEVEL 6

/* How many lines each way tell where a column's margin is. */
#define NEIGHBOURS 4

typedef struct
{
  const SbPageWriter *writer;
  const SbTextLine *first, *end;
  gboolean is_from_right;
  float indents[MAX_LEVEL]; /* of the markers of the open lists */
  guint depth;
} Column;

/* Where a line starts and stops, on an axis that runs the way of reading. */
static float
get_start (const Column *column, SbArea area)
{
  return column->is_from_right ? -area.right : area.left;
}

static float
get_stop (const Column *column, SbArea area)
{
  return column->is_from_right ? -area.left : area.right;
}

static const SbWord *
get_word (const Column *column, const SbTextLine *line, guint index)
{
  return line->words[column->is_from_right ? line->n_words - 1 - index : index];
}

static gboolean
has_marker (const Column *column, const SbTextLine *line)
{
  const SbWord *word = get_word (column, line, 0);

  if (line->n_words < 2 || word->style & (SB_STYLE_STRUCK | SB_STYLE_DOUBTFUL))
    return FALSE;
  if (sb_word_is_bullet (word))
    return !sb_word_is_bullet (get_word (column, line, 1));

  return (sb_word_is_ordinal (word) || g_str_equal (word->text, "-") ||
          g_str_equal (word->text, "–")) &&
         get_start (column, get_word (column, line, 1)->area) - get_stop (column, word->area) >
             line->height * 0.15F &&
         !g_ascii_isdigit (*get_word (column, line, 1)->text);
}

static gboolean
has_drawn_bullet (const Column *column, const SbTextLine *line)
{
  const GArray *dots = column->writer->print->dots;
  float reach = line->height / 4;

  for (guint i = sb_rules_seek (dots, line->middle - reach);
       i < dots->len && g_array_index (dots, SbRule, i).at < line->middle + reach; i++)
    {
      const SbRule *dot = &g_array_index (dots, SbRule, i);
      float gap = column->is_from_right ? dot->from - line->area.right : line->area.left - dot->to;

      if (gap > 0 && gap < line->height * 1.5F)
        return TRUE;
    }

  return FALSE;
}

/* Justified text has wide gaps too, but not this wide. */
static gboolean
has_tab (const Column *column, const SbTextLine *line)
{
  for (guint i = 1; i < line->n_pieces; i++)
    if (line->pieces[i].area.left - line->pieces[i - 1].area.right > line->height * 2 &&
        !(i == 1 && line->pieces[0].n_words == 1 && has_marker (column, line)))
      return TRUE;

  return FALSE;
}

static gboolean
ends_sentence (const SbTextLine *line)
{
  gunichar last = sb_piece_get_last (&line->pieces[line->n_pieces - 1]);

  return last != 0 && g_utf8_strchr (".:;!?。：！？", -1, last) != NULL;
}

/* Whether the line after @line seems to go on with its sentence. */
static gboolean
runs_on (const SbTextLine *line)
{
  return !ends_sentence (line) && g_unichar_islower (sb_piece_get_first (line[1].pieces));
}

/* Whether the line after @line starts where it does because there was no more room. */
static gboolean
is_full (const Column *column, const SbTextLine *line)
{
  const SbTextLine *next = line + 1;
  float margin = get_stop (column, line->area), width = sb_area_width (line->area);
  float needed = column->is_from_right ? sb_area_width (get_word (column, next, 0)->area)
                                       : sb_piece_measure_start (next->pieces);

  for (const SbTextLine *other = line - MIN (NEIGHBOURS, line - column->first);
       other < column->end && other - line <= NEIGHBOURS; other++)
    if (other->n_pieces == 1 && fabsf (other->height - line->height) < line->height / 8)
      margin = MAX (margin, get_stop (column, other->area));

  margin -= get_stop (column, line->area) + needed;
  return runs_on (line) ? width > line->height * WRAPPED_WIDTH / 2 && margin < width
                        : width > line->height * WRAPPED_WIDTH && margin < line->height;
}

/* Lines may be double-spaced, so a gap counts only beside a smaller one. */
static gboolean
has_gap_below (const Column *column, const SbTextLine *line)
{
  float pitch = line[1].middle - line->middle, usual = pitch;

  if (line > column->first)
    usual = MIN (usual, line->middle - line[-1].middle);
  if (line + 2 < column->end)
    usual = MIN (usual, line[2].middle - line[1].middle);

  return pitch > line->height * MAX_PITCH || pitch > MAX (usual, line->height) * 1.3F;
}

static gboolean
is_bold (const SbTextLine *line)
{
  return sb_piece_is_bold (&line->pieces[line->n_pieces - 1]) && sb_piece_is_bold (line->pieces);
}

/* Whether the line after @line belongs to the paragraph that @first began. */
static gboolean
is_continued (const Column *column, const SbTextLine *first, const SbTextLine *line)
{
  const SbTextLine *next = line + 1;
  float indent = get_start (column, next->area) - get_start (column, line->area);
  gboolean is_centred = fabsf (sb_area_x (next->area) - sb_area_x (line->area)) < line->height;

  if (has_gap_below (column, line) || has_drawn_bullet (column, next) || has_tab (column, line) ||
      has_tab (column, next) ||
      (fabsf (next->height - line->height) > line->height * 0.12F && !runs_on (line) &&
       !sb_is_unspaced (sb_piece_get_last (line->pieces))) ||
      (line == first && is_bold (line) && !(next->words[0]->style & SB_STYLE_BOLD)))
    return FALSE;
  if (has_marker (column, next) && (sb_word_is_bullet (get_word (column, next, 0)) ||
                                    has_marker (column, first) || ends_sentence (line)))
    return FALSE;
  if (!is_centred && fabsf (indent) > line->height * 0.6F &&
      (line != first || (indent > 0 && ends_sentence (line) && !has_marker (column, line))))
    return FALSE;

  return is_full (column, line);
}

static gboolean
is_heading (const Column *column, const SbTextLine *first, const SbTextLine *end)
{
  const SbPiece *last = &first->pieces[first->n_pieces - 1];
  float body_height = column->writer->body_height;

  if (end - first > HEADING_LINES || sb_lines_count_words (first, end) > HEADING_WORDS ||
      first->n_pieces > 2 || (first->n_pieces == 2 && !sb_piece_is_number (first->pieces)) ||
      sb_piece_is_number (last) || sb_word_is_bullet (first->words[0]) ||
      sb_piece_get_last (&end[-1].pieces[end[-1].n_pieces - 1]) == '.')
    return FALSE;

  if (g_unichar_islower (sb_piece_get_first (first->pieces)) ||
      (end < column->end && !is_bold (first) && end->height > first->height * 0.95F &&
       end->height < first->height * 1.05F))
    return FALSE;

  /* OCR's heights depend on which letters a line has. */
  if (first->height > body_height * (column->writer->print->is_recognized ? 1.5F : HEADING_SIZE))
    return TRUE;

  return first->height > body_height * 0.9F && is_bold (first) && is_bold (end - 1) &&
         (end == column->end || !is_bold (end) || has_gap_below (column, end - 1));
}

static SbBlock *
add_item (Column *column, const SbTextLine *line, const char *marker)
{
  const SbPageWriter *writer = column->writer;
  float indent = get_start (column, line->area);
  gboolean is_unmapped = g_utf8_get_char (marker) >= 0xe000;

  while (column->depth > 0 && (indent < column->indents[column->depth - 1] + line->height * 0.7F ||
                               column->depth == MAX_LEVEL))
    column->depth--;
  column->indents[column->depth] = indent;

  return sb_document_add_item (writer->document, writer->page, column->depth++,
                               is_unmapped ? "•" : marker);
}

static void
add_paragraph (Column *column, const SbTextLine *first, const SbTextLine *end, gboolean is_spaced)
{
  gboolean is_title = is_heading (column, first, end);
  guint n_skipped = !is_title && has_marker (column, first);
  const char *marker = n_skipped > 0 ? get_word (column, first, 0)->text
                       : !is_title && has_drawn_bullet (column, first) ? "•"
                                                                       : NULL;
  SbBlock *page = column->writer->page;
  guint n_blocks = page->children->len;
  SbBlock *block = sb_block_add (marker != NULL ? add_item (column, first, marker) : page,
                                 is_title ? SB_BLOCK_HEADING : SB_BLOCK_PARAGRAPH);

  if (page->children->len > n_blocks)
    sb_block_child (page, n_blocks)->is_spaced = is_spaced;
  if (marker == NULL)
    column->depth = 0;

  /* Until sb_prose_rank_headings(), its number is its size. */
  if (is_title)
    block->number = (int) MIN (roundf (first->height), MAX_HEADING_HEIGHT);

  for (const SbTextLine *line = first; line < end; line++, n_skipped = 0)
    {
      if (line > first)
        sb_spans_wrap (block);
      sb_spans_add (column->writer, block, line->words + (column->is_from_right ? 0 : n_skipped),
                    line->n_words - n_skipped,
                    end - first > 1 || (is_title && !has_tab (column, line)) ? " " : "\t");
    }

  /* A heading is bold by itself. */
  for (guint i = 0; is_title && i < block->spans->len; i++)
    g_array_index (block->spans, SbSpan, i).style &= ~SB_STYLE_BOLD;
}

gboolean
sb_prose_is_spaced (const SbTextLine *above, const SbTextLine *line)
{
  return above != NULL && line->middle - above->middle > above->height * EMPTY_LINE;
}

void
sb_prose_add (const SbPageWriter *writer, const SbTextLine *above, const SbTextLine *first,
              const SbTextLine *end)
{
  Column column = { writer, first, end, writer->print->is_right_to_left };

  while (first < end)
    {
      const SbTextLine *last = first;

      while (last + 1 < end && is_continued (&column, first, last))
        last++;
      add_paragraph (&column, first, last + 1, sb_prose_is_spaced (above, first));
      above = last;
      first = last + 1;
    }
}

void
sb_prose_rank_headings (SbDocument *document)
{
  g_autoptr (GPtrArray) headings = g_ptr_array_new ();
  int levels[MAX_HEADING_HEIGHT + 1] = { 0 };

  for (guint i = 0; i < document->body->children->len; i++)
    {
      const SbBlock *page = sb_block_child (document->body, i);

      for (guint j = 0; j < page->children->len; j++)
        if (sb_block_child (page, j)->kind == SB_BLOCK_HEADING)
          {
            g_ptr_array_add (headings, sb_block_child (page, j));
            levels[sb_block_child (page, j)->number] = 1;
          }
    }

  for (int size = MAX_HEADING_HEIGHT; size > 0; size--)
    levels[size - 1] += levels[size];
  for (guint i = 0; i < headings->len; i++)
    {
      SbBlock *heading = headings->pdata[i];

      heading->number = MIN (levels[heading->number], MAX_LEVEL);
    }
}
