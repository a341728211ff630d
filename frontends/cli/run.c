/* SPDX-License-Identifier: MIT */

/* sunaba run, and sunaba repeat */

#include <glib-unix.h>
#include <malloc.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/places.h"
#include "base/words/failures.h"
#include "base/words/question.h"
#include "base/words/rehearsal.h"
#include "cli/cli.h"
#include "common/source.h"

#define BAR_CELLS 30
#define MAX_REHEARSED_LINES 30

/* Short enough that the line does not wrap, and so can be erased. */
#define BAR_MESSAGE_CHARS 20

typedef struct
{
  gsize console_bytes; /* that have been shown */
  gboolean is_mid_line;
  gboolean has_bar;
  GPid prompt; /* of a "sunaba answer" that has the terminal, or 0 */
} Screen;

static void
erase_bar (Screen *screen)
{
  if (screen->has_bar)
    (void) fputs ("\r\033[K", stderr);
  screen->has_bar = FALSE;
}

static void
draw_bar (Screen *screen, double share, const char *message)
{
  g_autofree char *start =
      g_utf8_substring (message, 0, MIN (g_utf8_strlen (message, -1), BAR_MESSAGE_CHARS));
  g_autofree char *cells = g_strnfill ((gsize) (share * BAR_CELLS), '#');

  erase_bar (screen);
  sb_printf (stderr, "[%-*s] %3d%% %s", BAR_CELLS, cells, (int) (share * 100),
             g_strdelimit (start, "\t\n", ' '));
  screen->has_bar = TRUE;
}

static void
show_progress (Screen *screen, SbJson event)
{
  g_autofree char *message = sb_json_get_string (event, "message");
  SbJson done, total;

  sb_json_unpack (event, "progress", &done, "total", &total, NULL);
  if (isatty (STDERR_FILENO) && sb_json_to_double (total, 0) > 0 && !screen->is_mid_line)
    {
      double share = sb_json_to_double (done, 0) / sb_json_to_double (total, 0);

      draw_bar (screen, CLAMP (share, 0, 1), message != NULL ? message : "");
      return;
    }

  erase_bar (screen);
  sb_printf (stderr, "[%.15g%s%.*s] %s\n", sb_json_to_double (done, 0),
             total.text != NULL ? "/" : "", (int) total.length,
             total.text != NULL ? total.text : "", message != NULL ? message : "");
  screen->is_mid_line = FALSE;
}

/* On that signal, it turns the terminal's echo back on. */
static void
end_prompt (Screen *screen)
{
  if (screen->prompt == 0)
    return;

  kill (screen->prompt, SIGINT);
  waitpid (screen->prompt, NULL, 0);
  screen->prompt = 0;
}

static void
tell_of_question (SbJson question)
{
  g_autofree char *id = sb_json_get_string (question, "taskId");
  g_autofree char *text = sb_question_describe (question);

  sb_printf (stderr, "%s\nAnswer with: sunaba answer %s\n", text, id);
}

/* Another process prompts, so that this one still hears of a timeout, or of an answer from
 * elsewhere. */
static void
start_prompt (Screen *screen, SbJson question)
{
  g_autofree char *program = sb_program_path ("sunaba");
  g_autofree char *id = sb_json_get_string (question, "taskId");
  const char *argv[] = { program, "answer", id, NULL };

  end_prompt (screen);
  if (!g_spawn_async (NULL, (char **) argv, NULL,
                      G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_DO_NOT_REAP_CHILD |
                          G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, &screen->prompt, NULL))
    tell_of_question (question);
}

static void
on_event (const char *name, SbJson event, gpointer user_data)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Screen *screen = user_data;

  if (g_str_equal (name, "console"))
    {
      sb_json_decode (event, text);
      erase_bar (screen);
      sb_print_text (stderr, text->str, text->len);
      screen->console_bytes += text->len;
      screen->is_mid_line = !g_str_has_suffix (text->str, "\n");
    }
  else if (g_str_equal (name, "progress"))
    show_progress (screen, event);
  else if (g_str_has_prefix (name, "ask"))
    {
      erase_bar (screen);
      if (g_str_equal (name, "ask"))
        start_prompt (screen, event);
      else
        tell_of_question (event);
    }
}

static gboolean
on_interrupt (gpointer client)
{
  sb_client_cancel (client);
  return G_SOURCE_CONTINUE;
}

static char *
wait_for_task (SbClient *client, Screen *screen, GError **error)
{
  guint interrupt = g_unix_signal_add (SIGINT, on_interrupt, client);
  guint terminate = g_unix_signal_add (SIGTERM, on_interrupt, client);
  char *task = sb_client_finish (client, on_event, screen, error);

  erase_bar (screen);
  end_prompt (screen);
  g_source_remove (interrupt);
  g_source_remove (terminate);
  return task;
}

static void
print_rehearsal (SbJson id, SbJson summary)
{
  g_autofree char *task_id = sb_json_to_string (id);
  g_autofree char *changes =
      summary.text != NULL ? sb_rehearsal_describe (summary, MAX_REHEARSED_LINES) : NULL;

  if (changes != NULL)
    sb_printf (stderr, "%s", changes);
  if (sb_rehearsal_is_worth_applying (summary))
    sb_printf (stderr, "To make these changes: sunaba apply %s\n", task_id);
}

