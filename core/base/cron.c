/* SPDX-License-Identifier: MIT */

#include "base/cron.h"

#include <string.h>

#include "base/error.h"
#include "base/reason.h"

#define SUNDAY_AGAIN 7
#define ALL_HOURS ((1U << 24) - 1)
#define EXAMPLE "\"0 9 * * mon-fri\""

typedef struct
{
  const char *name;
  guint min;
  guint max;
  const char *const *words; /* for the values from min on */
} Field;

static const char *const months[] = { "january",  "february", "march",  "april",     "may",
                                      "june",     "july",     "august", "september", "october",
                                      "november", "december", NULL };
static const char *const weekdays[] = { "sunday",   "monday", "tuesday",  "wednesday",
                                        "thursday", "friday", "saturday", NULL };

static const Field fields[SB_CRON_N_FIELDS] = {
  { "minute", 0, 59 },
  { "hour", 0, 23 },
  { "day of month", 1, 31 },
  { "month", 1, 12, months },
  { "day of week", 0, SUNDAY_AGAIN, weekdays },
};

static const char *const shorthands[][2] = {
  { "@hourly", "0 * * * *" },   { "@daily", "0 0 * * *" },   { "@midnight", "0 0 * * *" },
  { "@weekly", "0 0 * * 0" },   { "@monthly", "0 0 1 * *" }, { "@yearly", "0 0 1 1 *" },
  { "@annually", "0 0 1 1 *" },
};

static gboolean
refuse (const Field *field, const char *text, const char *problem, GError **error)
{
  g_autofree char *shown = sb_excerpt (text);
  const SbReason reasons[SB_CRON_N_FIELDS] = {
    SB_REASON ("cron-minute", shown),  SB_REASON ("cron-hour", shown),
    SB_REASON ("cron-day", shown),     SB_REASON ("cron-month", shown),
    SB_REASON ("cron-weekday", shown),
  };

  return sb_fail_for (error, reasons[field - fields], SB_ERROR_INVALID_ARGUMENTS,
                      "In the %s field of cron, \"%s\" %s.", field->name, shown, problem);
}

static gboolean
parse_value (const Field *field, const char *text, guint64 *value, GError **error)
{
  g_autofree char *problem = NULL;

  for (guint i = 0; field->words != NULL && field->words[i] != NULL; i++)
    if (strlen (text) >= 3 && g_str_has_prefix (field->words[i], text))
      {
        *value = field->min + i;
        return TRUE;
      }

  if (g_ascii_string_to_unsigned (text, 10, field->min, field->max, value, NULL))
    return TRUE;

  problem = g_strdup_printf ("is not a number from %u to %u%s%.3s", field->min, field->max,
                             field->words != NULL ? ", or a name such as " : "",
                             field->words != NULL ? field->words[0] : "");
  return refuse (field, text, problem, error);
}

/* A single value with a step stands for the range from there to the field's end. */
static gboolean
parse_range (const Field *field, const char *text, gboolean has_step, guint64 *first, guint64 *last,
             GError **error)
{
  g_auto (GStrv) ends = g_strsplit (text, "-", 2);

  *first = field->min;
  *last = field->max;
  if (g_str_equal (text, "*"))
    return TRUE;

  if (ends[0] == NULL || *ends[0] == '\0' || g_strcmp0 (ends[1], "") == 0)
    return refuse (field, text, "lacks a value", error);
  if (!parse_value (field, ends[0], first, error) ||
      (ends[1] != NULL && !parse_value (field, ends[1], last, error)))
    return FALSE;

  if (ends[1] == NULL && !has_step)
    *last = *first;
  if (field->words == weekdays && *last == 0 && *first > 0)
    *last = SUNDAY_AGAIN;

  return *first <= *last ||
         refuse (field, text, "runs backwards. Write two ranges, with a comma between them", error);
}

