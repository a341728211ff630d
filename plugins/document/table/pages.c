/* SPDX-License-Identifier: MIT */

/* A workbook as a document: a page for each sheet. */

#include "document/office/chart.h"
#include "document/selection.h"
#include "document/table/formats.h"
#include "document/table/table.h"

typedef struct
{
  SbDocument *document;
  const SbBook *book;
  SbPackage *package; /* opened for the first chart */
  GString *cell;
  gsize n_bytes; /* the limit is for all pages together */

  const SbSheet *sheet;
  SbBlock *page;
  guint number;
  GHashTable *seen; /* its charts, headers and footers */
} Writer;

/* Text keeps every cell in its column. The other views want a table with its header on top. */
static gboolean
is_for_text (const Writer *self)
{
  return self->document->purpose <= SB_FOR_SEARCH;
}

static const char *
spell_cell (Writer *self, const SbCell *cell)
{
  const char *mark = cell->is_struck ? "~~" : "";

  sb_cell_append_text (cell, g_string_assign (self->cell, mark));
  self->n_bytes += g_string_append (self->cell, mark)->len + 1;
  return self->cell->str;
}

static gboolean
add_title (Writer *self, const SbRow *row, GError **error)
{
  SbBlock *paragraph = sb_block_add (self->page, SB_BLOCK_PARAGRAPH);

  for (guint i = 0; i < row->count; i++)
    {
      const char *text = spell_cell (self, &row->cells[i]);

      sb_block_append (paragraph, " ", i > 0, (SbSpan){ 0 });
      sb_block_append (paragraph, text, strlen (text), (SbSpan){ 0 });
      if (!sb_book_check_size (self->book, self->n_bytes, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
add_row (Writer *self, SbBlock *grid, const SbRow *row, guint left, GError **error)
{
  for (guint i = 0, column = left; i < row->count; i++)
    {
      self->n_bytes += row->cells[i].column - column;
      for (; column < row->cells[i].column; column++)
        g_string_append_c (grid->text, '\t');
      sb_grid_append (grid, spell_cell (self, &row->cells[i]));
      if (!sb_book_check_size (self->book, self->n_bytes, error))
        return FALSE;
    }

  return TRUE;
}

static guint
find_left (const SbSheet *sheet, guint top)
{
  guint left = G_MAXUINT;

  for (SbRow row = { 0 }; left > 0 && sb_sheet_next_row (sheet, &row);)
    if (row.index >= top)
      left = MIN (left, (guint) row.cells[0].column);

  return left;
}

static gboolean
add_cells (Writer *self, GError **error)
{
  guint top = is_for_text (self) ? 0 : sb_sheet_find_header (self->sheet);
  guint left = is_for_text (self) ? 0 : find_left (self->sheet, top);
  SbBlock *grid = NULL;

  for (SbRow row = { 0 }; sb_sheet_next_row (self->sheet, &row);)
    {
      if (grid != NULL)
        g_string_append_c (grid->text, '\n');
      else if (row.index >= top)
        grid = sb_block_add (self->page, SB_BLOCK_GRID);

      if (!(grid != NULL ? add_row (self, grid, &row, left, error) : add_title (self, &row, error)))
        return FALSE;
    }

  return TRUE;
}

static char *
name_place (const SbExtra *extra)
{
  return sb_cell_name (&(SbCell){ .row = extra->row, .column = extra->column });
}

/* Adds a paragraph for each line that is not empty. @label goes before the first. */
static void
add_lines (SbBlock *parent, const char *label, const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    if (*g_strstrip (*line) != '\0')
      {
        sb_block_append (sb_block_add_text (parent, SB_BLOCK_PARAGRAPH, label), *line,
                         strlen (*line), (SbSpan){ 0 });
        label = "";
      }
}

static void
add_comment (Writer *self, const SbExtra *extra)
{
  g_autofree char *name = name_place (extra);
  g_autofree char *label = g_strconcat (name, ": ", NULL);

  add_lines (sb_document_add_note (self->document, self->page, SB_NOTE_COMMENT, extra->detail),
             label, extra->text);
}

/* A grid holds no links, so they are listed under it, each with its cell's text. */
static void
add_link (Writer *self, const SbExtra *extra)
{
  const GArray *cells = self->sheet->cells;
  guint index = sb_sheet_seek (self->sheet, extra->row, extra->column);
  const SbCell *cell = index < cells->len ? &g_array_index (cells, SbCell, index) : NULL;
  gboolean has_cell = cell != NULL && cell->row == extra->row && cell->column == extra->column;
  const char *text = extra->text ?: has_cell ? spell_cell (self, cell) : extra->detail;
  SbSpan format = { .link = sb_document_clean_url (self->document, extra->detail, FALSE) };
  g_autofree char *name = name_place (extra);
  SbBlock *paragraph;

  if (format.link == NULL)
    return;

  paragraph = sb_block_add_text (sb_document_add_item (self->document, self->page, 0, NULL),
                                 SB_BLOCK_PARAGRAPH, name);
  sb_block_append (paragraph, ": ", 2, (SbSpan){ 0 });
  sb_block_append (paragraph, text, strlen (text), format);
}

static gboolean
read_odf_chart (Writer *self, const char *part)
{
  g_autoptr (SbNodes) nodes = sb_nodes_new (self->document->source, self->package);
  const SbNode *body = sb_node_child (sb_nodes_load (nodes, part, NULL), "body");
  const SbNode *chart = sb_node_child (sb_node_child (body, "chart"), "chart");

  return chart != NULL && sb_chart_read_odf (self->document, chart, self->page, self->number, NULL);
}

static void
add_chart (Writer *self, const char *part)
{
  SbDocument *document = self->document;
  gboolean is_odf = document->source->format == SB_FORMAT_ODS;

  if (self->package == NULL)
    self->package = sb_package_open (document->source, NULL);

  /* In an ODS, only its content tells a chart from another object. */
  if (is_odf ? !read_odf_chart (self, part)
             : !sb_chart_read_in_book (document, self->package, part, self->book, self->page,
                                       self->number, NULL))
    sb_report_omit (document->report, self->number, is_odf ? "embedded object" : "chart");
  else if (is_odf && sb_book_is_stale (self->book))
    sb_report_remark (document->report, SB_CHART_MAY_BE_STALE);
}

static void
add_extra (Writer *self, const SbExtra *extra)
{
  SbDocument *document = self->document;

  switch (extra->kind)
    {
    case SB_EXTRA_COMMENT:
      add_comment (self, extra);
      break;
    case SB_EXTRA_LINK:
      if (document->purpose == SB_FOR_MARKDOWN)
        add_link (self, extra);
      break;
    case SB_EXTRA_TEXT_BOX:
      add_lines (self->page, "", extra->text);
      break;
    case SB_EXTRA_PICTURE:
      sb_document_add_figure (document, sb_block_add (self->page, SB_BLOCK_PARAGRAPH), extra->text);
      break;
    case SB_EXTRA_CHART:
      if (g_hash_table_add (self->seen, (gpointer) extra->detail))
        add_chart (self, extra->detail);
      break;
    case SB_EXTRA_MARGIN:
      if (g_hash_table_add (self->seen, (gpointer) extra->text))
        add_lines (sb_document_add_note (document, self->page, SB_NOTE_MARGIN, NULL), "",
                   extra->text);
      break;
    case SB_EXTRA_OMITTED:
      sb_report_omit (document->report, self->number, extra->text);
      break;
    }
}

static int
compare_extras (gconstpointer first, gconstpointer second)
{
  const SbExtra *a = first, *b = second;

  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  if (a->row != b->row)
    return a->row < b->row ? -1 : 1;
  return (a->column > b->column) - (a->column < b->column);
}

static gboolean
add_extras (Writer *self, GError **error)
{
  GArray *extras = self->sheet->extras;
  GPtrArray *blocks = self->page->children;
  guint first = blocks->len;

  g_hash_table_remove_all (self->seen);
  g_array_sort (extras, compare_extras);
  for (guint i = 0; i < extras->len; i++)
    {
      const SbExtra *extra = &g_array_index (extras, SbExtra, i);

      add_extra (self, extra);
      self->n_bytes += strlen (extra->text ?: "") + strlen (extra->detail ?: "");
      if (!sb_book_check_size (self->book, self->n_bytes, error))
        return FALSE;
    }

  /* An empty line tells them from the rows. */
  if (first < blocks->len)
    sb_block_child (self->page, first)->is_spaced = TRUE;
  return TRUE;
}

/* Sheets that are charts come last, so that a page has the number that readTable takes. */
static gboolean
add_page (Writer *self, guint number, GError **error)
{
  const GPtrArray *sheets = self->book->sheets;

  self->number = number;
  self->sheet = number <= sheets->len ? sheets->pdata[number - 1]
                                      : self->book->chart_sheets->pdata[number - 1 - sheets->len];
  self->page = sb_document_add_page (self->document, number);
  self->page->is_compact = TRUE;
  sb_block_add_text (self->page, SB_BLOCK_HEADING, self->sheet->name)->number = 1;
  return add_cells (self, error) && add_extras (self, error);
}

static gboolean
add_pages (Writer *self, GError **error)
{
  const SbBook *book = self->book;
  g_autoptr (GArray) numbers =
      sb_select_pages (self->document->source, book->sheets->len + book->chart_sheets->len, error);

  for (guint i = 0; numbers != NULL && i < numbers->len; i++)
    if (!add_page (self, g_array_index (numbers, guint, i), error))
      return FALSE;

  return numbers != NULL;
}

gboolean
sb_sheets_read (SbDocument *document, GError **error)
{
  /* A search reads whole folders, and cannot wait for LibreOffice at each file. */
  SbBookFlags flags = SB_BOOK_ALL_SHEETS | SB_BOOK_AS_SHOWN |
                      (document->purpose == SB_FOR_SEARCH ? SB_BOOK_QUICK : 0);
  g_autoptr (SbBook) book = sb_book_read (document->source, flags, error);
  g_autoptr (GString) cell = g_string_new (NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  Writer self = { document, book, .cell = cell, .page = document->body, .seen = seen };
  gboolean ok;

  if (book == NULL)
    return FALSE;

  sb_report_remark (document->report, "%s", book->notes->str);
  for (guint i = 0; i < book->omitted->len; i++)
    sb_report_omit (document->report, 0, book->omitted->pdata[i]);

  self.sheet = book->chosen;
  ok = document->source->format == SB_FORMAT_CSV ? add_cells (&self, error)
                                                 : add_pages (&self, error);
  g_clear_pointer (&self.package, sb_package_free);
  return ok;
}
