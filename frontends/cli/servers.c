/* SPDX-License-Identifier: MIT */

/* sunaba server, but for import. A secret never comes from the command line, where other processes
 * and the shell's history would see it. */

#include <string.h>
#include <unistd.h>

#include "base/respellings.h"
#include "cli/servers.h"

#define MAX_SUMMARY_CHARS 80

/* It stands for a value that has not been asked for yet, while the rest is checked. */
#define UNASKED "?"

static gboolean
has_login_options (const SbAccountOptions *options)
{
  return options->client_id != NULL || options->client_secret || options->scopes != NULL ||
         options->redirect_port != 0;
}

static gboolean
check_options (const SbCli *cli, gboolean is_remote, GError **error)
{
  const SbServerOptions *options = &cli->server;

  if (is_remote && (options->env != NULL || options->secrets != NULL))
    return sb_fail_usage (
        error,
        "--env and --secret are for a command. A remote server takes its key with --header.");
  if (!is_remote && (options->headers != NULL || has_login_options (&cli->account)))
    return sb_fail_usage (
        error,
        "--header and the options for signing in are for a remote server. A command takes its key with --secret.");

  for (char **pair = options->env; pair != NULL && *pair != NULL; pair++)
    if (**pair == '=' || strchr (*pair, '=') == NULL || !g_utf8_validate (*pair, -1, NULL))
      return sb_fail_usage (error, "--env takes KEY=VALUE, in UTF-8.");
  for (char **key = options->secrets; key != NULL && *key != NULL; key++)
    if (strchr (*key, '=') != NULL)
      return sb_fail_usage (error,
                            "--secret takes only the variable's name. Its value is asked for.");
  return TRUE;
}

static void
read_options (const SbCli *cli, SbDraft *draft, gboolean signs_in)
{
  const SbAccountOptions *login = &cli->account;
  g_autofree char *scope = login->scopes != NULL ? g_strjoinv (" ", login->scopes) : NULL;

  for (char **pair = cli->server.env; pair != NULL && *pair != NULL; pair++)
    g_hash_table_replace (draft->env, g_strndup (*pair, strcspn (*pair, "=")),
                          g_strdup (strchr (*pair, '=') + 1));
  for (char **key = cli->server.secrets; key != NULL && *key != NULL; key++)
    g_ptr_array_add (draft->secrets, g_strdup (*key));
  for (char **name = cli->server.headers; name != NULL && *name != NULL; name++)
    g_hash_table_replace (draft->headers, g_strdup (*name), g_strdup (UNASKED));
  if (!signs_in && !has_login_options (login))
    return;

  draft->oauth = sb_json_new ('{');
  sb_json_add_string (draft->oauth, "clientId", login->client_id);
  sb_json_add_string (draft->oauth, "scope", scope);
  if (login->redirect_port != 0)
    sb_json_add_int (draft->oauth, "redirectPort", login->redirect_port);
}

/* One value may be all of stdin. Of several, each is a line. */
static char *
ask_secret (const char *what, const char *server, gboolean is_alone, GError **error)
{
  g_autofree char *question = g_strdup_printf ("%s of %s: ", what, server);
  g_autofree char *value = is_alone ? sb_read_value (question, TRUE, error)
                                    : sb_prompt (isatty (STDIN_FILENO) ? question : "", TRUE);

  if (is_alone && value == NULL)
    return NULL;
  if (value == NULL || *g_strstrip (value) == '\0')
    {
      sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
               "No value was given for %s. Type it at the prompt, or pipe it in%s.", what,
               is_alone ? "" : ", with each value on a line");
      return NULL;
    }

  if (g_utf8_strlen (value, -1) < SB_MIN_SECRET_CHARS)
    sb_printf (stderr,
               "%s is under %d characters. If the server repeats it, it cannot be masked.\n", what,
               SB_MIN_SECRET_CHARS);
  return g_steal_pointer (&value);
}

/* Puts the value of each of @names, which may be NULL, in @table. */
static gboolean
ask_secrets (const SbCli *cli, SbDraft *draft, char **names, GHashTable *table, GError **error)
{
  guint n_names = names != NULL ? g_strv_length (names) : 0;
  g_autofree char *client_secret = NULL;

  for (guint i = 0; i < n_names; i++)
    {
      char *value =
          ask_secret (names[i], draft->name, n_names + cli->account.client_secret == 1, error);

      if (value == NULL)
        return FALSE;
      g_hash_table_replace (table, g_strdup (names[i]), value);
    }

  if (!cli->account.client_secret)
    return TRUE;

  client_secret = ask_secret ("The client secret", draft->name, n_names == 0, error);
  sb_json_add_string (draft->oauth, "clientSecret", client_secret);
  return client_secret != NULL;
}

