/* SPDX-License-Identifier: MIT */

/* GTimeZone reads the same files, but does not tell when a zone's offset changes. */

#include "sandbox/tzif.h"

#include <string.h>

#define HEADER_BYTES 44
#define TYPE_BYTES 6
#define HOUR_S 3600
#define DAY_S (24 * HOUR_S)

/* GDate's number of 1 January 1970. */
#define EPOCH_DAY 719163

/* The parts of a data block, whose times take 4 bytes in the first and 8 in the second. */
typedef struct
{
  gsize n_times;
  gsize n_types;
  const guchar *times;
  const guchar *type_of_time;
  const guchar *types;
  const guchar *end;
} Block;

static guint64
read_number (const guchar *bytes, gsize size)
{
  guint64 number = 0;

  for (gsize i = 0; i < size; i++)
    number = number << 8 | bytes[i];
  return number;
}

static gboolean
find_block (const guchar *start, const guchar *end, gsize time_bytes, Block *block)
{
  guint64 n_flags, n_leaps, n_letters, size;

  if (end - start < HEADER_BYTES || memcmp (start, "TZif", 4) != 0)
    return FALSE;

  n_flags = read_number (start + 20, 4) + read_number (start + 24, 4);
  n_leaps = read_number (start + 28, 4);
  block->n_times = read_number (start + 32, 4);
  block->n_types = read_number (start + 36, 4);
  n_letters = read_number (start + 40, 4);
  size = HEADER_BYTES + (guint64) block->n_times * (time_bytes + 1) +
         (guint64) block->n_types * TYPE_BYTES + n_letters + n_leaps * (time_bytes + 4) + n_flags;
  if (block->n_types == 0 || size > (guint64) (end - start))
    return FALSE;

  block->times = start + HEADER_BYTES;
  block->type_of_time = block->times + block->n_times * time_bytes;
  block->types = block->type_of_time + block->n_times;
  block->end = start + size;
  return TRUE;
}

static gboolean
read_periods (const Block *block, GArray *periods)
{
  for (gsize i = 0; i <= block->n_times; i++)
    {
      gsize type = i > 0 ? block->type_of_time[i - 1] : 0;
      SbPeriod period;

      if (type >= block->n_types)
        return FALSE;

      period.start_s = i > 0 ? (gint64) read_number (block->times + (i - 1) * 8, 8) : 0;
      period.offset_s = (gint32) read_number (block->types + type * TYPE_BYTES, 4);
      period.is_dst = block->types[type * TYPE_BYTES + 4] != 0;
      g_array_append_val (periods, period);
    }

  return TRUE;
}

static gboolean
skip (char **text, char wanted)
{
  gboolean is_there = **text == wanted;

  *text += is_there;
  return is_there;
}

static int
read_int (char **text)
{
  return (int) g_ascii_strtoll (*text, text, 10);
}

/* "CET" or "<+01>" */
static void
skip_name (char **text)
{
  *text += skip (text, '<') ? strcspn (*text, ">") : 0;
  *text += strspn (*text, ">" G_CSET_A_2_Z G_CSET_a_2_z);
}

/* "-3:30" */
static gint32
read_time_s (char **text)
{
  int sign = skip (text, '-') ? -1 : 1;
  gint32 seconds = read_int (text) * HOUR_S;

  for (int unit = 60; unit > 0 && skip (text, ':'); unit /= 60)
    seconds += read_int (text) * unit;
  return sign * seconds;
}

/* ",M3.5.0/1" or ",J79/24". A bare number is only written for a DST that lasts all year, which
 * the last period tells already. */
