/* SPDX-License-Identifier: MIT */

/* One run's page. It asks the daemon, and hands each answer to the part that shows it. */

#include "base/words/errors.h"
#include "base/words/rehearsal.h"
#include "desktop/code-view.h"
#include "desktop/pages.h"
#include "desktop/runs/change-list.h"
#include "desktop/runs/locations.h"
#include "desktop/runs/picture.h"
#include "desktop/runs/result-view.h"
#include "desktop/runs/task-details.h"
#include "desktop/runs/task-header.h"
#include "desktop/runs/task-row.h"
#include "desktop/runs/task-words.h"
#include "desktop/window.h"

#define MAX_PREVIEWS 4

struct _SbTaskPage
{
  AdwBin parent_instance;
  SbTaskHeader *header;
  GtkBox *sections;
  GtkWidget *result_group;
  GtkBox *result;
  SbChangeList *changes;
  GtkWidget *skipped, *notices, *reach, *calls, *technical; /* lists, each in a group */
  GtkBox *expanders;
  GtkWidget *decision;
  SbCodeView *console; /* NULL until there is something in it */

  char *id;
  guint wait; /* the call that follows it to its end */

  /* The answers, each NULL until it has come. */
  char *task, *places, *output, *rehearsal, *waiting;
};

G_DEFINE_FINAL_TYPE (SbTaskPage, sb_task_page, ADW_TYPE_BIN)

static void
keep (char **field, SbJson answer)
{
  g_free (*field);
  *field = sb_json_dup (answer);
}

static SbJson
get_receipt (SbTaskPage *self)
{
  return sb_json_get (sb_json_of (self->task), "receipt");
}

/* A tool waits under its latest run, but an earlier one was held up for the same reason. */
static SbJson
find_waiting (SbTaskPage *self)
{
  SbJson code = sb_json_get (sb_json_of (self->task), "errorCode");
  g_autofree char *name = sb_json_get_string (sb_json_of (self->task), "name");
  const char *cause = sb_json_equals (code, "approval_required")   ? "approval"
                      : sb_json_equals (code, "settings_required") ? "settings"
                                                                   : "";
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (sb_json_of (self->waiting));
       sb_json_next (&iter, NULL, &item);)
    if (sb_json_equals (sb_json_get (item, "taskId"), self->id)
            ? !sb_json_equals (sb_json_get (item, "kind"), "rehearsal")
            : name != NULL && sb_json_equals (sb_json_get (item, "kind"), cause) &&
                  sb_json_equals (sb_json_get (item, "name"), name))
      return item;

  return SB_JSON_NONE;
}

static void
show_header (SbTaskPage *self)
{
  SbTaskView view = { sb_json_of (self->task), sb_json_of (self->output),
                      sb_json_of (self->rehearsal), find_waiting (self) };

  if (self->task != NULL)
    sb_task_header_show (self->header, &view);
}

static void
reveal_unless_empty (GtkWidget *list)
{
  gtk_widget_set_visible (gtk_widget_get_ancestor (list, ADW_TYPE_PREFERENCES_GROUP),
                          !sb_list_is_empty (list));
}

/* Returns NULL for a NULL @text. */
static SbCodeView *
add_expander (SbTaskPage *self, const char *title, const char *text, const char *language)
{
  g_autofree char *start = sb_shorten (text, SB_MAX_SHOWN_CHARS);
  GtkWidget *expander;
  SbCodeView *view;

  if (text == NULL)
    return NULL;

  view = g_object_new (sb_code_view_get_type (), "margin-top", 6, NULL);
  expander = sb_expander_new (title, GTK_WIDGET (view));
  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  sb_code_view_set_text (view, start, language);
  gtk_box_insert_child_after (
      self->expanders, expander,
      gtk_widget_get_prev_sibling (gtk_widget_get_last_child (GTK_WIDGET (self->expanders))));
  return view;
}

static void
show_input (SbTaskPage *self)
{
  SbJson arguments = sb_json_get (sb_json_of (self->task), "arguments");
  g_autofree char *given = sb_json_count (arguments) > 0 ? sb_json_dup (arguments) : NULL;
  g_autofree char *source = sb_json_get_string (sb_json_of (self->task), "source");

  add_expander (self, _ ("Input"), given, "json");
  add_expander (self, _ ("Source Code"), source, "js");
}

static void
show_console (SbTaskPage *self, const char *text, gboolean is_whole)
{
  if (text == NULL || *text == '\0')
    return;

  if (self->console == NULL)
    self->console = add_expander (self, _ ("Console"), text, NULL);
  else if (is_whole)
    sb_code_view_set_text (self->console, text, NULL);
  else
    sb_code_view_append (self->console, text);
}

static void
add_previews (SbTaskPage *self)
{
  g_auto (GStrv) written = sb_json_to_strv (sb_json_get (get_receipt (self), "filesWritten"));
  guint count = 0;

  for (char **path = written; *path != NULL && count < MAX_PREVIEWS; path++)
    {
      g_autofree char *real =
          sb_is_named_as_picture (*path) ? sb_locate (sb_json_of (self->places), *path) : NULL;
      g_autofree char *name = real != NULL ? sb_word_file_name (*path) : NULL;
      int fd = sb_open_regular_file (real);

      if (fd < 0)
        continue;

      gtk_box_append (self->result, sb_picture_new (fd, name));
      count++;
    }
}

