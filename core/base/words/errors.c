/* SPDX-License-Identifier: MIT */

#include "base/words/errors.h"

#include <errno.h>
#include <string.h>

#include "base/words/sentences.h"

/* A subject may come from a tool or a server. On one short line, and without the characters that
 * turn the text's direction, it cannot pass for the words around it. */
static char *
fit_subject (const char *subject)
{
  g_autofree char *start = sb_excerpt (subject);
  GString *line = g_string_new (NULL);

  for (const char *at = start; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      g_string_append_unichar (
          line, g_unichar_isgraph (character) && !g_unichar_isspace (character) ? character : ' ');
    }

  return g_string_free (line, FALSE);
}

/* Returns NULL if there is no such sentence, or if it lacks its subject. */
static char *
say (const SbSentence *table, const char *key, const char *subject)
{
  g_autofree char *line = fit_subject (subject != NULL ? subject : "");
  g_autoptr (GString) text = NULL;

  while (table->key != NULL && g_strcmp0 (table->key, key) != 0)
    table++;
  if (table->key == NULL)
    return NULL;

  text = g_string_new (dgettext (SB_TEXT_DOMAIN, table->text));
  if (g_string_replace (text, "%s", line, 1) > 0 && *line == '\0')
    return NULL;
  return g_string_free (g_steal_pointer (&text), FALSE);
}

char *
sb_word_reason (SbJson reason)
{
  g_autofree char *name = sb_json_get_string (reason, "name");
  g_autofree char *subject = sb_json_get_string (reason, "subject");

  return say (sb_reason_sentences, name, subject);
}

/* Every SbError has a sentence, so any other code is an errno. */
static char *
word_code (const char *code)
{
  char *text = say (sb_code_sentences, code, NULL);

  return text != NULL ? text : say (sb_code_sentences, "EIO", NULL);
}

static const char *
get_code (const GError *error)
{
  for (int number = 1; error->domain == G_FILE_ERROR && number <= EHWPOISON; number++)
    if ((int) g_file_error_from_errno (number) == error->code)
      return strerrorname_np (number);

  return sb_error_code (error);
}

char *
sb_word_error (const GError *error)
{
  char *text = error->domain == SB_WORDED_ERROR || error->domain == 0
                   ? g_strdup (error->message)
                   : sb_word_reason (sb_reason_of (error));

  return text != NULL ? text : word_code (get_code (error));
}

static SbJson
get_first (SbJson array)
{
  SbJsonIter iter = sb_json_iter (array);
  SbJson first;

  return sb_json_next (&iter, NULL, &first) ? first : SB_JSON_NONE;
}

/* What the tool threw or returned. The former stands between its code and its stack. */
static char *
quote_tool (SbJson task, const char *code)
{
  SbJson block = get_first (sb_json_get (sb_json_get (task, "result"), "content"));
  g_autofree char *text = sb_json_get_string (block, "text");
  const char *words = text != NULL && code != NULL ? strchr (text, ' ') : text;
  g_autofree char *line = words != NULL ? g_strndup (words, strcspn (words, "\n")) : g_strdup ("");

  return say (sb_run_sentences, "quoted", g_strstrip (line));
}

char *
sb_word_failure (SbJson task)
{
  SbJson receipt = sb_json_get (task, "receipt");
  g_autofree char *code = sb_json_get_string (task, "errorCode");
  g_autofree char *site = sb_json_to_string (get_first (sb_json_get (receipt, "refusedHosts")));
  char *text;

  if (code == NULL && !sb_json_equals (sb_json_get (task, "status"), "failed"))
    return NULL;

  text = sb_word_reason (sb_json_get (receipt, "reason"));
  if (text == NULL && (code == NULL || g_str_equal (code, "tool_error")))
    text = quote_tool (task, code);
  if (text == NULL)
    text = say (sb_run_sentences, code != NULL ? code : "tool_error", site);
  return text != NULL ? text : word_code (code);
}

char *
sb_word_notice (SbJson receipt, const char *notice)
{
  SbJson key, notices;

  for (SbJsonIter iter = sb_json_iter (receipt); sb_json_next (&iter, &key, &notices);)
    {
      g_autofree char *list = sb_json_to_string (key);

      if (g_str_has_prefix (list, SB_NOTICES_FOR) && sb_json_contains (notices, notice))
        return say (sb_reason_sentences, list + strlen (SB_NOTICES_FOR), NULL);
    }

  return NULL;
}

/* A part is a kind, such as "folder", and may go on with a name. */
char *
sb_word_finding (SbJson finding)
{
  g_autofree char *part = sb_json_get_string (finding, "part");
  g_auto (GStrv) words = g_strsplit (part != NULL ? part : "", " ", 2);
  char *text = sb_word_reason (sb_json_get (finding, "reason"));

  if (text == NULL && words[0] != NULL)
    text = say (sb_finding_sentences, words[0], words[1]);
  return text != NULL ? text : say (sb_finding_sentences, "services", NULL);
}
