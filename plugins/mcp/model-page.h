/* SPDX-License-Identifier: MIT */

/* A reply for a client that hands it to a model: content blocks alone, in pages
 * that the client does not cut. preview.h does the same job for programs. */

#pragma once

#include "mcp/quirks.h"
#include "mcp/reply.h"

/* Makes @reply the page that starts @offset characters in. @argument_bytes is
 * the size of the call's arguments. */
void sb_reply_page_for_model (SbReply *reply, const SbQuirks *quirks, gsize offset,
                              gsize argument_bytes);
