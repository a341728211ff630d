/* SPDX-License-Identifier: MIT */

/* Loads the parts that have text, and looks for keys in what is no paragraph. */

#include "document/replace/nodes.h"

#define PLACE_CHART "a chart's data"
#define PLACE_LINK "a link's address"
#define PLACE_PROPERTIES "the document's properties"

/* The parts of an Office file that are read, by the type of their relation. */
static const struct
{
  const char *types;
  SbTextPart part;
} kinds[] = {
  { "officeDocument header footer footnotes endnotes slide slideLayout slideMaster notesSlide "
    "notesMaster handoutMaster chart chartUserShapes diagramData" },
  { "diagramDrawing", { .is_echo = TRUE } },
  { "comments", { .place = SB_PLACE_COMMENT } },
  { "chartEx", { .place = PLACE_CHART } },
  { "core-properties custom-properties", { .place = PLACE_PROPERTIES } },
};

/* Text that is never changed: an attribute, or without one an element's own. */
static const struct
{
  const char *elements, *attribute, *place;
} asides[] = {
  { "docPr cNvPr", "descr", "alt text" },
  { "docPr cNvPr", "title", "alt text" },
  { "shape", "alt", "alt text" },
  { "title desc", NULL, "alt text" },
  { "textpath", "string", "WordArt or a watermark" },
  { "listItem", "displayText", "a drop-down list" },
  { "listEntry", "val", "a drop-down list" },
  { "a", "href", PLACE_LINK },
  { "v", NULL, PLACE_CHART },
  { "oMath", NULL, "an equation" },
  { "header-decl footer-decl", NULL, "a slide's header or footer" },
  { "text", NULL, SB_PLACE_COMMENT },
  { "subject description keywords keyword lpwstr user-defined", NULL, PLACE_PROPERTIES },
};

/* An address has "{{" as "%7B%7B". */
static void
leave_escaped (SbReplacer *replacer, const char *text, const char *place)
{
  g_autofree char *plain = g_uri_unescape_string (text, NULL);

  sb_keys_leave (replacer->keys, text, place);
  if (plain != NULL)
    sb_keys_leave (replacer->keys, plain, place);
}

static void
leave_aside (SbReplacer *replacer, xmlNode *node, const char *attribute, const char *place)
{
  if (attribute != NULL && sb_dom_get (node, attribute) != NULL)
    leave_escaped (replacer, sb_dom_get (node, attribute), place);
  else if (attribute == NULL && (xmlFirstElementChild (node) == NULL || sb_dom_is (node, "oMath")))
    {
      xmlChar *text = xmlNodeGetContent (node);

      sb_keys_leave (replacer->keys, text != NULL ? (const char *) text : "", place);
      xmlFree (text);
    }
}

static gboolean
is_placeholder (gconstpointer word, gconstpointer user_data)
{
  const SbKey *key = word;

  return key->value != NULL && g_str_has_prefix (key->text, "{{");
}

