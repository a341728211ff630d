/* SPDX-License-Identifier: MIT */

#include "document/office/docx-styles.h"

#include "document/office/list.h"

#define BODY_OUTLINE_LEVEL 9

/* Word's "num". Those of one list share its counters. */
typedef struct
{
  SbList *list;
  SbList *own;                          /* holds the levels that it defines anew, or NULL */
  guint starts[SB_LIST_LAST_LEVEL + 1]; /* plus one; 0 for none, or once it is used */
} Instance;

struct SbWordStyles
{
  SbFlow *flow;
  SbPart *main;
  gboolean has_styles, has_lists;
  GHashTable *styles;
  GHashTable *lists;
  GHashTable *instances; /* by id */
  GHashTable *links;     /* from an SbList to the id of the style that has its definition */
};

SbWordStyles *
sb_word_styles_new (SbFlow *flow, SbPart *main)
{
  SbWordStyles styles = {
    .flow = flow,
    .main = main,
    .styles = sb_styles_new (),
    .lists = sb_lists_new (),
    .instances = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .links = g_hash_table_new_full (NULL, NULL, NULL, g_free),
  };

  return g_memdup2 (&styles, sizeof styles);
}

void
sb_word_styles_free (SbWordStyles *styles)
{
  g_hash_table_unref (styles->styles);
  g_hash_table_unref (styles->lists);
  g_hash_table_unref (styles->instances);
  g_hash_table_unref (styles->links);
  g_free (styles);
}

static void
read_font (SbLook *look, const SbNode *fonts)
{
  const char *name = sb_node_get (fonts, "ascii");

  if (name == NULL)
    name = sb_node_get (fonts, "hAnsi");

  if (sb_node_get (fonts, "asciiTheme") != NULL)
    sb_look_set_font (look, NULL);
  else if (name != NULL)
    sb_look_set_font (look, sb_symbol_font_find (name));
}

static guint
get_switch (const SbNode *property)
{
  if (sb_node_is (property, "b"))
    return SB_STYLE_BOLD;
  if (sb_node_is (property, "i"))
    return SB_STYLE_ITALIC;
  if (sb_node_is (property, "strike") || sb_node_is (property, "dstrike"))
    return SB_STYLE_STRUCK;

  return sb_node_is (property, "vanish") ? SB_LOOK_HIDDEN : 0;
}

static SbLook
read_look (const SbNode *properties)
{
  SbLook look = { 0 };

  for (const SbNode *node = sb_node_first_element (properties); node != NULL; node = node->next)
    {
      guint bit = get_switch (node);

      /* One kind of strike is often turned off beside the other. */
      if (bit != 0)
        sb_look_set (&look, bit, sb_node_is_on (node) ? bit : look.style);
      else if (sb_node_is (node, "rFonts"))
        read_font (&look, node);
      else if (sb_node_is (node, "vertAlign"))
        sb_look_set (&look, SB_LOOK_SCRIPTS,
                     sb_node_has (node, "val", "superscript") ? SB_STYLE_RAISED
                     : sb_node_has (node, "val", "subscript") ? SB_STYLE_LOWERED
                                                              : 0);
    }

  return look;
}

static guint
get_number (const SbNode *parent, const char *name, guint fallback, guint max)
{
  return sb_node_get_number (sb_node_child (parent, name), "val", fallback, max);
}

static SbTraits
read_traits (const SbNode *properties, const char *parent)
{
  const SbNode *numbering = sb_node_child (properties, "numPr");
  guint outline = get_number (properties, "outlineLvl", SB_INHERITED, BODY_OUTLINE_LEVEL);

  return (SbTraits){
    .parent = parent,
    .heading = outline == SB_INHERITED        ? outline
               : outline < BODY_OUTLINE_LEVEL ? outline + 1
                                              : 0,
    .list = get_number (numbering, "numId", SB_INHERITED, G_MAXINT),
    .level = get_number (numbering, "ilvl", SB_INHERITED, SB_LIST_LAST_LEVEL),
  };
}

static gboolean
define_style (const SbNode *node, gpointer user_data, GError **error)
{
  SbWordStyles *styles = user_data;
  SbTraits traits = read_traits (sb_node_child (node, "pPr"), sb_node_get_value (node, "basedOn"));

  traits.look = read_look (sb_node_child (node, "rPr"));
  if (traits.heading == SB_INHERITED)
    traits.heading = sb_styles_guess_heading (sb_node_get_value (node, "name"));
  sb_styles_add (styles->styles, sb_node_get (node, "styleId"), traits);
  return TRUE;
}

static void
load_once (SbWordStyles *styles, gboolean *is_loaded, const char *type, SbNodeVisitor *define)
{
  SbFlow *flow = styles->flow;
  const char *part = *is_loaded ? NULL : sb_part_next (styles->main, type, &(guint){ 0 });

  *is_loaded = TRUE;
  if (part != NULL && flow->error == NULL && sb_package_has (flow->package, part))
    sb_nodes_stream (flow->document->source, flow->package, part, (const char *[]){ NULL }, define,
                     styles, &flow->error);
}

