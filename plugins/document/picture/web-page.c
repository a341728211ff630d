/* SPDX-License-Identifier: MIT */

#include "document/picture/web-page.h"

#include "base/bounds.h"
#include "document/markup/read.h"
#include "document/picture/inline-svg.h"

#define POINTS_PER_PIXEL 0.75
#define MAX_EXPLAINED 3

/* A picture is spelled out each time it is used, and the page's styles for each drawing. */
#define MAX_EMBEDDED_BYTES (128 * SB_MIB)

/* Such as "width: 20px", in a style. */
#define DECLARATION(property) "(?i)(?<![\\w-])" property "\\s*:\\s*([^;]*);?"

typedef struct
{
  const char *start, *end; /* in the page */
  char *text;
} Replacement;

typedef struct
{
  SbDocument *document;
  double max_width, max_height;
  SbSvgContext svg;
  GArray *replacements;
  GHashTable *failed; /* the URLs */
  gsize n_bytes;
} Page;

static const char *
get_attribute (const GumboNode *node, const char *name)
{
  const GumboAttribute *attribute = gumbo_get_attribute (&node->v.element.attributes, name);

  return attribute != NULL ? attribute->value : NULL;
}

/* Loading */

static gboolean
has_room (Page *page, gsize n_bytes)
{
  if (page->n_bytes + n_bytes <= MAX_EMBEDDED_BYTES)
    {
      page->n_bytes += n_bytes;
      return TRUE;
    }

  sb_report_omit (page->document->report, 0, "image");
  sb_report_remark (page->document->report, "The page's images are too large in all. Split it.");
  return FALSE;
}

static gboolean
is_remote (const char *url)
{
  const char *scheme = g_uri_peek_scheme (url);

  return scheme != NULL ? !g_str_equal (scheme, "file") && !g_str_equal (scheme, "data")
                        : g_str_has_prefix (url, "//");
}

static const SbPicture *
load (Page *page, const char *given)
{
  SbDocument *document = page->document;
  g_autofree char *trimmed = g_strstrip (g_strdup (given));
  const char *url = sb_document_intern (document, trimmed);
  guint n_withheld = document->n_withheld;
  g_autoptr (GError) error = NULL;
  const SbPicture *picture = NULL;

  if (!sb_markup_load_picture (document, url, &picture, &error) &&
      g_hash_table_add (page->failed, (gpointer) url) &&
      g_hash_table_size (page->failed) <= MAX_EXPLAINED)
    sb_report_remark (document->report, "%s", error->message);
  if (document->n_withheld > n_withheld)
    sb_report_remark (document->report, "Local images are left out, as assets is empty.");
  if (is_remote (url))
    sb_report_remark (document->report, "Remote images are never fetched. To show one, save it and "
                                        "give it in assets.");

  if (picture == NULL)
    sb_report_omit (document->report, 0, is_remote (url) ? "remote image" : "image");
  return picture;
}

static char *
to_data_uri (const char *type, gconstpointer data, gsize length)
{
  g_autofree char *encoded = g_base64_encode (data, length);

  return g_strconcat ("data:image/", type, ";base64,", encoded, NULL);
}

static char *
spell_out (Page *page, const SbPicture *picture)
{
  if (picture == NULL || !has_room (page, g_bytes_get_size (picture->bytes)))
    return NULL;

  return to_data_uri (picture->is_jpeg ? "jpeg" : "png", g_bytes_get_data (picture->bytes, NULL),
                      g_bytes_get_size (picture->bytes));
}

static char *
embed_in_svg (const char *url, gpointer page)
{
  return spell_out (page, load (page, url));
}

/* Sizes */

/* In pixels, or 0 if it is not given. A share of the width around it is negative, in per cent. */
static double
get_length (const GumboNode *node, const char *name, GRegex *declaration)
{
  static const struct
  {
    const char *name;
    double pixels;
  } units[] = {
    { "", 1 },    { "px", 1 },         { "pt", 96 / 72.0 }, { "pc", 16 },  { "in", 96 },
    { "em", 16 }, { "cm", 96 / 2.54 }, { "mm", 96 / 25.4 }, { "rem", 16 }, { "%", -1 },
  };
  const char *style = get_attribute (node, "style");
  g_autofree char *text = style != NULL ? sb_regex_capture (declaration, style) : NULL;
  char *unit;
  double number;

  if (text == NULL && (text = g_strdup (get_attribute (node, name))) == NULL)
    return 0;

  number = g_ascii_strtod (text, &unit);
  unit[strcspn (unit, " !")] = '\0';
  for (gsize i = 0; number > 0 && i < G_N_ELEMENTS (units); i++)
    if (g_ascii_strcasecmp (unit, units[i].name) == 0)
      return MIN (number, G_MAXINT) * units[i].pixels;
  return 0;
}

