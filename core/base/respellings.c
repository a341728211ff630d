/* SPDX-License-Identifier: MIT */

#include "base/respellings.h"

#include <string.h>

#include "base/json-writer.h"

/* Inside longer data, as in "user:password", the secret can start at any of
 * three offsets. What is listed is then the characters that depend on it alone. */
static void
add_base64 (GPtrArray *all, const char *text)
{
  for (gsize shift = 0; shift < 3; shift++)
    {
      g_autofree char *shifted = g_strconcat (&"  "[2 - shift], text, NULL);
      g_autofree char *encoded = g_base64_encode ((const guchar *) shifted, strlen (shifted));
      gsize start = (shift * 8 + 5) / 6;
      char *core = g_strndup (encoded + start, strlen (shifted) * 8 / 6 - start);

      g_ptr_array_add (all, g_strdelimit (g_strdelimit (g_strdup (core), "+", '-'), "/", '_'));
      g_ptr_array_add (all, core);
      if (shift == 0)
        g_ptr_array_add (all, g_steal_pointer (&encoded));
    }
}

static char *
replace_all (const char *text, const char *from, const char *to)
{
  GString *replaced = g_string_new (text);

  g_string_replace (replaced, from, to, 0);
  return g_string_free (replaced, FALSE);
}

static void
add_url_encoded (GPtrArray *all, const char *text)
{
  /* What RFC 3986, encodeURIComponent(), encodeURI(), a URL's query and its path leave as it is. */
  static const char *const unescaped[] = { "", "!'()*", "!'()*;/?:@&=+$,#",
                                           "!$%&()*+,/:;=?@[\\]^`{|}", "!$%&'()*+,/:;=@[]|" };
  g_autofree char *form = g_uri_escape_string (text, "* ", FALSE);

  for (gsize i = 0; i < G_N_ELEMENTS (unescaped); i++)
    g_ptr_array_add (all, g_uri_escape_string (text, unescaped[i], FALSE));

  /* URLSearchParams. */
  g_ptr_array_add (all, replace_all (g_strdelimit (form, " ", '+'), "~", "%7E"));
}

/* console.log() quotes a string that is inside an object, and splits it at line breaks. */
static void
add_as_logged (GPtrArray *all, const char *text)
{
  g_autofree char *doubled = replace_all (text, "\\", "\\\\");
  g_auto (GStrv) lines = g_strsplit_set (doubled, "\r\n", -1);

  for (char **line = lines; *line != NULL; line++)
    if (g_utf8_strlen (*line, -1) >= SB_MIN_SECRET_CHARS)
      {
        g_ptr_array_add (all, g_strdup (*line));
        g_ptr_array_add (all, replace_all (*line, "'", "\\'"));
      }
}

static void
add_json_escaped (GPtrArray *all, const char *text)
{
  g_autofree char *escaped = g_strdup (text);

  /* A result that holds JSON text is itself given as JSON text. */
  for (int round = 0; round < 2; round++)
    {
      g_autoptr (GString) quoted = g_string_new (NULL);

      sb_json_add_string (quoted, NULL, escaped);
      g_free (escaped);
      escaped = g_strndup (quoted->str + 1, quoted->len - 2);
      g_ptr_array_add (all, g_strdup (escaped));
      add_as_logged (all, escaped);
    }
}

/* What servers make of the signs of base64, which many keys are written in, as they echo one. */
static void
add_as_echoed (GPtrArray *all, const char *text)
{
  static const char *const styles[][3] = {
    { "+", "\\/", "=" },         /* PHP's JSON */
    { "+", "/", "\\u003d" },     /* Gson's */
    { "\\u002B", "/", "=" },     /* .NET's */
    { "%2b", "%2f", "%3d" },     /* URLs in lowercase */
    { "%2B", "/", "%3D" },       /* Python's URLs */
    { "&#43;", "/", "=" },       /* Go's HTML */
    { "&#x2B;", "/", "=" },      /* .NET's */
    { "+", "/", "&#x3D;" },      /* Handlebars' */
    { "+", "&#x2F;", "&#x3D;" }, /* Mustache's */
  };

  for (gsize i = 0; strpbrk (text, "+/=") != NULL && i < G_N_ELEMENTS (styles); i++)
    {
      GString *echo = g_string_new (text);

      g_string_replace (echo, "+", styles[i][0], 0);
      g_string_replace (echo, "/", styles[i][1], 0);
      g_string_replace (echo, "=", styles[i][2], 0);
      g_ptr_array_add (all, g_string_free (echo, FALSE));
    }
}

GPtrArray *
sb_list_respellings (const char *text)
{
  GPtrArray *all = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (all, g_strdup (text));
  g_ptr_array_add (all, g_ascii_strdown (text, -1)); /* as part of a host's name */
  if (strpbrk (text, "&<>\"'") != NULL)
    g_ptr_array_add (all, g_markup_escape_text (text, -1));
  add_as_logged (all, text);
  add_json_escaped (all, text);
  add_url_encoded (all, text);
  add_as_echoed (all, text);
  add_base64 (all, text);
  return all;
}
