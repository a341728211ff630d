/* SPDX-License-Identifier: MIT */

/* The comments, links, drawings, headers and footers of an XLSX's sheet. */

#include "document/table/xlsx.h"

struct SbXlsxExtras
{
  const SbSource *source;
  SbPackage *package;
  SbBook *book;
  GHashTable *persons; /* id → name */
  GHashTable *parts;   /* those that were read */
  SbRuns *runs;
  GString *scratch;

  /* Of the sheet. */
  SbSheet *sheet;
  GPtrArray *relations;
  GHashTable *links;   /* id → SbRelation */
  GHashTable *threads; /* the places that have one */
  GPtrArray *authors;

  /* Of a drawing. */
  GHashTable *targets; /* id → SbRelation */
  SbExtra anchor;
};

typedef struct
{
  const char *type; /* of a relation */
  const char *what;
} Content;

static const Content workbook_contents[] = {
  { "vbaProject", "macro project" },
  { "richValueRel", "picture in a cell" },
  { "powerPivotData", "data model" },
};

/* Those without a name are read elsewhere, or hold nothing that the cells lack. */
static const Content sheet_contents[] = {
  { "oleObject", "embedded object" },
  { "package", "embedded object" },
  { "control", "form control" },
  { "ctrlProp", "form control" },
  { "comments" },
  { "customProperty" },
  { "drawing" },
  { "hyperlink" },
  { "image" },
  { "namedSheetView" },
  { "pivotTable" },
  { "printerSettings" },
  { "queryTable" },
  { "slicer" },
  { "table" },
  { "tableSingleCells" },
  { "threadedComment" },
  { "timeline" },
  { "vmlDrawing" },
  { "wsSortMap" },
};

static void
add (SbXlsxExtras *self, SbExtra place, SbExtraKind kind, const char *text, const char *detail)
{
  sb_book_add_extra (self->book, self->sheet,
                     (SbExtra){ kind, place.row, place.column, text, detail });
}

static void
omit (SbXlsxExtras *self, const char *what)
{
  add (self, (SbExtra){ 0 }, SB_EXTRA_OMITTED, what, NULL);
}

static SbExtra
get_place (const SbNode *node)
{
  guint64 row = 1, column = 1;

  sb_xlsx_parse_place (sb_node_get (node, "ref") ?: "A1", &row, &column);
  return (SbExtra){ .row = CLAMP (row, 1, SB_SHEET_MAX_ROWS) - 1,
                    .column = CLAMP (column, 1, SB_SHEET_MAX_COLUMNS) - 1 };
}

/* Returns: the relations, of which @by_id then borrows. None if their list is damaged. */
static GPtrArray *
list_relations (SbXlsxExtras *self, const char *part, GHashTable *by_id)
{
  GPtrArray *relations = sb_package_list_all_relations (self->package, part, NULL);

  g_hash_table_remove_all (by_id);
  if (relations == NULL)
    {
      omit (self, "damaged part");
      return g_ptr_array_new ();
    }

  for (guint i = 0; i < relations->len; i++)
    g_hash_table_insert (by_id, ((SbRelation *) relations->pdata[i])->id, relations->pdata[i]);
  return relations;
}

static gboolean
stream (SbXlsxExtras *self, const char *part, SbNodeVisitor *visit)
{
  static const char *const lists[] = { "authors", "commentList", NULL };

  return sb_nodes_stream (self->source, self->package, part, lists, visit, self, NULL);
}

static gboolean
visit_person (const SbNode *node, gpointer user_data, GError **error)
{
  SbXlsxExtras *self = user_data;

  g_hash_table_insert (self->persons, g_strdup (sb_node_get (node, "id") ?: ""),
                       g_strdup (sb_node_get (node, "displayName")));
  return TRUE;
}

