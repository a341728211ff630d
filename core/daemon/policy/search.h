/* SPDX-License-Identifier: MIT */

/* How well a tool answers a query. */

#pragma once

#include <glib.h>

/* The words of @query, in the form that sb_search_match() needs. */
GStrv sb_search_split (const char *query);

typedef struct
{
  guint n_missed; /* of the words */
  guint score;    /* a word counts more in the name than in the description, and more if whole */
} SbMatch;

/* @description may be NULL. */
SbMatch sb_search_match (GStrv words, const char *name, const char *description);
