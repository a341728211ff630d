/* SPDX-License-Identifier: MIT */

/* Finds the rows that hold a list's keys, and repeats them for its items. */

#include "document/replace/nodes.h"
#include "document/replace/word.h"

/* How many times as large a row is with its marks of revision, roughly. */
#define TRACKED_GROWTH 3

#define ROW_WRAPPERS "table-header-rows table-rows table-row-group sdt sdtContent customXml"

/* A cell that covers the rows from @first to before @end. */
typedef struct
{
  xmlNode *cell;
  guint first, end;
} Merge;

typedef struct
{
  SbReplacer *replacer;
  const SbDialect *dialect;
  GPtrArray *rows;
  GPtrArray *lists; /* for each row, its SbRowList or NULL */
  GArray *merges;
  guint n_removed;
  GPtrArray *formulas;
} Table;

static void
table_clear (Table *table)
{
  g_ptr_array_unref (table->rows);
  g_ptr_array_unref (table->lists);
  g_array_unref (table->merges);
  g_ptr_array_unref (table->formulas);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, table_clear)

/* Rows and cells may be wrapped in groups and content controls. */
static GPtrArray *
collect (xmlNode *node, const char *name, GPtrArray *found)
{
  for (xmlNode *child = xmlFirstElementChild (node); child != NULL;
       child = xmlNextElementSibling (child))
    if (sb_dom_is (child, name))
      g_ptr_array_add (found, child);
    else
      collect (child, name, found);

  return found;
}

/* A key that has a value of its own too may be in any row, unless its list has no other kind. */
static gboolean
is_item_key (gconstpointer data, gconstpointer unused)
{
  const SbKey *key = data;

  return key->owner != NULL && (key->value == NULL || !key->owner->has_own_key);
}

/* Returns: (nullable): the list that @key alone points to. */
static SbRowList *
get_claim (const SbKey *key, gboolean has_item_keys)
{
  if (key->named != NULL && has_item_keys)
    return key->named;

  return is_item_key (key, NULL) && !key->is_shared ? key->owner : NULL;
}

static gboolean
names_empty_list (const SbKey *key)
{
  return key->named != NULL && key->named->items->len == 0;
}

/* Finds the list of a row that has @keys, and follows a row of the list @above. */
static gboolean
choose_list (GPtrArray *keys, SbRowList *above, SbRowList **list, GError **error)
{
  guint index = 0;
  gboolean has_item_keys = g_ptr_array_find_with_equal_func (keys, NULL, is_item_key, &index);

  /* It has no items to show that it shares the row's other keys. */
  for (guint i = 0; i < keys->len; i++)
    if (names_empty_list (keys->pdata[i]))
      {
        *list = ((SbKey *) keys->pdata[i])->named;
        return TRUE;
      }

  for (guint i = 0; i < keys->len; i++)
    {
      SbRowList *claim = get_claim (keys->pdata[i], has_item_keys);

      if (claim != NULL && *list != NULL && claim != *list)
        return sb_key_fail (keys->pdata[i], error,
                            "is in a row that has another list's keys too. Join the two lists.");
      *list = claim != NULL ? claim : *list;
    }
  if (*list != NULL || !has_item_keys)
    return TRUE;

  *list = above;
  return (above != NULL && g_hash_table_contains (above->keys, keys->pdata[index])) ||
         sb_key_fail (keys->pdata[index], error,
                      "is in several lists, and nothing in its row tells which is meant. The row "
                      "needs a key that only one list has, or that list's own.");
}

/* Adds @keys to those of the rows above, @known. Spare rows that are alike would each get every
 * item. */
static gboolean
check_differs (const SbRowList *list, GPtrArray *keys, GHashTable *known, GError **error)
{
  gboolean has_new = list->items->len == 0;

  for (guint i = 0; i < keys->len; i++)
    if (g_hash_table_contains (list->keys, keys->pdata[i]))
      has_new |= g_hash_table_add (known, keys->pdata[i]);

  return has_new || sb_key_fail (list->name, error,
                                 "has the same keys in two rows that follow each other, so each "
                                 "item would be there twice. The user can delete one of the rows.");
}

