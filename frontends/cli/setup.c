/* SPDX-License-Identifier: MIT */

/* The commands for the configuration, MCP clients and the daemon. */

#include "base/places.h"
#include "cli/cli.h"

gboolean
sb_command_config_path (SbCli *cli, GError **error)
{
  g_autofree char *path = sb_config_path ();

  sb_printf (stdout, "%s\n", path);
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

  return result != NULL;
}

/* MCP clients pass on little of the environment, and without these the server
 * would use another data folder than this terminal does. */
static void
add_environment (GString *server)
{
  static const char *const names[] = { "SUNABA_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME" };
  g_autoptr (GString) variables = sb_json_new ('{');

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const char *value = g_getenv (names[i]);
      g_autofree char *path =
          value != NULL && *value != '\0' ? g_canonicalize_filename (value, NULL) : NULL;

      sb_json_add_string (variables, names[i], path);
    }

  if (variables->len > 1)
    g_string_append_printf (server, ",\n      \"env\": %s}", variables->str);
}

/* Asking for the key fails on a mistake in the configuration, which would pass for "off". */
static char *
start_http (SbCli *cli, GError **error)
{
  g_autofree char *port =
      sb_cli_call (cli, "config.get", sb_json_object ("key", "mcp.http-port", NULL), error);

  return port != NULL ? sb_cli_call (cli, "mcp.start", g_strdup ("{}"), error) : NULL;
}

static gboolean
describe_http (SbCli *cli, GString *server, GError **error)
{
  g_autofree char *result = start_http (cli, error);
  g_autofree char *url = sb_json_get_string (sb_json_of (result), "url");
  g_autofree char *path = sb_json_get_string (sb_json_of (result), "tokenFile");
  g_autoptr (GString) header = g_string_new (NULL);
  g_autofree char *token = NULL;
  g_autofree char *value = NULL;

  if (result != NULL && url == NULL)
    return sb_fail (error, SB_ERROR_INVALID_CONFIG,
                    "HTTP is off. Choose a port, as in: sunaba config set mcp.http-port 7862");
  if (result == NULL || !g_file_get_contents (path, &token, NULL, error))
    return FALSE;

  value = g_strconcat ("Bearer ", g_strstrip (token), NULL);
  sb_json_add_string (header, NULL, value);
  g_string_printf (
      server,
      "\"type\": \"http\",\n      \"url\": \"%s\",\n      \"headers\": { \"Authorization\": %s }",
      url, header->str);
  return TRUE;
}

gboolean
sb_command_connect (SbCli *cli, GError **error)
{
  g_autofree char *program = sb_program_path ("sunaba-mcp");
  g_autoptr (GString) server = g_string_new (NULL);

  if (cli->http && !describe_http (cli, server, error))
    return FALSE;
  if (!cli->http)
    {
      sb_json_add_string (server, NULL, program);
      add_environment (g_string_prepend (server, "\"command\": "));
    }

  sb_printf (stdout, "{\n  \"mcpServers\": {\n    \"sunaba\": {\n      %s\n    }\n  }\n}\n",
             server->str);
  return TRUE;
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
