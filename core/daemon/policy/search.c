/* SPDX-License-Identifier: MIT */

#include "daemon/policy/search.h"

#include <string.h>

#define PART_IN_DESCRIPTION 1
#define WORD_IN_DESCRIPTION 2
#define PART_IN_NAME 4
#define WORD_IN_NAME 8
#define WHOLE_NAME 16

#define MIN_STEM_BYTES 3

static char *
fold (const char *text)
{
  g_autofree char *normal =
      g_utf8_normalize (text != NULL ? text : "", -1, G_NORMALIZE_ALL_COMPOSE);

  return g_utf8_casefold (normal, -1);
}

GStrv
sb_search_split (const char *query)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *folded = fold (query);
  g_auto (GStrv) parts = g_strsplit (folded, " ", -1);

  for (char **part = parts; *part != NULL; part++)
    if (**part != '\0')
      g_strv_builder_add (words, *part);

  return g_strv_builder_end (words);
}

static gboolean
ends_word (const char *at)
{
  return !g_ascii_isalnum (at[*at == 's' ? 1 : 0]);
}

static guint
score_in (const char *text, const char *stem, guint for_part, guint for_word)
{
  guint score = 0;

  for (const char *at = text; score < for_word && (at = strstr (at, stem)) != NULL; at++)
    score = (at == text || !g_ascii_isalnum (at[-1])) && ends_word (at + strlen (stem)) ? for_word
                                                                                        : for_part;
  return score;
}

/* "issues" finds create_issue too. */
static guint
score_word (const char *word, const char *name, const char *description)
{
  const char *slash = strchr (name, '/');
  gsize length = strlen (word);
  g_autofree char *stem =
      g_strndup (word, length - (length > MIN_STEM_BYTES && word[length - 1] == 's'));

  if (g_str_equal (word, name) || (slash != NULL && g_str_equal (word, slash + 1)))
    return WHOLE_NAME;

  return score_in (name, stem, PART_IN_NAME, WORD_IN_NAME) +
         score_in (description, stem, PART_IN_DESCRIPTION, WORD_IN_DESCRIPTION);
}

SbMatch
sb_search_match (GStrv words, const char *name, const char *description)
{
  g_autofree char *folded_name = fold (name);
  g_autofree char *folded_description = fold (description);
  SbMatch match = { 0 };

  for (; *words != NULL; words++)
    {
      guint score = score_word (*words, folded_name, folded_description);

      match.n_missed += score == 0;
      match.score += score;
    }

  return match;
}
