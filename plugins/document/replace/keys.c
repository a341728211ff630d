/* SPDX-License-Identifier: MIT */

#include "document/replace/keys.h"

#include <libxml/chvalid.h>

#include "base/bounds.h"
#include "base/error.h"

/* The matcher takes some eighty bytes for each. */
#define MAX_KEYS_MB 1

static void
key_free (gpointer data)
{
  SbKey *key = data;

  g_ptr_array_unref (key->places);
  g_free (key->text);
  g_free (key->value);
  g_free (key);
}

static void
list_free (gpointer data)
{
  SbRowList *list = data;

  g_ptr_array_unref (list->items);
  g_hash_table_unref (list->keys);
  g_free (list);
}

void
sb_keys_free (SbKeys *keys)
{
  sb_matcher_free (keys->matcher);
  g_ptr_array_unref (keys->lists);
  g_hash_table_unref (keys->by_text);
  g_ptr_array_unref (keys->all);
  g_free (keys);
}

gboolean
sb_key_fail (const SbKey *key, GError **error, const char *problem)
{
  g_autofree char *name = sb_excerpt (key->text);

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The key \"%s\" %s", name, problem);
}

/* Returns: the text of @string with "\n" for each kind of line break, or NULL and the character
 * that XML cannot hold. */
static char *
decode (SbJson string, gunichar *refused)
{
  g_autoptr (GString) raw = g_string_new (NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  sb_json_decode (string, raw);
  for (const char *p = raw->str; p < raw->str + raw->len; p = g_utf8_next_char (p))
    {
      gunichar c = *p == '\r' || *p == '\v' ? '\n' : g_utf8_get_char (p);

      if (!xmlIsCharQ (c))
        {
          *refused = c;
          return NULL;
        }
      if (p[0] != '\r' || p[1] != '\n')
        g_string_append_unichar (text, c);
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

static SbKey *
add_key (SbKeys *keys, const char *text)
{
  SbKey *key = g_new0 (SbKey, 1);

  key->text = g_strdup (text);
  key->places = g_ptr_array_new ();
  keys->n_bytes += strlen (text);
  g_ptr_array_add (keys->all, key);
  g_hash_table_insert (keys->by_text, key->text, key);
  return key;
}

static SbKey *
read_key (SbKeys *keys, SbJson name, GError **error)
{
  gunichar refused = 0;
  g_autofree char *text = decode (name, &refused);

  if (text == NULL)
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "A key has the character U+%04X, which no document can hold. Take it out.", refused);
  else if (*text == '\0')
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "A key is empty. Each is the text to look for.");
  else if (g_hash_table_contains (keys->by_text, text))
    return g_hash_table_lookup (keys->by_text, text);
  else if (keys->n_bytes + strlen (text) > MAX_KEYS_MB * SB_MIB)
    sb_fail (error, SB_ERROR_TOO_LARGE, "The keys are over %d MB together. Make several calls.",
             MAX_KEYS_MB);
  else
    return add_key (keys, text);

  return NULL;
}

static char *
read_value (const SbKey *key, SbJson value, GError **error)
{
  SbJsonType type = sb_json_type (value);
  g_autofree char *problem = NULL;
  gunichar refused = 0;
  char *text;

  if (type == SB_JSON_NUMBER || type == SB_JSON_BOOLEAN)
    return sb_json_dup (value);

  if (type == SB_JSON_NULL)
    problem = g_strdup ("has null or NaN for its value. To remove it, give \"\".");
  else if (type != SB_JSON_STRING)
    problem = g_strdup ("takes text or a number. Only a key of replacements itself can take a list "
                        "of objects, to repeat a table's row.");
  else if ((text = decode (value, &refused)) != NULL)
    return text;
  else
    problem = g_strdup_printf (
        "has the character U+%04X in its value, which no document can hold. Take it out.", refused);

  sb_key_fail (key, error, problem);
  return NULL;
}

static gboolean
read_item (SbKeys *keys, SbRowList *list, SbJson object, GError **error)
{
  GHashTable *item = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  SbJson name, value;

  g_ptr_array_add (list->items, item);
  if (sb_json_type (object) != SB_JSON_OBJECT)
    return sb_key_fail (list->name, error,
                        "has a list, which repeats a table's row and so takes objects, as in "
                        "[{\"{{item}}\": \"Tea\"}]. For lines of text, join them with \"\\n\".");

  for (SbJsonIter iter = sb_json_iter (object); sb_json_next (&iter, &name, &value);)
    {
      SbKey *key = read_key (keys, name, error);
      char *text = NULL;

      if (key != NULL)
        text =
            sb_json_type (value) == SB_JSON_NULL ? g_strdup ("") : read_value (key, value, error);
      if (text == NULL)
        return FALSE;

      g_hash_table_insert (item, key, text);
      g_hash_table_add (list->keys, key);
      key->owner = key->owner != NULL ? key->owner : list;
      key->is_shared |= key->owner != list;
    }
  return TRUE;
}

static gboolean
read_list (SbKeys *keys, SbKey *name, SbJson objects, GError **error)
{
  SbRowList *list = name->named = g_new0 (SbRowList, 1);
  SbJson object;

  list->name = name;
  list->items = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  list->keys = g_hash_table_new (NULL, NULL);
  g_hash_table_add (list->keys, name);
  g_ptr_array_add (keys->lists, list);

  for (SbJsonIter iter = sb_json_iter (objects); sb_json_next (&iter, NULL, &object);)
    if (!read_item (keys, list, object, error))
      return FALSE;

  return TRUE;
}

static gboolean
read_replacement (SbKeys *keys, SbJson name, SbJson value, GError **error)
{
  SbKey *key = read_key (keys, name, error);

  if (key == NULL)
    return FALSE;
  if (key->value != NULL || key->named != NULL)
    return sb_key_fail (key, error, "is given twice, with different kinds of line break.");
  if (sb_json_type (value) == SB_JSON_ARRAY)
    return read_list (keys, key, value, error);

  key->value = read_value (key, value, error);
  return key->value != NULL;
}

/* A list that is called `items` must not take that word out of its row. */
static gboolean
is_only_a_name (const SbKey *key)
{
  return key->named != NULL && key->owner == NULL &&
         g_regex_match_simple ("^[\\p{L}\\p{M}][\\w\\p{M} ]*$", key->text, 0, 0);
}

SbKeys *
sb_keys_new (SbJson replacements, GError **error)
{
  g_autoptr (SbKeys) keys = g_new0 (SbKeys, 1);
  SbJson name, value;

  keys->all = g_ptr_array_new_with_free_func (key_free);
  keys->by_text = g_hash_table_new (g_str_hash, g_str_equal);
  keys->lists = g_ptr_array_new_with_free_func (list_free);
  keys->matcher = sb_matcher_new ();

  for (SbJsonIter iter = sb_json_iter (replacements); sb_json_next (&iter, &name, &value);)
    if (!read_replacement (keys, name, value, error))
      return NULL;

  for (guint i = 0; i < keys->all->len; i++)
    {
      SbKey *key = keys->all->pdata[i];

      if (!is_only_a_name (key))
        sb_matcher_add (keys->matcher, key->text, key);
      if (key->owner != NULL && key->value == NULL)
        key->owner->has_own_key = TRUE;
    }
  if (keys->all->len > 0)
    return g_steal_pointer (&keys);

  sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
           "replacements is empty. Give one such as {\"{{name}}\": \"Ito\"}.");
  return NULL;
}

void
sb_key_leave (SbKey *key, const char *place)
{
  if (!g_ptr_array_find_with_equal_func (key->places, place, g_str_equal, NULL))
    g_ptr_array_add (key->places, (gpointer) place);
}

void
sb_keys_leave (SbKeys *keys, const char *text, const char *place)
{
  g_autoptr (GArray) matches = sb_matcher_find (keys->matcher, text, NULL, NULL);

  for (guint i = 0; i < matches->len; i++)
    sb_key_leave (g_array_index (matches, SbMatch, i).word, place);
}
