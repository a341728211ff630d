/* SPDX-License-Identifier: MIT */

/* Cleans /Temp and trims the history: at start-up, every day, and when the history is full. */

#pragma once

#include "daemon/run/run.h"

void sb_housekeeping_start (SbRunner *runner);
void sb_housekeeping_stop (void);
