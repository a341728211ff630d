/* SPDX-License-Identifier: MIT */

/* What a call gives for a cell. */

#include <math.h>

#include "document/table/values.h"
#include "document/workbook/editor.h"

/* Excel's. */
#define MAX_TEXT_UNITS 32767
#define MAX_NUMBER 9.99999999999999e307

#define DAYS_1900_TO_1904 1462
#define FIRST_SAFE_DAY 61 /* 1900-03-01: spreadsheets disagree on those before it */

static gboolean
refuse (GError **error, const char *problem)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s", problem);
}

gsize
sb_text_count_units (const char *text)
{
  gsize units = 0;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    units += (guchar) *p >= 0xf0 ? 2 : 1;
  return units;
}

static gboolean
read_text (SbEditor *editor, SbValue *value, const char *text, GError **error)
{
  gsize units = sb_text_count_units (text);

  if (units > MAX_TEXT_UNITS)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "The text has more than Excel's 32,767 characters. Split it over cells.");

  /* Empty text would count as a value, and make an error of B2*2. */
  *value = (SbValue){ units > 0 ? SB_VALUE_TEXT : SB_VALUE_EMPTY,
                      .text = g_string_chunk_insert (editor->strings, text) };
  return TRUE;
}

static gboolean
read_time (SbValue *value, const char *text)
{
  double seconds = 0;

  if (!g_regex_match_simple ("\\A\\d{1,6}:[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?\\z", text, 0, 0))
    return FALSE;

  for (int unit = 3600; *text != '\0'; unit /= 60)
    seconds += g_ascii_strtod (text + (*text == ':'), (char **) &text) * unit;
  *value = (SbValue){ SB_VALUE_TIME, seconds * 1000 / SB_DAY_MS };
  return TRUE;
}

static gboolean
read_date (SbEditor *editor, SbValue *value, const char *text, GError **error)
{
  int origin = editor->is_1904 ? DAYS_1900_TO_1904 : 0;
  SbMoment readings[2];
  const SbMoment *moment = &readings[0];

  if (sb_date_parse (text, readings) != SB_READING_CERTAIN)
    return read_time (value, text) ||
           refuse (error, "That is no date. Write it as \"2024-01-05\", \"2024-01-05T10:30\" or "
                          "\"10:30\".");
  if (moment->day < MAX (origin, FIRST_SAFE_DAY))
    return refuse (error, "The date is before the workbook's calendar starts. Give it as text.");

  value->number = moment->day - origin + (double) moment->ms / SB_DAY_MS;
  value->kind = moment->ms == 0  ? SB_VALUE_DAY
                : moment->is_utc ? SB_VALUE_UTC_MOMENT
                                 : SB_VALUE_MOMENT;
  if (value->kind == SB_VALUE_UTC_MOMENT)
    sb_editor_note (editor,
                    "Excel has no time zones, so a Date such as %s is in UTC. For a local day, "
                    "give {date: \"2024-01-05\"}.",
                    text);
  return TRUE;
}

static gboolean
read_formula (SbEditor *editor, SbValue *value, const SbListObject *table, const char *text,
              GError **error)
{
  g_autofree char *typed = sb_formula_qualify (text, table != NULL ? table->name : "");
  char *stored = sb_formula_to_stored (typed, error);

  if (stored != NULL)
    *value = (SbValue){ SB_VALUE_FORMULA, .text = sb_editor_keep (editor, stored) };
  return stored != NULL;
}

static gboolean
read_object (SbEditor *editor, SbValue *value, const SbListObject *table, SbJson json,
             GError **error)
{
  SbJsonIter iter = sb_json_iter (json);
  SbJson key = SB_JSON_NONE, member = SB_JSON_NONE;
  gboolean has_one = sb_json_count (json) == 1 && sb_json_next (&iter, &key, &member);

  /* A Date arrives as {date}, also inside another {date}. */
  g_autofree char *text =
      has_one ? sb_json_to_string (member) ?: sb_json_get_string (member, "date") : NULL;

  if (text != NULL && sb_json_equals (key, "formula"))
    return read_formula (editor, value, table, text, error);
  if (text != NULL && sb_json_equals (key, "date"))
    return read_date (editor, value, text, error);

  return refuse (error, "A cell is text, a number, a boolean, null, a Date, {date: \"2024-01-05\"} "
                        "or {formula: \"B2*2\"}.");
}

static gboolean
read_value (SbEditor *editor, SbValue *value, const SbListObject *table, SbJson json,
            GError **error)
{
  g_autofree char *text = sb_json_to_string (json);

  switch (sb_json_type (json))
    {
    case SB_JSON_NULL:
      *value = (SbValue){ SB_VALUE_EMPTY };
      return TRUE;
    case SB_JSON_BOOLEAN:
      *value = (SbValue){ SB_VALUE_BOOLEAN, sb_json_is_true (json) };
      return TRUE;
    case SB_JSON_NUMBER:
      *value = (SbValue){ SB_VALUE_NUMBER, sb_json_to_double (json, INFINITY) };
      return fabs (value->number) <= MAX_NUMBER ||
             refuse (error, "The number is larger than Excel's largest. Give it as text.");
    case SB_JSON_STRING:
      return read_text (editor, value, text, error);
    default:
      return read_object (editor, value, table, json, error);
    }
}

gboolean
sb_edit_read_value (SbEdit *edit, const SbTab *tab, const SbListObject *table, SbJson json,
                    GError **error)
{
  if (read_value (tab->editor, &edit->value, table, json, error))
    return TRUE;

  g_prefix_error (error, "%s: ", sb_tab_name_cell (tab, edit->row, edit->column));
  return FALSE;
}
