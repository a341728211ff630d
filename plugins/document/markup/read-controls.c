/* SPDX-License-Identifier: MIT */

/* A form's controls give what a reader of the page would see in them. */

#include "document/markup/html-reader.h"

static gboolean
is_of_type (const GumboNode *input, const char *const *types)
{
  for (; *types != NULL; types++)
    if (sb_html_has_attribute (input, "type", *types))
      return TRUE;

  return FALSE;
}

static void
read_check_box (SbBuilder *builder, gboolean is_checked)
{
  SbBlock *item = builder->container;

  if (item->kind == SB_BLOCK_ITEM && item->children->len == 0)
    {
      item->is_task = TRUE;
      item->is_done = is_checked;
    }
  else
    sb_builder_add_text (builder, is_checked ? "☑" : "☐");
}

void
sb_html_read_input (SbHtmlReader *reader, const GumboNode *element)
{
  static const char *const unseen[] = { "hidden", "password", "file",   "image",
                                        "submit", "reset",    "button", NULL };
  gboolean is_checked = sb_html_has_attribute (element, "checked", NULL);
  const char *value = sb_html_get_attribute (element, "value");

  if (sb_html_has_attribute (element, "type", "checkbox"))
    read_check_box (&reader->builder, is_checked);
  else if (sb_html_has_attribute (element, "type", "radio"))
    sb_builder_add_text (&reader->builder, is_checked ? "◉" : "○");
  else if (value != NULL && !is_of_type (element, unseen))
    {
      g_autofree char *spaced = g_strconcat (" ", value, " ", NULL);

      sb_builder_add_text (&reader->builder, spaced);
    }
}

static void
collect_options (const GumboNode *element, GPtrArray *options)
{
  for (guint i = 0; i < element->v.element.children.length; i++)
    {
      GumboNode *child = element->v.element.children.data[i];

      if (sb_html_get_tag (child) == GUMBO_TAG_OPTION)
        g_ptr_array_add (options, child);
      else if (sb_html_get_tag (child) == GUMBO_TAG_OPTGROUP)
        collect_options (child, options);
    }
}

/* With a choice made, the other options would read as if they held too. Without one, all are
 * given, a line each. */
void
sb_html_read_select (SbHtmlReader *reader, const GumboNode *element)
{
  g_autoptr (GPtrArray) options = g_ptr_array_new ();
  guint n_selected = 0;

  collect_options (element, options);
  for (guint i = 0; i < options->len; i++)
    if (sb_html_has_attribute (options->pdata[i], "selected", NULL))
      {
        sb_builder_add_text (&reader->builder, n_selected++ > 0 ? ", " : " ");
        sb_html_read_children (reader, options->pdata[i]);
      }

  if (n_selected == 0)
    sb_html_read_children (reader, element);
  sb_builder_add_text (&reader->builder, " ");
}
