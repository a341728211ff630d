/* SPDX-License-Identifier: MIT */

/* tools/list and tools/call. A bus method whose description has a "tool" is an
 * MCP tool of that name; its "returns" says how to present the result. */

#pragma once

#include "mcp/request.h"

void sb_handle_tools_list (SbRequest *request, SbJson params);
void sb_handle_tools_call (SbRequest *request, SbJson params);

/* For the modern results that must say how they may be cached. */
void sb_add_cache_hints (GString *result);
