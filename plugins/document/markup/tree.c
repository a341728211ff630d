/* SPDX-License-Identifier: MIT */

#include "document/markup/tree.h"

static SbBlock *
block_new (SbBlockKind kind)
{
  SbBlock *block = g_new0 (SbBlock, 1);

  block->kind = kind;
  if (kind < SB_BLOCK_BODY)
    {
      block->text = g_string_new (NULL);
      block->spans = g_array_new (FALSE, FALSE, sizeof (SbSpan));
    }
  else
    block->children = g_ptr_array_new ();

  return block;
}

static void
block_free (SbBlock *block)
{
  if (block->text != NULL)
    {
      g_string_free (block->text, TRUE);
      g_array_unref (block->spans);
    }
  else
    {
      for (guint i = 0; i < block->children->len; i++)
        block_free (sb_block_child (block, i));
      g_ptr_array_unref (block->children);
    }
  g_free (block);
}

static void
picture_free (gpointer data)
{
  if (data != NULL)
    g_bytes_unref (((SbPicture *) data)->bytes);
  g_free (data);
}

SbMarkup *
sb_markup_new (const SbSource *source)
{
  SbMarkup *markup = g_new (SbMarkup, 1);

  *markup = (SbMarkup){
    .source = source,
    .body = block_new (SB_BLOCK_BODY),
    .strings = g_string_chunk_new (1024),
    .figures = g_ptr_array_new_with_free_func (g_free),
    .anchors = g_hash_table_new (g_str_hash, g_str_equal),
    .pictures = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, picture_free),
  };
  return markup;
}

void
sb_markup_free (SbMarkup *markup)
{
  block_free (markup->body);
  g_ptr_array_unref (markup->figures);
  g_hash_table_unref (markup->anchors);
  g_hash_table_unref (markup->pictures);
  g_string_chunk_free (markup->strings);
  g_free (markup->title);
  g_free (markup->author);
  g_free (markup->language);
  g_free (markup);
}

const SbBlock *
sb_markup_find_target (const SbMarkup *markup, const char *link)
{
  g_autofree char *name = link[0] == '#' ? g_uri_unescape_string (link + 1, NULL) : NULL;
  const SbBlock *target = name != NULL ? g_hash_table_lookup (markup->anchors, name) : NULL;

  return target != NULL || link[0] != '#' ? target
                                          : g_hash_table_lookup (markup->anchors, link + 1);
}

SbBlock *
sb_block_add (SbBlock *parent, SbBlockKind kind)
{
  SbBlock *block = block_new (kind);

  g_ptr_array_add (parent->children, block);
  return block;
}

static gboolean
is_printable (gunichar c)
{
  return c == '\n' || c == '\t' || (c >= ' ' && (c < 0x7f || c > 0x9f) && (c | 1) != 0xffff);
}

void
sb_block_append (SbBlock *block, const char *text, gsize length, SbSpan format)
{
  guint count = block->spans->len;
  SbSpan *last = count > 0 ? &g_array_index (block->spans, SbSpan, count - 1) : NULL;

  format.start = block->text->len;
  for (const char *p = text; p < text + length; p = g_utf8_next_char (p))
    if (is_printable (g_utf8_get_char (p)))
      g_string_append_len (block->text, p, g_utf8_next_char (p) - p);
  format.end = block->text->len;

  if (last != NULL && last->style == format.style && last->link == format.link &&
      last->figure == format.figure)
    last->end = format.end;
  else if (format.end > format.start)
    g_array_append_val (block->spans, format);
}

/* Markdown lets only such a list follow a paragraph with no empty line between. */
static gboolean
can_follow_closely (const SbBlock *block)
{
  return block->kind == SB_BLOCK_LIST && block->number == 1 && block->children->len > 0 &&
         sb_block_child (block, 0)->children->len > 0;
}

gboolean
sb_block_is_tight (const SbBlock *list)
{
  for (guint i = 0; i < list->children->len; i++)
    for (guint j = 1; j < sb_block_child (list, i)->children->len; j++)
      if (!can_follow_closely (sb_block_child (sb_block_child (list, i), j)))
        return FALSE;

  return TRUE;
}

char *
sb_block_dup_label (const SbBlock *block)
{
  g_auto (GStrv) parts = g_strsplit (block->text->str, SB_IMAGE_CHARACTER, -1);

  return g_strstrip (g_strdelimit (g_strjoinv ("", parts), "\n", ' '));
}

GRegex *
sb_markup_regex (GRegex **cache, const char *pattern)
{
  if (*cache == NULL)
    *cache = g_regex_new (pattern, 0, 0, NULL);
  return *cache;
}

char *
sb_markup_capture (GRegex *regex, const char *text)
{
  g_autoptr (GMatchInfo) match = NULL;

  return text != NULL && g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, 1)
                                                                : NULL;
}
