/* SPDX-License-Identifier: MIT */

/* A plain table may come from any program, so what all of them write unasked does not count:
 * fitted widths, frozen panes, page setup, a bold header, dates in digits, and empty sheets. */

#include "document/table/survey.h"

#include "document/table/formats.h"
#include "document/table/looks.h"
#include "document/table/writer.h"
#include "document/table/xlsx.h"

#define STYLING "styling"

/* Each table ends in a NULL name. A NULL feature is one that does not count. */
typedef struct
{
  const char *name, *feature;
} Meaning;

static const Meaning relation_types[] = {
  { "calcChain" },
  { "customXml" },
  { "person" },
  { "printerSettings" },
  { "sharedStrings" },
  { "sheetMetadata" },
  { "styles" },
  { "theme" },
  { "worksheet" },
  { "drawing" },
  { "vmlDrawing" },
  { "metadata" },
  { "workbookmetadata" },
  { "chart", "charts" },
  { "chartEx", "charts" },
  { "chartsheet", "charts" },
  { "comments", "comments" },
  { "connections", "data connections" },
  { "control", "form controls" },
  { "ctrlProp", "form controls" },
  { "externalLink", "links to other workbooks" },
  { "hyperlink", "links" },
  { "image", "pictures" },
  { "oleObject", "embedded objects" },
  { "package", "embedded objects" },
  { "pivotCacheDefinition", "pivot tables" },
  { "pivotTable", "pivot tables" },
  { "table", "tables" },
  { "threadedComment", "comments" },
  { "vbaProject", "macros" },
  { "xlMacrosheet", "macros" },
  { NULL, "parts of other kinds" },
};

static const Meaning sheet_elements[] = {
  { "autoFilter", "filters" },
  { "brk", "page breaks" },
  { "conditionalFormatting", "conditional formats" },
  { "conditionalFormattings", "conditional formats" },
  { "dataValidation", "data validation" },
  { "hyperlink", "links" },
  { "mergeCell", "merged cells" },
  { "scenarios", "scenarios" },
  { "sparklineGroups", "sparklines" },
  { "tabColor", STYLING },
  { NULL },
};

typedef struct
{
  const SbSource *source;
  SbPackage *package;
  SbNodes *nodes;
  SbSurvey *survey;
  GArray *looks;        /* of each style */
  gboolean may_be_ours; /* so that its widths and heights may be those that we fit */
  gboolean has_cells;   /* the sheet that is being read, so far */
} Surveyor;

void
sb_survey_note (SbSurvey *survey, const char *feature)
{
  if (feature != NULL &&
      !g_ptr_array_find_with_equal_func (survey->features, feature, g_str_equal, NULL))
    g_ptr_array_add (survey->features, (gpointer) feature);
}

static void
note_if (Surveyor *self, gboolean condition, const char *feature)
{
  sb_survey_note (self->survey, condition ? feature : NULL);
}

static const char *
look_up (const Meaning *table, const char *name)
{
  while (table->name != NULL && !g_str_equal (table->name, name))
    table++;
  return table->feature;
}

static void
note_style (Surveyor *self, const SbNode *node, const char *attribute)
{
  guint index = sb_node_get_number (node, attribute, 0, G_MAXUINT);
  SbLook look =
      index < self->looks->len ? g_array_index (self->looks, SbLook, index) : (SbLook){ 0 };

  /* Only our own header may stand under titles. */
  note_if (self,
           look.marks & SB_MARK_STYLED || (self->has_cells && look.marks != 0 &&
                                           look.marks != (SB_MARK_HEADER | SB_MARK_OUR_FILL)),
           STYLING);
  if (look.code != NULL && !g_hash_table_contains (self->survey->codes, look.code))
    g_hash_table_add (self->survey->codes, g_strdup (look.code));
}

/* Of an <si> or an <is>. */
static void
note_runs (Surveyor *self, const SbNode *string)
{
  for (const SbNode *run = sb_node_child (string, "r"); run != NULL; run = sb_node_twin (run))
    note_if (self, sb_font_get_marks (sb_node_child (run, "rPr")) != 0, STYLING);
}

