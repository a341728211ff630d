/* SPDX-License-Identifier: MIT */

/* The address on loopback to which the user's browser is sent back, as in RFC 8252. */

#pragma once

#include <glib.h>

typedef struct SbCallback SbCallback;

/* Runs at most once, with the parameters of the request that has the right state. The browser waits
 * for its page until sb_callback_close(). */
typedef void (*SbCallbackFunc) (GHashTable *parameters, gpointer user_data);

/* A @port of 0 stands for any. */
SbCallback *sb_callback_open (guint16 port, const char *state, SbCallbackFunc func,
                              gpointer user_data, GError **error);
const char *sb_callback_get_url (SbCallback *callback);

/* Shows @text to a browser that waits, and frees @callback. @closed runs later, once the port is
 * free. */
void sb_callback_close (SbCallback *callback, const char *text, GSourceOnceFunc closed);
