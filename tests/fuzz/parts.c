/* SPDX-License-Identifier: MIT */

#include "parts.h"

#include <zip.h>

#include "fuzz.h"

typedef struct
{
  gsize start;
  gsize length;
} Span;

static void
add_parts (zip_t *zip, const char *next, const char *end)
{
  for (const char *content; next < end && (content = memchr (next, 0, end - next)) != NULL;)
    {
      gsize length = strnlen (content + 1, end - content - 1);
      zip_source_t *source = zip_source_buffer (zip, content + 1, length, 0);
      zip_int64_t index = zip_file_add (zip, next, source, 0);

      if (index >= 0)
        zip_set_file_compression (zip, index, ZIP_CM_STORE, 0);
      else
        zip_source_free (source);
      next = MIN (content + 1 + length, end - 1) + 1;
    }
}

GBytes *
sb_parts_zip (const guint8 *data, gsize size)
{
  zip_source_t *buffer = zip_source_buffer_create (NULL, 0, 0, NULL);
  zip_t *zip = zip_open_from_source (buffer, ZIP_TRUNCATE, NULL);
  GByteArray *file = g_byte_array_new ();
  guint8 block[4096];

  zip_source_keep (buffer);
  add_parts (zip, (const char *) data, (const char *) data + size);
  if (zip_close (zip) < 0)
    zip_discard (zip);
  else if (zip_source_open (buffer) == 0)
    for (zip_int64_t length; (length = zip_source_read (buffer, block, sizeof block)) > 0;)
      g_byte_array_append (file, block, length);

  zip_source_free (buffer);
  return g_byte_array_free_to_bytes (file);
}

/* The first @byte from @offset on, or the end. */
static gsize
find (const GString *text, gsize offset, char byte)
{
  const char *found =
      offset < text->len ? memchr (text->str + offset, byte, text->len - offset) : NULL;

  return found != NULL ? (gsize) (found - text->str) : text->len;
}

static gsize
pick_byte (const GString *text, GRand *random, char byte)
{
  return find (text, g_rand_int (random) % (text->len + 1), byte);
}

/* Empty at an end tag. */
static Span
pick_element (const GString *text, GRand *random)
{
  gsize start = pick_byte (text, random, '<'), end;
  int depth = 0;

  for (gsize tag = start; (end = find (text, tag, '>')) < text->len; tag = find (text, end, '<'))
    {
      depth += text->str[tag + 1] == '/' ? -1 : strchr ("/?", text->str[end - 1]) == NULL;
      if (depth <= 0)
        return (Span){ start, depth == 0 ? end + 1 - start : 0 };
    }

  return (Span){ start, 0 };
}

/* An attribute's value, or the text after a tag. */
static Span
pick_value (const GString *text, GRand *random)
{
  gboolean is_text = g_rand_boolean (random);
  gsize start = is_text ? pick_byte (text, random, '>') + 1 : pick_byte (text, random, '=') + 2;

  start = MIN (start, text->len);
  return (Span){ start, find (text, start, is_text ? '<' : '"') - start };
}

static GString *
copy_span (const GString *text, Span span)
{
  return g_string_new_len (text->str + span.start, (gssize) span.length);
}

static GString *
make_value (const GString *text, Span old, GRand *random)
{
  static const char *const edges[] = {
    "",
    "0",
    "1",
    "-1",
    "9",
    "64",
    "65536",
    "2147483647",
    "-2147483648",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "1e308",
    "-1e308",
    "1e-320",
    "nan",
    "inf",
    "XFD1048576",
    "あ",
    "&#10;",
  };
  const gsize room = 16;
  GString *value;

  if (g_rand_boolean (random))
    return g_string_new (edges[g_rand_int (random) % G_N_ELEMENTS (edges)]);
  if (old.length == 0 || g_rand_boolean (random))
    return copy_span (text, pick_value (text, random));

  value = g_string_set_size (copy_span (text, old), old.length + room);
  return g_string_truncate (value,
                            LLVMFuzzerMutate ((guint8 *) value->str, old.length, value->len));
}

/* Replaces a value, removes an element, or copies one to another place. */
static void
change (GString *text, GRand *random)
{
  int kind = g_rand_int_range (random, 0, 5);
  Span old = kind < 2 ? pick_value (text, random) : pick_element (text, random);
  g_autoptr (GString) fresh = kind < 2    ? make_value (text, old, random)
                              : kind == 2 ? g_string_new (NULL)
                                          : copy_span (text, pick_element (text, random));

  if (kind <= 2)
    g_string_erase (text, (gssize) old.start, (gssize) old.length);
  g_string_insert_len (text, (gssize) old.start, fresh->str, (gssize) fresh->len);
}

gsize
sb_parts_mutate (guint8 *data, gsize size, gsize max_size, guint seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GString) text = g_string_new_len ((const char *) data, (gssize) size);

  for (int count = g_rand_int_range (random, 1, 5); count > 0; count--)
    change (text, random);
  if (text->len > max_size || seed % 8 == 0)
    return LLVMFuzzerMutate (data, size, max_size);

  memcpy (data, text->str, text->len);
  return text->len;
}
