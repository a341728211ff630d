/* SPDX-License-Identifier: MIT */

#include "network/location.h"

#include <string.h>

/* The rules are those of the WHATWG's URL standard. */
#define ESCAPED_IN_PATH "\"<>^`{}"
#define ESCAPED_IN_QUERY "\"<>'"

static void
append_escaped (GString *out, const char *text, gsize length, const char *escaped)
{
  for (gsize i = 0; i < length; i++)
    if (g_ascii_isgraph (text[i]) && strchr (escaped, text[i]) == NULL)
      g_string_append_c (out, text[i]);
    else
      g_string_append_printf (out, "%%%02X", (guchar) text[i]);
}

/* Returns 1 for ".", 2 for "..", however they are spelled, and 0 for any other segment. */
static guint
count_dots (const char *segment)
{
  guint n_dots = 0;

  for (; *segment == '.' || g_ascii_strncasecmp (segment, "%2e", 3) == 0; n_dots++)
    segment += *segment == '.' ? 1 : 3;
  return *segment == '\0' && n_dots <= 2 ? n_dots : 0;
}

/* @path is empty or starts with a slash. */
static void
append_path (GString *out, const char *path)
{
  g_auto (GStrv) segments = g_strsplit (*path != '\0' ? path : "/", "/", -1);
  gsize root = out->len;

  for (char **segment = segments + 1; *segment != NULL; segment++)
    {
      guint n_dots = count_dots (*segment);

      if (n_dots == 2 && out->len > root)
        g_string_truncate (out, (char *) memrchr (out->str, '/', out->len) - out->str);
      if (n_dots == 0 || segment[1] == NULL)
        g_string_append_c (out, '/');
      if (n_dots == 0)
        append_escaped (out, *segment, strlen (*segment), ESCAPED_IN_PATH);
    }
}

/* Appends the host and port that @text starts with. Returns the path after them. */
static const char *
append_authority (GString *out, const char *text)
{
  gsize length;

  text += strspn (text, "/");
  length = strcspn (text, "/");
  append_escaped (out, text, length, "");
  return text + length;
}

/* Appends all but the query. @reference has no scheme, and @base starts at its "//". */
static gboolean
append_resolved (GString *out, const char *base, const char *reference, gboolean has_authority)
{
  const char *path = append_authority (out, has_authority ? reference : base);
  const char *last_slash = strrchr (path, '/');
  g_autofree char *merged = NULL;

  if (has_authority && strchr (out->str, '@') != NULL)
    return FALSE;

  if (!has_authority && *reference == '/')
    path = reference;
  else if (!has_authority && *reference != '\0')
    merged = g_strdup_printf ("%.*s/%s", last_slash != NULL ? (int) (last_slash - path) : 0, path,
                              reference);
  append_path (out, merged != NULL ? merged : path);
  return TRUE;
}

static char *
parse_scheme (const char *url)
{
  g_autofree char *scheme = g_uri_parse_scheme (url);

  return scheme != NULL ? g_ascii_strdown (scheme, -1) : NULL;
}

/* They go first, since one may stand within a scheme, a "//" or a "..". */
static char *
remove_tabs (const char *text)
{
  GString *kept = g_string_new (NULL);

  for (; *text != '\0'; text++)
    if (*text != '\t')
      g_string_append_c (kept, *text);
  return g_string_free (kept, FALSE);
}

char *
sb_location_resolve (const char *base, const char *header)
{
  g_autofree char *location = remove_tabs (header);
  gsize base_end = strcspn (base, "?#"), end = strcspn (location, "?#");
  g_autofree char *base_start = g_strndup (base, base_end);
  g_autofree char *start = g_strdelimit (g_strndup (location, end), "\\", '/');
  g_autofree char *base_scheme = g_uri_parse_scheme (base);
  g_autofree char *scheme = parse_scheme (start);
  const char *reference = scheme != NULL ? start + strlen (scheme) + 1 : start;
  gboolean has_authority =
      g_str_has_prefix (reference, "//") || (scheme != NULL && !g_str_equal (scheme, base_scheme));
  const char *query = has_authority || *reference != '\0' || location[end] == '?' ? location + end
                                                                                  : base + base_end;
  g_autoptr (GString) url = g_string_new (scheme != NULL ? scheme : base_scheme);

  if (!g_str_equal (url->str, "http") && !g_str_equal (url->str, "https"))
    return g_strconcat (scheme, ":", NULL);

  g_string_append (url, "://");
  if (!append_resolved (url, strchr (base_start, '/'), reference, has_authority))
    return NULL;

  append_escaped (url, query, strcspn (query, "#"), ESCAPED_IN_QUERY);
  return g_string_free (g_steal_pointer (&url), FALSE);
}
