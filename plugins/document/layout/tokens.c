/* SPDX-License-Identifier: MIT */

#include "document/layout/tokens.h"

#include "document/layout/lines.h"

/* A word with less is marked. */
#define SURE_CONFIDENCE 60

/* In points. The page is scaled so that its lines are this high, as the layout expects. */
#define LINE_HEIGHT 12

/* In heights of the line. More ink than this between two words is no part of either. */
#define MAX_MISSED 2.5F

/* The columns of tesseract's table, and the levels of its rows. */
enum
{
  LEVEL,
  LEFT = 6,
  TOP,
  WIDTH,
  HEIGHT,
  CONFIDENCE,
  TEXT,
  N_COLUMNS,
};

enum
{
  LEVEL_LINE = 4,
  LEVEL_WORD,
};

/* Specks and the tops of large letters come out as lines of such signs. */
#define NOISE "=_-~|.,'`"

/* Japanese particles and stops, and the words that count what a number is of. */
#define JOINERS "はがをにのとでてへ、。"
#define COUNTERS "年月日時分円万億個件名枚回条"

/* @count is how many tokens there were before the last line. */
static void
drop_noise (GArray *tokens, guint count)
{
  for (guint i = count; i < tokens->len; i++)
    {
      const char *text = g_array_index (tokens, SbToken, i).text;

      if (text[strspn (text, NOISE)] != '\0')
        return;
    }

  g_array_set_size (tokens, count);
}

GArray *
sb_tokens_parse (const char *table, GStringChunk *strings)
{
  g_auto (GStrv) rows = g_strsplit (table, "\n", -1);
  GArray *tokens = g_array_new (FALSE, FALSE, sizeof (SbToken));
  SbArea line = { 0 };
  guint line_start = 0;

  for (char **row = rows; *row != NULL; row++)
    {
      g_auto (GStrv) cells = g_strsplit (*row, "\t", N_COLUMNS);
      float n[TEXT];
      SbArea area;

      if (g_strv_length (cells) != N_COLUMNS)
        continue;
      for (int i = 0; i < TEXT; i++)
        n[i] = (float) g_ascii_strtod (cells[i], NULL);

      area = (SbArea){ n[LEFT], n[TOP], n[LEFT] + n[WIDTH], n[TOP] + n[HEIGHT] };
      if (n[LEVEL] == LEVEL_LINE)
        {
          drop_noise (tokens, line_start);
          line_start = tokens->len;
          line = area;
        }
      /* A bar is what is left of a rule. */
      else if (n[LEVEL] == LEVEL_WORD && cells[TEXT][strspn (cells[TEXT], " |")] != '\0')
        {
          SbToken token = { area, line, n[CONFIDENCE],
                            g_string_chunk_insert (strings, g_strstrip (cells[TEXT])),
                            tokens->len == line_start };

          g_array_append_val (tokens, token);
        }
    }

  drop_noise (tokens, line_start);
  return tokens;
}

double
sb_tokens_measure_confidence (const GArray *tokens)
{
  double sum = 0, weight = 0;

  for (guint i = 0; i < tokens->len; i++)
    {
      const SbToken *token = &g_array_index (tokens, SbToken, i);

      sum += token->confidence * (double) strlen (token->text);
      weight += (double) strlen (token->text);
    }

  return weight > 0 ? sum / weight : 0;
}

gboolean
sb_token_is_latin (const SbToken *token)
{
  return g_ascii_isalpha (token->text[strspn (token->text, "([&#$" NOISE)]);
}

static gboolean
is_japanese (const SbToken *token)
{
  return sb_is_unspaced (g_utf8_get_char (token->text));
}

gboolean
sb_tokens_are_japanese (const GArray *tokens)
{
  int balance = 0;

  for (guint i = 0; i < tokens->len; i++)
    balance += is_japanese (&g_array_index (tokens, SbToken, i)) -
               sb_token_is_latin (&g_array_index (tokens, SbToken, i));
  return balance > 0;
}

