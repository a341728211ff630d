/* SPDX-License-Identifier: MIT */

#include "common/display.h"

#include "base/json-writer.h"
#include "base/reason.h"

static char *
find_wayland_socket (void)
{
  const char *name = g_getenv ("WAYLAND_DISPLAY");
  g_autofree char *path = name != NULL && *name != '\0'
                              ? g_canonicalize_filename (name, g_get_user_runtime_dir ())
                              : NULL;

  return path != NULL && g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path) : NULL;
}

/* The sandbox has no network, so a display over TCP, as SSH forwards it, is out of its reach. */
static char *
find_x11_socket (void)
{
  const char *name = g_getenv ("DISPLAY");
  g_auto (GStrv) parts =
      g_regex_split_simple ("^(?:unix)?:(\\d+)(?:\\.\\d+)?$", name != NULL ? name : "", 0, 0);
  g_autofree char *path =
      g_strv_length (parts) > 1 ? g_strconcat ("/tmp/.X11-unix/X", parts[1], NULL) : NULL;

  return path != NULL && g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path) : NULL;
}

/* Wayland comes first, since it keeps a window from watching the others. */
gboolean
sb_json_add_display (GString *out, GError **error)
{
  g_autofree char *wayland = find_wayland_socket ();
  g_autofree char *x11 = wayland == NULL ? find_x11_socket () : NULL;
  const char *given = g_getenv ("XAUTHORITY");
  g_autofree char *authority = given != NULL
                                   ? g_canonicalize_filename (given, NULL)
                                   : g_build_filename (g_get_home_dir (), ".Xauthority", NULL);
  g_autofree char *languages = g_strjoinv (":", (char **) g_get_language_names ());

  if (wayland == NULL && x11 == NULL)
    return sb_fail_for (
        error, SB_REASON ("no-display"), SB_ERROR_NOT_FOUND,
        "Signing in needs a screen on this machine, and neither WAYLAND_DISPLAY nor DISPLAY names one. Run this in a terminal on your desktop.");

  sb_json_add_string (out, "languages", languages);
  sb_json_open (out, "display", '{');
  sb_json_add_string (out, "waylandSocket", wayland);
  sb_json_add_string (out, "x11Socket", x11);
  sb_json_add_string (out, "x11Authority", x11 != NULL ? authority : NULL);
  sb_json_close (out, '}');
  return TRUE;
}
