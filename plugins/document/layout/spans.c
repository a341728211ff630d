/* SPDX-License-Identifier: MIT */

#include "document/layout/spans.h"

#include <fribidi.h>
#include <math.h>

#define SOFT_HYPHEN "\u00ad"
#define SCRIPTS (SB_STYLE_RAISED | SB_STYLE_LOWERED)

/* fribidi takes more than linear time on brackets. No real line is this long. */
#define MAX_REORDERED 4000

/* A word, or what parts two words. */
typedef struct
{
  const char *text;
  SbSpan format;
  gboolean is_logical;
} Part;

/* The height of a symbol's font says little about the text around it. */
static gboolean
can_carry_script (const SbWord *word)
{
  gunichar first = g_utf8_get_char (word->text);

  return g_unichar_isalnum (first) || (first < 0x80 && strchr (")].,%", (int) first) != NULL) ||
         *g_utf8_next_char (word->text) != '\0';
}

/* Smaller text on the same baseline also ends a little higher, since its descenders are shorter. */
static guint
find_script (const SbWord *word, const SbWord *base, float gap)
{
  float height = sb_area_height (base->area), size = sb_area_height (word->area) / height;
  float rise = (base->area.bottom - word->area.bottom) / height;

  if (size > 0.9F || size < 0.35F || gap > height * 0.35F || word->is_logical || base->is_logical ||
      !can_carry_script (base))
    return 0;
  /* A font may declare no descenders at all, so a word that stands apart must rise further. */
  if (rise > (gap < height * 0.15F ? 0.24F : 0.31F))
    return SB_STYLE_RAISED;

  return rise < (size < 0.8F ? 0.02F : -0.08F) && gap < height * 0.15F && !sb_word_is_bullet (word)
             ? SB_STYLE_LOWERED
             : 0;
}

/* @base is the last word on the baseline, or NULL. */
static guint
get_style (SbWord **words, guint index, guint count, const SbWord *base)
{
  const SbWord *word = words[index];
  guint script = 0;

  if (base != NULL)
    script = find_script (word, base, word->area.left - words[index - 1]->area.right);
  if (script == 0 && index + 1 < count && g_utf8_strlen (word->text, 8) <= 3)
    script = find_script (word, words[index + 1], words[index + 1]->area.left - word->area.right) &
             SB_STYLE_RAISED;
  return word->style | script;
}

/* A word processor sets digits a little apart from the 年, 月 or 円 that counts them. */
static gboolean
is_counter (const SbWord *word)
{
  return (guchar) *word->text >= 0xe0 && *g_utf8_next_char (word->text) == '\0' &&
         sb_is_unspaced (g_utf8_get_char (word->text));
}

static const char *
get_separator (const SbWord *last, const SbWord *next, const char *wide)
{
  float gap = next->area.left - last->area.right;
  float height = MAX (sb_area_height (last->area), sb_area_height (next->area));

  if (gap > height)
    return sb_word_is_bullet (last) ? " " : wide;
  if (fabsf (gap) < height / 4 && ((is_counter (last) && g_ascii_isdigit (*next->text)) ||
                                   (is_counter (next) && g_ascii_isdigit (*last->text))))
    return "";

  /* Words that overlap were drawn on top of each other, as a value is on its blank. */
  return last->has_space || gap > height * 0.09F || gap < -height / 2 || next->is_turned ? " " : "";
}

static void
add_parts (const SbPageWriter *writer, SbWord **words, guint count, const char *gap, GArray *parts)
{
  const SbWord *base = NULL;
  SbSpan last = { 0 };

  for (guint i = 0; i < count; i++)
    {
      SbSpan format = { .style = writer->print->is_recognized ? words[i]->style
                                                              : get_style (words, i, count, base) };
      Part space = { i > 0 ? get_separator (words[i - 1], words[i], gap) : "" };

      if (words[i]->link != NULL)
        format.link = sb_document_clean_url (writer->document, words[i]->link, FALSE);
      space.format.style = last.style & format.style & ~SB_STYLE_DOUBTFUL;
      space.format.link = last.link == format.link ? format.link : NULL;
      if (*space.text != '\0')
        g_array_append_val (parts, space);
      g_array_append_val (parts, ((Part){ words[i]->text, format, words[i]->is_logical }));

      base = format.style & SCRIPTS ? base : words[i];
      last = format;
    }
}

/* Ligatures and Arabic's joined shapes are forms of letters, which a search would not find. */
static void
append_character (SbBlock *block, gunichar c, SbSpan format)
{
  gboolean is_shaped =
      (c >= 0xfb00 && c <= 0xfdff) || (c >= 0xfe70 && c <= 0xfefc) || (c >= 0x2f00 && c <= 0x2fdf);
  char text[8] = "";
  g_autofree char *plain = NULL;

  g_unichar_to_utf8 (c, text);
  plain = is_shaped ? g_utf8_normalize (text, -1, G_NORMALIZE_NFKC) : NULL;
  sb_block_append (block, plain != NULL ? plain : text, strlen (plain != NULL ? plain : text),
                   format);
}

/* Some files name a bracket by its shape, and others by its meaning. In the first kind, the first
 * bracket of a right-to-left line seems to close. */
static gboolean
has_mirrored_brackets (const gunichar *text, const FriBidiStrIndex *order, guint length)
{
  for (guint i = 0; i < length; i++)
    if (text[order[i]] < 0x80 && strchr ("()[]", (int) text[order[i]]) != NULL)
      return text[order[i]] == ')' || text[order[i]] == ']';

  return FALSE;
}

