/* SPDX-License-Identifier: MIT */

#include "common/host.h"

#include "base/reason.h"

const sunaba_host *sb_host;
sunaba_context *sb_context;

bool
sb_plugin_init (const sunaba_host *host, sunaba_context *context)
{
  sb_host = host;
  sb_context = context;
  return true;
}

void
sb_host_complete (sunaba_call *call, SbJson result)
{
  sunaba_message message = sb_message (result, -1);

  sb_host->complete (call, &message);
}

void
sb_host_fail (sunaba_call *call, const GError *error)
{
  g_autoptr (SbFailure) failure = sb_failure_new (error);

  sb_host->fail (call, failure);
}

void
sb_host_conclude (sunaba_call *call, const GError *error)
{
  if (error != NULL)
    sb_host_fail (call, error);
  else
    sb_host_complete (call, sb_json_of ("{}"));
}

void
sb_host_emit (sunaba_call *call, const char *name, SbJson event, int fd)
{
  sunaba_message message = sb_message (event, fd);

  sb_host->emit (call, name, &message);
}

sunaba_call *
sb_host_call (sunaba_call *parent, const char *method, SbJson params,
              const sunaba_listener *listener, gpointer user_data)
{
  sunaba_message message = sb_message (params, -1);

  return sb_host->call (sb_context, parent, method, &message, listener, user_data);
}

static void
ignore_answer (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
}

void
sb_host_tell (const char *method, SbJson params)
{
  static const sunaba_listener listener = { .done = ignore_answer };

  sb_host_call (NULL, method, params, &listener, NULL);
}

const char *
sb_host_config (const char *key)
{
  return sb_host->config (sb_context, key);
}
