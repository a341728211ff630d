/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/json.h"

/* Says what a rehearsal would do, in lines that each end in a newline. @summary is its receipt's
 * "rehearsal". Each kind of change gets @max_lines at most. */
char *sb_rehearsal_describe (SbJson summary, guint max_lines);

/* Whether applying it would do anything. */
gboolean sb_rehearsal_is_worth_applying (SbJson summary);
