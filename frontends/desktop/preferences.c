/* SPDX-License-Identifier: MIT */

/* A row that is typed in has its configuration key as its name. */

#include <glib/gstdio.h>

#include "base/places.h"
#include "base/quote.h"
#include "base/reason.h"
#include "desktop/dialog.h"
#include "desktop/pages.h"

#define WIDTH 640
#define MAX_SUMMARY_CHARS 200

static const struct
{
  const char *id;
  const char *title;
  const char *summary;
} abilities[] = {
  { "archive", N_ ("Archives"), N_ ("Make and unpack ZIP files and other archives") },
  { "audio", N_ ("Sound"), N_ ("Convert and edit sound, and write down English speech") },
  { "browser", N_ ("Web Browser"), N_ ("Visit sites and fill in their forms") },
  { "document", N_ ("Documents"), N_ ("Read, convert and edit PDFs, Office files and tables") },
  { "image", N_ ("Pictures"), N_ ("Convert, resize and edit pictures") },
  { "model", N_ ("AI Models"), N_ ("Ask language models, with a key of yours") },
  { "video", N_ ("Video"), N_ ("Convert and edit videos") },
};

struct _SbPreferences
{
  AdwPreferencesWindow parent_instance;
  GtkSwitch *at_login;
  GtkSwitch *always;
  GtkWidget *built_in;
  GtkWidget *add_ons;
};

G_DEFINE_FINAL_TYPE (SbPreferences, sb_preferences, ADW_TYPE_PREFERENCES_WINDOW)

static char *
write_change (const char *key, const char *value)
{
  return sb_json_object ("key", key, "value", *value != '\0' ? value : NULL, "folder",
                         g_get_home_dir (), NULL);
}

static void
on_key (gpointer row, SbJson result)
{
  g_autofree char *value = sb_json_get_string (result, "value");

  if (value == NULL)
    value = g_strdup ("");

  /* What is being typed stays, unless the value has changed beneath it. */
  if (g_strcmp0 (value, g_object_get_data (row, "value")) == 0)
    return;

  g_object_set_data_full (row, "value", g_strdup (value), g_free);
  gtk_widget_remove_css_class (row, "error");
  adw_entry_row_set_show_apply_button (row, FALSE);
  gtk_editable_set_text (row, value);
  adw_entry_row_set_show_apply_button (row, TRUE);
}

static void
load_key (gpointer row)
{
  sb_call (row, "config.get", sb_json_object ("key", gtk_widget_get_name (row), NULL), on_key);
}

static void
watch_key (GtkWidget *row)
{
  sb_watch (row, "config", load_key);
  sb_watch (row, "approvals", load_key);
}

/* The daemon may have spelled it otherwise, or have put the default in place of nothing. */
static void
on_key_saved (gpointer row, SbJson result)
{
  g_object_set_data (row, "value", NULL);
  load_key (row);
}

/* What was typed stays to be corrected, marked as not being in force. */
static void
on_key_refused (gpointer row, const GError *error)
{
  gtk_widget_add_css_class (row, "error");
  sb_show_error (row, error);
}

static void
save_key (GtkWidget *row)
{
  sb_call_full (
      row, "config.set",
      write_change (gtk_widget_get_name (row), gtk_editable_get_text (GTK_EDITABLE (row))),
      (SbHandlers){ on_key_saved, on_key_refused });
}

static void on_always_toggled (GtkSwitch *toggle);

static void
show_always (gpointer toggle, SbJson result)
{
  g_signal_handlers_block_by_func (toggle, on_always_toggled, NULL);
  gtk_switch_set_active (toggle, sb_json_equals (sb_json_get (result, "value"), "true"));
  g_signal_handlers_unblock_by_func (toggle, on_always_toggled, NULL);
}

static void
load_always (gpointer toggle)
{
  sb_call (toggle, "config.get", sb_json_object ("key", "approval.always", NULL), show_always);
}

static void
on_always_refused (gpointer toggle, const GError *error)
{
  show_always (toggle, sb_json_of (gtk_switch_get_active (toggle) ? "{}" : "{\"value\":\"true\"}"));
  sb_show_error (toggle, error);
}

static void
on_always_toggled (GtkSwitch *toggle)
{
  sb_call_full (toggle, "config.set",
                write_change ("approval.always", gtk_switch_get_active (toggle) ? "true" : "false"),
                (SbHandlers){ .on_error = on_always_refused });
}

static char *
get_autostart_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "autostart", SB_APP_ID ".desktop", NULL);
}

static void
on_login_toggled (GtkSwitch *toggle)
{
  g_autofree char *path = get_autostart_path ();
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *program = sb_program_path ("sunaba-desktop");
  g_autofree char *word = sb_desktop_entry_quote (program);
  g_autofree char *entry = g_strdup_printf (
      "[Desktop Entry]\nType=Application\nName=Sunaba\nIcon=" SB_APP_ID "\nExec=%s --background\n",
      word);
  g_autoptr (GError) error = NULL;

  g_mkdir_with_parents (folder, 0700);
  if (!gtk_switch_get_active (toggle))
    g_unlink (path);
  else if (!g_file_set_contents (path, entry, -1, &error))
    sb_show_error (toggle, error);
}

