/* SPDX-License-Identifier: MIT */

/* An XLSX keeps a date, and often a code such as 00123, as a number with a format. */

#include <math.h>

#include "document/table/number-format.h"
#include "document/table/values.h"
#include "document/table/xlsx.h"

#define DAYS_1900_TO_1904 1462
#define FALSE_LEAP_DAY 60 /* Excel counts 1900-02-29 */
#define MAX_DAYS 3e6

struct SbXlsxFormat
{
  gboolean has_date;
  gboolean has_time;
  gboolean is_duration;
  gboolean is_utc;
  char padding[32];      /* such as "000-0000", or empty */
  SbNumberFormat *shown; /* only if that has a meaning */
};

/* Those of ECMA-376 part 1, 18.8.30 that have a meaning. Excel saves the code too if the currency
 * is not the dollar. */
static const char *const builtin_numbers[] = {
  [5] = "$#,##0;($#,##0)",
  [6] = "$#,##0;($#,##0)",
  [7] = "$#,##0.00;($#,##0.00)",
  [8] = "$#,##0.00;($#,##0.00)",
  [9] = "0%",
  [10] = "0.00%",
  [37] = "#,##0;(#,##0)",
  [38] = "#,##0;(#,##0)",
  [39] = "#,##0.00;(#,##0.00)",
  [40] = "#,##0.00;(#,##0.00)",
  [41] = "#,##0;(#,##0);-",
  [42] = "$#,##0;$(#,##0);$-",
  [43] = "#,##0.00;(#,##0.00);-",
  [44] = "$#,##0.00;$(#,##0.00);$-",
  [67] = "0%",
  [68] = "0.00%",
};

/* ECMA-376 part 1, 18.8.30. Those from 27 to 36 and 50 to 58 are East Asian. */
static const char *
get_builtin_code (guint id)
{
  if ((id >= 18 && id <= 21) || id == 32 || id == 33 || id == 45 || id == 47)
    return "h:mm";
  if ((id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58))
    return "y-m-d";
  if (id == 22)
    return "y-m-d h:mm";
  return id == 46 ? "[h]:mm" : "";
}

static char *
remove_matches (const char *pattern, const char *code)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);

  return g_regex_replace_literal (regex, code, -1, 0, "", 0, NULL);
}

static void
find_padding (SbXlsxFormat *format, const char *code)
{
  /* Of sections with conditions, as in Excel's postal codes, the last is for a full code. */
  g_autofree char *shape = remove_matches ("\\A\\[<.*;|;.*|\\[[^]]*]|_.|[\\\\\"]", code);

  if (strlen (shape) > 1 && strlen (shape) < sizeof format->padding && shape[0] == '0' &&
      g_str_has_suffix (shape, "0") && shape[strspn (shape, "0- ")] == '\0')
    g_strlcpy (format->padding, shape, sizeof format->padding);
}

static void
find_meaning (SbXlsxFormat *format, guint id, const char *code)
{
  if (code == NULL && id < G_N_ELEMENTS (builtin_numbers))
    code = builtin_numbers[id];

  format->shown = sb_number_format_new (code ?: "");
  if (!sb_number_format_has_meaning (format->shown))
    g_clear_pointer (&format->shown, sb_number_format_free);
}

SbXlsxFormat *
sb_xlsx_format_new (guint id, const char *code)
{
  SbXlsxFormat *format = g_new0 (SbXlsxFormat, 1);
  g_autofree char *letters = NULL;

  /* Literals, colours, locales and exponents have letters that are no part of a date. */
  letters = code == NULL
                ? g_strdup (get_builtin_code (id))
                : remove_matches (
                      "\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|General|G/標準|E[-+]|AM/PM", code);
  if (code != NULL)
    find_padding (format, code);

  /* A unit without quotes, as in 0 days. Only the fraction of a second has zeros. */
  if (strpbrk (letters, "0#?") != NULL && strstr (letters, "s.0") == NULL &&
      strstr (letters, "S.0") == NULL && strstr (letters, "].0") == NULL)
    letters[0] = '\0';

  format->is_duration = strchr (letters, '[') != NULL;
  format->has_time = strpbrk (letters, "hHsS") != NULL;
  /* g and e are the Japanese era and its year, and aaa the day of the week. */
  format->has_date = strpbrk (letters, "yYdDgGeE") != NULL || strstr (letters, "aaa") != NULL ||
                     (!format->has_time && strpbrk (letters, "mM") != NULL);
  format->is_utc = format->has_time && code != NULL && strstr (code, "UTC") != NULL;
  if (!format->has_date && !format->has_time && !format->is_duration)
    find_meaning (format, id, code);
  return format;
}

void
sb_xlsx_format_free (SbXlsxFormat *format)
{
  g_clear_pointer (&format->shown, sb_number_format_free);
  g_free (format);
}

static char *
pad (const char *padding, double number)
{
  GString *text = g_string_new (padding);
  guint64 rest = (guint64) number;

  for (gsize i = text->len; i-- > 0;)
    if (text->str[i] == '0')
      {
        text->str[i] = (char) ('0' + rest % 10);
        rest /= 10;
      }
  for (; rest > 0; rest /= 10)
    g_string_prepend_c (text, (char) ('0' + rest % 10));

  return g_string_free (text, FALSE);
}

static char *
format_serial (const SbXlsxFormat *format, double serial, gboolean is_1904)
{
  gint64 ms = llround (serial * SB_DAY_MS);
  SbMoment moment = { (int) (ms / SB_DAY_MS), (int) (ms % SB_DAY_MS), .is_utc = format->is_utc };

  /* A format may hide the date or the time, but the cell still has it. */
  if (format->is_duration || (!format->has_date && serial < 366))
    return sb_date_format_time (ms);
  if (ms < 0 || (!is_1904 && moment.day == FALSE_LEAP_DAY))
    return NULL;
  if (!is_1904 && moment.day == 0)
    return ms > 0 ? sb_date_format_time (ms) : NULL;

  moment.has_time = format->has_time || moment.ms != 0;
  moment.day += is_1904 ? DAYS_1900_TO_1904 : moment.day < FALSE_LEAP_DAY;
  return sb_date_format (&moment);
}

char *
sb_xlsx_format_apply (const SbXlsxFormat *format, double number, gboolean is_1904, SbCellType *type)
{
  *type = format->padding[0] != '\0' ? SB_CELL_TEXT : SB_CELL_DATE;
  if (format->padding[0] != '\0')
    return number >= 0 && number < 1e18 && number == floor (number) ? pad (format->padding, number)
                                                                    : NULL;

  return (format->has_date || format->has_time || format->is_duration) && fabs (number) < MAX_DAYS
             ? format_serial (format, number, is_1904)
             : NULL;
}

static char *
render (const SbXlsxFormat *format, double number)
{
  GString *text = g_string_new (NULL);

  sb_number_format_render (format->shown, number, text);
  return sb_number_squeeze (g_string_free (text, FALSE));
}

char *
sb_xlsx_format_show (const SbXlsxFormat *format, double number)
{
  g_autofree char *text = format->shown != NULL ? render (format, number) : NULL;
  g_autofree char *opposite = text != NULL && number < 0 ? render (format, -number) : NULL;

  /* What the format hides is given bare, as hidden rows are read too. */
  if (text == NULL || *text == '\0')
    return NULL;

  /* In $0;[Red]$0 only the colour tells a debit from a credit. */
  if (g_strcmp0 (text, opposite) == 0 && strpbrk (text, "123456789") != NULL)
    return g_strconcat ("-", text, NULL);
  return g_steal_pointer (&text);
}
