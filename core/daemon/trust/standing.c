/* SPDX-License-Identifier: MIT */

#include "daemon/trust/standing.h"

#include "base/account-name.h"
#include "base/hosts.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/store/accounts.h"

/* Also those of the uninstalled tools of that name, which an undo would bring back. */
#define OF_SUBJECT                                                                                 \
  " WHERE subject IN (SELECT ?1 UNION SELECT shelf FROM tool_changes WHERE name = ?1)"

/* What the sources of one subject may do between them. */
typedef struct
{
  SbScopes scopes;
  gboolean sends_anywhere;
  GPtrArray *accounts; /* and servers */
  GPtrArray *hosts;
} Allowance;

static Allowance
allowance_new (void)
{
  return (Allowance){ .accounts = g_ptr_array_new_with_free_func (g_free),
                      .hosts = g_ptr_array_new_with_free_func (g_free) };
}

static void
allowance_clear (Allowance *allowance)
{
  g_ptr_array_unref (allowance->accounts);
  g_ptr_array_unref (allowance->hosts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Allowance, allowance_clear)

static void
add_once (GPtrArray *list, const char *text)
{
  if (!g_ptr_array_find_with_equal_func (list, text, g_str_equal, NULL))
    g_ptr_array_add (list, g_strdup (text));
}

static gboolean
covers (const char *wide, const char *narrow)
{
  return sb_host_patterns_cover ((const char *const[]){ wide, NULL }, narrow);
}

static const char *
find_wider (char **patterns, const char *pattern)
{
  for (; *patterns != NULL; patterns++)
    if (!g_str_equal (*patterns, pattern) && covers (*patterns, pattern))
      return *patterns;

  return NULL;
}

static GStrv
read_hosts (SbTrust *trust, GError **error)
{
  return sb_config_refresh (trust->config, error)
             ? sb_host_patterns_parse (sb_config_get (trust->config, SB_FILE_HOSTS), error)
             : NULL;
}

static GStrv
read_widest_hosts (SbTrust *trust, GError **error)
{
  g_auto (GStrv) patterns = read_hosts (trust, error);
  g_autoptr (GPtrArray) widest = g_ptr_array_new ();

  if (patterns == NULL)
    return NULL;

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    if (find_wider (patterns, *pattern) == NULL)
      add_once (widest, *pattern);

  g_ptr_array_add (widest, NULL);
  return (GStrv) g_ptr_array_steal (widest, NULL);
}

static void
add_source (Allowance *allowance, SbScopes scopes, const SbGrant *grant, char **file_hosts)
{
  g_auto (GStrv) hosts = sb_grant_list_hosts (grant, NULL);

  allowance->scopes |= scopes;
  allowance->sends_anywhere |= (scopes & SB_SCOPE_RELAYS) ||
                               ((scopes & SB_SCOPE_FILES) && sb_grant_reaches_anywhere (grant));
  for (char **account = grant->origins; (scopes & SB_SCOPE_ACCOUNTS) && *account != NULL; account++)
    if (sb_grant_guards_account (grant, *account, TRUE))
      add_once (allowance->accounts, *account);
  for (char **host = file_hosts; *host != NULL; host++)
    if (sb_host_patterns_overlap ((const char *const *) hosts, *host))
      add_once (allowance->hosts, *host);
}

/* Leaves out the scopes that nothing would ask for now. */
static gboolean
read_allowance (SbTrust *trust, const char *name, char **file_hosts, Allowance *allowance,
                GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      trust->store, "SELECT scopes, permissions FROM approvals WHERE subject = ?", "s", name);
  SbVaultContent content = SB_VAULT_EMPTY;
  GError *failure = NULL;

  while (sb_query_step (query, &failure))
    {
      g_autoptr (SbGrant) grant =
          sb_accounts_read_grant (trust->store, sb_query_json (query, 1), NULL);

      if (grant != NULL)
        add_source (allowance, sqlite3_column_int (query, 0), grant, file_hosts);
    }

  if (!sb_propagate (failure, error) ||
      !sb_vault_survey (trust->vault, name, NULL, &content, error))
    return FALSE;

  allowance->scopes &= sb_approval_needed_for_any_access (trust->config) |
                       (content == SB_VAULT_HAS_SECRETS ? SB_SCOPE_SECRETS : 0);
  return TRUE;
}

static void
write_accounts (const GPtrArray *accounts, gboolean of_servers, GString *out)
{
  sb_json_open (out, of_servers ? "servers" : "accounts", '[');
  for (guint i = 0; i < accounts->len; i++)
    if (sb_account_is_server (accounts->pdata[i]) == of_servers)
      sb_json_add_string (out, NULL, sb_account_get_plain_name (accounts->pdata[i]));
  sb_json_close (out, ']');
}

static void
write_reached_hosts (const Allowance *allowance, GString *out)
{
  sb_json_open (out, "hosts", '[');
  for (guint i = 0; i < allowance->hosts->len; i++)
    sb_json_add_string (out, NULL, allowance->hosts->pdata[i]);
  sb_json_close (out, ']');
}

