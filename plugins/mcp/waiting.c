/* SPDX-License-Identifier: MIT */

#include "mcp/waiting.h"

#include "base/json-writer.h"

/* A tool with a timeout up to SHORT_TOOL_MS is waited for, though not as long
 * as that, since clients give up at 60 s. Any other becomes a task sooner. */
#define SHORT_TOOL_MS 60000
#define WAIT_FOR_SHORT_MS 55000
#define WAIT_FOR_LONG_MS 10000
#define WAIT_FOR_TASK_MS 45000

void
sb_add_default_wait (GString *params, const char *method)
{
  if (g_str_equal (method, "tasks.wait"))
    sb_json_add_int (params, "waitMs", WAIT_FOR_TASK_MS);
  if (!g_str_has_prefix (method, "runs."))
    return;

  sb_json_add_int (params, "waitMs", WAIT_FOR_LONG_MS);
  sb_json_open (params, "_extension", '{');
  sb_json_add_int (params, "waitMs", WAIT_FOR_SHORT_MS - WAIT_FOR_LONG_MS);
  sb_json_add_int (params, "maxTimeoutMs", SHORT_TOOL_MS);
  sb_json_close (params, '}');
}
