/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "base/hosts.h"

static void
test_normalize (void)
{
  static const char *const cases[][2] = {
    { "A.Test.", "a.test" },
    { "*.A.test:08443", "*.a.test:8443" },
    { "BÜCHER。test", "xn--bcher-kva.test" },
    { "faß.test", "xn--fa-hia.test" },
    { "127.1:80", "127.0.0.1:80" },
    { "0x7f000001", "127.0.0.1" },
    { "[::FFFF:127.0.0.1]", "127.0.0.1" },
    { "0:0::1", "[::1]" },
    { "[::1]:8080", "[::1]:8080" },
    { "*", "*" },
    { "", NULL },
    { ".", NULL },
    { "a..test", NULL },
    { "*.", NULL },
    { "**.a.test", NULL },
    { "a.*.test", NULL },
    { "*.127.0.0.1", NULL },
    { "a.test:0", NULL },
    { "a.test:65536", NULL },
    { "a.test:", NULL },
    { "a.test/", NULL },
    { "a b.test", NULL },
    { "user@a.test", NULL },
    { "[a.test]", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *pattern = sb_host_pattern_normalize (cases[i][0], &error);

      g_assert_cmpstr (pattern, ==, cases[i][1]);
      g_assert_true ((pattern == NULL) == (error != NULL));
    }
}

static void
test_suggests (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (sb_host_pattern_normalize ("https://me@A.test:8443/login?next=/", &error));
  g_assert_true (g_str_has_suffix (error->message, ": \"a.test:8443\""));
}

static const char *const patterns[] = {
  "*",        "a.test",     "a.test:80",  "a.test:443", "a.test:8", "x.a.test",
  "*.a.test", "*.a.test:8", "*.x.a.test", "*.test",     "xa.test",
};
static const char *const hosts[] = { "a.test",  "x.a.test", "y.a.test", "y.x.a.test",
                                     "xa.test", "b.test",   "other" };
static const guint16 ports[] = { 80, 443, 8, 9 };

static gboolean
allows_all_of (const char *const *list, const char *pattern)
{
  for (gsize h = 0; h < G_N_ELEMENTS (hosts); h++)
    for (gsize p = 0; p < G_N_ELEMENTS (ports); p++)
      if (sb_host_patterns_match ((const char *const[]){ pattern, NULL }, SB_PORTS_WEB, hosts[h],
                                  ports[p]) &&
          !sb_host_patterns_match (list, SB_PORTS_WEB, hosts[h], ports[p]))
        return FALSE;

  return TRUE;
}

static void
test_cover_agrees_with_match (void)
{
  for (gsize a = 0; a < G_N_ELEMENTS (patterns); a++)
    for (gsize b = 0; b < G_N_ELEMENTS (patterns); b++)
      for (gsize c = 0; c < G_N_ELEMENTS (patterns); c++)
        {
          const char *const list[] = { patterns[a], patterns[b], NULL };

          g_assert_cmpint (sb_host_patterns_cover (list, patterns[c]), ==,
                           allows_all_of (list, patterns[c]));
        }
}

static void
test_normalizing_is_stable (void)
{
  static const char *const pieces[] = { "a", "B",  "1", "0x", ".", ":", "::", "[",   "]",
                                        "*", "*.", "ü", "ß",  "-", "/", "80", "\xff" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (20260101);
  guint n_valid = 0;

  for (int round = 0; round < 20000; round++)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      g_autofree char *once = NULL;
      g_autofree char *twice = NULL;

      for (int i = g_rand_int_range (rand, 0, 6); i > 0; i--)
        g_string_append (text, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);

      once = sb_host_pattern_normalize (text->str, NULL);
      twice = once != NULL ? sb_host_pattern_normalize (once, NULL) : NULL;
      g_assert_cmpstr (once, ==, twice);
      n_valid += once != NULL;
    }

  g_assert_cmpuint (n_valid, >, 1000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/hosts/normalize/gives-one-spelling", test_normalize);
  g_test_add_func ("/hosts/normalize/suggests-the-host-of-a-url", test_suggests);
  g_test_add_func ("/hosts/normalize/is-stable", test_normalizing_is_stable);
  g_test_add_func ("/hosts/cover/agrees-with-match", test_cover_agrees_with_match);
  return g_test_run ();
}
