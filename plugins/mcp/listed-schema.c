/* SPDX-License-Identifier: MIT */

#include "mcp/listed-schema.h"

#include "base/bounds.h"
#include "base/json-writer.h"

/* Past either, a reference stands for any value. Inlining can otherwise double a schema at each
 * step. */
#define MAX_INLINED_BYTES (64 * SB_KIB)
#define MAX_INLINED_DEPTH 8

static const char *const one_schema[] = { "items",    "not",           "if", "then", "else",
                                          "contains", "propertyNames", NULL };
static const char *const may_stay_boolean[] = { "additionalProperties", "unevaluatedProperties",
                                                "unevaluatedItems", NULL };
static const char *const many_schemas[] = { "properties",
                                            "patternProperties",
                                            "dependentSchemas",
                                            "$defs",
                                            "definitions",
                                            "allOf",
                                            "anyOf",
                                            "oneOf",
                                            "prefixItems",
                                            NULL };
static const char *const simplified_away[] = { "$schema",     "$id",  "$anchor",  "$defs",
                                               "definitions", "$ref", "$comment", NULL };
static const char *const not_at_root[] = { "allOf", "anyOf",      "oneOf",    "not",
                                           "if",    "then",       "else",     "enum",
                                           "const", "properties", "required", NULL };

typedef struct
{
  GString *out;
  SbJson root;
  gboolean simplifies;
  gsize inlined_bytes;
  GSList *inlining; /* the text of each target that is open */
} Writer;

static void add_schema (Writer *writer, SbJson key, SbJson schema);

/* Absent unless @schema refers to a place in the root that may be inlined here. */
static SbJson
follow_reference (Writer *writer, SbJson schema)
{
  g_autofree char *reference = writer->simplifies ? sb_json_get_string (schema, "$ref") : NULL;
  g_autofree char *pointer = reference != NULL && g_str_has_prefix (reference, "#/")
                                 ? g_uri_unescape_string (reference + 2, NULL)
                                 : NULL;
  g_auto (GStrv) steps = pointer != NULL ? g_strsplit (pointer, "/", -1) : NULL;
  SbJson target = steps != NULL ? writer->root : SB_JSON_NONE;

  for (char **step = steps; step != NULL && *step != NULL; step++)
    {
      g_autoptr (GString) name = g_string_new (*step);

      g_string_replace (name, "~1", "/", 0);
      g_string_replace (name, "~0", "~", 0);
      target = sb_json_get (target, name->str);
    }

  writer->inlined_bytes += target.length;
  return writer->inlined_bytes > MAX_INLINED_BYTES ||
                 g_slist_find (writer->inlining, target.text) ||
                 g_slist_length (writer->inlining) >= MAX_INLINED_DEPTH
             ? SB_JSON_NONE
             : target;
}

static void
add_keyword (Writer *writer, const char *name, SbJson key, SbJson value)
{
  char bracket = value.text[0];
  SbJson inner_key, inner;

  if (g_strv_contains (one_schema, name) ||
      (g_strv_contains (may_stay_boolean, name) && bracket == '{'))
    add_schema (writer, key, value);
  else if (g_strv_contains (many_schemas, name) && (bracket == '{' || bracket == '['))
    {
      sb_json_add_member (writer->out, key, sb_json_view (&bracket, 1));
      for (SbJsonIter iter = sb_json_iter (value); sb_json_next (&iter, &inner_key, &inner);)
        add_schema (writer, inner_key, inner);
      sb_json_close (writer->out, bracket == '{' ? '}' : ']');
    }
  else
    sb_json_add_member (writer->out, key, value);
}

static gboolean
is_left_out (Writer *writer, const char *name, SbJson value)
{
  /* That one would oblige us to check a header against the argument. */
  return g_str_equal (name, "x-mcp-header") ||
         (writer->simplifies &&
          (g_strv_contains (simplified_away, name) ||
           (g_str_equal (name, "format") && !sb_json_equals (value, "date-time"))));
}

