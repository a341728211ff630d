/* SPDX-License-Identifier: MIT */

/* Lets runs at once share a stored session: their tool's, or that of their login. A run replaces
 * only the session that it knows, and is otherwise given the present one, to make its changes in.
 */

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/run.h"
#include "daemon/trust/vault.h"

typedef struct
{
  SbVault *vault;
  SbCall *call;
  char *login; /* the account, or NULL */
  char *sign_in;
} Swap;

/* Only the first is under way, so that nothing is stored between its reading and its writing. */
static GQueue swaps;

static void start_first (void);

static void
finish_first (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Swap *swap = g_queue_peek_head (&swaps);

  sb_call_finish (swap->call, result, failure);
  g_free (swap->login);
  g_free (swap->sign_in);
  g_free (g_queue_pop_head (&swaps));
  start_first ();
}

static void
fail_first (const GError *error)
{
  finish_first (NULL, &(sunaba_error){ sb_error_code (error), error->message }, NULL);
}

/* If the caller does not know @stored, the session that there is, gives it that. */
static gboolean
answer_if_stale (SbCall *call, SbJson stored)
{
  g_autofree char *text = sb_json_to_string (stored);
  g_autofree char *digest =
      text != NULL ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1) : NULL;
  g_autofree char *replaces = sb_json_get_string (sb_call_get_params (call), "replaces");
  g_autoptr (GString) out = sb_json_new ('{');
  sunaba_message message;

  if (g_strcmp0 (digest, replaces) == 0)
    return FALSE;

  sb_json_add_boolean (out, "isStale", TRUE);
  sb_json_add (out, "session", stored);
  message = sb_message (sb_json_finish (out), -1);
  finish_first (&message, NULL, NULL);
  return TRUE;
}

static const sunaba_listener once_stored = { .done = finish_first };

static void
on_read (SbJson entries, const GError *error, gpointer call)
{
  SbJson stored = sb_json_get (
      sb_json_get (sb_json_find (entries, "space", SB_SPACE_SESSION), "value"), "session");
  g_autoptr (GString) params = sb_json_new ('{');
  sunaba_message message;

  sb_json_add (params, "session", sb_json_get (sb_call_get_params (call), "session"));
  message = sb_message (sb_json_finish (params), -1);
  if (error != NULL)
    fail_first (error);
  else if (!answer_if_stale (call, stored))
    sb_bus_call_under (call, "vault.keep-session", &message, &once_stored, NULL);
}

static void
store_login (SbCall *call, const char *name, SbJson account)
{
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "name", name);
  sb_json_add (params, "replaces", sb_json_get (account, "revision"));
  sb_json_open (params, "secret", '{');
  sb_json_add (params, "id", sb_json_get (sb_json_get (account, "secret"), "id"));
  sb_json_add (params, "session", sb_json_get (sb_call_get_params (call), "session"));
  sb_json_close (params, '}');
  sb_bus_call_as_daemon (sb_call_get_bus (call), "vault.change-account", sb_json_finish (params),
                         &once_stored, NULL);
}

/* It is stored also if the run has ended meanwhile, since the site has the new token by then. */
static void
on_login (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Swap *swap = user_data;
  SbJson secret = sb_json_get (sb_message_json (result), "secret");
  g_autoptr (GError) error = NULL;

  if (failure != NULL)
    finish_first (NULL, failure, NULL);
  else if (!sb_json_equals (sb_json_get (secret, "id"), swap->sign_in))
    {
      sb_fail (
          &error, SB_ERROR_BUSY,
          "The user has signed in to %s anew, so this run's changes to the old login are not kept.",
          swap->login);
      fail_first (error);
    }
  else if (!answer_if_stale (swap->call, sb_json_get (secret, "session")))
    store_login (swap->call, swap->login, sb_message_json (result));
}

static void
read_login (Swap *swap)
{
  static const sunaba_listener listener = { .done = on_login };
  g_autofree char *params = sb_json_object ("name", swap->login, NULL);

  sb_bus_call_as_daemon (swap->vault->bus, "vault.get-account", sb_json_of (params), &listener,
                         swap);
}

static void
start_first (void)
{
  Swap *swap = g_queue_peek_head (&swaps);
  SbRun *run = swap != NULL ? sb_run_of (swap->call) : NULL;
  const char *tool = run != NULL ? sb_run_get_installed_tool (run) : NULL;
  SbVaultContent content = SB_VAULT_EMPTY;
  g_autoptr (GError) error = NULL;

  if (swap == NULL)
    return;
  if (swap->login != NULL)
    {
      read_login (swap);
      return;
    }

  /* Without a tool, it is vault.keep-session that refuses. */
  if (tool != NULL && !sb_vault_survey (swap->vault, tool, NULL, &content, &error))
    {
      fail_first (error);
      return;
    }

  if (content != SB_VAULT_HAS_SECRETS)
    on_read (SB_JSON_NONE, NULL, swap->call);
  else if (sb_run_require (run, &(SbNeed){ SB_SCOPE_SECRETS }, NULL, NULL, &error) &&
           sb_run_admit_stored (run, NULL, NULL, &error))
    sb_vault_read (swap->vault, tool, NULL, on_read, swap->call);
  else
    fail_first (error);
}

static gboolean
vault_swap_session (SbVault *vault, SbCall *call, SbJson params, GError **error)
{
  SbRun *run = sb_run_of (call);
  Swap swap = { vault, call };

  if (sb_json_get (params, "session").length > SB_MAX_SESSION_BYTES)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "A session may hold %zu MB.",
                    SB_MAX_SESSION_BYTES / SB_MIB);

  swap.login = g_strdup (sb_run_get_login (run));
  swap.sign_in = sb_run_dup_sign_in (run);
  g_queue_push_tail (&swaps, g_memdup2 (&swap, sizeof swap));
  if (swaps.length == 1)
    start_first ();
  return TRUE;
}

const SbMethod sb_api_cookies[] = {
  { "vault.swap-session", SB_SLOW, G_CALLBACK (vault_swap_session) },
  { NULL },
};
