/* SPDX-License-Identifier: MIT */

#include "daemon/run/session.h"

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/message.h"
#include "base/reason.h"
#include "base/worker-protocol.h"
#include "daemon/bus/peer.h"
#include "daemon/capability/spares.h"
#include "daemon/run/watchdog.h"
#include "sandbox/family.h"
#include <fcntl.h>

struct SbSession
{
  SbPlugins *plugins;
  SbPool *pool;
  SbWorker *worker;        /* NULL once it has ended */
  gboolean is_forked_late; /* the worker's parent had yet to fork it */
  SbPeer *peer;            /* NULL until the worker has a script */
  SbSessionPlugin *session_plugin;
  guint32 step_id;
  gboolean has_called_main;
  gboolean is_spoiled; /* a script failed halfway, and would go on in the next */
  gsize peak_bytes;

  /* The current script. */
  const SbScriptHandlers *handlers;
  gpointer user_data;
  void (*step_done) (SbJson value, gpointer user_data); /* NULL between steps */
  SbCaller *caller;
  GBytes *source; /* until it has loaded */
  gboolean reads_metadata;
  gboolean is_services;
  SbResolving resolving;
  char *lock;
  SbCall *preparing;
  int code_fd; /* its packages, until they are sent */
  SbLimits limits;
  SbWatchdog *watchdog;
  gint64 start_us;  /* moved on by each pause */
  gint64 paused_us; /* since when, or 0 */
};

static void
end_worker (SbSession *session, gboolean has_ended_well)
{
  g_clear_pointer (&session->preparing, sb_call_abandon);
  g_clear_pointer (&session->watchdog, sb_watchdog_free);
  g_clear_pointer (&session->peer, sb_peer_free);
  g_clear_pointer (&session->session_plugin, sb_session_plugin_free);
  if (session->worker != NULL)
    sb_pool_release (session->pool, g_steal_pointer (&session->worker), has_ended_well);
}

static void
on_fatal (const GError *error, gpointer user_data)
{
  SbSession *session = user_data;

  sb_session_get_peak_bytes (session);
  end_worker (session, FALSE);
  if (session->handlers != NULL)
    session->handlers->failed (error, session->user_data);
}

/* Takes @params, an object that is still open. */
static gboolean
send_step (SbSession *session, const char *method, GString *params, GError **error)
{
  g_autoptr (GString) body = params;
  g_autofd int code_fd = g_steal_fd (&session->code_fd);

  if (!sb_worker_limit_memory (session->worker, session->limits.memory_mb, error))
    return FALSE;

  sb_json_add_int (body, "memoryLimit", session->limits.memory_mb);
  sb_json_close (body, '}');
  sb_channel_send (
      sb_worker_get_channel (session->worker),
      &(SbFrame){ SB_FRAME_CALL, ++session->step_id, method, sb_json_of_string (body), code_fd });
  sb_watchdog_set_limits (session->watchdog, &session->limits);
  return TRUE;
}

static gboolean
send_source (SbSession *session, GError **error)
{
  guint cpu_window_s =
      sb_config_get_uint (session->plugins->env.config, "limits.cpu-window-seconds");
  GString *params = sb_json_new ('{');

  if (session->peer == NULL)
    session->peer =
        sb_peer_new (session->plugins->env.bus, sb_worker_get_channel (session->worker));

  session->start_us = g_get_monotonic_time ();
  session->watchdog = sb_watchdog_new (session->worker, cpu_window_s, on_fatal, session);
  sb_json_add (params, "source", sb_json_of_bytes (session->source));
  sb_json_add_boolean (params, "mayPrepare", session->resolving != SB_RESOLVE_NEVER);
  sb_json_add_boolean (params, "isServices", session->is_services);
  sb_json_add_boolean (params, "readsMetadata", session->reads_metadata);
  sb_json_add (params, "capabilities", sb_json_of (session->plugins->capabilities));
  return send_step (session, "load", params, error);
}