static char *
write_json (SbJson result, SbJson id, SbJson rehearsal)
{
  GString *json = sb_json_new ('{');

  sb_json_add_members (json, result);
  if (sb_json_get (result, "content").text == NULL)
    {
      sb_json_open (json, "content", '[');
      sb_json_open (json, NULL, '{');
      sb_json_add_string (json, "type", "text");
      sb_json_add_quoted (json, "text", sb_json_get (result, "structuredContent"));
      sb_json_close (json, '}');
      sb_json_close (json, ']');
    }
  sb_json_open (json, "_meta", '{');
  sb_json_add (json, "sunaba/taskId", id);
  sb_json_add (json, "sunaba/rehearsal", rehearsal);
  sb_json_close (json, '}');
  return sb_json_end (json);
}

static gboolean
report (SbCli *cli, SbJson task, gsize shown_bytes)
{
  g_autoptr (GString) console = g_string_new (NULL);
  g_autofree char *json = NULL;
  g_autofree char *refused = NULL;
  g_auto (GStrv) failures = sb_list_failed_calls (task);

  SbJson id, result, console_json, receipt, report_json;
  gboolean failed;

  sb_json_unpack (task, "taskId", &id, "result", &result, "console", &console_json, "receipt",
                  &receipt, "report", &report_json, NULL);
  failed = result.text == NULL || sb_json_is_true (sb_json_get (result, "isError"));

  /* Only the first part of the console is passed on as it is written. */
  sb_json_decode (console_json, console);
  if (console->len > shown_bytes)
    sb_print_text (stderr, console->str + shown_bytes, console->len - shown_bytes);
  if (console->len > 0 && console->str[console->len - 1] != '\n' &&
      sb_json_get (receipt, "notices").text != NULL)
    sb_printf (stderr, "\n");

  json = cli->json ? write_json (result, id, sb_json_get (receipt, "rehearsal")) : NULL;
  if (!sb_cli_print_json (cli, json) || failed)
    sb_print_content (failed ? stderr : stdout, result);

  refused = sb_json_join (sb_json_get (receipt, "refusedHosts"));
  if (*refused != '\0')
    sb_printf (stderr, "Refused hosts: %s\n", refused);

  for (char **line = failures; *line != NULL; line++)
    sb_printf (stderr, "Failed call: %s\n", g_strdelimit (*line, "\r\n", ' '));
  sb_print_list (stderr, "Note", sb_json_get (receipt, "notices"));
  print_rehearsal (id, sb_json_get (receipt, "rehearsal"));
  if (report_json.text != NULL)
    sb_print_string (stderr, report_json);

  return !failed;
}

/* An installed tool's name has no dot or slash. What could be SERVER/TOOL is a file if it exists,
 * or is named as a script. */
static gboolean
names_file (const char *what)
{
  if (strchr (what, '/') == NULL)
    return strchr (what, '.') != NULL;

  return !g_ascii_isalnum (*what) || g_file_test (what, G_FILE_TEST_EXISTS) ||
         g_regex_match_simple ("\\.m?[jt]s$", what, 0, 0);
}

/* Large arguments and results pass through several buffers in turn. Fresh pages for each would cost
 * more than the copying does. */
static void
reuse_memory (void)
{
  mallopt (M_MMAP_MAX, 0);
  mallopt (M_TRIM_THRESHOLD, G_MAXINT);
}

/* Starts a run by @method, and shows it to its end. Takes @params, an open object. */
static gboolean
follow (SbCli *cli, const char *method, GString *params, GError **error)
{
  SbClient *client = sb_cli_get_client (cli, error);
  g_autofree char *task = NULL;
  Screen screen = { 0 };

  if (isatty (STDIN_FILENO) && isatty (STDERR_FILENO))
    sb_json_add_boolean (params, "_hasTerminal", TRUE);
  sb_json_add_int (params, "waitMs", G_MAXUINT);
  if (client != NULL)
    sb_client_start (client, method, sb_json_finish (params), -1);
  g_string_free (params, TRUE);

  task = client != NULL ? wait_for_task (client, &screen, error) : NULL;
  return task != NULL && report (cli, sb_json_of (task), screen.console_bytes);
}

gboolean
sb_command_run (SbCli *cli, GError **error)
{
  const char *what = cli->args[0];
  gboolean is_file = names_file (what);
  g_autoptr (GString) params = sb_json_new ('{');

  reuse_memory ();
  if (cli->arguments != NULL && !sb_cli_add_arguments (params, cli->arguments, error))
    return FALSE;

  if (!is_file)
    sb_json_add_string (params, "name", what);
  else if (!sb_json_add_source (params, what, error))
    return FALSE;

  if (cli->dry_run)
    sb_json_add_boolean (params, "dryRun", TRUE);
  return follow (cli, is_file ? "runs.eval" : "runs.start", g_steal_pointer (&params), error);
}

gboolean
sb_command_repeat (SbCli *cli, GError **error)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "taskId", cli->args[0]);
  sb_json_add_boolean (params, "current", cli->current);
  return follow (cli, "tasks.repeat", params, error);
}
