/* SPDX-License-Identifier: MIT */

#include "desktop/error-words.h"

#include <glib/gi18n.h>

#include "desktop/sentences.h"

/* Returns NULL if there is no such sentence, or if it lacks its subject. A subject may come from a
 * tool, so it stays on one short line. */
static char *
say (const SbSentence *table, const char *key, const char *subject)
{
  g_autofree char *line = g_strdelimit (sb_excerpt (subject != NULL ? subject : ""), "\r\n\t", ' ');
  g_autoptr (GString) text = NULL;

  while (table->key != NULL && g_strcmp0 (table->key, key) != 0)
    table++;
  if (table->key == NULL)
    return NULL;

  text = g_string_new (_ (table->text));
  if (g_string_replace (text, "%s", line, 1) > 0 && subject == NULL)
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

  return text != NULL ? text : g_strdup (_ ("A file or folder could not be read or written."));
}

char *
sb_word_error (const GError *error)
{
  char *text = error->domain == SB_WORDED_ERROR || error->domain == 0
                   ? g_strdup (error->message)
                   : sb_word_reason (sb_reason_of (error));

  return text != NULL ? text
                      : word_code (error->domain == G_FILE_ERROR ? "EIO" : sb_error_code (error));
}

static SbJson
get_first (SbJson array)
{
  SbJsonIter iter = sb_json_iter (array);
  SbJson first;

  return sb_json_next (&iter, NULL, &first) ? first : SB_JSON_NONE;
}

/* A tool that returns an error wrote its text for the reader. */
static char *
word_own_error (SbJson task)
{
  SbJson block = get_first (sb_json_get (sb_json_get (task, "result"), "content"));
  g_autofree char *text = sb_json_get_string (block, "text");
  char *quoted = say (sb_run_sentences, "returned", text);

  return quoted != NULL ? quoted : g_strdup (_ ("The tool reported that it failed."));
}

char *
sb_word_failure (SbJson task)
{
  SbJson receipt = sb_json_get (task, "receipt");
  g_autofree char *code = sb_json_get_string (task, "errorCode");
  g_autofree char *site = sb_json_to_string (get_first (sb_json_get (receipt, "refusedHosts")));
  char *text;

  if (code == NULL)
    return sb_json_equals (sb_json_get (task, "status"), "failed") ? word_own_error (task) : NULL;

  text = sb_word_reason (sb_json_get (receipt, "reason"));
  if (text == NULL)
    text = say (sb_run_sentences, code, site);
  return text != NULL ? text : word_code (code);
}

char *
sb_word_finding (SbJson finding)
{
  g_autofree char *part = sb_json_get_string (finding, "part");
  char *text = sb_word_reason (sb_json_get (finding, "reason"));

  if (text == NULL)
    text = say (sb_finding_sentences, part, NULL);
  return text != NULL ? text : g_strdup (_ ("A part of Sunaba does not work."));
}