/* @advice is for a plugin that has a problem. */
static GtkWidget *
add_plugin (GtkWidget *list, SbJson plugin, const char *title, const char *summary,
            const char *advice)
{
  g_autofree char *problem = sb_json_get_string (plugin, "problem");
  GtkWidget *row = sb_list_add (list, problem != NULL ? "dialog-warning-symbolic" : NULL, title,
                                problem != NULL ? advice : summary);

  if (problem != NULL)
    sb_row_add_button (row, "dialog-information-symbolic", _ ("Details"), "page.explain", problem);
  return row;
}

/* Sunaba's other parts are nothing that a person chooses, so they show only when they fail. */
static void
add_built_in (SbPreferences *self, SbJson plugin)
{
  const char *advice = _ ("It does not work. Install Sunaba again");

  for (gsize i = 0; i < G_N_ELEMENTS (abilities); i++)
    if (sb_json_equals (sb_json_get (plugin, "id"), abilities[i].id))
      {
        add_plugin (self->built_in, plugin, _ (abilities[i].title), _ (abilities[i].summary),
                    advice);
        return;
      }

  if (sb_json_get (plugin, "problem").text != NULL)
    add_plugin (self->built_in, plugin, _ ("A Part of Sunaba"), NULL, advice);
}

static void
add_add_on (SbPreferences *self, SbJson plugin)
{
  g_autofree char *id = sb_json_get_string (plugin, "id");
  g_autofree char *summary = sb_json_get_string (plugin, "summary");
  g_autofree char *start = sb_shorten (summary, MAX_SUMMARY_CHARS);
  g_autofree char *theirs = g_strdup_printf (_ ("Its maker says: %s"), start);
  GtkWidget *row = add_plugin (self->add_ons, plugin, id, theirs,
                               _ ("It does not work. Install it again, or remove it"));

  sb_row_add_button (row, "user-trash-symbolic", _ ("Remove"), "page.remove", id);
}

static void
on_plugins (gpointer owner, SbJson result)
{
  SbPreferences *self = owner;
  SbJson plugin;

  sb_list_clear (self->built_in);
  sb_list_clear (self->add_ons);
  for (SbJsonIter iter = sb_json_iter (sb_json_get (result, "plugins"));
       sb_json_next (&iter, NULL, &plugin);)
    (sb_json_is_true (sb_json_get (plugin, "bundled")) ? add_built_in : add_add_on) (self, plugin);

  if (sb_list_is_empty (self->add_ons))
    gtk_widget_add_css_class (
        sb_list_add (self->add_ons, NULL, _ ("No add-ons are installed"), NULL), "dim-label");
}

static void
explain (GtkWidget *widget, const char *action, GVariant *problem)
{
  g_autoptr (GError) error = sb_error_new_for (SB_REASON ("plugin-broken"), SB_ERROR_INTERNAL, "%s",
                                               g_variant_get_string (problem, NULL));

  sb_show_error (widget, error);
}

static void
list_plugins (gpointer owner)
{
  sb_call (owner, "plugins.list", NULL, on_plugins);
}

static void
install_plugin (gpointer owner, const char *const *paths)
{
  sb_call (owner, "plugins.install", sb_json_object ("folder", paths[0], NULL), NULL);
}

static void
remove_plugin (gpointer owner, const char *id)
{
  sb_call (owner, "plugins.remove", sb_json_object ("id", id, NULL), NULL);
}

static void
on_action (GtkWidget *widget, const char *action, GVariant *id)
{
  if (id == NULL)
    sb_choose_files (widget, _ ("Install an Add-On"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, FALSE,
                     install_plugin);
  else
    sb_ask_first (widget, _ ("Remove This Add-On?"), _ ("Tools that use it will fail."),
                  _ ("_Remove"), remove_plugin, g_variant_get_string (id, NULL));
}

static void
sb_preferences_init (SbPreferences *self)
{
  g_autofree char *autostart = get_autostart_path ();

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_switch_set_active (self->at_login, g_file_test (autostart, G_FILE_TEST_EXISTS));
  g_signal_connect (self->at_login, "notify::active", G_CALLBACK (on_login_toggled), NULL);

  /* A login would not have the variable. */
  gtk_widget_set_sensitive (GTK_WIDGET (self->at_login), !sb_has_own_home ());
  g_signal_connect (self->always, "notify::active", G_CALLBACK (on_always_toggled), NULL);
  sb_watch (GTK_WIDGET (self->always), "config", load_always);
  sb_watch (GTK_WIDGET (self), "plugins", list_plugins);
}

static void
sb_preferences_class_init (SbPreferencesClass *klass)
{
  GtkWidgetClass *widget = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget, SB_UI ("preferences"));
  gtk_widget_class_bind_template_child (widget, SbPreferences, at_login);
  gtk_widget_class_bind_template_child (widget, SbPreferences, always);
  gtk_widget_class_bind_template_child (widget, SbPreferences, built_in);
  gtk_widget_class_bind_template_child (widget, SbPreferences, add_ons);
  gtk_widget_class_bind_template_callback (widget, watch_key);
  gtk_widget_class_bind_template_callback (widget, save_key);
  gtk_widget_class_install_action (widget, "page.install", NULL, on_action);
  gtk_widget_class_install_action (widget, "page.remove", "s", on_action);
  gtk_widget_class_install_action (widget, "page.explain", "s", explain);
}

void
sb_show_preferences (void)
{
  sb_present_within_window (g_object_new (sb_preferences_get_type (), NULL), WIDTH);
}
