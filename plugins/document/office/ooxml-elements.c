/* SPDX-License-Identifier: MIT */

/* The elements that DOCX and PPTX have in common, and their readers. */

#include "document/office/chart.h"
#include "document/office/equation.h"
#include "document/office/ooxml.h"

static void
read_alternatives (SbStory *story, const SbNode *node)
{
  sb_story_read_children (story, sb_ooxml_choose (node));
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
