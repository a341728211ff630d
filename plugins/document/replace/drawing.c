/* SPDX-License-Identifier: MIT */

/* DrawingML: the text of slides, charts and SmartArt. */

#include "document/replace/nodes.h"

static const SbCopyRule copy_rules[] = {
  { SB_COPY_NUMBER, "rowId", "val" },
  { SB_COPY_RENAME, "tc", "id" },
  { 0 },
};

static void
read_text (SbPieces *pieces, xmlNode *node)
{
  xmlChar *text = xmlNodeGetContent (node);

  sb_pieces_add (pieces, node, (const char *) text);
  xmlFree (text);
}

static void
read_node (SbPieces *pieces, xmlNode *node)
{
  if (sb_dom_is (node, "t"))
    read_text (pieces, node);
  else if (sb_dom_is (node, "r"))
    sb_pieces_add_children (pieces, node);
  else if (sb_dom_is (node, "br"))
    sb_pieces_add (pieces, node, "\n");
  else if (sb_dom_is (node, "fld"))
    sb_pieces_add_fixed (pieces, node, SB_PLACE_FIELD);
  else if (node->type == XML_ELEMENT_NODE && !sb_dom_is_among (node, "pPr rPr endParaRPr"))
    sb_pieces_add_object (pieces, node);
}

/* Adds a run or a break before @model, which is one too, with its properties. */
static xmlNode *
add_like (SbReplacer *replacer, xmlNode *model, const char *name)
{
  xmlNode *node = sb_replacer_copy_shell (replacer, copy_rules, model);

  xmlNodeSetName (node, BAD_CAST name);
  return sb_dom_move (model->parent, model, node);
}

/* An empty line is as high as the properties at its end say. */
static void
keep_height (SbReplacer *replacer, xmlNode *run)
{
  xmlNode *before = xmlPreviousElementSibling (run);
  xmlNode *properties = sb_dom_child (run, "rPr");

  if (properties != NULL && xmlNextElementSibling (run) == NULL &&
      (before == NULL || sb_dom_is (before, "pPr")))
    xmlNodeSetName (
        sb_dom_move (run->parent, NULL, sb_replacer_copy (replacer, copy_rules, properties)),
        BAD_CAST "endParaRPr");
}

static void
write_piece (SbReplacer *replacer, const SbPiece *piece, const GArray *edits)
{
  g_autofree char *text = sb_edits_apply (edits);
  xmlNode *model = sb_dom_is (piece->node->parent, "r") ? piece->node->parent : piece->node;

  for (const char *p = text; *p != '\0';)
    {
      gsize length = strcspn (p, "\n");
      xmlNode *node = add_like (replacer, model, length > 0 ? "r" : "br");

      if (length > 0)
        sb_dom_insert_text (sb_dom_insert (node, NULL, node, "t"), NULL, p, length);
      p += MAX (length, 1);
    }

  keep_height (replacer, model);
  sb_replacer_prune (replacer, piece->node, "r");
}

/* The frame around a table has a height of its own. */
static void
resize_frame (SbReplacer *replacer, const SbRowBlock *block)
{
  const xmlNode *box = sb_dom_child (sb_dom_ancestor (block->rows[0], "graphicFrame"), "xfrm");
  xmlNode *size = sb_dom_child (box, "ext");
  gint64 height = sb_dom_get_int (size, "cy", -1);

  if (height < 0)
    return;

  for (guint i = 0; i < block->n_rows; i++)
    height += sb_dom_get_int (block->rows[i], "h", 0) * ((gint64) block->list->items->len - 1);
  sb_dom_set_qualified_int (size, "cy", CLAMP (height, 0, G_MAXINT32));

  if (sb_dom_get_int (sb_dom_child (box, "off"), "y", 0) + height > replacer->slide_height)
    sb_replacer_remark (replacer, "A table now runs past the bottom of its slide.");
}

const SbDialect sb_drawing_dialect = {
  .namespace_word = "drawingml",
  .paragraphs = "p",
  .table = "tbl",
  .row = "tr",
  .cell = "tc",
  .row_span = "rowSpan",
  .copy_rules = copy_rules,
  .read = read_node,
  .write = write_piece,
  .prepare_rows = resize_frame,
};