static gboolean
is_blank_at (const SbScan *scan, int x, SbArea line)
{
  for (int y = MAX ((int) line.top, 0); y < MIN ((int) line.bottom, scan->height); y++)
    if (sb_scan_is_ink (scan, (gsize) y * scan->width + x))
      return FALSE;

  return TRUE;
}

/* Leaves only the widest blank between @last and @next. */
static void
close_gap (SbToken *last, SbToken *next, const SbScan *scan)
{
  int start = MAX ((int) last->area.right, 0), end = MIN ((int) next->area.left, scan->width);

  next->area.left = last->area.right;
  for (int x = start; x < end; x++)
    if (!is_blank_at (scan, x, next->line))
      start = x + 1;
    else if ((float) (x + 1 - start) > next->area.left - last->area.right)
      {
        last->area.right = (float) start;
        next->area.left = (float) (x + 1);
      }
}

void
sb_tokens_close_gaps (GArray *tokens, const SbScan *scan)
{
  for (guint i = 1; i < tokens->len; i++)
    {
      SbToken *next = &g_array_index (tokens, SbToken, i), *last = next - 1;
      float gap = (next->area.left - last->area.right) / MAX (sb_area_height (next->line), 1);

      if (!next->starts_line && gap > 1 && gap < MAX_MISSED &&
          (is_japanese (last) || is_japanese (next)))
        close_gap (last, next, scan);
    }
}

static void
prefer_japanese (SbToken *token, const GArray *second, GStringChunk *strings)
{
  g_autoptr (GString) text = g_string_new (NULL);
  float confidence = 100, sum = 0, count = 0;

  for (guint i = 0; i < second->len; i++)
    {
      const SbToken *other = &g_array_index (second, SbToken, i);

      if (!sb_area_holds (
              (SbArea){ token->area.left, token->line.top, token->area.right, token->line.bottom },
              other->area))
        continue;
      if (!is_japanese (other))
        return;

      g_string_append (text, other->text);
      confidence = MIN (confidence, other->confidence);
      sum += other->confidence;
      count++;
    }

  /* One poor character must not save a Latin word that is itself a guess. */
  if (count > 0 &&
      (token->confidence < SURE_CONFIDENCE ? sum / count : confidence) > token->confidence)
    {
      token->text = g_string_chunk_insert (strings, text->str);
      token->confidence = confidence;
    }
  /* Two readings that are both fair cannot both be right. */
  else if (text->len > 0 && confidence >= SURE_CONFIDENCE)
    token->confidence = 0;
}

void
sb_tokens_prefer_japanese (GArray *tokens, const GArray *second, GStringChunk *strings)
{
  for (guint i = 0; i < tokens->len; i++)
    if (sb_token_is_latin (&g_array_index (tokens, SbToken, i)))
      prefer_japanese (&g_array_index (tokens, SbToken, i), second, strings);
}

/* Word processors set digits and Latin words a little apart from the Japanese of their sentence. */
static gboolean
runs_on (gunichar last, gunichar next)
{
  return g_utf8_strchr (JOINERS, -1, next) != NULL || g_utf8_strchr (JOINERS, -1, last) != NULL ||
         (g_unichar_isdigit (last) && g_utf8_strchr (COUNTERS, -1, next) != NULL) ||
         (g_unichar_isdigit (next) && g_utf8_strchr ("年月第", -1, last) != NULL);
}

/* tesseract makes words of Japanese characters, and of the digits among them. */
static gboolean
needs_space (const char *before, const char *word, float gap, float height)
{
  gunichar last = g_utf8_get_char (g_utf8_prev_char (before + strlen (before)));
  gunichar next = g_utf8_get_char (word);
  int unspaced = sb_is_unspaced (last) + sb_is_unspaced (next);

  return unspaced == 0 || gap > height * (unspaced == 1 && !runs_on (last, next) ? 0.45F : 1.2F);
}

/* The Japanese model knows the yen sign by its old code, a backslash, and takes many a comma for a
 * point. Yen have no such fractions, but that is a guess, so the amount is marked. */
