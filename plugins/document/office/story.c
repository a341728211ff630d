/* SPDX-License-Identifier: MIT */

#include "document/office/story.h"

#include "document/model/views.h"
#include "document/office/list.h"

/* A note can refer to a note, so the depth of one part's XML is no bound. */
#define MAX_ELEMENT_DEPTH 512
#define MAX_STORY_DEPTH 32
#define TOO_DEEP "deeply nested content"

/* A block takes the memory of about so many spans. */
#define SPANS_PER_BLOCK 8

#define MAX_SHARED_BYTES 16384

/* In UTF-8, the private codes of symbol fonts start with it. */
#define PRIVATE_LEAD_BYTE 0xef
#define NO_BREAK_SPACE 0xa0

#define LOOKS_ONLY (SB_STYLE_BOLD | SB_STYLE_ITALIC)

void
sb_story_read (SbStory *story, const SbNode *node)
{
  SbFlow *flow = story->flow;
  const SbElement *element =
      node->text == NULL ? g_hash_table_lookup (flow->elements, node->name) : NULL;

  if (flow->error != NULL)
    return;

  if (++flow->depth > MAX_ELEMENT_DEPTH)
    sb_flow_omit (flow, TOO_DEEP);
  else if (element == NULL)
    flow->read_other (story, node);
  else if (element->read != NULL)
    element->read (story, node);
  else if (element->omitted != NULL)
    sb_flow_omit (flow, element->omitted);
  flow->depth--;
}

void
sb_story_read_children (SbStory *story, const SbNode *node)
{
  for (node = node != NULL ? node->first : NULL; node != NULL; node = node->next)
    sb_story_read (story, node);
}

static gboolean
visit (const SbNode *node, gpointer user_data, GError **error)
{
  SbStory *story = user_data;

  sb_story_read (story, node);
  if (story->flow->error == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&story->flow->error));
  return FALSE;
}

void
sb_story_read_part (SbStory *story, const char *part, const char *const *containers)
{
  SbFlow *flow = story->flow;

  if (flow->error == NULL)
    sb_nodes_stream (flow->document->source, flow->package, part, containers, visit, story,
                     &flow->error);
  sb_story_end (story);
}

/* Counts the cells first, since one long row can add millions. */
static void
even_out (SbFlow *flow, SbBlock *table)
{
  gsize n_columns = 0, n_cells = 0;

  for (guint i = 0; i < table->children->len; i++)
    {
      n_columns = MAX (n_columns, sb_block_child (table, i)->children->len);
      n_cells += sb_block_child (table, i)->children->len;
    }

  if (sb_flow_charge (flow, 0, n_columns * table->children->len - n_cells))
    sb_table_even_out (table);
}

void
sb_story_end_table (SbStory *story)
{
  SbBlock *table = g_steal_pointer (&story->table);

  if (table == NULL)
    return;

  if (table->kind == SB_BLOCK_TABLE)
    even_out (story->flow, table);
  else if (table->text->str[strspn (table->text->str, "\t\n")] == '\0')
    g_string_truncate (table->text, 0);
}

void
sb_story_end (SbStory *story)
{
  sb_story_end_paragraph (story);
  sb_story_end_table (story);
}

static void
read_inner (const SbStory *story, SbStory *inner, const SbNode *node, SbElementReader *read)
{
  inner->flow = story->flow;
  inner->part = story->part;
  inner->depth = story->depth + 1;
  if (inner->depth > MAX_STORY_DEPTH)
    sb_flow_omit (story->flow, TOO_DEEP);
  else
    read (inner, node);
  sb_story_end (inner);
}

void
sb_story_read_into (const SbStory *story, SbBlock *parent, const SbNode *node,
                    SbElementReader *read)
{
  /* Word puts a space after a note's mark. */
  SbStory inner = { .parent = parent, .skips_indent = parent->number == SB_NOTE_FOOTNOTE };

  read_inner (story, &inner, node, read);
}

void
sb_story_read_box (SbStory *story, const SbNode *node, SbElementReader *read)
{
  SbStory inner = { .parent = sb_story_get_place (story) };

  if (story->cell != NULL && story->later == NULL)
    story->later = sb_flow_borrow_cell (story->flow);
  inner.cell = story->later;
  read_inner (story, &inner, node, read);
}

static void
append (SbStory *story, SbBlock *block, const char *text, gsize length, SbSpan format)
{
  guint n_spans = block->spans->len;

  sb_block_append (block, text, length, format);
  sb_flow_charge (story->flow, length,
                  block->spans->len > n_spans && n_spans % SPANS_PER_BLOCK == 1);
}

static void
add_label (SbStory *story, guint indent)
{
  g_autofree char *text = g_strdup_printf ("%*s%s ", (int) indent, "", story->role.label);

  append (story, story->block, text, strlen (text), (SbSpan){ 0 });
  story->label_end = story->block->text->len;
}

