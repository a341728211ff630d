/* SPDX-License-Identifier: MIT */

#include "document/model/builder.h"

#define SPACES " \t\n\r\f"

SbBlock *
sb_builder_add_block (SbBuilder *builder, SbBlockKind kind)
{
  SbBlock *parent = builder->container;
  SbBlock *block;

  /* Pages often put a nested list beside the item that it belongs to. */
  if (parent->kind == SB_BLOCK_LIST && kind != SB_BLOCK_ITEM)
    parent = parent->children->len > 0 ? sb_block_child (parent, parent->children->len - 1)
                                       : sb_block_add (parent, SB_BLOCK_ITEM);

  sb_builder_end_block (builder);
  block = sb_block_add (parent, kind);
  block->align = builder->align;
  return block;
}

void
sb_builder_end_block (SbBuilder *builder)
{
  const SbBlock *leaf = builder->leaf;

  if (!builder->is_pinned || leaf == NULL)
    builder->leaf = NULL;
  else if (leaf->kind != SB_BLOCK_CODE)
    builder->n_breaks = MAX (builder->n_breaks, 1);
  else if (leaf->text->len > 0 && leaf->text->str[leaf->text->len - 1] != '\n')
    sb_builder_add_text (builder, "\n");
}

void
sb_builder_pin (SbBuilder *builder, SbBlock *leaf)
{
  builder->leaf = leaf;
  builder->is_pinned = leaf != NULL;
}

static void
add_anchor (SbDocument *document, SbBlock *block, const char *name)
{
  if (g_hash_table_contains (document->anchors, name))
    return;

  g_hash_table_insert (document->anchors, (gpointer) name, block);
  if (block->id == NULL)
    {
      block->id = name;
      block->anchor = g_hash_table_size (document->anchors);
    }
}

/* A gap has only what both sides share, so that no emphasis starts or ends with one. */
static void
add_gap (SbBuilder *builder, const char *next)
{
  SbBlock *leaf = builder->leaf;
  const SbSpan *last = sb_block_span (leaf, leaf->spans->len - 1);
  const char *previous = g_utf8_prev_char (leaf->text->str + leaf->text->len);
  SbSpan shared = { .style = last->style & builder->format.style,
                    .link = last->link == builder->format.link ? last->link : NULL };

  if (builder->n_breaks > 0)
    for (guint i = 0; i < builder->n_breaks; i++)
      sb_block_append (leaf, "\n", 1, (SbSpan){ .link = shared.link });
  else if (builder->has_space &&
           !(builder->has_wrap && (sb_is_unspaced (g_utf8_get_char (previous)) ||
                                   sb_is_unspaced (g_utf8_get_char (next)))))
    sb_block_append (leaf, " ", 1, shared);
}

static void
add_word (SbBuilder *builder, const char *text, gsize length)
{
  if (builder->leaf == NULL)
    builder->leaf = sb_builder_add_block (builder, SB_BLOCK_PARAGRAPH);
  builder->has_space |= builder->is_after_equation && g_ascii_isdigit (*text);
  if (builder->leaf->text->len > 0)
    add_gap (builder, text);
  for (guint i = 0; i < builder->names->len; i++)
    add_anchor (builder->document, builder->leaf, builder->names->pdata[i]);

  sb_block_append (builder->leaf, text, length, builder->format);
  g_ptr_array_set_size (builder->names, 0);
  builder->has_space = builder->has_wrap = builder->is_after_equation = FALSE;
  builder->n_breaks = 0;
}

void
sb_builder_add_text (SbBuilder *builder, const char *text)
{
  if (builder->leaf != NULL && builder->leaf->kind == SB_BLOCK_CODE)
    {
      sb_block_append (builder->leaf, text, strlen (text), (SbSpan){ 0 });
      return;
    }

  while (*text != '\0')
    {
      gsize length = strcspn (text, SPACES);

      if (length > 0)
        add_word (builder, text, length);
      else
        {
          builder->has_space = TRUE;
          builder->has_wrap |= *text == '\n';
        }
      text += MAX (length, 1);
    }
}

void
sb_builder_add_equation (SbBuilder *builder, const char *text)
{
  const GString *before = builder->leaf != NULL ? builder->leaf->text : NULL;

  builder->has_space |=
      before != NULL && before->len > 0 && g_ascii_isdigit (before->str[before->len - 1]);
  sb_builder_add_text (builder, text);
  builder->is_after_equation = TRUE;
}

void
sb_builder_add_line_break (SbBuilder *builder)
{
  if (builder->leaf != NULL && builder->leaf->kind == SB_BLOCK_CODE)
    sb_builder_add_text (builder, "\n");
  else
    builder->n_breaks++;
}

void
sb_builder_add_figure (SbBuilder *builder, const SbFigure *figure)
{
  SbFigure *copy = g_memdup2 (figure, sizeof *figure);

  g_ptr_array_add (builder->document->figures, copy);
  builder->format.figure = copy;
  add_word (builder, SB_IMAGE_CHARACTER, strlen (SB_IMAGE_CHARACTER));
  builder->format.figure = NULL;
}

void
sb_builder_name_heading (SbBuilder *builder, SbBlock *heading, GHashTable *repeats)
{
  GStringChunk *strings = builder->document->strings;
  g_autofree char *label = sb_block_dup_label (heading);
  g_autoptr (GString) slug = g_string_new (NULL);
  char *key;
  guint count;

  for (const char *p = label; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      if (g_unichar_isalnum (c) || g_unichar_ismark (c) || c == '-' || c == '_' || c == ' ')
        g_string_append_unichar (slug, c == ' ' ? '-' : g_unichar_tolower (c));
    }

  key = g_string_chunk_insert_const (strings, slug->str);
  count = GPOINTER_TO_UINT (g_hash_table_lookup (repeats, key));
  g_hash_table_insert (repeats, key, GUINT_TO_POINTER (count + 1));
  if (count > 0 || slug->len == 0)
    g_string_append_printf (slug, "-%u", count);
  add_anchor (builder->document, heading, g_string_chunk_insert_const (strings, slug->str));
}
