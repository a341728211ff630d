/* SPDX-License-Identifier: MIT */

/* The methods that are about the daemon itself. */

#include <unistd.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "build-config.h"
#include "daemon/methods.h"

gboolean
sb_method_daemon_hello (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autoptr (GError) problem = NULL;

  sb_json_add_string (out, "version", SB_VERSION);
  sb_json_add_int (out, "pid", getpid ());
  sb_json_add_boolean (out, "outdated", sb_daemon_is_outdated (daemon));
  if (!sb_config_refresh (daemon->config, &problem))
    sb_json_add_string (out, "configProblem", problem->message);

  return TRUE;
}

gboolean
sb_method_daemon_stop (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  if (sb_json_is_true (sb_json_get (params, "ifIdle")) &&
      !(daemon->on_demand && sb_queue_is_empty (daemon->queue)))
    return sb_fail (error, SB_ERROR_BUSY, "The daemon has work, or was started by hand.");

  daemon->stopping = TRUE;
  return TRUE;
}

gboolean
sb_method_bus_describe (SbDaemon *daemon, SbCall *call, SbJson params, GString *out, GError **error)
{
  sb_json_open (out, "methods", '[');
  sb_bus_describe (daemon->bus, sb_call_get_caller (call), out);
  sb_json_close (out, ']');
  return TRUE;
}
