/* SPDX-License-Identifier: MIT */

#include "document/model/tree.h"

#define MAX_LIST_LEVELS 20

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

SbDocument *
sb_document_new (const SbSource *source, SbPurpose purpose)
{
  SbDocument *document = g_new (SbDocument, 1);

  *document = (SbDocument){
    .source = source,
    .purpose = purpose,
    .body = block_new (SB_BLOCK_BODY),
    .report = sb_report_new (),
    .parts = g_ptr_array_new_with_free_func ((GDestroyNotify) sb_document_free),
    .strings = g_string_chunk_new (1024),
    .figures = g_ptr_array_new_with_free_func (g_free),
    .anchors = g_hash_table_new (g_str_hash, g_str_equal),
    .pictures = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, picture_free),
  };
  return document;
}

void
sb_document_free (SbDocument *document)
{
  g_clear_pointer (&document->body, block_free);
  sb_report_free (document->report);
  if (document->attachments != NULL)
    g_string_free (document->attachments, TRUE);
  g_ptr_array_unref (document->parts);
  g_ptr_array_unref (document->figures);
  g_hash_table_unref (document->anchors);
  g_hash_table_unref (document->pictures);
  g_string_chunk_free (document->strings);
  g_free (document->title);
  g_free (document->author);
  g_free (document->language);
  g_free (document);
}

SbBlock *
sb_document_adopt (SbDocument *document, SbBlock *parent, SbDocument *part, guint page)
{
  SbBlock *body = g_steal_pointer (&part->body);

  part->source = NULL;
  sb_report_merge (document->report, part->report, page);
  g_ptr_array_add (document->parts, part);
  g_ptr_array_add (parent->children, body);
  return body;
}

const char *
sb_document_intern (SbDocument *document, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (document->strings, text) : NULL;
}

/* What is left is percent-encoded, so no browser can find another scheme in it by dropping white
 * space. */
const char *
sb_document_clean_url (SbDocument *document, const char *url, gboolean is_image)
{
  static GRegex *safe;
  g_autofree char *bare = g_strstrip (g_strdup (url != NULL ? url : ""));
  g_autofree char *encoded = g_uri_escape_string (bare, "%:/?#[]@!$&()*+,;=", FALSE);

  sb_regex_once (&safe, "(?i)\\A((https?|ftp|mailto|tel):|[^:/?#]*+(?!:))");
  return *encoded != '\0' && ((is_image && g_str_has_prefix (encoded, "data:image/")) ||
                              g_regex_match (safe, encoded, 0, NULL))
             ? sb_document_intern (document, encoded)
             : NULL;
}

static gboolean
has_pages (const SbDocument *document)
{
  return document->body->children->len > 0 &&
         sb_block_child (document->body, 0)->kind == SB_BLOCK_PAGE;
}

guint
sb_document_count_pages (const SbDocument *document)
{
  return has_pages (document) ? document->body->children->len : 1;
}

const SbBlock *
sb_document_get_page (const SbDocument *document, guint index)
{
  return has_pages (document) ? sb_block_child (document->body, index) : document->body;
}

SbBlock *
sb_document_add_page (SbDocument *document, guint number)
{
  SbBlock *page = sb_block_add (document->body, SB_BLOCK_PAGE);

  page->number = (int) number;
  return page;
}

SbBlock *
sb_document_add_note (SbDocument *document, SbBlock *parent, SbNoteKind kind, const char *marker)
{
  SbBlock *note = sb_block_add (parent, SB_BLOCK_NOTE);

  note->number = (int) kind;
  note->marker = sb_document_intern (document, marker);
  return note;
}

static SbBlock *
find_last (const SbBlock *parent, SbBlockKind kind)
{
  SbBlock *last =
      parent->children->len > 0 ? sb_block_child (parent, parent->children->len - 1) : NULL;

  return last != NULL && last->kind == kind ? last : NULL;
}

/* A level that has no item above it moves up. */
SbBlock *
sb_document_add_item (SbDocument *document, SbBlock *parent, guint level, const char *marker)
{
  SbBlock *list = find_last (parent, SB_BLOCK_LIST);
  SbBlock *item;

  if (level > 0 && list != NULL && (item = find_last (list, SB_BLOCK_ITEM)) != NULL)
    return sb_document_add_item (document, item, MIN (level, MAX_LIST_LEVELS) - 1, marker);

  if (list == NULL)
    {
      list = sb_block_add (parent, SB_BLOCK_LIST);
      list->number = 1;
    }

  item = sb_block_add (list, SB_BLOCK_ITEM);
  item->marker = sb_document_intern (document, marker != NULL ? marker : "");
  return item;
}

