/* SPDX-License-Identifier: MIT */

/* The methods by which the user approves. None is open to the assistant. */

#include <string.h>

#include "base/hosts.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"
#include "daemon/trust/approval.h"

static gboolean
add_if_waiting (SbTrust *trust, const char *name, GString *out, GError **error)
{
  g_autoptr (SbSubject) subject = NULL;
  g_auto (SbNeed) need = { 0 };

  if (!sb_approval_find_request (trust, name, &subject, &need, error))
    return FALSE;

  sb_json_add_string (out, NULL, need.scopes != 0 ? name : NULL);
  return TRUE;
}

static gboolean
approvals_list (SbTrust *trust, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_auto (GStrv) names = sb_approval_list_requests (trust, error);

  if (names == NULL || !sb_config_refresh (trust->config, error))
    return FALSE;

  sb_json_open (out, "waiting", '[');
  for (char **name = names; *name != NULL; name++)
    if (!add_if_waiting (trust, *name, out, error))
      return FALSE;

  sb_json_close (out, ']');
  return TRUE;
}

/* Sets either @subject or @pattern. An installed tool's name has no dot, colon or star, and
 * "localhost" is a host unless a tool has that name. */
static gboolean
find_named (SbTrust *trust, const char *name, SbSubject **subject, char **pattern, GError **error)
{
  gboolean is_tool = strpbrk (name, ".:*") == NULL || name[strcspn (name, ":/")] == '/';
  g_autoptr (GError) problem = NULL;

  if (!sb_config_refresh (trust->config, error))
    return FALSE;
  if (is_tool && (*subject = sb_subject_find (trust, name, &problem)) != NULL)
    return TRUE;
  if (problem != NULL &&
      !(g_str_equal (name, "localhost") && g_error_matches (problem, SB_ERROR, SB_ERROR_NOT_FOUND)))
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }

  return (*pattern = sb_host_pattern_normalize (name, error)) != NULL;
}

/* Changes with all that the user is shown, but for the scopes, the file's name and the request. */
static char *
make_digest (const SbSubject *subject, const SbNeed *need)
{
  gboolean has_data = need->scopes & SB_SCOPE_FILES;
  g_auto (GStrv) hosts = has_data ? sb_need_list_hosts (subject, need) : g_new0 (char *, 1);
  g_autofree char *listed = g_strjoinv (";", hosts);

  return g_strjoin (" ", subject->digest, sb_subject_is_exploring (subject) ? "exploring" : "",
                    need->scopes & SB_SCOPE_SECRET_FILES ? need->secret_of : "", listed,
                    has_data ? need->account : NULL, NULL);
}

static gboolean
approvals_describe (SbTrust *trust, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autoptr (SbSubject) subject = NULL;
  g_autofree char *pattern = NULL;
  g_autofree char *digest = NULL;
  g_auto (SbNeed) need = { 0 };

  if (!find_named (trust, name, &subject, &pattern, error) ||
      (subject != NULL &&
       !sb_approval_find_awaited (trust, subject, SB_AWAITED_OFFERED, &need, error)))
    return FALSE;

  digest = subject != NULL ? make_digest (subject, &need) : NULL;
  sb_json_add_string (out, "host", pattern);
  sb_json_add_string (out, "digest", digest);
  sb_json_add_int (out, "scopes", subject != NULL ? need.scopes : SB_SCOPE_FILES);
  return subject == NULL || sb_approval_write (trust, subject, &need, out, error);
}

static gboolean
approvals_deny (SbTrust *trust, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");

  return sb_approval_drop_request (trust, name, error);
}

static gboolean
approvals_grant (SbTrust *trust, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  gint64 for_ms = sb_json_to_int (sb_json_get (params, "forMs"), 0);
  SbScopes shown = sb_json_to_int (sb_json_get (params, "scopes"), 0);
  g_autoptr (SbSubject) subject = NULL;
  g_autofree char *pattern = NULL;
  g_autofree char *digest = NULL;
  g_auto (SbNeed) need = { 0 };

  if (!find_named (trust, name, &subject, &pattern, error))
    return FALSE;
  if (subject == NULL && for_ms > 0)
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "--for covers a tool's edits. A host stays approved until it is removed from approval.file-hosts.");
  if (subject == NULL)
    return sb_approval_grant_hosts (trust, (const char *const[]){ pattern, NULL }, error);
  if (!sb_approval_find_awaited (trust, subject, SB_AWAITED_OFFERED, &need, error))
    return FALSE;

  digest = make_digest (subject, &need);
  if (!sb_json_equals (sb_json_get (params, "digest"), digest) || (need.scopes & ~shown))
    return sb_fail_for (error, SB_REASON ("tool-changed", name), SB_ERROR_BUSY,
                        "%s was changed while you read. Nothing was approved; try again.", name);

  need.scopes |= SB_SCOPE_RUN | (for_ms > 0 ? SB_SCOPE_SECRETS : 0);
  return sb_approval_grant (trust, subject, &need, for_ms, error);
}

const SbMethod sb_api_approval[] = {
  { "approvals.list", SB_QUICK, G_CALLBACK (approvals_list) },
  { "approvals.describe", SB_QUICK, G_CALLBACK (approvals_describe) },
  { "approvals.deny", SB_QUICK, G_CALLBACK (approvals_deny) },
  { "approvals.grant", SB_QUICK, G_CALLBACK (approvals_grant) },
  { NULL },
};
