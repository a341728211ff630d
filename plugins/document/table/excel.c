/* SPDX-License-Identifier: MIT */

#include "document/table/excel.h"

#include "base/error.h"
#include "document/table/values.h"

#define MAX_SHEET_NAME_UNITS 31
#define FIRST_SAFE_DAY 61 /* 1900-03-01: spreadsheets disagree on those before it */
#define DAYS_1900_TO_1904 1462

SbTextSize
sb_excel_measure_text (const char *text)
{
  SbTextSize size = { .lines = 1 };
  guint width = 0, wrapped = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);
      guint step = c > 0x7f && g_unichar_iswide_cjk (c) ? 2 : 1;

      size.units += c > 0xffff ? 2 : 1;
      width = c == '\n' ? 0 : width + step;
      size.width = MAX (size.width, width);
      wrapped += step;
      if (c == '\n' || wrapped > SB_MAX_FITTED_WIDTH)
        {
          size.lines++;
          wrapped = 0;
        }
    }

  return size;
}

/* Capitals and bold are wider than a digit. */
double
sb_excel_fit_width (guint n_digits)
{
  return CLAMP (n_digits, SB_MIN_FITTED_WIDTH, SB_MAX_FITTED_WIDTH) * 1.1 + 3;
}

static gboolean
needs_escape (const char *p)
{
  return ((guchar) *p < ' ' && *p != '\n' && *p != '\t') ||
         (*p == '\xef' && g_utf8_get_char (p) >= 0xfffe) ||
         (*p == '_' && p[1] == 'x' && strspn (p + 2, SB_DIGITS "abcdefABCDEF") == 4);
}

char *
sb_excel_escape_text (const char *text)
{
  GString *out = g_string_new (NULL);

  for (const char *p = text; *p != '\0';)
    if (needs_escape (p))
      {
        g_string_append_printf (out, "_x%04X_", g_utf8_get_char (p));
        p = g_utf8_next_char (p);
      }
    else
      g_string_append_c (out, *p++);

  return g_string_free (out, FALSE);
}

gboolean
sb_excel_check_sheet_name (const char *name, GError **error)
{
  if (*name != '\0' && sb_excel_measure_text (name).units <= MAX_SHEET_NAME_UNITS &&
      !g_regex_match_simple ("[][:*?/\\\\\\p{Cc}\\x{fffe}\\x{ffff}]|\\A'|'\\z|\\Ahistory\\z", name,
                             G_REGEX_CASELESS, 0))
    return TRUE;

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "Excel cannot name a sheet \"%s\". A name has 1 to 31 characters, none of "
                  "[ ] : * ? / \\ and no apostrophe at either end, and is not History.",
                  name);
}

SbDateKind
sb_excel_convert_date (const char *text, gboolean is_1904, double *serial)
{
  int origin = is_1904 ? DAYS_1900_TO_1904 : 0;
  SbMoment readings[2];
  const SbMoment *moment = &readings[0];
  char *end;

  *serial = (double) g_ascii_strtoll (text, &end, 10) / 24;
  if (*end == ':')
    {
      *serial += (double) g_ascii_strtoll (end + 1, &end, 10) / (24 * 60);
      *serial += g_ascii_strtod (end + 1, NULL) * 1000 / SB_DAY_MS;
      return text[0] != '-' ? SB_DATE_TIME : SB_DATE_NONE;
    }

  if (sb_date_parse (text, readings) != SB_READING_CERTAIN ||
      moment->day < MAX (origin, FIRST_SAFE_DAY))
    return SB_DATE_NONE;

  *serial = moment->day - origin + (double) moment->ms / SB_DAY_MS;

  /* JavaScript has no date without a time: new Date("2024-01-05") is midnight in UTC. */
  if (moment->is_utc)
    return moment->ms != 0 ? SB_DATE_UTC_MOMENT : SB_DATE_DAY;
  return moment->has_time ? SB_DATE_MOMENT : SB_DATE_DAY;
}

const char *
sb_excel_get_date_code (SbDateKind kind)
{
  static const char *const codes[] = {
    [SB_DATE_DAY] = "yyyy\\-mm\\-dd",
    [SB_DATE_MOMENT] = "yyyy\\-mm\\-dd\\ hh:mm:ss",
    [SB_DATE_UTC_MOMENT] = "yyyy\\-mm\\-dd\\ hh:mm:ss\" UTC\"",
    [SB_DATE_TIME] = "[hh]:mm:ss",
  };

  return codes[kind];
}
