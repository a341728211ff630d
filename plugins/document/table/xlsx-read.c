/* SPDX-License-Identifier: MIT */

/* An XLSX's list of sheets, and the styles and strings that their cells share. */

#include "document/table/formats.h"
#include "document/table/xlsx.h"

typedef struct
{
  SbXlsx xlsx;
  GPtrArray *relations;
  GHashTable *relations_by_id;
  GHashTable *formats; /* by id */
  GArray *fonts;       /* the SbStyle of each */
  GPtrArray *listed;   /* the SbSheet of each <sheet>, or NULL. A local name counts in these */
} Reader;

static gboolean
add_sheet (Reader *self, const SbNode *node, GError **error)
{
  SbBook *book = self->xlsx.book;
  const char *name = sb_node_get (node, "name"), *state = sb_node_get (node, "state");
  const SbRelation *relation =
      g_hash_table_lookup (self->relations_by_id, sb_node_get (node, "id") ?: "");
  gboolean is_hidden = state != NULL && !g_str_equal (state, "visible");
  SbSheet *sheet = NULL;

  g_ptr_array_add (self->listed, NULL);

  /* Old macro modules are listed with no part. */
  if (name == NULL || relation == NULL)
    return is_hidden || sb_source_fail (self->xlsx.source, error,
                                        "damaged: one of its sheets is missing. Get it again.");

  if (g_str_equal (relation->type, "worksheet"))
    sheet = sb_book_add_sheet (book, name, is_hidden);
  else if (!g_str_equal (relation->type, "chartsheet"))
    sb_book_omit (book, "sheet of macros, of a dialog or of another kind");
  else if (book->flags & SB_BOOK_AS_SHOWN)
    sheet = sb_book_add_chart_sheet (book, name);

  if (sheet != NULL)
    sheet->part = sb_book_keep (book, relation->part);
  self->listed->pdata[self->listed->len - 1] = sheet;
  return TRUE;
}

/* Excel hides the names that it and its add-ins keep for themselves. */
static void
add_name (Reader *self, const SbNode *node)
{
  SbBook *book = self->xlsx.book;
  const char *text = sb_xlsx_get_content (node, self->xlsx.scratch);
  guint index = sb_node_get_number (node, "localSheetId", G_MAXUINT, G_MAXUINT);
  SbName name = { sb_node_get (node, "name") };

  g_string_append_printf (book->definitions, "%s\n", text);
  if (!(book->flags & SB_BOOK_OUTLINE) || name.name == NULL || sb_node_is_set (node, "hidden") ||
      g_str_has_prefix (name.name, "_xlnm."))
    return;

  name = (SbName){ sb_book_keep (book, name.name),
                   index < self->listed->len ? self->listed->pdata[index] : NULL,
                   sb_book_keep (book, text) };
  g_array_append_val (book->names, name);
}

static gboolean
visit_workbook (const SbNode *node, gpointer user_data, GError **error)
{
  Reader *self = user_data;
  SbBook *book = self->xlsx.book;

  if (sb_node_is (node, "workbookPr"))
    self->xlsx.is_1904 |= sb_xlsx_get_flag (node, "date1904", FALSE);
  else if (sb_node_is (node, "calcPr"))
    book->asks_for_calculation = sb_xlsx_get_flag (node, "fullCalcOnLoad", FALSE) ||
                                 !sb_xlsx_get_flag (node, "calcCompleted", TRUE);
  else if (sb_node_is (node, "fileVersion"))
    book->is_from_spreadsheet |= sb_node_has (node, "appName", "Calc");
  else if (sb_node_is (node, "definedName"))
    add_name (self, node);

  return !sb_node_is (node, "sheet") || add_sheet (self, node, error);
}

static const SbXlsxFormat *
get_format (Reader *self, const SbNode *node)
{
  guint id = sb_node_get_number (node, "numFmtId", 0, G_MAXUINT);
  gpointer key = GUINT_TO_POINTER (id);

  if (!g_hash_table_contains (self->formats, key))
    g_hash_table_insert (self->formats, key,
                         sb_xlsx_format_new (id, sb_node_get (node, "formatCode")));
  return g_hash_table_lookup (self->formats, key);
}

static void
add_style (Reader *self, const SbNode *node)
{
  guint font = sb_node_get_number (node, "fontId", 0, G_MAXUINT);
  SbXlsxStyle style = { get_format (self, node),
                        font < self->fonts->len ? g_array_index (self->fonts, guint, font) : 0 };

  g_array_append_val (self->xlsx.styles, style);
}

static gboolean
visit_styles (const SbNode *node, gpointer user_data, GError **error)
{
  Reader *self = user_data;

  /* Some programs wrap a style in the choices of markup compatibility. */
  const SbNode *font = sb_node_is (node, "font") ? node : sb_node_find (node, "font");
  const SbNode *style = sb_node_is (node, "xf") ? node : sb_node_find (node, "xf");

  if (sb_node_is (node, "numFmt"))
    get_format (self, node);
  else if (sb_node_is (node->parent, "fonts") && font != NULL)
    g_array_append_vals (self->fonts, &(guint){ sb_xlsx_get_font_style (font) }, 1);
  else if (sb_node_is (node->parent, "cellXfs") && style != NULL)
    add_style (self, style);

  return TRUE;
}

