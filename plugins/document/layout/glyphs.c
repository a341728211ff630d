/* SPDX-License-Identifier: MIT */

#include "document/layout/glyphs.h"

#include "document/layout/lines.h"
#include "document/layout/repair.h"

#include <math.h>

#define NO_DIRECTION (-1)

/* How many runs a zone is tried on. No real line has more words. */
#define MAX_TRIES 2000

/* Glyphs that touch and have one size. */
typedef struct
{
  SbArea area;
  SbGlyph *first, *end;
  int direction; /* in quarter turns clockwise. Vertical Japanese counts as turned once */
} Run;

static gboolean
is_blank (gunichar character)
{
  return character == ' ' || character == '\n' ||
         (character > 0x7f && g_unichar_isspace (character));
}

static int
measure_direction (SbArea first, SbArea last)
{
  float x = sb_area_x (last) - sb_area_x (first), y = sb_area_y (last) - sb_area_y (first);

  if (fabsf (x) >= fabsf (y))
    return x > 0 ? 0 : x < 0 ? 2 : NO_DIRECTION;
  return y > 0 ? 1 : 3;
}

/* poppler runs some cells of a table together, even without a space. */
static gboolean
touches (SbArea a, SbArea b)
{
  if (a.top == b.top && a.bottom == b.bottom)
    return MAX (a.left, b.left) - MIN (a.right, b.right) < sb_area_height (a) * 0.1F;

  return a.left == b.left && a.right == b.right &&
         MAX (a.top, b.top) - MIN (a.bottom, b.bottom) < sb_area_width (a) * 0.1F;
}

/* A run of one glyph has no direction of its own, and takes that of its line. */
static void
share_direction (Run *line, guint count)
{
  int direction = NO_DIRECTION;

  for (guint i = 0; i < count && direction == NO_DIRECTION; i++)
    direction = line[i].direction;
  for (guint i = 0; i < count; i++)
    if (line[i].direction == NO_DIRECTION)
      line[i].direction = direction;
}

/* @glyphs ends with a line feed. */
static GArray *
find_runs (GArray *glyphs)
{
  GArray *runs = g_array_sized_new (FALSE, FALSE, sizeof (Run), glyphs->len / 4 + 1);
  SbGlyph *next = (SbGlyph *) glyphs->data, *end = next + glyphs->len;
  guint line = 0;

  while (next < end)
    {
      Run run = { next->area, next };

      if (next->character == '\n')
        {
          share_direction (&g_array_index (runs, Run, line), runs->len - line);
          line = runs->len;
        }
      if (is_blank (next++->character))
        continue;

      for (; !is_blank (next->character) && touches (next[-1].area, next->area); next++)
        run.area = sb_area_unite (run.area, next->area);
      run.end = next;
      run.direction = measure_direction (run.first->area, next[-1].area);
      g_array_append_val (runs, run);
    }

  return runs;
}

static int
find_usual_direction (const GArray *runs)
{
  gsize votes[4] = { 0 };
  int usual = 0;

  for (guint i = 0; i < runs->len; i++)
    {
      const Run *run = &g_array_index (runs, Run, i);

      if (run->direction != NO_DIRECTION &&
          (votes[run->direction] += run->end - run->first) > votes[usual])
        usual = run->direction;
    }

  return usual;
}

static void
turn_runs (GArray *runs, int turns)
{
  for (guint i = 0; i < runs->len; i++)
    {
      Run *run = &g_array_index (runs, Run, i);

      run->direction = run->direction == NO_DIRECTION ? 0 : (run->direction - turns + 4) % 4;
      if (turns > 0)
        run->area = sb_area_turn (run->area, turns);
      for (SbGlyph *glyph = run->first; turns > 0 && glyph < run->end; glyph++)
        glyph->area = sb_area_turn (glyph->area, turns);
      if (run->direction != 0)
        continue;

      sb_repair_heights (run->first, run->end);
      run->area.top = run->first->area.top;
      run->area.bottom = run->first->area.bottom;
    }
}

static int
compare_heights (gconstpointer a, gconstpointer b)
{
  return sb_order (sb_area_y (((const Run *) a)->area), sb_area_y (((const Run *) b)->area));
}