static void
mend_yen (SbPrint *print, SbWord *word)
{
  g_autofree char *text = NULL;

  if (word->text[0] != '\\' || !g_ascii_isdigit (word->text[1]))
    return;

  text = g_strconcat ("¥", word->text + 1, NULL);
  if (strchr (text, '.') != NULL &&
      g_regex_match_simple ("\\A¥\\d{1,3}([.,]\\d{3})+-?\\z", text, 0, 0))
    {
      g_strdelimit (text, ".", ',');
      word->style = SB_STYLE_DOUBTFUL;
    }
  word->text = g_string_chunk_insert (print->strings, text);
}

/* Ends @last and starts @next at the rule that stands between them, if there is one. */
static gboolean
part_at_rule (const GArray *down, SbArea *last, SbArea *next)
{
  for (guint i = 0; i < down->len; i++)
    {
      SbRule rule = g_array_index (down, SbRule, i);

      if (rule.at > sb_area_x (*last) && rule.at < sb_area_x (*next) &&
          rule.from < sb_area_y (*next) && rule.to > sb_area_y (*next))
        {
          last->right = MIN (last->right, rule.at);
          next->left = MAX (next->left, rule.at);
          return TRUE;
        }
    }

  return FALSE;
}

/* The boxes of Japanese words overlap, and may be out of order. */
static void
follow (const SbPrint *print, SbWord *last, const char *text, SbArea *area)
{
  if (sb_get_lean (g_utf8_get_char (text)) < 0 || sb_get_lean (g_utf8_get_char (last->text)) < 0)
    return;

  area->left = MAX (area->left, last->area.left + 1);
  area->right = MAX (area->right, area->left + 1);
  last->has_space =
      needs_space (last->text, text, area->left - last->area.right, sb_area_height (*area)) ||
      part_at_rule (print->down, &last->area, area);
  if (!last->has_space || last->area.right > area->left)
    last->area.right = area->left;
}

/* From pixels to about points. Returns the factor. */
static float
normalize (SbPrint *print)
{
  g_autoptr (GArray) heights = g_array_new (FALSE, FALSE, sizeof (float));
  float factor = 1;
  int balance = 0;

  for (guint i = 0; i < print->words->len; i++)
    {
      const SbWord *word = &g_array_index (print->words, SbWord, i);
      float height = MAX (sb_area_height (word->area), 1);

      g_array_append_val (heights, height);
      balance += sb_get_lean (g_utf8_get_char (word->text));
    }

  g_array_sort (heights, sb_compare_floats);
  if (heights->len > 0)
    factor = LINE_HEIGHT / g_array_index (heights, float, heights->len / 2);
  sb_print_scale (print, factor);
  sb_print_join_rules (print);
  print->is_right_to_left = balance < 0;
  return factor;
}

/* Vertical text is laid out as if it were on its side. */
cairo_matrix_t
sb_tokens_add_words (const GArray *tokens, gboolean has_japanese, gboolean is_vertical,
                     SbPrint *print)
{
  int turns = is_vertical ? 1 : 0;
  SbWord *last = NULL;
  double size;

  print->is_recognized = TRUE;
  sb_print_turn (print, turns);
  for (guint i = 0; i < tokens->len; i++)
    {
      const SbToken *token = &g_array_index (tokens, SbToken, i);
      SbArea area = sb_area_turn (token->area, turns), line = sb_area_turn (token->line, turns);

      /* Its own height depends on which letters it has. */
      area.top = line.top;
      area.bottom = line.bottom;
      if (last != NULL && !token->starts_line)
        follow (print, last, token->text, &area);

      last = sb_print_add_word (print, area, token->text, -1);
      last->is_logical = TRUE;
      last->style = token->confidence < SURE_CONFIDENCE ? SB_STYLE_DOUBTFUL : 0;
      if (has_japanese)
        mend_yen (print, last);
    }

  size = 1 / normalize (print);
  return is_vertical ? (cairo_matrix_t){ .yx = size, .xy = -size }
                     : (cairo_matrix_t){ .xx = size, .yy = size };
}
