/* SPDX-License-Identifier: MIT */

/* Finds the columns of a CSV that only look like numbers or dates: versions such as 1.10, part
 * numbers such as 4500-10-1. One field seldom tells, so its neighbours decide with it. */

#include <math.h>

#include "document/table/formats.h"
#include "document/table/values.h"

/* Any double can be told by 17. Programs that print more give its exact digits. */
#define MAX_DOUBLE_DIGITS 17

typedef struct
{
  const SbCell *padded;  /* the first of those with the most decimals that end in a zero, as 1.10 */
  const SbCell *round;   /* the first such as 2.0 */
  const SbCell *inexact; /* the first with digits that a number would lose */
  const SbCell *code;    /* the first that is shaped like a date, with no likely year */
  const SbCell *twin;    /* the first fraction that is another with more zeros, as 1.10 is 1.1 */
  const SbCell *pair[2]; /* the first other two that spell one number */
  GHashTable *spellings; /* a number → the first field that spells it in more than the plain way */
  guint8 n_padded_decimals;
  guint8 fewest_decimals; /* of those that are not round, or 0 */
  guint8 has_versions;    /* such as 1.2.3 */
  guint8 has_amounts;     /* a sign, grouped digits or an exponent, which no version has */
} Column;

/* A field that is up to three groups of digits, with one separator between them. */
typedef struct
{
  guint count; /* 0 for any other field */
  char separator;
  const char *starts[3];
  gsize lengths[3];
} Groups;

static Groups
split (const char *text)
{
  Groups groups = { 0, text[sb_count_digits (text)] };

  while (groups.count < G_N_ELEMENTS (groups.starts) && g_ascii_isdigit (*text))
    {
      groups.starts[groups.count] = text;
      text += groups.lengths[groups.count++] = sb_count_digits (text);
      if (*text == '\0')
        return groups;
      if (*text++ != groups.separator)
        break;
    }

  return (Groups){ 0 };
}

/* Dashes are what part numbers use most, so with them a year has to be a near one. Databases mark
 * "never" and "for ever" with the years 0, 1 and 9999. */
static gboolean
is_likely_year (const char *text, char separator)
{
  guint64 year = g_ascii_strtoull (text, NULL, 10);

  return year <= 1 || year == 9999 ||
         (separator == '-' ? year >= 1900 && year < 2100 : year >= 1000 && year < 3000);
}

static gboolean
is_code (const char *text, const Groups *groups)
{
  guint year = groups->lengths[0] > 2 ? 0 : 2;

  return groups->count == 3 && strchr ("-/.", groups->separator) != NULL &&
         groups->lengths[year] == 4 && !is_likely_year (groups->starts[year], groups->separator) &&
         !sb_date_is_iso (text);
}

/* The digits of a number before its exponent, without the zeros at either end. */
static GString *
dup_significant_digits (const char *text)
{
  GString *digits = g_string_new (NULL);

  for (; *text != '\0' && g_ascii_tolower (*text) != 'e'; text++)
    if (g_ascii_isdigit (*text) && (*text != '0' || digits->len > 0))
      g_string_append_c (digits, *text);
  while (digits->len > 0 && digits->str[digits->len - 1] == '0')
    g_string_truncate (digits, digits->len - 1);

  return digits;
}

static gboolean
is_inexact (const char *text)
{
  g_autoptr (GString) written = NULL;
  g_autoptr (GString) kept = NULL;
  g_autofree char *printed = NULL;
  double numbers[2];
  SbReading reading;

  if (strlen (text) <= MAX_DOUBLE_DIGITS + 1 || !(g_ascii_isdigit (*text) || *text == '-'))
    return FALSE;

  written = dup_significant_digits (text);
  if (written->len <= MAX_DOUBLE_DIGITS ||
      (reading = sb_number_parse (text, numbers)) == SB_READING_NONE)
    return FALSE;

  printed = g_strdup_printf ("%.*e", (int) written->len - 1, numbers[reading == SB_READING_SECOND]);
  kept = dup_significant_digits (printed);
  return !g_string_equal (written, kept);
}

static void
survey_decimals (Column *column, const SbCell *cell, const char *decimals, gsize length)
{
  guint8 count = MIN (length, G_MAXUINT8);

  if (strspn (decimals, "0") == length)
    {
      column->round = column->round ?: cell;
      return;
    }

  column->fewest_decimals = MIN (column->fewest_decimals ?: count, count);

  /* 1.2340 is how a TSV shows that 1.234 is not a thousand and more. */
  if (decimals[length - 1] == '0' && count > column->n_padded_decimals &&
      !(length == 4 && decimals[2] != '0'))
    {
      column->padded = cell;
      column->n_padded_decimals = count;
    }
}

static gboolean
is_amount (const char *text)
{
  double numbers[2];

  return (g_ascii_isdigit (*text) || *text == '-') && strpbrk (text, "-,eE") != NULL &&
         strchr (text + 1, '-') == NULL && sb_number_parse (text, numbers) != SB_READING_NONE;
}

static void
survey (Column *column, const SbCell *cell)
{
  Groups groups = split (cell->text);

  if (column->inexact == NULL && is_inexact (cell->text))
    column->inexact = cell;

  if (groups.count == 2 && groups.separator == '.')
    survey_decimals (column, cell, groups.starts[1], groups.lengths[1]);
  else if (is_code (cell->text, &groups))
    column->code = column->code ?: cell;
  else if (groups.count == 3 && groups.separator == '.')
    column->has_versions |= groups.lengths[0] < 3 && groups.lengths[1] < 3 && groups.lengths[2] < 3;
  else if (groups.count != 1 && !column->has_amounts)
    column->has_amounts = is_amount (cell->text);
}

