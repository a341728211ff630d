/* SPDX-License-Identifier: MIT */

#include "base/bounds.h"
#include "base/error.h"
#include "daemon/run/run-private.h"
#include "daemon/store/accounts.h"
#include "daemon/store/offered.h"

#define MAX_DEPTH 8

static gboolean
check_request (SbRunner *runner, const SbRunRequest *request, GError **error)
{
  SbJson arguments = sb_json_of_bytes (request->arguments);

  if (arguments.length > SB_MAX_PAYLOAD_BYTES ||
      sb_json_exceeds_depth (arguments, SB_MAX_JSON_DEPTH))
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "Arguments may be at most %zu MB and %d levels deep.",
                    SB_MAX_PAYLOAD_BYTES / SB_MIB, SB_MAX_JSON_DEPTH);

  /* What it left behind, such as a timer, would go on for real in the next script. */
  if (request->is_rehearsal && request->sandbox_id != NULL)
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED,
                    "A rehearsal needs a sandbox of its own. Leave out sandboxId.");

  if (request->parent != NULL && request->parent->depth == MAX_DEPTH)
    return sb_fail (
        error, SB_ERROR_TOO_LARGE,
        "Calls between tools may nest %d deep. Look for tools that call each other without end, or make the calls in a loop.",
        MAX_DEPTH);

  return sb_config_refresh (runner->config, error) &&
         sb_session_check_source (sb_json_of_bytes (request->source), error) &&
         (request->parent != NULL ||
          sb_queue_check_room (runner->engine.queue, arguments.length, error));
}

static void
write_ticket (SbRun *run, gboolean background)
{
  run->ticket = (SbTicket){
    .start = sb_run_start,
    .user_data = run,
    .background = background,
    .memory_mb = sb_run_get_limits (run).memory_mb,
    .argument_bytes = sb_json_of_bytes (run->arguments).length,
    .caller = run->parent != NULL ? &run->parent->ticket : NULL,
  };

  if (run->sandbox != NULL)
    {
      run->ticket.group = sb_named_sandbox_get_key (run->sandbox);
      run->ticket.group_limit = 1;
      run->ticket.in_order = TRUE;
    }
  else if (run->metadata != NULL && run->metadata->concurrency > 0)
    {
      run->ticket.group = run->metadata->name;
      run->ticket.group_limit = run->metadata->concurrency;
    }
}

/* That of a one-off script is known only once it has loaded. */
static gboolean
find_login (SbRun *run, GError **error)
{
  g_autoptr (SbGrant) grant = NULL;

  if (run->metadata == NULL || run->metadata->grant->accounts[0] == NULL)
    return TRUE;

  if ((grant = sb_accounts_complete (run->runner->store, run->metadata->grant, error)) != NULL)
    sb_run_find_login (run, grant);
  return grant != NULL;
}

static gboolean
holds_secret (const SbMask *mask, GBytes *arguments)
{
  g_autoptr (GString) held = g_string_new (NULL);
  SbJson json = sb_json_of_bytes (arguments);

  return json.text != NULL && sb_mask_get_size (mask) > 0 &&
         sb_mask_search (mask, held, json.text, json.length);
}

/* Its output goes into the history, so it must not show what its parent may have passed it. */
static void
adopt (SbRun *parent, SbRun *run)
{
  parent->children = g_list_prepend (parent->children, run);
  run->overlay = parent->overlay;
  sb_mask_add_all (run->mask, parent->mask);
  if (holds_secret (parent->mask, run->arguments))
    run->given_secret_of = g_strdup (parent->task.tool);
}

static SbRun *
run_new (SbRunner *runner, const SbRunRequest *request)
{
  SbRun *parent = request->parent;
  SbRun *run = g_new0 (SbRun, 1);

  run->runner = runner;
  run->parent = parent;
  run->root = parent != NULL ? parent->root : run;
  run->depth = parent != NULL ? parent->depth + 1 : 0;
  run->id =
      parent != NULL ? g_strdup_printf ("%s.%u", parent->id, ++parent->n_calls) : sb_task_new_id ();
  run->name = g_strdup (request->name);
  run->source = g_bytes_ref (request->source);
  run->arguments = request->arguments != NULL ? g_bytes_ref (request->arguments) : NULL;
  run->lock = sb_json_dup (request->lock);
  run->type = g_strdup (request->type);
  run->caller = sb_caller_new (SB_CALLER_SESSION);
  run->console = sb_console_new ();
  run->held_output = g_string_new (NULL);
  run->mask = sb_mask_new ();
  run->may_ask = request->may_ask;
  run->installed_ms = request->installed_ms;
  run->task = (SbTask){
    .id = run->id,
    .tool = run->name,
    .version = request->version,
    .caller =
        request->origin != NULL ? request->origin : sb_caller_kind_name (request->caller->kind),
    .created_ms = g_get_real_time () / 1000,
  };
  return run;
}

