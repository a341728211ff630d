/* SPDX-License-Identifier: MIT */

/* doctor.check: tries each part for real, one after the other. Each finding is an event. */

#include "base/bounds.h"
#include "base/json-writer.h"
#include "common/host.h"

/* Touches what is loaded lazily, too. */
#define PROBE                                                                                      \
  "export const metadata = { host: new URL('http://A.test').host }; export function main() {}"

typedef struct Check Check;

/* Reports on one answer, and goes on to the next step. */
typedef void Step (Check *check, SbJson result, const sunaba_error *error);

struct Check
{
  sunaba_call *call;
  Step *step;
  gboolean is_configured;
  char *plugins; /* the answer of plugins.list, which the next two point into */
  SbJsonIter rest;
  SbJson plugin;
};

static void
finish (Check *check, const sunaba_error *error)
{
  if (error != NULL)
    sb_host->fail (check->call, error);
  else
    sb_host_complete (check->call, sb_json_of ("{}"));
  g_free (check->plugins);
  g_free (check);
}

static gboolean
has_code (const sunaba_error *error, const char *code)
{
  return error != NULL && g_str_equal (error->code, code);
}

static void
on_answer (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Check *check = user_data;

  if (has_code (error, "cancelled"))
    finish (check, error);
  else
    check->step (check, sb_message_json (result), error);
}

/* Calls @method in the user's name, with at most one parameter. */
static void
ask (Check *check, const char *method, const char *key, const char *value, Step *step)
{
  static const sunaba_listener listener = { .done = on_answer };
  g_autofree char *params = sb_json_object (key, value, NULL);

  check->step = step;
  sb_host_call (check->call, method, sb_json_of (params), &listener, check);
}

static void
report (Check *check, const char *part, const char *status, const char *text)
{
  g_autofree char *event = sb_json_object ("part", part, "status", status, "text", text, NULL);

  sb_host_emit (check->call, "finding", sb_json_of (event), -1);
}

static void
report_outcome (Check *check, const char *part, const sunaba_error *error, const char *if_fine)
{
  report (check, part, error != NULL ? "failed" : "ok", error != NULL ? error->message : if_fine);
}

static void
on_key (Check *check, SbJson result, const sunaba_error *error)
{
  g_autofree char *status = sb_json_get_string (result, "status");
  g_autofree char *text = sb_json_get_string (result, "text");

  report (check, "keyring", error != NULL ? "failed" : status,
          error != NULL ? error->message : text);
  finish (check, NULL);
}

static void
on_engine (Check *check, SbJson result, const sunaba_error *error)
{
  gboolean no_sandbox = has_code (error, "sandbox_unavailable");
  gboolean is_right =
      sb_json_equals (sb_json_get (sb_json_get (result, "metadata"), "host"), "a.test");
  g_autofree char *text = g_strdup_printf ("A test script failed (%s). Reinstall Sunaba.",
                                           error != NULL ? error->message : "wrong answer");

  report_outcome (check, "sandbox", no_sandbox ? error : NULL, "bubblewrap and seccomp work.");
  if (!no_sandbox)
    report (check, "engine", is_right ? "ok" : "failed",
            is_right ? "SpiderMonkey runs a script." : text);

  ask (check, "vault.check-key", NULL, NULL, on_key);
}

static char *
advise (SbJson plugin, const char *id, const char *problem)
{
  gboolean is_bundled = sb_json_is_true (sb_json_get (plugin, "bundled"));

  return g_strdup_printf ("%s%s %s%s", problem, g_str_has_suffix (problem, ".") ? "" : ".",
                          is_bundled ? "Reinstall Sunaba."
                                     : "Install it again, or run: sunaba plugin remove ",
                          is_bundled ? "" : id);
}

/* A missing program is only a note, since whoever runs no such tools needs none. */
static void
report_plugin (Check *check, SbJson result, const sunaba_error *error)
{
  g_autofree char *id = sb_json_get_string (check->plugin, "id");
  g_autofree char *part = g_strconcat ("plugin ", id, NULL);
  g_autofree char *problem = sb_json_get_string (result, "problem");
  g_autofree char *advice = problem != NULL ? advise (check->plugin, id, problem) : NULL;

  if (error != NULL)
    report (check, part, has_code (error, "not_found") ? "note" : "failed", error->message);
  else
    report (check, part, advice != NULL ? "failed" : "ok", advice != NULL ? advice : "It loads.");
}

static void check_next_plugin (Check *check);

static void
on_plugin (Check *check, SbJson result, const sunaba_error *error)
{
  /* The sandbox has a finding of its own. */
  if (!has_code (error, "sandbox_unavailable"))
    report_plugin (check, result, error);
  check_next_plugin (check);
}

static void
check_next_plugin (Check *check)
{
  while (sb_json_next (&check->rest, NULL, &check->plugin))
    {
      g_autofree char *id = sb_json_get_string (check->plugin, "id");

      if (sb_json_get (check->plugin, "problem").text == NULL)
        {
          ask (check, "plugins.probe", "id", id, on_plugin);
          return;
        }

      report_plugin (check, check->plugin, NULL);
    }

  ask (check, "tools.inspect", "content", PROBE, on_engine);
}

static void
on_plugins (Check *check, SbJson result, const sunaba_error *error)
{
  check->plugins = sb_json_dup (result);
  check->rest = sb_json_iter (sb_json_get (sb_json_of (check->plugins), "plugins"));
  check_next_plugin (check);
}

static void
on_services (Check *check, SbJson result, const sunaba_error *error)
{
  if (error != NULL)
    report (check, "services", "failed", error->message);
  ask (check, "plugins.list", NULL, NULL, on_plugins);
}

static gint64
get_mb (SbJson object, const char *key)
{
  return sb_json_to_int (sb_json_get (object, key), 0) / (gint64) SB_MIB;
}

static void
on_disk (Check *check, SbJson result, const sunaba_error *error)
{
  g_autofree char *text =
      g_strdup_printf ("Files use %" G_GINT64_FORMAT
                       " of their %s MB, and the disk has room for %" G_GINT64_FORMAT " MB.",
                       get_mb (result, "usedBytes"), sb_host_config ("files.quota-mb"),
                       get_mb (result, "diskRoomBytes"));

  report_outcome (check, "disk", error, text);
  if (check->is_configured)
    ask (check, "plugins.start", NULL, NULL, on_services);
  else
    on_services (check, SB_JSON_NONE, NULL);
}

static void
on_configuration (Check *check, SbJson result, const sunaba_error *error)
{
  check->is_configured = error == NULL;
  report_outcome (check, "configuration", error, "Every key is known, and every value valid.");
  ask (check, "files.check-room", NULL, NULL, on_disk);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  Check *check = g_new0 (Check, 1);

  check->call = call;
  ask (check, "config.list", NULL, NULL, on_configuration);
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .init = sb_plugin_init,
  .invoke = invoke,
};
