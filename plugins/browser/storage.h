/* SPDX-License-Identifier: MIT */

/* Follows localStorage and IndexedDB of the pages in the default context.
 *
 * Chromium says when an origin's storage has changed. One of its pages then reads all of it, by
 * js/page/read-storage.js, in a world of its own. Frames inside a page are not followed. */

#pragma once

#include "common/host.h"

/* @session has the items that the browser is given. With @hosts, only their origins are followed.
 * @on_change runs when the items have changed. */
gboolean sb_storage_init (SbJson session, GStrv hosts, void (*on_change) (void), GError **error);

/* Takes each of Chromium's messages, before anyone else answers it. */
void sb_storage_note (const char *message);

/* Until this, the storage is being restored, and is not read. */
void sb_storage_start (void);

guint sb_storage_count_pages (void);

/* The origin of the number @index among those that have had a page, or NULL. */
const char *sb_storage_get_origin (guint index);

/* Adds the items to an open array. */
void sb_storage_write (GString *out);

/* Add strings to an open array: what is not kept, in words, and the origins that have changed but
 * have no page left. */
void sb_storage_write_left_out (GString *out);
void sb_storage_write_unread (GString *out);

/* Reads that of each page anew. @func runs once that is done, or has taken too long. */
void sb_storage_flush (GSourceOnceFunc func, gpointer user_data);
