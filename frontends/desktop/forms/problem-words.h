/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/json.h"

/* What to tell the user at the field that has @problem, one of those that schemas.check lists.
 * NULL if there is nothing to say but that the value does not fit. */
char *sb_word_problem (SbJson problem);
