/* SPDX-License-Identifier: MIT */

/* The text of an ODS: in its cells, and beside them. */

#include "document/table/ods.h"

#define SCRIPT_STYLES (SB_STYLE_RAISED | SB_STYLE_LOWERED)

guint
sb_ods_get_repeats (const SbNode *node, const char *name)
{
  const char *text = sb_node_get (node, name);
  guint64 count = text != NULL ? g_ascii_strtoull (text, NULL, 10) : 1;

  return CLAMP (count, 1, G_MAXINT);
}

const SbOdsStyle *
sb_ods_get_style (const SbOds *ods, const char *name)
{
  static const SbOdsStyle none;

  return (name != NULL ? g_hash_table_lookup (ods->styles, name) : NULL) ?: &none;
}

static void
decide (SbOdsStyle *style, guint about, guint on)
{
  style->sets |= about;
  style->style = (style->style & ~about) | on;
}

/* Such as "super 58%" or "-33% 58%". */
static guint
parse_position (const char *position)
{
  double height = g_ascii_strtod (position, NULL);

  if (g_str_has_prefix (position, "super") || height > 0)
    return SB_STYLE_RAISED;
  return g_str_has_prefix (position, "sub") || height < 0 ? SB_STYLE_LOWERED : 0;
}

void
sb_ods_add_style (SbOds *ods, const SbNode *node)
{
  const SbNode *text = sb_node_child (node, "text-properties");
  const char *line = sb_node_get (text, "text-line-through-style");
  const char *position = sb_node_get (text, "text-position");
  const char *page = sb_node_get (node, "master-page-name");
  SbOdsStyle style = *sb_ods_get_style (ods, sb_node_get (node, "parent-style-name"));

  if (line != NULL)
    decide (&style, SB_STYLE_STRUCK, g_str_equal (line, "none") ? 0 : SB_STYLE_STRUCK);
  if (position != NULL)
    decide (&style, SCRIPT_STYLES, parse_position (position));
  if (page != NULL)
    style.master_page = sb_book_keep (ods->book, page);
  style.is_hidden = sb_node_has (sb_node_child (node, "table-properties"), "display", "false");

  g_hash_table_insert (ods->styles, g_strdup (sb_node_get (node, "name") ?: ""),
                       g_memdup2 (&style, sizeof style));
}

static gboolean
is_drawing (const SbNode *node)
{
  return strstr (node->space, ":drawing:") != NULL;
}

/* Of a header or footer. They have no one value. */
static gboolean
is_page_field (const SbNode *node)
{
  static const char *const names[] = { "page-number", "page-count", "sheet-name", "date",
                                       "time",        "title",      "file-name",  NULL };

  return node->text == NULL && g_strv_contains (names, node->name);
}

static void
collect_inline (SbOds *ods, const SbNode *node, guint style)
{
  const SbOdsStyle *own = sb_ods_get_style (ods, sb_node_get (node, "style-name"));

  style = (style & ~own->sets) | own->style;
  for (const SbNode *child = node->first; child != NULL; child = child->next)
    if (child->text != NULL)
      sb_runs_add (ods->runs, child->text, style);
    else if (sb_node_is (child, "tab") || sb_node_is (child, "line-break"))
      sb_runs_add (ods->runs, sb_node_is (child, "tab") ? "\t" : "\n", style);
    else if (sb_node_is (child, "s"))
      for (guint i = sb_ods_get_repeats (child, "c");
           i > 0 && sb_runs_get_length (ods->runs) <= SB_ODS_MAX_TEXT_BYTES; i--)
        sb_runs_add (ods->runs, " ", style);
    else if (ods->is_in_margin && is_page_field (child))
      ods->has_field = TRUE;
    else if (!sb_node_is (child, "ruby-text") && !sb_node_is (child, "annotation") &&
             !is_drawing (child))
      collect_inline (ods, child, style);
}

static guint
collect_paragraphs (SbOds *ods, const SbNode *node, guint base, guint count)
{
  for (const SbNode *child = node->first; child != NULL; child = child->next)
    if (sb_node_is (child, "p") || sb_node_is (child, "h"))
      {
        if (count++ > 0)
          sb_runs_add (ods->runs, "\n", base);
        collect_inline (ods, child, base);
      }
    else if (sb_node_is (child, "list") || sb_node_is (child, "list-item"))
      count = collect_paragraphs (ods, child, base, count);

  return count;
}