SbRun *
sb_run_submit (SbRunner *runner, const SbRunRequest *request, GError **error)
{
  g_autoptr (SbRun) run = NULL;

  if (!check_request (runner, request, error))
    return NULL;

  run = run_new (runner, request);
  if (request->metadata.text != NULL &&
      (run->metadata = sb_metadata_new (request->metadata, NULL, error)) == NULL)
    return NULL;
  if (request->sandbox_id != NULL &&
      (run->sandbox = sb_named_sandbox_claim (runner->sandboxes, request->caller,
                                              request->sandbox_id, error)) == NULL)
    return NULL;

  write_ticket (run, request->background);
  if (!find_login (run, error) ||
      (run->parent != NULL && !sb_queue_check_call (runner->engine.queue, &run->ticket, error)) ||
      !sb_history_add (runner->history, &run->task, error))
    return NULL;

  if (run->parent != NULL)
    adopt (run->parent, run);
  else if (request->is_rehearsal)
    run->overlay = sb_overlay_new (runner->tree, run->id);
  run->caller->is_rehearsal = run->overlay != NULL;
  run->identity = (SbCallerRun){ run->id,
                                 run->task.tool,
                                 run->mask,
                                 (SbSide *) run->overlay,
                                 run->parent != NULL ? run->parent->caller : NULL,
                                 sb_run_may_read_all,
                                 run };
  run->caller->run = &run->identity;
  g_hash_table_insert (runner->runs, run->id, run);
  sb_lifetime_hold (runner->lifetime);
  sb_run_enter (run, SB_RUN_QUEUED);
  sb_queue_enter (runner->engine.queue, &run->ticket);
  return g_steal_pointer (&run);
}

SbRun *
sb_run_submit_tool (SbRunner *runner, const char *name, SbRunRequest request, GError **error)
{
  g_autofree char *metadata = NULL;
  g_autofree char *lock = NULL;
  g_autoptr (GBytes) source = NULL;
  SbTool tool;
  SbQuery *query = sb_tools_find_callable (runner->store, name, request.version, &tool, error);

  if (query == NULL)
    return NULL;

  /* The run keeps this version, whatever is installed while it waits. */
  source = g_bytes_new (tool.source.text, tool.source.length);
  metadata = sb_json_dup (tool.metadata);
  lock = sb_json_dup (tool.lock);
  request.name = name;
  request.source = source;
  request.lock = sb_json_of (lock);
  request.metadata = sb_json_of (metadata);
  request.version = tool.version;
  request.installed_ms = tool.installed_ms;
  sb_query_reset (query);
  return sb_run_submit (runner, &request, error);
}

SbRun *
sb_run_of (SbCall *call)
{
  const SbCallerRun *run = sb_call_get_caller (call)->run;

  return run != NULL ? run->user_data : NULL;
}

void
sb_run_watch (SbRun *run, SbRunWatcher *watcher)
{
  run->watchers = g_slist_prepend (run->watchers, watcher);
  sb_run_offer_question (run);
}

void
sb_run_unwatch (SbRun *run, SbRunWatcher *watcher)
{
  run->watchers = g_slist_remove (run->watchers, watcher);
}

void
sb_runs_note_uninstall (SbRunner *runner, const char *tool)
{
  g_autoptr (GList) runs = g_hash_table_get_values (runner->runs);

  for (GList *link = runs; link != NULL; link = link->next)
    {
      SbRun *run = link->data;

      run->uninstalled |= g_strcmp0 (run->task.tool, tool) == 0;
    }
}

gboolean
sb_run_was_given_file (SbRun *run, const char *path)
{
  return run->uploads != NULL && g_hash_table_contains (run->uploads, path) &&
         (run->parent == NULL || run->parent->grant->reads_files ||
          sb_run_was_given_file (run->parent, path));
}

guint
sb_run_get_timeout_ms (SbRun *run)
{
  return sb_run_get_limits (run).timeout_ms;
}

void
sb_run_detach (SbRun *run)
{
  g_autoptr (GError) error = NULL;

  if (run->detached)
    return;

  run->detached = TRUE;
  sb_queue_move_to_background (run->runner->engine.queue, &run->ticket);
  if (run->state != SB_RUN_CLOSING && !sb_history_update (run->runner->history, &run->task, &error))
    g_message ("Task %s is not on the disk: %s", run->id, error->message);
}

void
sb_run_cancel (SbRun *run)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The run was cancelled.");

  sb_run_fail (error, run);
}

GList *
sb_runs_list_roots (SbRunner *runner)
{
  GList *roots = NULL;
  GHashTableIter iter;
  SbRun *run;

  g_hash_table_iter_init (&iter, runner->runs);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &run))
    if (run->parent == NULL)
      roots = g_list_prepend (roots, run);

  return roots;
}

void
sb_runs_interrupt (SbRunner *runner)
{
  g_autoptr (GList) runs = sb_runs_list_roots (runner);
  g_autoptr (GError) error = g_error_new (
      SB_ERROR, SB_ERROR_INTERRUPTED,
      "The daemon was stopped before this run ended. It may have done part of its work.");

  for (GList *link = runs; link != NULL; link = link->next)
    sb_run_fail (error, link->data);
}
