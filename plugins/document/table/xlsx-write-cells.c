/* SPDX-License-Identifier: MIT */

/* Writes a cell of an XLSX, in the style that suits it. */

#include <math.h>

#include "document/table/date-format.h"
#include "document/table/formats.h"
#include "document/table/values.h"
#include "document/table/writer.h"
#include "document/table/xlsx.h"

/* A column of formulas has room for a result like this. */
#define SAMPLE_RESULT 12345678.0
#define SAMPLE_DAY 45654.0

typedef enum
{
  STYLE_GENERAL,
  STYLE_TEXT,
  STYLE_WRAPPED,

  /* Values, which are aligned right. */
  STYLE_NUMBER,
  STYLE_INTEGER,
  STYLE_BOOLEAN,
  STYLE_DATE, /* and after it, one for each further SbDateKind */
  STYLE_COUNT = STYLE_DATE + SB_DATE_TIME,
} Style;

static const char *const number_formats[STYLE_COUNT] = {
  [STYLE_TEXT] = "@", /* it stays text when the user edits it */
  [STYLE_INTEGER] = "0",
  [STYLE_BOOLEAN] = "\"TRUE\";\"TRUE\";\"FALSE\"", /* or LibreOffice shows 1 and 0 */
};

/* Returns: (nullable) */
static const char *
get_own_code (Style style)
{
  return style >= STYLE_DATE ? sb_excel_get_date_code (style - STYLE_DATE + SB_DATE_DAY)
                             : number_formats[style];
}

/* A number format that a cell or its column asks for. */
typedef struct
{
  char *text;
  SbXlsxFormat *parsed;
  lxw_format *formats[SB_ROW_COUNT][STYLE_COUNT];
} Code;

struct SbCellStyles
{
  lxw_format *formats[SB_ROW_COUNT][STYLE_COUNT];
  GHashTable *codes; /* its text → Code */
};

static lxw_format *
make_format (SbWriter *self, SbRowKind kind, Style style, const char *code)
{
  lxw_format *format = workbook_add_format (self->workbook);

  format_set_align (format, LXW_ALIGN_VERTICAL_TOP);
  if (code != NULL)
    format_set_num_format (format, code);
  if (style == STYLE_WRAPPED)
    format_set_text_wrap (format);
  if (style >= STYLE_NUMBER || kind == SB_ROW_RIGHT_HEADER)
    {
      /* The indent keeps a value off the text in the next column. */
      format_set_align (format, LXW_ALIGN_RIGHT);
      format_set_indent (format, self->is_indented);
    }
  if (kind >= SB_ROW_HEADER)
    {
      format_set_bold (format);
      format_set_bg_color (format, 0xf2f2f2);
      format_set_bottom (format, LXW_BORDER_THIN);
    }
  return format;
}

/* @code, if there is one, takes the place of the style's own number format. */
static lxw_format *
get_format (SbWriter *self, SbRowKind kind, Style style, Code *code)
{
  lxw_format **format =
      code != NULL ? &code->formats[kind][style] : &self->styles->formats[kind][style];

  if (*format == NULL)
    *format = make_format (self, kind, style, code != NULL ? code->text : get_own_code (style));
  return *format;
}

static void
code_free (gpointer code)
{
  sb_xlsx_format_free (((Code *) code)->parsed);
  g_free (((Code *) code)->text);
  g_free (code);
}

SbCellStyles *
sb_cell_styles_new (void)
{
  SbCellStyles styles = { .codes =
                              g_hash_table_new_full (g_str_hash, g_str_equal, NULL, code_free) };

  return g_memdup2 (&styles, sizeof styles);
}

void
sb_cell_styles_free (SbCellStyles *styles)
{
  g_hash_table_unref (styles->codes);
  g_free (styles);
}

static Code *
get_code (SbWriter *self, const char *text)
{
  Code *code = g_hash_table_lookup (self->styles->codes, text);

  if (code == NULL)
    {
      code = g_memdup2 (&(Code){ g_strdup (text), sb_xlsx_format_new (0, text) }, sizeof (Code));
      g_hash_table_insert (self->styles->codes, code->text, code);
    }
  return code;
}

/* Returns: (nullable): the cell's own, its column's, or one that shows 1.50 with its zero. */
static Code *
find_code (SbWriter *self, const SbCell *cell, SbRowKind kind)
{
  const char *text = sb_sheet_get_display (self->sheet, cell);
  g_autofree char *fixed = NULL;

  if (text == NULL && (kind == SB_ROW_BODY || !self->columns[cell->column].is_by_header))
    text = self->columns[cell->column].code;
  if (text == NULL && cell->n_decimals > 0)
    fixed = g_strdup_printf ("%.*f", (int) cell->n_decimals, 0.0);
  return text != NULL || fixed != NULL ? get_code (self, text ?: fixed) : NULL;
}

/* Returns: (nullable): the same, if it says how to show text. A column's is not for its header. */
static Code *
find_text_code (SbWriter *self, const SbCell *cell, SbRowKind kind)
{
  gboolean is_meant = kind == SB_ROW_BODY || sb_sheet_get_display (self->sheet, cell) != NULL;
  Code *code = is_meant ? find_code (self, cell, kind) : NULL;

  return code != NULL && sb_format_code_takes_text (code->text) ? code : NULL;
}

lxw_format *
sb_xlsx_get_column_format (SbWriter *self, const SbColumn *column)
{
  return column->code != NULL
             ? get_format (self, SB_ROW_BODY, STYLE_GENERAL, get_code (self, column->code))
             : NULL;
}

static gboolean
fail_cell (const SbCell *cell, const char *problem, GError **error)
{
  g_autofree char *name = sb_cell_name (cell);

  return sb_fail (error, SB_ERROR_TOO_LARGE, "Cell %s %s. Write CSV, which has no such limit.",
                  name, problem);
}

