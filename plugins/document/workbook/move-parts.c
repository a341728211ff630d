/* SPDX-License-Identifier: MIT */

/* Moves all that refers to cells and is no cell: names, tables, rules, merges, comments, charts and
 * pictures. */

#include "document/workbook/editor.h"

/* Where the parts of a workbook have addresses and formulas. */
static const struct
{
  const char *element;
  const char *attribute; /* NULL for the element's text */
  SbHolderKind kind;
} holders[] = {
  { "autoFilter", "ref", SB_HOLDER_FORMAT },
  { "sortCondition", "ref", SB_HOLDER_FORMAT },
  { "sortState", "ref", SB_HOLDER_FORMAT },
  { "table", "ref", SB_HOLDER_FORMAT },
  { "conditionalFormatting", "sqref", SB_HOLDER_FORMAT },
  { "dataValidation", "sqref", SB_HOLDER_FORMAT },
  { "ignoredError", "sqref", SB_HOLDER_FORMAT },
  { "protectedRange", "sqref", SB_HOLDER_FORMAT },
  { "sqref", NULL, SB_HOLDER_FORMAT },

  { "cellSmartTags", "r", SB_HOLDER_PLACE },
  { "cellWatch", "r", SB_HOLDER_PLACE },
  { "comment", "ref", SB_HOLDER_PLACE },
  { "hyperlink", "location", SB_HOLDER_PLACE },
  { "hyperlink", "ref", SB_HOLDER_PLACE },
  { "inputCells", "r", SB_HOLDER_PLACE },
  { "location", "ref", SB_HOLDER_PLACE },
  { "mergeCell", "ref", SB_HOLDER_PLACE },
  { "singleXmlCell", "r", SB_HOLDER_PLACE },
  { "threadedComment", "ref", SB_HOLDER_PLACE },

  { "calculatedColumnFormula", NULL, SB_HOLDER_RULE },
  { "cfvo", "val", SB_HOLDER_RULE },
  { "formula", NULL, SB_HOLDER_RULE },
  { "formula1", NULL, SB_HOLDER_RULE },
  { "formula2", NULL, SB_HOLDER_RULE },

  { "definedName", NULL, SB_HOLDER_NAME },
  { "f", NULL, SB_HOLDER_CELL },
  { "sp", "textlink", SB_HOLDER_CELL },
  { "totalsRowFormula", NULL, SB_HOLDER_CELL },
  { "controlPr", "linkedCell", SB_HOLDER_CELL },
  { "controlPr", "listFillRange", SB_HOLDER_CELL },
  { "formControlPr", "fmlaLink", SB_HOLDER_CELL },
  { "formControlPr", "fmlaRange", SB_HOLDER_CELL },
};

static const char *const related_types[] = {
  "comments", "ctrlProp",         "drawing",         "pivotTable",
  "table",    "tableSingleCells", "threadedComment", NULL,
};

static gboolean
is_inside (const xmlNode *node, const char *name)
{
  while (node != NULL && !sb_dom_is (node, name))
    node = node->parent;
  return node != NULL;
}

/* Charts and the extensions of Excel 2010 use <f> and <sqref> for several things. */
static SbHolderKind
refine (const xmlNode *node, SbHolderKind kind)
{
  if (sb_dom_is (node, "sqref") && sb_dom_is (node->parent, "sparkline"))
    return SB_HOLDER_PLACE;
  if (!sb_dom_is (node, "f") && !is_inside (node, "chartSpace"))
    return kind;
  if (is_inside (node, "cfRule") || is_inside (node, "dataValidation"))
    return SB_HOLDER_RULE;
  return is_inside (node, "ser") && !is_inside (node, "tx") ? SB_HOLDER_SERIES : SB_HOLDER_CELL;
}

/* Returns: whether it has changed. */
static gboolean
move_text (const SbHolder *holder, xmlNode *node, const char *attribute)
{
  g_autofree char *old = attribute != NULL ? g_strdup (sb_dom_get (node, attribute))
                         : xmlFirstElementChild (node) == NULL ? sb_dom_dup_text (node)
                                                               : NULL;
  g_autofree char *new = old != NULL ? sb_holder_move (holder, old) : NULL;

  if (g_strcmp0 (old, new) == 0)
    return FALSE;

  if (attribute != NULL)
    sb_dom_set (node, attribute, new);
  else
    sb_dom_set_text (node, new);
  return TRUE;
}

