/* SPDX-License-Identifier: MIT */

#include "desktop/access/access.h"
#include "desktop/focus.h"
#include "desktop/pages.h"
#include "desktop/runs/task-row.h"
#include "desktop/schedules/schedule-list.h"
#include "desktop/tools/permission-rows.h"
#include "desktop/tools/removed-tools.h"
#include "desktop/window.h"
#include "desktop/words.h"

#define MAX_VERSIONS 20
#define MAX_RUNS 5

struct _SbToolPage
{
  AdwBin parent_instance;
  AdwPreferencesGroup *purpose_group;
  GtkLabel *description;
  GtkWidget *settings_button;
  GtkWidget *permissions;
  GtkWidget *schedules_group;
  SbScheduleList *schedules;
  GtkWidget *runs_group;
  GtkWidget *runs;
  GtkWidget *versions;
  char *name;
  char *tool; /* from tools.get */
};

G_DEFINE_FINAL_TYPE (SbToolPage, sb_tool_page, ADW_TYPE_BIN)

static void
show_versions (SbToolPage *self, SbJson versions, int current)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (SbJson));
  gboolean may_roll_back = TRUE;
  SbJson version;

  for (SbJsonIter iter = sb_json_iter (versions); sb_json_next (&iter, NULL, &version);)
    g_array_append_val (all, version);

  sb_list_clear (self->versions);
  for (guint i = all->len; i-- > 0 && (may_roll_back || all->len - i <= MAX_VERSIONS);)
    {
      int number =
          (int) sb_json_to_int (sb_json_get (g_array_index (all, SbJson, i), "version"), 0);
      g_autofree char *title = g_strdup_printf (_ ("Version %d"), number);
      g_autofree char *time =
          sb_word_time (sb_json_get (g_array_index (all, SbJson, i), "installedAt"));
      GtkWidget *row = sb_list_add (self->versions, NULL, title, time);

      if (number == current)
        adw_action_row_add_suffix (ADW_ACTION_ROW (row), gtk_label_new (_ ("In use")));
      else if (number < current && may_roll_back)
        sb_row_add_button (row, NULL, _ ("Roll Back"), "page.roll-back", NULL);
      may_roll_back = number >= current;
    }
}

static void
on_got (gpointer owner, SbJson tool)
{
  SbToolPage *self = owner;
  SbJson metadata = sb_json_get (tool, "metadata");
  g_autofree char *description = sb_json_get_string (metadata, "description");
  g_autofree char *start = sb_shorten (description, 2000);
  g_autoptr (GArray) focus = sb_focus_save (self->versions);

  g_free (self->tool);
  self->tool = sb_json_dup (tool);
  gtk_label_set_text (self->description, start);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->description)), *start != '\0');
  adw_preferences_group_set_description (
      self->purpose_group, *start != '\0'
                               ? _ ("In the tool’s own words, which Sunaba has not checked")
                               : _ ("The tool does not say"));
  gtk_widget_set_visible (self->settings_button,
                          sb_json_get (metadata, "settingsSchema").text != NULL);
  sb_list_clear (self->permissions);
  sb_list_add_permissions (self->permissions, tool);
  show_versions (self, sb_json_get (tool, "versions"),
                 (int) sb_json_to_int (sb_json_get (tool, "version"), 0));
  sb_focus_restore (self->versions, focus);
}

static void
on_schedules (gpointer owner, SbJson listing)
{
  SbToolPage *self = owner;

  gtk_widget_set_visible (
      self->schedules_group,
      sb_schedule_list_show (self->schedules, listing, self->name, SB_PAGE_ROWS) > 0);
}

static void
on_runs (gpointer owner, SbJson listing)
{
  SbToolPage *self = owner;

  sb_task_rows_update (self->runs, sb_json_get (listing, "tasks"));
  gtk_widget_set_visible (self->runs_group, !sb_list_is_empty (self->runs));
}

static void
on_no_schedules (gpointer owner, const GError *error)
{
  /* The Schedules page tells why. */
}

static void
on_missing (gpointer owner, const GError *error)
{
  GtkWidget *stack = gtk_widget_get_parent (owner);

  if (g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND) && stack != NULL &&
      gtk_stack_get_visible_child (GTK_STACK (stack)) == owner)
    gtk_widget_activate_action (owner, "win.back", NULL);
}

