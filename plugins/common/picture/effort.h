/* SPDX-License-Identifier: MIT */

/* Suits libvips to the size of a call. For a small picture, waking threads and
 * compiling vector code take longer than the work itself. */

#pragma once

/* A call starts out as a small one. */
void sb_effort_reset (void);

/* Tells of a frame that the call will read or make. */
void sb_effort_expect (int width, int height);
