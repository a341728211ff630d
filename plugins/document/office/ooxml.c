/* SPDX-License-Identifier: MIT */

/* The text of DOCX and PPTX, which name paragraphs, runs and tables alike. */

#include "document/office/list.h"
#include "document/office/numbering.h"
#include "document/office/readers.h"
#include "document/selection.h"

#define MAX_COLUMNS 64

typedef struct
{
  SbNumbering *numbering; /* NULL for slides */
  SbListUse paragraph;
  GHashTable *notes; /* by get_note_key() */

  /* A field's code may hold other fields, whose results are then part of it. */
  guint open_fields;
  guint outermost_code; /* the depth of that field, or 0 outside any code */

  GPtrArray *slide_ids;
} Reader;

static void
reader_clear (Reader *reader)
{
  g_clear_pointer (&reader->numbering, sb_numbering_free);
  g_clear_pointer (&reader->notes, g_hash_table_unref);
  g_clear_pointer (&reader->slide_ids, g_ptr_array_unref);
  g_free (reader->paragraph.style);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static void
add_text (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);

  if (sb_flow_is_in (flow, "t") && reader->outermost_code == 0)
    sb_flow_add (flow, (const char *) sb_flow_get_node (flow)->content);
}

static void
add_hyphen (SbFlow *flow)
{
  sb_flow_add (flow, "-");
}

static void
mark_field (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);

  if (sb_flow_has_attribute (flow, "fldCharType", "begin"))
    {
      reader->open_fields++;
      if (reader->outermost_code == 0)
        reader->outermost_code = reader->open_fields;
      return;
    }

  if (reader->outermost_code == reader->open_fields)
    reader->outermost_code = 0;
  if (reader->open_fields > 0 && sb_flow_has_attribute (flow, "fldCharType", "end"))
    reader->open_fields--;
}

/* A paragraph's memo tells that its end was deleted, which joins it to the next. */
static void
start_paragraph (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);

  g_free (reader->paragraph.style);
  reader->paragraph = (SbListUse){ NULL, SB_NUMBERING_UNSET, SB_NUMBERING_UNSET };
  *sb_flow_get_memo (flow, 0) = FALSE;
}

static void
end_paragraph (SbFlow *flow)
{
  if (!*sb_flow_get_memo (flow, 0))
    sb_flow_end_paragraph (flow);
}

static SbListUse *
get_paragraph (SbFlow *flow)
{
  return &((Reader *) sb_flow_get_state (flow))->paragraph;
}

static void
set_style (SbFlow *flow)
{
  sb_list_set_text (&get_paragraph (flow)->style, sb_flow_get_attribute (flow, "val"));
}

static void
set_list (SbFlow *flow)
{
  get_paragraph (flow)->id = sb_flow_get_number (flow, "val", 0, G_MAXINT);
}

static void
set_level (SbFlow *flow)
{
  get_paragraph (flow)->level = sb_flow_get_number (flow, "val", 0, SB_LIST_LAST_LEVEL);
}

static void
add_label (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  g_autofree char *label = NULL;

  if (reader->numbering == NULL || !sb_flow_is_in (flow, "p") || *sb_flow_get_memo (flow, 1))
    return;

  label = sb_numbering_count (reader->numbering, &reader->paragraph);
  sb_flow_add (flow, label);
}

static void
skip_deleted (SbFlow *flow)
{
  if (sb_flow_is_in (flow, "rPr"))
    *sb_flow_get_memo (flow, 3) = TRUE;

  sb_flow_skip_around (flow, sb_flow_is_in (flow, "trPr") ? 2 : 0);
}

static void
skip_hidden_run (SbFlow *flow)
{
  const xmlNode *owner = sb_flow_get_node (flow)->parent->parent;
  g_autofree char *value = sb_flow_get_attribute (flow, "val");

  if (owner != NULL && xmlStrEqual (owner->name, BAD_CAST "r") &&
      (value == NULL || g_strv_contains ((const char *[]){ "1", "true", "on", NULL }, value)))
    sb_flow_skip_around (flow, 2);
}

static void
skip_slide_number (SbFlow *flow)
{
  if (sb_flow_is_in (flow, "nvPr") && sb_flow_has_attribute (flow, "type", "sldNum"))
    sb_flow_skip_around (flow, 3);
}

