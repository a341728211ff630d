/* SPDX-License-Identifier: MIT */

/* The one prompt, which clients show as a command: have the assistant write a tool. */

#pragma once

#include "mcp/request.h"

void sb_handle_prompts_list (SbRequest *request, SbJson params);
void sb_handle_prompts_get (SbRequest *request, SbJson params);