void
sb_document_add_figure (SbDocument *document, SbBlock *block, const char *alt)
{
  SbFigure *figure = g_new0 (SbFigure, 1);

  figure->alt = sb_document_intern (document, alt != NULL ? alt : "");
  g_ptr_array_add (document->figures, figure);
  sb_block_append (block, SB_IMAGE_CHARACTER, strlen (SB_IMAGE_CHARACTER),
                   (SbSpan){ .figure = figure });
}

const SbBlock *
sb_document_find_target (const SbDocument *document, const char *link)
{
  g_autofree char *name = link[0] == '#' ? g_uri_unescape_string (link + 1, NULL) : NULL;
  const SbBlock *target = name != NULL ? g_hash_table_lookup (document->anchors, name) : NULL;

  return target != NULL || link[0] != '#' ? target
                                          : g_hash_table_lookup (document->anchors, link + 1);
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

static void
append_printable (GString *out, const char *text, const char *end)
{
  for (const char *p = text; p < end; p = g_utf8_next_char (p))
    if (!g_ascii_isprint (*p) && !is_printable (g_utf8_get_char (p)))
      {
        g_string_append_len (out, text, p - text);
        text = g_utf8_next_char (p);
      }

  g_string_append_len (out, text, end - text);
}

void
sb_block_append (SbBlock *block, const char *text, gsize length, SbSpan format)
{
  guint count = block->spans->len;
  SbSpan *last = count > 0 ? &g_array_index (block->spans, SbSpan, count - 1) : NULL;

  format.start = block->text->len;
  append_printable (block->text, text, text + length);
  format.end = block->text->len;

  if (last != NULL && last->style == format.style && last->link == format.link &&
      last->figure == format.figure && !(format.style & SB_STYLE_NOTE_MARK))
    last->end = format.end;
  else if (format.end > format.start)
    g_array_append_val (block->spans, format);
}

SbBlock *
sb_block_add_text (SbBlock *parent, SbBlockKind kind, const char *text)
{
  SbBlock *block = sb_block_add (parent, kind);

  sb_block_append (block, text, strlen (text), (SbSpan){ 0 });
  return block;
}

void
sb_table_even_out (SbBlock *table)
{
  guint n_columns = 0;

  for (guint i = 0; i < table->children->len; i++)
    n_columns = MAX (n_columns, sb_block_child (table, i)->children->len);
  for (guint i = 0; i < table->children->len; i++)
    while (sb_block_child (table, i)->children->len < n_columns)
      sb_block_add (sb_block_child (table, i), SB_BLOCK_CELL);
}

void
sb_grid_append (SbBlock *grid, const char *text)
{
  gsize start = grid->text->len;

  append_printable (grid->text, text, text + strlen (text));
  for (char *p = grid->text->str + start; (p = strpbrk (p, "\t\n")) != NULL; p++)
    *p = *p == '\t' ? ' ' : SB_GRID_BREAK;
}

guint
sb_grid_count_columns (const SbBlock *grid)
{
  guint most = 1, count = 1;

  for (const char *p = grid->text->str; (p = strpbrk (p, "\t\n")) != NULL; p++)
    {
      count = *p == '\t' ? count + 1 : 1;
      most = MAX (most, count);
    }

  return most;
}

/* Japanese and Chinese have none. Korean has. */
gboolean
sb_is_unspaced (gunichar character)
{
  return character >= 0x2e80 && (character < 0x1f000 || character >= 0x20000) &&
         g_unichar_iswide (character) &&
         g_unichar_get_script (character) != G_UNICODE_SCRIPT_HANGUL;
}

const char *
sb_style_get_tag (SbStyle style)
{
  static const char *const tags[] = { "strong", "em", "del", "u", "sup", "sub", "code" };

  return tags[g_bit_nth_lsf (style, -1)];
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
sb_regex_once (GRegex **cache, const char *pattern)
{
  if (g_once_init_enter (cache))
    g_once_init_leave (cache, g_regex_new (pattern, 0, 0, NULL));
  return *cache;
}

char *
sb_regex_capture (GRegex *regex, const char *text)
{
  g_autoptr (GMatchInfo) match = NULL;

  return text != NULL && g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, 1)
                                                                : NULL;
}