/* Slides give their items numbers and no labels. */
static SbBlock *
add_item (SbStory *story)
{
  const SbRole *role = &story->role;
  g_autofree char *number = role->number > 0 ? g_strdup_printf ("%u.", role->number) : NULL;

  sb_flow_charge (story->flow, 0, 2);
  return sb_document_add_item (story->flow->document, story->parent, role->level,
                               number != NULL ? number : role->label);
}

static void
trim (SbBlock *block, const char *characters)
{
  gsize length = block->text->len;
  guint n_spans = block->spans->len;

  while (length > 0 && strchr (characters, block->text->str[length - 1]) != NULL)
    length--;
  if (length == block->text->len)
    return;

  while (n_spans > 0 && sb_block_span (block, n_spans - 1)->start >= length)
    n_spans--;
  g_string_truncate (block->text, length);
  g_array_set_size (block->spans, n_spans);
  if (n_spans > 0)
    g_array_index (block->spans, SbSpan, n_spans - 1).end = length;
}

/* Plain text has a line for each paragraph, so those that follow each other can share a block. */
static SbBlock *
find_shared (const SbStory *story)
{
  const GPtrArray *blocks = story->parent->children;
  SbBlock *last = story->previous;

  return story->flow->is_plain && story->role.heading == 0 && last != NULL && blocks->len > 0 &&
                 last->kind == SB_BLOCK_PARAGRAPH && last == blocks->pdata[blocks->len - 1] &&
                 last->text->len < MAX_SHARED_BYTES
             ? last
             : NULL;
}

static SbBlock *
add_paragraph (SbStory *story)
{
  const SbRole *role = &story->role;
  SbBlock *block;

  if (role->label != NULL && role->heading == 0 && !story->flow->is_plain)
    story->item = add_item (story);
  block = sb_block_add (story->item != NULL ? story->item : story->parent,
                        role->heading > 0 ? SB_BLOCK_HEADING : SB_BLOCK_PARAGRAPH);
  block->number = (int) role->heading;
  sb_flow_charge (story->flow, 0, 1);
  return block;
}

static SbBlock *
open_paragraph (SbStory *story)
{
  const SbRole *role = &story->role;

  if (story->block != NULL)
    return story->block;

  sb_story_end_table (story);
  story->block = story->cell != NULL ? story->cell : find_shared (story);
  if (story->block == NULL)
    story->block = add_paragraph (story);
  else if (story->block->text->len > 0)
    append (story, story->block, "\n", 1, (SbSpan){ 0 });

  story->previous = story->block;
  story->label_end = story->block->text->len;
  if (story->item == NULL && role->label != NULL && *role->label != '\0')
    add_label (story, story->flow->is_plain && story->cell == NULL ? role->level * 2 : 0);
  return story->block;
}

SbBlock *
sb_story_get_place (SbStory *story)
{
  if (story->is_in_paragraph && story->cell == NULL)
    open_paragraph (story);
  return story->item != NULL ? story->item : story->parent;
}

SbBlock *
sb_story_add_comment (SbStory *story, const char *author)
{
  sb_flow_charge (story->flow, author != NULL ? strlen (author) : 0, 1);
  return sb_document_add_note (story->flow->document, sb_story_get_place (story), SB_NOTE_COMMENT,
                               author);
}

void
sb_story_start_paragraph (SbStory *story, SbRole role)
{
  gboolean has_label = role.label != NULL && *role.label != '\0';

  story->is_in_paragraph = TRUE;
  story->role = role;

  /* A heading in a comment or a header starts no section of the document. */
  if (story->parent->kind == SB_BLOCK_NOTE)
    story->role.heading = 0;

  if (has_label && g_str_equal (role.label, SB_LIST_BULLET))
    story->role.label = SB_LIST_BULLET;
  else if (has_label)
    {
      /* A number or a tick box says something even with no text after it. */
      if (story->block != NULL)
        add_label (story, 1);
      open_paragraph (story);
      story->role.label = NULL;
    }
  else if (role.label != NULL)
    story->role.label = "";
}

void
sb_story_end_paragraph (SbStory *story)
{
  SbBlock *block = g_steal_pointer (&story->block);
  SbBlock *later = g_steal_pointer (&story->later);

  if (block != NULL)
    {
      trim (block, " \n");
      if (block->text->len == 0 && block->kind == SB_BLOCK_HEADING)
        block->kind = SB_BLOCK_PARAGRAPH;
      story->skips_indent = FALSE;
    }

  story->is_in_paragraph = FALSE;
  story->role = (SbRole){ 0 };
  story->item = NULL;

  if (later != NULL)
    {
      sb_story_add_words (story, later, '\n');
      sb_flow_return_cell (story->flow, later);
    }
}

