/* SPDX-License-Identifier: MIT */

/* SmartArt, as a nested list. Its part has the points in the order in which they were made, and
 * connections that give each its parent and its place. */

#include "document/office/ooxml.h"

#define MAX_LEVELS 32

typedef struct
{
  const SbNode *node;
  guint order; /* among its parent's children */
  gboolean has_parent;
  gboolean is_read;
  GSList *children;
} Point;

static void
point_free (gpointer data)
{
  g_slist_free (((Point *) data)->children);
  g_free (data);
}

static Point *
find_point (GHashTable *points, const SbNode *node, const char *attribute)
{
  const char *id = sb_node_get (node, attribute);

  return id != NULL ? g_hash_table_lookup (points, id) : NULL;
}

static int
compare_points (gconstpointer a, gconstpointer b)
{
  return (int) ((const Point *) a)->order - (int) ((const Point *) b)->order;
}

/* The other types of connection are about the drawing. */
static void
connect_points (GHashTable *points, const SbNode *connection)
{
  Point *parent = find_point (points, connection, "srcId");
  Point *child = find_point (points, connection, "destId");

  if (parent == NULL || child == NULL || child->has_parent ||
      (sb_node_get (connection, "type") != NULL && !sb_node_has (connection, "type", "parOf")))
    return;

  child->has_parent = TRUE;
  child->order = sb_node_get_number (connection, "srcOrd", 0, G_MAXINT);
  parent->children = g_slist_prepend (parent->children, child);
}

/* Returns FALSE if the point has no text. */
static gboolean
read_item (SbStory *story, const SbNode *point, guint level)
{
  const SbNode *text = sb_node_child (point, "t");

  if (!sb_node_has_text (text))
    return FALSE;

  sb_story_start_paragraph (story, (SbRole){ .label = "", .level = level });
  for (const SbNode *paragraph = sb_node_child (text, "p"); paragraph != NULL;
       paragraph = sb_node_twin (paragraph))
    {
      sb_story_read_break (story, paragraph);
      for (const SbNode *child = paragraph->first; child != NULL; child = child->next)
        (sb_node_is (child, "r") ? sb_ooxml_read_run : sb_story_read) (story, child);
    }
  sb_story_end_paragraph (story);
  return TRUE;
}

static void
read_point (SbStory *story, Point *point, guint level, guint depth)
{
  if (point->is_read || depth > MAX_LEVELS)
    return;

  point->is_read = TRUE;
  level += read_item (story, point->node, level);
  point->children = g_slist_sort (g_slist_reverse (point->children), compare_points);
  for (const GSList *link = point->children; link != NULL; link = link->next)
    read_point (story, link->data, level, depth + 1);
}

static void
read_model (SbStory *story, const SbNode *model)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func (point_free);
  g_autoptr (GHashTable) points = g_hash_table_new (g_str_hash, g_str_equal);

  for (const SbNode *node = sb_node_child (sb_node_child (model, "ptLst"), "pt"); node != NULL;
       node = sb_node_twin (node))
    {
      g_ptr_array_add (all, g_memdup2 (&(Point){ node }, sizeof (Point)));
      if (sb_node_get (node, "modelId") != NULL)
        g_hash_table_insert (points, (gpointer) sb_node_get (node, "modelId"),
                             all->pdata[all->len - 1]);
    }
  for (const SbNode *node = sb_node_child (sb_node_child (model, "cxnLst"), "cxn"); node != NULL;
       node = sb_node_twin (node))
    connect_points (points, node);

  for (guint i = 0; i < all->len; i++)
    if (!((Point *) all->pdata[i])->has_parent)
      read_point (story, all->pdata[i], 0, 0);

  /* What is left is in a circle, or very deep. */
  for (guint i = 0; i < all->len; i++)
    read_point (story, all->pdata[i], 0, 0);

  if (all->len == 0)
    sb_story_read_children (story, model);
}

static void
read_part (SbStory *story, const char *name)
{
  g_autoptr (SbPart) part = sb_part_new (story->flow, name);
  SbPart *outer = story->part;

  story->part = part;
  sb_story_read_box (story, sb_part_get_root (part), read_model);
  story->part = outer;
}

void
sb_diagram_read (SbStory *story, const SbNode *node)
{
  const char *name = sb_ooxml_claim_part (story, node, "dm", "SmartArt");

  if (name != NULL)
    read_part (story, name);
}

void
sb_diagram_read_rest (SbStory *story)
{
  const char *name;

  for (guint i = 0; (name = sb_part_next (story->part, "diagramData", &i)) != NULL;)
    if (sb_flow_claim (story->flow, name))
      read_part (story, name);
}
