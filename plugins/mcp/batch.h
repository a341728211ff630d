/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/message.h"

/* Answers a call of mcp.batch. */
void sb_batch_start (sunaba_call *call, SbJson params);
