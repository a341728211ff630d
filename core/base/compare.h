/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>
#include <string.h>

/* For a GTree whose keys are strings. */
static inline int
sb_compare_strings (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

/* For sorting a GPtrArray of strings. */
static inline int
sb_compare_string_items (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}
