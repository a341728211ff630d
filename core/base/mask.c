/* SPDX-License-Identifier: MIT */

#include "base/mask.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/respellings.h"

#define MIN_WORD_CHARS 3
#define REPLACEMENT "[secret]"

/* Bounds the work for each piece. A longer secret, such as a key in PEM, is also hidden line by
 * line. */
#define MAX_HELD_BYTES 1024

/* A scan looks at a window of four bytes in every few places: so few that even the shortest needle
 * covers one. A sieve of the needles' first windows then passes over nearly all of the data. */
#define WINDOW_BYTES sizeof (guint32)
#define MAX_STRIDE 8
#define SIEVE_BITS 16

/* Matches that overlap are held back as one, but not without end. */
#define MAX_HELD_MATCH_BYTES 65536

struct SbMask
{
  GPtrArray *needles;
  GPtrArray *wide;  /* GBytes: each secret in UTF-16, which only a file can hold */
  GPtrArray *words; /* secrets too short for a needle */

  guint8 *sieve; /* NULL while there is no needle */
  gsize stride;
  gboolean hid_text;
  gboolean hid_number;
};

SbMask *
sb_mask_new (void)
{
  SbMask *mask = g_new0 (SbMask, 1);

  mask->needles = g_ptr_array_new_with_free_func (g_free);
  mask->wide = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  mask->words = g_ptr_array_new_with_free_func (g_free);
  mask->stride = MAX_STRIDE;
  return mask;
}

void
sb_mask_free (SbMask *mask)
{
  g_ptr_array_unref (mask->needles);
  g_ptr_array_unref (mask->wide);
  g_ptr_array_unref (mask->words);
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
add_to_sieve (SbMask *mask, const char *needle, gsize length)
{
  if (mask->sieve == NULL)
    mask->sieve = g_malloc0 (1 << SIEVE_BITS);

  mask->stride = MIN (mask->stride, length - WINDOW_BYTES + 1);
  for (gsize shift = 0; shift < mask->stride; shift++)
    mask->sieve[hash_window (needle + shift)] |= 1 << shift;
}

static void
add_needle (SbMask *mask, const char *needle)
{
  if (strlen (needle) < SB_MIN_SECRET_CHARS ||
      g_ptr_array_find_with_equal_func (mask->needles, needle, g_str_equal, NULL))
    return;

  add_to_sieve (mask, needle, strlen (needle));
  g_ptr_array_add (mask->needles, g_strdup (needle));
}

/* Without its last byte, the little-endian form of a Latin text is found in the big-endian too. */
static void
add_wide (SbMask *mask, const char *text)
{
  gsize size = 0;
  char *wide = g_convert (text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);

  if (wide == NULL)
    return;

  add_to_sieve (mask, wide, size - 1);
  g_ptr_array_add (mask->wide, g_bytes_new_take (wide, size - 1));
}

void
sb_mask_add (SbMask *mask, SbJson secret)
{
  g_autofree char *text =
      sb_json_type (secret) == SB_JSON_NUMBER ? sb_json_dup (secret) : sb_json_to_string (secret);
  g_autoptr (GPtrArray) respellings = NULL;
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (secret); sb_json_next (&iter, NULL, &item);)
    sb_mask_add (mask, item);

  if (text == NULL || g_utf8_strlen (text, -1) < SB_MIN_SECRET_CHARS)
    return;

  if (!g_ptr_array_find_with_equal_func (mask->needles, text, g_str_equal, NULL))
    add_wide (mask, text);

  respellings = sb_list_respellings (text);
  for (guint i = 0; i < respellings->len; i++)
    add_needle (mask, respellings->pdata[i]);
}

void
sb_mask_add_code (SbMask *mask, SbJson code)
{
  gsize length = sb_json_string_length (code);

  if (length >= MIN_WORD_CHARS && length < SB_MIN_SECRET_CHARS)
    g_ptr_array_add (mask->words, sb_json_to_string (code));
  sb_mask_add (mask, code);
}

void
sb_mask_add_all (SbMask *mask, const SbMask *other)
{
  for (guint i = 0; i < other->needles->len; i++)
    add_needle (mask, other->needles->pdata[i]);
  for (guint i = 0; i < other->words->len; i++)
    g_ptr_array_add (mask->words, g_strdup (other->words->pdata[i]));
  for (guint i = 0; i < other->wide->len; i++)
    {
      GBytes *wide = other->wide->pdata[i];

      add_to_sieve (mask, g_bytes_get_data (wide, NULL), g_bytes_get_size (wide));
      g_ptr_array_add (mask->wide, g_bytes_ref (wide));
    }
}

static gboolean
are_of_one_word (char a, char b)
{
  return (g_ascii_isdigit (a) && g_ascii_isdigit (b)) ||
         (g_ascii_isalpha (a) && g_ascii_isalpha (b));
}

/* The end of an escape, as in \n or %20, is no part of the word after it. */
static gboolean
is_whole_word (const GString *text, const char *word, gsize length)
{
  gsize at = word - text->str;
  gboolean follows_escape = (at >= 2 && word[-2] == '\\') || (at >= 3 && word[-3] == '%');

  return (at == 0 || follows_escape || !are_of_one_word (word[-1], word[0])) &&
         !are_of_one_word (word[length - 1], word[length]);
}

/* Sets a byte of @hidden, which is made when it is first needed, for each one that matches. */
static void
mark (const GString *text, const char *needle, gboolean is_word, guint8 **hidden)
{
  const char *end = text->str + text->len;
  gsize length = strlen (needle);

  for (const char *p = text->str; (p = memmem (p, end - p, needle, length)) != NULL; p += length)
    {
      if (is_word && !is_whole_word (text, p, length))
        continue;
      if (*hidden == NULL)
        *hidden = g_malloc0 (text->len);
      memset (*hidden + (p - text->str), TRUE, length);
    }
}

