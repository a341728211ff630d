/* SPDX-License-Identifier: MIT */

/* From a run's turn in the queue to main(): the module, permissions, room in memory, approval, a
 * login, settings. */

#include <string.h>

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/run/run-private.h"
#include "daemon/store/accounts.h"
#include "daemon/store/waiting.h"

static void
find_uploads (GHashTable *paths, SbJson value)
{
  SbJson key, member;

  for (SbJsonIter iter = sb_json_iter (value); sb_json_next (&iter, &key, &member);)
    if (sb_json_equals (key, "$file") && sb_json_type (member) == SB_JSON_STRING)
      g_hash_table_add (paths, sb_json_to_string (member));
    else
      find_uploads (paths, member);
}

static void
list_uploads (SbRun *run)
{
  SbJson arguments = sb_json_of_bytes (run->arguments);

  run->uploads = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (arguments.text != NULL &&
      memmem (arguments.text, arguments.length, "$file", strlen ("$file")))
    find_uploads (run->uploads, arguments);
}

SbJson
sb_run_get_arguments (SbRun *run)
{
  return sb_json_of_bytes (run->arguments);
}

static void
call_main (SbRun *run, SbJson settings, SbJson session)
{
  g_autoptr (GBytes) arguments = g_steal_pointer (&run->arguments);
  SbInput input = { run->id,
                    sb_json_of (run->metadata->json),
                    sb_json_of_bytes (arguments),
                    settings,
                    run->login != NULL ? sb_json_get (sb_json_of (run->login_secret), "session")
                                       : session,
                    run->login != NULL,
                    sb_plugins_find_session_plugin (run->runner->engine.plugins, run->grant),
                    run->sandbox != NULL };
  SbLimits limits = sb_run_get_limits (run);
  g_autoptr (GError) error = NULL;

  if (arguments != NULL && sb_run_is_direct (run))
    run->arguments = g_bytes_ref (arguments);

  sb_run_enter (run, SB_RUN_IN_MAIN);
  sb_run_emit (run, "main", sb_json_of ("{}"));
  sb_caller_grant (run->caller, run->grant);
  if (run->login != NULL)
    sb_receipt_count_use (run->caller->receipt, run->login, TRUE);
  if (!sb_session_call_main (run->session, &input, &limits, &error))
    sb_run_fail (error, run);
}

static void
on_settings (SbJson entries, const GError *error, gpointer user_data)
{
  SbRun *run = user_data;
  g_autoptr (GString) settings = sb_json_new ('{');
  SbJson entry, space, key, secret, value;
  SbJson session = SB_JSON_NONE;

  run->vault_job = NULL;
  if (error != NULL)
    {
      sb_run_fail (error, run);
      return;
    }

  for (SbJsonIter iter = sb_json_iter (entries); sb_json_next (&iter, NULL, &entry);)
    {
      sb_json_unpack (entry, "space", &space, "key", &key, "secret", &secret, "value", &value,
                      NULL);
      if (sb_json_equals (space, SB_SPACE_SESSION))
        session = sb_json_get (value, "session");
      else if (sb_json_is_true (secret))
        sb_mask_add (run->mask, value);
      if (sb_json_equals (space, SB_SPACE_SETTINGS))
        sb_json_add_member (settings, key, value);
    }

  call_main (run, sb_json_finish (settings), session);
}

