/* SPDX-License-Identifier: MIT */

#include "daemon/approval.h"

#include "base/error.h"
#include "base/hosts.h"
#include "daemon/changes.h"
#include "daemon/plugin.h"
#include "daemon/tools.h"
#include "daemon/vault.h"

#define FILE_HOSTS "approval.file-hosts"

SbSubject *
sb_subject_new (const char *tool, SbJson source, SbGrant *grant)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GString) text = g_string_new (NULL);
  GString *permissions = g_string_new (NULL);
  SbSubject *subject = g_new0 (SbSubject, 1);

  /* Of the text, since clients escape the same source in different ways. */
  sb_grant_write (grant, permissions, NULL);
  sb_json_decode (source, g_string_append (text, permissions->str));
  g_checksum_update (checksum, (const guchar *) text->str, (gssize) text->len);

  subject->digest = g_strdup (g_checksum_get_string (checksum));
  subject->name =
      tool != NULL ? g_strdup (tool) : g_strdup_printf ("script-%.12s", subject->digest);
  subject->source = sb_json_dup (source);
  subject->permissions = g_string_free (permissions, FALSE);
  subject->grant = sb_grant_ref (grant);
  return subject;
}

void
sb_subject_free (SbSubject *subject)
{
  sb_grant_unref (subject->grant);
  g_free (subject->name);
  g_free (subject->source);
  g_free (subject->permissions);
  g_free (subject->digest);
  g_free (subject);
}

SbScopes
sb_approval_needed_for_any_access (SbDaemon *daemon)
{
  return g_str_equal (sb_config_get (daemon->config, "approval.always"), "true") ? SB_SCOPE_RUN : 0;
}

SbScopes
sb_approval_needed_to_start (SbDaemon *daemon, const char *tool, const SbGrant *grant)
{
  SbScopes scopes = 0;

  if (grant->network || grant->reads_files)
    scopes |= sb_approval_needed_for_any_access (daemon);
  if (tool != NULL && sb_vault_has_secrets (daemon->store, tool, NULL))
    scopes |= SB_SCOPE_SECRETS;

  return scopes;
}

SbSubject *
sb_subject_find (SbDaemon *daemon, const char *name, SbScopes *scopes, GError **error)
{
  g_auto (GStrv) request = sb_query_collect (sb_store_query (
      daemon->store, "SELECT scopes, permissions, source FROM approval_requests WHERE subject = ?",
      "s", name));
  gboolean is_script = request[0] != NULL && g_str_has_prefix (name, "script-");
  SbTool tool = { 0 };
  g_autoptr (SbQuery) query = is_script ? NULL : sb_tools_find (daemon->store, name, &tool, error);
  g_autoptr (SbGrant) grant = NULL;

  if ((!is_script && query == NULL) ||
      (grant = sb_grant_new (is_script ? sb_json_of (request[1]) : tool.metadata, error)) == NULL)
    return NULL;

  *scopes = sb_approval_needed_to_start (daemon, tool.name, grant);
  if (grant->reads_files)
    *scopes |= SB_SCOPE_FILES;
  if (request[0] != NULL)
    *scopes |= g_ascii_strtoull (request[0], NULL, 10) &
               (SB_SCOPE_FILES | sb_approval_needed_for_any_access (daemon));

  return sb_subject_new (tool.name, is_script ? sb_json_of (request[2]) : tool.source, grant);
}

static SbScopes
find_approved (SbDaemon *daemon, const SbSubject *subject)
{
  g_autoptr (SbQuery) query = sb_store_query (
      daemon->store,
      "SELECT scopes, permissions FROM approvals WHERE subject = ? AND (digest = ? OR until_ms > ?)",
      "ssi", subject->name, subject->digest, g_get_real_time () / 1000);
  SbScopes approved = 0;

  while (sb_query_step (query, NULL))
    {
      g_autoptr (SbGrant) grant = sb_grant_new (sb_query_json (query, 1), NULL);
      g_autofree char *excess =
          grant != NULL ? sb_plugins_find_excess (daemon, grant, subject->grant) : NULL;

      if (grant != NULL && excess == NULL)
        approved |= sqlite3_column_int (query, 0);
    }

  return subject->shares_sandbox ? approved & ~SB_SCOPE_FILES : approved;
}

/* "*" cannot be approved host by host, so for that the source is. */
static gboolean
may_read_files (SbDaemon *daemon, const SbSubject *subject, SbScopes approved)
{
  g_auto (GStrv) hosts = sb_host_patterns_parse (sb_config_get (daemon->config, FILE_HOSTS), NULL);

  if (g_strv_contains ((const char *const *) subject->grant->domains, "*") &&
      (approved & SB_SCOPE_FILES))
    return TRUE;

  for (char **domain = subject->grant->domains; *domain != NULL; domain++)
    if (hosts == NULL || !sb_host_patterns_cover ((const char *const *) hosts, *domain))
      return FALSE;

  return TRUE;
}

