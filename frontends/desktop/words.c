/* SPDX-License-Identifier: MIT */

#include "desktop/words.h"

char *
sb_word_time (SbJson time)
{
  g_autofree char *text = sb_json_to_string (time);
  g_autoptr (GDateTime) given = text != NULL ? g_date_time_new_from_iso8601 (text, NULL) : NULL;
  g_autoptr (GDateTime) local = given != NULL ? g_date_time_to_local (given) : NULL;
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();

  if (local == NULL)
    return g_strdup ("");
  if (g_date_time_get_year (local) == g_date_time_get_year (now) &&
      g_date_time_get_day_of_year (local) == g_date_time_get_day_of_year (now))
    return g_date_time_format (local, _ ("Today %H:%M"));
  return g_date_time_format (local, _ ("%a %-d %b %Y, %H:%M"));
}
