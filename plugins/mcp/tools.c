/* SPDX-License-Identifier: MIT */

#include "mcp/tools.h"

#include "base/bounds.h"
#include "base/json-writer.h"
#include "common/host.h"
#include "mcp/batch.h"
#include "mcp/elicitation.h"
#include "mcp/kept-replies.h"
#include "mcp/listed-schema.h"
#include "mcp/model-page.h"
#include "mcp/preview.h"
#include "mcp/tasks.h"
#include "mcp/waiting.h"

gboolean
sb_lists_installed_tools (void)
{
  return g_str_equal (sb_host_config ("mcp.list-installed-tools"), "true");
}

/* A modern client has to take any schema. No outputSchema is shown, since a reply may be a task. */
static void
add_installed (SbRequest *request, SbJson tool)
{
  g_autofree char *name = sb_json_get_string (tool, "name");
  SbJson description = sb_json_get (tool, "description");

  /* A built-in tool may have taken its name since it was installed. */
  if (sb_json_find (sb_json_of (request->client->methods), "tool", name).text != NULL)
    return;

  sb_json_open (request->partial, NULL, '{');
  sb_json_add_string (request->partial, "name", name);
  sb_json_add (request->partial, "description",
               description.text != NULL ? description : sb_json_get (tool, "name"));
  sb_add_listed_schema (request->partial, "inputSchema", sb_json_get (tool, "inputSchema"),
                        request->revision != SB_MCP_MODERN);
  sb_json_close (request->partial, '}');
}

/* Few clients ask for a second page, so all go into one. */
static void
on_page (SbRequest *request, SbJson page, const sunaba_error *error)
{
  g_autofree char *cursor = sb_json_get_string (page, "nextCursor");
  g_autofree char *params = sb_json_object ("cursor", cursor, NULL);
  SbJson tool;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (page, "tools"));
       sb_json_next (&iter, NULL, &tool);)
    add_installed (request, tool);

  if (error != NULL)
    sb_request_fail (request, SB_RPC_INTERNAL_ERROR, error->message, SB_JSON_NONE);
  else if (cursor != NULL)
    sb_request_call (request, "tools.list", sb_json_of (params), on_page);
  else
    {
      sb_json_close (request->partial, ']');
      sb_request_respond_cacheable (request, g_steal_pointer (&request->partial));
    }
}

void
sb_handle_tools_list (SbRequest *request, SbJson params)
{
  GString *result = request->partial = sb_json_new ('{');
  SbJson method, name, summary, schema, annotations;

  sb_json_open (result, "tools", '[');
  for (SbJsonIter iter = sb_json_iter (sb_json_of (request->client->methods));
       sb_json_next (&iter, NULL, &method);)
    {
      sb_json_unpack (method, "tool", &name, "summary", &summary, "params", &schema, "annotations",
                      &annotations, NULL);
      if (name.text == NULL)
        continue;

      sb_json_open (result, NULL, '{');
      sb_json_add (result, "name", name);
      sb_json_add (result, "description", summary);
      sb_json_add (result, "inputSchema", schema);
      if (request->revision >= SB_MCP_2025_03_26)
        sb_json_add (result, "annotations", annotations);
      sb_json_close (result, '}');
    }

  if (sb_lists_installed_tools ())
    sb_request_call (request, "tools.list", sb_json_of ("{}"), on_page);
  else
    on_page (request, SB_JSON_NONE, NULL);
}

/* Copies @value, and undoes two habits of clients as far as @schema describes
 * it: an object or array sent as a string of JSON, and null for "not given". */
static void
add_repaired (GString *out, SbJson key, SbJson schema, SbJson value)
{
  g_autoptr (GString) unwrapped = NULL;
  g_autofree char *outer = NULL;
  SbJson type, properties, items, inner_key, inner;
  char bracket;

  sb_json_unpack (schema, "type", &type, "properties", &properties, "items", &items, NULL);
  if (sb_json_type (value) == SB_JSON_STRING &&
      (sb_json_equals (type, "object") || sb_json_equals (type, "array")))
    {
      unwrapped = g_string_new (NULL);
      sb_json_decode (value, unwrapped);
      sb_json_parse (unwrapped->str, unwrapped->len, G_MAXSIZE, &value, NULL);
    }

  bracket = value.text[0];
  if (!(bracket == '{' && properties.text != NULL) && !(bracket == '[' && items.text != NULL))
    {
      sb_json_add_member (out, key, value);
      return;
    }

  outer = sb_json_to_string (key);
  sb_json_open (out, outer, bracket);
  for (SbJsonIter iter = sb_json_iter (value); sb_json_next (&iter, &inner_key, &inner);)
    {
      g_autofree char *name = sb_json_to_string (inner_key);

      /* Keys that start with "_" are ours to add. */
      if (name == NULL || (sb_json_type (inner) != SB_JSON_NULL && name[0] != '_'))
        add_repaired (out, inner_key, name != NULL ? sb_json_get (properties, name) : items, inner);
    }
  sb_json_close (out, bracket == '{' ? '}' : ']');
}

