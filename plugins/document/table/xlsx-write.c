/* SPDX-License-Identifier: MIT */

#include <math.h>
#include <xlsxwriter.h>

#include "base/cleanup.h"
#include "document/table/formats.h"
#include "document/table/values.h"

#define MAX_CELL_UNITS 32767
#define MAX_NUMBER 9.99999999999999e307
#define FIRST_SAFE_DAY 61 /* 1900-03-01: spreadsheets disagree on those before it */

/* In widths of a digit. */
#define MIN_WIDTH 6
#define MAX_WIDTH 60
#define MAX_GENERAL_WIDTH 11
#define PORTRAIT_WIDTH 90

/* In points. */
#define LINE_HEIGHT 17
#define MAX_ROW_HEIGHT 409

typedef enum
{
  STYLE_GENERAL,
  STYLE_TEXT,
  STYLE_WRAPPED,

  /* Values, which are aligned right. */
  STYLE_NUMBER,
  STYLE_INTEGER,
  STYLE_BOOLEAN,
  STYLE_DATE,
  STYLE_DATE_TIME,
  STYLE_UTC,
  STYLE_TIME,
  STYLE_COUNT,
} Style;

static const char *const number_formats[STYLE_COUNT] = {
  [STYLE_TEXT] = "@", /* it stays text when the user edits it */
  [STYLE_INTEGER] = "0",
  [STYLE_BOOLEAN] = "\"TRUE\";\"TRUE\";\"FALSE\"", /* or LibreOffice shows 1 and 0 */
  [STYLE_DATE] = "yyyy\\-mm\\-dd",
  [STYLE_DATE_TIME] = "yyyy\\-mm\\-dd\\ hh:mm:ss",
  [STYLE_UTC] = "yyyy\\-mm\\-dd\\ hh:mm:ss\" UTC\"",
  [STYLE_TIME] = "[hh]:mm:ss",
};

typedef enum
{
  PART_BODY,
  PART_TITLE,
  PART_HEADER,
  PART_RIGHT_HEADER, /* over a column of values */
  PART_COUNT,
} Part;

typedef struct
{
  SbBook *book;
  lxw_workbook *workbook;
  lxw_worksheet *worksheet;
  lxw_format *formats[PART_COUNT][STYLE_COUNT];
  lxw_format *fixed[PART_COUNT][SB_CELL_MAX_DECIMALS + 1]; /* by their number of decimals */
  GString *scratch;
  guint lines; /* of the tallest cell in the row */
} Writer;

static lxw_format *
make_format (Writer *self, Part part, Style style)
{
  lxw_format *format = workbook_add_format (self->workbook);

  format_set_align (format, LXW_ALIGN_VERTICAL_TOP);
  if (number_formats[style] != NULL)
    format_set_num_format (format, number_formats[style]);
  if (style == STYLE_WRAPPED)
    format_set_text_wrap (format);
  if (style >= STYLE_NUMBER || part == PART_RIGHT_HEADER)
    {
      /* The indent keeps a value off the text in the next column. */
      format_set_align (format, LXW_ALIGN_RIGHT);
      format_set_indent (format, 1);
    }
  if (part >= PART_HEADER)
    {
      format_set_bold (format);
      format_set_bg_color (format, 0xf2f2f2);
      format_set_bottom (format, LXW_BORDER_THIN);
    }
  return format;
}

static lxw_format *
get_format (Writer *self, Part part, Style style)
{
  if (self->formats[part][style] == NULL)
    self->formats[part][style] = make_format (self, part, style);
  return self->formats[part][style];
}

/* Shows 1.50 with its zero. */
static lxw_format *
get_fixed_format (Writer *self, Part part, guint n_decimals)
{
  lxw_format **format = &self->fixed[part][n_decimals];

  if (*format == NULL)
    {
      g_autofree char *code = g_strdup_printf ("%.*f", (int) n_decimals, 0.0);

      *format = make_format (self, part, STYLE_NUMBER);
      format_set_num_format (*format, code);
    }
  return *format;
}

typedef struct
{
  guint units; /* of UTF-16, as Excel counts */
  guint width; /* of the widest line */
  guint lines; /* once wrapped */
} Size;

static Size
measure (const char *text)
{
  Size size = { .lines = 1 };
  guint width = 0, wrapped = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);
      guint step = c > 0x7f && g_unichar_iswide_cjk (c) ? 2 : 1;

      size.units += c > 0xffff ? 2 : 1;
      width = c == '\n' ? 0 : width + step;
      size.width = MAX (size.width, width);
      wrapped += step;
      if (c == '\n' || wrapped > MAX_WIDTH)
        {
          size.lines++;
          wrapped = 0;
        }
    }

  return size;
}

/* libxlsxwriter leaves alone what looks like an escape, and what XML forbids beyond the control
 * characters. */
