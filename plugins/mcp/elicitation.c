/* SPDX-License-Identifier: MIT */

#include "mcp/elicitation.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/words/approval.h"
#include "base/words/question.h"
#include "common/host.h"
#include "mcp/waiting.h"

#define INPUT_NAME(is_own) ((is_own) ? "question" : "approval")
#define METHOD(is_own) ((is_own) ? "questions.answer" : "approvals.answer")

/* The user must be shown all of what they approve, and a dialog holds only so much. */
#define MAX_QUESTION_BYTES 20000

/* A client that accepts forms unseen fills in the default. */
#define FORM                                                                                       \
  "{\"type\":\"object\",\"required\":[\"approve\"],\"properties\":{\"approve\":"                   \
  "{\"type\":\"boolean\",\"title\":\"Approve\",\"default\":false}}}"

gboolean
sb_can_elicit (SbJson capabilities)
{
  SbJson modes = sb_json_get (capabilities, "elicitation");

  return sb_json_type (modes) == SB_JSON_OBJECT &&
         (sb_json_count (modes) == 0 || sb_json_get (modes, "form").text != NULL);
}

/* Only a tool's own question has a message. */
static gboolean
is_own (SbJson question)
{
  return sb_json_get (question, "message").text != NULL;
}

static void
write_answer_form (GString *out, SbJson choices)
{
  sb_json_open (out, "requestedSchema", '{');
  sb_json_add_string (out, "type", "object");
  sb_json_add (out, "required", sb_json_of ("[\"answer\"]"));
  sb_json_open (out, "properties", '{');
  sb_json_open (out, "answer", '{');
  sb_json_add_string (out, "type", "string");
  sb_json_add_string (out, "title", "Answer");
  sb_json_add (out, "enum", choices);
  sb_json_close (out, '}');
  sb_json_close (out, '}');
  sb_json_close (out, '}');
}

static void
write_request (GString *out, SbRevision revision, SbJson question, const char *text)
{
  sb_json_add_string (out, "method", "elicitation/create");
  sb_json_open (out, "params", '{');
  if (revision >= SB_MCP_2025_11_25)
    sb_json_add_string (out, "mode", "form");
  sb_json_add_string (out, "message", text);
  if (is_own (question))
    write_answer_form (out, sb_json_get (question, "choices"));
  else
    sb_json_add (out, "requestedSchema", sb_json_of (FORM));
  sb_json_close (out, '}');
}

/* The token is random, names one run's open question, and is void after one use. */
static void
ask (SbRequest *request, SbJson question, const char *text)
{
  SbJson token = sb_json_get (question, "token");
  SbClient *client = request->client;
  GString *out = sb_json_new ('{');

  g_hash_table_replace (client->questions, sb_json_to_string (token),
                        is_own (question) ? sb_json_get_string (question, "taskId") : NULL);
  if (request->revision == SB_MCP_MODERN)
    {
      sb_json_open (out, "inputRequests", '{');
      sb_json_open (out, INPUT_NAME (is_own (question)), '{');
      write_request (out, request->revision, question, text);
      sb_json_close (out, '}');
      sb_json_close (out, '}');
      sb_json_add (out, "requestState", token);
      sb_request_respond (request, out, "input_required", SB_JSON_NONE);
      return;
    }

  sb_json_add_string (out, "jsonrpc", "2.0");
  sb_json_add (out, "id", token);
  write_request (out, request->revision, question, text);
  sb_json_close (out, '}');
  sb_request_send (request, out);
  g_string_free (out, TRUE);
}

