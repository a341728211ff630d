/* SPDX-License-Identifier: MIT */

#include "daemon/loader/manifest.h"

#include <string.h>

#include "base/bounds.h"
#include "base/expand.h"
#include "base/json-writer.h"
#include "base/module.h"
#include "base/path.h"
#include "base/schema.h"
#include "daemon/policy/resources.h"

/* Folders of software and its data. A plugin may ask for what is in one, but not for all of it. */
static const char *const system_folders[] = { "/etc", "/opt", "/usr", "/var/cache", "/var/lib" };

gboolean
sb_manifest_find_output (SbJson params, SbJson *name, SbJson *option)
{
  for (SbJsonIter iter = sb_json_iter (sb_json_get (params, "properties"));
       sb_json_next (&iter, name, option);)
    {
      SbJson kind = sb_json_get (*option, "kind");

      if (sb_json_equals (kind, "output") || sb_json_equals (kind, "output-folder"))
        return TRUE;
    }

  *name = *option = SB_JSON_NONE;
  return FALSE;
}

/* Of keys that repeat, the last counts. */
static void
complete_method (SbJson manifest, SbJson method, GString *out)
{
  SbJson params, required, name, output;

  sb_json_unpack (method, "options", &params, "required", &required, NULL);
  sb_json_open (out, NULL, '{');
  for (const char *const *key =
           (const char *const[]){ "name", "summary", "permission", "data", "cache",
                                  "skipsUnreadable", "marksDates", NULL };
       *key != NULL; key++)
    sb_json_add (out, *key, sb_json_get (method, *key));
  sb_json_add (out, "callers", sb_json_of ("[\"session\"]"));
  sb_json_add (out, "plugin", sb_json_get (manifest, "id"));
  sb_json_add (out, "grantedBy", sb_json_get (manifest, "grantedBy"));

  sb_json_open (out, "params", '{');
  sb_json_add_string (out, "type", "object");
  sb_json_add_boolean (out, "additionalProperties", FALSE);
  sb_json_add (out, "required", required);
  sb_json_open (out, "properties", '{');
  sb_json_add_members (out, params);
  for (SbJsonIter iter = sb_json_iter (params); sb_json_next (&iter, &name, &output);)
    if (sb_json_get (output, "formats").text != NULL)
      sb_json_add (out, "format", sb_json_of ("{\"type\":\"string\",\"kind\":\"format\"}"));
  sb_json_close (out, '}');
  sb_json_close (out, '}');
  sb_json_close (out, '}');
}

static char *
complete_capability (SbJson manifest)
{
  GString *out = sb_json_new ('{');
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (manifest); sb_json_next (&iter, &key, &value);)
    if (!sb_json_equals (key, "methods"))
      sb_json_add_member (out, key, value);

  sb_json_open (out, "methods", '[');
  for (SbJsonIter iter = sb_json_iter (sb_json_get (manifest, "methods"));
       sb_json_next (&iter, NULL, &value);)
    complete_method (manifest, value, out);
  sb_json_close (out, ']');
  return sb_json_end (out);
}

/* A plugin's methods and keys start with its id, so that none can take another's. */
static gboolean
check_names (const char *id, SbJson entries, const char *member, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *prefix = g_strconcat (id, ".", NULL);
  SbJson entry;

  for (SbJsonIter iter = sb_json_iter (entries); sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, member);

      if (!g_str_has_prefix (name, prefix) || !g_str_is_ascii (name))
        return sb_fail (error, SB_ERROR_INTERNAL, "%s must be ASCII and start with \"%s\"", name,
                        prefix);
      if (!g_hash_table_add (seen, g_strdup (name)))
        return sb_fail (error, SB_ERROR_INTERNAL, "%s is there twice", name);
    }

  return TRUE;
}

