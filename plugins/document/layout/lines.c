/* SPDX-License-Identifier: MIT */

#include "document/layout/lines.h"

#include <math.h>

/* In heights of the font. */
#define SAME_LINE 0.55F
#define WIDE_GAP 0.62F
#define FIGURE_GAP 0.36F
#define MARKER_GAP 3
#define PROSE_WIDTH 10

#define LEADER_DOTS 4
#define RULE_DASHES 6

int
sb_get_lean (gunichar c)
{
  if (c < 0x80)
    return g_ascii_isalpha (c);
  if (!g_unichar_isalpha (c))
    return 0;

  return (c >= 0x590 && c <= 0x8ff) || (c >= 0xfb1d && c <= 0xfdff) || (c >= 0xfe70 && c <= 0xfeff)
             ? -1
             : 1;
}

static gboolean
is_one_character (const SbWord *word)
{
  return *word->text != '\0' && *g_utf8_next_char (word->text) == '\0';
}

gboolean
sb_word_is_bullet (const SbWord *word)
{
  gunichar c = g_utf8_get_char (word->text);

  return c > 0x7f && is_one_character (word) &&
         ((c >= 0xe000 && c <= 0xf8ff) || strstr ("•◦▪▫■□●○◆◇❖‣⁃∙·・►▶▸➢➤✓✔☐☑☒�", word->text));
}

gboolean
sb_word_is_ordinal (const SbWord *word)
{
  const char *text = word->text + (*word->text == '(');
  gsize length = strspn (text, "0123456789");

  if (length > 3)
    return FALSE;
  if (length == 0)
    length = MAX (strspn (text, "ivx"), (gsize) g_ascii_islower (*text));

  return length > 0 && (text[length] == ')' || text[length] == '.') && text[length + 1] == '\0';
}

gboolean
sb_word_is_dashes (const SbWord *word)
{
  gsize length = strspn (word->text, "-=");

  return length >= RULE_DASHES && word->text[length] == '\0';
}

gunichar
sb_piece_get_first (const SbPiece *piece)
{
  return g_utf8_get_char (piece->words[0]->text);
}

gunichar
sb_piece_get_last (const SbPiece *piece)
{
  const char *text = piece->words[piece->n_words - 1]->text;

  return *text != '\0' ? g_utf8_get_char (g_utf8_prev_char (text + strlen (text))) : 0;
}

gboolean
sb_piece_is_number (const SbPiece *piece)
{
  guint n_digits = 0, n_letters = 0;

  for (guint i = 0; i < piece->n_words && n_letters < 2; i++)
    for (const char *p = piece->words[i]->text; *p != '\0'; p = g_utf8_next_char (p))
      {
        n_digits += g_unichar_isdigit (g_utf8_get_char (p));
        n_letters += g_unichar_isalpha (g_utf8_get_char (p));
      }

  /* One letter may be a unit, or the mark of a footnote. */
  return n_letters == 0 || (n_letters == 1 && n_digits > 1);
}

gboolean
sb_piece_is_wide (const SbPiece *piece)
{
  return sb_area_width (piece->area) >= piece->height * PROSE_WIDTH &&
         piece->words[0]->table == NULL;
}

gboolean
sb_piece_is_bold (const SbPiece *piece)
{
  for (guint i = 0; i < piece->n_words; i++)
    if (!(piece->words[i]->style & SB_STYLE_BOLD))
      return FALSE;

  return TRUE;
}

float
sb_piece_measure_start (const SbPiece *piece)
{
  return sb_is_unspaced (sb_piece_get_first (piece))
             ? piece->height * 2
             : sb_area_width (piece->words[0]->area) + piece->height / 3;
}

/* Returns 0 for a word that has anything else. */
static guint
count_dots (const SbWord *word)
{
  guint count = 0;

  for (const char *p = word->text; *p != '\0'; p = g_utf8_next_char (p))
    if (*p == '.')
      count++;
    else if (g_str_has_prefix (p, "…"))
      count += 3;
    else
      return 0;

  return count;
}

