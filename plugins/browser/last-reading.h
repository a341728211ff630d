/* SPDX-License-Identifier: MIT */

/* Reads the storage of each origin once more, after the user's windows have closed. What a page
 * wrote in its last moment would otherwise be missed. A hidden page shows each origin as empty, so
 * no request leaves. */

#pragma once

/* Call once while a window is open. Chromium makes no hidden page after that. */
void sb_last_reading_prepare (void);

/* @done runs once, also if that fails or takes too long. */
void sb_last_reading_start (void (*done) (void));

/* Takes each of Chromium's messages, after storage.h has. */
void sb_last_reading_note (const char *message);
