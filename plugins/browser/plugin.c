/* SPDX-License-Identifier: MIT */

#include "browser/authorities.h"
#include "browser/chromium.h"
#include "browser/relay.h"
#include "browser/socks.h"
#include "browser/transfers.h"

static void
on_authorities (const sunaba_message *result, const sunaba_error *failure, void *call)
{
  g_auto (GStrv) certificates =
      sb_json_to_strv (sb_json_get (sb_message_json (result), "certificates"));
  g_autoptr (GError) error = NULL;
  guint16 port;

  /* Without the network plugin, there is no server to trust. */
  if (failure != NULL && !g_str_equal (failure->code, "not_found"))
    sb_host->fail (call, failure);
  else if (sb_home_prepare (certificates, &error) && (port = sb_socks_listen (&error)) != 0 &&
           sb_chromium_start (call, port, &error))
    sb_host->complete (call, NULL);
  else
    sb_host_fail (call, error);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  static const sunaba_listener listener = { .done = on_authorities };

  if (g_str_equal (method, "browser.start"))
    sb_host_call (call, "network.authorities", sb_json_of ("{}"), &listener, call);
  else if (g_str_equal (method, "browser.keep"))
    sb_relay_keep_cookies (call);
  else if (g_str_equal (method, "browser.explain"))
    sb_socks_explain (call);
  else if (g_str_equal (method, "browser.append"))
    sb_upload_append (call, params);
  else
    sb_download_take (call);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .minor = 1,
  .init = sb_plugin_init,
  .invoke = invoke,
};
