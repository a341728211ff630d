/* SPDX-License-Identifier: MIT */

/* doctor.check: tries each part for real. Each finding is an event. */

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/capability/sandbox.h"
#include "daemon/loader/broadcast.h"
#include "daemon/loader/service.h"
#include "daemon/run/evaluation.h"
#include "daemon/trust/vault.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/quota.h"

/* Touches what is loaded lazily, too. */
#define PROBE                                                                                      \
  "\"export const metadata = { host: new URL('http://A.test').host };"                             \
  "export function main() {}\""

typedef struct
{
  SbRunner *runner;
  SbCall *call;
} Check;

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
check_configuration (SbRunner *runner, SbCall *call)
{
  g_autoptr (GError) error = NULL;

  sb_config_refresh (runner->config, &error);
  report_outcome (call, "configuration", error, "Every key is known, and every value valid.");
}

static void
check_disk (gpointer user_data)
{
  SbRunner *runner = ((Check *) user_data)->runner;
  SbCall *call = ((Check *) user_data)->call;
  g_autoptr (GError) error = NULL;
  SbTree *tree = sb_journal_open_tree (runner->tree, &error) ? runner->tree : NULL;
  g_autofree char *text = NULL;

  if (tree != NULL)
    {
      text = g_strdup_printf (
          "Files use %" G_GUINT64_FORMAT
          " of their %u MB, and the disk has room for %" G_GUINT64_FORMAT " MB.",
          sb_quota_count (tree) / SB_MIB, sb_config_get_uint (runner->config, "files.quota-mb"),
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
on_probed (SbCall *call, SbJson metadata, const GError *error, gpointer user_data)
{
  SbRunner *runner = user_data;
  static const sunaba_listener listener = { .done = on_key_checked };
  gboolean no_sandbox = g_error_matches (error, SB_ERROR, SB_ERROR_SANDBOX_UNAVAILABLE);
  gboolean is_right = sb_json_equals (sb_json_get (metadata, "host"), "a.test");
  g_autoptr (GError) failure = NULL;
  g_autofree char *text = g_strdup_printf ("A test script failed (%s). Reinstall Sunaba.",
                                           error != NULL ? error->message : "wrong answer");

  report_outcome (call, "sandbox", no_sandbox ? error : NULL, "bubblewrap and seccomp work.");
  if (!no_sandbox)
    report (call, "engine", is_right ? "ok" : "failed",
            is_right ? "SpiderMonkey runs a script." : text);

  if (!sb_vault_check_key (runner->trust->vault, &listener, call, &failure))
    sb_call_return_error (call, failure);
}

static gboolean check_plugins (SbRunner *runner, guint first, SbCall *call, GError **error);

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
on_plugin_probed (SbPlugin *plugin, const GError *failure, gpointer user_data)
{
  g_autofree Check *check = user_data;
  SbRunner *runner = check->runner;
  SbCall *call = check->call;
  guint index = runner->engine.plugins->all->len;
  g_autoptr (GError) error = NULL;

  /* The sandbox has a finding of its own. */
  if (!g_error_matches (failure, SB_ERROR, SB_ERROR_SANDBOX_UNAVAILABLE))
    report_plugin (call, plugin, failure);

  g_ptr_array_find (runner->engine.plugins->all, plugin, &index);
  if (!check_plugins (runner, index + 1, call, &error))
    sb_call_return_error (call, error);
}

/* Then goes on to the engine. */
static gboolean
check_plugins (SbRunner *runner, guint first, SbCall *call, GError **error)
{
  g_autofree Check *check = g_memdup2 (&(Check){ runner, call }, sizeof (Check));

  for (guint i = first; i < runner->engine.plugins->all->len; i++)
    {
      SbPlugin *plugin = runner->engine.plugins->all->pdata[i];
      g_autoptr (GError) problem = NULL;

      if (!plugin->is_capability || plugin->failure != NULL)
        {
          sb_service_load (plugin, NULL);
          report_plugin (call, plugin, plugin->failure);
        }
      else if (sb_sandbox_probe (plugin, on_plugin_probed, check, &problem))
        return g_steal_pointer (&check) != NULL;
      else if (!g_error_matches (problem, SB_ERROR, SB_ERROR_SANDBOX_UNAVAILABLE))
        report_missing_program (call, plugin, problem);
    }

  return sb_evaluate (&runner->engine, call, sb_json_of (PROBE), SB_JSON_NONE, on_probed, runner,
                      error);
}

static void
on_started (SbJson results, const GError *failure, gpointer user_data)
{
  g_autofree Check *check = user_data;
  g_autoptr (GError) error = NULL;

  if (failure != NULL)
    report (check->call, "services", "failed", failure->message);
  if (!check_plugins (check->runner, 0, check->call, &error))
    sb_call_return_error (check->call, error);
}

static void
start_services (gpointer user_data)
{
  Check *check = user_data;

  if (sb_config_refresh (check->runner->config, NULL))
    sb_broadcast (check->runner->engine.plugins, "start", sb_json_of ("{}"), on_started, check);
  else
    on_started (SB_JSON_NONE, NULL, check);
}

static gboolean
doctor_check (SbRunner *runner, SbCall *call, SbJson params, GError **error)
{
  check_configuration (runner, call);
  sb_fiber_queue (check_disk, start_services, g_memdup2 (&(Check){ runner, call }, sizeof (Check)));
  return TRUE;
}

const SbMethod sb_api_doctor[] = {
  { "doctor.check", SB_SLOW, G_CALLBACK (doctor_check) },
  { NULL },
};