static void
on_ready (gpointer user_data)
{
  SbSession *session = user_data;
  g_autoptr (GError) error = NULL;

  if (session->source != NULL && session->preparing == NULL && !send_source (session, &error))
    on_fatal (error, session);
}

static void
on_preparing (const char *name, const sunaba_message *event, void *user_data)
{
  SbSession *session = user_data;

  if (session->handlers->event != NULL)
    session->handlers->event (name, sb_message_json (event), session->user_data);
}

static void
on_prepared (const sunaba_message *result, const sunaba_error *failure, void *user_data)
{
  SbSession *session = user_data;
  g_autoptr (GError) error = NULL;

  session->preparing = NULL;
  if (failure != NULL)
    {
      error = sb_error_from_failure (failure);
      session->step_done = NULL;
      session->handlers->failed (error, session->user_data);
      return;
    }

  if (session->lock == NULL)
    session->lock = sb_json_dup (sb_json_get (sb_message_json (result), "lock"));
  session->code_fd = result->fd >= 0 ? fcntl (result->fd, F_DUPFD_CLOEXEC, 3) : -1;
  if (session->step_id > 0)
    sb_worker_set_frozen (session->worker, FALSE);
  if (sb_worker_is_ready (session->worker))
    on_ready (session);
}

/* The plugin reads the source itself. A worker that earlier scripts have used could name anything,
 * and a package's name leaves the machine. */
static void
prepare (SbSession *session)
{
  static const sunaba_listener listener = { on_preparing, on_prepared };
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add (params, "lock", sb_json_of (session->lock));
  sb_json_add (params, "source",
               session->lock == NULL ? sb_json_of_bytes (session->source) : SB_JSON_NONE);
  sb_json_add_boolean (params, "anew", session->resolving == SB_RESOLVE_ANEW);
  session->resolving = SB_RESOLVE_NEVER;
  session->start_us = 0;
  g_clear_pointer (&session->watchdog, sb_watchdog_free);
  if (session->step_id > 0)
    sb_worker_set_frozen (session->worker, TRUE);
  session->preparing = sb_bus_call_role (session->plugins->env.bus, "prepare",
                                         sb_json_finish (params), &listener, session);
}

/* A worker cannot claim that a limit or a cancellation ended it. */
static SbError
code_from_worker (const char *name)
{
  SbError code = sb_error_from_code (name, SB_ERROR_TOOL_ERROR);

  switch (code)
    {
    case SB_ERROR_TIMEOUT:
    case SB_ERROR_MEMORY_LIMIT:
    case SB_ERROR_CPU_LIMIT:
    case SB_ERROR_CANCELLED:
    case SB_ERROR_INTERRUPTED:
    case SB_ERROR_SANDBOX_UNAVAILABLE:
      return SB_ERROR_TOOL_ERROR;
    default:
      return code;
    }
}

static void
on_answer (SbSession *session, const SbFrame *frame)
{
  void (*step_done) (SbJson value, gpointer user_data) = session->step_done;

  if (frame->type == SB_FRAME_EVENT)
    {
      if (g_str_equal (frame->name, "unfinished"))
        session->is_spoiled = TRUE;
      else if (session->handlers->event != NULL)
        session->handlers->event (frame->name, frame->body, session->user_data);
      return;
    }

  if (frame->type == SB_FRAME_ERROR && g_str_equal (frame->name, SB_WORKER_UNPREPARED) &&
      session->resolving != SB_RESOLVE_NEVER)
    {
      prepare (session);
      return;
    }

  session->step_done = NULL;
  session->resolving = SB_RESOLVE_NEVER;
  g_clear_pointer (&session->source, g_bytes_unref);
  if (frame->type == SB_FRAME_RESULT)
    step_done (frame->body, session->user_data);
  else
    {
      g_autofree char *message = sb_json_to_string (frame->body);
      g_autoptr (GError) error = g_error_new_literal (
          SB_ERROR, code_from_worker (frame->name), message != NULL ? message : "The tool failed.");

      sb_peer_explain (session->peer, &error);
      session->handlers->failed (error, session->user_data);
    }
}

