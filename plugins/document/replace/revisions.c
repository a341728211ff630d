/* SPDX-License-Identifier: MIT */

/* Writes changes as Word's revisions. */

#include "document/replace/nodes.h"
#include "document/replace/word.h"

#define AUTHOR "Sunaba"

#define INSERTIONS "ins moveTo"
#define DELETIONS "del moveFrom"

static xmlNode *
add_revision (SbReplacer *replacer, xmlNode *parent, xmlNode *next, const xmlNode *kin,
              const char *kind)
{
  xmlNode *revision = sb_dom_insert (parent, next, kin, kind);

  sb_dom_set_qualified_int (revision, "id", sb_replacer_new_id (replacer));
  sb_dom_set_qualified (revision, "author", AUTHOR);
  sb_dom_set_qualified (revision, "date", replacer->date);
  return revision;
}

static xmlNode *
wrap (SbReplacer *replacer, xmlNode *run, const char *kind)
{
  xmlNode *revision = add_revision (replacer, run->parent, run, run, kind);

  sb_dom_move (revision, NULL, run);
  return revision;
}

static xmlNode *
add_shell_before (SbReplacer *replacer, xmlNode *node)
{
  return sb_dom_move (node->parent, node,
                      sb_replacer_copy_shell (replacer, sb_word_copy_rules, node));
}

/* Makes @node the first content of its parent, by moving what is before it to a twin of that. */
static void
split_before (SbReplacer *replacer, xmlNode *node)
{
  xmlNode *first = xmlFirstElementChild (node->parent);
  xmlNode *twin;

  if (sb_dom_is (first, "rPr"))
    first = xmlNextElementSibling (first);
  if (first == node)
    return;

  twin = add_shell_before (replacer, node->parent);
  for (xmlNode *next; first != node; first = next)
    {
      next = first->next;
      sb_dom_move (twin, NULL, first);
    }
}

/* Word has no insertion inside another, so one by someone else is cut in two. */
static void
insert_run (SbReplacer *replacer, xmlNode *run)
{
  xmlNode *revision, *outer = run->parent;

  sb_controls_restyle (replacer, run);
  revision = replacer->insertion = wrap (replacer, run, "ins");
  if (sb_dom_is_among (outer, INSERTIONS))
    {
      split_before (replacer, revision);
      sb_dom_move (outer->parent, outer, revision);
    }
}

/* A reader expects the new text after all of the old. */
static void
keep_insertion_last (SbReplacer *replacer, xmlNode *deletion)
{
  xmlNode *before = xmlPreviousElementSibling (deletion);

  while (sb_dom_is (before, "proofErr"))
    before = xmlPreviousElementSibling (before);
  if (before != NULL && before == replacer->insertion)
    sb_dom_move (deletion->parent, deletion->next, before);
}

static void
write_edit (SbReplacer *replacer, xmlNode *node, const SbEdit *edit)
{
  g_autofree char *text = g_strndup (edit->text, edit->length);
  gboolean is_deleted = edit->kind == SB_EDIT_DELETE || edit->kind == SB_EDIT_DELETE_MORE;
  xmlNode *run = add_shell_before (replacer, node->parent);

  if (is_deleted && !sb_dom_is (node, "t"))
    sb_dom_move (run, NULL, sb_replacer_copy (replacer, sb_word_copy_rules, node));
  else
    sb_word_add_text (run, NULL, is_deleted ? "delText" : "t", text);

  if (edit->kind == SB_EDIT_INSERT)
    insert_run (replacer, run);
  else if (is_deleted)
    wrap (replacer, run, "del");

  if (edit->kind == SB_EDIT_DELETE)
    replacer->insertion = NULL;
  else if (edit->kind == SB_EDIT_DELETE_MORE)
    keep_insertion_last (replacer, run->parent);
}

void
sb_revise_piece (SbReplacer *replacer, const SbPiece *piece, const GArray *edits)
{
  split_before (replacer, piece->node);
  for (guint i = 0; i < edits->len; i++)
    write_edit (replacer, piece->node, &g_array_index (edits, SbEdit, i));
  sb_replacer_prune (replacer, piece->node, SB_WORD_WRAPPERS);
}

/* Returns: (nullable): the first child of @node that is, or is not, among @names. */
static xmlNode *
find_child (xmlNode *node, const char *names, gboolean is_among)
{
  xmlNode *child = xmlFirstElementChild (node);

  while (child != NULL && sb_dom_is_among (child, names) != is_among)
    child = xmlNextElementSibling (child);

  return child;
}

static xmlNode *
ensure_child (xmlNode *node, const char *name, xmlNode *next)
{
  xmlNode *child = sb_dom_child (node, name);

  return child != NULL ? child : sb_dom_insert (node, next, node, name);
}

static void
mark_row (SbReplacer *replacer, xmlNode *row, const char *kind)
{
  xmlNode *properties = ensure_child (row, "trPr", find_child (row, "tblPrEx", FALSE));

  if (sb_dom_child (properties, kind) == NULL)
    add_revision (replacer, properties, find_child (properties, "del trPrChange", TRUE), row, kind);
}

static void
mark_paragraph (SbReplacer *replacer, xmlNode *paragraph, const char *kind)
{
  xmlNode *outer = ensure_child (paragraph, "pPr", paragraph->children);
  xmlNode *properties = ensure_child (outer, "rPr", find_child (outer, "sectPr pPrChange", TRUE));

  if (sb_dom_child (properties, kind) == NULL)
    add_revision (replacer, properties, find_child (properties, "ins", FALSE), paragraph, kind);
}

static void
mark_run (SbReplacer *replacer, xmlNode *run, const char *kind)
{
  gboolean is_deleted = g_str_equal (kind, "del");

  if (sb_dom_is_among (run->parent, is_deleted ? DELETIONS : DELETIONS " " INSERTIONS))
    return;

  wrap (replacer, run, kind);
  for (xmlNode *child = run->children; is_deleted && child != NULL; child = child->next)
    if (sb_dom_is_among (child, "t instrText"))
      xmlNodeSetName (child, BAD_CAST (sb_dom_is (child, "t") ? "delText" : "delInstrText"));
}

void
sb_revise_row (SbReplacer *replacer, xmlNode *row, const char *kind)
{
  for (xmlNode *node = row; node != NULL; node = sb_dom_following (row, node))
    {
      if (node->ns == NULL || row->ns == NULL || !xmlStrEqual (node->ns->href, row->ns->href))
        continue;

      if (sb_dom_is (node, "tr"))
        mark_row (replacer, node, kind);
      else if (sb_dom_is (node, "p"))
        mark_paragraph (replacer, node, kind);
      else if (sb_dom_is (node, "r"))
        mark_run (replacer, node, kind);
    }
}
