/* SPDX-License-Identifier: MIT */

/* The host's connection to the daemon, for any thread. */

#pragma once

#include "base/channel.h"

/* Runs on the default main context, for each frame that no request is waiting for. */
typedef void (*SbLinkFunc) (const SbFrame *frame);

/* The process exits when the daemon hangs up. */
void sb_link_open (int fd, SbLinkFunc func);

/* Blocks until the daemon has taken the frame. */
void sb_link_send (const SbFrame *frame);

guint32 sb_link_new_id (void);

/* Calls @method. Returns an id, which must be given to sb_link_await() once. */
guint32 sb_link_request (const char *method, SbJson params);

/* Waits for a request's answer. Returns the result, and its descriptor in @fd if
 * that is given, or NULL with errno set. */
char *sb_link_await (guint32 id, int *fd);

/* Takes @event, an object that is still open. */
void sb_link_send_event (guint32 id, const char *name, GString *event, gconstpointer data,
                         gsize data_length);
