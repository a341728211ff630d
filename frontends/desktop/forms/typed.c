/* SPDX-License-Identifier: MIT */

#include "desktop/forms/typed.h"

#include <math.h>

/* Returns the groups of @pattern, of which one that did not match is empty, or NULL. */
static GStrv
match (const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  g_autofree char *plain = g_utf8_normalize (text, -1, G_NORMALIZE_NFKC);
  g_autoptr (GStrvBuilder) groups = g_strv_builder_new ();
  g_autoptr (GMatchInfo) info = NULL;

  if (!g_regex_match (regex, g_strstrip (plain), 0, &info))
    return NULL;

  for (int i = 1; i <= g_regex_get_capture_count (regex); i++)
    {
      g_autofree char *group = g_match_info_fetch (info, i);

      g_strv_builder_add (groups, group != NULL ? group : "");
    }
  return g_strv_builder_end (groups);
}

static guint
to_number (const char *digits)
{
  return (guint) g_ascii_strtoull (digits, NULL, 10);
}

/* The digits are kept as they are, since a double would round a long number. A comma is refused:
 * 1,500 is another number in another country. */
char *
sb_read_number (const char *text)
{
  g_auto (GStrv) parts =
      match ("^(?:\\+|(-))?(?=\\.?[0-9])0*([0-9]*)(?:(\\.[0-9]+)|\\.)?(e[-+]?[0-9]+)?$", text);
  g_autofree char *json = parts != NULL ? g_strconcat (parts[0], *parts[1] != '\0' ? parts[1] : "0",
                                                       parts[2], parts[3], NULL)
                                        : NULL;

  return json != NULL && isfinite (g_ascii_strtod (json, NULL)) ? g_steal_pointer (&json) : NULL;
}

gboolean
sb_read_clock (const char *text, guint *hour, guint *minute)
{
  g_auto (GStrv) parts = match ("^([0-9]{1,2})(?:[:.]?([0-5][0-9]))? *(?:([ap])m)?$", text);

  if (parts == NULL)
    return FALSE;

  *hour = to_number (parts[0]);
  *minute = to_number (parts[1]);
  if (*parts[2] == '\0')
    return *hour < 24;
  if (*hour == 0 || *hour > 12)
    return FALSE;

  *hour = *hour % 12 + (g_ascii_tolower (*parts[2]) == 'p' ? 12 : 0);
  return TRUE;
}

/* Only with the year first, so that the day and the month cannot be mixed up. */
#define DATE "^([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})"

static GDateTime *
new_local (GStrv date, guint hour, guint minute)
{
  return g_date_time_new_local ((int) to_number (date[0]), (int) to_number (date[1]),
                                (int) to_number (date[2]), (int) hour, (int) minute, 0);
}

char *
sb_read_date (const char *text)
{
  g_auto (GStrv) parts = match (DATE "$", text);
  g_autoptr (GDateTime) noon = parts != NULL ? new_local (parts, 12, 0) : NULL;

  return noon != NULL ? g_date_time_format (noon, "\"%F\"") : NULL;
}

char *
sb_read_moment (const char *text)
{
  g_auto (GStrv) parts = match (DATE "[ T]+(.+)$", text);
  g_autoptr (GTimeZone) local = g_time_zone_new_local ();
  g_autoptr (GDateTime) moment = NULL;
  guint hour, minute;

  if (parts == NULL)
    return NULL;

  moment = sb_read_clock (parts[3], &hour, &minute) ? new_local (parts, hour, minute)
                                                    : g_date_time_new_from_iso8601 (text, local);
  if (moment == NULL)
    return NULL;

  return g_date_time_format (moment, g_date_time_get_microsecond (moment) > 0 ? "\"%FT%T.%f%:z\""
                                                                              : "\"%FT%T%:z\"");
}