static gboolean
write_text (SbWriter *self, const SbCell *cell, SbRowKind kind, guint *width, GError **error)
{
  const char *text = cell->text;
  Style style = STYLE_GENERAL;
  Code *code = find_text_code (self, cell, kind);
  g_autofree char *shown = code != NULL ? sb_text_format_render (code->text, text) : NULL;
  g_autofree char *escaped = sb_excel_escape_text (text);
  SbTextSize size = sb_excel_measure_text (text);

  *width = shown != NULL ? sb_excel_measure_text (shown).width : size.width;
  if (size.units > SB_EXCEL_MAX_TEXT_UNITS)
    return fail_cell (cell, "has more than Excel's 32,767 characters", error);

  if (strchr (text, '\n') != NULL || (*width > SB_MAX_FITTED_WIDTH && kind != SB_ROW_TITLE))
    style = STYLE_WRAPPED;
  else if (g_ascii_isdigit (text[0]) || sb_csv_is_formula (text))
    style = STYLE_TEXT;
  if (style == STYLE_WRAPPED)
    self->lines = MAX (self->lines, size.lines);

  return sb_xlsx_check_status (worksheet_write_string (self->worksheet, cell->row, cell->column,
                                                       escaped,
                                                       get_format (self, kind, style, code)),
                               error);
}

/* Returns STYLE_GENERAL for a date that Excel cannot show. */
static Style
convert_date (const char *text, double *serial)
{
  SbDateKind kind = sb_excel_convert_date (text, FALSE, serial);

  return kind != SB_DATE_NONE ? STYLE_DATE + kind - SB_DATE_DAY : STYLE_GENERAL;
}

const char *
sb_cell_get_date_code (const SbCell *cell)
{
  return cell->type == SB_CELL_DATE ? get_own_code (convert_date (cell->text, &(double){ 0 }))
                                    : NULL;
}

static guint
measure_number (const Code *code, double number)
{
  g_autofree char *text = sb_xlsx_format_display (code->parsed, number, FALSE);

  return sb_excel_measure_text (text).width;
}

gboolean
sb_cell_may_be_text (const SbCell *cell)
{
  return cell->type == SB_CELL_TEXT ||
         (cell->type == SB_CELL_FORMULA && strpbrk (cell->text, "\"&") != NULL);
}

static gboolean
write_formula (SbWriter *self, const SbCell *cell, SbRowKind kind, guint *width, GError **error)
{
  Code *code = find_code (self, cell, kind);
  lxw_format *format = get_format (
      self, kind, code == NULL && sb_cell_may_be_text (cell) ? STYLE_GENERAL : STYLE_NUMBER, code);
  g_autofree char *name = NULL;

  *width = code == NULL
               ? SB_MAX_GENERAL_WIDTH
               : measure_number (code, sb_xlsx_format_is_date (code->parsed) ? SAMPLE_DAY
                                                                             : SAMPLE_RESULT);
  if (sb_xlsx_write_formula (self->book, cell, self->worksheet, format, &self->has_arrays, error))
    return TRUE;

  name = sb_cell_name (cell);
  g_prefix_error (error, "%s of \"%s\": ", name, self->sheet->name);
  return FALSE;
}

/* @number is the cell's, or its date's, for which @style is not STYLE_GENERAL. */
static gboolean
write_number (SbWriter *self, const SbCell *cell, SbRowKind kind, Style style, double number,
              guint *width, GError **error)
{
  Code *code = find_code (self, cell, kind);

  if (fabs (number) > SB_EXCEL_MAX_NUMBER)
    return fail_cell (cell, "has a number larger than Excel's largest", error);

  /* The general format would show 4901234567894 as 4.90123E+12. */
  if (style == STYLE_GENERAL)
    style = *width > SB_MAX_GENERAL_WIDTH && fabs (number) < 1e15 && number == floor (number)
                ? STYLE_INTEGER
                : STYLE_NUMBER;

  if (code != NULL)
    *width = measure_number (code, number);
  else if (style == STYLE_NUMBER)
    *width = MIN (*width, SB_MAX_GENERAL_WIDTH + 1);
  else if (style == STYLE_DATE)
    *width = strlen ("2000-01-01");

  return sb_xlsx_check_status (worksheet_write_number (self->worksheet, cell->row, cell->column,
                                                       number,
                                                       get_format (self, kind, style, code)),
                               error);
}

gboolean
sb_xlsx_write_cell (SbWriter *self, const SbCell *cell, SbRowKind kind, guint *width,
                    GError **error)
{
  double number = cell->type == SB_CELL_NUMBER ? cell->number : 0;
  Style style = cell->type == SB_CELL_DATE ? convert_date (cell->text, &number) : STYLE_GENERAL;

  if (g_hash_table_size (self->styles->codes) > SB_EXCEL_MAX_FORMATS)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "A workbook can have %d different number formats. Use fewer.",
                    SB_EXCEL_MAX_FORMATS);
  if (cell->type == SB_CELL_TEXT || (cell->type == SB_CELL_DATE && style == STYLE_GENERAL))
    return write_text (self, cell, kind, width, error);
  if (cell->type == SB_CELL_FORMULA)
    return write_formula (self, cell, kind, width, error);

  sb_cell_append_text (cell, g_string_truncate (self->scratch, 0));
  *width = self->scratch->len;
  if (cell->type != SB_CELL_BOOLEAN)
    return write_number (self, cell, kind, style, number, width, error);

  return sb_xlsx_check_status (
      worksheet_write_boolean (self->worksheet, cell->row, cell->column, cell->number != 0,
                               get_format (self, kind, STYLE_BOOLEAN, NULL)),
      error);
}