static gboolean
visit_strings (const SbNode *node, gpointer user_data, GError **error)
{
  note_runs (user_data, node);
  return TRUE;
}

/* Of a row or a column. */
static void
note_line (Surveyor *self, const SbNode *node, const char *style_attribute)
{
  note_style (self, node, style_attribute);
  note_if (self,
           sb_node_is_set (node, "hidden") || sb_node_get_number (node, "outlineLevel", 0, 1) > 0,
           "hidden or grouped rows or columns");
}

static double
get_size (const SbNode *node, const char *name)
{
  return g_ascii_strtod (sb_node_get (node, name) ?: "0", NULL);
}

static void
note_column (Surveyor *self, const SbNode *column)
{
  note_line (self, column, "style");
  self->survey->has_widths |=
      sb_node_is_set (column, "customWidth") && !sb_node_is_set (column, "bestFit") &&
      !(self->may_be_ours && sb_xlsx_is_fitted_width (get_size (column, "width")));
}

static void
note_views (Surveyor *self, const SbNode *views)
{
  note_if (self, !sb_xlsx_get_flag (sb_node_child (views, "sheetView"), "showGridLines", TRUE),
           STYLING);
}

/* LibreOffice saves a boolean as a formula. */
static gboolean
is_formula (const SbNode *node)
{
  const char *text = node != NULL && node->first != NULL ? node->first->text : NULL;

  return node != NULL && g_strcmp0 (text, "TRUE()") != 0 && g_strcmp0 (text, "FALSE()") != 0;
}

static void
note_row (Surveyor *self, const SbNode *row)
{
  gboolean has_cells = FALSE;

  note_line (self, row, "s");
  note_if (self,
           sb_node_is_set (row, "customHeight") &&
               !(self->may_be_ours && sb_xlsx_is_fitted_height (get_size (row, "ht"))),
           "row heights");
  for (const SbNode *cell = sb_node_child (row, "c"); cell != NULL; cell = sb_node_twin (cell))
    {
      has_cells |= sb_node_first_element (cell) != NULL;
      note_style (self, cell, "s");
      note_runs (self, sb_node_child (cell, "is"));
      note_if (self, is_formula (sb_node_child (cell, "f")), "formulas");
    }
  self->has_cells |= has_cells;
}

/* LibreOffice gives each sheet its name and "Page 1". */
static gboolean
has_own_header (const SbNode *node)
{
  g_autofree char *text = sb_node_dup_text (node);

  return !g_regex_match_simple ("\\A(&\"[^\"]*\"|&K[\\da-f]{6}|&\\d+|&.|Page|\\s)*+\\z", text,
                                G_REGEX_CASELESS, 0);
}

static gboolean
visit_sheet (const SbNode *node, gpointer user_data, GError **error)
{
  Surveyor *self = user_data;

  if (sb_node_is (node, "row"))
    note_row (self, node);
  else if (sb_node_is (node, "col"))
    note_column (self, node);
  else if (sb_node_is (node, "sheetViews"))
    note_views (self, node);
  else if (sb_node_is (node, "sheetProtection"))
    note_if (self, sb_node_is_set (node, "sheet"), "protection");
  else if (sb_node_is (node, "headerFooter"))
    note_if (self, has_own_header (node), "headers or footers");
  else
    for (const Meaning *meaning = sheet_elements; meaning->name != NULL; meaning++)
      note_if (self, sb_node_is (node, meaning->name) || sb_node_find (node, meaning->name) != NULL,
               meaning->feature);

  return TRUE;
}

static void
note_relations (Surveyor *self, const GPtrArray *relations)
{
  for (guint i = 0; i < relations->len; i++)
    sb_survey_note (self->survey,
                    look_up (relation_types, ((SbRelation *) relations->pdata[i])->type));
}

/* Google Sheets gives each sheet an empty one. */
static gboolean
note_drawing (Surveyor *self, const char *part, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (self->package, part, error);
  const SbNode *root = relations != NULL ? sb_nodes_load (self->nodes, part, error) : NULL;

  if (root == NULL)
    return FALSE;

  note_relations (self, relations);
  note_if (self, sb_node_find (root, "sp") != NULL || sb_node_find (root, "cxnSp") != NULL,
           "shapes or text boxes");
  return TRUE;
}

