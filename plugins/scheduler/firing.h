/* SPDX-License-Identifier: MIT */

/* Starts runs when they are due. */

#pragma once

#include <glib.h>

/* Looks at the schedules again, on a later turn. Call it after any change to them. */
void sb_firing_review (void);

/* Starts no more, and ends the calls that are open. */
void sb_firing_stop (void);
