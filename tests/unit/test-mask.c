/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "base/json-writer.h"
#include "base/mask.h"
#include "base/words/difference.h"

static void
test_hides_in_json (void)
{
  g_autoptr (SbMask) mask = sb_mask_new ();
  g_autofree char *masked = NULL;

  sb_mask_add (mask, sb_json_of ("[\"p\\\"ss/w+rd\", 1234567, \"short\"]"));
  g_assert_null (sb_mask_json (mask, sb_json_of ("[\"nothing to hide\", 1234567.5]")));
  g_assert_null (sb_mask_get_notice (mask));
  masked = sb_mask_json (
      mask,
      sb_json_of (
          "{\"\\u0070\\\"ss/w+rd\": [1234567, 91234567, 1e21, \"short\", \"a p%22ss%2Fw%2Brd\\u0000\", \"\\ud800\"]}"));
  g_assert_cmpstr (
      masked, ==,
      "{\"[secret]\": [0, 91234567, 1e21, \"short\", \"a [secret]\\u0000\", \"\\ud800\"]}");
  g_assert_nonnull (strstr (sb_mask_get_notice (mask), "shown as 0"));
}

static void
test_hides_short_code (void)
{
  g_autoptr (SbMask) mask = sb_mask_new ();
  g_autofree char *masked = NULL;

  sb_mask_add_code (mask, sb_json_of ("\"4821\""));
  masked = sb_mask_text (mask, "4821 pin4821 a\\n4821 a%3D4821 a%204821 14821 48215");
  g_assert_cmpstr (masked, ==,
                   "[secret] pin[secret] a\\n[secret] a%3D[secret] a%20[secret] 14821 48215");
}

static char *
random_word (GRand *rand, int min_length, int max_length)
{
  GString *word = g_string_new (NULL);

  for (int i = g_rand_int_range (rand, min_length, max_length); i > 0; i--)
    g_string_append_c (word, (char) g_rand_int_range (rand, ' ', 127));

  return g_string_free (word, FALSE);
}

/* Wherever the secret lies in the encoded data, at most a few bits of it are left. */
static void
test_hides_in_base64 (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (20260101);

  for (int round = 0; round < 2000; round++)
    {
      g_autoptr (SbMask) mask = sb_mask_new ();
      g_autoptr (GString) json = g_string_new (NULL);
      g_autofree char *secret = random_word (rand, 6, 30);
      g_autofree char *before = random_word (rand, 0, 8);
      g_autofree char *after = random_word (rand, 0, 8);
      g_autofree char *data = g_strconcat (before, secret, after, NULL);
      g_autofree char *encoded = g_base64_encode ((const guchar *) data, strlen (data));
      g_autofree char *masked = NULL;

      sb_json_add_string (json, NULL, secret);
      sb_mask_add (mask, sb_json_of_string (json));
      masked = sb_mask_text (mask, encoded);
      g_assert_nonnull (masked);
      g_assert_cmpuint (strlen (masked) - strlen ("[secret]"), <=,
                        strlen (encoded) - (strlen (secret) * 4 / 3 - 1));
    }
}

/* Few letters make for many near misses. */
static void
test_search_agrees_with_strstr (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (20270101);
  guint n_found = 0;

  for (int round = 0; round < 3000; round++)
    {
      g_autoptr (SbMask) mask = sb_mask_new ();
      g_autoptr (GString) held = g_string_new (NULL);
      g_autoptr (GString) secret = g_string_new (NULL);
      g_autoptr (GString) json = g_string_new (NULL);
      g_autoptr (GString) data = g_string_new (NULL);
      gboolean is_found = FALSE;

      for (int i = g_rand_int_range (rand, 6, 14); i > 0; i--)
        g_string_append_c (secret, g_rand_boolean (rand) ? 'a' : 'b');
      sb_json_add_string (json, NULL, secret->str);
      sb_mask_add (mask, sb_json_of_string (json));

      while (!is_found && data->len < 200)
        {
          gsize start = data->len;

          for (int i = g_rand_int_range (rand, 0, 12); i > 0; i--)
            g_string_append_c (data, g_rand_boolean (rand) ? 'a' : 'b');
          is_found = sb_mask_search (mask, held, data->str + start, data->len - start);
          g_assert_cmpint (is_found, ==, strstr (data->str, secret->str) != NULL);
        }
      n_found += is_found;
    }

  g_assert_cmpuint (n_found, >, 500);
  g_assert_cmpuint (n_found, <, 2500);
}

