/* SPDX-License-Identifier: MIT */

/* Makes constants of an XLSX's doubtful formulas, since LibreOffice cannot be told to spare them.
 */

#include "document/edit/dom.h"
#include "document/table/archive.h"
#include "document/table/doubts.h"

static void
remove_children (xmlNode *cell, const char *name)
{
  for (xmlNode *child; (child = sb_dom_child (cell, name)) != NULL;)
    sb_dom_remove (child);
}

static void
freeze_cell (xmlNode *cell, const SbFormula *formula, gboolean keeps_values)
{
  remove_children (cell, "f");
  if (keeps_values && formula->has_value)
    return;

  remove_children (cell, "v");
  remove_children (cell, "is");
  xmlSetProp (cell, BAD_CAST "t", BAD_CAST "inlineStr");
  xmlNewTextChild (xmlNewChild (cell, NULL, BAD_CAST "is", NULL), NULL, BAD_CAST "t",
                   BAD_CAST formula->text);
}

/* The formulas of @sheet are in the order of the file. Returns whether they were all there. */
static gboolean
freeze_rows (const xmlNode *rows, const SbSheet *sheet, gboolean keeps_values)
{
  const SbFormula *formulas = (SbFormula *) sheet->formulas->data;
  guint count = 0;

  for (xmlNode *row = sb_dom_child (rows, "row"); row != NULL; row = sb_dom_twin (row))
    for (xmlNode *cell = sb_dom_child (row, "c"); cell != NULL; cell = sb_dom_twin (cell))
      if (sb_dom_child (cell, "f") != NULL && count++ < sheet->formulas->len &&
          formulas[count - 1].is_doubtful)
        freeze_cell (cell, &formulas[count - 1], keeps_values);

  return count == sheet->formulas->len;
}

static char *
freeze_sheet (const SbSource *source, SbPackage *package, const SbSheet *sheet,
              gboolean keeps_values)
{
  g_autoptr (xmlDoc) tree = sb_dom_load (source, package, sheet->part, NULL);
  g_autoptr (GBytes) bytes = NULL;

  if (tree == NULL ||
      !freeze_rows (sb_dom_child (xmlDocGetRootElement (tree), "sheetData"), sheet, keeps_values))
    return NULL;

  bytes = sb_dom_to_bytes (tree);
  return g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

GBytes *
sb_xlsx_freeze_doubts (const SbBook *book, const SbSource *source, gboolean keeps_values)
{
  g_autoptr (SbPackage) package = sb_package_open (source, NULL);
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < book->sheets->len; i++)
    {
      const SbSheet *sheet = book->sheets->pdata[i];
      char *text;

      if (sb_sheet_find_doubtful (sheet) == NULL)
        continue;
      if (package == NULL || (text = freeze_sheet (source, package, sheet, keeps_values)) == NULL)
        return NULL;
      g_ptr_array_add (parts, g_strdup (sheet->part));
      g_ptr_array_add (parts, text);
    }

  g_ptr_array_add (parts, NULL);
  return sb_archive_write (source->bytes, (const char *const *) parts->pdata);
}
