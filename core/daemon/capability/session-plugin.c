/* SPDX-License-Identifier: MIT */

#include "daemon/capability/session-plugin.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "base/message.h"
#include "daemon/bus/peer.h"
#include "daemon/capability/sandbox.h"
#include "sandbox/family.h"

/* In the data of the caller that it serves. */
#define KEY "session-plugin"

/* Most of the shares are the program's code, which hardly changes once it runs. */
#define SHARES_INTERVAL_US G_TIME_SPAN_SECOND

struct SbSessionPlugin
{
  SbPlugin *plugin;
  SbSandbox *sandbox;
  SbSessionPluginFunc on_ended;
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
send_call (gpointer id, gpointer call, gpointer self)
{
  sb_sandbox_invoke (((SbSessionPlugin *) self)->sandbox, GPOINTER_TO_UINT (id), call,
                     sb_call_get_method (call), sb_call_get_params (call), SB_JSON_NONE);
}

void
sb_session_plugin_invoke (SbCall *call, SbJson options, gpointer plugin)
{
  SbSessionPlugin *self = g_datalist_get_data (&sb_call_get_caller (call)->data, KEY);
  gpointer id;

  if (self == NULL || self->plugin != plugin)
    {
      sb_call_finish (call, NULL, &(sunaba_error){ "cancelled", "The script has ended." });
      return;
    }

  id = GUINT_TO_POINTER (++self->last_id);
  g_hash_table_insert (self->calls, id, call);
  if (self->pid != 0)
    send_call (id, call, self);
}

static void
on_loaded (SbSandbox *sandbox, gpointer user_data)
{
  SbSessionPlugin *self = user_data;

  self->pid = sb_sandbox_get_pid (sandbox);
  self->shares_due_us = g_get_monotonic_time () + SHARES_INTERVAL_US / 2;
  g_hash_table_foreach (self->calls, send_call, self);
  if (self->is_frozen)
    sb_family_set_frozen (self->pid, TRUE);
}

static void
on_answer (SbSessionPlugin *self, const SbFrame *frame)
{
  SbCall *call = g_hash_table_lookup (self->calls, GUINT_TO_POINTER (frame->id));
  sunaba_message message = sb_message (frame->body, frame->fd);
  g_autoptr (GError) error = frame->type == SB_FRAME_ERROR ? sb_sandbox_read_error (frame) : NULL;

  if (call == NULL)
    return;
  if (frame->type == SB_FRAME_EVENT)
    {
      sb_call_emit (call, frame->name, &message);
      return;
    }

  g_hash_table_remove (self->calls, GUINT_TO_POINTER (frame->id));
  if (error != NULL)
    sb_call_return_error (call, error);
  else
    sb_call_finish (call, &message, NULL);
}

static void
on_frame (SbSandbox *sandbox, const SbFrame *frame, gpointer user_data)
{
  SbSessionPlugin *self = user_data;

  if (frame->type == SB_FRAME_CALL || frame->type == SB_FRAME_CANCEL)
    sb_peer_handle (self->peer, frame, self->caller);
  else
    on_answer (self, frame);
}

static void
on_sandbox_ended (SbSandbox *sandbox, const GError *reason, gpointer user_data)
{
  SbSessionPlugin *self = user_data;

  self->pid = 0;
  self->on_ended (reason, self->user_data);
}

SbSessionPlugin *
sb_session_plugin_new (SbPlugin *plugin, const SbDisplay *display, SbSessionPluginFunc on_ended,
                       gpointer user_data, GError **error)
{
  static const SbSandboxHandlers handlers = { on_loaded, on_frame, on_sandbox_ended };
  g_autofree SbSessionPlugin *self = g_new (SbSessionPlugin, 1);

  *self = (SbSessionPlugin){
    plugin, sb_sandbox_start (plugin, (SbExtras){ .display = display }, &handlers, self, error),
    on_ended, user_data
  };
  if (self->sandbox == NULL)
    return NULL;

  self->calls = g_hash_table_new (NULL, NULL);
  self->peer = sb_sandbox_new_peer (self->sandbox);
  return g_steal_pointer (&self);
}

static gboolean
fail_call (gpointer id, gpointer call, gpointer reason)
{
  sb_call_finish (call, NULL, reason);
  return TRUE;
}

static void
stop_serving (SbSessionPlugin *self)
{
  sunaba_error reason = { "cancelled", "The script has ended." };

  g_hash_table_foreach_remove (self->calls, fail_call, &reason);
  sb_peer_fail_calls (self->peer, &reason);
  if (self->caller != NULL)
    g_datalist_remove_data (&self->caller->data, KEY);
  g_clear_pointer (&self->caller, sb_caller_unref);
}

void
sb_session_plugin_free (SbSessionPlugin *self)
{
  stop_serving (self);
  g_hash_table_unref (self->calls);
  sb_peer_free (self->peer);
  sb_sandbox_free (self->sandbox);
  g_free (self);
}

void
sb_session_plugin_serve (SbSessionPlugin *self, SbCaller *caller)
{
  self->caller = sb_caller_ref (caller);
  g_datalist_set_data (&caller->data, KEY, self);
  sb_receipt_record (caller->receipt, "plugins", self->plugin->id);
  sb_session_plugin_set_frozen (self, FALSE);
}

void
sb_session_plugin_rest (SbSessionPlugin *self)
{
  sb_session_plugin_set_frozen (self, TRUE);
  stop_serving (self);
}

gboolean
sb_session_plugin_was_called (SbSessionPlugin *self)
{
  return self->last_id > 0;
}

void
sb_session_plugin_set_frozen (SbSessionPlugin *self, gboolean frozen)
{
  frozen = frozen || self->caller == NULL;
  if (self->pid != 0 && frozen != self->is_frozen)
    sb_family_set_frozen (self->pid, frozen);
  self->is_frozen = frozen;
}

gsize
sb_session_plugin_measure (SbSessionPlugin *self)
{
  gsize tmp_bytes, bytes;

  if (self->pid == 0)
    return 0;

  if (g_get_monotonic_time () >= self->shares_due_us)
    {
      self->shares = sb_family_get_shares (self->pid);
      self->shares_due_us = g_get_monotonic_time () + SHARES_INTERVAL_US;
    }

  /* Shared memory is made of files in /tmp, and must not count twice. */
  tmp_bytes = sb_family_get_tmp_bytes (self->pid);
  bytes = sb_family_get_use (self->pid).anonymous_bytes + self->shares.file_bytes +
          MAX (tmp_bytes, self->shares.shared_bytes);
  self->peak_bytes = MAX (self->peak_bytes, bytes);
  return bytes;
}

gsize
sb_session_plugin_get_peak_bytes (SbSessionPlugin *self)
{
  return self->peak_bytes;
}

const char *
sb_session_plugin_get_id (SbSessionPlugin *self)
{
  return self->plugin->id;
}