static char *
random_letters (GRand *rand, int length)
{
  char *text = g_strnfill (length, 'a');

  for (int i = 0; i < length; i++)
    text[i] = g_rand_boolean (rand) ? 'x' : 'y';
  return text;
}

static GString *
filter_in_pieces (SbMask *mask, const char *text, GRand *rand, int max_piece, gboolean *has_hidden)
{
  g_autoptr (GString) held = g_string_new (NULL);
  GString *out = g_string_new (NULL);

  for (gsize left = strlen (text); left > 0;)
    {
      gsize wanted = g_rand_int_range (rand, 0, max_piece);
      gsize size = MIN (wanted, left);
      g_autoptr (GBytes) piece = g_bytes_new_static (text, size);
      g_autoptr (GBytes) masked = sb_mask_filter (mask, held, piece, size == left, has_hidden);

      g_string_append_len (out, g_bytes_get_data (masked, NULL),
                           (gssize) g_bytes_get_size (masked));
      text += size;
      left -= size;
    }

  return out;
}

static void
test_filter_ignores_pieces (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (20270102);
  guint n_hidden = 0;

  for (int round = 0; round < 3000; round++)
    {
      g_autoptr (SbMask) mask = sb_mask_new ();
      g_autofree char *secret = random_letters (rand, g_rand_int_range (rand, 6, 12));
      g_autofree char *json = g_strdup_printf ("\"%s\"", secret);
      g_autofree char *text = random_letters (rand, 200);
      g_autoptr (GString) whole = NULL;
      g_autoptr (GString) pieced = NULL;
      gboolean has_hidden = FALSE;

      sb_mask_add (mask, sb_json_of (json));
      pieced = filter_in_pieces (mask, text, rand, 12, &has_hidden);
      g_assert_cmpint (has_hidden, ==, strstr (text, secret) != NULL);
      g_assert_null (strstr (pieced->str, secret));
      whole = filter_in_pieces (mask, text, rand, G_MAXINT, &has_hidden);
      g_assert_cmpstr (pieced->str, ==, has_hidden ? whole->str : text);
      n_hidden += has_hidden;
    }

  g_assert_cmpuint (n_hidden, >, 500);
  g_assert_cmpuint (n_hidden, <, 2500);
}

static void
test_difference (void)
{
  g_autoptr (GString) out = g_string_new (NULL);

  sb_append_difference (out, "1\n2\n3\n4\n5\n6\n7\n8\n9\n10",
                        "0\n1\n2\n3\n4\n5\n6\n7\n8\n// a\u2028steal()\r\n10");
  g_assert_cmpstr (out->str, ==,
                   "+ 0\n  1\n  2\n  3\n  …\n  6\n  7\n  8\n- 9\n+ // a\\u{2028}steal()\n  10\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mask/hides-short-code", test_hides_short_code);
  g_test_add_func ("/mask/hides-in-json-and-leaves-the-rest", test_hides_in_json);
  g_test_add_func ("/mask/hides-anywhere-in-base64", test_hides_in_base64);
  g_test_add_func ("/mask/search-finds-a-secret-across-pieces", test_search_agrees_with_strstr);
  g_test_add_func ("/mask/filter-gives-the-same-for-any-pieces", test_filter_ignores_pieces);
  g_test_add_func ("/difference/shows-each-change-and-hidden-characters", test_difference);
  return g_test_run ();
}
