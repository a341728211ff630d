/* SPDX-License-Identifier: MIT */

/* Reads only as much of TOML as tells where each table and key is. */

#include <string.h>

#include "base/error.h"
#include "common/edit.h"

#define PART "(?:[\\w-]++|\"[^\"\\\\\\n]*+\"|'[^'\\n]*+')"
#define KEY "[ \\t]*+(" PART "(?:[ \\t]*+\\.[ \\t]*+" PART ")*+)[ \\t]*+"
#define STRING                                                                                     \
  "\"{3}(?:[^\"\\\\]++|\\\\.|\"(?!\"\"(?!\")))*+\"{3}|'{3}(?:[^']++|'(?!''(?!')))*+'{3}|"          \
  "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'[^'\\n]*+'"
#define COMMENT "#[^\\n]*+"
#define NESTED "([\\[{](?:" STRING "|" COMMENT "|[^][{}\"'#]++|(?-1))*+[]}])"
#define SCALAR "[\\w:.+-]++(?: [\\d:][\\w:.+-]*+)?"
#define STATEMENT                                                                                  \
  "(?:[ \\t]*+\\[(\\[)?" KEY "]]?|" KEY "=[ \\t]*+(" STRING "|" NESTED "|" SCALAR "))?"            \
  "[ \\t]*+(?:" COMMENT ")?(?:\\r?\\n|\\z)"

enum
{
  GROUP_LIST = 1,
  GROUP_TABLE,
  GROUP_KEY,
  GROUP_VALUE,
};

/* Places in the text, or -1. Paths have a line feed after each part. */
typedef struct
{
  char *table;
  char *key;
  int value_start, value_end;
  int table_end; /* after its last key */
  gboolean is_blocked;
} Search;

static void
append_parts (GString *path, GMatchInfo *match, int group)
{
  g_autofree char *dotted = g_match_info_fetch (match, group);

  for (const char *at = dotted; *(at += strspn (at, " \t.")) != '\0';)
    {
      gboolean is_quoted = *at == '"' || *at == '\'';
      gsize length = is_quoted ? (gsize) (strchr (at + 1, *at) - at - 1) : strcspn (at, " \t.");

      g_string_append_c (g_string_append_len (path, at + is_quoted, (gssize) length), '\n');
      at += length + (is_quoted ? 2 : 0);
    }
}

static gboolean
has_group (GMatchInfo *match, int group)
{
  int start = -1;

  return g_match_info_fetch_pos (match, group, &start, NULL) && start >= 0;
}

static void
read_statement (Search *search, GMatchInfo *match, GString *table, int end)
{
  g_autoptr (GString) key = g_string_new (table->str);

  if (has_group (match, GROUP_TABLE))
    {
      append_parts (g_string_truncate (table, 0), match, GROUP_TABLE);
      search->is_blocked |=
          g_str_equal (table->str, search->key) ||
          (has_group (match, GROUP_LIST) && g_str_has_prefix (search->key, table->str));
    }
  else if (!has_group (match, GROUP_KEY))
    return;
  else
    {
      append_parts (key, match, GROUP_KEY);

      /* A table that was written inline, or by dotted keys, cannot be given a header. */
      if (g_str_equal (key->str, search->key))
        g_match_info_fetch_pos (match, GROUP_VALUE, &search->value_start, &search->value_end);
      else
        search->is_blocked |=
            g_str_has_prefix (search->key, key->str) || g_str_has_prefix (key->str, search->key) ||
            (g_str_has_prefix (key->str, search->table) && table->len < strlen (search->table));
    }

  if (g_str_equal (table->str, search->table))
    search->table_end = end;
}

static gboolean
scan (Search *search, const GString *text, GError **error)
{
  g_autoptr (GRegex) statement =
      g_regex_new (STATEMENT, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
  g_autoptr (GString) table = g_string_new (NULL);

  for (int at = 0; at < (int) text->len;)
    {
      g_autoptr (GMatchInfo) match = NULL;

      if (!g_regex_match_full (statement, text->str, (gssize) text->len, at, 0, &match, NULL))
        return sb_fail (error, SB_ERROR_INVALID_CONFIG, "its TOML cannot be read from byte %d",
                        at + 1);

      g_match_info_fetch_pos (match, 0, NULL, &at);
      read_statement (search, match, table, at);
    }

  return TRUE;
}

static void
add_key (GString *text, const Search *search, const char *name, const char *quoted)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autofree char *header = g_strndup (search->table, strlen (search->table) - 1);
  gsize at = search->table_end >= 0 ? (gsize) search->table_end : text->len;

  if (at > 0 && text->str[at - 1] != '\n')
    g_string_append_c (lines, '\n');
  if (search->table_end < 0)
    g_string_append_printf (lines, "%s[%s]\n", at > 0 ? "\n" : "",
                            g_strdelimit (header, "\n", '.'));

  g_string_append_printf (lines, "%s = %s\n", name, quoted);
  sb_edit_splice (text, at, 0, lines->str);
}

gboolean
sb_toml_set (GString *text, const char *const *path, const char *value, GError **error)
{
  const char *name = path[g_strv_length ((char **) path) - 1];
  g_autofree char *joined = g_strjoinv ("\n", (char **) path);
  g_autofree char *key = g_strconcat (joined, "\n", NULL);
  g_autofree char *table = g_strndup (joined, strlen (joined) - strlen (name));
  g_autofree char *quoted = sb_edit_quote (value);
  Search search = { table, key, -1, -1, -1 };

  if (!scan (&search, text, error))
    return FALSE;
  if (value == NULL)
    return search.value_start < 0 || g_str_has_prefix (text->str + search.value_start, "[]") ||
           sb_fail (error, SB_ERROR_INVALID_CONFIG, "its \"%s\" already sets %s", path[1], name);

  if (search.value_start >= 0)
    sb_edit_splice (text, search.value_start, search.value_end - search.value_start, quoted);
  else if (search.is_blocked)
    return sb_fail (error, SB_ERROR_INVALID_CONFIG, "it has no table of its own for %s",
                    g_strdelimit (joined, "\n", '.'));
  else
    add_key (text, &search, name, quoted);
  return TRUE;
}
