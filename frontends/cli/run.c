/* SPDX-License-Identifier: MIT */

/* sunaba run */

#include <glib-unix.h>
#include <string.h>

#include "base/bounds.h"
#include "cli/cli.h"

/* @user_data counts the bytes of console output that have been shown. */
static void
on_event (const char *name, SbJson event, gpointer user_data)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gsize *shown_bytes = user_data;

  if (g_str_equal (name, "console"))
    {
      sb_json_decode (event, text);
      sb_print_text (stderr, text->str, text->len);
      *shown_bytes += text->len;
    }
  else if (g_str_equal (name, "progress"))
    {
      SbJson done, total, message;

      sb_json_unpack (event, "progress", &done, "total", &total, "message", &message, NULL);
      sb_json_decode (message, text);
      sb_printf (stderr, "[%.*s%s%.*s] %s\n", (int) done.length, done.text,
                 total.text != NULL ? "/" : "", (int) total.length,
                 total.text != NULL ? total.text : "", text->str);
    }
}

static gboolean
on_interrupt (gpointer client)
{
  sb_client_cancel (client);
  return G_SOURCE_CONTINUE;
}

static char *
wait_for_task (SbClient *client, gsize *shown_bytes, GError **error)
{
  guint interrupt = g_unix_signal_add (SIGINT, on_interrupt, client);
  guint terminate = g_unix_signal_add (SIGTERM, on_interrupt, client);
  char *task = sb_client_finish (client, on_event, shown_bytes, error);

  g_source_remove (interrupt);
  g_source_remove (terminate);
  return task;
}

static gboolean
report (SbCli *cli, SbJson task, gsize shown_bytes)
{
  g_autoptr (GString) console = g_string_new (NULL);
  g_autoptr (GString) json = sb_json_new ('{');
  g_autofree char *refused = NULL;
  g_auto (GStrv) failed_calls = NULL;
  SbJson id, result, console_json, receipt;
  gboolean failed;

  sb_json_unpack (task, "taskId", &id, "result", &result, "console", &console_json, "receipt",
                  &receipt, NULL);
  failed = result.text == NULL || sb_json_is_true (sb_json_get (result, "isError"));

  /* Only the first part of the console is passed on as it is written. */
  sb_json_decode (console_json, console);
  if (console->len > shown_bytes)
    sb_print_text (stderr, console->str + shown_bytes, console->len - shown_bytes);

  sb_json_add_members (json, result);
  if (cli->json && sb_json_get (result, "content").text == NULL)
    {
      g_string_append (json, ",\"content\":[{\"type\":\"text\"");
      sb_json_add_quoted (json, "text", sb_json_get (result, "structuredContent"));
      g_string_append (json, "}]");
    }
  sb_json_open (json, "_meta", '{');
  sb_json_add (json, "sunaba/taskId", id);
  sb_json_close (json, '}');
  sb_json_close (json, '}');
  if (!sb_cli_print_json (cli, json->str) || failed)
    sb_print_content (failed ? stderr : stdout, result);

  refused = sb_join_strings (sb_json_get (receipt, "refusedHosts"));
  if (*refused != '\0')
    sb_printf (stderr, "Refused hosts: %s\n", refused);

  failed_calls = sb_json_to_strv (sb_json_get (receipt, "failedCalls"));
  for (char **line = failed_calls; *line != NULL; line++)
    sb_printf (stderr, "Failed call: %s\n", *line);

  return !failed;
}

gboolean
sb_command_run (SbCli *cli, GError **error)
{
  const char *what = cli->args[0];

  /* A tool's name can hold neither. */
  gboolean is_file = strpbrk (what, "./") != NULL;
  g_autoptr (GString) params = sb_json_new ('{');
  g_autofree char *task = NULL;
  gsize shown_bytes = 0;

  if (cli->arguments != NULL && !sb_cli_add_arguments (params, cli->arguments, error))
    return FALSE;

  if (!is_file)
    sb_json_add_string (params, "name", what);
  else if (!sb_cli_add_source (params, what, error))
    return FALSE;

  if (sb_cli_get_client (cli, error) == NULL)
    return FALSE;

  sb_json_add_int (params, "waitMs", G_MAXUINT);
  sb_json_close (params, '}');
  sb_client_start (cli->client, is_file ? "runs.eval" : "runs.start", sb_json_of_string (params),
                   -1);
  task = wait_for_task (cli->client, &shown_bytes, error);
  return task != NULL && report (cli, sb_json_of (task), shown_bytes);
}