static gboolean
assign_lists (Table *table, GError **error)
{
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);
  SbWordFields fields = table->replacer->fields;
  SbRowList *above = NULL;

  for (guint i = 0; i < table->rows->len; i++)
    {
      g_autoptr (GPtrArray) keys = g_ptr_array_new ();
      SbRowList *list = NULL;

      sb_replacer_find_keys (table->replacer, table->rows->pdata[i], keys);
      if (!choose_list (keys, above, &list, error))
        return FALSE;
      if (list != above)
        g_hash_table_remove_all (known);
      if (list != NULL && !check_differs (list, keys, known, error))
        return FALSE;
      g_ptr_array_add (table->lists, above = list);
    }

  table->replacer->fields = fields;
  return TRUE;
}

static void
find_merges (Table *table, guint row)
{
  const SbDialect *dialect = table->dialect;
  xmlNode **rows = (xmlNode **) table->rows->pdata + row;
  g_autoptr (GPtrArray) cells = collect (*rows, dialect->cell, g_ptr_array_new ());

  for (guint i = 0; i < cells->len; i++)
    {
      gint64 span = dialect->row_span != NULL
                        ? sb_dom_get_int (cells->pdata[i], dialect->row_span, 1)
                        : dialect->count_span (rows, table->rows->len - row, cells->pdata[i]);

      if (span > 1)
        g_array_append_vals (table->merges, &(Merge){ cells->pdata[i], row, row + span }, 1);
    }
}

/* A merge inside the block is copied with it, and one that covers it from above is stretched. */
static gboolean
fit_merges (Table *table, const SbRowBlock *block, guint first, GError **error)
{
  const char *name = table->dialect->row_span;
  gint64 n_added = ((gint64) block->list->items->len - 1) * block->n_rows;
  guint end = first + block->n_rows;

  for (guint i = 0; i < table->merges->len; i++)
    {
      const Merge *merge = &g_array_index (table->merges, Merge, i);

      if (merge->end <= first || merge->first >= end ||
          (merge->first >= first && merge->end <= end))
        continue;
      if (merge->first >= first || merge->end < end)
        return sb_key_fail (block->list->name, error,
                            "is for a row with a cell that is merged into a row that is not "
                            "repeated. The user can split that cell.");
      if (name != NULL)
        sb_dom_set_qualified_int (merge->cell, name,
                                  sb_dom_get_int (merge->cell, name, 1) + n_added);
    }
  return TRUE;
}