static gboolean
read_change (char **text, SbYearlyChange *change)
{
  static const GDateYear common_year = 2001;
  int month, week, weekday;

  if (!skip (text, ','))
    return FALSE;

  if (skip (text, 'J'))
    {
      GDate date = { 0 };
      int day = read_int (text);

      g_date_set_dmy (&date, 1, G_DATE_JANUARY, common_year);
      g_date_add_days (&date, CLAMP (day, 1, 365) - 1);
      change->month = (int) g_date_get_month (&date);
      change->day = g_date_get_day (&date);
    }
  else if (skip (text, 'M') && (month = read_int (text)) >= 1 && month <= 12 && skip (text, '.') &&
           (week = read_int (text)) >= 1 && week <= 5 && skip (text, '.') &&
           (weekday = read_int (text)) >= 0 && weekday <= 6)
    {
      change->month = month;
      change->day = week < 5 ? week * 7 - 6 : g_date_get_days_in_month (month, common_year) - 6;
      change->weekday = weekday + 1;
    }
  else
    return FALSE;

  change->time_s = skip (text, '/') ? read_time_s (text) : 2 * HOUR_S;

  /* "Thursday at 26:00" is Friday at 2:00, and Greenland's "Sunday at -1:00" is on Saturday. */
  while (change->time_s < 0 || change->time_s > DAY_S)
    {
      int step = change->time_s < 0 ? -1 : 1;

      change->time_s -= step * DAY_S;
      change->day += step;
      if (change->weekday != 0)
        change->weekday = (change->weekday + step + 6) % 7 + 1;
    }

  return change->day >= 1 && change->day <= g_date_get_days_in_month (change->month, common_year);
}

/* "CET-1CEST,M3.5.0,M10.5.0/3", where offsets count to the west. */
static gboolean
read_rule (char *text, SbTzif *zone)
{
  skip_name (&text);
  zone->to_standard.offset_s = -read_time_s (&text);
  skip_name (&text);
  zone->to_dst.offset_s = *text == ',' ? zone->to_standard.offset_s + HOUR_S : -read_time_s (&text);
  return read_change (&text, &zone->to_dst) && read_change (&text, &zone->to_standard);
}

static SbPeriod
start_period (const SbYearlyChange *change, const SbYearlyChange *other, int year, gboolean is_dst)
{
  GDate date = { 0 };
  gint64 day;

  g_date_set_dmy (&date, change->day, change->month, year);
  day = (gint64) g_date_get_julian (&date) - EPOCH_DAY;
  if (change->weekday != 0)
    day += (change->weekday + 13 - (int) g_date_get_weekday (&date)) % 7;

  return (SbPeriod){ day * (gint64) DAY_S + change->time_s - other->offset_s, change->offset_s,
                     is_dst };
}

/* The file's list may end in the middle of a year. */
static void
complete_last_year (SbTzif *zone)
{
  gint64 last_s = g_array_index (zone->periods, SbPeriod, zone->periods->len - 1).start_s;
  g_autoptr (GDateTime) last = g_date_time_new_from_unix_utc (last_s);
  int year = last != NULL ? g_date_time_get_year (last) : 1970;
  SbPeriod both[] = { start_period (&zone->to_dst, &zone->to_standard, year, TRUE),
                      start_period (&zone->to_standard, &zone->to_dst, year, FALSE) };
  int first = both[0].start_s > both[1].start_s;

  for (int i = 0; i < 2; i++)
    if (both[first ^ i].start_s > last_s)
      g_array_append_val (zone->periods, both[first ^ i]);

  zone->first_year = year + 1;
}

SbTzif *
sb_tzif_read (const char *path)
{
  g_autoptr (SbTzif) zone = g_new0 (SbTzif, 1);
  g_autofree char *file = NULL;
  char *footer;
  Block block;
  gsize size;

  zone->periods = g_array_new (FALSE, FALSE, sizeof (SbPeriod));
  if (!g_file_get_contents (path, &file, &size, NULL) ||
      !find_block ((guchar *) file, (guchar *) file + size, 4, &block) ||
      !find_block (block.end, (guchar *) file + size, 8, &block) ||
      !read_periods (&block, zone->periods))
    return NULL;

  footer = file + (block.end - (guchar *) file);
  if (skip (&footer, '\n') && read_rule (g_strchomp (footer), zone))
    complete_last_year (zone);

  return g_steal_pointer (&zone);
}

void
sb_tzif_free (SbTzif *zone)
{
  g_array_unref (zone->periods);
  g_free (zone);
}
