/* SPDX-License-Identifier: MIT */

#include "host/options.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/json-writer.h"

#define MAX_PAGE 1000000000

/* Seconds, from a number or "[[HH:]MM:]SS.mmm". Negative if it is neither. */
static double
parse_time (SbJson value)
{
  g_autofree char *text = sb_json_to_string (value);
  g_auto (GStrv) parts = text != NULL ? g_strsplit (g_strstrip (text), ":", -1) : NULL;
  double seconds = 0;

  if (text == NULL)
    return isfinite (seconds = sb_json_to_double (value, -1)) ? seconds : -1;
  if (!g_regex_match_simple ("^[0-9]{1,9}(:[0-5]?[0-9]){0,2}([.,][0-9]+)?\\z", text, 0, 0))
    return -1;

  for (char **part = parts; *part != NULL; part++)
    seconds = seconds * 60 + g_ascii_strtod (g_strdelimit (*part, ",", '.'), NULL);
  return seconds;
}

static gboolean
parse_range (char *text, GString *out)
{
  char *dash = strchr (text, '-');
  const char *end = dash != NULL ? g_strstrip (dash + 1) : NULL;
  guint64 first, last;

  if (dash != NULL)
    *dash = '\0';
  if (!g_ascii_string_to_unsigned (g_strstrip (text), 10, 1, MAX_PAGE, &first, NULL))
    return FALSE;

  last = first;
  if (end != NULL && *end != '\0' &&
      !g_ascii_string_to_unsigned (end, 10, first, MAX_PAGE, &last, NULL))
    return FALSE;

  sb_json_open (out, NULL, '[');
  sb_json_add_int (out, NULL, (gint64) first);
  sb_json_add_double (out, NULL, end != NULL && *end == '\0' ? NAN : (double) last);
  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
parse_ranges (SbJson value, GString *out)
{
  g_autofree char *text =
      sb_json_type (value) == SB_JSON_NUMBER ? sb_json_dup (value) : sb_json_to_string (value);
  g_auto (GStrv) ranges = g_strsplit (text != NULL ? text : "", ",", -1);
  gboolean ok = ranges[0] != NULL;

  for (char **range = ranges; ok && *range != NULL; range++)
    ok = parse_range (*range, out);
  return ok;
}

/* Adds [first, last] for each range to an open array. "3-" ends in null. */
static gboolean
parse_pages (SbJson value, GString *out)
{
  gboolean ok = sb_json_count (value) > 0;
  SbJson item;

  if (sb_json_type (value) != SB_JSON_ARRAY)
    return parse_ranges (value, out);

  for (SbJsonIter iter = sb_json_iter (value); ok && sb_json_next (&iter, NULL, &item);)
    ok = parse_ranges (item, out);
  return ok;
}

static gboolean convert (SbJson schema, SbJson value, const char *name, const char *key,
                         GString *out, GError **error);

/* Adds the members of an object or an array. @name, for messages, is NULL at the top. */
static gboolean
convert_members (SbJson schema, SbJson container, const char *name, GString *out, GError **error)
{
  gboolean ok = TRUE;
  gsize index = 0;
  SbJson properties, items, quoted_key, value;

  sb_json_unpack (schema, "properties", &properties, "items", &items, NULL);
  for (SbJsonIter iter = sb_json_iter (container); ok && sb_json_next (&iter, &quoted_key, &value);
       index++)
    {
      g_autofree char *key = sb_json_to_string (quoted_key);
      g_autofree char *path = key == NULL    ? g_strdup_printf ("%s[%zu]", name, index)
                              : name == NULL ? g_strdup (key)
                                             : g_strconcat (name, ".", key, NULL);

      ok = convert (key != NULL ? sb_json_get (properties, key) : items, value, path, key, out,
                    error);
    }

  return ok;
}

static gboolean
convert (SbJson schema, SbJson value, const char *name, const char *key, GString *out,
         GError **error)
{
  gboolean is_array = sb_json_type (value) == SB_JSON_ARRAY;
  SbJson kind, properties, items;
  gboolean ok = TRUE;

  sb_json_unpack (schema, "kind", &kind, "properties", &properties, "items", &items, NULL);
  if (sb_json_equals (kind, "time"))
    {
      sb_json_add_double (out, key, parse_time (value));
      ok = parse_time (value) >= 0 ||
           sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s must be a number of seconds from 0, or a time such as \"00:01:30.5\".",
                    name);
    }
  else if (sb_json_equals (kind, "pages"))
    {
      sb_json_open (out, key, '[');
      ok = parse_pages (value, out) ||
           sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s must be pages that count from 1, as [1, 3] or \"1-3,7,9-\".", name);
      sb_json_close (out, ']');
    }
  else if (is_array ? items.text != NULL
                    : properties.text != NULL && sb_json_type (value) == SB_JSON_OBJECT)
    {
      sb_json_open (out, key, is_array ? '[' : '{');
      ok = convert_members (schema, value, name, out, error);
      sb_json_close (out, is_array ? ']' : '}');
    }
  else if (!sb_json_equals (kind, "format"))
    sb_json_add (out, key, value);

  return ok;
}

