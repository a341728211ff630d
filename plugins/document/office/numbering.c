/* SPDX-License-Identifier: MIT */

#include "document/office/numbering.h"

#include "document/office/list.h"

/* Styles may inherit in a circle. */
#define MAX_INHERITANCE 32

/* Word's "num". Those of one list share its counters. */
typedef struct
{
  SbList *list;
  SbList *own;                          /* holds the levels that it defines anew */
  guint starts[SB_LIST_LAST_LEVEL + 1]; /* plus one; 0 for none, or once it is used */
} Instance;

struct SbNumbering
{
  GHashTable *lists;
  GHashTable *instances; /* by id */
  GHashTable *styles;    /* of SbListUse, by id */
  GHashTable *links;     /* from an SbList to the id of the style that has its definition */

  /* What is being read. */
  SbList *list;
  guint level;
  Instance *instance;
  SbListUse *style;
};

static SbListLevel *
get_level (SbFlow *flow)
{
  SbNumbering *numbering = sb_flow_get_state (flow);

  return &numbering->list->levels[numbering->level];
}

static void
start_list (SbFlow *flow)
{
  SbNumbering *numbering = sb_flow_get_state (flow);
  g_autofree char *id = sb_flow_get_attribute (flow, "abstractNumId");

  numbering->list = sb_lists_ensure (numbering->lists, id);
}

static void
link_list (SbFlow *flow)
{
  SbNumbering *numbering = sb_flow_get_state (flow);

  g_hash_table_insert (numbering->links, numbering->list, sb_flow_get_attribute (flow, "val"));
}

static void
start_level (SbFlow *flow)
{
  SbNumbering *numbering = sb_flow_get_state (flow);

  numbering->level = sb_flow_get_number (flow, "ilvl", 0, SB_LIST_LAST_LEVEL);
}

static void
set_start (SbFlow *flow)
{
  get_level (flow)->start = sb_flow_get_number (flow, "val", 1, SB_LIST_MAX_START);
}

static void
set_format (SbFlow *flow)
{
  sb_list_set_text (&get_level (flow)->format, sb_flow_get_attribute (flow, "val"));
}

static void
set_pattern (SbFlow *flow)
{
  sb_list_set_text (&get_level (flow)->pattern, sb_flow_get_attribute (flow, "val"));
}

static void
start_instance (SbFlow *flow)
{
  SbNumbering *numbering = sb_flow_get_state (flow);
  guint id = sb_flow_get_number (flow, "numId", 0, G_MAXINT);
  g_autofree char *name = g_strdup_printf ("num %u", id);

  numbering->list = sb_lists_ensure (numbering->lists, name);
  numbering->instance = g_new (Instance, 1);
  *numbering->instance = (Instance){ numbering->list, numbering->list };
  g_hash_table_insert (numbering->instances, GUINT_TO_POINTER (id), numbering->instance);
}

static void
set_list (SbFlow *flow)
{
  SbNumbering *numbering = sb_flow_get_state (flow);
  g_autofree char *id = sb_flow_get_attribute (flow, "val");

  if (numbering->instance != NULL)
    numbering->instance->list = sb_lists_ensure (numbering->lists, id);
}

static void
override_start (SbFlow *flow)
{
  SbNumbering *numbering = sb_flow_get_state (flow);

  if (numbering->instance != NULL)
    numbering->instance->starts[numbering->level] =
        sb_flow_get_number (flow, "val", 1, SB_LIST_MAX_START) + 1;
}

static const SbElement numbering_elements[] = {
  { "abstractNum", start_list },
  { "numStyleLink", link_list },
  { "lvl", start_level },
  { "start", set_start },
  { "numFmt", set_format },
  { "lvlText", set_pattern },
  { "num", start_instance },
  { "abstractNumId", set_list },
  { "lvlOverride", start_level },
  { "startOverride", override_start },
  { SB_ELEMENT_LAST },
};

static void
style_free (gpointer data)
{
  g_free (((SbListUse *) data)->style);
  g_free (data);
}

