/* SPDX-License-Identifier: MIT */

/* Tells what was replaced, what was left, and why a key may have matched nothing. */

#include "document/replace/replacer.h"

/* Of each kind, in the message. `data` has them all. */
#define MAX_NAMED 20

#define PLACEHOLDER "\\{\\{[^{}\\x01-\\x1f]{1,200}\\}\\}"

/* Returns: @c without the differences that are easy to overlook, or 0 to leave it out. */
static gunichar
fold_character (gunichar c)
{
  gunichar plain[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];

  if (c < 0x80)
    return c <= ' ' ? 0 : (gunichar) g_ascii_tolower ((char) c);
  if (g_unichar_isspace (c) || g_unichar_iszerowidth (c) || c == 0xad)
    return 0;
  if (c >= 0x2018 && c <= 0x201f)
    return c < 0x201c ? '\'' : '"';
  if (g_unichar_type (c) == G_UNICODE_DASH_PUNCTUATION)
    return '-';

  g_unichar_fully_decompose (c, TRUE, plain, G_N_ELEMENTS (plain));
  return g_unichar_tolower (plain[0]);
}

static char *
fold (const char *text)
{
  GString *folded = g_string_new (NULL);

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = fold_character (g_utf8_get_char (p));

      if (c != 0)
        g_string_append_unichar (folded, c);
    }
  return g_string_free (folded, FALSE);
}

/* Returns: the character of @text that gives the one at @index once it is folded. */
static const char *
unfold (const char *text, glong index)
{
  while (fold_character (g_utf8_get_char (text)) == 0 || index-- > 0)
    text = g_utf8_next_char (text);

  return text;
}

/* Returns: (nullable): the first text in @seen that is nearly @key. */
static char *
find_near (const char *seen, const char *folded, const char *key)
{
  g_autofree char *wanted = fold (key);
  const char *found = *wanted != '\0' ? strstr (folded, wanted) : NULL;
  const char *start, *last;

  if (found == NULL)
    return NULL;

  start = unfold (seen, g_utf8_pointer_to_offset (folded, found));
  last = unfold (start, g_utf8_strlen (wanted, -1) - 1);
  return g_strndup (start, g_utf8_next_char (last) - start);
}

/* Returns: the placeholders such as "{{name}}" that no key touches, each once. A key that was
 * forgotten, or whose value is `undefined`, shows in no other way. */
static GPtrArray *
find_unfilled (const SbReplacer *replacer)
{
  g_autoptr (GHashTable) met = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GRegex) pattern = g_regex_new (PLACEHOLDER, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) found = NULL;
  g_autoptr (GArray) matches =
      sb_matcher_find (replacer->keys->matcher, replacer->seen->str, NULL, NULL);
  g_autofree char *rest = g_strdup (replacer->seen->str);
  GPtrArray *unfilled = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < matches->len; i++)
    {
      const SbMatch *match = &g_array_index (matches, SbMatch, i);

      memset (rest + match->start, SB_OBJECT_MARK, match->end - match->start);
    }

  for (g_regex_match (pattern, rest, 0, &found); g_match_info_matches (found);
       g_match_info_next (found, NULL))
    {
      g_autofree char *text = g_match_info_fetch (found, 0);

      if (!g_hash_table_contains (met, text))
        {
          g_hash_table_add (met, text);
          g_ptr_array_add (unfilled, g_steal_pointer (&text));
        }
    }
  return unfilled;
}

static void
add_quoted (GString *message, const char *before, const char *text)
{
  g_autofree char *excerpt = sb_excerpt (text);

  g_string_append (message, before);
  g_string_append_printf (message, "\"%s\"", excerpt);
}

static void
add_hint (GString *message, const SbKey *key, const char *seen, const char *folded)
{
  g_autofree char *near = key->named == NULL ? find_near (seen, folded, key->text) : NULL;

  if (key->named != NULL)
    g_string_append (message, " (no table has a row with its objects' keys)");
  else if (near == NULL)
    return;
  else if (strchr (near, SB_PARAGRAPH_MARK) != NULL)
    g_string_append (message, " (a match cannot cross the end of a paragraph or cell)");
  else if (strchr (near, SB_OBJECT_MARK) != NULL)
    g_string_append (message, " (a match cannot cross a picture, a note's mark or the like)");
  else if (!g_str_equal (near, key->text))
    {
      add_quoted (message, " (the document has ", near);
      g_string_append_c (message, ')');
    }
  else if (key->places->len == 0)
    g_string_append (message, " (another key took its text)");
}

static void
end_list (GString *message, guint length)
{
  if (length > MAX_NAMED)
    g_string_append_printf (message, " and %u more", length - MAX_NAMED);
  if (length > 0)
    g_string_append_c (message, '.');
}

