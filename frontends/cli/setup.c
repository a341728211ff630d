/* SPDX-License-Identifier: MIT */

/* The commands for the configuration and the daemon. */

#include "base/places.h"
#include "cli/cli.h"

gboolean
sb_command_config_path (SbCli *cli, GError **error)
{
  g_autofree char *path = sb_config_path ();

  sb_cli_print_text (cli, "path", path);
  return TRUE;
}

gboolean
sb_command_config_list (SbCli *cli, GError **error)
{
  g_autofree char *result = sb_cli_call (cli, "config.list", g_strdup ("{}"), error);
  SbJson entry;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (result), "keys"));
       sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *key = sb_json_get_string (entry, "key");
      g_autofree char *value = sb_json_get_string (entry, "value");
      g_autofree char *summary = sb_json_get_string (entry, "summary");

      sb_printf (stdout, "# %s\n%s=%s\n", summary, key, value != NULL ? value : "");
    }

  return TRUE;
}

gboolean
sb_command_config_get (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "config.get", sb_json_object ("key", cli->args[0], NULL), error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_print_string (stdout, sb_json_get (sb_json_of (result), "value"));

  return result != NULL;
}

/* Also "config unset", which has no value. */
gboolean
sb_command_config_set (SbCli *cli, GError **error)
{
  g_autofree char *folder = g_get_current_dir ();
  g_autofree char *result = sb_cli_call (
      cli, "config.set",
      sb_json_object ("key", cli->args[0], "value", cli->args[1], "folder", folder, NULL), error);
  SbJson note = sb_json_get (sb_json_of (result), "note");

  if (result != NULL && !sb_cli_print_json (cli, result) && note.text != NULL)
    sb_print_string (stderr, note);
  return result != NULL;
}

gboolean
sb_command_stop (SbCli *cli, GError **error)
{
  gboolean was_running;

  if (!sb_client_stop_daemon (&was_running, error))
    return FALSE;

  if (!was_running)
    sb_printf (stderr, "No daemon is running.\n");
  return TRUE;
}