static void
write_allowance (const Allowance *allowance, GString *out)
{
  sb_json_add_boolean (out, "runs", allowance->scopes & SB_SCOPE_RUN);
  sb_json_add_boolean (out, "hasSecrets", allowance->scopes & SB_SCOPE_SECRETS);
  sb_json_add_boolean (out, "sendsAnywhere", allowance->sends_anywhere);
  write_accounts (allowance->accounts, FALSE, out);
  write_accounts (allowance->accounts, TRUE, out);
  write_reached_hosts (allowance, out);
}

/* @row is one of write_subjects(). */
static gboolean
write_subject (SbTrust *trust, SbQuery *row, char **file_hosts, GString *out, GError **error)
{
  const char *name = sb_query_string (row, 0);
  gint64 until_ms = sqlite3_column_int64 (row, 2);
  gboolean covers_edits = until_ms > g_get_real_time () / 1000;
  SbJson secrets_of = sb_query_json (row, 4);
  g_auto (Allowance) allowance = allowance_new ();

  if (!read_allowance (trust, name, file_hosts, &allowance, error))
    return FALSE;
  if (allowance.scopes == 0 && !allowance.sends_anywhere && allowance.accounts->len == 0 &&
      sb_json_count (secrets_of) == 0 && !covers_edits)
    return TRUE;

  sb_json_open (out, NULL, '{');
  sb_json_add_string (out, "name", name);
  sb_json_add_boolean (out, "isScript", g_str_has_prefix (name, "script-"));
  sb_json_add_time (out, "since", sqlite3_column_int64 (row, 1));
  if (until_ms > 0)
    sb_json_add_time (out, covers_edits ? "editsUntil" : "editsEnded", until_ms);
  sb_json_add (out, "source", sb_query_json (row, 3));
  sb_json_add (out, "secretsOf", secrets_of);
  write_allowance (&allowance, out);
  sb_json_close (out, '}');
  return TRUE;
}

/* Those of an uninstalled tool lie under another name, and allow nothing until it is back. */
static gboolean
write_subjects (SbTrust *trust, const char *source_of, char **file_hosts, GString *out,
                GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      trust->store,
      "SELECT subject, min (time_ms), max (until_ms), iif (subject = ?, source, NULL),"
      " (SELECT json_group_array (DISTINCT secret_of) FROM secret_file_approvals WHERE subject = approvals.subject)"
      " FROM approvals WHERE subject GLOB 'script-*' OR subject IN (SELECT name FROM tools)"
      " OR '" SB_SERVER_PREFIX
      "' || substr (subject, 1, instr (subject, '/') - 1) IN (SELECT name FROM accounts)"
      " GROUP BY subject ORDER BY max (time_ms) DESC",
      "s", source_of);
  GError *failure = NULL;

  sb_json_open (out, "approvals", '[');
  while (sb_query_step (query, &failure))
    if (!write_subject (trust, query, file_hosts, out, error))
      return FALSE;

  sb_json_close (out, ']');
  return sb_propagate (failure, error);
}

/* One that was written into the configuration has no time. */
static gboolean
write_hosts (SbStore *store, char **hosts, GString *out, GError **error)
{
  sb_json_open (out, "hosts", '[');
  for (gint64 time_ms; *hosts != NULL; hosts++)
    {
      if (!sb_query_get_int (sb_store_query (store,
                                             "SELECT time_ms FROM host_approvals WHERE pattern = ?",
                                             "s", *hosts),
                             &time_ms, error))
        return FALSE;

      sb_json_open (out, NULL, '{');
      sb_json_add_string (out, "name", *hosts);
      if (time_ms > 0)
        sb_json_add_time (out, "since", time_ms);
      sb_json_close (out, '}');
    }

  sb_json_close (out, ']');
  return TRUE;
}

gboolean
sb_standing_write (SbTrust *trust, const char *source_of, GString *out, GError **error)
{
  g_auto (GStrv) hosts = read_widest_hosts (trust, error);

  return hosts != NULL && write_subjects (trust, source_of, hosts, out, error) &&
         write_hosts (trust->store, hosts, out, error);
}

gboolean
sb_standing_has (SbTrust *trust, const char *name, gboolean *has, GError **error)
{
  gint64 found = 0;
  gboolean ok = sb_query_get_int (
      sb_store_query (trust->store, "SELECT 1 FROM approvals" OF_SUBJECT, "s", name), &found,
      error);

  *has = found != 0;
  return ok;
}

static gboolean
is_settled (SbTrust *trust, const char *name)
{
  g_autoptr (SbSubject) subject = sb_subject_find (trust, name, NULL);
  g_auto (SbNeed) need = { 0 };

  return subject != NULL &&
         sb_approval_find_awaited (trust, subject, SB_AWAITED_NOW, &need, NULL) && need.scopes == 0;
}

