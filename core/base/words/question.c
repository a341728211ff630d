/* SPDX-License-Identifier: MIT */

#include "base/words/question.h"

/* Each line is quoted, so that none can pass for our own words. */
static void
append_quoted (GString *out, const char *text)
{
  g_string_append (out, "> ");
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if (c == '\n' || c == 0x2028 || c == 0x2029)
        g_string_append (out, "\n> ");
      else
        g_string_append_unichar (out, g_unichar_iscntrl (c) ? ' ' : c);
    }
}

char *
sb_question_describe (SbJson question)
{
  g_autofree char *name = sb_json_get_string (question, "name");
  g_autofree char *message = sb_json_get_string (question, "message");
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s%s asks this, in its own words and not Sunaba's:\n",
                   name != NULL ? "The tool " : "A one-off script", name != NULL ? name : "");
  append_quoted (text, message);
  return g_string_free (text, FALSE);
}