static void
on_frame (const SbFrame *frame, gpointer user_data)
{
  SbSession *session = user_data;

  if (frame->type != SB_FRAME_CALL && frame->type != SB_FRAME_CANCEL)
    {
      if (session->step_done != NULL && session->preparing == NULL && frame->id == session->step_id)
        on_answer (session, frame);
    }
  else if (session->peer != NULL)
    sb_peer_handle (session->peer, frame, session->caller);
}

static void on_ended (const GError *reason, gpointer user_data);

static gboolean
take_worker (SbSession *session, GBytes *source, GError **error)
{
  static const SbWorkerHandlers handlers = { on_ready, on_frame, on_ended };

  if ((session->worker = sb_pool_take (session->pool, source, error)) == NULL)
    return FALSE;

  session->is_forked_late = sb_worker_get_channel (session->worker) == NULL;
  sb_worker_set_handlers (session->worker, &handlers, session);
  return TRUE;
}

/* A parent may end over what its last child did. That is not this script's failure. */
static void
on_ended (const GError *reason, gpointer user_data)
{
  SbSession *session = user_data;
  g_autoptr (GError) error = NULL;

  if (!session->is_forked_late || session->step_id > 0)
    {
      on_fatal (reason, session);
      return;
    }

  sb_pool_release (session->pool, session->worker, FALSE);
  if (!take_worker (session, NULL, &error))
    on_fatal (error, session);
  else if (sb_worker_is_ready (session->worker))
    on_ready (session);
}

SbSession *
sb_session_new (const SbEngine *engine, GBytes *only_source, GError **error)
{
  g_autofree SbSession *session = g_new0 (SbSession, 1);

  session->plugins = engine->plugins;
  session->pool = engine->pool;
  session->code_fd = -1;
  return take_worker (session, only_source, error) ? g_steal_pointer (&session) : NULL;
}

static void
forget_script (SbSession *session)
{
  g_clear_pointer (&session->watchdog, sb_watchdog_free);
  g_clear_pointer (&session->caller, sb_caller_unref);
  g_clear_pointer (&session->source, g_bytes_unref);
  g_clear_pointer (&session->preparing, sb_call_abandon);
  g_clear_pointer (&session->lock, g_free);
  sb_clear_fd (&session->code_fd);
  session->handlers = NULL;
  session->step_done = NULL;
  session->start_us = session->paused_us = 0;
}

void
sb_session_free (SbSession *session)
{
  gboolean has_ended_well =
      session->has_called_main && session->step_done == NULL && !session->is_spoiled;

  forget_script (session);
  end_worker (session, has_ended_well);
  g_free (session);
}

gboolean
sb_session_is_alive (SbSession *session)
{
  return session->worker != NULL && !session->is_spoiled;
}

gboolean
sb_session_load (SbSession *session, const SbScript *script, const SbScriptHandlers *handlers,
                 gpointer user_data, GError **error)
{
  session->handlers = handlers;
  session->user_data = user_data;
  session->step_done = handlers->loaded;
  session->caller = sb_caller_ref (script->caller);
  session->source = g_bytes_ref (script->source);
  session->reads_metadata = script->reads_metadata;
  session->limits = script->limits;
  session->is_services = script->is_services;
  session->lock = g_strdup (script->lock);
  sb_spares_expect (session->plugins, sb_json_of_bytes (script->source));

  /* Without the plugin, the worker says what cannot be imported. */
  session->resolving =
      sb_bus_has_role (session->plugins->env.bus, "prepare") ? script->resolving : SB_RESOLVE_NEVER;
  if (script->lock != NULL)
    {
      prepare (session);
      return TRUE;
    }

  if (session->step_id > 0)
    sb_worker_set_frozen (session->worker, FALSE);

  return !sb_worker_is_ready (session->worker) || send_source (session, error);
}

SbJson
sb_session_get_lock (SbSession *session)
{
  return sb_json_of (session->lock);
}