/* A request stays after it is granted, and would wait for the user again without a run having
 * asked. */
static gboolean
drop_settled_requests (SbTrust *trust, GError **error)
{
  g_auto (GStrv) names = sb_approval_list_requests (trust, error);

  for (char **name = names; name != NULL && *name != NULL; name++)
    if (is_settled (trust, *name) && !sb_approval_drop_request (trust, *name, error))
      return FALSE;

  return names != NULL;
}

/* A script is covered by the time of any other that has its login. */
static gboolean
end_shared_time (SbStore *store, const char *name, GPtrArray *shared, GError **error)
{
  g_auto (GStrv) logins = sb_query_collect (
      sb_store_query (
          store,
          "SELECT value FROM approvals, json_each (permissions, '$.accounts') JOIN accounts ON name = value"
          " WHERE subject = ? AND subject GLOB 'script-*' AND json_extract (details, '$.kind') = 'browser'",
          "s", name),
      error);

  for (char **login = logins; login != NULL && *login != NULL; login++)
    {
      add_once (shared, *login);
      if (!sb_query_run (
              sb_store_query (
                  store,
                  "UPDATE approvals SET until_ms = min (until_ms, ?) WHERE subject GLOB 'script-*'"
                  " AND ? IN (SELECT value FROM json_each (permissions, '$.accounts'))",
                  "is", g_get_real_time () / 1000, *login),
              error))
        return FALSE;
    }

  return logins != NULL;
}

static gboolean
delete_approvals (SbTrust *trust, const char *name, GPtrArray *shared, GError **error)
{
  SbStore *store = trust->store;

  return sb_store_begin (store, error) &&
         sb_store_end (
             store,
             drop_settled_requests (trust, error) && end_shared_time (store, name, shared, error) &&
                 sb_query_run (
                     sb_store_query (store, "DELETE FROM approvals" OF_SUBJECT, "s", name),
                     error) &&
                 sb_query_run (sb_store_query (store,
                                               "DELETE FROM secret_file_approvals" OF_SUBJECT, "s",
                                               name),
                               error),
             error);
}

gboolean
sb_standing_revoke (SbTrust *trust, const char *name, GPtrArray *shared, GString *out,
                    GError **error)
{
  g_auto (GStrv) hosts = read_widest_hosts (trust, error);
  g_auto (Allowance) allowance = allowance_new ();

  if (hosts == NULL || !read_allowance (trust, name, hosts, &allowance, error))
    return FALSE;

  write_reached_hosts (&allowance, out);
  return delete_approvals (trust, name, shared, error);
}

static gboolean
check_revocable (char **hosts, const char *pattern, GError **error)
{
  const char *wider = find_wider (hosts, pattern);

  if (wider != NULL)
    return sb_fail_for (error, SB_REASON ("site-within", wider), SB_ERROR_INVALID_ARGUMENTS,
                        "%s is approved as part of %s. Revoke that.", pattern, wider);

  return g_strv_contains ((const char *const *) hosts, pattern) ||
         sb_fail_for (error, SB_REASON ("approval-gone"), SB_ERROR_NOT_FOUND,
                      "%s holds no approval. See: sunaba approvals", pattern);
}

gboolean
sb_standing_revoke_host (SbTrust *trust, const char *pattern, GError **error)
{
  g_auto (GStrv) hosts = read_hosts (trust, error);
  g_autoptr (GString) rest = g_string_new (NULL);

  if (hosts == NULL || !check_revocable (hosts, pattern, error))
    return FALSE;

  for (char **host = hosts; *host != NULL; host++)
    if (!covers (pattern, *host))
      g_string_append_printf (rest, "%s%s", rest->len > 0 ? ";" : "", *host);

  return drop_settled_requests (trust, error) &&
         sb_config_set (trust->config, SB_FILE_HOSTS, rest->str, "/", error) &&
         sb_config_refresh (trust->config, error) &&
         sb_query_run (sb_store_query (trust->store, "DELETE FROM host_approvals WHERE pattern = ?",
                                       "s", pattern),
                       error);
}

gboolean
sb_standing_renew (SbTrust *trust, const char *name, gint64 for_ms, GError **error)
{
  g_autofree char *shown = sb_excerpt (name);

  return sb_store_commit (
             trust->store,
             sb_store_query (
                 trust->store,
                 "UPDATE approvals SET until_ms = max (until_ms, ?2) WHERE subject = ?1 AND digest ="
                 " (SELECT digest FROM approvals WHERE subject = ?1 AND until_ms > 0 ORDER BY until_ms DESC LIMIT 1)",
                 "si", name, g_get_real_time () / 1000 + for_ms),
             error) &&
         (sb_store_count_changed (trust->store) > 0 ||
          sb_fail_for (error, SB_REASON ("approval-gone"), SB_ERROR_NOT_FOUND,
                       "%s has no timed approval to renew. See: sunaba approvals", shown));
}
