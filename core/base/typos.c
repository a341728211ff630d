/* SPDX-License-Identifier: MIT */

#include "base/typos.h"

#include <stdlib.h>
#include <string.h>

/* Up to this length, a changed letter tends to make another word: name, game. */
#define SHORT_WORD 4

/* A longer text is no attempt at a name. */
#define MAX_NAME_BYTES 256

/* Drops what differs between naming styles. */
static char *
fold (const char *word)
{
  GString *folded = g_string_new (NULL);

  for (; *word != '\0'; word++)
    if (strchr ("_- ", *word) == NULL)
      g_string_append_c (folded, g_ascii_tolower (*word));

  return g_string_free (folded, FALSE);
}

static gboolean
is_within_edits (const char *a, const char *b, int edits)
{
  while (*a != '\0' && *a == *b)
    {
      a++;
      b++;
    }

  if (*a == '\0' || *b == '\0')
    return strlen (a) + strlen (b) <= (gsize) edits;

  return edits > 0 &&
         (is_within_edits (a + 1, b + 1, edits - 1) || is_within_edits (a + 1, b, edits - 1) ||
          is_within_edits (a, b + 1, edits - 1));
}

static int
compare_letters (const void *a, const void *b)
{
  return *(const char *) a - *(const char *) b;
}

gboolean
sb_is_near_miss (const char *written, const char *known)
{
  g_autofree char *a = fold (written);
  g_autofree char *b = fold (known);

  if (is_within_edits (a, b, strlen (b) > SHORT_WORD ? 2 : 0))
    return TRUE;

  /* Swapped letters, and swapped words: allowedDomains. */
  qsort (a, strlen (a), 1, compare_letters);
  qsort (b, strlen (b), 1, compare_letters);
  return g_str_equal (a, b);
}

/* Lower is nearer. A suggestion may be bolder than sb_is_near_miss(), since it refuses nothing. */
static int
measure_distance (const char *written, const char *known)
{
  g_autofree char *a = fold (written);
  g_autofree char *b = fold (known);

  if (g_str_equal (a, b))
    return 0;
  if (strlen (a) > 1 && is_within_edits (a, b, 1))
    return 1;
  if (sb_is_near_miss (written, known))
    return strlen (a) == strlen (b) ? 2 : 3;

  return strlen (a) >= SHORT_WORD && g_str_has_prefix (b, a) ? 4 : G_MAXINT;
}

const char *
sb_find_nearest (const char *written, const char *const *known)
{
  const char *nearest = NULL;
  int least = G_MAXINT;

  for (; *known != NULL && strlen (written) <= MAX_NAME_BYTES; known++)
    {
      int distance = measure_distance (written, *known);

      if (distance < least)
        {
          least = distance;
          nearest = *known;
        }
    }

  return nearest;
}

char *
sb_suggest (const char *written, const char *const *known)
{
  const char *nearest = sb_find_nearest (written, known);

  return nearest != NULL ? g_strdup_printf (" Did you mean %s?", nearest) : g_strdup ("");
}
