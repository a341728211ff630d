/* SPDX-License-Identifier: MIT */

#include "document/table/date-format.h"

#include <math.h>

#include "document/table/values.h"

#define MAX_CODE_BYTES 1024
#define FALSE_LEAP_DAY 60 /* Excel counts 1900-02-29 */

typedef enum
{
  PIECE_LITERAL,
  PIECE_FIELD,    /* one letter, once or more */
  PIECE_ELAPSED,  /* the same in brackets, as [h] */
  PIECE_FRACTION, /* of a second, as .00 */
  PIECE_HALF,     /* AM/PM or A/P */
  PIECE_TEXT,     /* @ */
  PIECE_NOTHING,  /* a colour, a locale, a condition, or what fills the cell */
} PieceKind;

typedef struct
{
  PieceKind kind;
  const char *text;
  int length;
  char letter; /* of a field, in lower case */
  const char *next;
} Piece;

typedef struct
{
  int day, month, year; /* as shown: Excel has 1900-01-00 and 1900-02-29 */
  int weekday;          /* from Sunday, 0 */
  gint64 ms;            /* since day 0 */
  gboolean has_halves, is_japanese;
} Moment;

static const char *const months[] = { "January",   "February", "March",    "April",
                                      "May",       "June",     "July",     "August",
                                      "September", "October",  "November", "December" };
static const char *const weekdays[] = { "Sunday",   "Monday", "Tuesday", "Wednesday",
                                        "Thursday", "Friday", "Saturday" };
static const char *const japanese_weekdays[] = { "日", "月", "火", "水", "木", "金", "土" };

static const struct
{
  int start; /* as YYYYMMDD */
  const char *names[3];
} eras[] = {
  { 20190501, { "R", "令", "令和" } }, { 19890108, { "H", "平", "平成" } },
  { 19261225, { "S", "昭", "昭和" } }, { 19120730, { "T", "大", "大正" } },
  { 18680101, { "M", "明", "明治" } },
};

static const char *
skip_character (const char *text)
{
  return *text != '\0' ? g_utf8_next_char (text) : text;
}

static int
count_repeats (const char *text)
{
  int count = 0;

  while (text[count] != '\0' && g_ascii_tolower (text[count]) == g_ascii_tolower (*text))
    count++;
  return count;
}

static Piece
read_enclosed (const char *p)
{
  int length = (int) strcspn (p + 1, *p == '"' ? "\"" : "]");
  Piece piece = { PIECE_LITERAL, p + 1, length, g_ascii_tolower (p[1]),
                  skip_character (p + 1 + length) };

  if (*p == '[' && length > 0 && count_repeats (p + 1) == length &&
      strchr ("hms", piece.letter) != NULL)
    piece.kind = PIECE_ELAPSED;
  else if (*p == '[')
    piece.kind = PIECE_NOTHING;
  return piece;
}

static Piece
read_plain (const char *p)
{
  Piece piece = { PIECE_LITERAL, p, (int) (skip_character (p) - p), g_ascii_tolower (*p) };
  int n_half = g_ascii_strncasecmp (p, "AM/PM", 5) == 0 ? 5
               : g_ascii_strncasecmp (p, "A/P", 3) == 0 ? 3
                                                        : 0;

  if (n_half > 0)
    piece = (Piece){ PIECE_HALF, p, n_half };
  else if (*p == '.' && p[1] == '0')
    piece = (Piece){ PIECE_FRACTION, p, 1 + MIN (count_repeats (p + 1), 3) };
  else if (*p == '@')
    piece.kind = PIECE_TEXT;
  else if (strchr ("ymdhsge", piece.letter) != NULL ||
           (piece.letter == 'a' && count_repeats (p) >= 3))
    piece = (Piece){ PIECE_FIELD, p, count_repeats (p), piece.letter };

  piece.next = p + piece.length;
  return piece;
}

/* Steps @piece, which starts with only its `next`, through one section. */
static gboolean
next_piece (Piece *piece)
{
  const char *p = piece->next, *end;

  if (*p == '\0' || *p == ';')
    return FALSE;

  end = skip_character (skip_character (p));
  if (*p == '"' || *p == '[')
    *piece = read_enclosed (p);
  else if (*p == '\\')
    *piece = (Piece){ PIECE_LITERAL, p + 1, (int) (end - p - 1), .next = end };
  else if (*p == '_' || *p == '*')
    *piece = (Piece){ *p == '_' ? PIECE_LITERAL : PIECE_NOTHING, " ", 1, .next = end };
  else
    *piece = read_plain (p);
  return TRUE;
}

/* Returns: (nullable): the section after the one at @section. */
static const char *
next_section (const char *section)
{
  Piece piece = { .next = section };

  while (next_piece (&piece))
    continue;
  return *piece.next == ';' ? piece.next + 1 : NULL;
}

