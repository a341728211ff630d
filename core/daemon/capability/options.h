/* SPDX-License-Identifier: MIT */

/* Finds the inputs and outputs among a call's options. */

#pragma once

#include "daemon/capability/inputs.h"
#include "daemon/capability/outputs.h"

/* @options have passed the schema @params. Returns them with defaults and each input's
 * path, and aims @outputs. The rest is done in the sandbox, by host/options.c. */
char *sb_options_prepare (SbJson params, SbJson options, SbInputs *inputs, SbOutputs *outputs,
                          GError **error);
