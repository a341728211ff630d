/* SPDX-License-Identifier: MIT */

/* A DOCX's paragraphs, tables and notes. */

#include "document/office/docx-fields.h"
#include "document/office/docx-styles.h"
#include "document/office/ooxml.h"
#include "document/office/readers.h"
#include "document/open.h"

#define MAX_SPAN 64

/* A run that is moved up or down is only taken for an exponent or index if it looks like one. */
#define MIN_SHIFT_HALF_POINTS 4
#define MAX_SHIFTED_BYTES 8

typedef struct
{
  SbWordStyles *styles;
  SbFields *fields;
  SbPart *footnotes, *endnotes, *comments;
  GHashTable *notes; /* from the node of each that was read to its block */
} Reader;

static void
reader_clear (Reader *reader)
{
  g_clear_pointer (&reader->styles, sb_word_styles_free);
  g_clear_pointer (&reader->fields, sb_fields_free);
  g_clear_pointer (&reader->footnotes, sb_part_free);
  g_clear_pointer (&reader->endnotes, sb_part_free);
  g_clear_pointer (&reader->comments, sb_part_free);
  g_clear_pointer (&reader->notes, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static Reader *
get_reader (const SbStory *story)
{
  return story->flow->state;
}

/* Whether the properties of a row, a cell or a paragraph's end mark it as deleted. */
static gboolean
is_deleted (SbStory *story, const SbNode *properties)
{
  gboolean is_gone = FALSE;

  for (const SbNode *node = sb_node_first_element (properties); node != NULL; node = node->next)
    {
      is_gone |=
          sb_node_is (node, "del") || sb_node_is (node, "moveFrom") || sb_node_is (node, "cellDel");
      if (is_gone || sb_node_is (node, "ins"))
        sb_flow_note_tracked_change (story->flow);
    }

  return is_gone;
}

static gboolean
is_drop_cap (const SbNode *properties)
{
  const char *kind = sb_node_get (sb_node_child (properties, "framePr"), "dropCap");

  return kind != NULL && !g_str_equal (kind, "none");
}

/* A paragraph's number is hidden with its end, unless that is only done to run a heading in. */
static gboolean
is_hidden (const SbNode *mark, SbLook inherited)
{
  const SbNode *own = sb_node_child (mark, "vanish");

  return (own != NULL ? sb_node_is_on (own) : (inherited.style & SB_LOOK_HIDDEN) != 0) &&
         !sb_node_is_on (sb_node_child (mark, "specVanish"));
}

/* A paragraph whose end was deleted goes on in the next one. So does a large initial letter, which
 * is saved as a paragraph of its own. */
static void
read_paragraph (SbStory *story, const SbNode *node)
{
  Reader *reader = get_reader (story);
  const SbNode *properties = sb_node_child (node, "pPr");
  const SbNode *mark = sb_node_child (properties, "rPr");
  SbTraits traits = sb_word_styles_get_paragraph (reader->styles, properties);
  gboolean goes_on = is_deleted (story, mark) || is_drop_cap (properties);
  g_autofree char *label = goes_on || is_hidden (mark, traits.look)
                               ? NULL
                               : sb_word_styles_count (reader->styles, &traits);
  SbRole role = { traits.heading, label != NULL && *label != '\0' ? label : NULL, traits.level };
  SbLook outer = story->look;

  sb_story_start_paragraph (story, role);
  story->look = traits.look;
  sb_story_read_children (story, node);
  story->look = outer;
  if (!goes_on)
    sb_story_end_paragraph (story);
}

static guint
get_shift (const SbStory *story, const SbNode *run, const SbNode *properties)
{
  const char *position = sb_node_get_value (properties, "position");
  const SbNode *text = position != NULL ? sb_node_child (run, "t") : NULL;
  gint64 shift = text != NULL ? g_ascii_strtoll (position, NULL, 10) : 0;

  if ((shift < MIN_SHIFT_HALF_POINTS && shift > -MIN_SHIFT_HALF_POINTS) || story->block == NULL ||
      text->first == NULL || text->first->text == NULL ||
      strlen (text->first->text) > MAX_SHIFTED_BYTES || sb_node_child (properties, "sz") == NULL)
    return 0;

  return shift > 0 ? SB_STYLE_RAISED : SB_STYLE_LOWERED;
}

static void
read_code (SbStory *story, const SbNode *node)
{
  for (const SbNode *piece = node->first; piece != NULL; piece = piece->next)
    if (piece->text != NULL)
      sb_fields_add_code (get_reader (story)->fields, piece->text);
}

/* A field's marks count even in hidden text, or the field would not end. */
static void
read_run_child (SbStory *story, const SbNode *node)
{
  SbFields *fields = get_reader (story)->fields;

  if (sb_node_is (node, "fldChar"))
    sb_fields_read_mark (fields, story, node);
  else if (sb_fields_is_in_code (fields) || sb_node_is (node, "instrText"))
    read_code (story, node);
  else if (!(story->look.style & SB_LOOK_HIDDEN) || sb_node_is (node, "commentReference"))
    sb_story_read (story, node);
  else if (!sb_node_is (node, "rPr") && sb_node_has_text (node))
    sb_flow_omit_hidden (story->flow);
}

static void
read_run (SbStory *story, const SbNode *node)
{
  Reader *reader = get_reader (story);
  const SbNode *properties = sb_node_child (node, "rPr");
  SbLook outer = story->look;
  const char *link = story->link;

  story->look = sb_look_combine (outer, sb_word_styles_get_run (reader->styles, properties));
  if (!(story->look.style & SB_LOOK_SCRIPTS))
    story->look.style |= get_shift (story, node, properties);
  if (link == NULL)
    story->link = sb_fields_get_link (reader->fields);

  for (const SbNode *child = node->first; child != NULL; child = child->next)
    if (child != properties)
      read_run_child (story, child);

  story->look = outer;
  story->link = link;
}

static void
read_symbol (SbStory *story, const SbNode *node)
{
  const char *code = sb_node_get (node, "char");

  sb_word_add_symbol (story, sb_node_get (node, "font"),
                      code != NULL ? g_ascii_strtoull (code, NULL, 16) : 0);
}

static void
read_hyphen (SbStory *story, const SbNode *node)
{
  sb_story_add (story, "-");
}

static void
read_link (SbStory *story, const SbNode *node)
{
  const char *outer = story->link;

  story->link = sb_ooxml_find_link (story, node);
  sb_story_read_children (story, node);
  story->link = outer;
}

/* A content control holds what it shows, but some programs leave a tick box empty. */
static void
read_control (SbStory *story, const SbNode *node)
{
  const SbNode *box = sb_node_child (sb_node_child (node, "sdtPr"), "checkbox");
  const SbNode *content = sb_node_child (node, "sdtContent");

  if (box != NULL && story->is_in_paragraph && !sb_node_has_text (content) &&
      sb_node_find (content, "sym") == NULL)
    sb_story_add_tick_box (story, sb_node_is_on (sb_node_child (box, "checked")));
  else
    sb_story_read_children (story, content);
}

static void
read_insertion (SbStory *story, const SbNode *node)
{
  sb_flow_note_tracked_change (story->flow);
  sb_story_read_children (story, node);
}

static void
read_deletion (SbStory *story, const SbNode *node)
{
  sb_flow_note_tracked_change (story->flow);
}

static void
read_row (SbStory *story, const SbNode *node)
{
  const SbNode *properties = sb_node_child (node, "trPr");

  if (is_deleted (story, properties))
    return;

  sb_story_start_row (story);
  sb_story_add_empty_cells (
      story, sb_node_get_number (sb_node_child (properties, "gridBefore"), "val", 0, MAX_SPAN));
  sb_story_read_children (story, node);
}

static gboolean
is_continued (const SbNode *merge)
{
  return merge != NULL && !sb_node_has (merge, "val", "restart");
}

static void
read_cell (SbStory *story, const SbNode *node)
{
  const SbNode *properties = sb_node_child (node, "tcPr");
  guint span = sb_node_get_number (sb_node_child (properties, "gridSpan"), "val", 1, MAX_SPAN);

  if (is_deleted (story, properties))
    return;

  if (is_continued (sb_node_child (properties, "vMerge")) ||
      is_continued (sb_node_child (properties, "hMerge")))
    sb_story_read_covered_cell (story, node);
  else
    sb_story_read_cell (story, node);
  sb_story_add_empty_cells (story, MAX (span, 1) - 1);
}

static void
read_text_box (SbStory *story, const SbNode *node)
{
  sb_story_read_box (story, node, sb_story_read_children);
}

/* A part has its own relations, and no field reaches into it or out of it. */
static void
read_apart (const SbStory *story, SbPart *part, const SbNode *node, SbBlock *block)
{
  Reader *reader = get_reader (story);
  g_autoptr (SbFields) own = sb_fields_new ();
  SbFields *outer = reader->fields;

  reader->fields = own;
  sb_story_read_into (&(SbStory){ story->flow, .part = part, .depth = story->depth }, block, node,
                      sb_story_read_children);
  sb_fields_end (own, story->flow);
  reader->fields = outer;
}

static void
read_note (SbStory *story, const SbNode *reference)
{
  Reader *reader = get_reader (story);
  SbPart *part = sb_node_is (reference, "endnoteReference") ? reader->endnotes : reader->footnotes;
  const SbNode *node = sb_part_find_entry (part, sb_node_get (reference, "id"));
  SbBlock *note = g_hash_table_lookup (reader->notes, node);

  if (node == NULL)
    {
      sb_flow_omit (story->flow, "missing note");
      return;
    }

  if (note == NULL)
    {
      note = sb_flow_add_footnote (story->flow);
      g_hash_table_insert (reader->notes, (gpointer) node, note);
      read_apart (story, part, node, note);
    }
  sb_story_add_note_mark (story, note);
}

static void
read_comment (SbStory *story, const SbNode *reference)
{
  Reader *reader = get_reader (story);
  const SbNode *node = sb_part_find_entry (reader->comments, sb_node_get (reference, "id"));

  if (node != NULL && g_hash_table_add (reader->notes, (gpointer) node))
    read_apart (story, reader->comments, node,
                sb_story_add_comment (story, sb_node_get (node, "author")));
}

/* A file of another format, which Word converts when it opens the document. */
static void
read_chunk (SbStory *story, const SbNode *node)
{
  SbFlow *flow = story->flow;
  const char *name = sb_ooxml_claim_part (story, node, "id", "inserted file");
  g_autoptr (GBytes) bytes =
      name != NULL ? sb_package_load (flow->package, name, &flow->error) : NULL;
  g_autoptr (GError) error = NULL;
  SbDocument *part;

  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return;

  if ((part = sb_document_read_part (flow->document, name, bytes, NULL, &error)) == NULL)
    {
      sb_flow_omit (flow, "inserted file");
      sb_report_remark (flow->document->report, "%s", error->message);
      return;
    }

  sb_story_add_document (story, part);
}

static const SbElement elements[] = {
  { "p", read_paragraph },
  { "r", read_run },
  { "sym", read_symbol },
  { "tab", sb_story_read_tab },
  { "ptab", sb_story_read_tab },
  { "cr", sb_story_read_break },
  { "noBreakHyphen", read_hyphen },
  { "hyperlink", read_link },
  { "fldSimple", sb_fields_read_simple },
  { "sdt", read_control },
  { "ins", read_insertion },
  { "moveTo", read_insertion },
  { "del", read_deletion },
  { "moveFrom", read_deletion },
  { "tr", read_row },
  { "tc", read_cell },
  { "txbxContent", read_text_box },
  { "footnoteReference", read_note },
  { "endnoteReference", read_note },
  { "commentReference", read_comment },
  { "altChunk", read_chunk },
  { "subDoc", .omitted = "linked document" },

  { "rt" }, /* ruby */
  { "sectPr" },
  { "trPr" },
  { "sdtPr" },
  { "fldData" },
  { "background" },
  { NULL },
};

/* Reads each part once, however often it is referred to. */
static void
read_margins (SbStory *story, gboolean is_header)
{
  SbFlow *flow = story->flow;
  const char *name;

  for (guint i = 0;
       (name = sb_part_next (story->part, is_header ? "header" : "footer", &i)) != NULL;)
    if (sb_flow_claim (flow, name))
      {
        g_autoptr (SbPart) part = sb_part_new (flow, name);

        read_apart (story, part, sb_part_get_root (part), sb_flow_start_margin (flow, is_header));
        sb_flow_end_margin (flow, is_header);
      }
}

gboolean
sb_docx_read (SbDocument *document, SbPackage *package, GError **error)
{
  static const char *const containers[] = { "body", "tbl", NULL };
  g_autofree char *name = sb_ooxml_find_main_part (document->source, package, error);
  g_auto (Reader) reader = { .fields = sb_fields_new (), .notes = g_hash_table_new (NULL, NULL) };
  g_autoptr (SbFlow) flow = sb_ooxml_flow_new (document, package, elements, &reader);
  g_autoptr (SbPart) part = sb_part_new (flow, name);
  SbStory story = { flow, document->body, part };

  if (name == NULL)
    return FALSE;

  reader.styles = sb_word_styles_new (flow, part);
  reader.footnotes = sb_part_open_related (part, "footnotes");
  reader.endnotes = sb_part_open_related (part, "endnotes");
  reader.comments = sb_part_open_related (part, "comments");

  sb_story_read_part (&story, name, containers);
  sb_fields_end (reader.fields, flow);
  sb_diagram_read_rest (&story);
  read_margins (&story, TRUE);
  read_margins (&story, FALSE);
  return sb_flow_finish (flow, error);
}
