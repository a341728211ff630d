/* SPDX-License-Identifier: MIT */

#include "document/office/ooxml.h"

/* In per cent of the font's size. Less is only an adjustment. */
#define MIN_BASELINE_SHIFT 10

static gboolean
has_content (const SbNode *parent)
{
  for (const SbNode *node = parent->first; node != NULL; node = node->next)
    if (sb_node_is (node, "t") || sb_node_is (node, "chart") || sb_node_is (node, "relIds") ||
        sb_node_is (node, "textpath") || has_content (node))
      return TRUE;

  return FALSE;
}

/* The first that has text or leads to some counts, and failing that the first that has anything. */
const SbNode *
sb_ooxml_choose (const SbNode *alternatives)
{
  const SbNode *first = NULL;

  for (const SbNode *branch = alternatives->first; branch != NULL; branch = branch->next)
    if (has_content (branch))
      return branch;
    else if (first == NULL && sb_node_first_element (branch) != NULL)
      first = branch;

  return first;
}

const char *
sb_ooxml_find_link (SbStory *story, const SbNode *node)
{
  const SbRelation *relation =
      story->flow->is_plain ? NULL : sb_part_find (story->part, sb_node_get (node, "id"));
  const char *anchor = sb_node_get (node, "anchor");
  g_autofree char *url = NULL;

  if (relation == NULL || !relation->is_external)
    return NULL;

  url = g_strconcat (relation->part, anchor != NULL ? "#" : NULL, anchor, NULL);
  sb_flow_charge (story->flow, strlen (url), 0);
  return sb_document_clean_url (story->flow->document, url, FALSE);
}

const char *
sb_ooxml_claim_part (SbStory *story, const SbNode *node, const char *attribute, const char *what)
{
  const SbRelation *relation = sb_part_find (story->part, sb_node_get (node, attribute));

  if (relation != NULL && !relation->is_external &&
      sb_package_has (story->flow->package, relation->part))
    return sb_flow_claim (story->flow, relation->part) ? relation->part : NULL;

  sb_flow_omit (story->flow, what);
  return NULL;
}

/* Thousandths of a per cent, or in the strict edition per cent with the sign. */
static double
get_baseline (const SbNode *properties)
{
  const char *text = sb_node_get (properties, "baseline");

  return text != NULL ? g_ascii_strtod (text, NULL) / (strchr (text, '%') != NULL ? 1 : 1000) : 0;
}

static const SbSymbolFont *
get_font (const SbNode *properties, const char *script)
{
  return sb_symbol_font_find (sb_node_get (sb_node_child (properties, script), "typeface"));
}

/* The font in <a:sym> is only for private codes. PowerPoint leaves it on the text after them. */
static void
add_with_symbols (SbStory *story, const char *text, const SbSymbolFont *symbols)
{
  const SbSymbolFont *latin = story->look.font;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      story->look.font = sb_symbol_is_private (g_utf8_get_char (p)) ? symbols : latin;
      sb_story_add_text (story, p, g_utf8_next_char (p) - p);
    }
  story->look.font = latin;
}

static SbLook
read_look (const SbNode *properties)
{
  const char *strike = sb_node_get (properties, "strike");
  double baseline = get_baseline (properties);

  return (SbLook){
    .style = (sb_node_is_set (properties, "b") ? SB_STYLE_BOLD : 0) |
             (sb_node_is_set (properties, "i") ? SB_STYLE_ITALIC : 0) |
             (strike != NULL && !g_str_equal (strike, "noStrike") ? SB_STYLE_STRUCK : 0) |
             (baseline >= MIN_BASELINE_SHIFT ? SB_STYLE_RAISED : 0) |
             (baseline <= -MIN_BASELINE_SHIFT ? SB_STYLE_LOWERED : 0),
    .font = get_font (properties, "latin"),
  };
}

void
sb_ooxml_read_run (SbStory *story, const SbNode *node)
{
  const SbNode *properties = sb_node_child (node, "rPr");
  const SbSymbolFont *symbols = get_font (properties, "sym");
  const SbNode *text = sb_node_child (node, "t");
  SbLook outer = story->look;
  const char *link = story->link;

  story->look = read_look (properties);
  story->link = sb_ooxml_find_link (story, sb_node_child (properties, "hlinkClick"));
  if (symbols == NULL || text == NULL)
    sb_story_read_children (story, node);
  else
    for (const SbNode *piece = text->first; piece != NULL; piece = piece->next)
      if (piece->text != NULL)
        add_with_symbols (story, piece->text, symbols);

  story->look = outer;
  story->link = link;
}
