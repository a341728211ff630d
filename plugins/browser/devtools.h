/* SPDX-License-Identifier: MIT */

/* The plugin's own end of Chromium's protocol: JSON messages that each end with a NUL. */

#pragma once

#include "common/host.h"

/* Gets each message that does not answer a command of ours. @length counts its NUL. */
typedef void (*SbMessageFunc) (const char *message, gsize length);

/* Returns Chromium's end of the socket, or -1. */
int sb_devtools_open (SbMessageFunc func, GError **error);

/* @result is absent after an error. A command to a page that closes may never be answered. */
typedef void (*SbReplyFunc) (SbJson result, gpointer user_data);

/* @session is a page's, or NULL for the browser. @params and @func may be NULL. */
void sb_devtools_call (const char *session, const char *method, const char *params,
                       SbReplyFunc func, gpointer user_data);

/* Sends a whole message of the script's. */
void sb_devtools_pass (const char *message, gsize length);

/* The length of the first message in @data with its NUL, or 0. A long one comes in many pieces, and
 * @searched keeps each from being searched again. */
gsize sb_devtools_measure (const char *data, gsize length, gsize *searched);

/* Whether @message is an event whose name starts with @prefix. It is not parsed for that. */
gboolean sb_devtools_is_event (const char *message, const char *prefix);
