/* SPDX-License-Identifier: MIT */

#include "daemon/policy/grant.h"

#include <string.h>

#include "base/account-name.h"
#include "base/hosts.h"
#include "base/json-writer.h"
#include "base/reason.h"

static GStrv
normalize_domains (SbJson entries, GError **error)
{
  g_auto (GStrv) domains = sb_json_to_strv (entries);

  for (char **domain = domains; *domain != NULL; domain++)
    {
      g_autoptr (GError) problem = NULL;
      char *pattern = sb_host_pattern_normalize (*domain, &problem);

      if (pattern == NULL)
        {
          sb_fail (error, SB_ERROR_INVALID_TOOL, "In metadata.domainsAllowed, %s.",
                   problem->message);
          return NULL;
        }

      g_free (*domain);
      *domain = pattern;
    }

  return g_steal_pointer (&domains);
}

static void
read_plugins (SbGrant *grant, SbJson capabilities)
{
  g_autoptr (GStrvBuilder) named = g_strv_builder_new ();
  g_auto (GStrv) ids = sb_json_to_strv (capabilities);

  for (char **id = ids; *id != NULL; id++)
    if (!g_str_equal (*id, "default"))
      g_strv_builder_add (named, *id);

  grant->plugins = g_strv_builder_end (named);
  grant->has_default_plugins =
      capabilities.text == NULL || sb_json_contains (capabilities, "default");
}

