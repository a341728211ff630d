/* SPDX-License-Identifier: MIT */

/* Questions to the person at the terminal. */

#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "cli/cli.h"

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

gboolean
sb_confirm (const char *question)
{
  g_autofree char *full = g_strconcat (question, " [y/N] ", NULL);
  g_autofree char *answer = sb_prompt (full, FALSE);

  return answer != NULL && (g_ascii_strcasecmp (g_strstrip (answer), "y") == 0 ||
                            g_ascii_strcasecmp (answer, "yes") == 0);
}
