/* SPDX-License-Identifier: MIT */

#include "document/table/looks.h"

#include "document/table/xlsx.h"

#define OUR_HEADER_FILL "FFF2F2F2"
#define PLAIN_NUMBER "\\A(General|@|0(\\.0+)?|\"TRUE\";.*)\\z"
#define DATE_IN_WORDS "mmm|ddd|aaa|ge|[^[:ascii:]]"

static gboolean
is_coloured (const SbNode *colour)
{
  const char *rgb = sb_node_get (colour, "rgb"), *index = sb_node_get (colour, "indexed");

  if (rgb != NULL)
    return !g_str_has_suffix (rgb, "000000");
  if (index != NULL)
    return !g_strv_contains ((const char *const[]){ "0", "8", "64", NULL }, index);
  return sb_node_get_number (colour, "theme", 1, G_MAXUINT) != 1;
}

SbMarks
sb_font_get_marks (const SbNode *font)
{
  gboolean is_underlined =
      sb_node_child (font, "u") != NULL && !sb_node_has (sb_node_child (font, "u"), "val", "none");

  if (is_underlined || sb_node_is_on (sb_node_child (font, "i")) ||
      sb_xlsx_get_font_style (font) != 0 || is_coloured (sb_node_child (font, "color")))
    return SB_MARK_STYLED;
  return sb_node_is_on (sb_node_child (font, "b")) ? SB_MARK_HEADER : 0;
}

static SbMarks
judge_fill (const SbNode *fill)
{
  const SbNode *pattern = sb_node_child (fill, "patternFill");

  if (sb_node_child (fill, "gradientFill") == NULL &&
      g_str_equal (sb_node_get (pattern, "patternType") ?: "none", "none"))
    return 0;
  return sb_node_has (sb_node_child (pattern, "fgColor"), "rgb", OUR_HEADER_FILL) ? SB_MARK_OUR_FILL
                                                                                  : SB_MARK_STYLED;
}

static SbMarks
judge_border (const SbNode *border)
{
  for (const SbNode *side = border != NULL ? border->first : NULL; side != NULL; side = side->next)
    if (!g_str_equal (sb_node_get (side, "style") ?: "none", "none"))
      return SB_MARK_HEADER;

  return 0;
}

/* writeTable aligns values right with an indent, and wraps long text. Japanese Excel centres every
 * cell vertically. */
static SbMarks
judge_alignment (const SbNode *alignment)
{
  const char *side = sb_node_get (alignment, "horizontal") ?: "general";

  if (sb_node_get_number (alignment, "textRotation", 0, 1) > 0 ||
      sb_node_get_number (alignment, "indent", 0, 2) > 1 ||
      sb_node_is_set (alignment, "shrinkToFit"))
    return SB_MARK_STYLED;
  return g_str_equal (side, "general") || g_str_equal (side, "right") ? 0 : SB_MARK_HEADER;
}

/* openpyxl's bold font has neither a size nor a name. */
static gboolean
differs (const SbNode *font, const SbNode *usual, const char *property)
{
  const char *value = sb_node_get_value (font, property);

  return value != NULL && g_strcmp0 (value, sb_node_get_value (usual, property)) != 0;
}

/* LibreOffice saves the font that it found for Japanese text as the cell's. Its other fonts have
 * the charset 1. */
static gboolean
is_substitute (const SbNode *font, const SbNode *usual)
{
  return sb_node_child (font, "charset") == NULL &&
         sb_node_has (sb_node_child (usual, "charset"), "val", "1");
}

/* The elements in the child of @root that is called @list. */
static GPtrArray *
list_elements (const SbNode *root, const char *list)
{
  GPtrArray *elements = g_ptr_array_new ();

  for (const SbNode *node = sb_node_first_element (sb_node_child (root, list)); node != NULL;
       node = node->next)
    if (node->text == NULL)
      g_ptr_array_add (elements, (gpointer) node);
  return elements;
}

static const SbNode *
pick (const GPtrArray *elements, const SbNode *style, const char *attribute)
{
  guint index = sb_node_get_number (style, attribute, 0, G_MAXUINT);

  return index < elements->len ? elements->pdata[index] : NULL;
}

/* Returns: (nullable): the code, unless it is plain. Excel gives a date that is typed one of its
 * built-in formats. */
static char *
judge_format (GHashTable *codes, const SbNode *style)
{
  const char *own = g_hash_table_lookup (codes, sb_node_get (style, "numFmtId") ?: "0");
  g_autoptr (SbXlsxFormat) format =
      sb_xlsx_format_new (sb_node_get_number (style, "numFmtId", 0, G_MAXUINT), own);
  const char *code = sb_xlsx_format_get_code (format);
  gboolean is_plain =
      sb_xlsx_format_is_date (format)
          ? own == NULL || !g_regex_match_simple (DATE_IN_WORDS, code, G_REGEX_CASELESS, 0)
          : g_regex_match_simple (PLAIN_NUMBER, code, G_REGEX_CASELESS, 0);

  return is_plain ? NULL : g_strdup (code);
}

static void
look_clear (gpointer look)
{
  g_free (((SbLook *) look)->code);
}

GArray *
sb_looks_new (void)
{
  GArray *looks = g_array_new (FALSE, FALSE, sizeof (SbLook));

  g_array_set_clear_func (looks, look_clear);
  return looks;
}

void
sb_looks_add (GArray *looks, const SbNode *root)
{
  g_autoptr (GPtrArray) fonts = list_elements (root, "fonts");
  g_autoptr (GPtrArray) fills = list_elements (root, "fills");
  g_autoptr (GPtrArray) borders = list_elements (root, "borders");
  g_autoptr (GPtrArray) styles = list_elements (root, "cellXfs");
  g_autoptr (GHashTable) codes = g_hash_table_new (g_str_hash, g_str_equal);
  const SbNode *usual = pick (fonts, styles->len > 0 ? styles->pdata[0] : NULL, "fontId");

  for (const SbNode *node = sb_node_find (sb_node_child (root, "numFmts"), "numFmt"); node != NULL;
       node = sb_node_twin (node))
    g_hash_table_insert (codes, (gpointer) (sb_node_get (node, "numFmtId") ?: ""),
                         (gpointer) sb_node_get (node, "formatCode"));

  for (guint i = 0; i < styles->len; i++)
    {
      const SbNode *style = styles->pdata[i], *font = pick (fonts, style, "fontId");
      SbLook look = { sb_font_get_marks (font) | judge_fill (pick (fills, style, "fillId")) |
                          judge_border (pick (borders, style, "borderId")) |
                          judge_alignment (sb_node_child (style, "alignment")),
                      judge_format (codes, style),
                      sb_node_has (sb_node_child (style, "alignment"), "vertical", "top") };

      if (differs (font, usual, "sz") ||
          (differs (font, usual, "name") && !is_substitute (font, usual)))
        look.marks |= SB_MARK_STYLED;
      g_array_append_val (looks, look);
    }
}
