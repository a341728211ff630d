/* SPDX-License-Identifier: MIT */

#include "mcp-client/survey.h"

#include "base/account-name.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "mcp-client/server.h"

/* An assistant waits for the list of tools, so a slow or broken server must not hold it up. */
#define PATIENCE_MS 5000
#define RETRY_US G_TIME_SPAN_MINUTE

typedef struct
{
  sunaba_call *call;
  gboolean describes;
  SbWaiter waiter;
} Check;

static void
on_checked (SbServer *server, const GError *error, gpointer user_data)
{
  g_autofree Check *check = user_data;
  g_autoptr (GString) out = sb_json_new ('{');

  if (error == NULL && check->describes)
    {
      sb_json_add_string (out, "protocolVersion",
                          sb_revision_name (sb_rpc_get_revision (server->connection->rpc)));
      sb_json_add (out, "tools", sb_json_of_string (server->listing->tools));
    }

  if (error == NULL)
    sb_host_complete (check->call, sb_json_finish (out));
  else
    sb_host_fail (check->call, error);
}

static void
on_check_cancelled (void *user_data)
{
  g_autofree Check *check = user_data;

  sb_waiter_leave (&check->waiter);
  sb_host->fail (check->call, &(sunaba_error){ "cancelled", "The call was cancelled." });
}

void
sb_survey_one (sunaba_call *call, const char *name, gboolean describes)
{
  Check *check = g_new (Check, 1);

  *check = (Check){ call, describes, { on_checked, check } };
  sb_host->on_cancel (call, on_check_cancelled, check);
  sb_server_prepare (sb_server_get (name), &check->waiter);
}

/* It ends within the patience, so it need not heed cancellation. */
typedef struct
{
  sunaba_call *call;
  GString *problems;
  guint n_open;
} Survey;

typedef struct
{
  Survey *survey;
  SbWaiter waiter;
  guint timer;
} Wait;

static void
add_problem (Survey *survey, const char *server, const char *message)
{
  g_autofree char *problem = sb_json_object ("server", server, "message", message, NULL);

  sb_json_add (survey->problems, NULL, sb_json_of (problem));
}

static void
release (Survey *survey)
{
  g_autoptr (GString) out = NULL;

  if (--survey->n_open > 0)
    return;

  out = sb_json_new ('{');
  sb_json_add (out, "problems", sb_json_finish (survey->problems));
  sb_host_complete (survey->call, sb_json_finish (out));
  g_string_free (survey->problems, TRUE);
  g_free (survey);
}

static void
on_prepared (SbServer *server, const GError *error, gpointer user_data)
{
  g_autofree Wait *wait = user_data;

  sb_clear_source (&wait->timer);
  if (error != NULL)
    add_problem (wait->survey, server->name, error->message);
  release (wait->survey);
}

static void
on_late (gpointer user_data)
{
  Wait *wait = user_data;
  SbServer *server = wait->waiter.server;
  g_autoptr (GError) error =
      sb_error_new_for (SB_REASON ("server-timeout", server->name), SB_ERROR_TIMEOUT,
                        "The server %s is still starting. Ask again in a moment.", server->name);

  wait->timer = 0;
  sb_waiter_leave (&wait->waiter);
  on_prepared (server, error, wait);
}

static void
visit (Survey *survey, SbServer *server)
{
  gint64 now_us = g_get_monotonic_time ();
  Wait *wait;

  if (!server->is_busy && server->failure != NULL && now_us - server->ended_us < RETRY_US)
    {
      add_problem (survey, server->name, server->failure->message);
      return;
    }

  wait = g_new (Wait, 1);
  *wait = (Wait){ survey, { on_prepared, wait } };
  survey->n_open++;
  sb_server_prepare (server, &wait->waiter);
  wait->timer = g_timeout_add_once (MAX (PATIENCE_MS - (now_us - server->started_us) / 1000, 0),
                                    on_late, wait);
}

static void
on_accounts (const sunaba_message *result, const sunaba_error *failure, void *call)
{
  Survey *survey;
  SbJson account;

  if (failure != NULL)
    {
      sb_host->fail (call, failure);
      return;
    }

  survey = g_memdup2 (&(Survey){ call, sb_json_new ('['), 1 }, sizeof (Survey));
  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_message_json (result), "accounts"));
       sb_json_next (&iter, NULL, &account);)
    {
      g_autofree char *name = sb_json_get_string (account, "name");

      if (sb_json_get (account, "toolCount").text == NULL)
        visit (survey, sb_server_get (sb_account_get_plain_name (name)));
    }

  release (survey);
}

void
sb_survey_unlisted (sunaba_call *call)
{
  static const sunaba_listener listener = { .done = on_accounts };

  sb_host_call (NULL, "vault.list-accounts", sb_json_of ("{\"ofServers\":true}"), &listener, call);
}
