/* SPDX-License-Identifier: MIT */

#include "daemon/capability/companion.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "base/message.h"
#include "daemon/capability/host.h"
#include "daemon/peer.h"
#include "sandbox/family.h"

/* Most of the shares are the program's code, which hardly changes once it runs. */
#define SHARES_INTERVAL_US G_TIME_SPAN_SECOND

struct SbCompanion
{
  SbPlugin *plugin;
  SbHost *host;
  SbCompanionFunc on_ended;
  gpointer user_data;
  pid_t pid; /* 0 until the plugin has loaded */
  gboolean is_frozen;

  SbCaller *caller;  /* NULL between scripts */
  GHashTable *calls; /* id → SbCall, which the plugin has yet to answer */
  guint32 last_id;
  SbPeer *peer; /* the plugin's own calls */

  SbShares shares;
  gint64 shares_due_us;
  gsize peak_bytes;
};

static void
send_call (gpointer id, gpointer call, gpointer user_data)
{
  SbCompanion *companion = user_data;
  g_autoptr (GString) params =
      sb_host_describe_call (call, sb_call_get_method (call), sb_call_get_params (call));
  SbFrame frame = { SB_FRAME_CALL, GPOINTER_TO_UINT (id), "invoke", sb_json_of_string (params),
                    -1 };

  frame.data = sb_call_get_data (call, &frame.data_length);
  sb_channel_send (sb_host_get_channel (companion->host), &frame);
}

void
sb_companion_invoke (SbCall *call, SbJson options, gpointer plugin)
{
  SbCompanion *companion = sb_call_get_caller (call)->companion;
  gpointer id;

  if (companion == NULL || companion->plugin != plugin)
    {
      sb_call_finish (call, NULL, &(sunaba_error){ "cancelled", "The script has ended." });
      return;
    }

  id = GUINT_TO_POINTER (++companion->last_id);
  g_hash_table_insert (companion->calls, id, call);
  if (companion->pid != 0)
    send_call (id, call, companion);
}

static void
on_loaded (SbHost *host, gpointer user_data)
{
  SbCompanion *companion = user_data;

  companion->pid = sb_host_get_pid (host);
  companion->shares_due_us = g_get_monotonic_time () + SHARES_INTERVAL_US / 2;
  g_hash_table_foreach (companion->calls, send_call, companion);
  if (companion->is_frozen)
    sb_family_set_frozen (companion->pid, TRUE);
}

static void
on_request (SbCompanion *companion, const SbFrame *frame)
{
  SbChannel *channel = sb_host_get_channel (companion->host);

  if (frame->type == SB_FRAME_CALL &&
      !sb_json_contains (sb_plugin_get (companion->plugin, "uses"), frame->name))
    sb_channel_send_error (channel, frame->id, "permission_denied",
                           "The plugin's manifest does not list that under \"uses\".");
  else if (companion->caller != NULL)
    sb_peer_handle (companion->peer, frame, companion->caller);
  else if (frame->type == SB_FRAME_CALL)
    sb_channel_send_error (channel, frame->id, "cancelled", "The script has ended.");
}

static void
on_answer (SbCompanion *companion, const SbFrame *frame)
{
  SbCall *call = g_hash_table_lookup (companion->calls, GUINT_TO_POINTER (frame->id));
  sunaba_message message = sb_message (frame->body, frame->fd);
  g_autoptr (GError) error = frame->type == SB_FRAME_ERROR ? sb_host_read_error (frame) : NULL;

  if (call == NULL)
    return;
  if (frame->type == SB_FRAME_EVENT)
    {
      sb_call_emit (call, frame->name, &message);
      return;
    }

  g_hash_table_remove (companion->calls, GUINT_TO_POINTER (frame->id));
  if (error != NULL)
    sb_call_return_error (call, error);
  else
    sb_call_finish (call, &message, NULL);
}

