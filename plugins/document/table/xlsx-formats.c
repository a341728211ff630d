/* SPDX-License-Identifier: MIT */

/* An XLSX keeps a date, and often a code such as 00123, as a number with a format. */

#include <math.h>

#include "document/table/date-format.h"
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
  char padding[32]; /* such as "000-0000", or empty */
  char *code;
  SbNumberFormat *shown; /* unless it is for dates */
  gboolean has_meaning;
};

/* ECMA-376 part 1, 18.8.30. Where the user's country decides, these are for the United States, and
 * the East Asian ones for Japan. Excel saves the code too if the currency is not the dollar. */
static const char *const builtin_codes[] = {
  [1] = "0",
  [2] = "0.00",
  [3] = "#,##0",
  [4] = "#,##0.00",
  [5] = "$#,##0;($#,##0)",
  [6] = "$#,##0;($#,##0)",
  [7] = "$#,##0.00;($#,##0.00)",
  [8] = "$#,##0.00;($#,##0.00)",
  [9] = "0%",
  [10] = "0.00%",
  [11] = "0.00E+00",
  [12] = "# ?/?",
  [13] = "# ?\?/??",
  [14] = "m/d/yyyy",
  [15] = "d-mmm-yy",
  [16] = "d-mmm",
  [17] = "mmm-yy",
  [18] = "h:mm AM/PM",
  [19] = "h:mm:ss AM/PM",
  [20] = "h:mm",
  [21] = "h:mm:ss",
  [22] = "m/d/yyyy h:mm",
  [27] = "[$-411]ge.m.d",
  [28] = "[$-411]ggge年m月d日",
  [29] = "[$-411]ggge年m月d日",
  [30] = "m/d/yy",
  [31] = "yyyy年m月d日",
  [32] = "h時mm分",
  [33] = "h時mm分ss秒",
  [34] = "yyyy年m月",
  [35] = "m月d日",
  [36] = "[$-411]ge.m.d",
  [37] = "#,##0;(#,##0)",
  [38] = "#,##0;(#,##0)",
  [39] = "#,##0.00;(#,##0.00)",
  [40] = "#,##0.00;(#,##0.00)",
  [41] = "#,##0;(#,##0);-",
  [42] = "$#,##0;$(#,##0);$-",
  [43] = "#,##0.00;(#,##0.00);-",
  [44] = "$#,##0.00;$(#,##0.00);$-",
  [45] = "mm:ss",
  [46] = "[h]:mm:ss",
  [47] = "mm:ss.0",
  [48] = "##0.0E+0",
  [49] = "@",
  [50] = "[$-411]ge.m.d",
  [51] = "[$-411]ggge年m月d日",
  [52] = "yyyy年m月",
  [53] = "m月d日",
  [54] = "[$-411]ggge年m月d日",
  [55] = "yyyy年m月",
  [56] = "m月d日",
  [57] = "[$-411]ge.m.d",
  [58] = "[$-411]ggge年m月d日",
  [67] = "0%",
  [68] = "0.00%",
};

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

SbXlsxFormat *
sb_xlsx_format_new (guint id, const char *code)
{
  SbXlsxFormat *format = g_new0 (SbXlsxFormat, 1);
  g_autofree char *letters = NULL;

  if (code == NULL)
    code = (id < G_N_ELEMENTS (builtin_codes) ? builtin_codes[id] : NULL) ?: "General";

  /* Literals, colours, locales and exponents have letters that are no part of a date. */
  letters =
      remove_matches ("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|General|G/標準|E[-+]|AM/PM", code);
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
  format->is_utc = format->has_time && strstr (code, "UTC") != NULL;
  format->code = g_strdup (code);
  if (!sb_xlsx_format_is_date (format))
    format->shown = sb_number_format_new (code);
  format->has_meaning = format->shown != NULL && sb_number_format_has_meaning (format->shown);
  return format;
}

void
sb_xlsx_format_free (SbXlsxFormat *format)
{
  g_clear_pointer (&format->shown, sb_number_format_free);
  g_free (format->code);
  g_free (format);
}

const char *
sb_xlsx_format_get_code (const SbXlsxFormat *format)
{
  return format->code;
}

gboolean
sb_xlsx_format_is_date (const SbXlsxFormat *format)
{
  return format->has_date || format->has_time || format->is_duration;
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

  return sb_xlsx_format_is_date (format) && fabs (number) < MAX_DAYS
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

static char *
render_with_sign (const SbXlsxFormat *format, double number)
{
  g_autofree char *text = render (format, number);
  g_autofree char *opposite = number < 0 ? render (format, -number) : NULL;

  /* In $0;[Red]$0 only the colour tells a debit from a credit. */
  if (g_strcmp0 (text, opposite) == 0 && strpbrk (text, "123456789") != NULL)
    return g_strconcat ("-", text, NULL);
  return g_steal_pointer (&text);
}

char *
sb_xlsx_format_show (const SbXlsxFormat *format, double number)
{
  g_autofree char *text = format->has_meaning ? render_with_sign (format, number) : NULL;

  /* What the format hides is given bare, as hidden rows are read too. */
  return text != NULL && *text != '\0' ? g_steal_pointer (&text) : NULL;
}

char *
sb_xlsx_format_display (const SbXlsxFormat *format, double number, gboolean is_1904)
{
  GString *text;

  if (format->shown != NULL)
    return render_with_sign (format, number);

  text = g_string_new (NULL);
  if (fabs (number) >= MAX_DAYS ||
      !sb_date_format_render (format->code, number, is_1904 ? DAYS_1900_TO_1904 : 0, text))
    sb_number_append (number, g_string_truncate (text, 0));
  return g_strstrip (g_string_free (text, FALSE));
}
