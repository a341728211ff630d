/* SPDX-License-Identifier: MIT */

#include "mcp/elicitation.h"

#include <string.h>

#include "base/json-writer.h"
#include "base/words/approval.h"
#include "common/host.h"
#include "mcp/waiting.h"

#define INPUT_NAME "approval"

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

static void
write_request (GString *out, SbRevision revision, const char *text)
{
  sb_json_add_string (out, "method", "elicitation/create");
  sb_json_open (out, "params", '{');
  if (revision >= SB_MCP_2025_11_25)
    sb_json_add_string (out, "mode", "form");
  sb_json_add_string (out, "message", text);
  sb_json_add (out, "requestedSchema", sb_json_of (FORM));
  sb_json_close (out, '}');
}

/* The token is random, names one run's open question, and is void after one use. */
static void
ask (SbRequest *request, SbJson token, const char *text)
{
  SbClient *client = request->client;
  GString *out = sb_json_new ('{');

  g_hash_table_add (client->questions, sb_json_to_string (token));
  if (request->revision == SB_MCP_MODERN)
    {
      sb_json_open (out, "inputRequests", '{');
      sb_json_open (out, INPUT_NAME, '{');
      write_request (out, request->revision, text);
      sb_json_close (out, '}');
      sb_json_close (out, '}');
      sb_json_add (out, "requestState", token);
      sb_request_respond (request, out, "input_required", SB_JSON_NONE);
      return;
    }

  sb_json_add_string (out, "jsonrpc", "2.0");
  sb_json_add (out, "id", token);
  write_request (out, request->revision, text);
  sb_json_close (out, '}');
  sb_request_send (request, out);
  g_string_free (out, TRUE);
}

static GString *
write_answer (const char *token, SbJson result)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "token", token);
  sb_json_add_boolean (
      params, "approves",
      sb_json_equals (sb_json_get (result, "action"), "accept") &&
          sb_json_is_true (sb_json_get (sb_json_get (result, "content"), "approve")));
  sb_json_close (params, '}');
  return params;
}

/* The caller is this plugin. The assistant may not make this call. */
static void
pass_on (const char *token, SbJson result)
{
  g_autoptr (GString) params = write_answer (token, result);

  sb_host_tell ("approvals.answer", sb_json_of_string (params));
}

/* After a no, the run is refused with the advice to approve it elsewhere. */
void
sb_elicit (SbRequest *request, SbJson question)
{
  g_autofree char *token = sb_json_get_string (question, "token");
  g_autofree char *text = sb_approval_describe (question);

  if (strlen (text) > MAX_QUESTION_BYTES)
    pass_on (token, SB_JSON_NONE);
  else
    ask (request, sb_json_get (question, "token"), text);
}

void
sb_elicitation_receive (SbClient *client, SbJson id, SbJson result)
{
  g_autofree char *token = sb_json_to_string (id);

  if (token != NULL && g_hash_table_remove (client->questions, token))
    pass_on (token, result);
}

static void
on_passed_on (SbRequest *request, SbJson result, const sunaba_error *error)
{
  g_autoptr (GString) params = sb_json_new ('{');

  if (error != NULL)
    {
      request->on_resumed (request, result, error);
      return;
    }

  sb_json_add_members (params, result);
  sb_add_default_wait (params, "tasks.wait");
  sb_request_call (request, "tasks.wait", sb_json_finish (params), request->on_resumed);
}

void
sb_elicitation_resume (SbRequest *request, SbJson params, SbRequestFunc on_answer)
{
  g_autofree char *token = sb_json_get_string (params, "requestState");
  g_autoptr (GString) answer = NULL;

  if (token == NULL || !g_hash_table_remove (request->client->questions, token))
    {
      sb_request_fail (request, SB_RPC_INVALID_PARAMS,
                       "invalid_arguments: That requestState is not open. Call the tool again.",
                       SB_JSON_NONE);
      return;
    }

  answer = write_answer (token, sb_json_get (sb_json_get (params, "inputResponses"), INPUT_NAME));
  request->on_resumed = on_answer;
  sb_request_call_as_plugin (request, "approvals.answer", sb_json_of_string (answer), on_passed_on);
}

void
sb_elicitation_close (SbClient *client)
{
  GHashTableIter iter;
  gpointer token;

  g_hash_table_iter_init (&iter, client->questions);
  while (g_hash_table_iter_next (&iter, &token, NULL))
    pass_on (token, SB_JSON_NONE);

  g_clear_pointer (&client->questions, g_hash_table_unref);
}
