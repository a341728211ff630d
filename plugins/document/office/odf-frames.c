/* SPDX-License-Identifier: MIT */

/* What ODF has beside its text: frames, objects, form fields, and the shapes of a slide. */

#include "document/office/chart.h"
#include "document/office/equation.h"
#include "document/office/odf.h"
#include "document/office/order.h"

/* @root is the content of an object, which is a document of its own. */
static void
read_object_content (SbStory *story, const SbNode *root)
{
  SbFlow *flow = story->flow;
  const SbNode *chart =
      sb_node_child (sb_node_child (sb_node_child (root, "body"), "chart"), "chart");

  if (sb_node_is (root, "math"))
    {
      g_autofree char *text = sb_equation_from_mathml (root);

      sb_story_add_equation (story, text);
    }
  else if (chart == NULL)
    sb_flow_omit (flow, "embedded object");
  else if (sb_chart_read_odf (flow->document, chart, sb_story_get_place (story), flow->page,
                              &flow->error))
    sb_flow_charge_last (flow, sb_story_get_place (story));
}

static void
read_object (SbStory *story, const SbNode *node)
{
  const char *folder = sb_node_get (node, "href");
  g_autofree char *relative = g_build_filename (folder != NULL ? folder : "", "content.xml", NULL);
  g_autofree char *path = g_canonicalize_filename (relative, "/");
  const char *name = path + strspn (path, "/");
  g_autoptr (SbPart) part = sb_part_new (story->flow, name);

  if (folder == NULL)
    read_object_content (story, sb_node_first_element (node));
  else if (!sb_package_has (story->flow->package, name))
    sb_flow_omit (story->flow, "embedded object");
  else if (sb_flow_claim (story->flow, name))
    read_object_content (story, sb_part_get_root (part));
}

static void
read_image (SbStory *story, const SbNode *node)
{
  const SbNode *frame = sb_node_is (node->parent, "frame") ? node->parent : NULL;
  const SbNode *description = sb_node_child (frame, "desc");
  g_autofree char *alt =
      sb_node_dup_text (description != NULL ? description : sb_node_child (frame, "title"));

  sb_story_add_figure (story, alt);
  if (sb_node_has_text (sb_node_child (node, "p")))
    sb_story_read_box (story, node, sb_story_read_children);
}

/* A frame may give its content in several forms, the best first. */
static void
read_frame (SbStory *story, const SbNode *frame)
{
  static const char *const forms[] = { "text-box", "image", "object", "object-ole",
                                       "plugin",   "table", NULL };
  gboolean has_content = FALSE;

  for (const SbNode *node = frame->first; node != NULL; node = node->next)
    {
      gboolean is_form = g_strv_contains (forms, node->name);

      if (node->text != NULL || (is_form && has_content))
        continue;

      has_content |= is_form;
      if (sb_node_is (node, "table"))
        sb_story_read_box (story, node, sb_story_read_table);
      else
        sb_story_read (story, node);
    }
}

/* svg:title describes a shape, but text:title is a field. */
static void
read_title (SbStory *story, const SbNode *node)
{
  if (sb_odf_is_in (node, ":text:"))
    sb_story_read_children (story, node);
}

static const char *
get_either (const SbNode *node, const char *name, const char *other)
{
  return sb_node_get (node, sb_node_get (node, name) != NULL ? name : other);
}

static char *
dup_selection (const SbNode *list)
{
  GString *text = g_string_new (NULL);
  const char *attribute = "selected";

  for (const SbNode *option = sb_node_child (list, "option"); option != NULL;
       option = sb_node_twin (option))
    if (sb_node_is_set (option, "current-selected"))
      attribute = "current-selected";
  for (const SbNode *option = sb_node_child (list, "option"); option != NULL;
       option = sb_node_twin (option))
    if (sb_node_is_set (option, attribute) && sb_node_get (option, "label") != NULL)
      g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "",
                              sb_node_get (option, "label"));

  return g_string_free (text, FALSE);
}

static char *
dup_control_text (const SbNode *control)
{
  const char *label = sb_node_get (control, "label");
  const char *value = get_either (control, "current-value", "value");

  if (sb_node_is (control, "checkbox") || sb_node_is (control, "radio"))
    {
      gboolean is_on =
          g_strcmp0 (get_either (control, "current-state", "state"), "checked") == 0 ||
          g_strcmp0 (get_either (control, "current-selected", "selected"), "true") == 0;

      return g_strconcat (is_on ? "☒" : "☐", label != NULL && *label != '\0' ? " " : NULL, label,
                          NULL);
    }
  if (sb_node_is (control, "listbox"))
    return dup_selection (control);
  if (sb_node_is (control, "password"))
    return g_strdup ("");

  return label != NULL || value != NULL ? g_strdup (label != NULL ? label : value)
                                        : sb_node_dup_text (control);
}

/* A form comes before the text, which has a draw:control where each of its controls is. */
static void
read_form (SbStory *story, const SbNode *form)
{
  SbOdf *odf = story->flow->state;

  for (const SbNode *node = form->first; node != NULL; node = node->next)
    if (sb_node_is (node, "form"))
      read_form (story, node);
    else if (sb_node_get (node, "id") != NULL)
      g_hash_table_insert (odf->controls, g_strdup (sb_node_get (node, "id")),
                           dup_control_text (node));
}

