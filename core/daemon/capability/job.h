/* SPDX-License-Identifier: MIT */

/* One call of a capability's method, from the bus to the plugin and back. */

#pragma once

#include "daemon/bus/bus.h"

/* An SbMethodFunc, for a session plugin's methods too. */
void sb_job_start (SbCall *call, SbJson options, gpointer plugin);
