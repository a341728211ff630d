/* SPDX-License-Identifier: MIT */

#include "document/layout/arrange.h"

#include "document/layout/addresses.h"
#include "document/layout/gutters.h"
#include "document/layout/prose.h"
#include "document/layout/tables.h"

#define MAX_NESTING 16

/* Font heights are counted in quarters of a point. */
#define HEIGHT_STEPS 4
#define N_HEIGHTS 400

static float
find_body_height (const SbPrint *print)
{
  float widths[N_HEIGHTS] = { 0 };
  guint usual = 0;

  for (guint i = 0; i < print->words->len; i++)
    {
      SbArea area = g_array_index (print->words, SbWord, i).area;
      guint step = (guint) CLAMP (sb_area_height (area) * HEIGHT_STEPS, 1, N_HEIGHTS - 1);

      if ((widths[step] += sb_area_width (area) / (float) step) > widths[usual])
        usual = step;
    }

  return (float) (usual + 1) / HEIGHT_STEPS;
}

/* Moves the words that are read first to the front, and returns their number. */
static guint
partition (SbWord **words, guint count, float x, gboolean is_from_right)
{
  guint n_first = 0;

  for (guint i = 0; i < count; i++)
    if ((words[i]->area.left < x) != is_from_right)
      {
        SbWord *word = words[i];

        words[i] = words[n_first];
        words[n_first++] = word;
      }

  return n_first;
}

static void add_lines (const SbPageWriter *writer, const SbTextLine *above, const SbTextLine *first,
                       const SbTextLine *end);

static void
add_block (const SbPageWriter *writer, SbWord **words, guint count)
{
  g_autoptr (SbLines) lines = sb_lines_new (writer->print, words, count);
  guint n_before = writer->page->children->len;

  add_lines (writer, NULL, lines->lines, lines->lines + lines->count);
  if (writer->page->children->len > n_before)
    sb_block_child (writer->page, n_before)->is_spaced = TRUE;
}

/* Adds what stands left of @x, and then the rest. */
static void
add_sides (const SbPageWriter *writer, const SbTextLine *first, const SbTextLine *end, float x)
{
  guint count = sb_lines_count_words (first, end);
  g_autofree SbWord **words = g_memdup2 (first->words, count * sizeof (SbWord *));
  guint n_left = partition (words, count, x, FALSE);

  /* Each side is searched again, so each must be smaller than the whole. */
  if (n_left == 0 || n_left == count)
    {
      sb_prose_add (writer, NULL, first, end);
      return;
    }

  add_block (writer, words, n_left);
  add_block (writer, words + n_left, count - n_left);
}

/* Adds lines that have no ruled table among them. */
static void
add_lines (const SbPageWriter *writer, const SbTextLine *above, const SbTextLine *first,
           const SbTextLine *end)
{
  while (first < end)
    {
      const SbTextLine *start = end, *stop = end;
      g_autoptr (SbPrintedTable) table =
          sb_find_aligned_table (writer->print, first, end, &start, &stop);
      float x;

      sb_prose_add (writer, above, first, start);
      if (table != NULL && sb_address_find (table, &x))
        add_sides (writer, start, stop, x);
      else if (table != NULL)
        sb_printed_table_add (writer, table)->is_spaced =
            sb_prose_is_spaced (start > first ? start - 1 : above, start);
      above = stop - 1;
      first = stop;
    }
}

static void
add_column (const SbPageWriter *writer, const SbLines *lines)
{
  const SbTextLine *first = lines->lines, *end = first + lines->count, *above = NULL;

  for (const SbTextLine *line = first; line < end; line++)
    {
      g_autoptr (GPtrArray) beside = NULL;

      for (guint i = 0; i < line->n_pieces && beside == NULL; i++)
        if (line->pieces[i].words[0]->table != NULL)
          beside = g_ptr_array_new ();
      if (beside == NULL)
        continue;

      add_lines (writer, above, first, line);
      for (guint i = 0; i < line->n_words; i++)
        if (line->words[i]->table != NULL)
          sb_printed_table_add (writer, line->words[i]->table)->is_spaced = TRUE;
        else
          g_ptr_array_add (beside, line->words[i]);
      if (beside->len > 0)
        sb_spans_add (writer, sb_block_add (writer->page, SB_BLOCK_PARAGRAPH),
                      (SbWord **) beside->pdata, beside->len, "\t");
      above = line;
      first = line + 1;
    }

  add_lines (writer, above, first, end);
}

static void
add_region (const SbPageWriter *writer, SbWord **words, guint count, guint depth)
{
  g_autoptr (SbLines) lines = NULL;
  guint start, end, middle;
  SbGutter gutter;

  if (count == 0)
    return;

  lines = sb_lines_new (writer->print, words, count);
  if (depth == MAX_NESTING || !sb_gutter_find (writer->print, lines, &gutter))
    {
      add_column (writer, lines);
      return;
    }

  start = sb_lines_count_words (lines->lines, lines->lines + gutter.first);
  end = sb_lines_count_words (lines->lines, lines->lines + gutter.end);
  middle =
      start + partition (words + start, end - start, gutter.x, writer->print->is_right_to_left);
  add_region (writer, words, start, depth + 1);
  add_region (writer, words + start, middle - start, depth + 1);
  add_region (writer, words + middle, end - middle, depth + 1);
  add_region (writer, words + end, count - end, depth + 1);
}

static void
add_comments (const SbPageWriter *writer)
{
  for (guint i = 0; i < writer->print->comments->len; i++)
    {
      const SbComment *comment = &g_array_index (writer->print->comments, SbComment, i);
      SbBlock *note =
          sb_document_add_note (writer->document, writer->page, SB_NOTE_COMMENT, comment->author);

      note->is_spaced = i == 0;
      sb_block_add_text (note, SB_BLOCK_PARAGRAPH, comment->text);
    }
}

void
sb_arrange_page (SbDocument *document, SbBlock *page, SbPrint *print)
{
  SbPageWriter writer = { document, page, print, find_body_height (print) };
  g_autoptr (GPtrArray) words = g_ptr_array_sized_new (print->words->len);
  g_autoptr (GPtrArray) upright = g_ptr_array_sized_new (print->words->len);
  g_autoptr (GPtrArray) tables = NULL;

  page->is_compact = TRUE;
  for (guint i = 0; i < print->words->len; i++)
    g_ptr_array_add (words, &g_array_index (print->words, SbWord, i));

  tables = sb_take_ruled_tables (print, words);
  for (guint i = 0; i < tables->len; i++)
    g_ptr_array_add (upright, &((SbPrintedTable *) tables->pdata[i])->place);
  for (guint i = 0; i < words->len; i++)
    if (!((SbWord *) words->pdata[i])->is_turned)
      g_ptr_array_add (upright, words->pdata[i]);
  add_region (&writer, (SbWord **) upright->pdata, upright->len, 0);

  /* Text that runs another way than most, such as a stamp in the margin, comes last. */
  for (guint i = 0; i < words->len; i++)
    if (((SbWord *) words->pdata[i])->is_turned)
      sb_spans_add (&writer, sb_block_add (page, SB_BLOCK_PARAGRAPH), (SbWord **) &words->pdata[i],
                    1, " ");
  add_comments (&writer);
}