static const char *
escape (GString *out, const char *text)
{
  if (strpbrk (text, "_\xef") == NULL)
    return text;

  g_string_truncate (out, 0);
  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (c == 0xfffe || c == 0xffff ||
          (c == '_' && p[1] == 'x' && strspn (p + 2, SB_DIGITS "abcdefABCDEF") == 4))
        g_string_append_printf (out, "_x%04X_", c);
      else
        g_string_append_unichar (out, c);
    }
  return out->str;
}

static gboolean
fail_cell (const SbCell *cell, const char *problem, GError **error)
{
  g_autofree char *name = sb_cell_name (cell);

  return sb_fail (error, SB_ERROR_TOO_LARGE, "Cell %s %s. Write CSV, which has no such limit.",
                  name, problem);
}

static gboolean
check_status (lxw_error status, GError **error)
{
  return status == LXW_NO_ERROR ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "The XLSX could not be put together (%s). Split the rows, or write CSV.",
                  lxw_strerror (status));
}

static gboolean
write_text (Writer *self, const SbCell *cell, Part part, guint *width, GError **error)
{
  const char *text = cell->text;
  Style style = STYLE_GENERAL;
  Size size = measure (text);

  *width = size.width;
  if (size.units > MAX_CELL_UNITS)
    return fail_cell (cell, "has more than Excel's 32,767 characters", error);

  if (strchr (text, '\n') != NULL || (*width > MAX_WIDTH && part != PART_TITLE))
    style = STYLE_WRAPPED;
  else if (g_ascii_isdigit (text[0]) || sb_csv_is_formula (text))
    style = STYLE_TEXT;
  if (style == STYLE_WRAPPED)
    self->lines = MAX (self->lines, size.lines);

  return check_status (worksheet_write_string (self->worksheet, cell->row, cell->column,
                                               escape (self->scratch, text),
                                               get_format (self, part, style)),
                       error);
}

/* Returns STYLE_GENERAL for a date that Excel cannot show. */
static Style
convert_date (const char *text, double *serial)
{
  SbMoment readings[2];
  const SbMoment *moment = &readings[0];
  char *end;

  *serial = (double) g_ascii_strtoll (text, &end, 10) / 24;
  if (*end == ':')
    {
      *serial += (double) g_ascii_strtoll (end + 1, &end, 10) / (24 * 60);
      *serial += g_ascii_strtod (end + 1, NULL) * 1000 / SB_DAY_MS;
      return text[0] != '-' ? STYLE_TIME : STYLE_GENERAL;
    }
  if (sb_date_parse (text, readings) != SB_READING_CERTAIN || moment->day < FIRST_SAFE_DAY)
    return STYLE_GENERAL;

  *serial = moment->day + (double) moment->ms / SB_DAY_MS;
  /* JavaScript has no date without a time: new Date("2024-01-05") is midnight in UTC. */
  if (moment->is_utc)
    return moment->ms != 0 ? STYLE_UTC : STYLE_DATE;
  return moment->has_time ? STYLE_DATE_TIME : STYLE_DATE;
}

static gboolean
write_cell (Writer *self, const SbCell *cell, Part part, guint *width, GError **error)
{
  Style style = STYLE_GENERAL;
  double number = 0;

  if (cell->type == SB_CELL_DATE)
    style = convert_date (cell->text, &number);
  if (cell->type == SB_CELL_TEXT || (cell->type == SB_CELL_DATE && style == STYLE_GENERAL))
    return write_text (self, cell, part, width, error);

  sb_cell_append_text (cell, g_string_truncate (self->scratch, 0));
  *width = self->scratch->len;
  if (cell->type == SB_CELL_BOOLEAN)
    return check_status (worksheet_write_boolean (self->worksheet, cell->row, cell->column,
                                                  cell->number != 0,
                                                  get_format (self, part, STYLE_BOOLEAN)),
                         error);

  if (cell->type == SB_CELL_NUMBER)
    {
      number = cell->number;
      style = STYLE_NUMBER;
      if (fabs (number) > MAX_NUMBER)
        return fail_cell (cell, "has a number larger than Excel's largest", error);

      /* The general format would show 4901234567894 as 4.90123E+12. */
      if (*width > MAX_GENERAL_WIDTH && fabs (number) < 1e15 && number == floor (number))
        style = STYLE_INTEGER;
      else if (cell->n_decimals == 0)
        *width = MIN (*width, MAX_GENERAL_WIDTH + 1);
    }
  else if (style == STYLE_DATE)
    *width = strlen ("2000-01-01");

  return check_status (worksheet_write_number (self->worksheet, cell->row, cell->column, number,
                                               cell->n_decimals > 0
                                                   ? get_fixed_format (self, part, cell->n_decimals)
                                                   : get_format (self, part, style)),
                       error);
}

static gboolean
has_text (const SbRow *row)
{
  for (guint i = 0; i < row->count; i++)
    if (row->cells[i].type == SB_CELL_TEXT)
      return TRUE;

  return FALSE;
}

