/* SPDX-License-Identifier: MIT */

#include "document/office/pptx-shapes.h"

#include <math.h>

#include "document/office/ooxml.h"

#define ANGLE_UNITS_PER_DEGREE 60000

/* Each placeholder is looked up by a search. Real layouts have a few dozen shapes. */
#define MAX_SEARCHED 512

struct SbLayouts
{
  SbFlow *flow;
  GHashTable *parts; /* by name */
};

/* From a group's coordinates to the slide's: x' = m[0]·(x, y, 1), and y' = m[1]·(x, y, 1). */
typedef struct
{
  double m[2][3];
} Transform;

SbLayouts *
sb_layouts_new (SbFlow *flow)
{
  SbLayouts layouts = { flow, g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                                     (GDestroyNotify) sb_part_free) };

  return g_memdup2 (&layouts, sizeof layouts);
}

void
sb_layouts_free (SbLayouts *layouts)
{
  g_hash_table_unref (layouts->parts);
  g_free (layouts);
}

static SbPart *
get_related (SbLayouts *layouts, SbPart *part, const char *type)
{
  const char *name = sb_part_next (part, type, &(guint){ 0 });

  if (name == NULL || !sb_package_has (layouts->flow->package, name))
    return NULL;

  if (!g_hash_table_contains (layouts->parts, name))
    g_hash_table_insert (layouts->parts, g_strdup (name), sb_part_new (layouts->flow, name));
  return g_hash_table_lookup (layouts->parts, name);
}

static const SbNode *
get_placeholder (const SbNode *shape)
{
  return sb_node_child (sb_node_child (sb_node_first_element (shape), "nvPr"), "ph");
}

static gboolean
is_of_type (const SbNode *placeholder, const char *const *types)
{
  const char *type = sb_node_get (placeholder, "type");

  return type != NULL && g_strv_contains (types, type);
}

static gboolean
is_title (const SbNode *placeholder)
{
  return is_of_type (placeholder, (const char *[]){ "title", "ctrTitle", NULL });
}

static gboolean
is_footer (const SbNode *placeholder)
{
  return is_of_type (placeholder, (const char *[]){ "ftr", "dt", "hdr", "sldNum", NULL });
}

gboolean
sb_shape_is_title (const SbNode *shape)
{
  return is_title (get_placeholder (shape));
}

/* A layout's placeholders are matched by their index. A master has one for all kinds of content. */
static const SbNode *
find_model (SbPart *part, const SbNode *placeholder, gboolean is_master)
{
  const SbNode *tree = sb_node_child (sb_node_child (sb_part_get_root (part), "cSld"), "spTree");
  guint index = sb_node_get_number (placeholder, "idx", 0, G_MAXUINT), n_searched = 0;

  for (const SbNode *shape = sb_node_first_element (tree);
       shape != NULL && n_searched++ < MAX_SEARCHED; shape = shape->next)
    {
      const SbNode *own = get_placeholder (shape);

      if (own != NULL && !is_title (own) &&
          (is_master ? sb_node_has (own, "type", "body")
                     : sb_node_get_number (own, "idx", 0, G_MAXUINT) == index))
        return shape;
    }

  return NULL;
}

static SbPart *
get_ancestor (SbLayouts *layouts, SbPart *slide, gboolean is_master)
{
  SbPart *layout = get_related (layouts, slide, "slideLayout");

  return is_master ? get_related (layouts, layout, "slideMaster") : layout;
}

const SbNode *
sb_shape_find_bullet (const SbNode *properties)
{
  static const char *const names[] = { "buNone", "buChar", "buAutoNum", "buBlip", NULL };
  const SbNode *node = sb_node_first_element (properties);

  while (node != NULL && !g_strv_contains (names, node->name))
    node = node->next;

  return node;
}

static const SbNode *
find_level_bullet (const SbNode *list_style, guint level)
{
  char name[sizeof "lvl1pPr"];

  g_snprintf (name, sizeof name, "lvl%cpPr", '1' + level);
  return sb_shape_find_bullet (sb_node_child (list_style, name));
}

static const SbNode *
get_list_style (const SbNode *shape)
{
  return sb_node_child (sb_node_child (shape, "txBody"), "lstStyle");
}

const SbNode *
sb_layouts_find_bullet (SbLayouts *layouts, SbPart *slide, const SbNode *shape, guint level)
{
  const SbNode *placeholder = get_placeholder (shape);
  const SbNode *bullet = find_level_bullet (get_list_style (shape), level);
  const SbNode *styles;

  if (placeholder == NULL || is_title (placeholder) || is_footer (placeholder))
    return bullet;

  for (gboolean is_master = FALSE; is_master <= TRUE && bullet == NULL; is_master++)
    bullet =
        find_level_bullet (get_list_style (find_model (get_ancestor (layouts, slide, is_master),
                                                       placeholder, is_master)),
                           level);
  if (bullet != NULL)
    return bullet;

  styles = sb_node_child (sb_part_get_root (get_ancestor (layouts, slide, TRUE)), "txStyles");
  return find_level_bullet (sb_node_child (styles, "bodyStyle"), level);
}

static const SbNode *
get_frame (const SbNode *shape)
{
  const SbNode *properties =
      sb_node_child (shape, sb_node_is (shape, "grpSp") ? "grpSpPr" : "spPr");

  return sb_node_child (properties != NULL ? properties : shape, "xfrm");
}

