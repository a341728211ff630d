/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* Appends the lines that differ, marked with - and +, among a few that do not.
 * Characters that could hide code from a reader are written as escapes. */
void sb_append_difference (GString *out, const char *before, const char *after);
