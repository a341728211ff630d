/* SPDX-License-Identifier: MIT */

/* Tells those who have called changes.watch what has changed, so that a window never polls.
 *
 *   task     a run as tasks.list has it, at each step. It comes at once for those under way
 *   changed  {topic}: after a call of a method whose description has that under "changes" */

#pragma once

#include "daemon/daemon.h"
#include "daemon/task.h"

void sb_changes_note_task (SbDaemon *daemon, SbTask task);

/* @topic is a JSON string. */
void sb_changes_note (SbJson topic, gpointer daemon);
