/* SPDX-License-Identifier: MIT */

/* A chart keeps a copy of the figures that it draws. That is read, and the cells behind it only
 * if it has none and they are at hand. */

#include "document/office/chart.h"

#include <math.h>

#include "document/table/formats.h"
#include "document/table/formula-text.h"
#include "document/table/xlsx.h"

#define MAX_CELLS 4000000

/* Each takes some time to parse. A figure in any further one is given bare. */
#define MAX_FORMATS 256

typedef struct
{
  guint row;
  char *text;
} Point;

typedef struct
{
  char *name;
  GArray *points; /* by row */
  guint n_written;
} Column;

typedef struct
{
  SbDocument *document;
  GPtrArray *columns;
  const Column *categories; /* the last column of them */
  gsize n_points;
  gboolean lacks_figures;
  gboolean has_header; /* in its first row, and not in the columns' names */
  gboolean is_1904;
  GHashTable *formats; /* by their code */
  const SbBook *book;  /* or NULL */
} Chart;

static void
point_clear (gpointer data)
{
  g_free (((Point *) data)->text);
}

static void
column_free (gpointer data)
{
  Column *column = data;

  g_free (column->name);
  g_array_unref (column->points);
  g_free (column);
}

static Column *
add_column (Chart *chart, const char *name)
{
  Column *column = g_new (Column, 1);

  *column = (Column){ g_strdup (name), g_array_new (FALSE, FALSE, sizeof (Point)) };
  g_array_set_clear_func (column->points, point_clear);
  g_ptr_array_add (chart->columns, column);
  return column;
}

static const Point *
get_point (const Column *column, guint index)
{
  return index < column->points->len ? &g_array_index (column->points, Point, index) : NULL;
}

/* Takes @text. */
static void
add_point (Chart *chart, Column *column, guint row, char *text)
{
  g_array_append_val (column->points, ((Point){ row, text }));
  chart->n_points++;
}

static int
compare_points (gconstpointer a, gconstpointer b)
{
  return (int) ((const Point *) a)->row - (int) ((const Point *) b)->row;
}

static const SbXlsxFormat *
get_format (Chart *chart, const char *code)
{
  if (*code == '\0' || g_str_equal (code, "General"))
    return NULL;

  if (!g_hash_table_contains (chart->formats, code) &&
      g_hash_table_size (chart->formats) < MAX_FORMATS)
    g_hash_table_insert (chart->formats, g_strdup (code), sb_xlsx_format_new (0, code));
  return g_hash_table_lookup (chart->formats, code);
}

/* Takes @text, and shows it as a sheet's cell would: as a date, in per cent or with a currency.
 * Files have 17 digits, as in 4.4000000000000004, of which programs show 15. */
static char *
show_number (Chart *chart, char *text, const char *code)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE], *end, *shown = NULL;
  double number = g_ascii_strtod (text, &end);
  const SbXlsxFormat *format;
  SbCellType type;

  if (end == text || *end != '\0' || !isfinite (number))
    return text;

  g_free (text);
  if ((format = get_format (chart, code)) != NULL &&
      (shown = sb_xlsx_format_apply (format, number, chart->is_1904, &type)) == NULL)
    shown = sb_xlsx_format_show (format, number);
  return shown != NULL ? shown
                       : g_strdup (g_ascii_formatd (buffer, sizeof buffer, "%.15g", number));
}

/* @format is NULL unless the points are numbers. */
static void
read_points (Chart *chart, const SbNode *list, const char *name, const char *format)
{
  Column *column = add_column (chart, name);

  for (const SbNode *point = sb_node_child (list, "pt"); point != NULL;
       point = sb_node_twin (point))
    {
      char *text = sb_node_dup_text (point);
      const char *own = sb_node_get (point, "formatCode");

      add_point (chart, column, sb_node_get_number (point, "idx", column->points->len, G_MAXINT),
                 format != NULL ? show_number (chart, text, own != NULL ? own : format) : text);
    }
  g_array_sort (column->points, compare_points);
}

