/* SPDX-License-Identifier: MIT */

/* The part of a response's body that has come and has not been read, and the window that bounds
 * it. A window starts small, for the many bodies that are never read, and widens where it is what
 * holds a transfer back. */

#pragma once

#include <glib.h>

#include "base/bounds.h"

#define SB_FIRST_WINDOW_BYTES (256 * SB_KIB)

/* Empty when zeroed. */
typedef struct
{
  GQueue pieces; /* of GByteArray */
  gsize n_bytes;
  gsize extra_bytes;  /* of the window, beyond the first */
  gsize passed_bytes; /* since it last widened */
} SbInbox;

void sb_inbox_add (SbInbox *inbox, const guint8 *data, gsize length);

/* Returns the next piece, which is empty if there is none. */
GBytes *sb_inbox_take (SbInbox *inbox);

/* Whether a window's worth has been read, and the reader now has to wait. */
gboolean sb_inbox_is_starved (const SbInbox *inbox);
gboolean sb_inbox_is_half_full (const SbInbox *inbox);

/* Returns the window's new size, or 0 if it may not grow. */
gsize sb_inbox_widen (SbInbox *inbox);
void sb_inbox_clear (SbInbox *inbox);