static gboolean
visit_strings (const SbNode *node, gpointer user_data, GError **error)
{
  SbXlsx *xlsx = &((Reader *) user_data)->xlsx;
  SbXlsxString string = { NULL };

  if (!sb_node_is (node, "si"))
    return TRUE;

  if (sb_xlsx_read_runs (xlsx->runs, node, xlsx->scratch))
    {
      string.runs = xlsx->runs;
      xlsx->runs = sb_runs_new ();
    }
  else
    string.text = sb_book_keep (xlsx->book, sb_runs_spell (xlsx->runs, 0, NULL));

  g_array_append_val (xlsx->strings, string);
  return TRUE;
}

static gboolean
stream (Reader *self, const char *part, SbNodeVisitor *visit, GError **error)
{
  static const char *const lists[] = {
    "sheets", "definedNames", "numFmts", "fonts", "cellXfs", NULL
  };

  return part == NULL ||
         sb_nodes_stream (self->xlsx.source, self->xlsx.package, part, lists, visit, self, error);
}

static gboolean
read_sheets (Reader *self, GPtrArray *sheets, SbXlsxExtras *extras, GError **error)
{
  for (guint i = 0; i < sheets->len; i++)
    {
      const char *part = ((SbSheet *) sheets->pdata[i])->part;

      if (part != NULL && extras != NULL)
        sb_xlsx_extras_start_sheet (extras, sheets->pdata[i], part);
      if (part != NULL && sheets != self->xlsx.book->chart_sheets &&
          !sb_xlsx_read_cells (&self->xlsx, sheets->pdata[i], part, extras, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
read_tables (Reader *self, GError **error)
{
  const GPtrArray *sheets = self->xlsx.book->sheets;

  for (guint i = 0; i < sheets->len; i++)
    if (!sb_xlsx_read_tables (&self->xlsx, sheets->pdata[i], error))
      return FALSE;

  return TRUE;
}

static gboolean
read_workbook (Reader *self, const char *part, GError **error)
{
  SbBook *book = self->xlsx.book;
  g_autoptr (SbXlsxExtras) extras = NULL;

  for (guint i = self->relations->len; i-- > 0;)
    g_hash_table_insert (self->relations_by_id, ((SbRelation *) self->relations->pdata[i])->id,
                         self->relations->pdata[i]);

  /* Libraries give Excel's name as theirs, but only Excel lists the order of calculation. */
  book->is_from_spreadsheet = sb_relations_find_type (self->relations, "calcChain") != NULL;
  if (book->flags & SB_BOOK_AS_SHOWN)
    extras = sb_xlsx_extras_new (self->xlsx.source, self->xlsx.package, book, self->relations);

  if (!stream (self, part, visit_workbook, error))
    return FALSE;
  if (book->flags & SB_BOOK_OUTLINE)
    return read_tables (self, error);

  return stream (self, sb_relations_find_type (self->relations, "styles"), visit_styles, error) &&
         stream (self, sb_relations_find_type (self->relations, "sharedStrings"), visit_strings,
                 error) &&
         read_sheets (self, book->sheets, extras, error) &&
         read_sheets (self, book->chart_sheets, extras, error);
}

static void
string_clear (gpointer string)
{
  g_clear_pointer (&((SbXlsxString *) string)->runs, sb_runs_free);
}

static void
reader_clear (Reader *self)
{
  g_clear_pointer (&self->relations, g_ptr_array_unref);
  g_hash_table_unref (self->relations_by_id);
  g_hash_table_unref (self->formats);
  g_array_unref (self->fonts);
  g_ptr_array_unref (self->listed);
  sb_xlsx_format_free (self->xlsx.general);
  g_array_unref (self->xlsx.strings);
  g_array_unref (self->xlsx.styles);
  sb_runs_free (self->xlsx.runs);
  g_string_free (self->xlsx.scratch, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

const char *
sb_xlsx_find_workbook (GPtrArray *roots)
{
  return sb_relations_find_type (roots, "officeDocument") ?: "xl/workbook.xml";
}

gboolean
sb_xlsx_read (const SbSource *source, SbBook *book, GError **error)
{
  g_autoptr (SbPackage) package = sb_package_open (source, error);
  g_autoptr (GPtrArray) roots = NULL;
  const char *workbook;
  g_auto (Reader) self = {
    .xlsx = {
      .source = source,
      .package = package,
      .book = book,
      .strings = g_array_new (FALSE, FALSE, sizeof (SbXlsxString)),
      .styles = g_array_new (FALSE, FALSE, sizeof (SbXlsxStyle)),
      .general = sb_xlsx_format_new (0, NULL),
      .runs = sb_runs_new (),
      .scratch = g_string_new (NULL),
    },
    .relations_by_id = g_hash_table_new (g_str_hash, g_str_equal),
    .formats = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) sb_xlsx_format_free),
    .fonts = g_array_new (FALSE, FALSE, sizeof (guint)),
    .listed = g_ptr_array_new (),
  };

  g_array_set_clear_func (self.xlsx.strings, string_clear);
  if (package == NULL || (roots = sb_package_list_relations (package, "", error)) == NULL)
    return FALSE;

  workbook = sb_xlsx_find_workbook (roots);
  self.relations = sb_package_list_relations (package, workbook, error);
  return self.relations != NULL && read_workbook (&self, workbook, error);
}
