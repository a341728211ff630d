/* SPDX-License-Identifier: MIT */

#include "mcp/prompts.h"

#include "base/json-writer.h"

#define NAME "write_tool"

void
sb_handle_prompts_list (SbRequest *request, SbJson params)
{
  GString *out = sb_json_new ('{');

  sb_json_add (
      out, "prompts",
      sb_json_of (
          "[{\"name\":\"" NAME "\",\"description\":\"Write, install and try a tool for a job.\","
          "\"arguments\":[{\"name\":\"job\",\"description\":\"What the tool should do.\",\"required\":true}]}]"));
  sb_request_respond_cacheable (request, out);
}

void
sb_handle_prompts_get (SbRequest *request, SbJson params)
{
  g_autofree char *job = sb_json_get_string (sb_json_get (params, "arguments"), "job");
  g_autofree char *text = g_strconcat (
      "Read get_tool_script_syntax. Then write a tool for the job below, with no more permissions "
      "than it needs, install it with install_tool, and try it.\n\n",
      job, NULL);
  g_autofree char *content = sb_json_object ("type", "text", "text", text, NULL);
  GString *out;

  if (!sb_json_equals (sb_json_get (params, "name"), NAME) || job == NULL)
    {
      sb_request_fail (request, SB_RPC_INVALID_PARAMS,
                       "invalid_arguments: The only prompt is " NAME ", and it needs a job.",
                       SB_JSON_NONE);
      return;
    }

  out = sb_json_new ('{');
  sb_json_open (out, "messages", '[');
  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "role", "user");
  sb_json_add (out, "content", sb_json_of (content));
  sb_json_close (out, '}');
  sb_json_close (out, ']');
  sb_request_respond (request, out, "complete", SB_JSON_NONE);
}
