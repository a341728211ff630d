/* SPDX-License-Identifier: MIT */

/* Makes edits of the rows that a call gives for a list, on an old sheet or a new one. */

#include "document/workbook/editor.h"

SbGrowth *
sb_growth_new (SbTab *tab)
{
  SbGrowth growth = {
    .tab = tab,
    .left = 1,
    .first = 1,
    .end = SB_SHEET_MAX_ROWS,
    .columns = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };

  return g_memdup2 (&growth, sizeof growth);
}

void
sb_growth_free (SbGrowth *growth)
{
  g_hash_table_unref (growth->columns);
  g_free (growth);
}

static gboolean
is_spelt_like (gpointer heading, gpointer column, gpointer key)
{
  g_autofree char *a = g_strstrip (g_strdelimit (g_strdup (heading), "\n", ' '));
  g_autofree char *b = g_strstrip (g_strdelimit (g_strdup (key), "\n", ' '));

  return sb_names_equal (a, b);
}

static int
compare_headings (gconstpointer a, gconstpointer b, gpointer columns)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (columns, a)) -
         GPOINTER_TO_INT (g_hash_table_lookup (columns, b));
}

static gboolean
fail_key (const SbGrowth *growth, const char *key, GError **error)
{
  g_autoptr (GList) headings = g_list_sort_with_data (g_hash_table_get_keys (growth->columns),
                                                      compare_headings, growth->columns);
  g_autoptr (GString) names = g_string_new (NULL);

  for (const GList *heading = headings; heading != NULL; heading = heading->next)
    sb_json_add_string (names, NULL, heading->data);
  return sb_fail (
      error, SB_ERROR_INVALID_ARGUMENTS,
      "The header in row %u of \"%s\" has %s column \"%s\". It has %s. Use those keys, or lists. If the header is elsewhere, name its first cell, as in \"Sales!A4\".",
      growth->header, growth->tab->name,
      g_hash_table_contains (growth->columns, key) ? "more than one" : "no", key,
      names->len > 0 ? names->str : "none");
}

static gboolean
find_column (const SbGrowth *growth, SbJson key, guint *column, GError **error)
{
  g_autofree char *name = sb_json_to_string (key);
  gpointer found;

  if (!g_hash_table_lookup_extended (growth->columns, name, NULL, &found))
    found = g_hash_table_find (growth->columns, is_spelt_like, name);
  *column = GPOINTER_TO_UINT (found);
  return found != NULL || fail_key (growth, name, error);
}

/* Where there is nothing yet, the keys of the rows make a header. */
static void
add_header (SbGrowth *growth, SbJson rows)
{
  SbJsonIter all = sb_json_iter (rows);

  for (SbJson row, key, value; sb_json_next (&all, NULL, &row);)
    for (SbJsonIter iter = sb_json_iter (row);
         sb_json_type (row) == SB_JSON_OBJECT && sb_json_next (&iter, &key, &value);)
      {
        g_autofree char *name = sb_json_to_string (key);
        SbEdit edit = { sb_growth_get_area (growth).top,
                        growth->right + 1,
                        { SB_VALUE_TEXT },
                        .is_appended = TRUE,
                        .is_heading = TRUE };

        if (g_hash_table_contains (growth->columns, name))
          continue;
        edit.value.text = sb_editor_keep (growth->tab->editor, g_strdup (name));
        g_array_append_val (growth->tab->edits, edit);
        g_hash_table_insert (growth->columns, g_steal_pointer (&name),
                             GUINT_TO_POINTER (++growth->right));
      }
}

static gboolean
add_cell (SbGrowth *growth, SbEdit edit, SbJson value, GError **error)
{
  if (growth->table != NULL && edit.column > growth->right)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A row has more values than the table %s has columns, which is %u.",
                    growth->table->name, growth->right - growth->left + 1);
  if (edit.column > SB_SHEET_MAX_COLUMNS)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "A row goes past Excel's 16,384 columns. Split it.");
  if (!sb_edit_read_value (&edit, growth->tab, growth->table, value, error))
    return FALSE;

  /* An empty value leaves the column's formula to be filled in. */
  if (edit.value.kind != SB_VALUE_EMPTY || edit.value.format != NULL)
    g_array_append_val (growth->tab->edits, edit);
  return TRUE;
}

static gboolean
add_row (SbGrowth *growth, SbJson row, SbArea *area, GError **error)
{
  gboolean has_keys = sb_json_type (row) == SB_JSON_OBJECT;
  SbEdit edit = { ++area->bottom, growth->left, .is_appended = TRUE };
  SbJsonIter iter = sb_json_iter (row);

  if (!has_keys && sb_json_type (row) != SB_JSON_ARRAY)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A row for \"%s\" is neither a list nor an object. Give even a single row in "
                    "a list of rows, as [[1, 2]].",
                    growth->tab->name);
  if (edit.row > SB_SHEET_MAX_ROWS)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "\"%s\" would go past Excel's 1,048,576 rows. Split them over sheets.",
                    growth->tab->name);

  for (SbJson key, value; sb_json_next (&iter, &key, &value); edit.column++)
    if ((has_keys && !find_column (growth, key, &edit.column, error)) ||
        !add_cell (growth, edit, value, error))
      return FALSE;
    else
      area->right = MAX (area->right, edit.column);

  return TRUE;
}

static void
report (const SbGrowth *growth, SbArea area)
{
  GString *data = growth->tab->editor->source->job->data;
  g_autofree char *range =
      area.bottom >= area.top && area.right >= area.left ? sb_address_format (NULL, area) : NULL;

  sb_json_open (data, NULL, '{');
  sb_json_add_string (data, "sheet", growth->tab->name);
  sb_json_add_string (data, "table", growth->table != NULL ? growth->table->name : NULL);
  sb_json_add_string (data, "range", range);
  if (growth->n_inserted > 0)
    sb_json_add_int (data, "inserted", growth->n_inserted);
  sb_json_close (data, '}');
}

gboolean
sb_growth_add_rows (SbGrowth *growth, SbJson rows, GError **error)
{
  gboolean is_empty = growth->right < growth->left;
  SbJsonIter iter = sb_json_iter (rows);
  SbArea area;

  if (is_empty)
    add_header (growth, rows);

  area = sb_growth_get_area (growth);
  area.bottom = area.top - 1 + (is_empty && growth->right >= growth->left);
  for (SbJson row; sb_json_next (&iter, NULL, &row);)
    if (!add_row (growth, row, &area, error))
      return FALSE;

  report (growth, area);
  return TRUE;
}
