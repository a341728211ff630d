/* SPDX-License-Identifier: MIT */

#include "base/json.h"

#include <string.h>

#include "base/json-skip.h"

#define MAX_SAFE_INTEGER 9007199254740991.0
#define REPLACEMENT_CHARACTER 0xFFFD

SbJson
sb_json_view (const char *text, gsize length)
{
  while (length > 0 && g_ascii_isspace (text[0]))
    {
      text++;
      length--;
    }
  while (length > 0 && g_ascii_isspace (text[length - 1]))
    length--;

  return length > 0 ? (SbJson){ text, length } : SB_JSON_NONE;
}

SbJson
sb_json_of (const char *text)
{
  return text != NULL ? sb_json_view (text, strlen (text)) : SB_JSON_NONE;
}

SbJson
sb_json_of_string (const GString *text)
{
  return text != NULL ? sb_json_view (text->str, text->len) : SB_JSON_NONE;
}

SbJson
sb_json_of_bytes (GBytes *text)
{
  if (text == NULL)
    return SB_JSON_NONE;

  return sb_json_view (g_bytes_get_data (text, NULL), g_bytes_get_size (text));
}

char *
sb_json_dup (SbJson json)
{
  return g_strndup (json.text, json.length);
}

SbJsonType
sb_json_type (SbJson json)
{
  if (json.text == NULL)
    return SB_JSON_ABSENT;

  switch (json.text[0])
    {
    case 'n':
      return SB_JSON_NULL;
    case 't':
    case 'f':
      return SB_JSON_BOOLEAN;
    case '"':
      return SB_JSON_STRING;
    case '[':
      return SB_JSON_ARRAY;
    case '{':
      return SB_JSON_OBJECT;
    default:
      return SB_JSON_NUMBER;
    }
}

const char *
sb_json_type_name (SbJsonType type)
{
  static const char *const names[] = {
    [SB_JSON_ABSENT] = "nothing", [SB_JSON_NULL] = "null",     [SB_JSON_BOOLEAN] = "boolean",
    [SB_JSON_NUMBER] = "number",  [SB_JSON_STRING] = "string", [SB_JSON_ARRAY] = "array",
    [SB_JSON_OBJECT] = "object",
  };

  return names[type];
}

gboolean
sb_json_exceeds_depth (SbJson json, gsize max_depth)
{
  gsize deepest = 0;

  if (sb_json_type (json) == SB_JSON_ARRAY || sb_json_type (json) == SB_JSON_OBJECT)
    sb_json_skip_container (json.text, json.text + json.length, &deepest);

  return deepest > max_depth;
}

SbJsonIter
sb_json_iter (SbJson container)
{
  SbJsonType type = sb_json_type (container);

  if (type != SB_JSON_ARRAY && type != SB_JSON_OBJECT)
    return (SbJsonIter){ 0 };

  return (SbJsonIter){ container.text + 1, container.text + container.length - 1,
                       type == SB_JSON_OBJECT };
}

static gboolean
is_separator (char c)
{
  return c == ',' || c == ':' || (guchar) c <= ' ';
}

static SbJson
take_value (SbJsonIter *iter)
{
  const char *start = iter->next;
  const char *p;
  gsize deepest = 0;

  while (start != iter->end && is_separator (*start))
    start++;
  if (start == iter->end)
    return SB_JSON_NONE;

  if (*start == '"')
    p = sb_json_skip_string (start, iter->end);
  else if (*start == '[' || *start == '{')
    p = sb_json_skip_container (start, iter->end, &deepest);
  else
    for (p = start; p != iter->end && !is_separator (*p); p++)
      ;

  iter->next = p;
  return (SbJson){ start, p - start };
}

gboolean
sb_json_next (SbJsonIter *iter, SbJson *key, SbJson *value)
{
  SbJson name = iter->is_object ? take_value (iter) : SB_JSON_NONE;

  if (key != NULL)
    *key = name;
  *value = take_value (iter);
  return value->text != NULL;
}

gsize
sb_json_count (SbJson container)
{
  gsize count = 0;
  SbJson value;

  for (SbJsonIter iter = sb_json_iter (container); sb_json_next (&iter, NULL, &value);)
    count++;

  return count;
}

SbJson
sb_json_get (SbJson object, const char *key)
{
  SbJson value;

  sb_json_unpack (object, key, &value, NULL);
  return value;
}

void
sb_json_unpack (SbJson object, ...)
{
  struct
  {
    const char *key;
    SbJson *value;
  } wanted[12];
  gsize n_wanted = 0;
  SbJson key, value;
  va_list args;

  va_start (args, object);
  for (const char *name; (name = va_arg (args, const char *)) != NULL; n_wanted++)
    {
      g_assert (n_wanted < G_N_ELEMENTS (wanted));
      wanted[n_wanted].key = name;
      wanted[n_wanted].value = va_arg (args, SbJson *);
      *wanted[n_wanted].value = SB_JSON_NONE;
    }
  va_end (args);

  for (SbJsonIter iter = sb_json_iter (object); sb_json_next (&iter, &key, &value);)
    for (gsize i = 0; i < n_wanted; i++)
      if (sb_json_equals (key, wanted[i].key))
        *wanted[i].value = value;
}

gboolean
sb_json_is_true (SbJson json)
{
  return json.text != NULL && json.text[0] == 't';
}