/* Gives one with no length if there is none. */
static Piece
find_piece (const char *section, PieceKind kind)
{
  for (Piece piece = { .next = section }; next_piece (&piece);)
    if (piece.kind == kind)
      return piece;

  return (Piece){ .length = 0 };
}

static gboolean
is_field (const Piece *piece)
{
  return piece->kind == PIECE_FIELD || piece->kind == PIECE_ELAPSED;
}

/* "m" is a month, except after hours or before seconds. */
static gboolean
is_minutes (Piece piece, char previous)
{
  if (piece.letter != 'm' || piece.length > 2)
    return FALSE;

  while (previous != 'h' && next_piece (&piece))
    if (is_field (&piece))
      return piece.letter == 's';

  return previous == 'h';
}

static void
add_number (GString *out, gint64 number, int n_digits)
{
  g_string_append_printf (out, "%0*" G_GINT64_FORMAT, MIN (n_digits, 2), number);
}

static void
add_month (const Moment *moment, int length, GString *out)
{
  if (length <= 2)
    add_number (out, moment->month, length);
  else if (moment->is_japanese && length != 5)
    g_string_append_printf (out, "%d月", moment->month);
  else
    g_string_append_printf (out, "%.*s",
                            length == 3   ? 3
                            : length == 5 ? 1
                                          : G_MAXINT,
                            months[moment->month - 1]);
}

static void
add_weekday (const Moment *moment, const Piece *piece, GString *out)
{
  if (moment->is_japanese || piece->letter == 'a')
    g_string_append_printf (out, "%s%s", japanese_weekdays[moment->weekday],
                            piece->length > 3 ? "曜日" : "");
  else
    g_string_append_len (out, weekdays[moment->weekday], piece->length > 3 ? -1 : 3);
}

static void
add_era (const Moment *moment, const Piece *piece, GString *out)
{
  gsize i = 0;

  while (moment->year * 10000 + moment->month * 100 + moment->day < eras[i].start)
    i++;

  if (piece->letter == 'g')
    g_string_append (out, eras[i].names[MIN (piece->length, 3) - 1]);
  else
    add_number (out, moment->year - (moment->is_japanese ? eras[i].start / 10000 - 1 : 0),
                piece->length);
}

static void
add_date_field (const Moment *moment, const Piece *piece, GString *out)
{
  if (piece->letter == 'y')
    add_number (out, piece->length > 2 ? moment->year : moment->year % 100, 2);
  else if (piece->letter == 'm')
    add_month (moment, piece->length, out);
  else if (piece->letter == 'g' || piece->letter == 'e')
    add_era (moment, piece, out);
  else if (piece->length > 2)
    add_weekday (moment, piece, out);
  else
    add_number (out, moment->day, piece->length);
}

static void
add_time_field (const Moment *moment, const Piece *piece, GString *out)
{
  gboolean is_hours = piece->letter == 'h';
  gint64 count = moment->ms / (is_hours ? 3600000 : piece->letter == 'm' ? 60000 : 1000);

  if (piece->kind != PIECE_ELAPSED)
    count = is_hours && moment->has_halves ? (count + 11) % 12 + 1 : count % (is_hours ? 24 : 60);
  add_number (out, count, piece->length);
}

static void
add_half (const Moment *moment, const Piece *piece, GString *out)
{
  gboolean is_late = moment->ms % SB_DAY_MS >= SB_DAY_MS / 2;

  if (piece->length == 3)
    g_string_append_c (out, piece->text[is_late ? 2 : 0]);
  else if (moment->is_japanese)
    g_string_append (out, is_late ? "午後" : "午前");
  else
    g_string_append (out, is_late ? "PM" : "AM");
}

static void
add_piece (const Moment *moment, const Piece *piece, char previous, GString *out)
{
  if (piece->kind == PIECE_LITERAL)
    g_string_append_len (out, piece->text, piece->length);
  else if (piece->kind == PIECE_HALF)
    add_half (moment, piece, out);
  else if (piece->kind == PIECE_FRACTION)
    g_string_append_printf (out, ".%0*d", piece->length - 1,
                            (int) (moment->ms % 1000) / (int) pow (10, 4 - piece->length));
  else if (!is_field (piece))
    return;
  else if (piece->kind == PIECE_ELAPSED || strchr ("hs", piece->letter) != NULL ||
           is_minutes (*piece, previous))
    add_time_field (moment, piece, out);
  else
    add_date_field (moment, piece, out);
}

static gboolean
set_day (Moment *moment, int day)
{
  GDate date = { 0 };

  g_date_set_dmy (&date, 30, G_DATE_DECEMBER, 1899);
  g_date_add_days (&date, day + (day < FALSE_LEAP_DAY));
  moment->day = day == 0 ? 0 : g_date_get_day (&date) + (day == FALSE_LEAP_DAY);
  moment->month = day == 0 ? 1 : (int) g_date_get_month (&date);
  moment->year = MAX (g_date_get_year (&date), 1900);
  moment->weekday = (day + 6) % 7;
  return moment->year <= 9999;
}

