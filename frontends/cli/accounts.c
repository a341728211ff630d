/* SPDX-License-Identifier: MIT */

/* sunaba account. A secret never comes from the command line, where other processes and the shell's
 * history would see it. */

#include <string.h>

#include "base/respellings.h"
#include "cli/cli.h"

static gboolean
add_approves (GString *params, const SbAccountOptions *options, GError **error)
{
  sb_json_add_string (params, "approves",
                      options->allow_writes ? "nothing"
                      : options->ask_always ? "all"
                                            : "writes");
  return !(options->allow_writes && options->ask_always) ||
         sb_fail_usage (error, "Give only one of --allow-writes and --ask-always.");
}

static gboolean
add_oauth (GString *params, const SbAccountOptions *options, GError **error)
{
  g_autofree char *scope = options->scopes != NULL ? g_strjoinv (" ", options->scopes) : NULL;

  if (!options->oauth)
    return (options->client_id == NULL && options->issuer == NULL &&
            options->authorize_url == NULL && options->token_url == NULL && scope == NULL &&
            !options->client_secret && options->redirect_port == 0) ||
           sb_fail_usage (error,
                          "Some of these options are for OAuth. Add --oauth, or leave them out.");
  if (options->client_id == NULL)
    return sb_fail_usage (
        error,
        "OAuth needs --client-id. Register an app with the provider, with the redirect http://127.0.0.1/callback.");

  sb_json_open (params, "oauth", '{');
  sb_json_add_string (params, "clientId", options->client_id);
  sb_json_add_string (params, "issuer", options->issuer);
  sb_json_add_string (params, "authorizeUrl", options->authorize_url);
  sb_json_add_string (params, "tokenUrl", options->token_url);
  sb_json_add_string (params, "scope", scope);
  if (options->redirect_port != 0)
    sb_json_add_int (params, "redirectPort", options->redirect_port);
  sb_json_close (params, '}');
  return TRUE;
}

/* Returns NULL if there are none. */
static GStrv
split_hosts (const SbAccountOptions *options)
{
  g_autofree char *joined = options->hosts != NULL ? g_strjoinv (",", options->hosts) : NULL;

  return joined != NULL && *joined != '\0' ? g_strsplit (joined, ",", -1) : NULL;
}

/* Leaves @params open. */
static gboolean
add_definition (GString *params, SbCli *cli, GError **error)
{
  const SbAccountOptions *options = &cli->account;
  g_auto (GStrv) hosts = split_hosts (options);

  if (hosts == NULL)
    return sb_fail_usage (
        error,
        "Name the host that gets the key, as in: --host api.example.com. To sign in to a site, give --browser URL.");

  sb_json_add_string (params, "name", cli->args[0]);
  sb_json_add_strv (params, "hosts", (const char *const *) hosts);
  sb_json_add_string (params, "header", options->header);
  sb_json_add_string (params, "query", options->query);
  sb_json_add_string (params, "user", options->user);
  return add_approves (params, options, error) && add_oauth (params, options, error);
}

static gboolean
add_secret (GString *params, SbCli *cli, gboolean is_oauth, gboolean is_password, GError **error)
{
  const char *what = is_oauth ? "client secret" : is_password ? "password" : "key";
  g_autofree char *question = g_strdup_printf ("The %s of %s: ", what, cli->args[0]);
  g_autofree char *secret = NULL;

  if (is_oauth && !cli->account.client_secret)
    return TRUE;
  if ((secret = sb_read_value (question, TRUE, error)) == NULL)
    return FALSE;
  if (*secret == '\0')
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "No %s was given. Type it at the prompt, or pipe it in.", what);

  if (g_utf8_strlen (secret, -1) < SB_MIN_SECRET_CHARS)
    sb_printf (
        stderr,
        "That is under %d characters. If a server repeats it by itself, it cannot be masked.\n",
        SB_MIN_SECRET_CHARS);
  sb_json_add_string (params, "secret", secret);
  return TRUE;
}

/* The address is printed in any case, for a machine without a browser. */
static void
on_event (const char *name, SbJson event, gpointer user_data)
{
  const SbCli *cli = user_data;
  g_autofree char *url = sb_json_get_string (event, "url");
  const char *argv[] = { "xdg-open", url, NULL };

  if (!g_str_equal (name, "open"))
    return;

  sb_printf (cli->json ? stderr : stdout, "Sign in with your browser, at:\n%s\n", url);
  (void) fflush (stdout);
  g_spawn_async (NULL, (char **) argv, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL);
}

char *
sb_call_with_sign_in (SbCli *cli, const char *method, SbJson params, GError **error)
{
  sb_client_start (cli->client, method, params, -1);
  return sb_client_finish (cli->client, on_event, cli, error);
}

static gboolean
store (SbCli *cli, const char *method, GString *params, GError **error)
{
  g_autofree char *result = sb_call_with_sign_in (cli, method, sb_json_finish (params), error);

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_printf (stdout, "Stored %s. A tool uses it with this in its metadata: accounts: [\"%s\"]\n",
             cli->args[0], cli->args[0]);
  if (sb_json_is_true (sb_json_get (sb_json_of (result), "willLapse")))
    sb_printf (
        stderr,
        "The provider gave no refresh token, so this login will soon lapse. Many give one only for --scope offline_access, or with access_type=offline in --authorize-url.\n");
  return TRUE;
}

