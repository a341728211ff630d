/* SPDX-License-Identifier: MIT */

/* tool.ask: a question of the tool's own. It goes to whoever waits for the run and can ask the
 * user, and otherwise into a notification. The window and "sunaba answer" can answer it either way.
 * The question is kept in the root of the run that asks. */

#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/run/run-private.h"
#include "daemon/store/waiting.h"

static gboolean
is_secret (SbRun *run)
{
  return sb_json_is_true (sb_json_get (sb_json_of (run->own_question), "secret"));
}

void
sb_run_add_question (SbRun *run, GString *out)
{
  sb_json_add_string (out, "name", run->asker->task.tool);
  sb_json_add_members (out, sb_json_of (run->own_question));
  sb_json_add_string (out, "token", run->question);
}

gboolean
sb_run_is_prompting (SbRun *run)
{
  return run->was_put_to_client && !run->was_announced;
}

void
sb_run_write_question (SbRun *run, GString *out)
{
  if (run->own_question == NULL)
    return;

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "taskId", run->id);
  sb_run_add_question (run, out);
  sb_json_close (out, '}');
}

/* The newest watcher comes first. An older one's client may have moved on. */
gboolean
sb_run_offer_question (SbRun *run)
{
  for (GSList *link = run->watchers;
       link != NULL && run->own_question != NULL && !run->was_put_to_client; link = link->next)
    {
      SbRunWatcher *watcher = link->data;
      g_autoptr (GString) event = NULL;

      if (watcher->prompt < (is_secret (run) ? SB_PROMPT_PRIVATE : SB_PROMPT_SHARED))
        continue;

      event = g_string_new (NULL);
      run->was_put_to_client = TRUE;
      sb_run_write_question (run, event);
      watcher->event ("ask", sb_json_of_string (event), watcher->user_data);
      return TRUE;
    }

  return FALSE;
}

void
sb_run_announce_question (SbRun *run)
{
  g_autofree char *message = sb_json_get_string (sb_json_of (run->own_question), "message");
  g_autoptr (GString) params = sb_json_new ('{');
  g_autoptr (GString) event = g_string_new (NULL);

  if (run->was_announced)
    return;

  run->was_announced = TRUE;
  sb_json_add_string (params, "tool", run->asker->task.tool);
  sb_json_add_string (params, "event", "question");
  sb_json_add_string (params, "quote", message);
  sb_json_add_boolean (params, "needsUser", TRUE);
  sb_bus_call_role (run->runner->bus, "notify", sb_json_finish (params), NULL, NULL);

  sb_run_write_question (run, event);
  sb_run_emit (run, "asked", sb_json_of_string (event));
  if (run->was_put_to_client)
    sb_bus_announce_change (run->runner->bus, "waiting");
}

static void
settle (SbRun *run, SbJson result, const GError *error)
{
  SbCall *call = g_steal_pointer (&run->asking_call);

  run->is_unanswered = error != NULL;
  sb_run_close_question (run);
  sb_task_announce (sb_run_get_task (run), run->runner->bus);
  sb_call_answer (call, result, error);
}

static void
on_no_answer (gpointer user_data)
{
  SbRun *run = user_data;
  guint seconds = sb_config_get_uint (run->runner->config, "limits.answer-seconds");
  g_autoptr (GError) error = sb_error_new_for (
      SB_REASON ("question-unanswered"), SB_ERROR_TIMEOUT,
      "The user did not answer the tool's question within %u %s. Run it again when they are there. They answer at their client's prompt, or with: sunaba answer",
      seconds % 60 == 0 ? seconds / 60 : seconds, seconds % 60 == 0 ? "min" : "s");

  run->question_timer = 0;
  settle (run, SB_JSON_NONE, error);
}

static void
add_masked (SbRun *run, GString *out, const char *key, SbJson params)
{
  g_autofree char *masked = sb_mask_json (run->mask, sb_json_get (params, key));

  sb_json_add (out, key, masked != NULL ? sb_json_of (masked) : sb_json_get (params, key));
}

