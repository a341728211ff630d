/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "document/table/values.h"

/* GDate's count for 1899-12-30, and for 9999-12-31. */
#define JULIAN_OF_DAY_ZERO 693594
#define LAST_JULIAN 3652059

#define MIN_DATE_BYTES 6
#define MAX_DATE_BYTES 64

#define MONTH_NAME                                                                                 \
  "(?<name>(?i)jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"      \
  "sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?"

/* <a> and <b> are a month and a day, in an order that the spelling leaves open. */
static const char pattern[] =
    "\\A(?:(?<y>\\d{4})[-/](?<m>\\d\\d?)[-/](?<d>\\d\\d?)"
    "|(?<y>\\d{4})\\.(?<m>\\d\\d)\\.(?<d>\\d\\d)"
    "|(?:(?<y>\\d{4})|(?<era>昭和|平成|令和)(?<y>\\d\\d?|元))年 ?(?<m>\\d\\d?)月 ?(?<d>\\d\\d?)日"
    "|(?<d>\\d\\d?)\\.(?<m>\\d\\d?)\\.(?<y>\\d{4})"
    "|(?<a>\\d\\d?)[-/](?<b>\\d\\d?)[-/](?<y>\\d{4})"
    "|(?<d>\\d\\d?)[- ]" MONTH_NAME "[- ](?<y>\\d{4})"
    "|" MONTH_NAME " (?<d>\\d\\d?),? (?<y>\\d{4}))"
    "(?:(?:T|,? )(?<h>\\d\\d?):(?<min>[0-5]\\d)(?::(?<s>[0-5]\\d(?:\\.\\d{1,3})?))?"
    "(?: ?(?<half>[AaPp])[Mm]|(?<utc>Z))?)?\\z";

static const GRegex *
get_regex (void)
{
  static GRegex *regex;

  if (g_once_init_enter (&regex))
    g_once_init_leave (&regex, g_regex_new (pattern, G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL));
  return regex;
}

/* Returns: (nullable): where the group starts in the text. */
static const char *
find_group (const GMatchInfo *match, const char *name)
{
  int start = -1;

  return g_match_info_fetch_named_pos (match, name, &start, NULL) && start >= 0
             ? g_match_info_get_string (match) + start
             : NULL;
}

/* Of the few digits that @text starts with. */
static int
to_number (const char *text)
{
  int number = 0;

  for (; g_ascii_isdigit (*text); text++)
    number = number * 10 + (*text - '0');
  return number;
}

static int
get_number (const GMatchInfo *match, const char *name)
{
  const char *text = find_group (match, name);

  return text != NULL ? to_number (text) : 0;
}

static int
get_year (const GMatchInfo *match)
{
  const char *era = find_group (match, "era");
  int year = get_number (match, "y");

  if (era == NULL)
    return year;

  year = MAX (year, 1); /* 元年 */
  if (g_str_has_prefix (era, "昭和"))
    return 1925 + year;
  return (g_str_has_prefix (era, "平成") ? 1988 : 2018) + year;
}

static int
get_month (const GMatchInfo *match)
{
  const char *name = find_group (match, "name");

  for (gsize i = 0; name != NULL && i < 12; i++)
    if (g_ascii_strncasecmp (name, &"janfebmaraprmayjunjulaugsepoctnovdec"[i * 3], 3) == 0)
      return (int) i + 1;

  return get_number (match, "m");
}

static gboolean
set_time (SbMoment *moment, const GMatchInfo *match)
{
  const char *half, *seconds;
  int hour;

  *moment = (SbMoment){ .has_time = find_group (match, "h") != NULL };
  if (!moment->has_time)
    return TRUE;

  half = find_group (match, "half");
  seconds = find_group (match, "s");
  hour = get_number (match, "h");
  if (hour > (half != NULL ? 12 : 23))
    return FALSE;
  if (half != NULL)
    hour = hour % 12 + (g_ascii_tolower (*half) == 'p' ? 12 : 0);

  moment->is_utc = find_group (match, "utc") != NULL;
  moment->ms = (hour * 60 + get_number (match, "min")) * 60000 +
               (seconds != NULL ? (int) lround (g_ascii_strtod (seconds, NULL) * 1000) : 0);
  return TRUE;
}