static void
add_style (SbNumbering *numbering, char *id)
{
  numbering->style = g_new (SbListUse, 1);
  *numbering->style = (SbListUse){ NULL, SB_NUMBERING_UNSET, SB_NUMBERING_UNSET };
  g_hash_table_insert (numbering->styles, id != NULL ? id : g_strdup (""), numbering->style);
}

static void
start_style (SbFlow *flow)
{
  add_style (sb_flow_get_state (flow), sb_flow_get_attribute (flow, "styleId"));
}

static SbListUse *
get_style (SbFlow *flow)
{
  return ((SbNumbering *) sb_flow_get_state (flow))->style;
}

static void
set_style_parent (SbFlow *flow)
{
  sb_list_set_text (&get_style (flow)->style, sb_flow_get_attribute (flow, "val"));
}

static void
set_style_id (SbFlow *flow)
{
  get_style (flow)->id = sb_flow_get_number (flow, "val", 0, G_MAXINT);
}

static void
set_style_level (SbFlow *flow)
{
  get_style (flow)->level = sb_flow_get_number (flow, "val", 0, SB_LIST_LAST_LEVEL);
}

static const SbElement style_elements[] = {
  { "style", start_style },    { "basedOn", set_style_parent }, { "numId", set_style_id },
  { "ilvl", set_style_level }, { "pPrChange", sb_flow_skip },   { SB_ELEMENT_LAST },
};

SbNumbering *
sb_numbering_read (const SbSource *source, SbPackage *package, GPtrArray *relations, GError **error)
{
  g_autoptr (SbNumbering) numbering = g_new (SbNumbering, 1);
  g_autoptr (SbFlow) flow = sb_flow_new (source, package, numbering);
  const char *lists = sb_relations_find_type (relations, "numbering");
  const char *styles = sb_relations_find_type (relations, "styles");

  *numbering = (SbNumbering){
    .lists = sb_lists_new (),
    .instances = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .styles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, style_free),
    .links = g_hash_table_new_full (NULL, NULL, NULL, g_free),
  };

  /* These take what stands outside any list or style. */
  numbering->list = sb_lists_ensure (numbering->lists, NULL);
  add_style (numbering, NULL);

  if (lists != NULL && (!sb_flow_read (flow, lists, numbering_elements, error) ||
                        (styles != NULL && !sb_flow_read (flow, styles, style_elements, error))))
    return NULL;

  return g_steal_pointer (&numbering);
}

void
sb_numbering_free (SbNumbering *numbering)
{
  g_hash_table_unref (numbering->lists);
  g_hash_table_unref (numbering->instances);
  g_hash_table_unref (numbering->styles);
  g_hash_table_unref (numbering->links);
  g_free (numbering);
}

static Instance *
resolve (SbNumbering *numbering, SbListUse *use)
{
  for (guint i = 0; i < MAX_INHERITANCE && use->style != NULL; i++)
    {
      const SbListUse *parent = g_hash_table_lookup (numbering->styles, use->style);

      if (parent == NULL)
        break;
      *use = (SbListUse){ parent->style, use->id != SB_NUMBERING_UNSET ? use->id : parent->id,
                          use->level != SB_NUMBERING_UNSET ? use->level : parent->level };
    }

  return use->id != 0 ? g_hash_table_lookup (numbering->instances, GUINT_TO_POINTER (use->id))
                      : NULL;
}

static SbList *
follow_link (SbNumbering *numbering, SbList *list)
{
  SbListUse use = { g_hash_table_lookup (numbering->links, list), SB_NUMBERING_UNSET };
  Instance *linked = resolve (numbering, &use);

  return linked != NULL ? linked->list : list;
}

char *
sb_numbering_count (SbNumbering *numbering, const SbListUse *paragraph)
{
  SbListUse use = *paragraph;
  Instance *instance = resolve (numbering, &use);
  guint level = use.level != SB_NUMBERING_UNSET ? use.level : 0;
  SbList *list;

  if (instance == NULL)
    return g_strdup ("");

  list = instance->own->levels[level].pattern != NULL ? instance->own
                                                      : follow_link (numbering, instance->list);
  if (instance->starts[level] > 0)
    sb_list_set_next (list, level, instance->starts[level] - 1);
  instance->starts[level] = 0;
  return sb_list_count (list, level);
}
