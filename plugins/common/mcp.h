/* SPDX-License-Identifier: MIT */

/* What the MCP server and the MCP client both know of the protocol. */

#pragma once

#include "base/json.h"

#define SB_MCP_PREFIX "io.modelcontextprotocol/"

enum
{
  SB_RPC_PARSE_ERROR = -32700,
  SB_RPC_INVALID_REQUEST = -32600,
  SB_RPC_METHOD_NOT_FOUND = -32601,
  SB_RPC_INVALID_PARAMS = -32602,
  SB_RPC_INTERNAL_ERROR = -32603,
  SB_RPC_RESOURCE_NOT_FOUND = -32002,
  SB_RPC_HEADER_MISMATCH = -32020,
  SB_RPC_MISSING_CAPABILITY = -32021,
  SB_RPC_UNSUPPORTED_VERSION = -32022,
};

/* Oldest first. */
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

/* Sunaba's name and version, as serverInfo or clientInfo. */
void sb_mcp_add_own_info (GString *out, const char *key);