/* Categories may have levels, of which the innermost comes first in the file. */
static void
read_levels (Chart *chart, const SbNode *holder, const char *name)
{
  g_autoptr (GPtrArray) levels = g_ptr_array_new ();

  for (const SbNode *level = sb_node_child (holder, "lvl"); level != NULL;
       level = sb_node_twin (level))
    g_ptr_array_add (levels, (gpointer) level);

  for (guint i = levels->len; i-- > 0;)
    {
      const char *format = sb_node_get (levels->pdata[i], "formatCode");

      read_points (chart, levels->pdata[i], name,
                   format == NULL && sb_node_is (holder, "numDim") ? "General" : format);
    }
}

static gboolean
is_same (const Column *a, const Column *b)
{
  if (a->points->len != b->points->len)
    return FALSE;

  for (guint i = 0; i < a->points->len; i++)
    if (get_point (a, i)->row != get_point (b, i)->row ||
        !g_str_equal (get_point (a, i)->text, get_point (b, i)->text))
      return FALSE;

  return TRUE;
}

/* Returns: (nullable): the sheet of the cells that @holder refers to. */
static const SbSheet *
find_cells (const Chart *chart, const SbNode *holder, SbArea *area)
{
  g_autofree char *address = sb_node_dup_text (sb_node_find (holder, "f"));
  g_autofree char *name = NULL;

  if (chart->book == NULL || !sb_address_parse (address, &name, area) || name == NULL)
    return NULL;

  for (guint i = 0; i < chart->book->sheets->len; i++)
    if (sb_names_equal (((const SbSheet *) chart->book->sheets->pdata[i])->name ?: "", name))
      return chart->book->sheets->pdata[i];

  return NULL;
}

/* The points run down @area, or along it if it is one row. Cells beside each other make one. */
static void
add_cells (Chart *chart, Column *column, const SbSheet *sheet, SbArea area)
{
  const SbCell *cells = (const SbCell *) sheet->cells->data;

  for (guint i = sb_sheet_seek (sheet, area.top - 1, area.left - 1);
       i < sheet->cells->len && cells[i].row < area.bottom && chart->n_points <= MAX_CELLS; i++)
    if (cells[i].column + 1U >= area.left && cells[i].column < area.right)
      {
        guint index = area.top == area.bottom ? cells[i].column + 1U - area.left
                                              : cells[i].row + 1U - area.top;
        Point *last = (Point *) get_point (column, column->points->len - 1);
        GString *text = g_string_new (NULL);

        if (last != NULL && last->row == index)
          {
            g_string_printf (text, "%s ", last->text);
            g_array_set_size (column->points, column->points->len - 1);
          }
        sb_cell_append_text (&cells[i], text);
        add_point (chart, column, index, g_string_free (text, FALSE));
      }
}

static gboolean
read_cells (Chart *chart, const SbNode *data, const char *name)
{
  SbArea area;
  const SbSheet *sheet = find_cells (chart, data, &area);

  if (sheet != NULL)
    add_cells (chart, add_column (chart, name), sheet, area);
  return sheet != NULL;
}

static char *
dup_cell_text (const Chart *chart, const SbNode *holder)
{
  SbArea area;
  const SbSheet *sheet = find_cells (chart, holder, &area);
  guint index = sheet != NULL ? sb_sheet_seek (sheet, area.top - 1, area.left - 1) : 0;
  const SbCell *cell = sheet != NULL && index < sheet->cells->len
                           ? &g_array_index (sheet->cells, SbCell, index)
                           : NULL;
  GString *text = g_string_new (NULL);

  if (cell != NULL && cell->row + 1U == area.top && cell->column + 1U == area.left)
    sb_cell_append_text (cell, text);
  return g_string_free (text, FALSE);
}

