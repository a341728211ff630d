/* SPDX-License-Identifier: MIT */

#include "base/schema.h"

#include <math.h>

static char *find_problem (SbJson schema, SbJson value, const char *name);

static char *
list_strings (SbJson container)
{
  GString *list = g_string_new (NULL);
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (container); sb_json_next (&iter, &key, &value);)
    {
      SbJson shown = key.text != NULL ? key : value;

      g_string_append_printf (list, "%s%.*s", list->len > 0 ? ", " : "", (int) shown.length,
                              shown.text);
    }

  return g_string_free (list, FALSE);
}

static gboolean
has_type (SbJson value, SbJson type)
{
  double number;

  if (!sb_json_equals (type, "integer"))
    return sb_json_equals (type, sb_json_type_name (sb_json_type (value)));

  number = sb_json_to_double (value, NAN);
  return number == floor (number);
}

static char *
check_range (double actual, SbJson minimum, SbJson maximum, const char *unit)
{
  if (actual < sb_json_to_double (minimum, -INFINITY))
    return g_strdup_printf ("at least %.*s%s", (int) minimum.length, minimum.text, unit);
  if (actual > sb_json_to_double (maximum, INFINITY))
    return g_strdup_printf ("at most %.*s%s", (int) maximum.length, maximum.text, unit);

  return NULL;
}

/* Returns what @value should have been, or NULL if it is that. */
static char *
check_value (SbJson schema, SbJson value)
{
  SbJson type, choices, minimum, maximum, min_length, max_length, min_items, max_items;

  sb_json_unpack (schema, "type", &type, "enum", &choices, "minimum", &minimum, "maximum", &maximum,
                  "minLength", &min_length, "maxLength", &max_length, "minItems", &min_items,
                  "maxItems", &max_items, NULL);

  if (choices.text != NULL)
    {
      g_autofree char *chosen = sb_json_to_string (value);
      g_autofree char *list = list_strings (choices);

      if (chosen == NULL || !sb_json_contains (choices, chosen))
        return g_strconcat ("one of ", list, NULL);
    }

  if (type.text != NULL && !has_type (value, type))
    return g_strdup_printf ("of type %.*s", (int) type.length - 2, type.text + 1);
  if (min_length.text != NULL || max_length.text != NULL)
    return check_range ((double) sb_json_string_length (value), min_length, max_length,
                        " characters long");
  if (min_items.text != NULL || max_items.text != NULL)
    return check_range ((double) sb_json_count (value), min_items, max_items, " items long");

  return check_range (sb_json_to_double (value, NAN), minimum, maximum, "");
}

static char *
member_name (const char *name, const char *key)
{
  g_autofree char *shown = sb_excerpt (key);

  return *name != '\0' ? g_strconcat (name, ".", shown, NULL) : g_steal_pointer (&shown);
}

static char *
check_members (SbJson schema, SbJson object, const char *name)
{
  SbJson properties, required, additional, key, value;
  g_autoptr (GPtrArray) missing = g_ptr_array_new_with_free_func (g_free);
  guint index;

  sb_json_unpack (schema, "properties", &properties, "required", &required, "additionalProperties",
                  &additional, NULL);
  if (properties.text == NULL)
    return NULL;

  for (SbJsonIter iter = sb_json_iter (required); sb_json_next (&iter, NULL, &key);)
    g_ptr_array_add (missing, sb_json_to_string (key));

  for (SbJsonIter iter = sb_json_iter (object); sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *text = sb_json_to_string (key);
      g_autofree char *path = member_name (name, text);
      SbJson property = sb_json_get (properties, text);
      char *problem = find_problem (property, value, path);

      if (problem != NULL)
        return problem;
      if (property.text == NULL && additional.text != NULL && text[0] != '_')
        {
          g_autofree char *known = list_strings (properties);

          return g_strdup_printf ("%s is unknown. Known: %s.", path,
                                  *known != '\0' ? known : "none");
        }
      if (g_ptr_array_find_with_equal_func (missing, text, g_str_equal, &index))
        g_ptr_array_remove_index (missing, index);
    }

  if (missing->len > 0)
    {
      g_autofree char *path = member_name (name, missing->pdata[0]);

      return g_strdup_printf ("%s is required.", path);
    }

  return NULL;
}

static char *
check_items (SbJson schema, SbJson array, const char *name)
{
  SbJson items = sb_json_get (schema, "items");
  char *problem = NULL;
  gsize index = 0;
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (array);
       problem == NULL && sb_json_next (&iter, NULL, &item);)
    {
      g_autofree char *path = g_strdup_printf ("%s[%zu]", name, index++);

      problem = find_problem (items, item, path);
    }

  return problem;
}

/* Recurses as deep as the schema, which is a manifest's, and no deeper. */
static char *
find_problem (SbJson schema, SbJson value, const char *name)
{
  g_autofree char *expected = NULL;

  if (schema.text == NULL)
    return NULL;

  expected = check_value (schema, value);
  if (expected != NULL)
    {
      g_autofree char *start = g_strndup (value.text, MIN (value.length, 1000));
      g_autofree char *actual = sb_excerpt (start != NULL ? start : "nothing");
      g_autofree char *help = sb_json_get_string (schema, "description");

      return g_strdup_printf ("%s must be %s, not %s.%s%s", *name != '\0' ? name : "The parameters",
                              expected, actual, help != NULL ? " " : "", help != NULL ? help : "");
    }

  if (sb_json_type (value) == SB_JSON_OBJECT)
    return check_members (schema, value, name);
  if (sb_json_type (value) == SB_JSON_ARRAY)
    return check_items (schema, value, name);

  return NULL;
}

gboolean
sb_schema_check (SbJson schema, SbJson value, const char *name, SbError code, GError **error)
{
  g_autofree char *problem = find_problem (schema, value, name);

  return problem == NULL || sb_fail (error, code, "%s", problem);
}

gboolean
sb_schema_needs (SbJson schema, const char *key)
{
  SbJson property = sb_json_get (sb_json_get (schema, "properties"), key);

  return sb_json_contains (sb_json_get (schema, "required"), key) &&
         sb_json_get (property, "default").text == NULL;
}