static void
refresh (gpointer owner)
{
  const char *name = SB_TOOL_PAGE (owner)->name;
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", name);
  sb_json_add_int (params, "limit", MAX_RUNS);
  sb_call_full (owner, "tools.get", sb_json_object ("name", name, NULL),
                (SbHandlers){ on_got, on_missing });
  sb_call_full (owner, "scheduler.list", NULL, (SbHandlers){ on_schedules, on_no_schedules });
  sb_call (owner, "tasks.list", sb_json_end (params), on_runs);
}

static void
on_task (SbToolPage *self, const char *json)
{
  SbJson task = sb_json_of (json);

  if (sb_json_equals (sb_json_get (task, "name"), self->name) &&
      sb_json_get (task, "progress").text == NULL)
    sb_watch_poke (GTK_WIDGET (self));
}

SbCodeView *
sb_show_source_page (const char *title)
{
  SbCodeView *view = g_object_new (sb_code_view_get_type (), NULL);
  GtkWidget *page = adw_preferences_page_new ();

  gtk_accessible_update_property (GTK_ACCESSIBLE (view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Source"), -1);
  adw_preferences_page_add (
      ADW_PREFERENCES_PAGE (page),
      ADW_PREFERENCES_GROUP (sb_group_new (_ ("Source"), NULL, GTK_WIDGET (view))));
  sb_window_push (sb_window_present (), title, page);
  return view;
}

static void
show_source (SbToolPage *self)
{
  g_autofree char *source = sb_json_get_string (sb_json_of (self->tool), "content");
  g_autofree char *shown = sb_shorten (source, SB_MAX_SHOWN_CHARS);

  sb_code_view_set_text (sb_show_source_page (self->name), shown, "js");
}

static void
roll_back (gpointer owner, const char *name)
{
  sb_call (owner, "tools.rollback", sb_json_object ("name", name, NULL), NULL);
}

static void
on_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  const char *name = SB_TOOL_PAGE (widget)->name;

  if (g_str_equal (action, "page.run"))
    sb_show_run_form (name);
  else if (g_str_equal (action, "page.settings"))
    sb_show_settings (name);
  else if (g_str_equal (action, "page.schedule"))
    sb_show_new_schedule (name);
  else if (g_str_equal (action, "page.roll-back"))
    sb_ask_first (widget, _ ("Go Back One Version?"),
                  _ ("To use the present version again, it must be installed again."),
                  _ ("_Roll Back"), roll_back, name);
  else if (g_str_equal (action, "page.source"))
    show_source (SB_TOOL_PAGE (widget));
  else
    sb_remove_tool (widget, name);
}

static void
sb_tool_page_finalize (GObject *object)
{
  g_free (SB_TOOL_PAGE (object)->name);
  g_free (SB_TOOL_PAGE (object)->tool);
  G_OBJECT_CLASS (sb_tool_page_parent_class)->finalize (object);
}

static void
sb_tool_page_init (SbToolPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  sb_watch_schedules (GTK_WIDGET (self), refresh);
  g_signal_connect_object (sb_link_get (), "task", G_CALLBACK (on_task), self, G_CONNECT_SWAPPED);
}

static void
sb_tool_page_class_init (SbToolPageClass *klass)
{
  static const char *const actions[] = { "page.run",       "page.settings", "page.schedule",
                                         "page.roll-back", "page.source",   "page.remove" };
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = sb_tool_page_finalize;
  g_type_ensure (sb_schedule_list_get_type ());
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("tool-page"));
  gtk_widget_class_bind_template_child (widget, SbToolPage, description);
  gtk_widget_class_bind_template_child (widget, SbToolPage, settings_button);
  gtk_widget_class_bind_template_child (widget, SbToolPage, permissions);
  gtk_widget_class_bind_template_child (widget, SbToolPage, purpose_group);
  gtk_widget_class_bind_template_child (widget, SbToolPage, schedules_group);
  gtk_widget_class_bind_template_child (widget, SbToolPage, schedules);
  gtk_widget_class_bind_template_child (widget, SbToolPage, runs_group);
  gtk_widget_class_bind_template_child (widget, SbToolPage, runs);
  gtk_widget_class_bind_template_child (widget, SbToolPage, versions);
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (widget, actions[i], NULL, on_action);
}

void
sb_show_tool (const char *name)
{
  SbToolPage *self = g_object_new (sb_tool_page_get_type (), NULL);

  self->name = g_strdup (name);
  sb_window_push (sb_window_present (), name, GTK_WIDGET (self));
}
