/* SPDX-License-Identifier: MIT */

/* Finds the numbers, dates and booleans among a CSV's fields.
 *
 * One pass settles what is certain, and gathers the conventions that the other fields show: 1,5
 * has a decimal comma, and 13/2/2024 the day first. A second pass applies them. */

#include "document/table/formats.h"
#include "document/table/values.h"

/* Each SbReading has the conventions that some field requires. */
typedef struct
{
  guint8 decimal;
  guint8 order;
  guint8 has_cells;
  guint8 has_codes;
} Column;

typedef struct
{
  const SbCsv *csv;
  Column file;
  SbReading decimal; /* for every column, if it is known */
  gboolean is_decimal_assumed;
  gboolean has_noted_dates;
} Typist;

static gboolean
is_boolean (const char *text)
{
  return g_ascii_isalpha (*text) &&
         (g_ascii_strcasecmp (text, "true") == 0 || g_ascii_strcasecmp (text, "false") == 0);
}

gboolean
sb_csv_is_value (const char *text)
{
  double numbers[2];
  SbMoment moments[2];

  return is_boolean (text) || sb_number_is_digits (text) ||
         sb_number_parse (text, numbers) != SB_READING_NONE ||
         sb_date_parse (text, moments) != SB_READING_NONE;
}

gboolean
sb_csv_is_formula (const char *text)
{
  double numbers[2];

  text += strspn (text, " \t\r\n");
  return text[0] != '\0' && g_utf8_strchr ("=+-@＝＋－＠", -1, g_utf8_get_char (text)) != NULL &&
         !g_str_equal (text, "-") && sb_number_parse (text, numbers) == SB_READING_NONE;
}

gboolean
sb_csv_takes_apostrophe (const char *text)
{
  text += strspn (text, "'");
  return sb_csv_is_formula (text) || sb_csv_is_value (text);
}

static gboolean
is_one_way (SbReading reading)
{
  return reading == SB_READING_FIRST || reading == SB_READING_SECOND;
}

static void
set_number (SbCell *cell, SbCellType type, double number)
{
  cell->type = type;
  cell->number = number;
}

static void
set_date (const Typist *self, SbCell *cell, const SbMoment *moment)
{
  g_autofree char *iso =
      moment->is_utc || sb_date_is_plain (cell->text) ? NULL : sb_date_format (moment);

  cell->type = SB_CELL_DATE;
  if (iso != NULL && !g_str_equal (iso, cell->text))
    cell->text = sb_book_keep (self->csv->book, iso);
}

static void
survey_field (Typist *self, SbCell *cell, Column *column)
{
  double numbers[2];
  SbMoment moments[2];
  SbReading reading;

  if (sb_number_is_digits (cell->text))
    {
      /* A header such as "01", for January, says nothing of what is under it. */
      column->has_codes |= column->has_cells && sb_number_is_code (cell->text);
    }
  else if (is_boolean (cell->text))
    set_number (cell, SB_CELL_BOOLEAN, g_ascii_tolower (cell->text[0]) == 't');
  else if (!sb_date_is_plain (cell->text) &&
           (reading = sb_number_parse (cell->text, numbers)) != SB_READING_NONE)
    {
      /* Among commas, 123.456.789 is more likely an identifier than a sign of decimal commas. */
      gboolean is_doubtful = self->csv->delimiter == ',' && reading == SB_READING_SECOND &&
                             strchr (cell->text, ',') == NULL;

      column->decimal |= is_one_way (reading) && !is_doubtful ? reading : 0;
    }
  else if ((reading = sb_date_parse (cell->text, moments)) == SB_READING_CERTAIN)
    set_date (self, cell, &moments[0]);
  else if (reading == SB_READING_NONE)
    cell->type = SB_CELL_TEXT;
  else
    column->order |= is_one_way (reading) ? reading : 0;

  self->file.decimal |= column->decimal;
  self->file.order |= column->order;
}

static void
choose_decimal (Typist *self)
{
  const char *given = sb_host->get_string (self->csv->source->job->call, "decimal");

  if (given != NULL)
    self->decimal = given[0] == '.' ? SB_READING_FIRST : SB_READING_SECOND;
  else if (self->csv->delimiter == ',' && self->file.decimal != SB_READING_SECOND)
    {
      /* Where the decimal mark is a comma, spreadsheets separate with semicolons. */
      self->decimal = SB_READING_FIRST;
      self->is_decimal_assumed = self->file.decimal == SB_READING_NONE;
    }
}

static guint
get_line (const Typist *self, const SbCell *cell)
{
  return g_array_index (self->csv->lines, guint, cell->row);
}

