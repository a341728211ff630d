/* SPDX-License-Identifier: MIT */

/* Cleans /Temp and trims the history: at start-up, and then every day. */

#pragma once

#include "daemon/daemon.h"

void sb_housekeeping_start (SbDaemon *daemon);

/* Notes that the history has grown, and trims it early if that is due. */
void sb_housekeeping_note_growth (SbDaemon *daemon, gsize bytes);
