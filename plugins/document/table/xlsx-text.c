/* SPDX-License-Identifier: MIT */

/* How an XLSX spells text and places. */

#include "document/table/values.h"
#include "document/table/xlsx.h"

#define ESCAPE_LENGTH (sizeof "_x0000_" - 1)

gboolean
sb_xlsx_get_flag (const SbNode *node, const char *name, gboolean fallback)
{
  const char *text = sb_node_get (node, name);

  return text != NULL ? g_str_equal (text, "1") || g_str_equal (text, "true") : fallback;
}

guint
sb_xlsx_get_font_style (const SbNode *font)
{
  const char *position = sb_node_get_value (font, "vertAlign");

  return (sb_node_is_on (sb_node_child (font, "strike")) ? SB_STYLE_STRUCK : 0) |
         (g_strcmp0 (position, "superscript") == 0 ? SB_STYLE_RAISED : 0) |
         (g_strcmp0 (position, "subscript") == 0 ? SB_STYLE_LOWERED : 0);
}

const char *
sb_xlsx_get_content (const SbNode *node, GString *scratch)
{
  if (node == NULL || node->first == NULL)
    return "";
  if (node->first->next == NULL && node->first->text != NULL)
    return node->first->text;

  g_string_truncate (scratch, 0);
  for (const SbNode *child = node->first; child != NULL; child = child->next)
    g_string_append (scratch, child->text ?: "");
  return scratch->str;
}

/* Returns the character that _x000D_ and the like stand for, or 0. */
static gunichar
read_escape (const char *text)
{
  gboolean is_escape = text[0] == '_' && text[1] == 'x' &&
                       strspn (text + 2, SB_DIGITS "abcdefABCDEF") == 4 && text[6] == '_';

  return is_escape ? g_ascii_strtoull (text + 2, NULL, 16) : 0;
}

char *
sb_xlsx_unescape (const char *text)
{
  GString *plain = g_string_new (NULL);
  gboolean follows_return = FALSE;

  for (const char *p = text; *p != '\0';)
    {
      gunichar escaped = read_escape (p);
      gunichar c = escaped ?: g_utf8_get_char (p);
      gunichar low = c >= 0xd800 && c < 0xdc00 ? read_escape (p + ESCAPE_LENGTH) : 0;
      gboolean is_pair = low >= 0xdc00 && low < 0xe000;

      if (is_pair)
        c = 0x10000 + ((c - 0xd800) << 10) + (low - 0xdc00);
      if (c != '\n' || !follows_return)
        g_string_append_unichar (plain, c == '\r' ? '\n' : g_unichar_validate (c) ? c : 0xfffd);
      follows_return = c == '\r';
      p = escaped == 0 ? g_utf8_next_char (p) : p + ESCAPE_LENGTH * (1 + is_pair);
    }

  return g_string_free (plain, FALSE);
}

void
sb_xlsx_add_text (SbRuns *runs, const SbNode *node, guint style, GString *scratch)
{
  const char *text = sb_xlsx_get_content (node, scratch);
  g_autofree char *plain =
      strstr (text, "_x") != NULL || strchr (text, '\r') != NULL ? sb_xlsx_unescape (text) : NULL;

  sb_runs_add (runs, plain ?: text, style);
}

/* Some programs give the whole text in a <t> too, for readers that know no runs. */
static gboolean
repeats_runs (const SbNode *whole, const SbNode *run, GString *scratch)
{
  g_autofree char *text = g_strdup (sb_xlsx_get_content (whole, scratch));
  const char *rest = text;

  for (; run != NULL; run = sb_node_twin (run))
    {
      const char *piece = sb_xlsx_get_content (sb_node_child (run, "t"), scratch);

      if (strncmp (rest, piece, strlen (piece)) != 0)
        return FALSE;
      rest += strlen (piece);
    }

  return *rest == '\0';
}

/* The readings that Japanese Excel adds, in <rPh>, are no part of the text. */
gboolean
sb_xlsx_read_runs (SbRuns *runs, const SbNode *string, GString *scratch)
{
  const SbNode *whole = sb_node_child (string, "t"), *run = sb_node_child (string, "r");
  gboolean has_own = FALSE;

  sb_runs_clear (runs);
  if (whole != NULL && (run == NULL || !repeats_runs (whole, run, scratch)))
    sb_xlsx_add_text (runs, whole, SB_RUN_INHERITS, scratch);

  for (; run != NULL; run = sb_node_twin (run))
    {
      const SbNode *font = sb_node_child (run, "rPr");

      has_own |= font != NULL;
      sb_xlsx_add_text (runs, sb_node_child (run, "t"),
                        font != NULL ? sb_xlsx_get_font_style (font) : SB_RUN_INHERITS, scratch);
    }

  return has_own;
}

const char *
sb_xlsx_parse_place (const char *text, guint64 *row, guint64 *column)
{
  for (*column = 0; g_ascii_isalpha (*text) && *column <= SB_SHEET_MAX_COLUMNS; text++)
    *column = *column * 26 + (g_ascii_toupper (*text) - 'A' + 1);
  if (*text != '\0')
    *row = g_ascii_strtoull (text, (char **) &text, 10);
  return text;
}
