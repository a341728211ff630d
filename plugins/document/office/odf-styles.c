/* SPDX-License-Identifier: MIT */

/* ODF's styles, fonts and kinds of list. */

#include "document/office/list.h"
#include "document/office/odf.h"

/* In per cent of the font's size. Text that keeps its size and moves less is only adjusted. */
#define MIN_SHIFT 25

guint
sb_odf_get_level (const SbNode *node, const char *attribute)
{
  return MAX (sb_node_get_number (node, attribute, 1, SB_LIST_LAST_LEVEL + 1), 1) - 1;
}

static void
define_font (SbStory *story, const SbNode *node)
{
  SbOdf *odf = story->flow->state;
  const SbSymbolFont *font = sb_symbol_font_find (sb_node_get (node, "font-family"));

  if (font != NULL && sb_node_get (node, "name") != NULL)
    g_hash_table_insert (odf->fonts, g_strdup (sb_node_get (node, "name")), (gpointer) font);
}

/* Such as "super 58%" or "-33% 100%": the shift, and the size. */
static guint
read_position (const char *position)
{
  const char *size = strchr (position, ' ');
  double shift = g_ascii_strtod (position, NULL);
  gboolean is_small = size != NULL && g_ascii_strtod (size, NULL) < 100;

  if (g_str_has_prefix (position, "super") || shift >= MIN_SHIFT || (shift > 0 && is_small))
    return SB_STYLE_RAISED;
  if (g_str_has_prefix (position, "sub") || shift <= -MIN_SHIFT || (shift < 0 && is_small))
    return SB_STYLE_LOWERED;

  return 0;
}

static SbLook
read_look (const SbOdf *odf, const SbNode *style)
{
  const SbNode *properties = sb_node_child (style, "text-properties");
  SbLook look = { 0 };
  const char *value;

  if ((value = sb_node_get (properties, "font-weight")) != NULL)
    sb_look_set (&look, SB_STYLE_BOLD,
                 g_str_equal (value, "bold") || (*value >= '6' && *value <= '9') ? SB_STYLE_BOLD
                                                                                 : 0);
  if ((value = sb_node_get (properties, "font-style")) != NULL)
    sb_look_set (&look, SB_STYLE_ITALIC, g_str_equal (value, "normal") ? 0 : SB_STYLE_ITALIC);
  if ((value = sb_node_get (properties, "text-line-through-style")) != NULL)
    sb_look_set (&look, SB_STYLE_STRUCK, g_str_equal (value, "none") ? 0 : SB_STYLE_STRUCK);
  if ((value = sb_node_get (properties, "display")) != NULL)
    sb_look_set (&look, SB_LOOK_HIDDEN, g_str_equal (value, "none") ? SB_LOOK_HIDDEN : 0);
  if ((value = sb_node_get (properties, "text-position")) != NULL)
    sb_look_set (&look, SB_LOOK_SCRIPTS, read_position (value));

  if ((value = sb_node_get (properties, "font-name")) != NULL)
    sb_look_set_font (&look, g_hash_table_contains (odf->fonts, value)
                                 ? g_hash_table_lookup (odf->fonts, value)
                                 : sb_symbol_font_find (value));
  else if ((value = sb_node_get (properties, "font-family")) != NULL)
    sb_look_set_font (&look, sb_symbol_font_find (value));
  return look;
}

/* A style's list is only of interest if it is empty: its headings are then not numbered. */
static void
define_style (SbStory *story, const SbNode *node)
{
  SbOdf *odf = story->flow->state;
  SbTraits traits = SB_TRAITS_INHERITED (sb_node_get (node, "parent-style-name"));
  const char *name = sb_node_get (node, "name"), *shown = sb_node_get (node, "display-name");
  const char *list = sb_node_get (node, "list-style-name");
  gboolean is_text = sb_node_has (node, "family", "text");

  if (!is_text && sb_node_get (node, "family") != NULL &&
      !sb_node_has (node, "family", "paragraph"))
    return;

  traits.look = read_look (odf, node);
  traits.heading = sb_styles_guess_heading (shown != NULL ? shown : name);
  if (list != NULL)
    traits.list = *list != '\0';
  sb_styles_add (is_text ? odf->text_styles : odf->paragraph_styles, name, traits);
}

static void
define_number (SbListLevel *level, guint index, const SbNode *node)
{
  guint parents = MIN (sb_odf_get_level (node, "display-levels"), index);
  const char *suffix = sb_node_get (node, "num-suffix");
  GString *pattern = g_string_new (sb_node_get (node, "num-prefix"));

  for (guint i = index - parents; i <= index; i++)
    g_string_append_printf (pattern, "%%%u%s", i + 1, i < index ? "." : "");
  g_string_append (pattern, suffix != NULL ? suffix : "");

  sb_list_set_text (&level->pattern, g_string_free (pattern, FALSE));
  sb_list_set_text (&level->format, g_strdup (sb_node_get (node, "num-format")));
  level->start = sb_node_get_number (node, "start-value", 1, SB_LIST_MAX_START);
}

static void
define_list (SbStory *story, const SbNode *node)
{
  SbOdf *odf = story->flow->state;
  SbList *list = sb_lists_ensure (
      odf->lists, sb_node_is (node, "outline-style") ? SB_ODF_OUTLINE : sb_node_get (node, "name"));

  for (const SbNode *child = node->first; child != NULL; child = child->next)
    {
      guint index = sb_odf_get_level (child, "level");

      if (sb_node_is (child, "list-level-style-number") ||
          sb_node_is (child, "outline-level-style"))
        define_number (&list->levels[index], index, child);
      else if (child->text == NULL)
        sb_list_set_bullet (&list->levels[index], sb_node_get (child, "bullet-char"),
                            read_look (odf, child).font);
    }
}

/* The many other kinds of style hold no content. */
static void
read_definitions (SbStory *story, const SbNode *parent)
{
  for (const SbNode *node = parent->first; node != NULL; node = node->next)
    if (sb_node_is (node, "style"))
      define_style (story, node);
    else if (sb_node_is (node, "list-style") || sb_node_is (node, "outline-style"))
      define_list (story, node);
}

const SbElement sb_odf_style_elements[] = {
  { "styles", read_definitions },
  { "automatic-styles", read_definitions },
  { "font-face", define_font },
  { "style", define_style },
  { "list-style", define_list },
  { "outline-style", define_list },
  { NULL },
};