static guint
seek_run (const GArray *sorted, float y)
{
  guint low = 0, high = sorted->len;

  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (sb_area_y (g_array_index (sorted, Run, middle).area) < y)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

/* Whether a rule at @y passes through the small letters, and not under or over them. */
static gboolean
is_struck_at (SbArea area, float y)
{
  float depth = (y - area.top) / sb_area_height (area);

  return depth > 0.36F && depth < 0.7F;
}

/* Returns the width of the glyphs in @zone. With @is_rule, only those that its middle strikes. */
static float
apply_zone (const GArray *sorted, SbZone zone, gboolean is_rule)
{
  guint first = seek_run (sorted, zone.area.top);
  float width = 0;

  for (guint i = first; i < MIN (sorted->len, first + MAX_TRIES); i++)
    {
      const Run *run = &g_array_index (sorted, Run, i);

      if (sb_area_y (run->area) > zone.area.bottom)
        break;
      if (run->area.right < zone.area.left || run->area.left > zone.area.right ||
          (is_rule && (run->direction != 0 || !is_struck_at (run->area, sb_area_y (zone.area)))))
        continue;

      for (SbGlyph *glyph = run->first; glyph < run->end; glyph++)
        if (sb_area_holds (zone.area, glyph->area))
          {
            width += sb_area_width (glyph->area);
            glyph->style |= zone.style;
            glyph->link = zone.link != NULL ? zone.link : glyph->link;
          }
    }

  return width;
}

/* A rule that strikes text out is about as long as that text, unlike a chart's grid line. Once it
 * is known for that, it is no rule of a table. */
static void
apply_strikes (const GArray *sorted, GArray *rules)
{
  const float reach = 8;
  guint count = 0;

  for (guint i = 0; i < rules->len; i++)
    {
      SbRule rule = g_array_index (rules, SbRule, i);
      SbZone zone = { { rule.from, rule.at - reach, rule.to, rule.at + reach } };

      if (apply_zone (sorted, zone, TRUE) > (rule.to - rule.from) * 0.65F)
        apply_zone (sorted, (SbZone){ zone.area, SB_STYLE_STRUCK }, TRUE);
      else
        g_array_index (rules, SbRule, count++) = rule;
    }

  g_array_set_size (rules, count);
}

static void
apply_marks (GArray *runs, SbPrint *print)
{
  g_autoptr (GArray) sorted = NULL;

  if (print->across->len == 0 && print->zones->len == 0)
    return;

  sorted = g_array_copy (runs);
  g_array_sort (sorted, compare_heights);
  if (!print->is_recognized)
    apply_strikes (sorted, print->across);
  for (guint i = 0; i < print->zones->len; i++)
    apply_zone (sorted, g_array_index (print->zones, SbZone, i), FALSE);
}

/* A font that does not say what its glyphs mean gives control characters, or private ones. */
static gboolean
is_unmapped (gunichar c)
{
  return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0xe000 && c <= 0xf8ff) || c == 0xfffd;
}

static void
add_character (SbPrint *print, gunichar c, GString *text)
{
  if (c > ' ' && c < 0x7f)
    {
      g_string_append_c (text, (char) c);
      print->n_characters++;
      return;
    }

  g_string_append_unichar (text, c < 0xa0 ? 0xfffd : c);
  if (is_unmapped (c))
    print->n_unmapped++;
  else
    print->n_characters++;
}

/* Adds a word for each stretch of one style. */
static void
add_run (SbPrint *print, const Run *run, GString *text)
{
  for (const SbGlyph *first = run->first, *end; first < run->end; first = end)
    {
      SbWord *word;

      g_string_truncate (text, 0);
      for (end = first; end < run->end && end->style == first->style && end->link == first->link;)
        add_character (print, end++->character, text);

      word = sb_print_add_word (print, sb_area_unite (first->area, end[-1].area), text->str,
                                (gssize) text->len);
      word->style = first->style;
      word->link = first->link;
      word->has_space = end->character == ' ' && !print->is_right_to_left;
    }
}

/* Adds the rest of a line that runs another way as one word. Returns its last run. */
static const Run *
add_turned (SbPrint *print, const Run *run, const Run *last, GString *text)
{
  SbArea area = run->area;

  g_string_truncate (text, 0);
  for (;; run++)
    {
      area = sb_area_unite (area, run->area);
      for (const SbGlyph *glyph = run->first; glyph < run->end; glyph++)
        add_character (print, glyph->character, text);
      if (run == last || run->end->character == '\n' || run[1].direction != run->direction)
        break;
      if (run[1].first != run->end || !sb_is_unspaced (run->end->character))
        g_string_append_c (text, ' ');
    }

  sb_print_add_word (print, area, text->str, (gssize) text->len)->is_turned = TRUE;
  return run;
}

static gboolean
is_mostly_right_to_left (const GArray *runs)
{
  int balance = 0;

  for (guint i = 0; i < runs->len; i++)
    balance += sb_get_lean (g_array_index (runs, Run, i).first->character);
  return balance < 0;
}

void
sb_glyphs_read (PopplerPage *page, gboolean with_fonts, SbPrint *print)
{
  g_autoptr (GArray) glyphs = sb_text_layer_read (page, with_fonts);
  g_autoptr (GArray) runs = find_runs (glyphs);
  g_autoptr (GString) text = g_string_new (NULL);
  const Run *end = (Run *) runs->data + runs->len;
  int turns = find_usual_direction (runs);

  turn_runs (runs, turns);
  sb_print_turn (print, turns);
  sb_print_join_rules (print);
  apply_marks (runs, print);
  print->is_right_to_left = is_mostly_right_to_left (runs);

  for (const Run *run = (Run *) runs->data; run < end; run++)
    if (run->direction == 0)
      add_run (print, run, text);
    else
      run = add_turned (print, run, end - 1, text);
}
