/* SPDX-License-Identifier: MIT */

/* What each HTML element means for the tree. One that is not named here only gives its text. */

#include "document/markup/html-reader.h"

#define POINTS_PER_PIXEL 0.75

typedef void ElementFunc (SbHtmlReader *reader, const GumboNode *element);

static const char *
intern (SbHtmlReader *reader, const char *text)
{
  return g_string_chunk_insert_const (reader->builder.document->strings, text != NULL ? text : "");
}

static void
skip (SbHtmlReader *reader, const GumboNode *element)
{
}

static void
read_heading (SbHtmlReader *reader, const GumboNode *element)
{
  SbDocument *document = reader->builder.document;
  SbBlock *heading = sb_builder_add_block (&reader->builder, SB_BLOCK_HEADING);

  heading->number = (int) (element->v.element.tag - GUMBO_TAG_H1) + 1;
  sb_html_read_leaf (reader, element, heading);
  sb_builder_name_heading (&reader->builder, heading, reader->slugs);
  if (document->title == NULL && heading->number == 1 && heading->text->len > 0)
    document->title = sb_block_dup_label (heading);
}

static void
read_code (SbHtmlReader *reader, const GumboNode *element)
{
  static GRegex *regex;
  const GumboVector *children = &element->v.element.children;
  const GumboNode *inner =
      children->length > 0 && sb_html_get_tag (children->data[0]) == GUMBO_TAG_CODE
          ? children->data[0]
          : element;
  g_autofree char *syntax = sb_regex_capture (sb_regex_once (&regex, "\\blanguage-([\\w+#.-]+)"),
                                              sb_html_get_attribute (inner, "class"));
  SbBlock *code = sb_builder_add_block (&reader->builder, SB_BLOCK_CODE);

  sb_html_read_leaf (reader, element, code);
  code->align = SB_ALIGN_LEFT;
  code->syntax = intern (reader, syntax);
  if (g_str_has_suffix (code->text->str, "\n"))
    g_string_truncate (code->text, --g_array_index (code->spans, SbSpan, 0).end);
}

static void
read_quote (SbHtmlReader *reader, const GumboNode *element)
{
  sb_html_read_container (reader, element, sb_builder_add_block (&reader->builder, SB_BLOCK_QUOTE));
}

static void
read_rule (SbHtmlReader *reader, const GumboNode *element)
{
  sb_builder_add_block (&reader->builder, SB_BLOCK_RULE);
}

static void
read_table (SbHtmlReader *reader, const GumboNode *element)
{
  if (sb_html_is_data_table (element))
    sb_html_read_table (reader, element);
  else
    sb_html_read_block (reader, element);
}

static void
read_line_break (SbHtmlReader *reader, const GumboNode *element)
{
  sb_builder_add_line_break (&reader->builder);
}

/* A relative address in a book or a mail leads nowhere once the text is out of it. */
static const char *
clean_url (SbDocument *document, const char *url, gboolean is_image)
{
  const char *clean = sb_document_clean_url (document, url, is_image);

  return clean != NULL && (document->source->depth == 0 || g_uri_peek_scheme (clean) != NULL)
             ? clean
             : NULL;
}

static void
read_link (SbHtmlReader *reader, const GumboNode *element)
{
  reader->builder.format.link =
      clean_url (reader->builder.document, sb_html_get_attribute (element, "href"), FALSE);
  if (!sb_html_has_attribute (element, "data-footnote-backref", NULL))
    sb_html_read_children (reader, element);
}

static void
read_image (SbHtmlReader *reader, const GumboNode *element)
{
  SbBuilder *builder = &reader->builder;
  const char *url = sb_html_get_attribute (element, "src");
  gboolean is_in_code = builder->leaf != NULL && builder->leaf->kind == SB_BLOCK_CODE;
  SbFigure figure = { .alt = intern (reader, sb_html_get_attribute (element, "alt")),
                      .width = sb_html_get_number (element, "width", 0) * POINTS_PER_PIXEL };

  if (builder->document->purpose == SB_FOR_MARKDOWN)
    figure.url = clean_url (reader->builder.document, url, TRUE);
  else if (builder->document->purpose == SB_FOR_LAYOUT && url != NULL && *url != '\0')
    sb_markup_load_picture (builder->document, intern (reader, url), &figure.picture,
                            &reader->error);

  if (figure.picture != NULL && figure.width == 0)
    figure.width = figure.picture->width;
  if (!is_in_code &&
      (figure.url != NULL || figure.picture != NULL ||
       (builder->document->purpose == SB_FOR_MARKDOWN && builder->document->source->depth > 0)))
    sb_builder_add_figure (builder, &figure);
  else if (builder->document->purpose >= SB_FOR_MARKDOWN ||
           builder->document->source->format == SB_FORMAT_MARKDOWN)
    sb_builder_add_text (builder, figure.alt);
}

