/* SPDX-License-Identifier: MIT */

#include "document/search/spellings.h"

#include "document/model/tree.h"

/* Unicode's tag characters mirror ASCII, and the tokenizer passes over them. A mark that is written
 * in them parts no word, and a snippet can still show it. */
#define TAG_BASE 0xe0000
#define TAG_FIRST_BYTES "\xf3\xa0"

static void
append_hidden (GString *out, const char *text, const char *end)
{
  for (; text < end; text++)
    g_string_append_unichar (out, TAG_BASE + *text);
}

/* What is raised or lowered stays, without its brackets. */
static gboolean
hide_mark (const GMatchInfo *match, GString *out, gpointer user_data)
{
  g_autofree char *mark = g_match_info_fetch (match, 0);
  const char *end = mark + strlen (mark);

  if (*mark == '^' || *mark == '_')
    {
      append_hidden (out, mark, mark + 2);
      g_string_append_len (out, mark + 2, end - mark - 3);
      append_hidden (out, end - 1, end);
    }
  else
    append_hidden (out, mark, end);

  return FALSE;
}

/* Returns: (nullable): NULL if there is surely none. */
static char *
hide_marks (const char *text)
{
  static GRegex *marks;

  if (strpbrk (text, "~^_[") == NULL)
    return NULL;

  sb_regex_once (&marks,
                 "~~|[_^]\\([^()\\n]++\\)|(?<=[^\\n])\\[(?:[0-9]{1,5}|[ivxlc]{1,7}|[a-zA-Z*])\\]");
  return g_regex_replace_eval (marks, text, -1, 0, 0, hide_mark, NULL, NULL);
}

char *
sb_spellings_reveal (const char *text)
{
  GString *out = g_string_new (NULL);

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      g_string_append_unichar (out, c > TAG_BASE + ' ' && c <= TAG_BASE + '~' ? c - TAG_BASE : c);
    }

  return g_string_free (out, FALSE);
}

static gboolean
has_hidden_mark (const char *line)
{
  return memmem (line, strcspn (line, "\r\n"), TAG_FIRST_BYTES, strlen (TAG_FIRST_BYTES)) != NULL;
}

/* Returns the length of a hyphen that ends a line inside a word, if @line_end follows one. */
static gsize
measure_hyphen (const char *text, const char *line_end)
{
  const char *next = line_end + strspn (line_end, "\r\n ");
  const char *hyphen = g_utf8_find_prev_char (text, line_end);
  const char *before = hyphen != NULL ? g_utf8_find_prev_char (text, hyphen) : NULL;

  return before != NULL && g_utf8_strchr ("-\u00AD\u2010", -1, g_utf8_get_char (hyphen)) != NULL &&
                 g_unichar_isalnum (g_utf8_get_char (before)) &&
                 g_unichar_isalnum (g_utf8_get_char (next))
             ? line_end - hyphen
             : 0;
}

/* Only a dictionary tells "inter-national" from "well-known" at a line's end, so such lines are
 * joined. A line with a mark comes with those beside it, since a phrase may run on into them. */
static char *
select_lines (const char *text)
{
  GString *mended = g_string_new (NULL);
  gboolean is_open = FALSE;

  for (const char *line = text, *next; *line != '\0'; line = next)
    {
      const char *end = line + strcspn (line, "\r\n");
      gsize n_cut = measure_hyphen (text, end);
      gboolean is_marked = has_hidden_mark (line);
      gboolean runs_on;

      next = end + strspn (end, "\r\n ");
      runs_on = next == end + 1;
      if (n_cut > 0 || is_open || is_marked || (runs_on && has_hidden_mark (next)))
        g_string_append (g_string_append_len (mended, line, end - line - (gssize) n_cut),
                         n_cut > 0 ? "" : "\n");
      is_open = n_cut > 0 || (is_marked && runs_on);
    }

  return g_string_free (mended, FALSE);
}

static gboolean
may_need_mending (const char *text)
{
  static const char *const signs[] = { "-\n", "-\r", "\u00AD", "\u2010", TAG_FIRST_BYTES };

  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    if (strstr (text, signs[i]) != NULL)
      return TRUE;

  return FALSE;
}

char *
sb_spellings_make (const char *text, gboolean has_marks)
{
  g_autofree char *hidden = has_marks ? hide_marks (text) : NULL;

  if (hidden != NULL)
    text = hidden;
  return may_need_mending (text) ? select_lines (text) : g_strdup ("");
}
