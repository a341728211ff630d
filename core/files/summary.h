/* SPDX-License-Identifier: MIT */

#pragma once

#include "files/overlay.h"

/* Adds what a rehearsal comes to, leaving out its detours, to an open object:
 *
 *   made, changed, removed   paths. That of a folder ends in a slash
 *   moved                    {from, to}. A folder stands for all that it holds
 *   counts                   the length of each list, before it was cut to 1,000 */
void sb_summary_write (const SbOverlay *overlay, GString *out);

/* An object of the same with nothing cut, and with "contents": for each file that is made or
 * changed, {path, own, origin}. @own is its name in rehearsed/TASK, and @origin the file that it
 * replaces. */
char *sb_summary_write_whole (const SbOverlay *overlay);
