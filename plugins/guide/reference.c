/* SPDX-License-Identifier: MIT */

#include "guide/reference.h"

#include <string.h>

static const char *const kinds[][2] = {
  { "input", "path or bytes" }, { "input-tree", "path of a file or folder" },
  { "output", "path" },         { "output-folder", "path of a folder" },
  { "time", "time" },           { "pages", "pages" },
};

static void
append_string (GString *out, const char *before, SbJson string)
{
  if (string.text != NULL)
    sb_json_decode (string, g_string_append (out, before));
}

static void
append_json (GString *out, const char *before, SbJson value)
{
  if (value.text != NULL)
    g_string_append_len (g_string_append (out, before), value.text, (gssize) value.length);
}

static void
append_type (GString *out, SbJson option)
{
  SbJson kind, type, choices, items, minimum, maximum, choice;
  const char *separator = "";

  sb_json_unpack (option, "kind", &kind, "type", &type, "enum", &choices, "items", &items,
                  "minimum", &minimum, "maximum", &maximum, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (sb_json_equals (kind, kinds[i][0]))
      {
        g_string_append (out, kinds[i][1]);
        return;
      }

  for (SbJsonIter iter = sb_json_iter (choices); sb_json_next (&iter, NULL, &choice);
       separator = " | ")
    append_json (out, separator, choice);

  if (items.text != NULL)
    append_type (g_string_append (out, "list, each "), items);
  else if (choices.text == NULL)
    append_string (out, "", type.text != NULL ? type : sb_json_of ("\"any\""));

  append_json (out, " from ", minimum);
  append_json (out, minimum.text != NULL ? " to " : " up to ", maximum);
}

static void
append_formats (GString *out, SbJson formats)
{
  const char *separator = " Formats: ";
  SbJson name, extensions;

  for (SbJsonIter iter = sb_json_iter (formats); sb_json_next (&iter, &name, &extensions);
       separator = ", ")
    append_string (out, separator, name);
  if (formats.text != NULL)
    g_string_append_c (out, '.');
}

static void append_options (GString *out, SbJson schema, int indent, GHashTable *described);

/* An option that an earlier method has too, with the same description, is only named. */
static gboolean
append_option (GString *out, SbJson name, SbJson option, gboolean is_required, int indent,
               GHashTable *described)
{
  g_autofree char *text = sb_json_to_string (name);
  SbJson items = sb_json_get (option, "items");

  if (!g_hash_table_add (described, g_strdup_printf ("%s %d %.*s", text, is_required,
                                                     (int) option.length, option.text)))
    return FALSE;

  g_string_append_printf (out, "%*s- `%s` (", indent, "", text);
  append_type (out, option);
  append_json (out, "; default ", sb_json_get (option, "default"));
  g_string_append (out, is_required ? "; required)" : ")");
  append_string (out, ": ", sb_json_get (option, "description"));
  append_formats (out, sb_json_get (option, "formats"));
  g_string_append_c (out, '\n');
  append_options (out, items.text != NULL ? items : option, indent + 2, described);
  return TRUE;
}

static void
append_options (GString *out, SbJson schema, int indent, GHashTable *described)
{
  g_autoptr (GString) repeated = g_string_new (NULL);
  SbJson properties, required, name, option;

  sb_json_unpack (schema, "properties", &properties, "required", &required, NULL);
  for (SbJsonIter iter = sb_json_iter (properties); sb_json_next (&iter, &name, &option);)
    {
      g_autofree char *text = sb_json_to_string (name);

      if (!sb_json_equals (sb_json_get (option, "kind"), "format") &&
          !append_option (out, name, option, sb_json_contains (required, text), indent, described))
        g_string_append_printf (repeated, "%s`%s`", repeated->len > 0 ? ", " : "", text);
    }

  if (repeated->len > 0)
    g_string_append_printf (out, "%*s- %s: as above\n", indent, "", repeated->str);
}

static void
append_method (GString *out, SbJson method, GHashTable *described)
{
  append_string (out, "\n### ", sb_json_get (method, "name"));
  append_string (out, "\n\n", sb_json_get (method, "summary"));
  append_string (out, " `data`: ", sb_json_get (method, "data"));
  g_string_append (out, "\n\n");
  append_options (out, sb_json_get (method, "params"), 0, described);
}

char *
sb_reference_write (SbJson manifest, const char *conventions, const char *guide)
{
  g_autoptr (GHashTable) described = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *id = sb_json_get_string (manifest, "id");
  g_autofree char *granted_by = sb_json_get_string (manifest, "grantedBy");
  g_autofree char *text = guide != NULL ? g_utf8_make_valid (guide, -1) : NULL;
  GString *out = g_string_new (NULL);
  SbJson method;

  g_string_append_printf (out, "# %s", id);
  append_string (out, "\n\n", sb_json_get (manifest, "summary"));
  g_string_append_printf (
      out, "\n\n`import { %s } from \"@deeptask/sandbox\"`. A tool gets it with ", id);
  if (granted_by != NULL)
    g_string_append_printf (out, "`%s: true`, or with ", granted_by);
  g_string_append_printf (out, "`capabilities: [\"default\", \"%s\"]` in its metadata.\n\n%s", id,
                          conventions);
  if (text != NULL)
    g_string_append_printf (out, "\n%s", text);

  g_string_append (out, "\n## Methods\n");
  for (SbJsonIter iter = sb_json_iter (sb_json_get (manifest, "methods"));
       sb_json_next (&iter, NULL, &method);)
    append_method (out, method, described);

  return g_string_free (out, FALSE);
}