static SbReply *
present (const SbRequest *request, SbJson result)
{
  SbJson name, returns;

  sb_json_unpack (request->method, "name", &name, "returns", &returns, NULL);
  if (request->method.text == NULL || sb_json_equals (returns, "task"))
    return sb_reply_from_task (result);
  if (request->quirks != NULL && sb_json_equals (name, "mcp.batch"))
    return sb_batch_spread (result);
  if (sb_json_equals (returns, "content"))
    return sb_reply_from_result (result);
  if (sb_json_equals (returns, "text"))
    return sb_reply_from_text (sb_json_get (result, "text"));

  return sb_reply_from_object (result);
}

static void
on_answer (SbRequest *request, SbJson result, const sunaba_error *error)
{
  g_autoptr (SbReply) reply =
      error != NULL ? sb_reply_from_error (error) : present (request, result);
  g_autoptr (GString) meta = NULL;
  GString *out;

  if (error != NULL && request->method.text == NULL && g_str_equal (error->code, "not_found"))
    {
      g_autofree char *message = g_strdup_printf ("%s: %s", error->code, error->message);

      sb_request_fail (request, SB_RPC_INVALID_PARAMS, message, SB_JSON_NONE);
      return;
    }

  if (reply->is_pending && request->accepts_tasks)
    {
      sb_respond_with_task (request, result, "task");
      return;
    }

  if (request->quirks != NULL)
    sb_reply_page_for_model (reply, request->quirks, error == NULL ? request->offset : 0,
                             request->argument_bytes);
  sb_reply_adapt (reply, request->revision);
  if (request->quirks == NULL && error == NULL)
    sb_reply_cut (reply, request->offset);

  out = sb_json_new ('{');
  sb_reply_write (reply, request->revision, out);
  meta = sb_reply_get_meta (reply);
  sb_request_respond (request, out, "complete", sb_json_of_string (meta));
}

static void
read_kept_reply (SbRequest *request, const char *id)
{
  static const sunaba_error dropped = {
    "not_found",
    "That reply is no longer kept. Repeat the call, or find a batch's runs with list_tasks."
  };
  SbJson task = sb_kept_replies_find (id);

  on_answer (request, task, task.text == NULL ? &dropped : NULL);
}

/* What is no object is passed on as it is, for the core to refuse. */
static void
call_method (SbRequest *request, const char *method, SbJson arguments)
{
  g_autoptr (GString) params = NULL;

  if (sb_json_type (arguments) == SB_JSON_OBJECT)
    {
      params = sb_json_new ('{');
      sb_json_add_members (params, arguments);
      if (request->can_elicit)
        sb_json_add_boolean (params, "_mayAsk", TRUE);
      if (sb_json_get (arguments, "waitMs").text == NULL)
        sb_add_default_wait (params, method);
      arguments = sb_json_finish (params);
    }

  sb_request_call (request, method, arguments, on_answer);
}

void
sb_handle_tools_call (SbRequest *request, SbJson params)
{
  g_autoptr (GString) repaired = g_string_new (NULL);
  g_autoptr (GString) own_call = NULL;
  g_autofree char *name = NULL;
  g_autofree char *method_name = NULL;
  g_autofree char *task_id = NULL;
  SbJson name_param, arguments, method, offset, task_param;

  sb_json_unpack (params, "name", &name_param, "arguments", &arguments, NULL);
  name = sb_json_to_string (name_param);
  if (name == NULL)
    {
      sb_request_fail (request, SB_RPC_INVALID_PARAMS,
                       "invalid_arguments: params.name must be a string.", SB_JSON_NONE);
      return;
    }

  if (sb_json_type (arguments) <= SB_JSON_NULL)
    arguments = sb_json_of ("{}");

  request->argument_bytes = arguments.length;
  request->on_question = request->can_elicit ? sb_elicit : NULL;

  /* Any other name is taken for an installed tool's. */
  method = request->method = sb_json_find (sb_json_of (request->client->methods), "tool", name);
  if (request->revision == SB_MCP_MODERN && sb_json_get (params, "requestState").text != NULL)
    {
      sb_elicitation_resume (request, params, on_answer);
      return;
    }

  if (method.text == NULL)
    {
      own_call = sb_json_new ('{');
      sb_json_add (own_call, "name", name_param);
      sb_json_add (own_call, "arguments", arguments);
      sb_json_close (own_call, '}');
      arguments = sb_json_of_string (own_call);
      method = sb_json_find (sb_json_of (request->client->methods), "tool", "call_tool");
    }

  add_repaired (repaired, SB_JSON_NONE, sb_json_get (method, "params"), arguments);
  sb_json_unpack (sb_json_of_string (repaired), "offset", &offset, "taskId", &task_param, NULL);
  request->offset = MAX (sb_json_to_int (offset, 0), 0);
  task_id = sb_json_to_string (task_param);
  method_name = sb_json_get_string (method, "name");
  if (g_str_equal (method_name, "tasks.wait") && sb_is_kept_reply_id (task_id))
    read_kept_reply (request, task_id);
  else
    call_method (request, method_name, sb_json_of_string (repaired));
}
