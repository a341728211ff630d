/* SPDX-License-Identifier: MIT */

/* The conventions that all capabilities share, applied to a call's options. */

#pragma once

#include "daemon/capability/inputs.h"
#include "daemon/capability/outputs.h"

/* @options have passed the schema @params. Returns them as the plugin gets them: with defaults,
 * the output's format, times in seconds, pages as ranges, and each input's path. */
char *sb_options_prepare (SbJson params, SbJson options, SbInputs *inputs, SbOutputs *outputs,
                          GError **error);
