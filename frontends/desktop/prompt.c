/* SPDX-License-Identifier: MIT */

#include "desktop/prompt.h"

#include "base/words/errors.h"
#include "desktop/window.h"

#define WIDTH 520
#define HOLD_MS 600

struct _SbPrompt
{
  AdwWindow parent_instance;
  GtkWidget *warning;
  GtkLabel *warning_label;
  GtkBox *content;
  GtkWidget *no_button;
  GtkWidget *yes_button;
  SbChoice no, yes;
  gboolean is_calling;
};

G_DEFINE_FINAL_TYPE (SbPrompt, sb_prompt, ADW_TYPE_WINDOW)

static void
choose (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SbPrompt *self = SB_PROMPT (widget);
  const SbChoice *choice = g_str_equal (action, "prompt.yes") ? &self->yes : &self->no;

  if (self->is_calling || choice->choose == NULL)
    return;

  gtk_widget_set_visible (self->warning, FALSE);
  choice->choose (self);
}

static void
sb_prompt_init (SbPrompt *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
sb_prompt_class_init (SbPromptClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("prompt"));
  gtk_widget_class_bind_template_child (widget, SbPrompt, warning);
  gtk_widget_class_bind_template_child (widget, SbPrompt, warning_label);
  gtk_widget_class_bind_template_child (widget, SbPrompt, content);
  gtk_widget_class_bind_template_child (widget, SbPrompt, no_button);
  gtk_widget_class_bind_template_child (widget, SbPrompt, yes_button);
  gtk_widget_class_install_action (widget, "prompt.no", NULL, choose);
  gtk_widget_class_install_action (widget, "prompt.yes", NULL, choose);
  gtk_widget_class_add_binding_action (widget, GDK_KEY_Escape, 0, "window.close", NULL);
}

/* @room is 0 until the window has been drawn. */
static int
fit (int wanted, int room)
{
  return room > 0 ? MIN (wanted, room) : wanted;
}

SbPrompt *
sb_prompt_new (const char *title, int height, gpointer state, GDestroyNotify destroy)
{
  GtkWidget *window = GTK_WIDGET (sb_window_present ());
  SbPrompt *self =
      g_object_new (sb_prompt_get_type (), "title", title, "transient-for", window, "default-width",
                    fit (WIDTH, gtk_widget_get_width (window)), "default-height",
                    fit (height, gtk_widget_get_height (window)), NULL);

  g_object_set_data_full (G_OBJECT (self), "state", state, destroy);
  gtk_window_present (GTK_WINDOW (self));
  return self;
}

gpointer
sb_prompt_get_state (gpointer prompt)
{
  return g_object_get_data (prompt, "state");
}

static void
offer (GtkWidget *button, SbChoice choice)
{
  gtk_widget_set_visible (button, choice.label != NULL);
  if (choice.label != NULL)
    gtk_button_set_label (GTK_BUTTON (button), choice.label);
}

void
sb_prompt_begin (SbPrompt *self, const char *heading, SbChoice no, SbChoice yes)
{
  self->is_calling = FALSE;
  offer (self->no_button, self->no = no);
  offer (self->yes_button, self->yes = yes);
  gtk_widget_grab_focus (self->no_button);

  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (self->content))) != NULL;)
    gtk_box_remove (self->content, child);
  sb_prompt_add_text (self, heading, "title-3");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  heading, -1);
}

gpointer
sb_prompt_add (SbPrompt *self, gpointer child)
{
  gtk_box_append (self->content, child);
  return child;
}

void
sb_prompt_add_text (SbPrompt *self, const char *text, const char *style)
{
  sb_prompt_add (self, sb_label_new (text, style));
}

void
sb_prompt_add_quote (SbPrompt *self, const char *caption, const char *text)
{
  GtkWidget *box = sb_prompt_add (self, gtk_box_new (GTK_ORIENTATION_VERTICAL, 3));

  gtk_widget_add_css_class (box, "quote");
  gtk_box_append (GTK_BOX (box), sb_label_new (caption, "caption dim-label"));
  gtk_box_append (GTK_BOX (box), sb_label_new (text, "body"));
}

void
sb_prompt_enable_yes (SbPrompt *self, gboolean is_enabled)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "prompt.yes", is_enabled);
}

static gboolean
on_held (gpointer prompt)
{
  if (gtk_widget_get_visible (prompt))
    sb_prompt_enable_yes (prompt, TRUE);
  return G_SOURCE_REMOVE;
}

void
sb_prompt_hold_yes (SbPrompt *self)
{
  sb_prompt_enable_yes (self, FALSE);
  g_timeout_add_full (G_PRIORITY_DEFAULT, HOLD_MS, on_held, g_object_ref (self), g_object_unref);
}

void
sb_prompt_warn (SbPrompt *self, const char *text)
{
  gtk_label_set_text (self->warning_label, text);
  gtk_widget_set_visible (self->warning, TRUE);
}

void
sb_prompt_fail (gpointer prompt, const GError *error)
{
  g_autofree char *text = sb_word_error (error);

  SB_PROMPT (prompt)->is_calling = FALSE;
  sb_prompt_warn (prompt, text);
}

void
sb_prompt_call (SbPrompt *self, const char *method, char *params, SbHandlers handlers)
{
  self->is_calling = TRUE;
  sb_call_full (self, method, params, handlers);
}
