/* SPDX-License-Identifier: MIT */

/* Writes the sheets that have changed, piece by piece. */

#include "base/bounds.h"
#include "document/workbook/editor.h"

#define PIECE_BYTES (64 * SB_KIB)

typedef struct
{
  SbTab *tab;
  SbDraft *draft;
  char *tail; /* if the frame has changed */
  gboolean has_ended;
} Writer;

static void
writer_free (gpointer data)
{
  Writer *self = data;

  g_clear_pointer (&self->draft, sb_draft_free);
  g_free (self->tail);
  g_free (self);
}

static void
write_head (Writer *self, GString *piece)
{
  g_autoptr (GBytes) bytes =
      self->tab->is_frame_changed ? sb_dom_to_bytes (self->tab->frame) : NULL;
  const char *xml = bytes != NULL ? g_bytes_get_data (bytes, NULL) : NULL;
  const char *mark = xml != NULL ? strstr (xml, SB_ROWS_MARK) : NULL;

  if (mark == NULL)
    g_string_append (piece, sb_rows_get_head (sb_draft_get_rows (self->draft)));
  else
    {
      g_string_append_len (piece, xml, mark - xml);
      self->tail = g_strdup (mark + strlen (SB_ROWS_MARK));
    }
}

static void
write_row (const Writer *self, SbRawRow *row, GString *piece)
{
  for (guint i = 0; i < row->cells->len; i++)
    {
      SbRawCell *cell = &g_array_index (row->cells, SbRawCell, i);

      if (cell->has_value && sb_tab_is_marked (self->tab, (SbArea){ row->number, cell->column,
                                                                    row->number, cell->column }))
        sb_raw_cell_drop_value (cell, row);
    }

  sb_raw_row_write (row, sb_rows_get_prefix (sb_draft_get_rows (self->draft)), piece);
}

static void
write_tail (Writer *self, GString *piece)
{
  g_string_append (piece, self->tail ?: sb_rows_get_tail (sb_draft_get_rows (self->draft)));
  g_clear_pointer (&self->draft, sb_draft_free);
  self->has_ended = TRUE;
}

static gboolean
produce (GString *piece, gpointer user_data, GError **error)
{
  Writer *self = user_data;
  SbRawRow *row;

  if (self->draft == NULL && !self->has_ended)
    {
      if ((self->draft = sb_draft_open (self->tab, error)) == NULL)
        return FALSE;
      write_head (self, piece);
    }

  while (!self->has_ended && piece->len < PIECE_BYTES)
    if (!sb_draft_next (self->draft, &row, error))
      return FALSE;
    else if (row != NULL)
      write_row (self, row, piece);
    else
      write_tail (self, piece);

  return TRUE;
}

gboolean
sb_editor_save (SbEditor *editor, GError **error)
{
  g_autoptr (GPtrArray) writers = g_ptr_array_new_with_free_func (writer_free);

  for (guint i = 0; i < editor->tabs->len; i++)
    {
      SbTab *tab = editor->tabs->pdata[i];

      if (tab->is_frame_changed || tab->are_rows_changed)
        {
          g_ptr_array_add (writers, g_memdup2 (&(Writer){ tab }, sizeof (Writer)));
          sb_rewrite_stream (editor->rewrite, tab->part, produce, writers->pdata[writers->len - 1]);
        }
    }

  return sb_rewrite_save (editor->rewrite, error);
}
