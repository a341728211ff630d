/* SPDX-License-Identifier: MIT */

/* Running a task of the history again. */

#pragma once

#include "daemon/run/run.h"

/* Adds these to an open object, for a @task that has its input:
 *
 *   source, arguments, isMasked   as far as they are kept
 *   canRepeat                     or else "obstacle", a code from the table in repeat.c
 *   toolHasChanged                the version that ran is not the current one */
gboolean sb_repeat_describe (SbRunner *runner, const SbTask *task, GString *out, GError **error);

/* Submits the run of the task @id anew, with what @request says of its caller. A tool that has
 * changed since is refused, unless @takes_current. */
SbRun *sb_repeat (SbRunner *runner, const char *id, gboolean takes_current, SbRunRequest request,
                  GError **error);
