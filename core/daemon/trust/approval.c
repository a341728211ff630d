/* SPDX-License-Identifier: MIT */

#include "daemon/trust/approval.h"

#include "base/account-name.h"
#include "base/hosts.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/store/accounts.h"
#include "daemon/store/offered.h"
#include "files/marks.h"

#define EXPLORING_MS (G_TIME_SPAN_HOUR / 1000)

SbScopes
sb_approval_needed_for_any_access (SbConfig *config)
{
  return g_str_equal (sb_config_get (config, "approval.always"), "true") ? SB_SCOPE_RUN : 0;
}

gboolean
sb_approval_needed_to_start (SbTrust *trust, const char *tool, const SbGrant *grant, SbNeed *need,
                             GError **error)
{
  SbVaultContent content = SB_VAULT_EMPTY;

  if (tool != NULL && !sb_vault_survey (trust->vault, tool, NULL, &content, error))
    return FALSE;

  need->scopes = content == SB_VAULT_HAS_SECRETS ? SB_SCOPE_SECRETS : 0;
  if (grant->network || grant->reads_files || grant->tools[0] != NULL)
    need->scopes |= sb_approval_needed_for_any_access (trust->config);
  if (sb_grant_get_login (grant, 0) != NULL)
    need->scopes |= SB_SCOPE_ACCOUNTS;
  if (grant->origins[0] != NULL)
    {
      need->scopes |= SB_SCOPE_FILES;
      need->account = g_strjoinv (", ", grant->origins);
    }

  return TRUE;
}

SbSubject *
sb_subject_find (SbTrust *trust, const char *name, GError **error)
{
  g_auto (GStrv) script = sb_query_collect (
      sb_store_query (
          trust->store,
          "SELECT permissions, source, ifnull (lock, ''), is_exploring, ifnull (description, '') FROM approval_requests"
          " WHERE subject = ? AND subject GLOB 'script-*'",
          "s", name),
      error);
  g_autoptr (SbQuery) query = NULL;
  g_autoptr (SbGrant) grant = NULL;
  SbTool tool = { 0 };
  SbSubject *subject;

  if (script == NULL)
    return NULL;
  if (script[0] != NULL)
    tool = (SbTool){ .metadata = sb_json_of (script[0]),
                     .source = sb_json_of (script[1]),
                     .lock = sb_json_of (*script[2] != '\0' ? script[2] : NULL) };
  else
    query = sb_tools_find_callable (trust->store, name, 0, &tool, error);
  if (script[0] == NULL && query == NULL)
    return NULL;

  if ((grant = sb_accounts_read_grant (trust->store, tool.metadata, error)) == NULL)
    return NULL;

  subject = sb_subject_new (tool.name, tool.source, tool.lock, grant);
  subject->shares_sandbox = script[0] != NULL && g_str_equal (script[3], "1");
  subject->description =
      script[0] != NULL ? g_strdup (script[4]) : sb_json_get_string (tool.metadata, "description");
  return subject;
}

/* Takes @rows, a query for scopes and permissions. Sets @approved to those of the rows that cover
 * @subject. */
static gboolean
collect_scopes (SbTrust *trust, const SbSubject *subject, SbQuery *rows, SbScopes *approved,
                GError **error)
{
  g_autoptr (SbQuery) query = rows;
  GError *failure = NULL;

  *approved = 0;
  while (sb_query_step (query, &failure))
    {
      g_autoptr (SbGrant) grant = sb_grant_new (sb_query_json (query, 1), NULL);
      g_autofree char *excess =
          grant != NULL ? sb_plugins_find_excess (trust->plugins, grant, subject->grant) : NULL;

      if (grant != NULL && excess == NULL)
        *approved |= sqlite3_column_int (query, 0);
    }

  return sb_propagate (failure, error);
}

static gboolean
find_approved (SbTrust *trust, const SbSubject *subject, SbScopes *approved, GError **error)
{
  gint64 now_ms = g_get_real_time () / 1000;
  SbScopes of_scripts = 0;

  if (!collect_scopes (
          trust, subject,
          sb_store_query (
              trust->store,
              "SELECT scopes, permissions FROM approvals WHERE subject = ? AND (digest = ? OR until_ms > ?)",
              "ssi", subject->name, subject->digest, now_ms),
          approved, error))
    return FALSE;

  /* Each script has a name of its own, so here the edits of one are all of the others. */
  if (sb_grant_get_login (subject->grant, 0) != NULL &&
      !collect_scopes (
          trust, subject,
          sb_store_query (
              trust->store,
              "SELECT scopes, permissions FROM approvals WHERE subject GLOB 'script-*' AND ? GLOB 'script-*' AND until_ms > ?",
              "si", subject->name, now_ms),
          &of_scripts, error))
    return FALSE;

  if (subject->shares_sandbox)
    *approved &= ~(SB_SCOPE_FILES | SB_SCOPE_RELAYS | SB_SCOPE_ACCOUNTS);
  *approved |= of_scripts & (SB_SCOPE_RUN | SB_SCOPE_ACCOUNTS);
  return TRUE;
}