/* That of an operation, and an error's, are the daemon's text. The header tells of those. */
static void
show_result (SbTaskPage *self, SbJson result)
{
  SbJson task = sb_json_of (self->task);
  gboolean is_operation = sb_json_equals (sb_json_get (task, "obstacle"), "operation");
  g_autofree char *raw = NULL;

  if (is_operation)
    sb_list_add_skipped (self->skipped,
                         sb_json_get (sb_json_get (result, "structuredContent"), "skipped"));
  else if (sb_json_get (task, "errorCode").text == NULL)
    raw = sb_result_view_fill (self->result, result);
  if (!is_operation && sb_json_get (get_receipt (self), "filesMoved").text == NULL)
    add_previews (self);

  add_expander (self, _ ("Whole Result"), raw, "json");
  reveal_unless_empty (self->skipped);
  gtk_widget_set_visible (self->result_group,
                          gtk_widget_get_first_child (GTK_WIDGET (self->result)) != NULL);
}

static void
show_receipt (SbTaskPage *self, SbJson receipt)
{
  g_auto (GStrv) notices = sb_json_to_strv (sb_json_get (receipt, "notices"));

  for (char **text = notices; *text != NULL; text++)
    {
      g_autofree char *worded = sb_word_notice (receipt, *text);

      sb_list_add (self->notices, "dialog-information-symbolic",
                   worded != NULL ? worded : _ ("Your assistant was given this note:"),
                   worded != NULL ? NULL : *text);
    }

  sb_list_add_reach (self->reach, receipt);
  reveal_unless_empty (self->notices);
  reveal_unless_empty (self->reach);
  if (sb_json_get (receipt, "rehearsal").text != NULL)
    return;

  sb_change_list_show (self->changes, sb_changes_of_receipt (receipt), sb_json_of (self->places),
                       NULL);
  sb_change_list_set_cut (self->changes, sb_json_is_true (sb_json_get (receipt, "truncated")));
}

static void
on_output (gpointer owner, SbJson output)
{
  SbTaskPage *self = owner;
  g_autofree char *console = sb_json_get_string (output, "console");
  g_autofree char *report = sb_json_get_string (output, "report");

  keep (&self->output, output);
  show_header (self);
  show_console (self, console, TRUE);
  add_expander (self, _ ("Browser’s Report"), report, NULL);
  show_result (self, sb_json_get (output, "result"));
  show_receipt (self, get_receipt (self));
}

/* A rehearsal's changes are what the user has come to see, so they stand first. */
static void
show_rehearsed (SbTaskPage *self, SbJson rehearsal)
{
  g_autofree char *folder = sb_json_get_string (rehearsal, "folder");
  SbJson summary = sb_json_get (rehearsal, "changes");

  adw_preferences_group_set_title (ADW_PREFERENCES_GROUP (self->changes), _ ("Rehearsed Changes"));
  gtk_box_reorder_child_after (self->sections, GTK_WIDGET (self->changes),
                               GTK_WIDGET (self->header));
  sb_change_list_show (self->changes, sb_changes_of_rehearsal (summary), sb_json_of (self->places),
                       folder);
  sb_change_list_set_cut (self->changes, sb_count_unlisted (summary, NULL) > 0);
}

static void
on_rehearsal (gpointer owner, SbJson rehearsal)
{
  SbTaskPage *self = owner;
  gboolean is_kept = sb_json_get (rehearsal, "folder").text != NULL;
  gboolean was_kept = sb_json_get (sb_json_of (self->rehearsal), "folder").text != NULL;

  if (self->rehearsal == NULL || is_kept != was_kept)
    show_rehearsed (self, rehearsal);

  keep (&self->rehearsal, rehearsal);
  gtk_widget_set_visible (self->decision, is_kept && sb_rehearsal_is_worth_applying (sb_json_get (
                                                         get_receipt (self), "rehearsal")));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.apply",
                                 sb_json_equals (sb_json_get (rehearsal, "state"), "ready"));
  show_header (self);

  /* The buttons that had the focus have gone. */
  if (was_kept && !is_kept)
    gtk_widget_child_focus (GTK_WIDGET (self->header), GTK_DIR_TAB_FORWARD);
}

static guint
call_on_task (SbTaskPage *self, const char *method, SbHandlers handlers)
{
  return sb_call_full (self, method, sb_json_object ("taskId", self->id, NULL), handlers);
}

static void
on_places (gpointer owner, SbJson places)
{
  SbTaskPage *self = owner;

  keep (&self->places, places);
  sb_call_withdraw (self->wait);
  if (self->output == NULL)
    self->wait = call_on_task (self, "tasks.wait", (SbHandlers){ on_output });
  if (sb_task_is_rehearsal (sb_json_of (self->task)))
    call_on_task (self, "tasks.changes", (SbHandlers){ on_rehearsal });
}