/* The reordering that lays a line out also undoes itself, near enough. */
static void
append_reordered (SbBlock *block, GArray *characters, GArray *formats, gboolean is_from_right)
{
  const gunichar *text = (gunichar *) characters->data;
  guint length = characters->len;
  FriBidiParType direction = is_from_right ? FRIBIDI_PAR_RTL : FRIBIDI_PAR_LTR;
  g_autofree FriBidiStrIndex *order = g_new (FriBidiStrIndex, length);
  g_autofree FriBidiLevel *levels = g_new0 (FriBidiLevel, length);
  gboolean mirrors;

  if (length > MAX_REORDERED ||
      fribidi_log2vis (text, (int) length, &direction, NULL, NULL, order, levels) == 0)
    for (guint i = 0; i < length; i++)
      order[i] = (int) (is_from_right ? length - 1 - i : i);

  mirrors = has_mirrored_brackets (text, order, length);
  for (guint i = 0; i < length; i++)
    {
      gunichar c = text[order[i]];

      if (mirrors && levels[order[i]] % 2 == 1)
        g_unichar_get_mirror_char (c, &c);
      append_character (block, c, g_array_index (formats, SbSpan, order[i]));
    }
}

static void
append_two_ways (SbBlock *block, const GArray *parts, gboolean is_page_from_right)
{
  g_autoptr (GArray) characters = g_array_new (FALSE, FALSE, sizeof (gunichar));
  g_autoptr (GArray) formats = g_array_new (FALSE, FALSE, sizeof (SbSpan));
  int balance = 0;

  for (guint i = 0; i < parts->len; i++)
    {
      const Part *part = &g_array_index (parts, Part, i);
      glong length;
      g_autofree gunichar *text = g_utf8_to_ucs4_fast (part->text, -1, &length);
      g_autofree FriBidiStrIndex *order = g_new (FriBidiStrIndex, length + 1);
      FriBidiParType direction = FRIBIDI_PAR_ON;
      gboolean is_laid_out =
          part->is_logical && length <= MAX_REORDERED &&
          fribidi_log2vis (text, (int) length, &direction, NULL, NULL, order, NULL);

      for (glong j = 0; j < length; j++)
        {
          g_array_append_val (characters, text[is_laid_out ? order[j] : j]);
          g_array_append_val (formats, part->format);
          balance += sb_get_lean (text[j]);
        }
    }

  append_reordered (block, characters, formats, is_page_from_right || balance < 0);
}

static gboolean
has_right_to_left (SbWord **words, guint count)
{
  for (guint i = 0; i < count; i++)
    for (const char *p = words[i]->text; *p != '\0'; p++)
      if ((guchar) *p >= 0xc0 && sb_get_lean (g_utf8_get_char (p)) < 0)
        return TRUE;

  return FALSE;
}

static void
append_text (SbBlock *block, const char *text, gsize length, SbSpan format)
{
  /* The first bytes of the characters that append_character() may change. */
  if (strpbrk (text, "\xe2\xef") == NULL)
    sb_block_append (block, text, length, format);
  else
    for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
      append_character (block, g_utf8_get_char (p), format);
}

static void
append_one_way (SbBlock *block, const GArray *parts)
{
  g_autoptr (GString) text = g_string_sized_new (256);

  for (const Part *part = (Part *) parts->data, *end = part + parts->len; part < end; part++)
    {
      for (const char *p = part->text; *p != '\0'; p++)
        g_string_append_c (text, *p);
      if (part + 1 < end && part[1].format.style == part->format.style &&
          part[1].format.link == part->format.link)
        continue;

      append_text (block, text->str, text->len, part->format);
      g_string_truncate (text, 0);
    }
}

/* If the span @index is a line's end, gives it what the text on both sides of it shares. */
static void
bridge_wrap (SbBlock *block, guint index)
{
  SbSpan *wrap;

  if (index == 0 || index + 1 >= block->spans->len)
    return;

  wrap = &g_array_index (block->spans, SbSpan, index);
  if (wrap->style != SB_STYLE_WRAP)
    return;

  wrap->style |= wrap[-1].style & wrap[1].style & (SB_STYLE_BOLD | SB_STYLE_ITALIC);
  wrap->link = wrap[-1].link == wrap[1].link ? wrap[1].link : NULL;
}

void
sb_spans_add (const SbPageWriter *writer, SbBlock *block, SbWord **words, guint count,
              const char *gap)
{
  g_autoptr (GArray) parts = g_array_sized_new (FALSE, FALSE, sizeof (Part), count * 2);
  guint n_before = block->spans->len;

  add_parts (writer, words, count, gap, parts);
  if (has_right_to_left (words, count))
    append_two_ways (block, parts, writer->print->is_right_to_left);
  else
    append_one_way (block, parts);
  if (n_before > 0)
    bridge_wrap (block, n_before - 1);
}

void
sb_spans_wrap (SbBlock *block)
{
  gsize length = strlen (SOFT_HYPHEN);
  const char *end = "\n";

  if (block->text->len > length &&
      g_str_equal (block->text->str + block->text->len - length, SOFT_HYPHEN))
    {
      SbSpan *last = &g_array_index (block->spans, SbSpan, block->spans->len - 1);

      last->end = g_string_truncate (block->text, block->text->len - length)->len;
      if (last->end == last->start)
        g_array_set_size (block->spans, block->spans->len - 1);
      end = "-\n";
    }

  sb_block_append (block, end, strlen (end), (SbSpan){ .style = SB_STYLE_WRAP });
}
