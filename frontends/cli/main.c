/* SPDX-License-Identifier: MIT */

/* sunaba: finds the command, reads its options, and turns the outcome into an exit status. */

#include <locale.h>
#include <string.h>

#include "base/error-result.h"
#include "build-config.h"
#include "cli/cli.h"

#define EXIT_USAGE 2
#define USAGE_COLUMNS 41

typedef struct
{
  const char *name;
  const char *usage;
  const char *summary;
  SbCommand *run;
  guint min_args;
  guint max_args;
} Command;

static const Command commands[] = {
  { "run", "FILE|NAME [--args JSON] [--dry-run]", "Run a file or an installed tool in the sandbox",
    sb_command_run, 1, 1 },
  { "install", "FILE", "Install a tool, or a new version of it", sb_command_install, 1, 1 },
  { "uninstall", "NAME [--purge]", "Remove a tool with its settings, state and schedules",
    sb_command_uninstall, 1, 1 },
  { "list", "[WORDS...]", "List the installed tools, or search them and those of your servers",
    sb_command_list, 0, G_MAXINT },
  { "show", "NAME", "Print a tool's permissions and source", sb_command_show, 1, 1 },
  { "rollback", "NAME", "Go back to a tool's previous version", sb_command_rollback, 1, 1 },
  { "history", "[NAME] [--limit N]", "List runs, newest first", sb_command_history, 0, 1 },
  { "task", "ID", "Show a run's receipt, console and result", sb_command_task, 1, 1 },
  { "cancel", "ID", "Stop a run", sb_command_cancel, 1, 1 },
  { "apply", "ID", "Make the changes that a run with --dry-run rehearsed", sb_command_apply, 1, 1 },
  { "undo", "ID [--dry-run]", "Put back the files or the tool that a task changed", sb_command_undo,
    1, 1 },
  { "approve", "[TOOL|HOST] [--yes] [--for TIME]", "Review and approve what waits for you",
    sb_command_approve, 0, 1 },
  { "deny", "TOOL", "Take it off the list of those that wait", sb_command_deny, 1, 1 },
  { "answer", "[ID]", "Answer the questions of running tools, or one task's from stdin",
    sb_command_answer, 0, 1 },
  { "account add",
    "NAME --browser URL [--yes]|--host HOST [--header NAME|--query NAME|--basic USER] [--allow-writes|--ask-always] [--oauth --client-id ID --issuer URL|--authorize-url URL --token-url URL [--scope S] [--client-secret] [--redirect-port N]]",
    "Give tools a key or a login", sb_command_account_add, 1, 1 },
  { "account list", "", "List the accounts, without their secrets", sb_command_account_list, 0, 0 },
  { "account renew", "NAME [--client-secret] [--yes]", "Enter a new key, or sign in again",
    sb_command_account_renew, 1, 1 },
  { "account set", "NAME [--allow-writes|--ask-always]",
    "Choose what needs your approval; with neither, writes do", sb_command_account_set, 1, 1 },
  { "account rm", "NAME", "Remove an account", sb_command_account_rm, 1, 1 },
  { "server add",
    "NAME [--allow-writes] [--env KEY=VALUE] [--secret KEY] -- COMMAND ARGS...|--url URL [--header NAME] [--client-id ID] [--client-secret] [--scope S] [--redirect-port N]",
    "Let tools call another MCP server", sb_command_server_add, 1, G_MAXUINT },
  { "server import", "CLIENT [NAME...|--all] [--allow-writes]",
    "Add servers from an MCP client's configuration", sb_command_server_import, 1, G_MAXUINT },
  { "server list", "", "List the servers, without their secrets", sb_command_server_list, 0, 0 },
  { "server check", "NAME", "Start a server and list its tools, or say why not",
    sb_command_server_check, 1, 1 },
  { "server renew",
    "NAME [--env KEY=VALUE] [--secret KEY] [--header NAME] [--client-id ID] [--client-secret] [--scope S] [--redirect-port N]",
    "Enter new secrets, or sign in again", sb_command_server_renew, 1, 1 },
  { "server set", "NAME [--allow-writes]", "Choose whether its writes need your approval",
    sb_command_server_set, 1, 1 },
  { "server rm", "NAME", "Stop and remove a server", sb_command_server_rm, 1, 1 },
  { "schedule add",
    "TOOL CRON|--watch PATH [--pattern GLOB] [--args JSON] [--tz ZONE] [--no-catch-up]",
    "Run a tool at set times, or as files arrive", sb_command_schedule_add, 1, 2 },
  { "schedule list", "", "List the schedules, with their last outcomes", sb_command_schedule_list,
    0, 0 },
  { "schedule rm", "ID", "Remove a schedule", sb_command_schedule_rm, 1, 1 },
  { "schedule pause", "ID", "Keep a schedule from firing", sb_command_schedule_pause, 1, 1 },
  { "schedule resume", "ID", "Let it fire again, from now on", sb_command_schedule_resume, 1, 1 },
  { "schedule next", "CRON [--tz ZONE] [--from TIME] [--count N]",
    "Print when an expression would fire", sb_command_schedule_next, 1, 1 },
  { "settings set", "TOOL KEY", "Enter a value, at a prompt or from stdin", sb_command_settings_set,
    2, 2 },
  { "settings list", "TOOL", "List a tool's settings, without its secrets",
    sb_command_settings_list, 1, 1 },
  { "settings unset", "TOOL KEY", "Remove a value", sb_command_settings_unset, 2, 2 },
  { "files path", "", "Print where the tools' files are", sb_command_files_path, 0, 0 },
  { "files ls", "[PATH]", "List a folder of them", sb_command_files_ls, 0, 1 },
  { "files put", "SOURCE [DEST] [--force]", "Copy a file or folder in", sb_command_files_put, 1,
    2 },
  { "files get", "PATH [DEST] [--force]", "Copy a file or folder out", sb_command_files_get, 1, 2 },
  { "files share", "DIR NAME [--write]", "Let tools read a folder at /Shared/NAME, or change it",
    sb_command_files_share, 2, 2 },
  { "files unshare", "NAME", "Stop sharing a folder", sb_command_files_unshare, 1, 1 },
  { "files usage", "", "Print the quota that is used, and the shared folders",
    sb_command_files_usage, 0, 0 },
  { "files purge", "[--older-than TIME] [--yes]", "Delete what is kept for undo",
    sb_command_files_purge, 0, 0 },
  { "plugin list", "", "List the plugins", sb_command_plugin_list, 0, 0 },
  { "plugin show", "NAME", "Print a plugin's reference", sb_command_plugin_show, 1, 1 },
  { "plugin new", "NAME", "Make a folder with a plugin to start from", sb_command_plugin_new, 1,
    1 },
  { "plugin install", "DIR", "Install a plugin from its build folder", sb_command_plugin_install, 1,
    1 },
  { "plugin remove", "NAME", "Remove a plugin that you installed", sb_command_plugin_remove, 1, 1 },
  { "config path", "", "Print where the configuration is", sb_command_config_path, 0, 0 },
  { "config list", "", "List the keys and their values", sb_command_config_list, 0, 0 },
  { "config get", "KEY", "Print a key's value", sb_command_config_get, 1, 1 },
  { "config set", "KEY VALUE", "Set a key", sb_command_config_set, 2, 2 },
  { "config unset", "KEY", "Remove a key", sb_command_config_set, 1, 1 },
  { "connect", "[CLIENT] [--http]", "Add Sunaba to an MCP client, or print the block for one",
    sb_command_connect, 0, 1 },
  { "doctor", "", "Try each part, and name the fix for what fails", sb_command_doctor, 0, 0 },
  { "stop", "", "Stop the daemon, and interrupt its runs", sb_command_stop, 0, 0 },
};

