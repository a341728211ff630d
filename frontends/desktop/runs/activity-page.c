/* SPDX-License-Identifier: MIT */

/* The newest runs. Rows stay in place while runs go on, so a click or the focus is never lost. */

#include "common/assistants.h"
#include "desktop/pages.h"
#include "desktop/runs/task-row.h"
#include "desktop/runs/task-words.h"

#define MAX_ROWS 1000

struct _SbActivityPage
{
  AdwBin parent_instance;
  GtkStack *stack;
  GtkWidget *empty;
  GtkWidget *connect_button;
  GtkWidget *page;
  GtkWidget *waiting;
  GtkWidget *runs;
  GtkWidget *list;
  GtkWidget *more_button;
  int limit;
};

G_DEFINE_FINAL_TYPE (SbActivityPage, sb_activity_page, ADW_TYPE_BIN)

static SbTaskRow *
find_row (GtkWidget *first, SbJson task)
{
  SbJson id = sb_json_get (task, "taskId");

  for (GtkWidget *row = first; row != NULL; row = gtk_widget_get_next_sibling (row))
    if (sb_json_equals (id, sb_task_row_get_id (SB_TASK_ROW (row))))
      return SB_TASK_ROW (row);
  return NULL;
}

static void
word_emptiness (SbActivityPage *self)
{
  gboolean is_connected = sb_any_assistant_is_connected ();

  gtk_widget_set_visible (self->connect_button, !is_connected);
  adw_status_page_set_description (
      ADW_STATUS_PAGE (self->empty),
      is_connected ? _ ("Ask your assistant to do something with Sunaba, and it appears here")
                   : _ ("Each run appears here, with what it reached and changed"));
}

static void
choose_page (SbActivityPage *self)
{
  gboolean is_empty =
      !gtk_widget_get_visible (self->runs) && !gtk_widget_get_visible (self->waiting);

  if (is_empty)
    word_emptiness (self);
  gtk_stack_set_visible_child (self->stack, is_empty ? self->empty : self->page);
}

static void
on_listed (gpointer owner, SbJson result)
{
  SbActivityPage *self = owner;

  sb_task_rows_update (self->list, sb_json_get (result, "tasks"));
  gtk_widget_set_visible (self->more_button, sb_json_get (result, "nextCursor").text != NULL &&
                                                 self->limit < MAX_ROWS);
  gtk_widget_set_visible (self->runs, !sb_list_is_empty (self->list));
  choose_page (self);
}

static void
refresh (gpointer owner)
{
  SbActivityPage *self = owner;

  sb_call (self, "tasks.list", sb_json_object_of_int ("limit", self->limit), on_listed);
}

static void
on_task (SbActivityPage *self, const char *json)
{
  SbTaskRow *row = find_row (gtk_widget_get_first_child (self->list), sb_json_of (json));

  /* The event lacks the receipt, from which the title of a run that has ended is made. */
  if (row != NULL && sb_task_is_active (sb_json_of (json)))
    sb_task_row_show (row, sb_json_of (json));
  else
    sb_watch_poke (GTK_WIDGET (self));
}

static void
show_more (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SB_ACTIVITY_PAGE (widget)->limit += SB_PAGE_ROWS;
  refresh (widget);
}

static void
sb_activity_page_init (SbActivityPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (self->waiting, "notify::visible", G_CALLBACK (choose_page), self,
                           G_CONNECT_SWAPPED);
  self->limit = SB_PAGE_ROWS;
  sb_watch (GTK_WIDGET (self), "history", refresh);
  g_signal_connect_object (sb_link_get (), "task", G_CALLBACK (on_task), self, G_CONNECT_SWAPPED);
}

static void
sb_activity_page_class_init (SbActivityPageClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  g_type_ensure (sb_waiting_group_get_type ());
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("activity-page"));
  gtk_widget_class_bind_template_child (widget, SbActivityPage, stack);
  gtk_widget_class_bind_template_child (widget, SbActivityPage, empty);
  gtk_widget_class_bind_template_child (widget, SbActivityPage, connect_button);
  gtk_widget_class_bind_template_child (widget, SbActivityPage, page);
  gtk_widget_class_bind_template_child (widget, SbActivityPage, waiting);
  gtk_widget_class_bind_template_child (widget, SbActivityPage, runs);
  gtk_widget_class_bind_template_child (widget, SbActivityPage, list);
  gtk_widget_class_bind_template_child (widget, SbActivityPage, more_button);
  gtk_widget_class_install_action (widget, "page.more", NULL, show_more);
}
