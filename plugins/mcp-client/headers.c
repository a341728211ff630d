/* SPDX-License-Identifier: MIT */

#include "mcp-client/headers.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "common/http-request.h"
#include "common/url.h"

#define MARK "x-mcp-header"
#define BASE64_START "=?base64?"
#define BASE64_END "?="

gboolean
sb_headers_are_asked_for (SbJson schema)
{
  return schema.text != NULL && memmem (schema.text, schema.length, MARK, strlen (MARK)) != NULL;
}

static gboolean
is_one_of (SbJson key, const char *const *words)
{
  for (; *words != NULL; words++)
    if (sb_json_equals (key, *words))
      return TRUE;

  return FALSE;
}

/* @names has those that were seen so far, in lower case. */
static gboolean
check_mark (SbJson schema, SbJson mark, GHashTable *names, GError **error)
{
  g_autofree char *name = sb_json_to_string (mark);

  if (name == NULL || !sb_is_header_name (name))
    return sb_fail (error, SB_ERROR_TOOL_ERROR, "an " MARK " is not a header's name");
  if (!is_one_of (sb_json_get (schema, "type"),
                  (const char *const[]){ "string", "integer", "boolean", NULL }))
    return sb_fail (error, SB_ERROR_TOOL_ERROR,
                    "an " MARK " is on neither a string, an integer nor a boolean");

  return g_hash_table_add (names, g_ascii_strdown (name, -1)) ||
         sb_fail (error, SB_ERROR_TOOL_ERROR, "two of its " MARK " are the same");
}

static gboolean check (SbJson schema, gboolean is_reachable, GHashTable *names, GError **error);

static gboolean
check_each (SbJson schemas, gboolean is_reachable, GHashTable *names, GError **error)
{
  SbJson schema;

  for (SbJsonIter iter = sb_json_iter (schemas); sb_json_next (&iter, NULL, &schema);)
    if (!check (schema, is_reachable, names, error))
      return FALSE;

  return TRUE;
}

/* A mark may only be reached through "properties". The parser has limited the depth. */
static gboolean
check (SbJson schema, gboolean is_reachable, GHashTable *names, GError **error)
{
  static const char *const data[] = { "const", "default", "enum", "examples", NULL };
  static const char *const tables[] = { "$defs", "definitions", "dependentSchemas",
                                        "patternProperties", NULL };
  gboolean ok = TRUE;
  SbJson key, value;

  if (!sb_headers_are_asked_for (schema))
    return TRUE;

  for (SbJsonIter iter = sb_json_iter (schema); ok && sb_json_next (&iter, &key, &value);)
    if (sb_json_equals (key, MARK))
      ok = is_reachable
               ? check_mark (schema, value, names, error)
               : sb_fail (error, SB_ERROR_TOOL_ERROR, "an " MARK " is not on a plain property");
    else if (sb_json_equals (key, "properties"))
      ok = check_each (value, is_reachable, names, error);
    else if (is_one_of (key, tables))
      ok = check_each (value, FALSE, names, error);
    else if (!is_one_of (key, data))
      ok = check (value, FALSE, names, error);

  return ok;
}

gboolean
sb_headers_check_schema (SbJson schema, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  return check (schema, TRUE, names, error);
}

static gboolean
is_plain (const GString *text)
{
  for (gsize i = 0; i < text->len; i++)
    if (!g_ascii_isprint (text->str[i]))
      return FALSE;

  return text->str[0] != ' ' && !g_str_has_suffix (text->str, " ") &&
         !(g_str_has_prefix (text->str, BASE64_START) && g_str_has_suffix (text->str, BASE64_END));
}

/* Returns NULL for a value that no header stands for. */
static char *
encode (SbJson value)
{
  double number = sb_json_to_double (value, NAN);
  g_autoptr (GString) text = NULL;
  g_autofree char *encoded = NULL;

  if (number == floor (number))
    return g_strdup_printf ("%.0f", number);
  if (sb_json_type (value) == SB_JSON_NUMBER || sb_json_type (value) == SB_JSON_BOOLEAN)
    return sb_json_dup (value);
  if (sb_json_type (value) != SB_JSON_STRING)
    return NULL;

  text = g_string_new (NULL);
  sb_json_decode (value, text);
  if (is_plain (text))
    return g_strdup (text->str);

  encoded = g_base64_encode ((const guchar *) text->str, text->len);
  return g_strconcat (BASE64_START, encoded, BASE64_END, NULL);
}

static void
add_parameters (GString *list, SbJson schema, SbJson value)
{
  g_autofree char *mark = sb_json_get_string (schema, MARK);
  g_autofree char *name = g_strconcat ("Mcp-Param-", mark, NULL);
  g_autofree char *text = mark != NULL ? encode (value) : NULL;
  SbJson key, property;

  sb_http_add_header (list, name, text);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "properties"));
       sb_json_next (&iter, &key, &property);)
    if (sb_headers_are_asked_for (property))
      {
        g_autofree char *member = sb_json_to_string (key);

        add_parameters (list, property, sb_json_get (value, member));
      }
}

char *
sb_headers_write (SbJson tool, SbJson schema, SbJson arguments)
{
  g_autofree char *name = encode (tool);
  GString *list = sb_json_new ('[');

  sb_http_add_header (list, "Mcp-Name", name);
  add_parameters (list, schema, arguments);
  return sb_json_end (list);
}

/* Each quoted value is stepped over whole, since a description may mention another parameter. */
char *
sb_challenge_get (const char *challenge, const char *name)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("([\\w-]+) *= *(?|\"((?:[^\"\\\\]|\\\\.)*)\"|([^\\s,\"]+))", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, challenge != NULL ? challenge : "", 0, &match);
       g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_auto (GStrv) groups = g_match_info_fetch_all (match);

      if (g_ascii_strcasecmp (groups[1], name) == 0 && *groups[2] != '\0')
        return g_strdup (groups[2]);
    }

  return NULL;
}
