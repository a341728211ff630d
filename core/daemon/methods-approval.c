/* SPDX-License-Identifier: MIT */

/* The methods by which the user approves. None is open to the assistant. */

#include <string.h>

#include "base/error.h"
#include "base/hosts.h"
#include "base/json-writer.h"
#include "daemon/methods.h"
#include "daemon/run.h"

gboolean
sb_method_approvals_list (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                          GError **error)
{
  g_auto (GStrv) names = sb_approval_list_requests (daemon);

  if (!sb_config_refresh (daemon->config, error))
    return FALSE;

  sb_json_open (out, "waiting", '[');
  for (char **name = names; *name != NULL; name++)
    {
      SbScopes scopes;
      g_autoptr (SbSubject) subject = sb_subject_find (daemon, *name, &scopes, NULL);

      if (subject != NULL && sb_approval_find_missing (daemon, subject, scopes) != 0)
        sb_json_add_string (out, NULL, *name);
    }

  sb_json_close (out, ']');
  return TRUE;
}

/* A tool's name has none of these, and "localhost" is a host unless a tool has that name. */
static gboolean
is_host (SbDaemon *daemon, const char *name)
{
  SbScopes scopes;
  g_autoptr (SbSubject) subject =
      g_str_equal (name, "localhost") ? sb_subject_find (daemon, name, &scopes, NULL) : NULL;

  return strpbrk (name, ".:*") != NULL || (g_str_equal (name, "localhost") && subject == NULL);
}

/* What the text says, for a frontend that has its own words. */
static void
write_parts (SbDaemon *daemon, const SbSubject *subject, SbScopes scopes, GString *out)
{
  gboolean was_trusted;
  g_autofree char *difference = sb_approval_compare (daemon, subject, &was_trusted);

  sb_json_add_string (out, "digest", subject->digest);
  sb_json_add (out, "permissions", sb_json_of (subject->permissions));
  sb_json_add_string (out, "difference", difference);
  sb_json_add_boolean (out, "wasTrusted", was_trusted);
  sb_json_open (out, "asks", '[');
  sb_json_add_string (out, NULL, scopes & SB_SCOPE_RUN ? "run" : NULL);
  sb_json_add_string (out, NULL, scopes & SB_SCOPE_SECRETS ? "secrets" : NULL);
  sb_json_add_string (out, NULL, scopes & SB_SCOPE_FILES ? "files" : NULL);
  sb_json_close (out, ']');
}

gboolean
sb_method_approvals_describe (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                              GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  g_autoptr (SbSubject) subject = NULL;
  g_autofree char *pattern = NULL;
  g_autofree char *text = NULL;
  SbScopes scopes = SB_SCOPE_FILES;

  if (!sb_config_refresh (daemon->config, error))
    return FALSE;

  if (is_host (daemon, name) && (pattern = sb_host_pattern_normalize (name, error)) != NULL)
    text = g_strdup_printf (
        "Approving lets every tool that reaches only approved hosts send your files to %s.\n",
        g_str_equal (pattern, "*") ? "any host on the internet" : pattern);
  else if (*error == NULL && (subject = sb_subject_find (daemon, name, &scopes, error)) != NULL)
    text = sb_approval_describe (daemon, subject,
                                 scopes = sb_approval_find_missing (daemon, subject, scopes));
  else
    return FALSE;

  sb_json_add_string (out, "text", text);
  sb_json_add_int (out, "scopes", scopes);
  if (subject != NULL)
    write_parts (daemon, subject, scopes, out);
  return TRUE;
}

gboolean
sb_method_approvals_deny (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                          GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");

  return sb_approval_drop_request (daemon, name, error);
}

gboolean
sb_method_approvals_grant (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                           GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  gint64 for_ms = sb_json_to_int (sb_json_get (params, "forMs"), 0);
  SbScopes shown = sb_json_to_int (sb_json_get (params, "scopes"), 0);
  g_autoptr (SbSubject) subject = NULL;
  g_autofree char *pattern = NULL;
  SbScopes scopes;

  if (is_host (daemon, name))
    {
      if (for_ms > 0)
        return sb_fail (
            error, SB_ERROR_INVALID_ARGUMENTS,
            "--for covers a tool's edits. A host stays approved until it is removed from approval.file-hosts.");

      pattern = sb_host_pattern_normalize (name, error);
      return pattern != NULL &&
             sb_approval_grant_hosts (daemon, (const char *const[]){ pattern, NULL }, error);
    }

  subject = sb_subject_find (daemon, name, &scopes, error);
  if (subject == NULL)
    return FALSE;
  if (!sb_json_equals (sb_json_get (params, "digest"), subject->digest) ||
      (sb_approval_find_missing (daemon, subject, scopes) & ~shown))
    return sb_fail (error, SB_ERROR_BUSY,
                    "%s was changed while you read. Nothing was approved; try again.", name);

  return sb_approval_grant (
      daemon, subject, scopes | SB_SCOPE_RUN | (for_ms > 0 ? SB_SCOPE_SECRETS : 0), for_ms, error);
}

gboolean
sb_method_approvals_answer (SbDaemon *daemon, SbCall *call, SbJson params, GString *out,
                            GError **error)
{
  g_autofree char *token = sb_json_get_string (params, "token");
  GHashTableIter iter;
  gpointer id, run;

  g_hash_table_iter_init (&iter, daemon->runs);
  while (g_hash_table_iter_next (&iter, &id, &run))
    if (sb_run_awaits (run, token))
      {
        sb_json_add_string (out, "taskId", id);
        sb_run_answer (run, sb_json_is_true (sb_json_get (params, "approves")));
        return TRUE;
      }

  return sb_fail (error, SB_ERROR_NOT_FOUND,
                  "The question has been answered, or has expired. Call the tool again.");
}