static void
describe_unmatched (GString *message, const GPtrArray *unmatched, const char *seen)
{
  g_autofree char *folded = fold (seen);

  for (guint i = 0; i < MIN (unmatched->len, MAX_NAMED); i++)
    {
      const SbKey *key = unmatched->pdata[i];

      add_quoted (message, i == 0 ? " Nothing was replaced for " : ", ", key->text);
      add_hint (message, key, seen, folded);
    }
  end_list (message, unmatched->len);
}

static void
describe_unfilled (GString *message, const GPtrArray *unfilled)
{
  for (guint i = 0; i < MIN (unfilled->len, MAX_NAMED); i++)
    add_quoted (message, i == 0 ? " No value was given for " : ", ", unfilled->pdata[i]);
  end_list (message, unfilled->len);
}

static void
describe_places (GString *message, const SbKey *key)
{
  add_quoted (message, " ", key->text);
  for (guint i = 0; i < key->places->len; i++)
    g_string_append_printf (message, "%s %s", i == 0 ? " was left as it is in" : "; and in",
                            (const char *) key->places->pdata[i]);
  g_string_append_c (message, '.');
}

/* Each sentence has a space before it. */
static char *
describe (const SbReplacer *replacer, const GPtrArray *unmatched, const GPtrArray *unfilled)
{
  GString *message = g_string_new (NULL);
  guint n_named = 0;

  if (unmatched->len > 0)
    describe_unmatched (message, unmatched, replacer->seen->str);
  describe_unfilled (message, unfilled);

  for (guint i = 0; i < replacer->keys->all->len; i++)
    {
      const SbKey *key = replacer->keys->all->pdata[i];

      if (key->places->len > 0 && n_named++ < MAX_NAMED)
        describe_places (message, key);
    }
  if (n_named > MAX_NAMED)
    g_string_append_printf (message, " The like goes for %u more keys.", n_named - MAX_NAMED);

  for (guint i = 0; i < replacer->remarks->len; i++)
    g_string_append_printf (message, " %s", (const char *) replacer->remarks->pdata[i]);
  return g_string_free (message, FALSE);
}

/* Text that only a fallback has is still there to be seen. */
static guint
get_count (const SbKey *key)
{
  return key->count > 0 ? key->count : key->n_echoes;
}

static void
write_data (GString *data, const GPtrArray *keys, const GPtrArray *unmatched,
            const GPtrArray *unfilled)
{
  sb_json_open (data, "counts", '{');
  for (guint i = 0; i < keys->len; i++)
    sb_json_add_int (data, ((SbKey *) keys->pdata[i])->text, get_count (keys->pdata[i]));
  sb_json_close (data, '}');

  sb_json_open (data, "unmatched", '[');
  for (guint i = 0; i < unmatched->len; i++)
    sb_json_add_string (data, NULL, ((SbKey *) unmatched->pdata[i])->text);
  sb_json_close (data, ']');

  sb_json_open (data, "unfilled", '[');
  for (guint i = 0; i < unfilled->len; i++)
    sb_json_add_string (data, NULL, unfilled->pdata[i]);
  sb_json_close (data, ']');

  sb_json_open (data, "left", '[');
  for (guint i = 0; i < keys->len; i++)
    for (guint j = 0; j < ((SbKey *) keys->pdata[i])->places->len; j++)
      {
        const SbKey *key = keys->pdata[i];
        g_autofree char *entry =
            sb_json_object ("key", key->text, "place", key->places->pdata[j], NULL);

        sb_json_add (data, NULL, sb_json_of (entry));
      }
  sb_json_close (data, ']');
}

/* Its row would stay, with the placeholders in it. */
static gboolean
check_empty_lists (const GPtrArray *lists, GError **error)
{
  for (guint i = 0; i < lists->len; i++)
    {
      const SbRowList *list = lists->pdata[i];

      if (list->items->len == 0 && !list->has_row)
        return sb_key_fail (
            list->name, error,
            "has an empty list, which has no keys to find its row by. To remove "
            "the row, name the list after a placeholder in it: {\"{{item}}\": []}.");
    }
  return TRUE;
}

gboolean
sb_replacer_report (SbReplacer *replacer, GError **error)
{
  const GPtrArray *keys = replacer->keys->all;
  g_autoptr (GPtrArray) unmatched = g_ptr_array_new ();
  g_autoptr (GPtrArray) unfilled = find_unfilled (replacer);
  g_autofree char *message = NULL;

  if (!check_empty_lists (replacer->keys->lists, error))
    return FALSE;

  for (guint i = 0; i < keys->len; i++)
    {
      SbKey *key = keys->pdata[i];

      if (get_count (key) == 0 && (key->named == NULL || !key->named->has_row))
        g_ptr_array_add (unmatched, key);
    }

  message = describe (replacer, unmatched, unfilled);
  if (unmatched->len == keys->len)
    return sb_source_fail (replacer->source, error,
                           "unchanged, and no file was written.%s extractText shows its text.",
                           message);

  write_data (replacer->source->job->data, keys, unmatched, unfilled);
  if (*message != '\0')
    sb_json_add_string (replacer->source->job->data, "message", message + 1);
  return TRUE;
}
