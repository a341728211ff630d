/* SPDX-License-Identifier: MIT */

#include "daemon/store/offered.h"

#include <string.h>

#include "base/account-name.h"
#include "base/json-writer.h"
#include "base/reason.h"

#define MAX_NAME_BYTES 128

/* The server's own timeout ends a call long before this. */
#define CALLER_TIMEOUT_MS 86400000

#define CALLER_SOURCE                                                                              \
  "import { tools } from \"@deeptask/sandbox\";\n"                                                 \
  "\n"                                                                                             \
  "// Sunaba's own script for a direct call. An error need not point at its lines.\n"              \
  "export const main = (input) =>\n"                                                               \
  "  tools.call(%s, input, { raw: true }).catch((error) => {\n"                                    \
  "    throw Object.assign(error, { stack: \"\" });\n"                                             \
  "  });\n"

/* A "*" would make the name a pattern, and a name is shown to the user in approvals. */
static gboolean
is_fit_name (const char *name)
{
  if (name == NULL || *name == '\0' || strlen (name) > MAX_NAME_BYTES)
    return FALSE;

  for (; *name != '\0'; name = g_utf8_next_char (name))
    if (*name == '*' || !g_unichar_isprint (g_utf8_get_char (name)))
      return FALSE;

  return TRUE;
}

/* By the specification, a tool that says nothing may change anything, and may reach anywhere. */
static gboolean
insert (SbStore *store, const char *account, SbJson tool, GError **error)
{
  g_autofree char *own_name = sb_json_get_string (tool, "name");
  g_autofree char *name = g_strconcat (sb_account_get_plain_name (account), "/", own_name, NULL);
  g_autofree char *title = sb_json_get_string (tool, "title");
  g_autofree char *description = sb_json_get_string (tool, "description");
  const char *words = description != NULL ? description : title;
  SbJson read_only, open_world;

  sb_json_unpack (sb_json_get (tool, "annotations"), "readOnlyHint", &read_only, "openWorldHint",
                  &open_world, NULL);
  return !is_fit_name (own_name) ||
         sb_query_run (
             sb_store_query (store, "REPLACE INTO offered_tools VALUES (?, ?, ?, ?, ?, ?)",
                             "ssiisj", name, account, (gint64) sb_json_is_true (read_only),
                             (gint64) (sb_json_type (open_world) != SB_JSON_BOOLEAN ||
                                       sb_json_is_true (open_world)),
                             words != NULL ? words : "", tool),
             error);
}

gboolean
sb_offered_remove (SbStore *store, const char *account, GError **error)
{
  return sb_query_run (
      sb_store_query (store, "DELETE FROM offered_tools WHERE account = ?", "s", account), error);
}

static gboolean
store_all (SbStore *store, const char *account, SbJson tools, const char *revision, GError **error)
{
  gboolean ok = sb_offered_remove (store, account, error) &&
                sb_query_run (sb_store_query (store, "UPDATE accounts SET offer = ? WHERE name = ?",
                                              "ss", revision, account),
                              error);
  SbJson tool;

  for (SbJsonIter iter = sb_json_iter (tools); ok && sb_json_next (&iter, NULL, &tool);)
    ok = insert (store, account, tool, error);
  return ok;
}

gboolean
sb_offered_refuse_server (const char *account, GError **error)
{
  g_autofree char *shown = sb_excerpt (sb_account_get_plain_name (account));

  return sb_fail_for (
      error, SB_REASON ("server-missing", shown), SB_ERROR_NOT_FOUND,
      "There is no server named %s. list_more_tools shows the tools of those that there are. Only the user can add one, with \"sunaba server add\" or \"sunaba server import\".",
      shown);
}

/* The revision covers the hosts too: another server that takes the name needs a new decision. */
char *
sb_offered_replace (SbStore *store, const char *account, SbJson tools, GError **error)
{
  g_auto (GStrv) row = sb_query_collect (
      sb_store_query (store, "SELECT hosts, ifnull (offer, '') FROM accounts WHERE name = ?", "s",
                      account),
      error);
  g_autofree char *revision = NULL;

  if (row != NULL && row[0] == NULL)
    sb_offered_refuse_server (account, error);
  if (row == NULL || row[0] == NULL)
    return NULL;

  revision = g_compute_hmac_for_data (G_CHECKSUM_SHA256, (const guchar *) row[0], strlen (row[0]),
                                      (const guchar *) tools.text, tools.length);
  if (!g_str_equal (revision, row[1]) &&
      !(sb_store_begin_batch (store, error) &&
        sb_store_end (store, store_all (store, account, tools, revision, error), error)))
    return NULL;

  return g_steal_pointer (&revision);
}

static SbQuery *
query_tool (SbStore *store, const char *name)
{
  return sb_store_query (
      store,
      "SELECT offer, approves != 'nothing', definition, is_read_only FROM accounts"
      " LEFT JOIN offered_tools AS tool ON tool.name = ?1"
      " WHERE accounts.name = '" SB_SERVER_PREFIX "' || substr (?1, 1, instr (?1, '/') - 1)",
      "s", name);
}

