/* SPDX-License-Identifier: MIT */

#include "daemon/store/accounts.h"

#include "base/account-name.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/store/offered.h"
#include "daemon/store/rehearsed.h"

/* A server elsewhere gets all that it is sent, whatever its tools say, so its host is what counts.
 * One on this machine matters for where it passes that on to. */
static gboolean
is_local_server (const char *name, const char *hosts)
{
  return sb_account_is_server (name) &&
         g_regex_match_simple ("^\\[(\\]|\"(localhost|127[.\\d]+|\\[::1\\])[:\"])", hosts, 0, 0);
}

static gboolean
add_terms (SbStore *store, const SbGrant *grant, const char *name, GString *terms, GError **error)
{
  g_auto (GStrv) row = sb_query_collect (
      sb_store_query (store, "SELECT hosts, approves, details FROM accounts WHERE name = ?", "s",
                      name),
      error);
  gboolean is_open = FALSE;

  if (row == NULL || row[0] == NULL)
    return row != NULL;
  if (is_local_server (name, row[0]) && !sb_offered_is_open (store, name, grant, &is_open, error))
    return FALSE;

  sb_json_open (terms, name, '{');
  sb_json_add (terms, "hosts", sb_json_of (row[0]));
  sb_json_add_string (terms, "approves", row[1]);
  if (sb_json_equals (sb_json_get (sb_json_of (row[2]), "kind"), "browser"))
    sb_json_add_boolean (terms, "isLogin", TRUE);
  if (is_open)
    sb_json_add_boolean (terms, "isOpen", TRUE);
  sb_json_close (terms, '}');
  return TRUE;
}

SbGrant *
sb_accounts_complete (SbStore *store, SbGrant *grant, GError **error)
{
  g_autoptr (GString) accounts = NULL;
  g_autoptr (GString) servers = NULL;

  if (grant->origins[0] == NULL)
    return sb_grant_ref (grant);

  for (char **name = grant->origins; *name != NULL; name++)
    {
      GString **terms = sb_account_is_server (*name) ? &servers : &accounts;

      if (*terms == NULL)
        *terms = sb_json_new ('{');
      if (!add_terms (store, grant, *name, *terms, error))
        return NULL;
    }

  return sb_grant_with_terms (grant,
                              accounts != NULL ? sb_json_end (g_steal_pointer (&accounts)) : NULL,
                              servers != NULL ? sb_json_end (g_steal_pointer (&servers)) : NULL);
}

SbGrant *
sb_accounts_read_grant (SbStore *store, SbJson metadata, GError **error)
{
  g_autoptr (SbGrant) grant = sb_grant_new (metadata, error);

  return grant != NULL ? sb_accounts_complete (store, grant, error) : NULL;
}

static gboolean
refuse_unknown (SbStore *store, const char *name, GError **error)
{
  g_auto (GStrv) names = sb_query_collect (
      sb_store_query (store,
                      "SELECT name FROM accounts WHERE name NOT GLOB '" SB_SERVER_PREFIX
                      "*' ORDER BY name",
                      ""),
      error);
  g_autofree char *known = names != NULL ? g_strjoinv (", ", names) : NULL;

  return known != NULL &&
         sb_fail_for (
             error, SB_REASON ("account-missing", name), SB_ERROR_SETTINGS_REQUIRED,
             "There is no account named %s.%s%s%s Only the user can add one, with the host of its API: sunaba account add %s --host HOST",
             name, *known != '\0' ? " The user has: " : "", known, *known != '\0' ? "." : "", name);
}

gboolean
sb_accounts_check (SbStore *store, const char *name, GError **error)
{
  g_auto (GStrv) row = sb_query_collect (
      sb_store_query (store, "SELECT is_lapsed FROM accounts WHERE name = ?", "s", name), error);

  if (row == NULL)
    return FALSE;
  if (row[0] == NULL)
    return sb_account_is_server (name) ? sb_offered_refuse_server (name, error)
                                       : refuse_unknown (store, name, error);

  return g_str_equal (row[0], "0") ||
         sb_fail_for (
             error, SB_REASON ("login-lapsed", sb_account_get_plain_name (name)),
             SB_ERROR_SETTINGS_REQUIRED,
             "The login of the %s %s has lapsed. Only the user can sign in again, with: sunaba %s renew %s",
             sb_account_get_kind (name), sb_account_get_plain_name (name),
             sb_account_get_kind (name), sb_account_get_plain_name (name));
}

gboolean
sb_accounts_check_grant (SbStore *store, const SbGrant *grant, GError **error)
{
  for (char **name = grant->accounts; *name != NULL; name++)
    if (!sb_accounts_check (store, *name, error))
      return FALSE;

  return TRUE;
}

gboolean
sb_accounts_disown_data (SbStore *store, const char *name, GError **error)
{
  g_autofree char *origin = g_strconcat (SB_ORIGIN_ACCOUNT, name, NULL);

  return sb_query_run (
             sb_store_query (
                 store,
                 "UPDATE OR REPLACE private_state SET origin = ?1 || ' (removed)' WHERE origin = ?1",
                 "s", origin),
             error) &&
         sb_query_run (
             sb_store_query (
                 store,
                 "UPDATE OR REPLACE rehearsed_values SET key = ?1 || ' (removed)' WHERE key = ?1 AND space = ?2",
                 "ss", origin, SB_SPACE_PRIVATE),
             error);
}

gboolean
sb_accounts_write (SbStore *store, gboolean of_servers, GString *out, GError **error)
{
  g_autoptr (SbQuery) query =
      sb_store_query (store,
                      "SELECT name, hosts, approves, is_lapsed, details, offer IS NOT NULL,"
                      " (SELECT count (*) FROM offered_tools WHERE account = accounts.name)"
                      " FROM accounts WHERE (name GLOB '" SB_SERVER_PREFIX "*') = ? ORDER BY name",
                      "i", (gint64) of_servers);
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "name", sb_query_string (query, 0));
      sb_json_add (out, "hosts", sb_query_json (query, 1));
      sb_json_add_string (out, "approves", sb_query_string (query, 2));
      sb_json_add_boolean (out, "isLapsed", sqlite3_column_int (query, 3));
      if (sqlite3_column_int (query, 5))
        sb_json_add_int (out, "toolCount", sqlite3_column_int64 (query, 6));
      sb_json_add_members (out, sb_query_json (query, 4));
      sb_json_close (out, '}');
    }

  return sb_propagate (failure, error);
}