static void
on_frame (SbHost *host, const SbFrame *frame, gpointer user_data)
{
  if (frame->type == SB_FRAME_CALL || frame->type == SB_FRAME_CANCEL)
    on_request (user_data, frame);
  else
    on_answer (user_data, frame);
}

static void
on_host_ended (SbHost *host, const GError *reason, gpointer user_data)
{
  SbCompanion *companion = user_data;

  companion->pid = 0;
  companion->on_ended (reason, companion->user_data);
}

SbCompanion *
sb_companion_new (SbPlugin *plugin, SbCompanionFunc on_ended, gpointer user_data, GError **error)
{
  static const SbHostHandlers handlers = { on_loaded, on_frame, on_host_ended };
  g_autofree SbCompanion *companion = g_new (SbCompanion, 1);

  *companion = (SbCompanion){ plugin, sb_host_start (plugin, FALSE, &handlers, companion, error),
                              on_ended, user_data };
  if (companion->host == NULL)
    return NULL;

  companion->calls = g_hash_table_new (NULL, NULL);
  companion->peer = sb_peer_new (plugin->daemon->bus, sb_host_get_channel (companion->host));
  sb_peer_set_is_plugin (companion->peer);
  return g_steal_pointer (&companion);
}

static gboolean
fail_call (gpointer id, gpointer call, gpointer reason)
{
  sb_call_finish (call, NULL, reason);
  return TRUE;
}

static void
stop_serving (SbCompanion *companion)
{
  sunaba_error reason = { "cancelled", "The script has ended." };

  g_hash_table_foreach_remove (companion->calls, fail_call, &reason);
  sb_peer_fail_calls (companion->peer, &reason);
  if (companion->caller != NULL)
    companion->caller->companion = NULL;
  g_clear_pointer (&companion->caller, sb_caller_unref);
}

void
sb_companion_free (SbCompanion *companion)
{
  stop_serving (companion);
  g_hash_table_unref (companion->calls);
  sb_peer_free (companion->peer);
  sb_host_free (companion->host);
  g_free (companion);
}

void
sb_companion_serve (SbCompanion *companion, SbCaller *caller)
{
  companion->caller = sb_caller_ref (caller);
  caller->companion = companion;
  sb_receipt_record (caller->receipt, "plugins", companion->plugin->id);
  sb_companion_set_frozen (companion, FALSE);
}

void
sb_companion_rest (SbCompanion *companion)
{
  sb_companion_set_frozen (companion, TRUE);
  stop_serving (companion);
}

gboolean
sb_companion_was_called (SbCompanion *companion)
{
  return companion->last_id > 0;
}

void
sb_companion_set_frozen (SbCompanion *companion, gboolean frozen)
{
  frozen = frozen || companion->caller == NULL;
  if (companion->pid != 0 && frozen != companion->is_frozen)
    sb_family_set_frozen (companion->pid, frozen);
  companion->is_frozen = frozen;
}

gsize
sb_companion_measure (SbCompanion *companion)
{
  gsize tmp_bytes, bytes;

  if (companion->pid == 0)
    return 0;

  if (g_get_monotonic_time () >= companion->shares_due_us)
    {
      companion->shares = sb_family_get_shares (companion->pid);
      companion->shares_due_us = g_get_monotonic_time () + SHARES_INTERVAL_US;
    }

  /* Shared memory is made of files in /tmp, and must not count twice. */
  tmp_bytes = sb_family_get_tmp_bytes (companion->pid);
  bytes = sb_family_get_use (companion->pid).anonymous_bytes + companion->shares.file_bytes +
          MAX (tmp_bytes, companion->shares.shared_bytes);
  companion->peak_bytes = MAX (companion->peak_bytes, bytes);
  return bytes;
}

gsize
sb_companion_get_peak_bytes (SbCompanion *companion)
{
  return companion->peak_bytes;
}

const char *
sb_companion_get_id (SbCompanion *companion)
{
  return companion->plugin->id;
}
