/* SPDX-License-Identifier: MIT */

/* Finds a list's header and columns. */

#include "document/workbook/list.h"

#define TOTAL_LABEL                                                                                    \
  "\\A\\s*((grand )?totals?( (due|amount|cost|\\d{4}))?|(.* )?sub[- ]?totals?|sum|summe|gesamt|totaal" \
  "|totale|総?\\s*計|累\\s*計|.*[合小]\\s*計(金?額)?|合计|总计|합계)\\s*([(（].*[)）])?\\s*[:：]?\\s*\\z"

static gboolean
has_column (const SbFinder *self, guint column)
{
  SbArea head = { self->header, column, self->header, column };

  if (sb_finder_is_filled (self, self->header, column) ||
      sb_finder_is_filled (self, self->header + 1, column))
    return TRUE;

  for (xmlNode *node = sb_dom_child (self->merges, "mergeCell"); node != NULL;
       node = sb_dom_twin (node))
    if (sb_area_overlaps (sb_get_ref (node), head))
      return TRUE;

  return FALSE;
}

/* The run of columns around @wanted, or else the first that is more than a remark. */
static void
find_columns (const SbFinder *self, guint wanted)
{
  SbGrowth *growth = self->growth;
  guint width = self->sheet->width;

  growth->left = wanted ?: 1;
  growth->right = growth->left - 1;
  for (guint left = 1, right; left <= width; left = right + 2)
    {
      for (right = left - 1; right < SB_SHEET_MAX_COLUMNS && has_column (self, right + 1);)
        right++;
      if (right < left || (wanted > 0 && (wanted < left || wanted > right)))
        continue;

      growth->left = left;
      growth->right = right;
      if (right > left || sb_finder_is_filled (self, self->header + 1, left))
        break;
    }
}

/* A formula that works on its own row of the list, or values under a heading that end as it does.
 * Values past the column @core may be the labels of a summary, and so prove nothing of a formula.
 */
static gboolean
belongs (const SbFinder *self, guint column, guint core)
{
  const SbGrowth *growth = self->growth;
  g_autofree char *formula = sb_finder_dup_formula (self, growth->last, column, 0);
  SbArea area;

  if (formula == NULL)
    return sb_finder_is_filled (self, self->header, column) &&
           sb_finder_is_filled (self, growth->last, column) &&
           (sb_finder_get_cell (self, growth->last + 1, column) == NULL ||
            sb_finder_get_formula (self, growth->last + 1, column) != NULL);

  for (SbLexeme lexeme = { .end = formula }; sb_formula_next (&lexeme);)
    if (sb_finder_read_area (self, &lexeme, &area) && area.top == growth->last &&
        area.bottom == area.top && !lexeme.from.is_row_fixed &&
        (area.left <= core || sb_finder_get_formula (self, area.top, area.left) != NULL))
      return growth->last == growth->first ||
             sb_finder_get_formula (self, growth->last - 1, column) != NULL;

  return FALSE;
}

/* A list may go on after an empty column. */
static void
add_far_columns (const SbFinder *self)
{
  SbGrowth *growth = self->growth;
  guint core = growth->right;

  for (guint column = core + 1; column <= SB_SHEET_MAX_COLUMNS && growth->last >= growth->first;
       column++)
    if (belongs (self, column, core))
      growth->right = column;

  if (growth->right > core && growth->total == 0)
    sb_finder_find_far_total (self);
}

static void
add_heading (SbGrowth *growth, const char *text, guint column)
{
  gboolean is_new = !g_hash_table_contains (growth->columns, text);

  g_hash_table_insert (growth->columns, g_strdup (text), GUINT_TO_POINTER (is_new ? column : 0));
}

/* A section of a list has only a label over it, and shares the sheet's header. */
static guint
find_heading_row (const SbFinder *self)
{
  const SbGrowth *growth = self->growth;

  for (guint column = growth->left + 1; column <= growth->right; column++)
    if (sb_finder_is_filled (self, self->header, column))
      return self->header;

  return growth->right > growth->left ? MIN (self->header, sb_sheet_find_header (self->sheet) + 1)
                                      : self->header;
}

static void
read_headings (const SbFinder *self)
{
  SbGrowth *growth = self->growth;
  g_autoptr (GString) text = g_string_new (NULL);
  const SbCell *cell;

  growth->header = growth->table != NULL ? growth->first - 1 : find_heading_row (self);
  for (guint i = 0; growth->table != NULL && i < growth->table->columns->len; i++)
    add_heading (growth, growth->table->columns->pdata[i], growth->left + i);

  /* The list's own headings come first, and those beside it do not compete with them. */
  for (guint column = growth->left; growth->table == NULL && column <= self->sheet->width; column++)
    if ((cell = sb_finder_get_cell (self, growth->header, column)) != NULL)
      {
        sb_cell_append_text (cell, g_string_truncate (text, 0));
        if (column <= growth->right || !g_hash_table_contains (growth->columns, text->str))
          add_heading (growth, text->str, column);
      }
}