/* Returns FALSE if @data has no copy of its figures. */
static gboolean
read_data (Chart *chart, const SbNode *data, const char *name)
{
  const SbNode *level = sb_node_find (data, "lvl");
  const SbNode *point = sb_node_find (data, "pt");

  if (level != NULL)
    read_levels (chart, level->parent, name);
  else if (point != NULL)
    {
      g_autofree char *format = sb_node_dup_text (sb_node_child (point->parent, "formatCode"));

      read_points (chart, point->parent, name,
                   g_str_has_prefix (point->parent->name, "num") ? format : NULL);
    }

  return point != NULL || sb_node_find (data, "ptCount") != NULL || read_cells (chart, data, name);
}

/* Each series has its own categories, which are shown only where they change. */
static void
read_categories (Chart *chart, const SbNode *data)
{
  guint start = chart->columns->len;
  const Column *last;

  read_data (chart, data, "");
  if (chart->columns->len == start)
    return;

  last = chart->columns->pdata[chart->columns->len - 1];
  if (chart->categories != NULL && is_same (chart->categories, last))
    g_ptr_array_set_size (chart->columns, (int) start);
  else
    chart->categories = last;
}

/* A text is written out, or is the copy of some cells. */
static char *
dup_label (const Chart *chart, const SbNode *holder)
{
  const SbNode *text = sb_node_child (holder, "tx");
  const SbNode *rich = sb_node_child (text, "rich");
  const SbNode *point = sb_node_find (text, "pt");
  GString *label;

  if (rich == NULL && sb_node_find (text, "v") == NULL)
    return dup_cell_text (chart, text);
  if (rich != NULL || point == NULL)
    return sb_node_dup_text (rich != NULL ? rich : sb_node_find (text, "v"));

  for (label = g_string_new (NULL); point != NULL; point = sb_node_twin (point))
    {
      g_autofree char *word = sb_node_dup_text (point);

      g_string_append (g_string_append (label, label->len > 0 ? " " : ""), word);
    }

  return g_string_free (label, FALSE);
}

static void
read_series (Chart *chart, const SbNode *series)
{
  g_autofree char *name = dup_label (chart, series);

  for (const SbNode *data = series->first; data != NULL; data = data->next)
    if (sb_node_is (data, "cat") || sb_node_is (data, "xVal"))
      read_categories (chart, data);

  for (const SbNode *data = series->first; data != NULL; data = data->next)
    if (sb_node_is (data, "val") || sb_node_is (data, "yVal"))
      chart->lacks_figures |= !read_data (chart, data, name);
    else if (sb_node_is (data, "bubbleSize"))
      read_data (chart, data, "Size");
}

/* The kinds that came with Office 2016, such as waterfalls, keep the data apart from the series. */
static void
read_extended (Chart *chart, const SbNode *root)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  for (const SbNode *series = sb_node_child (sb_node_find (root, "plotAreaRegion"), "series");
       series != NULL; series = sb_node_twin (series))
    if (sb_node_get_value (series, "dataId") != NULL)
      g_hash_table_insert (names, (gpointer) sb_node_get_value (series, "dataId"),
                           dup_label (chart, series));

  for (const SbNode *data = sb_node_child (sb_node_child (root, "chartData"), "data"); data != NULL;
       data = sb_node_twin (data))
    {
      const char *id = sb_node_get (data, "id");
      const char *name = id != NULL ? g_hash_table_lookup (names, id) : NULL;

      for (const SbNode *dimension = sb_node_child (data, "strDim"); dimension != NULL;
           dimension = sb_node_twin (dimension))
        read_categories (chart, dimension);
      for (const SbNode *dimension = sb_node_child (data, "numDim"); dimension != NULL;
           dimension = sb_node_twin (dimension))
        chart->lacks_figures |= !read_data (chart, dimension, name != NULL ? name : "");
    }
}

