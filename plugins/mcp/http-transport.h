/* SPDX-License-Identifier: MIT */

/* Streamable HTTP. Each legacy session is a client of its own, and all modern requests are one. */

#pragma once

#include <libsoup/soup.h>

#include "base/message.h"

/* For a request that has been admitted. */
void sb_http_handle (SoupServerMessage *message);

/* mcp.session, which this plugin calls itself to get a caller that is the assistant. */
void sb_http_on_session_call (sunaba_call *call, SbJson params);

void sb_http_end_sessions (void);
