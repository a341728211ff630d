/* SPDX-License-Identifier: MIT */

/* A request's body, read from a socket that the caller writes to.
 *
 * The caller ends a whole body with shutdown(). If it closes the socket or
 * dies instead, reading fails, so that no server takes a part for the whole. */

#pragma once

#include <gio/gio.h>

/* Takes @fd. */
GInputStream *sb_upload_new (int fd);