double
sb_json_to_double (SbJson json, double fallback)
{
  g_autofree char *text = NULL;

  if (sb_json_type (json) != SB_JSON_NUMBER)
    return fallback;

  text = sb_json_dup (json);
  return g_ascii_strtod (text, NULL);
}

gint64
sb_json_to_int (SbJson json, gint64 fallback)
{
  double number;

  if (sb_json_type (json) != SB_JSON_NUMBER)
    return fallback;

  number = sb_json_to_double (json, 0);
  return (gint64) CLAMP (number, -MAX_SAFE_INTEGER, MAX_SAFE_INTEGER);
}

static gunichar
read_hex (const char *p)
{
  gunichar unit = 0;

  for (int i = 0; i < 4; i++)
    unit = unit << 4 | g_ascii_xdigit_value (p[i]);

  return unit;
}

/* Reads the escape at @p, or both halves of an escaped surrogate pair.
 * Returns the byte after it. */
static const char *
read_escape (const char *p, gunichar *c)
{
  static const char letters[] = "\"\\/bfnrt";
  static const char meanings[] = "\"\\/\b\f\n\r\t";

  if (p[1] != 'u')
    {
      *c = (guchar) meanings[strchr (letters, p[1]) - letters];
      return p + 2;
    }

  *c = read_hex (p + 2);
  p += 6;
  if ((*c & 0xFC00) == 0xD800 && p[0] == '\\' && p[1] == 'u' &&
      (read_hex (p + 2) & 0xFC00) == 0xDC00)
    {
      *c = 0x10000 + ((*c & 0x3FF) << 10) + (read_hex (p + 2) & 0x3FF);
      return p + 6;
    }

  if ((*c & 0xF800) == 0xD800)
    *c = REPLACEMENT_CHARACTER;
  return p;
}

static void
decode (SbJson string, GString *out, gunichar nul)
{
  const char *end;

  if (sb_json_type (string) != SB_JSON_STRING)
    return;

  end = string.text + string.length - 1;
  for (const char *p = string.text + 1; p < end;)
    {
      const char *escape = memchr (p, '\\', end - p);
      gunichar c;

      g_string_append_len (out, p, (escape != NULL ? escape : end) - p);
      if (escape == NULL)
        break;

      p = read_escape (escape, &c);
      g_string_append_unichar (out, c != 0 ? c : nul);
    }
}

void
sb_json_decode (SbJson string, GString *out)
{
  decode (string, out, 0);
}

char *
sb_json_to_string (SbJson json)
{
  GString *text;

  if (sb_json_type (json) != SB_JSON_STRING)
    return NULL;

  text = g_string_sized_new (json.length);
  decode (json, text, REPLACEMENT_CHARACTER);
  return g_string_free (text, FALSE);
}

char *
sb_json_get_string (SbJson object, const char *key)
{
  return sb_json_to_string (sb_json_get (object, key));
}

GStrv
sb_json_to_strv (SbJson array)
{
  GPtrArray *strings = g_ptr_array_new ();
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (array); sb_json_next (&iter, NULL, &item);)
    if (sb_json_type (item) == SB_JSON_STRING)
      g_ptr_array_add (strings, sb_json_to_string (item));

  g_ptr_array_add (strings, NULL);
  return (GStrv) g_ptr_array_free (strings, FALSE);
}

gboolean
sb_json_equals (SbJson json, const char *string)
{
  g_autofree char *decoded = NULL;

  if (sb_json_type (json) != SB_JSON_STRING)
    return FALSE;

  if (memchr (json.text, '\\', json.length) == NULL)
    return json.length - 2 == strlen (string) &&
           memcmp (json.text + 1, string, json.length - 2) == 0;

  decoded = sb_json_to_string (json);
  return g_str_equal (decoded, string);
}

gboolean
sb_json_contains (SbJson array, const char *string)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (array); sb_json_next (&iter, NULL, &item);)
    if (sb_json_equals (item, string))
      return TRUE;

  return FALSE;
}

SbJson
sb_json_find (SbJson array, const char *key, const char *string)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (array); sb_json_next (&iter, NULL, &item);)
    if (sb_json_equals (sb_json_get (item, key), string))
      return item;

  return SB_JSON_NONE;
}

char *
sb_json_join (SbJson array)
{
  g_auto (GStrv) strings = sb_json_to_strv (array);

  return g_strjoinv (", ", strings);
}

/* Moves @p up to @max_chars characters on inside a string, and returns how many. */
static gsize
advance (const char **p, gsize max_chars)
{
  const char *at = *p;
  gunichar ignored;
  gsize count;

  for (count = 0; count < max_chars && *at != '"'; count++)
    at = *at == '\\' ? read_escape (at, &ignored) : g_utf8_next_char (at);

  *p = at;
  return count;
}

gsize
sb_json_string_length (SbJson string)
{
  const char *p = string.text;

  if (sb_json_type (string) != SB_JSON_STRING)
    return 0;

  p++;
  return advance (&p, G_MAXSIZE);
}

char *
sb_json_string_slice (SbJson string, gsize offset, gsize max_chars)
{
  const char *start, *end;

  if (sb_json_type (string) != SB_JSON_STRING)
    return NULL;

  start = string.text + 1;
  advance (&start, offset);
  end = start;
  advance (&end, max_chars);
  return g_strdup_printf ("\"%.*s\"", (int) (end - start), start);
}