/* A template's title is often its heading, and a PDF that is made of the file would show it. */
static void
fill_title (SbReplacer *replacer, xmlNode *title)
{
  g_autofree char *old = sb_dom_dup_text (title);
  g_autoptr (GArray) matches = sb_matcher_find (replacer->keys->matcher, old, is_placeholder, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  gsize taken = 0;

  for (guint i = 0; i < matches->len; i++)
    {
      const SbMatch *match = &g_array_index (matches, SbMatch, i);
      SbKey *key = match->word;

      g_string_append_len (text, old + taken, (gssize) (match->start - taken));
      g_string_append (text, key->value);
      key->count++;
      taken = match->end;
    }
  if (matches->len == 0)
    return;

  sb_dom_set_text (title, g_string_append (text, old + taken)->str);
  sb_rewrite_touch (title);
  g_hash_table_insert (replacer->stored, title, g_string_free (g_steal_pointer (&text), FALSE));
}

static void
fill_titles (SbReplacer *replacer, const SbTextPart *part)
{
  if (g_strcmp0 (part->place, PLACE_PROPERTIES) != 0 || replacer->is_tracking)
    return;

  for (xmlNode *node = part->root; node != NULL; node = sb_dom_following (part->root, node))
    if (sb_dom_is (node, "title") && !g_hash_table_contains (replacer->stored, node))
      fill_title (replacer, node);
}

static void
survey (SbReplacer *replacer, const SbTextPart *part)
{
  for (xmlNode *node = part->root; node != NULL; node = sb_dom_following (part->root, node))
    for (gsize i = 0; i < G_N_ELEMENTS (asides); i++)
      if (sb_names_have (asides[i].elements, node->name) &&
          !g_hash_table_contains (replacer->stored, node))
        leave_aside (replacer, node, asides[i].attribute,
                     part->place != NULL ? part->place : asides[i].place);
}

void
sb_replacer_survey (SbReplacer *replacer)
{
  for (guint i = 0; i < replacer->parts->len; i++)
    {
      fill_titles (replacer, &g_array_index (replacer->parts, SbTextPart, i));
      survey (replacer, &g_array_index (replacer->parts, SbTextPart, i));
    }
}

static gboolean
fail_protected (const SbReplacer *replacer, GError **error)
{
  return sb_source_fail (replacer->source, error,
                         "protected against editing. The user can lift that, or save a copy "
                         "without the protection.");
}

static gboolean
shows_review (const xmlNode *node)
{
  return sb_dom_is (node, "trackRevisions")
             ? sb_dom_get (node, "val") == NULL || sb_dom_get_flag (node, "val", FALSE)
             : sb_dom_is_among (node, "ins del moveFrom moveTo");
}

/* Those who review a document count on seeing every change. */
static void
notice_review (SbReplacer *replacer, xmlNode *root)
{
  xmlNode *node =
      replacer->source->format == SB_FORMAT_DOCX && !replacer->is_tracking ? root : NULL;

  while (node != NULL && !shows_review (node))
    node = sb_dom_following (root, node);

  if (node != NULL)
    sb_replacer_remark (replacer, "The document uses Track Changes, but these changes are not "
                                  "marked. trackChanges: true marks them.");
}

static gboolean
add_part (SbReplacer *replacer, const char *name, SbTextPart part, GError **error)
{
  const xmlNode *slide;

  part.root = sb_rewrite_load (replacer->rewrite, name, error);
  if (part.root == NULL || !sb_replacer_charge (replacer, sb_dom_count (part.root), error))
    return FALSE;
  if (sb_dom_child (part.root, "modifyVerifier") != NULL)
    return fail_protected (replacer, error);

  if ((slide = sb_dom_child (part.root, "sldSz")) != NULL)
    replacer->slide_height = sb_dom_get_int (slide, "cy", G_MAXINT32);
  notice_review (replacer, part.root);
  g_array_append_val (replacer->parts, part);
  return TRUE;
}

static gboolean
check_settings (SbReplacer *replacer, const char *name, GError **error)
{
  xmlNode *root = sb_rewrite_load (replacer->rewrite, name, error);
  const xmlNode *password = sb_dom_child (root, "writeProtection");
  const xmlNode *protection = sb_dom_child (root, "documentProtection");
  const char *allowed = sb_dom_get (protection, "edit");

  if (root == NULL)
    return FALSE;

  notice_review (replacer, root);
  if (sb_dom_get (password, "hash") != NULL || sb_dom_get (password, "hashValue") != NULL)
    return fail_protected (replacer, error);
  if (!sb_dom_get_flag (protection, "enforcement", FALSE) || allowed == NULL ||
      g_str_equal (allowed, "none"))
    return TRUE;
  if (!g_str_equal (allowed, "trackedChanges"))
    return fail_protected (replacer, error);

  return replacer->is_tracking ||
         sb_source_fail (replacer->source, error,
                         "protected so that every change is tracked. Give trackChanges: true.");
}

/* Adds the part of @relation to @queue too, if it is one to read. */
static gboolean
follow (SbReplacer *replacer, const SbRelation *relation, GQueue *queue, GError **error)
{
  if (g_str_equal (relation->type, "settings"))
    return check_settings (replacer, relation->part, error);
  if (g_str_equal (relation->type, "aFChunk"))
    sb_replacer_remark (replacer, "The document includes another file, which was not searched. "
                                  "Saving it in Word makes that part of its text.");

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (sb_names_have (kinds[i].types, BAD_CAST relation->type))
      {
        g_queue_push_tail (queue, g_strdup (relation->part));
        return add_part (replacer, relation->part, kinds[i].part, error);
      }
  return TRUE;
}

static gboolean
follow_all (SbReplacer *replacer, const char *part, GHashTable *met, GQueue *queue, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_all_relations (replacer->package, part, error);

  for (guint i = 0; relations != NULL && i < relations->len; i++)
    {
      const SbRelation *relation = relations->pdata[i];
      gint64 index = sb_package_locate (replacer->package, relation->part);

      if (relation->is_external)
        leave_escaped (replacer, relation->part, PLACE_LINK);
      else if (index >= 0 && g_hash_table_add (met, GSIZE_TO_POINTER (index)) &&
               !follow (replacer, relation, queue, error))
        return FALSE;
    }
  return relations != NULL;
}

static gboolean
load_office (SbReplacer *replacer, GError **error)
{
  g_autoptr (GHashTable) met = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) top = sb_package_list_relations (replacer->package, "", error);
  const char *main_part = top != NULL ? sb_relations_find_type (top, "officeDocument") : NULL;
  GQueue queue = G_QUEUE_INIT;
  gboolean ok = TRUE;

  if (top == NULL)
    return FALSE;
  if (main_part == NULL || !sb_package_has (replacer->package, main_part))
    return sb_source_fail (replacer->source, error,
                           "damaged: its main part is missing. Get it again.");

  for (char *part = g_strdup (""); part != NULL; part = g_queue_pop_head (&queue))
    {
      ok = ok && follow_all (replacer, part, met, &queue, error);
      g_free (part);
    }
  return ok;
}

