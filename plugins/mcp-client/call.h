/* SPDX-License-Identifier: MIT */

/* mcp-client.call */

#pragma once

#include "common/host.h"

void sb_call_tool (sunaba_call *bus_call, SbJson params);