static gboolean
visit_thread (const SbNode *node, gpointer user_data, GError **error)
{
  SbXlsxExtras *self = user_data;

  if (!sb_node_is (node, "threadedComment"))
    return TRUE;

  g_hash_table_add (self->threads, g_strdup (sb_node_get (node, "ref") ?: ""));
  sb_runs_clear (self->runs);
  sb_xlsx_add_text (self->runs, sb_node_child (node, "text"), 0, self->scratch);
  add (self, get_place (node), SB_EXTRA_COMMENT, sb_runs_spell (self->runs, 0, NULL),
       g_hash_table_lookup (self->persons, sb_node_get (node, "personId") ?: ""));
  return TRUE;
}

static void
add_comment (SbXlsxExtras *self, const SbNode *node)
{
  guint index = sb_node_get_number (node, "authorId", G_MAXUINT, G_MAXUINT);
  const char *author = index < self->authors->len ? self->authors->pdata[index] : "";
  const char *text;

  sb_xlsx_read_runs (self->runs, sb_node_child (node, "text"), self->scratch);
  text = sb_runs_spell (self->runs, 0, NULL);

  /* Excel starts the text with the author's name. */
  if (*author != '\0' && g_str_has_prefix (text, author) && text[strlen (author)] == ':')
    text += strlen (author) + 1;
  add (self, get_place (node), SB_EXTRA_COMMENT, text, author);
}

/* A thread is saved as a comment too, for older programs. */
static gboolean
visit_comment (const SbNode *node, gpointer user_data, GError **error)
{
  SbXlsxExtras *self = user_data;

  if (sb_node_is (node, "author"))
    g_ptr_array_add (self->authors, sb_node_dup_text (node));
  else if (sb_node_is (node, "comment") &&
           !g_hash_table_contains (self->threads, sb_node_get (node, "ref") ?: ""))
    add_comment (self, node);
  return TRUE;
}

static guint
get_run_style (const SbNode *properties)
{
  double baseline = g_ascii_strtod (sb_node_get (properties, "baseline") ?: "0", NULL);
  const char *strike = sb_node_get (properties, "strike");

  return (baseline > 0 ? SB_STYLE_RAISED : 0) | (baseline < 0 ? SB_STYLE_LOWERED : 0) |
         (strike != NULL && !g_str_equal (strike, "noStrike") ? SB_STYLE_STRUCK : 0);
}

/* Adds the paragraphs at any depth below @node to the runs. */
static void
collect_paragraphs (SbXlsxExtras *self, const SbNode *node)
{
  for (const SbNode *child = node->first; child != NULL; child = child->next)
    {
      if (sb_node_is (node, "p") && (sb_node_is (child, "r") || sb_node_is (child, "fld")))
        sb_runs_add (self->runs, sb_xlsx_get_content (sb_node_child (child, "t"), self->scratch),
                     get_run_style (sb_node_child (child, "rPr")));
      else if (sb_node_is (child, "oMath") || sb_node_is (child, "oMathPara"))
        omit (self, "equation");
      else
        collect_paragraphs (self, child);

      if (sb_node_is (child, "p") || sb_node_is (child, "br"))
        sb_runs_add (self->runs, "\n", 0);
    }
}

static void
add_text_box (SbXlsxExtras *self, const SbNode *node)
{
  sb_runs_clear (self->runs);
  collect_paragraphs (self, node);
  add (self, self->anchor, SB_EXTRA_TEXT_BOX, sb_runs_spell (self->runs, 0, NULL), NULL);
}

static const char *
find_target (const SbXlsxExtras *self, const char *id)
{
  const SbRelation *relation = id != NULL ? g_hash_table_lookup (self->targets, id) : NULL;

  return relation != NULL && !relation->is_external ? relation->part : NULL;
}

static void
add_diagram (SbXlsxExtras *self, const char *part)
{
  g_autoptr (SbNodes) nodes = NULL;
  const SbNode *root;

  if (!g_hash_table_add (self->parts, g_strdup (part)))
    return;

  nodes = sb_nodes_new (self->source, self->package);
  root = sb_nodes_load (nodes, part, NULL);
  if (root != NULL)
    add_text_box (self, root);
  else
    omit (self, "damaged part");
}