static gboolean
add_session_plugin (SbSession *session, SbPlugin *plugin, GString *params, GError **error)
{
  g_autofree char *source = NULL;

  if (session->session_plugin == NULL)
    session->session_plugin = sb_session_plugin_new (plugin, NULL, on_fatal, session, error);

  /* An earlier script may have ended before it got to the source, as for bad arguments. */
  if (session->session_plugin == NULL || (!sb_session_plugin_was_called (session->session_plugin) &&
                                          (source = sb_plugin_read_script (plugin, error)) == NULL))
    {
      session->is_spoiled = TRUE;
      return FALSE;
    }

  sb_session_plugin_serve (session->session_plugin, session->caller);
  sb_watchdog_set_session_plugin (session->watchdog, session->session_plugin);
  sb_json_open (params, "sessionPlugin", '{');
  sb_json_add_string (params, "id", plugin->id);
  sb_json_add_string (params, "source", source);
  sb_json_close (params, '}');
  return TRUE;
}

gboolean
sb_session_call_main (SbSession *session, const SbInput *input, const SbLimits *limits,
                      GError **error)
{
  g_autoptr (GString) params = sb_json_new ('{');

  if (input->session_plugin != NULL &&
      !add_session_plugin (session, input->session_plugin, params, error))
    return FALSE;

  session->step_done = session->handlers->returned;
  session->has_called_main = TRUE;
  session->limits = *limits;
  sb_json_add_string (params, "taskId", input->task_id);
  sb_json_add (params, "metadata", input->metadata);
  sb_json_add (params, "arguments", input->arguments);
  sb_json_add (params, "settings", input->settings);
  sb_json_add (params, "session", input->session);
  sb_json_add_boolean (params, "isSignedIn", input->is_signed_in);
  sb_json_add_boolean (params, "keepsSandbox", input->keeps_sandbox);
  return send_step (session, "main", g_steal_pointer (&params), error);
}

void
sb_session_set_paused (SbSession *session, gboolean paused)
{
  gint64 elapsed_us = sb_session_get_elapsed_us (session);

  session->paused_us = paused ? g_get_monotonic_time () : 0;
  session->start_us = g_get_monotonic_time () - elapsed_us;
  sb_worker_set_frozen (session->worker, paused);
  sb_watchdog_set_paused (session->watchdog, paused);
  if (session->session_plugin != NULL)
    sb_session_plugin_set_frozen (session->session_plugin, paused);
}

void
sb_session_rest (SbSession *session)
{
  forget_script (session);
  sb_worker_set_frozen (session->worker, TRUE);
  if (session->peer != NULL)
    sb_peer_fail_calls (session->peer, &(sunaba_error){ "cancelled", "The script has ended." });
  if (session->session_plugin != NULL)
    sb_session_plugin_rest (session->session_plugin);
}

gint64
sb_session_get_elapsed_us (SbSession *session)
{
  gint64 end_us = session->paused_us != 0 ? session->paused_us : g_get_monotonic_time ();

  return session->start_us != 0 ? end_us - session->start_us : 0;
}

gsize
sb_session_get_peak_bytes (SbSession *session)
{
  if (session->worker != NULL && sb_worker_is_ready (session->worker))
    {
      gsize now = sb_process_get_use (sb_worker_get_pid (session->worker)).peak_bytes;

      if (session->session_plugin != NULL)
        now += sb_session_plugin_get_peak_bytes (session->session_plugin);

      session->peak_bytes = MAX (session->peak_bytes, now);
    }

  return session->peak_bytes;
}

gboolean
sb_session_check_source (SbJson source, GError **error)
{
  g_autoptr (GString) text = NULL;

  /* Escapes only ever make it longer. */
  if (source.length <= SB_MAX_SOURCE_BYTES)
    return TRUE;

  text = g_string_new (NULL);
  sb_json_decode (source, text);
  return text->len <= SB_MAX_SOURCE_BYTES ||
         sb_fail (error, SB_ERROR_TOO_LARGE,
                  "A tool's source may be at most %zu MB. Pass data as arguments.",
                  SB_MAX_SOURCE_BYTES / SB_MIB);
}
