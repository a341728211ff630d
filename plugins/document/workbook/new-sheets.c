/* SPDX-License-Identifier: MIT */

/* The option `addSheets`. A new sheet starts as an empty one, and its rows are edits of that. */

#include "document/workbook/editor.h"

#define DEFAULT_WIDTH 8 /* in widths of a digit */

static gboolean
check_name (const SbEditor *editor, const char *name, GError **error)
{
  if (sb_editor_find_tab (editor, name) != NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s already has a sheet \"%s\". Choose another name, or use appendRows.",
                    editor->source->path, name);
  if (!sb_excel_check_sheet_name (name, error))
    return FALSE;

  return !sb_dom_get_flag (sb_dom_child (editor->root, "workbookProtection"), "lockStructure",
                           FALSE) ||
         sb_source_fail (editor->source, error,
                         "protected against new sheets. The user can unprotect the workbook.");
}

/* The workbook's other sheets show which namespace the id of a relation has. */
static void
list_sheet (SbEditor *editor, const char *name, const char *id)
{
  xmlNode *sheets = sb_dom_child (editor->root, "sheets"), *node;
  const xmlNs *space = NULL;
  guint number = 1;

  for (node = sb_dom_child (sheets, "sheet"); node != NULL; node = sb_dom_twin (node))
    {
      number = MAX (number, sb_dom_get_number (node, "sheetId", 0) + 1);
      for (const xmlAttr *other = node->properties; other != NULL; other = other->next)
        space = xmlStrEqual (other->name, BAD_CAST "id") ? other->ns : space;
    }

  node = sb_dom_add (sheets, "sheet", NULL);
  sb_dom_set (node, "name", name);
  sb_dom_set_number (node, "sheetId", number);
  xmlSetNsProp (node,
                space != NULL ? xmlSearchNsByHref (node->doc, node, space->href)
                                    ?: xmlNewNs (node, space->href, space->prefix)
                              : NULL,
                BAD_CAST "id", BAD_CAST id);
  sb_rewrite_touch (node);
}

static SbTab *
add_tab (SbEditor *editor, const char *name, GError **error)
{
  const char *part = sb_editor_name_part (editor, "worksheets/sheet", editor->tabs->len + 1);
  const char *id = sb_editor_list_part (editor, part, "worksheet", error);
  SbTab *tab;

  if (id == NULL)
    return NULL;

  list_sheet (editor, name, id);
  tab = sb_editor_add_tab (editor, name, part);
  tab->has_cells = tab->is_frame_changed = TRUE;
  tab->xml = sb_editor_keep (
      editor, g_markup_printf_escaped ("<worksheet xmlns=\"%s\"><dimension ref=\"A1\"/>"
                                       "<sheetData/></worksheet>",
                                       editor->root->ns->href));
  return sb_tab_load_frame (tab, error) != NULL ? tab : NULL;
}

void
sb_tab_widen_column (SbTab *tab, guint column, guint width)
{
  xmlNode *root = xmlDocGetRootElement (tab->frame), *list = sb_dom_child (root, "cols");
  xmlNode *next = sb_dom_child (list, "col"), *node;

  while (next != NULL && sb_dom_get_number (next, "max", 0) < column)
    next = sb_dom_twin (next);
  if (sb_dom_get_number (next, "min", G_MAXUINT) <= column ||
      sb_dom_get_number (sb_dom_child (root, "sheetFormatPr"), "defaultColWidth", DEFAULT_WIDTH) >=
          width)
    return;

  node = sb_dom_add (list ?: sb_dom_add (root, "cols", (const char *[]){ "sheetData", NULL }),
                     "col", NULL);
  if (next != NULL)
    xmlAddPrevSibling (next, node);
  sb_dom_set_number (node, "min", column);
  sb_dom_set_number (node, "max", column);
  sb_dom_set_number (node, "width", (guint) sb_excel_fit_width (width));
  sb_dom_set (node, "customWidth", "1");
  tab->is_frame_changed = TRUE;
}

