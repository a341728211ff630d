/* SPDX-License-Identifier: MIT */

/* Cuts a CSV into fields. libcsv tells neither whether a field was quoted, which is how text that
 * looks like a number stays text, nor the line, which messages need. */

#include "document/table/formats.h"
#include "document/table/values.h"

/* Of two that fit as well, the earlier is less likely to be part of a value. */
#define DELIMITERS "\t;,|"
#define DELIMITER_COUNT 4
#define SAMPLE_ROWS 200

typedef struct
{
  SbCsv csv;
  const char *next;
  guint line;
  gboolean is_raw;
  gboolean has_bom;
  GString *field;
} Splitter;

/* Returns: (nullable): the quote that closes the one at @open. */
static const char *
find_closing_quote (const char *open)
{
  const char *quote = strchr (open + 1, '"');

  while (quote != NULL && quote[1] == '"')
    quote = strchr (quote + 2, '"');
  return quote;
}

/* Counts each delimiter outside quotes, and returns the end of the row. */
static const char *
count_delimiters (const char *text, guint counts[DELIMITER_COUNT])
{
  gboolean is_field_start = TRUE;

  for (; *text != '\0' && *text != '\r' && *text != '\n'; text++)
    {
      const char *found = strchr (DELIMITERS, *text);
      const char *close = is_field_start && *text == '"' ? find_closing_quote (text) : NULL;

      if (found != NULL)
        counts[found - DELIMITERS]++;
      is_field_start = found != NULL || (is_field_start && *text == ' ');
      text = close != NULL ? close : text;
    }

  return text;
}

/* The rows that have the delimiter, and again those that agree on how often. */
static guint
score_delimiter (guint counts[][DELIMITER_COUNT], guint rows, guint which)
{
  guint having = 0, agreeing = 0;

  for (guint i = 0; i < rows; i++)
    if (counts[i][which] > 0)
      {
        guint same = 0;

        for (guint j = i; j < rows; j++)
          same += counts[j][which] == counts[i][which];
        agreeing = MAX (agreeing, same);
        having++;
      }

  /* A few in a single column are part of its text. */
  return counts[0][which] > 0 || (having > 1 && having * 4 > rows) ? having + agreeing : 0;
}

static char
find_delimiter (const char *text, gboolean is_named_tsv)
{
  guint counts[SAMPLE_ROWS][DELIMITER_COUNT] = { 0 };
  guint rows = 0, best = 0;
  char delimiter = is_named_tsv ? '\t' : ',';

  while (rows < SAMPLE_ROWS && *(text += strspn (text, "\r\n")) != '\0')
    text = count_delimiters (text, counts[rows++]);

  for (guint i = 0; i < DELIMITER_COUNT; i++)
    {
      guint score = score_delimiter (counts, rows, i);

      if (score > best && (!is_named_tsv || i == 0 || counts[0][i] > 0))
        {
          best = score;
          delimiter = DELIMITERS[i];
        }
    }

  return delimiter;
}

static void
skip_line_break (Splitter *self)
{
  self->next += self->next[0] == '\r';
  self->next += self->next[0] == '\n';
  self->line++;
}

/* The lines "Price", "1,5" and "2,25" are one column, or two under a title. */
static gboolean
check_single_column (Splitter rest, GError **error)
{
  g_autofree char *example = NULL;
  guint line = 0;

  if (rest.csv.delimiter != ',' || rest.next[strcspn (rest.next, ",\r\n")] == ',')
    return TRUE;

  for (guint i = 0; i < SAMPLE_ROWS && *rest.next != '\0'; i++, skip_line_break (&rest))
    {
      g_autofree char *text = g_strndup (rest.next, strcspn (rest.next, "\r\n"));
      double readings[2];

      rest.next += strlen (text);
      if (strchr (text, ',') == NULL)
        continue;
      if (sb_number_parse (text, readings) == SB_READING_NONE)
        return TRUE;
      if (example == NULL)
        {
          example = g_steal_pointer (&text);
          line = rest.line;
        }
    }

  return example == NULL ||
         sb_source_fail (rest.csv.source, error,
                         "ambiguous: on line %u, \"%s\" may be one number or two cells. Give "
                         "delimiter: \";\" for one, or delimiter: \",\" for two.",
                         line, example);
}

static gboolean
choose_delimiter (Splitter *self, GError **error)
{
  const SbSource *source = self->csv.source;
  const char *given = sb_host->get_string (source->job->call, "delimiter");
  const char *text = self->next;

  if (given != NULL && (strlen (given) != 1 || strchr ("\"\r\n", given[0]) != NULL))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "delimiter must be an ASCII character other than a quote or a line break.");

  /* Excel's own way to name it. */
  if (g_ascii_strncasecmp (text, "sep=", 4) == 0 && strcspn (text, "\r\n") == 5)
    {
      self->csv.delimiter = text[4];
      self->next += 5;
      skip_line_break (self);
    }

  if (given != NULL)
    self->csv.delimiter = given[0];
  if (self->csv.delimiter != '\0')
    return TRUE;

  self->csv.delimiter = find_delimiter (text, g_str_has_suffix (source->path, ".tsv"));
  return check_single_column (*self, error);
}

static const char *
skip_spaces (const Splitter *self, const char *text)
{
  while (*text == ' ' && self->csv.delimiter != ' ')
    text++;
  return text;
}