SbScopes
sb_approval_find_missing (SbDaemon *daemon, const SbSubject *subject, SbScopes wanted)
{
  SbScopes approved = find_approved (daemon, subject);

  approved = may_read_files (daemon, subject, approved) ? approved | SB_SCOPE_FILES
                                                        : approved & ~SB_SCOPE_FILES;
  return wanted & ~approved;
}

/* Many tools that may read files only write them, and never need that approval. */
static gboolean
is_known_to_read_files (SbDaemon *daemon, const SbSubject *subject)
{
  g_autoptr (SbQuery) query = sb_store_query (
      daemon->store,
      "SELECT 1 FROM approvals WHERE subject = ?1 AND scopes & ?2 UNION ALL"
      " SELECT 1 FROM approval_requests WHERE subject = ?1 AND scopes & ?2 AND source = ?3",
      "sis", subject->name, (gint64) SB_SCOPE_FILES, subject->source);

  return sb_query_step (query, NULL);
}

SbScopes
sb_approval_find_awaited (SbDaemon *daemon, const SbSubject *subject)
{
  SbScopes scopes = sb_approval_needed_to_start (daemon, subject->name, subject->grant);

  if (subject->grant->reads_files && is_known_to_read_files (daemon, subject))
    scopes |= SB_SCOPE_FILES;

  return sb_approval_find_missing (daemon, subject, scopes);
}

gboolean
sb_approval_grant_hosts (SbDaemon *daemon, const char *const *patterns, GError **error)
{
  g_autoptr (GString) list = NULL;

  if (!sb_config_refresh (daemon->config, error))
    return FALSE;

  list = g_string_new (sb_config_get (daemon->config, FILE_HOSTS));
  for (; *patterns != NULL; patterns++)
    {
      g_auto (GStrv) hosts = sb_host_patterns_parse (list->str, NULL);

      if (!sb_host_patterns_cover ((const char *const *) hosts, *patterns))
        g_string_append_printf (list, "%s%s", list->len > 0 ? ";" : "", *patterns);
    }

  return sb_config_set (daemon->config, FILE_HOSTS, list->str, "/", error) &&
         sb_config_refresh (daemon->config, error);
}

gboolean
sb_approval_grant (SbDaemon *daemon, const SbSubject *subject, SbScopes scopes, gint64 for_ms,
                   GError **error)
{
  const char *const *domains = (const char *const *) subject->grant->domains;
  gint64 now_ms = g_get_real_time () / 1000;

  if ((scopes & SB_SCOPE_FILES) && domains[0] != NULL && !g_strv_contains (domains, "*") &&
      !sb_approval_grant_hosts (daemon, domains, error))
    return FALSE;

  return sb_store_commit (
      daemon->store,
      sb_store_query (
          daemon->store,
          "INSERT INTO approvals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE"
          " SET scopes = scopes | ?3, time_ms = ?4, until_ms = max (until_ms, ?5)",
          "ssiiiss", subject->name, subject->digest, (gint64) scopes, now_ms,
          for_ms > 0 ? now_ms + for_ms : 0, subject->permissions, subject->source),
      error);
}

gboolean
sb_approval_revoke_secrets_of_others (SbDaemon *daemon, const SbSubject *subject, GError **error)
{
  return sb_store_commit (
      daemon->store,
      sb_store_query (
          daemon->store,
          "UPDATE approvals SET scopes = scopes & ~? WHERE subject = ? AND digest != ? AND until_ms <= ?",
          "issi", (gint64) SB_SCOPE_SECRETS, subject->name, subject->digest,
          g_get_real_time () / 1000),
      error);
}

gboolean
sb_approval_refuse (SbDaemon *daemon, const SbSubject *subject, SbScopes missing, GError **error)
{
  g_autofree char *explanation = sb_approval_explain (subject, missing);

  sb_query_run (sb_store_query (daemon->store,
                                "REPLACE INTO approval_requests VALUES (?, ?, ?, ?, ?)", "siiss",
                                subject->name, (gint64) missing, g_get_real_time () / 1000,
                                subject->permissions, subject->source),
                NULL);
  sb_changes_note (sb_json_of ("\"approvals\""), daemon);
  return sb_fail (error, SB_ERROR_APPROVAL_REQUIRED, "%s", explanation);
}

gboolean
sb_approval_drop_request (SbDaemon *daemon, const char *name, GError **error)
{
  return sb_query_run (sb_store_query (daemon->store,
                                       "DELETE FROM approval_requests WHERE subject = ?", "s",
                                       name),
                       error) &&
         (sb_store_count_changed (daemon->store) > 0 ||
          sb_fail (error, SB_ERROR_NOT_FOUND, "%s does not wait for approval.", name));
}

GStrv
sb_approval_list_requests (SbDaemon *daemon)
{
  return sb_query_collect (
      sb_store_query (daemon->store, "SELECT subject FROM approval_requests ORDER BY time_ms", ""));
}