gboolean
sb_check_account_name (const char *name, SbError code, GError **error)
{
  g_autofree char *shown = NULL;

  if (g_ascii_isalnum (name[0]) &&
      name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-")] == '\0')
    return TRUE;

  shown = sb_excerpt (name);
  return sb_fail_for (
      error, SB_REASON ("account-name"), code,
      "\"%s\" cannot be the name of an account or a server. Start with a letter or a digit, and use those, \"_\", \".\" and \"-\".",
      shown);
}

static void
add_once (GPtrArray *list, const char *item)
{
  if (!g_ptr_array_find_with_equal_func (list, item, g_str_equal, NULL))
    g_ptr_array_add (list, g_strdup (item));
}

static GStrv
end_list (GPtrArray *list)
{
  g_ptr_array_add (list, NULL);
  return (GStrv) g_ptr_array_free (list, FALSE);
}

static GStrv
read_accounts (SbJson entries, GError **error)
{
  g_auto (GStrv) names = sb_json_to_strv (entries);
  GPtrArray *accounts;

  for (char **name = names; *name != NULL; name++)
    if (!sb_check_account_name (*name, SB_ERROR_INVALID_TOOL, error))
      return NULL;

  accounts = g_ptr_array_new ();
  for (char **name = names; *name != NULL; name++)
    add_once (accounts, *name);
  return end_list (accounts);
}

static GStrv
read_tools (SbJson entries, GError **error)
{
  g_auto (GStrv) patterns = sb_json_to_strv (entries);

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    if (!g_regex_match_simple ("^(?:[a-z0-9_]*|[A-Za-z0-9][\\w.-]*/(?=.)[^*[:cntrl:]]*)\\*?\\z",
                               *pattern, G_REGEX_RAW, 0))
      {
        g_autofree char *shown = sb_excerpt (*pattern);

        sb_fail (
            error, SB_ERROR_INVALID_TOOL,
            "In metadata.toolsAllowed, \"%s\" names no tool. Write an installed tool's name, SERVER/TOOL or SERVER/*. A \"*\" may only stand at the end.",
            shown);
        return NULL;
      }

  return g_steal_pointer (&patterns);
}

static GStrv
list_origins (const SbGrant *grant)
{
  GPtrArray *origins = g_ptr_array_new ();

  for (char **account = grant->accounts; *account != NULL; account++)
    add_once (origins, *account);
  for (char **pattern = grant->tools; *pattern != NULL; pattern++)
    {
      g_autofree char *server = sb_account_of_tool (*pattern);

      if (server != NULL)
        add_once (origins, server);
    }

  return end_list (origins);
}

SbGrant *
sb_grant_new (SbJson metadata, GError **error)
{
  g_auto (GStrv) domains = NULL;
  g_auto (GStrv) accounts = NULL;
  g_auto (GStrv) tools = NULL;
  SbJson network, entries, reads, writes, type, names, patterns;
  SbGrant *grant;

  sb_json_unpack (metadata, "networkEnabled", &network, "domainsAllowed", &entries, "fsEnabled",
                  &reads, "fsWriteEnabled", &writes, "type", &type, "accounts", &names,
                  "toolsAllowed", &patterns, NULL);
  domains = normalize_domains (entries, error);
  if (domains == NULL || (accounts = read_accounts (names, error)) == NULL ||
      (tools = read_tools (patterns, error)) == NULL)
    return NULL;

  grant = g_rc_box_new0 (SbGrant);
  grant->network = sb_json_is_true (network) || accounts[0] != NULL;
  grant->domains = sb_json_is_true (network) ? g_steal_pointer (&domains) : g_new0 (char *, 1);
  grant->accounts = g_steal_pointer (&accounts);
  grant->tools = g_steal_pointer (&tools);
  grant->origins = list_origins (grant);
  grant->writes_files = sb_json_is_true (writes);
  grant->reads_files = sb_json_is_true (reads) || grant->writes_files;
  grant->type = sb_json_equals (type, "node") ? NULL : sb_json_to_string (type);
  read_plugins (grant, sb_json_get (metadata, "capabilities"));
  return grant;
}

SbGrant *
sb_grant_new_for_service (SbJson permissions, GError **error)
{
  g_auto (GStrv) hosts = normalize_domains (sb_json_get (permissions, "privateHosts"), error);
  SbGrant *grant = hosts != NULL ? sb_grant_new (permissions, error) : NULL;

  if (grant != NULL)
    grant->private_hosts = g_steal_pointer (&hosts);
  return grant;
}

SbGrant *
sb_grant_with_terms (const SbGrant *grant, char *account_terms, char *server_terms)
{
  SbGrant *copy = g_rc_box_dup (sizeof *grant, (SbGrant *) grant);

  copy->domains = g_strdupv (grant->domains);
  copy->accounts = g_strdupv (grant->accounts);
  copy->account_terms = account_terms;
  copy->tools = g_strdupv (grant->tools);
  copy->server_terms = server_terms;
  copy->origins = g_strdupv (grant->origins);
  copy->private_hosts = g_strdupv (grant->private_hosts);
  copy->type = g_strdup (grant->type);
  copy->plugins = g_strdupv (grant->plugins);
  return copy;
}

SbGrant *
sb_grant_with_domains (const SbGrant *grant, const SbGrant *other)
{
  SbGrant *copy =
      sb_grant_with_terms (grant, g_strdup (grant->account_terms), g_strdup (grant->server_terms));
  GPtrArray *domains = g_ptr_array_new ();

  for (char **domain = grant->domains; *domain != NULL; domain++)
    add_once (domains, *domain);
  for (char **domain = other->domains; *domain != NULL; domain++)
    add_once (domains, *domain);

  g_strfreev (copy->domains);
  copy->domains = end_list (domains);
  copy->network |= other->network;
  return copy;
}

SbGrant *
sb_grant_ref (SbGrant *grant)
{
  return g_rc_box_acquire (grant);
}

static void
grant_clear (gpointer data)
{
  SbGrant *grant = data;

  g_strfreev (grant->domains);
  g_strfreev (grant->accounts);
  g_free (grant->account_terms);
  g_strfreev (grant->tools);
  g_free (grant->server_terms);
  g_strfreev (grant->origins);
  g_strfreev (grant->private_hosts);
  g_strfreev (grant->plugins);
  g_free (grant->type);
}

void
sb_grant_unref (SbGrant *grant)
{
  g_rc_box_release_full (grant, grant_clear);
}

/* A "*" does not stand for a server's name, so that each server has to be named. */
gboolean
sb_grant_allows_tool (const SbGrant *grant, const char *name)
{
  for (char **pattern = grant->tools; *pattern != NULL; pattern++)
    if (g_str_has_suffix (*pattern, "*")
            ? strncmp (*pattern, name, strlen (*pattern) - 1) == 0 &&
                  (strchr (*pattern, '/') != NULL) == (strchr (name, '/') != NULL)
            : g_str_equal (*pattern, name))
      return TRUE;

  return FALSE;
}

gboolean
sb_grant_reaches_out (const SbGrant *grant)
{
  return grant->domains[0] != NULL || grant->origins[0] != NULL;
}

gboolean
sb_grant_reaches_anywhere (const SbGrant *grant)
{
  return g_strv_contains ((const char *const *) grant->domains, "*");
}

static SbJson
get_term (const SbGrant *grant, const char *account, const char *key)
{
  const char *terms;

  if (account == NULL)
    return SB_JSON_NONE;

  terms = sb_account_is_server (account) ? grant->server_terms : grant->account_terms;
  return sb_json_get (sb_json_get (sb_json_of (terms), account), key);
}

static void
add_uncovered (GPtrArray *list, GStrv hosts, GStrv cover)
{
  for (; *hosts != NULL; hosts++)
    if (!sb_host_patterns_cover ((const char *const *) cover, *hosts))
      add_once (list, *hosts);
}

GStrv
sb_grant_list_hosts (const SbGrant *grant, const char *account)
{
  g_auto (GStrv) left_out = sb_json_to_strv (get_term (grant, account, "hosts"));
  GPtrArray *list = g_ptr_array_new ();

  add_uncovered (list, grant->domains, left_out);
  for (char **name = grant->origins; *name != NULL; name++)
    {
      g_auto (GStrv) hosts = sb_json_to_strv (get_term (grant, *name, "hosts"));

      add_uncovered (list, hosts, left_out);
      if (sb_json_is_true (get_term (grant, *name, "isOpen")) && g_strcmp0 (*name, account) != 0)
        add_once (list, "*");
    }

  return end_list (list);
}

gboolean
sb_grant_has_same_terms (const SbGrant *grant, const SbGrant *other)
{
  for (char **name = grant->origins; *name != NULL; name++)
    {
      g_autofree char *hosts = sb_json_join (get_term (grant, *name, "hosts"));
      g_autofree char *other_hosts = sb_json_join (get_term (other, *name, "hosts"));

      if (!g_str_equal (hosts, other_hosts))
        return FALSE;
    }

  return TRUE;
}

const char *
sb_grant_get_login (const SbGrant *grant, guint index)
{
  for (char **name = grant->accounts; *name != NULL; name++)
    if (sb_json_is_true (get_term (grant, *name, "isLogin")) && index-- == 0)
      return *name;

  return NULL;
}

gboolean
sb_grant_guards_account (const SbGrant *grant, const char *account, gboolean is_write)
{
  for (char **name = grant->origins; *name != NULL; name++)
    {
      SbJson approves = get_term (grant, *name, "approves");

      if ((account == NULL || g_str_equal (*name, account)) &&
          (sb_json_equals (approves, "all") || (is_write && sb_json_equals (approves, "writes"))))
        return TRUE;
    }

  return FALSE;
}

gboolean
sb_grant_has (const SbGrant *grant, SbJson permission)
{
  return permission.text == NULL ||
         (grant->reads_files && sb_json_equals (permission, "fsEnabled")) ||
         (grant->writes_files && sb_json_equals (permission, "fsWriteEnabled")) ||
         (grant->network && sb_json_equals (permission, "networkEnabled")) ||
         (grant->type != NULL && sb_json_equals (permission, grant->type));
}

char *
sb_permission_describe (SbJson permission)
{
  g_autofree char *name = sb_json_to_string (permission);

  return g_strdup_printf (g_str_has_suffix (name, "Enabled") ? "%s: true" : "type: \"%s\"", name);
}

gboolean
sb_grant_has_plugin (const SbGrant *grant, const char *id, SbJson granted_by)
{
  return g_strv_contains ((const char *const *) grant->plugins, id) ||
         (grant->has_default_plugins && granted_by.text != NULL &&
          sb_grant_has (grant, granted_by));
}

char *
sb_grant_find_excess (const SbGrant *grant, const SbGrant *wanted)
{
  for (char **account = wanted->accounts; *account != NULL; account++)
    if (!g_strv_contains ((const char *const *) grant->accounts, *account))
      return g_strdup_printf ("the account \"%s\"", *account);

  for (char **pattern = wanted->tools; *pattern != NULL; pattern++)
    if (!sb_grant_allows_tool (grant, *pattern))
      return g_strdup_printf ("the tool \"%s\"", *pattern);

  if (wanted->network && !grant->network)
    return g_strdup ("networkEnabled");
  if (wanted->writes_files && !grant->writes_files)
    return g_strdup ("fsWriteEnabled");
  if (wanted->reads_files && !grant->reads_files)
    return g_strdup ("fsEnabled");

  for (char **domain = wanted->domains; *domain != NULL; domain++)
    if (!sb_host_patterns_cover ((const char *const *) grant->domains, *domain))
      return g_strdup_printf ("the domain \"%s\"", *domain);

  return NULL;
}

/* An approval's digest covers this text, so what is new in it is left out unless it is used. */
static void
write_declared (const SbGrant *grant, GString *out)
{
  sb_json_add_boolean (out, "networkEnabled", grant->network);
  sb_json_add_strv (out, "domainsAllowed", (const char *const *) grant->domains);
  if (grant->private_hosts != NULL)
    sb_json_add_strv (out, "privateHosts", (const char *const *) grant->private_hosts);
  sb_json_add_boolean (out, "fsEnabled", grant->reads_files);
  sb_json_add_boolean (out, "fsWriteEnabled", grant->writes_files);
  sb_json_add_string (out, "type", grant->type);
  if (grant->plugins[0] != NULL || !grant->has_default_plugins)
    {
      sb_json_open (out, "capabilities", '[');
      sb_json_add_string (out, NULL, grant->has_default_plugins ? "default" : NULL);
      for (char **id = grant->plugins; *id != NULL; id++)
        sb_json_add_string (out, NULL, *id);
      sb_json_close (out, ']');
    }
  if (grant->accounts[0] != NULL)
    sb_json_add_strv (out, "accounts", (const char *const *) grant->accounts);
  if (grant->tools[0] != NULL)
    sb_json_add_strv (out, "toolsAllowed", (const char *const *) grant->tools);
}

void
sb_grant_write (const SbGrant *grant, GString *out, const char *key)
{
  sb_json_open (out, key, '{');
  write_declared (grant, out);
  sb_json_add (out, "accountTerms", sb_json_of (grant->account_terms));
  sb_json_add (out, "serverTerms", sb_json_of (grant->server_terms));
  sb_json_close (out, '}');
}

char *
sb_grant_describe_declared (const SbGrant *grant)
{
  GString *out = sb_json_new ('{');

  write_declared (grant, out);
  return sb_json_end (out);
}
