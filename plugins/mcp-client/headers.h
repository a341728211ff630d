/* SPDX-License-Identifier: MIT */

/* The HTTP headers in which the revision 2026-07-28 repeats parts of a call, and the challenge with
 * which a server asks for a login. */

#pragma once

#include "base/json.h"

/* Whether a tool's inputSchema has "x-mcp-header" anywhere. */
gboolean sb_headers_are_asked_for (SbJson schema);

/* Whether each of those marks is as MCP allows. A tool with one that is not must not be used. */
gboolean sb_headers_check_schema (SbJson schema, GError **error);

/* The list of headers for a call of @tool. @schema has passed that check, or is absent. */
char *sb_headers_write (SbJson tool, SbJson schema, SbJson arguments);

/* A parameter of WWW-Authenticate, or NULL. @challenge may be NULL. */
char *sb_challenge_get (const char *challenge, const char *name);