/* What it shows is in another file, or is drawn. Its children are only for browsers that cannot. */
static void
read_embedded (SbHtmlReader *reader, const GumboNode *element)
{
  GumboTag tag = element->v.element.tag;

  sb_report_omit (reader->builder.document->report, 0,
                  tag == GUMBO_TAG_AUDIO || tag == GUMBO_TAG_VIDEO    ? "sound or video"
                  : tag == GUMBO_TAG_IFRAME || tag == GUMBO_TAG_FRAME ? "frame"
                                                                      : "embedded object");
  if (tag != GUMBO_TAG_IFRAME)
    sb_html_read_children (reader, element);
}

static void
read_ruby_text (SbHtmlReader *reader, const GumboNode *element)
{
  sb_builder_add_text (&reader->builder, "(");
  sb_html_read_children (reader, element);
  sb_builder_add_text (&reader->builder, ")");
}

static void
set_fact (char **fact, const char *text)
{
  static GRegex *spaces;
  g_autofree char *value =
      g_regex_replace_literal (sb_regex_once (&spaces, "[ \\t\\r\\n]+"), text, -1, 0, " ", 0, NULL);

  if (*fact == NULL && *g_strstrip (value) != '\0')
    *fact = g_steal_pointer (&value);
}

static void
read_title (SbHtmlReader *reader, const GumboNode *element)
{
  const GumboVector *children = &element->v.element.children;

  if (element->v.element.tag_namespace == GUMBO_NAMESPACE_HTML && children->length > 0)
    set_fact (&reader->builder.document->title, ((GumboNode *) children->data[0])->v.text.text);
}

static void
read_meta (SbHtmlReader *reader, const GumboNode *element)
{
  if (sb_html_has_attribute (element, "name", "author") &&
      sb_html_has_attribute (element, "content", NULL))
    set_fact (&reader->builder.document->author, sb_html_get_attribute (element, "content"));
}

static const struct
{
  const char *tags;
  ElementFunc *read;
  gboolean is_block;
  SbStyle style;
} meanings[] = {
  { "script style noembed noframes datalist rp desc", skip },
  { "address article aside caption center dd details div dl fieldset figcaption figure footer form "
    "header hgroup legend main nav option p section td textarea th tr",
    sb_html_read_block, TRUE },
  { "dt summary", sb_html_read_block, TRUE, SB_STYLE_BOLD },
  { "h1 h2 h3 h4 h5 h6", read_heading, TRUE },
  { "pre listing xmp plaintext", read_code, TRUE },
  { "blockquote", read_quote, TRUE },
  { "ul ol menu dir", sb_html_read_list, TRUE },
  { "li", sb_html_read_item, TRUE },
  { "hr", read_rule, TRUE },
  { "table", read_table, TRUE },
  { "br", read_line_break },
  { "a", read_link },
  { "img", read_image },
  { "input", sb_html_read_input },
  { "math", sb_html_read_math },
  { "select", sb_html_read_select },
  { "audio canvas embed frame iframe object video", read_embedded },
  { "rt", read_ruby_text },
  { "title", read_title },
  { "meta", read_meta },
  { "b strong", sb_html_read_children, FALSE, SB_STYLE_BOLD },
  { "i em cite dfn var", sb_html_read_children, FALSE, SB_STYLE_ITALIC },
  { "s del strike", sb_html_read_children, FALSE, SB_STYLE_STRUCK },
  { "u ins mark", sb_html_read_children, FALSE, SB_STYLE_UNDERLINED },
  { "sup", sb_html_read_children, FALSE, SB_STYLE_RAISED },
  { "sub", sb_html_read_children, FALSE, SB_STYLE_LOWERED },
  { "code kbd samp tt", sb_html_read_children, FALSE, SB_STYLE_CODE },
  { "", sb_html_read_children },
};

