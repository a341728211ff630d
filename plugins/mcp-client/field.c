/* SPDX-License-Identifier: MIT */

#include "mcp-client/field.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/schema.h"
#include "mcp-client/definition.h"

/* What questions.ask takes. One place is for leaving the field out. */
#define MAX_CHOICES 49
#define MAX_CHOICE_CHARS 200

#define LEAVE_OUT "(leave it out)"

/* It stands for an empty answer, which "sunaba answer" takes to mean "not now". */
#define NO_VALUE "-"

typedef struct
{
  SbJson value;
  char *label;
} Choice;

static void
choice_clear (gpointer data)
{
  g_free (((Choice *) data)->label);
}

static gboolean
has_type (SbJson schema, const char *type)
{
  return sb_json_equals (sb_json_get (schema, "type"), type);
}

static void
add_choice (GArray *choices, SbJson value, SbJson title)
{
  char *label = sb_json_to_string (sb_json_string_length (title) > 0 ? title : value);
  Choice choice = { value, label != NULL && *label != '\0' ? g_steal_pointer (&label)
                                                           : sb_json_dup (value) };

  g_free (label);
  g_array_append_val (choices, choice);
}

/* The values that a field, or each item of a list, may have. None means any. */
static GArray *
list_choices (SbJson field)
{
  SbJson schema = has_type (field, "array") ? sb_json_get (field, "items") : field;
  GArray *choices = g_array_new (FALSE, FALSE, sizeof (Choice));
  SbJsonIter titles = sb_json_iter (sb_json_get (schema, "enumNames"));
  SbJson one_of = sb_json_get (schema, "oneOf");
  SbJson item, title;

  g_array_set_clear_func (choices, choice_clear);
  if (has_type (schema, "boolean"))
    {
      add_choice (choices, sb_json_of ("true"), sb_json_of ("\"yes\""));
      add_choice (choices, sb_json_of ("false"), sb_json_of ("\"no\""));
    }

  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "enum"));
       sb_json_next (&iter, NULL, &item);)
    add_choice (choices, item, sb_json_next (&titles, NULL, &title) ? title : SB_JSON_NONE);
  for (SbJsonIter iter =
           sb_json_iter (one_of.text != NULL ? one_of : sb_json_get (schema, "anyOf"));
       sb_json_next (&iter, NULL, &item);)
    if (sb_json_get (item, "const").text != NULL)
      add_choice (choices, sb_json_get (item, "const"), sb_json_get (item, "title"));
  return choices;
}

/* Or else the user types the answer. */
static gboolean
is_picked (const SbField *field, GArray *choices)
{
  for (guint i = 0; i < choices->len; i++)
    if (g_utf8_strlen (g_array_index (choices, Choice, i).label, -1) > MAX_CHOICE_CHARS)
      return FALSE;

  return choices->len > 0 && choices->len <= MAX_CHOICES && !has_type (field->schema, "array");
}

void
sb_field_describe (const SbField *field, GString *text)
{
  g_autofree char *title = sb_json_get_string (field->schema, "title");
  g_autofree char *description = sb_json_get_string (field->schema, "description");
  g_autofree char *fallback = sb_json_dup (sb_json_get (field->schema, "default"));
  g_autoptr (GArray) choices = list_choices (field->schema);

  g_string_append (text, title != NULL ? title : field->name);
  if (description != NULL)
    g_string_append_printf (text, ": %s", description);
  if (is_picked (field, choices))
    return;

  if (fallback != NULL)
    g_string_append_printf (text, "\nAnswer " NO_VALUE " for %s.", fallback);
  else if (!field->is_required)
    g_string_append (text, "\nAnswer " NO_VALUE " to leave it out.");

  if (choices->len > 0)
    g_string_append (text, has_type (field->schema, "array")
                               ? "\nGive any of these, with commas between them: "
                               : "\nGive one of these: ");
  for (guint i = 0; i < choices->len; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "",
                            g_array_index (choices, Choice, i).label);
}

static gboolean
is_default (const SbField *field, const Choice *choice)
{
  SbJson fallback = sb_json_get (field->schema, "default");

  return fallback.text != NULL && fallback.length == choice->value.length &&
         memcmp (fallback.text, choice->value.text, fallback.length) == 0;
}

static void
add_labels (GString *params, const SbField *field, GArray *choices, gboolean of_default)
{
  for (guint i = 0; i < choices->len; i++)
    if (is_default (field, &g_array_index (choices, Choice, i)) == of_default)
      sb_json_add_string (params, NULL, g_array_index (choices, Choice, i).label);
}

/* The default comes first. */
void
sb_field_add_options (const SbField *field, GString *params)
{
  g_autoptr (GArray) choices = list_choices (field->schema);

  if (!is_picked (field, choices))
    {
      sb_json_add_boolean (params, "secret",
                           has_type (field->schema, "string") &&
                               sb_is_name_of_secret (field->name));
      return;
    }

  sb_json_open (params, "choices", '[');
  add_labels (params, field, choices, TRUE);
  add_labels (params, field, choices, FALSE);
  if (!field->is_required && sb_json_get (field->schema, "default").text == NULL)
    sb_json_add_string (params, NULL, LEAVE_OUT);
  sb_json_close (params, ']');
}

static gboolean
read_value (SbJson schema, GArray *choices, const char *answer, GString *out, GError **error)
{
  SbJson number;

  for (guint i = 0; i < choices->len; i++)
    {
      const Choice *choice = &g_array_index (choices, Choice, i);

      if (g_str_equal (choice->label, answer) || sb_json_equals (choice->value, answer))
        {
          sb_json_add (out, NULL, choice->value);
          return TRUE;
        }
    }

  if (choices->len > 0)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "That is not among the choices.");

  if (!has_type (schema, "number") && !has_type (schema, "integer"))
    sb_json_add_string (out, NULL, answer);
  else if (sb_json_parse (answer, strlen (answer), 1, &number, NULL) &&
           sb_json_type (number) == SB_JSON_NUMBER)
    sb_json_add (out, NULL, number);
  else
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "That is not a number.");
  return TRUE;
}

static gboolean
read_list (SbJson schema, GArray *choices, const char *answer, GString *out, GError **error)
{
  g_auto (GStrv) items = g_strsplit (answer, ",", -1);

  sb_json_open (out, NULL, '[');
  for (char **item = items; *item != NULL; item++)
    if (!read_value (sb_json_get (schema, "items"), choices, g_strstrip (*item), out, error))
      return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

gboolean
sb_field_read (const SbField *field, const char *answer, GString *content, GError **error)
{
  SbJson fallback = sb_json_get (field->schema, "default");
  g_autoptr (GArray) choices = list_choices (field->schema);
  g_autoptr (GString) value = g_string_new (NULL);

  if (*answer == '\0' || g_str_equal (answer, is_picked (field, choices) ? LEAVE_OUT : NO_VALUE))
    {
      sb_json_add (content, field->name, fallback);
      return fallback.text != NULL || !field->is_required ||
             sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "This needs an answer.");
    }

  if (!(has_type (field->schema, "array") ? read_list : read_value) (field->schema, choices, answer,
                                                                     value, error) ||
      !sb_schema_check (field->schema, sb_json_of_string (value), "The answer",
                        SB_ERROR_INVALID_ARGUMENTS, error))
    return FALSE;

  sb_json_add (content, field->name, sb_json_of_string (value));
  return TRUE;
}