static GString *
write_answer (const char *token, gboolean to_own, SbJson result)
{
  SbJson action = sb_json_get (result, "action");
  SbJson content =
      sb_json_equals (action, "accept") ? sb_json_get (result, "content") : SB_JSON_NONE;
  SbJson answer = sb_json_get (content, "answer");
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "token", token);
  if (!to_own)
    sb_json_add_boolean (params, "approves", sb_json_is_true (sb_json_get (content, "approve")));
  else if (sb_json_type (answer) == SB_JSON_STRING)
    sb_json_add (params, "answer", answer);
  else
    sb_json_add_boolean (params, "declines",
                         sb_json_equals (action, "decline") || sb_json_equals (action, "cancel"));
  sb_json_close (params, '}');
  return params;
}

/* The caller is this plugin. The assistant may not make this call. */
static void
pass_on (const char *token, gboolean to_own, SbJson result)
{
  g_autoptr (GString) params = write_answer (token, to_own, result);

  sb_host_tell (METHOD (to_own), sb_json_of_string (params));
}

/* After a no, the run is refused with the advice to approve it elsewhere. */
void
sb_elicit (SbRequest *request, SbJson question)
{
  g_autofree char *token = sb_json_get_string (question, "token");
  g_autofree char *text =
      is_own (question) ? sb_question_describe (question) : sb_approval_describe (question);

  if (strlen (text) > MAX_QUESTION_BYTES)
    pass_on (token, is_own (question), SB_JSON_NONE);
  else
    ask (request, question, text);
}

/* Sets @task_id for a tool's own question. */
static gboolean
take_question (SbClient *client, const char *token, char **task_id)
{
  *task_id = token != NULL ? g_strdup (g_hash_table_lookup (client->questions, token)) : NULL;
  return token != NULL && g_hash_table_remove (client->questions, token);
}

void
sb_elicitation_receive (SbClient *client, SbJson id, SbJson result)
{
  g_autofree char *token = sb_json_to_string (id);
  g_autofree char *task_id = NULL;

  if (take_question (client, token, &task_id))
    pass_on (token, task_id != NULL, result);
}

static void
wait_for_task (SbRequest *request, const char *task_id, SbRequestFunc on_answer)
{
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "taskId", task_id);
  sb_json_add_boolean (params, "_mayAsk", request->can_elicit);
  sb_add_default_wait (params, "tasks.wait");
  sb_request_call (request, "tasks.wait", sb_json_finish (params), on_answer);
}

static void
on_passed_on (SbRequest *request, SbJson result, const sunaba_error *error)
{
  g_autofree char *task_id = sb_json_get_string (result, "taskId");

  if (error != NULL)
    request->on_resumed (request, result, error);
  else
    wait_for_task (request, task_id, request->on_resumed);
}

void
sb_elicitation_resume (SbRequest *request, SbJson params, SbRequestFunc on_answer)
{
  g_autofree char *token = sb_json_get_string (params, "requestState");
  g_autofree char *task_id = NULL;
  g_autoptr (GString) answer = NULL;
  SbJson response;

  if (!take_question (request->client, token, &task_id))
    {
      sb_request_fail (request, SB_RPC_INVALID_PARAMS,
                       "invalid_arguments: That requestState is not open. Call the tool again.",
                       SB_JSON_NONE);
      return;
    }

  /* The user may have answered elsewhere meanwhile, and the run's outcome is the reply either way.
   */
  response = sb_json_get (sb_json_get (params, "inputResponses"), INPUT_NAME (task_id != NULL));
  if (task_id != NULL)
    {
      pass_on (token, TRUE, response);
      wait_for_task (request, task_id, on_answer);
      return;
    }

  answer = write_answer (token, FALSE, response);
  request->on_resumed = on_answer;
  sb_request_call_as_plugin (request, METHOD (FALSE), sb_json_of_string (answer), on_passed_on);
}

void
sb_elicitation_close (SbClient *client)
{
  GHashTableIter iter;
  gpointer token, task_id;

  g_hash_table_iter_init (&iter, client->questions);
  while (g_hash_table_iter_next (&iter, &token, &task_id))
    pass_on (token, task_id != NULL, SB_JSON_NONE);

  g_clear_pointer (&client->questions, g_hash_table_unref);
}
