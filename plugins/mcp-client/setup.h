/* SPDX-License-Identifier: MIT */

/* mcp-client.add and mcp-client.renew */

#pragma once

#include "common/host.h"

void sb_setup_add (sunaba_call *call, SbJson params);
void sb_setup_renew (sunaba_call *call, SbJson params);
