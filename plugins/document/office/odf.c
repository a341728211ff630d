/* SPDX-License-Identifier: MIT */

/* The text of ODT and ODP. */

#include "document/office/flow.h"
#include "document/office/list.h"
#include "document/office/readers.h"
#include "document/selection.h"

#define TEXT_NAMESPACE "urn:oasis:names:tc:opendocument:xmlns:text:1.0"
#define MAX_REPEATS 1024

/* No style can have this name. */
#define OUTLINE " outline"

typedef struct
{
  GPtrArray *slides; /* their texts; NULL for ODT */

  GHashTable *lists;      /* by the name of their style */
  GHashTable *unnumbered; /* the styles of headings that stand outside the outline */
  SbList *defined;        /* whose style is being read */
  SbList *list;           /* that is open */
  guint open_lists;
  gboolean needs_label;
} Reader;

static void
reader_clear (Reader *reader)
{
  g_clear_pointer (&reader->slides, g_ptr_array_unref);
  g_hash_table_unref (reader->lists);
  g_hash_table_unref (reader->unnumbered);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static gboolean
is_in_paragraph (const xmlNode *node)
{
  for (node = node->parent; node->type == XML_ELEMENT_NODE && node->ns != NULL &&
                            xmlStrEqual (node->ns->href, BAD_CAST TEXT_NAMESPACE);
       node = node->parent)
    if (xmlStrEqual (node->name, BAD_CAST "p") || xmlStrEqual (node->name, BAD_CAST "h"))
      return TRUE;

  return FALSE;
}

/* White space collapses, as in HTML. */
static void
add_text (SbFlow *flow)
{
  const xmlNode *node = sb_flow_get_node (flow);
  g_auto (GStrv) words = NULL;

  if (!is_in_paragraph (node))
    return;

  words = g_strsplit_set ((const char *) node->content, " \t\r\n", -1);
  for (gsize i = 0; words[i] != NULL; i++)
    {
      if (i > 0)
        sb_flow_add_gap (flow);
      sb_flow_add (flow, words[i]);
    }
}

static void
add_spaces (SbFlow *flow)
{
  g_autofree char *spaces = g_strnfill (sb_flow_get_number (flow, "c", 1, MAX_REPEATS), ' ');

  sb_flow_add (flow, spaces);
}

static void
end_cell (SbFlow *flow)
{
  g_autofree char *text = sb_flow_take_aside (flow);
  guint count = sb_flow_get_number (flow, "number-columns-repeated", 1, MAX_REPEATS);

  for (guint i = 0; i < count && !sb_flow_is_full (flow); i++)
    {
      sb_flow_start_cell (flow);
      sb_flow_add (flow, text);
      sb_flow_end_paragraph (flow);
      sb_flow_end_cell (flow);
    }
}

static void
define_list (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  g_autofree char *name = sb_flow_get_attribute (flow, "name");

  reader->defined = sb_lists_ensure (reader->lists, name);
}

static void
define_outline (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);

  reader->defined = sb_lists_ensure (reader->lists, OUTLINE);
}

/* From 0, where the file counts from 1. */
static guint
get_level (SbFlow *flow, const char *attribute)
{
  return MAX (sb_flow_get_number (flow, attribute, 1, SB_LIST_LAST_LEVEL + 1), 1) - 1;
}

static void
define_level (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  guint index = get_level (flow, "level");
  guint parents = MIN (get_level (flow, "display-levels"), index);
  g_autofree char *prefix = sb_flow_get_attribute (flow, "num-prefix");
  g_autofree char *suffix = sb_flow_get_attribute (flow, "num-suffix");
  GString *pattern = g_string_new (prefix);
  SbListLevel *level = &reader->defined->levels[index];

  for (guint i = index - parents; i <= index; i++)
    g_string_append_printf (pattern, "%%%u%s", i + 1, i < index ? "." : "");
  g_string_append (pattern, suffix != NULL ? suffix : "");

  sb_list_set_text (&level->pattern, g_string_free (pattern, FALSE));
  sb_list_set_text (&level->format, sb_flow_get_attribute (flow, "num-format"));
  level->start = sb_flow_get_number (flow, "start-value", 1, SB_LIST_MAX_START);
}

static gboolean
is_unnumbered (SbFlow *flow, const char *attribute)
{
  Reader *reader = sb_flow_get_state (flow);
  g_autofree char *style = sb_flow_get_attribute (flow, attribute);

  return style != NULL && g_hash_table_contains (reader->unnumbered, style);
}

static void
define_style (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  g_autofree char *name = sb_flow_get_attribute (flow, "name");
  g_autofree char *list = sb_flow_get_attribute (flow, "list-style-name");

  if (name != NULL && (list != NULL ? *list == '\0' : is_unnumbered (flow, "parent-style-name")))
    g_hash_table_add (reader->unnumbered, g_steal_pointer (&name));
}

static void
start_list (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  g_autofree char *style = sb_flow_get_attribute (flow, "style-name");
  g_autofree char *continued = sb_flow_get_attribute (flow, "continue-list");

  if (reader->open_lists++ > 0)
    return;

  reader->list = sb_lists_ensure (reader->lists, style);
  if (continued == NULL && !sb_flow_has_attribute (flow, "continue-numbering", "true"))
    sb_list_restart (reader->list, 0);
}

static void
end_list (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);

  reader->open_lists--;
  reader->needs_label = FALSE;
}

static guint
get_list_level (const Reader *reader)
{
  return MIN (reader->open_lists - 1, SB_LIST_LAST_LEVEL);
}