/* Takes @text. */
static void
add_line (SbBlock *note, const char *prefix, char *text)
{
  g_autofree char *line = g_strconcat (prefix, text, NULL);

  if (*text != '\0')
    sb_block_add_text (note, SB_BLOCK_PARAGRAPH, line);
  g_free (text);
}

/* A label that has a field in it only repeats a figure. */
static void
read_plot (Chart *chart, SbBlock *note, const SbNode *parent)
{
  for (const SbNode *node = parent->first; node != NULL; node = node->next)
    if (sb_node_is (node, "title"))
      add_line (note, "Axis: ", dup_label (chart, node));
    else if (sb_node_is (node, "rich") && sb_node_find (node, "fld") == NULL)
      add_line (note, "Label: ", sb_node_dup_text (node));
    else if (!sb_node_is (node, "extLst"))
      {
        if (sb_node_is (node, "ser"))
          read_series (chart, node);
        read_plot (chart, note, node);
      }
}

/* Returns FALSE when all points are written. */
static gboolean
write_row (const Chart *chart, SbBlock *grid)
{
  guint row = G_MAXUINT;

  for (guint i = 0; i < chart->columns->len; i++)
    {
      const Column *column = chart->columns->pdata[i];
      const Point *point = get_point (column, column->n_written);

      row = point != NULL ? MIN (row, point->row) : row;
    }

  for (guint i = 0; i < chart->columns->len && row != G_MAXUINT; i++)
    {
      Column *column = chart->columns->pdata[i];
      const Point *point = get_point (column, column->n_written);

      if (i > 0 || grid->text->len > 0)
        g_string_append_c (grid->text, i > 0 ? '\t' : '\n');
      if (point != NULL && point->row == row)
        {
          sb_grid_append (grid, point->text);
          column->n_written++;
        }
    }

  return row != G_MAXUINT;
}

static gboolean
write_figures (const Chart *chart, SbBlock *note, guint page, GError **error)
{
  SbBlock *grid;

  if (chart->lacks_figures)
    sb_report_omit (chart->document->report, page, "chart series without saved figures");
  if (chart->n_points == 0)
    return TRUE;

  grid = sb_block_add (note, SB_BLOCK_GRID);
  for (guint i = 0; i < chart->columns->len; i++)
    {
      g_string_append (grid->text, i > 0 ? "\t" : "");
      sb_grid_append (grid, ((const Column *) chart->columns->pdata[i])->name);
    }
  /* Only Markdown needs a header that has no names. */
  if (grid->text->len < chart->columns->len &&
      (chart->has_header || chart->document->purpose != SB_FOR_MARKDOWN))
    g_string_truncate (grid->text, 0);

  for (gsize n_cells = 0; write_row (chart, grid);)
    if ((n_cells += chart->columns->len) > MAX_CELLS)
      return sb_fail (error, SB_ERROR_TOO_LARGE, "A chart in %s has over %d figures. Remove it.",
                      chart->document->source->path, MAX_CELLS);

  return TRUE;
}

static void
read_boxes (SbBlock *note, const SbNode *parent)
{
  for (const SbNode *node = parent->first; node != NULL; node = node->next)
    if (sb_node_is (node, "txBody"))
      add_line (note, "", sb_node_dup_text (node));
    else if (!sb_node_is (node, "Fallback"))
      read_boxes (note, node);
}

/* What someone drew on the chart is in a part of its own. */
static gboolean
read_drawing (SbNodes *nodes, SbPackage *package, const char *part, SbBlock *note, GError **error)
{
  g_autoptr (GPtrArray) relations = sb_package_list_relations (package, part, error);
  const char *drawing =
      relations != NULL ? sb_relations_find_type (relations, "chartUserShapes") : NULL;
  const SbNode *root;

  if (drawing == NULL || !sb_package_has (package, drawing))
    return relations != NULL;

  if ((root = sb_nodes_load (nodes, drawing, error)) != NULL)
    read_boxes (note, root);
  return root != NULL;
}

