/* SPDX-License-Identifier: MIT */

#include "daemon/store/accounts.h"

#include "base/json-writer.h"
#include "daemon/store/rehearsed.h"

SbGrant *
sb_accounts_complete (SbStore *store, SbGrant *grant, GError **error)
{
  g_autoptr (GString) terms = NULL;

  if (grant->accounts[0] == NULL)
    return sb_grant_ref (grant);

  terms = sb_json_new ('{');
  for (char **name = grant->accounts; *name != NULL; name++)
    {
      g_auto (GStrv) row = sb_query_collect (
          sb_store_query (store, "SELECT hosts, approves FROM accounts WHERE name = ?", "s", *name),
          error);

      if (row == NULL)
        return NULL;
      if (row[0] == NULL)
        continue;

      sb_json_open (terms, *name, '{');
      sb_json_add (terms, "hosts", sb_json_of (row[0]));
      sb_json_add_string (terms, "approves", row[1]);
      sb_json_close (terms, '}');
    }

  return sb_grant_with_accounts (grant, sb_json_end (g_steal_pointer (&terms)));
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
      sb_store_query (store, "SELECT name FROM accounts ORDER BY name", ""), error);
  g_autofree char *known = names != NULL ? g_strjoinv (", ", names) : NULL;

  return known != NULL &&
         sb_fail (
             error, SB_ERROR_SETTINGS_REQUIRED,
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
    return refuse_unknown (store, name, error);

  return g_str_equal (row[0], "0") ||
         sb_fail (
             error, SB_ERROR_SETTINGS_REQUIRED,
             "The login of the account %s has lapsed. Only the user can sign in again, with: sunaba account renew %s",
             name, name);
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
sb_accounts_write (SbStore *store, GString *out, GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      store, "SELECT name, hosts, approves, is_lapsed, details FROM accounts ORDER BY name", "");
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "name", sb_query_string (query, 0));
      sb_json_add (out, "hosts", sb_query_json (query, 1));
      sb_json_add_string (out, "approves", sb_query_string (query, 2));
      sb_json_add_boolean (out, "isLapsed", sqlite3_column_int (query, 3));
      sb_json_add_members (out, sb_query_json (query, 4));
      sb_json_close (out, '}');
    }

  return sb_propagate (failure, error);
}
