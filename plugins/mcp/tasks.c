/* SPDX-License-Identifier: MIT */

#include "mcp/tasks.h"

#include "base/json-writer.h"
#include "mcp/model-page.h"
#include "mcp/preview.h"

#define POLL_INTERVAL_MS 1000

static void
add_result (GString *out, SbReply *reply, const SbQuirks *quirks)
{
  g_autoptr (GString) meta = NULL;

  if (quirks != NULL)
    sb_reply_page_for_model (reply, quirks, 0, 0);
  else
    sb_reply_cut (reply, 0);

  meta = sb_reply_get_meta (reply);
  sb_json_open (out, "result", '{');
  sb_reply_write (reply, SB_MCP_MODERN, out);
  sb_json_add_string (out, "resultType", "complete");
  sb_json_add (out, "_meta", sb_json_of_string (meta));
  sb_json_close (out, '}');
}

void
sb_respond_with_task (SbRequest *request, SbJson task, const char *result_type)
{
  g_autoptr (SbReply) reply = sb_reply_from_task (task);
  g_autofree char *meta = sb_json_object ("sunaba/taskId", reply->task_id, NULL);
  GString *out = sb_json_new ('{');
  SbJson status, created, ended, progress;

  sb_json_unpack (task, "status", &status, "createdAt", &created, "endedAt", &ended, "progress",
                  &progress, NULL);
  sb_json_add_string (out, "taskId", reply->task_id);
  sb_json_add (out, "createdAt", created);
  sb_json_add (out, "lastUpdatedAt", ended.text != NULL ? ended : created);
  sb_json_add (out, "ttlMs", sb_json_of ("null"));
  sb_json_add_int (out, "pollIntervalMs", POLL_INTERVAL_MS);
  sb_json_add (out, "statusMessage", sb_json_get (progress, "message"));

  /* The extension keeps "failed" for protocol errors. A tool's error is a result. */
  if (reply->is_pending)
    sb_json_add_string (out, "status", "working");
  else if (sb_json_equals (status, "cancelled"))
    sb_json_add_string (out, "status", "cancelled");
  else
    {
      sb_json_add_string (out, "status", "completed");
      add_result (out, reply, request->quirks);
    }

  sb_request_respond (request, out, result_type, sb_json_of (meta));
}

static void
acknowledge (SbRequest *request, SbJson result, const sunaba_error *error)
{
  g_autofree char *message =
      error != NULL ? g_strdup_printf ("%s: %s", error->code, error->message) : NULL;

  if (error != NULL)
    sb_request_fail (request, SB_RPC_INVALID_PARAMS, message, SB_JSON_NONE);
  else
    sb_request_respond (request, sb_json_new ('{'), "complete", SB_JSON_NONE);
}

static void
on_task (SbRequest *request, SbJson task, const sunaba_error *error)
{
  if (error != NULL)
    acknowledge (request, task, error);
  else
    sb_respond_with_task (request, task, "complete");
}

static void
call_with_task_id (SbRequest *request, SbJson params, const char *method, SbRequestFunc on_answer)
{
  g_autoptr (GString) call = sb_json_new ('{');

  if (!request->accepts_tasks)
    {
      sb_request_fail (
          request, SB_RPC_MISSING_CAPABILITY, "Missing required client capability",
          sb_json_of ("{\"requiredCapabilities\":{\"extensions\":{\"" SB_MCP_TASKS_EXTENSION
                      "\":{}}}}"));
      return;
    }

  sb_json_add (call, "taskId", sb_json_get (params, "taskId"));
  if (g_str_equal (method, "tasks.wait"))
    sb_json_add_int (call, "waitMs", 0);
  sb_request_call (request, method, sb_json_finish (call), on_answer);
}

void
sb_handle_tasks_get (SbRequest *request, SbJson params)
{
  call_with_task_id (request, params, "tasks.wait", on_task);
}

/* No task asks for input, so there is only the id to check. */
void
sb_handle_tasks_update (SbRequest *request, SbJson params)
{
  call_with_task_id (request, params, "tasks.wait", acknowledge);
}

void
sb_handle_tasks_cancel (SbRequest *request, SbJson params)
{
  call_with_task_id (request, params, "tasks.cancel", acknowledge);
}