static void
take_quoted (Splitter *self, const char *open, const char *close)
{
  for (const char *p = open + 1; p < close; p += *p == '"' ? 2 : 1)
    {
      /* A line break in a cell is LF, whatever system saved the file. */
      if (p[0] == '\r' && p[1] == '\n')
        continue;
      self->line += *p == '\r' || *p == '\n';
      g_string_append_c (self->field, *p == '\r' ? '\n' : *p);
    }
  self->next = skip_spaces (self, close + 1);
}

static gboolean
has_outer_space (const GString *field)
{
  return field->len > 0 &&
         (g_ascii_isspace (field->str[0]) || g_ascii_isspace (field->str[field->len - 1]));
}

static gboolean
take_field (Splitter *self, gboolean *is_quoted, GError **error)
{
  const char ends[] = { self->csv.delimiter, '\r', '\n', '\0' };
  const char *start = skip_spaces (self, self->next);
  const char *close = *start == '"' ? find_closing_quote (start) : NULL;
  gsize length;

  g_string_truncate (self->field, 0);
  *is_quoted = close != NULL && strchr (ends, *skip_spaces (self, close + 1)) != NULL;
  if (*is_quoted)
    {
      take_quoted (self, start, close);
      return TRUE;
    }

  /* In `"Big" Ben` the quotes are text. One that stays open would swallow the rows after it. */
  length = strcspn (start, ends);
  if (*start == '"' && (close == NULL || close > start + length))
    return sb_source_fail (self->csv.source, error,
                           "damaged or cut short: the quote that opens a cell on line %u does not "
                           "close at the cell's end. A quote inside a cell must be doubled.",
                           self->line);

  g_string_append_len (self->field, self->next, start + length - self->next);
  if (!self->is_raw && has_outer_space (self->field))
    g_string_set_size (self->field, strlen (g_strstrip (self->field->str)));
  self->next = start + length;
  return TRUE;
}

/* Takes off what marks a field as text for a spreadsheet: '007, or ="007". */
static gboolean
remove_text_mark (GString *field)
{
  if (field->str[0] == '\'' && sb_csv_takes_apostrophe (field->str + 1))
    g_string_erase (field, 0, 1);
  else if (field->str[0] == '=' && field->str[1] == '"' &&
           strchr (field->str + 2, '"') == field->str + field->len - 1)
    g_string_erase (g_string_truncate (field, field->len - 1), 0, 2);
  else
    return FALSE;

  return TRUE;
}

static gboolean
add_field (Splitter *self, SbCell cell, gboolean is_quoted, GError **error)
{
  SbBook *book = self->csv.book;

  /* Some programs quote all but the header. Ours, which has a BOM, means it. */
  if (!is_quoted && (cell.row > 0 || self->has_bom))
    self->csv.quotes_mean_text = TRUE;

  if (remove_text_mark (self->field) || self->is_raw)
    cell.type = SB_CELL_TEXT;
  else if (is_quoted && strchr (self->field->str, self->csv.delimiter) == NULL)
    cell.type = SB_CELL_QUOTED_FIELD;
  else
    cell.type = SB_CELL_FIELD;

  cell.text = sb_book_keep (book, self->field->str);
  return sb_book_add_cell (book, book->chosen, cell, error);
}

/* Returns the number of fields, or 0. */
static guint
take_row (Splitter *self, GError **error)
{
  SbCell cell = { .row = self->csv.lines->len };

  g_array_append_val (self->csv.lines, self->line);
  for (;; cell.column++, self->next++)
    {
      gboolean is_quoted;

      if (!take_field (self, &is_quoted, error) ||
          (self->field->len > 0 && !add_field (self, cell, is_quoted, error)))
        return 0;
      if (*self->next != self->csv.delimiter)
        break;
    }

  skip_line_break (self);
  return cell.column + 1U;
}

/* A delimiter that should have been in quotes shifts the cells after it. */
static void
note_long_row (const SbCsv *csv, const GArray *lengths)
{
  const SbSheet *sheet = csv->book->chosen;
  guint header = sb_sheet_find_header (sheet);

  for (SbRow row = { 0 }; sb_sheet_next_row (sheet, &row);)
    if (row.index > header &&
        row.cells[row.count - 1].column >= g_array_index (lengths, guint, header))
      {
        sb_book_note (csv->book,
                      "Line %u has more cells than the header: a value may hold the delimiter "
                      "without quotes.",
                      g_array_index (csv->lines, guint, row.index));
        return;
      }
}

gboolean
sb_csv_read (const SbSource *source, SbBook *book, GError **error)
{
  g_autofree char *text = sb_source_decode (source, NULL, error);
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) lengths = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GString) field = g_string_new (NULL);
  Splitter self = {
    { source, book, .lines = lines }, text, 1, (book->flags & SB_BOOK_RAW) != 0, .field = field
  };

  if (text == NULL || !choose_delimiter (&self, error))
    return FALSE;
  if (sb_book_add_sheet (book, NULL, FALSE) == NULL)
    return TRUE;

  self.has_bom = *(const guchar *) g_bytes_get_data (source->bytes, NULL) == 0xef;
  /* DOS ends a file with ^Z. */
  if (g_str_has_suffix (text, "\x1a"))
    text[strlen (text) - 1] = '\0';

  while (*self.next != '\0')
    {
      guint length = take_row (&self, error);

      if (length == 0)
        return FALSE;
      g_array_append_val (lengths, length);
    }

  if (!sb_csv_assign_types (&self.csv, error))
    return FALSE;

  note_long_row (&self.csv, lengths);
  return TRUE;
}