static void
add_graphic (SbXlsxExtras *self, const SbNode *frame)
{
  const SbNode *graphic = sb_node_first_element (sb_node_find (frame, "graphicData"));
  const char *chart = find_target (self, sb_node_get (graphic, "id"));
  const char *diagram = find_target (self, sb_node_get (graphic, "dm"));

  if (sb_node_is (graphic, "chart") && chart != NULL)
    add (self, self->anchor, SB_EXTRA_CHART, NULL, chart);
  else if (diagram != NULL)
    add_diagram (self, diagram);
  /* Those two are buttons that filter the cells. */
  else if (!sb_node_is (graphic, "slicer") && !sb_node_is (graphic, "timeslicer"))
    omit (self, "graphic");
}

static guint
get_index (const SbNode *corner, const char *name)
{
  g_autofree char *text = sb_node_dup_text (sb_node_child (corner, name));

  return g_ascii_strtoull (text, NULL, 10);
}

/* A shape is under its anchor, and perhaps in groups, and either may be one of two choices. */
static gboolean
visit_drawing (const SbNode *node, gpointer user_data, GError **error)
{
  SbXlsxExtras *self = user_data;

  if (sb_node_is (node, "from"))
    self->anchor = (SbExtra){ .row = get_index (node, "row"), .column = get_index (node, "col") };
  else if (sb_node_is (node, "sp") || sb_node_is (node, "cxnSp"))
    add_text_box (self, node);
  else if (sb_node_is (node, "pic"))
    add (self, self->anchor, SB_EXTRA_PICTURE, sb_node_get (sb_node_find (node, "cNvPr"), "descr"),
         NULL);
  else if (sb_node_is (node, "graphicFrame"))
    add_graphic (self, node);
  else if (sb_node_is (node, "contentPart"))
    omit (self, "handwriting");
  else if (!sb_node_is (node, "Fallback"))
    for (const SbNode *child = node->first; child != NULL; child = child->next)
      visit_drawing (child, self, error);

  return TRUE;
}

static void
read_related (SbXlsxExtras *self, const char *type, SbNodeVisitor *visit)
{
  for (guint i = 0; i < self->relations->len; i++)
    {
      const SbRelation *relation = self->relations->pdata[i];
      GPtrArray *targets;

      if (!g_str_equal (relation->type, type) || relation->is_external ||
          !g_hash_table_add (self->parts, g_strdup (relation->part)))
        continue;

      targets = list_relations (self, relation->part, self->targets);
      if (!stream (self, relation->part, visit))
        omit (self, "damaged part");
      g_hash_table_remove_all (self->targets);
      g_ptr_array_unref (targets);
    }
}

static void
omit_unread (SbXlsxExtras *self, const SbRelation *relation)
{
  const char *what = relation->type;

  for (gsize i = 0; i < G_N_ELEMENTS (sheet_contents); i++)
    if (g_str_equal (relation->type, sheet_contents[i].type))
      what = sheet_contents[i].what;

  if (what != NULL)
    omit (self, what);
}

void
sb_xlsx_extras_start_sheet (SbXlsxExtras *self, SbSheet *sheet, const char *part)
{
  self->sheet = sheet;
  self->anchor = (SbExtra){ 0 };
  g_hash_table_remove_all (self->threads);
  g_ptr_array_set_size (self->authors, 0);
  g_clear_pointer (&self->relations, g_ptr_array_unref);
  self->relations = list_relations (self, part, self->links);

  read_related (self, "threadedComment", visit_thread);
  read_related (self, "comments", visit_comment);
  read_related (self, "drawing", visit_drawing);
  for (guint i = 0; i < self->relations->len; i++)
    omit_unread (self, self->relations->pdata[i]);
}

