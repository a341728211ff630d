/* SPDX-License-Identifier: MIT */

#include "desktop/access/sign-in.h"

#include "base/places.h"
#include "base/reason.h"

typedef struct
{
  const char *verb;
  SbSubmitFunc submit;
  SbSubmitFunc submit_step; /* while a step is shown */
  GtkWidget *form;
  GtkWidget *other; /* holds what is shown in its place */
  guint call;
  SbHandlers handlers;
} SignIn;

static SignIn *
get (gpointer dialog)
{
  return g_object_get_data (dialog, "sign-in");
}

/* With NULL, shows the form. */
static void
show (SbDialog *dialog, GtkWidget *other)
{
  SignIn *self = get (dialog);

  self->submit_step = NULL;
  sb_dialog_set_verb (dialog, self->verb);
  adw_bin_set_child (ADW_BIN (self->other), other);
  gtk_widget_set_visible (self->other, other != NULL);
  gtk_widget_set_visible (self->form, other == NULL);
  gtk_widget_child_focus (other != NULL ? other : self->form, GTK_DIR_TAB_FORWARD);
}

static void
withdraw (gpointer dialog)
{
  sb_call_withdraw (get (dialog)->call);
}

void
sb_sign_in_show_form (SbDialog *dialog)
{
  withdraw (dialog);
  show (dialog, NULL);
  sb_dialog_set_ready (dialog);
}

void
sb_sign_in_show_step (SbDialog *dialog, GtkWidget *step, const char *verb, SbSubmitFunc submit)
{
  show (dialog, step);
  get (dialog)->submit_step = submit;
  sb_dialog_set_verb (dialog, verb);
  sb_dialog_set_ready (dialog);
}

static void
add_button (GtkWidget *box, const char *label, GCallback on_click, gpointer data)
{
  GtkWidget *button = gtk_button_new_with_mnemonic (label);

  gtk_widget_set_halign (button, GTK_ALIGN_CENTER);
  gtk_widget_add_css_class (button, "pill");
  g_signal_connect_swapped (button, "clicked", on_click, data);
  gtk_box_append (GTK_BOX (box), button);
}

static void
add_text (GtkWidget *box, const char *text, const char *style)
{
  GtkWidget *label = sb_label_new (text, style);

  g_object_set (label, "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, NULL);
  gtk_box_append (GTK_BOX (box), label);
}

static GtkWidget *
show_waiting (SbDialog *dialog, const char *heading, const char *text)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                 18, "margin-top", 48, NULL);

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_SPINNER, "spinning", TRUE, "height-request", 32, NULL));
  add_text (box, heading, "title-2");
  add_text (box, text, "body");
  add_button (box, _ ("_Stop"), G_CALLBACK (sb_sign_in_show_form), dialog);
  show (dialog, box);
  return box;
}

void
sb_sign_in_instruct (SbDialog *dialog, const char *text)
{
  show_waiting (dialog, _ ("Waiting for You to Sign In"), text);
}

static void
copy_address (GtkWidget *box)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (box),
                          g_object_get_data (G_OBJECT (box), "url"));
}

static void
on_event (gpointer dialog, const char *name, SbJson event)
{
  char *url;
  GtkWidget *box;

  if (!g_str_equal (name, "open"))
    return;

  url = sb_json_get_string (event, "url");
  box = show_waiting (
      dialog, _ ("Waiting for You to Sign In"),
      _ ("Sign in on the page that has opened in your browser. If none has, copy its address and open it yourself."));
  g_object_set_data_full (G_OBJECT (box), "url", url, g_free);
  add_button (box, _ ("Copy _Address"), G_CALLBACK (copy_address), box);
  g_app_info_launch_default_for_uri_async (url, NULL, NULL, NULL, NULL);
}

static void
on_error (gpointer dialog, const GError *error)
{
  show (dialog, NULL);
  (get (dialog)->handlers.on_error != NULL ? get (dialog)->handlers.on_error
                                           : sb_dialog_fail) (dialog, error);
}

void
sb_sign_in_call (SbDialog *dialog, const char *method, char *params, SbHandlers handlers)
{
  SignIn *self = get (dialog);

  show_waiting (dialog, _ ("Connecting…"), "");
  self->handlers = handlers;
  self->call =
      sb_call_full (dialog, method, params, (SbHandlers){ handlers.on_result, on_error, on_event });
}

void
sb_sign_in_finish (gpointer dialog, SbJson result)
{
  gtk_window_close (dialog);
  if (sb_json_get (result, "problem").text != NULL)
    sb_toast (_ ("Saved, but the server does not answer"));
  else if (sb_json_is_true (sb_json_get (result, "willLapse")))
    sb_toast (_ ("Saved, but you will soon have to sign in again"));
  else
    sb_toast (_ ("Saved"));
}

static void
on_key_file_set (gpointer dialog, SbJson result)
{
  gtk_widget_activate_action (dialog, "dialog.submit", NULL);
}

static void
use_key_file (gpointer dialog, const char *path)
{
  sb_dialog_call (dialog, "config.set",
                  sb_json_object ("key", "secrets.key-file", "value", path, "folder", "/", NULL),
                  on_key_file_set);
}

void
sb_offer_key_file (gpointer dialog, const GError *error)
{
  g_autofree char *path = sb_data_path ("master.key");

  if (sb_has_reason (error, SB_REASON ("keyring-absent")))
    sb_ask_first (
        dialog, _ ("No Keyring"),
        _ ("The key that encrypts your settings can be kept in a file instead. Whoever can "
           "read your files could then read your secrets."),
        _ ("_Use a File"), use_key_file, path);
}

static void
on_key_checked (gpointer dialog, SbJson finding)
{
  g_autofree char *text = sb_json_get_string (finding, "text");
  g_autoptr (GError) error = NULL;

  if (sb_json_equals (sb_json_get (finding, "status"), "ok"))
    {
      get (dialog)->submit (dialog);
      return;
    }

  sb_fail (&error, SB_ERROR_SETTINGS_REQUIRED, "%s", text);
  sb_explain_as (&error, sb_json_get (finding, "reason"));
  sb_dialog_fail (dialog, error);
  sb_offer_key_file (dialog, error);
}

static void
check_key (SbDialog *dialog)
{
  SignIn *self = get (dialog);

  if (self->submit_step != NULL)
    self->submit_step (dialog);
  else
    self->call = sb_call_full (dialog, "vault.check-key", NULL,
                               (SbHandlers){ on_key_checked, sb_dialog_fail });
}

SbDialog *
sb_sign_in_dialog_new (const char *title, const char *verb, SbSubmitFunc submit)
{
  SbDialog *dialog = sb_dialog_new (title, verb, check_key);
  SignIn self = { verb, submit, .form = gtk_box_new (GTK_ORIENTATION_VERTICAL, 24),
                  .other = adw_bin_new () };
  GtkWidget *group = sb_group_new (NULL, NULL, self.form);

  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), self.other);
  sb_dialog_add (dialog, group);
  g_object_set_data_full (G_OBJECT (dialog), "sign-in", g_memdup2 (&self, sizeof self), g_free);
  g_signal_connect (dialog, "unrealize", G_CALLBACK (withdraw), NULL);
  return dialog;
}

void
sb_sign_in_add (SbDialog *dialog, GtkWidget *group)
{
  GtkWidget *form = get (dialog)->form;

  gtk_box_append (GTK_BOX (form), group);
  if (gtk_widget_get_first_child (form) == group)
    gtk_widget_child_focus (group, GTK_DIR_TAB_FORWARD);
  sb_dialog_set_ready (dialog);
}
