/* SPDX-License-Identifier: MIT */

/* Puts a run's question to the user, at their MCP client's own prompt.
 *
 * The answer comes from the client, never from a tool's arguments, so the model
 * cannot give it. It is a yes or a no to an approval, or the answer to a tool's own
 * question. The daemon never sends one here that asks for a secret. */

#pragma once

#include "mcp/request.h"

/* Whether @capabilities, a client's, include forms. */
gboolean sb_can_elicit (SbJson capabilities);

/* For the "question" or "ask" event of @request's call. In the modern era this answers
 * the request, and the client's retry brings the reply. */
void sb_elicit (SbRequest *request, SbJson question);

/* A legacy client's response to one of our requests. */
void sb_elicitation_receive (SbClient *client, SbJson id, SbJson result);

/* A modern client's retry. Goes on waiting for the run, and passes that to @on_answer. */
void sb_elicitation_resume (SbRequest *request, SbJson params, SbRequestFunc on_answer);

/* Says no to the approvals that are open. A tool's question can still be answered elsewhere. */
void sb_elicitation_close (SbClient *client);
