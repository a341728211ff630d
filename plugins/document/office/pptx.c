/* SPDX-License-Identifier: MIT */

/* A PPTX's slides, with their notes and comments. */

#include "document/office/list.h"
#include "document/office/ooxml.h"
#include "document/office/pptx-shapes.h"
#include "document/office/readers.h"
#include "document/selection.h"

typedef struct
{
  SbLayouts *layouts;
  SbPart *authors, *old_authors;

  /* Of the shape that is being read. */
  const SbNode *shape;
  gboolean is_title;
  guint counts[SB_LIST_LAST_LEVEL + 1];
  const SbNode *bullets[SB_LIST_LAST_LEVEL + 1]; /* that each level inherits */
  guint known_levels;                            /* a bit for each of those that was looked up */
} Reader;

static void
reader_clear (Reader *reader)
{
  g_clear_pointer (&reader->layouts, sb_layouts_free);
  g_clear_pointer (&reader->authors, sb_part_free);
  g_clear_pointer (&reader->old_authors, sb_part_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

/* An item's number, or 0. Anything else on its level or above starts the count anew. */
static guint
count_item (Reader *reader, const SbNode *bullet, guint level)
{
  for (guint i = level + sb_node_is (bullet, "buAutoNum"); i <= SB_LIST_LAST_LEVEL; i++)
    reader->counts[i] = 0;

  return sb_node_is (bullet, "buAutoNum")
             ? sb_node_get_number (bullet, "startAt", 1, SB_LIST_MAX_START) +
                   reader->counts[level]++
             : 0;
}

static const SbNode *
inherit_bullet (Reader *reader, SbPart *slide, guint level)
{
  if (reader->shape == NULL)
    return NULL;

  if (!(reader->known_levels & 1u << level))
    reader->bullets[level] = sb_layouts_find_bullet (reader->layouts, slide, reader->shape, level);
  reader->known_levels |= 1u << level;
  return reader->bullets[level];
}

static char *
dup_tick (const SbNode *bullet)
{
  const SbNode *font = bullet != NULL ? sb_node_child (bullet->parent, "buFont") : NULL;

  return sb_list_dup_tick (sb_node_get (bullet, "char"),
                           sb_symbol_font_find (sb_node_get (font, "typeface")));
}

/* On a slide nearly all text is a list's, so plain text marks only the items that were given a tick
 * or a box of their own. */
static void
read_paragraph (SbStory *story, const SbNode *node)
{
  Reader *reader = story->flow->state;
  const SbNode *properties = sb_node_child (node, "pPr");
  const SbNode *bullet = sb_shape_find_bullet (properties);
  g_autofree char *tick = NULL;
  SbRole role = { reader->is_title,
                  .level = sb_node_get_number (properties, "lvl", 0, SB_LIST_LAST_LEVEL) };

  if (!sb_node_has_text (node))
    bullet = NULL;
  else if ((tick = dup_tick (bullet)) == NULL && !story->flow->is_plain)
    {
      if (bullet == NULL)
        bullet = inherit_bullet (reader, story->part, role.level);
      role.number = count_item (reader, bullet, role.level);
    }
  if (bullet != NULL && !sb_node_is (bullet, "buNone"))
    role.label = tick != NULL ? tick : "";

  sb_story_start_paragraph (story, role);
  sb_story_read_children (story, node);
  sb_story_end_paragraph (story);
}

static void
read_row (SbStory *story, const SbNode *node)
{
  sb_story_start_row (story);
  sb_story_read_children (story, node);
}

static void
read_cell (SbStory *story, const SbNode *node)
{
  if (sb_node_is_set (node, "hMerge") || sb_node_is_set (node, "vMerge"))
    sb_story_read_covered_cell (story, node);
  else
    sb_story_read_cell (story, node);
}

static void
read_shapes (SbStory *story, const SbNode *tree)
{
  Reader *reader = story->flow->state;
  g_autoptr (GArray) shapes = sb_layouts_list_shapes (reader->layouts, story->part, tree);

  for (guint i = 0; i < shapes->len; i++)
    {
      reader->shape = g_array_index (shapes, SbShape, i).node;
      reader->is_title = sb_shape_is_title (reader->shape);
      reader->known_levels = 0;
      count_item (reader, NULL, 0);
      sb_story_read (story, reader->shape);
      sb_story_end (story);
    }

  reader->shape = NULL;
  reader->is_title = FALSE;
}

static void
read_old_comment (SbStory *story, const SbNode *node)
{
  for (const SbNode *piece = node->first; piece != NULL; piece = piece->next)
    if (piece->text != NULL)
      sb_story_add (story, piece->text);
}

/* Since 2021 a comment has formatted text and replies, and its author is in another list. */
static void
read_comment (SbStory *story, const SbNode *node)
{
  Reader *reader = story->flow->state;
  const SbNode *plain = sb_node_child (node, "text");
  const SbNode *author = sb_part_find_entry (plain != NULL ? reader->old_authors : reader->authors,
                                             sb_node_get (node, "authorId"));
  SbBlock *note = sb_story_add_comment (story, sb_node_get (author, "name"));

  if (plain != NULL)
    sb_story_read_into (story, note, plain, read_old_comment);
  else
    sb_story_read_into (story, note, sb_node_child (node, "txBody"), sb_story_read_children);
  sb_story_read_children (story, sb_node_child (node, "replyLst"));
}

static const SbElement elements[] = {
  { "p", read_paragraph },
  { "r", sb_ooxml_read_run },
  { "fld", sb_ooxml_read_run },
  { "tr", read_row },
  { "tc", read_cell },
  { "spTree", read_shapes },
  { "cm", read_comment },
  { "reply", read_comment },

  { "timing" },
  { "transition" },
  { NULL },
};

/* A slide's shapes are in its tree. Other programs put some beside it. */
static void
read_root (SbStory *story, const SbNode *root)
{
  if (sb_node_child (root, "cSld") != NULL)
    sb_story_read_children (story, root);
  else
    read_shapes (story, root);
}

static void
read_notes (SbFlow *flow, SbPart *slide, SbBlock *page)
{
  g_autoptr (SbPart) notes = sb_part_open_related (slide, "notesSlide");

  if (notes == NULL)
    return;

  sb_story_read_into (&(SbStory){ flow, .part = notes },
                      sb_document_add_note (flow->document, page, SB_NOTE_SPEAKER, NULL),
                      sb_part_get_root (notes), read_root);
  sb_flow_drop_if_empty (flow, page);
}

static void
read_comments (SbFlow *flow, SbPart *slide, SbBlock *page)
{
  const char *name;

  for (guint i = 0; (name = sb_part_next (slide, "comments", &i)) != NULL;)
    if (sb_flow_claim (flow, name))
      {
        g_autoptr (SbPart) part = sb_part_new (flow, name);

        sb_story_read_into (&(SbStory){ flow, .part = part }, page, sb_part_get_root (part),
                            sb_story_read_children);
      }
}

static void
read_slide (SbFlow *flow, const SbRelation *relation, guint number)
{
  g_autoptr (SbPart) slide = relation != NULL ? sb_part_new (flow, relation->part) : NULL;
  SbStory story = { flow, sb_flow_add_page (flow, number), slide };

  if (slide == NULL && flow->error == NULL)
    sb_source_fail (flow->document->source, &flow->error,
                    "damaged: one of its slides is missing. Get it again.");

  read_root (&story, sb_part_get_root (slide));
  sb_story_end (&story);
  sb_diagram_read_rest (&story);
  read_notes (flow, slide, story.parent);
  read_comments (flow, slide, story.parent);
}

gboolean
sb_pptx_read (SbDocument *document, SbPackage *package, GError **error)
{
  g_autofree char *name = sb_ooxml_find_main_part (document->source, package, error);
  g_auto (Reader) reader = { NULL };
  g_autoptr (SbFlow) flow = sb_ooxml_flow_new (document, package, elements, &reader);
  g_autoptr (SbPart) part = sb_part_new (flow, name);
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  g_autoptr (GArray) numbers = NULL;

  if (name == NULL)
    return FALSE;

  reader.layouts = sb_layouts_new (flow);
  reader.authors = sb_part_open_related (part, "authors");
  reader.old_authors = sb_part_open_related (part, "commentAuthors");
  for (const SbNode *slide =
           sb_node_child (sb_node_child (sb_part_get_root (part), "sldIdLst"), "sldId");
       slide != NULL; slide = sb_node_twin (slide))
    g_ptr_array_add (ids, (gpointer) sb_node_get (slide, "id"));

  if (flow->error == NULL)
    numbers = sb_select_pages (document->source, ids->len, &flow->error);
  for (guint i = 0; numbers != NULL && i < numbers->len && flow->error == NULL; i++)
    {
      guint number = g_array_index (numbers, guint, i);

      read_slide (flow, sb_part_find (part, ids->pdata[number - 1]), number);
    }

  return sb_flow_finish (flow, error);
}
