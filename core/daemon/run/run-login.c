/* SPDX-License-Identifier: MIT */

/* A run whose browser is signed in. Its account's secret is {id, session}: what tells one sign-in
 * from the next, and a text that only the browser plugin reads. api/cookies.c stores its changes.
 *
 * Runs with one login take turns. A site that rotates a token may end the login when it sees the
 * old one again, as it would from two browsers that start together. */

#include "base/reason.h"
#include "daemon/run/run-private.h"

void
sb_run_find_login (SbRun *run, const SbGrant *grant)
{
  if (run->login == NULL)
    run->ticket.login = run->login = g_strdup (sb_grant_get_login (grant, 0));
}

const char *
sb_run_get_login (SbRun *run)
{
  return run->login;
}

gboolean
sb_run_check_login (SbRun *run, GError **error)
{
  const char *login = sb_grant_get_login (run->grant, 0);
  const char *second = sb_grant_get_login (run->grant, 1);

  if (g_strcmp0 (login, run->login) != 0)
    return sb_fail_for (error, SB_REASON ("account-changed"), SB_ERROR_BUSY,
                        "The user has just changed an account. Run it again.");
  if (login == NULL)
    return TRUE;

  if (sb_plugins_find_session_plugin (run->runner->engine.plugins, run->grant) == NULL)
    return sb_fail (
        error, SB_ERROR_PERMISSION_DENIED,
        "The account %s is a browser's login, which fetch cannot use. Add to the metadata: type: \"puppeteer\"",
        login);
  if (second != NULL)
    return sb_fail (
        error, SB_ERROR_INVALID_TOOL,
        "A browser can have one login, and this names both %s and %s. Give each a tool of its own, and join them with tools.call.",
        login, second);

  return !sb_json_is_true (sb_json_get (sb_json_of (run->metadata->json), "persistSession")) ||
         sb_fail (error, SB_ERROR_INVALID_TOOL,
                  "The account %s keeps the browser's session already. Leave out persistSession.",
                  login);
}

char *
sb_run_dup_sign_in (SbRun *run)
{
  return sb_json_get_string (sb_json_of (run->login_secret), "id");
}
