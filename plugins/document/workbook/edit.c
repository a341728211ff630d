/* SPDX-License-Identifier: MIT */

/* editWorkbook. Each sheet is read once to learn what the edit does to it, and one that changes is
 * read again while it is written, so that none is held in memory. */

#include "document/input.h"
#include "document/workbook/editor.h"
#include "document/workbook/workbook.h"

static gboolean
check_format (const SbSource *source, GError **error)
{
  if (source->format == SB_FORMAT_XLS || source->format == SB_FORMAT_ODS)
    return sb_source_fail (source, error,
                           "an .%s file, and only XLSX can be edited. The user can save it as XLSX "
                           "in a spreadsheet.",
                           sb_format_name (source->format));

  return (source->format == SB_FORMAT_XLSX && source->extension != NULL) ||
         sb_source_fail (source, error, "not an XLSX workbook. writeTable makes a new one.");
}

static gboolean
read_options (SbEditor *editor, SbJson options, GError **error)
{
  SbJson cells, lists, sheets;

  sb_json_unpack (options, "cells", &cells, "appendRows", &lists, "addSheets", &sheets, NULL);
  if (cells.text == NULL && lists.text == NULL && sheets.text == NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "There is nothing to change. Give cells, appendRows or addSheets.");

  return sb_editor_read_cells (editor, cells, error) &&
         sb_editor_append_rows (editor, lists, error) &&
         sb_editor_add_sheets (editor, sheets, error);
}

static void
widen_dimension (SbTab *tab, SbArea extent)
{
  xmlNode *dimension = sb_dom_child (xmlDocGetRootElement (tab->frame), "dimension");
  SbArea old = sb_get_ref (dimension);
  SbArea new = { MIN (old.top ?: extent.top, extent.top),
                 MIN (old.left ?: extent.left, extent.left), MAX (old.bottom, extent.bottom),
                 MAX (old.right, extent.right) };

  if (dimension != NULL && extent.bottom > 0 && memcmp (&old, &new, sizeof old) != 0)
    {
      sb_set_ref (dimension, new);
      tab->is_frame_changed = TRUE;
    }
}

static gboolean
survey (SbTab *tab, GError **error)
{
  SbArea extent;

  if (!sb_tab_check_edits (tab, error) || !sb_tab_survey (tab, &extent, error))
    return FALSE;

  if (tab->edits->len > 0 || tab->growths->len > 0)
    widen_dimension (tab, extent);
  return TRUE;
}

static gboolean
edit (SbEditor *editor, SbJson options, GError **error)
{
  if (!read_options (editor, options, error))
    return FALSE;

  for (guint i = 0; i < editor->tabs->len; i++)
    if (((SbTab *) editor->tabs->pdata[i])->has_cells && !survey (editor->tabs->pdata[i], error))
      return FALSE;

  sb_editor_outdate (editor);
  return sb_editor_ask_for_calculation (editor, error) && sb_editor_save (editor, error);
}

gboolean
sb_method_edit_workbook (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source = sb_source_open_input (job, error);
  g_autoptr (SbEditor) editor =
      source != NULL && check_format (source, error) ? sb_editor_new (source, error) : NULL;

  if (editor == NULL || !edit (editor, job->options, error))
    return FALSE;

  if (editor->notes->len > 0)
    sb_json_add_string (job->data, "message", editor->notes->str);
  return TRUE;
}
