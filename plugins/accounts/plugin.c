/* SPDX-License-Identifier: MIT */

/* The methods by which the user manages accounts. The core's vault stores them. */

#include <sodium.h>

#include "accounts/browser.h"
#include "accounts/definition.h"
#include "accounts/fetch.h"
#include "accounts/login.h"
#include "accounts/signing.h"
#include "base/account-name.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "common/url.h"

/* A call that goes on once the vault has answered. */
typedef struct
{
  sunaba_call *call;
  SbJson params;
  gboolean (*next) (sunaba_call *call, SbJson params, SbJson answer, GError **error);
} Step;

static void
on_answer (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  g_autofree Step *step = user_data;
  g_autoptr (GError) error = NULL;

  if (failure != NULL)
    sb_host->fail (step->call, failure);
  else if (step->next == NULL)
    sb_host_complete (step->call, sb_json_of ("{}"));
  else if (!step->next (step->call, step->params, sb_message_json (result), &error))
    sb_host_fail (step->call, error);
}

static void
ask_vault (const char *method, SbJson params, Step step)
{
  static const sunaba_listener listener = { .done = on_answer };

  sb_host_call (NULL, method, params, &listener, g_memdup2 (&step, sizeof step));
}

/* The assistant gets neither a user's name nor what is known of the client. */
static gboolean
list (sunaba_call *call, SbJson params, SbJson answer, GError **error)
{
  static const char *const shown[] = { "name", "hosts", "approves", "isLapsed", "kind", NULL };
  g_autoptr (GString) out = sb_json_new ('{');
  SbJson account;

  if (sb_json_equals (sb_json_get (sb_json_of (sb_host->caller (call)), "kind"), "user"))
    {
      sb_host_complete (call, answer);
      return TRUE;
    }

  sb_json_open (out, "accounts", '[');
  for (SbJsonIter iter = sb_json_iter (sb_json_get (answer, "accounts"));
       sb_json_next (&iter, NULL, &account);)
    {
      sb_json_open (out, NULL, '{');
      for (const char *const *key = shown; *key != NULL; key++)
        sb_json_add (out, *key, sb_json_get (account, *key));
      sb_json_close (out, '}');
    }

  sb_json_close (out, ']');
  sb_host_complete (call, sb_json_finish (out));
  return TRUE;
}

/* @params have been checked. @oauth is absent for an account with a key. */
static char *
write_addition (SbJson params, SbJson oauth, SbJson secret)
{
  g_autofree char *hosts = sb_definition_read_hosts (params, NULL);
  g_autofree char *details = oauth.text == NULL ? sb_definition_read_details (params, NULL) : NULL;
  GString *out = sb_json_new ('{');

  sb_json_add (out, "name", sb_json_get (params, "name"));
  sb_json_add (out, "hosts", sb_json_of (hosts));
  sb_json_add (out, "approves",
               sb_json_get (params, "browser").text != NULL ? sb_json_of ("\"all\"")
                                                            : sb_json_get (params, "approves"));
  sb_json_add (out, "secret", secret);
  sb_json_open (out, "details", '{');
  sb_json_add_members (out, sb_json_of (details != NULL ? details : "{\"kind\":\"oauth\"}"));
  sb_json_add (out, "oauth", oauth);
  sb_json_close (out, '}');
  return sb_json_end (out);
}

static char *
write_renewal (SbJson params, SbJson oauth, SbJson secret)
{
  GString *out = sb_json_new ('{');

  sb_json_add (out, "name", sb_json_get (params, "name"));
  sb_json_add (out, "secret", secret);
  return sb_json_end (out);
}

static gboolean
is_browser (SbJson details)
{
  return sb_json_equals (sb_json_get (details, "kind"), "browser");
}

/* Gets a secret by signing in, or from the parameters, and has @method store what @write makes of
 * it. */
static gboolean
obtain_secret (sunaba_call *call, SbJson params, SbJson details, SbJson hosts, SbJson given,
               const char *method, SbLoginFunc write, GError **error)
{
  SbJson oauth = sb_json_get (details, "oauth");
  g_autofree char *secret = NULL;
  g_autofree char *request = NULL;

  if (oauth.text != NULL)
    {
      sb_login (call, params, oauth, given, method, write);
      return TRUE;
    }

  secret = is_browser (details)
               ? sb_browser_make_secret (sb_json_get (params, "login"), hosts, error)
               : sb_definition_read_key (details, given, error);
  if (secret == NULL)
    return FALSE;

  request = write (params, SB_JSON_NONE, sb_json_of (secret));
  ask_vault (method, sb_json_of (request), (Step){ call });
  return TRUE;
}

