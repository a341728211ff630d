/* SPDX-License-Identifier: MIT */

#include "daemon/capability/options.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "daemon/loader/manifest.h"

static gboolean convert (SbInputs *inputs, SbJson schema, SbJson value, const char *name,
                         const char *key, GString *out, GError **error);

static gboolean
convert_members (SbInputs *inputs, SbJson schema, SbJson object, const char *name, GString *out,
                 GError **error)
{
  gboolean ok = TRUE;
  SbJson quoted_key, option;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "properties"));
       ok && sb_json_next (&iter, &quoted_key, &option);)
    {
      g_autofree char *key = sb_json_to_string (quoted_key);
      g_autofree char *path = name != NULL ? g_strconcat (name, ".", key, NULL) : g_strdup (key);
      SbJson value = sb_json_get (object, key);

      if (value.text == NULL)
        value = sb_json_get (option, "default");
      ok = value.text == NULL || convert (inputs, option, value, path, key, out, error);
    }

  return ok;
}

static gboolean
convert_items (SbInputs *inputs, SbJson schema, SbJson array, const char *name, GString *out,
               GError **error)
{
  gboolean ok = TRUE;
  gsize index = 0;
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (array); ok && sb_json_next (&iter, NULL, &item);)
    {
      g_autofree char *path = g_strdup_printf ("%s[%zu]", name, index++);

      ok = convert (inputs, schema, item, path, NULL, out, error);
    }

  return ok;
}

static gboolean
convert (SbInputs *inputs, SbJson schema, SbJson value, const char *name, const char *key,
         GString *out, GError **error)
{
  SbJson kind, properties, items;
  gboolean ok = TRUE;

  sb_json_unpack (schema, "kind", &kind, "properties", &properties, "items", &items, NULL);
  if (sb_json_equals (kind, "input") || sb_json_equals (kind, "input-tree"))
    {
      g_autofree char *path =
          sb_inputs_add (inputs, name, value, sb_json_equals (kind, "input-tree"), error);

      sb_json_add_string (out, key, path);
      ok = path != NULL;
    }
  else if (properties.text != NULL && sb_json_type (value) == SB_JSON_OBJECT)
    {
      sb_json_open (out, key, '{');
      ok = convert_members (inputs, schema, value, name, out, error);
      sb_json_close (out, '}');
    }
  else if (items.text != NULL && sb_json_type (value) == SB_JSON_ARRAY)
    {
      sb_json_open (out, key, '[');
      ok = convert_items (inputs, items, value, name, out, error);
      sb_json_close (out, ']');
    }
  else
    sb_json_add (out, key, value);

  return ok;
}

static gboolean
aim_output (SbJson params, SbJson options, SbOutputs *outputs, GError **error)
{
  g_autofree char *key = NULL;
  g_autofree char *path = NULL;
  SbJson name, option, value;
  gboolean is_file;

  if (!sb_manifest_find_output (params, &name, &option))
    return TRUE;

  is_file = sb_json_equals (sb_json_get (option, "kind"), "output");
  key = sb_json_to_string (name);
  value = sb_json_get (options, key);
  path = sb_json_to_string (value);
  if (value.text != NULL && path == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s must be a path.", key);

  return sb_outputs_aim (outputs,
                         !is_file                                            ? SB_OUTPUT_FOLDER
                         : sb_json_is_true (sb_json_get (option, "several")) ? SB_OUTPUT_FILES
                                                                             : SB_OUTPUT_FILE,
                         path, key, error);
}

char *
sb_options_prepare (SbJson params, SbJson options, SbInputs *inputs, SbOutputs *outputs,
                    GError **error)
{
  g_autoptr (GString) out = sb_json_new ('{');

  if (!convert_members (inputs, params, options, NULL, out, error) ||
      !aim_output (params, options, outputs, error))
    return NULL;

  return sb_json_end (g_steal_pointer (&out));
}