/* The width around @node, as if the cells of each row were equally wide. */
static double
estimate_room (const Page *page, const GumboNode *node)
{
  double width = page->max_width;

  for (; node->type == GUMBO_NODE_ELEMENT; node = node->parent)
    if (node->v.element.tag == GUMBO_TAG_TR)
      {
        const GumboVector *children = &node->v.element.children;
        guint n_cells = 0;

        for (guint i = 0; i < children->length && n_cells < page->max_width; i++)
          n_cells += ((const GumboNode *) children->data[i])->type == GUMBO_NODE_ELEMENT;
        width /= MAX (n_cells, 1);
      }

  return width;
}

/* These give 0 for a side that is not given. LibreOffice would distort a picture whose width is a
 * share, so that becomes pixels too. */
static double
get_width (const Page *page, const GumboNode *node)
{
  static GRegex *declaration;
  double width = get_length (node, "width", sb_regex_once (&declaration, DECLARATION ("width")));

  return width < 0 ? -width / 100 * estimate_room (page, node) : width;
}

static double
get_height (const GumboNode *node)
{
  static GRegex *declaration;
  double height = get_length (node, "height", sb_regex_once (&declaration, DECLARATION ("height")));

  return MAX (height, 0);
}

/* LibreOffice knows no max-width, and would cut off what is wider than the paper. */
static void
write_size (const Page *page, const GumboNode *node, const SbPicture *picture, GString *tag)
{
  double width = get_width (page, node), height = get_height (node);
  double aspect = (double) picture->columns / picture->rows, scale;

  if (width == 0)
    width = height > 0 ? height * aspect : picture->width / POINTS_PER_PIXEL;
  if (height == 0)
    height = width / aspect;

  scale = MIN (1, MIN (page->max_width / width, page->max_height / height));
  g_string_append_printf (tag, " width=\"%.0f\" height=\"%.0f\"", MAX (width * scale, 1),
                          MAX (height * scale, 1));
}

/* Elements */

static const SbPicture *
draw (Page *page, const GumboNode *node)
{
  g_autoptr (GString) svg = NULL;
  g_autofree char *uri = NULL;

  if (!has_room (page, page->svg.styles->len))
    return NULL;

  svg = sb_svg_write (&page->svg, node, get_width (page, node), get_height (node));
  uri = has_room (page, svg->len) ? to_data_uri ("svg+xml", svg->str, svg->len) : NULL;
  return uri != NULL ? load (page, uri) : NULL;
}

static void
write_attribute (GString *tag, const char *name, const char *value)
{
  g_autofree char *escaped = value != NULL ? g_markup_escape_text (value, -1) : NULL;

  if (escaped != NULL)
    g_string_append_printf (tag, " %s=\"%s\"", name, escaped);
}

/* Without a picture, its alt text stands for it. */
static char *
write_image (Page *page, const GumboNode *node, const SbPicture *picture)
{
  static const char *const kept[] = {
    "alt", "align", "border", "hspace", "vspace", "id", "usemap"
  };
  static GRegex *sizes;
  const char *alt = get_attribute (node, "alt"), *style = get_attribute (node, "style");
  g_autofree char *uri = spell_out (page, picture);
  g_autofree char *other_style = NULL;
  GString *tag;

  if (uri == NULL)
    return g_markup_escape_text (alt != NULL ? alt : "", -1);

  tag = g_string_new ("<img");
  for (gsize i = 0; i < G_N_ELEMENTS (kept); i++)
    write_attribute (tag, kept[i], get_attribute (node, kept[i]));
  if (style != NULL)
    other_style = g_regex_replace_literal (sb_regex_once (&sizes, DECLARATION ("(?:width|height)")),
                                           style, -1, 0, "", 0, NULL);
  write_attribute (tag, "style", other_style);
  write_size (page, node, picture, tag);
  g_string_append_printf (tag, " src=\"%s\">", uri);
  return g_string_free (tag, FALSE);
}

/* Of an element that lacks its end tag too. */
static const char *
find_end (const GumboNode *node)
{
  const GumboElement *element = &node->v.element;
  const char *end;

  if (node->type != GUMBO_NODE_ELEMENT)
    return node->v.text.original_text.data + node->v.text.original_text.length;
  if (element->original_end_tag.length > 0)
    return element->original_end_tag.data + element->original_end_tag.length;

  end = element->original_tag.data + element->original_tag.length;
  return element->children.length > 0
             ? find_end (element->children.data[element->children.length - 1])
             : end;
}

static void
replace (Page *page, const GumboNode *node, char *text)
{
  const GumboStringPiece *tag = &node->v.element.original_tag;
  const char *end = node->v.element.tag == GUMBO_TAG_IMG ? NULL : find_end (node);
  Replacement replacement = { tag->data, MAX (end, tag->data + tag->length), text };

  g_array_append_val (page->replacements, replacement);
}

static gboolean
is_hidden (const GumboNode *node)
{
  static GRegex *hidden;
  const char *style = get_attribute (node, "style");

  return get_attribute (node, "hidden") != NULL ||
         (style != NULL &&
          g_regex_match (sb_regex_once (&hidden, "(?i)display\\s*:\\s*none"), style, 0, NULL));
}