/* How far the row with this index, which counts from 0, moves. */
static guint
measure_move (const SbTab *tab, guint64 index)
{
  guint row = MIN (index, SB_SHEET_MAX_ROWS) + 1;

  return tab != NULL ? sb_tab_move_row (tab, row) - row : 0;
}

guint
sb_corner_get (const xmlNode *corner, const char *name)
{
  g_autofree char *text = sb_dom_dup_text (sb_dom_child (corner, name));

  return MIN (g_ascii_strtoull (text, NULL, 10), SB_SHEET_MAX_ROWS);
}

static void
lower_corner (xmlNode *corner, guint rows)
{
  g_autofree char *text = g_strdup_printf ("%u", sb_corner_get (corner, "row") + rows);

  if (sb_dom_child (corner, "row") != NULL)
    sb_dom_set_text (sb_dom_child (corner, "row"), text);
}

/* A chart or a picture goes with its top row, and keeps its size. */
static gboolean
move_anchor (const SbTab *tab, xmlNode *from)
{
  guint rows = measure_move (tab, sb_corner_get (from, "row"));

  if (rows > 0)
    {
      lower_corner (from, rows);
      lower_corner (sb_dom_child (from->parent, "to"), rows);
    }
  return rows > 0;
}

static gboolean
move_break (const SbTab *tab, xmlNode *node)
{
  guint index = sb_dom_get_number (node, "id", 0), rows = measure_move (tab, index);

  if (rows > 0)
    sb_dom_set_number (node, "id", index + rows);
  return rows > 0;
}

/* The source of a pivot table or of a consolidation. One with an id is in another workbook. */
static gboolean
move_source (SbEditor *editor, xmlNode *node)
{
  SbHolder holder = { editor, SB_HOLDER_CELL,
                      sb_editor_find_tab (editor, sb_dom_get (node, "sheet") ?: "") };

  return sb_dom_get (node, "id") == NULL && move_text (&holder, node, "ref");
}

static gboolean
move_element (SbEditor *editor, const SbTab *tab, xmlNode *node)
{
  gboolean has_changed = FALSE;

  if (sb_dom_is (node, "from"))
    return move_anchor (tab, node);
  if (sb_dom_is (node, "brk") && sb_dom_is (node->parent, "rowBreaks"))
    return move_break (tab, node);
  if (sb_dom_is (node, "worksheetSource") || sb_dom_is (node, "rangeSet") ||
      sb_dom_is (node, "dataRef"))
    return move_source (editor, node);

  /* Its location is in another file. */
  if (sb_dom_is (node, "hyperlink") && sb_dom_get (node, "id") != NULL)
    return move_text (&(SbHolder){ editor, SB_HOLDER_PLACE, tab }, node, "ref");

  for (gsize i = 0; i < G_N_ELEMENTS (holders); i++)
    if (sb_dom_is (node, holders[i].element))
      has_changed |= move_text (&(SbHolder){ editor, refine (node, holders[i].kind), tab }, node,
                                holders[i].attribute);
  return has_changed;
}

static gboolean
move_tree (SbEditor *editor, const SbTab *tab, xmlNode *root)
{
  gboolean has_changed = FALSE;

  for (xmlNode *node = root; node != NULL; node = sb_dom_following (NULL, node))
    has_changed |= move_element (editor, tab, node);
  return has_changed;
}

static gboolean
move_part (SbEditor *editor, const SbTab *tab, const char *part, GError **error)
{
  xmlNode *root = sb_rewrite_load (editor->rewrite, part, error);

  if (root != NULL && move_tree (editor, tab, root))
    sb_rewrite_touch (root);
  return root != NULL;
}

/* The anchor is a column, an offset, a row and an offset, for each of two corners. */
static char *
move_vml_anchor (const SbTab *tab, const char *text)
{
  g_auto (GStrv) numbers = g_strsplit (text, ",", -1);
  guint rows = g_strv_length (numbers) == 8
                   ? measure_move (tab, g_ascii_strtoull (numbers[2], NULL, 10))
                   : 0;

  for (guint i = 2; rows > 0 && i < 8; i += 4)
    {
      g_autofree char *old = numbers[i];

      numbers[i] = g_strdup_printf (" %" G_GUINT64_FORMAT, g_ascii_strtoull (old, NULL, 10) + rows);
    }
  return g_strjoinv (",", numbers);
}

