/* SPDX-License-Identifier: MIT */

/* tools.call: a tool calls an installed one, or one that a plugin offers. */

#include <string.h>

#include "base/account-name.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/store/offered.h"

/* A server may change its tools between our decision and the call. */
#define MAX_DECISIONS 4

/* Enough for the excerpt that the user is shown, and for a secret that starts in it. */
#define SHOWN_ARGUMENT_BYTES 65536

typedef struct
{
  SbRunner *runner;
  SbCall *call;
  char *name;
  gboolean is_counted;
  gboolean is_cancelled;

  /* For an installed tool. */
  SbRun *run;
  SbRunWatcher watcher;

  /* For an offered one. */
  char *account;
  SbCall *inner; /* to the plugin */
  gboolean has_listed;
  guint n_decisions;
} Calling;

static SbReceipt *
get_receipt (Calling *calling)
{
  return sb_call_get_caller (calling->call)->receipt;
}

static void
count (Calling *calling)
{
  if (!calling->is_counted)
    sb_receipt_count_call (get_receipt (calling), calling->name);
  calling->is_counted = TRUE;
}

/* What only the user can mend is in the reply even if the tool catches the error. */
static void
note_failure (Calling *calling, const GError *error)
{
  g_autofree char *line = NULL;

  if (calling->is_counted)
    sb_receipt_count_failure (get_receipt (calling), calling->name);
  if (error == NULL || (!g_error_matches (error, SB_ERROR, SB_ERROR_APPROVAL_REQUIRED) &&
                        !g_error_matches (error, SB_ERROR, SB_ERROR_SETTINGS_REQUIRED)))
    return;

  line = g_strdup_printf ("%s: %s: %s", sb_error_code (error), calling->name, error->message);
  sb_receipt_record (get_receipt (calling), "failedCalls", line);
}

/* Either @result or @error is set. */
static void
finish (Calling *calling, SbJson result, const GError *error)
{
  if (error != NULL || sb_json_is_true (sb_json_get (result, "isError")))
    note_failure (calling, error);
  if (error != NULL && calling->account != NULL && sb_run_of (calling->call) != NULL)
    sb_run_note_account (sb_run_of (calling->call), calling->account);

  sb_call_answer (calling->call, result, error);
  g_free (calling->account);
  g_free (calling->name);
  g_free (calling);
}

static void
on_cancelled (void *user_data)
{
  Calling *calling = user_data;

  calling->is_cancelled = TRUE;
  if (calling->run != NULL)
    sb_run_cancel (calling->run);
  else if (calling->inner != NULL)
    sb_call_cancel (calling->inner);
}

/* Its progress and its console stay in its own task. */
static void
on_run_event (const char *name, SbJson event, gpointer user_data)
{
}

/* The text of a run's error is its code, a colon, and its message. */
static GError *
read_error (const char *code, SbJson result)
{
  SbJsonIter blocks = sb_json_iter (sb_json_get (result, "content"));
  g_autofree char *text = NULL;
  SbJson block = SB_JSON_NONE;

  sb_json_next (&blocks, NULL, &block);
  text = sb_json_get_string (block, "text");
  return sb_error_new_from_code (code, text + strlen (code) + strlen (": "));
}

static void
on_run_finished (SbJson task, gpointer calling)
{
  g_autofree char *code = NULL;
  g_autoptr (GError) error = NULL;
  SbJson code_member, result;

  sb_json_unpack (task, "errorCode", &code_member, "result", &result, NULL);
  if ((code = sb_json_to_string (code_member)) != NULL)
    error = read_error (code, result);
  finish (calling, result, error);
}

static gboolean
call_installed (Calling *calling, SbRun *parent, GError **error)
{
  g_autoptr (GBytes) arguments =
      sb_call_keep (calling->call, sb_json_get (sb_call_get_params (calling->call), "arguments"));
  SbRunRequest request = { .arguments = arguments, .origin = "tool", .parent = parent };

  if ((calling->run = sb_run_submit_tool (calling->runner, calling->name, request, error)) == NULL)
    return FALSE;

  count (calling);
  calling->watcher = (SbRunWatcher){ on_run_event, on_run_finished, calling };
  sb_run_watch (calling->run, &calling->watcher);
  return TRUE;
}

static void advance (gpointer user_data);

/* A direct call's arguments and result go past its script, in which an integer over 2^53, such as a
 * record's id, would be rounded. */
static SbJson
get_arguments (Calling *calling, SbRun *run)
{
  SbJson given = sb_run_is_direct (run) ? sb_run_get_arguments (run) : SB_JSON_NONE;

  return given.text != NULL ? given : sb_json_get (sb_call_get_params (calling->call), "arguments");
}

static void
finish_direct (Calling *calling, SbRun *run, SbJson answer)
{
  g_autoptr (GString) result = sb_json_new ('{');
  SbJson content, structured, is_error;

  sb_json_unpack (answer, "content", &content, "structuredContent", &structured, "isError",
                  &is_error, NULL);
  if (sb_json_type (structured) == SB_JSON_NULL)
    structured = SB_JSON_NONE;

  sb_json_add_boolean (result, "isError", sb_json_is_true (is_error));
  if (sb_json_count (content) > 0 || structured.text == NULL)
    sb_json_add (result, "content", content);
  sb_json_add (result, "structuredContent", structured);
  finish (calling, answer, NULL);
  sb_run_on_returned (sb_json_finish (result), run);
}

