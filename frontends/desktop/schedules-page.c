/* SPDX-License-Identifier: MIT */

#include "desktop/pages.h"
#include "desktop/words.h"

struct _SbSchedulesPage
{
  AdwBin parent_instance;
  GtkStack *stack;
  GtkWidget *empty;
  AdwStatusPage *problem;
  GtkWidget *page;
  GtkWidget *list;
  GtkWidget *more_button;
  guint limit;
};

G_DEFINE_FINAL_TYPE (SbSchedulesPage, sb_schedules_page, ADW_TYPE_BIN)

static void
describe_times (SbJson schedule, GString *text)
{
  SbJsonIter times = sb_json_iter (sb_json_get (schedule, "nextRuns"));
  g_autofree char *cron = sb_json_get_string (schedule, "cron");
  g_autofree char *zone = sb_json_get_string (schedule, "timezone");
  SbJson next;

  g_string_printf (text, "%s (%s)\n", sb_word_cron (cron), zone);
  if (sb_json_next (&times, NULL, &next))
    {
      g_autofree char *time = sb_word_time (next);

      g_string_append_printf (text, _ ("Next: %s"), time);
    }
  else
    g_string_append (text, _ ("Paused"));
}

static const char *
word_watch_status (SbJson schedule)
{
  SbJson awaited = sb_json_get (schedule, "waitingFor");

  if (sb_json_is_true (sb_json_get (schedule, "paused")))
    return _ ("Paused");
  if (sb_json_equals (awaited, "folder"))
    return _ ("The folder is missing");
  if (sb_json_equals (awaited, "approval"))
    return _ ("Files are waiting for your approval");
  if (sb_json_equals (awaited, "settings"))
    return _ ("Files are waiting for the tool’s settings");

  return awaited.text != NULL ? _ ("Files are waiting") : _ ("Watching");
}

static void
describe_watch (SbJson schedule, GString *text)
{
  g_autofree char *path = sb_json_get_string (sb_json_get (schedule, "watch"), "path");
  g_autofree char *pattern = sb_json_get_string (sb_json_get (schedule, "watch"), "pattern");

  g_string_printf (text, _ ("When files arrive in %s"), path);
  if (pattern != NULL)
    g_string_append_printf (text, " (%s)", pattern);
  g_string_append_printf (text, "\n%s", word_watch_status (schedule));
}

static char *
describe (SbJson schedule)
{
  SbJson last = sb_json_get (schedule, "lastRun");
  g_autofree char *warning = sb_json_get_string (schedule, "warning");
  g_autofree char *fired = sb_word_time (sb_json_get (last, "firedAt"));
  GString *text = g_string_new (NULL);

  if (sb_json_get (schedule, "watch").text != NULL)
    describe_watch (schedule, text);
  else
    describe_times (schedule, text);

  if (last.text != NULL)
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Last: %s · %s"), fired,
                            sb_word_status (last));
  if (warning != NULL)
    g_string_append_printf (text, "\n%s", warning);
  return g_string_free (text, FALSE);
}

static void
add_schedule (SbSchedulesPage *self, SbJson schedule)
{
  g_autofree char *id = sb_json_get_string (schedule, "scheduleId");
  g_autofree char *name = sb_json_get_string (schedule, "name");
  g_autofree char *task = sb_json_get_string (sb_json_get (schedule, "lastRun"), "taskId");
  g_autofree char *text = describe (schedule);
  GtkWidget *row = sb_list_add (self->list, NULL, name, text);

  if (task != NULL)
    sb_row_add_button (row, "document-open-recent-symbolic", _ ("Last Run"), "app.show-task", task);
  if (sb_json_is_true (sb_json_get (schedule, "paused")))
    sb_row_add_button (row, "media-playback-start-symbolic", _ ("Resume"), "scheduler.resume", id);
  else
    sb_row_add_button (row, "media-playback-pause-symbolic", _ ("Pause"), "scheduler.pause", id);
  sb_row_add_button (row, "user-trash-symbolic", _ ("Remove"), "page.remove", id);
}

static void
on_listed (gpointer owner, SbJson result)
{
  SbSchedulesPage *self = owner;
  SbJsonIter iter = sb_json_iter (sb_json_get (result, "schedules"));
  guint count = 0;

  sb_list_clear (self->list);
  for (SbJson schedule; sb_json_next (&iter, NULL, &schedule) && count++ < self->limit;)
    add_schedule (self, schedule);
  gtk_widget_set_visible (self->more_button, count > self->limit);
  gtk_stack_set_visible_child (self->stack, count > 0 ? self->page : self->empty);
}

static void
on_not_listed (gpointer owner, const GError *error)
{
  SbSchedulesPage *self = owner;
  g_autofree char *markup = g_markup_escape_text (error->message, -1);

  adw_status_page_set_description (self->problem, markup);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->problem));
}

static void
refresh (gpointer owner)
{
  sb_call_full (owner, "scheduler.list", NULL, (SbHandlers){ on_listed, on_not_listed });
}

static void
on_task (GtkWidget *self, const char *json)
{
  SbJson task = sb_json_of (json);

  if (sb_json_equals (sb_json_get (task, "caller"), "schedule") &&
      sb_json_get (task, "progress").text == NULL)
    sb_watch_poke (self);
}

/* The action has the method's name. */
static void
call_method (GtkWidget *widget, const char *action, GVariant *id)
{
  sb_call (widget, action, sb_json_object ("scheduleId", g_variant_get_string (id, NULL), NULL),
           NULL);
}

static void
remove_schedule (gpointer owner, const char *id)
{
  sb_call (owner, "scheduler.remove", sb_json_object ("scheduleId", id, NULL), NULL);
}

static void
confirm_removal (GtkWidget *widget, const char *action, GVariant *id)
{
  sb_ask_first (widget, _ ("Remove This Schedule?"), _ ("The tool stays installed."), _ ("_Remove"),
                remove_schedule, g_variant_get_string (id, NULL));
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
  sb_watch (GTK_WIDGET (self), "schedules", refresh);
  sb_watch (GTK_WIDGET (self), "tools", refresh);
  sb_watch (GTK_WIDGET (self), "approvals", refresh);
  g_signal_connect_object (sb_link_get (), "task", G_CALLBACK (on_task), self, G_CONNECT_SWAPPED);
}

static void
sb_schedules_page_class_init (SbSchedulesPageClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("schedules-page"));
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, stack);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, empty);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, problem);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, page);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, list);
  gtk_widget_class_bind_template_child (widget, SbSchedulesPage, more_button);
  gtk_widget_class_install_action (widget, "page.add", NULL, add);
  gtk_widget_class_install_action (widget, "page.more", NULL, show_more);
  gtk_widget_class_install_action (widget, "page.remove", "s", confirm_removal);
  gtk_widget_class_install_action (widget, "scheduler.pause", "s", call_method);
  gtk_widget_class_install_action (widget, "scheduler.resume", "s", call_method);
}
