/* SPDX-License-Identifier: MIT */

#include "daemon/errand.h"

#include "base/error.h"
#include "daemon/session.h"

#define TIMEOUT_MS 10000

typedef struct
{
  SbDaemon *daemon;
  SbCall *call;
  GBytes *source;
  char *arguments;
  SbErrandFunc func;
  SbLimits limits;
  SbTicket ticket;
  SbSession *session;
} Errand;

static void
finish (Errand *errand, SbJson value, const GError *error)
{
  sb_call_on_cancel (errand->call, NULL, NULL);
  errand->func (errand->daemon, errand->call, value, error);

  g_clear_pointer (&errand->session, sb_session_free);
  sb_queue_leave (errand->daemon->queue, &errand->ticket);
  g_bytes_unref (errand->source);
  g_free (errand->arguments);
  g_free (errand);
}

static void
on_failed (const GError *error, gpointer user_data)
{
  finish (user_data, SB_JSON_NONE, error);
}

static void
on_returned (SbJson result, gpointer user_data)
{
  finish (user_data, result, NULL);
}

static void
on_loaded (SbJson metadata, gpointer user_data)
{
  Errand *errand = user_data;
  g_autoptr (GError) error = NULL;
  SbInput input = { .metadata = metadata, .arguments = sb_json_of (errand->arguments) };

  if (errand->arguments == NULL)
    finish (errand, metadata, NULL);
  else if (!sb_session_call_main (errand->session, &input, &errand->limits, &error))
    on_failed (error, errand);
}

static void
on_turn (gpointer user_data)
{
  static const SbScriptHandlers handlers = { NULL, on_loaded, on_returned, on_failed };
  Errand *errand = user_data;
  g_autoptr (SbCaller) caller = sb_caller_new (SB_CALLER_SESSION);
  g_autoptr (GError) error = NULL;
  SbScript script = { errand->source, TRUE, errand->limits, caller };

  errand->session = sb_session_new (errand->daemon, &error);
  if (errand->session == NULL ||
      !sb_session_load (errand->session, &script, &handlers, errand, &error))
    on_failed (error, errand);
}

static void
on_cancelled (void *user_data)
{
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "Nothing was changed.");

  on_failed (error, user_data);
}

gboolean
sb_errand_start (SbDaemon *daemon, SbCall *call, SbJson source, SbJson arguments, SbErrandFunc func,
                 GError **error)
{
  Errand *errand;

  if (!sb_session_check_source (source, error) ||
      !sb_queue_check_room (daemon->queue, source.length, error))
    return FALSE;

  errand = g_new (Errand, 1);
  *errand = (Errand){ daemon,
                      call,
                      g_bytes_new (source.text, source.length),
                      sb_json_dup (arguments),
                      func,
                      sb_limits_default () };
  errand->limits.timeout_ms = TIMEOUT_MS;
  errand->ticket = (SbTicket){ .start = on_turn,
                               .user_data = errand,
                               .memory_mb = errand->limits.memory_mb,
                               .argument_bytes = source.length };
  sb_call_on_cancel (call, on_cancelled, errand);
  sb_queue_enter (daemon->queue, &errand->ticket);
  return TRUE;
}