/* Goes by the row under the header. */
static gboolean
is_over_values (const SbSheet *sheet, SbRow row, guint column)
{
  if (sb_sheet_next_row (sheet, &row))
    for (guint i = 0; i < row.count; i++)
      if (row.cells[i].column == column)
        return row.cells[i].type != SB_CELL_TEXT;

  return FALSE;
}

static void
fit_columns (lxw_worksheet *worksheet, const guint *widths, guint count)
{
  double total = 0;

  for (guint i = 0; i < count; i++)
    {
      /* Capitals and bold are wider than a digit. */
      double width = CLAMP (widths[i], MIN_WIDTH, MAX_WIDTH) * 1.1 + 3;

      worksheet_set_column (worksheet, i, i, width, NULL);
      total += width;
    }

  if (total > PORTRAIT_WIDTH)
    worksheet_set_landscape (worksheet);
  if (total < 3 * PORTRAIT_WIDTH)
    worksheet_fit_to_pages (worksheet, 1, 0);
}

static gboolean
write_rows (Writer *self, const SbSheet *sheet, GError **error)
{
  g_autofree guint *widths = g_new0 (guint, sheet->width + 1);
  guint header = sb_sheet_find_header (sheet);

  for (SbRow row = { 0 }; sb_sheet_next_row (sheet, &row);)
    {
      Part part = row.index < header ? PART_TITLE : PART_BODY;

      if (row.index == header && has_text (&row))
        {
          part = PART_HEADER;
          worksheet_freeze_panes (self->worksheet, header + 1, 0);
          worksheet_repeat_rows (self->worksheet, header, header);
        }

      for (const SbCell *cell = row.cells; cell < row.cells + row.count; cell++)
        {
          gboolean is_right = part == PART_HEADER && is_over_values (sheet, row, cell->column);
          guint width;

          if (!write_cell (self, cell, is_right ? PART_RIGHT_HEADER : part, &width, error))
            return FALSE;
          /* A title runs on over the empty cells beside it. */
          if (part != PART_TITLE || row.count > 1 || cell->type != SB_CELL_TEXT)
            widths[cell->column] = MAX (widths[cell->column], width);
        }

      /* LibreOffice does not always make room for a second line. */
      if (self->lines > 1)
        worksheet_set_row (self->worksheet, row.index,
                           MIN (self->lines * LINE_HEIGHT, MAX_ROW_HEIGHT), NULL);
      self->lines = 0;
    }

  fit_columns (self->worksheet, widths, sheet->width);
  return TRUE;
}

static gboolean
write_sheet (Writer *self, const SbSheet *sheet, GError **error)
{
  if (sheet->height > SB_SHEET_MAX_ROWS || sheet->width > SB_SHEET_MAX_COLUMNS)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "%u rows by %u columns is more than Excel's 1,048,576 by 16,384. Split the "
                    "table, or write CSV.",
                    sheet->height, sheet->width);
  if (sheet->name != NULL &&
      (workbook_validate_sheet_name (self->workbook, sheet->name) != LXW_NO_ERROR ||
       g_regex_match_simple ("\\p{Cc}", sheet->name, 0, 0)))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "Excel cannot name a sheet \"%s\". A name has at most 31 characters, none of "
                    "[ ] : * ? / \\, and no apostrophe at either end.",
                    sheet->name);

  self->worksheet = workbook_add_worksheet (self->workbook, sheet->name);
  if (self->worksheet == NULL)
    return check_status (LXW_ERROR_CREATING_TMPFILE, error);

  if (sheet == self->book->chosen)
    worksheet_activate (self->worksheet);
  else if (sheet->is_hidden)
    worksheet_hide (self->worksheet);
  return write_rows (self, sheet, error);
}

static gboolean
write_workbook (SbBook *book, const char *path, GError **error)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  lxw_workbook_options options = { .constant_memory = LXW_TRUE };
  Writer self = { book, workbook_new_opt (path, &options), .scratch = scratch };
  gboolean is_written = TRUE;
  lxw_error status;

  for (guint i = 0; is_written && i < book->sheets->len; i++)
    if (book->flags & SB_BOOK_ALL_SHEETS || book->sheets->pdata[i] == book->chosen)
      is_written = write_sheet (&self, book->sheets->pdata[i], error);

  /* After a failure too: only this closes the sheets' temporary files. */
  status = workbook_close (self.workbook);
  return is_written && check_status (status, error);
}

gboolean
sb_xlsx_write (SbBook *book, sunaba_output *output, GError **error)
{
  g_autofree char *path = NULL;
  g_autofd int fd = g_file_open_tmp ("table-XXXXXX.xlsx", &path, error);
  g_autoptr (GMappedFile) file = NULL;

  if (fd < 0)
    return FALSE;

  if (write_workbook (book, path, error))
    file = g_mapped_file_new (path, FALSE, error);
  g_unlink (path);

  if (file != NULL)
    sb_host->write_output (output, g_mapped_file_get_contents (file),
                           g_mapped_file_get_length (file), -1);
  return file != NULL;
}
