/* SPDX-License-Identifier: MIT */

#include "base/words/errors.h"
#include "desktop/pages.h"
#include "desktop/schedules/schedule-list.h"

struct _SbSchedulesPage
{
  AdwBin parent_instance;
  GtkStack *stack;
  GtkWidget *empty;
  AdwStatusPage *problem;
  GtkWidget *page;
  SbScheduleList *list;
  GtkWidget *more_button;
  guint limit;
};

G_DEFINE_FINAL_TYPE (SbSchedulesPage, sb_schedules_page, ADW_TYPE_BIN)

static void
on_listed (gpointer owner, SbJson result)
{
  SbSchedulesPage *self = owner;
  guint count = sb_schedule_list_show (self->list, result, NULL, self->limit);

  gtk_widget_set_visible (self->more_button, count > self->limit);
  gtk_stack_set_visible_child (self->stack, count > 0 ? self->page : self->empty);
}

static void
on_not_listed (gpointer owner, const GError *error)
{
  SbSchedulesPage *self = owner;
  g_autofree char *words = sb_word_error (error);
  g_autofree char *markup = g_markup_escape_text (words, -1);

  adw_status_page_set_description (self->problem, markup);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->problem));
}

static void
refresh (gpointer owner)
{
  sb_call_full (owner, "scheduler.list", NULL, (SbHandlers){ on_listed, on_not_listed });
}

static void
add (GtkWidget *widget, const char *action, GVariant *parameter)
{
  sb_show_new_schedule (NULL);
}

static void
show_more (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SB_SCHEDULES_PAGE (widget)->limit += SB_PAGE_ROWS;
  refresh (widget);
}

static void
sb_schedules_page_init (SbSchedulesPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->limit = SB_PAGE_ROWS;
  sb_watch_schedules (GTK_WIDGET (self), refresh);
}

static void
sb_schedules_page_class_init (SbSchedulesPageClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  g_type_ensure (sb_schedule_list_get_type ());
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("schedules-page"));
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, stack);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, empty);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, problem);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, page);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, list);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, more_button);
  gtk_widget_class_install_action (widget, "page.add", NULL, add);
  gtk_widget_class_install_action (widget, "page.more", NULL, show_more);
}