/* Returns: (nullable): the address of the picture that @node shows, if it is such an element. */
static char *
find_address (const GumboNode *node)
{
  static GRegex *first_choice, *picture_name;
  GumboTag tag = node->v.element.tag;
  const char *address = get_attribute (node, tag == GUMBO_TAG_OBJECT ? "data" : "src");
  const char *choices = get_attribute (node, "srcset");

  if (address == NULL || *address == '\0')
    return tag == GUMBO_TAG_IMG && choices != NULL
               ? sb_regex_capture (sb_regex_once (&first_choice, "(\\S*[^\\s,])"), choices)
               : NULL;

  sb_regex_once (&picture_name, "(?i)^data:image/|\\.(svg|png|jpe?g|gif|webp|avif)($|[?#])");
  return tag == GUMBO_TAG_IMG || ((tag == GUMBO_TAG_OBJECT || tag == GUMBO_TAG_EMBED) &&
                                  g_regex_match (picture_name, address, 0, NULL))
             ? g_strdup (address)
             : NULL;
}

static gboolean
has_background (const char *css)
{
  static GRegex *background;

  sb_regex_once (&background, "(?i)background(-image)?\\s*:[^;{}]{0,200}?url\\(");
  return css != NULL && g_regex_match (background, css, 0, NULL);
}

static void
report_unshown (const Page *page, const GumboNode *node)
{
  SbReport *report = page->document->report;
  GumboTag tag = node->v.element.tag;
  const char *relation = get_attribute (node, "rel");

  if (tag == GUMBO_TAG_CANVAS || tag == GUMBO_TAG_VIDEO || tag == GUMBO_TAG_AUDIO ||
      tag == GUMBO_TAG_IFRAME || tag == GUMBO_TAG_OBJECT || tag == GUMBO_TAG_EMBED)
    sb_report_omit (report, 0, gumbo_normalized_tagname (tag));
  else if (tag == GUMBO_TAG_LINK && relation != NULL && strcasestr (relation, "stylesheet") != NULL)
    sb_report_omit (report, 0, "linked style sheet");
  else if (get_attribute (node, "background") != NULL ||
           has_background (get_attribute (node, "style")))
    sb_report_omit (report, 0, "background image");
  else
    return;

  sb_report_remark (report, "For the page as a browser shows it, use the browser's page.pdf().");
}

static void
visit (Page *page, const GumboNode *node, gboolean is_unseen)
{
  const GumboElement *element = &node->v.element;
  g_autofree char *address = NULL;

  if (node->type != GUMBO_NODE_ELEMENT)
    return;

  is_unseen = is_unseen || is_hidden (node);
  address = find_address (node);
  if (element->original_tag.length > 0 && (address != NULL || element->tag == GUMBO_TAG_SVG))
    {
      if (is_unseen || (address == NULL && !sb_svg_draws (node)))
        replace (page, node, g_strdup (""));
      else
        replace (
            page, node,
            write_image (page, node, address != NULL ? load (page, address) : draw (page, node)));
      return;
    }

  if (!is_unseen)
    report_unshown (page, node);
  for (guint i = 0; i < element->children.length; i++)
    visit (page, element->children.data[i], is_unseen);
}

static int
compare_replacements (gconstpointer a, gconstpointer b)
{
  const char *first = ((const Replacement *) a)->start, *second = ((const Replacement *) b)->start;

  return (first > second) - (first < second);
}

/* The parser moves what is misplaced in a table, so the tree's order is not always the page's. */
static GString *
apply (GArray *replacements, const char *html)
{
  GString *out = g_string_new (NULL);

  g_array_sort (replacements, compare_replacements);
  for (guint i = 0; i < replacements->len; i++)
    {
      const Replacement *replacement = &g_array_index (replacements, Replacement, i);
      g_autofree char *text = replacement->text;

      if (replacement->start < html)
        continue;
      g_string_append_len (out, html, replacement->start - html);
      g_string_append (out, text);
      html = replacement->end;
    }

  return g_string_append (out, html);
}

GString *
sb_web_page_embed (SbDocument *document, const char *html, double max_width, double max_height)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GumboOutput) tree = sb_markup_parse_html (document->source, html, &error);
  g_autoptr (GHashTable) shapes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) styles = g_string_new (NULL);
  g_autoptr (GArray) replacements = g_array_new (FALSE, FALSE, sizeof (Replacement));
  g_autoptr (GHashTable) failed = g_hash_table_new (NULL, NULL);
  Page page = { document,     max_width,
                max_height,   { shapes, styles, document->report, embed_in_svg, &page },
                replacements, failed };

  /* LibreOffice has wider limits, and can still convert the text. */
  if (tree == NULL)
    {
      if (strcasestr (html, "<img") != NULL || strcasestr (html, "<svg") != NULL)
        {
          sb_report_omit (document->report, 0, "any image that is not in a data: URI");
          sb_report_remark (document->report, "%s", error->message);
        }
      return g_string_new (html);
    }

  sb_svg_context_gather (&page.svg, tree->root);
  if (has_background (styles->str))
    sb_report_omit (document->report, 0, "background image");
  visit (&page, tree->root, FALSE);
  return apply (replacements, html);
}
