/* SPDX-License-Identifier: MIT */

/* What the window's bars, the tray and the notifications all tell of. It emits "changed". */

#pragma once

#include "desktop/link.h"

G_DECLARE_FINAL_TYPE (SbState, sb_state, SB, STATE, GObject)

struct _SbState
{
  GObject parent_instance;
  GHashTable *active; /* ids of the runs under way */
  GPtrArray *recent;  /* the last few tasks, as JSON, newest first */
  GStrv waiting;      /* for approval */
  GPtrArray *lacking; /* tools that were refused for missing settings */
};

/* Returns: (transfer none) */
SbState *sb_state_get (void);

/* NULL if nothing waits for approval. */
const char *sb_state_get_newest_waiting (void);

/* Forgets the newest of those that lack settings, until it is refused again. */
void sb_state_dismiss_lacking (void);

char *sb_word_waiting (const char *name);
char *sb_word_lacking (const char *name);
