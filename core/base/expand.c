/* SPDX-License-Identifier: MIT */

#include "base/expand.h"

#include "base/bounds.h"
#include "base/error.h"
#include "base/json-writer.h"

#define MAX_MANIFEST_BYTES SB_MIB
#define MAX_DEPTH 32

static gboolean add_members (SbJson container, SbJson shared, guint depth, GString *out,
                             GError **error);

static gboolean
add_value (const char *key, SbJson value, SbJson shared, guint depth, GString *out, GError **error)
{
  gboolean is_object = sb_json_type (value) == SB_JSON_OBJECT;

  if (!is_object && sb_json_type (value) != SB_JSON_ARRAY)
    {
      sb_json_add (out, key, value);
      return TRUE;
    }

  sb_json_open (out, key, is_object ? '{' : '[');
  if (!add_members (value, shared, depth + 1, out, error))
    return FALSE;

  if (sb_json_equals (sb_json_get (value, "type"), "object") &&
      sb_json_get (value, "properties").text != NULL)
    sb_json_add_boolean (out, "additionalProperties", FALSE);

  sb_json_close (out, is_object ? '}' : ']');
  return TRUE;
}

static gboolean
add_shared (SbJson names, SbJson shared, guint depth, GString *out, GError **error)
{
  g_autofree char *list = sb_json_to_string (names);
  g_auto (GStrv) words = g_strsplit (list != NULL ? list : "?", " ", -1);

  for (char **name = words; *name != NULL; name++)
    {
      SbJson members = sb_json_get (shared, *name);

      if (sb_json_type (members) != SB_JSON_OBJECT)
        return sb_fail (error, SB_ERROR_INTERNAL, "\"$use\" names %s, which is not in \"shared\"",
                        *name);
      if (!add_members (members, shared, depth + 1, out, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
add_members (SbJson container, SbJson shared, guint depth, GString *out, GError **error)
{
  gboolean ok = TRUE;
  SbJson quoted_key, value;

  if (depth > MAX_DEPTH || out->len > MAX_MANIFEST_BYTES)
    return sb_fail (error, SB_ERROR_INTERNAL,
                    "it is too large or too deep, or \"$use\" goes in a circle");

  for (SbJsonIter iter = sb_json_iter (container); ok && sb_json_next (&iter, &quoted_key, &value);)
    {
      g_autofree char *key = sb_json_to_string (quoted_key);

      if (g_strcmp0 (key, "$use") == 0)
        ok = add_shared (value, shared, depth, out, error);
      else if (depth > 1 || g_strcmp0 (key, "shared") != 0)
        ok = add_value (key, value, shared, depth, out, error);
    }

  return ok;
}

char *
sb_manifest_expand (SbJson manifest, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);

  if (!add_value (NULL, manifest, sb_json_get (manifest, "shared"), 0, out, error))
    return NULL;

  return g_string_free (g_steal_pointer (&out), FALSE);
}
