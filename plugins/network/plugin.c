/* SPDX-License-Identifier: MIT */

#include "common/host.h"
#include "network/client.h"
#include "network/request.h"

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  sb_request_start (call, sb_message_json (params));
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .init = sb_plugin_init,
  .invoke = invoke,
  .shutdown = sb_clients_drop_all,
};