/* "*" cannot be approved host by host, so for that the source is, by this scope. */
static SbScopes
get_scope_for_anywhere (const SbSubject *subject)
{
  return sb_grant_reaches_anywhere (subject->grant) ? SB_SCOPE_FILES : SB_SCOPE_RELAYS;
}

static gboolean
may_see_private_data (SbTrust *trust, const SbSubject *subject, const SbNeed *need,
                      SbScopes approved)
{
  g_auto (GStrv) trusted =
      sb_host_patterns_parse (sb_config_get (trust->config, SB_FILE_HOSTS), NULL);
  g_auto (GStrv) hosts = sb_need_list_hosts (subject, need);

  if (approved & get_scope_for_anywhere (subject))
    return TRUE;

  for (char **host = hosts; *host != NULL; host++)
    if (trusted == NULL || !sb_host_patterns_cover ((const char *const *) trusted, *host))
      return FALSE;

  return TRUE;
}

gboolean
sb_approval_find_missing (SbTrust *trust, const SbSubject *subject, SbNeed *need, GError **error)
{
  gint64 may_read_secrets = FALSE;
  SbScopes approved;

  if (!find_approved (trust, subject, &approved, error) ||
      ((need->scopes & SB_SCOPE_SECRET_FILES) && !subject->shares_sandbox &&
       !sb_query_get_int (sb_store_query (trust->store,
                                          "SELECT 1 FROM secret_file_approvals"
                                          " WHERE subject = ? AND digest = ? AND secret_of = ?",
                                          "sss", subject->name, subject->digest, need->secret_of),
                          &may_read_secrets, error)))
    return FALSE;

  need->scopes &= ~(approved & (SB_SCOPE_RUN | SB_SCOPE_SECRETS | SB_SCOPE_ACCOUNTS));
  if (may_see_private_data (trust, subject, need, approved))
    need->scopes &= ~SB_SCOPE_FILES;
  if (may_read_secrets)
    need->scopes &= ~SB_SCOPE_SECRET_FILES;
  return TRUE;
}

/* What a run may come to need once main() has started. */
static SbScopes
list_possible (const SbGrant *grant)
{
  return (grant->reads_files ? SB_SCOPE_FILES : 0) |
         (sb_grant_guards_account (grant, NULL, TRUE) ? SB_SCOPE_ACCOUNTS : 0);
}

/* Adds what a run of this very source was refused for to @need. */
static gboolean
add_request (SbTrust *trust, const SbSubject *subject, SbNeed *need, gboolean *has_asked,
             GError **error)
{
  g_autoptr (SbQuery) query = sb_store_query (
      trust->store,
      "SELECT scopes, file, secret_of, is_stored, account, request, hosts FROM approval_requests WHERE subject = ? AND source = ?",
      "ss", subject->name, subject->source);
  GError *failure = NULL;
  SbScopes asked;

  if (!(*has_asked = sb_query_step (query, &failure)))
    return sb_propagate (failure, error);

  asked = sqlite3_column_int (query, 0) &
          (SB_SCOPE_FILES | SB_SCOPE_SECRET_FILES | list_possible (subject->grant) |
           sb_approval_needed_for_any_access (trust->config));
  if (asked & SB_SCOPE_FILES)
    {
      g_free (need->account);
      need->account = g_strdup (sb_query_string (query, 4));
      need->hosts = g_strdup (sb_query_string (query, 6));
    }

  if (sqlite3_column_int (query, 0) == SB_SCOPE_ACCOUNTS)
    need->request_account = g_strdup (sb_query_string (query, 4));

  need->scopes |= asked;
  need->request = g_strdup (sb_query_string (query, 5));
  need->file = g_strdup (sb_query_string (query, 1));
  need->secret_of = g_strdup (sb_query_string (query, 2));
  need->is_stored = sqlite3_column_int (query, 3);
  return TRUE;
}

