/* SPDX-License-Identifier: MIT */

/* The daemon's data in the user's language. */

#pragma once

#include "desktop/runs/task-words.h"
#include "desktop/widgets.h"

/* An RFC 3339 time in the local zone, with its date unless that is today. */
char *sb_word_time (SbJson time);
