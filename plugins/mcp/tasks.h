/* SPDX-License-Identifier: MIT */

/* MCP's tasks extension. A modern client that declares it gets a run that is
 * still going as a protocol task, and can poll it without the model's help. */

#pragma once

#include "mcp/request.h"

/* @task is the bus's. Ends @request. */
void sb_respond_with_task (SbRequest *request, SbJson task, const char *result_type);

void sb_handle_tasks_get (SbRequest *request, SbJson params);
void sb_handle_tasks_update (SbRequest *request, SbJson params);
void sb_handle_tasks_cancel (SbRequest *request, SbJson params);