/* A table is its sheet's list if it is where the sheet's header is, or if @corner is in it. */
static gboolean
choose_table (const SbFinder *self, gboolean is_named, GError **error)
{
  SbGrowth *growth = self->growth;
  GPtrArray *tables = growth->tab->editor->tables;
  SbArea head = { self->header, growth->left, self->header + !is_named, growth->right };

  for (guint i = 0; i < tables->len; i++)
    {
      const SbListObject *table = tables->pdata[i];

      if (table->tab != growth->tab)
        continue;
      if (growth->table == NULL && sb_area_overlaps (sb_get_ref (table->root), head))
        growth->table = table;
      else if (!is_named)
        return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                        "\"%s\" has more than one list. In appendRows, name a table, such as "
                        "\"%s\", or the first cell of a header, such as \"%s\".",
                        growth->tab->name, table->name,
                        sb_tab_name_cell (growth->tab, self->header, growth->left));
    }

  return TRUE;
}

static guint
count_texts_from (const SbFinder *self, guint row, guint left)
{
  guint column = left;
  const SbCell *cell;

  while ((cell = sb_finder_get_cell (self, row, column)) != NULL && cell->type == SB_CELL_TEXT)
    column++;

  return sb_finder_is_filled (self, row, column) ? 0 : column - left;
}

/* In a form, the address and the date above the items can pass for a list. The items' header is
 * wider, and has an empty row over it. */
static gboolean
check_no_wider_header (const SbFinder *self, GError **error)
{
  const SbGrowth *growth = self->growth;

  for (guint above = self->header, row; (row = sb_finder_next_row (self, above)) != 0; above = row)
    if (row > above + 1 &&
        count_texts_from (self, row, growth->left) > growth->right - growth->left + 1)
      return sb_fail (
          error, SB_ERROR_INVALID_ARGUMENTS,
          "\"%s\" has more than one list. In appendRows, name the first cell of a header: "
          "\"%s\", or else \"%s\".",
          growth->tab->name, sb_tab_name_cell (growth->tab, row, growth->left),
          sb_tab_name_cell (growth->tab, self->header, growth->left));

  return TRUE;
}

static gboolean
find_start (SbFinder *self, SbArea corner, GError **error)
{
  SbGrowth *growth = self->growth;
  SbArea body;

  if (growth->table == NULL)
    {
      self->header = corner.top ?: sb_sheet_find_header (self->sheet) + 1;
      find_columns (self, corner.left);
      growth->first = self->header + (growth->right >= growth->left);
      if (!choose_table (self, corner.top > 0, error))
        return FALSE;
    }
  if (growth->table == NULL)
    return corner.top > 0 || check_no_wider_header (self, error);

  body = sb_table_get_body (growth->table);
  growth->first = body.top;
  growth->left = body.left;
  growth->right = body.right;
  return body.left > 0 ||
         sb_source_fail (growth->tab->editor->source, error,
                         "damaged: its table %s has no range. Get it again.", growth->table->name);
}

/* New rows must not vanish behind a chart or a picture that is under the list. */
static gboolean
end_above_drawings (SbGrowth *growth, GError **error)
{
  const char *part = sb_relations_find_type (growth->tab->relations, "drawing");
  xmlNode *root = part != NULL ? sb_rewrite_load (growth->tab->editor->rewrite, part, error) : NULL;

  for (xmlNode *node = root; node != NULL; node = sb_dom_following (NULL, node))
    if (sb_dom_is (node, "from"))
      {
        guint row = sb_corner_get (node, "row") + 1;
        const xmlNode *to = sb_dom_child (node->parent, "to");

        if (row > growth->last && sb_corner_get (node, "col") < growth->right &&
            (to == NULL || sb_corner_get (to, "col") + 1 >= growth->left))
          growth->end = MIN (growth->end, MAX (row, growth->last + 2) - 2);
      }

  return part == NULL || root != NULL;
}

gboolean
sb_growth_find_list (SbGrowth *growth, SbArea corner, GError **error)
{
  const SbSource *source = growth->tab->editor->source;
  g_autoptr (SbBook) book = sb_book_new (source->path);
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GRegex) label =
      g_regex_new (TOTAL_LABEL, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
  const xmlNode *frame = sb_tab_load_frame (growth->tab, error);
  SbFinder self = { growth, .merges = sb_dom_child (frame, "mergeCells"), .total_label = label };

  sb_json_add_string (name, NULL, growth->tab->name);
  book->choice = sb_json_of_string (name);
  if (frame == NULL || !sb_xlsx_read (source, book, error))
    return FALSE;

  sb_book_sort (book);
  self.sheet = book->chosen;
  g_return_val_if_fail (self.sheet != NULL, FALSE);
  if (!find_start (&self, corner, error) ||
      !sb_finder_find_end (&self, growth->table != NULL || corner.top > 0, error))
    return FALSE;

  growth->first_figures = growth->first_figures ?: growth->first;
  if (growth->table == NULL)
    add_far_columns (&self);
  else if (sb_get_ref (growth->table->root).bottom > sb_table_get_body (growth->table).bottom)
    growth->end = MIN (growth->end, sb_table_get_body (growth->table).bottom);
  read_headings (&self);
  return growth->end < SB_SHEET_MAX_ROWS || growth->last < growth->first ||
         end_above_drawings (growth, error);
}
