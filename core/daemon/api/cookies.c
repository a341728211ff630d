/* SPDX-License-Identifier: MIT */

/* Lets runs at once share a stored session. A run replaces only the session that it knows, and is
 * otherwise given the present one, to make its changes in. */

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/run/run.h"
#include "daemon/trust/vault.h"

typedef struct
{
  SbVault *vault;
  SbCall *call;
} Swap;

/* Only the first is under way, so that nothing is stored between its reading and its writing. */
static GQueue swaps;

static void start_first (void);

static void
finish_first (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Swap *swap = g_queue_peek_head (&swaps);

  sb_call_finish (swap->call, result, failure);
  g_free (g_queue_pop_head (&swaps));
  start_first ();
}

static void
fail_first (const GError *error)
{
  finish_first (NULL, &(sunaba_error){ sb_error_code (error), error->message }, NULL);
}

static void
on_read (SbJson entries, const GError *error, gpointer call)
{
  static const sunaba_listener listener = { .done = finish_first };
  SbJson params = sb_call_get_params (call);
  SbJson stored = sb_json_get (
      sb_json_get (sb_json_find (entries, "space", SB_SPACE_SESSION), "value"), "session");
  g_autofree char *text = sb_json_to_string (stored);
  g_autofree char *digest =
      text != NULL ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1) : NULL;
  g_autofree char *replaces = sb_json_get_string (params, "replaces");
  gboolean is_stale = g_strcmp0 (digest, replaces) != 0;
  g_autoptr (GString) out = sb_json_new ('{');
  sunaba_message message;

  if (is_stale)
    sb_json_add_boolean (out, "isStale", TRUE);
  sb_json_add (out, "session", is_stale ? stored : sb_json_get (params, "session"));
  message = sb_message (sb_json_finish (out), -1);

  if (error != NULL)
    fail_first (error);
  else if (is_stale)
    finish_first (&message, NULL, NULL);
  else
    sb_bus_call_under (call, "vault.keep-session", &message, &listener, NULL);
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
  g_queue_push_tail (&swaps, g_memdup2 (&(Swap){ vault, call }, sizeof (Swap)));
  if (swaps.length == 1)
    start_first ();
  return TRUE;
}

const SbMethod sb_api_cookies[] = {
  { "vault.swap-session", SB_SLOW, G_CALLBACK (vault_swap_session) },
  { NULL },
};
