/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "base/error.h"
#include "base/json-writer.h"

#define SEED 20260101

/* Parses an exact-sized copy, so that ASan sees a read past either end. */
static gboolean
is_valid (const char *text, gsize length)
{
  g_autofree char *copy = g_memdup2 (text, MAX (length, 1));
  SbJson json;

  return sb_json_parse (copy, length, 256, &json, NULL);
}

static void
test_grammar (void)
{
  static const char *const good[] = {
    "0",
    "-0",
    "1.5e+10",
    "1E-2",
    "true",
    " null\r\n",
    "\"\"",
    "[]",
    "{}",
    "[ [ ] , { } ]",
    "{\"a\" : {\"a\":[1]}}",
    "\"\\u0000\\ud800\\/\x7f\"",
    "\"砂\"",
  };
  static const char *const bad[] = {
    "",
    " ",
    "01",
    "1.",
    ".5",
    "+1",
    "-",
    "1e",
    "0x10",
    "NaN",
    "tru",
    "nulll",
    "'a'",
    "\"a",
    "\"\\x\"",
    "\"\\u12\"",
    "\"\t\"",
    "[1,]",
    "[,1]",
    "[1 2]",
    "[}",
    "{]",
    "{\"a\"}",
    "{\"a\":}",
    "{a:1}",
    "{\"a\":1,}",
    "{1:1}",
    "[]]",
    "1 1",
    "/**/1",
    "\"\xff\"",
    "\"\xed\xa0\x80\"",
    "\"\xc0\xaf\"",
    "\xef\xbb\xbf{}",
    "\f1",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (good); i++)
    if (!is_valid (good[i], strlen (good[i])))
      g_test_fail_printf ("Refused %s", good[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    if (is_valid (bad[i], strlen (bad[i])))
      g_test_fail_printf ("Accepted %s", bad[i]);

  g_assert_false (is_valid ("\"\0\xff\"", 4));
  g_assert_false (is_valid ("1\0", 2));
}

static void
test_depth (void)
{
  g_autofree char *open = g_strnfill (1000000, '[');
  g_autofree char *close = g_strnfill (1000000, ']');
  g_autofree char *text = g_strconcat (open, close, NULL);
  g_autoptr (GError) error = NULL;
  SbJson json;

  g_assert_true (sb_json_parse (text, strlen (text), 1000000, &json, NULL));
  g_assert_false (sb_json_exceeds_depth (json, 1000000));
  g_assert_true (sb_json_exceeds_depth (json, 999999));
  g_assert_false (sb_json_parse (text, strlen (text), 999999, &json, &error));
  g_assert_error (error, SB_ERROR, SB_ERROR_TOO_LARGE);
  g_assert_false (sb_json_exceeds_depth (sb_json_of ("[\"[[\"]"), 1));
}

static void
test_members (void)
{
  SbJson object = sb_json_of (
      "{\"name\":1, \"n\\u0061me\" : \"a\\u0000b\",\"name\\u0000\":3,\"}\\\\\":[\"]\"]}");
  g_autofree char *name = sb_json_get_string (object, "name");

  g_assert_cmpstr (name, ==, "a\uFFFDb");
  g_assert_true (sb_json_contains (sb_json_get (object, "}\\"), "]"));
  g_assert_cmpuint (sb_json_count (object), ==, 4);
  g_assert_null (sb_json_get (object, "nam").text);
  g_assert_null (sb_json_get (sb_json_of ("[\"name\",1]"), "name").text);
  g_assert_cmpint (sb_json_to_int (sb_json_of ("1e999"), 0), ==, 9007199254740991);
}

static GString *
random_text (GRand *rand)
{
  static const gunichar awkward[] = { 0,   '"', '\\', '\n',   0x1f,   '[',    '}',
                                      ',', 'u', 0x7f, 0x7802, 0xFFFF, 0x1F600 };
  GString *text = g_string_new (NULL);

  for (int i = g_rand_int_range (rand, 0, 12); i > 0; i--)
    g_string_append_unichar (text, awkward[g_rand_int_range (rand, 0, G_N_ELEMENTS (awkward))]);

  return text;
}

static void
test_strings_round_trip (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (int round = 0; round < 5000; round++)
    {
      g_autoptr (GString) text = random_text (rand);
      g_autoptr (GString) out = g_string_new (NULL);
      g_autoptr (GString) decoded = g_string_new (NULL);
      gsize cut = g_rand_int_range (rand, 0, 14);
      g_autofree char *head = NULL;
      g_autofree char *tail = NULL;
      SbJson json;

      sb_json_add_text (out, NULL, text->str, text->len);
      g_assert_true (sb_json_parse (out->str, out->len, 1, &json, NULL));

      head = sb_json_string_slice (json, 0, cut);
      tail = sb_json_string_slice (json, cut, G_MAXSIZE);
      g_assert_cmpuint (sb_json_string_length (sb_json_of (head)), ==,
                        MIN (cut, sb_json_string_length (json)));
      sb_json_decode (sb_json_of (head), decoded);
      sb_json_decode (sb_json_of (tail), decoded);
      g_assert_cmpmem (decoded->str, decoded->len, text->str, text->len);
    }
}

static void
write_random_value (GRand *rand, GString *out, const char *key, int depth)
{
  int kind = g_rand_int_range (rand, 0, depth > 0 ? 5 : 3);
  g_autoptr (GString) text = random_text (rand);

  if (kind == 0)
    sb_json_add_int (out, key, (gint32) g_rand_int (rand));
  else if (kind == 1)
    sb_json_add_boolean (out, key, g_rand_boolean (rand));
  else if (kind == 2)
    sb_json_add_text (out, key, text->str, text->len);
  else
    {
      sb_json_open (out, key, kind == 3 ? '[' : '{');
      for (int i = g_rand_int_range (rand, 0, 4); i > 0; i--)
        write_random_value (rand, out, kind == 3 ? NULL : text->str, depth - 1);
      sb_json_close (out, kind == 3 ? ']' : '}');
    }
}

/* Every span that a reader hands out must itself be one valid value. */
static void
walk (SbJson json)
{
  g_autofree char *string = sb_json_to_string (json);
  SbJson key, value;

  g_assert_true (is_valid (json.text, json.length));
  g_assert_true (string == NULL || g_utf8_validate (string, -1, NULL));
  for (SbJsonIter iter = sb_json_iter (json); sb_json_next (&iter, &key, &value);)
    {
      if (key.text != NULL)
        walk (key);
      walk (value);
    }
}

static void
test_damaged_documents (void)
{
  static const char bytes[] = "\"\\[]{},: u0d8e-\xff";
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  guint n_accepted = 0;

  for (int round = 0; round < 20000; round++)
    {
      g_autoptr (GString) out = g_string_new (NULL);
      g_autofree char *copy = NULL;
      SbJson json;

      write_random_value (rand, out, NULL, 4);
      walk (sb_json_of_string (out));

      out->str[g_rand_int_range (rand, 0, (gint32) out->len)] =
          bytes[g_rand_int_range (rand, 0, sizeof bytes)];
      copy = g_memdup2 (out->str, out->len);
      if (sb_json_parse (copy, out->len, 256, &json, NULL))
        {
          walk (json);
          n_accepted++;
        }
    }

  g_assert_cmpuint (n_accepted, >, 1000);
  g_assert_cmpuint (n_accepted, <, 19000);
}

/* Strings of brackets, quotes and backslashes, across every place in the reader's blocks. */
static void
test_finds_ends_of_containers (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);

  for (int round = 0; round < 2000; round++)
    {
      g_autoptr (GString) inner = sb_json_new ('[');
      g_autofree char *outer = NULL;
      char text[150];
      SbJson found;

      for (int i = 0; i < round % 7; i++)
        {
          gsize length = g_rand_int_range (rand, 0, sizeof text);

          for (gsize j = 0; j < length; j++)
            text[j] = "\\\\\"[]{}x"[g_rand_int_range (rand, 0, 8)];
          sb_json_open (inner, NULL, '{');
          sb_json_add_text (inner, "é", text, length);
          sb_json_close (inner, '}');
        }

      outer = g_strdup_printf ("{\"a\":%s,\"b\":[[]]}", sb_json_finish (inner).text);
      found = sb_json_get (sb_json_of (outer), "a");
      g_assert_cmpmem (found.text, found.length, inner->str, inner->len);
      g_assert_true (sb_json_exceeds_depth (sb_json_of (outer), 2));
      g_assert_false (sb_json_exceeds_depth (sb_json_of (outer), 3));
    }
}

static void
test_writer_repairs_utf8 (void)
{
  g_autofree char *object = sb_json_object ("a", "x\xff\xe7y", "absent", NULL, NULL);

  g_assert_cmpstr (object, ==, "{\"a\":\"x\uFFFD\uFFFDy\"}");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json/parse/is-strict", test_grammar);
  g_test_add_func ("/json/parse/limits-depth-without-recursing", test_depth);
  g_test_add_func ("/json/read/finds-members-as-javascript-does", test_members);
  g_test_add_func ("/json/read/finds-ends-of-containers", test_finds_ends_of_containers);
  g_test_add_func ("/json/read/survives-damaged-documents", test_damaged_documents);
  g_test_add_func ("/json/write/strings-round-trip-in-slices", test_strings_round_trip);
  g_test_add_func ("/json/write/repairs-utf8", test_writer_repairs_utf8);
  return g_test_run ();
}
