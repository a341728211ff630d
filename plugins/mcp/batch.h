/* SPDX-License-Identifier: MIT */

#pragma once

#include "mcp/reply.h"

/* Answers a call of mcp.batch. */
void sb_batch_start (sunaba_call *call, SbJson params);

/* A batch's @result for a model: each call's blocks under a heading, so that an image stays one. */
SbReply *sb_batch_spread (SbJson result);
