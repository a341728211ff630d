/* SPDX-License-Identifier: MIT */

#include "desktop/dialog.h"
#include "desktop/form.h"
#include "desktop/pages.h"
#include "desktop/words.h"

typedef struct
{
  GtkBuilder *ui;
  GtkStringList *tools;
  SbForm *form;
  guint next_call;
} State;

static void
state_free (gpointer data)
{
  g_autofree State *state = data;

  g_object_unref (state->ui);
  g_object_unref (state->tools);
}

static gpointer
get (gpointer dialog, const char *id)
{
  return gtk_builder_get_object (((State *) sb_dialog_get_state (dialog))->ui, id);
}

static const char *
get_tool (gpointer dialog)
{
  GtkStringObject *item = gtk_drop_down_get_selected_item (get (dialog, "tool"));

  return item != NULL ? gtk_string_object_get_string (item) : NULL;
}

static GString *
start_params (gpointer dialog)
{
  const char *zone = gtk_editable_get_text (get (dialog, "zone"));
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "cron", gtk_editable_get_text (get (dialog, "cron")));
  sb_json_add_string (params, "timezone", *zone != '\0' ? zone : NULL);
  return params;
}

static void
on_next (gpointer dialog, SbJson result)
{
  g_autoptr (GString) text = g_string_new (NULL);
  SbJson time;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "nextRuns"));
       sb_json_next (&iter, NULL, &time);)
    {
      g_autofree char *words = sb_word_time (time);

      g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "", words);
    }

  gtk_widget_remove_css_class (get (dialog, "next"), "error");
  adw_action_row_set_subtitle (get (dialog, "next"), text->str);
}

static void
on_no_next (gpointer dialog, const GError *error)
{
  gtk_widget_add_css_class (get (dialog, "next"), "error");
  adw_action_row_set_subtitle (get (dialog, "next"), error->message);
}

static void
on_timing_changed (gpointer dialog)
{
  State *state = sb_dialog_get_state (dialog);
  const char *cron = gtk_editable_get_text (get (dialog, "cron"));
  GString *params = start_params (dialog);
  guint preset = 0;

  while (sb_presets[preset].cron != NULL && !g_str_equal (sb_presets[preset].cron, cron))
    preset++;
  adw_combo_row_set_selected (get (dialog, "preset"), preset);

  sb_json_add_int (params, "count", 3);
  sb_call_withdraw (state->next_call);
  state->next_call = sb_call_full (dialog, "scheduler.next", sb_json_end (params),
                                   (SbHandlers){ on_next, on_no_next });
}

static void
on_preset_chosen (gpointer dialog)
{
  const char *cron = sb_presets[adw_combo_row_get_selected (get (dialog, "preset"))].cron;

  if (cron == NULL || g_str_equal (cron, gtk_editable_get_text (get (dialog, "cron"))))
    return;

  g_signal_handlers_block_by_func (get (dialog, "cron"), on_timing_changed, dialog);
  gtk_editable_set_text (get (dialog, "cron"), cron);
  g_signal_handlers_unblock_by_func (get (dialog, "cron"), on_timing_changed, dialog);
  on_timing_changed (dialog);
}

static void
on_tool (gpointer dialog, SbJson tool)
{
  State *state = sb_dialog_get_state (dialog);

  if (state->form != NULL)
    sb_dialog_remove (dialog, state->form);

  state->form = sb_form_new (sb_json_get (sb_json_get (tool, "metadata"), "inputSchema"));
  adw_preferences_group_set_title (ADW_PREFERENCES_GROUP (state->form), _ ("Input"));
  sb_dialog_add (dialog, state->form);
  sb_dialog_set_ready (dialog);
}

static void
on_tool_chosen (gpointer dialog)
{
  if (get_tool (dialog) != NULL)
    sb_dialog_call (dialog, "tools.get", sb_json_object ("name", get_tool (dialog), NULL), on_tool);
}

static void
on_tools (gpointer dialog, SbJson result)
{
  State *state = sb_dialog_get_state (dialog);
  g_autofree char *cursor = sb_json_get_string (result, "nextCursor");
  SbJson tool;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "tools"));
       sb_json_next (&iter, NULL, &tool);)
    gtk_string_list_take (state->tools, sb_json_get_string (tool, "name"));

  if (cursor != NULL)
    sb_dialog_call (dialog, "tools.list", sb_json_object ("cursor", cursor, NULL), on_tools);
  else if (get_tool (dialog) == NULL)
    sb_dialog_fail (dialog,
                    &(GError){ .message = _ ("There is no tool to schedule. Install one first.") });
}

static void
on_added (gpointer dialog, SbJson result)
{
  gtk_widget_activate_action (GTK_WIDGET (gtk_window_get_transient_for (dialog)), "win.show-view",
                              "s", "schedules");
  gtk_window_close (dialog);
}

static void
add (SbDialog *dialog)
{
  State *state = sb_dialog_get_state (dialog);
  g_autoptr (GError) error = NULL;
  g_autofree char *arguments =
      state->form != NULL ? sb_form_collect (state->form, FALSE, &error) : NULL;
  GString *params;

  if (error != NULL)
    sb_dialog_fail (dialog, error);
  if (arguments == NULL)
    return;

  params = start_params (dialog);
  sb_json_add_string (params, "name", get_tool (dialog));
  sb_json_add (params, "arguments", sb_json_of (arguments));
  sb_json_add_boolean (params, "catchUp", gtk_switch_get_active (get (dialog, "catch_up")));
  sb_dialog_call (dialog, "scheduler.add", sb_json_end (params), on_added);
}

static void
connect_to (SbDialog *dialog, const char *id, const char *signal, void (*handler) (gpointer dialog))
{
  g_signal_connect_object (get (dialog, id), signal, G_CALLBACK (handler), dialog,
                           G_CONNECT_SWAPPED);
}

void
sb_show_new_schedule (const char *name)
{
  SbDialog *dialog = sb_dialog_new (_ ("New Schedule"), _ ("_Add"), add);
  State state = { gtk_builder_new_from_resource (SB_UI ("schedule-dialog")),
                  gtk_string_list_new ((const char *[]){ name, NULL }) };
  g_autoptr (GtkStringList) presets = gtk_string_list_new (NULL);

  for (const SbPreset *preset = sb_presets; preset->name != NULL; preset++)
    gtk_string_list_append (presets, _ (preset->name));
  gtk_string_list_append (presets, _ ("Custom"));

  sb_dialog_set_state (dialog, g_memdup2 (&state, sizeof state), state_free);
  sb_dialog_add (dialog, get (dialog, "timing"));
  adw_combo_row_set_model (get (dialog, "preset"), G_LIST_MODEL (presets));
  connect_to (dialog, "tool", "notify::selected-item", on_tool_chosen);
  connect_to (dialog, "preset", "notify::selected", on_preset_chosen);
  connect_to (dialog, "cron", "changed", on_timing_changed);
  connect_to (dialog, "zone", "changed", on_timing_changed);

  gtk_drop_down_set_model (get (dialog, "tool"), G_LIST_MODEL (state.tools));
  on_preset_chosen (dialog);
  if (name == NULL)
    sb_dialog_call (dialog, "tools.list", NULL, on_tools);
}
