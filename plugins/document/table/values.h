/* SPDX-License-Identifier: MIT */

/* Numbers and dates as people spell them. */

#pragma once

#include <glib.h>

#define SB_DIGITS "0123456789"
#define SB_DAY_MS 86400000

/* A spelling may depend on a convention: 1.234 on the decimal mark, 1/2/2024 on the order. So a
 * parser fills in two readings, and tells which of them are valid. */
typedef enum
{
  SB_READING_NONE = 0,
  SB_READING_FIRST = 1,  /* a decimal point; the month first */
  SB_READING_SECOND = 2, /* a decimal comma; the day first */
  SB_READING_EITHER = 3,
  SB_READING_CERTAIN = 4, /* needs no convention, and is in the first */
} SbReading;

/* A field has few digits, and strspn() takes longer to start than this takes to count them. */
static inline gsize
sb_count_digits (const char *text)
{
  gsize count = 0;

  while (text[count] >= '0' && text[count] <= '9')
    count++;
  return count;
}

SbReading sb_number_parse (const char *text, double readings[2]);

/* A finite number as a program writes it, with any white space around it. */
gboolean sb_number_parse_stored (const char *text, double *number);

/* Whether @text is digits that a number would lose: a leading zero, or more than 15. */
gboolean sb_number_is_code (const char *text);
gboolean sb_number_is_digits (const char *text);

/* How many decimals the number @text has if the last is a zero, as in 1.50. Otherwise 0, and also
 * if it has an exponent or more digits than a spreadsheet keeps. */
guint sb_number_count_padded_decimals (const char *text, char decimal);

/* Takes from the number @shown the spaces that only line it up with others. Returns @shown. */
char *sb_number_squeeze (char *shown);

/* With the fewest digits that give @number back. */
void sb_number_append (double number, GString *out);

typedef struct
{
  int day; /* as Excel counts from March 1900 on: 0 is 1899-12-30 */
  int ms;
  gboolean has_time;
  gboolean is_utc;
} SbMoment;

SbReading sb_date_parse (const char *text, SbMoment readings[2]);

/* Whether @text has the shape YYYY-MM-DD. */
gboolean sb_date_is_plain (const char *text);

/* Whether @text is a date as sb_date_format() spells it, or as JavaScript does. */
gboolean sb_date_is_iso (const char *text);

/* Returns: (nullable): ISO 8601, for the years 1 to 9999. */
char *sb_date_format (const SbMoment *moment);

/* Such as "09:30:00". The hours go on past 24. */
char *sb_date_format_time (gint64 ms);
