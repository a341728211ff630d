/* SPDX-License-Identifier: MIT */

/* What the window, the tray and the notifications all tell of. It emits "changed", and before that
 * "waiting-changed" if what waits for the user has. */

#pragma once

#include "desktop/link.h"

G_DECLARE_FINAL_TYPE (SbState, sb_state, SB, STATE, GObject)

struct _SbState
{
  GObject parent_instance;
  GHashTable *active; /* ids of the runs under way */
  GPtrArray *recent;  /* the last few tasks, as JSON, newest first */
  char *waiting;
  gboolean is_listing, is_outdated;
};

/* Returns: (transfer none) */
SbState *sb_state_get (void);

/* The items of waiting.list. Valid until control returns to the main loop. */
SbJson sb_state_get_waiting (void);
