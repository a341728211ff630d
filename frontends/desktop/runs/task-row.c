/* SPDX-License-Identifier: MIT */

#include "desktop/runs/task-row.h"

#include "desktop/runs/task-words.h"

struct _SbTaskRow
{
  AdwActionRow parent_instance;
  GtkImage *icon;
  GtkProgressBar *progress;
  GtkWidget *stop_button;
  GtkWidget *open_button;
};

G_DEFINE_FINAL_TYPE (SbTaskRow, sb_task_row, ADW_TYPE_ACTION_ROW)

static void
show_icon (SbTaskRow *self, SbJson task)
{
  static const char *const icons[][3] = {
    { "completed", "emblem-ok-symbolic", "success" },
    { "failed", "dialog-warning-symbolic", "error" },
    { "running", "media-playback-start-symbolic", "accent" },
    { "queued", "content-loading-symbolic", "dim-label" },
    { "undone", "edit-undo-symbolic", "dim-label" },
    { "rehearsed", "view-reveal-symbolic", "accent" },
    { NULL, "action-unavailable-symbolic", "dim-label" },
  };
  g_autofree char *status = sb_json_get_string (task, "status");
  gboolean is_only_rehearsed = g_str_equal (status, "completed") && sb_task_is_rehearsal (task) &&
                               sb_json_get (task, "appliedBy").text == NULL;
  const char *key = sb_json_get (task, "undoneBy").text != NULL ? "undone"
                    : is_only_rehearsed                         ? "rehearsed"
                                                                : status;
  gsize i = 0;

  while (icons[i][0] != NULL && !g_str_equal (key, icons[i][0]))
    i++;
  gtk_image_set_from_icon_name (self->icon, icons[i][1]);
  gtk_widget_set_css_classes (GTK_WIDGET (self->icon), (const char *[]){ icons[i][2], NULL });
}

void
sb_show_progress (GtkProgressBar *bar, SbJson task)
{
  SbJson progress = sb_json_get (task, "progress");
  double total = sb_json_to_double (sb_json_get (progress, "total"), 0);

  gtk_widget_set_visible (GTK_WIDGET (bar), total > 0);
  if (total > 0)
    gtk_progress_bar_set_fraction (bar, sb_json_to_double (sb_json_get (progress, "progress"), 0) /
                                            total);
}

void
sb_task_row_show (SbTaskRow *self, SbJson task)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");
  g_autofree char *name = sb_json_get_string (task, "name");
  g_autofree char *title = sb_word_task_title (task);
  g_autofree char *subtitle = sb_word_task_byline (task, title);

  sb_row_set_texts (self, title, subtitle);
  show_icon (self, task);
  sb_show_progress (self->progress, task);

  gtk_widget_set_visible (self->stop_button, sb_task_is_active (task));
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->stop_button), "s", id);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->open_button), "s", id);
  sb_name_button (self->stop_button, _ ("Stop"), name != NULL ? name : title);
  sb_name_button (self->open_button, _ ("Details"), name != NULL ? name : title);
}

const char *
sb_task_row_get_id (SbTaskRow *self)
{
  return g_variant_get_string (
      gtk_actionable_get_action_target_value (GTK_ACTIONABLE (self->open_button)), NULL);
}

void
sb_task_rows_update (GtkWidget *list, SbJson tasks)
{
  GtkWidget *next = gtk_widget_get_first_child (list);
  int n_rows = 0;
  SbJson task;

  for (SbJsonIter iter = sb_json_iter (tasks); sb_json_next (&iter, NULL, &task); n_rows++)
    {
      gboolean is_shown = next != NULL && sb_json_equals (sb_json_get (task, "taskId"),
                                                          sb_task_row_get_id (SB_TASK_ROW (next)));
      SbTaskRow *row = is_shown ? SB_TASK_ROW (next) : g_object_new (sb_task_row_get_type (), NULL);

      sb_task_row_show (row, task);
      if (is_shown)
        next = gtk_widget_get_next_sibling (next);
      else
        gtk_list_box_insert (GTK_LIST_BOX (list), GTK_WIDGET (row), n_rows);
    }

  while (gtk_list_box_get_row_at_index (GTK_LIST_BOX (list), n_rows) != NULL)
    gtk_list_box_remove (GTK_LIST_BOX (list), gtk_widget_get_last_child (list));
}

static void
sb_task_row_init (SbTaskRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
sb_task_row_class_init (SbTaskRowClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("task-row"));
  gtk_widget_class_bind_template_child (widget, SbTaskRow, icon);
  gtk_widget_class_bind_template_child (widget, SbTaskRow, progress);
  gtk_widget_class_bind_template_child (widget, SbTaskRow, stop_button);
  gtk_widget_class_bind_template_child (widget, SbTaskRow, open_button);
}
