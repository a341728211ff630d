/* SPDX-License-Identifier: MIT */

#include "scheduler/readiness.h"

#include "base/json-writer.h"
#include "common/host.h"

typedef struct
{
  SbSchedule *schedule;
  SbReadinessFunc func;
  char *key_problem;
  char *current; /* the answer about the current version */
} Check;

static gint64
get_version (SbJson answer)
{
  return sb_json_to_int (sb_json_get (answer, "version"), 0);
}

static void
finish (Check *check, SbJson chosen, const sunaba_error *error)
{
  SbReadiness readiness = { error, check->key_problem, get_version (chosen),
                            .is_approved = sb_json_is_true (sb_json_get (chosen, "isApproved")) };

  sb_json_unpack (chosen, "permissions", &readiness.permissions, "hosts", &readiness.hosts,
                  "inputSchema", &readiness.input_schema, "missingSettings",
                  &readiness.missing_settings, "accountProblem", &readiness.account_problem, NULL);
  check->func (check->schedule, &readiness);
  sb_schedule_unref (check->schedule);
  g_free (check->key_problem);
  g_free (check->current);
  g_free (check);
}

static void on_version (const sunaba_message *result, const sunaba_error *error, void *user_data);

/* @version is 0 for the current one, the only one that "sunaba approve" should offer. A watch
 * that waits has asked already, and does not bring back what the user has denied or dismissed. */
static void
check_version (Check *check, gint64 version)
{
  static const sunaba_listener listener = { .done = on_version };
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "name", check->schedule->tool);
  sb_json_add_boolean (params, "asks", version == 0 && !check->schedule->has_asked);
  sb_json_add_string (params, "reads", check->schedule->folder);
  if (version != 0)
    sb_json_add_int (params, "version", version);
  check->schedule->call =
      sb_host_call (NULL, "unattended.check", sb_json_finish (params), &listener, check);
}

static void
on_version (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Check *check = user_data;
  SbJson answer = sb_message_json (result);

  if (check->current == NULL)
    check->current = sb_json_dup (answer);

  if (error != NULL || sb_json_is_true (sb_json_get (answer, "isApproved")))
    finish (check, answer, error);
  else if (get_version (answer) > 1)
    check_version (check, get_version (answer) - 1);
  else
    finish (check, sb_json_of (check->current), NULL);
}

static void
on_key (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  Check *check = user_data;
  SbJson finding = sb_message_json (result);

  if (sb_json_equals (sb_json_get (finding, "status"), "failed"))
    check->key_problem = sb_json_get_string (finding, "text");
  check_version (check, 0);
}

/* The keyring may take its time, so the version is chosen after it has answered. */
void
sb_readiness_check (SbSchedule *schedule, SbReadinessFunc func)
{
  static const sunaba_listener listener = { .done = on_key };
  g_autofree char *params = sb_json_object ("name", schedule->tool, NULL);
  Check *check = g_memdup2 (&(Check){ sb_schedule_ref (schedule), func }, sizeof (Check));

  if (schedule->is_late)
    schedule->call = sb_host_call (NULL, "vault.check-key", sb_json_of (params), &listener, check);
  else
    check_version (check, 0);
}
