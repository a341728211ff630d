/* SPDX-License-Identifier: MIT */

/* Makes constants of an XLSX's doubtful formulas, since LibreOffice cannot be told to spare them.
 */

#include <libxml/parser.h>

#include "document/package.h"
#include "document/table/archive.h"
#include "document/table/doubts.h"

/* As a tree, a sheet takes some twenty times as much. */
#define MAX_SHEET_BYTES (16 << 20)

static xmlNode *
find_from (xmlNode *node, const char *name)
{
  while (node != NULL &&
         !(node->type == XML_ELEMENT_NODE && xmlStrEqual (node->name, BAD_CAST name)))
    node = node->next;

  return node;
}

static xmlNode *
find_child (const xmlNode *node, const char *name)
{
  return node != NULL ? find_from (node->children, name) : NULL;
}

static void
remove_children (xmlNode *cell, const char *name)
{
  for (xmlNode *child; (child = find_child (cell, name)) != NULL;)
    {
      xmlUnlinkNode (child);
      xmlFreeNode (child);
    }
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

  for (xmlNode *row = find_child (rows, "row"); row != NULL; row = find_from (row->next, "row"))
    for (xmlNode *cell = find_child (row, "c"); cell != NULL; cell = find_from (cell->next, "c"))
      if (find_child (cell, "f") != NULL && count++ < sheet->formulas->len &&
          formulas[count - 1].is_doubtful)
        freeze_cell (cell, &formulas[count - 1], keeps_values);

  return count == sheet->formulas->len;
}

static char *
freeze_sheet (SbPackage *package, const SbSheet *sheet, gboolean keeps_values)
{
  g_autoptr (GBytes) bytes = sb_package_load (package, sheet->part, NULL);
  xmlChar *xml = NULL;
  xmlDoc *tree;
  char *text;
  int length;

  if (bytes == NULL || g_bytes_get_size (bytes) > MAX_SHEET_BYTES)
    return NULL;

  tree = xmlReadMemory (g_bytes_get_data (bytes, NULL), (int) g_bytes_get_size (bytes), NULL, NULL,
                        XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
  if (tree != NULL &&
      freeze_rows (find_child (xmlDocGetRootElement (tree), "sheetData"), sheet, keeps_values))
    xmlDocDumpMemoryEnc (tree, &xml, &length, "UTF-8");
  text = g_strdup ((char *) xml);
  xmlFree (xml);
  xmlFreeDoc (tree);
  return text;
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
      if (package == NULL || (text = freeze_sheet (package, sheet, keeps_values)) == NULL)
        return NULL;
      g_ptr_array_add (parts, g_strdup (sheet->part));
      g_ptr_array_add (parts, text);
    }

  g_ptr_array_add (parts, NULL);
  return sb_archive_write (source->bytes, (const char *const *) parts->pdata);
}
