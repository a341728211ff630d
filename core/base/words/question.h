/* SPDX-License-Identifier: MIT */

/* A tool's question in words. @question is an entry of questions.list, or a run's "ask" event:
 *
 *   taskId, token, askedAt
 *   name               the tool's, unless it is a one-off script
 *   message, choices?  the tool's own words
 *   secret             the answer must not pass through an MCP client */

#pragma once

#include "base/json.h"

/* Who asks, and the message, marked as the tool's. */
char *sb_question_describe (SbJson question);
