/* SPDX-License-Identifier: MIT */

#include "base/words/difference.h"

#include <string.h>

#define CONTEXT_LINES 3

/* Past this, the changed part is shown as removed and added whole. */
#define MAX_TABLE_CELLS ((gsize) 4000000)

typedef struct
{
  char mark;
  const char *text;
} Line;

static void
add_line (GArray *lines, char mark, const char *text)
{
  Line line = { mark, text };

  g_array_append_val (lines, line);
}

/* By the longest common subsequence. */
static void
compare (GArray *lines, char **a, gsize n, char **b, gsize m)
{
  g_autofree guint16 *common =
      n * m <= MAX_TABLE_CELLS ? g_new0 (guint16, (n + 1) * (m + 1)) : NULL;
  gsize width = m + 1;

  for (gsize i = n; common != NULL && i-- > 0;)
    for (gsize j = m; j-- > 0;)
      common[i * width + j] = g_str_equal (a[i], b[j])
                                  ? common[(i + 1) * width + j + 1] + 1
                                  : MAX (common[(i + 1) * width + j], common[i * width + j + 1]);

  for (gsize i = 0, j = 0; i < n || j < m;)
    if (i < n && j < m && g_str_equal (a[i], b[j]))
      {
        add_line (lines, ' ', a[i++]);
        j++;
      }
    else if (j == m || (i < n && (common == NULL ||
                                  common[(i + 1) * width + j] >= common[i * width + j + 1])))
      add_line (lines, '-', a[i++]);
    else
      add_line (lines, '+', b[j++]);
}

/* U+2028 ends a comment in JavaScript, and direction marks reorder what is shown. */
static void
append_line (GString *out, const Line *line)
{
  g_string_append_c (g_string_append_c (out, line->mark), ' ');
  for (const char *p = line->text; *p != '\0' && strcmp (p, "\r") != 0; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (c == '\t' || (g_unichar_isprint (c) && c != 0x2028 && c != 0x2029))
        g_string_append_unichar (out, c);
      else
        g_string_append_printf (out, "\\u{%x}", c);
    }
  g_string_append_c (out, '\n');
}

static gboolean
is_near_change (GArray *lines, guint index)
{
  for (guint i = index - MIN (index, CONTEXT_LINES);
       i < MIN (lines->len, index + CONTEXT_LINES + 1); i++)
    if (g_array_index (lines, Line, i).mark != ' ')
      return TRUE;

  return FALSE;
}

void
sb_append_difference (GString *out, const char *before, const char *after)
{
  g_auto (GStrv) a = g_strsplit (before, "\n", -1);
  g_auto (GStrv) b = g_strsplit (after, "\n", -1);
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (Line));
  gsize n = g_strv_length (a);
  gsize m = g_strv_length (b);
  gsize head = 0;
  gsize tail = 0;

  for (; head < MIN (n, m) && g_str_equal (a[head], b[head]); head++)
    add_line (lines, ' ', a[head]);
  while (head + tail < MIN (n, m) && g_str_equal (a[n - tail - 1], b[m - tail - 1]))
    tail++;
  compare (lines, a + head, n - head - tail, b + head, m - head - tail);
  for (; tail > 0; tail--)
    add_line (lines, ' ', a[n - tail]);

  for (guint i = 0; i < lines->len; i++)
    if (is_near_change (lines, i))
      append_line (out, &g_array_index (lines, Line, i));
    else if (i == 0 || is_near_change (lines, i - 1))
      g_string_append (out, "  …\n");
}
