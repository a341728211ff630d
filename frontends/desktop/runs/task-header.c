/* SPDX-License-Identifier: MIT */

#include "desktop/runs/task-header.h"

#include "base/words/errors.h"
#include "base/words/rehearsal.h"
#include "desktop/runs/task-row.h"
#include "desktop/runs/task-undo.h"
#include "desktop/words.h"

struct _SbTaskHeader
{
  GtkBox parent_instance;
  GtkLabel *title;
  GtkLabel *byline;
  GtkProgressBar *progress;
  GtkLabel *sentence;
  AdwBin *details;
  GtkLabel *obstacle;
  GtkWidget *buttons;
  GtkWidget *waiting_button;
  GtkWidget *stop_button;
  GtkWidget *undo_button;
  GtkWidget *repeat_button;

  char *undo_id; /* the task that the undo button undoes */
  gboolean is_redo;
};

G_DEFINE_FINAL_TYPE (SbTaskHeader, sb_task_header, GTK_TYPE_BOX)

static gboolean
has (SbJson object, const char *key)
{
  return sb_json_get (object, key).text != NULL;
}

static const char *
word_rehearsal (SbJson summary, SbJson state)
{
  if (!sb_json_is_true (sb_json_get (summary, "canApply")))
    return _ ("This was a rehearsal, so nothing has changed.");
  if (!sb_rehearsal_is_worth_applying (summary))
    return _ ("This was a rehearsal. It would change nothing.");
  if (sb_json_equals (state, "ready"))
    return _ (
        "This is a rehearsal: nothing has changed yet. Look through the changes, then apply or discard them.");
  if (sb_json_equals (state, "changed"))
    return _ (
        "This rehearsal cannot be applied, because some of its files have changed since, or are in use. Rehearse again.");
  if (sb_json_equals (state, "unreachable"))
    return _ (
        "This rehearsal cannot be applied now. Its drive is not connected, or tools may no longer change its folder.");
  if (sb_json_equals (state, "expired"))
    return _ (
        "This rehearsal has expired, and changed nothing. A rehearsal can be applied for one day.");

  return state.text != NULL ? _ ("This rehearsal was discarded, and changed nothing.") : NULL;
}

/* The last thing that became of it, or NULL. */
static char *
word_sequel (SbJson task)
{
  g_autofree char *undone = sb_word_time (sb_json_get (task, "undoneAt"));
  g_autofree char *redone = sb_word_time (sb_json_get (task, "redoneAt"));
  g_autofree char *applied = sb_word_time (sb_json_get (task, "appliedAt"));

  if (*undone != '\0')
    return g_strdup_printf (_ ("This has been undone (%s)."), undone);
  if (*redone != '\0')
    return g_strdup_printf (_ ("This was undone, and has been redone (%s)."), redone);

  return *applied != '\0' ? g_strdup_printf (_ ("This rehearsal has been applied (%s)."), applied)
                          : NULL;
}

/* NULL where the failure or the sequel says it all. */
static const char *
word_standing (const SbTaskView *view)
{
  SbJson task = view->task;
  gboolean has_completed = sb_json_equals (sb_json_get (task, "status"), "completed");

  if (sb_task_is_active (task))
    return view->waiting.text != NULL || has (task, "question") ? _ ("It is waiting for you.")
           : sb_json_equals (sb_json_get (task, "status"), "queued")
               ? _ ("It is waiting for its turn.")
               : _ ("It is under way.");
  if (has (task, "undoneBy") || has (task, "redoneBy") || has (task, "appliedBy"))
    return NULL;
  if (sb_task_is_rehearsal (task))
    return word_rehearsal (sb_json_get (sb_json_get (task, "receipt"), "rehearsal"),
                           sb_json_get (view->rehearsal, "state"));
  if (sb_json_is_true (sb_json_get (task, "hadNoEffect")))
    return _ ("Nothing was put back.");
  if (sb_json_is_true (sb_json_get (task, "canUndo")))
    return has_completed ? _ ("It finished. What it changed on this computer can be undone.")
                         : _ ("What it had changed on this computer by then can be undone.");

  return has_completed ? _ ("It finished.") : NULL;
}

static void
add_line (GString *text, const char *line)
{
  if (line != NULL)
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "", line);
}

static void
show_sentence (SbTaskHeader *self, const SbTaskView *view)
{
  g_autofree char *failure =
      sb_word_failure (view->output.text != NULL ? view->output : view->task);
  g_autofree char *sequel = word_sequel (view->task);
  SbJson summary = sb_json_get (sb_json_get (view->task, "receipt"), "rehearsal");
  g_autoptr (GString) text = g_string_new (NULL);

  add_line (text, failure);
  add_line (text, word_standing (view));
  if (sb_json_equals (sb_json_get (view->rehearsal, "state"), "ready") &&
      (has (summary, "state") || has (summary, "secrets")))
    add_line (text, _ ("It would change what the tool remembers between its runs."));
  add_line (text, sequel);
  gtk_label_set_text (self->sentence, text->str);
}

/* The daemon's own text, for a failure or for a rehearsal that cannot be applied. */
static void
show_details (SbTaskHeader *self, const SbTaskView *view)
{
  SbJsonIter blocks = sb_json_iter (sb_json_get (sb_json_get (view->output, "result"), "content"));
  g_autofree char *text = NULL;
  SbJson block;

  if (has (view->task, "errorCode") && sb_json_next (&blocks, NULL, &block))
    text = sb_json_get_string (block, "text");
  else
    text = sb_json_get_string (view->rehearsal, "reason");

  gtk_widget_set_visible (GTK_WIDGET (self->details), text != NULL);
  if (text == NULL || adw_bin_get_child (self->details) == NULL)
    adw_bin_set_child (self->details, text != NULL ? sb_details_new (text) : NULL);
}

