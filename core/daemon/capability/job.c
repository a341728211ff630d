/* SPDX-License-Identifier: MIT */

#include "daemon/capability/job.h"

#include <fcntl.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/capability/crew.h"
#include "daemon/capability/options.h"
#include "daemon/peer.h"
#include "daemon/run.h"

struct SbJob
{
  SbCall *call;
  SbPlugin *plugin;
  SbCrew *crew;
  SbInputs *inputs;
  SbOutputs *outputs;
  char *options;
  gboolean gets_cache;

  /* While the plugin works. */
  SbHost *host;
  SbPeer *peer;
  guint32 id;

  /* Once it has succeeded. */
  char *data;
  guint commit_source;
};

static void
job_free (SbJob *job)
{
  g_clear_pointer (&job->peer, sb_peer_free);
  sb_crew_remove (job->crew, job);
  sb_clear_source (&job->commit_source);
  sb_outputs_free (job->outputs);
  sb_inputs_free (job->inputs);
  g_free (job->options);
  g_free (job->data);
  g_free (job);
}

void
sb_job_fail (SbJob *job, const GError *error)
{
  sb_call_return_error (job->call, error);
  job_free (job);
}

static void
on_cancelled (void *user_data)
{
  SbJob *job = user_data;
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The call was cancelled.");

  /* Once the outputs have begun to take their places, it is too late. */
  if (job->data == NULL)
    sb_job_fail (job, error);
}

void
sb_job_abandon (SbJob *job)
{
  g_autofree char *line =
      g_strdup_printf ("%s had not answered when the run ended.", sb_call_get_method (job->call));
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The script has ended.");

  sb_receipt_record (sb_call_get_caller (job->call)->receipt, "failedCalls", line);
  sb_job_fail (job, error);
}

static gboolean
has_flag (SbCall *call, const char *name)
{
  return sb_json_is_true (sb_json_get (sb_call_get_description (call), name));
}

/* A key or a password is used, and does not end up in an output. */
static void
note_options (SbAccess *access, SbJson options)
{
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (options); sb_json_next (&iter, &key, &value);)
    if (!sb_json_equals (key, "apiKey") && !sb_json_equals (key, "password"))
      sb_access_note_passing (access, value.text, value.length);
}

void
sb_job_start (SbCall *call, SbJson options, gpointer user_data)
{
  SbPlugin *plugin = user_data;
  SbCaller *caller = sb_call_get_caller (call);
  g_autoptr (GError) error = NULL;
  SbAccess *access = sb_daemon_get_access (plugin->daemon, caller, &error);
  SbTree *tree = plugin->daemon->tree;
  SbParcels *parcels;
  SbJob *job;

  if (access == NULL)
    {
      sb_call_return_error (call, error);
      return;
    }

  parcels = sb_crew_get_parcels (sb_caller_get_crew (caller));
  job = g_new (SbJob, 1);
  *job = (SbJob){ call, plugin, caller->crew, sb_inputs_new (tree, caller->grant, parcels),
                  sb_outputs_new (tree, caller->grant->writes_files ? access : NULL, parcels) };
  job->options =
      sb_options_prepare (sb_call_get_schema (call), options, job->inputs, job->outputs, &error);
  if (job->options == NULL)
    {
      sb_job_fail (job, error);
      return;
    }

  note_options (access, options);
  job->gets_cache = has_flag (call, "cache") && sb_run_may_read_all (caller->run);
  sb_receipt_record (caller->receipt, "plugins", plugin->id);
  sb_call_on_cancel (call, on_cancelled, job);
  sb_crew_add (job->crew, job);
}

SbPlugin *
sb_job_get_plugin (SbJob *job)
{
  return job->plugin;
}

gboolean
sb_job_gets_cache (SbJob *job)
{
  return job->gets_cache;
}

/* A plugin that waits for the user or for a server does not hang. */
static void
on_answered (const sunaba_error *error, gpointer user_data)
{
  SbJob *job = user_data;

  sb_host_set_busy (job->host, sb_peer_count_calls (job->peer) == 0);
  if (error != NULL && g_str_equal (error->code, "approval_required"))
    {
      g_autoptr (GError) refusal = sb_error_new_from_code (error->code, error->message);

      sb_job_fail (job, refusal);
    }
}

void
sb_job_invoke (SbJob *job, SbHost *host)
{
  static guint32 last_id;
  g_autoptr (GString) params =
      sb_host_describe_call (job->call, sb_call_get_method (job->call), sb_json_of (job->options));

  job->host = host;
  job->id = ++last_id;
  job->peer = sb_peer_new (job->plugin->daemon->bus, sb_host_get_channel (host));
  sb_peer_watch (job->peer, on_answered, job);

  sb_channel_send (sb_host_get_channel (host),
                   &(SbFrame){ SB_FRAME_CALL, job->id, "invoke", sb_json_of_string (params), -1 });
  sb_host_set_busy (host, TRUE);
}

