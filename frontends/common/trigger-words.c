/* SPDX-License-Identifier: MIT */

#include "common/trigger-words.h"

#include <glib/gi18n.h>
#include <string.h>

#define DAY_S (G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND)
#define SHORTEST_MONTH_DAYS 28

const SbFileKind sb_file_kinds[] = {
  { NULL, N_ ("Any file"), N_ ("When a file arrives in %s") },
  { "*.pdf", N_ ("PDFs"), N_ ("When a PDF arrives in %s") },
  { "*.{jpg,jpeg,png,gif,webp,heic,tif,tiff}", N_ ("Pictures"),
    N_ ("When a picture arrives in %s") },
  { "*.{docx,doc,odt,rtf,txt,md}", N_ ("Text documents"),
    N_ ("When a text document arrives in %s") },
  { "*.{xlsx,xls,ods,csv}", N_ ("Spreadsheets"), N_ ("When a spreadsheet arrives in %s") },
  { "*.{mp3,m4a,wav,flac,ogg,opus}", N_ ("Audio files"), N_ ("When an audio file arrives in %s") },
  { "*.{mp4,mov,mkv,webm,avi}", N_ ("Videos"), N_ ("When a video arrives in %s") },
  { NULL },
};

static const char *const days[][2] = {
  { N_ ("Sunday"), N_ ("Sun") },    { N_ ("Monday"), N_ ("Mon") },   { N_ ("Tuesday"), N_ ("Tue") },
  { N_ ("Wednesday"), N_ ("Wed") }, { N_ ("Thursday"), N_ ("Thu") }, { N_ ("Friday"), N_ ("Fri") },
  { N_ ("Saturday"), N_ ("Sat") },
};

const SbFileKind *
sb_file_kind_find (const char *pattern)
{
  for (const SbFileKind *kind = sb_file_kinds; kind->name != NULL; kind++)
    if (g_strcmp0 (kind->pattern, pattern) == 0)
      return kind;
  return NULL;
}

const char *
sb_word_weekday (guint day)
{
  return _ (days[day][0]);
}

const char *
sb_word_weekday_briefly (guint day)
{
  return _ (days[day][1]);
}

static char *
list_weekdays (guint weekdays)
{
  GString *text = g_string_new (NULL);

  for (guint day = 1; day <= 7; day++)
    if (weekdays == 1U << day % 7)
      g_string_append (text, sb_word_weekday (day % 7));
    else if (weekdays >> day % 7 & 1)
      g_string_append_printf (text, "%s%s", text->len > 0 ? C_ ("between days", ", ") : "",
                              sb_word_weekday_briefly (day % 7));
  return g_string_free (text, FALSE);
}

static char *
word_days (guint weekdays, const char *time)
{
  g_autofree char *names = list_weekdays (weekdays);

  if (weekdays == SB_EVERY_DAY)
    return g_strdup_printf (_ ("Every day at %s"), time);
  if (weekdays == SB_WEEKDAYS)
    return g_strdup_printf (_ ("Weekdays at %s"), time);
  if (weekdays == SB_WEEKENDS)
    return g_strdup_printf (_ ("Weekends at %s"), time);

  /* Translators: one or more days of the week, and a time. */
  return g_strdup_printf (_ ("Every %s at %s"), names, time);
}

static char *
word_monthly (guint day, const char *time)
{
  guint digit = day / 10 == 1 ? 0 : day % 10;
  g_autofree char *date = g_strdup_printf (digit == 1   ? C_ ("day of the month", "%ust")
                                           : digit == 2 ? C_ ("day of the month", "%und")
                                           : digit == 3 ? C_ ("day of the month", "%urd")
                                                        : C_ ("day of the month", "%uth"),
                                           day);

  return g_strdup_printf (day <= SHORTEST_MONTH_DAYS
                              ? _ ("On the %s of each month at %s")
                              : _ ("On the %s of each month that has one, at %s"),
                          date, time);
}

static char *
word_hours (guint step, guint minute)
{
  if (step == 1)
    return minute == 0 ? g_strdup (_ ("Every hour"))
                       : g_strdup_printf (_ ("Every hour, at %u past"), minute);

  return minute == 0 ? g_strdup_printf (ngettext ("Every %u hour", "Every %u hours", step), step)
                     : g_strdup_printf (ngettext ("Every %u hour, at %u past",
                                                  "Every %u hours, at %u past", step),
                                        step, minute);
}

char *
sb_word_timing (const SbTiming *timing)
{
  g_autofree char *time = g_strdup_printf ("%u:%02u", timing->hour, timing->minute);

  if (timing->kind == SB_TIMING_DAYS)
    return word_days (timing->weekdays, time);
  if (timing->kind == SB_TIMING_MONTHLY)
    return word_monthly (timing->day, time);
  if (timing->kind == SB_TIMING_HOURS)
    return word_hours (timing->step, timing->minute);

  return timing->step == 1
             ? g_strdup (_ ("Every minute"))
             : g_strdup_printf (ngettext ("Every %u minute", "Every %u minutes", timing->step),
                                timing->step);
}

char *
sb_word_folder (const char *path)
{
  return g_str_has_prefix (path, "/Shared/")
             ? g_strdup_printf (_ ("%s (shared)"), path + strlen ("/Shared/"))
             : g_strdup (path + (*path == '/'));
}

static char *
word_watch (SbJson watch)
{
  g_autofree char *path = sb_json_get_string (watch, "path");
  g_autofree char *pattern = sb_json_get_string (watch, "pattern");
  g_autofree char *folder = sb_word_folder (path);
  const SbFileKind *kind = sb_file_kind_find (pattern);
  GString *text;

  if (kind == NULL)
    return g_strdup_printf (_ ("When a file like %s arrives in %s"), pattern, folder);

  text = g_string_new (_ (kind->arrival));
  g_string_replace (text, "%s", folder, 1);
  return g_string_free (text, FALSE);
}

static gint32
get_offset (GTimeZone *zone, gint64 time)
{
  return g_time_zone_get_offset (zone,
                                 g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, time));
}

/* One zone has many names, and the system's may have none. So this compares the year ahead. */
static gboolean
keeps_local_time (const char *name)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier (name);
  g_autoptr (GTimeZone) local = g_time_zone_new_local ();
  gint64 now = g_get_real_time () / G_USEC_PER_SEC;

  for (gint64 time = now; zone != NULL && time < now + 366 * DAY_S; time += DAY_S)
    if (get_offset (zone, time) != get_offset (local, time))
      return FALSE;
  return zone != NULL;
}

char *
sb_word_trigger (SbJson schedule)
{
  g_autofree char *expression = sb_json_get_string (schedule, "cron");
  g_autofree char *zone = sb_json_get_string (schedule, "timezone");
  g_autofree char *words = NULL;
  SbTiming timing;

  if (expression == NULL)
    return word_watch (sb_json_get (schedule, "watch"));

  words = sb_timing_read (expression, &timing) ? sb_word_timing (&timing) : g_strdup (expression);
  return keeps_local_time (zone) ? g_steal_pointer (&words)
                                 : g_strdup_printf ("%s (%s)", words, zone);
}
