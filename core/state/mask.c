/* SPDX-License-Identifier: MIT */

#include "state/mask.h"

#include <string.h>

#include "base/json-writer.h"

#define MIN_SECRET_CHARS 6
#define REPLACEMENT "[secret]"

/* Bounds the work for each piece. A longer secret, such as a key in PEM, is also hidden line by
 * line. */
#define MAX_HELD_BYTES 1024

/* A search looks at four bytes in every STRIDE places. Even the shortest needle covers one such
 * window, so a sieve of the needles' first windows passes over nearly all of the data. */
#define STRIDE (MIN_SECRET_CHARS - sizeof (guint32) + 1)
#define SIEVE_BITS 16

struct SbMask
{
  GPtrArray *needles;
  GPtrArray *wide; /* GBytes: each secret in UTF-16, which only a file can hold */

  guint8 *sieve; /* NULL while there is no needle */
  gboolean hid_text;
  gboolean hid_number;
};

SbMask *
sb_mask_new (void)
{
  SbMask *mask = g_new0 (SbMask, 1);

  mask->needles = g_ptr_array_new_with_free_func (g_free);
  mask->wide = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  return mask;
}

void
sb_mask_free (SbMask *mask)
{
  g_ptr_array_unref (mask->needles);
  g_ptr_array_unref (mask->wide);
  g_free (mask->sieve);
  g_free (mask);
}

static guint
hash_window (const char *bytes)
{
  guint32 window;

  memcpy (&window, bytes, sizeof window);
  return window * 0x9e3779b1U >> (32 - SIEVE_BITS);
}

static void
add_to_sieve (SbMask *mask, const char *needle)
{
  if (mask->sieve == NULL)
    mask->sieve = g_malloc0 (1 << SIEVE_BITS);
  for (gsize shift = 0; shift < STRIDE; shift++)
    mask->sieve[hash_window (needle + shift)] |= 1 << shift;
}

/* Takes @needle. */
static void
add_needle (SbMask *mask, char *needle)
{
  g_autofree char *owned = needle;

  if (strlen (needle) < MIN_SECRET_CHARS ||
      g_ptr_array_find_with_equal_func (mask->needles, needle, g_str_equal, NULL))
    return;

  add_to_sieve (mask, needle);
  g_ptr_array_add (mask->needles, g_steal_pointer (&owned));
}

/* Without its last byte, the little-endian form of a Latin text is found in the big-endian too. */
static void
add_wide (SbMask *mask, const char *text)
{
  gsize size = 0;
  char *wide = g_convert (text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);

  if (wide == NULL)
    return;

  add_to_sieve (mask, wide);
  g_ptr_array_add (mask->wide, g_bytes_new_take (wide, size - 1));
}

/* Inside longer data, as in "user:password", the secret can start at any of
 * three offsets. Its needle is then the characters that depend on it alone. */
