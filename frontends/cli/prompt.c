/* SPDX-License-Identifier: MIT */

/* Questions to the person at the terminal. */

#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/bounds.h"
#include "cli/cli.h"
#include "common/source.h"

#define MAX_VALUE_BYTES (64 * SB_KIB)

static struct termios saved;

static void
restore_and_die (int signal_number)
{
  /* POSIX lists both as safe in a handler. */
  tcsetattr (STDIN_FILENO, TCSANOW, &saved); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
  _exit (128 + signal_number);
}

char *
sb_prompt (const char *question, gboolean hidden)
{
  g_autofree char *line = NULL;
  struct termios quiet;
  size_t size = 0;
  ssize_t length;

  hidden = hidden && tcgetattr (STDIN_FILENO, &saved) == 0;
  if (hidden)
    {
      quiet = saved;
      quiet.c_lflag = (quiet.c_lflag & ~ECHO) | ECHONL;
      (void) signal (SIGINT, restore_and_die);
      tcsetattr (STDIN_FILENO, TCSANOW, &quiet);
    }

  (void) fflush (stdout);
  sb_printf (stderr, "%s", question);
  length = getline (&line, &size, stdin);
  if (hidden)
    tcsetattr (STDIN_FILENO, TCSANOW, &saved);

  return length > 0 ? g_strndup (line, length - (line[length - 1] == '\n')) : NULL;
}

static char *
read_piped (GError **error)
{
  g_autoptr (GString) text = sb_read_up_to (stdin, MAX_VALUE_BYTES + 1);

  if (text == NULL || text->len > MAX_VALUE_BYTES ||
      !g_utf8_validate_len (text->str, text->len, NULL))
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "A value must be UTF-8 text of at most %zu KB.",
               MAX_VALUE_BYTES / SB_KIB);
      return NULL;
    }

  /* What echo and editors add is not part of it. */
  if (g_str_has_suffix (text->str, "\n"))
    g_string_truncate (text, text->len - (g_str_has_suffix (text->str, "\r\n") ? 2 : 1));
  return g_strdup (text->str + (g_str_has_prefix (text->str, "\uFEFF") ? strlen ("\uFEFF") : 0));
}

char *
sb_read_value (const char *question, gboolean hidden, GError **error)
{
  char *typed;

  if (!isatty (STDIN_FILENO))
    return read_piped (error);

  typed = sb_prompt (question, hidden);
  return typed != NULL ? typed : g_strdup ("");
}

gboolean
sb_confirm (const char *question)
{
  g_autofree char *full = g_strconcat (question, " [y/N] ", NULL);
  g_autofree char *answer = sb_prompt (full, FALSE);

  return answer != NULL && (g_ascii_strcasecmp (g_strstrip (answer), "y") == 0 ||
                            g_ascii_strcasecmp (answer, "yes") == 0);
}
