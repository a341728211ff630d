/* SPDX-License-Identifier: MIT */

#pragma once

/* Tells the user of what has begun to wait for them, in one notification that the next replaces. */
void sb_notifier_start (void);
