/* SPDX-License-Identifier: MIT */

#include "document/table/given.h"

#include "document/table/formula-text.h"
#include "document/table/values.h"
#include "document/table/writer.h"

static gboolean
fail_shape (GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "A cell is text, a number, a boolean, a Date, null, or one of {formula}, {date} "
                  "and {value}, which may have a format too.");
}

static gboolean
read_plain (SbGivenCell *cell, SbJson json, GError **error)
{
  SbJsonType type = sb_json_type (json);

  if (type == SB_JSON_NUMBER || type == SB_JSON_BOOLEAN)
    {
      cell->type = type == SB_JSON_NUMBER ? SB_CELL_NUMBER : SB_CELL_BOOLEAN;
      cell->number = sb_json_to_double (json, sb_json_is_true (json));
      return TRUE;
    }

  cell->type = SB_CELL_TEXT;
  cell->text = sb_json_to_string (json) ?: g_strdup ("");
  return type == SB_JSON_STRING || type == SB_JSON_NULL || fail_shape (error);
}

static gboolean
read_formula (SbGivenCell *cell, SbJson json, const char *table, GError **error)
{
  g_autofree char *text = sb_json_to_string (json);
  g_autofree char *typed = text != NULL ? sb_formula_qualify (text, table) : NULL;

  if (typed == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "A formula is text, such as \"B2*2\".");

  cell->type = SB_CELL_FORMULA;
  cell->text = sb_formula_to_stored (typed, error);
  return cell->text != NULL;
}

/* With marksDates, a Date arrives as {date}, also inside a {date} or a {value}. */
static gboolean
is_marked_date (SbJson json)
{
  return sb_json_get (json, "date").text != NULL && sb_json_count (json) == 1;
}

static gboolean
read_date (SbGivenCell *cell, SbJson json, GError **error)
{
  g_autofree char *text =
      sb_json_to_string (is_marked_date (json) ? sb_json_get (json, "date") : json)
          ?: g_strdup ("");
  SbMoment readings[2];

  cell->type = SB_CELL_DATE;
  if (sb_date_parse (text, readings) == SB_READING_CERTAIN)
    cell->text = sb_date_format (&readings[0]);
  else if (g_regex_match_simple ("\\A\\d{1,6}:[0-5]\\d(:[0-5]\\d(\\.\\d{1,3})?)?\\z", text,
                                 G_REGEX_RAW, 0))
    cell->text = g_strconcat (text, strchr (text, ':') == strrchr (text, ':') ? ":00" : "", NULL);

  return cell->text != NULL ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "A date is a Date, or text such as \"2024-01-05\", \"2024-01-05T10:30:00\" or "
                  "\"10:30\".");
}

gboolean
sb_given_cell_read (SbGivenCell *cell, SbJson json, const char *table, GError **error)
{
  SbJson formula, date, value, format;

  if (sb_json_type (json) != SB_JSON_OBJECT)
    return read_plain (cell, json, error);

  sb_json_unpack (json, "formula", &formula, "date", &date, "value", &value, "format", &format,
                  NULL);
  if ((formula.text != NULL) + (date.text != NULL) + (value.text != NULL) != 1 ||
      sb_json_count (json) != 1U + (format.text != NULL))
    return fail_shape (error);
  if (format.text != NULL && (cell->format = sb_format_code_read (format, error)) == NULL)
    return FALSE;

  if (formula.text != NULL)
    return read_formula (cell, formula, table, error);
  if (date.text != NULL)
    return read_date (cell, date, error);
  return is_marked_date (value) ? read_date (cell, value, error) : read_plain (cell, value, error);
}

void
sb_given_cell_clear (SbGivenCell *cell)
{
  g_free (cell->text);
  g_free (cell->format);
}
