/* SPDX-License-Identifier: MIT */

#include "common/host.h"
#include "mcp/batch.h"
#include "mcp/stdio-transport.h"

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  if (g_str_equal (method, "mcp.serve"))
    sb_stdio_serve (call, sb_message_json (params), params->fd);
  else
    sb_batch_start (call, sb_message_json (params));
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .init = sb_plugin_init,
  .invoke = invoke,
};
