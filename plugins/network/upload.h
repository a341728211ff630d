/* SPDX-License-Identifier: MIT */

/* Sends a request's body, from a socket that the caller writes to.
 *
 * The caller ends a body of unknown length with shutdown(). If it closes the socket or dies
 * instead, the end is not sent, so the server cannot take a part for the whole. */

#pragma once

#include "network/exchange.h"

/* Takes @fd. @length is -1 if unknown. No more than @length is sent: the server would read the
 * rest as a second request. @exchange is not freed before @callback. */
void sb_upload (SbExchange *exchange, int fd, gint64 length, GAsyncReadyCallback callback,
                gpointer user_data);

/* The error is an SB_ERROR if it was the caller that broke off. */
gboolean sb_upload_finish (GAsyncResult *result, GError **error);
