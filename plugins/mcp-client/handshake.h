/* SPDX-License-Identifier: MIT */

/* Finds the newest revision that a server shares with us. */

#pragma once

#include "mcp-client/rpc.h"

/* Starts @rpc, and sets its revision. A result has the server's capabilities. To stop it, close
 * @rpc. */
void sb_shake_hands (SbRpc *rpc, SbAnswerFunc func, gpointer user_data);
