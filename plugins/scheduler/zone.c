/* SPDX-License-Identifier: MIT */

#include "scheduler/zone.h"

#include <fcntl.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"

#define MAGIC "TZif"

/* GLib also takes paths, offsets and rules, and would read the typing error "CET1" as a rule.
 * The files that are not places, such as "localtime", start in lower case. */
static gboolean
is_in_database (const char *name)
{
  const char *folder = g_getenv ("TZDIR");
  g_autofree char *path =
      g_build_filename (folder != NULL ? folder : "/usr/share/zoneinfo", name, NULL);
  g_autofd int fd = -1;
  char start[sizeof MAGIC] = "";

  if (!g_ascii_isupper (name[0]) ||
      name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/_+-")] != '\0')
    return FALSE;

  fd = open (path, O_RDONLY | O_CLOEXEC);
  return fd >= 0 && read (fd, start, strlen (MAGIC)) > 0 && g_str_equal (start, MAGIC);
}

static GTimeZone *
load (const char *name)
{
  if (g_str_equal (name, "UTC"))
    return g_time_zone_new_utc ();

  return is_in_database (name) ? g_time_zone_new_identifier (name) : NULL;
}

/* Returns NULL if it has no name. */
static GTimeZone *
load_system_zone (void)
{
  const char *variable = g_getenv ("TZ");
  g_autoptr (GTimeZone) zone = NULL;

  if (variable != NULL && *variable == ':')
    variable++;
  if (variable != NULL && *variable != '/')
    return load (*variable != '\0' ? variable : "UTC");
  if (!g_file_test ("/etc/localtime", G_FILE_TEST_EXISTS))
    return load ("UTC");

  zone = g_time_zone_new_identifier (NULL);
  return zone != NULL ? load (g_time_zone_get_identifier (zone)) : NULL;
}

GTimeZone *
sb_zone_find (const char *name, GError **error)
{
  GTimeZone *zone = name != NULL ? load (name) : load_system_zone ();
  g_autofree char *shown = name != NULL ? sb_excerpt (name) : NULL;

  if (zone == NULL && name == NULL)
    sb_fail_for (error, SB_REASON ("zone-unnamed"), SB_ERROR_INVALID_ARGUMENTS,
                 "The system's time zone has no name. Give a timezone, such as \"Europe/Paris\".");
  else if (zone == NULL)
    sb_fail_for (error, SB_REASON ("zone-unknown", shown), SB_ERROR_INVALID_ARGUMENTS,
                 "The timezone \"%s\" is unknown. Give a name from the tz database, such as "
                 "\"Europe/Paris\" or \"UTC\".",
                 shown);

  return zone;
}

gboolean
sb_zone_parse_time (GTimeZone *zone, const char *text, gint64 *time, GError **error)
{
  g_autofree char *upper = g_ascii_strup (text, -1);
  g_autofree char *whole = g_strconcat (upper, strchr (text, ':') ? "" : "T00:00:00", NULL);
  g_autoptr (GDateTime) parsed = g_date_time_new_from_iso8601 (whole, zone);
  g_autofree char *shown = sb_excerpt (text);

  if (parsed == NULL || g_date_time_get_year (parsed) < 1970)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "\"%s\" is not a time since 1970, such as 2030-01-31T09:00:00Z.", shown);

  *time = g_date_time_to_unix (parsed);
  return TRUE;
}

void
sb_zone_add_time (GTimeZone *zone, GString *out, const char *key, gint64 time)
{
  g_autoptr (GDateTime) utc = g_date_time_new_from_unix_utc (time);
  g_autoptr (GDateTime) local = utc != NULL ? g_date_time_to_timezone (utc, zone) : NULL;
  g_autofree char *text = local != NULL ? g_date_time_format (local, "%FT%T%:z") : NULL;

  sb_json_add_string (out, key, text);
}
