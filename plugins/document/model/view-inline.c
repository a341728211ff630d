/* SPDX-License-Identifier: MIT */

/* A block's spans as plain text. Where a format changes the meaning, characters stand in for it. */

#include "document/model/views.h"

#define SCRIPT_STYLES (SB_STYLE_RAISED | SB_STYLE_LOWERED)
#define SHOWN_STYLES                                                                               \
  (SCRIPT_STYLES | SB_STYLE_STRUCK | SB_STYLE_WRAP | SB_STYLE_NOTE_MARK | SB_STYLE_DOUBTFUL)

const char *
sb_view_join (const SbBlock *block, const SbSpan *wrap)
{
  const char *text = block->text->str;
  const char *last;
  gunichar before;

  if (text[wrap->start] == '-' || wrap->start == 0 || text[wrap->end] == '\0')
    return "";

  last = g_utf8_prev_char (text + wrap->start);
  before = g_utf8_get_char (last);
  if (before == '-' && last > text && g_unichar_isalnum (g_utf8_get_char (g_utf8_prev_char (last))))
    return "";

  return before == ' ' || sb_is_unspaced (before) ||
                 sb_is_unspaced (g_utf8_get_char (text + wrap->end))
             ? ""
             : " ";
}

char *
sb_view_note_label (const SbBlock *note)
{
  gboolean has_marker = note->marker != NULL && *note->marker != '\0';

  switch ((SbNoteKind) note->number)
    {
    case SB_NOTE_FOOTNOTE:
      return g_strdup (note->marker);
    case SB_NOTE_COMMENT:
      return g_strconcat ("Comment", has_marker ? " by " : NULL, note->marker, NULL);
    case SB_NOTE_CHART:
      return g_strconcat ("Chart", has_marker ? ": " : NULL, note->marker, NULL);
    default:
      return NULL;
    }
}

/* Returns FALSE, and adds nothing, unless Unicode has a small form of each character. */
static gboolean
add_small (GString *out, const char *text, gboolean is_raised)
{
  static const gunichar plain[] = U"0123456789+-−–=(), ";
  static const gunichar raised[] = U"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾, ";
  static const gunichar lowered[] = U"₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎, ";
  gsize start = out->len;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      gsize i = 0;

      while (plain[i] != 0 && plain[i] != g_utf8_get_char (p))
        i++;
      if (plain[i] == 0)
        {
          g_string_truncate (out, start);
          return FALSE;
        }
      g_string_append_unichar (out, (is_raised ? raised : lowered)[i]);
    }

  return TRUE;
}

/* These read the same on the line: 1st, 2e, Acme®, a mark such as * or [3]. */
static gboolean
is_raised_for_looks (const GString *before, const char *text)
{
  static GRegex *ordinal, *mark;

  return g_regex_match (sb_regex_once (&mark, "\\A([^\\p{L}\\p{Nd}+−-]+|\\[.*\\]|TM|SM)\\z"), text,
                        0, NULL) ||
         (before->len > 0 && g_ascii_isdigit (before->str[before->len - 1]) &&
          g_regex_match (sb_regex_once (&ordinal, "(?i)\\A(st|nd|rd|th|er|re|ème|e)\\z"), text, 0,
                         NULL));
}

static void
add_script (GString *out, const char *text, gboolean is_raised)
{
  if (is_raised_for_looks (out, text))
    g_string_append (out, text);
  else if (!add_small (out, text, is_raised))
    g_string_append_printf (out, "%c(%s)", is_raised ? '^' : '_', text);
}

/* Spaces stay outside the marks. */
static void
add_marked (GString *out, const char *start, const char *end, guint style)
{
  gsize n_before = MIN (strspn (start, " \t\n"), (gsize) (end - start));
  g_autofree char *text = g_strchomp (g_strndup (start + n_before, end - start - n_before));
  const char *after = start + n_before + strlen (text);
  const char *strike = style & SB_STYLE_STRUCK && *text != '\0' ? "~~" : "";

  g_string_append (g_string_append_len (out, start, (gssize) n_before), strike);
  if (style & SB_STYLE_NOTE_MARK)
    g_string_append_printf (out, "[%s]", text);
  else if (style & SCRIPT_STYLES)
    add_script (out, text, (style & SB_STYLE_RAISED) != 0);
  else
    g_string_append (out, text);

  if (style & SB_STYLE_DOUBTFUL)
    g_string_append (out, SB_DOUBT_MARK);
  g_string_append_len (g_string_append (out, strike), after, end - after);
}

void
sb_view_inline (const SbBlock *block, gboolean joins_lines, GString *out)
{
  const char *text = block->text->str;

  for (guint first = 0, end; first < block->spans->len; first = end)
    {
      const SbSpan *span = sb_block_span (block, first);
      guint style = span->style & SHOWN_STYLES;
      const char *stop;

      for (end = first + 1;
           end < block->spans->len && span->figure == NULL && !(style & SB_STYLE_NOTE_MARK); end++)
        if ((sb_block_span (block, end)->style & SHOWN_STYLES) != style ||
            sb_block_span (block, end)->figure != NULL)
          break;

      stop = text + sb_block_span (block, end - 1)->end;
      if (span->figure != NULL)
        continue;
      if (style & SB_STYLE_WRAP && joins_lines)
        g_string_append (out, sb_view_join (block, span));
      else if (style == 0 || style & SB_STYLE_WRAP)
        g_string_append_len (out, text + span->start, stop - text - span->start);
      else
        add_marked (out, text + span->start, stop, style);
    }
}
