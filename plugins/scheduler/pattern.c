/* SPDX-License-Identifier: MIT */

/* A glob becomes a regular expression. fnmatch() has neither ** nor braces, and knows letter case
 * only in the locale that the daemon happens to have. */

#include "scheduler/pattern.h"

#include <string.h>

#include "base/reason.h"

#define MAX_BRACE_DEPTH 8

struct SbPattern
{
  GRegex *regex;
  gboolean has_slash;
  char *example;
};

typedef struct
{
  const char *start;
  const char *next;
  GString *regex;
  GString *example;
} Translation;

static gboolean
refuse (GError **error, const char *problem)
{
  return sb_fail_for (error, SB_REASON ("watch-pattern"), SB_ERROR_INVALID_ARGUMENTS, "%s",
                      problem);
}

/* Reads one character, which a backslash may come before. */
static gboolean
add_literal (Translation *t, gunichar *c, GError **error)
{
  t->next += *t->next == '\\';
  if (*t->next == '\0')
    return refuse (error, "It ends with a backslash. Write \\\\ for a backslash itself.");

  *c = g_utf8_get_char (t->next);
  t->next = g_utf8_next_char (t->next);
  g_string_append_printf (t->regex, "\\x{%x}", *c);
  return TRUE;
}

static gboolean
add_set (Translation *t, GError **error)
{
  gboolean is_negated = t->next[1] == '!' || t->next[1] == '^';
  const char *first = t->next += is_negated ? 2 : 1;
  gunichar low = 0, high = 0;

  g_string_append (t->regex, is_negated ? "(?!/)[^" : "(?!/)[");
  while (*t->next != ']' || t->next == first)
    {
      if (*t->next == '\0')
        return refuse (error, "A [ has no ]. Write \\[ for the bracket itself.");
      if (g_str_has_prefix (t->next, "[:"))
        return refuse (error, "There are no named classes. Write a range, such as [0-9].");
      if (!add_literal (t, &low, error))
        return FALSE;
      if (t->next[0] != '-' || t->next[1] == ']' || t->next[1] == '\0')
        continue;

      g_string_append_c (t->regex, *t->next++);
      if (!add_literal (t, &high, error))
        return FALSE;
      if (high < low)
        return refuse (error, "A range runs backwards. Write it as in [a-z].");
    }

  g_string_append_c (t->regex, *t->next++);
  g_string_append_unichar (t->example, is_negated ? '_' : low);
  return TRUE;
}

/* Two stars cross folders only where they are a whole part of the path. */
static void
add_stars (Translation *t)
{
  gsize count = strspn (t->next, "*");
  gboolean crosses = count > 1 && (t->next == t->start || strchr ("/{,", t->next[-1]) != NULL);

  t->next += count;
  if (crosses && *t->next == '/')
    {
      t->next++;
      g_string_append (t->regex, "(?:.*/)?");
      return;
    }

  g_string_append (t->regex, crosses && strchr (",}", *t->next) != NULL ? ".*" : "[^/]*");
  g_string_append (t->example, "example");
}

static gboolean add_sequence (Translation *t, guint depth, GError **error);

static gboolean
add_choices (Translation *t, guint depth, GError **error)
{
  gsize example_length = G_MAXSIZE;

  if (depth > MAX_BRACE_DEPTH)
    return refuse (error, "Its braces are nested too deeply.");

  do
    {
      g_string_append (t->regex, *t->next++ == '{' ? "(?:" : "|");
      if (!add_sequence (t, depth, error))
        return FALSE;

      example_length = g_string_truncate (t->example, example_length)->len;
    }
  while (*t->next == ',');

  if (*t->next == '\0')
    return refuse (error, "A { has no }. Write \\{ for the brace itself.");

  t->next++;
  g_string_append_c (t->regex, ')');
  return TRUE;
}

static gboolean
add_item (Translation *t, guint depth, GError **error)
{
  gunichar c = 0;

  switch (*t->next)
    {
    case '*':
      add_stars (t);
      return TRUE;
    case '?':
      t->next++;
      g_string_append (t->regex, "[^/]");
      g_string_append_c (t->example, '1');
      return TRUE;
    case '[':
      return add_set (t, error);
    case '{':
      return add_choices (t, depth + 1, error);
    case '}':
      return refuse (error, "A } has no {. Write \\} for the brace itself.");
    default:
      if (!add_literal (t, &c, error))
        return FALSE;

      g_string_append_unichar (t->example, c);
      return TRUE;
    }
}

/* Up to the end of the glob or, within braces, of a choice. */
static gboolean
add_sequence (Translation *t, guint depth, GError **error)
{
  while (*t->next != '\0' && (depth == 0 || strchr (",}", *t->next) == NULL))
    if (!add_item (t, depth, error))
      return FALSE;

  return TRUE;
}

/* A glob that could match nothing would make a watch that is silent for ever. */
static gboolean
check_parts (const char *glob, GError **error)
{
  if (*glob == '\0')
    return refuse (error, "It is empty. Leave it out to take every file.");
  if (*glob == '/' || g_str_has_suffix (glob, "/") || strstr (glob, "//") != NULL)
    return refuse (error, "It must name files within the folder, as *.pdf or scans/*.pdf does.");
  if (*glob == '.' || strstr (glob, "/.") != NULL)
    return refuse (error, "No part may start with a dot, since hidden files never fire. Write it "
                          "as in *.pdf or scans/*.pdf.");

  return TRUE;
}

SbPattern *
sb_pattern_new (const char *glob, GError **error)
{
  g_autofree char *normal = g_utf8_normalize (glob != NULL ? glob : "*", -1, G_NORMALIZE_NFC);
  g_autofree char *shown = sb_excerpt (normal);
  g_autoptr (GString) source = g_string_new ("^");
  g_autoptr (GString) example = g_string_new ("/");
  const char *start = normal + (g_str_has_prefix (normal, "./") ? 2 : 0);
  Translation t = { start, start, source, example };
  GRegex *regex = NULL;

  if (check_parts (start, error) && add_sequence (&t, 0, error))
    regex = g_regex_new (g_string_append (source, "\\z")->str, G_REGEX_CASELESS | G_REGEX_DOTALL, 0,
                         error);
  if (regex == NULL)
    {
      g_prefix_error (error, "Cannot use the pattern \"%s\". ", shown);
      return NULL;
    }

  return g_memdup2 (&(SbPattern){ regex, strchr (normal, '/') != NULL, g_strdup (example->str) },
                    sizeof (SbPattern));
}

void
sb_pattern_free (SbPattern *pattern)
{
  g_regex_unref (pattern->regex);
  g_free (pattern->example);
  g_free (pattern);
}

gboolean
sb_pattern_matches (const SbPattern *pattern, const char *path)
{
  /* A Mac writes an accent as a character of its own. */
  g_autofree char *normal =
      g_utf8_normalize ((pattern->has_slash ? path : strrchr (path, '/')) + 1, -1, G_NORMALIZE_NFC);

  /* This matcher never backtracks, so *a*a*a*a*b takes no longer than any other glob. */
  return g_regex_match_all (pattern->regex, normal, 0, NULL);
}

const char *
sb_pattern_get_example (const SbPattern *pattern)
{
  return pattern->example;
}
