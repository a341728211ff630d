/* SPDX-License-Identifier: MIT */

#include "document/office/list.h"

#define MAX_PATTERN_CHARACTERS 100
#define MAX_SPELLED 3999

static void
list_free (gpointer data)
{
  SbList *list = data;

  for (guint i = 0; i <= SB_LIST_LAST_LEVEL; i++)
    {
      g_free (list->levels[i].pattern);
      g_free (list->levels[i].format);
    }
  g_free (list);
}

GHashTable *
sb_lists_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, list_free);
}

SbList *
sb_lists_ensure (GHashTable *lists, const char *name)
{
  if (name == NULL)
    name = "";
  if (!g_hash_table_contains (lists, name))
    g_hash_table_insert (lists, g_strdup (name), g_new0 (SbList, 1));

  return g_hash_table_lookup (lists, name);
}

void
sb_list_set_text (char **member, char *text)
{
  if (text != NULL && g_utf8_strlen (text, -1) > MAX_PATTERN_CHARACTERS)
    *g_utf8_offset_to_pointer (text, MAX_PATTERN_CHARACTERS) = '\0';

  g_free (*member);
  *member = text;
}

/* Other bullets are only decoration. */
char *
sb_list_dup_tick (const char *character, const SbSymbolFont *font)
{
  gunichar shown = character != NULL ? sb_symbol_to_unicode (font, g_utf8_get_char (character)) : 0;

  return shown != 0 && g_utf8_strchr ("☐□❑❒☑☒✓✔✅✗✘❌", -1, shown) != NULL
             ? g_ucs4_to_utf8 (&shown, 1, NULL, NULL, NULL)
             : NULL;
}

void
sb_list_set_bullet (SbListLevel *level, const char *character, const SbSymbolFont *font)
{
  char *tick = sb_list_dup_tick (character, font);

  sb_list_set_text (&level->pattern, tick != NULL ? tick : g_strdup (SB_LIST_BULLET));
}

void
sb_list_restart (SbList *list, guint level)
{
  for (; level <= SB_LIST_LAST_LEVEL; level++)
    list->levels[level].has_begun = FALSE;
}

void
sb_list_set_next (SbList *list, guint level, guint number)
{
  list->levels[level].next = number;
  list->levels[level].has_begun = TRUE;
}

static void
add_symbol (GString *out, const char *symbols, guint index)
{
  g_string_append_unichar (out, g_utf8_get_char (g_utf8_offset_to_pointer (symbols, index)));
}

/* After z comes aa, and then bb. */
static void
add_letters (GString *out, const char *symbols, guint number)
{
  guint count = g_utf8_strlen (symbols, -1);

  for (guint i = 0; i <= (number - 1) / count; i++)
    add_symbol (out, symbols, (number - 1) % count);
}

static void
add_digits (GString *out, const char *symbols, guint number)
{
  g_autofree char *digits = g_strdup_printf ("%u", number);

  for (const char *digit = digits; *digit != '\0'; digit++)
    add_symbol (out, symbols, *digit - '0');
}

static void
add_padded (GString *out, const char *symbols, guint number)
{
  g_string_append_printf (out, "%02u", number);
}

static void
add_enclosed (GString *out, const char *symbols, guint number)
{
  if (number <= g_utf8_strlen (symbols, -1))
    add_symbol (out, symbols, number - 1);
  else
    g_string_append_printf (out, "%u", number);
}

static void
add_roman (GString *out, const char *symbols, guint number)
{
  /* Of each digit: 0 stands for the place's one, 1 for its five and 2 for its ten. */
  static const char *const shapes[] = {
    "", "0", "00", "000", "01", "1", "10", "100", "1000", "02"
  };

  for (guint unit = 1000, one = 6; unit > 0; unit /= 10, one -= 2)
    for (const char *shape = shapes[number / unit % 10]; *shape != '\0'; shape++)
      add_symbol (out, symbols, one + *shape - '0');
}

static void
add_kanji (GString *out, const char *symbols, guint number)
{
  for (guint unit = 1000, place = 0; unit > 0; unit /= 10, place++)
    {
      guint digit = number / unit % 10;

      if (digit > 1 || (digit == 1 && unit == 1))
        add_symbol (out, symbols, digit);
      if (digit > 0 && unit > 1)
        add_symbol (out, "千百十", place);
    }
}

#define KANJI "〇一二三四五六七八九"
#define AIUEO                                                                                      \
  "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
#define IROHA                                                                                      \
  "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"

static const struct
{
  const char *word_name;
  const char *odf_name;
  void (*add) (GString *out, const char *symbols, guint number);
  const char *symbols;
} formats[] = {
  { "lowerLetter", "a", add_letters, "abcdefghijklmnopqrstuvwxyz" },
  { "upperLetter", "A", add_letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ" },
  { "lowerRoman", "i", add_roman, "ivxlcdm" },
  { "upperRoman", "I", add_roman, "IVXLCDM" },
  { "decimalZero", "01, 02, 03, ...", add_padded },
  { "decimalFullWidth", "１, ２, ３, ...", add_digits, "０１２３４５６７８９" },
  { "decimalEnclosedCircle", "①, ②, ③, ...", add_enclosed, "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳" },
  { "ideographDigital", NULL, add_digits, KANJI },
  { "japaneseCounting", "一, 二, 三, ...", add_kanji, KANJI },
  { "chineseCounting", NULL, add_kanji, KANJI },
  { "aiueoFullWidth", "ア, イ, ウ, ...", add_letters, AIUEO },
  { "aiueo", "ｱ, ｲ, ｳ, ...", add_letters, AIUEO },
  { "irohaFullWidth", "イ, ロ, ハ, ...", add_letters, IROHA },
  { "iroha", "ｲ, ﾛ, ﾊ, ...", add_letters, IROHA },
};

static void
add_number (GString *out, const SbListLevel *level, gboolean is_legal)
{
  guint number = level->has_begun ? level->next - 1 : level->start;
  const char *format = level->format != NULL ? level->format : "decimal";

  if (*format == '\0' || g_str_equal (format, "none"))
    return;
  if (is_legal && !g_str_equal (format, "decimalZero"))
    format = "decimal";

  for (gsize i = 0; i < G_N_ELEMENTS (formats) && number > 0 && number <= MAX_SPELLED; i++)
    if (g_str_equal (format, formats[i].word_name) || g_strcmp0 (format, formats[i].odf_name) == 0)
      {
        formats[i].add (out, formats[i].symbols, number);
        return;
      }

  g_string_append_printf (out, "%u", number);
}

char *
sb_list_count (SbList *list, guint level)
{
  const SbListLevel *own = &list->levels[level];
  GString *label = g_string_new (NULL);
  const char *pattern = own->pattern;

  /* A level that was passed over counts as having had one item. */
  for (guint i = 0; i < level; i++)
    if (!list->levels[i].has_begun)
      sb_list_set_next (list, i, list->levels[i].start + 1);
  sb_list_set_next (list, level, (own->has_begun ? own->next : own->start) + 1);
  sb_list_restart (list, level + 1);

  if (pattern == NULL)
    pattern = SB_LIST_BULLET;

  for (; *pattern != '\0'; pattern++)
    if (pattern[0] == '%' && pattern[1] >= '1' && pattern[1] <= '1' + SB_LIST_LAST_LEVEL)
      add_number (label, &list->levels[*++pattern - '1'], own->is_legal);
    else
      g_string_append_c (label, *pattern);

  return g_string_free (label, FALSE);
}
