/* SPDX-License-Identifier: MIT */

#include "common/host.h"
#include "network/client.h"
#include "network/connection.h"
#include "network/credential.h"
#include "network/proxy.h"
#include "network/request.h"
#include "network/socket.h"
#include "network/tls.h"

static void
check_config (sunaba_call *call, SbJson params)
{
  g_autofree char *value = sb_json_get_string (params, "value");
  g_autoptr (GError) error = NULL;
  SbProxy *proxy = NULL;

  if (sb_json_equals (sb_json_get (params, "key"), "network.ca-file"))
    sb_tls_check_authorities (value, &error);
  else if (!sb_proxy_is_direct (value))
    proxy = sb_proxy_new (value, FALSE, &error);

  g_clear_pointer (&proxy, sb_proxy_unref);
  sb_host_conclude (call, error);
}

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
  else if (g_str_equal (method, "network.check-config"))
    check_config (call, sb_message_json (params));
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
