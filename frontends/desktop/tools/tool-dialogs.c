/* SPDX-License-Identifier: MIT */

/* The dialogs that are a tool's form: running it, and its settings. */

#include "desktop/access/sign-in.h"
#include "desktop/forms/form.h"
#include "desktop/pages.h"
#include "desktop/tools/permission-rows.h"

typedef struct
{
  char *name;
  SbForm *form;
  gboolean asks_for_preview; /* while that button submits the dialog */

  /* For settings. */
  char *described;
  char *schema;
  char *changes;
  SbJsonIter unsaved;
  guint n_sent;
} State;

static void
state_free (gpointer data)
{
  g_autofree State *state = data;

  g_free (state->name);
  g_free (state->described);
  g_free (state->schema);
  g_free (state->changes);
}

static void
ask (SbDialog *dialog, const char *method, SbResultFunc on_result)
{
  State *state = sb_dialog_get_state (dialog);

  sb_dialog_call (dialog, method, sb_json_object ("name", state->name, NULL), on_result);
}

static SbDialog *
new_dialog (const char *name, const char *verb, SbSubmitFunc submit)
{
  SbDialog *dialog = sb_dialog_new (name, verb, submit);

  sb_dialog_set_state (dialog, g_memdup2 (&(State){ g_strdup (name) }, sizeof (State)), state_free);
  return dialog;
}

static void
show_form (SbDialog *dialog, SbForm *form)
{
  State *state = sb_dialog_get_state (dialog);

  state->form = form;
  sb_dialog_add (dialog, form);
  sb_dialog_set_ready (dialog);
  gtk_widget_child_focus (GTK_WIDGET (form), GTK_DIR_TAB_FORWARD);
}

static void
on_started (gpointer dialog, SbJson task)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");

  gtk_window_close (dialog);
  sb_show_task (id);
}

static void
start (gpointer dialog, SbJson arguments, gboolean is_rehearsal)
{
  State *state = sb_dialog_get_state (dialog);
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", state->name);
  sb_json_add (params, "arguments", arguments);
  sb_json_add_boolean (params, "dryRun", is_rehearsal);
  sb_json_add_int (params, "waitMs", 0);
  sb_dialog_call (dialog, "runs.start", sb_json_end (params), on_started);
}

static void
start_run (gpointer dialog, SbJson arguments)
{
  start (dialog, arguments, FALSE);
}

static void
start_rehearsal (gpointer dialog, SbJson arguments)
{
  start (dialog, arguments, TRUE);
}

static void
run (SbDialog *dialog)
{
  State *state = sb_dialog_get_state (dialog);

  if (state->form != NULL)
    sb_form_check (state->form, state->asks_for_preview ? start_rehearsal : start_run);
}

static void
preview (GtkWidget *dialog)
{
  State *state = sb_dialog_get_state (dialog);

  state->asks_for_preview = TRUE;
  gtk_widget_activate_action (dialog, "dialog.submit", NULL);
  state->asks_for_preview = FALSE;
}

/* It comes before the fields, so that it is in view however many those are. */
static void
offer_preview (SbDialog *dialog)
{
  AdwPreferencesGroup *group = g_object_new (
      ADW_TYPE_PREFERENCES_GROUP, "description",
      _ ("This tool can change files. A preview shows what it would change, and changes nothing until you apply it."),
      NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("_Preview Changes"),
                                    "use-underline", TRUE, "halign", GTK_ALIGN_START, NULL);

  g_signal_connect_object (button, "clicked", G_CALLBACK (preview), dialog, G_CONNECT_SWAPPED);
  adw_preferences_group_add (group, button);
  sb_dialog_add (dialog, group);
}

static void
on_tool_to_run (gpointer dialog, SbJson tool)
{
  if (sb_json_is_true (sb_json_get (sb_json_get (tool, "permissions"), "fsWriteEnabled")))
    offer_preview (dialog);
  show_form (dialog, sb_form_new (tool, SB_JSON_NONE));
}

