/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "common/edit.h"

char *
sb_edit_quote (const char *value)
{
  GString *quoted = g_string_new (NULL);

  sb_json_add_string (quoted, NULL, value);
  return g_string_free (quoted, FALSE);
}

void
sb_edit_splice (GString *text, gsize position, gsize length, const char *insertion)
{
  g_autoptr (GString) lines = g_string_new (insertion);

  if (strstr (text->str, "\r\n") != NULL)
    g_string_replace (lines, "\n", "\r\n", 0);
  g_string_insert (g_string_erase (text, (gssize) position, (gssize) length), (gssize) position,
                   lines->str);
}

static char *
skip_string (char *at)
{
  for (at++; *at != '"' && *at != '\0'; at++)
    at += at[0] == '\\' && at[1] != '\0';
  return at + (*at == '"');
}

char *
sb_jsonc_to_json (const char *text)
{
  char *json = g_strdup (text);
  char *comma = NULL;

  for (char *at = json; *at != '\0';)
    {
      const char *end = g_str_has_prefix (at, "/*") ? strstr (at + 2, "*/") : NULL;

      if (end != NULL)
        memset (at, ' ', end + 2 - at);
      else if (at[0] == '/' && at[1] == '/')
        memset (at, ' ', strcspn (at, "\r\n"));
      else if (comma != NULL && (*at == '}' || *at == ']'))
        *comma = ' ';

      if (!g_ascii_isspace (*at))
        comma = *at == ',' ? at : NULL;
      at = *at == '"' ? skip_string (at) : at + 1;
    }

  return json;
}

static char *
find_indent (const char *json)
{
  const char *first = strchr (json, '"');
  const char *start = first;

  while (first != NULL && (start[-1] == ' ' || start[-1] == '\t'))
    start--;
  return first != start && start[-1] == '\n' ? g_strndup (start, first - start) : g_strdup ("  ");
}

static void
append_break (GString *out, const char *indent, guint depth)
{
  g_string_append_c (out, '\n');
  while (depth-- > 0)
    g_string_append (out, indent);
}

static void
append_member (GString *out, const char *const *path, const char *quoted, const char *indent,
               guint depth)
{
  append_break (out, indent, depth);
  g_string_append_printf (out, "\"%s\": %s", path[0], path[1] != NULL ? "{" : quoted);
  if (path[1] == NULL)
    return;

  append_member (out, path + 1, quoted, indent, depth + 1);
  append_break (out, indent, depth);
  g_string_append_c (out, '}');
}

/* It comes last, after any comment on the member before it. */
static void
add_member (GString *text, const char *json, SbJson object, const char *const *path, guint depth,
            const char *quoted)
{
  g_autofree char *indent = find_indent (json);
  g_autoptr (GString) member = g_string_new (NULL);
  g_autofree char *after = NULL;
  gsize brace = object.text + object.length - 1 - json;
  gsize end = brace, last_end = brace;

  while (g_ascii_isspace (text->str[end - 1]))
    end--;
  while (g_ascii_isspace (json[last_end - 1]))
    last_end--;

  append_member (member, path, quoted, indent, depth + 1);
  if (memchr (text->str + end, '\n', brace - end) == NULL)
    append_break (member, indent, depth);

  /* It needs a comma before it, unless it is the first or there is a trailing one. */
  sb_edit_splice (text, end, 0, member->str);
  after = sb_jsonc_to_json (text->str);
  if (!sb_json_parse (after, text->len, SB_MAX_JSON_DEPTH, &object, NULL))
    sb_edit_splice (text, last_end, 0, ",");
}

gboolean
sb_jsonc_set (GString *text, const char *const *path, const char *value, GError **error)
{
  g_autofree char *json = sb_jsonc_to_json (text->str);
  g_autofree char *quoted = sb_edit_quote (value);
  g_autoptr (GError) problem = NULL;
  SbJson found;

  if (json[strspn (json, " \t\r\n")] == '\0')
    {
      sb_edit_splice (text, text->len, 0, text->len > 0 ? "\n{}\n" : "{}\n");
      return sb_jsonc_set (text, path, value, error);
    }

  if (!sb_json_parse (json, text->len, SB_MAX_JSON_DEPTH, &found, &problem))
    return sb_fail (error, SB_ERROR_INVALID_CONFIG, "it is %s", problem->message);

  for (guint depth = 0; path[depth] != NULL; found = sb_json_get (found, path[depth++]))
    {
      if (sb_json_type (found) != SB_JSON_OBJECT)
        return sb_fail (error, SB_ERROR_INVALID_CONFIG, "%s is not an object",
                        depth > 0 ? path[depth - 1] : "it");
      if (sb_json_get (found, path[depth]).text != NULL)
        continue;

      if (value != NULL)
        add_member (text, json, found, path + depth, depth, quoted);
      return TRUE;
    }

  if (value == NULL)
    return (sb_json_type (found) == SB_JSON_ARRAY && sb_json_count (found) == 0) ||
           sb_fail (error, SB_ERROR_INVALID_CONFIG, "its \"%s\" already sets %s", path[1],
                    path[g_strv_length ((char **) path) - 1]);
  if (!sb_json_equals (found, value))
    sb_edit_splice (text, found.text - json, found.length, quoted);
  return TRUE;
}
