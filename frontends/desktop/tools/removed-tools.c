/* SPDX-License-Identifier: MIT */

#include "desktop/tools/removed-tools.h"

#include "base/words/errors.h"
#include "desktop/focus.h"
#include "desktop/words.h"

#define TOAST_S 10

static void
on_removed (gpointer overlay, SbJson result)
{
  g_autofree char *name = sb_json_get_string (result, "name");
  g_autofree char *task_id = sb_json_get_string (result, "taskId");
  g_autofree char *title = g_markup_printf_escaped (_ ("Removed %s"), name);

  adw_toast_overlay_add_toast (
      overlay,
      g_object_new (ADW_TYPE_TOAST, "title", title, "button-label", _ ("_Undo"), "action-name",
                    "app.restore-tool", "action-target", g_variant_new_string (task_id), "timeout",
                    TOAST_S, "priority", ADW_TOAST_PRIORITY_HIGH, NULL));
}

/* The page goes with its tool, and so cannot wait for the answer. */
static void
uninstall (gpointer page, const char *name)
{
  sb_call (gtk_widget_get_ancestor (page, ADW_TYPE_TOAST_OVERLAY), "tools.uninstall",
           sb_json_object ("name", name, NULL), on_removed);
}

void
sb_remove_tool (GtkWidget *page, const char *name)
{
  g_autofree char *heading = g_strdup_printf (_ ("Remove %s?"), name);

  sb_ask_first (
      page, heading,
      _ ("Its settings and schedules go with it. For a while, you can bring it all back from the Tools page."),
      _ ("_Remove"), uninstall, name);
}

static void
on_restored (gpointer app, SbJson result)
{
  g_autofree char *name = sb_json_join (sb_json_get (result, "restored"));
  g_autofree char *text = g_strdup_printf (_ ("Restored %s"), name);

  if (*name != '\0')
    sb_toast (text);
  else if (sb_json_count (sb_json_get (result, "skipped")) > 0)
    sb_show_error (app,
                   &(GError){ SB_WORDED_ERROR, 0,
                              _ ("The tool is no longer kept, or another has taken its name.") });
}

void
sb_restore_tool (const char *task_id)
{
  sb_call (g_application_get_default (), "tasks.undo", sb_json_object ("taskId", task_id, NULL),
           on_restored);
}

static void
add_tool (GtkWidget *list, const char *name, SbJson tool)
{
  g_autofree char *task_id = sb_json_get_string (tool, "taskId");
  g_autofree char *time = sb_word_time (sb_json_get (tool, "removedAt"));
  g_autofree char *removed = g_strdup_printf (_ ("Removed: %s"), time);
  gboolean is_replaced = sb_json_is_true (sb_json_get (tool, "isReplaced"));
  g_autofree char *text = g_strjoin (
      "\n", removed,
      is_replaced ? _ ("To restore it, first remove the tool that has its name now") : NULL, NULL);
  GtkWidget *row = sb_list_add (list, NULL, name, text);

  if (!is_replaced)
    sb_row_add_button (row, NULL, _ ("Restore"), "app.restore-tool", task_id);
}

void
sb_list_show_removed_tools (GtkWidget *list, SbJson result, const char *query)
{
  g_autoptr (GArray) focus = sb_focus_save (list);
  guint count = 0;
  SbJson tool;

  sb_list_clear (list);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "tools"));
       sb_json_next (&iter, NULL, &tool);)
    {
      g_autofree char *name = sb_json_get_string (tool, "name");

      if (g_str_match_string (query, name, FALSE) && count++ < SB_PAGE_ROWS)
        add_tool (list, name, tool);
    }

  if (count > SB_PAGE_ROWS)
    sb_list_add (list, NULL, _ ("There are more. Search to find them."), NULL);
  sb_focus_restore (list, focus);
}
