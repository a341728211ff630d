/* SPDX-License-Identifier: MIT */

/* What a new formula needs of the workbook. */

#include "document/workbook/editor.h"

#define SPILL_TYPE "XLDAPR"

/* What Excel saves to say that the array formulas with cm="1" spill. */
static const char spill_metadata[] =
    "<metadataTypes count='1'><metadataType name='" SPILL_TYPE "' minSupportedVersion='120000' "
    "copy='1' pasteAll='1' pasteValues='1' merge='1' splitFirst='1' rowColShift='1' "
    "clearFormats='1' clearComments='1' assign='1' coerce='1' cellMeta='1'/></metadataTypes>"
    "<futureMetadata name='" SPILL_TYPE "' count='1'><bk><extLst>"
    "<ext uri='{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}'><xda:dynamicArrayProperties "
    "xmlns:xda='http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray' fDynamic='1' "
    "fCollapsed='0'/></ext></extLst></bk></futureMetadata>"
    "<cellMetadata count='1'><bk><rc t='1' v='0'/></bk></cellMetadata>";

/* Returns: the end of the name that starts at @p, and is in brackets. */
static const char *
read_column_name (const char *p, GString *name)
{
  for (g_string_truncate (name, 0); *p != ']' && *p != '\0'; p++)
    {
      p += *p == '\'' && p[1] != '\0';
      g_string_append_c (name, *p);
    }
  return p;
}

static gboolean
add_column (const SbListObject *table, const char *name, SbArea *area)
{
  guint index, column;

  if (!g_ptr_array_find_with_equal_func (table->columns, name, (GEqualFunc) sb_names_equal, &index))
    return FALSE;

  column = sb_get_ref (table->root).left + index;
  area->left = MIN (area->left ?: column, column);
  area->right = MAX (area->right, column);
  return TRUE;
}

const SbListObject *
sb_editor_resolve_columns (const SbEditor *editor, const SbLexeme *lexeme, SbArea *area,
                           gboolean *is_this_row)
{
  g_autofree char *name = sb_lexeme_dup_name (lexeme);
  const SbListObject *table = sb_editor_find_table (editor, name);
  g_autoptr (GString) item = g_string_new (NULL);
  SbArea body = table != NULL ? sb_table_get_body (table) : (SbArea){ 0 };

  *area = (SbArea){ body.top, 0, body.bottom, 0 };
  *is_this_row = FALSE;
  for (const char *p = lexeme->body; table != NULL && p < lexeme->end; p++)
    if (*p == '[' && p[1 + strspn (p + 1, " ")] != '[' && p[1] != ']')
      {
        gboolean is_keyword = p[1] == '#';

        p = read_column_name (p + 1, item);
        if (!is_keyword && !add_column (table, item->str, area))
          return NULL;
        if (is_keyword && sb_names_equal (item->str, "#This Row"))
          *is_this_row = TRUE;
        else if (is_keyword)
          *area = (SbArea){ MAX (body.top, 2) - 1, area->left, body.bottom + 1, area->right };
      }

  *area = (SbArea){ area->top, area->left ?: body.left, area->bottom, area->right ?: body.right };
  return table;
}

static gboolean
check_sheets (const SbEditor *editor, const SbLexeme *lexeme, GError **error)
{
  g_autofree char *sheets = sb_lexeme_dup_sheet (lexeme);
  g_auto (GStrv) names = g_strsplit (sheets ?: "", ":", 2);

  /* The workbooks that it links to have numbers. */
  if (sheets != NULL && strchr (sheets, '[') != NULL)
    return (sheets[0] == '[' && g_ascii_isdigit (sheets[1]) &&
            g_ascii_strtoull (sheets + 1, NULL, 10) - 1 <
                xmlChildElementCount (sb_dom_child (editor->root, "externalReferences"))) ||
           sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The formula refers to another workbook. Copy the values from there instead.");

  for (char **name = names; *name != NULL; name++)
    if (sb_editor_need_tab (editor, *name, error) == NULL)
      return FALSE;

  return TRUE;
}

gboolean
sb_editor_check_formula (const SbEditor *editor, const char *formula, GError **error)
{
  for (SbLexeme lexeme = { .end = formula }; sb_formula_next (&lexeme);)
    if (!check_sheets (editor, &lexeme, error))
      return FALSE;
    else if (lexeme.kind == SB_LEXEME_COLUMNS && lexeme.body == lexeme.start &&
             sb_editor_resolve_columns (editor, &lexeme, &(SbArea){ 0 }, &(gboolean){ 0 }) == NULL)
      return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                      "The formula has %.*s, and there is no such table or column. readCells lists "
                      "the tables.",
                      (int) (lexeme.end - lexeme.start), lexeme.start);

  return TRUE;
}

/* A name's formula may give a range without naming one, as OFFSET does. */
static gboolean
is_one_value (const char *formula)
{
  SbLexeme lexeme = { .end = formula };

  return sb_formula_next (&lexeme) && *lexeme.end == '\0' &&
         (lexeme.kind == SB_LEXEME_CONSTANT ||
          (lexeme.kind == SB_LEXEME_REFERENCE && !lexeme.is_range));
}

GHashTable *
sb_editor_get_range_names (SbEditor *editor)
{
  if (editor->range_names != NULL)
    return editor->range_names;

  editor->range_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < editor->tables->len; i++)
    g_hash_table_add (editor->range_names,
                      g_utf8_strdown (((SbListObject *) editor->tables->pdata[i])->name, -1));
  for (xmlNode *node = sb_editor_get_first_name (editor); node != NULL; node = sb_dom_twin (node))
    {
      g_autofree char *formula = sb_dom_dup_text (node);

      if (!is_one_value (formula))
        g_hash_table_add (editor->range_names,
                          g_utf8_strdown (sb_dom_get (node, "name") ?: "", -1));
    }

  return editor->range_names;
}

/* Returns: the number from 1 of the first child of @list for which @attribute is @value, in it or
 * in its child @inner; or 0. */
static guint
find_entry (xmlNode *list, const char *inner, const char *attribute, const char *value)
{
  guint number = 1;

  for (xmlNode *node = xmlFirstElementChild (list); node != NULL;
       node = xmlNextElementSibling (node), number++)
    if (g_strcmp0 (sb_dom_get (inner != NULL ? sb_dom_child (node, inner) : node, attribute),
                   value) == 0)
      return number;

  return 0;
}

gboolean
sb_editor_allow_spills (SbEditor *editor, GError **error)
{
  g_autofree char *type = NULL;
  xmlNode *root;

  if (editor->spill_metadata > 0)
    return TRUE;
  if ((root = sb_editor_load_or_add (editor, "sheetMetadata", "metadata", spill_metadata, error)) ==
      NULL)
    return FALSE;

  type = g_strdup_printf (
      "%u", find_entry (sb_dom_child (root, "metadataTypes"), NULL, "name", SPILL_TYPE));
  editor->spill_metadata = find_entry (sb_dom_child (root, "cellMetadata"), "rc", "t", type);
  return editor->spill_metadata > 0 ||
         sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "The formula works on arrays, which cannot be added beside this workbook's "
                  "pictures in cells or linked data. Use SUMPRODUCT, SUMIFS or the like.");
}
