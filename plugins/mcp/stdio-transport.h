/* SPDX-License-Identifier: MIT */

/* The stdio transport: one message a line, on a socket that sunaba-mcp relays. */

#pragma once

#include "base/message.h"

/* Answers a call of mcp.serve. Borrows @fd. */
void sb_stdio_serve (sunaba_call *call, SbJson params, int fd);