static gboolean
parse_item (const Field *field, const char *text, guint64 *values, GError **error)
{
  const char *slash = strchr (text, '/');
  g_autofree char *range = g_strndup (text, strcspn (text, "/"));
  guint64 first, last, step = 1;

  if (!parse_range (field, range, slash != NULL, &first, &last, error))
    return FALSE;

  /* A step starts again with each hour or month, so one of 90 minutes is not what it seems. */
  if (slash != NULL &&
      !g_ascii_string_to_unsigned (slash + 1, 10, 1, field->max - field->min + 1, &step, NULL))
    {
      g_autofree char *problem =
          g_strdup_printf ("needs a step from 1 to %u", field->max - field->min + 1);

      return refuse (field, text, problem, error);
    }

  for (guint64 value = first; value <= last; value += step)
    *values |= G_GUINT64_CONSTANT (1) << (field->words == weekdays ? value % 7 : value);

  return TRUE;
}

static gboolean
parse_field (const Field *field, const char *text, guint64 *values, GError **error)
{
  g_auto (GStrv) items = g_strsplit (text, ",", -1);

  for (char **item = items; *item != NULL; item++)
    if (!parse_item (field, *item, values, error))
      return FALSE;

  return TRUE;
}

static GStrv
split_words (const char *text)
{
  g_autofree char *lower = g_ascii_strdown (text, -1);
  g_auto (GStrv) parts = g_strsplit_set (lower, " \t\r\n", -1);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (char **part = parts; *part != NULL; part++)
    if (**part != '\0')
      g_strv_builder_add (words, *part);

  return g_strv_builder_end (words);
}

static GStrv
split_fields (const char *text, GError **error)
{
  g_auto (GStrv) words = split_words (text);
  guint n_words = g_strv_length (words);

  for (gsize i = 0; n_words == 1 && i < G_N_ELEMENTS (shorthands); i++)
    if (g_str_equal (words[0], shorthands[i][0]))
      return split_words (shorthands[i][1]);

  if (n_words > 0 && words[0][0] == '@')
    sb_fail_for (
        error, SB_REASON ("cron-fields"), SB_ERROR_INVALID_ARGUMENTS,
        "The short forms of cron are @hourly, @daily, @midnight, @weekly, @monthly, @yearly "
        "and @annually, each by itself.");
  else if (n_words != SB_CRON_N_FIELDS)
    sb_fail_for (
        error, SB_REASON ("cron-fields"), SB_ERROR_INVALID_ARGUMENTS,
        "cron needs 5 fields, and has %u: minute, hour, day of month, month and day of week, "
        "as in " EXAMPLE ".",
        n_words);
  else
    return g_steal_pointer (&words);

  return NULL;
}

static gboolean
has_a_date (const SbCron *cron)
{
  const GDateYear leap_year = 2000;

  for (GDateMonth month = G_DATE_JANUARY; month <= G_DATE_DECEMBER; month++)
    for (guint day = 1; day <= g_date_get_days_in_month (month, leap_year); day++)
      if (cron->values[SB_CRON_MONTH] >> month & cron->values[SB_CRON_DAY] >> day & 1)
        return TRUE;

  return FALSE;
}

gboolean
sb_cron_parse (const char *text, SbCron *cron, GError **error)
{
  g_auto (GStrv) words = split_fields (text, error);

  *cron = (SbCron){ 0 };
  if (words == NULL)
    return FALSE;

  for (int i = 0; i < SB_CRON_N_FIELDS; i++)
    if (!parse_field (&fields[i], words[i], &cron->values[i], error))
      return FALSE;

  cron->takes_either_day =
      !g_str_equal (words[SB_CRON_DAY], "*") && !g_str_equal (words[SB_CRON_WEEKDAY], "*");
  cron->follows_real_time =
      words[SB_CRON_HOUR][0] == '*' || cron->values[SB_CRON_HOUR] == ALL_HOURS;

  return cron->takes_either_day || has_a_date (cron) ||
         refuse (&fields[SB_CRON_DAY], words[SB_CRON_DAY],
                 "is in none of the months given, so it would never fire", error);
}
