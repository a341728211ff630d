/* SPDX-License-Identifier: MIT */

#include "document/office/ooxml.h"

#include "document/office/chart.h"
#include "document/office/equation.h"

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

static void
read_alternatives (SbStory *story, const SbNode *node)
{
  sb_story_read_children (story, sb_ooxml_choose (node));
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

static void
read_text (SbStory *story, const SbNode *node)
{
  for (const SbNode *piece = node->first; piece != NULL; piece = piece->next)
    if (piece->text != NULL)
      sb_story_add_text (story, piece->text, strlen (piece->text));
    else
      sb_story_read (story, piece);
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

static void
read_equation (SbStory *story, const SbNode *node)
{
  g_autofree char *text = sb_equation_from_omml (node);

  sb_story_add_equation (story, text);
}

/* Each of its equations has a line of its own. */
static void
read_equations (SbStory *story, const SbNode *node)
{
  for (const SbNode *child = node->first; child != NULL; child = child->next)
    {
      if (sb_node_is (child, "oMath"))
        sb_story_read_break (story, child);
      sb_story_read (story, child);
    }
}

static void
read_chart (SbStory *story, const SbNode *node)
{
  SbFlow *flow = story->flow;
  const char *part = sb_ooxml_claim_part (story, node, "id", "chart");
  SbBlock *place = sb_story_get_place (story);

  if (part != NULL && flow->error == NULL &&
      sb_chart_read (flow->document, flow->package, part, place, flow->page, &flow->error))
    sb_flow_charge_last (flow, place);
}

static const char *
get_description (const SbNode *properties)
{
  const char *text = sb_node_get (properties, "descr");

  return text != NULL && *text != '\0' ? text : sb_node_get (properties, "title");
}

/* Word describes the frame around a picture, and PowerPoint the picture. A film is a picture too,
 * whose properties name it. */
static void
read_picture (SbStory *story, const SbNode *node)
{
  const SbNode *graphic = sb_node_is (node->parent, "graphicData") ? node->parent->parent : NULL;
  const char *alt =
      graphic != NULL ? get_description (sb_node_child (graphic->parent, "docPr")) : NULL;

  sb_story_add_figure (story, alt != NULL ? alt : get_description (sb_node_find (node, "cNvPr")));
  sb_story_read_children (story, sb_node_find (node, "nvPr"));
}

static void
read_old_picture (SbStory *story, const SbNode *node)
{
  const char *alt = sb_node_get (node->parent, "alt");

  sb_story_add_figure (story, alt != NULL ? alt : sb_node_get (node, "title"));
}

static void
add_word_art (SbStory *story, const SbNode *node)
{
  sb_story_add (story, sb_node_get (node, "string"));
}

/* Watermarks are WordArt. */
static void
read_word_art (SbStory *story, const SbNode *node)
{
  if (sb_node_get (node, "string") != NULL)
    sb_story_read_box (story, node, add_word_art);
}

static void
read_object (SbStory *story, const SbNode *node)
{
  const char *program = sb_node_get (node, sb_node_is (node, "OLEObject") ? "ProgID" : "progId");

  sb_flow_omit (story->flow, program != NULL && g_str_has_prefix (program, "Equation.")
                                 ? "embedded equation"
                                 : "embedded object");
}

static gboolean
refers_to_part (const SbNode *node)
{
  for (guint i = 0; i < node->n_attributes; i++)
    if (*node->attributes[i].value != '\0' &&
        g_str_has_suffix (node->attributes[i].space, "/relationships"))
      return TRUE;

  return FALSE;
}

/* Most elements only wrap others. One that has content of its own must not pass in silence. */
static void
read_other (SbStory *story, const SbNode *node)
{
  if (refers_to_part (node) || sb_node_has_own_text (node))
    sb_flow_omit_unknown (story->flow, node);
  sb_story_read_children (story, node);
}

static const SbElement common_elements[] = {
  { "t", read_text },
  { "br", sb_story_read_break },
  { "tbl", sb_story_read_table },
  { "AlternateContent", read_alternatives },
  { "oMath", read_equation },
  { "oMathPara", read_equations },
  { "chart", read_chart },
  { "relIds", sb_diagram_read },
  { "pic", read_picture },
  { "imagedata", read_old_picture },
  { "textpath", read_word_art },

  { "OLEObject", read_object },
  { "oleObj", read_object },
  { "objectEmbed", read_object },
  { "objectLink", read_object },
  { "control", .omitted = "ActiveX control" },
  { "contentPart", .omitted = "ink" },
  { "ink", .omitted = "ink" },
  { "videoFile", .omitted = "video" },
  { "quickTimeFile", .omitted = "video" },
  { "movie", .omitted = "video" },
  { "audioFile", .omitted = "sound" },
  { "wavAudioFile", .omitted = "sound" },
  { "audioCd", .omitted = "sound" },
  { "model3d", .omitted = "3D model" },

  /* These only say how something looks or where it is, even those that have text or a picture. */
  { "pPr" },
  { "rPr" },
  { "endParaRPr" },
  { "lstStyle" },
  { "bodyPr" },
  { "tblPr" },
  { "tblGrid" },
  { "tcPr" },
  { "spPr" },
  { "grpSpPr" },
  { "style" },
  { "blipFill" },
  { "bg" },
  { "docPr" },
  { "cNvPr" },
  { "positionH" },
  { "positionV" },
  { "sizeRelH" },
  { "sizeRelV" },
  { "shapetype" },
  { "fill" },
  { "stroke" },
  { "custDataLst" },
  { "extLst" },
  { NULL },
};

SbFlow *
sb_ooxml_flow_new (SbDocument *document, SbPackage *package, const SbElement *elements,
                   gpointer state)
{
  SbFlow *flow = sb_flow_new (document, package, read_other, state);

  sb_flow_add_elements (flow, common_elements);
  sb_flow_add_elements (flow, elements);
  return flow;
}
