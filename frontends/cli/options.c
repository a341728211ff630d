/* SPDX-License-Identifier: MIT */

/* Every option, with its help, and the parser. */

#include <string.h>

#include "base/typos.h"
#include "cli/commands.h"

/* Text is taken as file names are, as bytes: MCP clients and scripts often run without a UTF-8
 * locale. */
#define FLAG(field) G_OPTION_ARG_NONE, G_STRUCT_OFFSET (SbCli, field), NULL
#define NUMBER(field) G_OPTION_ARG_INT, G_STRUCT_OFFSET (SbCli, field), "N"
#define TEXT(field, value) G_OPTION_ARG_FILENAME, G_STRUCT_OFFSET (SbCli, field), value
#define LIST(field, value) G_OPTION_ARG_FILENAME_ARRAY, G_STRUCT_OFFSET (SbCli, field), value

/* Of those with one name, a command gets the first that is for it. */
static const SbOption options[] = {
  { "json", FLAG (json), "Print the result as JSON" },
  { "yes", FLAG (yes), "Do it without asking" },
  { "all", FLAG (all), "Print the help of every command", "help" },

  { "args", TEXT (arguments, "JSON"),
    "The tool's input, as an object, or - to read that from stdin" },
  { "dry-run", FLAG (dry_run),
    "Rehearse: list the changes to files without making them, for \"sunaba apply\"", "run" },
  { "dry-run", FLAG (dry_run), "Only tell what would happen" },
  { "source", FLAG (source), "Print only the source that ran" },
  { "current", FLAG (current), "If the tool has changed since, run its current version" },
  { "limit", NUMBER (limit), "How many to list, up to 1000. The default is 20" },
  { "for", TEXT (duration, "TIME"),
    "For this long, such as 1h, also cover edits of the tool that ask for no more" },
  { "purge", FLAG (purge), "Delete it for good, so that it cannot be undone" },
  { "http", FLAG (http),
    "Print a block with a URL and a token, for a client that cannot start a program" },

  { "tz", TEXT (zone, "ZONE"), "A time zone, such as Asia/Tokyo. The default is the system's" },
  { "removed", FLAG (removed), "List the uninstalled tools that can still be brought back" },
  { "catch-up", FLAG (catch_up),
    "Run once for what is missed while the computer sleeps or is off" },
  { "no-catch-up", FLAG (no_catch_up),
    "Skip a run that is missed while the computer sleeps or is off" },
  { "watch", TEXT (watch, "PATH"),
    "Run it on the files that arrive in this folder, such as /Shared/inbox" },
  { "pattern", TEXT (pattern, "GLOB"), "Only on the files that match, such as '*.pdf'" },
  { "from", TEXT (from, "TIME"),
    "Start after this time, such as 2027-01-31T09:00:00Z. The default is now" },
  { "count", NUMBER (count), "How many to print, up to 10000. The default is 5" },

  { "write", FLAG (write), "Let tools change the folder too" },
  { "force", FLAG (force), "Overwrite files that exist" },
  { "older-than", TEXT (duration, "TIME"), "Spare the tasks of the last TIME, such as 7d" },

  { "url", TEXT (server.url, "URL"), "The address of a remote server, in place of a command" },
  { "env", LIST (server.env, "KEY=VALUE"), "A variable for the command. May be repeated" },
  { "secret", LIST (server.secrets, "KEY"),
    "A variable whose value is read at a prompt or from stdin. May be repeated" },
  { "header", LIST (server.headers, "NAME"),
    "A header whose value is read at a prompt or from stdin. May be repeated", "server" },
  { "allow-writes", FLAG (account.allow_writes),
    "Let tools call all of the server's tools unasked, and not only those that read", "server" },
  { "all", FLAG (server.all), "Take all that are enabled, without asking", "server" },

  { "host", LIST (account.hosts, "HOST"),
    "A host that gets the key or the login, such as api.example.com. May be repeated" },
  { "browser", TEXT (account.browser, "URL"),
    "Sign in to this site in a browser, and keep that login" },
  { "header", TEXT (account.header, "NAME"), "Send the key as this header's whole value" },
  { "query", TEXT (account.query, "NAME"), "Send the key as this parameter of the URL" },
  { "basic", TEXT (account.user, "USER"), "Send the key as this user's password" },
  { "allow-writes", FLAG (account.allow_writes),
    "Let tools write unasked, as language models and GraphQL need" },
  { "ask-always", FLAG (account.ask_always),
    "Ask before a tool even reads, for an API where GET changes things" },
  { "oauth", FLAG (account.oauth), "Sign in with your browser, in place of a key" },
  { "client-id", TEXT (account.client_id, "ID"),
    "The app that you have registered with the provider" },
  { "issuer", TEXT (account.issuer, "URL"),
    "The provider, if it publishes where to sign in and to get tokens" },
  { "authorize-url", TEXT (account.authorize_url, "URL"), "Where you sign in, if it does not" },
  { "token-url", TEXT (account.token_url, "URL"), "Where tokens come from, if it does not" },
  { "scope", LIST (account.scopes, "S"), "What to ask the provider for. May be repeated" },
  { "client-secret", FLAG (account.client_secret),
    "Read the app's secret, at a prompt or from stdin" },
  { "redirect-port", NUMBER (account.redirect_port),
    "The port of http://127.0.0.1/callback, if the provider wants a fixed one" },
};