void
sb_show_run_form (const char *name)
{
  ask (new_dialog (name, _ ("_Run"), run), "tools.get", on_tool_to_run);
}

static void
on_saved_all (gpointer dialog, SbJson described)
{
  g_autofree char *name = g_strdup (((State *) sb_dialog_get_state (dialog))->name);

  gtk_window_close (dialog);
  sb_toast (_ ("Settings saved"));
  if (sb_json_is_true (sb_json_get (described, "needsApproval")))
    sb_show_approval (name);
}

static void save_next (gpointer dialog, SbJson result);

static void
on_not_saved (gpointer dialog, const GError *error)
{
  sb_dialog_fail (dialog, error);
  if (((State *) sb_dialog_get_state (dialog))->n_sent > 1)
    sb_toast (_ ("Only some of the settings were saved"));
  sb_offer_key_file (dialog, error);
}

/* A field that was emptied may never have had a value. */
static void
on_not_removed (gpointer dialog, const GError *error)
{
  if (g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND))
    save_next (dialog, SB_JSON_NONE);
  else
    sb_dialog_fail (dialog, error);
}

/* The digest is of the source whose permissions the dialog shows. */
static void
save_next (gpointer dialog, SbJson result)
{
  State *state = sb_dialog_get_state (dialog);
  GString *params;
  SbJson key, value;

  if (!sb_json_next (&state->unsaved, &key, &value))
    {
      ask (dialog, "settings.describe", on_saved_all);
      return;
    }

  state->n_sent++;
  params = sb_json_new ('{');
  sb_json_add_string (params, "name", state->name);
  sb_json_add (params, "key", key);
  if (sb_json_type (value) == SB_JSON_NULL)
    {
      sb_call_full (dialog, "settings.unset", sb_json_end (params),
                    (SbHandlers){ save_next, on_not_removed });
      return;
    }

  (sb_json_type (value) == SB_JSON_STRING ? sb_json_add : sb_json_add_quoted) (params, "value",
                                                                               value);
  sb_json_add (params, "digest", sb_json_get (sb_json_of (state->described), "digest"));
  sb_call_full (dialog, "settings.set", sb_json_end (params),
                (SbHandlers){ save_next, on_not_saved });
}

static void
save_changes (gpointer dialog, SbJson changes)
{
  State *state = sb_dialog_get_state (dialog);

  g_free (state->changes);
  state->changes = sb_json_dup (changes);
  state->n_sent = 0;
  state->unsaved = sb_json_iter (sb_json_of (state->changes));
  save_next (dialog, SB_JSON_NONE);
}

static void
save_settings (SbDialog *dialog)
{
  State *state = sb_dialog_get_state (dialog);

  if (state->form != NULL)
    sb_form_check (state->form, save_changes);
}

static void
on_values (gpointer dialog, SbJson values)
{
  State *state = sb_dialog_get_state (dialog);
  GtkWidget *group = g_object_new (
      ADW_TYPE_PREFERENCES_GROUP, "title", _ ("The Tool That Gets These"), "description",
      _ ("They are stored encrypted, and your assistant never sees them"), NULL);
  GtkWidget *list = sb_list_new ();

  show_form (dialog, sb_form_new_for_settings (
                         sb_json_of (state->schema),
                         sb_json_get (sb_json_of (state->described), "settings"), values));
  sb_list_add_permissions (list, sb_json_of (state->described));
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), list);
  sb_dialog_add (dialog, group);
}

static void
on_tool_to_set (gpointer dialog, SbJson tool)
{
  State *state = sb_dialog_get_state (dialog);

  state->schema = sb_json_dup (sb_json_get (sb_json_get (tool, "metadata"), "settingsSchema"));
  ask (dialog, "settings.values", on_values);
}

static void
on_described (gpointer dialog, SbJson described)
{
  State *state = sb_dialog_get_state (dialog);

  state->described = sb_json_dup (described);
  ask (dialog, "tools.get", on_tool_to_set);
}

void
sb_show_settings (const char *name)
{
  ask (new_dialog (name, _ ("_Save"), save_settings), "settings.describe", on_described);
}