static gboolean
settle_number (Typist *self, SbCell *cell, const Column *column, SbReading reading,
               const double numbers[2], GError **error)
{
  SbReading decimal = self->decimal ?: column->decimal ?: self->file.decimal;

  if (reading == SB_READING_EITHER && !is_one_way (decimal))
    return sb_source_fail (self->csv->source, error,
                           "ambiguous: on line %u, \"%s\" is %.15g with decimal: \".\" and %.15g "
                           "with decimal: \",\". Give that option.",
                           get_line (self, cell), cell->text, numbers[0], numbers[1]);

  if (reading == SB_READING_EITHER && self->is_decimal_assumed && strchr (cell->text, ',') != NULL)
    {
      sb_book_note (self->csv->book,
                    "On line %u, \"%s\" was read as %.15g. If it is %.15g, give decimal: \",\".",
                    get_line (self, cell), cell->text, numbers[0], numbers[1]);
      self->is_decimal_assumed = FALSE;
    }

  if (reading == SB_READING_CERTAIN || (reading & decimal) != 0)
    {
      gboolean has_comma = (reading & decimal) == SB_READING_SECOND;

      cell->n_decimals = sb_number_count_padded_decimals (cell->text, has_comma ? ',' : '.');
      set_number (cell, SB_CELL_NUMBER, numbers[has_comma]);
    }
  return TRUE;
}

static void
settle_date (Typist *self, SbCell *cell, const Column *column)
{
  SbMoment moments[2];
  SbReading reading = sb_date_parse (cell->text, moments);
  SbReading order = column->order ?: self->file.order;

  if (is_one_way (order) && (reading & order) != 0)
    set_date (self, cell, &moments[order == SB_READING_SECOND]);
  else if (reading != SB_READING_NONE && !self->has_noted_dates)
    {
      sb_book_note (self->csv->book,
                    "Dates such as \"%s\" on line %u stay as they are written: the file does not "
                    "show whether the day or the month comes first.",
                    cell->text, get_line (self, cell));
      self->has_noted_dates = TRUE;
    }
}

static gboolean
settle_field (Typist *self, SbCell *cell, const Column *column, GError **error)
{
  double numbers[2];
  SbReading reading;

  cell->type = SB_CELL_TEXT;
  /* Under the postal code 02134, 98101 is one too. */
  if (column->has_codes && sb_number_is_digits (cell->text))
    return TRUE;

  reading = sb_number_parse (cell->text, numbers);
  if (reading != SB_READING_NONE)
    return settle_number (self, cell, column, reading, numbers, error);

  settle_date (self, cell, column);
  return TRUE;
}

/* For a reader, a field stays as it is written. Its type only helps to find the header. */
static void
mark_values (SbSheet *sheet)
{
  for (guint i = 0; i < sheet->cells->len; i++)
    {
      SbCell *cell = &g_array_index (sheet->cells, SbCell, i);

      if (cell->type != SB_CELL_TEXT)
        cell->type = sb_csv_is_value (cell->text) ? SB_CELL_SHOWN : SB_CELL_TEXT;
    }
}

static gboolean
type_fields (const SbCsv *csv, GError **error)
{
  const SbSheet *sheet = csv->book->chosen;
  SbCell *cells = (SbCell *) sheet->cells->data;
  g_autofree Column *columns = g_new0 (Column, sheet->width);
  Typist self = { csv };

  for (guint i = 0; i < sheet->cells->len; i++)
    {
      if (cells[i].type == SB_CELL_FIELD)
        survey_field (&self, &cells[i], &columns[cells[i].column]);
      columns[cells[i].column].has_cells = TRUE;
    }

  choose_decimal (&self);
  for (guint i = 0; i < sheet->cells->len; i++)
    if (cells[i].type == SB_CELL_FIELD &&
        !settle_field (&self, &cells[i], &columns[cells[i].column], error))
      return FALSE;

  return TRUE;
}

gboolean
sb_csv_assign_types (const SbCsv *csv, GError **error)
{
  SbSheet *sheet = csv->book->chosen;
  SbCell *cells = (SbCell *) sheet->cells->data;

  for (guint i = 0; i < sheet->cells->len; i++)
    if (cells[i].type == SB_CELL_QUOTED_FIELD)
      cells[i].type = csv->quotes_mean_text ? SB_CELL_TEXT : SB_CELL_FIELD;

  if (csv->book->flags & SB_BOOK_AS_SHOWN)
    {
      mark_values (sheet);
      return TRUE;
    }

  sb_csv_protect_columns (csv);
  return type_fields (csv, error);
}
