/* SPDX-License-Identifier: MIT */

/* The paragraphs, lists, tables and notes of ODT and ODP. */

#include "document/office/odf.h"

#include "document/office/list.h"
#include "document/office/readers.h"
#include "document/selection.h"

#define MAX_REPEATS 1024
#define WHITE_SPACE " \t\r\n"

static void
odf_clear (SbOdf *odf)
{
  g_hash_table_unref (odf->paragraph_styles);
  g_hash_table_unref (odf->text_styles);
  g_hash_table_unref (odf->fonts);
  g_hash_table_unref (odf->lists);
  g_hash_table_unref (odf->controls);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbOdf, odf_clear)

/* White space collapses, as in HTML. A single space between words is taken along with them. */
static void
add_text (SbStory *story, const char *text)
{
  while (*text != '\0')
    {
      gsize length = strcspn (text, WHITE_SPACE);

      while (length > 0 && text[length] == ' ' && text[length + 1] > ' ')
        length += 1 + strcspn (text + length + 1, WHITE_SPACE);

      if (length > 0)
        sb_story_add_text (story, text, length);
      else
        sb_story_add_gap (story);
      text += length > 0 ? length : strspn (text, WHITE_SPACE);
    }
}

/* Within a paragraph, an unknown element is a field or the like, and holds what it shows. */
static void
read_other (SbStory *story, const SbNode *node)
{
  if (node->text != NULL)
    {
      if (story->is_in_paragraph)
        add_text (story, node->text);
      return;
    }

  if (sb_node_get (node, "href") != NULL ||
      (!story->is_in_paragraph && sb_node_has_own_text (node)))
    sb_flow_omit_unknown (story->flow, node);

  if (node->first != NULL && sb_odf_is_in (node, ":drawing:"))
    sb_story_read_box (story, node, sb_story_read_children);
  else
    sb_story_read_children (story, node);
}

static void
read_in_look (SbStory *story, const SbNode *node, SbLook look)
{
  SbLook outer = story->look;

  story->look = sb_look_combine (outer, look);
  if (story->look.style & ~outer.style & SB_LOOK_HIDDEN && sb_node_has_text (node))
    sb_flow_omit_hidden (story->flow);
  sb_story_read_children (story, node);
  story->look = outer;
}

static SbTraits
resolve (GHashTable *styles, const SbNode *node)
{
  return sb_styles_resolve (styles, SB_TRAITS_INHERITED (sb_node_get (node, "style-name")));
}

static void
read_span (SbStory *story, const SbNode *node)
{
  read_in_look (story, node, resolve (((SbOdf *) story->flow->state)->text_styles, node).look);
}

static void
read_link (SbStory *story, const SbNode *node)
{
  const char *outer = story->link, *url = sb_node_get (node, "href");

  if (!story->flow->is_plain && url != NULL && *url != '#')
    story->link = sb_document_clean_url (story->flow->document, url, FALSE);
  sb_story_read_children (story, node);
  story->link = outer;
}

static void
read_spaces (SbStory *story, const SbNode *node)
{
  g_autofree char *spaces = g_strnfill (sb_node_get_number (node, "c", 1, MAX_REPEATS), ' ');

  sb_story_add (story, spaces);
}

static gboolean
is_in_item (const SbNode *node)
{
  return (sb_node_is (node->parent, "list-item") || sb_node_is (node->parent, "list-header")) &&
         sb_node_is (node->parent->parent, "list");
}

static SbList *
get_list (SbOdf *odf, const SbNode *list)
{
  return sb_lists_ensure (odf->lists, sb_node_get (list, "style-name"));
}

static void
read_list (SbStory *story, const SbNode *node)
{
  if (!is_in_item (node) && sb_node_get (node, "continue-list") == NULL &&
      !sb_node_is_set (node, "continue-numbering"))
    sb_list_restart (get_list (story->flow->state, node), 0);
  sb_story_read_children (story, node);
}

/* Only its first paragraph has its label, and not even that after a list. */
static void
read_item (SbStory *story, const SbNode *item)
{
  SbOdf *odf = story->flow->state;
  gboolean has_label = sb_node_is (item->parent, "list");

  for (const SbNode *node = item->first; node != NULL; node = node->next)
    {
      gboolean is_paragraph = sb_node_is (node, "p") || sb_node_is (node, "h");

      odf->needs_label = has_label && is_paragraph;
      has_label &= !is_paragraph && !sb_node_is (node, "list");
      sb_story_read (story, node);
    }
  odf->needs_label = FALSE;
}

/* The outermost list has the style for all levels. */
static char *
count_item (SbOdf *odf, const SbNode *item, guint *level)
{
  const SbNode *outermost = item->parent;
  guint start = sb_node_get_number (item, "start-value", G_MAXUINT, SB_LIST_MAX_START);

  for (*level = 0; is_in_item (outermost); outermost = outermost->parent->parent)
    *level = MIN (*level + 1, SB_LIST_LAST_LEVEL);

  if (start != G_MAXUINT)
    sb_list_set_next (get_list (odf, outermost), *level, start);
  return sb_list_count (get_list (odf, outermost), *level);
}