gboolean
sb_chart_read (SbDocument *document, SbPackage *package, const char *part, SbBlock *parent,
               guint page, GError **error)
{
  return sb_chart_read_in_book (document, package, part, NULL, parent, page, error);
}

gboolean
sb_chart_read_in_book (SbDocument *document, SbPackage *package, const char *part,
                       const SbBook *book, SbBlock *parent, guint page, GError **error)
{
  g_autoptr (SbNodes) nodes = sb_nodes_new (document->source, package);
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func (column_free);
  const SbNode *root = sb_nodes_load (nodes, part, error);
  const SbNode *drawn = sb_node_child (root, "chart");
  const SbNode *plot = sb_node_child (drawn, "plotArea");
  g_autoptr (GHashTable) formats =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) sb_xlsx_format_free);
  Chart chart = { document, columns, .is_1904 = sb_node_is_on (sb_node_child (root, "date1904")),
                  .formats = formats, .book = book };
  g_autofree char *title = dup_label (&chart, sb_node_child (drawn, "title"));
  SbBlock *note;

  if (root == NULL)
    return FALSE;

  note = sb_document_add_note (document, parent, SB_NOTE_CHART, title);
  if (plot != NULL)
    read_plot (&chart, note, plot);
  read_extended (&chart, root);
  if (book != NULL && sb_book_is_stale (book) &&
      (sb_node_find (root, "numCache") != NULL || sb_node_find (root, "lvl") != NULL))
    sb_report_remark (document->report, SB_CHART_MAY_BE_STALE);
  return write_figures (&chart, note, page, error) &&
         (sb_node_child (root, "userShapes") == NULL ||
          read_drawing (nodes, package, part, note, error));
}

static void
read_odf_row (Chart *chart, const SbNode *row, guint number)
{
  guint index = 0;

  for (const SbNode *cell = sb_node_child (row, "table-cell"); cell != NULL;
       cell = sb_node_twin (cell))
    {
      const char *value = sb_node_get (cell, "value");

      if (index == chart->columns->len)
        add_column (chart, "");

      /* LibreOffice writes NaN for a gap. */
      if (g_strcmp0 (value, "NaN") != 0)
        add_point (chart, chart->columns->pdata[index], number,
                   value != NULL ? show_number (chart, g_strdup (value), "General")
                                 : sb_node_dup_text (sb_node_child (cell, "p")));
      index++;
    }
}

gboolean
sb_chart_read_odf (SbDocument *document, const SbNode *drawn, SbBlock *parent, guint page,
                   GError **error)
{
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func (column_free);
  g_autofree char *title = sb_node_dup_text (sb_node_child (drawn, "title"));
  SbBlock *note = sb_document_add_note (document, parent, SB_NOTE_CHART, title);
  const SbNode *table = sb_node_child (drawn, "table");
  const SbNode *groups[] = { sb_node_child (table, "table-header-rows"),
                             sb_node_child (table, "table-rows"), table };
  Chart chart = { document, columns, .lacks_figures = table == NULL, .has_header = TRUE };
  guint n_rows = 0;

  add_line (note, "", sb_node_dup_text (sb_node_child (drawn, "subtitle")));
  for (const SbNode *axis = sb_node_child (sb_node_child (drawn, "plot-area"), "axis");
       axis != NULL; axis = sb_node_twin (axis))
    add_line (note, "Axis: ", sb_node_dup_text (sb_node_child (axis, "title")));
  for (const SbNode *node = drawn->first; node != NULL; node = node->next)
    if (strstr (node->space, ":drawing:") != NULL || sb_node_is (node, "footer"))
      add_line (note, "", sb_node_dup_text (node));

  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    for (const SbNode *row = sb_node_child (groups[i], "table-row"); row != NULL;
         row = sb_node_twin (row))
      read_odf_row (&chart, row, n_rows++);

  return write_figures (&chart, note, page, error);
}
