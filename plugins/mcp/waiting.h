/* SPDX-License-Identifier: MIT */

/* How long a call waits for a run before it is answered with a task. */

#pragma once

#include <glib.h>

/* Adds the wait to @params, the open object for the core's @method, if that is one that waits. */
void sb_add_default_wait (GString *params, const char *method);