static gboolean
set_day (SbMoment *moment, int year, int month, int day)
{
  GDate date = { 0 };

  if (!g_date_valid_dmy (day, month, year))
    return FALSE;

  g_date_set_dmy (&date, day, month, year);
  moment->day = (int) g_date_get_julian (&date) - JULIAN_OF_DAY_ZERO;
  return TRUE;
}

/* The commonest spelling by far is quicker to tell without the pattern. */
gboolean
sb_date_is_plain (const char *text)
{
  return sb_count_digits (text) == 4 && text[4] == '-' && sb_count_digits (text + 5) == 2 &&
         text[7] == '-' && sb_count_digits (text + 8) == 2 && text[10] == '\0';
}

/* Every spelling has a digit, and starts with a digit, a month or an era. */
static gboolean
may_be_date (const char *text)
{
  gsize length = strlen (text);

  return length >= MIN_DATE_BYTES && length <= MAX_DATE_BYTES &&
         strpbrk (text, SB_DIGITS) != NULL &&
         (g_ascii_isalnum (*text) || g_str_has_prefix (text, "昭") ||
          g_str_has_prefix (text, "平") || g_str_has_prefix (text, "令"));
}

SbReading
sb_date_parse (const char *text, SbMoment readings[2])
{
  g_autoptr (GMatchInfo) match = NULL;
  int year, a, b;

  if (sb_date_is_plain (text))
    {
      readings[0] = (SbMoment){ 0 };
      return set_day (&readings[0], to_number (text), to_number (text + 5), to_number (text + 8))
                 ? SB_READING_CERTAIN
                 : SB_READING_NONE;
    }

  if (!may_be_date (text) || !g_regex_match (get_regex (), text, 0, &match) ||
      !set_time (&readings[0], match))
    return SB_READING_NONE;

  year = get_year (match);
  if (find_group (match, "a") == NULL)
    return set_day (&readings[0], year, get_month (match), get_number (match, "d"))
               ? SB_READING_CERTAIN
               : SB_READING_NONE;

  a = get_number (match, "a");
  b = get_number (match, "b");
  readings[1] = readings[0];
  return (set_day (&readings[0], year, a, b) ? SB_READING_FIRST : 0) |
         (set_day (&readings[1], year, b, a) ? SB_READING_SECOND : 0);
}

gboolean
sb_date_is_iso (const char *text)
{
  g_autofree char *iso = NULL;
  SbMoment readings[2];

  if (sb_count_digits (text) != 4 || text[4] != '-' ||
      sb_date_parse (text, readings) != SB_READING_CERTAIN)
    return FALSE;

  iso = sb_date_format (&readings[0]);
  return readings[0].is_utc || g_strcmp0 (iso, text) == 0;
}

char *
sb_date_format_time (gint64 ms)
{
  gint64 seconds = ABS (ms) / 1000;
  GString *text = g_string_new (ms < 0 ? "-" : "");

  g_string_append_printf (text, "%02" G_GINT64_FORMAT ":%02d:%02d", seconds / 3600,
                          (int) (seconds / 60 % 60), (int) (seconds % 60));
  if (ms % 1000 != 0)
    g_string_append_printf (text, ".%03d", (int) (ABS (ms) % 1000));
  return g_string_free (text, FALSE);
}

/* Fills in the digits of @number that come before @end. */
static void
put_digits (char *end, guint number)
{
  for (; number > 0; number /= 10)
    *--end = (char) ('0' + number % 10);
}

char *
sb_date_format (const SbMoment *moment)
{
  int julian = moment->day + JULIAN_OF_DAY_ZERO;
  g_autofree char *clock = moment->has_time ? sb_date_format_time (moment->ms) : NULL;
  const char *zone = moment->ms % 1000 == 0 ? ".000Z" : "Z";
  char day[] = "0000-00-00";
  GDate date = { 0 };

  if (julian < 1 || julian > LAST_JULIAN)
    return NULL;

  g_date_set_julian (&date, julian);
  put_digits (day + 4, g_date_get_year (&date));
  put_digits (day + 7, g_date_get_month (&date));
  put_digits (day + 10, g_date_get_day (&date));
  return g_strconcat (day, clock != NULL ? "T" : "", clock != NULL ? clock : "",
                      moment->is_utc ? zone : "", NULL);
}