static gboolean
read_command (const SbCli *cli, SbDraft *draft, GError **error)
{
  if ((cli->server.url == NULL) == (cli->args[1] == NULL))
    return sb_fail_usage (
        error,
        "Give either a command or an address, as in:\n  sunaba server add NAME -- COMMAND ARGS…\n  sunaba server add NAME --url URL");
  if (cli->account.client_secret && cli->account.client_id == NULL)
    return sb_fail_usage (error, "--client-secret needs --client-id.");

  for (char **word = cli->args + 1; *word != NULL; word++)
    {
      if (!g_utf8_validate (*word, -1, NULL))
        return sb_fail_usage (error, "The command and its arguments must be UTF-8.");
      g_ptr_array_add (draft->command, g_strdup (*word));
    }

  draft->url = g_strdup (cli->server.url);
  draft->allows_writes = cli->account.allow_writes;
  return TRUE;
}

static gboolean
check_draft (SbCli *cli, const SbDraft *draft, GError **error)
{
  char *params = sb_draft_write_addition (draft, TRUE, error);
  g_autofree char *result =
      params != NULL ? sb_cli_call (cli, "mcp-client.add", params, error) : NULL;

  return result != NULL;
}

static void
print_warnings (const SbDraft *draft, SbJson result)
{
  g_autofree char *problem = sb_json_get_string (result, "problem");

  if (problem != NULL)
    sb_printf (
        stderr,
        "It is stored, but does not work now. %s\nTry it later with: sunaba server check %s\n",
        problem, draft->name);
  if (sb_json_is_true (sb_json_get (result, "willLapse")))
    sb_printf (
        stderr,
        "The provider gave no refresh token, so this login will lapse. Then run: sunaba server renew %s\n",
        draft->name);
}

char *
sb_add_server (SbCli *cli, const SbDraft *draft, GError **error)
{
  g_autofree char *params = sb_draft_write_addition (draft, FALSE, error);
  char *result = params != NULL
                     ? sb_call_with_sign_in (cli, "mcp-client.add", sb_json_of (params), error)
                     : NULL;

  if (result != NULL && !cli->json)
    sb_printf (stdout,
               "Added %s. A tool uses it with this in its metadata: toolsAllowed: [\"%s/*\"]\n",
               draft->name, draft->name);
  if (result != NULL && draft->url == NULL)
    sb_printf (
        cli->json ? stderr : stdout,
        "It is your own program, and runs outside the sandbox, with all your access. It starts at first use, or with: sunaba server check %s\n",
        draft->name);
  print_warnings (draft, sb_json_of (result));
  return result;
}

static char *
renew_from_draft (SbCli *cli, const SbDraft *draft, GError **error)
{
  g_autofree char *params = sb_draft_write_renewal (draft);
  char *result = sb_call_with_sign_in (cli, "mcp-client.renew", sb_json_of (params), error);

  if (result != NULL && !cli->json)
    sb_printf (stdout, "Renewed %s.\n", draft->name);
  print_warnings (draft, sb_json_of (result));
  return result;
}

/* Takes @result, which is NULL after a failure. */
static gboolean
conclude (SbCli *cli, char *result)
{
  g_autofree char *owned = result;

  if (owned != NULL)
    sb_cli_print_json (cli, owned);
  return owned != NULL;
}

gboolean
sb_command_server_add (SbCli *cli, GError **error)
{
  g_autoptr (SbDraft) draft = sb_draft_new (cli->args[0]);
  gboolean is_remote = cli->server.url != NULL;

  if (!read_command (cli, draft, error) || !check_options (cli, is_remote, error))
    return FALSE;

  read_options (cli, draft, FALSE);
  return check_draft (cli, draft, error) && sb_check_master_key (cli, error) &&
         ask_secrets (cli, draft, is_remote ? cli->server.headers : cli->server.secrets,
                      is_remote ? draft->headers : draft->env, error) &&
         conclude (cli, sb_add_server (cli, draft, error));
}

static char *
list_servers (SbCli *cli, GError **error)
{
  return sb_cli_call (cli, "mcp-client.list", g_strdup ("{}"), error);
}

/* With no options, the user signs in again, or else is asked for each secret that it has. */
static gboolean
renew (SbCli *cli, SbJson server, GError **error)
{
  gboolean is_remote = sb_json_equals (sb_json_get (server, "transport"), "http");
  char **named = is_remote ? cli->server.headers : cli->server.secrets;
  g_auto (GStrv) stored = sb_json_to_strv (sb_json_get (server, is_remote ? "headers" : "secrets"));
  gboolean signs_in = sb_json_is_true (sb_json_get (server, "hasLogin")) ||
                      has_login_options (&cli->account) ||
                      (is_remote && named == NULL && stored[0] == NULL);
  g_autoptr (SbDraft) draft = sb_draft_new (cli->args[0]);

  if (!check_options (cli, is_remote, error))
    return FALSE;
  if (named == NULL && cli->server.env == NULL && !signs_in)
    named = stored;
  if (named != NULL && named[0] == NULL)
    return sb_fail_usage (
        error,
        "This server has no secret to renew. Give it one with --secret KEY, or a variable with --env KEY=VALUE.");

  read_options (cli, draft, signs_in);
  return sb_check_master_key (cli, error) &&
         ask_secrets (cli, draft, named, is_remote ? draft->headers : draft->env, error) &&
         conclude (cli, renew_from_draft (cli, draft, error));
}