void
sb_story_add_words (SbStory *story, const SbBlock *cell, char separator)
{
  if (cell->text->len > 0 && story->cell->text->len > 0)
    sb_block_append (story->cell, &separator, 1, (SbSpan){ 0 });

  for (guint i = 0; i < cell->spans->len; i++)
    {
      const SbSpan *span = sb_block_span (cell, i);

      sb_block_append (story->cell, cell->text->str + span->start, span->end - span->start, *span);
    }
}

static gboolean
is_at_start (const SbStory *story)
{
  return story->block == NULL || story->block->text->len == story->label_end;
}

/* Scripts with wide letters have no spaces between words, and no letters for variables. */
static gboolean
can_fuse (gunichar code)
{
  return g_unichar_isdigit (code) || (g_unichar_isalnum (code) && !g_unichar_iswide (code));
}

/* 1 and then 1/2 would read as 11/2. */
static gboolean
would_fuse (const SbStory *story, const char *text)
{
  const GString *before;

  if (is_at_start (story) || story->block->text->len == 0)
    return FALSE;

  before = story->block->text;
  return can_fuse (g_utf8_get_char (g_utf8_prev_char (before->str + before->len))) &&
         can_fuse (g_utf8_get_char (text));
}

static void
add_mapped (SbStory *story, const char *text, gsize length)
{
  SbFlow *flow = story->flow;
  SbSpan format = { .style = story->look.style & ~(flow->is_plain ? LOOKS_ONLY : 0),
                    .link = flow->is_plain ? NULL : story->link };

  if ((story->skips_indent || !flow->is_plain) && is_at_start (story))
    for (; length > 0 && g_ascii_isspace (*text); length--)
      text++;

  if (length == 0 || format.style & SB_LOOK_HIDDEN)
    return;

  if (story->is_at_equation && would_fuse (story, text))
    append (story, story->block, " ", 1, (SbSpan){ 0 });
  story->is_at_equation = FALSE;
  append (story, open_paragraph (story), text, length, format);
}

void
sb_story_add_text (SbStory *story, const char *text, gsize length)
{
  g_autoptr (GString) mapped = NULL;

  if (story->look.font == NULL && memchr (text, PRIVATE_LEAD_BYTE, length) == NULL)
    {
      add_mapped (story, text, length);
      return;
    }

  mapped = g_string_new (NULL);
  for (const char *p = text; p < text + length; p = g_utf8_next_char (p))
    {
      gunichar code = g_utf8_get_char (p);
      gunichar shown =
          code == NO_BREAK_SPACE ? code : sb_symbol_to_unicode (story->look.font, code);

      if (sb_symbol_is_private (shown) || (shown == SB_SYMBOL_UNKNOWN && shown != code))
        sb_flow_omit (story->flow, "unknown symbol");
      g_string_append_unichar (mapped, shown);
    }
  add_mapped (story, mapped->str, mapped->len);
}

void
sb_story_add (SbStory *story, const char *text)
{
  add_mapped (story, text, strlen (text));
}

void
sb_story_add_equation (SbStory *story, const char *text)
{
  if (*text == '\0')
    return;

  story->is_at_equation = TRUE;
  sb_story_add (story, text);
  story->is_at_equation = TRUE;
}

void
sb_story_add_gap (SbStory *story)
{
  if (!is_at_start (story) &&
      !g_ascii_isspace (story->block->text->str[story->block->text->len - 1]))
    sb_story_add (story, " ");
}

void
sb_story_add_tick_box (SbStory *story, gboolean is_ticked)
{
  sb_story_add (story, is_ticked ? "☒" : "☐");
}

void
sb_story_add_figure (SbStory *story, const char *alt)
{
  if (!story->flow->is_plain && sb_flow_charge (story->flow, alt != NULL ? strlen (alt) : 0, 1))
    sb_document_add_figure (story->flow->document, open_paragraph (story), alt);
}

void
sb_story_add_note_mark (SbStory *story, const SbBlock *note)
{
  SbBlock *block = open_paragraph (story);

  append (story, block, note->marker, strlen (note->marker),
          (SbSpan){ .style = SB_STYLE_NOTE_MARK });
}

void
sb_story_add_document (SbStory *story, SbDocument *part)
{
  SbDocument *document = story->flow->document;
  g_autofree char *text = NULL;

  if (story->cell == NULL)
    {
      sb_document_adopt (document, sb_story_get_place (story), part, story->flow->page);
      sb_flow_charge_last (story->flow, sb_story_get_place (story));
      return;
    }

  part->body->is_compact = TRUE;
  text = sb_view_text (part->body, NULL);
  sb_story_add (story, text);
  sb_story_end_paragraph (story);
  sb_report_merge (document->report, part->report, story->flow->page);
  sb_document_free (part);
}

void
sb_story_read_tab (SbStory *story, const SbNode *node)
{
  sb_story_add (story, "\t");
}

void
sb_story_read_break (SbStory *story, const SbNode *node)
{
  if (!is_at_start (story))
    sb_story_add (story, "\n");
}
