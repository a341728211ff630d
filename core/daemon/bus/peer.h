/* SPDX-License-Identifier: MIT */

/* Puts the calls that arrive on a channel on the bus, and sends the answers back. */

#pragma once

#include "base/channel.h"
#include "daemon/bus/bus.h"

typedef struct SbPeer SbPeer;

/* Borrows @channel. */
SbPeer *sb_peer_new (SbBus *bus, SbChannel *channel);

/* Abandons the calls that are open. */
void sb_peer_free (SbPeer *peer);

/* Makes it a plugin's, which may call the methods in the array @uses and no others, also those that
 * are marked "pluginsOnly". @uses must outlive it. */
void sb_peer_set_plugin (SbPeer *peer, SbOrigin origin, SbJson uses);

/* Acts on a call or a cancellation, and ignores other frames. Without @caller, the script has
 * ended and a call is refused. */
void sb_peer_handle (SbPeer *peer, const SbFrame *frame, SbCaller *caller);

/* For a call that the daemon has put together, and that need not be among the uses. */
void sb_peer_start_call (SbPeer *peer, const SbFrame *frame, SbCaller *caller);

/* @func runs after each call has been answered, with its error or NULL. It may free the peer. */
typedef void (*SbPeerFunc) (const sunaba_error *error, gpointer user_data);
void sb_peer_watch (SbPeer *peer, SbPeerFunc func, gpointer user_data);

guint sb_peer_count_calls (SbPeer *peer);

/* Answers each open call with @error, and abandons it. */
void sb_peer_fail_calls (SbPeer *peer, const sunaba_error *error);

/* If the sandbox has ended with @error by passing on the failure of one of its calls, gives it that
 * one's reason. @peer may be NULL. */
void sb_peer_explain (SbPeer *peer, GError **error);
