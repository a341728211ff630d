/* SPDX-License-Identifier: MIT */

/* JSON, read in place.
 *
 * A tool's arguments and results must arrive exactly as they were sent, and a
 * tree would round their numbers and lose U+0000 and lone surrogates. So text
 * is checked once, by sb_json_parse(), and from then on a value is a span of
 * that text. Nothing here recurses, so no nesting can overflow the stack.
 *
 * Readers are total: given a value of another type, or an absent one, they
 * return an absent value, NULL or the fallback. */

#pragma once

#include <glib.h>

/* Borrows valid JSON text with no space around it. text is NULL when absent. */
typedef struct
{
  const char *text;
  gsize length;
} SbJson;

#define SB_JSON_NONE ((SbJson){ NULL, 0 })

typedef enum
{
  SB_JSON_ABSENT,
  SB_JSON_NULL,
  SB_JSON_BOOLEAN,
  SB_JSON_NUMBER,
  SB_JSON_STRING,
  SB_JSON_ARRAY,
  SB_JSON_OBJECT,
} SbJsonType;

/* Checks outside text against RFC 8259, UTF-8 included. Nesting deeper than
 * @max_depth is SB_ERROR_TOO_LARGE. */
gboolean sb_json_parse (const char *text, gsize length, gsize max_depth, SbJson *json,
                        GError **error);

/* Views of text that is known to be valid. NULL gives an absent value. */
SbJson sb_json_view (const char *text, gsize length);
SbJson sb_json_of (const char *text);
SbJson sb_json_of_string (const GString *text);
SbJson sb_json_of_bytes (GBytes *text);

/* A NUL-terminated copy of the text, or NULL when absent. */
char *sb_json_dup (SbJson json);

SbJsonType sb_json_type (SbJson json);
const char *sb_json_type_name (SbJsonType type);
gboolean sb_json_exceeds_depth (SbJson json, gsize max_depth);

typedef struct
{
  const char *next;
  const char *end;
  gboolean is_object;
} SbJsonIter;

/* Walks an array or an object. @key may be NULL, and is absent for an array. */
SbJsonIter sb_json_iter (SbJson container);
gboolean sb_json_next (SbJsonIter *iter, SbJson *key, SbJson *value);
gsize sb_json_count (SbJson container);

/* Of duplicate keys the last wins, as in JSON.parse(). */
SbJson sb_json_get (SbJson object, const char *key);

/* Finds several members in one pass. Takes pairs of a key and an SbJson *. */
void sb_json_unpack (SbJson object, ...) G_GNUC_NULL_TERMINATED;

gboolean sb_json_is_true (SbJson json);
double sb_json_to_double (SbJson json, double fallback);

/* Clamps to the integers that a double holds exactly. */
gint64 sb_json_to_int (SbJson json, gint64 fallback);

gboolean sb_json_equals (SbJson json, const char *string);
gboolean sb_json_contains (SbJson array, const char *string);

/* The first object in @array whose @key is @string. */
SbJson sb_json_find (SbJson array, const char *key, const char *string);

/* The strings of @array, with commas between them. */
char *sb_json_join (SbJson array);

/* Appends a string's text to @out. A lone surrogate becomes U+FFFD. */
void sb_json_decode (SbJson string, GString *out);

/* A string's text, with U+0000 as U+FFFD: cutting it there would turn the
 * name or host that was sent into another, valid one. */
char *sb_json_to_string (SbJson json);
char *sb_json_get_string (SbJson object, const char *key);
GStrv sb_json_to_strv (SbJson array);

/* Counts a string's characters (code points). */
gsize sb_json_string_length (SbJson string);

/* A new JSON string of at most @max_chars characters, starting at @offset.
 * Escapes are copied, so slices add up to exactly the original. */
char *sb_json_string_slice (SbJson string, gsize offset, gsize max_chars);
