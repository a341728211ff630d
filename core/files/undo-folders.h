/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/undo-steps.h"

/* A folder that was renamed in a share goes back by one rename, with whatever the user has done in
 * it since. Taking it back file by file would leave their newer files behind, and half a repository
 * in each place.
 *
 * Pairs such folders, gives what went along with them SB_WITH_FOLDER, and sets is_in_the_way. */
void sb_steps_pair_folders (SbTree *tree, GArray *steps);