/* A schema's own keywords win over those of what it refers to. */
static void
add_keywords (Writer *writer, SbJson schema, GHashTable *written)
{
  SbJson target = follow_reference (writer, schema);
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (schema); sb_json_next (&iter, &key, &value);)
    {
      g_autofree char *name = sb_json_to_string (key);

      if (name != NULL && !is_left_out (writer, name, value) &&
          g_hash_table_add (written, g_strdup (name)))
        add_keyword (writer, name, key, value);
    }

  if (target.text != NULL)
    {
      writer->inlining = g_slist_prepend (writer->inlining, (gpointer) target.text);
      add_keywords (writer, target, written);
      writer->inlining = g_slist_delete_link (writer->inlining, writer->inlining);
    }

  value = sb_json_get (schema, "type");
  if ((sb_json_equals (value, "array") || sb_json_contains (value, "array")) &&
      g_hash_table_add (written, g_strdup ("items")))
    sb_json_add (writer->out, "items", sb_json_of ("{}"));
}

static GHashTable *
new_names (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
add_schema (Writer *writer, SbJson key, SbJson schema)
{
  g_autoptr (GHashTable) written = new_names ();

  sb_json_add_member (writer->out, key, sb_json_view ("{", 1));
  if (sb_json_type (schema) == SB_JSON_BOOLEAN && !sb_json_is_true (schema))
    sb_json_add (writer->out, "not", sb_json_of ("{}"));
  add_keywords (writer, schema, written);
  sb_json_close (writer->out, '}');
}

/* Adds the properties of @schema and of its alternatives. @required is NULL within an alternative.
 */
static void
merge_properties (Writer *writer, SbJson schema, GHashTable *written, GHashTable *required)
{
  SbJson target = follow_reference (writer, schema);
  SbJson key, value;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "properties"));
       sb_json_next (&iter, &key, &value);)
    if (key.text != NULL && g_hash_table_add (written, sb_json_to_string (key)))
      add_schema (writer, key, value);

  for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, "required"));
       required != NULL && sb_json_next (&iter, NULL, &value);)
    g_hash_table_add (required, sb_json_dup (value));

  for (const char *const *name = (const char *const[]){ "allOf", "anyOf", "oneOf", NULL };
       *name != NULL; name++)
    for (SbJsonIter iter = sb_json_iter (sb_json_get (schema, *name));
         sb_json_next (&iter, NULL, &value);)
      merge_properties (writer, value, written, g_str_equal (*name, "allOf") ? required : NULL);

  if (target.text != NULL)
    {
      writer->inlining = g_slist_prepend (writer->inlining, (gpointer) target.text);
      merge_properties (writer, target, written, required);
      writer->inlining = g_slist_delete_link (writer->inlining, writer->inlining);
    }
}

static void
add_merged (Writer *writer)
{
  g_autoptr (GHashTable) written = new_names ();
  g_autoptr (GHashTable) required = new_names ();
  g_autoptr (GList) names = NULL;

  sb_json_open (writer->out, "properties", '{');
  merge_properties (writer, writer->root, written, required);
  sb_json_close (writer->out, '}');

  names = g_list_sort (g_hash_table_get_keys (required), (GCompareFunc) g_strcmp0);
  sb_json_open (writer->out, "required", '[');
  for (GList *link = names; link != NULL; link = link->next)
    sb_json_add (writer->out, NULL, sb_json_of (link->data));
  sb_json_close (writer->out, ']');
}

void
sb_add_listed_schema (GString *out, const char *key, SbJson schema, gboolean simplifies)
{
  g_autoptr (GHashTable) written = new_names ();
  Writer writer = { out, schema, simplifies };

  sb_json_open (out, key, '{');
  sb_json_add_string (out, "type", "object");
  g_hash_table_add (written, g_strdup ("type"));
  if (simplifies)
    add_merged (&writer);
  for (const char *const *name = not_at_root; simplifies && *name != NULL; name++)
    g_hash_table_add (written, g_strdup (*name));

  add_keywords (&writer, schema, written);
  sb_json_close (out, '}');
}
