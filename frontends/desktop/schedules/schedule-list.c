/* SPDX-License-Identifier: MIT */

#include "desktop/schedules/schedule-list.h"

#include "base/words/errors.h"
#include "common/trigger-words.h"
#include "desktop/focus.h"
#include "desktop/pages.h"
#include "desktop/words.h"

struct _SbScheduleList
{
  GtkBox parent_instance;
};

G_DEFINE_FINAL_TYPE (SbScheduleList, sb_schedule_list, GTK_TYPE_BOX)

/* Why a schedule does not run, and what leads on from there. */
typedef struct
{
  const char *code;
  const char *words;
  const char *verb;
  const char *action;
  const char *target; /* the member of the schedule that the action takes */
} Hold;

static const Hold warnings[] = {
  { "clock",
    N_ ("The computer’s clock has gone back, so it does not run. If the clock is right now, start it again."),
    N_ ("Start Again"), "scheduler.resume", "scheduleId" },
  { "invalid", N_ ("It cannot run as it is set. This computer may no longer know its time zone."),
    N_ ("Edit…"), "list.edit", "scheduleId" },
  { "unreadable", N_ ("The folder cannot be read."), N_ ("Edit…"), "list.edit", "scheduleId" },
  { "polling",
    N_ ("Too many folders are watched on this computer, so new files are noticed a little late.") },
  { NULL },
};

static const Hold waits[] = {
  { "approval", N_ ("Files are waiting for your approval."), N_ ("Review…"), "app.approve",
    "name" },
  { "settings", N_ ("Files are waiting for the tool’s settings."), N_ ("Enter…"),
    "app.enter-settings", "name" },
  { "tool", N_ ("Files are waiting, and the tool can no longer take them."), N_ ("Show Tool"),
    "app.show-tool", "name" },
  { "another try", N_ ("The last run could not start. Its files wait for another try."),
    N_ ("Try Now"), "scheduler.resume", "scheduleId" },
  { "folder", N_ ("The folder is missing, or is no longer shared."), N_ ("Edit…"), "list.edit",
    "scheduleId" },
  { "configuration", N_ ("It is waiting for a mistake in the preferences to be corrected."),
    N_ ("Preferences"), "app.preferences" },
  { "keyring", N_ ("It is waiting for your keyring to be unlocked.") },
  { "network", N_ ("It is waiting for the network.") },
  { "disk", N_ ("It is waiting for room on the disk.") },
  { "last run", N_ ("It is waiting for its last run to end.") },
  { NULL },
};

static const Hold account_wait = {
  "settings", N_ ("Files are waiting for an account to be added, or signed in to."),
  N_ ("Show Accounts"), "list.show-access"
};

static const Hold *
find_hold (const Hold *holds, SbJson code)
{
  while (holds->code != NULL && !sb_json_equals (code, holds->code))
    holds++;
  return holds->code != NULL ? holds : NULL;
}

/* Its buttons are named after the schedule, and not after the row's own title. */
static void
add_button (GtkWidget *row, const char *icon, const char *label, const char *action,
            const char *target, SbJson schedule)
{
  g_autofree char *name = sb_json_get_string (schedule, "name");

  sb_name_button (sb_row_add_button (row, icon, label, action, target), label, name);
}

static void
add_hold (GtkWidget *card, const Hold *hold, SbJson schedule)
{
  g_autofree char *target = NULL;
  GtkWidget *row;

  if (hold == NULL)
    return;

  row = sb_list_add (card, "dialog-warning-symbolic", _ (hold->words), NULL);
  target = hold->target != NULL ? sb_json_get_string (schedule, hold->target) : NULL;
  if (hold->action != NULL)
    add_button (row, NULL, _ (hold->verb), hold->action, target, schedule);
}

static char *
word_next (SbJson schedule)
{
  SbJsonIter times = sb_json_iter (sb_json_get (schedule, "nextRuns"));
  g_autofree char *time = NULL;
  SbJson next;

  if (sb_json_is_true (sb_json_get (schedule, "paused")))
    return g_strdup (_ ("Paused"));
  if (!sb_json_next (&times, NULL, &next))
    return NULL;

  time = sb_word_time (next);
  return g_strdup_printf (_ ("Next: %s"), time);
}

/* A task has the reason in its receipt. */
static char *
word_failure (SbJson run)
{
  g_autoptr (GString) task = sb_json_new ('{');

  sb_json_add_members (task, run);
  sb_json_add (task, "receipt", run);
  return sb_word_failure (sb_json_finish (task));
}