/* The rest of the page does not depend on where the files are. */
static void
on_no_places (gpointer owner, const GError *error)
{
  if (!g_error_matches (error, SB_ERROR, SB_ERROR_INTERRUPTED))
    on_places (owner, sb_json_of ("{}"));
}

static void
on_run_event (gpointer owner, const char *name, SbJson event)
{
  g_autofree char *text = g_str_equal (name, "console") ? sb_json_to_string (event) : NULL;

  show_console (owner, text, FALSE);
}

static void
on_ended (gpointer owner, SbJson task)
{
  sb_watch_poke (owner);
}

static void
on_described (gpointer owner, SbJson task)
{
  SbTaskPage *self = owner;
  gboolean is_first = self->task == NULL;

  keep (&self->task, task);
  show_header (self);
  if (is_first)
    show_input (self);
  sb_task_rows_update (self->calls, sb_json_get (task, "calls"));
  reveal_unless_empty (self->calls);
  sb_list_clear (self->technical);
  sb_list_add_technical (self->technical, task);
  gtk_widget_show (GTK_WIDGET (self->sections));

  if (!sb_task_is_active (task))
    {
      sb_call_full (self, "files.root", NULL, (SbHandlers){ on_places, on_no_places });
      return;
    }

  sb_call_withdraw (self->wait);
  self->wait =
      call_on_task (self, "tasks.wait", (SbHandlers){ on_ended, .on_event = on_run_event });
}

static void
on_waiting (gpointer owner, SbJson result)
{
  keep (&SB_TASK_PAGE (owner)->waiting, sb_json_get (result, "items"));
  show_header (owner);
}

static void
refresh (gpointer owner)
{
  sb_call (owner, "waiting.list", NULL, on_waiting);
  call_on_task (owner, "tasks.describe", (SbHandlers){ on_described });
}

static void
on_task (SbTaskPage *self, const char *json)
{
  SbJson task = sb_json_of (json);
  g_autofree char *status = sb_json_get_string (task, "status");

  if (!sb_json_equals (sb_json_get (task, "taskId"), self->id))
    return;

  if (sb_task_is_active (task) &&
      sb_json_equals (sb_json_get (sb_json_of (self->task), "status"), status))
    sb_task_header_show_progress (self->header, task);
  else
    sb_watch_poke (GTK_WIDGET (self));
}

static void
on_decided (gpointer owner, SbJson result)
{
  gtk_widget_set_sensitive (SB_TASK_PAGE (owner)->decision, TRUE);
  refresh (owner);
}

static void
on_refused (gpointer owner, const GError *error)
{
  sb_show_error (owner, error);
  on_decided (owner, SB_JSON_NONE);
}

static void
decide (gpointer owner, const char *method)
{
  gtk_widget_set_sensitive (SB_TASK_PAGE (owner)->decision, FALSE);
  call_on_task (owner, method, (SbHandlers){ on_decided, on_refused });
}

static void
apply (GtkWidget *widget, const char *action, GVariant *parameter)
{
  decide (widget, "tasks.apply");
}

static void
discard (GtkWidget *widget, const char *action, GVariant *parameter)
{
  sb_ask_first (widget, _ ("Discard This Rehearsal?"),
                _ ("Your files stay as they are. These changes can then no longer be applied."),
                _ ("_Discard"), decide, "tasks.discard");
}

static void
sb_task_page_finalize (GObject *object)
{
  SbTaskPage *self = SB_TASK_PAGE (object);

  sb_call_withdraw (self->wait);
  g_free (self->waiting);
  g_free (self->rehearsal);
  g_free (self->output);
  g_free (self->places);
  g_free (self->task);
  g_free (self->id);
  G_OBJECT_CLASS (sb_task_page_parent_class)->finalize (object);
}

static void
sb_task_page_init (SbTaskPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  sb_watch (GTK_WIDGET (self), "history", refresh);
  sb_watch (GTK_WIDGET (self), "waiting", refresh);
  g_signal_connect_object (sb_link_get (), "task", G_CALLBACK (on_task), self, G_CONNECT_SWAPPED);
}

static void
sb_task_page_class_init (SbTaskPageClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = sb_task_page_finalize;
  g_type_ensure (sb_change_list_get_type ());
  g_type_ensure (sb_task_header_get_type ());
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("task-page"));
  gtk_widget_class_bind_template_child (widget, SbTaskPage, header);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, sections);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, result_group);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, result);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, changes);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, skipped);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, notices);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, reach);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, calls);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, expanders);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, technical);
  gtk_widget_class_bind_template_child (widget, SbTaskPage, decision);
  gtk_widget_class_install_action (widget, "page.apply", NULL, apply);
  gtk_widget_class_install_action (widget, "page.discard", NULL, discard);
}

void
sb_show_task (const char *id)
{
  SbTaskPage *self = g_object_new (sb_task_page_get_type (), NULL);

  self->id = g_strdup (id);
  sb_window_push (sb_window_present (), _ ("Run"), GTK_WIDGET (self));
}