static void
print_help (FILE *stream)
{
  sb_printf (stream, "Usage: sunaba COMMAND [--json]\n\n"
                     "Runs JavaScript tools in a sandbox, for you and for your AI assistant.\n\n");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *usage = g_strjoin (" ", commands[i].name, commands[i].usage, NULL);

      if (strlen (usage) > USAGE_COLUMNS)
        sb_printf (stream, "  %s\n", usage);
      sb_printf (stream, "  %-*s %s\n", USAGE_COLUMNS, strlen (usage) > USAGE_COLUMNS ? "" : usage,
                 commands[i].summary);
    }
  sb_printf (stream, "\n  %-41s %s\n  %-41s %s\n", "--help",
             "Show this, or after a command, its options", "--version", "Print the version");
}

/* The commands that start with @word, such as "schedule". Returns whether there are any. */
static gboolean
print_group (const char *word)
{
  g_autofree char *prefix = g_strconcat (word, " ", NULL);
  guint count = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_has_prefix (commands[i].name, prefix))
      sb_printf (stderr, "%s sunaba %s %s\n", count++ == 0 ? "Usage:" : "      ", commands[i].name,
                 commands[i].usage != NULL ? commands[i].usage : "");

  return count > 0;
}

/* Sets @n_words to the number of arguments that the name takes up. */
static const Command *
find_command (char **args, int *n_words)
{
  g_autofree char *two_words = g_strjoin (" ", args[0], args[1], NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      *n_words = strchr (commands[i].name, ' ') != NULL ? 2 : 1;
      if (g_str_equal (commands[i].name, *n_words == 2 ? two_words : args[0]) &&
          args[*n_words - 1] != NULL)
        return &commands[i];
    }

  return NULL;
}

