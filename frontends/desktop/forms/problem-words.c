/* SPDX-License-Identifier: MIT */

#include "desktop/forms/problem-words.h"

#include <glib/gi18n.h>

static const char *
word_type (SbJson types)
{
  static const char *const words[][2] = {
    { "number", N_ ("Enter a number, such as 1500 or 2.5.") },
    { "integer", N_ ("Enter a whole number.") },
    { "array", N_ ("Enter a list, such as [\"a\", \"b\"].") },
    { "object", N_ ("Enter names and values, such as {\"name\": 1}.") },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (sb_json_equals (types, words[i][0]) || sb_json_contains (types, words[i][0]))
      return _ (words[i][1]);
  return NULL;
}

static char *
word_bound (SbJson keyword, const char *bound)
{
  if (sb_json_equals (keyword, "minimum"))
    return g_strdup_printf (_ ("Too small. Enter %s or more."), bound);
  if (sb_json_equals (keyword, "maximum"))
    return g_strdup_printf (_ ("Too large. Enter %s or less."), bound);
  if (sb_json_equals (keyword, "exclusiveMinimum"))
    return g_strdup_printf (_ ("Too small. Enter more than %s."), bound);
  if (sb_json_equals (keyword, "exclusiveMaximum"))
    return g_strdup_printf (_ ("Too large. Enter less than %s."), bound);
  if (sb_json_equals (keyword, "multipleOf"))
    return g_strdup_printf (_ ("Enter a multiple of %s."), bound);
  return NULL;
}

static char *
word_count (SbJson keyword, gulong n)
{
  if (sb_json_equals (keyword, "minLength"))
    return g_strdup_printf (ngettext ("Too short. Enter at least %lu character.",
                                      "Too short. Enter at least %lu characters.", n),
                            n);
  if (sb_json_equals (keyword, "maxLength"))
    return g_strdup_printf (ngettext ("Too long. Enter at most %lu character.",
                                      "Too long. Enter at most %lu characters.", n),
                            n);
  if (sb_json_equals (keyword, "minItems"))
    return g_strdup_printf (ngettext ("Enter at least %lu value.", "Enter at least %lu values.", n),
                            n);
  if (sb_json_equals (keyword, "maxItems"))
    return g_strdup_printf (ngettext ("Enter at most %lu value.", "Enter at most %lu values.", n),
                            n);
  return NULL;
}

char *
sb_word_problem (SbJson problem)
{
  static const char *const words[][2] = {
    { "required", N_ ("This is required.") },
    { "pattern", N_ ("This is not in the format that the tool expects.") },
    { "enum", N_ ("This is not one of the choices.") },
    { "uniqueItems", N_ ("Enter each value only once.") },
  };
  SbJson keyword = sb_json_get (problem, "keyword"), expected = sb_json_get (problem, "expected");
  g_autofree char *bound = sb_json_dup (expected);
  char *text = bound != NULL ? word_bound (keyword, bound) : NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (sb_json_equals (keyword, words[i][0]))
      return g_strdup (_ (words[i][1]));
  if (sb_json_equals (keyword, "type"))
    return g_strdup (word_type (expected));

  return text != NULL ? text : word_count (keyword, (gulong) sb_json_to_int (expected, 0));
}
