/* SPDX-License-Identifier: MIT */

/* Adding a schedule, and editing one. */

#include "base/words/errors.h"
#include "desktop/forms/form.h"
#include "desktop/pages.h"
#include "desktop/schedules/when-group.h"

typedef struct
{
  char *schedule; /* from scheduler.get, or NULL for a new one */
  char *trigger;  /* once it has been checked */
  AdwComboRow *tool;
  SbWhenGroup *when;
  SbForm *form;
  guint tool_call;
} State;

static void
state_free (gpointer data)
{
  g_autofree State *state = data;

  g_free (state->schedule);
  g_free (state->trigger);
}

static const char *
get_tool (const State *state)
{
  GtkStringObject *item = adw_combo_row_get_selected_item (state->tool);

  return item != NULL ? gtk_string_object_get_string (item) : NULL;
}

/* A watch gives the tool its files itself. */
static void
fit_form (gpointer dialog)
{
  State *state = sb_dialog_get_state (dialog);

  if (state->form != NULL)
    sb_form_leave_out (state->form, sb_when_group_is_watch (state->when) ? "files" : NULL);
}

static void
on_tool (gpointer dialog, SbJson tool)
{
  State *state = sb_dialog_get_state (dialog);

  state->form = sb_form_new (tool, sb_json_get (sb_json_of (state->schedule), "arguments"));
  adw_preferences_group_set_title (ADW_PREFERENCES_GROUP (state->form), _ ("Input"));
  fit_form (dialog);
  sb_when_group_set_tool_reads_files (
      state->when, sb_json_is_true (sb_json_get (sb_json_get (tool, "permissions"), "fsEnabled")));
  sb_dialog_add (dialog, state->form);
  sb_dialog_set_ready (dialog);
}

static void
on_tool_chosen (gpointer dialog)
{
  State *state = sb_dialog_get_state (dialog);

  if (state->form != NULL)
    sb_dialog_remove (dialog, g_steal_pointer (&state->form));

  gtk_widget_action_set_enabled (dialog, "dialog.submit", FALSE);
  sb_call_withdraw (state->tool_call);
  state->tool_call =
      sb_call_full (dialog, "tools.get", sb_json_object ("name", get_tool (state), NULL),
                    (SbHandlers){ on_tool, sb_dialog_fail });
}

static void
on_tools (gpointer dialog, SbJson result)
{
  State *state = sb_dialog_get_state (dialog);
  g_autofree char *cursor = sb_json_get_string (result, "nextCursor");
  gboolean is_first = get_tool (state) == NULL;
  SbJson tool;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "tools"));
       sb_json_next (&iter, NULL, &tool);)
    gtk_string_list_take (GTK_STRING_LIST (adw_combo_row_get_model (state->tool)),
                          sb_json_get_string (tool, "name"));

  /* Without choices, the row could not take it. */
  if (is_first)
    gtk_widget_grab_focus (GTK_WIDGET (state->tool));

  if (cursor != NULL)
    sb_dialog_call (dialog, "tools.list", sb_json_object ("cursor", cursor, NULL), on_tools);
  else if (get_tool (state) == NULL)
    sb_dialog_fail (dialog, &(GError){ SB_WORDED_ERROR, 0,
                                       _ ("There is no tool to schedule. Install one first.") });
}

static void
on_saved (gpointer dialog, SbJson schedule)
{
  gtk_window_close (dialog);
  sb_toast (_ ("Schedule saved"));
}

static void
on_input_checked (gpointer dialog, SbJson arguments)
{
  State *state = sb_dialog_get_state (dialog);
  GString *params = sb_json_new ('{');

  sb_json_add_members (params, sb_json_of (state->trigger));
  sb_json_add (params, "arguments", arguments);
  if (state->schedule != NULL)
    sb_json_add (params, "scheduleId", sb_json_get (sb_json_of (state->schedule), "scheduleId"));
  else
    sb_json_add_string (params, "name", get_tool (state));
  sb_dialog_call (dialog, state->schedule != NULL ? "scheduler.edit" : "scheduler.add",
                  sb_json_end (params), on_saved);
}

static void
on_trigger_checked (gpointer dialog, SbJson trigger)
{
  State *state = sb_dialog_get_state (dialog);

  g_free (state->trigger);
  state->trigger = sb_json_dup (trigger);
  if (state->form != NULL)
    sb_form_check (state->form, on_input_checked);
}

static void
save (SbDialog *dialog)
{
  State *state = sb_dialog_get_state (dialog);

  if (state != NULL && state->form != NULL)
    sb_when_group_check (state->when, on_trigger_checked);
}

/* Before libadwaita 1.4, a list of choices cannot be searched. */
static AdwComboRow *
new_tool_row (GtkStringList *names)
{
  g_autoptr (GtkExpression) name =
      gtk_property_expression_new (GTK_TYPE_STRING_OBJECT, NULL, "string");
  AdwComboRow *row = g_object_new (ADW_TYPE_COMBO_ROW, "title", _ ("_Tool"), "use-underline", TRUE,
                                   "model", names, NULL);

  adw_combo_row_set_expression (row, name);
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (row), "enable-search") != NULL)
    g_object_set (row, "enable-search", TRUE, NULL);
  return row;
}

/* With a NULL @name, the user chooses the tool. */
static void
fill (SbDialog *dialog, const char *name, SbJson schedule)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new ((const char *[]){ name, NULL });
  AdwPreferencesGroup *group = ADW_PREFERENCES_GROUP (adw_preferences_group_new ());
  State state = { sb_json_dup (schedule), .tool = new_tool_row (names),
                  .when = sb_when_group_new (schedule) };

  sb_dialog_set_state (dialog, g_memdup2 (&state, sizeof state), state_free);
  adw_preferences_group_add (group, GTK_WIDGET (state.tool));
  sb_dialog_add (dialog, group);
  sb_dialog_add (dialog, state.when);
  g_signal_connect_object (state.when, "changed", G_CALLBACK (fit_form), dialog, G_CONNECT_SWAPPED);

  if (name != NULL)
    {
      gtk_widget_child_focus (GTK_WIDGET (state.when), GTK_DIR_TAB_FORWARD);
      on_tool_chosen (dialog);
      return;
    }

  g_signal_connect_object (state.tool, "notify::selected-item", G_CALLBACK (on_tool_chosen), dialog,
                           G_CONNECT_SWAPPED);
  sb_dialog_call (dialog, "tools.list", NULL, on_tools);
}

void
sb_show_new_schedule (const char *name)
{
  fill (sb_dialog_new (_ ("New Schedule"), _ ("_Add"), save), name, SB_JSON_NONE);
}

static void
on_schedule (gpointer dialog, SbJson schedule)
{
  g_autofree char *name = sb_json_get_string (schedule, "name");

  fill (dialog, name, schedule);
}

void
sb_show_schedule (const char *id)
{
  sb_dialog_call (sb_dialog_new (_ ("Edit Schedule"), _ ("_Save"), save), "scheduler.get",
                  sb_json_object ("scheduleId", id, NULL), on_schedule);
}