guint
sb_ods_read_paragraphs (SbOds *ods, const SbNode *node, guint base)
{
  sb_runs_clear (ods->runs);
  return collect_paragraphs (ods, node, base, 0);
}

static void
add (SbOds *ods, SbExtraKind kind, const char *text, const char *detail)
{
  sb_book_add_extra (ods->book, ods->sheet, (SbExtra){ kind, ods->row, ods->column, text, detail });
}

static void
add_paragraphs (SbOds *ods, const SbNode *node, SbExtraKind kind, const char *detail)
{
  if (sb_ods_read_paragraphs (ods, node, 0) == 0)
    return;

  if (sb_runs_get_length (ods->runs) > SB_ODS_MAX_TEXT_BYTES)
    add (ods, SB_EXTRA_OMITTED, "text of over 16 MB", NULL);
  else
    add (ods, kind, sb_runs_spell (ods->runs, 0, NULL), detail);
}

/* A frame's first child is its content, and a picture after that only stands in for it. */
static void
read_frame (SbOds *ods, const SbNode *frame)
{
  const SbNode *content = sb_node_first_element (frame);
  const char *address = sb_node_get (content, "href");

  if (sb_node_is (content, "text-box"))
    {
      add_paragraphs (ods, content, SB_EXTRA_TEXT_BOX, NULL);
      sb_ods_read_extras (ods, content);
    }
  else if (sb_node_is (content, "image"))
    {
      g_autofree char *description =
          sb_node_dup_text (sb_node_child (frame, "desc") ?: sb_node_child (frame, "title"));

      add (ods, SB_EXTRA_PICTURE, description, NULL);
      add_paragraphs (ods, content, SB_EXTRA_TEXT_BOX, NULL);
    }
  else if (sb_node_is (content, "object") && address != NULL)
    {
      g_autofree char *folder = g_canonicalize_filename (address, "/");
      g_autofree char *part = g_strconcat (folder + strspn (folder, "/"), "/content.xml", NULL);

      add (ods, SB_EXTRA_CHART, NULL, part);
    }
  else if (content != NULL)
    add (ods, SB_EXTRA_OMITTED, "embedded object", NULL);
}

static void
read_extra (SbOds *ods, const SbNode *node)
{
  if (sb_node_is (node, "annotation"))
    {
      g_autofree char *author = sb_node_dup_text (sb_node_child (node, "creator"));

      add_paragraphs (ods, node, SB_EXTRA_COMMENT, author);
    }
  else if (sb_node_is (node, "frame"))
    read_frame (ods, node);
  else if (sb_node_is (node, "control"))
    add (ods, SB_EXTRA_OMITTED, "form control", NULL);
  else if (sb_node_is (node, "a") && !is_drawing (node) && sb_node_get (node, "href") != NULL)
    {
      g_autofree char *text = sb_node_dup_text (node);

      add (ods, SB_EXTRA_LINK, text, sb_node_get (node, "href"));
    }
  else
    {
      if (is_drawing (node))
        add_paragraphs (ods, node, SB_EXTRA_TEXT_BOX, NULL);
      sb_ods_read_extras (ods, node);
    }
}

void
sb_ods_read_extras (SbOds *ods, const SbNode *node)
{
  for (const SbNode *child = node->first; child != NULL; child = child->next)
    if (child->text == NULL)
      read_extra (ods, child);
}

static void
read_margin (SbOds *ods, const SbNode *node)
{
  ods->has_field = FALSE;
  sb_ods_read_paragraphs (ods, node, 0);
  sb_book_add_margin (ods->book, ods->sheet, sb_runs_spell (ods->runs, 0, NULL), ods->has_field);

  for (const SbNode *child = node->first; child != NULL; child = child->next)
    if (g_str_has_prefix (child->name, "region-"))
      read_margin (ods, child);
}

void
sb_ods_read_margins (SbOds *ods, const SbNode *page)
{
  ods->is_in_margin = TRUE;
  for (const SbNode *child = page->first; child != NULL; child = child->next)
    if ((g_str_has_prefix (child->name, "header") || g_str_has_prefix (child->name, "footer")) &&
        !sb_node_has (child, "display", "false"))
      read_margin (ods, child);
  ods->is_in_margin = FALSE;
}