guint
sb_piece_count_leaders (const SbPiece *piece)
{
  guint count = 0, n_dots = 0, more;

  for (; count + 1 < piece->n_words; count++, n_dots += more)
    if ((more = count_dots (piece->words[piece->n_words - 1 - count])) == 0)
      break;

  return n_dots >= LEADER_DOTS ? count : 0;
}

static int
compare_middles (gconstpointer a, gconstpointer b)
{
  const SbWord *first = *(SbWord **) a, *second = *(SbWord **) b;
  int order = sb_order (sb_area_y (first->area), sb_area_y (second->area));

  return order != 0 ? order : sb_order (first->area.left, second->area.left);
}

static int
compare_lefts (gconstpointer a, gconstpointer b)
{
  const SbWord *first = *(SbWord **) a, *second = *(SbWord **) b;
  int order = sb_order (first->area.left, second->area.left);

  return order != 0 ? order : (first > second) - (first < second);
}

/* Most pages come in order already. */
static void
sort_words (SbWord **words, guint count, GCompareFunc compare)
{
  for (guint i = 1; i < count; i++)
    if (compare (&words[i - 1], &words[i]) > 0)
      {
        qsort (words, count, sizeof (SbWord *), compare);
        return;
      }
}

/* A bullet, or a number that may be raised. Its box may stand well off its line's. */
static gboolean
is_mark (const SbWord *word)
{
  return strnlen (word->text, 4) < 4 && !g_unichar_isalpha (g_utf8_get_char (word->text));
}

static gboolean
share_line (const SbWord *above, const SbWord *word)
{
  float a = sb_area_height (above->area), b = sb_area_height (word->area);
  float offset = sb_area_y (word->area) - sb_area_y (above->area);

  return offset <= MIN (a, b) * SAME_LINE ||
         ((is_mark (above) || is_mark (word)) &&
          offset <= MIN (MAX (a, b), MIN (a, b) * 1.7F) * SAME_LINE) ||
         (sb_word_is_bullet (above) && offset < b * 0.8F);
}

/* The first word may be a raised one or a bullet, so a better one takes over as the measure. */
static guint
count_on_line (SbWord **words, guint count)
{
  const SbWord *anchor = words[0], *first_text = NULL;
  guint end = 0;

  for (; end < count; end++)
    {
      const SbWord *word = words[end];
      float height = sb_area_height (word->area), growth = height / sb_area_height (anchor->area);

      if (sb_area_y (word->area) == sb_area_y (anchor->area) && end > 0)
        continue;

      /* Large text must not draw the two small lines beside it together. */
      if (end > 0 && (!share_line (anchor, word) ||
                      (first_text != NULL && height == sb_area_height (first_text->area) &&
                       !share_line (first_text, word))))
        break;
      if (first_text == NULL && strnlen (word->text, 4) == 4)
        first_text = word;
      if ((growth > 1.2F && growth < 3) ||
          (sb_word_is_bullet (anchor) && !sb_word_is_bullet (word)))
        anchor = word;
    }

  return end;
}

static float
measure_letter (const SbWord *word)
{
  return sb_area_width (word->area) / (float) MAX (strlen (word->text), 1);
}

/* A bullet or a currency sign belongs to what follows, even if it is set apart. */
static gboolean
leans_on_next (const SbWord *word, const SbWord *next, float gap)
{
  if (is_one_character (word) &&
      g_unichar_type (g_utf8_get_char (word->text)) == G_UNICODE_CURRENCY_SYMBOL)
    return g_ascii_isdigit (*next->text) || *next->text == '(' || *next->text == '-';

  return gap < sb_area_height (next->area) * MARKER_GAP && sb_word_is_bullet (word) &&
         !sb_word_is_bullet (next);
}