gboolean
sb_command_server_renew (SbCli *cli, GError **error)
{
  g_autofree char *list = list_servers (cli, error);
  SbJson server = sb_json_find (sb_json_get (sb_json_of (list), "servers"), "name", cli->args[0]);

  if (list != NULL && server.text == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "There is no server named %s. See: sunaba server list", cli->args[0]);

  return list != NULL && renew (cli, server, error);
}

static const char *
describe_approval (gboolean allows_writes)
{
  return allows_writes ? "any tool may read and write" : "you approve each tool that writes";
}

static char *
describe_count (gint64 n_tools)
{
  return n_tools < 0 ? g_strdup ("not listed yet")
                     : g_strdup_printf ("%" G_GINT64_FORMAT " %s", n_tools,
                                        n_tools == 1 ? "tool" : "tools");
}

static void
print_server (SbJson server)
{
  gboolean is_remote = sb_json_equals (sb_json_get (server, "transport"), "http");
  g_autofree char *name = sb_json_get_string (server, "name");
  g_autofree char *place = sb_json_get_string (server, is_remote ? "origin" : "program");
  g_autofree char *count = describe_count (sb_json_to_int (sb_json_get (server, "toolCount"), -1));

  sb_printf (stdout, "%s  %s  (%s%s; %s)\n", name, place,
             sb_json_is_true (sb_json_get (server, "hasLogin")) ? "signed in; " : "", count,
             describe_approval (sb_json_equals (sb_json_get (server, "approves"), "nothing")));
  if (sb_json_is_true (sb_json_get (server, "isLapsed")))
    sb_printf (stdout, "  Its login has lapsed: sunaba server renew %s\n", name);
}

gboolean
sb_command_server_list (SbCli *cli, GError **error)
{
  g_autofree char *list = list_servers (cli, error);
  SbJsonIter servers = sb_json_iter (sb_json_get (sb_json_of (list), "servers"));
  guint count = 0;

  if (list == NULL || sb_cli_print_json (cli, list))
    return list != NULL;

  for (SbJson server; sb_json_next (&servers, NULL, &server); count++)
    print_server (server);
  if (count == 0)
    sb_printf (stderr, "There are no servers. See: sunaba server add, and sunaba server import\n");
  return TRUE;
}

static void
print_tool (const char *server, SbJson tool)
{
  g_autofree char *name = sb_json_get_string (tool, "name");
  g_autofree char *description = sb_json_get_string (tool, "description");
  g_autofree char *line = description != NULL
                              ? g_strndup (description, strcspn (g_strchug (description), "\r\n"))
                              : g_strdup ("");
  gboolean is_long = g_utf8_strlen (line, -1) > MAX_SUMMARY_CHARS;

  if (is_long)
    *g_utf8_offset_to_pointer (line, MAX_SUMMARY_CHARS) = '\0';
  if (name != NULL)
    sb_printf (stdout, "  %s/%s  (%s)  %s%s\n", server, name,
               sb_json_is_true (sb_json_get (sb_json_get (tool, "annotations"), "readOnlyHint"))
                   ? "reads"
                   : "may write",
               line, is_long ? "…" : "");
}

gboolean
sb_command_server_check (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "mcp-client.check", sb_json_object ("name", cli->args[0], NULL), error);
  g_autofree char *revision = sb_json_get_string (sb_json_of (result), "protocolVersion");
  SbJson tools = sb_json_get (sb_json_of (result), "tools");
  g_autofree char *count = describe_count ((gint64) sb_json_count (tools));
  SbJson tool;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_printf (stdout, "%s speaks MCP %s, and has %s.\n", cli->args[0], revision, count);
  for (SbJsonIter iter = sb_json_iter (tools); sb_json_next (&iter, NULL, &tool);)
    print_tool (cli->args[0], tool);
  return TRUE;
}

gboolean
sb_command_server_set (SbCli *cli, GError **error)
{
  gboolean allows_writes = cli->account.allow_writes;
  g_autofree char *result = sb_cli_call (
      cli, "mcp-client.set",
      sb_json_object ("name", cli->args[0], "approves", allows_writes ? "nothing" : "writes", NULL),
      error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "%s: %s\n", cli->args[0], describe_approval (allows_writes));
  return result != NULL;
}

gboolean
sb_command_server_rm (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "mcp-client.remove", sb_json_object ("name", cli->args[0], NULL), error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (
        stdout,
        "Removed %s. Any key or login stays valid at the provider until you revoke it there.\n",
        cli->args[0]);
  return result != NULL;
}
