/* SPDX-License-Identifier: MIT */

/* WordprocessingML: the text of a DOCX. */

#include "document/replace/word.h"

#include "document/replace/nodes.h"

/* A match runs through the first, and past the second. */
#define CONTAINERS "r hyperlink ins moveTo sdt sdtContent smartTag customXml dir bdo rubyBase"
#define UNSEEN                                                                                     \
  "rPr pPr proofErr lastRenderedPageBreak del moveFrom softHyphen commentReference sdtPr "         \
  "sdtEndPr smartTagPr customXmlPr rubyPr rt fldData " SB_WORD_RANGE_MARKS

static void
add_code (SbPieces *pieces, const char *code)
{
  sb_word_fields_add_code (&pieces->replacer->fields, code);
  g_string_append (pieces->code, code);
}

static void
add_text (SbPieces *pieces, xmlNode *node, const char *text)
{
  const SbWordFields *fields = &pieces->replacer->fields;
  SbPiece *piece;

  if (sb_dom_is (node, "instrText") || sb_word_fields_is_in_code (fields))
    {
      add_code (pieces, text);
      return;
    }

  piece = sb_pieces_add (pieces, node, text);
  if (!sb_word_fields_keep_text (fields, &piece->field))
    piece->place = SB_PLACE_FIELD;
  else if (!sb_dom_is (node->parent, "r"))
    piece->place = "an emoji that Word saved as a symbol";
}

/* Word does not show the white space at either end, unless it is told to. It shows the end of a
 * line in the XML as a space. */
static void
read_text (SbPieces *pieces, xmlNode *node)
{
  xmlChar *text = xmlNodeGetContent (node);

  if (xmlNodeGetSpacePreserve (node) != 1 && sb_dom_is (node, "t"))
    g_strstrip ((char *) text);
  add_text (pieces, node, g_strdelimit ((char *) text, "\r\n", ' '));
  xmlFree (text);
}

static void
read_field_mark (SbPieces *pieces, xmlNode *mark)
{
  SbWordFields *fields = &pieces->replacer->fields;
  const char *type = sb_dom_get (mark, "fldCharType");

  if (g_strcmp0 (type, "begin") == 0)
    sb_word_fields_begin (fields, mark);
  else if (g_strcmp0 (type, "separate") == 0)
    sb_word_fields_separate (fields);
  else if (!sb_word_fields_end (fields))
    sb_pieces_add_object (pieces, mark);
}

static void
read_simple_field (SbPieces *pieces, xmlNode *field)
{
  SbWordFields *fields = &pieces->replacer->fields;
  const char *code = sb_dom_get (field, "instr");

  sb_word_fields_begin (fields, field);
  add_code (pieces, code != NULL ? code : "");
  sb_word_fields_separate (fields);
  sb_pieces_add_children (pieces, field);
  sb_word_fields_end (fields);
}

static gboolean
is_line_break (const xmlNode *node)
{
  const char *type = sb_dom_get (node, "type");

  return sb_dom_is_among (node, "br cr") && (type == NULL || g_str_equal (type, "textWrapping"));
}

static void
read_node (SbPieces *pieces, xmlNode *node)
{
  if (node->type != XML_ELEMENT_NODE)
    return;

  if (sb_dom_is (node, "t") || sb_dom_is (node, "instrText"))
    read_text (pieces, node);
  else if (sb_dom_is_among (node, CONTAINERS))
    sb_pieces_add_children (pieces, node);
  else if (sb_dom_is (node, "tab"))
    add_text (pieces, node, "\t");
  else if (is_line_break (node))
    add_text (pieces, node, "\n");
  else if (sb_dom_is (node, "noBreakHyphen"))
    add_text (pieces, node, "-");
  else if (sb_dom_is (node, "fldChar"))
    read_field_mark (pieces, node);
  else if (sb_dom_is (node, "fldSimple"))
    read_simple_field (pieces, node);
  else if (sb_dom_is (node, "ruby"))
    sb_pieces_add_fixed (pieces, node, SB_PLACE_RUBY);
  else if (!sb_dom_is_among (node, UNSEEN))
    sb_pieces_add_object (pieces, node);
}

static void
write_piece (SbReplacer *replacer, const SbPiece *piece, const GArray *edits)
{
  g_autofree char *text = sb_edits_apply (edits);

  sb_controls_touch (replacer, piece->node);
  if (piece->field != NULL)
    {
      sb_dom_set_qualified (piece->field, "fldLock", "1");
      sb_replacer_remark (replacer, "A merge field that was filled in is now locked, so that Word "
                                    "keeps its text.");
    }
  if (replacer->is_tracking)
    {
      sb_revise_piece (replacer, piece, edits);
      return;
    }

  sb_controls_restyle (replacer, piece->node->parent);
  sb_word_add_text (piece->node->parent, piece->node, "t", text);
  sb_replacer_prune (replacer, piece->node, SB_WORD_WRAPPERS);
}

