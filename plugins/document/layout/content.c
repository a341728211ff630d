/* SPDX-License-Identifier: MIT */

#include "document/layout/content.h"

#include <string.h>

static gboolean
ends_token (char c)
{
  static const char delimiters[256] = {
    ['/'] = 1, ['('] = 1, [')'] = 1, ['<'] = 1, ['>'] = 1, ['['] = 1, [']'] = 1, ['%'] = 1
  };

  return (guchar) c <= ' ' || delimiters[(guchar) c];
}

static const char *
skip_token (const char *p, const char *end)
{
  while (p < end && !ends_token (*p))
    p++;
  return p;
}

static const char *
skip_string (const char *p, const char *end)
{
  for (gsize depth = 1; p < end && depth > 0; p++)
    if (*p == '\\' && p + 1 < end)
      p++;
    else if (*p == '(')
      depth++;
    else if (*p == ')')
      depth--;

  return p;
}

static const char *
skip_to (const char *p, const char *end, const char *stops)
{
  while (p < end && *p != stops[0] && *p != stops[1])
    p++;
  return p;
}

/* Its length is not given, so it ends at the first EI that stands alone. */
static const char *
skip_image (const char *p, const char *end)
{
  for (; p + 3 < end; p++)
    if (g_ascii_isspace (p[0]) && p[1] == 'E' && p[2] == 'I' && g_ascii_isspace (p[3]))
      return p + 3;

  return end;
}

/* PDF has no exponents, and this is several times as fast as strtod(). */
static double
parse_number (const char *p, const char *end)
{
  double value = 0, scale = *p == '-' ? -1 : 1;
  gboolean is_fraction = FALSE;

  for (; p < end; p++)
    if (*p == '.')
      is_fraction = TRUE;
    else if (g_ascii_isdigit (*p))
      {
        value = value * 10 + (*p - '0');
        scale *= is_fraction ? 0.1 : 1;
      }

  return value * scale;
}

guint
sb_content_next (SbContent *content)
{
  const char *p = content->next, *end = content->end;

  content->n_numbers = 0;
  content->name = NULL;
  while (p < end)
    {
      const char *start = p++;

      if (*start == '(')
        p = skip_string (p, end);
      /* Such as the spacing of a text, which is most of a page. */
      else if (*start == '[')
        content->n_numbers = SB_CONTENT_MAX_NUMBERS;
      else if (*start == '%')
        p = skip_to (p, end, "\r\n");
      else if (*start == '<')
        p = p < end && *p == '<' ? p + 1 : skip_to (p, end, ">>");
      else if (*start == '/')
        {
          p = skip_token (p, end);
          content->name = start;
          content->name_length = p - start;
        }
      else if (g_ascii_isalpha (*start))
        {
          guint name;

          p = skip_token (p, end);
          name = SB_OPERATOR (*start, p - start > 1 ? (guchar) start[1] : 0);
          content->next = name == SB_OPERATOR ('I', 'D') ? skip_image (p, end) : p;
          return name;
        }
      else if (!ends_token (*start))
        {
          p = skip_token (p, end);
          if (content->n_numbers < SB_CONTENT_MAX_NUMBERS)
            content->numbers[content->n_numbers++] = parse_number (start, p);
        }
    }

  content->next = end;
  return 0;
}
