/* SPDX-License-Identifier: MIT */

#include "document/layout/hyphens.h"

typedef void Visitor (SbBlock *block, GHashTable *words);

static void
visit (SbBlock *block, Visitor *visitor, GHashTable *words)
{
  if (block->text != NULL)
    visitor (block, words);
  else
    for (guint i = 0; i < block->children->len; i++)
      visit (sb_block_child (block, i), visitor, words);
}

static const char *
skip_letters (const char *p)
{
  while (g_unichar_isalpha (g_utf8_get_char (p)))
    p = g_utf8_next_char (p);
  return p;
}

static void
collect_words (SbBlock *block, GHashTable *words)
{
  for (const char *p = block->text->str, *end; *p != '\0'; p = end)
    if ((end = skip_letters (p)) > p)
      g_hash_table_add (words, g_utf8_strdown (p, end - p));
    else
      end = g_utf8_next_char (p);
}

static gboolean
is_known (const char *text, const SbSpan *wrap, GHashTable *words)
{
  const char *hyphen = text + wrap->start - 1, *start = hyphen, *rest = text + wrap->end;
  g_autoptr (GString) whole = NULL;
  g_autofree char *lower = NULL;

  while (start > text && g_unichar_isalpha (g_utf8_get_char (g_utf8_prev_char (start))))
    start = g_utf8_prev_char (start);
  if (start == hyphen || !g_unichar_islower (g_utf8_get_char (rest)))
    return FALSE;

  whole = g_string_new_len (start, hyphen - start);
  lower = g_utf8_strdown (g_string_append_len (whole, rest, skip_letters (rest) - rest)->str, -1);
  return g_hash_table_contains (words, lower);
}

static void
mark_hyphens (SbBlock *block, GHashTable *words)
{
  for (guint i = 1; i < block->spans->len; i++)
    {
      SbSpan *wrap = &g_array_index (block->spans, SbSpan, i), *before = wrap - 1;

      if (wrap->style & SB_STYLE_WRAP && before->end - before->start > 1 &&
          block->text->str[wrap->start - 1] == '-' && is_known (block->text->str, wrap, words))
        before->end = --wrap->start;
    }
}

void
sb_hyphens_resolve (SbDocument *document)
{
  g_autoptr (GHashTable) words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  visit (document->body, collect_words, words);
  visit (document->body, mark_hyphens, words);
}