static char *
count_heading (SbOdf *odf, const SbNode *heading, const SbTraits *traits, guint *level)
{
  SbList *outline = sb_lists_ensure (odf->lists, SB_ODF_OUTLINE);
  const char *format;

  *level = sb_odf_get_level (heading, "outline-level");
  format = outline->levels[*level].format;
  return format != NULL && *format != '\0' && traits->list != 0 &&
                 !sb_node_is_set (heading, "is-list-header")
             ? sb_list_count (outline, *level)
             : NULL;
}

/* On a slide nearly all text is a list's, so plain text marks only ticks and boxes. */
static const char *
choose_label (const SbStory *story, const SbNode *paragraph, const char *label)
{
  g_autofree char *tick = NULL;

  if (label == NULL || *label == '\0')
    return NULL;
  if (!((SbOdf *) story->flow->state)->has_slides)
    return label;

  tick = sb_list_dup_tick (label, NULL);
  return sb_node_has_text (paragraph) && (tick != NULL || !story->flow->is_plain) ? label : NULL;
}

static void
read_paragraph (SbStory *story, const SbNode *node)
{
  SbOdf *odf = story->flow->state;
  gboolean is_heading = sb_node_is (node, "h");
  SbTraits traits = SB_TRAITS_INHERITED (sb_node_get (node, "style-name"));
  SbRole role = { 0 };
  g_autofree char *label = NULL;

  if (is_heading || odf->is_in_title)
    traits.heading = sb_odf_get_level (node, "outline-level") + 1;
  traits = sb_styles_resolve (odf->paragraph_styles, traits);

  if (odf->needs_label)
    label = count_item (odf, node->parent, &role.level);
  else if (is_heading && !is_in_item (node))
    label = count_heading (odf, node, &traits, &role.level);

  odf->needs_label = FALSE;
  role.heading = traits.heading;
  role.label = choose_label (story, node, label);
  sb_story_start_paragraph (story, role);
  read_in_look (story, node, traits.look);
  sb_story_end_paragraph (story);
}

static gsize
count_nodes (const SbNode *parent)
{
  gsize count = 1;

  for (const SbNode *node = parent->first; node != NULL; node = node->next)
    count += count_nodes (node);

  return count;
}

/* A repeat is charged for its nodes, or repeats within repeats could take any time for no text. */
static void
read_repeated (SbStory *story, const SbNode *node, const char *attribute, SbElementReader *read)
{
  guint count = sb_node_get_number (node, attribute, 1, MAX_REPEATS);

  if (count > 1)
    sb_flow_charge (story->flow, count * count_nodes (node), 0);
  for (guint i = 0; i < count && story->flow->error == NULL; i++)
    read (story, node);
}

static void
read_cells (SbStory *story, const SbNode *node)
{
  read_repeated (story, node, "number-columns-repeated",
                 sb_node_is (node, "table-cell") ? sb_story_read_cell : sb_story_read_covered_cell);
}

static void
read_row (SbStory *story, const SbNode *node)
{
  sb_story_start_row (story);
  sb_story_read_children (story, node);
}

static void
read_rows (SbStory *story, const SbNode *node)
{
  read_repeated (story, node, "number-rows-repeated", read_row);
}

static void
read_note (SbStory *story, const SbNode *node)
{
  SbBlock *note = sb_flow_add_footnote (story->flow);

  sb_story_add_note_mark (story, note);
  sb_story_read_into (story, note, node, sb_story_read_children);
}

/* The other children give the author and the date. */
static void
read_comment_text (SbStory *story, const SbNode *comment)
{
  for (const SbNode *node = comment->first; node != NULL; node = node->next)
    if (sb_node_is (node, "p") || sb_node_is (node, "list"))
      sb_story_read (story, node);
}

static void
read_comment (SbStory *story, const SbNode *node)
{
  g_autofree char *author = sb_node_dup_text (sb_node_child (node, "creator"));

  sb_story_read_into (story, sb_story_add_comment (story, author), node, read_comment_text);
}

static void
read_speaker_notes (SbStory *story, const SbNode *node)
{
  SbBlock *place = sb_story_get_place (story);

  sb_flow_charge (story->flow, 0, 1);
  sb_story_read_into (story,
                      sb_document_add_note (story->flow->document, place, SB_NOTE_SPEAKER, NULL),
                      node, sb_odf_read_slide);
  sb_flow_drop_if_empty (story->flow, place);
}

/* A slide has fields of the same names, which show what its footer says. */
static void
read_margin (SbStory *story, const SbNode *node)
{
  gboolean is_header = g_str_has_prefix (node->name, "header");

  if (story->depth > 0 || story->is_in_paragraph || story->flow->page > 0 ||
      sb_node_has (node, "display", "false"))
    return;

  sb_story_read_into (story, sb_flow_start_margin (story->flow, is_header), node,
                      sb_story_read_children);
  sb_flow_end_margin (story->flow, is_header);
}

