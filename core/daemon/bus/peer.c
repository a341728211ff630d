/* SPDX-License-Identifier: MIT */

#include "daemon/bus/peer.h"

#include "base/json-writer.h"
#include "base/reason.h"

#define MAX_OPEN_CALLS 1024

struct SbPeer
{
  SbBus *bus;
  SbChannel *channel;
  GHashTable *calls; /* id → OpenCall */
  SbOrigin origin;
  SbJson uses;
  SbPeerFunc on_answered;
  gpointer user_data;
  GError *last_failure; /* with a reason */
};

typedef struct
{
  SbPeer *peer;
  guint32 id;
  SbCall *call; /* NULL once it has ended */
} OpenCall;

static void
open_call_free (gpointer data)
{
  OpenCall *open = data;

  g_clear_pointer (&open->call, sb_call_abandon);
  g_free (open);
}

SbPeer *
sb_peer_new (SbBus *bus, SbChannel *channel)
{
  SbPeer *peer = g_new (SbPeer, 1);

  *peer = (SbPeer){ bus, channel, g_hash_table_new_full (NULL, NULL, NULL, open_call_free) };
  return peer;
}

void
sb_peer_free (SbPeer *peer)
{
  g_hash_table_unref (peer->calls);
  g_clear_error (&peer->last_failure);
  g_free (peer);
}

void
sb_peer_set_plugin (SbPeer *peer, SbOrigin origin, SbJson uses)
{
  peer->uses = uses;
  peer->origin = origin;
}

static void
on_event (const char *name, const sunaba_message *event, void *user_data)
{
  OpenCall *open = user_data;

  sb_channel_send (open->peer->channel, &(SbFrame){ SB_FRAME_EVENT, open->id, name,
                                                    sb_message_json (event), event->fd });
}

/* Only the user's frontends are sent the reason. A sandbox's is kept for sb_peer_explain(). */
static void
send_error (OpenCall *open, const sunaba_error *error)
{
  SbPeer *peer = open->peer;
  SbJson reason = sb_reason_of (error);
  gboolean is_user = sb_call_get_caller (open->call)->kind == SB_CALLER_USER;
  g_autoptr (GString) body = g_string_new (NULL);

  if (!is_user && reason.text != NULL)
    {
      g_clear_error (&peer->last_failure);
      peer->last_failure = sb_error_from_failure (error);
    }

  sb_json_add_string (body, NULL, error->message);
  sb_channel_send (peer->channel,
                   &(SbFrame){ SB_FRAME_ERROR, open->id, error->code, sb_json_of_string (body), -1,
                               reason.text, is_user ? reason.length : 0 });
}

void
sb_peer_explain (SbPeer *peer, GError **error)
{
  const GError *last = peer != NULL ? peer->last_failure : NULL;

  if (last != NULL && *last->message != '\0' && strstr ((*error)->message, last->message) != NULL)
    sb_explain_as (error, sb_reason_of (last));
}

static void
on_done (const sunaba_message *result, const sunaba_error *error, void *user_data)
{
  OpenCall *open = user_data;
  SbPeer *peer = open->peer;
  SbChannel *channel = peer->channel;

  if (error != NULL)
    send_error (open, error);
  else
    sb_channel_send (channel, &(SbFrame){ SB_FRAME_RESULT, open->id, NULL, sb_message_json (result),
                                          result->fd });

  open->call = NULL;
  g_hash_table_remove (peer->calls, GUINT_TO_POINTER (open->id));
  if (peer->on_answered != NULL)
    peer->on_answered (error, peer->user_data);
}

void
sb_peer_watch (SbPeer *peer, SbPeerFunc func, gpointer user_data)
{
  peer->on_answered = func;
  peer->user_data = user_data;
}

guint
sb_peer_count_calls (SbPeer *peer)
{
  return g_hash_table_size (peer->calls);
}

void
sb_peer_start_call (SbPeer *peer, const SbFrame *frame, SbCaller *caller)
{
  static const sunaba_listener listener = { on_event, on_done };

  /* No method takes a descriptor from a sandbox. */
  sunaba_message params =
      sb_message (frame->body, caller->kind == SB_CALLER_SESSION ? -1 : frame->fd);
  OpenCall *open;

  if (g_hash_table_contains (peer->calls, GUINT_TO_POINTER (frame->id)))
    return;
  if (g_hash_table_size (peer->calls) >= MAX_OPEN_CALLS)
    {
      sb_channel_send_error (peer->channel, frame->id, "busy",
                             "More than " G_STRINGIFY (
                                 MAX_OPEN_CALLS) " requests are open. Read or "
                                                 "cancel the bodies of earlier responses first.");
      return;
    }

  params.data = frame->data;
  params.data_length = frame->data_length;
  open = g_new (OpenCall, 1);
  *open = (OpenCall){ peer, frame->id };
  open->call =
      sb_bus_call_from (peer->bus, caller, peer->origin, frame->name, &params, &listener, open);
  g_hash_table_insert (peer->calls, GUINT_TO_POINTER (frame->id), open);
}

void
sb_peer_handle (SbPeer *peer, const SbFrame *frame, SbCaller *caller)
{
  OpenCall *open = g_hash_table_lookup (peer->calls, GUINT_TO_POINTER (frame->id));

  if (frame->type == SB_FRAME_CANCEL && open != NULL)
    sb_call_cancel (open->call);
  if (frame->type != SB_FRAME_CALL)
    return;

  if (peer->origin != SB_FROM_CALLER && !sb_json_contains (peer->uses, frame->name))
    {
      g_autofree char *text =
          g_strdup_printf ("The plugin's manifest does not list %s under \"uses\".", frame->name);

      sb_channel_send_error (peer->channel, frame->id, "permission_denied", text);
    }
  else if (caller == NULL)
    sb_channel_send_error (peer->channel, frame->id, "cancelled", "The script has ended.");
  else
    sb_peer_start_call (peer, frame, caller);
}

void
sb_peer_fail_calls (SbPeer *peer, const sunaba_error *error)
{
  GHashTableIter iter;
  gpointer id;

  g_hash_table_iter_init (&iter, peer->calls);
  while (g_hash_table_iter_next (&iter, &id, NULL))
    {
      sb_channel_send_error (peer->channel, GPOINTER_TO_UINT (id), error->code, error->message);
      g_hash_table_iter_remove (&iter);
    }
}
