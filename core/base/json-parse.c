/* SPDX-License-Identifier: MIT */

/* The strict scanner that all outside JSON passes through. */

#include <string.h>

#include "base/error.h"
#include "base/json.h"

typedef struct
{
  const char *at;
  const char *end;
  guchar string_bits; /* all that are set in any byte of a string */
} Scanner;

static int
peek (const Scanner *s)
{
  return s->at < s->end ? (guchar) *s->at : -1;
}

static gboolean
accept (Scanner *s, int c)
{
  if (peek (s) != c)
    return FALSE;

  s->at++;
  return TRUE;
}

static void
skip_space (Scanner *s)
{
  while (peek (s) <= ' ' &&
         (accept (s, ' ') || accept (s, '\n') || accept (s, '\r') || accept (s, '\t')))
    ;
}

static gboolean
scan_word (Scanner *s, const char *word)
{
  while (*word != '\0')
    if (!accept (s, *word++))
      return FALSE;

  return TRUE;
}

static gboolean
scan_digits (Scanner *s)
{
  const char *start = s->at;

  while (s->at < s->end && g_ascii_isdigit (*s->at))
    s->at++;

  return s->at > start;
}

static gboolean
scan_number (Scanner *s)
{
  accept (s, '-');
  if (!accept (s, '0') && !scan_digits (s))
    return FALSE;
  if (accept (s, '.') && !scan_digits (s))
    return FALSE;
  if (!accept (s, 'e') && !accept (s, 'E'))
    return TRUE;
  if (!accept (s, '+'))
    accept (s, '-');

  return scan_digits (s);
}

static gboolean
scan_escape (Scanner *s)
{
  if (accept (s, 'u'))
    {
      for (int i = 0; i < 4; i++, s->at++)
        if (s->at == s->end || !g_ascii_isxdigit (*s->at))
          return FALSE;

      return TRUE;
    }

  return peek (s) > 0 && strchr ("\"\\/bfnrt", peek (s)) != NULL && accept (s, peek (s));
}

static gboolean
scan_string (Scanner *s)
{
  if (!accept (s, '"'))
    return FALSE;

  for (;;)
    {
      const char *p = s->at;

      while (p < s->end && (guchar) *p >= 0x20 && *p != '"' && *p != '\\')
        s->string_bits |= *p++;
      s->at = p;

      if (accept (s, '"'))
        return TRUE;
      if (!accept (s, '\\') || !scan_escape (s))
        return FALSE;
    }
}

static gboolean
scan_key (Scanner *s)
{
  if (!scan_string (s))
    return FALSE;

  skip_space (s);
  return accept (s, ':');
}

static gboolean
scan_scalar (Scanner *s)
{
  switch (peek (s))
    {
    case '"':
      return scan_string (s);
    case 't':
      return scan_word (s, "true");
    case 'f':
      return scan_word (s, "false");
    case 'n':
      return scan_word (s, "null");
    default:
      return scan_number (s);
    }
}

/* @open holds the closing bracket of each open container, innermost last.
 * Stops early, with @open longer than @max_depth, when nested too deeply. */
static gboolean
scan_document (Scanner *s, GString *open, gsize max_depth)
{
  for (;;)
    {
      skip_space (s);
      if (open->len > 0 && open->str[open->len - 1] == '}' && !scan_key (s))
        return FALSE;

      skip_space (s);
      if (peek (s) == '[' || peek (s) == '{')
        {
          g_string_append_c (open, *s->at++ == '[' ? ']' : '}');
          if (open->len > max_depth)
            return FALSE;

          skip_space (s);
          if (peek (s) != open->str[open->len - 1])
            continue;
        }
      else if (!scan_scalar (s))
        return FALSE;

      for (skip_space (s); open->len > 0 && accept (s, open->str[open->len - 1]); skip_space (s))
        open->str[--open->len] = '\0';

      if (open->len == 0)
        return s->at == s->end;
      if (!accept (s, ','))
        return FALSE;
    }
}

/* With every call inlined, the scanner stays in registers. */
__attribute__ ((flatten)) gboolean
sb_json_parse (const char *text, gsize length, gsize max_depth, SbJson *json, GError **error)
{
  g_autoptr (GString) open = g_string_new (NULL);
  Scanner s = { text, text + length };
  const char *invalid = NULL;
  gboolean is_json = scan_document (&s, open, max_depth);
  gboolean is_ascii = is_json && s.string_bits < 0x80;

  if (!is_ascii && !g_utf8_validate_len (text, length, &invalid) && *invalid != '\0')
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "not valid UTF-8 at byte %td",
                    invalid - text + 1);

  if (is_json)
    {
      *json = sb_json_view (text, length);
      return TRUE;
    }

  if (open->len > max_depth)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "nested more than %zu levels deep", max_depth);
  if (s.at == s.end)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "not valid JSON: it ends too early");

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "not valid JSON at byte %td", s.at - text + 1);
}