static void
fit_columns (SbTab *tab)
{
  g_autofree guint *widths = g_new0 (guint, SB_SHEET_MAX_COLUMNS + 1);

  for (guint i = 0; i < tab->edits->len; i++)
    {
      const SbEdit *edit = &g_array_index (tab->edits, SbEdit, i);

      widths[edit->column] = MAX (widths[edit->column], sb_value_measure (&edit->value));
    }

  /* From the right, each goes to the head of the list. */
  for (guint column = SB_SHEET_MAX_COLUMNS; column > 0; column--)
    if (widths[column] > DEFAULT_WIDTH)
      sb_tab_widen_column (tab, column, widths[column]);
}

static void
freeze_header (SbTab *tab)
{
  xmlNode *node = xmlDocGetRootElement (tab->frame);

  node = sb_dom_add (node, "sheetViews", (const char *[]){ "cols", "sheetData", NULL });
  node = sb_dom_add (node, "sheetView", NULL);
  sb_dom_set (node, "workbookViewId", "0");
  node = sb_dom_add (node, "pane", NULL);
  sb_dom_set (node, "ySplit", "1");
  sb_dom_set (node, "topLeftCell", "A2");
  sb_dom_set (node, "activePane", "bottomLeft");
  sb_dom_set (node, "state", "frozen");
}

/* A first row of nothing but text, over other rows, is a header. */
static void
style_header (SbTab *tab)
{
  SbEdit *edits = (SbEdit *) tab->edits->data;
  guint count = 0;

  for (; count < tab->edits->len && edits[count].row == 1; count++)
    if (edits[count].value.kind != SB_VALUE_TEXT)
      return;
  if (count < 2 || count == tab->edits->len)
    return;

  while (count > 0)
    edits[--count].is_heading = TRUE;
  if (sb_dom_child (tab->editor->root, "bookViews") != NULL)
    freeze_header (tab);
}

static gboolean
add_sheet (SbEditor *editor, SbJson name, SbJson rows, GError **error)
{
  g_autoptr (SbGrowth) growth = NULL;
  const char *text;
  SbTab *tab;

  if (sb_json_type (name) != SB_JSON_STRING || sb_json_type (rows) != SB_JSON_ARRAY)
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "addSheets is {Notes: [[\"a\", 1]]} or [{name: \"Notes\", rows: [[\"a\", 1]]}], "
        "with no other keys.");

  text = sb_editor_keep (editor, sb_json_to_string (name));
  if (!check_name (editor, text, error) || (tab = add_tab (editor, text, error)) == NULL)
    return FALSE;

  growth = sb_growth_new (tab);
  if (!sb_growth_add_rows (growth, rows, error))
    return FALSE;

  fit_columns (tab);
  style_header (tab);
  return TRUE;
}

static gboolean
add_listed_sheet (SbEditor *editor, SbJson sheet, GError **error)
{
  SbJson name = sb_json_type (sheet) == SB_JSON_STRING ? sheet : sb_json_get (sheet, "name");
  SbJson rows = sb_json_get (sheet, "rows");

  if (rows.text == NULL && sb_json_count (sheet) <= 1)
    rows = sb_json_of ("[]");
  return add_sheet (editor, sb_json_count (sheet) <= 2 ? name : SB_JSON_NONE, rows, error);
}

gboolean
sb_editor_add_sheets (SbEditor *editor, SbJson sheets, GError **error)
{
  SbJsonType type = sb_json_type (sheets);
  SbJsonIter iter = sb_json_iter (sheets);

  if (type != SB_JSON_ABSENT && type != SB_JSON_ARRAY && type != SB_JSON_OBJECT)
    return add_sheet (editor, SB_JSON_NONE, SB_JSON_NONE, error);

  sb_json_open (editor->source->job->data, "added", '[');
  for (SbJson key, value; sb_json_next (&iter, &key, &value);)
    if (!(type == SB_JSON_ARRAY ? add_listed_sheet (editor, value, error)
                                : add_sheet (editor, key, value, error)))
      return FALSE;

  sb_json_close (editor->source->job->data, ']');
  return TRUE;
}
