/* SPDX-License-Identifier: MIT */

/* Words a remote server's HTTP status for whoever made the call. */

#pragma once

#include "mcp-client/transport.h"

/* @answer has the status, and any challenge and refusal. */
GError *sb_http_describe_failure (const SbDefinition *definition, const SbAnswer *answer,
                                  const GString *body);