static gboolean
add (sunaba_call *call, SbJson params, SbJson answer, GError **error)
{
  g_autofree char *hosts = sb_definition_read_hosts (params, error);
  g_autofree char *details = hosts != NULL ? sb_definition_read_details (params, error) : NULL;

  if (details == NULL)
    return FALSE;
  if (sb_json_is_true (sb_json_get (params, "checkOnly")))
    {
      sb_host_complete (call, sb_json_of ("{}"));
      return TRUE;
    }

  return (sb_json_count (sb_json_of (hosts)) > 0 ||
          sb_fail_for (error, SB_REASON ("account-needs-site"), SB_ERROR_INVALID_ARGUMENTS,
                       "An account needs a host.")) &&
         obtain_secret (call, params, sb_json_of (details), sb_json_of (hosts),
                        sb_json_get (params, "secret"), "vault.add-account", write_addition, error);
}

/* The client's secret stays, unless a new one is given. */
static gboolean
renew (sunaba_call *call, SbJson params, SbJson account, GError **error)
{
  SbJson given = sb_json_get (params, "secret");

  return obtain_secret (
      call, params, sb_json_get (account, "details"), sb_json_get (account, "hosts"),
      given.text != NULL ? given : sb_json_get (sb_json_get (account, "secret"), "clientSecret"),
      "vault.change-account", write_renewal, error);
}

static gboolean
set (sunaba_call *call, SbJson params, SbJson answer, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autofree char *approves = sb_json_get_string (params, "approves");
  g_autofree char *request = sb_json_object ("name", name, "approves", approves, NULL);

  if (is_browser (sb_json_find (sb_json_get (answer, "accounts"), "name", name)))
    return sb_fail_for (
        error, SB_REASON ("login-needs-each-approval"), SB_ERROR_INVALID_ARGUMENTS,
        "A browser's reads cannot be told from its writes, so you approve each source that uses %s.",
        name);

  ask_vault ("vault.change-account", sb_json_of (request), (Step){ call });
  return TRUE;
}

static char *
write_server (SbJson params, SbJson oauth, SbJson secret)
{
  GString *out = sb_json_new ('{');

  sb_json_add_members (out, sb_json_get (params, "account"));
  sb_json_open (out, "details", '{');
  sb_json_add_members (out, sb_json_get (params, "details"));
  sb_json_add (out, "oauth", oauth);
  sb_json_close (out, '}');
  sb_json_open (out, "secret", '{');
  sb_json_add_members (out, secret);
  sb_json_add (out, "server", sb_json_get (params, "server"));
  sb_json_close (out, '}');
  return sb_json_end (out);
}

static void
sign_in_to_server (sunaba_call *call, SbJson params)
{
  SbJson oauth = sb_json_get (params, "oauth");
  g_autofree char *url = sb_json_get_string (oauth, "resource");
  g_autoptr (GError) error = NULL;

  if (sb_check_login_url ("The server's address", url, &error))
    sb_login (call, params, oauth, sb_json_get (params, "clientSecret"),
              sb_json_is_true (sb_json_get (params, "isNew")) ? "vault.add-account"
                                                              : "vault.change-account",
              write_server);
  else
    sb_host_fail (call, error);
}

/* The plugin that runs a server must know of each change to it. */
static gboolean
names_server (SbJson params)
{
  g_autofree char *name = sb_json_get_string (params, "name");

  return name != NULL && sb_account_is_server (name);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *message)
{
  SbJson params = sb_message_json (message);
  g_autoptr (GString) named = sb_json_new ('{');

  sb_json_add (named, "name", sb_json_get (params, "name"));
  sb_json_add_boolean (named, "evenIfLapsed", TRUE);
  sb_json_close (named, '}');

  if (g_str_equal (method, "accounts.sign"))
    sb_sign (call, params);
  else if (g_str_equal (method, "accounts.sign-in"))
    sign_in_to_server (call, params);
  else if (g_str_equal (method, "accounts.open-browser"))
    sb_browser_open (call, params);
  else if (names_server (params))
    sb_host->fail (
        call, &(sunaba_error){
                  "invalid_arguments",
                  "That is the name of a server, not of an account. See: sunaba server list" });
  else if (g_str_equal (method, "accounts.list"))
    ask_vault ("vault.list-accounts", sb_json_of ("{}"), (Step){ call, params, list });
  else if (g_str_equal (method, "accounts.add"))
    ask_vault ("vault.check-new-account", sb_json_of_string (named), (Step){ call, params, add });
  else if (g_str_equal (method, "accounts.renew"))
    ask_vault ("vault.get-account", sb_json_of_string (named), (Step){ call, params, renew });
  else if (g_str_equal (method, "accounts.set"))
    ask_vault ("vault.list-accounts", sb_json_of ("{}"), (Step){ call, params, set });
  else if (g_str_equal (method, "accounts.remove"))
    ask_vault ("vault.remove-account", sb_json_of_string (named), (Step){ call });
  else
    {
      sb_fetch_hurry_all ();
      sb_signing_store_all ();
      sb_host_complete (call, sb_json_of ("{}"));
    }
}

static bool
init (const sunaba_host *host, sunaba_context *context)
{
  return sb_plugin_init (host, context) && sodium_init () >= 0;
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 2,
  .init = init,
  .invoke = invoke,
  .shutdown = sb_signing_shut_down,
};