static SbTraits
resolve (SbWordStyles *styles, SbTraits traits)
{
  if (traits.parent != NULL)
    load_once (styles, &styles->has_styles, "styles", define_style);
  return sb_styles_resolve (styles->styles, traits);
}

SbTraits
sb_word_styles_get_paragraph (SbWordStyles *styles, const SbNode *properties)
{
  return resolve (styles, read_traits (properties, sb_node_get_value (properties, "pStyle")));
}

SbLook
sb_word_styles_get_run (SbWordStyles *styles, const SbNode *properties)
{
  SbTraits traits = { sb_node_get_value (properties, "rStyle"), read_look (properties) };

  return resolve (styles, traits).look;
}

static guint
get_level_index (const SbNode *node)
{
  return sb_node_get_number (node, "ilvl", 0, SB_LIST_LAST_LEVEL);
}

static void
define_level (SbList *list, const SbNode *node)
{
  SbListLevel *level = &list->levels[get_level_index (node)];
  const SbNode *fallback = sb_node_find (node, "Fallback");
  const char *format = sb_node_get_value (fallback != NULL ? fallback : node, "numFmt");
  const char *pattern = sb_node_get_value (node, "lvlText");

  level->start = get_number (node, "start", 0, SB_LIST_MAX_START);
  level->is_legal = sb_node_is_on (sb_node_child (node, "isLgl"));
  sb_list_set_text (&level->format, g_strdup (format));
  if (g_strcmp0 (format, "bullet") == 0)
    sb_list_set_bullet (level, pattern, read_look (sb_node_child (node, "rPr")).font);
  else
    sb_list_set_text (&level->pattern, g_strdup (pattern));
}

static void
define_instance (SbWordStyles *styles, const SbNode *node)
{
  guint id = sb_node_get_number (node, "numId", 0, G_MAXINT);
  g_autofree char *name = g_strdup_printf ("num %u", id);
  Instance *instance = g_new0 (Instance, 1);

  instance->list = sb_lists_ensure (styles->lists, sb_node_get_value (node, "abstractNumId"));
  g_hash_table_insert (styles->instances, GUINT_TO_POINTER (id), instance);
  for (const SbNode *change = sb_node_child (node, "lvlOverride"); change != NULL;
       change = sb_node_twin (change))
    {
      if (sb_node_child (change, "startOverride") != NULL)
        instance->starts[get_level_index (change)] =
            get_number (change, "startOverride", 1, SB_LIST_MAX_START) + 1;
      if (sb_node_child (change, "lvl") != NULL)
        {
          instance->own = sb_lists_ensure (styles->lists, name);
          define_level (instance->own, sb_node_child (change, "lvl"));
        }
    }
}

static gboolean
define_list (const SbNode *node, gpointer user_data, GError **error)
{
  SbWordStyles *styles = user_data;
  SbList *list = sb_lists_ensure (styles->lists, sb_node_get (node, "abstractNumId"));
  const char *link = sb_node_get_value (node, "numStyleLink");

  if (sb_node_is (node, "num"))
    define_instance (styles, node);
  if (link != NULL)
    g_hash_table_insert (styles->links, list, g_strdup (link));
  for (const SbNode *level = sb_node_child (node, "lvl"); level != NULL;
       level = sb_node_twin (level))
    define_level (list, level);

  return TRUE;
}

static Instance *
find_instance (SbWordStyles *styles, guint id)
{
  if (id == 0 || id == SB_INHERITED)
    return NULL;

  load_once (styles, &styles->has_lists, "numbering", define_list);
  return g_hash_table_lookup (styles->instances, GUINT_TO_POINTER (id));
}

static SbList *
follow_link (SbWordStyles *styles, SbList *list)
{
  SbTraits style =
      resolve (styles, SB_TRAITS_INHERITED (g_hash_table_lookup (styles->links, list)));
  Instance *linked = find_instance (styles, style.list);

  return linked != NULL ? linked->list : list;
}

char *
sb_word_styles_count (SbWordStyles *styles, SbTraits *paragraph)
{
  Instance *instance = find_instance (styles, paragraph->list);
  guint level = paragraph->level != SB_INHERITED ? paragraph->level : 0;
  SbList *list;

  paragraph->level = level;
  if (instance == NULL)
    return NULL;

  list = instance->own != NULL && instance->own->levels[level].pattern != NULL
             ? instance->own
             : follow_link (styles, instance->list);
  if (instance->starts[level] > 0)
    sb_list_set_next (list, level, instance->starts[level] - 1);
  instance->starts[level] = 0;
  return sb_list_count (list, level);
}