static gboolean
add_if_present (SbReplacer *replacer, const char *name, const char *place, GError **error)
{
  return !sb_package_has (replacer->package, name) ||
         add_part (replacer, name, (SbTextPart){ .place = place }, error);
}

/* An object is shown from a picture of it, which would keep the old text. */
static gboolean
load_odf_objects (SbReplacer *replacer, GError **error)
{
  const char *manifest = "META-INF/manifest.xml";
  const xmlNode *root;

  if (!sb_package_has (replacer->package, manifest))
    return TRUE;

  root = sb_rewrite_load (replacer->rewrite, manifest, error);
  for (xmlNode *entry = sb_dom_child (root, "file-entry"); entry != NULL;
       entry = sb_dom_twin (entry))
    {
      const char *name = sb_dom_get (entry, "full-path");

      if (name != NULL && name[0] != '/' && g_str_has_suffix (name, "/content.xml") &&
          !add_if_present (replacer, name, "a chart or other embedded object", error))
        return FALSE;
    }
  return root != NULL;
}

gboolean
sb_replacer_load_parts (SbReplacer *replacer, GError **error)
{
  if (replacer->source->format == SB_FORMAT_DOCX || replacer->source->format == SB_FORMAT_PPTX)
    return load_office (replacer, error);

  return add_part (replacer, "content.xml", (SbTextPart){ NULL }, error) &&
         add_if_present (replacer, "styles.xml", NULL, error) &&
         add_if_present (replacer, "meta.xml", PLACE_PROPERTIES, error) &&
         load_odf_objects (replacer, error);
}