/* Marks every match before it replaces any, since matches can overlap. */
static gboolean
hide (SbMask *mask, GString *text)
{
  g_autoptr (GString) original = NULL;
  g_autofree guint8 *hidden = NULL;

  for (guint i = 0; i < mask->needles->len; i++)
    mark (text, mask->needles->pdata[i], FALSE, &hidden);
  for (guint i = 0; i < mask->words->len; i++)
    mark (text, mask->words->pdata[i], TRUE, &hidden);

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

typedef struct
{
  gsize start;
  gsize end;
} Match;

/* One pass over bytes that arrive in pieces. */
typedef struct
{
  const SbMask *mask;
  const char *bytes;
  gsize length;
  GArray *matches; /* in order, and none overlaps another */
  gsize unsettled; /* from here on, the next piece may complete a needle */
} Scan;

static void
compare (Scan *scan, gsize start, const char *needle, gsize size)
{
  GArray *matches = scan->matches;
  Match *last = matches->len > 0 ? &g_array_index (matches, Match, matches->len - 1) : NULL;
  Match match = { start, start + size };

  if (memcmp (scan->bytes + start, needle, MIN (size, scan->length - start)) != 0)
    return;

  if (match.end > scan->length)
    scan->unsettled = MIN (scan->unsettled, start);
  else if (last != NULL && start < last->end)
    last->end = MAX (last->end, match.end);
  else
    g_array_append_val (matches, match);
}

static void
look_at (Scan *scan, gsize start)
{
  const SbMask *mask = scan->mask;

  for (guint i = 0; i < mask->needles->len; i++)
    if (*(const char *) mask->needles->pdata[i] == scan->bytes[start])
      compare (scan, start, mask->needles->pdata[i], strlen (mask->needles->pdata[i]));
  for (guint i = 0; i < mask->wide->len; i++)
    compare (scan, start, g_bytes_get_data (mask->wide->pdata[i], NULL),
             g_bytes_get_size (mask->wide->pdata[i]));
}

/* Scans what is @held from the last piece, followed by @data. The caller frees the matches. */
static Scan
scan_piece (const SbMask *mask, GString *held, const char *data, gsize length)
{
  const char *bytes = held->len > 0 ? g_string_append_len (held, data, (gssize) length)->str : data;
  gsize total = MAX (length, held->len);
  Scan scan = { mask, bytes, total, g_array_new (FALSE, FALSE, sizeof (Match)), total };
  const guint8 *sieve = mask->sieve;
  gsize stride = mask->stride;
  gsize at = stride - 1;

  for (; sieve != NULL && at + WINDOW_BYTES <= total; at += stride)
    for (guint shifts = sieve[hash_window (bytes + at)], shift = MAX_STRIDE;
         shifts != 0 && shift-- > 0;)
      if (shift < stride && (shifts & 1U << shift))
        look_at (&scan, at - shift);

  /* No whole window is left for these. */
  for (gsize start = at - (stride - 1); sieve != NULL && start < total; start++)
    look_at (&scan, start);
  return scan;
}

static void
hold_from (const Scan *scan, GString *held, gsize start)
{
  if (held->len > 0)
    g_string_erase (held, 0, (gssize) start);
  else
    g_string_append_len (held, scan->bytes + start, (gssize) (scan->length - start));
}

gboolean
sb_mask_search (const SbMask *mask, GString *held, gconstpointer data, gsize length)
{
  Scan scan = scan_piece (mask, held, data, length);
  g_autoptr (GArray) matches = scan.matches;

  /* What is found once is not found again in the next bytes. */
  hold_from (&scan, held, matches->len > 0 ? scan.length : scan.unsettled);
  return matches->len > 0;
}

GBytes *
sb_mask_filter (SbMask *mask, GString *held, GBytes *piece, gboolean is_last, gboolean *has_hidden)
{
  Scan scan = scan_piece (mask, held, g_bytes_get_data (piece, NULL), g_bytes_get_size (piece));
  g_autoptr (GArray) matches = scan.matches;
  gsize cut = is_last ? scan.length : scan.unsettled;
  gsize copied = 0;
  GString *out;

  if (matches->len == 0 && held->len == 0)
    {
      hold_from (&scan, held, cut);
      return g_bytes_new_from_bytes (piece, 0, cut);
    }

  out = g_string_sized_new (scan.length);
  for (guint i = 0; i < matches->len && g_array_index (matches, Match, i).start < cut; i++)
    {
      Match match = g_array_index (matches, Match, i);

      if (match.end > cut && match.end - match.start <= MAX_HELD_MATCH_BYTES)
        {
          cut = match.start;
          break;
        }

      g_string_append_len (out, scan.bytes + copied, (gssize) (match.start - copied));
      g_string_append (out, REPLACEMENT);
      copied = match.end;
      cut = MAX (cut, copied);
      *has_hidden = TRUE;
    }

  g_string_append_len (out, scan.bytes + copied, (gssize) (cut - copied));
  hold_from (&scan, held, cut);
  return g_string_free_to_bytes (out);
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
                                         NULL) &&
      !g_ptr_array_find_with_equal_func (rewrite->mask->words, rewrite->text->str, g_str_equal,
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

  if (json.length < (rewrite->mask->words->len > 0 ? MIN_WORD_CHARS : SB_MIN_SECRET_CHARS))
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

  if (mask->needles->len + mask->words->len > 0)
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