static double
get_real (const SbNode *node, const char *name)
{
  const char *text = sb_node_get (node, name);

  return text != NULL ? g_ascii_strtod (text, NULL) : 0;
}

/* Returns: @outer after a transform that puts the square from -½ to ½ on @frame, which is mirrored
 * and turned about its middle. */
static Transform
enter_frame (const Transform *outer, const SbNode *frame)
{
  const SbNode *offset = sb_node_child (frame, "off"), *extent = sb_node_child (frame, "ext");
  double width = get_real (extent, "cx"), height = get_real (extent, "cy");
  double x = get_real (offset, "x") + width / 2, y = get_real (offset, "y") + height / 2;
  double angle = get_real (frame, "rot") / ANGLE_UNITS_PER_DEGREE * G_PI / 180;
  Transform inner;

  width *= sb_node_is_set (frame, "flipH") ? -1 : 1;
  height *= sb_node_is_set (frame, "flipV") ? -1 : 1;
  for (int i = 0; i < 2; i++)
    {
      const double *row = outer->m[i];

      inner.m[i][0] = (row[0] * cos (angle) + row[1] * sin (angle)) * width;
      inner.m[i][1] = (row[1] * cos (angle) - row[0] * sin (angle)) * height;
      inner.m[i][2] = row[0] * x + row[1] * y + row[2];
    }

  return inner;
}

/* A group's members have coordinates of their own, in which its frame is chOff and chExt. */
static Transform
enter_group (const Transform *outer, const SbNode *frame)
{
  const SbNode *offset = sb_node_child (frame, "chOff"), *extent = sb_node_child (frame, "chExt");
  double width = get_real (extent, "cx"), height = get_real (extent, "cy");
  Transform inner = enter_frame (outer, frame);

  if (width <= 0 || height <= 0)
    return *outer;

  for (int i = 0; i < 2; i++)
    {
      inner.m[i][0] /= width;
      inner.m[i][1] /= height;
      inner.m[i][2] -= inner.m[i][0] * (get_real (offset, "x") + width / 2) +
                       inner.m[i][1] * (get_real (offset, "y") + height / 2);
    }

  return inner;
}

static void
place (SbShape *shape, const Transform *outer, const SbNode *frame)
{
  Transform own = enter_frame (outer, frame);

  shape->rank = SB_RANK_PLACED;
  for (int i = 0; i < 2; i++)
    {
      shape->size[i] = fabs (own.m[i][0]) + fabs (own.m[i][1]);
      shape->start[i] = own.m[i][2] - shape->size[i] / 2;
    }
}

static void
add_shape (GArray *shapes, const SbNode *node, const Transform *transform)
{
  const SbNode *placeholder = get_placeholder (node);
  SbShape shape = { node, SB_RANK_UNPLACED };

  if (sb_node_has (placeholder, "type", "sldNum"))
    return;

  if (is_title (placeholder))
    shape.rank = SB_RANK_TITLE;
  else if (is_footer (placeholder))
    shape.rank = SB_RANK_FOOTER;
  else if (!sb_node_is (node, "graphicFrame") && !sb_node_has_text (node))
    shape.rank = SB_RANK_WORDLESS;
  else if (get_frame (node) != NULL)
    place (&shape, transform, get_frame (node));
  g_array_append_val (shapes, shape);
}

static void
collect (GArray *shapes, const SbNode *parent, const Transform *transform)
{
  for (const SbNode *node = sb_node_first_element (parent); node != NULL; node = node->next)
    if (sb_node_is (node, "grpSp"))
      {
        Transform inner = enter_group (transform, get_frame (node));

        collect (shapes, node, &inner);
      }
    else if (sb_node_is (node, "AlternateContent"))
      collect (shapes, sb_ooxml_choose (node), transform);
    else if (node->text == NULL)
      add_shape (shapes, node, transform);
}

GArray *
sb_layouts_list_shapes (SbLayouts *layouts, SbPart *slide, const SbNode *tree)
{
  static const Transform same = { { { 1, 0, 0 }, { 0, 1, 0 } } };
  GArray *shapes = g_array_new (FALSE, FALSE, sizeof (SbShape));
  guint n_worded = 0;

  collect (shapes, tree, &same);
  for (guint i = 0; i < shapes->len; i++)
    n_worded += g_array_index (shapes, SbShape, i).rank == SB_RANK_PLACED ||
                g_array_index (shapes, SbShape, i).rank == SB_RANK_UNPLACED;

  /* With a title and one body, as most slides have, no layout need be read. */
  for (guint i = 0; i < shapes->len && n_worded > 1; i++)
    {
      SbShape *shape = &g_array_index (shapes, SbShape, i);
      const SbNode *placeholder = get_placeholder (shape->node);

      for (gboolean is_master = FALSE;
           is_master <= TRUE && placeholder != NULL && shape->rank == SB_RANK_UNPLACED; is_master++)
        {
          const SbNode *frame = get_frame (
              find_model (get_ancestor (layouts, slide, is_master), placeholder, is_master));

          if (frame != NULL)
            place (shape, &same, frame);
        }
    }

  sb_order_shapes (shapes);
  return shapes;
}
