/* SPDX-License-Identifier: MIT */

#include "daemon/store/tools.h"

#include "base/json-writer.h"
#include "base/reason.h"
#include "base/typos.h"
#include "daemon/store/sealed.h"
#include "daemon/store/task.h"

static SbTool
read_tool (SbQuery *query)
{
  return (SbTool){ sb_query_string (query, 0), sqlite3_column_int64 (query, 1),
                   sb_query_json (query, 2),   sb_query_json (query, 3),
                   sb_query_json (query, 4),   sqlite3_column_int64 (query, 5) };
}

static void
fail_unknown (SbStore *store, const char *name, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (store, "SELECT name FROM tools", "");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *shown = sb_excerpt (name);
  g_autofree char *question = NULL;
  g_auto (GStrv) names = NULL;

  while (sb_query_step (query, NULL))
    g_strv_builder_add (builder, (const char *) sqlite3_column_text (query, 0));
  names = g_strv_builder_end (builder);
  question = sb_suggest (name, (const char *const *) names);

  /* The tool is there if only a version of it is not. */
  sb_fail_for (
      error, SB_REASON ("tool-gone", shown), SB_ERROR_NOT_FOUND,
      "No tool named \"%s\" is installed.%s list_more_tools and \"sunaba list\" show those that are.",
      shown, g_strv_contains ((const char *const *) names, name) ? "" : question);
}

SbQuery *
sb_tools_find_at (SbStore *store, const char *name, gint64 version, SbTool *tool, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      "SELECT name, tool_versions.version, metadata, source, lock, installed_ms"
      " FROM tools JOIN tool_versions USING (name)"
      " WHERE name = ? AND tool_versions.version = ifnull (nullif (?, 0), tools.version)",
      "si", name, version);
  GError *failure = NULL;

  if (sb_query_step (query, &failure))
    {
      *tool = read_tool (query);
      return g_steal_pointer (&query);
    }

  if (failure != NULL)
    g_propagate_error (error, failure);
  else if (error != NULL)
    fail_unknown (store, name, error);
  return NULL;
}

SbQuery *
sb_tools_find (SbStore *store, const char *name, SbTool *tool, GError **error)
{
  return sb_tools_find_at (store, name, 0, tool, error);
}

gboolean
sb_tools_list (SbStore *store, const char *first, SbToolFunc func, gpointer user_data,
               GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      "SELECT name, version, metadata, NULL, NULL, 0 FROM tools JOIN tool_versions USING (name, version)"
      " WHERE name >= ? ORDER BY name",
      "s", first);
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      SbTool tool = read_tool (query);

      if (!func (&tool, user_data))
        break;
    }

  return sb_propagate (failure, error);
}

gboolean
sb_tools_write_versions (SbStore *store, const char *name, GString *out, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store, "SELECT version, installed_ms FROM tool_versions WHERE name = ? ORDER BY version", "s",
      name);
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      sb_json_open (out, NULL, '{');
      sb_json_add_int (out, "version", sqlite3_column_int64 (query, 0));
      sb_json_add_time (out, "installedAt", sqlite3_column_int64 (query, 1));
      sb_json_close (out, '}');
    }

  return sb_propagate (failure, error);
}

gboolean
sb_tools_write_locks (SbStore *store, GString *out, GError **error)
{
  g_auto (GStrv) locks = sb_query_collect (
      sb_store_query (store, "SELECT DISTINCT lock FROM tool_versions WHERE lock IS NOT NULL", ""),
      error);

  for (char **lock = locks; lock != NULL && *lock != NULL; lock++)
    sb_json_add (out, NULL, sb_json_of (*lock));
  return locks != NULL;
}

/* The highest version below @bound, or 0. */
static gboolean
find_version_below (SbStore *store, const char *name, gint64 bound, gint64 *version, GError **error)
{
  return sb_query_get_int (
      sb_store_query (store,
                      "SELECT max (version) FROM tool_versions WHERE name = ? AND version < ?",
                      "si", name, bound),
      version, error);
}

gboolean
sb_tools_find_version (SbStore *store, const char *name, gint64 *version, GError **error)
{
  SbTool tool = { 0 };
  g_autoptr (SbQuery) query = sb_tools_find (store, name, &tool, error);

  *version = tool.version;
  return query != NULL;
}

static gboolean
make_current (SbStore *store, const char *name, gint64 version, GError **error)
{
  g_autoptr (SbQuery) query = NULL;
  SbTool tool;

  if (sb_query_run (sb_store_query (store, "REPLACE INTO tools VALUES (?, ?)", "si", name, version),
                    error))
    query = sb_tools_find (store, name, &tool, error);

  return query != NULL && sb_sealed_mark_secrets (store, name, tool.metadata, error);
}

gboolean
sb_tools_add (SbStore *store, SbTool *tool, GError **error)
{
  gboolean ok;

  if (!find_version_below (store, tool->name, G_MAXINT64, &tool->version, error) ||
      !sb_store_begin (store, error))
    return FALSE;

  tool->version++;
  ok = sb_query_run (sb_store_query (store, "INSERT INTO tool_versions VALUES (?, ?, ?, ?, ?, ?)",
                                     "siijjj", tool->name, tool->version, g_get_real_time () / 1000,
                                     tool->metadata, tool->source, tool->lock),
                     error) &&
       make_current (store, tool->name, tool->version, error);
  return sb_store_end (store, ok, error);
}

gboolean
sb_tools_roll_back (SbStore *store, const char *name, gint64 *version, GError **error)
{
  gint64 current;

  if (!sb_tools_find_version (store, name, &current, error) ||
      !find_version_below (store, name, current, version, error))
    return FALSE;
  if (*version == 0)
    return sb_fail_for (error, SB_REASON ("no-earlier-version"), SB_ERROR_NOT_FOUND,
                        "%s has no version before %" G_GINT64_FORMAT ".", name, current);

  return sb_store_begin (store, error) &&
         sb_store_end (store, make_current (store, name, *version, error), error);
}

gboolean
sb_tools_write_past_source (SbStore *store, const char *name, gint64 version, gint64 installed_ms,
                            GString *out, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store,
      "SELECT source FROM tool_versions WHERE version = ?2 AND installed_ms = ?3"
      " AND name IN (SELECT ?1 UNION SELECT shelf FROM tool_changes WHERE name = ?1)",
      "sii", name, version, installed_ms);
  GError *failure = NULL;

  if (sb_query_step (query, &failure))
    sb_json_add (out, "source", sb_query_json (query, 0));
  return sb_propagate (failure, error);
}