gboolean
sb_approval_find_awaited (SbTrust *trust, const SbSubject *subject, SbAwaited extent, SbNeed *need,
                          GError **error)
{
  gint64 expected = 0;
  gboolean has_asked;

  if (!sb_approval_needed_to_start (trust, subject->name, subject->grant, need, error) ||
      !add_request (trust, subject, need, &has_asked, error) ||
      !sb_approval_find_missing (trust, subject, need, error))
    return FALSE;

  /* Many tools that may read files only write them, and many with an account only read. */
  if (extent == SB_AWAITED_OFFERED && need->scopes == 0 && !has_asked)
    expected = SB_SCOPE_FILES | SB_SCOPE_ACCOUNTS;
  else if (extent == SB_AWAITED_FORESEEN &&
           !sb_query_get_int (
               sb_store_query (
                   trust->store,
                   "SELECT max (scopes & ?) | max (scopes & ?) FROM approvals WHERE subject = ?",
                   "iis", (gint64) SB_SCOPE_FILES, (gint64) SB_SCOPE_ACCOUNTS, subject->name),
               &expected, error))
    return FALSE;

  if (extent == SB_AWAITED_FORESEEN && sb_grant_guards_account (subject->grant, NULL, FALSE))
    expected |= SB_SCOPE_ACCOUNTS;
  expected &= list_possible (subject->grant);

  /* What its calls wait for comes first. */
  if ((need->scopes & SB_SCOPE_FILES) && need->hosts != NULL)
    expected &= ~SB_SCOPE_FILES;
  if (expected & SB_SCOPE_FILES)
    {
      g_clear_pointer (&need->account, g_free);
      g_clear_pointer (&need->hosts, g_free);
    }
  need->scopes |= expected;
  return expected == 0 || sb_approval_find_missing (trust, subject, need, error);
}

gboolean
sb_approval_find_request (SbTrust *trust, const char *name, SbSubject **subject, SbNeed *need,
                          GError **error)
{
  g_autoptr (GError) problem = NULL;

  if ((*subject = sb_subject_find (trust, name, &problem)) != NULL)
    return sb_approval_find_awaited (trust, *subject, SB_AWAITED_NOW, need, error);

  return g_error_matches (problem, SB_ERROR, SB_ERROR_NOT_FOUND) ||
         sb_propagate (g_steal_pointer (&problem), error);
}

gboolean
sb_approval_withdraw_account (SbTrust *trust, const char *account, GError **error)
{
  return sb_query_run (
      sb_store_query (
          trust->store,
          sb_account_is_server (account)
              ? "UPDATE approvals SET scopes = scopes & ~? WHERE EXISTS (SELECT 1 FROM json_each (permissions, '$.toolsAllowed') WHERE value GLOB ? || '/*')"
              : "UPDATE approvals SET scopes = scopes & ~? WHERE ? IN (SELECT value FROM json_each (permissions, '$.accounts'))",
          "is", (gint64) (SB_SCOPE_ACCOUNTS | SB_SCOPE_RELAYS),
          sb_account_get_plain_name (account)),
      error);
}

gboolean
sb_approval_grant_hosts (SbTrust *trust, const char *const *patterns, GError **error)
{
  g_autoptr (GString) list = NULL;

  if (!sb_config_refresh (trust->config, error))
    return FALSE;

  list = g_string_new (sb_config_get (trust->config, SB_FILE_HOSTS));
  for (; *patterns != NULL; patterns++)
    {
      g_auto (GStrv) hosts = sb_host_patterns_parse (list->str, NULL);

      if (sb_host_patterns_cover ((const char *const *) hosts, *patterns))
        continue;

      g_string_append_printf (list, "%s%s", list->len > 0 ? ";" : "", *patterns);
      if (!sb_query_run (sb_store_query (trust->store, "REPLACE INTO host_approvals VALUES (?, ?)",
                                         "si", *patterns, g_get_real_time () / 1000),
                         error))
        return FALSE;
    }

  return sb_config_set (trust->config, SB_FILE_HOSTS, list->str, "/", error) &&
         sb_config_refresh (trust->config, error);
}

gboolean
sb_approval_grant (SbTrust *trust, const SbSubject *subject, const SbNeed *need, gint64 for_ms,
                   GError **error)
{
  g_auto (GStrv) hosts = sb_need_list_hosts (subject, need);
  gboolean is_anywhere = sb_need_reaches_anywhere (subject, need);
  SbScopes scopes = need->scopes;
  gint64 now_ms = g_get_real_time () / 1000;

  if (for_ms == 0 && sb_need_is_for_exploring (subject, need))
    for_ms = EXPLORING_MS;
  if ((need->scopes & SB_SCOPE_FILES) && hosts[0] != NULL && !is_anywhere &&
      !sb_approval_grant_hosts (trust, (const char *const *) hosts, error))
    return FALSE;

  /* That is no sign that the tool reads files. */
  if (need->account != NULL || need->hosts != NULL)
    scopes &= ~SB_SCOPE_FILES;
  if ((need->scopes & SB_SCOPE_FILES) && is_anywhere)
    scopes |= get_scope_for_anywhere (subject);

  if ((need->scopes & SB_SCOPE_SECRET_FILES) &&
      !sb_query_run (sb_store_query (trust->store,
                                     "REPLACE INTO secret_file_approvals VALUES (?, ?, ?)", "sss",
                                     subject->name, subject->digest, need->secret_of),
                     error))
    return FALSE;

  return sb_store_commit (
      trust->store,
      sb_store_query (
          trust->store,
          "INSERT INTO approvals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE"
          " SET scopes = scopes | ?3, time_ms = ?4, until_ms = max (until_ms, ?5)",
          "ssiiiss", subject->name, subject->digest, (gint64) scopes, now_ms,
          for_ms > 0 ? now_ms + for_ms : 0, subject->permissions, subject->source),
      error);
}