static const xmlNode *
get_cell_property (const xmlNode *cell, const char *name)
{
  return sb_dom_child (sb_dom_child (cell, "tcPr"), name);
}

/* Steps through a row's cells, which content controls may wrap. */
static xmlNode *
next_cell (xmlNode *row, xmlNode *cell, gint64 *column)
{
  if (cell == NULL)
    *column = sb_dom_get_int (sb_dom_child (sb_dom_child (row, "trPr"), "gridBefore"), "val", 0);
  else
    *column += sb_dom_get_int (get_cell_property (cell, "gridSpan"), "val", 1);

  cell = cell != NULL ? cell : row;
  do
    cell = sb_dom_following (row, cell);
  while (cell != NULL && !(sb_dom_is (cell, "tc") && sb_dom_ancestor (cell, "tr") == row));

  return cell;
}

static gboolean
starts_merge (const xmlNode *cell)
{
  return g_strcmp0 (sb_dom_get (get_cell_property (cell, "vMerge"), "val"), "restart") == 0;
}

static gboolean
continues_merge (xmlNode *row, gint64 wanted)
{
  gint64 column;

  for (xmlNode *cell = NULL; (cell = next_cell (row, cell, &column)) != NULL;)
    if (column == wanted)
      return get_cell_property (cell, "vMerge") != NULL && !starts_merge (cell);

  return FALSE;
}

static guint
count_span (xmlNode *const *rows, guint n_rows, const xmlNode *cell)
{
  gint64 column = 0;
  guint span = 1;

  if (!starts_merge (cell))
    return span;

  for (xmlNode *each = NULL; (each = next_cell (rows[0], each, &column)) != NULL && each != cell;)
    continue;
  while (span < n_rows && continues_merge (rows[span], column))
    span++;

  return span;
}

/* A range may end outside the row that goes, and a field may refer to it. */
static void
rescue_marks (xmlNode *row)
{
  g_autoptr (GPtrArray) marks = g_ptr_array_new ();
  xmlNode *outer = row;

  while (!sb_dom_is (outer->parent, "tbl"))
    outer = outer->parent;
  for (xmlNode *node = row; (node = sb_dom_following (row, node)) != NULL;)
    if (sb_dom_is_among (node, "bookmarkStart bookmarkEnd permStart permEnd"))
      g_ptr_array_add (marks, node);

  for (guint i = 0; i < marks->len; i++)
    xmlReconciliateNs (row->doc, sb_dom_move (outer->parent, outer, marks->pdata[i]));
}

static void
prepare_rows (SbReplacer *replacer, const SbRowBlock *block)
{
  for (guint i = 0; i < block->n_rows; i++)
    {
      sb_controls_touch (replacer, block->rows[i]);
      if (block->list->items->len == 0 && !replacer->is_tracking)
        rescue_marks (block->rows[i]);
    }
}

/* Returns: the first character but a space of the code of the field that starts at @mark. */
static char
peek_code (xmlNode *mark)
{
  const xmlNode *paragraph = sb_dom_ancestor (mark, "p");
  const char *code = sb_dom_get (mark, "instr");

  while (code == NULL || code[strspn (code, " ")] == '\0')
    {
      mark = paragraph != NULL ? sb_dom_following (paragraph, mark) : NULL;
      if (mark == NULL || sb_dom_is_among (mark, "fldChar fldSimple"))
        return '\0';
      if (sb_dom_is (mark, "instrText") && mark->children != NULL)
        code = (const char *) mark->children->content;
    }
  return code[strspn (code, " ")];
}

static gboolean
is_formula (xmlNode *node)
{
  return (sb_dom_is (node, "fldSimple") ||
          g_strcmp0 (sb_dom_get (node, "fldCharType"), "begin") == 0) &&
         peek_code (node) == '=';
}

const SbDialect sb_word_dialect = {
  .namespace_word = "wordprocessingml",
  .paragraphs = "p",
  .table = "tbl",
  .row = "tr",
  .cell = "tc",
  .stale_flag = "dirty",
  .copy_rules = sb_word_copy_rules,
  .read = read_node,
  .write = write_piece,
  .get_place = sb_control_get_place,
  .count_span = count_span,
  .is_formula = is_formula,
  .prepare_rows = prepare_rows,
};
