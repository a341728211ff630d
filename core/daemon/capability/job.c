/* SPDX-License-Identifier: MIT */

/* A job's steps on the tree run on the fiber, and the last of them frees it. So a job that ends
 * early only lets go of its call, and the steps that are still queued do nothing. */

#include "daemon/capability/job.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "base/seal.h"
#include "daemon/capability/options.h"
#include "daemon/capability/sandboxes.h"
#include "daemon/capability/session-plugin.h"
#include "files/fiber.h"
#include "files/journal.h"
#include "files/quota.h"

typedef struct
{
  SbCall *call; /* NULL once it has ended */
  SbSandboxes *sandboxes;
  SbClaim claim;
  SbAccess *access;
  SbInputs *inputs;
  SbOutputs *outputs;
  char *options;
  GError *failure; /* of a step on the fiber */

  /* While the plugin works. */
  SbSandbox *sandbox;
  SbPeer *peer;
  guint32 id;

  char *data; /* once it has succeeded */
} SbJob;

static void
job_free (gpointer user_data)
{
  g_autofree SbJob *job = user_data;

  g_clear_pointer (&job->outputs, sb_outputs_free);
  g_clear_pointer (&job->inputs, sb_inputs_free);
  g_clear_error (&job->failure);
  g_free (job->options);
  g_free (job->data);
}

static void
end (SbJob *job, SbJson result, const GError *error)
{
  sb_call_answer (g_steal_pointer (&job->call), result, error);
  g_clear_pointer (&job->peer, sb_peer_free);
  sb_sandboxes_remove (job->sandboxes, &job->claim);
  sb_fiber_queue (job_free, NULL, job);
}

static void
fail (SbJob *job, const GError *error)
{
  end (job, SB_JSON_NONE, error);
}

static void
on_cancelled (void *user_data)
{
  SbJob *job = user_data;
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The call was cancelled.");

  /* Once the outputs are on their way to their places, it is too late. */
  if (job->data == NULL)
    fail (job, error);
}

static void
on_ended (SbSandbox *sandbox, const GError *reason, gpointer user_data)
{
  SbJob *job = user_data;
  g_autofree char *line =
      g_strdup_printf ("%s had not answered when the run ended.", sb_call_get_method (job->call));
  g_autoptr (GError) error = g_error_new (SB_ERROR, SB_ERROR_CANCELLED, "The script has ended.");

  if (reason == NULL)
    sb_receipt_record (sb_call_get_caller (job->call)->receipt, "failedCalls", line);
  fail (job, reason != NULL ? reason : error);
}

static gboolean
has_flag (SbCall *call, const char *name)
{
  return sb_json_is_true (sb_json_get (sb_call_get_description (call), name));
}

/* A plugin that waits for the user, for a server or for us does not hang. */
static void
note_waiting (SbJob *job)
{
  sb_sandbox_set_busy (job->sandbox, sb_peer_count_calls (job->peer) == 0);
}

static void
on_answered (const sunaba_error *error, gpointer user_data)
{
  g_autoptr (GError) refusal = sb_error_from_failure (error);

  note_waiting (user_data);
  if (g_error_matches (refusal, SB_ERROR, SB_ERROR_APPROVAL_REQUIRED))
    fail (user_data, refusal);
}

static void
on_loaded (SbSandbox *sandbox, gpointer user_data)
{
  static guint32 last_id;
  SbJob *job = user_data;

  job->sandbox = sandbox;
  job->id = ++last_id;
  job->peer = sb_sandbox_new_peer (sandbox);
  sb_peer_watch (job->peer, on_answered, job);
  sb_sandbox_invoke (sandbox, job->id, job->call, sb_call_get_method (job->call),
                     sb_json_of (job->options), sb_call_get_schema (job->call));
  note_waiting (job);
}

/* A file of the tree is read with the run's own permissions, approvals and receipt. */
static void
read_file (SbJob *job, guint32 id, const char *path)
{
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "path", path);
  sb_json_add_boolean (params, "forCache", job->claim.with_cache);
  sb_peer_start_call (job->peer,
                      &(SbFrame){ SB_FRAME_CALL, id, "files.read", sb_json_finish (params), -1 },
                      sb_call_get_caller (job->call));
}

static gboolean
open_input (SbJob *job, const SbFrame *frame, GError **error)
{
  g_autofree char *path = sb_json_get_string (frame->body, "path");
  g_autofd int fd = -1;
  SbStaged *bytes;

  if (!sb_inputs_check (job->inputs, path, error))
    return FALSE;

  if ((bytes = sb_inputs_get_bytes (job->inputs, path)) == NULL)
    read_file (job, frame->id, path);
  else if ((fd = sb_staged_open (bytes, O_RDONLY, error)) >= 0)
    sb_channel_send (sb_sandbox_get_channel (job->sandbox),
                     &(SbFrame){ .type = SB_FRAME_RESULT, .id = frame->id, .fd = fd });

  return bytes == NULL || fd >= 0;
}

