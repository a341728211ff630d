/* SPDX-License-Identifier: MIT */

/* What a call gives for a cell. */

#include <math.h>

#include "document/table/given.h"
#include "document/table/xlsx.h"
#include "document/workbook/editor.h"

#define SAMPLE_RESULT 1234567.0 /* a formula gets room for one like this */

static gboolean
convert_date (SbEditor *editor, SbValue *value, GError **error)
{
  value->kind = SB_VALUE_DATE;
  value->date_kind = sb_excel_convert_date (value->text, editor->is_1904, &value->number);
  if (value->date_kind == SB_DATE_UTC_MOMENT)
    sb_editor_note (editor,
                    "Excel has no time zones, so a Date such as %s is in UTC. For a local day, "
                    "give {date: \"2024-01-05\"}.",
                    value->text);

  return value->date_kind != SB_DATE_NONE ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "The date is before the workbook's calendar starts. Give it as text.");
}

static gboolean
convert (SbEditor *editor, SbValue *value, SbCellType type, GError **error)
{
  switch (type)
    {
    case SB_CELL_DATE:
      return convert_date (editor, value, error);
    case SB_CELL_FORMULA:
      value->kind = SB_VALUE_FORMULA;
      value->is_array = sb_formula_needs_array (value->text, sb_editor_get_range_names (editor));
      return TRUE;
    case SB_CELL_TEXT:
      /* Empty text would count as a value, and make an error of B2*2. */
      value->kind = *value->text != '\0' ? SB_VALUE_TEXT : SB_VALUE_EMPTY;
      return sb_excel_measure_text (value->text).units <= SB_EXCEL_MAX_TEXT_UNITS ||
             sb_fail (error, SB_ERROR_TOO_LARGE,
                      "The text has more than Excel's 32,767 characters. Split it over cells.");
    default:
      value->kind = type == SB_CELL_BOOLEAN ? SB_VALUE_BOOLEAN : SB_VALUE_NUMBER;
      return fabs (value->number) <= SB_EXCEL_MAX_NUMBER ||
             sb_fail (error, SB_ERROR_TOO_LARGE,
                      "The number is larger than Excel's largest. Give it as text.");
    }
}

static gboolean
read_value (SbEditor *editor, SbValue *value, const char *table, SbJson json, GError **error)
{
  g_auto (SbGivenCell) given = { 0 };

  if (!sb_given_cell_read (&given, json, table, error))
    return FALSE;

  *value =
      (SbValue){ .number = given.number,
                 .text = given.text != NULL ? g_string_chunk_insert (editor->strings, given.text)
                                            : "" };
  if (given.format != NULL)
    value->format = g_string_chunk_insert_const (editor->strings, given.format);

  return convert (editor, value, given.type, error);
}

gboolean
sb_edit_read_value (SbEdit *edit, const SbTab *tab, const SbListObject *table, SbJson json,
                    GError **error)
{
  if (read_value (tab->editor, &edit->value, table != NULL ? table->name : "", json, error))
    return TRUE;

  g_prefix_error (error, "%s: ", sb_tab_name_cell (tab, edit->row, edit->column));
  return FALSE;
}

static guint
measure_formatted (const SbValue *value)
{
  g_autoptr (SbXlsxFormat) format = sb_xlsx_format_new (0, value->format);
  g_autofree char *shown = sb_xlsx_format_display (
      format, value->kind == SB_VALUE_FORMULA ? SAMPLE_RESULT : value->number, FALSE);

  return sb_excel_measure_text (shown).width;
}

guint
sb_value_measure (const SbValue *value)
{
  if (value->kind == SB_VALUE_TEXT || value->kind == SB_VALUE_EMPTY)
    return sb_excel_measure_text (value->text).width;
  if (value->format != NULL)
    return measure_formatted (value);
  if (value->kind == SB_VALUE_DATE)
    return value->date_kind == SB_DATE_DAY ? strlen ("2024-01-05") : strlen (value->text);

  return value->kind == SB_VALUE_FORMULA || fabs (value->number) >= 1e6 ? SB_MAX_GENERAL_WIDTH : 0;
}