static void
add_last_run (GtkWidget *card, SbJson schedule)
{
  SbJson run = sb_json_get (schedule, "lastRun");
  g_autofree char *time = sb_word_time (sb_json_get (run, "firedAt"));
  g_autofree char *title = g_strdup_printf (_ ("Last: %s · %s"), time, sb_word_status (run));
  g_autofree char *failure = word_failure (run);
  g_autofree char *task = sb_json_get_string (run, "taskId");
  GtkWidget *row =
      sb_list_add (card, failure != NULL ? "dialog-warning-symbolic" : NULL, title, failure);

  if (task != NULL)
    add_button (row, "go-next-symbolic", _ ("Last Run"), "app.show-task", task, schedule);
}

static void
add_heading (GtkWidget *card, SbJson schedule, gboolean names_tool)
{
  g_autofree char *id = sb_json_get_string (schedule, "scheduleId");
  g_autofree char *name = names_tool ? sb_json_get_string (schedule, "name") : NULL;
  g_autofree char *when = sb_word_trigger (schedule);
  g_autofree char *next = word_next (schedule);
  g_autofree char *both = g_strjoin ("\n", when, next, NULL);
  GtkWidget *row = sb_list_add (card, NULL, names_tool ? name : when, names_tool ? both : next);

  add_button (row, "document-edit-symbolic", _ ("Edit"), "list.edit", id, schedule);
  if (sb_json_is_true (sb_json_get (schedule, "paused")))
    add_button (row, "media-playback-start-symbolic", _ ("Resume"), "scheduler.resume", id,
                schedule);
  else
    add_button (row, "media-playback-pause-symbolic", _ ("Pause"), "scheduler.pause", id, schedule);
  add_button (row, "user-trash-symbolic", _ ("Remove"), "list.remove", id, schedule);
}

static GtkWidget *
new_card (SbJson schedule, gboolean names_tool)
{
  GtkWidget *card = sb_list_new ();

  add_heading (card, schedule, names_tool);
  add_hold (card, find_hold (warnings, sb_json_get (schedule, "warningCode")), schedule);
  add_hold (card,
            sb_json_is_true (sb_json_get (schedule, "lacksAccount"))
                ? &account_wait
                : find_hold (waits, sb_json_get (schedule, "waitingFor")),
            schedule);
  if (sb_json_get (schedule, "lastRun").text != NULL)
    add_last_run (card, schedule);
  return card;
}

guint
sb_schedule_list_show (SbScheduleList *self, SbJson listing, const char *tool, guint limit)
{
  g_autoptr (GArray) focus = sb_focus_save (GTK_WIDGET (self));
  guint count = 0;
  SbJson schedule;

  while (gtk_widget_get_first_child (GTK_WIDGET (self)) != NULL)
    gtk_box_remove (GTK_BOX (self), gtk_widget_get_first_child (GTK_WIDGET (self)));

  for (SbJsonIter iter = sb_json_iter (sb_json_get (listing, "schedules"));
       sb_json_next (&iter, NULL, &schedule);)
    if ((tool == NULL || sb_json_equals (sb_json_get (schedule, "name"), tool)) && count++ < limit)
      gtk_box_append (GTK_BOX (self), new_card (schedule, tool == NULL));

  sb_focus_restore (GTK_WIDGET (self), focus);
  return count;
}

static void
on_task (GtkWidget *page, const char *json)
{
  SbJson task = sb_json_of (json);

  if (sb_json_equals (sb_json_get (task, "caller"), "schedule") &&
      sb_json_get (task, "progress").text == NULL)
    sb_watch_poke (page);
}

void
sb_watch_schedules (GtkWidget *page, void (*refresh) (gpointer page))
{
  static const char *const topics[] = { "schedules", "tools", "approvals", "files" };

  for (gsize i = 0; i < G_N_ELEMENTS (topics); i++)
    sb_watch (page, topics[i], refresh);
  g_signal_connect_object (sb_link_get (), "task", G_CALLBACK (on_task), page, G_CONNECT_SWAPPED);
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
edit (GtkWidget *widget, const char *action, GVariant *id)
{
  sb_show_schedule (g_variant_get_string (id, NULL));
}

static void
show_access (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_activate_action (widget, "win.show-view", "s", "access");
}

static void
sb_schedule_list_init (SbScheduleList *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_set_spacing (GTK_BOX (self), 12);
}

static void
sb_schedule_list_class_init (SbScheduleListClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget, "list.edit", "s", edit);
  gtk_widget_class_install_action (widget, "list.remove", "s", confirm_removal);
  gtk_widget_class_install_action (widget, "list.show-access", NULL, show_access);
  gtk_widget_class_install_action (widget, "scheduler.pause", "s", call_method);
  gtk_widget_class_install_action (widget, "scheduler.resume", "s", call_method);
}
