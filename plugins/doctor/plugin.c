/* SPDX-License-Identifier: MIT */

/* doctor.check: tries each part for real, one after the other. Each finding is an event. */

#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "base/words/schedule.h"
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
  gboolean is_misconfigured;
  guint n_failed; /* in the list that is gone through */
  char *list;     /* an answer, which the next three point into */
  SbJsonIter rest;
  SbJson name;
  SbJson item;
};

static void
finish (Check *check, const sunaba_error *error)
{
  if (error != NULL)
    sb_host->fail (check->call, error);
  else
    sb_host_complete (check->call, sb_json_of ("{}"));
  g_free (check->list);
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
report_for (Check *check, SbJson reason, const char *part, const char *status, const char *text)
{
  g_autoptr (GString) event = sb_json_new ('{');

  sb_json_add_string (event, "part", part);
  sb_json_add_string (event, "status", status);
  sb_json_add_string (event, "text", text);
  sb_json_add (event, "reason", reason);
  check->n_failed += g_str_equal (status, "failed");
  sb_host_emit (check->call, "finding", sb_json_finish (event), -1);
}

static void
report (Check *check, const char *part, const char *status, const char *text)
{
  report_for (check, SB_JSON_NONE, part, status, text);
}

/* A mistake in the configuration has had a finding of its own, and is no other part's fault. */
static gboolean
is_known_mistake (Check *check, const sunaba_error *error)
{
  return check->is_misconfigured && has_code (error, "invalid_config");
}

static void
report_outcome (Check *check, const char *part, const sunaba_error *error, const char *if_fine)
{
  if (!is_known_mistake (check, error))
    report_for (check, sb_reason_of (error), part, error != NULL ? "failed" : "ok",
                error != NULL ? error->message : if_fine);
}

/* Starts to go through the array or the object that @result has as @key. */
static void
begin_list (Check *check, SbJson result, const char *key)
{
  g_free (check->list);
  check->list = sb_json_dup (sb_json_get (result, key));
  check->rest = sb_json_iter (sb_json_of (check->list));
  check->n_failed = 0;
}

/* An empty list is not worth a finding. */
static void
end_list (Check *check, const char *part, const char *if_fine)
{
  if (check->n_failed == 0 && sb_json_count (sb_json_of (check->list)) > 0)
    report (check, part, "ok", if_fine);
}

/* The same for the answer of a plugin, which need not be installed. */
static void
begin_plugins_list (Check *check, SbJson result, const char *key, const sunaba_error *error)
{
  begin_list (check, result, key);
  if (error != NULL && !has_code (error, "not_found"))
    report_outcome (check, key, error, NULL);
}

static void
on_schedules (Check *check, SbJson result, const sunaba_error *error)
{
  begin_plugins_list (check, result, "schedules", error);
  while (sb_json_next (&check->rest, NULL, &check->item))
    {
      g_autofree char *problem = sb_schedule_describe_problem (check->item);
      g_autofree char *command = sb_schedule_advise (check->item);
      g_autofree char *name = sb_json_get_string (check->item, "name");
      g_autofree char *part = g_strconcat ("schedule ", name, NULL);
      g_autofree char *text = g_strconcat (problem, " See to it with: ", command, NULL);

      if (problem != NULL)
        report (check, part, "failed", text);
    }

  end_list (check, "schedules", "None is failing or held back.");
  finish (check, NULL);
}

/* @kind is "account" or "server". */
static void
report_logins (Check *check, const char *kind, SbJson result, const sunaba_error *error)
{
  g_autofree char *plural = g_strconcat (kind, "s", NULL);

  begin_plugins_list (check, result, plural, error);
  while (sb_json_next (&check->rest, NULL, &check->item))
    {
      g_autofree char *name = sb_json_get_string (check->item, "name");
      g_autofree char *part = g_strjoin (" ", kind, name, NULL);
      g_autofree char *text = g_strdup_printf (
          "Its login has lapsed. Sign in again with: sunaba %s renew %s", kind, name);

      if (sb_json_is_true (sb_json_get (check->item, "isLapsed")))
        report (check, part, "failed", text);
    }

  end_list (check, plural, "No login has lapsed.");
}

static void
on_servers (Check *check, SbJson result, const sunaba_error *error)
{
  report_logins (check, "server", result, error);
  ask (check, "scheduler.list", NULL, NULL, on_schedules);
}

static void
on_accounts (Check *check, SbJson result, const sunaba_error *error)
{
  report_logins (check, "account", result, error);
  ask (check, "mcp-client.list", NULL, NULL, on_servers);
}

static void check_next_share (Check *check);

static void
on_share (Check *check, SbJson result, const sunaba_error *error)
{
  g_autofree char *name = sb_json_to_string (check->name);
  g_autofree char *folder = sb_json_to_string (check->item);
  g_autofree char *part = g_strconcat ("folder ", name, NULL);
  g_autofree char *text = g_strdup_printf (
      "The shared folder %s cannot be reached. Put it back or plug its drive in, or run: "
      "sunaba files unshare %s",
      folder, name);

  if (error != NULL)
    report (check, part, "failed", text);
  check_next_share (check);
}

static void
check_next_share (Check *check)
{
  g_autofree char *name = NULL;
  g_autofree char *path = NULL;

  if (!sb_json_next (&check->rest, &check->name, &check->item))
    {
      end_list (check, "folders", "Each shared folder is there.");
      ask (check, "accounts.list", NULL, NULL, on_accounts);
      return;
    }

  name = sb_json_to_string (check->name);
  path = g_strconcat ("/Shared/", name, NULL);
  ask (check, "files.stat", "path", path, on_share);
}

/* If this has failed, so has the check of the disk. */
static void
on_shares (Check *check, SbJson result, const sunaba_error *error)
{
  begin_list (check, result, "shares");
  check_next_share (check);
}

static void
on_key (Check *check, SbJson result, const sunaba_error *error)
{
  g_autofree char *status = sb_json_get_string (result, "status");
  g_autofree char *text = sb_json_get_string (result, "text");

  report_for (check, sb_json_get (result, "reason"), "keyring", error != NULL ? "failed" : status,
              error != NULL ? error->message : text);
  ask (check, "files.usage", NULL, NULL, on_shares);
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
  g_autofree char *id = sb_json_get_string (check->item, "id");
  g_autofree char *part = g_strconcat ("plugin ", id, NULL);
  g_autofree char *problem = sb_json_get_string (result, "problem");
  g_autofree char *advice = problem != NULL ? advise (check->item, id, problem) : NULL;

  if (error != NULL)
    report_for (check, sb_reason_of (error), part,
                has_code (error, "not_found") ? "note" : "failed", error->message);
  else
    report (check, part, advice != NULL ? "failed" : "ok", advice != NULL ? advice : "It loads.");
}

static void check_next_plugin (Check *check);

static void
on_plugin (Check *check, SbJson result, const sunaba_error *error)
{
  /* The sandbox has a finding of its own. */
  if (!has_code (error, "sandbox_unavailable") && !is_known_mistake (check, error))
    report_plugin (check, result, error);
  check_next_plugin (check);
}

static void
check_next_plugin (Check *check)
{
  while (sb_json_next (&check->rest, NULL, &check->item))
    {
      g_autofree char *id = sb_json_get_string (check->item, "id");

      if (sb_json_get (check->item, "problem").text == NULL)
        {
          ask (check, "plugins.probe", "id", id, on_plugin);
          return;
        }

      report_plugin (check, check->item, NULL);
    }

  ask (check, "tools.inspect", "content", PROBE, on_engine);
}

static void
on_plugins (Check *check, SbJson result, const sunaba_error *error)
{
  begin_list (check, result, "plugins");
  check_next_plugin (check);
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
  ask (check, "plugins.list", NULL, NULL, on_plugins);
}

/* A service that cannot start, as on a port that is taken, may blame the configuration. */
static void
on_services (Check *check, SbJson result, const sunaba_error *error)
{
  if (error != NULL)
    report_outcome (check, has_code (error, "invalid_config") ? "configuration" : "services", error,
                    NULL);

  check->is_misconfigured |= has_code (error, "invalid_config");
  if (!check->is_misconfigured)
    report (check, "configuration", "ok", "Every key is known, and every value valid.");
  ask (check, "files.check-room", NULL, NULL, on_disk);
}

static void
check_next_value (Check *check, SbJson result, const sunaba_error *error)
{
  g_autofree char *key = NULL;

  check->is_misconfigured |= error != NULL;
  if (error != NULL)
    report_for (check, sb_reason_of (error), "configuration", "failed", error->message);

  if (sb_json_next (&check->rest, NULL, &check->item))
    key = sb_json_get_string (check->item, "key");
  if (key != NULL)
    ask (check, "config.check", "key", key, check_next_value);
  else
    ask (check, "plugins.start", NULL, NULL, on_services);
}

/* Nothing runs under a file that cannot be read, so no other part can be tried. */
static void
on_configuration (Check *check, SbJson result, const sunaba_error *error)
{
  if (error != NULL)
    {
      report_for (check, sb_reason_of (error), "configuration", "failed", error->message);
      finish (check, NULL);
      return;
    }

  begin_list (check, result, "keys");
  check_next_value (check, SB_JSON_NONE, NULL);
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
