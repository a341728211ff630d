/* SPDX-License-Identifier: MIT */

#include "daemon/store/sealed.h"

#include "base/schema.h"
#include "daemon/policy/metadata.h"

GStrv
sb_sealed_list_keys (SbStore *store, const char *tool, const char *space, GError **error)
{
  return sb_query_collect (sb_store_query (store,
                                           "SELECT key FROM sealed WHERE tool = ? AND space = ?",
                                           "ss", tool, space),
                           error);
}

gboolean
sb_sealed_mark_secrets (SbStore *store, const char *tool, SbJson metadata, GError **error)
{
  SbJson properties = sb_json_get (sb_json_get (metadata, "settingsSchema"), "properties");
  g_auto (GStrv) keys = sb_sealed_list_keys (store, tool, SB_SPACE_SETTINGS, error);

  if (keys == NULL)
    return FALSE;

  for (char **key = keys; *key != NULL; key++)
    if (sb_setting_is_secret (sb_json_get (properties, *key)) &&
        !sb_query_run (sb_store_query (store,
                                       "UPDATE sealed SET is_secret = 1 WHERE tool = ? AND key = ?",
                                       "ss", tool, *key),
                       error))
      return FALSE;

  return TRUE;
}

GStrv
sb_sealed_list_missing (SbStore *store, const char *tool, SbJson schema, GError **error)
{
  g_auto (GStrv) required = sb_json_to_strv (sb_json_get (schema, "required"));
  g_auto (GStrv) stored = NULL;
  g_autoptr (GStrvBuilder) missing = g_strv_builder_new ();

  if (required[0] != NULL &&
      (stored = sb_sealed_list_keys (store, tool, SB_SPACE_SETTINGS, error)) == NULL)
    return NULL;

  for (char **key = required; *key != NULL; key++)
    if (!g_strv_contains ((const char *const *) stored, *key) && sb_schema_needs (schema, *key))
      g_strv_builder_add (missing, *key);

  return g_strv_builder_end (missing);
}
