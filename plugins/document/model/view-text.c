/* SPDX-License-Identifier: MIT */

/* Plain text: an empty line between blocks, a line for an item or a row, a tab between cells. */

#include "document/model/views.h"

typedef struct
{
  GString *out;
  GArray *landmarks;
  guint n_newlines; /* owed before the next text */
  guint depth;      /* of lists and notes */
  gboolean is_compact;
} Writer;

static void write_block (Writer *writer, const SbBlock *block);

static GString *
start_text (Writer *writer)
{
  if (writer->out->len > 0)
    g_string_append_len (writer->out, "\n\n", writer->n_newlines);
  writer->n_newlines = 0;
  return writer->out;
}

static void
add_landmark (Writer *writer, const SbBlock *block)
{
  if (writer->landmarks != NULL)
    g_array_append_val (writer->landmarks, ((SbLandmark){ writer->out->len, block }));
}

static void
write_children (Writer *writer, const SbBlock *block)
{
  gboolean was_compact = writer->is_compact;

  writer->is_compact |= block->is_compact;
  for (guint i = 0; i < block->children->len; i++)
    write_block (writer, sb_block_child (block, i));
  writer->is_compact = was_compact;
}

static void
write_marked (Writer *writer, const SbBlock *block)
{
  writer->depth++;
  write_children (writer, block);
  writer->depth--;
  writer->n_newlines = 1;
}

static void
write_item (Writer *writer, const SbBlock *list, guint index)
{
  const SbBlock *item = sb_block_child (list, index);
  GString *out;

  if (item->marker != NULL && *item->marker == '\0')
    {
      write_marked (writer, item);
      return;
    }

  out = start_text (writer);
  if (item->marker != NULL)
    g_string_append_printf (out, "%*s%s ", list->is_ordered ? (int) writer->depth * 2 : 0, "",
                            item->marker);
  else if (list->is_ordered)
    g_string_append_printf (out, "%*s%u. ", (int) writer->depth * 2, "", list->number + index);
  else
    g_string_append_printf (out, "%*s- ", (int) writer->depth * 2, "");
  if (item->is_task)
    g_string_append (out, item->is_done ? "[x] " : "[ ] ");

  write_marked (writer, item);
}

static void
write_note (Writer *writer, const SbBlock *note)
{
  g_autofree char *label = sb_view_note_label (note);

  if (label != NULL)
    {
      g_string_append_printf (start_text (writer), note->number == SB_NOTE_CHART ? "[%s]" : "[%s] ",
                              label);
      writer->n_newlines = note->number == SB_NOTE_CHART;
    }

  write_marked (writer, note);
}

static void
write_row (Writer *writer, const SbBlock *row)
{
  GString *out = start_text (writer);

  for (guint i = 0; i < row->children->len; i++)
    {
      gsize start;

      if (i > 0)
        g_string_append_c (out, '\t');
      start = out->len;
      sb_view_inline (sb_block_child (row, i), TRUE, out);
      g_strstrip (g_strdelimit (out->str + start, "\n\t", ' '));
      g_string_truncate (out, start + strlen (out->str + start));
    }
}

/* Returns FALSE if there is nothing to show. */
static gboolean
write_leaf (Writer *writer, const SbBlock *block)
{
  Writer before = *writer;
  gsize length = writer->out->len;
  gsize start = start_text (writer)->len;

  if (block->kind == SB_BLOCK_HEADING)
    add_landmark (writer, block);
  if (block->kind == SB_BLOCK_GRID || block->kind == SB_BLOCK_PLAIN)
    g_string_append_len (writer->out, block->text->str, (gssize) block->text->len);
  else
    sb_view_inline (block, FALSE, writer->out);
  /* A picture leaves the spaces that were beside it. */
  while (block->kind == SB_BLOCK_PARAGRAPH && writer->out->len > start &&
         writer->out->str[writer->out->len - 1] == ' ')
    g_string_truncate (writer->out, writer->out->len - 1);
  if (block->kind == SB_BLOCK_GRID)
    for (char *p = writer->out->str + start; (p = strchr (p, SB_GRID_BREAK)) != NULL;)
      *p = ' ';

  if (writer->out->len > start)
    return TRUE;

  g_string_truncate (writer->out, length);
  *writer = before;
  return FALSE;
}

/* An attachment is one place, whatever headings it has. */
static void
write_attachment (Writer *writer, const SbBlock *body)
{
  GArray *landmarks = writer->landmarks;

  add_landmark (writer, body);
  writer->landmarks = NULL;
  write_children (writer, body);
  writer->landmarks = landmarks;
}

/* Footnotes, comments and margins are under no heading, wherever they are written. */
static void
write_aside (Writer *writer, const SbBlock *note)
{
  GArray *landmarks = writer->landmarks;
  const SbBlock *before = landmarks != NULL && landmarks->len > 0
                              ? g_array_index (landmarks, SbLandmark, landmarks->len - 1).block
                              : NULL;

  add_landmark (writer, NULL);
  writer->landmarks = NULL;
  write_note (writer, note);
  writer->landmarks = landmarks;
  add_landmark (writer, before);
}

static void
write_block (Writer *writer, const SbBlock *block)
{
  if (block->is_spaced && writer->n_newlines > 0)
    writer->n_newlines = 2;

  if (block->text != NULL)
    {
      if (!write_leaf (writer, block))
        return;
    }
  else if (block->kind == SB_BLOCK_LIST)
    for (guint i = 0; i < block->children->len; i++)
      write_item (writer, block, i);
  else if (block->kind == SB_BLOCK_ROW)
    write_row (writer, block);
  else if (block->kind == SB_BLOCK_NOTE && block->number == SB_NOTE_CHART)
    write_note (writer, block);
  else if (block->kind == SB_BLOCK_NOTE)
    write_aside (writer, block);
  else if (block->starts_notes)
    add_landmark (writer, NULL);
  else if (block->kind == SB_BLOCK_BODY && block->marker != NULL)
    write_attachment (writer, block);
  else
    write_children (writer, block);

  writer->n_newlines =
      writer->depth > 0 || writer->is_compact || block->kind == SB_BLOCK_ROW ? 1 : 2;
}

char *
sb_view_text (const SbBlock *block, GArray *landmarks)
{
  Writer writer = { g_string_new (NULL), landmarks };

  write_block (&writer, block);
  return g_string_free (writer.out, FALSE);
}

const char *
sb_view_peek_text (const SbBlock *block)
{
  const SbBlock *only = block->children->len == 1 ? sb_block_child (block, 0) : NULL;

  return only != NULL && only->kind == SB_BLOCK_PLAIN ? only->text->str : NULL;
}
