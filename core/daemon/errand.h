/* SPDX-License-Identifier: MIT */

/* A script that the daemon runs for its own purposes, with no permissions and
 * no history: to read a tool's metadata, or to check a value against a schema. */

#pragma once

#include "daemon/daemon.h"

/* Gets the metadata, or main()'s result. Must end the call, now or later. */
typedef void (*SbErrandFunc) (SbDaemon *daemon, SbCall *call, SbJson value, const GError *error);

/* Works for @call, and stops if that is cancelled. @source is a JSON string.
 * With absent @arguments, only loads the module; otherwise calls main() with them. */
gboolean sb_errand_start (SbDaemon *daemon, SbCall *call, SbJson source, SbJson arguments,
                          SbErrandFunc func, GError **error);
