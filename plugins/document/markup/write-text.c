/* SPDX-License-Identifier: MIT */

/* Plain text: an empty line between blocks, a line for an item or a row, a tab between cells. */

#include "document/markup/write.h"

typedef struct
{
  GString *out;
  guint n_newlines; /* owed before the next text */
  guint depth;      /* of lists */
} Writer;

static void write_block (Writer *writer, const SbBlock *block);

static void
add (Writer *writer, const char *text)
{
  if (writer->out->len > 0)
    g_string_append_len (writer->out, "\n\n", writer->n_newlines);
  writer->n_newlines = 0;
  g_string_append (writer->out, text);
}

static void
write_list (Writer *writer, const SbBlock *list)
{
  for (guint i = 0; i < list->children->len; i++)
    {
      const SbBlock *item = sb_block_child (list, i);

      add (writer, "");
      g_string_append_printf (writer->out, "%*s", (int) writer->depth * 2, "");
      if (list->is_ordered)
        g_string_append_printf (writer->out, "%u. ", list->number + i);
      else
        add (writer, "- ");
      if (item->is_task)
        add (writer, item->is_done ? "[x] " : "[ ] ");

      writer->depth++;
      write_block (writer, item);
      writer->depth--;
      writer->n_newlines = 1;
    }
}

static void
write_row (Writer *writer, const SbBlock *row)
{
  for (guint i = 0; i < row->children->len; i++)
    {
      g_autofree char *label = sb_block_dup_label (sb_block_child (row, i));

      add (writer, i > 0 ? "\t" : "");
      add (writer, label);
    }
}

static void
write_block (Writer *writer, const SbBlock *block)
{
  if (block->text != NULL && block->text->len == 0)
    return;

  if (block->text != NULL)
    add (writer, block->text->str);
  else if (block->kind == SB_BLOCK_LIST)
    write_list (writer, block);
  else if (block->kind == SB_BLOCK_ROW)
    write_row (writer, block);
  else
    for (guint i = 0; i < block->children->len; i++)
      write_block (writer, sb_block_child (block, i));

  writer->n_newlines = writer->depth > 0 || block->kind == SB_BLOCK_ROW ? 1 : 2;
}

char *
sb_markup_write_text (const SbMarkup *markup)
{
  Writer writer = { g_string_new (NULL) };

  write_block (&writer, markup->body);
  return g_string_free (writer.out, FALSE);
}
