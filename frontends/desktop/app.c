/* SPDX-License-Identifier: MIT */

/* sunaba-desktop: the application, and the actions that notifications and the tray reach it by. */

#include <locale.h>

#include "base/places.h"
#include "build-config.h"
#include "common/assistants.h"
#include "desktop/pages.h"
#include "desktop/tools/removed-tools.h"
#include "desktop/waiting/notifier.h"
#include "desktop/waiting/state.h"
#include "desktop/waiting/tray.h"
#include "desktop/window.h"

static gboolean starts_hidden;

static void
cancel (const char *id)
{
  sb_call (g_application_get_default (), "tasks.cancel", sb_json_object ("taskId", id, NULL), NULL);
}

static void
stop_all (void)
{
  g_autofree gpointer *ids = g_hash_table_get_keys_as_array (sb_state_get ()->active, NULL);

  for (gpointer *id = ids; *id != NULL; id++)
    cancel (*id);
}

static void
append_diagnostic (AdwAboutWindow *about, const char *line)
{
  g_autofree char *text = g_strconcat (adw_about_window_get_debug_info (about), line, "\n", NULL);

  adw_about_window_set_debug_info (about, text);
}

static void
on_finding (gpointer about, const char *name, SbJson finding)
{
  g_autofree char *part = sb_json_get_string (finding, "part");
  g_autofree char *status = sb_json_get_string (finding, "status");
  g_autofree char *text = sb_json_get_string (finding, "text");
  g_autofree char *line = g_strdup_printf ("%s: %s: %s", status, part, text);

  append_diagnostic (about, line);
}

static void
show_about (void)
{
  g_autofree char *system = g_get_os_info (G_OS_INFO_KEY_PRETTY_NAME);
  g_autofree char *versions =
      g_strdup_printf ("Sunaba %s on %s\nGTK %u.%u.%u, libadwaita %u.%u.%u\n\n", SB_VERSION,
                       system != NULL ? system : "Linux", gtk_get_major_version (),
                       gtk_get_minor_version (), gtk_get_micro_version (), adw_get_major_version (),
                       adw_get_minor_version (), adw_get_micro_version ());
  GtkWindow *about = g_object_new (ADW_TYPE_ABOUT_WINDOW, "transient-for", sb_window_present (),
                                   "application-name", "Sunaba", "application-icon", SB_APP_ID,
                                   "version", SB_VERSION, "license-type", GTK_LICENSE_MIT_X11,
                                   "translator-credits", _ ("translator-credits"), "debug-info",
                                   versions, "debug-info-filename", "sunaba-diagnostics.txt", NULL);

  sb_call_full (about, "doctor.check", NULL, (SbHandlers){ .on_event = on_finding });
  gtk_window_present (about);
}

static void
quit (void)
{
  g_application_quit (g_application_get_default ());
}

static const struct
{
  const char *name;
  void (*run) (void);
  void (*run_on) (const char *target);
} actions[] = {
  { "about", show_about },
  { "add-account", .run_on = sb_show_new_account },
  { "add-server", .run_on = sb_show_new_server },
  { "answer", .run_on = sb_show_question },
  { "approve", .run_on = sb_show_approval },
  { "cancel", .run_on = cancel },
  { "enter-settings", .run_on = sb_show_settings },
  { "preferences", sb_show_preferences },
  { "quit", quit },
  { "reconnect", sb_link_reconnect },
  { "repeat-task", .run_on = sb_repeat_task },
  { "restore-tool", .run_on = sb_restore_tool },
  { "renew-account", .run_on = sb_show_account_renewal },
  { "renew-server", .run_on = sb_show_server_renewal },
  { "show-task", .run_on = sb_show_task },
  { "show-tool", .run_on = sb_show_tool },
  { "show-waiting", sb_show_waiting },
  { "stop-all", stop_all },
  { "welcome", sb_show_welcome },
};

static const char *const shortcuts[][3] = {
  { "app.preferences", "<Control>comma" }, { "app.quit", "<Control>q" },
  { "window.close", "<Control>w" },        { "win.back", "<Alt>Left" },
  { "win.search", "<Control>f" },          { "win.show-view::activity", "<Alt>1" },
  { "win.show-view::tools", "<Alt>2" },    { "win.show-view::schedules", "<Alt>3" },
  { "win.show-view::access", "<Alt>4" },   { "win.show-help-overlay", "<Control>question" },
};

static void
on_action (GSimpleAction *action, GVariant *target, gpointer index)
{
  if (target != NULL)
    actions[GPOINTER_TO_UINT (index)].run_on (g_variant_get_string (target, NULL));
  else
    actions[GPOINTER_TO_UINT (index)].run ();
}

static void
on_state_changed (SbState *state, GActionMap *app)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (app, "stop-all")),
                               g_hash_table_size (state->active) > 0);
}

static void
on_startup (GtkApplication *app)
{
  sb_name_inner_controls ();

  /* The window's template names these. */
  g_type_ensure (sb_activity_page_get_type ());
  g_type_ensure (sb_access_page_get_type ());
  g_type_ensure (sb_schedules_page_get_type ());
  g_type_ensure (sb_tools_page_get_type ());

  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      g_autoptr (GSimpleAction) action = g_simple_action_new (
          actions[i].name, actions[i].run_on != NULL ? G_VARIANT_TYPE_STRING : NULL);

      g_signal_connect (action, "activate", G_CALLBACK (on_action), GUINT_TO_POINTER (i));
      g_action_map_add_action (G_ACTION_MAP (app), G_ACTION (action));
    }

  for (gsize i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_application_set_accels_for_action (app, shortcuts[i][0], shortcuts[i] + 1);

  gtk_window_set_default_icon_name (SB_APP_ID);
  g_signal_connect (sb_state_get (), "changed", G_CALLBACK (on_state_changed), app);
  sb_notifier_start ();
  sb_tray_start ();
  if (starts_hidden)
    g_application_hold (G_APPLICATION (app));
}

static void
on_first_tasks (gpointer window, SbJson result)
{
  if (sb_json_count (sb_json_get (result, "tasks")) == 0 && !sb_any_assistant_is_connected ())
    sb_show_welcome ();
}

static void
on_activate (GApplication *app)
{
  if (starts_hidden)
    starts_hidden = FALSE;
  else if (sb_find_main_window () != NULL)
    sb_window_present ();
  else
    sb_call (sb_window_present (), "tasks.list", g_strdup ("{\"limit\":1}"), on_first_tasks);
}

/* One runs for each data folder. */
static char *
make_id (void)
{
  g_autofree char *folder = sb_data_path (NULL);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, folder, -1);

  return sb_has_own_home () ? g_strdup_printf (SB_APP_ID ".Home%.8s", digest)
                            : g_strdup (SB_APP_ID);
}

int
main (int argc, char **argv)
{
  const GOptionEntry options[] = {
    { "background", 0, 0, G_OPTION_ARG_NONE, &starts_hidden, N_ ("Start without the window") },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *locale = sb_locale_path ();
  g_autofree char *id = make_id ();
  g_autoptr (AdwApplication) app = adw_application_new (id, G_APPLICATION_DEFAULT_FLAGS);

  (void) setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, locale);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  g_set_application_name ("Sunaba");
  g_application_set_resource_base_path (G_APPLICATION (app), SB_RESOURCES);
  g_application_add_main_option_entries (G_APPLICATION (app), options);
  g_signal_connect (app, "startup", G_CALLBACK (on_startup), NULL);
  g_signal_connect (app, "activate", G_CALLBACK (on_activate), NULL);
  return g_application_run (G_APPLICATION (app), argc, argv);
}