static gboolean
takes_option (const Command *command, const char *name)
{
  g_autofree char *option = g_strconcat ("--", name, NULL);
  const char *found = strstr (command->usage, option);

  return found != NULL && strchr (" |]", found[strlen (option)]) != NULL;
}

/* Adds those of @entries that the command takes, unless one of that name is among @added. */
static void
add_options (GOptionContext *context, const Command *command, const GOptionEntry *entries,
             GHashTable *added)
{
  for (; entries->long_name != NULL; entries++)
    if (takes_option (command, entries->long_name) &&
        g_hash_table_add (added, (char *) entries->long_name))
      g_option_context_add_main_entries (context, (GOptionEntry[]){ *entries, G_OPTION_ENTRY_NULL },
                                         NULL);
}

/* Arguments are taken as file names are, as bytes: MCP clients and scripts
 * often run without a UTF-8 locale. */
static gboolean
parse_options (const Command *command, int argc, char **argv, SbCli *cli, GError **error)
{
  SbAccountOptions *account = &cli->account;
  const GOptionEntry optional[] = {
    { "args", 0, 0, G_OPTION_ARG_FILENAME, &cli->arguments,
      "The tool's input, or - to read it from stdin", "JSON" },
    { "limit", 0, 0, G_OPTION_ARG_INT, &cli->limit, "How many to list, up to 1000 (20)", "N" },
    { "yes", 0, 0, G_OPTION_ARG_NONE, &cli->yes, "Do it without asking", NULL },
    { "for", 0, 0, G_OPTION_ARG_FILENAME, &cli->duration,
      "Also cover the tool's edits for this long, such as 1h", "TIME" },
    { "older-than", 0, 0, G_OPTION_ARG_FILENAME, &cli->duration,
      "Spare the tasks of the last TIME, such as 7d", "TIME" },
    { "write", 0, 0, G_OPTION_ARG_NONE, &cli->write, "Let tools change it too", NULL },
    { "purge", 0, 0, G_OPTION_ARG_NONE, &cli->purge,
      "Delete it for good, so that it cannot be undone", NULL },
    { "http", 0, 0, G_OPTION_ARG_NONE, &cli->http,
      "Give the URL and the token, in place of a command", NULL },
    { "tz", 0, 0, G_OPTION_ARG_FILENAME, &cli->zone,
      "A time zone, such as Asia/Tokyo (the system's)", "ZONE" },
    { "no-catch-up", 0, 0, G_OPTION_ARG_NONE, &cli->no_catch_up,
      "Skip what is missed in sleep or downtime", NULL },
    { "watch", 0, 0, G_OPTION_ARG_FILENAME, &cli->watch,
      "Run it on the files that arrive in this folder, such as /Downloads", "PATH" },
    { "pattern", 0, 0, G_OPTION_ARG_FILENAME, &cli->pattern,
      "Only on those that match, such as '*.pdf'", "GLOB" },
    { "from", 0, 0, G_OPTION_ARG_FILENAME, &cli->from, "Start after this RFC 3339 time (now)",
      "TIME" },
    { "count", 0, 0, G_OPTION_ARG_INT, &cli->count, "How many to print, up to 10000 (5)", "N" },
    { "force", 0, 0, G_OPTION_ARG_NONE, &cli->force, "Overwrite files", NULL },
    { "dry-run", 0, 0, G_OPTION_ARG_NONE, &cli->dry_run, "Only tell what would happen", NULL },
    { "host", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &account->hosts,
      "A host that gets the key, such as api.example.com. May be repeated", "HOST" },
    { "browser", 0, 0, G_OPTION_ARG_FILENAME, &account->browser,
      "Sign in to this site in a browser", "URL" },
    { "header", 0, 0, G_OPTION_ARG_FILENAME, &account->header,
      "Send the key in this header (Authorization: Bearer KEY)", "NAME" },
    { "query", 0, 0, G_OPTION_ARG_FILENAME, &account->query,
      "Send it in this parameter of the query", "NAME" },
    { "basic", 0, 0, G_OPTION_ARG_FILENAME, &account->user, "Send it as this user's password",
      "USER" },
    { "allow-writes", 0, 0, G_OPTION_ARG_NONE, &account->allow_writes,
      "Let every tool use any method unasked, as models and GraphQL need", NULL },
    { "ask-always", 0, 0, G_OPTION_ARG_NONE, &account->ask_always,
      "Approve each tool even for GET, for an API where that changes things", NULL },
    { "oauth", 0, 0, G_OPTION_ARG_NONE, &account->oauth,
      "Sign in with your browser, in place of a key", NULL },
    { "client-id", 0, 0, G_OPTION_ARG_FILENAME, &account->client_id,
      "The app that you have registered with the provider", "ID" },
    { "issuer", 0, 0, G_OPTION_ARG_FILENAME, &account->issuer,
      "The provider, which tells the next two", "URL" },
    { "authorize-url", 0, 0, G_OPTION_ARG_FILENAME, &account->authorize_url, "Where you sign in",
      "URL" },
    { "token-url", 0, 0, G_OPTION_ARG_FILENAME, &account->token_url, "Where tokens come from",
      "URL" },
    { "scope", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &account->scopes,
      "What to ask the provider for. May be repeated", "S" },
    { "client-secret", 0, 0, G_OPTION_ARG_NONE, &account->client_secret,
      "Read the app's secret, at a prompt or from stdin", NULL },
    { "redirect-port", 0, 0, G_OPTION_ARG_INT, &account->redirect_port,
      "The port of http://127.0.0.1/callback (any)", "N" },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry of_servers[] = {
    { "url", 0, 0, G_OPTION_ARG_FILENAME, &cli->server.url,
      "The address of a remote server, in place of a command", "URL" },
    { "env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->server.env,
      "A variable for the command. May be repeated", "KEY=VALUE" },
    { "secret", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->server.secrets,
      "A variable whose value is read at a prompt or from stdin. May be repeated", "KEY" },
    { "header", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->server.headers,
      "A header whose value is read at a prompt or from stdin. May be repeated", "NAME" },
    { "allow-writes", 0, 0, G_OPTION_ARG_NONE, &account->allow_writes,
      "Let every tool call those of its tools that are not read-only, unasked", NULL },
    { "all", 0, 0, G_OPTION_ARG_NONE, &cli->server.all, "Take all that are enabled, without asking",
      NULL },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry common[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &cli->json, "Print JSON", NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->args, NULL, NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *program = g_strconcat ("sunaba ", command->name, NULL);
  g_autoptr (GOptionContext) context = g_option_context_new (command->usage);
  g_autoptr (GHashTable) added = g_hash_table_new (g_str_hash, g_str_equal);

  g_set_prgname (program);
  g_option_context_set_summary (context, command->summary);
  g_option_context_add_main_entries (context, common, NULL);
  if (g_str_has_prefix (command->name, "server "))
    add_options (context, command, of_servers, added);
  add_options (context, command, optional, added);

  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  if (cli->args == NULL)
    cli->args = g_new0 (char *, 1);
  if (g_strv_length (cli->args) >= command->min_args &&
      g_strv_length (cli->args) <= command->max_args)
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "Usage: %s %s", program,
               command->usage);
  return FALSE;
}

static void
report_error (SbCli *cli, const GError *error)
{
  g_autofree char *text = g_strdup_printf ("%s: %s", sb_error_code (error), error->message);
  g_autoptr (GString) result = sb_error_to_result (error);

  sb_printf (stderr, "%s\n", error->domain == G_OPTION_ERROR ? error->message : text);
  if (cli->json && error->domain != G_OPTION_ERROR)
    sb_printf (stdout, "%s\n", result->str);
}

static void
clear_account_options (SbAccountOptions *account)
{
  g_strfreev (account->hosts);
  g_strfreev (account->scopes);
  g_free (account->header);
  g_free (account->query);
  g_free (account->user);
  g_free (account->browser);
  g_free (account->issuer);
  g_free (account->authorize_url);
  g_free (account->token_url);
  g_free (account->client_id);
}

static void
clear_server_options (SbServerOptions *server)
{
  g_free (server->url);
  g_strfreev (server->env);
  g_strfreev (server->secrets);
  g_strfreev (server->headers);
}

static int
run_command (const Command *command, int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  SbCli cli = { .count = 5, .limit = 20 };
  gboolean ok = parse_options (command, argc, argv, &cli, &error) && command->run (&cli, &error);

  if (ok && (fflush (stdout) != 0 || ferror (stdout)))
    ok = sb_fail_errno (&error, "Cannot write the output");

  if (error != NULL)
    report_error (&cli, error);
  else if (cli.client != NULL && sb_client_get_config_problem (cli.client) != NULL &&
           command->run != sb_command_config_set)
    sb_printf (stderr, "invalid_config: %s\n", sb_client_get_config_problem (cli.client));

  g_clear_pointer (&cli.client, sb_client_free);
  g_strfreev (cli.args);
  g_free (cli.arguments);
  g_free (cli.duration);
  g_free (cli.zone);
  g_free (cli.from);
  g_free (cli.watch);
  g_free (cli.pattern);
  clear_account_options (&cli.account);
  clear_server_options (&cli.server);
  if (ok)
    return EXIT_SUCCESS;

  return error != NULL && error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  const Command *command;
  int n_words;

  (void) setlocale (LC_CTYPE, "C.UTF-8");
  g_log_writer_default_set_use_stderr (TRUE);

  if (argc == 2 && g_str_equal (argv[1], "--version"))
    {
      sb_printf (stdout, "sunaba %s\n", SB_VERSION);
      return EXIT_SUCCESS;
    }

  command = argc > 1 ? find_command (argv + 1, &n_words) : NULL;
  if (command != NULL)
    return run_command (command, argc - n_words, argv + n_words);

  if (argc > 1 &&
      g_strv_contains ((const char *const[]){ "--help", "-h", "help", NULL }, argv[argc - 1]))
    {
      print_help (stdout);
      return EXIT_SUCCESS;
    }

  if (argc == 2 && print_group (argv[1]))
    return EXIT_USAGE;

  if (argc > 1)
    sb_printf (stderr, "sunaba: \"%s%s%s\" is not a command.\n\n", argv[1], argc > 2 ? " " : "",
               argc > 2 ? argv[2] : "");
  print_help (stderr);
  return EXIT_USAGE;
}
