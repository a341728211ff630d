/* SPDX-License-Identifier: MIT */

#pragma once

#include "cli/cli.h"
#include "common/server-draft.h"

/* Tells the user what came of it. Returns the result of mcp-client.add. */
char *sb_add_server (SbCli *cli, const SbDraft *draft, GError **error);
