/* SPDX-License-Identifier: MIT */

/* OpenDocument: the text of an ODT or ODP. */

#include "document/replace/nodes.h"

#define TEXT_NAMESPACE "urn:oasis:names:tc:opendocument:xmlns:text:1.0"
#define WHITE_SPACE " \t\r\n"

/* A longer row of spaces is taken for an object, so that a few bytes cannot fill the memory. */
#define MAX_SPACES 256

#define MARKS                                                                                      \
  "bookmark bookmark-start bookmark-end reference-mark reference-mark-start reference-mark-end "   \
  "annotation-end soft-page-break"
#define CHANGE_MARKS "change change-start change-end"
#define INDEX_MARKS                                                                                \
  "toc-mark toc-mark-start toc-mark-end alphabetical-index-mark alphabetical-index-mark-start "    \
  "alphabetical-index-mark-end user-index-mark user-index-mark-start user-index-mark-end"

/* Fields that only wait for a value, and give way to it. */
#define BLANKS "placeholder database-display"
#define CONTAINERS "span a meta content-control ruby-base text-input " BLANKS

/* White space counts as one space, and as none after another or at a paragraph's start. */
static void
read_text (SbPieces *pieces, xmlNode *node)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *content = (const char *) node->content;

  for (const char *p = content; *p != '\0'; p++)
    {
      gboolean is_space = strchr (WHITE_SPACE, *p) != NULL;

      if (!is_space || !pieces->drops_space)
        g_string_append_c (text, is_space ? ' ' : *p);
      pieces->drops_space = is_space;
    }
  sb_pieces_add (pieces, node, text->str)->is_fragile = strspn (content, WHITE_SPACE) > 0;
}

static gboolean
is_field (xmlNode *node)
{
  return node->ns != NULL && xmlStrEqual (node->ns->href, BAD_CAST TEXT_NAMESPACE) &&
         node->children != NULL && xmlFirstElementChild (node) == NULL;
}

static void
read_character (SbPieces *pieces, xmlNode *node)
{
  gint64 count = sb_dom_get_int (node, "c", 1);
  g_autofree char *spaces = g_strnfill (CLAMP (count, 1, MAX_SPACES), ' ');

  if (sb_dom_is (node, "s") && count <= MAX_SPACES)
    sb_pieces_add (pieces, node, spaces);
  else if (sb_dom_is_among (node, "tab line-break"))
    sb_pieces_add (pieces, node, sb_dom_is (node, "tab") ? "\t" : "\n");
  else
    sb_pieces_add_object (pieces, node);

  pieces->drops_space = FALSE;
}

static void
read_node (SbPieces *pieces, xmlNode *node)
{
  if (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE)
    read_text (pieces, node);
  else if (node->type != XML_ELEMENT_NODE ||
           sb_dom_is_among (node, "ruby-text " MARKS " " CHANGE_MARKS " " INDEX_MARKS))
    return;
  else if (sb_dom_is_among (node, CONTAINERS))
    sb_pieces_add_children (pieces, node);
  else if (sb_dom_is (node, "annotation"))
    g_ptr_array_add (pieces->objects, node);
  else if (sb_dom_is (node, "ruby"))
    sb_pieces_add_fixed (pieces, node, SB_PLACE_RUBY);
  else if (is_field (node))
    sb_pieces_add_fixed (pieces, node, SB_PLACE_FIELD);
  else
    read_character (pieces, node);
}

/* Returns: how much of @text can be written as it is. A space can, between two other characters. */
static gsize
count_plain (const char *text)
{
  gsize length = strcspn (text, WHITE_SPACE);

  while (length > 0 && text[length] == ' ' && strcspn (text + length + 1, WHITE_SPACE) > 0)
    length += 1 + strcspn (text + length + 1, WHITE_SPACE);

  return length;
}

/* Returns: how much of @text the element stands for. */
static gsize
add_white_space (xmlNode *next, const char *text)
{
  gsize count = MAX (strspn (text, " "), 1);
  const xmlNode *paragraph = next->parent;
  xmlNode *node;

  while (!sb_dom_is_among (paragraph, sb_odf_dialect.paragraphs))
    paragraph = paragraph->parent;

  node = sb_dom_insert (next->parent, next, paragraph,
                        *text == ' '    ? "s"
                        : *text == '\t' ? "tab"
                                        : "line-break");
  if (count > 1)
    sb_dom_set_qualified_int (node, "c", (gint64) count);
  return count;
}

static void
write_piece (SbReplacer *replacer, const SbPiece *piece, const GArray *edits)
{
  g_autofree char *text = sb_edits_apply (edits);
  xmlNode *parent = piece->node->parent;
  xmlNode *next = sb_dom_is_among (parent, BLANKS) ? parent : piece->node;

  for (const char *p = text; *p != '\0';)
    {
      /* An input field can hold no elements. */
      gsize length = sb_dom_is (parent, "text-input") ? strlen (p) : count_plain (p);

      sb_dom_insert_text (next->parent, next, p, length);
      p += length > 0 ? length : add_white_space (next, p);
    }

  sb_dom_unset (sb_dom_ancestor (piece->node, "content-control"), "showing-place-holder");
  sb_replacer_prune (replacer, piece->node, "span a " BLANKS);
}

static const char *
get_place (const xmlNode *element)
{
  const char *type = sb_dom_get (element, "value-type");

  if (sb_dom_is (element, "annotation"))
    return SB_PLACE_COMMENT;
  if (sb_dom_is_among (element, "section table-cell") &&
      sb_dom_get_flag (element, "protected", FALSE))
    return "a protected section or cell";
  if (sb_dom_is (element, "table-cell") && ((type != NULL && !g_str_equal (type, "string")) ||
                                            sb_dom_get (element, "string-value") != NULL))
    return "a cell that shows a stored value";

  return NULL;
}

static gboolean
is_formula (xmlNode *node)
{
  return sb_dom_is (node, "table-cell") && sb_dom_get (node, "formula") != NULL;
}

static const SbCopyRule copy_rules[] = {
  { SB_COPY_REFUSE, "object object-ole control " CHANGE_MARKS },
  { SB_COPY_OMIT, "annotation " MARKS " " INDEX_MARKS },
  { SB_COPY_RENAME, "note", "id" },
  { SB_COPY_OMIT, NULL, "id" },
  { SB_COPY_RENAME, "frame custom-shape g rect ellipse line table section", "name" },
  { 0 },
};

const SbDialect sb_odf_dialect = {
  .namespace_word = "opendocument",
  .paragraphs = "p h",
  .table = "table",
  .row = "table-row",
  .cell = "table-cell",
  .row_span = "number-rows-spanned",
  .copy_rules = copy_rules,
  .read = read_node,
  .write = write_piece,
  .get_place = get_place,
  .is_formula = is_formula,
};
