/* SPDX-License-Identifier: MIT */

#include "base/quote.h"

/* Both formats take a word in double quotes, and expand what follows a percent sign. */
static char *
quote (const char *word, const char *dollar, const char *backslash)
{
  GString *text = g_string_new ("\"");

  for (; *word != '\0'; word++)
    if (*word == '$')
      g_string_append (text, dollar);
    else if (*word == '%')
      g_string_append (text, "%%");
    else if (*word == '\\')
      g_string_append_printf (text, "%s%s", backslash, backslash);
    else if (*word == '"' || (*word == '`' && backslash[1] != '\0'))
      g_string_append_printf (text, "%s%c", backslash, *word);
    else
      g_string_append_c (text, *word);

  return g_string_free (g_string_append_c (text, '"'), FALSE);
}

char *
sb_unit_quote (const char *word)
{
  return quote (word, "$$", "\\");
}

char *
sb_desktop_entry_quote (const char *word)
{
  return quote (word, "\\\\$", "\\\\");
}