static gboolean
check_system_path (const char *path, GError **error)
{
  g_autofree char *normalized = sb_path_normalize (path, NULL);

  for (gsize i = 0; g_strcmp0 (path, normalized) == 0 && i < G_N_ELEMENTS (system_folders); i++)
    if (sb_path_is_within (path, system_folders[i]) && !g_str_equal (path, system_folders[i]))
      return TRUE;

  return sb_fail (error, SB_ERROR_INTERNAL,
                  "systemPaths has %s, which is not in /etc, /opt, /usr, /var/cache or /var/lib",
                  path);
}

static gboolean
check_third_party (SbJson manifest, GError **error)
{
  static const char *const members[] = { "config", "grantedBy", "isRealInRehearsal", "program",
                                         "roles",  "script",    "windowProgram" };

  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    if (sb_json_get (manifest, members[i]).text != NULL)
      return sb_fail (error, SB_ERROR_INTERNAL, "only a bundled plugin may have \"%s\"",
                      members[i]);

  if (sb_json_contains (sb_json_get (manifest, "uses"), "vault.swap-session"))
    return sb_fail (error, SB_ERROR_INTERNAL, "only a bundled plugin may use vault.swap-session");

  return !sb_json_equals (sb_json_get (manifest, "profile"), "browser") ||
         sb_fail (error, SB_ERROR_INTERNAL,
                  "only a bundled plugin may have the profile \"browser\"");
}

static gboolean
check (SbJson manifest, gboolean is_bundled, GError **error)
{
  g_autofree char *id = sb_json_get_string (manifest, "id");
  g_autofree char *module = sb_json_get_string (manifest, "module");
  g_auto (GStrv) paths = sb_json_to_strv (sb_json_get (manifest, "systemPaths"));

  if (strchr (module, '/') != NULL)
    return sb_fail (error, SB_ERROR_INTERNAL, "its module must be a file beside the manifest");
  if (!is_bundled && !check_third_party (manifest, error))
    return FALSE;

  for (char **path = paths; *path != NULL; path++)
    if (!check_system_path (*path, error))
      return FALSE;

  return check_names (id, sb_json_get (manifest, "methods"), "name", error) &&
         check_names (id, sb_json_get (manifest, "config"), "key", error);
}

/* The version comes first, since another one's manifest may have another shape. */
static gboolean
check_shape (SbJson manifest, gboolean is_capability, gboolean is_bundled, GError **error)
{
  SbJson abi = sb_json_get (manifest, "abi");

  if (!sb_module_check_abi (sb_json_to_int (sb_json_get (abi, "major"), SUNABA_ABI_MAJOR),
                            sb_json_to_int (sb_json_get (abi, "minor"), 0), error))
    return FALSE;
  if (!is_capability && !is_bundled)
    return sb_fail (error, SB_ERROR_INTERNAL,
                    "its kind must be \"capability\"; services come only with Sunaba itself");

  return sb_schema_check (
      sb_resource_json (is_capability ? "schemas/capability.json" : "schemas/service.json"),
      manifest, "manifest", SB_ERROR_INTERNAL, error);
}

char *
sb_manifest_read (const char *path, gboolean is_bundled, GError **error)
{
  g_autofree char *expanded = NULL;
  g_autofree char *text = NULL;
  gboolean is_capability;
  SbJson manifest;
  gsize length;

  if (!g_file_get_contents (path, &text, &length, error) ||
      !sb_json_parse (text, length, SB_MAX_JSON_DEPTH, &manifest, error))
    return NULL;

  is_capability = sb_json_equals (sb_json_get (manifest, "kind"), "capability");
  if (is_capability && (expanded = sb_manifest_expand (manifest, error)) == NULL)
    return NULL;
  if (is_capability)
    manifest = sb_json_of (expanded);
  if (!check_shape (manifest, is_capability, is_bundled, error) ||
      !check (manifest, is_bundled, error))
    return NULL;

  return is_capability ? complete_capability (manifest) : sb_json_dup (manifest);
}
