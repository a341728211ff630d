/* SPDX-License-Identifier: MIT */

/* An element's tag and attributes. */

#include "document/markup/html-reader.h"

#define MAX_NUMBER 999999999

const char *
sb_html_get_attribute (const GumboNode *element, const char *name)
{
  const GumboAttribute *found = gumbo_get_attribute (&element->v.element.attributes, name);

  return found != NULL ? found->value : NULL;
}

int
sb_html_get_number (const GumboNode *element, const char *name, int fallback)
{
  const char *text = sb_html_get_attribute (element, name);
  char *end = NULL;
  guint64 number = text != NULL ? g_ascii_strtoull (text, &end, 10) : 0;

  return end == NULL || end == text || *end == '%' || number > MAX_NUMBER ? fallback : (int) number;
}

gboolean
sb_html_has_attribute (const GumboNode *element, const char *name, const char *value)
{
  const char *found = sb_html_get_attribute (element, name);

  return found != NULL && (value == NULL || g_ascii_strcasecmp (found, value) == 0);
}

char *
sb_html_find_in_style (const GumboNode *element, GRegex **cache, const char *pattern)
{
  return sb_regex_capture (sb_regex_once (cache, pattern),
                           sb_html_get_attribute (element, "style"));
}

GumboTag
sb_html_get_tag (const GumboNode *node)
{
  static GRegex *regex;
  g_autofree char *hiding = NULL;

  if (node->type != GUMBO_NODE_ELEMENT || sb_html_has_attribute (node, "hidden", NULL))
    return GUMBO_TAG_LAST;

  hiding = sb_html_find_in_style (node, &regex, "(?i)(display)\\s*:\\s*none");
  return hiding != NULL ? GUMBO_TAG_LAST : node->v.element.tag;
}
