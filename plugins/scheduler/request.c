/* SPDX-License-Identifier: MIT */

#include "scheduler/request.h"

#include <sys/stat.h>

#include "base/bounds.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/reason.h"
#include "common/host.h"
#include "scheduler/alarm.h"
#include "scheduler/batch.h"

#define MAX_ARGUMENT_BYTES SB_MIB

static gboolean
has (SbJson object, const char *key)
{
  return sb_json_get (object, key).text != NULL;
}

static gboolean
check_watch (SbJson params, const char *folder, GError **error)
{
  if (has (params, "timezone") || has (params, "catchUp"))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A watch has no time zone, and always catches up. Leave those out.");
  if (has (sb_json_get (params, "arguments"), "files"))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A watch gives the tool \"files\" itself. Leave that out of the arguments.");
  if (sb_path_is_within (folder, "/Temp"))
    return sb_fail_for (error, SB_REASON ("watch-folder", folder), SB_ERROR_INVALID_ARGUMENTS,
                        "/Temp cannot be watched: changes there are not recorded, so a tool's own "
                        "writes would fire it. Use /Downloads, /Documents or a shared folder.");
  if (g_str_equal (folder, "/") || g_str_equal (folder, "/Shared"))
    return sb_fail_for (error, SB_REASON ("watch-folder", folder), SB_ERROR_INVALID_ARGUMENTS,
                        "%s cannot be watched as a whole. Choose a folder in it.", folder);

  return TRUE;
}

static SbSchedule *
read_watch (const char *id, const char *tool, SbJson params, GError **error)
{
  g_autofree char *path = sb_json_get_string (sb_json_get (params, "watch"), "path");
  g_autofree char *glob = sb_json_get_string (sb_json_get (params, "watch"), "pattern");
  g_autofree char *folder = sb_path_normalize (path, error);

  return folder != NULL && check_watch (params, folder, error)
             ? sb_schedule_new_watch (id, tool, folder, glob)
             : NULL;
}

static SbSchedule *
read_cron (const char *id, const char *tool, SbJson params)
{
  g_autofree char *cron = sb_json_get_string (params, "cron");
  g_autofree char *zone = sb_json_get_string (params, "timezone");
  SbSchedule *schedule = sb_schedule_new (id, tool, cron, zone, sb_now ());

  schedule->catches_up =
      !has (params, "catchUp") || sb_json_is_true (sb_json_get (params, "catchUp"));
  return schedule;
}

SbSchedule *
sb_request_read (SbJson params, GError **error)
{
  g_autofree char *id = g_strdup_printf ("%04x%08x", g_random_int () >> 16, g_random_int ());
  g_autofree char *tool = sb_json_get_string (params, "name");
  g_autoptr (SbSchedule) schedule = NULL;

  if (has (params, "cron") == has (params, "watch"))
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
             "Give either cron, to run at set times, or watch, to run as files arrive.");
  else if (sb_json_get (params, "arguments").length > MAX_ARGUMENT_BYTES)
    sb_fail (error, SB_ERROR_TOO_LARGE,
             "A schedule's arguments may be at most 1 MB. Put the data in a file.");
  else
    schedule =
        has (params, "cron") ? read_cron (id, tool, params) : read_watch (id, tool, params, error);

  if (schedule == NULL || !sb_propagate (g_steal_pointer (&schedule->problem), error))
    return NULL;

  return g_steal_pointer (&schedule);
}

typedef struct
{
  sunaba_call *call;
  char *params;
  void (*func) (sunaba_call *call, SbJson params);
  SbSchedule *trial;
} Check;

static void
check_free (Check *check)
{
  sb_schedule_unref (check->trial);
  g_free (check->params);
  g_free (check);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Check, check_free)

/* Takes @message. */
static void
refuse (Check *check, SbReason reason, const char *code, char *message)
{
  g_autoptr (GError) error = sb_error_new_from_code (code, message);

  sb_explain (&error, reason);
  sb_host_fail (check->call, error);
  g_free (message);
}