typedef struct
{
  SbJob *job;
  guint32 id;
  char *path;
  GString *out;
  GError *failure;
} Listing;

static void
list_input (gpointer user_data)
{
  Listing *listing = user_data;
  SbJob *job = listing->job;
  gboolean skips = job->call != NULL && has_flag (job->call, "skipsUnreadable");

  if (job->call != NULL && sb_inputs_check (job->inputs, listing->path, &listing->failure) &&
      !sb_inputs_list (job->inputs, listing->path, listing->out, &listing->failure) && skips)
    {
      g_clear_error (&listing->failure);
      sb_json_add_int (listing->out, "type", SUNABA_ENTRY_UNREADABLE);
    }
}

static void
send_listing (gpointer user_data)
{
  g_autofree Listing *listing = user_data;
  SbJob *job = listing->job;

  if (job->peer != NULL && listing->failure != NULL)
    fail (job, listing->failure);
  else if (job->peer != NULL)
    {
      sb_channel_send (
          sb_sandbox_get_channel (job->sandbox),
          &(SbFrame){ SB_FRAME_RESULT, listing->id, NULL, sb_json_finish (listing->out), -1 });
      note_waiting (job);
    }

  g_clear_error (&listing->failure);
  g_string_free (listing->out, TRUE);
  g_free (listing->path);
}

/* The file that the output would replace. */
typedef struct
{
  SbJob *job;
  guint32 id;
  char *label;
  int fd;
  gboolean exists, is_sealed;
} Replaced;

static void
check_seal (gpointer user_data)
{
  Replaced *replaced = user_data;

  replaced->is_sealed = sb_seal_matches (replaced->fd, replaced->label);
}

static void
find_replaced (gpointer user_data)
{
  Replaced *replaced = user_data;
  SbJob *job = replaced->job;
  const char *path = job->call != NULL ? sb_outputs_get_file (job->outputs) : NULL;
  g_autoptr (SbPlace) place =
      path != NULL ? sb_access_find (job->access, path, SB_TO_READ, NULL) : NULL;

  replaced->exists = place != NULL && place->exists;
  if (replaced->exists && replaced->label != NULL &&
      (replaced->fd = sb_place_open (place, O_RDONLY, NULL)) >= 0)
    sb_fiber_block (check_seal, replaced);
}

/* Without approval, a run learns only whether the seal matches, and nothing of the content. */
static void
send_replaced (gpointer user_data)
{
  g_autofree Replaced *replaced = user_data;
  SbJob *job = replaced->job;
  const SbCallerRun *run = job->peer != NULL ? sb_call_get_caller (job->call)->run : NULL;

  sb_clear_fd (&replaced->fd);
  g_free (replaced->label);
  if (run == NULL)
    return;

  if (replaced->exists && (!replaced->is_sealed || run->may_read_all (run->user_data)))
    read_file (job, replaced->id, sb_outputs_get_file (job->outputs));
  else
    sb_channel_send_error (sb_sandbox_get_channel (job->sandbox), replaced->id, "ENOENT",
                           "There is no file to look into.");
  note_waiting (job);
}

static void
on_request (SbJob *job, const SbFrame *frame)
{
  g_autoptr (GError) error = NULL;

  if (frame->type == SB_FRAME_CALL && g_str_equal (frame->name, "list"))
    {
      Listing listing = { job, frame->id, sb_json_get_string (frame->body, "path"),
                          sb_json_new ('{') };

      sb_sandbox_set_busy (job->sandbox, FALSE);
      sb_fiber_queue (list_input, send_listing, g_memdup2 (&listing, sizeof listing));
      return;
    }

  if (frame->type == SB_FRAME_CALL && g_str_equal (frame->name, "replaced"))
    {
      Replaced replaced = { job, frame->id, sb_json_get_string (frame->body, "label"), -1 };

      sb_sandbox_set_busy (job->sandbox, FALSE);
      sb_fiber_queue (find_replaced, send_replaced, g_memdup2 (&replaced, sizeof replaced));
      return;
    }

  if (frame->type != SB_FRAME_CALL || !g_str_equal (frame->name, "open"))
    sb_peer_handle (job->peer, frame, sb_call_get_caller (job->call));
  else if (!open_input (job, frame, &error))
    sb_channel_send_error (sb_sandbox_get_channel (job->sandbox), frame->id, sb_error_code (error),
                           error->message);
  note_waiting (job);
}