static void
set_action (GtkWidget *button, const char *action, const char *target)
{
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), NULL);
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (button),
                                          target != NULL ? g_variant_new_string (target) : NULL);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
}

/* Setting the action anew would take the focus from the button. */
static void
offer (GtkWidget *button, gboolean is_offered, const char *action, const char *target)
{
  if (is_offered &&
      (!gtk_widget_get_visible (button) ||
       g_strcmp0 (gtk_actionable_get_action_name (GTK_ACTIONABLE (button)), action) != 0))
    set_action (button, action, target);
  gtk_widget_set_visible (button, is_offered);
}

static void
offer_what_waits (SbTaskHeader *self, SbJson item)
{
  g_autofree char *name = sb_json_get_string (item, "name");
  SbJson kind = sb_json_get (item, "kind");
  gboolean is_settings = sb_json_equals (kind, "settings");
  const char *action = is_settings                         ? "app.enter-settings"
                       : sb_json_equals (kind, "approval") ? "app.approve"
                                                           : NULL;

  gtk_button_set_label (GTK_BUTTON (self->waiting_button), is_settings ? _ ("Enter _Settings…")
                                                           : action != NULL
                                                               ? _ ("Re_view…")
                                                               : _ ("See What _Waits"));
  offer (self->waiting_button, item.text != NULL, action != NULL ? action : "app.show-waiting",
         action != NULL ? name : NULL);
}

/* Each step back or forth undoes the latest task of the chain. */
static void
offer_undo (SbTaskHeader *self, SbJson task)
{
  static const char *const keys[] = { "undoneBy", "redoneBy", "appliedBy" };
  gboolean is_undo = has (sb_json_get (task, "receipt"), "undoOf") &&
                     !sb_json_is_true (sb_json_get (task, "isRedo"));

  g_clear_pointer (&self->undo_id, g_free);
  for (gsize i = 0; i < G_N_ELEMENTS (keys) && self->undo_id == NULL; i++)
    self->undo_id = sb_json_get_string (task, keys[i]);
  if (self->undo_id == NULL && sb_json_is_true (sb_json_get (task, "canUndo")))
    self->undo_id = sb_json_get_string (task, "taskId");

  self->is_redo = has (task, "undoneBy") != is_undo;
  gtk_button_set_label (GTK_BUTTON (self->undo_button),
                        self->is_redo ? _ ("Re_do…") : _ ("_Undo…"));
  gtk_widget_set_visible (self->undo_button, self->undo_id != NULL);
}

static void
show_buttons (SbTaskHeader *self, const SbTaskView *view)
{
  g_autofree char *id = sb_json_get_string (view->task, "taskId");
  const char *obstacle = sb_word_obstacle (view->task);
  gboolean can_repeat = sb_json_is_true (sb_json_get (view->task, "canRepeat"));
  gboolean is_active = sb_task_is_active (view->task);

  offer_what_waits (self, view->waiting);
  offer_undo (self, view->task);
  offer (self->stop_button, is_active, "app.cancel", id);
  offer (self->repeat_button, can_repeat && view->waiting.text == NULL, "app.repeat-task", id);
  gtk_button_set_label (GTK_BUTTON (self->repeat_button), sb_task_is_rehearsal (view->task)
                                                              ? _ ("_Rehearse Again")
                                                              : _ ("_Run Again"));
  gtk_widget_set_visible (self->buttons, is_active || can_repeat || self->undo_id != NULL ||
                                             view->waiting.text != NULL);

  gtk_label_set_text (self->obstacle, obstacle != NULL ? obstacle : "");
  gtk_widget_set_visible (GTK_WIDGET (self->obstacle), obstacle != NULL);
}

void
sb_task_header_show_progress (SbTaskHeader *self, SbJson task)
{
  g_autofree char *title = sb_word_task_title (task);
  g_autofree char *byline = sb_word_task_byline (task, title);

  gtk_label_set_text (self->title, title);
  gtk_label_set_text (self->byline, byline);
  sb_show_progress (self->progress, task);
}

void
sb_task_header_show (SbTaskHeader *self, const SbTaskView *view)
{
  sb_task_header_show_progress (self, view->task);
  show_sentence (self, view);
  show_details (self, view);
  show_buttons (self, view);
}

static void
undo (GtkWidget *widget, const char *action, GVariant *parameter)
{
  sb_offer_undo (widget, SB_TASK_HEADER (widget)->undo_id, SB_TASK_HEADER (widget)->is_redo);
}

static void
sb_task_header_finalize (GObject *object)
{
  g_free (SB_TASK_HEADER (object)->undo_id);
  G_OBJECT_CLASS (sb_task_header_parent_class)->finalize (object);
}

static void
sb_task_header_init (SbTaskHeader *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
sb_task_header_class_init (SbTaskHeaderClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = sb_task_header_finalize;
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("task-header"));
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, title);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, byline);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, progress);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, sentence);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, details);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, obstacle);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, buttons);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, waiting_button);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, stop_button);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, undo_button);
  gtk_widget_class_bind_template_child (widget, SbTaskHeader, repeat_button);
  gtk_widget_class_install_action (widget, "header.undo", NULL, undo);
}
