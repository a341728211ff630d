/* SPDX-License-Identifier: MIT */

/* What the plugin's methods answer alike. */

#pragma once

#include "common/host.h"
#include "network/target.h"

/* Ends @call, and records a refusal in its receipt. @target may be NULL. */
void sb_answer_fail (sunaba_call *call, const SbTarget *target, const GError *error);

/* Sends the caller one end of a new socket pair with an event. Returns the other, or -1. */
int sb_answer_emit_socket (sunaba_call *call, const char *name, SbJson event, GError **error);
