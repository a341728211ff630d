/* SPDX-License-Identifier: MIT */

/* A request's body, read from a socket that the caller writes to.
 *
 * The caller ends a whole body with shutdown(). If it closes the socket or
 * dies instead, the connection is cut. libsoup would send the last chunk even
 * after an error, and the server would take a part for the whole. */

#pragma once

#include <libsoup/soup.h>

/* Takes @fd. */
GInputStream *sb_upload_new (int fd);

/* Makes @upload, still unread, the body of @message. @length is -1 if unknown. */
void sb_upload_attach (GInputStream *upload, SoupMessage *message, gint64 length);

/* Cuts the connection, unless all of the body has been read. */
void sb_upload_abort (GInputStream *upload);
