/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/entry.h"
#include "files/undo.h"

/* The first half of an undo, which changes nothing: what is to become of each path. */

typedef struct SbStep SbStep;

#define SB_CANNOT_GO_BACK SB_SKIP ("cannot_go_back", "It was moved here, and cannot go back.")
#define SB_DATABASE_IN_USE                                                                         \
  "It is a database that is in use, or was left in a transaction. Undo again once it has been closed."

struct SbStep
{
  const SbEntry *entry;
  gboolean is_as_left;
  gboolean has_earlier_entry;
  enum
  {
    SB_TO_DO,
    SB_NOTHING_TO_DO,
    SB_SKIPPED,
    SB_WITH_FOLDER, /* it goes back with the rename of a folder above it */
  } verdict;

  /* For a file or folder that is moved back: the step for where it is, and the step for where it
   * was. */
  SbStep *carrier;
  SbStep *origin;
  char *aside; /* where it waits, if it was in another's way */

  SbStep *folder; /* for SB_WITH_FOLDER, the origin that is renamed back */
  SbStep *source; /* for a copy that a move made, the step for its original */

  /* Something else is to be put back at its path, or at one above it. */
  gboolean is_in_the_way;
};

/* @entries is in the order of the paths, with each path's latest first. Those that are skipped go
 * into @report. Fails if no path can be reached.
 *
 * Returns: an SbStep for each path, which borrows its entry. */
GArray *sb_steps_choose (SbTree *tree, GPtrArray *entries, SbUndoReport *report, GError **error);

void sb_step_skip (SbStep *step, SbUndoReport *report, SbSkip reason);

/* The same, and what could only be done together with it. */
void sb_step_give_up (SbStep *step, SbUndoReport *report, SbSkip reason);
