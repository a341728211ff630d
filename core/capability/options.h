/* SPDX-License-Identifier: MIT */

/* The conventions that all capabilities share, applied to a call's options. */

#pragma once

#include "capability/inputs.h"
#include "capability/outputs.h"

/* @options have passed the schema @params. Returns them as the plugin gets them: with defaults,
 * the output's format, times in seconds, pages as ranges, and each input's path. */
char *sb_options_prepare (SbJson params, SbJson options, SbInputs *inputs, SbOutputs *outputs,
                          GError **error);

/* Seconds, from a number or "[[HH:]MM:]SS.mmm". Negative if it is neither. */
double sb_parse_time (SbJson value);

/* Adds [first, last] for each range to an open array. "3-" ends in null. */
gboolean sb_parse_pages (SbJson value, GString *out);