/* With the run's own permissions, approvals and receipt. */
static void
pass_to_bus (SbJob *job, const SbFrame *frame)
{
  sb_peer_handle (job->peer, frame, sb_call_get_caller (job->call));
  sb_host_set_busy (job->host, sb_peer_count_calls (job->peer) == 0);
}

static gboolean
open_input (SbJob *job, const SbFrame *frame, GError **error)
{
  g_autofree char *path = sb_json_get_string (frame->body, "path");
  g_autoptr (GString) params = sb_json_new ('{');
  g_autofd int fd = -1;
  SbStaged *bytes;

  if (!sb_inputs_check (job->inputs, path, error))
    return FALSE;

  sb_json_add_string (params, "path", path);
  sb_json_add_boolean (params, "forCache", job->gets_cache);
  sb_json_close (params, '}');
  if ((bytes = sb_inputs_get_bytes (job->inputs, path)) == NULL)
    pass_to_bus (
        job, &(SbFrame){ SB_FRAME_CALL, frame->id, "files.read", sb_json_of_string (params), -1 });
  else if ((fd = sb_staged_open (bytes, O_RDONLY, error)) >= 0)
    sb_channel_send (sb_host_get_channel (job->host),
                     &(SbFrame){ .type = SB_FRAME_RESULT, .id = frame->id, .fd = fd });

  return bytes == NULL || fd >= 0;
}

static void
list_input (SbJob *job, const SbFrame *frame)
{
  g_autofree char *path = sb_json_get_string (frame->body, "path");
  g_autoptr (GString) out = sb_json_new ('{');
  g_autoptr (GError) error = NULL;

  if (sb_inputs_check (job->inputs, path, &error) &&
      !sb_inputs_list (job->inputs, path, out, &error) && has_flag (job->call, "skipsUnreadable"))
    {
      g_clear_error (&error);
      sb_json_add_int (out, "type", SUNABA_ENTRY_UNREADABLE);
    }

  if (error == NULL)
    sb_channel_send (sb_host_get_channel (job->host),
                     &(SbFrame){ SB_FRAME_RESULT, frame->id, NULL,
                                 sb_json_of_string (g_string_append_c (out, '}')), -1 });
  else
    sb_job_fail (job, error);
}

static void
on_request (SbJob *job, const SbFrame *frame)
{
  g_autoptr (GError) error = NULL;

  if (g_str_equal (frame->name, "open"))
    open_input (job, frame, &error);
  else if (g_str_equal (frame->name, "list"))
    list_input (job, frame);
  else if (sb_json_contains (sb_plugin_get (job->plugin, "uses"), frame->name))
    pass_to_bus (job, frame);
  else
    sb_fail (&error, SB_ERROR_PERMISSION_DENIED,
             "The plugin's manifest does not list %s under \"uses\".", frame->name);

  if (error != NULL)
    sb_channel_send_error (sb_host_get_channel (job->host), frame->id, sb_error_code (error),
                           error->message);
}

static void
on_event (SbJob *job, const SbFrame *frame)
{
  sunaba_message event = sb_message (frame->body, -1);
  g_autoptr (GError) error = NULL;

  if (g_str_equal (frame->name, "progress") || g_str_equal (frame->name, "emit"))
    sb_call_emit (job->call, frame->name, &event);
  else if (!sb_outputs_on_event (job->outputs, frame, &error))
    sb_job_fail (job, error);
}

static void
commit_some (gpointer user_data)
{
  SbJob *job = user_data;
  g_autoptr (GString) result = sb_json_new ('{');
  g_autoptr (GError) error = NULL;
  gboolean is_done;

  job->commit_source = 0;
  if (!sb_outputs_commit_some (job->outputs, &is_done, &error))
    sb_job_fail (job, error);
  else if (!is_done)
    job->commit_source = g_timeout_add_once (0, commit_some, job);
  else
    {
      sb_json_add (result, "data", sb_json_of (job->data));
      sb_outputs_write (job->outputs, result);
      sb_call_return (job->call, sb_json_of_string (g_string_append_c (result, '}')));
      job_free (job);
    }
}

static void
on_answer (SbJob *job, const SbFrame *frame)
{
  g_autoptr (GError) error = frame->type == SB_FRAME_ERROR ? sb_host_read_error (frame) : NULL;

  sb_peer_fail_calls (job->peer, &(sunaba_error){ "cancelled", "The call has ended." });
  g_clear_pointer (&job->peer, sb_peer_free);
  sb_host_set_busy (g_steal_pointer (&job->host), FALSE);
  sb_crew_release (job->crew, job, TRUE);

  if (error != NULL)
    sb_job_fail (job, error);
  else
    {
      job->data = sb_json_dup (frame->body);
      commit_some (job);
    }
}

void
sb_job_on_frame (SbJob *job, const SbFrame *frame)
{
  if (frame->type == SB_FRAME_CALL)
    on_request (job, frame);
  else if (frame->type == SB_FRAME_CANCEL)
    pass_to_bus (job, frame);
  else if (frame->id == job->id && frame->type == SB_FRAME_EVENT)
    on_event (job, frame);
  else if (frame->id == job->id)
    on_answer (job, frame);
}