static void
read_control (SbStory *story, const SbNode *node)
{
  SbOdf *odf = story->flow->state;
  const char *id = sb_node_get (node, "control");
  const char *text = id != NULL ? g_hash_table_lookup (odf->controls, id) : NULL;

  if (text != NULL)
    sb_story_add (story, text);
  else
    sb_flow_omit (story->flow, "form control");
}

static const SbNode *
find_parameter (const SbNode *node, const char *name, guint index)
{
  for (node = sb_node_child (node, "param"); node != NULL; node = sb_node_twin (node))
    if (sb_node_has (node, "name", name) && index-- == 0)
      break;

  return node;
}

/* What LibreOffice makes of Word's form fields. */
static void
read_field (SbStory *story, const SbNode *node)
{
  const char *type = sb_node_get (node, "type");
  guint index =
      sb_node_get_number (find_parameter (node, "Dropdown_Selected", 0), "value", 0, G_MAXINT);
  const char *entry = sb_node_get (find_parameter (node, "Dropdown_ListEntry", index), "value");

  if (type != NULL && g_str_has_suffix (type, "FORMCHECKBOX"))
    sb_story_add_tick_box (story,
                           sb_node_is_set (find_parameter (node, "Checkbox_Checked", 0), "value"));
  else if (entry != NULL)
    sb_story_add (story, entry);
}

static void
read_text_box (SbStory *story, const SbNode *node)
{
  sb_story_read_box (story, node, sb_story_read_children);
}

const SbElement sb_odf_frame_elements[] = {
  { "frame", read_frame },
  { "text-box", read_text_box },
  { "image", read_image },
  { "object", read_object },
  { "title", read_title },
  { "forms", read_form },
  { "control", read_control },
  { "fieldmark", read_field },

  { "object-ole", .omitted = "embedded object" },
  { "applet", .omitted = "embedded object" },
  { "floating-frame", .omitted = "linked document" },
  { "plugin", .omitted = "video or sound" },

  { "desc" },
  { "binary-data" },
  { "image-map" },
  { "page-thumbnail" },
  { NULL },
};

/* In points. */
static double
read_length (const char *text, char **end)
{
  static const struct
  {
    const char *name;
    double points;
  } units[] = { { "cm", 72 / 2.54 }, { "mm", 72 / 25.4 }, { "in", 72 },
                { "pc", 12 },        { "px", 0.75 },      { "pt", 1 } };
  double number = g_ascii_strtod (text != NULL ? text : "", end);

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_str_has_prefix (*end, units[i].name))
      {
        *end += strlen (units[i].name);
        return number * units[i].points;
      }

  return number;
}

/* A shape that is turned has its place in its transform. */
static void
place (SbShape *shape)
{
  const char *transform = sb_node_get (shape->node, "transform");
  const char *move = transform != NULL ? strstr (transform, "translate") : NULL;
  char *end;

  shape->size[0] = read_length (sb_node_get (shape->node, "width"), &end);
  shape->size[1] = read_length (sb_node_get (shape->node, "height"), &end);
  shape->start[0] = read_length (sb_node_get (shape->node, "x"), &end);
  shape->start[1] = read_length (sb_node_get (shape->node, "y"), &end);
  if (move != NULL)
    {
      move += strlen ("translate");
      shape->start[0] += read_length (move + strspn (move, " ("), &end);
      shape->start[1] += read_length (end + strspn (end, " ,"), &end);
    }

  shape->rank =
      move != NULL || sb_node_get (shape->node, "y") != NULL ? SB_RANK_PLACED : SB_RANK_UNPLACED;
}

static gboolean
has_words (const SbNode *parent)
{
  for (const SbNode *node = parent->first; node != NULL; node = node->next)
    if (sb_node_is (node, "p") ? sb_node_has_text (node)
                               : sb_node_is (node, "object") || has_words (node))
      return TRUE;

  return FALSE;
}

static gboolean
is_remark (const SbNode *node)
{
  return sb_node_is (node->parent, "page") &&
         (sb_node_is (node, "notes") || sb_node_is (node, "annotation"));
}

static void
collect (GArray *shapes, const SbNode *parent)
{
  for (const SbNode *node = parent->first; node != NULL; node = node->next)
    {
      SbShape shape = { node, SB_RANK_WORDLESS };

      if (sb_node_is (node, "g") || sb_node_is (node, "a"))
        {
          collect (shapes, node);
          continue;
        }

      if (sb_node_has (node, "class", "title") || sb_node_is (node, "forms"))
        shape.rank = SB_RANK_TITLE;
      else if (is_remark (node))
        continue;
      else if (sb_node_has (node, "class", "footer") || sb_node_has (node, "class", "date-time"))
        shape.rank = SB_RANK_FOOTER;
      else if (has_words (node))
        place (&shape);
      g_array_append_val (shapes, shape);
    }
}

void
sb_odf_read_slide (SbStory *story, const SbNode *node)
{
  SbOdf *odf = story->flow->state;
  g_autoptr (GArray) shapes = g_array_new (FALSE, FALSE, sizeof (SbShape));

  collect (shapes, node);
  sb_order_shapes (shapes);
  for (guint i = 0; i < shapes->len; i++)
    {
      const SbShape *shape = &g_array_index (shapes, SbShape, i);

      odf->is_in_title = shape->rank == SB_RANK_TITLE;
      sb_story_read (story, shape->node);
      sb_story_end (story);
    }
  odf->is_in_title = FALSE;
}