/* The format with the longest extension that ends @name, so that .tar.gz wins over .gz. */
static SbJson
find_format (SbJson formats, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  SbJson found = SB_JSON_NONE;
  gsize found_length = 0;
  SbJson format, extensions;

  for (SbJsonIter iter = sb_json_iter (formats); sb_json_next (&iter, &format, &extensions);)
    {
      g_auto (GStrv) endings = sb_json_to_strv (extensions);

      for (char **ending = endings; *ending != NULL; ending++)
        {
          g_autofree char *dotted = g_strconcat (".", *ending, NULL);

          if (g_str_has_suffix (lower, dotted) && strlen (dotted) > found_length)
            {
              found = format;
              found_length = strlen (dotted);
            }
        }
    }

  return found;
}

static char *
list_extensions (SbJson formats)
{
  g_autoptr (GStrvBuilder) all = g_strv_builder_new ();
  g_auto (GStrv) list = NULL;
  SbJson extensions;

  for (SbJsonIter iter = sb_json_iter (formats); sb_json_next (&iter, NULL, &extensions);)
    {
      g_auto (GStrv) endings = sb_json_to_strv (extensions);

      g_strv_builder_addv (all, (const char **) endings);
    }

  list = g_strv_builder_end (all);
  return g_strjoinv (", ", list);
}

static gboolean
add_format (SbJson formats, const char *path, SbJson options, GString *out, GError **error)
{
  g_autofree char *given = sb_json_get_string (options, "format");
  g_autofree char *dotted = g_strconcat (".", given, NULL);
  g_autofree char *known = list_extensions (formats);
  SbJson by_name = given != NULL ? find_format (formats, dotted) : SB_JSON_NONE;
  SbJson by_path = path != NULL ? find_format (formats, path) : SB_JSON_NONE;

  if (given != NULL && by_name.text == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "format must be one of: %s.", known);
  if (given == NULL && path != NULL && by_path.text == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The output's extension picks its format, and must be one of: %s.", known);
  if (by_name.text != NULL && by_path.text != NULL && by_name.text != by_path.text)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "format and the output's extension differ. Leave out format.");

  sb_json_add (out, "format", by_name.text != NULL ? by_name : by_path);
  return TRUE;
}

/* Only a single output's name can pick the format, and not a folder's. */
static gboolean
add_output_format (SbJson schema, SbJson options, GString *out, GError **error)
{
  SbJson name, option;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "properties"));
       sb_json_next (&iter, &name, &option);)
    {
      SbJson kind = sb_json_get (option, "kind");
      SbJson formats = sb_json_get (option, "formats");
      g_autofree char *key = sb_json_to_string (name);
      g_autofree char *path =
          sb_json_equals (kind, "output") ? sb_json_get_string (options, key) : NULL;

      if (sb_json_equals (kind, "output") || sb_json_equals (kind, "output-folder"))
        return formats.text == NULL || add_format (formats, path, options, out, error);
    }

  return TRUE;
}

char *
sb_options_read (SbJson schema, SbJson options, GError **error)
{
  g_autoptr (GString) out = sb_json_new ('{');

  if (schema.text == NULL)
    return sb_json_dup (options);
  if (!convert_members (schema, options, NULL, out, error) ||
      !add_output_format (schema, options, out, error))
    return NULL;

  return sb_json_end (g_steal_pointer (&out));
}
