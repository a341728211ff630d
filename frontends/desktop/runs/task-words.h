/* SPDX-License-Identifier: MIT */

/* Tasks in the user's language. */

#pragma once

#include "desktop/widgets.h"

gboolean sb_task_is_active (SbJson task);
gboolean sb_task_is_rehearsal (SbJson task);

/* What it did, such as "Moved 12 files in Invoices". In task-title.c. */
char *sb_word_task_title (SbJson task);

/* The title of a run whose receipt tells nothing, such as "Ran greet". */
char *sb_word_task_plainly (SbJson task);

/* The title, or for a task that has no receipt with it, its tool's name. */
char *sb_word_task_name (SbJson task);

const char *sb_word_status (SbJson task);

/* The line beneath @title: how it stands, its tool, who started it, and when. */
char *sb_word_task_byline (SbJson task, const char *title);

/* Why an undo leaves a path alone. @skipped is an item of its list. */
char *sb_word_skip (SbJson skipped);

/* Why a task from tasks.describe cannot be run again. NULL if it can, or that goes without saying.
 */
const char *sb_word_obstacle (SbJson task);
