/* SPDX-License-Identifier: MIT */

#include "desktop/task-row.h"

#include "desktop/words.h"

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
    { NULL, "action-unavailable-symbolic", "dim-label" },
  };
  gsize i = 0;

  while (icons[i][0] != NULL && !sb_json_equals (sb_json_get (task, "status"), icons[i][0]))
    i++;
  gtk_image_set_from_icon_name (self->icon, icons[i][1]);
  gtk_widget_set_css_classes (GTK_WIDGET (self->icon), (const char *[]){ icons[i][2], NULL });
}

static char *
write_subtitle (SbJson task)
{
  g_autofree char *message = sb_json_get_string (sb_json_get (task, "progress"), "message");
  g_autofree char *step = sb_shorten (message, 200);
  g_autofree char *time = sb_word_time (sb_json_get (task, "createdAt"));
  SbJson caller = sb_json_get (task, "caller");

  return g_strjoin (" · ", *step != '\0' ? g_strdelimit (step, "\r\n", ' ') : sb_word_status (task),
                    sb_json_equals (caller, "user")       ? _ ("You")
                    : sb_json_equals (caller, "schedule") ? _ ("Schedule")
                                                          : _ ("Assistant"),
                    time, NULL);
}

void
sb_task_row_show (SbTaskRow *self, SbJson task)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");
  g_autofree char *name = sb_word_task_name (task);
  g_autofree char *subtitle = write_subtitle (task);
  SbJson progress = sb_json_get (task, "progress");
  double total = sb_json_to_double (sb_json_get (progress, "total"), 0);

  sb_row_set_texts (self, name, subtitle);
  show_icon (self, task);

  gtk_widget_set_visible (GTK_WIDGET (self->progress), total > 0);
  if (total > 0)
    gtk_progress_bar_set_fraction (
        self->progress, sb_json_to_double (sb_json_get (progress, "progress"), 0) / total);

  gtk_widget_set_visible (self->stop_button, sb_task_is_active (task));
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->stop_button), "s", id);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->open_button), "s", id);
  sb_name_button (self->stop_button, _ ("Stop"), name);
  sb_name_button (self->open_button, _ ("Details"), name);
}

const char *
sb_task_row_get_id (SbTaskRow *self)
{
  return g_variant_get_string (
      gtk_actionable_get_action_target_value (GTK_ACTIONABLE (self->open_button)), NULL);
}

void
sb_task_row_remove_arrow (SbTaskRow *self)
{
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (self), NULL);
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (self), FALSE);
  gtk_widget_hide (self->open_button);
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