static void
on_arguments_checked (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  g_autoptr (Check) check = user_data;

  if (error == NULL)
    check->func (check->call, sb_json_of (check->params));
  else if (check->trial->folder != NULL && g_str_equal (error->code, "invalid_arguments"))
    refuse (check, SB_REASON ("watch-input"), error->code,
            g_strdup_printf ("A watch adds \"files\", a list of paths such as [\"%s%s\"], to the "
                             "arguments. %s",
                             check->trial->folder, sb_pattern_get_example (check->trial->pattern),
                             error->message));
  else
    sb_host->fail (check->call, error);
}

/* Takes @check. */
static void
check_arguments (Check *check, SbJson arguments)
{
  static const sunaba_listener listener = { .done = on_arguments_checked };
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "name", check->trial->tool);
  sb_json_add (params, "arguments", arguments);
  sb_host_call (check->call, "unattended.check-arguments", sb_json_finish (params), &listener,
                check);
}

static void
on_tool_checked (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  g_autoptr (Check) check = user_data;
  g_autoptr (SbBatch) example = sb_batch_new_example (check->trial);
  g_autofree char *arguments =
      sb_batch_add_to (example, sb_json_get (sb_json_of (check->params), "arguments"));
  SbJson permissions = sb_json_get (sb_message_json (result), "permissions");

  if (error != NULL)
    sb_host->fail (check->call, error);
  else if (!sb_json_is_true (sb_json_get (permissions, "fsEnabled")))
    refuse (check, SB_REASON ("watch-needs-files"), "permission_denied",
            g_strdup (SB_WATCH_NEEDS_FILES));
  else
    check_arguments (g_steal_pointer (&check), sb_json_of (arguments));
}

static void
on_folder_checked (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  static const sunaba_listener listener = { .done = on_tool_checked };
  g_autoptr (Check) check = user_data;
  g_autofree char *params = sb_json_object ("name", check->trial->tool, NULL);
  g_autofree char *shown = sb_excerpt (check->trial->folder);

  if (error != NULL && g_str_equal (error->code, "ENOENT"))
    refuse (check, SB_REASON ("watch-folder-missing", shown), "not_found",
            g_strdup_printf ("There is no folder %s. %s", shown,
                             *error->message != '\0' ? error->message : "Make it first."));
  else if (error != NULL)
    refuse (check, SB_REASON ("watch-folder", shown), error->code,
            g_strdup_printf ("Cannot watch %s. %s", shown, error->message));
  else if (!S_ISDIR (sb_json_to_int (sb_json_get (sb_message_json (result), "mode"), 0)))
    refuse (check, SB_REASON ("not-a-folder", shown), "invalid_arguments",
            g_strdup_printf ("%s is not a folder. To watch one file, give its folder as the path "
                             "and its name as the pattern.",
                             shown));
  else
    sb_host_call (NULL, "unattended.check", sb_json_of (params), &listener,
                  g_steal_pointer (&check));
}

void
sb_request_check (sunaba_call *call, SbJson params, void (*func) (sunaba_call *call, SbJson params))
{
  static const sunaba_listener listener = { .done = on_folder_checked };
  g_autoptr (GError) error = NULL;
  SbSchedule *trial = sb_request_read (params, &error);
  g_autofree char *path = NULL;
  Check *check;

  if (trial == NULL)
    {
      sb_host_fail (call, error);
      return;
    }

  check = g_memdup2 (&(Check){ call, sb_json_dup (params), func, trial }, sizeof (Check));
  path = sb_json_object ("path", trial->folder, NULL);
  if (trial->folder != NULL)
    sb_host_call (NULL, "files.stat", sb_json_of (path), &listener, check);
  else
    check_arguments (check, sb_json_get (params, "arguments"));
}
