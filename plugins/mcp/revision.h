/* SPDX-License-Identifier: MIT */

/* The revisions of MCP, oldest first. */

#pragma once

#include "base/json.h"

typedef enum
{
  SB_MCP_UNKNOWN,
  SB_MCP_2024_11_05,
  SB_MCP_2025_03_26, /* audio, tool annotations; JSON-RPC batches, in this one only */
  SB_MCP_2025_06_18, /* structured content, resource links */
  SB_MCP_2025_11_25,
  SB_MCP_2026_07_28, /* no handshake: each request stands alone */

  SB_MCP_LAST_LEGACY = SB_MCP_2025_11_25,
  SB_MCP_MODERN = SB_MCP_2026_07_28,
} SbRevision;

SbRevision sb_revision_from_json (SbJson name);
const char *sb_revision_name (SbRevision revision);
