/* SPDX-License-Identifier: MIT */

#include "desktop/dialog.h"

#include "desktop/window.h"

#define WIDTH 560

struct _SbDialog
{
  AdwWindow parent_instance;
  GtkButton *submit_button;
  GtkWidget *error;
  AdwBin *error_bin;
  AdwPreferencesPage *page;
  SbSubmitFunc submit;
};

G_DEFINE_FINAL_TYPE (SbDialog, sb_dialog, ADW_TYPE_WINDOW)

static void
submit (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SbDialog *self = SB_DIALOG (widget);

  gtk_widget_action_set_enabled (widget, "dialog.submit", FALSE);
  gtk_widget_hide (self->error);
  self->submit (self);
}

static void
sb_dialog_init (SbDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "dialog.submit", FALSE);
}

static void
sb_dialog_class_init (SbDialogClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("dialog"));
  gtk_widget_class_bind_template_child (widget, SbDialog, submit_button);
  gtk_widget_class_bind_template_child (widget, SbDialog, error);
  gtk_widget_class_bind_template_child (widget, SbDialog, error_bin);
  gtk_widget_class_bind_template_child (widget, SbDialog, page);
  gtk_widget_class_install_action (widget, "dialog.submit", NULL, submit);
}

void
sb_present_within_window (gpointer dialog, int width)
{
  GtkWidget *window = GTK_WIDGET (sb_window_present ());
  int room = gtk_widget_get_width (window);

  g_object_set (dialog, "transient-for", window, "default-width",
                room > 0 ? MIN (room, width) : width, NULL);
  gtk_window_present (dialog);
}

SbDialog *
sb_dialog_new (const char *title, const char *verb, SbSubmitFunc on_submit)
{
  SbDialog *self = g_object_new (sb_dialog_get_type (), "title", title, NULL);

  self->submit = on_submit;
  gtk_button_set_label (self->submit_button, verb);
  sb_present_within_window (self, WIDTH);
  return self;
}

void
sb_dialog_set_ready (SbDialog *self)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "dialog.submit", TRUE);
}

void
sb_dialog_set_verb (SbDialog *self, const char *verb)
{
  gtk_button_set_label (self->submit_button, verb);
}

void
sb_dialog_add (SbDialog *self, gpointer group)
{
  adw_preferences_page_add (self->page, group);
}

void
sb_dialog_remove (SbDialog *self, gpointer group)
{
  adw_preferences_page_remove (self->page, group);
}

void
sb_dialog_set_state (SbDialog *self, gpointer state, GDestroyNotify destroy)
{
  g_object_set_data_full (G_OBJECT (self), "state", state, destroy);
}

gpointer
sb_dialog_get_state (gpointer dialog)
{
  return g_object_get_data (dialog, "state");
}

void
sb_dialog_fail (gpointer dialog, const GError *error)
{
  SbDialog *self = dialog;

  sb_bin_show_error (self->error_bin, error);
  gtk_widget_show (self->error);
  sb_dialog_set_ready (self);
}

void
sb_dialog_call (SbDialog *self, const char *method, char *params, SbResultFunc on_result)
{
  sb_call_full (self, method, params, (SbHandlers){ on_result, sb_dialog_fail });
}

void
sb_dialog_close (gpointer dialog, SbJson result)
{
  gtk_window_close (dialog);
}