gboolean
sb_approval_bind_secrets (SbTrust *trust, const SbSubject *subject, gboolean only_secret,
                          GError **error)
{
  SbNeed missing = { SB_SCOPE_SECRETS };

  if (!sb_approval_find_missing (trust, subject, &missing, error) ||
      !sb_store_commit (
          trust->store,
          sb_store_query (
              trust->store,
              "UPDATE approvals SET scopes = scopes & ~? WHERE subject = ? AND digest != ? AND until_ms <= ?",
              "issi", (gint64) SB_SCOPE_SECRETS, subject->name, subject->digest,
              g_get_real_time () / 1000),
          error))
    return FALSE;

  /* The user has not approved this source for the earlier secrets, which files may still hold. */
  return !only_secret ||
         ((missing.scopes == 0 || sb_marks_disown (trust->store, subject->name, error)) &&
          sb_approval_grant (trust, subject, &(SbNeed){ SB_SCOPE_SECRETS }, 0, error));
}

gboolean
sb_approval_request (SbTrust *trust, const SbSubject *subject, const SbNeed *missing,
                     GError **error)
{
  if (!sb_query_run (
          sb_store_query (
              trust->store,
              "REPLACE INTO approval_requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              "siissssissssiss", subject->name, (gint64) missing->scopes, g_get_real_time () / 1000,
              subject->permissions, subject->source, missing->file, missing->secret_of,
              (gint64) missing->is_stored, subject->lock, missing->account, missing->request,
              missing->hosts, (gint64) sb_need_is_for_exploring (subject, missing), subject->task,
              subject->description),
          error))
    return FALSE;

  sb_bus_announce_change (trust->vault->bus, "approvals");
  return TRUE;
}

gboolean
sb_approval_refuse (SbTrust *trust, const SbSubject *subject, const SbNeed *missing, GError **error)
{
  g_autofree char *explanation = sb_need_explain (subject, missing);

  return sb_approval_request (trust, subject, missing, error) &&
         sb_fail (error, SB_ERROR_APPROVAL_REQUIRED, "%s", explanation);
}

gboolean
sb_approval_drop_request (SbTrust *trust, const char *name, GError **error)
{
  return sb_query_run (sb_store_query (trust->store,
                                       "DELETE FROM approval_requests WHERE subject = ?", "s",
                                       name),
                       error) &&
         (sb_store_count_changed (trust->store) > 0 ||
          sb_fail_for (error, SB_REASON ("nothing-to-approve"), SB_ERROR_NOT_FOUND,
                       "%s does not wait for approval.", name));
}

GStrv
sb_approval_list_requests (SbTrust *trust, GError **error)
{
  return sb_query_collect (
      sb_store_query (trust->store, "SELECT subject FROM approval_requests ORDER BY time_ms", ""),
      error);
}

gboolean
sb_approval_write (SbTrust *trust, const SbSubject *subject, const SbNeed *need, GString *out,
                   GError **error)
{
  g_auto (GStrv) trusted = sb_query_collect (
      sb_store_query (
          trust->store,
          "SELECT source FROM approvals WHERE subject = ? ORDER BY time_ms DESC LIMIT 1", "s",
          subject->name),
      error);
  g_auto (GStrv) refused = NULL;

  if (trusted == NULL ||
      (refused = sb_query_collect (
           sb_store_query (trust->store,
                           "SELECT task FROM approval_requests WHERE subject = ? AND task NOT NULL",
                           "s", subject->name),
           error)) == NULL)
    return FALSE;

  sb_json_add_string (out, "taskId", subject->task != NULL ? subject->task : refused[0]);
  sb_need_write (subject, need, out);
  sb_json_add_string (out, "description", subject->description);
  sb_json_add (out, "source", sb_json_of (subject->source));
  sb_lock_write (sb_json_of (subject->lock), out);
  sb_json_add (out, "trustedSource", sb_json_of (trusted[0]));
  return TRUE;
}