static gboolean
is_figure (const SbWord *word)
{
  return strpbrk (word->text, "0123456789") != NULL && strlen (word->text) > 3;
}

static gboolean
is_parted (const SbPrint *print, const SbPiece *piece, const SbWord *next)
{
  const SbWord *last = piece->words[piece->n_words - 1];
  float gap = next->area.left - piece->area.right;
  float height = MAX (sb_area_height (last->area), sb_area_height (next->area));

  if (last->table != NULL || next->table != NULL ||
      (gap > 0 && sb_rules_find (print->down, piece->area.right - 1, next->area.left + 1,
                                 sb_area_y (next->area)) != NULL))
    return TRUE;
  if (count_dots (next) > 0 && gap < height * 2)
    return FALSE;
  if (count_dots (last) > 0 && sb_piece_count_leaders (piece) > 0)
    return TRUE;

  /* A typewriter's space is as wide as its letters. */
  return gap > height * (is_figure (next) && (is_figure (last) || piece->n_words == 1)
                             ? FIGURE_GAP
                             : WIDE_GAP) &&
         (gap > height || fabsf (gap / measure_letter (next) - 1) > 0.1F ||
          fabsf (gap / measure_letter (last) - 1) > 0.1F) &&
         !(piece->n_words == 1 && leans_on_next (last, next, gap));
}

/* A word of the height that most of the text has: a vote in which words count by their widths. */
static const SbWord *
find_typical (SbWord **words, guint count)
{
  const SbWord *leader = words[0];
  float lead = 0;

  for (guint i = 0; i < count; i++)
    {
      float width = sb_area_width (words[i]->area);

      if (fabsf (sb_area_height (words[i]->area) - sb_area_height (leader->area)) < 0.1F)
        lead += width;
      else if ((lead -= width) < 0)
        {
          leader = words[i];
          lead = -lead;
        }
    }

  return leader;
}

static void
add_pieces (const SbPrint *print, SbTextLine *line, GArray *pieces)
{
  for (guint i = 0; i < line->n_words; line->n_pieces++)
    {
      SbPiece piece = { line->words[i]->area, 0, line->words + i, 1 };

      for (i++; i < line->n_words && !is_parted (print, &piece, line->words[i]); i++)
        {
          piece.area = sb_area_unite (piece.area, line->words[i]->area);
          piece.n_words++;
        }

      piece.height = sb_area_height (find_typical (piece.words, piece.n_words)->area);
      line->area = sb_area_unite (line->area, piece.area);
      g_array_append_val (pieces, piece);
    }
}

SbLines *
sb_lines_new (const SbPrint *print, SbWord **words, guint count)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (SbTextLine));
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (SbPiece));
  SbLines *result = g_new (SbLines, 1);

  sort_words (words, count, compare_middles);
  for (guint i = 0; i < count;)
    {
      SbTextLine line = { .words = words + i, .n_words = count_on_line (words + i, count - i) };

      sort_words (line.words, line.n_words, compare_lefts);
      line.area = find_typical (line.words, line.n_words)->area;
      line.height = MAX (sb_area_height (line.area), 0.1F);
      line.middle = sb_area_y (line.area);
      add_pieces (print, &line, pieces);
      g_array_append_val (lines, line);
      i += line.n_words;
    }

  *result = (SbLines){ .count = lines->len, .n_pieces = pieces->len };
  result->lines = (SbTextLine *) g_array_free (lines, FALSE);
  result->pieces = (SbPiece *) g_array_free (pieces, FALSE);
  for (guint i = 0, first = 0; i < result->count; first += result->lines[i++].n_pieces)
    result->lines[i].pieces = result->pieces + first;
  return result;
}

void
sb_lines_free (SbLines *lines)
{
  g_free (lines->lines);
  g_free (lines->pieces);
  g_free (lines);
}

guint
sb_lines_count_words (const SbTextLine *first, const SbTextLine *end)
{
  return first < end ? end[-1].words + end[-1].n_words - first->words : 0;
}
