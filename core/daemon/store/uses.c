/* SPDX-License-Identifier: MIT */

#include "daemon/store/uses.h"

#include "base/error.h"
#include "base/json-writer.h"

#define SELECT_USES(condition)                                                                     \
  "SELECT uses.tool, id, ended_ms, max (seq) FROM uses JOIN tasks USING (seq) WHERE " condition    \
  " GROUP BY uses.tool ORDER BY ended_ms DESC"

gboolean
sb_uses_write (SbStore *store, const char *resource, GString *out, GError **error)
{
  g_autoptr (SbQuery) query =
      sb_store_query (store,
                      g_str_has_prefix (resource, "host:*") ? SELECT_USES ("resource GLOB ?")
                                                            : SELECT_USES ("resource = ?"),
                      "s", resource);
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      const char *tool = sb_query_string (query, 0);

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "name", *tool != '\0' ? tool : NULL);
      sb_json_add_string (out, "taskId", sb_query_string (query, 1));
      sb_json_add_time (out, "endedAt", sqlite3_column_int64 (query, 2));
      sb_json_close (out, '}');
    }

  return sb_propagate (failure, error);
}
