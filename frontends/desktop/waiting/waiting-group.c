/* SPDX-License-Identifier: MIT */

/* "Waiting for You", which is visible only while something waits. A row stays in place as others
 * come and go, so the focus is not lost. */

#include "desktop/pages.h"
#include "desktop/waiting/state.h"
#include "desktop/waiting/waiting-words.h"
#include "desktop/window.h"
#include "desktop/words.h"

#define FIRST_ROWS 5
#define MAX_TITLE_CHARS 200

struct _SbWaitingGroup
{
  AdwPreferencesGroup parent_instance;
  GtkWidget *list;
  GtkWidget *more_button;
  GHashTable *rows; /* by what each stands for: see identify() */
  gsize limit;
};

G_DEFINE_FINAL_TYPE (SbWaitingGroup, sb_waiting_group, ADW_TYPE_PREFERENCES_GROUP)

static SbWaitingGroup *instance;

/* A question that is cut off keeps its id, but needs other buttons. */
static char *
identify (SbJson item)
{
  g_autofree char *id = sb_json_get_string (item, "id");

  return g_strconcat (id, " ", sb_waiting_get_remedy (item).action, NULL);
}

static void
on_task (gpointer button, SbJson task)
{
  GtkWidget *row = gtk_widget_get_ancestor (button, ADW_TYPE_ACTION_ROW);

  if (row == NULL || !sb_json_is_true (sb_json_get (task, "canRepeat")))
    return;

  gtk_button_set_label (button, _ ("Run Again"));
  gtk_actionable_set_action_name (button, "waiting.run-again");
  sb_name_button (button, _ ("Run Again"),
                  adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)));
}

/* Its button then leads to the run's page. */
static void
on_no_task (gpointer button, const GError *error)
{
}

static void
show_item (GtkWidget *row, SbJson item)
{
  SbRemedy remedy = sb_waiting_get_remedy (item);
  g_autofree char *sentence = sb_word_waiting (item);
  g_autofree char *title = sb_shorten (sentence, MAX_TITLE_CHARS);
  g_autofree char *since = sb_word_time (sb_json_get (item, "since"));
  g_autofree char *target = sb_json_get_string (item, remedy.target_key);
  GtkWidget *button = g_object_get_data (G_OBJECT (row), "button");

  sb_row_set_texts (row, title, since);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", target);
  sb_name_button (button, gtk_button_get_label (GTK_BUTTON (button)), title);
}

/* An approval is denied, and an open question declined, in its dialog. */
static GtkWidget *
add_row (SbWaitingGroup *self, SbJson item)
{
  SbRemedy remedy = sb_waiting_get_remedy (item);
  g_autofree char *id = sb_json_get_string (item, "id");
  g_autofree char *task = sb_json_get_string (item, "taskId");
  g_autofree char *sentence = sb_word_waiting (item);
  GtkWidget *row = sb_list_add (self->list, NULL, sentence, NULL);
  GtkWidget *button = sb_row_add_button (row, NULL, remedy.label, remedy.action, "");

  g_object_set_data (G_OBJECT (row), "button", button);
  if (!sb_waiting_is (item, "approval") && sb_json_get (item, "token").text == NULL)
    sb_row_add_button (row, "window-close-symbolic", _ ("Dismiss"), "waiting.dismiss", id);
  if (sb_waiting_is_cut_off (item))
    sb_call_full (button, "tasks.describe", sb_json_object ("taskId", task, NULL),
                  (SbHandlers){ on_task, on_no_task });
  return row;
}

static int
compare_places (GtkListBoxRow *a, GtkListBoxRow *b, gpointer user_data)
{
  return GPOINTER_TO_INT (g_object_get_data (G_OBJECT (a), "place")) -
         GPOINTER_TO_INT (g_object_get_data (G_OBJECT (b), "place"));
}

static void
remove_row (gpointer key, gpointer row, gpointer list)
{
  gtk_list_box_remove (list, row);
}

static GHashTable *
rows_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
update (SbWaitingGroup *self)
{
  SbJson items = sb_state_get_waiting ();
  g_autoptr (GHashTable) old = self->rows;
  gsize place = 0;
  SbJson item;

  self->rows = rows_new ();
  for (SbJsonIter iter = sb_json_iter (items);
       place < self->limit && sb_json_next (&iter, NULL, &item); place++)
    {
      char *key = identify (item);
      GtkWidget *row =
          g_hash_table_contains (old, key) ? g_hash_table_lookup (old, key) : add_row (self, item);

      g_hash_table_remove (old, key);
      g_hash_table_insert (self->rows, key, row);
      g_object_set_data (G_OBJECT (row), "place", GSIZE_TO_POINTER (place));
      show_item (row, item);
    }

  g_hash_table_foreach (old, remove_row, self->list);
  gtk_list_box_invalidate_sort (GTK_LIST_BOX (self->list));
  gtk_widget_set_visible (self->more_button, sb_json_count (items) > place);
  gtk_widget_set_visible (GTK_WIDGET (self), place > 0);
}

static void
show_more (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SB_WAITING_GROUP (widget)->limit += SB_PAGE_ROWS;
  update (SB_WAITING_GROUP (widget));
}

static void
dismiss (GtkWidget *widget, const char *action, GVariant *id)
{
  sb_call (widget, "waiting.dismiss", sb_json_object ("id", g_variant_get_string (id, NULL), NULL),
           NULL);
}

/* The new run asks again, and so takes the item's place. */
static void
run_again (GtkWidget *widget, const char *action, GVariant *task)
{
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (sb_state_get_waiting ()); sb_json_next (&iter, NULL, &item);)
    if (sb_waiting_is_cut_off (item) &&
        sb_json_equals (sb_json_get (item, "taskId"), g_variant_get_string (task, NULL)))
      {
        g_autofree char *id = sb_json_get_string (item, "id");

        gtk_widget_activate_action (widget, "waiting.dismiss", "s", id);
      }

  gtk_widget_activate_action_variant (widget, "app.repeat-task", task);
}

void
sb_show_waiting (void)
{
  gtk_widget_activate_action (GTK_WIDGET (sb_window_present ()), "win.show-view", "s", "activity");
  if (instance != NULL && !sb_list_is_empty (instance->list))
    gtk_widget_grab_focus (gtk_widget_get_first_child (instance->list));
}

static void
sb_waiting_group_init (SbWaitingGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->rows = rows_new ();
  self->limit = FIRST_ROWS;
  gtk_list_box_set_sort_func (GTK_LIST_BOX (self->list), compare_places, NULL, NULL);
  g_signal_connect_object (sb_state_get (), "waiting-changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_set_weak_pointer (&instance, self);
  update (self);
}

static void
finalize (GObject *object)
{
  g_hash_table_unref (SB_WAITING_GROUP (object)->rows);
  G_OBJECT_CLASS (sb_waiting_group_parent_class)->finalize (object);
}

static void
sb_waiting_group_class_init (SbWaitingGroupClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("waiting-group"));
  gtk_widget_class_bind_template_child (widget, SbWaitingGroup, list);
  gtk_widget_class_bind_template_child (widget, SbWaitingGroup, more_button);
  gtk_widget_class_install_action (widget, "waiting.more", NULL, show_more);
  gtk_widget_class_install_action (widget, "waiting.dismiss", "s", dismiss);
  gtk_widget_class_install_action (widget, "waiting.run-again", "s", run_again);
}
