/* SPDX-License-Identifier: MIT */

/* A plain table may come from any program, so what all of them write unasked does not count:
 * widths, frozen panes, page setup, a bold header, formats for dates, and empty sheets. */

#include "document/table/survey.h"

#include "document/table/formats.h"
#include "document/table/xlsx.h"

#define STYLING "styling"
#define OUR_HEADER_FILL "FFF2F2F2"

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
  { "conditionalFormatting", "conditional formats" },
  { "conditionalFormattings", "conditional formats" },
  { "dataValidation", "data validation" },
  { "hyperlink", "links" },
  { "mergeCell", "merged cells" },
  { "scenarios", "scenarios" },
  { "sparklineGroups", "sparklines" },
  { NULL },
};

typedef enum
{
  LOOK_PLAIN,
  LOOK_HEADER = 1 << 0, /* bold, or with borders */
  LOOK_OUR_HEADER = 1 << 1,
  LOOK_STYLED = 1 << 2,
} Look;

typedef struct
{
  Look look;
  const char *code; /* NULL if it does not count */
} Style;

typedef struct
{
  const SbSource *source;
  SbPackage *package;
  SbNodes *nodes;
  SbSurvey *survey;
  GArray *styles;
  GStringChunk *texts;
  gboolean has_cells; /* the sheet that is being read, so far */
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

/* Of a <font>, or of a run's <rPr>. */
static Look
judge_font (const SbNode *font)
{
  gboolean is_underlined =
      sb_node_child (font, "u") != NULL && !sb_node_has (sb_node_child (font, "u"), "val", "none");

  if (is_underlined || sb_node_is_on (sb_node_child (font, "i")) ||
      sb_xlsx_get_font_style (font) != 0 || is_coloured (sb_node_child (font, "color")))
    return LOOK_STYLED;
  return sb_node_is_on (sb_node_child (font, "b")) ? LOOK_HEADER : LOOK_PLAIN;
}

static Look
judge_fill (const SbNode *fill)
{
  const SbNode *pattern = sb_node_child (fill, "patternFill");

  if (sb_node_child (fill, "gradientFill") == NULL &&
      g_str_equal (sb_node_get (pattern, "patternType") ?: "none", "none"))
    return LOOK_PLAIN;
  return sb_node_has (sb_node_child (pattern, "fgColor"), "rgb", OUR_HEADER_FILL) ? LOOK_OUR_HEADER
                                                                                  : LOOK_STYLED;
}

static Look
judge_border (const SbNode *border)
{
  for (const SbNode *side = border != NULL ? border->first : NULL; side != NULL; side = side->next)
    if (!g_str_equal (sb_node_get (side, "style") ?: "none", "none"))
      return LOOK_HEADER;

  return LOOK_PLAIN;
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

/* Returns: (transfer none) (nullable): the code, if it counts. */
static const char *
judge_format (Surveyor *self, GHashTable *codes, const SbNode *style)
{
  const char *id = sb_node_get (style, "numFmtId") ?: "0";
  g_autoptr (SbXlsxFormat) format = sb_xlsx_format_new (
      sb_node_get_number (style, "numFmtId", 0, G_MAXUINT), g_hash_table_lookup (codes, id));
  const char *code = sb_xlsx_format_get_code (format);

  if (sb_xlsx_format_is_date (format) ||
      g_regex_match_simple ("\\A(General|@|0(\\.0+)?|\"TRUE\";.*)\\z", code, G_REGEX_CASELESS, 0))
    return NULL;
  return g_string_chunk_insert_const (self->texts, code);
}

static void
add_styles (Surveyor *self, const SbNode *root)
{
  g_autoptr (GPtrArray) fonts = list_elements (root, "fonts"),
                        fills = list_elements (root, "fills");
  g_autoptr (GPtrArray) borders = list_elements (root, "borders"),
                        styles = list_elements (root, "cellXfs");
  g_autoptr (GHashTable) codes = g_hash_table_new (g_str_hash, g_str_equal);
  const char *usual_size =
      sb_node_get_value (pick (fonts, styles->len > 0 ? styles->pdata[0] : NULL, "fontId"), "sz");

  for (const SbNode *node = sb_node_find (sb_node_child (root, "numFmts"), "numFmt"); node != NULL;
       node = sb_node_twin (node))
    g_hash_table_insert (codes, (gpointer) (sb_node_get (node, "numFmtId") ?: ""),
                         (gpointer) sb_node_get (node, "formatCode"));

  for (guint i = 0; i < styles->len; i++)
    {
      const SbNode *node = styles->pdata[i], *font = pick (fonts, node, "fontId");
      Style style = { judge_font (font) | judge_fill (pick (fills, node, "fillId")) |
                          judge_border (pick (borders, node, "borderId")),
                      judge_format (self, codes, node) };

      /* openpyxl's bold font has no size. */
      if (g_strcmp0 (sb_node_get_value (font, "sz") ?: usual_size, usual_size) != 0)
        style.look |= LOOK_STYLED;
      g_array_append_val (self->styles, style);
    }
}

static void
note_style (Surveyor *self, const SbNode *node, const char *attribute)
{
  guint index = sb_node_get_number (node, attribute, 0, G_MAXUINT);
  Style style =
      index < self->styles->len ? g_array_index (self->styles, Style, index) : (Style){ 0 };

  note_if (self,
           style.look & LOOK_STYLED || (self->has_cells && style.look != LOOK_PLAIN &&
                                        style.look != (LOOK_HEADER | LOOK_OUR_HEADER)),
           STYLING);
  if (style.code != NULL && !g_hash_table_contains (self->survey->codes, style.code))
    g_hash_table_add (self->survey->codes, g_strdup (style.code));
}

/* Of an <si> or an <is>. */
static void
note_runs (Surveyor *self, const SbNode *string)
{
  for (const SbNode *run = sb_node_child (string, "r"); run != NULL; run = sb_node_twin (run))
    note_if (self, judge_font (sb_node_child (run, "rPr")) != LOOK_PLAIN, STYLING);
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
has_own_margins (const SbNode *node)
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
    note_line (self, node, "style");
  else if (sb_node_is (node, "sheetProtection"))
    note_if (self, sb_node_is_set (node, "sheet"), "protection");
  else if (sb_node_is (node, "headerFooter"))
    note_if (self, has_own_margins (node), "headers or footers");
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

  add_styles (self, root);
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
  g_autoptr (GArray) styles = g_array_new (FALSE, FALSE, sizeof (Style));
  Surveyor self = { source, package, nodes, survey, styles, book != NULL ? book->strings : NULL };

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
