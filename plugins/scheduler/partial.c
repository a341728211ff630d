/* SPDX-License-Identifier: MIT */

#include "scheduler/partial.h"

#include <string.h>

#define TAG_LENGTH 8

static const char *const endings[] = { ".crdownload", ".download", ".filepart", ".opdownload",
                                       ".part",       ".partial",  ".tmp",      ".!qb" };

static const char *
find_ending (const char *name)
{
  const char *dot = strrchr (name, '.');

  for (gsize i = 0; dot != NULL && i < G_N_ELEMENTS (endings); i++)
    if (g_ascii_strcasecmp (dot, endings[i]) == 0)
      return dot;

  return NULL;
}

gboolean
sb_is_passed_over (const char *name)
{
  return *name == '.' || g_str_has_prefix (name, "~$") || g_str_has_suffix (name, "~") ||
         find_ending (name) != NULL;
}

char *
sb_get_final_name (const char *name, gboolean is_tagged)
{
  const char *ending = find_ending (name);
  const char *tag = strchr (name, '.');
  GString *final;

  if (ending == NULL || (is_tagged && (tag == ending || strcspn (tag + 1, ".") != TAG_LENGTH)))
    return NULL;

  final = g_string_new_len (name, ending - name);
  if (is_tagged)
    g_string_erase (final, tag - name, 1 + TAG_LENGTH);
  return g_string_free (final, FALSE);
}