static void
on_answered (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Calling *calling = user_data;
  SbRun *run = sb_run_of (calling->call);
  SbJson answer = sb_message_json (result);
  g_autoptr (GError) error = sb_error_from_failure (failure);

  calling->inner = NULL;
  if (error == NULL && sb_json_is_true (sb_json_get (answer, "isStale")))
    advance (calling);
  else if (error == NULL && run != NULL && sb_run_is_direct (run))
    finish_direct (calling, run, answer);
  else
    finish (calling, answer, error);
}

static void
on_listed (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  Calling *calling = user_data;

  calling->inner = NULL;
  if (failure == NULL)
    advance (calling);
  else
    on_answered (NULL, failure, calling);
}

/* The server may have been added, or have gained the tool, since it was last listed. */
static gboolean
list_tools (Calling *calling, GError **error)
{
  static const sunaba_listener listener = { .done = on_listed };
  g_autofree char *params =
      sb_json_object ("server", sb_account_get_plain_name (calling->account), NULL);

  if (calling->has_listed)
    return sb_offered_refuse_unknown (calling->name, error);

  calling->has_listed = TRUE;
  calling->inner = sb_bus_call_role (calling->runner->bus, "list-offered", sb_json_of (params),
                                     &listener, calling);
  return TRUE;
}

static gboolean
admit_write (Calling *calling, SbRun *run, gboolean is_guarded, SbJson arguments, GError **error)
{
  g_autofree char *start = NULL;
  g_autofree char *request = NULL;

  if (sb_run_get_rehearsal (run) != NULL)
    return sb_fail_for (
        error, SB_REASON ("not-rehearsable"), SB_ERROR_PERMISSION_DENIED,
        "The server does not mark this tool as read-only, so it cannot be rehearsed. " SB_NO_REHEARSAL_ADVICE);
  if (!is_guarded)
    return TRUE;

  start = g_utf8_make_valid (arguments.text, (gssize) MIN (arguments.length, SHOWN_ARGUMENT_BYTES));
  request = g_strjoin (" ", calling->name, start, NULL);
  return sb_run_require_account (run, calling->account, request, advance, calling, error);
}

static void
send_to_plugin (Calling *calling, SbRun *run, const char *revision, SbJson arguments)
{
  static const sunaba_listener listener = { .done = on_answered };
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "server", sb_account_get_plain_name (calling->account));
  sb_json_add_string (params, "tool", strchr (calling->name, '/') + 1);
  sb_json_add_string (params, "revision", revision);
  sb_json_add_string (params, "taskId", sb_run_get_task (run).id);
  sb_json_add (params, "arguments", arguments);
  count (calling);
  calling->inner = sb_bus_call_role (calling->runner->bus, "call-offered", sb_json_finish (params),
                                     &listener, calling);
}

static gboolean
call_offered (Calling *calling, SbRun *run, GError **error)
{
  SbJson arguments = get_arguments (calling, run);
  g_autofree char *revision = NULL;
  SbOffered offered;
  SbQuery *query = sb_offered_find (calling->runner->store, calling->name, &offered, error);

  if (query == NULL)
    return FALSE;

  revision = offered.definition.text != NULL ? g_strdup (offered.revision) : NULL;
  sb_query_reset (query);
  if (revision == NULL)
    return list_tools (calling, error);
  if ((!offered.is_read_only &&
       !admit_write (calling, run, offered.guards_writes, arguments, error)) ||
      !sb_run_admit_offered (run, calling->name, revision, advance, calling, error))
    return FALSE;
  if (calling->n_decisions++ == MAX_DECISIONS)
    return sb_fail (
        error, SB_ERROR_BUSY,
        "The server keeps changing its list of tools, so it was not called. Try again.");

  send_to_plugin (calling, run, revision, arguments);
  return TRUE;
}

/* Runs again after each wait. */
static void
advance (gpointer user_data)
{
  Calling *calling = user_data;
  SbRun *run = sb_run_of (calling->call);
  g_autoptr (GError) error = NULL;

  if (run == NULL || calling->is_cancelled)
    sb_fail (&error, SB_ERROR_CANCELLED, "The call was cancelled.");
  else
    (calling->account != NULL ? call_offered : call_installed) (calling, run, &error);

  if (error != NULL && error->domain != SB_WAITING)
    finish (calling, SB_JSON_NONE, error);
}

static gboolean
tools_call (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  Calling *calling;

  if (!sb_grant_allows_tool (sb_call_get_caller (call)->grant, name))
    return sb_fail (error, SB_ERROR_PERMISSION_DENIED,
                    "This tool may not call it. Add to its metadata: toolsAllowed: [\"%s\"]", name);

  calling = g_new (Calling, 1);
  *calling = (Calling){ runner, call, .account = sb_account_of_tool (name) };
  calling->name = g_steal_pointer (&name);
  sb_call_on_cancel (call, on_cancelled, calling);
  advance (calling);
  return TRUE;
}

static gboolean
tools_offer (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *server = sb_json_get_string (params, "server");
  g_autofree char *account = g_strconcat (SB_SERVER_PREFIX, server, NULL);
  g_autofree char *revision =
      sb_offered_replace (runner->store, account, sb_json_get (params, "tools"), error);

  sb_json_add_string (out, "revision", revision);
  return revision != NULL;
}

const SbMethod sb_api_calls[] = {
  { "tools.call", SB_SLOW, G_CALLBACK (tools_call) },
  { "tools.offer", SB_QUICK, G_CALLBACK (tools_offer) },
  { NULL },
};
