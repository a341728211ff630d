/* SPDX-License-Identifier: MIT */

/* sunaba approve, and deny */

#include <unistd.h>

#include "base/words/approval.h"
#include "cli/cli.h"

static void
print_request (SbJson request)
{
  /* A daemon from before an upgrade, which is still at work, gives its own words. */
  g_autofree char *text = sb_json_get_string (request, "text");

  if (text == NULL)
    text = sb_approval_describe (request);
  sb_printf (stdout, "%s", text);
}

static gboolean
approve (SbCli *cli, const char *name, gint64 for_ms, GError **error)
{
  g_autofree char *described =
      sb_cli_call (cli, "approvals.describe", sb_json_object ("name", name, NULL), error);
  g_autofree char *granted = NULL;
  SbJson digest, scopes;
  GString *params;

  if (described == NULL)
    return FALSE;

  sb_json_unpack (sb_json_of (described), "digest", &digest, "scopes", &scopes, NULL);
  print_request (sb_json_of (described));
  if (for_ms > 0)
    sb_printf (stdout, "For %s, this also covers edits that ask for no more, unseen.\n",
               cli->duration);

  if (!cli->yes && !isatty (STDIN_FILENO))
    return sb_fail (error, SB_ERROR_APPROVAL_REQUIRED,
                    "Nothing was approved. Run this in a terminal, or add --yes.");
  if (!cli->yes && !sb_confirm ("\nApprove?"))
    return sb_fail (error, SB_ERROR_CANCELLED, "%s was not approved.", name);

  params = sb_json_new ('{');
  sb_json_add_string (params, "name", name);
  sb_json_add (params, "digest", digest);
  sb_json_add (params, "scopes", scopes);
  sb_json_add_int (params, "forMs", for_ms);
  granted = sb_cli_call (cli, "approvals.grant", sb_json_end (params), error);
  if (granted != NULL)
    sb_printf (stdout, "Approved %s\n", name);

  return granted != NULL;
}

gboolean
sb_command_deny (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "approvals.deny", sb_json_object ("name", cli->args[0], NULL), error);

  return result != NULL;
}

gboolean
sb_command_approve (SbCli *cli, GError **error)
{
  g_autofree char *list = NULL;
  g_auto (GStrv) waiting = NULL;
  gint64 for_ms = 0;

  if (cli->duration != NULL && !sb_parse_duration ("--for", cli->duration, &for_ms, error))
    return FALSE;
  if (cli->args[0] != NULL)
    return approve (cli, cli->args[0], for_ms, error);

  list = sb_cli_call (cli, "approvals.list", g_strdup ("{}"), error);
  if (list == NULL || (!cli->yes && sb_cli_print_json (cli, list)))
    return list != NULL;

  waiting = sb_json_to_strv (sb_json_get (sb_json_of (list), "waiting"));
  if (waiting[0] == NULL)
    sb_printf (stderr, "Nothing waits for approval.\n");

  for (char **name = waiting; *name != NULL && *error == NULL; name++)
    if (!cli->yes && !isatty (STDIN_FILENO))
      sb_printf (stdout, "%s\n", *name);
    else if (!approve (cli, *name, for_ms, error) &&
             g_error_matches (*error, SB_ERROR, SB_ERROR_CANCELLED))
      g_clear_error (error);

  return *error == NULL;
}
