/* SPDX-License-Identifier: MIT */

#include "common/mcp.h"

#include "base/json-writer.h"
#include "build-config.h"

static const char *const names[] = {
  [SB_MCP_2024_11_05] = "2024-11-05", [SB_MCP_2025_03_26] = "2025-03-26",
  [SB_MCP_2025_06_18] = "2025-06-18", [SB_MCP_2025_11_25] = "2025-11-25",
  [SB_MCP_2026_07_28] = "2026-07-28",
};

SbRevision
sb_revision_from_json (SbJson name)
{
  for (gsize i = SB_MCP_UNKNOWN + 1; i < G_N_ELEMENTS (names); i++)
    if (sb_json_equals (name, names[i]))
      return (SbRevision) i;

  return SB_MCP_UNKNOWN;
}

const char *
sb_revision_name (SbRevision revision)
{
  return names[revision];
}

void
sb_mcp_add_own_info (GString *out, const char *key)
{
  sb_json_add (out, key, sb_json_of ("{\"name\":\"sunaba\",\"version\":\"" SB_VERSION "\"}"));
}
