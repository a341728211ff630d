/* SPDX-License-Identifier: MIT */

/* tools/list and tools/call. A bus method whose description has a "tool" is an
 * MCP tool of that name; its "returns" says how to present the result. */

#pragma once

#include "mcp/request.h"

void sb_handle_tools_list (SbRequest *request, SbJson params);
void sb_handle_tools_call (SbRequest *request, SbJson params);

gboolean sb_lists_installed_tools (void);