/* What is shown is masked, as all that a run puts out. */
static char *
write_shown (SbRun *run, SbJson params)
{
  GString *question = sb_json_new ('{');

  add_masked (run, question, "message", params);
  add_masked (run, question, "choices", params);
  sb_json_add_boolean (question, "secret", sb_json_is_true (sb_json_get (params, "secret")));
  sb_json_add_time (question, "askedAt", g_get_real_time () / 1000);
  return sb_json_end (question);
}

/* A server may take back what it has asked. */
static void
on_withdrawn (void *user_data)
{
  SbRun *root = user_data;
  SbCall *call = g_steal_pointer (&root->asking_call);

  sb_task_announce (root->task, root->runner->bus);
  sb_run_close_question (root);
  sb_call_finish (call, NULL, &(sunaba_error){ "cancelled", "The question was taken back." });
}

gboolean
sb_run_ask (SbRun *run, SbCall *call, GError **error)
{
  SbRun *root = run->root;

  if (run->state != SB_RUN_IN_MAIN)
    return sb_fail (error, SB_ERROR_CANCELLED, "The run has ended.");
  if (root->question != NULL)
    return sb_run_park (run, sb_call_restart, call, error);

  /* Its clock stands still while it asks, so it could otherwise ask for ever. */
  if (root->is_unanswered)
    return sb_fail_for (
        error, SB_REASON ("question-unanswered"), SB_ERROR_CANCELLED,
        "The user has left a question of this run unanswered, so it cannot ask another.");

  root->asking_call = call;
  root->own_question = write_shown (run, sb_call_get_params (call));
  root->was_put_to_client = root->was_announced = FALSE;
  sb_call_on_cancel (call, on_withdrawn, root);
  sb_run_open_question (run, on_no_answer);
  sb_task_announce (sb_run_get_task (root), run->runner->bus);
  sb_waiting_note (
      run->runner->store, run->runner->bus,
      &(SbNote){ SB_WAITS_QUESTION, root->id, run->task.tool, root->id, root->own_question });
  if (!sb_run_offer_question (root))
    sb_run_announce_question (root);
  return TRUE;
}

/* Gives the choice as the tool wrote it, which masking may have changed. */
static SbJson
find_choice (SbRun *run, SbJson answer)
{
  g_autofree char *text = sb_json_to_string (answer);
  SbJsonIter shown = sb_json_iter (sb_json_get (sb_json_of (run->own_question), "choices"));
  SbJsonIter written =
      sb_json_iter (sb_json_get (sb_call_get_params (run->asking_call), "choices"));
  SbJson choice, original;

  while (sb_json_next (&shown, NULL, &choice) && sb_json_next (&written, NULL, &original))
    if (sb_json_equals (choice, text))
      return original;

  return SB_JSON_NONE;
}

gboolean
sb_run_answer_question (SbRun *run, SbJson answer, GError **error)
{
  SbJson choices = sb_json_get (sb_json_of (run->own_question), "choices");
  g_autofree char *listed = sb_json_join (choices);
  g_autoptr (GString) result = sb_json_new ('{');

  if (choices.text != NULL && (answer = find_choice (run, answer)).text == NULL)
    return sb_fail_for (error, SB_REASON ("answer-not-offered"), SB_ERROR_INVALID_ARGUMENTS,
                        "The answer must be one of: %s", listed);

  if (is_secret (run))
    sb_mask_add_code (run->asker->mask, answer);
  if (is_secret (run) && run->asker->sandbox != NULL)
    sb_named_sandbox_keep_code (run->asker->sandbox, answer);

  sb_json_add (result, "answer", answer);
  settle (run, sb_json_finish (result), NULL);
  return TRUE;
}

void
sb_run_decline_question (SbRun *run)
{
  g_autoptr (GError) error = sb_error_new_for (SB_REASON ("question-declined"), SB_ERROR_CANCELLED,
                                               "The user declined to answer the tool's question.");

  settle (run, SB_JSON_NONE, error);
}
