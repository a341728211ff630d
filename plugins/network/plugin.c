/* SPDX-License-Identifier: MIT */

#include "common/host.h"
#include "network/client.h"
#include "network/connection.h"
#include "network/credential.h"
#include "network/request.h"
#include "network/socket.h"
#include "network/tls.h"

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  if (g_str_equal (method, "network.request"))
    sb_request_start (call, sb_message_json (params));
  else if (g_str_equal (method, "network.connect"))
    sb_connection_start (call, sb_message_json (params));
  else if (g_str_equal (method, "network.socket"))
    sb_socket_start (call, sb_message_json (params));
  else if (g_str_equal (method, "network.flush"))
    sb_socket_flush (call, sb_message_json (params));
  else if (g_str_equal (method, "network.start-tls"))
    sb_socket_start_tls (call, sb_message_json (params));
  else
    sb_tls_list_authorities (call);
}

static void
shut_down (void)
{
  sb_clients_drop_all ();
  sb_credentials_drop_all ();
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 4,
  .init = sb_plugin_init,
  .invoke = invoke,
  .shutdown = shut_down,
};