static gboolean
note_sheet (Surveyor *self, const char *part, GError **error)
{
  static const char *const lists[] = { "sheetData", "cols", "hyperlinks", "mergeCells", NULL };
  g_autoptr (GPtrArray) relations = sb_package_list_relations (self->package, part, error);
  const char *drawing = relations != NULL ? sb_relations_find_type (relations, "drawing") : NULL;

  if (relations == NULL)
    return FALSE;

  note_relations (self, relations);
  self->has_cells = FALSE;
  return (drawing == NULL || note_drawing (self, drawing, error)) &&
         sb_nodes_stream (self->source, self->package, part, lists, visit_sheet, self, error);
}

static void
note_settings (Surveyor *self, const SbNode *root)
{
  const SbNode *protection = sb_node_child (root, "workbookProtection");

  for (const SbNode *node = sb_node_child (sb_node_child (root, "definedNames"), "definedName");
       node != NULL; node = sb_node_twin (node))
    if (sb_node_has (node, "name", "_xlnm.Print_Area"))
      sb_survey_note (self->survey, "a print area");
    else
      note_if (self, !g_str_has_prefix (sb_node_get (node, "name") ?: "", "_xl"), "named ranges");

  note_if (self, sb_node_is_set (protection, "lockStructure"), "protection");
}

/* All that is not on a sheet. */
static gboolean
note_workbook (Surveyor *self, GError **error)
{
  g_autoptr (GPtrArray) roots = sb_package_list_relations (self->package, "", error);
  const char *part = roots != NULL ? sb_xlsx_find_workbook (roots) : NULL, *styles, *strings;
  g_autoptr (GPtrArray) relations =
      part != NULL ? sb_package_list_relations (self->package, part, error) : NULL;
  const SbNode *root = relations != NULL ? sb_nodes_load (self->nodes, part, error) : NULL;

  if (root == NULL)
    return FALSE;

  note_relations (self, relations);
  note_settings (self, root);
  styles = sb_relations_find_type (relations, "styles");
  strings = sb_relations_find_type (relations, "sharedStrings");
  if (styles != NULL && (root = sb_nodes_load (self->nodes, styles, error)) == NULL)
    return FALSE;

  sb_looks_add (self->looks, root);
  for (guint i = 0; i < self->looks->len; i++)
    self->may_be_ours |= g_array_index (self->looks, SbLook, i).is_at_top;

  return strings == NULL ||
         sb_nodes_stream (self->source, self->package, strings, (const char *const[]){ NULL },
                          visit_strings, self, error);
}

SbSurvey *
sb_survey_take (const SbSource *source, gboolean only_names, GError **error)
{
  SbSurvey empty = { g_ptr_array_new_with_free_func (g_free), g_ptr_array_new (),
                     g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  g_autoptr (SbSurvey) survey = g_memdup2 (&empty, sizeof empty);
  g_autoptr (SbBook) book =
      sb_book_read_saved (source, SB_BOOK_OUTLINE | SB_BOOK_ALL_SHEETS, error);
  g_autoptr (SbPackage) package = book != NULL ? sb_package_open (source, error) : NULL;
  g_autoptr (SbNodes) nodes = sb_nodes_new (source, package);
  g_autoptr (GArray) looks = sb_looks_new ();
  Surveyor self = { source, package, nodes, survey, looks };

  if (package == NULL || (!only_names && !note_workbook (&self, error)))
    return NULL;

  for (guint i = 0; i < book->sheets->len; i++)
    {
      const SbSheet *sheet = book->sheets->pdata[i];

      if (!only_names && !note_sheet (&self, sheet->part, error))
        return NULL;
      if (only_names || self.has_cells)
        g_ptr_array_add (survey->sheets, g_strdup (sheet->name));
    }

  return g_steal_pointer (&survey);
}

void
sb_survey_free (SbSurvey *survey)
{
  g_ptr_array_unref (survey->sheets);
  g_ptr_array_unref (survey->features);
  g_hash_table_unref (survey->codes);
  g_free (survey);
}
