/* SPDX-License-Identifier: MIT */

/* The methods by which the user sees what they have approved, and takes it back. A run remembers
 * what it has been allowed, so one that is under way is stopped. */

#include "daemon/trust/standing.h"
#include "base/hosts.h"
#include "base/json-writer.h"
#include "base/reason.h"
#include "daemon/api/api.h"

/* Has either a subject or a pattern. */
typedef struct
{
  const char *subject;
  GPtrArray *logins; /* whose scripts were covered together with it */
  const char *pattern;
} Revoked;

static gboolean
has_host_within (const SbGrant *grant, const char *pattern)
{
  g_auto (GStrv) hosts = sb_grant_list_hosts (grant, NULL);

  for (char **host = hosts; *host != NULL; host++)
    if (sb_host_patterns_cover ((const char *const[]){ pattern, NULL }, *host))
      return TRUE;

  return FALSE;
}

static gboolean
may_rely_on (const SbSubject *subject, const Revoked *revoked)
{
  const char *login = sb_grant_get_login (subject->grant, 0);

  if (revoked->pattern != NULL)
    return has_host_within (subject->grant, revoked->pattern);

  return g_str_equal (subject->name, revoked->subject) ||
         (login != NULL && g_str_has_prefix (subject->name, "script-") &&
          g_ptr_array_find_with_equal_func (revoked->logins, login, g_str_equal, NULL));
}

/* Ending one run may end others, so they are looked up by their ids. */
static gboolean
stop_runs (SbRunner *runner, const Revoked *revoked, GString *out)
{
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (runner->runs, NULL);
  g_auto (GStrv) ids = g_strdupv ((char **) keys);

  sb_json_open (out, "stopped", '[');
  for (char **id = ids; *id != NULL; id++)
    {
      SbRun *run = g_hash_table_lookup (runner->runs, *id);
      const SbSubject *subject = run != NULL ? sb_run_peek_subject (run) : NULL;

      if (subject == NULL || !may_rely_on (subject, revoked))
        continue;

      sb_json_add_string (out, NULL, *id);
      sb_run_cancel (run);
    }

  sb_json_close (out, ']');
  return TRUE;
}

static gboolean
revoke_subject (SbRunner *runner, const char *name, GString *out, GError **error)
{
  g_autoptr (GPtrArray) logins = g_ptr_array_new_with_free_func (g_free);

  return sb_standing_revoke (runner->trust, name, logins, out, error) &&
         stop_runs (runner, &(Revoked){ name, logins }, out);
}

static gboolean
revoke_host (SbRunner *runner, const char *name, GString *out, GError **error)
{
  g_autofree char *pattern = sb_host_pattern_normalize (name, NULL);
  g_autofree char *shown = sb_excerpt (name);

  if (pattern == NULL)
    return sb_fail_for (error, SB_REASON ("approval-gone"), SB_ERROR_NOT_FOUND,
                        "%s holds no approval. See: sunaba approvals", shown);
  if (!sb_standing_revoke_host (runner->trust, pattern, error))
    return FALSE;

  sb_bus_announce_change (runner->bus, "config");
  return stop_runs (runner, &(Revoked){ .pattern = pattern }, out);
}

static gboolean
approvals_revoke (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  gboolean is_subject = FALSE;

  return (sb_json_equals (sb_json_get (params, "kind"), "host") ||
          sb_standing_has (runner->trust, name, &is_subject, error)) &&
         (is_subject ? revoke_subject : revoke_host) (runner, name, out, error);
}

static gboolean
approvals_standing (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *source_of = sb_json_get_string (params, "sourceOf");

  return sb_standing_write (runner->trust, source_of, out, error);
}

static gboolean
approvals_renew (SbRunner *runner, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");

  return sb_standing_renew (runner->trust, name, sb_json_to_int (sb_json_get (params, "forMs"), 0),
                            error);
}

const SbMethod sb_api_standing[] = {
  { "approvals.standing", SB_QUICK, G_CALLBACK (approvals_standing) },
  { "approvals.revoke", SB_QUICK, G_CALLBACK (approvals_revoke) },
  { "approvals.renew", SB_QUICK, G_CALLBACK (approvals_renew) },
  { NULL },
};