/* Of the ways in which a file says one thing, the first that gives text counts. */
static void
start_alternatives (SbFlow *flow)
{
  *sb_flow_get_memo (flow, 0) = sb_flow_get_total (flow);
}

static void
start_alternative (SbFlow *flow)
{
  if (*sb_flow_get_memo (flow, 1) != sb_flow_get_total (flow))
    sb_flow_skip (flow);
}

/* A cell's memo is the number of columns that it spans. */
static void
start_cell (SbFlow *flow)
{
  *sb_flow_get_memo (flow, 0) = 1;
  sb_flow_start_cell (flow);
}

static void
set_span (SbFlow *flow)
{
  *sb_flow_get_memo (flow, 2) = sb_flow_get_number (flow, "val", 1, MAX_COLUMNS);
}

static void
end_cell (SbFlow *flow)
{
  sb_flow_end_cell (flow);
  sb_flow_add_empty_cells (flow, CLAMP (*sb_flow_get_memo (flow, 0), 1, MAX_COLUMNS) - 1);
}

static void
indent_row (SbFlow *flow)
{
  sb_flow_add_empty_cells (flow, sb_flow_get_number (flow, "val", 0, MAX_COLUMNS));
}

/* Footnotes and endnotes have ids of their own, and differ in the element's first letter. */
static char *
get_note_key (SbFlow *flow)
{
  g_autofree char *id = sb_flow_get_attribute (flow, "id");

  return g_strdup_printf ("%c%s", sb_flow_get_node (flow)->name[0], id != NULL ? id : "");
}

static void
end_note (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  g_autofree char *text = sb_flow_take_aside (flow);

  if (reader->notes != NULL)
    g_hash_table_insert (reader->notes, get_note_key (flow), g_steal_pointer (&text));
}

static void
add_note (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  g_autofree char *key = get_note_key (flow);
  const char *text = reader->notes != NULL ? g_hash_table_lookup (reader->notes, key) : NULL;

  if (text != NULL)
    sb_flow_add_note (flow, text);
}

static void
end_header (SbFlow *flow)
{
  g_autofree char *text = sb_flow_take_aside (flow);

  sb_flow_add_header (flow, text);
}

static void
end_footer (SbFlow *flow)
{
  g_autofree char *text = sb_flow_take_aside (flow);

  sb_flow_add_footer (flow, text);
}

static const SbElement elements[] = {
  { SB_ELEMENT_TEXT, add_text },
  { "p", start_paragraph, end_paragraph },
  { "pPr", NULL, add_label },
  { "pStyle", set_style },
  { "numId", set_list },
  { "ilvl", set_level },
  { "tab", sb_flow_add_tab },
  { "ptab", sb_flow_add_tab },
  { "br", sb_flow_add_break },
  { "cr", sb_flow_add_break },
  { "noBreakHyphen", add_hyphen },
  { "fldChar", mark_field },

  { "tr", NULL, sb_flow_end_row },
  { "tc", start_cell, end_cell },
  { "gridSpan", set_span },
  { "gridBefore", indent_row },

  { "AlternateContent", start_alternatives },
  { "Choice", start_alternative },
  { "Fallback", start_alternative },
  { "txbxContent", sb_flow_start_aside, sb_flow_end_aside },
  { "footnote", sb_flow_start_aside, end_note },
  { "endnote", sb_flow_start_aside, end_note },
  { "footnoteReference", add_note },
  { "endnoteReference", add_note },
  { "hdr", sb_flow_start_aside, end_header },
  { "ftr", sb_flow_start_aside, end_footer },

  { "del", skip_deleted },
  { "moveFrom", skip_deleted },
  { "vanish", skip_hidden_run },
  { "ph", skip_slide_number },
  { "rt", sb_flow_skip },   /* ruby */
  { "tabs", sb_flow_skip }, /* tab stops */
  { "tabLst", sb_flow_skip },
  { "pPrChange", sb_flow_skip }, /* former properties */
  { "rPrChange", sb_flow_skip },
  { "trPrChange", sb_flow_skip },
  { "tcPrChange", sb_flow_skip },
  { SB_ELEMENT_LAST },
};