static gboolean
move_vml_value (const GMatchInfo *match, GString *out, gpointer user_data)
{
  const SbTab *tab = user_data;
  g_autofree char *name = g_match_info_fetch (match, 1), *old = g_match_info_fetch (match, 2);
  guint64 index = g_ascii_strtoull (old, NULL, 10);
  g_autofree char *new = NULL;

  if (g_str_equal (name, "Anchor"))
    new = move_vml_anchor (tab, old);
  else if (g_str_equal (name, "Row"))
    new = g_strdup_printf ("%" G_GUINT64_FORMAT, index + measure_move (tab, index));
  else if (g_utf8_validate (old, -1, NULL))
    new = sb_holder_move (&(SbHolder){ tab->editor, SB_HOLDER_CELL, tab }, old);
  g_string_append (out, new ?: old);
  return FALSE;
}

/* The boxes of comments and of controls. Excel's VML is often not XML, as it leaves <br> open. */
static gboolean
move_vml (const SbTab *tab, const char *part, GError **error)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("<\\w+:(Anchor|Row|Fmla\\w+)>\\K([^<]+)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GBytes) old = sb_package_load (tab->editor->package, part, error);
  g_autoptr (GBytes) new = NULL;
  char *text;

  if (old == NULL || g_bytes_get_size (old) == 0)
    return old != NULL;

  text = g_regex_replace_eval (regex, g_bytes_get_data (old, NULL), (gssize) g_bytes_get_size (old),
                               0, 0, move_vml_value, (gpointer) tab, error);
  if (text == NULL)
    return FALSE;

  new = g_bytes_new_take (text, strlen (text));
  if (g_bytes_get_size (new) >= g_bytes_get_size (old) && !g_bytes_equal (old, new))
    sb_rewrite_put (tab->editor->rewrite, part, new);
  return TRUE;
}

static gboolean
move_related (const SbTab *tab, const SbRelation *relation, GError **error)
{
  if (g_str_equal (relation->type, "vmlDrawing"))
    return move_vml (tab, relation->part, error);
  return !g_strv_contains (related_types, relation->type) ||
         move_part (tab->editor, tab, relation->part, error);
}

/* Cells that are merged across the row above are merged in each new row that has no merges. */
static void
repeat_merges (const SbGrowth *growth, xmlNode *list)
{
  g_autoptr (GArray) models = g_array_new (FALSE, FALSE, sizeof (SbArea));
  SbArea new = sb_growth_get_area (growth);
  guint above = new.top - 1;

  for (xmlNode *node = sb_dom_child (list, "mergeCell"); node != NULL; node = sb_dom_twin (node))
    {
      SbArea area = sb_get_ref (node);

      if (sb_area_overlaps (area, new))
        above = MAX (above, area.bottom);
      else if (area.top == new.top - 1 && area.bottom == area.top &&
               area.left >= new.left &&area.right <= new.right && growth->last >= growth->first)
        g_array_append_val (models, area);
    }

  for (guint row = above + 1; row <= new.bottom; row++)
    for (guint i = 0; i < models->len; i++)
      sb_set_ref (sb_dom_add (list, "mergeCell", NULL),
                  (SbArea){ row, g_array_index (models, SbArea, i).left, row,
                            g_array_index (models, SbArea, i).right });
  if (models->len > 0)
    {
      sb_dom_set_number (list, "count", xmlChildElementCount (list));
      growth->tab->is_frame_changed = TRUE;
    }
}

static gboolean
move_tab (SbTab *tab, GError **error)
{
  xmlNode *frame = sb_tab_load_frame (tab, error);

  if (frame == NULL)
    return FALSE;

  tab->is_frame_changed |= move_tree (tab->editor, tab, frame);
  for (guint i = 0; i < tab->growths->len; i++)
    repeat_merges (tab->growths->pdata[i], sb_dom_child (frame, "mergeCells"));
  for (guint i = 0; i < tab->relations->len; i++)
    if (!move_related (tab, tab->relations->pdata[i], error))
      return FALSE;

  return TRUE;
}

gboolean
sb_editor_move_parts (SbEditor *editor, GError **error)
{
  for (guint i = 0; i < editor->tabs->len; i++)
    if (((SbTab *) editor->tabs->pdata[i])->has_cells && !move_tab (editor->tabs->pdata[i], error))
      return FALSE;

  for (guint i = 0; i < editor->charts->len; i++)
    if (move_tree (editor, NULL, editor->charts->pdata[i]))
      sb_rewrite_touch (editor->charts->pdata[i]);

  for (guint i = 0; i < editor->relations->len; i++)
    {
      const SbRelation *relation = editor->relations->pdata[i];

      if (g_str_equal (relation->type, "pivotCacheDefinition") &&
          !move_part (editor, NULL, relation->part, error))
        return FALSE;
    }

  return move_part (editor, NULL, editor->part, error);
}