static gboolean
check_settings (SbRun *run, GError **error)
{
  SbJson schema = sb_json_get (sb_json_of (run->metadata->json), "settingsSchema");
  g_auto (GStrv) missing =
      sb_sealed_list_missing (run->runner->store, run->task.tool, schema, error);
  g_autofree char *names = NULL;
  g_autofree char *first = NULL;

  if (missing == NULL || missing[0] == NULL)
    return missing != NULL;

  names = g_strjoinv (", ", missing);
  if (run->task.tool == NULL)
    return sb_fail (error, SB_ERROR_SETTINGS_REQUIRED,
                    "Only an installed tool has settings (%s). Install it first.", names);

  sb_waiting_note (run->runner->store, run->runner->bus,
                   &(SbNote){ SB_WAITS_SETTINGS, run->task.tool, run->task.tool, run->root->id });

  /* The user will paste this into a shell, and the tool chose the key. */
  first = strspn (missing[0], G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.") == strlen (missing[0])
              ? g_strdup (missing[0])
              : g_shell_quote (missing[0]);
  return sb_fail_for (
      error, SB_REASON ("settings-missing", names), SB_ERROR_SETTINGS_REQUIRED,
      "The tool needs the settings: %s. Only the user can enter them, each as in: sunaba settings set %s %s",
      names, run->task.tool, first);
}

static gboolean
check_accounts (SbRun *run, GError **error)
{
  if (sb_accounts_check_grant (run->runner->store, run->grant, error))
    return TRUE;

  for (char **name = run->grant->accounts; *name != NULL; name++)
    sb_run_note_account (run, *name);
  return FALSE;
}

static void advance (gpointer user_data);

/* Returns as sb_run_require() does. */
static gboolean
check_approval (SbRun *run, const char *tool, GError **error)
{
  g_auto (GStrv) sessions = NULL;
  g_auto (SbNeed) need = { 0 };

  if (!sb_approval_needed_to_start (run->runner->trust, tool, run->grant, &need, error))
    return FALSE;
  if (g_hash_table_size (run->uploads) > 0)
    need.scopes |= sb_approval_needed_for_any_access (run->runner->config);
  if (!sb_run_require (run, &need, advance, run, error))
    return FALSE;

  /* Cookies are handed over as the run starts. */
  return !(need.scopes & SB_SCOPE_SECRETS) ||
         ((sessions = sb_sealed_list_keys (run->runner->store, tool, SB_SPACE_SESSION, error)) !=
              NULL &&
          (sessions[0] == NULL || sb_run_admit_stored (run, advance, run, error)));
}

static void
read_settings (SbRun *run)
{
  const char *tool = sb_run_get_installed_tool (run);
  SbVaultContent content = SB_VAULT_EMPTY;
  g_autoptr (GError) error = NULL;

  if (tool != NULL && !sb_vault_survey (run->runner->trust->vault, tool, NULL, &content, &error))
    sb_run_fail (error, run);
  else if (content != SB_VAULT_EMPTY)
    run->vault_job = sb_vault_read (run->runner->trust->vault, tool, NULL, on_settings, run);
  else
    call_main (run, SB_JSON_NONE, SB_JSON_NONE);
}

/* The approvals are looked at again, since a secret may have been entered meanwhile. */
static void
on_login (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbRun *run = user_data;
  g_autoptr (GError) error = sb_error_from_failure (failure);

  run->login_call = NULL;
  run->login_secret = sb_json_dup (sb_json_get (sb_message_json (result), "secret"));
  if (error != NULL)
    sb_run_fail (error, run);
  else
    advance (run);
}

static void
read_login (SbRun *run)
{
  static const sunaba_listener listener = { .done = on_login };
  g_autofree char *params = sb_json_object ("name", run->login, NULL);

  run->login_call = sb_bus_call_as_daemon (run->runner->bus, "vault.get-account",
                                           sb_json_of (params), &listener, run);
}

/* Runs again after each wait. */
static void
advance (gpointer user_data)
{
  SbRun *run = user_data;
  g_autoptr (GError) error = NULL;

  if (!check_settings (run, &error) || !check_accounts (run, &error) ||
      !sb_run_check_login (run, &error) ||
      !check_approval (run, sb_run_get_installed_tool (run), &error) ||
      !sb_run_join_flow (run, advance, run, &error) ||
      (run->sandbox != NULL && !sb_named_sandbox_keep_grant (run->sandbox, run->grant, &error)))
    {
      if (error->domain != SB_WAITING)
        sb_run_fail (error, run);
    }
  else if (run->login != NULL && run->login_secret == NULL)
    read_login (run);
  else
    read_settings (run);
}

static void
on_room (gpointer user_data)
{
  sb_run_enter (user_data, SB_RUN_ADMITTING);
  advance (user_data);
}

static SbFlow *
take_flow (SbRun *run)
{
  SbFlow *flow;

  if (run->parent != NULL)
    return sb_flow_ref (run->parent->flow);
  if (run->sandbox == NULL)
    return sb_flow_new ();

  flow = sb_named_sandbox_get_flow (run->sandbox);
  sb_flow_close_outlets (flow);
  return sb_flow_ref (flow);
}

static gboolean
admit (SbRun *run, SbJson exported_metadata, GError **error)
{
  g_autoptr (SbGrant) grant = NULL;

  /* An installed tool runs under what was stored, whatever it exports today. */
  if (run->metadata == NULL &&
      (run->metadata = sb_metadata_new (exported_metadata, run->type, error)) == NULL)
    return FALSE;

  if (!sb_plugins_check_named (run->runner->engine.plugins, run->metadata->grant, error))
    return FALSE;

  if (run->overlay != NULL &&
      sb_plugins_find_session_plugin (run->runner->engine.plugins, run->metadata->grant) != NULL)
    return sb_fail_for (error, SB_REASON ("not-rehearsable"), SB_ERROR_PERMISSION_DENIED,
                        "What a browser does cannot be rehearsed. " SB_NO_REHEARSAL_ADVICE);

  grant = run->sandbox != NULL ? sb_named_sandbox_admit (run->sandbox, run->runner->engine.plugins,
                                                         run->metadata, error)
                               : sb_grant_ref (run->metadata->grant);
  run->grant = grant != NULL ? sb_accounts_complete (run->runner->store, grant, error) : NULL;
  if (run->grant == NULL)
    return FALSE;

  sb_run_keep_arguments (run);
  run->flow = take_flow (run);
  if (run->task.tool == NULL)
    sb_run_find_login (run, run->grant);
  return TRUE;
}

static void
note_packages (SbRun *run)
{
  SbJson lock = sb_session_get_lock (run->session);
  g_auto (GStrv) imported = sb_json_to_strv (sb_json_get (lock, "imported"));

  g_free (run->lock);
  run->lock = sb_json_dup (lock);
  for (char **package = imported; *package != NULL; package++)
    sb_receipt_record (run->caller->receipt, "packages", *package);
}

static void
on_loaded (SbJson metadata, gpointer user_data)
{
  SbRun *run = user_data;
  g_autoptr (GError) error = NULL;

  list_uploads (run);
  note_packages (run);
  if (!admit (run, metadata, &error))
    sb_run_fail (error, run);
  else if (sb_queue_resize (run->runner->engine.queue, &run->ticket,
                            sb_run_get_limits (run).memory_mb))
    on_room (run);
  else
    {
      run->ticket.start = on_room;
      sb_run_enter (run, SB_RUN_AWAITING_ROOM);
    }
}

static gboolean
load (SbRun *run, GError **error)
{
  static const SbScriptHandlers handlers = { sb_run_on_event, on_loaded, sb_run_on_returned,
                                             sb_run_fail };
  SbScript script = { .source = run->source,
                      .lock = run->lock,
                      .resolving = run->metadata == NULL ? SB_RESOLVE_AS_LATELY : SB_RESOLVE_NEVER,
                      .reads_metadata = run->metadata == NULL,
                      .caller = run->caller };

  if (run->sandbox != NULL && (run->session = sb_named_sandbox_take_session (run->sandbox)) == NULL)
    run->task.new_sandbox = sb_named_sandbox_get_id (run->sandbox);
  if (run->sandbox != NULL)
    sb_named_sandbox_fill_mask (run->sandbox, run->mask);
  if (run->session == NULL)
    run->session =
        sb_session_new (&run->runner->engine, run->sandbox == NULL ? run->source : NULL, error);
  if (run->session == NULL)
    return FALSE;

  script.limits = sb_run_get_limits (run);
  sb_run_enter (run, SB_RUN_LOADING);
  return sb_session_load (run->session, &script, &handlers, run, error);
}

void
sb_run_start (gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!load (user_data, &error))
    sb_run_fail (error, user_data);
}