SbQuery *
sb_offered_find (SbStore *store, const char *name, SbOffered *offered, GError **error)
{
  g_autoptr (SbQuery) query = query_tool (store, name);
  g_autofree char *account = NULL;
  GError *failure = NULL;

  if (sb_query_step (query, &failure))
    {
      *offered = (SbOffered){ sb_query_string (query, 0), sqlite3_column_int (query, 1),
                              sb_query_json (query, 2), sqlite3_column_int (query, 3) };
      return g_steal_pointer (&query);
    }

  account = sb_account_of_tool (name);
  if (sb_propagate (failure, error))
    sb_offered_refuse_server (account, error);
  return NULL;
}

gboolean
sb_offered_refuse_unknown (const char *name, GError **error)
{
  g_autofree char *shown = sb_excerpt (name);

  return sb_fail_for (error, SB_REASON ("server-lacks-tool", shown), SB_ERROR_NOT_FOUND,
                      "The server has no tool \"%s\". list_more_tools finds those that it has.",
                      shown);
}

gboolean
sb_offered_check_listed (SbStore *store, const char *name, GError **error)
{
  g_autoptr (SbQuery) query = NULL;
  SbOffered offered;

  if (strchr (name, '/') == NULL)
    return TRUE;

  query = sb_offered_find (store, name, &offered, error);
  return query != NULL && (offered.revision == NULL || offered.definition.text != NULL ||
                           sb_offered_refuse_unknown (name, error));
}

static char *
write_caller_metadata (const char *name)
{
  GString *metadata = sb_json_new ('{');

  sb_json_add_strv (metadata, "toolsAllowed", (const char *const[]){ name, NULL });
  sb_json_add_int (metadata, "defaultTimeout", CALLER_TIMEOUT_MS);
  return sb_json_end (metadata);
}

static char *
write_caller_source (const char *name)
{
  g_autoptr (GString) quoted = g_string_new (NULL);
  g_autofree char *code = NULL;
  GString *source = g_string_new (NULL);

  sb_json_add_string (quoted, NULL, name);
  code = g_strdup_printf (CALLER_SOURCE, quoted->str);
  sb_json_add_string (source, NULL, code);
  return g_string_free (source, FALSE);
}

/* The texts pass through a query, which keeps a copy of its row for as long as the caller needs. */
static SbQuery *
make_caller (SbStore *store, const char *name, SbTool *tool, GError **error)
{
  g_autofree char *metadata = write_caller_metadata (name);
  g_autofree char *source = write_caller_source (name);
  g_autoptr (SbQuery) query =
      sb_store_query (store, "SELECT ? || '', ? || '', ? || ''", "sss", name, metadata, source);

  if (!sb_query_step (query, error))
    return NULL;

  *tool =
      (SbTool){ sb_query_string (query, 0), 1, sb_query_json (query, 1), sb_query_json (query, 2) };
  return g_steal_pointer (&query);
}

SbQuery *
sb_tools_find_callable (SbStore *store, const char *name, gint64 version, SbTool *tool,
                        GError **error)
{
  const char *slash = strchr (name, '/');
  g_autoptr (SbQuery) query = NULL;
  SbOffered offered;

  if (slash == NULL)
    return sb_tools_find_at (store, name, version, tool, error);

  /* Whether the server has the tool is known for sure only once it runs. */
  query = sb_offered_find (store, name, &offered, error);
  return query != NULL && (is_fit_name (slash + 1) || sb_offered_refuse_unknown (name, error))
             ? make_caller (store, name, tool, error)
             : NULL;
}

gboolean
sb_offered_list (SbStore *store, const char *first, SbOfferedFunc func, gpointer user_data,
                 GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store, "SELECT name, description FROM offered_tools WHERE name >= ? ORDER BY name", "s",
      first);
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    if (!func (sb_query_string (query, 0), sb_query_string (query, 1), user_data))
      break;

  return sb_propagate (failure, error);
}

gboolean
sb_offered_is_open (SbStore *store, const char *account, const SbGrant *grant, gboolean *is_open,
                    GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store, "SELECT name FROM offered_tools WHERE account = ? AND is_open", "s", account);
  GError *failure = NULL;

  *is_open = FALSE;
  while (!*is_open && sb_query_step (query, &failure))
    *is_open = sb_grant_allows_tool (grant, sb_query_string (query, 0));

  return sb_propagate (failure, error);
}

gboolean
sb_offered_has_unlisted (SbStore *store, gboolean *has_unlisted, GError **error)
{
  gint64 found;

  if (!sb_query_get_int (sb_store_query (store,
                                         "SELECT 1 FROM accounts WHERE name GLOB '" SB_SERVER_PREFIX
                                         "*' AND offer IS NULL",
                                         ""),
                         &found, error))
    return FALSE;

  *has_unlisted = found != 0;
  return TRUE;
}
