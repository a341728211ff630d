/* SPDX-License-Identifier: MIT */

#include "base/json-writer.h"
#include "common/host.h"
#include "mcp/batch.h"
#include "mcp/http-server.h"
#include "mcp/http-transport.h"
#include "mcp/stdio-transport.h"
#include "mcp/tools.h"

/* Whether the clients that are connected were last shown the installed tools. */
static gboolean listed_installed;

static void
start (sunaba_call *call)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *url = NULL;
  g_autofree char *result = NULL;

  if (listed_installed != sb_lists_installed_tools ())
    sb_clients_announce_tools ();
  listed_installed = sb_lists_installed_tools ();

  if (!sb_http_update (&error))
    {
      sb_host_fail (call, error);
      return;
    }

  url = sb_http_get_url ();
  result = sb_json_object ("url", url, "tokenFile", sb_http_get_token_path (), NULL);
  sb_host_complete (call, sb_json_of (result));
}

static void
complete_stop (gpointer call)
{
  sb_host_complete (call, sb_json_of ("{}"));
}

static void
stop (sunaba_call *call)
{
  sb_http_stop ();
  g_idle_add_once (complete_stop, call);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  if (g_str_equal (method, "mcp.serve"))
    sb_stdio_serve (call, sb_message_json (params), params->fd);
  else if (g_str_equal (method, "mcp.batch"))
    sb_batch_start (call, sb_message_json (params));
  else if (g_str_equal (method, "mcp.session"))
    sb_http_on_session_call (call, sb_message_json (params));
  else if (g_str_equal (method, "mcp.start"))
    start (call);
  else if (g_str_equal (method, "mcp.stop"))
    stop (call);
  else
    {
      if (sb_lists_installed_tools ())
        sb_clients_announce_tools ();
      sb_host_complete (call, sb_json_of ("{}"));
    }
}

static bool
init (const sunaba_host *host, sunaba_context *context)
{
  sb_plugin_init (host, context);
  listed_installed = sb_lists_installed_tools ();
  return true;
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 2,
  .init = init,
  .invoke = invoke,
};
