/* SPDX-License-Identifier: MIT */

/* What a draft remembers from one row to the next. */

#include "document/workbook/draft.h"

static void
group_free (gpointer data)
{
  SbDraftGroup *group = data;

  g_free (group->old_formula);
  g_free (group->formula);
  g_free (group);
}

static void
column_clear (gpointer data)
{
  SbDraftColumn *column = data;

  g_free (column->old_formula);
  g_free (column->formula);
  g_free (column->formula_above);
  g_free ((char *) column->model.formula);
  g_free (column->model_above);
}

SbDraftColumn *
sb_draft_get_column (SbDraft *self, guint column)
{
  if (column >= self->columns->len)
    g_array_set_size (self->columns, column + 1);
  return &g_array_index (self->columns, SbDraftColumn, column);
}

const char *
sb_draft_keep (SbDraft *self, char *text)
{
  const char *kept = g_string_chunk_insert (self->texts, text);

  g_free (text);
  return kept;
}

static void
read_column_styles (SbDraft *self, const xmlNode *list)
{
  guint column = 1;

  for (xmlNode *node = sb_dom_child (list, "col"); node != NULL; node = sb_dom_twin (node))
    {
      guint style = sb_dom_get_number (node, "style", 0);
      guint last = MIN (sb_dom_get_number (node, "max", 0), SB_SHEET_MAX_COLUMNS);

      for (column = MAX (column, sb_dom_get_number (node, "min", 1)); style > 0 && column <= last;)
        sb_draft_get_column (self, column++)->style = style;
    }
}

SbDraft *
sb_draft_open (SbTab *tab, GError **error)
{
  g_autoptr (SbDraft) self = g_new (SbDraft, 1);

  *self = (SbDraft){
    .tab = tab,
    .is_protected = sb_tab_is_protected (tab),
    .rows = sb_tab_open_rows (tab, error),
    .blank.cells = g_array_new (FALSE, FALSE, sizeof (SbRawCell)),
    .columns = g_array_new (FALSE, TRUE, sizeof (SbDraftColumn)),
    .groups = g_hash_table_new_full (NULL, NULL, NULL, group_free),
    .spills = g_array_new (FALSE, FALSE, sizeof (SbArea)),
    .row_format = g_string_new (NULL),
    .texts = g_string_chunk_new (512),
  };
  g_array_set_clear_func (self->columns, column_clear);
  if (tab->frame != NULL)
    read_column_styles (self, sb_dom_child (xmlDocGetRootElement (tab->frame), "cols"));
  return self->rows != NULL ? g_steal_pointer (&self) : NULL;
}

void
sb_draft_free (SbDraft *self)
{
  g_clear_pointer (&self->rows, sb_rows_free);
  g_array_unref (self->blank.cells);
  g_array_unref (self->columns);
  g_hash_table_unref (self->groups);
  g_array_unref (self->spills);
  g_string_free (self->row_format, TRUE);
  g_string_chunk_free (self->texts);
  g_free (self);
}

const SbRows *
sb_draft_get_rows (const SbDraft *self)
{
  return self->rows;
}