/* Returns the end of a code such as &B, &12, &"Arial,Bold" or &KFF0000, given what is after its &.
 */
static const char *
skip_code (const char *code)
{
  if (*code == '"')
    return strchr (code + 1, '"') != NULL ? strchr (code + 1, '"') + 1 : code + 1;
  if (g_ascii_isdigit (*code))
    return code + strspn (code, "0123456789");
  if (*code == 'K' && strspn (code + 1, "0123456789ABCDEFabcdef+-") >= 6)
    return code + strlen ("KFF0000");
  return code + g_ascii_isalpha (*code);
}

/* It has up to three sections, &L, &C and &R. Fields such as &P, the page, have no one value. */
static void
add_margin (SbXlsxExtras *self, const char *code)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean has_field = FALSE;

  for (const char *p = code;;)
    if (*p == '\0' || (*p == '&' && p[1] != '\0' && strchr ("LCR", p[1]) != NULL))
      {
        sb_book_add_margin (self->book, self->sheet, text->str, has_field);
        if (*p == '\0')
          break;
        g_string_truncate (text, 0);
        has_field = FALSE;
        p += 2;
      }
    else if (*p == '&' && p[1] != '&')
      {
        has_field |= strchr ("PNDTAFZ", p[1]) != NULL;
        p = skip_code (p + 1);
      }
    else
      {
        g_string_append_c (text, *p);
        p += *p == '&' ? 2 : 1;
      }
}

void
sb_xlsx_extras_visit (SbXlsxExtras *self, const SbNode *node)
{
  const SbRelation *link = g_hash_table_lookup (self->links, sb_node_get (node, "id") ?: "");

  if (sb_node_is (node, "hyperlink") && link != NULL && link->is_external)
    {
      const char *place = sb_node_get (node, "location");
      g_autofree char *address = g_strconcat (link->part, place != NULL ? "#" : NULL, place, NULL);

      add (self, get_place (node), SB_EXTRA_LINK, NULL, address);
    }
  else if (sb_node_is (node, "headerFooter"))
    for (const SbNode *child = node->first; child != NULL; child = child->next)
      {
        sb_runs_clear (self->runs);
        sb_xlsx_add_text (self->runs, child, 0, self->scratch);
        add_margin (self, sb_runs_spell (self->runs, 0, NULL));
      }
}

SbXlsxExtras *
sb_xlsx_extras_new (const SbSource *source, SbPackage *package, SbBook *book, GPtrArray *relations)
{
  const char *persons = sb_relations_find_type (relations, "person");
  SbXlsxExtras *self = g_new (SbXlsxExtras, 1);

  *self = (SbXlsxExtras){
    .source = source,
    .package = package,
    .book = book,
    .persons = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .parts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .runs = sb_runs_new (),
    .scratch = g_string_new (NULL),
    .links = g_hash_table_new (g_str_hash, g_str_equal),
    .threads = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .authors = g_ptr_array_new_with_free_func (g_free),
    .targets = g_hash_table_new (g_str_hash, g_str_equal),
  };

  if (persons != NULL && !stream (self, persons, visit_person))
    sb_book_omit (book, "damaged part");
  for (gsize i = 0; i < G_N_ELEMENTS (workbook_contents); i++)
    if (sb_relations_find_type (relations, workbook_contents[i].type) != NULL)
      sb_book_omit (book, workbook_contents[i].what);
  return self;
}

void
sb_xlsx_extras_free (SbXlsxExtras *self)
{
  g_hash_table_unref (self->persons);
  g_hash_table_unref (self->parts);
  sb_runs_free (self->runs);
  g_string_free (self->scratch, TRUE);
  g_clear_pointer (&self->relations, g_ptr_array_unref);
  g_hash_table_unref (self->links);
  g_hash_table_unref (self->threads);
  g_ptr_array_unref (self->authors);
  g_hash_table_unref (self->targets);
  g_free (self);
}