/* On a slide nearly all text is a list's, and PPTX gives none a label either. */
static void
start_item (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  guint start = sb_flow_get_number (flow, "start-value", G_MAXUINT, SB_LIST_MAX_START);

  reader->needs_label = reader->open_lists > 0 && reader->slides == NULL;
  if (reader->needs_label && start != G_MAXUINT)
    sb_list_set_next (reader->list, get_list_level (reader), start);
}

static void
add_label (SbFlow *flow, SbList *list, guint level)
{
  g_autofree char *label = sb_list_count (list, level);

  sb_flow_add (flow, label);
}

static void
start_paragraph (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);

  if (reader->needs_label)
    add_label (flow, reader->list, get_list_level (reader));
  reader->needs_label = FALSE;
}

static void
start_heading (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);
  SbList *outline = sb_lists_ensure (reader->lists, OUTLINE);
  guint level = get_level (flow, "outline-level");
  const char *format = outline->levels[level].format;

  if (reader->open_lists > 0)
    start_paragraph (flow);
  else if (format != NULL && *format != '\0' && !is_unnumbered (flow, "style-name") &&
           !sb_flow_has_attribute (flow, "is-list-header", "true"))
    add_label (flow, outline, level);
}

static void
end_note (SbFlow *flow)
{
  g_autofree char *text = sb_flow_take_aside (flow);

  sb_flow_add_note (flow, text);
}

static void
start_margin (SbFlow *flow)
{
  if (sb_flow_has_attribute (flow, "display", "false"))
    sb_flow_skip (flow);
  else
    sb_flow_start_aside (flow);
}

static void
end_margin (SbFlow *flow)
{
  g_autofree char *text = sb_flow_take_aside (flow);

  if (g_str_has_prefix ((const char *) sb_flow_get_node (flow)->name, "header"))
    sb_flow_add_header (flow, text);
  else
    sb_flow_add_footer (flow, text);
}

static void
end_slide (SbFlow *flow)
{
  Reader *reader = sb_flow_get_state (flow);

  if (reader->slides != NULL && sb_flow_is_in (flow, "presentation"))
    g_ptr_array_add (reader->slides, sb_flow_take (flow));
}

static void
skip_slide_number (SbFlow *flow)
{
  if (((Reader *) sb_flow_get_state (flow))->slides != NULL)
    sb_flow_skip (flow);
}

#define SHAPE(name)                                                                                \
  {                                                                                                \
    name, sb_flow_start_aside, sb_flow_end_aside                                                   \
  }

static const SbElement elements[] = {
  { SB_ELEMENT_TEXT, add_text },
  { "p", start_paragraph, sb_flow_end_paragraph },
  { "h", start_heading, sb_flow_end_paragraph },
  { "s", add_spaces },
  { "tab", sb_flow_add_tab },
  { "line-break", sb_flow_add_break },
  { "page", NULL, end_slide },

  { "table-row", NULL, sb_flow_end_row },
  { "table-cell", sb_flow_start_aside, end_cell },
  { "covered-table-cell", sb_flow_start_aside, end_cell },

  { "list", start_list, end_list },
  { "list-item", start_item },
  { "style", define_style },
  { "list-style", define_list },
  { "outline-style", define_outline },
  { "list-level-style-number", define_level },
  { "outline-level-style", define_level },

  SHAPE ("frame"),
  SHAPE ("custom-shape"),
  SHAPE ("rect"),
  SHAPE ("ellipse"),
  SHAPE ("circle"),
  SHAPE ("polygon"),
  SHAPE ("polyline"),
  SHAPE ("path"),
  SHAPE ("line"),
  SHAPE ("connector"),
  SHAPE ("caption"),
  { "note-body", sb_flow_start_aside, end_note },
  { "header", start_margin, end_margin },
  { "header-left", start_margin, end_margin },
  { "header-first", start_margin, end_margin },
  { "footer", start_margin, end_margin },
  { "footer-left", start_margin, end_margin },
  { "footer-first", start_margin, end_margin },

  { "page-number", skip_slide_number },
  { "tracked-changes", sb_flow_skip }, /* holds what was deleted */
  { "annotation", sb_flow_skip },
  { "note-citation", sb_flow_skip },
  { "number", sb_flow_skip }, /* a copy of a label */
  { "ruby-text", sb_flow_skip },
  { "script", sb_flow_skip },
  { SB_ELEMENT_LAST },
};

gboolean
sb_odf_read (SbDocument *document, SbPackage *package, GError **error)
{
  const SbSource *source = document->source;
  g_auto (Reader) reader = {
    .lists = sb_lists_new (),
    .unnumbered = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  g_autoptr (SbFlow) flow = sb_flow_new (source, package, &reader);
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) numbers = NULL;

  reader.defined = sb_lists_ensure (reader.lists, NULL);
  if (source->format == SB_FORMAT_ODP)
    reader.slides = g_ptr_array_ref (texts);
  else if (sb_package_has (package, "styles.xml") &&
           !sb_flow_read (flow, "styles.xml", elements, error))
    return FALSE;

  if (!sb_flow_read (flow, "content.xml", elements, error))
    return FALSE;
  if (reader.slides == NULL)
    g_ptr_array_add (texts, sb_flow_take (flow));

  numbers = sb_select_pages (source, texts->len, error);
  for (guint i = 0; numbers != NULL && i < numbers->len; i++)
    {
      guint number = g_array_index (numbers, guint, i);

      g_string_assign (sb_block_add (source->format == SB_FORMAT_ODP
                                         ? sb_document_add_page (document, number)
                                         : document->body,
                                     SB_BLOCK_PLAIN)
                           ->text,
                       texts->pdata[number - 1]);
    }

  return numbers != NULL;
}