static void
read_page_number (SbStory *story, const SbNode *node)
{
  if (!((SbOdf *) story->flow->state)->has_slides)
    sb_story_read_children (story, node);
}

/* It holds what was deleted. */
static void
read_changes (SbStory *story, const SbNode *node)
{
  if (sb_node_first_element (node) != NULL)
    sb_flow_note_tracked_change (story->flow);
}

static const SbElement elements[] = {
  { "p", read_paragraph },
  { "h", read_paragraph },
  { "span", read_span },
  { "a", read_link },
  { "s", read_spaces },
  { "tab", sb_story_read_tab },
  { "line-break", sb_story_read_break },
  { "list", read_list },
  { "list-item", read_item },
  { "table", sb_story_read_table },
  { "table-row", read_rows },
  { "table-cell", read_cells },
  { "covered-table-cell", read_cells },
  { "note-body", read_note },
  { "annotation", read_comment },
  { "notes", read_speaker_notes },
  { "header", read_margin },
  { "header-left", read_margin },
  { "header-first", read_margin },
  { "footer", read_margin },
  { "footer-left", read_margin },
  { "footer-first", read_margin },
  { "page-number", read_page_number },
  { "tracked-changes", read_changes },

  { "note-citation" },
  { "number" }, /* a copy of a label */
  { "ruby-text" },
  { "script" },
  { "scripts" },
  { "event-listeners" },
  { "index-title-template" },
  { "section-source" }, /* the section has a copy of its text */

  { "sound" }, /* of a transition */
  { "par" },   /* an animation */
  { NULL },
};

/* The texts of footers are declared once, and slides name them. */
static void
read_slide (SbStory *story, const SbNode *slide, GHashTable *footers)
{
  const char *name = sb_node_get (slide, "use-footer-name");
  g_autofree char *footer =
      sb_node_dup_text (name != NULL ? g_hash_table_lookup (footers, name) : NULL);

  sb_odf_read_slide (story, slide);
  sb_story_add (story, footer);
  sb_story_end (story);
  for (const SbNode *notes = sb_node_child (slide, "notes"); notes != NULL;
       notes = sb_node_twin (notes))
    sb_story_read (story, notes);
  for (const SbNode *comment = sb_node_child (slide, "annotation"); comment != NULL;
       comment = sb_node_twin (comment))
    sb_story_read (story, comment);
}

static void
read_slides (SbFlow *flow)
{
  g_autoptr (SbPart) part = sb_part_new (flow, "content.xml");
  g_autoptr (GPtrArray) slides = g_ptr_array_new ();
  g_autoptr (GHashTable) footers = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) numbers = NULL;
  const SbNode *root = sb_part_get_root (part);
  const SbNode *show = sb_node_child (sb_node_child (root, "body"), "presentation");
  SbStory story = { flow, flow->document->body };

  sb_story_read_children (&story, sb_node_child (root, "font-face-decls"));
  if (sb_node_child (root, "automatic-styles") != NULL)
    sb_story_read (&story, sb_node_child (root, "automatic-styles"));
  for (const SbNode *node = sb_node_first_element (show); node != NULL; node = node->next)
    if (sb_node_is (node, "page"))
      g_ptr_array_add (slides, (gpointer) node);
    else if (sb_node_is (node, "footer-decl") && sb_node_get (node, "name") != NULL)
      g_hash_table_insert (footers, (gpointer) sb_node_get (node, "name"), (gpointer) node);

  if (flow->error == NULL)
    numbers = sb_select_pages (flow->document->source, slides->len, &flow->error);
  for (guint i = 0; numbers != NULL && i < numbers->len && flow->error == NULL; i++)
    {
      guint number = g_array_index (numbers, guint, i);

      story.parent = sb_flow_add_page (flow, number);
      read_slide (&story, slides->pdata[number - 1], footers);
    }
}

static void
read_text (SbFlow *flow)
{
  static const char *const containers[] = {
    "body", "text", "section", "table", "table-rows", NULL
  };
  SbStory story = { flow, flow->document->body };

  if (sb_package_has (flow->package, "styles.xml"))
    sb_story_read_part (&story, "styles.xml", containers);
  sb_story_read_part (&story, "content.xml", containers);
}

gboolean
sb_odf_read (SbDocument *document, SbPackage *package, GError **error)
{
  g_auto (SbOdf) odf = {
    .has_slides = document->source->format == SB_FORMAT_ODP,
    .paragraph_styles = sb_styles_new (),
    .text_styles = sb_styles_new (),
    .fonts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .lists = sb_lists_new (),
    .controls = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  g_autoptr (SbFlow) flow = sb_flow_new (document, package, read_other, &odf);

  sb_flow_add_elements (flow, elements);
  sb_flow_add_elements (flow, sb_odf_style_elements);
  sb_flow_add_elements (flow, sb_odf_frame_elements);
  if (odf.has_slides)
    read_slides (flow);
  else
    read_text (flow);

  return sb_flow_finish (flow, error);
}
