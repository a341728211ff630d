/* SPDX-License-Identifier: MIT */

#include "desktop/code-view.h"
#include "desktop/pages.h"
#include "desktop/window.h"
#include "desktop/words.h"

#define MAX_VERSIONS 20

struct _SbToolPage
{
  AdwBin parent_instance;
  GtkLabel *description;
  GtkWidget *settings_button;
  GtkWidget *permissions;
  SbCodeView *source;
  GtkWidget *versions;
  char *name;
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
  g_autofree char *source = sb_json_get_string (tool, "content");
  g_autofree char *shown = sb_shorten (source, SB_MAX_SHOWN_CHARS);

  gtk_label_set_text (self->description, start);
  gtk_widget_set_visible (GTK_WIDGET (self->description), *start != '\0');
  gtk_widget_set_visible (self->settings_button,
                          sb_json_get (metadata, "settingsSchema").text != NULL);
  sb_list_clear (self->permissions);
  sb_list_add_permissions (self->permissions, tool);
  sb_code_view_set_text (self->source, shown, "js");
  show_versions (self, sb_json_get (tool, "versions"),
                 (int) sb_json_to_int (sb_json_get (tool, "version"), 0));
}

static void
on_missing (gpointer owner, const GError *error)
{
  if (g_error_matches (error, SB_ERROR, SB_ERROR_NOT_FOUND))
    gtk_widget_activate_action (owner, "win.back", NULL);
}

static void
refresh (gpointer owner)
{
  sb_call_full (owner, "tools.get", sb_json_object ("name", SB_TOOL_PAGE (owner)->name, NULL),
                (SbHandlers){ on_got, on_missing });
}

static void
uninstall (gpointer owner, const char *name)
{
  sb_call (owner, "tools.uninstall", sb_json_object ("name", name, NULL), NULL);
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
  g_autofree char *heading = g_strdup_printf (_ ("Uninstall %s?"), name);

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
  else
    sb_ask_first (widget, heading,
                  _ ("Its settings and schedules go with it. You can undo this in Activity."),
                  _ ("_Uninstall"), uninstall, name);
}

static void
sb_tool_page_finalize (GObject *object)
{
  g_free (SB_TOOL_PAGE (object)->name);
  G_OBJECT_CLASS (sb_tool_page_parent_class)->finalize (object);
}

static void
sb_tool_page_init (SbToolPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  sb_watch (GTK_WIDGET (self), "tools", refresh);
}

static void
sb_tool_page_class_init (SbToolPageClass *klass)
{
  static const char *const actions[] = { "page.run", "page.settings", "page.schedule",
                                         "page.roll-back", "page.uninstall" };
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = sb_tool_page_finalize;
  g_type_ensure (sb_code_view_get_type ());
  gtk_widget_class_set_template_from_resource (widget, SB_UI ("tool-page"));
  gtk_widget_class_bind_template_child (widget, SbToolPage, description);
  gtk_widget_class_bind_template_child (widget, SbToolPage, settings_button);
  gtk_widget_class_bind_template_child (widget, SbToolPage, permissions);
  gtk_widget_class_bind_template_child (widget, SbToolPage, source);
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
