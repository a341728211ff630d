/* SPDX-License-Identifier: MIT */

/* sunaba account add --browser, and renew for such an account. */

#include <string.h>

#include "cli/cli.h"
#include "common/display.h"

static FILE *
get_screen (SbCli *cli)
{
  return cli->json ? stderr : stdout;
}

static char *
open_browser (SbCli *cli, const char *url, GError **error)
{
  g_autoptr (GString) params = sb_json_new ('{');
  g_autofree char *refused = NULL;
  char *result;

  sb_json_add_string (params, "url", url);
  if (!sb_json_add_display (params, error) || !sb_check_master_key (cli, error))
    return NULL;

  sb_printf (get_screen (cli), "A browser opens at %s. Sign in there, and then close its window.\n",
             url);
  (void) fflush (stdout);
  result =
      sb_cli_call (cli, "accounts.open-browser", sb_json_end (g_steal_pointer (&params)), error);

  refused = sb_json_join (sb_json_get (sb_json_of (result), "refusedHosts"));
  if (*refused != '\0')
    sb_printf (
        stderr,
        "It could not reach %s. See network.allow, network.deny and network.allow-private in: sunaba config list\n",
        refused);
  sb_print_list (stderr, "Not kept",
                 sb_json_get (sb_json_get (sb_json_of (result), "login"), "leftOut"));
  return result;
}

static gboolean
refuse_unconfirmed (GError **error)
{
  return sb_fail (error, SB_ERROR_CANCELLED, "Nothing was stored. Without a terminal, add --yes.");
}

/* Adds those that the user names to @hosts, an open array. Nobody should have to sign in again for
 * a slip, so it asks until it gets an answer. */
static gboolean
confirm_hosts (SbCli *cli, SbJson opened, GString *hosts, GError **error)
{
  g_autofree char *own = sb_json_join (sb_json_get (opened, "hosts"));
  g_autofree char *others = sb_json_join (sb_json_get (opened, "otherHosts"));

  sb_json_add_members (hosts, sb_json_get (opened, "hosts"));
  sb_printf (get_screen (cli),
             "The account is for these hosts, whose cookies and storage are kept: %s\n", own);
  if (*others != '\0')
    sb_printf (get_screen (cli), "The browser also reached these, of which nothing is kept: %s\n",
               others);

  while (!cli->yes)
    {
      g_autofree char *answer =
          sb_prompt ("Keep this login? Answer y or n, or name more hosts to keep with it: ", FALSE);
      g_auto (GStrv) words =
          g_regex_split_simple ("[\\s,]+", answer != NULL ? g_strstrip (answer) : "n", 0, 0);

      if (answer == NULL || g_regex_match_simple ("^no?$", answer, G_REGEX_CASELESS, 0))
        return refuse_unconfirmed (error);
      if (g_regex_match_simple ("^y(es)?$", answer, G_REGEX_CASELESS, 0))
        break;
      if (!g_regex_match_simple ("^([\\s,]*(\\*\\.)?(localhost|[\\w-]+(\\.[\\w-]+)+)(:\\d+)?)+$",
                                 answer, 0, 0))
        continue;

      for (char **word = words; *word != NULL; word++)
        sb_json_add_string (hosts, NULL, **word != '\0' ? *word : NULL);
      break;
    }

  return TRUE;
}

static GString *
start_addition (SbCli *cli, SbJson hosts)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", cli->args[0]);
  sb_json_add_string (params, "browser", cli->account.browser);
  sb_json_add_string (params, "approves", "all");
  sb_json_add (params, "hosts", hosts);
  return params;
}

static gboolean
store (SbCli *cli, const char *method, GString *params, const char *opened, GError **error)
{
  g_autofree char *result = NULL;

  sb_json_add (params, "login", sb_json_get (sb_json_of (opened), "login"));
  result = sb_cli_call (cli, method, sb_json_end (params), error);
  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (
        stdout,
        "Stored %s. A tool uses it with this in its metadata: type: \"puppeteer\", accounts: [\"%s\"]\n",
        cli->args[0], cli->args[0]);
  return result != NULL;
}

/* The name, the address and any hosts are checked first, so that nobody signs in for nothing. */
gboolean
sb_add_browser_login (SbCli *cli, GStrv given_hosts, GError **error)
{
  g_autoptr (GString) hosts = sb_json_new ('[');
  g_autofree char *checked = NULL;
  g_autofree char *opened = NULL;
  GString *check;

  for (char **host = given_hosts; host != NULL && *host != NULL; host++)
    sb_json_add_string (hosts, NULL, *host);

  check = start_addition (cli, SB_JSON_NONE);
  if (given_hosts != NULL)
    sb_json_add_strv (check, "hosts", (const char *const *) given_hosts);
  sb_json_add_boolean (check, "checkOnly", TRUE);
  checked = sb_cli_call (cli, "accounts.add", sb_json_end (check), error);
  return checked != NULL && (opened = open_browser (cli, cli->account.browser, error)) != NULL &&
         (given_hosts != NULL || confirm_hosts (cli, sb_json_of (opened), hosts, error)) &&
         store (cli, "accounts.add", start_addition (cli, sb_json_finish (hosts)), opened, error);
}

/* A window that was closed without signing in must not cost a login that still works. */
gboolean
sb_renew_browser_login (SbCli *cli, const char *url, GError **error)
{
  g_autofree char *opened = open_browser (cli, url, error);
  GString *params;

  if (opened == NULL)
    return FALSE;
  if (!cli->yes && !sb_confirm ("Replace the stored login with this one?"))
    return refuse_unconfirmed (error);

  params = sb_json_new ('{');
  sb_json_add_string (params, "name", cli->args[0]);
  return store (cli, "accounts.renew", params, opened, error);
}