static guint
find_meaning (GumboTag tag)
{
  static guint8 by_tag[GUMBO_TAG_LAST];
  static gboolean is_filled;

  if (!is_filled)
    memset (by_tag, G_N_ELEMENTS (meanings) - 1, sizeof by_tag);
  for (guint i = 0; !is_filled && i < G_N_ELEMENTS (meanings); i++)
    {
      g_auto (GStrv) names = g_strsplit (meanings[i].tags, " ", -1);

      for (char **name = names; *name != NULL; name++)
        by_tag[gumbo_tag_enum (*name)] = i;
    }

  is_filled = TRUE;
  return by_tag[tag];
}

static void
add_page_break (SbBuilder *builder, const char *asked_side, const char *side)
{
  if (asked_side != NULL && g_ascii_strcasecmp (asked_side, side) == 0 && !builder->is_pinned)
    sb_builder_add_block (builder, SB_BLOCK_PAGE_BREAK);
}

/* A heading or a cell has no blocks inside it, only lines. */
static void
read_as_lines (SbHtmlReader *reader, const GumboNode *element, ElementFunc *read)
{
  if (read == read_code)
    reader->inherited.keeps_lines = TRUE;
  else if (read == read_table)
    reader->inherited.joins_cells = sb_html_is_data_table (element);

  if (element->v.element.tag == GUMBO_TAG_TR && reader->inherited.joins_cells)
    sb_html_read_inner_row (reader, element);
  else
    sb_html_read_block (reader, element);
}

/* A style sheet sets it apart, as it would a table's own cell. */
static gboolean
acts_as_cell (const GumboNode *element)
{
  const char *role = sb_html_get_attribute (element, "role");

  return role != NULL && element->v.element.tag == GUMBO_TAG_SPAN &&
         (g_str_has_suffix (role, "cell") || g_str_has_suffix (role, "header"));
}

static void
read_element (SbHtmlReader *reader, const GumboNode *element, GumboTag tag)
{
  static GRegex *regex;
  SbBuilder *builder = &reader->builder;
  SbSpan outer = builder->format;
  SbHtmlInherited inherited = reader->inherited;
  guint meaning = find_meaning (tag);
  const char *id = sb_html_get_attribute (element, "id");
  g_autofree char *break_side =
      sb_html_find_in_style (element, &regex, "(?i)break-(before|after)\\s*:\\s*(always|page)");

  if (id == NULL && tag == GUMBO_TAG_A)
    id = sb_html_get_attribute (element, "name");
  if (id != NULL && *id != '\0')
    g_ptr_array_add (builder->names, (gpointer) intern (reader, id));

  add_page_break (builder, break_side, "before");
  builder->format.style |= meanings[meaning].style;
  sb_html_apply_style (reader, element, meanings[meaning].is_block);
  if (meanings[meaning].is_block ? builder->is_pinned : acts_as_cell (element))
    read_as_lines (reader, element, meanings[meaning].read);
  else
    meanings[meaning].read (reader, element);
  builder->format = outer;
  reader->inherited = inherited;
  add_page_break (builder, break_side, "after");
}

gboolean
sb_markup_read_html (SbDocument *document, const char *html, const SbSheetLoader *loader,
                     GError **error)
{
  g_autoptr (GumboOutput) output = sb_markup_parse_html (document->source, html, error);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GHashTable) slugs = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) sheets = g_ptr_array_new ();
  G_GNUC_UNUSED g_autoptr (SbStyleSheet) own_sheet = NULL;
  SbHtmlReader reader = {
    { document, document->body, .names = names }, slugs, sheets, read_element
  };

  if (output == NULL)
    return FALSE;

  if (document->source->format != SB_FORMAT_MARKDOWN)
    own_sheet = sb_html_read_sheets (&reader, output->root, loader);
  sb_html_read_children (&reader, output->root);
  if (reader.error != NULL)
    g_propagate_error (error, reader.error);
  return reader.error == NULL;
}
