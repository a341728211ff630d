/* SPDX-License-Identifier: MIT */

/* sunaba: runs a command of the table in commands.c, and turns the outcome into an exit status. */

#include <locale.h>

#include "base/error-result.h"
#include "build-config.h"
#include "cli/commands.h"

#define EXIT_USAGE 2

static void
report_error (SbCli *cli, const GError *error)
{
  g_autofree char *text = g_strdup_printf ("%s: %s", sb_error_code (error), error->message);
  g_autoptr (GString) result = sb_error_to_result (error);

  sb_printf (stderr, "%s\n", error->domain == G_OPTION_ERROR ? error->message : text);
  if (cli->json && error->domain != G_OPTION_ERROR)
    sb_printf (stdout, "%s\n", result->str);
}

/* Help that was not asked for is a failure. */
static gboolean
give_help (const SbCommandInfo *command, gboolean was_asked, GError **error)
{
  g_autofree char *text = sb_format_help (command);

  if (!was_asked)
    return sb_fail_usage (error, g_strchomp (text));

  sb_printf (stdout, "%s", text);
  return TRUE;
}

static gboolean
is_help_option (const char *arg)
{
  return g_strcmp0 (arg, "--help") == 0 || g_strcmp0 (arg, "-h") == 0;
}

/* "config set" may have mended it, and "doctor" has said it. */
static void
mention_config_problem (const SbCommandInfo *command, SbCli *cli)
{
  const char *problem = cli->client != NULL ? sb_client_get_config_problem (cli->client) : NULL;

  if (problem != NULL && command->run != sb_command_config_set && command->run != sb_command_doctor)
    sb_printf (stderr, "invalid_config: %s\n", problem);
}

static gboolean
run_command (const SbCommandInfo *command, char **args, SbCli *cli, GError **error)
{
  g_autoptr (GError) mistake = NULL;
  gboolean ok;

  if (command->run == NULL)
    return give_help (command, is_help_option (args[0]), error);
  if (!sb_parse_options (command, args, cli, &mistake))
    return sb_fail_with_usage (error, command, mistake->message);
  if (cli->help)
    return give_help (command, TRUE, error);

  ok = command->run (cli, error) && (!cli->help || sb_print_help (cli, error));
  if (*error == NULL)
    mention_config_problem (command, cli);
  return ok;
}

static gboolean
dispatch (char **args, SbCli *cli, GError **error)
{
  const SbCommandInfo *command;
  int n_words;

  if (args[0] == NULL || is_help_option (args[0]))
    return give_help (NULL, args[0] != NULL, error);
  if (g_str_equal (args[0], "--json"))
    {
      cli->json = TRUE;
      return dispatch (args + 1, cli, error);
    }
  if (g_str_equal (args[0], "--version"))
    {
      sb_printf (stdout, "sunaba %s\n", SB_VERSION);
      return TRUE;
    }

  command = sb_find_command (args, &n_words, error);
  return command != NULL && run_command (command, args + n_words, cli, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  SbCli cli = { .count = 5, .limit = 20 };
  gboolean ok;

  (void) setlocale (LC_CTYPE, "C.UTF-8");
  g_log_writer_default_set_use_stderr (TRUE);
  g_set_prgname ("sunaba");

  ok = dispatch (argv + MIN (argc, 1), &cli, &error);
  if (ok && (fflush (stdout) != 0 || ferror (stdout)))
    ok = sb_fail_errno (&error, "Cannot write the output");
  if (error != NULL)
    report_error (&cli, error);

  g_clear_pointer (&cli.client, sb_client_free);
  sb_clear_options (&cli);
  if (ok)
    return EXIT_SUCCESS;

  return error != NULL && error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}