static gboolean
asks_for_japanese (const char *section)
{
  for (Piece piece = { .next = section }; next_piece (&piece);)
    if (piece.kind == PIECE_FIELD
            ? piece.letter == 'g'
            : piece.kind == PIECE_NOTHING && (g_str_has_prefix (piece.text, "$-411]") ||
                                              g_str_has_prefix (piece.text, "$-ja")))
      return TRUE;

  return FALSE;
}

gboolean
sb_date_format_render (const char *code, double serial, int epoch, GString *out)
{
  /* A time is rounded to the last digit of its seconds, also if those are not shown. */
  double unit_ms = pow (10, 3 - MAX (find_piece (code, PIECE_FRACTION).length - 1, 0));
  Moment moment = { .ms = llround (fabs (serial) * SB_DAY_MS / unit_ms) * (gint64) unit_ms,
                    .has_halves = find_piece (code, PIECE_HALF).length > 0,
                    .is_japanese = asks_for_japanese (code) };
  gboolean is_duration = find_piece (code, PIECE_ELAPSED).length > 0;
  char previous = 0;

  if (strlen (code) > MAX_CODE_BYTES || (serial < 0 && !is_duration && epoch == 0) ||
      !set_day (&moment, (int) (moment.ms / SB_DAY_MS) + epoch))
    return FALSE;

  g_string_append (out, serial < 0 ? "-" : "");
  for (Piece piece = { .next = code }; next_piece (&piece);)
    {
      add_piece (&moment, &piece, previous, out);
      if (is_field (&piece))
        previous = piece.letter;
    }

  return TRUE;
}

/* It is the fourth, or a last one that has an @. */
static const char *
find_text_section (const char *code)
{
  guint index = 0;

  for (const char *next; index < 3 && (next = next_section (code)) != NULL; index++)
    code = next;
  return index == 3 || find_piece (code, PIECE_TEXT).length > 0 ? code : NULL;
}

gboolean
sb_format_code_takes_text (const char *code)
{
  return find_text_section (code) != NULL;
}

char *
sb_text_format_render (const char *code, const char *text)
{
  const char *section = strlen (code) <= MAX_CODE_BYTES ? find_text_section (code) : NULL;
  GString *out;

  if (section == NULL || g_str_equal (section, "@") || strstr (section, "General") != NULL)
    return NULL;

  out = g_string_new (NULL);
  for (Piece piece = { .next = section }; next_piece (&piece) && out->len <= G_MAXUINT16;)
    if (piece.kind == PIECE_TEXT)
      g_string_append (out, text);
    else if (piece.kind != PIECE_NOTHING)
      g_string_append_len (out, piece.text, piece.length);

  return g_strstrip (g_string_free (out, FALSE));
}

/* In 0.0 m, Excel takes the unit for a month, and the whole for a mistake. */
static gboolean
mixes_digits_and_dates (const char *code)
{
  static GRegex *others;
  g_autofree char *bare = NULL;
  g_auto (GStrv) sections = NULL;

  if (g_once_init_enter (&others))
    g_once_init_leave (&others,
                       g_regex_new ("\"[^\"]*\"|[\\\\_*].|\\[[^]]*]|General|E[-+]|(?<=[]s])\\.0+",
                                    G_REGEX_CASELESS, 0, NULL));
  bare = g_regex_replace_literal (others, code, -1, 0, "", 0, NULL);
  sections = g_strsplit (bare, ";", -1);
  for (char **section = sections; *section != NULL; section++)
    if (strpbrk (*section, "0#?") != NULL && strpbrk (*section, G_CSET_A_2_Z G_CSET_a_2_z) != NULL)
      return TRUE;

  return FALSE;
}

gboolean
sb_format_code_is_valid (const char *code)
{
  static const char pattern[] =
      "\\A(?!.*[\\p{Cc}\\x{fffe}\\x{ffff}])(?<section>(?:\"[^\"]*\"|[\\\\_*].|General|AM/PM|A/P|aaa+"
      "|\\[(?:\\$[^]]*|[<=>]+-?[\\d.]+|h+|m+|s+|Color ?\\d+|DBNum\\d|Black|Blue|Cyan|Green|Magenta"
      "|Red|White|Yellow)]|[ymdhsge]|[^a-z\"[\\\\_*;])*+)(?:;(?&section)){0,3}\\z";
  static GRegex *regex;

  if (g_once_init_enter (&regex))
    g_once_init_leave (&regex, g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL));
  return *code != '\0' && g_regex_match (regex, code, 0, NULL) && !mixes_digits_and_dates (code);
}
