/* SPDX-License-Identifier: MIT */

/* Tells the user which tools may use one of their folders, accounts, servers or hosts, and which
 * have. */

#include "daemon/store/uses.h"
#include "base/account-name.h"
#include "base/hosts.h"
#include "base/json-writer.h"
#include "daemon/api/api.h"
#include "daemon/store/accounts.h"
#include "daemon/store/tools.h"

typedef struct
{
  SbStore *store;
  const char *name;
  gboolean (*may_use) (const SbGrant *grant, const char *name);
  GString *out;
} Search;

static gboolean
reads_files (const SbGrant *grant, const char *name)
{
  return grant->reads_files;
}

static gboolean
has_origin (const SbGrant *grant, const char *account)
{
  return g_strv_contains ((const char *const *) grant->origins, account);
}

static gboolean
reaches_host (const SbGrant *grant, const char *pattern)
{
  g_auto (GStrv) hosts = sb_grant_list_hosts (grant, NULL);

  return sb_host_patterns_overlap ((const char *const *) hosts, pattern);
}

static gboolean
add_if_allowed (const SbTool *tool, gpointer user_data)
{
  Search *search = user_data;
  g_autoptr (SbGrant) grant = sb_accounts_read_grant (search->store, tool->metadata, NULL);

  if (grant == NULL || !search->may_use (grant, search->name))
    return TRUE;

  sb_json_open (search->out, NULL, '{');
  sb_json_add_string (search->out, "name", tool->name);
  sb_json_add_boolean (search->out, "writesFiles", grant->writes_files);
  sb_json_close (search->out, '}');
  return TRUE;
}

static gboolean
write_users (Search search, const char *resource, GError **error)
{
  sb_json_open (search.out, "allowed", '[');
  if (!sb_tools_list (search.store, "", add_if_allowed, &search, error))
    return FALSE;

  sb_json_close (search.out, ']');
  sb_json_open (search.out, "uses", '[');
  if (!sb_uses_write (search.store, resource, search.out, error))
    return FALSE;

  sb_json_close (search.out, ']');
  return TRUE;
}

static gboolean
check_exists (SbStore *store, const char *sql, const char *kind, const char *name, GError **error)
{
  g_autofree char *shown = sb_excerpt (sb_account_get_plain_name (name));
  gint64 exists;

  return sb_query_get_int (sb_store_query (store, sql, "s", name), &exists, error) &&
         (exists ||
          sb_fail (error, SB_ERROR_NOT_FOUND, "There is no %s named \"%s\".", kind, shown));
}

static gboolean
write_for_folder (SbStore *store, const char *name, GString *out, GError **error)
{
  g_autofree char *path = g_strconcat (*name != '\0' ? "/Shared/" : "/", name, NULL);

  return (*name == '\0' || check_exists (store, "SELECT 1 FROM shares WHERE name = ?",
                                         "shared folder", name, error)) &&
         write_users ((Search){ store, name, reads_files, out }, path, error);
}

static gboolean
write_for_host (SbStore *store, const char *name, GString *out, GError **error)
{
  g_autofree char *pattern = sb_host_pattern_normalize (name, error);
  g_autofree char *resource = g_strconcat ("host:", pattern, NULL);

  return pattern != NULL &&
         write_users ((Search){ store, pattern, reaches_host, out }, resource, error);
}

static gboolean
write_for_account (SbStore *store, const char *prefix, const char *name, GString *out,
                   GError **error)
{
  g_autofree char *account = g_strconcat (prefix, name, NULL);

  return check_exists (store, "SELECT 1 FROM accounts WHERE name = ?",
                       sb_account_get_kind (account), account, error) &&
         write_users ((Search){ store, account, has_origin, out }, account, error);
}

static gboolean
uses_list (SbTrust *trust, SbCall *call, SbJson params, GString *out, GError **error)
{
  g_autofree char *name = sb_json_get_string (params, "name");
  SbJson kind = sb_json_get (params, "kind");

  if (sb_json_equals (kind, "folder"))
    return write_for_folder (trust->store, name, out, error);
  if (sb_json_equals (kind, "host"))
    return write_for_host (trust->store, name, out, error);

  return write_for_account (trust->store, sb_json_equals (kind, "server") ? SB_SERVER_PREFIX : "",
                            name, out, error);
}

const SbMethod sb_api_uses[] = {
  { "uses.list", SB_QUICK, G_CALLBACK (uses_list) },
  { NULL },
};
