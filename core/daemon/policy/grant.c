/* SPDX-License-Identifier: MIT */

#include "daemon/policy/grant.h"

#include "base/error.h"
#include "base/hosts.h"
#include "base/json-writer.h"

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

SbGrant *
sb_grant_new (SbJson metadata, GError **error)
{
  g_auto (GStrv) domains = NULL;
  SbJson network, entries, reads, writes, type;
  SbGrant *grant;

  sb_json_unpack (metadata, "networkEnabled", &network, "domainsAllowed", &entries, "fsEnabled",
                  &reads, "fsWriteEnabled", &writes, "type", &type, NULL);
  domains = normalize_domains (entries, error);
  if (domains == NULL)
    return NULL;

  grant = g_rc_box_new0 (SbGrant);
  grant->network = sb_json_is_true (network);
  grant->domains = grant->network ? g_steal_pointer (&domains) : g_new0 (char *, 1);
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
sb_grant_ref (SbGrant *grant)
{
  return g_rc_box_acquire (grant);
}

static void
grant_clear (gpointer data)
{
  SbGrant *grant = data;

  g_strfreev (grant->domains);
  g_strfreev (grant->private_hosts);
  g_strfreev (grant->plugins);
  g_free (grant->type);
}

void
sb_grant_unref (SbGrant *grant)
{
  g_rc_box_release_full (grant, grant_clear);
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

void
sb_grant_write (const SbGrant *grant, GString *out, const char *key)
{
  sb_json_open (out, key, '{');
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
  sb_json_close (out, '}');
}
