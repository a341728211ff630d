/* SPDX-License-Identifier: MIT */

/* Lists, with the labels that a browser gives their items. */

#include "document/markup/html-reader.h"

#define MAX_ROMAN 3999
#define N_LETTERS 26

static void
add_roman (GString *out, int number)
{
  static const char *const signs[] = { "m",  "cm", "d",  "cd", "c",  "xc", "l",
                                       "xl", "x",  "ix", "v",  "iv", "i" };
  static const int values[] = { 1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1 };

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    for (; number >= values[i]; number -= values[i])
      g_string_append (out, signs[i]);
}

static char *
format_marker (char numbering, int number)
{
  GString *out = g_string_new (NULL);

  if (g_ascii_tolower (numbering) == 'a' && number > 0)
    for (; number > 0; number = (number - 1) / N_LETTERS)
      g_string_prepend_c (out, (char) ('a' + (number - 1) % N_LETTERS));
  else if (g_ascii_tolower (numbering) == 'i' && number > 0 && number <= MAX_ROMAN)
    add_roman (out, number);
  else
    g_string_printf (out, "%d", number);

  if (g_ascii_isupper (numbering))
    g_string_ascii_up (out);
  return g_string_free (g_string_append_c (out, '.'), FALSE);
}

static char
get_numbering (const SbHtmlReader *reader, const GumboNode *element)
{
  SbCssStyle style = sb_html_get_style (reader, element);
  const char *type = sb_html_get_attribute (element, "type");

  if (style.values[SB_CSS_NUMBERING] != NULL)
    return (char) GPOINTER_TO_UINT (style.values[SB_CSS_NUMBERING]);
  if (type != NULL && strlen (type) == 1 && strchr ("aAiI", *type) != NULL)
    return *type;
  return '\0';
}

static int
count_items (const GumboNode *element)
{
  int count = 0;

  for (guint i = 0; i < element->v.element.children.length; i++)
    count += sb_html_get_tag (element->v.element.children.data[i]) == GUMBO_TAG_LI;
  return count;
}

void
sb_html_read_list (SbHtmlReader *reader, const GumboNode *element)
{
  SbBlock *list = sb_builder_add_block (&reader->builder, SB_BLOCK_LIST);
  gboolean is_reversed = sb_html_has_attribute (element, "reversed", NULL);
  SbHtmlCounter outer = reader->counter;

  list->is_ordered = element->v.element.tag == GUMBO_TAG_OL;
  list->number = sb_html_get_number (element, "start", is_reversed ? count_items (element) : 1);
  if (list->is_ordered)
    list->numbering = get_numbering (reader, element);

  reader->counter = (SbHtmlCounter){ list->number, is_reversed ? -1 : 1 };
  sb_html_read_container (reader, element, list);
  reader->counter = outer;
}

static void
label_item (SbHtmlReader *reader, const GumboNode *element, const SbBlock *list, SbBlock *item)
{
  int number = sb_html_get_number (element, "value", reader->counter.next);
  g_autofree char *marker = NULL;

  reader->counter.next = number + reader->counter.step;
  if (list->numbering == '\0' && number == list->number + (int) list->children->len - 1)
    return;

  marker = format_marker (list->numbering, number);
  item->number = number;
  item->marker = sb_document_intern (reader->builder.document, marker);
}

void
sb_html_read_item (SbHtmlReader *reader, const GumboNode *element)
{
  SbBlock *container = reader->builder.container;

  if (container->kind == SB_BLOCK_LIST)
    {
      const SbBlock *list = container;

      container = sb_builder_add_block (&reader->builder, SB_BLOCK_ITEM);
      if (list->is_ordered)
        label_item (reader, element, list, container);
    }

  sb_html_read_container (reader, element, container);
}
