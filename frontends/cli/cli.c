/* SPDX-License-Identifier: MIT */

#include "cli/cli.h"

#include <string.h>

#include "base/bounds.h"
#include "common/source.h"

SbClient *
sb_cli_get_client (SbCli *cli, GError **error)
{
  if (cli->client == NULL)
    cli->client = sb_client_connect (error);

  return cli->client;
}

char *
sb_cli_call (SbCli *cli, const char *method, char *params, GError **error)
{
  g_autofree char *owned = params;
  SbClient *client = sb_cli_get_client (cli, error);

  return client != NULL ? sb_client_call (client, method, sb_json_of (owned), error) : NULL;
}

gboolean
sb_cli_add_arguments (GString *params, const char *option, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (GString) text = g_str_equal (option, "-")
                                 ? sb_read_up_to (stdin, SB_MAX_PAYLOAD_BYTES + 1)
                                 : g_string_new (option);
  SbJson arguments;

  if (text == NULL)
    return sb_fail_errno (error, "Cannot read --args from the standard input");
  if (text->len > SB_MAX_PAYLOAD_BYTES)
    return sb_fail (error, SB_ERROR_TOO_LARGE, "--args is over %zu MB.",
                    SB_MAX_PAYLOAD_BYTES / SB_MIB);

  if (sb_json_parse (text->str, text->len, SB_MAX_JSON_DEPTH, &arguments, &problem) &&
      sb_json_type (arguments) == SB_JSON_OBJECT)
    {
      sb_json_add (params, "arguments", arguments);
      return TRUE;
    }

  if (g_error_matches (problem, SB_ERROR, SB_ERROR_TOO_LARGE))
    return sb_fail (error, SB_ERROR_TOO_LARGE, "--args is %s.", problem->message);

  g_set_error (
      error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "invalid_arguments: --args is %s. Give a JSON object, such as '{\"name\": \"value\"}'.",
      problem != NULL ? problem->message : "not an object");
  return FALSE;
}

gboolean
sb_cli_print_json (SbCli *cli, const char *json)
{
  if (cli->json)
    sb_printf (stdout, "%s\n", json);

  return cli->json;
}

void
sb_cli_print_text (SbCli *cli, const char *key, const char *text)
{
  g_autofree char *json = sb_json_object (key, text, NULL);

  sb_printf (stdout, "%s\n", cli->json ? json : text);
}

gboolean
sb_parse_duration (const char *option, const char *text, gint64 *ms, GError **error)
{
  static const char units[] = "smhd";
  static const gint64 unit_us[] = { G_TIME_SPAN_SECOND, G_TIME_SPAN_MINUTE, G_TIME_SPAN_HOUR,
                                    G_TIME_SPAN_DAY };
  char *end;
  guint64 count = g_ascii_strtoull (text, &end, 10);
  const char *unit = strlen (end) == 1 ? strchr (units, *end) : NULL;

  if (unit == NULL || count == 0 || count > 100000)
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   "%s takes a time such as 30m, 1h or 2d.", option);
      return FALSE;
    }

  *ms = (gint64) count * unit_us[unit - units] / 1000;
  return TRUE;
}

gboolean
sb_fail_usage (GError **error, const char *message)
{
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, message);
  return FALSE;
}
