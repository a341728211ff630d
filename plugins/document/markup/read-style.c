/* SPDX-License-Identifier: MIT */

/* A page's style sheets, and what they make of its text. */

#include "document/markup/html-reader.h"
#include "document/office/symbols.h"

/* Each element is looked up in each of them. */
#define MAX_LINKED_SHEETS 32

#define NO_BREAK_SPACE 0xa0

static gboolean
is_for_screen (const GumboNode *element)
{
  const char *media = sb_html_get_attribute (element, "media");

  return media == NULL || *media == '\0' || strstr (media, "all") != NULL ||
         strstr (media, "screen") != NULL;
}

static void
add_linked (SbHtmlReader *reader, const GumboNode *link, const SbSheetLoader *loader)
{
  const char *url = sb_html_get_attribute (link, "href");
  SbStyleSheet *sheet;

  if (url != NULL && sb_html_has_attribute (link, "rel", "stylesheet") &&
      reader->sheets->len < MAX_LINKED_SHEETS &&
      (sheet = loader->load (url, loader->user_data)) != NULL)
    g_ptr_array_add (reader->sheets, sheet);
}

static void
collect (SbHtmlReader *reader, const GumboNode *element, const SbSheetLoader *loader, GString *css)
{
  const GumboElement *self = &element->v.element;

  if (self->tag == GUMBO_TAG_LINK && loader != NULL && is_for_screen (element))
    add_linked (reader, element, loader);

  for (guint i = 0; i < self->children.length; i++)
    {
      const GumboNode *child = self->children.data[i];

      if (child->type == GUMBO_NODE_ELEMENT)
        collect (reader, child, loader, css);
      else if (child->type == GUMBO_NODE_TEXT && self->tag == GUMBO_TAG_STYLE &&
               is_for_screen (element))
        g_string_append (css, child->v.text.text);
    }
}

SbStyleSheet *
sb_html_read_sheets (SbHtmlReader *reader, const GumboNode *root, const SbSheetLoader *loader)
{
  g_autoptr (GString) css = g_string_new (NULL);
  SbStyleSheet *own;

  collect (reader, root, loader, css);
  if (css->len == 0)
    return NULL;

  own = sb_style_sheet_new (css->str);
  g_ptr_array_add (reader->sheets, own);
  return own;
}

SbCssStyle
sb_html_get_style (const SbHtmlReader *reader, const GumboNode *element)
{
  return sb_style_sheets_match (reader->sheets, gumbo_normalized_tagname (element->v.element.tag),
                                sb_html_get_attribute (element, "class"),
                                sb_html_get_attribute (element, "style"));
}

/* CSS takes nothing from what a tag means: many sheets put <sup> on the baseline, only to raise it
 * by other means. */
void
sb_html_apply_style (SbHtmlReader *reader, const GumboNode *element, gboolean is_block)
{
  SbCssStyle style = sb_html_get_style (reader, element);
  const char *face =
      element->v.element.tag == GUMBO_TAG_FONT ? sb_html_get_attribute (element, "face") : NULL;

  reader->builder.format.style |= GPOINTER_TO_UINT (style.values[SB_CSS_LINE]);
  if (!is_block)
    reader->builder.format.style |= GPOINTER_TO_UINT (style.values[SB_CSS_HEIGHT]);

  if (style.ranks[SB_CSS_FONT] > 0)
    reader->inherited.font = style.values[SB_CSS_FONT];
  else if (face != NULL)
    reader->inherited.font = sb_css_find_symbol_font (face);
}

static char *
translate_symbols (const SbSymbolFont *font, const char *text)
{
  GString *out = g_string_new (NULL);

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar code = g_utf8_get_char (p);

      g_string_append_unichar (
          out, code == ' ' || code == NO_BREAK_SPACE ? code : sb_symbol_to_unicode (font, code));
    }

  return g_string_free (out, FALSE);
}

static void
add_lines (SbBuilder *builder, const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    {
      if (line > lines)
        sb_builder_add_line_break (builder);
      sb_builder_add_text (builder, *line);
    }
}

void
sb_html_add_text (SbHtmlReader *reader, const char *text)
{
  const SbSymbolFont *font = reader->inherited.font;
  g_autofree char *translated = font != NULL ? translate_symbols (font, text) : NULL;

  if (translated != NULL)
    text = translated;

  if (reader->inherited.keeps_lines)
    add_lines (&reader->builder, text);
  else
    sb_builder_add_text (&reader->builder, text);
}