static void
add_base64 (SbMask *mask, const char *text)
{
  for (gsize shift = 0; shift < 3; shift++)
    {
      g_autofree char *shifted = g_strconcat (&"  "[2 - shift], text, NULL);
      g_autofree char *encoded = g_base64_encode ((const guchar *) shifted, strlen (shifted));
      gsize start = (shift * 8 + 5) / 6;
      char *core = g_strndup (encoded + start, strlen (shifted) * 8 / 6 - start);

      add_needle (mask, g_strdelimit (g_strdelimit (g_strdup (core), "+", '-'), "/", '_'));
      add_needle (mask, core);
      if (shift == 0)
        add_needle (mask, g_steal_pointer (&encoded));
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
add_url_encoded (SbMask *mask, const char *text)
{
  /* What RFC 3986, encodeURIComponent(), encodeURI(), a URL's query and its path leave as it is. */
  static const char *const unescaped[] = { "", "!'()*", "!'()*;/?:@&=+$,#",
                                           "!$%&()*+,/:;=?@[\\]^`{|}", "!$%&'()*+,/:;=@[]|" };
  g_autofree char *form = g_uri_escape_string (text, "* ", FALSE);

  for (gsize i = 0; i < G_N_ELEMENTS (unescaped); i++)
    add_needle (mask, g_uri_escape_string (text, unescaped[i], FALSE));

  /* URLSearchParams. */
  add_needle (mask, replace_all (g_strdelimit (form, " ", '+'), "~", "%7E"));
}

/* console.log() quotes a string that is inside an object, and splits it at line breaks. */
static void
add_as_logged (SbMask *mask, const char *text)
{
  g_autofree char *doubled = replace_all (text, "\\", "\\\\");
  g_auto (GStrv) lines = g_strsplit_set (doubled, "\r\n", -1);

  for (char **line = lines; *line != NULL; line++)
    if (g_utf8_strlen (*line, -1) >= MIN_SECRET_CHARS)
      {
        add_needle (mask, g_strdup (*line));
        add_needle (mask, replace_all (*line, "'", "\\'"));
      }
}

static void
add_json_escaped (SbMask *mask, const char *text)
{
  g_autofree char *escaped = g_strdup (text);

  /* A result that holds JSON text is itself given as JSON text. */
  for (int round = 0; round < 2; round++)
    {
      g_autoptr (GString) quoted = g_string_new (NULL);

      sb_json_add_string (quoted, NULL, escaped);
      g_free (escaped);
      escaped = g_strndup (quoted->str + 1, quoted->len - 2);
      add_needle (mask, g_strdup (escaped));
      add_as_logged (mask, escaped);
    }
}

void
sb_mask_add (SbMask *mask, SbJson secret)
{
  g_autofree char *text =
      sb_json_type (secret) == SB_JSON_NUMBER ? sb_json_dup (secret) : sb_json_to_string (secret);
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (secret); sb_json_next (&iter, NULL, &item);)
    sb_mask_add (mask, item);

  if (text == NULL || g_utf8_strlen (text, -1) < MIN_SECRET_CHARS)
    return;

  if (!g_ptr_array_find_with_equal_func (mask->needles, text, g_str_equal, NULL))
    add_wide (mask, text);
  add_needle (mask, g_strdup (text));
  add_needle (mask, g_ascii_strdown (text, -1)); /* as part of a host's name */
  add_as_logged (mask, text);
  add_json_escaped (mask, text);
  add_url_encoded (mask, text);
  add_base64 (mask, text);
}

/* Marks every match before it replaces any, since matches can overlap. */
static gboolean
hide (SbMask *mask, GString *text)
{
  g_autoptr (GString) original = NULL;
  g_autofree guint8 *hidden = NULL;

  for (guint i = 0; i < mask->needles->len; i++)
    {
      const char *needle = mask->needles->pdata[i];
      const char *end = text->str + text->len;
      gsize length = strlen (needle);

      for (const char *p = text->str; (p = memmem (p, end - p, needle, length)) != NULL;
           p += length)
        {
          if (hidden == NULL)
            hidden = g_malloc0 (text->len);
          memset (hidden + (p - text->str), TRUE, length);
        }
    }

  if (hidden == NULL)
    return FALSE;

  mask->hid_text = TRUE;
  original = g_string_new_len (text->str, (gssize) text->len);
  g_string_truncate (text, 0);
  for (gsize i = 0; i < original->len; i++)
    if (!hidden[i])
      g_string_append_c (text, original->str[i]);
    else if (i == 0 || !hidden[i - 1])
      g_string_append (text, REPLACEMENT);

  return TRUE;
}

char *
sb_mask_text (SbMask *mask, const char *text)
{
  g_autoptr (GString) copy = g_string_new (text);

  return hide (mask, copy) ? g_string_free (g_steal_pointer (&copy), FALSE) : NULL;
}

/* Whether a needle that starts at @start reaches past @cut, as far as the text tells. */
static gboolean
crosses (const SbMask *mask, const GString *text, gsize start, gsize cut)
{
  for (guint i = 0; i < mask->needles->len; i++)
    {
      const char *needle = mask->needles->pdata[i];
      gsize same = 0;

      while (start + same < text->len && needle[same] != '\0' &&
             needle[same] == text->str[start + same])
        same++;
      if (needle[same] == '\0' ? start + same > cut : start + same == text->len)
        return TRUE;
    }

  return FALSE;
}

gsize
sb_mask_count_settled (const SbMask *mask, const GString *text)
{
  gsize cut = text->len;

  for (gsize back = 1; mask->needles->len > 0 && back <= MIN (text->len, MAX_HELD_BYTES); back++)
    if (crosses (mask, text, text->len - back, cut))
      cut = text->len - back;

  return cut;
}

guint
sb_mask_get_size (const SbMask *mask)
{
  return mask->needles->len;
}

/* Gives the length of the longest start of a needle that @bytes starts with. Sets @is_whole if
 * that is all of one. */
static gsize
match_at (const SbMask *mask, const char *bytes, gsize length, gboolean *is_whole)
{
  gsize longest = 0;

  for (guint i = 0; i < mask->needles->len + mask->wide->len; i++)
    {
      gboolean is_wide = i >= mask->needles->len;
      gsize size = is_wide ? 0 : strlen (mask->needles->pdata[i]);
      const char *needle = is_wide
                               ? g_bytes_get_data (mask->wide->pdata[i - mask->needles->len], &size)
                               : mask->needles->pdata[i];
      gsize same = 0;

      while (same < MIN (length, size) && needle[same] == bytes[same])
        same++;
      longest = MAX (longest, same);
      *is_whole |= same == size;
    }

  return longest;
}

gboolean
sb_mask_search (const SbMask *mask, GString *held, gconstpointer data, gsize length)
{
  const char *bytes = held->len > 0 ? g_string_append_len (held, data, (gssize) length)->str : data;
  gboolean is_found = FALSE;
  gsize unsettled;

  length = MAX (length, held->len);
  unsettled = length - MIN (length, MIN_SECRET_CHARS - 1);
  for (gsize at = 0; mask->sieve != NULL && !is_found && at + sizeof (guint32) <= length;
       at += STRIDE)
    for (guint shifts = mask->sieve[hash_window (bytes + at)], shift = 0; shifts != 0;
         shifts >>= 1, shift++)
      if ((shifts & 1) && shift <= at &&
          match_at (mask, bytes + at - shift, length - at + shift, &is_found) ==
              length - at + shift)
        unsettled = MIN (unsettled, at - shift);

  /* What is found once is not found again in the next bytes. */
  if (is_found)
    unsettled = length;
  if (held->len > 0)
    g_string_erase (held, 0, (gssize) unsettled);
  else
    g_string_append_len (held, bytes + unsettled, (gssize) (length - unsettled));
  return is_found;
}

typedef struct
{
  SbMask *mask;
  GString *out;
  const char *copied; /* up to here */
  GString *text;
  GString *replacement;
} Rewrite;

static void
replace_value (Rewrite *rewrite, SbJson json, const char *replacement)
{
  g_string_append_len (rewrite->out, rewrite->copied, json.text - rewrite->copied);
  g_string_append (rewrite->out, replacement);
  rewrite->copied = json.text + json.length;
}

/* A longer number that holds the same digits is another number, and stays. */
static void
rewrite_number (Rewrite *rewrite, SbJson json)
{
  g_string_append_len (g_string_truncate (rewrite->text, 0), json.text, (gssize) json.length);
  if (!g_ptr_array_find_with_equal_func (rewrite->mask->needles, rewrite->text->str, g_str_equal,
                                         NULL))
    return;

  rewrite->mask->hid_number = TRUE;
  replace_value (rewrite, json, "0");
}

static void
rewrite_string (Rewrite *rewrite, SbJson json)
{
  sb_json_decode (json, g_string_truncate (rewrite->text, 0));
  if (!hide (rewrite->mask, rewrite->text))
    return;

  sb_json_add_text (g_string_truncate (rewrite->replacement, 0), NULL, rewrite->text->str,
                    rewrite->text->len);
  replace_value (rewrite, json, rewrite->replacement->str);
}

/* Recurses no deeper than a frame may be nested. */
static void
rewrite_value (Rewrite *rewrite, SbJson json)
{
  SbJson key, item;

  if (json.length < MIN_SECRET_CHARS)
    return;

  if (sb_json_type (json) == SB_JSON_NUMBER)
    rewrite_number (rewrite, json);
  else if (sb_json_type (json) == SB_JSON_STRING)
    rewrite_string (rewrite, json);

  for (SbJsonIter iter = sb_json_iter (json); sb_json_next (&iter, &key, &item);)
    {
      rewrite_value (rewrite, key);
      rewrite_value (rewrite, item);
    }
}

char *
sb_mask_json (SbMask *mask, SbJson json)
{
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) replacement = g_string_new (NULL);
  Rewrite rewrite = { mask, out, json.text, text, replacement };

  if (mask->needles->len > 0)
    rewrite_value (&rewrite, json);
  if (out->len == 0)
    return NULL;

  g_string_append_len (out, rewrite.copied, json.text + json.length - rewrite.copied);
  return g_string_free (g_steal_pointer (&out), FALSE);
}

const char *
sb_mask_get_notice (const SbMask *mask)
{
  if (mask->hid_number)
    return "Some of this output matched a secret of the tool's, and was masked: a number is shown "
           "as 0, and text as " REPLACEMENT ".";

  return mask->hid_text ? "Some of this output matched a secret of the tool's, and was masked."
                        : NULL;
}