/* Reads each part once, however often it is referred to. */
static gboolean
read_related (SbFlow *flow, GPtrArray *relations, const char *type, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < relations->len; i++)
    {
      const SbRelation *relation = relations->pdata[i];

      if (g_str_equal (relation->type, type) && g_hash_table_add (seen, relation->part) &&
          !sb_flow_read (flow, relation->part, elements, error))
        return FALSE;
    }

  return TRUE;
}

char *
sb_ooxml_find_main_part (const SbSource *source, SbPackage *package, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (package, "", error);
  const char *part =
      relations != NULL ? sb_relations_find_type (relations, "officeDocument") : NULL;

  if (relations != NULL && part == NULL)
    sb_source_fail (source, error, "damaged: it names no main part. Get it again.");
  return g_strdup (part);
}

gboolean
sb_docx_read (SbDocument *document, SbPackage *package, GError **error)
{
  const SbSource *source = document->source;
  g_auto (Reader) reader = { .notes =
                                 g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  g_autoptr (SbFlow) flow = sb_flow_new (source, package, &reader);
  g_autoptr (GArray) only = sb_select_pages (source, 1, error);
  g_autofree char *part = only != NULL ? sb_ooxml_find_main_part (source, package, error) : NULL;
  g_autoptr (GPtrArray) relations =
      part != NULL ? sb_package_list_relations (package, part, error) : NULL;

  if (relations == NULL ||
      (reader.numbering = sb_numbering_read (source, package, relations, error)) == NULL ||
      !read_related (flow, relations, "footnotes", error) ||
      !read_related (flow, relations, "endnotes", error) ||
      !sb_flow_read (flow, part, elements, error) ||
      !read_related (flow, relations, "diagramData", error) ||
      !read_related (flow, relations, "header", error) ||
      !read_related (flow, relations, "footer", error))
    return FALSE;

  char *text = sb_flow_take (flow);
  g_string_assign (sb_block_add (document->body, SB_BLOCK_PLAIN)->text, text);
  g_free (text);
  return TRUE;
}

static char *
read_slide (const SbSource *source, SbPackage *package, SbFlow *flow, const char *part,
            GError **error)
{
  g_autoptr (GPtrArray) relations = NULL;

  if (part == NULL)
    {
      sb_source_fail (source, error, "damaged: one of its slides is missing. Get it again.");
      return NULL;
    }

  return (relations = sb_package_list_relations (package, part, error)) != NULL &&
                 sb_flow_read (flow, part, elements, error) &&
                 read_related (flow, relations, "diagramData", error) &&
                 read_related (flow, relations, "notesSlide", error)
             ? sb_flow_take (flow)
             : NULL;
}

static void
add_slide (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);

  g_ptr_array_add (reader->slide_ids, sb_flow_get_attribute (flow, "id"));
}

/* An extension lists the slides again, by section. */
static const SbElement presentation_elements[] = {
  { "sldId", add_slide },
  { "extLst", sb_flow_skip },
  { SB_ELEMENT_LAST },
};

gboolean
sb_pptx_read (SbDocument *document, SbPackage *package, GError **error)
{
  const SbSource *source = document->source;
  g_auto (Reader) reader = { .slide_ids = g_ptr_array_new_with_free_func (g_free) };
  g_autoptr (SbFlow) flow = sb_flow_new (source, package, &reader);
  g_autofree char *part = sb_ooxml_find_main_part (source, package, error);
  g_autoptr (GHashTable) parts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) relations = NULL;
  g_autoptr (GArray) numbers = NULL;

  if (part == NULL || (relations = sb_package_list_relations (package, part, error)) == NULL ||
      !sb_flow_read (flow, part, presentation_elements, error) ||
      (numbers = sb_select_pages (source, reader.slide_ids->len, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < relations->len; i++)
    {
      const SbRelation *relation = relations->pdata[i];

      g_hash_table_insert (parts, relation->id, relation->part);
    }

  for (guint i = 0; i < numbers->len; i++)
    {
      guint number = g_array_index (numbers, guint, i);
      const char *id = reader.slide_ids->pdata[number - 1];
      char *text = read_slide (source, package, flow,
                               id != NULL ? g_hash_table_lookup (parts, id) : NULL, error);

      if (text == NULL)
        return FALSE;
      g_string_assign (sb_block_add (sb_document_add_page (document, number), SB_BLOCK_PLAIN)->text,
                       text);
      g_free (text);
    }

  return TRUE;
}