/* Returns: (nullable): a field that would lose something as a number. Where all have as many
 * decimals, as prices do, the zero of 1.10 says nothing. Beside 1.9 it does. */
static const SbCell *
find_spoiled_number (const Column *column)
{
  if (column->inexact != NULL || column->twin != NULL || column->has_amounts)
    return column->inexact ?: column->twin;
  if (column->has_versions)
    return column->padded ?: column->round;
  return column->fewest_decimals < column->n_padded_decimals ? column->padded : NULL;
}

/* Whether no other field that passes this test is the same number. */
static gboolean
is_plain (const char *text)
{
  Groups groups = split (text + (*text == '-'));

  return groups.count == 1 ||
         (groups.count == 2 && groups.separator == '.' && !g_str_has_suffix (text, "0"));
}

/* GLib's own hash for doubles drops the fraction in some versions. */
static guint
hash_number (gconstpointer number)
{
  guint64 bits;

  memcpy (&bits, number, sizeof bits);
  return (bits * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> 32;
}

/* Returns: (nullable): a field of the column that is the same number as @cell, spelled otherwise.
 */
static const SbCell *
find_other_spelling (Column *column, const SbCell *cell, double *number)
{
  double numbers[2];
  SbReading reading = sb_number_parse (cell->text, numbers);
  const SbCell *other;

  if (reading == SB_READING_NONE)
    return NULL;

  /* The sum makes 0 of -0. */
  *number = numbers[reading == SB_READING_SECOND] + 0.0;
  if (column->spellings == NULL)
    column->spellings = g_hash_table_new_full (hash_number, g_double_equal, g_free, NULL);
  other = g_hash_table_lookup (column->spellings, number);
  if (other == NULL && !is_plain (cell->text))
    g_hash_table_insert (column->spellings, g_memdup2 (number, sizeof *number), (gpointer) cell);
  return other != NULL && !g_str_equal (other->text, cell->text) ? other : NULL;
}

/* 1.10 may well be another thing than 1.1. 2.0 is seldom another than 2, so such a pair is only
 * told of. */
static void
compare_spellings (Column *column, const SbCell *cell)
{
  double number = 0;
  const SbCell *other = find_other_spelling (column, cell, &number);

  if (other == NULL)
    return;

  if (number != floor (number) && g_str_has_prefix (other->text, cell->text))
    column->twin = column->twin ?: other;
  else if (number != floor (number) && g_str_has_prefix (cell->text, other->text))
    column->twin = column->twin ?: cell;
  else if (column->pair[0] == NULL)
    {
      column->pair[0] = other;
      column->pair[1] = cell;
    }
}

/* The plain spellings come last, so that they need not be remembered. */
static void
survey_spellings (const SbCsv *csv, Column *columns)
{
  const SbSheet *sheet = csv->book->chosen;
  const SbCell *cells = (SbCell *) sheet->cells->data;

  for (gboolean plain = FALSE; plain <= TRUE; plain++)
    for (guint i = 0; i < sheet->cells->len; i++)
      if (cells[i].type == SB_CELL_FIELD &&
          (!plain || columns[cells[i].column].spellings != NULL) &&
          is_plain (cells[i].text) == plain)
        compare_spellings (&columns[cells[i].column], &cells[i]);

  for (guint i = 0; i < sheet->width; i++)
    g_clear_pointer (&columns[i].spellings, g_hash_table_unref);
}

static void
note_merged_spellings (const SbCsv *csv, const Column *columns)
{
  for (guint i = 0; i < csv->book->chosen->width; i++)
    if (columns[i].pair[0] != NULL && find_spoiled_number (&columns[i]) == NULL)
      {
        g_autofree char *name = sb_cell_name (columns[i].pair[0]);

        sb_book_note (csv->book,
                      "Spellings such as \"%.64s\" in %s and \"%.64s\" are read as one number. "
                      "readTable's option raw keeps them apart.",
                      columns[i].pair[0]->text, name, columns[i].pair[1]->text);
        return;
      }
}

static void
keep_as_text (const SbCsv *csv, gboolean *has_noted, SbCell *cell, const SbCell *reason,
              const char *why)
{
  cell->type = SB_CELL_TEXT;
  if (!*has_noted)
    {
      g_autofree char *name = sb_cell_name (reason);

      sb_book_note (csv->book, "Columns such as that of %s stay text, since \"%.64s\" %s.", name,
                    reason->text, why);
    }
  *has_noted = TRUE;
}

static void
protect (const SbCsv *csv, const Column *column, SbCell *cell, gboolean *has_noted)
{
  const SbCell *spoiled = find_spoiled_number (column);
  double numbers[2];
  SbMoment moments[2];

  if (spoiled != NULL && sb_number_parse (cell->text, numbers) != SB_READING_NONE)
    keep_as_text (csv, has_noted, cell, spoiled, "would lose digits as a number");
  else if (column->code != NULL && sb_date_parse (cell->text, moments) != SB_READING_NONE)
    keep_as_text (csv, has_noted, cell, column->code, "seems to be a code, not a date");
}

void
sb_csv_protect_columns (const SbCsv *csv)
{
  const SbSheet *sheet = csv->book->chosen;
  SbCell *cells = (SbCell *) sheet->cells->data;
  g_autofree Column *columns = g_new0 (Column, sheet->width);
  gboolean has_noted = FALSE;

  for (guint i = 0; i < sheet->cells->len; i++)
    if (cells[i].type == SB_CELL_FIELD)
      survey (&columns[cells[i].column], &cells[i]);
  survey_spellings (csv, columns);
  note_merged_spellings (csv, columns);

  for (guint i = 0; i < sheet->cells->len; i++)
    if (cells[i].type == SB_CELL_FIELD)
      protect (csv, &columns[cells[i].column], &cells[i], &has_noted);
}
