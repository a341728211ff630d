/* SPDX-License-Identifier: MIT */

/* sunaba connect */

#include "cli/cli.h"
#include "common/assistants.h"

/* Asking for the key fails on a mistake in the configuration, which would pass for "off". */
static char *
start_http (SbCli *cli, GError **error)
{
  g_autofree char *port =
      sb_cli_call (cli, "config.get", sb_json_object ("key", "mcp.http-port", NULL), error);

  return port != NULL ? sb_cli_call (cli, "mcp.start", g_strdup ("{}"), error) : NULL;
}

static gboolean
print_http_block (SbCli *cli, GError **error)
{
  g_autofree char *result = start_http (cli, error);
  g_autofree char *url = sb_json_get_string (sb_json_of (result), "url");
  g_autofree char *path = sb_json_get_string (sb_json_of (result), "tokenFile");
  g_autofree char *token = NULL;
  g_autofree char *bearer = NULL;
  g_autofree char *headers = NULL;

  if (result != NULL && url == NULL)
    return sb_fail (error, SB_ERROR_INVALID_CONFIG,
                    "HTTP is off. Choose a port, as in: sunaba config set mcp.http-port 7862");
  if (result == NULL || !g_file_get_contents (path, &token, NULL, error))
    return FALSE;

  bearer = g_strconcat ("Bearer ", g_strstrip (token), NULL);
  headers = sb_json_object ("Authorization", bearer, NULL);
  sb_printf (stdout,
             "{\n  \"mcpServers\": {\n    \"sunaba\": {\n      \"type\": \"http\",\n"
             "      \"url\": \"%s\",\n      \"headers\": %s\n    }\n  }\n}\n",
             url, headers);
  return TRUE;
}

static void
print_block (const SbAssistant *assistant)
{
  g_autofree char *block = sb_assistant_write_block (assistant);

  sb_printf (stdout, "%s", block);
}

static gboolean
connect_assistant (SbCli *cli, const SbAssistant *assistant, GError **error)
{
  g_autofree char *path = sb_assistant_get_path (assistant);
  g_autoptr (GString) json = sb_json_new ('{');
  g_autoptr (GError) problem = NULL;
  g_autofree char *backup = NULL;
  gboolean has_changed;

  if (!sb_assistant_connect (assistant, &has_changed, &backup, &problem))
    {
      if (!cli->json)
        print_block (assistant);
      return sb_fail (error, problem->code, "%s. Add the block to it yourself.", problem->message);
    }

  sb_json_add_string (json, "path", path);
  sb_json_add_boolean (json, "changed", has_changed);
  sb_json_add_string (json, "backup", backup);
  sb_json_add_string (json, "note", assistant->note);
  if (sb_cli_print_json (cli, sb_json_finish (json).text))
    return TRUE;

  if (has_changed)
    sb_printf (stdout, "Added Sunaba to %s. Restart %s to use it.\n", path, assistant->title);
  else
    sb_printf (stdout, "Sunaba is already in %s.\n", path);
  if (backup != NULL)
    sb_printf (stdout, "The file as it was is %s.\n", backup);
  if (assistant->note != NULL)
    sb_printf (stdout, "%s\n", assistant->note);
  return TRUE;
}

gboolean
sb_command_connect (SbCli *cli, GError **error)
{
  const SbAssistant *assistant = cli->args[0] != NULL ? sb_assistant_find (cli->args[0]) : NULL;
  g_autofree char *ids = sb_assistants_list_ids ();

  if (assistant != NULL && !cli->http)
    return connect_assistant (cli, assistant, error);
  if (cli->args[0] == NULL && cli->http)
    return print_http_block (cli, error);
  if (cli->args[0] == NULL)
    {
      print_block (NULL);
      return TRUE;
    }

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               "Usage: sunaba connect [%s | --http]", ids);
  return FALSE;
}