static void
on_event (SbJob *job, const SbFrame *frame)
{
  sunaba_message event = sb_message (frame->body, -1);
  g_autoptr (GError) error = NULL;

  if (g_str_equal (frame->name, "progress") || g_str_equal (frame->name, "emit"))
    sb_call_emit (job->call, frame->name, &event);
  else if (!sb_outputs_on_event (job->outputs, frame, &error))
    fail (job, error);
}

static void
commit (gpointer user_data)
{
  SbJob *job = user_data;

  if (job->call != NULL)
    sb_outputs_commit (job->outputs, &job->failure);
}

static void
on_committed (gpointer user_data)
{
  SbJob *job = user_data;
  g_autoptr (GString) result = sb_json_new ('{');

  if (job->call == NULL)
    return;

  sb_json_add (result, "data", sb_json_of (job->data));
  sb_outputs_write (job->outputs, result);
  end (job, sb_json_finish (result), job->failure);
}

static void
on_answer (SbJob *job, const SbFrame *frame)
{
  g_autoptr (GError) error = frame->type == SB_FRAME_ERROR ? sb_sandbox_read_error (frame) : NULL;

  sb_peer_fail_calls (job->peer, &(sunaba_error){ "cancelled", "The call has ended." });
  g_clear_pointer (&job->peer, sb_peer_free);
  sb_sandbox_set_busy (g_steal_pointer (&job->sandbox), FALSE);
  sb_sandboxes_release (job->sandboxes, &job->claim, TRUE);

  if (error != NULL)
    {
      fail (job, error);
      return;
    }

  job->data = frame->body.text != NULL ? sb_json_dup (frame->body) : g_strdup ("{}");
  sb_fiber_queue (commit, on_committed, job);
}

static void
on_frame (SbSandbox *sandbox, const SbFrame *frame, gpointer user_data)
{
  SbJob *job = user_data;

  if (frame->type == SB_FRAME_CALL || frame->type == SB_FRAME_CANCEL)
    on_request (job, frame);
  else if (frame->id == job->id && frame->type == SB_FRAME_EVENT)
    on_event (job, frame);
  else if (frame->id == job->id)
    on_answer (job, frame);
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

static void
note_plugin (const SbCaller *caller, SbPlugin *plugin)
{
  g_autofree char *notice = NULL;

  sb_receipt_record (caller->receipt, "plugins", plugin->id);
  if (!caller->is_rehearsal || !sb_json_is_true (sb_plugin_get (plugin, "isRealInRehearsal")))
    return;

  notice = g_strdup_printf ("The %s calls of this rehearsal were really made, and may cost money.",
                            plugin->id);
  sb_receipt_note (caller->receipt, SB_REASON ("real-in-rehearsal"), notice);
}

static void
open_tree (gpointer user_data)
{
  SbJob *job = user_data;
  SbTree *tree = job->claim.plugin->env->tree;

  if (job->call != NULL && sb_journal_open_tree (tree, &job->failure))
    sb_quota_refresh (tree);
}

static void
prepare (gpointer user_data)
{
  SbJob *job = user_data;
  SbTree *tree = job->claim.plugin->env->tree;
  SbBlobs *blobs = sb_sandboxes_get_blobs (job->sandboxes);
  SbCaller *caller;

  if (job->call == NULL)
    return;

  caller = sb_call_get_caller (job->call);
  job->inputs = sb_inputs_new (job->access, caller->grant, blobs);
  job->outputs = sb_outputs_new (tree, caller->grant->writes_files ? job->access : NULL, blobs);
  if (job->failure != NULL || (job->options = sb_options_prepare (
                                   sb_call_get_schema (job->call), sb_call_get_params (job->call),
                                   job->inputs, job->outputs, &job->failure)) == NULL)
    {
      fail (job, job->failure);
      return;
    }

  note_options (job->access, sb_call_get_params (job->call));
  job->claim.with_cache = has_flag (job->call, "cache") && !caller->is_rehearsal &&
                          caller->run->may_read_all (caller->run->user_data);
  note_plugin (caller, job->claim.plugin);
  sb_sandboxes_request (job->sandboxes, &job->claim);
}

void
sb_job_start (SbCall *call, SbJson options, gpointer user_data)
{
  static const SbSandboxHandlers handlers = { on_loaded, on_frame, on_ended };
  SbCaller *caller = sb_call_get_caller (call);
  SbPlugin *plugin = user_data;
  SbJob *job;

  if (plugin->is_session_plugin)
    {
      sb_session_plugin_invoke (call, options, plugin);
      return;
    }

  job = g_new (SbJob, 1);
  *job = (SbJob){ call,
                  sb_sandboxes_of (caller),
                  { plugin, FALSE, &handlers, job },
                  sb_caller_get_files (caller, plugin->env->tree) };
  sb_call_on_cancel (call, on_cancelled, job);
  sb_sandboxes_add (job->sandboxes, &job->claim);
  sb_fiber_queue (open_tree, prepare, job);
}
