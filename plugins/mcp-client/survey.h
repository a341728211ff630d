/* SPDX-License-Identifier: MIT */

/* The methods that have servers listed. */

#pragma once

#include "common/host.h"

/* Lists @name afresh. With @describes, the result has its revision of MCP and its tools. */
void sb_survey_one (sunaba_call *call, const char *name, gboolean describes);

/* Lists those that have never been, and answers with the problems. */
void sb_survey_unlisted (sunaba_call *call);
