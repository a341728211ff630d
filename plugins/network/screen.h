/* SPDX-License-Identifier: MIT */

/* Keeps a credential out of the response to a request that was signed with it. Error pages echo
 * headers, and a key in the query comes back in Location and in links. */

#pragma once

#include "base/mask.h"
#include "network/response.h"

typedef struct SbScreen SbScreen;

/* @mask and @head must outlive it. */
SbScreen *sb_screen_new (SbMask *mask, const SbHead *head, const char *method);
void sb_screen_free (SbScreen *screen);

/* Removes the request's @headers that ask for a part of the response, and tells whether it had any.
 * No key could be found in the parts that a tool chose. */
gboolean sb_screen_drop_ranges (SoupMessageHeaders *headers);

/* The head as the tool may see it. The body is decoded here, so the head no longer says otherwise.
 */
const SbHead *sb_screen_get_head (SbScreen *screen);

/* Fails if the body is in a coding that cannot be searched. */
gboolean sb_screen_check (SbScreen *screen, GError **error);

/* Takes @piece, once sb_screen_read() has used up the last. */
void sb_screen_feed (SbScreen *screen, GBytes *piece);

/* The next bytes for the tool. Returns NULL on failure, and when all that was fed is used up. */
GBytes *sb_screen_read (SbScreen *screen, gboolean was_last, GError **error);

gboolean sb_screen_has_hidden (SbScreen *screen);