static gboolean
add_browser (SbCli *cli, GError **error)
{
  const SbAccountOptions *options = &cli->account;
  g_auto (GStrv) hosts = split_hosts (options);

  if (options->header != NULL || options->query != NULL || options->user != NULL ||
      options->oauth || options->client_id != NULL || options->allow_writes)
    return sb_fail_usage (
        error,
        "With --browser, give only --host or --yes. You approve each source that uses such an account.");

  return sb_add_browser_login (cli, hosts, error);
}

gboolean
sb_command_account_add (SbCli *cli, GError **error)
{
  g_autoptr (GString) params = sb_json_new ('{');
  g_autofree char *checked = NULL;
  GString *check;

  if (cli->account.browser != NULL)
    return add_browser (cli, error);
  if (!add_definition (params, cli, error))
    return FALSE;

  check = g_string_new (params->str);
  sb_json_add_boolean (check, "checkOnly", TRUE);
  checked = sb_cli_call (cli, "accounts.add", sb_json_end (check), error);
  return checked != NULL && sb_check_master_key (cli, error) &&
         add_secret (params, cli, cli->account.oauth, cli->account.user != NULL, error) &&
         store (cli, "accounts.add", params, error);
}

static char *
list_accounts (SbCli *cli, GError **error)
{
  return sb_cli_call (cli, "accounts.list", g_strdup ("{}"), error);
}

gboolean
sb_command_account_renew (SbCli *cli, GError **error)
{
  g_autofree char *list = list_accounts (cli, error);
  SbJson account = sb_json_find (sb_json_get (sb_json_of (list), "accounts"), "name", cli->args[0]);
  SbJson kind = sb_json_get (account, "kind");
  g_autofree char *url = sb_json_get_string (account, "browser");
  g_autoptr (GString) params = sb_json_new ('{');

  if (list == NULL)
    return FALSE;
  if (kind.text == NULL)
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "There is no account named %s. See: sunaba account list", cli->args[0]);
  if (url != NULL)
    return sb_renew_browser_login (cli, url, error);

  sb_json_add_string (params, "name", cli->args[0]);
  return sb_check_master_key (cli, error) &&
         add_secret (params, cli, sb_json_equals (kind, "oauth"), sb_json_equals (kind, "basic"),
                     error) &&
         store (cli, "accounts.renew", params, error);
}

static const char *
describe_approves (SbJson approves)
{
  return sb_json_equals (approves, "nothing") ? "any tool may read and write"
         : sb_json_equals (approves, "all")   ? "you approve each tool"
                                              : "you approve each tool that writes";
}

static void
print_account (SbJson account)
{
  g_autofree char *name = sb_json_get_string (account, "name");
  g_autofree char *kind = sb_json_get_string (account, "kind");
  g_autofree char *hosts = sb_json_join (sb_json_get (account, "hosts"));
  g_autofree char *place =
      sb_json_get_string (account, g_str_equal (kind, "basic") ? "user" : kind);

  sb_printf (stdout, "%s  %s  (%s%s%s; %s)\n", name, hosts, kind, place != NULL ? " " : "",
             place != NULL ? place : "", describe_approves (sb_json_get (account, "approves")));
  if (sb_json_is_true (sb_json_get (account, "isLapsed")))
    sb_printf (stdout, "  Its login has lapsed: sunaba account renew %s\n", name);
}

gboolean
sb_command_account_list (SbCli *cli, GError **error)
{
  g_autofree char *list = list_accounts (cli, error);
  SbJson accounts = sb_json_get (sb_json_of (list), "accounts");
  SbJson account;

  if (list == NULL || sb_cli_print_json (cli, list))
    return list != NULL;

  for (SbJsonIter iter = sb_json_iter (accounts); sb_json_next (&iter, NULL, &account);)
    print_account (account);
  if (sb_json_count (accounts) == 0)
    sb_printf (stderr,
               "There are no accounts. Add one with: sunaba account add NAME --host HOST\n");
  return TRUE;
}

gboolean
sb_command_account_set (SbCli *cli, GError **error)
{
  g_autoptr (GString) params = sb_json_new ('{');
  g_autofree char *result = NULL;

  sb_json_add_string (params, "name", cli->args[0]);
  if (add_approves (params, &cli->account, error))
    result = sb_cli_call (cli, "accounts.set", sb_json_dup (sb_json_finish (params)), error);
  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "%s: %s\n", cli->args[0],
               describe_approves (sb_json_get (sb_json_of_string (params), "approves")));
  return result != NULL;
}

gboolean
sb_command_account_rm (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "accounts.remove", sb_json_object ("name", cli->args[0], NULL), error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (
        stdout,
        "Removed %s. Its key or login stays valid at the provider until you revoke it there.\n",
        cli->args[0]);
  return result != NULL;
}
