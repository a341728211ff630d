/* SPDX-License-Identifier: MIT */

/* A paragraph's text, and the nodes that it comes from. */

#include "document/replace/nodes.h"

SbPiece *
sb_pieces_add (SbPieces *pieces, xmlNode *node, const char *text)
{
  SbPiece piece = { node, pieces->text->len };

  piece.end = g_string_append (pieces->text, text)->len;
  g_array_append_val (pieces->pieces, piece);
  return &g_array_index (pieces->pieces, SbPiece, pieces->pieces->len - 1);
}

void
sb_pieces_add_children (SbPieces *pieces, xmlNode *node)
{
  for (xmlNode *child = node->children; child != NULL; child = child->next)
    pieces->dialect->read (pieces, child);
}

void
sb_pieces_add_fixed (SbPieces *pieces, xmlNode *node, const char *place)
{
  guint first = pieces->pieces->len;

  sb_pieces_add_children (pieces, node);
  for (guint i = first; i < pieces->pieces->len; i++)
    g_array_index (pieces->pieces, SbPiece, i).place = place;
}

void
sb_pieces_add_object (SbPieces *pieces, xmlNode *node)
{
  g_string_append_c (pieces->text, SB_OBJECT_MARK);
  if (sb_dom_is_among (node, "AlternateContent Choice Fallback"))
    {
      sb_pieces_add_children (pieces, node);
      g_string_append_c (pieces->text, SB_OBJECT_MARK);
    }
  else
    g_ptr_array_add (pieces->objects, node);
}

SbPieces *
sb_pieces_read (SbReplacer *replacer, const SbDialect *dialect, xmlNode *paragraph)
{
  SbPieces *pieces = g_new (SbPieces, 1);

  *pieces = (SbPieces){
    .replacer = replacer,
    .dialect = dialect,
    .text = g_string_new (NULL),
    .pieces = g_array_new (FALSE, FALSE, sizeof (SbPiece)),
    .objects = g_ptr_array_new (),
    .code = g_string_new (NULL),
    .drops_space = TRUE,
  };
  sb_pieces_add_children (pieces, paragraph);
  return pieces;
}

void
sb_pieces_free (SbPieces *pieces)
{
  g_string_free (pieces->text, TRUE);
  g_array_unref (pieces->pieces);
  g_ptr_array_unref (pieces->objects);
  g_string_free (pieces->code, TRUE);
  g_free (pieces);
}

char *
sb_edits_apply (const GArray *edits)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < edits->len; i++)
    {
      const SbEdit *edit = &g_array_index (edits, SbEdit, i);

      if (edit->kind == SB_EDIT_KEEP || edit->kind == SB_EDIT_INSERT)
        g_string_append_len (text, edit->text, (gssize) edit->length);
    }
  return g_string_free (text, FALSE);
}