static gboolean
check_copyable (Table *table, const SbRowBlock *block, GError **error)
{
  for (guint i = 0; i < block->n_rows; i++)
    {
      const xmlNode *unique = sb_dom_find_unique (table->dialect->copy_rules, block->rows[i]);
      gsize n_nodes = sb_dom_count (block->rows[i]) * block->list->items->len *
                      (table->replacer->is_tracking ? TRACKED_GROWTH : 1);

      if (unique != NULL)
        {
          g_autofree char *problem = g_strdup_printf (
              "is for a row with something that can be neither copied nor removed (<%s>), such as "
              "a note, a chart or a tracked move. The user can take it out of the row.",
              unique->name);

          return sb_key_fail (block->list->name, error, problem);
        }
      if (!sb_replacer_charge (table->replacer, n_nodes, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
remove_block (Table *table, const SbRowBlock *block, GError **error)
{
  table->n_removed += block->n_rows;
  if (table->n_removed == table->rows->len)
    return sb_key_fail (block->list->name, error,
                        "has an empty list, which would leave its table without a row. For a blank "
                        "row, give one object whose values are \"\".");

  for (guint i = 0; i < block->n_rows; i++)
    if (table->replacer->is_tracking)
      sb_revise_row (table->replacer, block->rows[i], "del");
    else
      sb_replacer_prune (table->replacer, block->rows[i], ROW_WRAPPERS);

  return TRUE;
}

/* Returns: the rows of all items. The first item has the block itself, with its bookmarks. */
static GPtrArray *
copy_block (Table *table, const SbRowBlock *block)
{
  GPtrArray *rows = g_ptr_array_new ();
  xmlNode *last = block->rows[block->n_rows - 1];

  for (guint i = 0; i < block->n_rows * block->list->items->len; i++)
    {
      xmlNode *row = block->rows[i % block->n_rows];

      if (i >= block->n_rows)
        row = last =
            sb_dom_move (last->parent, last->next,
                         sb_replacer_copy (table->replacer, table->dialect->copy_rules, row));
      g_ptr_array_add (rows, row);
    }
  return rows;
}

/* A copy is one revision as a whole, so its text is replaced without any. */
static gboolean
fill_block (Table *table, const SbRowBlock *block, GError **error)
{
  g_autoptr (GPtrArray) rows = copy_block (table, block);
  SbReplacer *replacer = table->replacer;
  gboolean is_tracking = replacer->is_tracking;
  gboolean ok = TRUE;

  replacer->list = block->list;
  for (guint i = 0; ok && i < rows->len; i++)
    {
      replacer->item = block->list->items->pdata[i / block->n_rows];
      replacer->is_tracking = is_tracking && i < block->n_rows;
      ok = sb_replacer_edit (replacer, rows->pdata[i], error);
      if (is_tracking && i >= block->n_rows)
        sb_revise_row (replacer, rows->pdata[i], "ins");
    }

  replacer->list = NULL;
  replacer->is_tracking = is_tracking;
  return ok;
}

static gboolean
repeat_block (Table *table, guint first, guint end, GError **error)
{
  SbRowList *list = table->lists->pdata[first];
  SbRowBlock block = { (xmlNode **) table->rows->pdata + first, end - first, list };

  if (table->formulas->len > 0)
    return sb_key_fail (list->name, error,
                        "is for a table with a formula, whose result would be wrong. The user can "
                        "put a placeholder in its place, for a value that you calculate.");

  list->has_row = TRUE;
  if (list->name->owner == NULL)
    list->name->count = list->items->len;
  if (list->items->len == 1)
    return fill_block (table, &block, error);

  if (!check_copyable (table, &block, error) || !fit_merges (table, &block, first, error))
    return FALSE;
  if (table->dialect->prepare_rows != NULL)
    table->dialect->prepare_rows (table->replacer, &block);
  sb_rewrite_touch (block.rows[0]);

  return list->items->len > 0 ? fill_block (table, &block, error)
                              : remove_block (table, &block, error);
}

static gboolean
edit_rows (Table *table, GError **error)
{
  for (guint first = 0, end; first < table->rows->len; first = end)
    {
      const SbRowList *list = table->lists->pdata[first];

      end = first + 1;
      while (list != NULL && end < table->rows->len && table->lists->pdata[end] == list)
        end++;
      if (list != NULL ? !repeat_block (table, first, end, error)
                       : !sb_replacer_edit (table->replacer, table->rows->pdata[first], error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
edit_with_lists (Table *table, GError **error)
{
  for (guint i = 0; i < table->rows->len; i++)
    find_merges (table, i);

  return assign_lists (table, error) && edit_rows (table, error);
}

static GPtrArray *
find_formulas (const SbDialect *dialect, xmlNode *table)
{
  GPtrArray *formulas = g_ptr_array_new ();

  for (xmlNode *node = table; dialect->is_formula != NULL && node != NULL;
       node = sb_dom_following (table, node))
    if (dialect->is_formula (node))
      g_ptr_array_add (formulas, node);

  return formulas;
}

static void
mark_stale (const Table *table)
{
  for (guint i = 0; table->dialect->stale_flag != NULL && i < table->formulas->len; i++)
    sb_dom_set_qualified (table->formulas->pdata[i], table->dialect->stale_flag, "1");

  sb_replacer_remark (
      table->replacer,
      "A figure changed in a table with a formula. The file holds the formula's old "
      "result until it is opened and its fields are updated.");
}

static gboolean
edit_table (SbReplacer *replacer, const SbDialect *dialect, xmlNode *node, GError **error)
{
  g_auto (Table) table = {
    .replacer = replacer,
    .dialect = dialect,
    .rows = collect (node, dialect->row, g_ptr_array_new ()),
    .lists = g_ptr_array_new (),
    .merges = g_array_new (FALSE, FALSE, sizeof (Merge)),
    .formulas = find_formulas (dialect, node),
  };
  guint n_figures = replacer->n_figures;
  gboolean may_repeat = replacer->keys->lists->len > 0 && replacer->list == NULL;

  if (may_repeat ? !edit_with_lists (&table, error) : !sb_replacer_edit (replacer, node, error))
    return FALSE;

  if (table.formulas->len > 0 && replacer->n_figures > n_figures)
    mark_stale (&table);
  return TRUE;
}

gboolean
sb_replacer_edit (SbReplacer *replacer, xmlNode *node, GError **error)
{
  return sb_replacer_edit_paragraphs (replacer, node, edit_table, error);
}
