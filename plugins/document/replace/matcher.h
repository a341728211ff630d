/* SPDX-License-Identifier: MIT */

/* Finds any number of words in a text, in one pass. */

#pragma once

#include <glib.h>

typedef struct SbMatcher SbMatcher;

typedef struct
{
  gsize start, end;
  gpointer word; /* as it was added */
} SbMatch;

SbMatcher *sb_matcher_new (void);
void sb_matcher_free (SbMatcher *matcher);

/* All words are added before the first search. @text is not empty. */
void sb_matcher_add (SbMatcher *matcher, const char *text, gpointer word);

/* Returns: the SbMatches, from the left and without overlap. Of the words that start at one place,
 * the longest that @accept takes wins. @accept may be NULL. */
typedef gboolean SbWordFilter (gconstpointer word, gconstpointer user_data);
GArray *sb_matcher_find (SbMatcher *matcher, const char *text, SbWordFilter *accept,
                         gconstpointer user_data);
