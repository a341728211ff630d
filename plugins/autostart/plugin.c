/* SPDX-License-Identifier: MIT */

/* Starts the daemon at login, for as long as a plugin holds it: by a systemd user unit or, where
 * there is no systemd, an XDG autostart entry. Not for a SUNABA_HOME, which a login would lack. */

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/json-writer.h"
#include "base/places.h"
#include "base/quote.h"
#include "common/host.h"

#define LINK_FOLDER "systemd/user/default.target.wants"
#define NOTICE                                                                                     \
  "# Sunaba writes and removes this file, as its schedules and its HTTP port need it.\n"

/* A login may lack the variables that this daemon found its data by. */
static char *
write_command (char *(*quote) (const char *word))
{
  GString *command = g_string_new ("/usr/bin/env");
  g_autofree char *program = sb_program_path ("sunabad");
  g_autofree char *config = g_strconcat ("XDG_CONFIG_HOME=", g_get_user_config_dir (), NULL);
  g_autofree char *data = g_strconcat ("XDG_DATA_HOME=", g_get_user_data_dir (), NULL);

  for (const char *const *word = (const char *const[]){ config, data, program, NULL };
       *word != NULL; word++)
    {
      g_autofree char *quoted = quote (*word);

      g_string_append_printf (command, " %s", quoted);
    }

  return g_string_free (g_string_append (command, " --on-demand"), FALSE);
}

static char *
write_unit (void)
{
  g_autofree char *command = write_command (sb_unit_quote);

  return g_strdup_printf (NOTICE "[Unit]\nDescription=Sunaba\n\n"
                                 "[Service]\nExecStart=%s\nRestart=on-abnormal\n\n"
                                 "[Install]\nWantedBy=default.target\n",
                          command);
}

static char *
write_entry (void)
{
  g_autofree char *command = write_command (sb_desktop_entry_quote);

  return g_strdup_printf (
      NOTICE "[Desktop Entry]\nType=Application\nName=Sunaba\nNoDisplay=true\nExec=%s\n", command);
}

static gboolean
make_parent (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_mkdir_with_parents (folder, 0700) == 0;
}

/* With a NULL @text, removes it. Returns FALSE for a file of the user's own, which stays. */
static gboolean
set_file (const char *path, const char *text)
{
  g_autofree char *old = NULL;
  g_autoptr (GError) error = NULL;

  if (g_file_get_contents (path, &old, NULL, NULL) && !g_str_has_prefix (old, NOTICE))
    return FALSE;

  if (text == NULL && old != NULL)
    g_unlink (path);
  else if (g_strcmp0 (old, text) != 0 &&
           (make_parent (path), !g_file_set_contents (path, text, -1, &error)))
    g_message ("Sunaba will not start at login: %s", error->message);

  return TRUE;
}

static gboolean
has_systemd (void)
{
  g_autofree char *runtime = sb_runtime_path ("systemd");

  return g_file_test (runtime, G_FILE_TEST_IS_DIR);
}

/* Each data folder has a daemon of its own, which must not remove the files of another. */
static char *
build_path (const char *folder, const char *extension)
{
  g_autofree char *usual = g_canonicalize_filename ("../.local/share", g_get_user_config_dir ());
  g_autofree char *data = g_canonicalize_filename (g_get_user_data_dir (), NULL);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, data, -1);
  g_autofree char *name = g_str_equal (data, usual)
                              ? g_strconcat ("sunabad.", extension, NULL)
                              : g_strdup_printf ("sunabad-%.8s.%s", digest, extension);

  return g_build_filename (g_get_user_config_dir (), folder, name, NULL);
}

/* The link is all that "systemctl --user enable" makes. */
static void
set_unit (const char *text)
{
  g_autofree char *path = build_path ("systemd/user", "service");
  g_autofree char *link = build_path (LINK_FOLDER, "service");
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *target = g_build_filename ("..", name, NULL);
  g_autofree char *present = g_file_read_link (link, NULL);

  if (!set_file (path, text))
    return;

  /* A link to the installed unit is the user's own. */
  if (text == NULL && g_strcmp0 (present, target) == 0)
    g_unlink (link);
  else if (text != NULL && (!make_parent (link) || (symlink (target, link) < 0 && errno != EEXIST)))
    g_message ("Sunaba will not start at login: cannot make %s: %s", link, g_strerror (errno));
}

static gboolean
is_on (void)
{
  g_autofree char *link = build_path (LINK_FOLDER, "service");
  g_autofree char *entry = build_path ("autostart", "desktop");

  return !sb_has_own_home () &&
         (g_file_test (link, G_FILE_TEST_EXISTS) || g_file_test (entry, G_FILE_TEST_EXISTS));
}

static void
update (gboolean is_wanted)
{
  g_autofree char *entry_path = build_path ("autostart", "desktop");
  g_autofree char *unit = is_wanted && has_systemd () ? write_unit () : NULL;
  g_autofree char *entry = is_wanted && unit == NULL ? write_entry () : NULL;

  set_unit (unit);
  set_file (entry_path, entry);
}

static void
invoke (sunaba_call *call, const char *method, const sunaba_message *params)
{
  g_autoptr (GString) out = sb_json_new ('{');

  if (g_str_equal (method, "autostart.get"))
    sb_json_add_boolean (out, "wasHeld", is_on ());
  else if (!sb_has_own_home ())
    update (sb_json_is_true (sb_json_get (sb_message_json (params), "isHeld")));

  sb_host_complete (call, sb_json_finish (out));
}

const sunaba_plugin sunaba_plugin_v1 = {
  .size = sizeof (sunaba_plugin),
  .init = sb_plugin_init,
  .invoke = invoke,
};
