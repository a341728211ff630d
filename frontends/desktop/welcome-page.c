/* SPDX-License-Identifier: MIT */

#include "base/words/errors.h"
#include "common/assistants.h"
#include "desktop/focus.h"
#include "desktop/pages.h"
#include "desktop/window.h"

struct _SbWelcomePage
{
  AdwBin parent_instance;
  GtkWidget *problems_group;
  GtkWidget *problems;
  GtkWidget *assistants;
  AdwPreferencesRow *prompt_row;
};

G_DEFINE_FINAL_TYPE (SbWelcomePage, sb_welcome_page, ADW_TYPE_BIN)

static void
copy (gpointer widget, const char *text)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  sb_toast (_ ("Copied"));
}

static void
list_assistants (SbWelcomePage *self)
{
  g_autofree char *block = sb_assistant_write_block (NULL);
  g_autoptr (GArray) focus = sb_focus_save (self->assistants);

  sb_list_clear (self->assistants);
  for (const SbAssistant *assistant = sb_assistants; assistant->id != NULL; assistant++)
    {
      gboolean is_connected = sb_assistant_is_connected (assistant);
      GtkWidget *row =
          sb_list_add (self->assistants, NULL, assistant->title,
                       is_connected && assistant->note != NULL ? _ (assistant->note) : NULL);

      if (is_connected)
        adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                                   g_object_new (GTK_TYPE_LABEL, "label", _ ("Connected"),
                                                 "css-classes", (const char *[]){ "success", NULL },
                                                 NULL));
      else
        sb_row_add_button (row, NULL, _ ("Connect"), "page.connect", assistant->id);
    }

  sb_row_add_button (sb_list_add (self->assistants, NULL, _ ("Another Assistant"),
                                  _ ("Paste this into its MCP configuration")),
                     NULL, _ ("Copy"), "page.copy", block);
  sb_focus_restore (self->assistants, focus);
}

static void
offer_block (GtkWidget *widget, const SbAssistant *assistant, const GError *error)
{
  g_autofree char *block = sb_assistant_write_block (assistant);
  g_autofree char *words = sb_word_error (error);
  SbAlert *alert =
      sb_ask_first (widget, _ ("Paste Sunaba In by Hand"), words, _ ("_Copy"), copy, block);

  sb_alert_set_response_appearance (alert, "yes", ADW_RESPONSE_SUGGESTED);
}

static void
connect_assistant (GtkWidget *widget, const char *action, GVariant *id)
{
  const SbAssistant *assistant = sb_assistant_find (g_variant_get_string (id, NULL));
  g_autofree char *restart = g_strdup_printf (_ ("Restart %s to use Sunaba"), assistant->title);
  g_autoptr (GError) error = NULL;
  g_autofree char *backup = NULL;
  gboolean has_changed;

  if (sb_assistant_connect (assistant, &has_changed, &backup, &error))
    sb_toast (restart);
  else
    offer_block (widget, assistant, error);
  list_assistants (SB_WELCOME_PAGE (widget));
}

static void
on_copy (GtkWidget *widget, const char *action, GVariant *text)
{
  copy (widget, text != NULL
                    ? g_variant_get_string (text, NULL)
                    : adw_preferences_row_get_title (SB_WELCOME_PAGE (widget)->prompt_row));
}

static void
on_finding (gpointer owner, const char *name, SbJson finding)
{
  SbWelcomePage *self = owner;
  g_autofree char *words = sb_word_finding (finding);
  g_autofree char *text = sb_json_get_string (finding, "text");
  SbJson status = sb_json_get (finding, "status");
  const char *icon =
      sb_json_equals (status, "failed") ? "dialog-warning-symbolic" : "dialog-information-symbolic";

  if (sb_json_equals (status, "ok"))
    return;

  sb_row_add_button (sb_list_add (self->problems, icon, words, NULL), "edit-copy-symbolic",
                     _ ("Copy"), "page.copy", text);
  gtk_widget_show (self->problems_group);
}

static void
sb_welcome_page_init (SbWelcomePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  list_assistants (self);
  sb_call_full (self, "doctor.check", NULL, (SbHandlers){ .on_event = on_finding });
}

static void
sb_welcome_page_class_init (SbWelcomePageClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("welcome-page"));
  gtk_widget_class_bind_template_child (widget, SbWelcomePage, problems_group);
  gtk_widget_class_bind_template_child (widget, SbWelcomePage, problems);
  gtk_widget_class_bind_template_child (widget, SbWelcomePage, assistants);
  gtk_widget_class_bind_template_child (widget, SbWelcomePage, prompt_row);
  gtk_widget_class_install_action (widget, "page.connect", "s", connect_assistant);
  gtk_widget_class_install_action (widget, "page.copy", "s", on_copy);
  gtk_widget_class_install_action (widget, "page.copy-prompt", NULL, on_copy);
}

void
sb_show_welcome (void)
{
  sb_window_push (sb_window_present (), "Sunaba", g_object_new (sb_welcome_page_get_type (), NULL));
}
