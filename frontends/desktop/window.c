/* SPDX-License-Identifier: MIT */

#include "desktop/window.h"

#include "desktop/waiting/state.h"
#include "desktop/waiting/waiting-words.h"
#include "desktop/widgets.h"

struct _SbWindow
{
  AdwApplicationWindow parent_instance;
  AdwViewSwitcherTitle *switcher;
  GtkWidget *back_button;
  AdwToastOverlay *toasts;
  GtkStack *navigation;
  AdwViewStack *views;
  GtkWidget *lost;
  AdwBin *lost_bin;
  GtkWidget *waiting_button;
  AdwButtonContent *waiting_count;
};

G_DEFINE_FINAL_TYPE (SbWindow, sb_window, ADW_TYPE_APPLICATION_WINDOW)

/* While a page hides the tab and its badge, a button stands in for that. */
static void
show_waiting_count (SbWindow *self)
{
  gsize count = sb_json_count (sb_state_get_waiting ());
  g_autofree char *number = g_strdup_printf ("%zu", count);
  g_autofree char *words = sb_word_waiting_count (count);

  g_object_set (adw_view_stack_get_page (
                    self->views, adw_view_stack_get_child_by_name (self->views, "activity")),
                "badge-number", (guint) count, "needs-attention", count > 0, NULL);
  adw_button_content_set_label (self->waiting_count, number);
  gtk_widget_set_tooltip_text (self->waiting_button, words);
  gtk_accessible_reset_relation (GTK_ACCESSIBLE (self->waiting_button),
                                 GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->waiting_button),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, words, -1);
  gtk_widget_set_visible (self->waiting_button,
                          count > 0 && gtk_widget_get_visible (self->back_button));
}

static void
show_problem (SbWindow *self)
{
  const GError *problem = sb_link_get_problem ();

  gtk_widget_set_visible (self->lost, problem != NULL);

  /* Each try fails anew, which must not close the details as they are read. */
  if (problem == NULL ||
      g_strcmp0 (g_object_get_data (G_OBJECT (self->lost_bin), "shown"), problem->message) == 0)
    return;

  g_object_set_data_full (G_OBJECT (self->lost_bin), "shown", g_strdup (problem->message), g_free);
  sb_bin_show_error (self->lost_bin, problem);
}

static void
navigate (SbWindow *self, GtkWidget *page)
{
  const char *title = gtk_stack_page_get_title (gtk_stack_get_page (self->navigation, page));
  gboolean is_top = gtk_widget_get_prev_sibling (page) == NULL;

  gtk_stack_set_visible_child (self->navigation, page);
  adw_view_switcher_title_set_title (self->switcher, is_top ? "Sunaba" : title);
  adw_view_switcher_title_set_view_switcher_enabled (self->switcher, is_top);
  gtk_widget_set_visible (self->back_button, !is_top);
  show_waiting_count (self);
}

/* A page that has been left would go on laying out its text. */
static void
drop_left_pages (SbWindow *self)
{
  GtkWidget *shown = gtk_stack_get_visible_child (self->navigation);

  while (shown != NULL && gtk_widget_get_next_sibling (shown) != NULL)
    gtk_stack_remove (self->navigation, gtk_widget_get_next_sibling (shown));
}

static void
on_navigated (SbWindow *self)
{
  if (!gtk_stack_get_transition_running (self->navigation))
    drop_left_pages (self);
}

void
sb_window_push (SbWindow *self, const char *title, GtkWidget *page)
{
  drop_left_pages (self);
  gtk_stack_add_titled (self->navigation, page, NULL, title);
  navigate (self, page);
  gtk_widget_grab_focus (self->back_button);
}

static void
go_back (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SbWindow *self = SB_WINDOW (widget);
  GtkWidget *before = gtk_widget_get_prev_sibling (gtk_stack_get_visible_child (self->navigation));

  if (before != NULL)
    navigate (self, before);
  on_navigated (self);
}

static void
show_view (GtkWidget *widget, const char *action, GVariant *name)
{
  SbWindow *self = SB_WINDOW (widget);

  navigate (self, gtk_widget_get_first_child (GTK_WIDGET (self->navigation)));
  on_navigated (self);
  adw_view_stack_set_visible_child_name (self->views, g_variant_get_string (name, NULL));
}

static void
search (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_activate_action (widget, "win.show-view", "s", "tools");
  gtk_widget_activate_action (adw_view_stack_get_visible_child (SB_WINDOW (widget)->views),
                              "page.search", NULL);
}

static void
show_toast (GtkWidget *widget, const char *action, GVariant *markup)
{
  adw_toast_overlay_add_toast (SB_WINDOW (widget)->toasts,
                               adw_toast_new (g_variant_get_string (markup, NULL)));
}

static void
sb_window_init (SbWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (sb_link_get (), "status", G_CALLBACK (show_problem), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (sb_state_get (), "waiting-changed", G_CALLBACK (show_waiting_count),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->navigation, "notify::transition-running",
                           G_CALLBACK (on_navigated), self, G_CONNECT_SWAPPED);
  show_problem (self);
  show_waiting_count (self);
}

static void
sb_window_class_init (SbWindowClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("window"));
  gtk_widget_class_bind_template_child (widget, SbWindow, switcher);
  gtk_widget_class_bind_template_child (widget, SbWindow, back_button);
  gtk_widget_class_bind_template_child (widget, SbWindow, toasts);
  gtk_widget_class_bind_template_child (widget, SbWindow, navigation);
  gtk_widget_class_bind_template_child (widget, SbWindow, views);
  gtk_widget_class_bind_template_child (widget, SbWindow, lost);
  gtk_widget_class_bind_template_child (widget, SbWindow, lost_bin);
  gtk_widget_class_bind_template_child (widget, SbWindow, waiting_button);
  gtk_widget_class_bind_template_child (widget, SbWindow, waiting_count);
  gtk_widget_class_install_action (widget, "win.back", NULL, go_back);
  gtk_widget_class_install_action (widget, "win.search", NULL, search);
  gtk_widget_class_install_action (widget, "win.show-toast", "s", show_toast);
  gtk_widget_class_install_action (widget, "win.show-view", "s", show_view);
}

SbWindow *
sb_window_present (void)
{
  SbWindow *self = SB_WINDOW (sb_find_main_window ());

  if (self == NULL)
    self = g_object_new (sb_window_get_type (), "application", g_application_get_default (), NULL);
  gtk_window_present (GTK_WINDOW (self));
  return self;
}
