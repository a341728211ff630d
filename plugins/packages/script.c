/* SPDX-License-Identifier: MIT */

#include "script.h"

#include <string.h>
#include <sys/stat.h>

#include "base/json-writer.h"
#include "base/places.h"
#include "base/reason.h"
#include "common/host.h"

static char *source;
static char *version;

gboolean
sb_script_load (GError **error)
{
  g_autofree char *path = sb_part_path ("plugins/packages/packages.js");
  g_autofree char *worker = sb_part_path ("sunaba-worker.image");
  g_autofree char *digest = NULL;
  struct stat st = { 0 };

  if (!g_file_get_contents (path, &source, NULL, error))
    return FALSE;

  stat (worker, &st);
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, source, -1);
  version = g_strdup_printf ("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, digest,
                             (gint64) st.st_size, (gint64) st.st_mtime);
  return TRUE;
}

void
sb_script_unload (void)
{
  g_clear_pointer (&source, g_free);
  g_clear_pointer (&version, g_free);
}

const char *
sb_script_get_version (void)
{
  return version;
}

/* A registry may keep its tarballs on any host: their integrity is what counts. Its own host may
 * be private, since the user has chosen it. */
static gboolean
add_hosts (GString *out, const char *registry, GError **error)
{
  g_autoptr (GUri) uri = g_uri_parse (registry, G_URI_FLAGS_NONE, NULL);
  const char *host = uri != NULL ? g_uri_get_host (uri) : NULL;
  g_autofree char *pattern = NULL;

  if (host == NULL || *host == '\0' || g_uri_get_userinfo (uri) != NULL ||
      !(g_str_equal (g_uri_get_scheme (uri), "https") ||
        g_str_equal (g_uri_get_scheme (uri), "http")))
    return sb_fail_for (
        error, SB_REASON ("address"), SB_ERROR_INVALID_CONFIG,
        "packages.registry must be an https or http URL, without a user or a password.");

  pattern = g_strdup_printf (strchr (host, ':') != NULL ? "[%s]:%d" : "%s:%d", host,
                             g_uri_get_port (uri) > 0                         ? g_uri_get_port (uri)
                             : g_str_has_suffix (g_uri_get_scheme (uri), "s") ? 443
                                                                              : 80);
  sb_json_add_boolean (out, "networkEnabled", TRUE);
  sb_json_add_strv (out, "domainsAllowed", (const char *const[]){ "*", pattern, NULL });
  sb_json_add_strv (out, "privateHosts", (const char *const[]){ pattern, NULL });
  return TRUE;
}

gboolean
sb_script_check_registry (const char *registry, GError **error)
{
  g_autoptr (GString) unused = sb_json_new ('{');

  return add_hosts (unused, registry, error);
}

gboolean
sb_script_run (sunaba_call *parent, const char *key, SbJson value, const char *token,
               const sunaba_listener *listener, gpointer user_data, GError **error)
{
  const char *registry = sb_host_config ("packages.registry");
  gboolean may_download = g_str_equal (sb_host_config ("packages.enabled"), "true");
  g_autoptr (GString) params = sb_json_new ('{');

  sb_json_add_string (params, "source", source);
  sb_json_open (params, "arguments", '{');
  sb_json_add (params, key, value);
  sb_json_add_string (params, "token", token);
  sb_json_add_string (params, "registry", registry);
  sb_json_add_int (params, "minAgeDays",
                   g_ascii_strtoll (sb_host_config ("packages.min-age-days"), NULL, 10));
  sb_json_add_boolean (params, "mayDownload", may_download);
  sb_json_close (params, '}');

  sb_json_open (params, "permissions", '{');
  sb_json_add (params, "capabilities", sb_json_of ("[]"));
  if (token != NULL && may_download && !add_hosts (params, registry, error))
    return FALSE;
  sb_json_close (params, '}');

  sb_host_call (parent, "unattended.script", sb_json_finish (params), listener, user_data);
  return TRUE;
}
