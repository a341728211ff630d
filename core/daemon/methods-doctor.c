/* SPDX-License-Identifier: MIT */

/* doctor.check: tries each part for real. Each finding is an event. */

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/broadcast.h"
#include "daemon/capability/host.h"
#include "daemon/errand.h"
#include "daemon/methods.h"
#include "daemon/plugin.h"
#include "daemon/vault.h"
#include "files/quota.h"

/* Touches what is loaded lazily, too. */
#define PROBE                                                                                      \
  "\"export const metadata = { host: new URL('http://A.test').host };"                             \
  "export function main() {}\""

static void
report (SbCall *call, const char *part, const char *status, const char *text)
{
  g_autofree char *event = sb_json_object ("part", part, "status", status, "text", text, NULL);
  sunaba_message message = sb_message (sb_json_of (event), -1);

  sb_call_emit (call, "finding", &message);
}

static void
report_outcome (SbCall *call, const char *part, const GError *error, const char *if_fine)
{
  report (call, part, error != NULL ? "failed" : "ok", error != NULL ? error->message : if_fine);
}

static void
check_configuration (SbDaemon *daemon, SbCall *call)
{
  g_autoptr (GError) error = NULL;

  sb_config_refresh (daemon->config, &error);
  report_outcome (call, "configuration", error, "Every key is known, and every value valid.");
}

static void
check_disk (SbDaemon *daemon, SbCall *call)
{
  g_autoptr (GError) error = NULL;
  SbTree *tree = sb_daemon_get_tree (daemon, &error);
  g_autofree char *text = NULL;

  if (tree != NULL)
    {
      text = g_strdup_printf (
          "Files use %" G_GUINT64_FORMAT
          " of their %u MB, and the disk has room for %" G_GUINT64_FORMAT " MB.",
          sb_quota_count (tree) / SB_MIB, sb_config_get_uint (daemon->config, "files.quota-mb"),
          sb_quota_get_disk_room (tree) / SB_MIB);
      sb_quota_take (tree, 1, &error);
    }

  report_outcome (call, "disk", error, text);
}

static void
on_key_checked (const sunaba_message *result, const sunaba_error *error, void *call)
{
  g_autofree char *status = sb_json_get_string (sb_message_json (result), "status");
  g_autofree char *text = sb_json_get_string (sb_message_json (result), "text");

  report (call, "keyring", error != NULL ? "failed" : status,
          error != NULL ? error->message : text);
  sb_call_return (call, sb_json_of ("{}"));
}

static void
on_probed (SbDaemon *daemon, SbCall *call, SbJson metadata, const GError *error)
{
  static const sunaba_listener listener = { .done = on_key_checked };
  gboolean no_sandbox = g_error_matches (error, SB_ERROR, SB_ERROR_SANDBOX_UNAVAILABLE);
  gboolean is_right = sb_json_equals (sb_json_get (metadata, "host"), "a.test");
  g_autoptr (GString) params = sb_json_new ('{');
  g_autoptr (GError) failure = NULL;
  g_autofree char *text = g_strdup_printf ("A test script failed (%s). Reinstall Sunaba.",
                                           error != NULL ? error->message : "wrong answer");

  report_outcome (call, "sandbox", no_sandbox ? error : NULL, "bubblewrap and seccomp work.");
  if (!no_sandbox)
    report (call, "engine", is_right ? "ok" : "failed",
            is_right ? "SpiderMonkey runs a script." : text);

  if (!sb_vault_add_witness (daemon->store, params, &failure))
    {
      sb_call_return_error (call, failure);
      return;
    }

  sb_json_close (params, '}');
  sb_daemon_call_role (daemon, "check-key", sb_json_of_string (params), &listener, call);
}

static gboolean check_plugins (SbDaemon *daemon, guint first, SbCall *call, GError **error);

static void
report_plugin (SbCall *call, const SbPlugin *plugin, const GError *error)
{
  g_autofree char *part = g_strconcat ("plugin ", plugin->id, NULL);
  g_autofree char *problem = g_strdup (error != NULL ? error->message : "");
  g_autofree char *text = NULL;

  text = g_strdup_printf ("%s%s %s%s", problem, g_str_has_suffix (problem, ".") ? "" : ".",
                          plugin->is_bundled ? "Reinstall Sunaba."
                                             : "Install it again, or run: sunaba plugin remove ",
                          plugin->is_bundled ? "" : plugin->id);
  report (call, part, error != NULL ? "failed" : "ok", error != NULL ? text : "It loads.");
}

/* Whoever runs no such tools needs none. */
static void
report_missing_program (SbCall *call, const SbPlugin *plugin, const GError *error)
{
  g_autofree char *part = g_strconcat ("plugin ", plugin->id, NULL);

  report (call, part, g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND) ? "note" : "failed",
          error->message);
}

static void
on_plugin_probed (SbPlugin *plugin, const GError *failure, gpointer call)
{
  guint index = plugin->daemon->plugins->len;
  g_autoptr (GError) error = NULL;

  /* The sandbox has a finding of its own. */
  if (!g_error_matches (failure, SB_ERROR, SB_ERROR_SANDBOX_UNAVAILABLE))
    report_plugin (call, plugin, failure);

  g_ptr_array_find (plugin->daemon->plugins, plugin, &index);
  if (!check_plugins (plugin->daemon, index + 1, call, &error))
    sb_call_return_error (call, error);
}

/* Then goes on to the engine. */
static gboolean
check_plugins (SbDaemon *daemon, guint first, SbCall *call, GError **error)
{
  for (guint i = first; i < daemon->plugins->len; i++)
    {
      SbPlugin *plugin = daemon->plugins->pdata[i];
      g_autoptr (GError) problem = NULL;

      if (!plugin->is_capability || plugin->failure != NULL)
        {
          sb_service_load (plugin, NULL);
          report_plugin (call, plugin, plugin->failure);
        }
      else if (sb_host_probe (plugin, on_plugin_probed, call, &problem))
        return TRUE;
      else if (!g_error_matches (problem, SB_ERROR, SB_ERROR_SANDBOX_UNAVAILABLE))
        report_missing_program (call, plugin, problem);
    }

  return sb_errand_start (daemon, call, sb_json_of (PROBE), SB_JSON_NONE, on_probed, error);
}

typedef struct
{
  SbDaemon *daemon;
  SbCall *call;
} Check;

static void
on_started (SbJson results, const GError *failure, gpointer user_data)
{
  g_autofree Check *check = user_data;
  g_autoptr (GError) error = NULL;

  if (failure != NULL)
    report (check->call, "services", "failed", failure->message);
  if (!check_plugins (check->daemon, 0, check->call, &error))
    sb_call_return_error (check->call, error);
}

gboolean
sb_method_doctor_check (SbDaemon *daemon, SbCall *call, SbJson params, GError **error)
{
  check_configuration (daemon, call);
  check_disk (daemon, call);

  if (!sb_config_refresh (daemon->config, NULL))
    return check_plugins (daemon, 0, call, error);

  sb_broadcast (daemon, "start", sb_json_of ("{}"), on_started,
                g_memdup2 (&(Check){ daemon, call }, sizeof (Check)));
  return TRUE;
}