static const SbOption *
find_option (const SbCommandInfo *command, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    if (g_str_equal (options[i].name, name) &&
        (options[i].only_for == NULL || g_str_has_prefix (command->name, options[i].only_for)))
      return &options[i];

  g_error ("The usage of %s has --%s, which is not in the table", command->name, name);
}

GPtrArray *
sb_list_options (const SbCommandInfo *command)
{
  g_autofree char *usage = g_strconcat (command->usage, " --json", NULL);
  g_auto (GStrv) words = g_strsplit_set (usage, " \n[|]", -1);
  GPtrArray *listed = g_ptr_array_new ();

  for (char **word = words; *word != NULL; word++)
    {
      gboolean is_option = g_str_has_prefix (*word, "--") && (*word)[2] != '\0';
      const SbOption *option = is_option ? find_option (command, *word + 2) : NULL;

      if (option != NULL && !g_ptr_array_find (listed, option, NULL))
        g_ptr_array_add (listed, (gpointer) option);
    }

  return listed;
}

static GOptionContext *
make_context (GPtrArray *listed, SbCli *cli)
{
  GOptionContext *context = g_option_context_new (NULL);
  g_autofree GOptionEntry *entries = g_new0 (GOptionEntry, listed->len + 3);

  entries[0] = (GOptionEntry){ "help", 'h', 0, G_OPTION_ARG_NONE, &cli->help };
  entries[1] = (GOptionEntry){ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->args };
  for (guint i = 0; i < listed->len; i++)
    {
      const SbOption *option = listed->pdata[i];

      entries[i + 2] = (GOptionEntry){ option->name, 0, 0, option->kind,
                                       G_STRUCT_MEMBER_P (cli, option->offset) };
    }

  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_add_main_entries (context, entries, NULL);
  return context;
}

/* Names the first of @args that is no option of the command. Returns NULL if it finds none. */
static char *
describe_unknown (const SbCommandInfo *command, GPtrArray *listed, char **args)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  g_ptr_array_add (names, g_strdup ("--help"));
  for (guint i = 0; i < listed->len; i++)
    g_ptr_array_add (names, g_strconcat ("--", ((SbOption *) listed->pdata[i])->name, NULL));

  for (; *args != NULL; args++)
    {
      g_autofree char *written = g_strndup (*args, strcspn (*args, "="));
      g_autofree char *question = sb_suggest (written, (const char *const *) names->pdata);

      if (*written == '-' && strlen (written) > 1 &&
          !g_strv_contains ((const char *const *) names->pdata, written))
        return g_strdup_printf ("\"sunaba %s\" has no option %s.%s", command->name, written,
                                question);
    }

  return NULL;
}

static gboolean
check_count (const SbCommandInfo *command, char **args, GError **error)
{
  guint count = g_strv_length (args);
  g_autofree char *problem = NULL;

  if (count < command->min_args)
    problem = g_strdup_printf ("\"sunaba %s\" lacks an argument.", command->name);
  else if (count > command->max_args && strstr (command->usage, "CRON") != NULL)
    problem = sb_advise_on_cron (args + command->max_args - 1);
  else if (count > command->max_args)
    problem = g_strdup_printf ("\"sunaba %s\" has too many arguments.", command->name);

  return problem == NULL || sb_fail_usage (error, problem);
}

gboolean
sb_parse_options (const SbCommandInfo *command, char **args, SbCli *cli, GError **error)
{
  g_autoptr (GPtrArray) listed = sb_list_options (command);
  g_autoptr (GOptionContext) context = make_context (listed, cli);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GError) problem = NULL;
  g_autofree char *unknown = NULL;
  g_auto (GStrv) argv = NULL;

  g_strv_builder_add (builder, "sunaba");
  g_strv_builder_addv (builder, (const char **) args);
  argv = g_strv_builder_end (builder);
  if (!g_option_context_parse_strv (context, &argv, &problem))
    {
      if (problem->code == G_OPTION_ERROR_UNKNOWN_OPTION)
        unknown = describe_unknown (command, listed, args);
      return sb_fail_usage (error, unknown != NULL ? unknown : problem->message);
    }

  if (cli->args == NULL)
    cli->args = g_new0 (char *, 1);
  return cli->help || check_count (command, cli->args, error);
}

void
sb_clear_options (SbCli *cli)
{
  g_clear_pointer (&cli->args, g_strfreev);
  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    if (options[i].kind == G_OPTION_ARG_FILENAME)
      g_clear_pointer (&G_STRUCT_MEMBER (char *, cli, options[i].offset), g_free);
    else if (options[i].kind == G_OPTION_ARG_FILENAME_ARRAY)
      g_clear_pointer (&G_STRUCT_MEMBER (GStrv, cli, options[i].offset), g_strfreev);
}
