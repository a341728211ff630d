/* SPDX-License-Identifier: MIT */

/* Charts and pivot tables keep copies of cells, and a workbook the order of its formulas. */

#include "document/workbook/editor.h"

/* What holds the figures beside a chart's <f>. A spreadsheet draws it from the cells. */
static const char *const chart_caches[] = {
  "numCache", "strCache", "multiLvlStrCache", "dlblRangeCache", "lvl", "v", NULL,
};

/* What follows <calcPr> in a workbook. */
static const char *const after_calculation[] = {
  "oleSize",       "customWorkbookViews", "pivotCaches",       "smartTagPr", "smartTagTypes",
  "webPublishing", "fileRecoveryPr",      "webPublishObjects", "extLst",     NULL,
};

static gboolean
is_stale_range (SbEditor *editor, const char *text)
{
  g_autofree char *sheet = NULL;
  const SbTab *tab;
  SbArea area;

  if (sb_address_parse (text, &sheet, &area) && sheet != NULL &&
      (tab = sb_editor_find_tab (editor, sheet)) != NULL)
    return sb_tab_is_marked (tab, area);
  return sb_editor_is_stale (editor, text);
}

static void
empty_cache (SbEditor *editor, xmlNode *source)
{
  g_autofree char *text = sb_dom_dup_text (source);

  if (!is_stale_range (editor, text))
    return;

  for (xmlNode *node = xmlNextElementSibling (source), *next; node != NULL; node = next)
    {
      next = xmlNextElementSibling (node);
      if (g_strv_contains (chart_caches, (const char *) node->name))
        {
          sb_rewrite_touch (node);
          sb_dom_remove (node);
        }
    }
}

static gboolean
has_stale_source (SbEditor *editor, const xmlNode *cache)
{
  const xmlNode *top = sb_dom_child (cache, "cacheSource");

  for (const xmlNode *source = top; source != NULL; source = sb_dom_following (top, source))
    {
      const SbTab *tab = sb_editor_find_tab (editor, sb_dom_get (source, "sheet") ?: "");

      if (sb_dom_get (source, "id") == NULL &&
          ((tab != NULL && sb_tab_is_marked (tab, sb_get_ref (source))) ||
           sb_editor_is_stale (editor, sb_dom_get (source, "name") ?: "")))
        return TRUE;
    }

  return FALSE;
}

/* Its labels stay, and its figures go. Returns: whether that is new. */
static gboolean
outdate_pivot (SbEditor *editor, const SbPivot *pivot)
{
  SbArea area = sb_get_ref (pivot->location);

  if (area.top == 0 || !has_stale_source (editor, pivot->cache))
    return FALSE;

  if (!sb_dom_get_flag (pivot->cache, "refreshOnLoad", FALSE))
    {
      sb_dom_set (pivot->cache, "refreshOnLoad", "1");
      sb_rewrite_touch (pivot->cache);
    }
  sb_editor_note (editor,
                  "The data of pivot tables such as that in %s has changed. They have no figures "
                  "until a spreadsheet opens the file.",
                  sb_tab_name_area (pivot->tab, area));
  area.top += sb_dom_get_number (pivot->location, "firstDataRow", 0);
  area.left += sb_dom_get_number (pivot->location, "firstDataCol", 0);
  pivot->tab->are_rows_changed = TRUE;
  return sb_tab_mark (pivot->tab, area);
}

static gboolean
has_marks (gconstpointer tab, gconstpointer unused)
{
  return ((const SbTab *) tab)->marks->len > 0;
}

void
sb_editor_outdate (SbEditor *editor)
{
  gboolean has_marked = g_ptr_array_find_with_equal_func (editor->tabs, NULL, has_marks, NULL);

  if (!has_marked)
    return;

  while (has_marked)
    {
      has_marked = FALSE;
      sb_editor_spread_marks (editor);
      for (guint i = 0; i < editor->pivots->len; i++)
        has_marked |= outdate_pivot (editor, editor->pivots->pdata[i]);
    }

  for (guint i = 0; i < editor->charts->len; i++)
    for (xmlNode *node = editor->charts->pdata[i]; node != NULL;
         node = sb_dom_following (NULL, node))
      if (sb_dom_is (node, "f"))
        empty_cache (editor, node);
}

gboolean
sb_editor_ask_for_calculation (SbEditor *editor, GError **error)
{
  const char *chain = sb_relations_find_type (editor->relations, "calcChain");
  xmlNode *settings = sb_dom_child (editor->root, "calcPr");

  if (editor->needs_calculation && !sb_dom_get_flag (settings, "fullCalcOnLoad", FALSE))
    {
      sb_dom_set (settings ?: sb_dom_add (editor->root, "calcPr", after_calculation),
                  "fullCalcOnLoad", "1");
      sb_rewrite_touch (editor->root);
    }

  /* Excel takes a chain that lists a cell without a formula for damage, and makes a missing one. */
  return chain == NULL || !(editor->has_other_formulas || editor->has_insertions) ||
         sb_editor_remove_part (editor, chain, error);
}
