/* SPDX-License-Identifier: MIT */

/* The commands for installed tools. */

#include <string.h>

#include "base/words/permissions.h"
#include "cli/cli.h"
#include "common/source.h"

static gint64
get_version (const char *tool)
{
  return sb_json_to_int (sb_json_get (sb_json_of (tool), "version"), 0);
}

static void
print_packages (const char *prefix, const char *result)
{
  g_autofree char *packages = sb_json_join (sb_json_get (sb_json_of (result), "packages"));
  SbJson reason;

  if (*packages != '\0')
    sb_printf (stdout, "%sPackages: %s\n", prefix, packages);

  for (SbJsonIter iter = sb_json_iter (sb_json_get (sb_json_of (result), "refusedImports"));
       sb_json_next (&iter, NULL, &reason);)
    {
      g_autofree char *text = sb_json_to_string (reason);

      sb_printf (stderr, "%s\n", text);
    }
}

gboolean
sb_command_install (SbCli *cli, GError **error)
{
  g_autoptr (GString) params = sb_json_new ('{');
  g_autofree char *result = NULL;
  g_autofree char *name = NULL;
  g_autofree char *missing = NULL;
  g_auto (GStrv) accounts = NULL;
  g_auto (GStrv) servers = NULL;
  g_autofree char *permissions = NULL;

  if (!sb_json_add_source (params, cli->args[0], error))
    return FALSE;

  result = sb_cli_call (cli, "tools.install", sb_json_end (g_steal_pointer (&params)), error);
  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  name = sb_json_get_string (sb_json_of (result), "name");
  permissions = sb_permissions_summarize (sb_json_get (sb_json_of (result), "permissions"));
  sb_printf (stdout, "Installed %s, version %" G_GINT64_FORMAT ": %s\n", name, get_version (result),
             permissions);
  print_packages ("", result);

  missing = sb_json_join (sb_json_get (sb_json_of (result), "missingSettings"));
  if (*missing != '\0')
    sb_printf (stderr, "It needs the settings %s. Enter each with: sunaba settings set %s KEY\n",
               missing, name);

  accounts = sb_json_to_strv (sb_json_get (sb_json_of (result), "missingAccounts"));
  for (char **account = accounts; *account != NULL; account++)
    sb_printf (stderr, "It needs an account. Add it with: sunaba account add %s --host HOST\n",
               *account);

  servers = sb_json_to_strv (sb_json_get (sb_json_of (result), "missingServers"));
  for (char **server = servers; *server != NULL; server++)
    sb_printf (stderr,
               "It calls a server that you lack. Add it with: sunaba server add %s -- COMMAND\n",
               *server);
  return TRUE;
}

static char *
call_with_name (SbCli *cli, const char *method, GError **error)
{
  return sb_cli_call (cli, method, sb_json_object ("name", cli->args[0], NULL), error);
}

/* @error comes with the failure of the uninstall, if any. It is dropped if the tool had only been
 * uninstalled already. */
static char *
purge (SbCli *cli, GError **error)
{
  g_autoptr (GError) failure = g_steal_pointer (error);
  g_autofree char *result = NULL;

  if (failure == NULL || g_error_matches (failure, SB_ERROR, SB_ERROR_NOT_FOUND))
    {
      if ((result = call_with_name (cli, "tools.purge", error)) == NULL)
        return NULL;
      if (sb_json_count (sb_json_get (sb_json_of (result), "tools")) > 0)
        return g_steal_pointer (&result);
    }

  sb_propagate (g_steal_pointer (&failure), error);
  return NULL;
}

gboolean
sb_command_uninstall (SbCli *cli, GError **error)
{
  g_autofree char *result = call_with_name (cli, "tools.uninstall", error);
  g_autofree char *purged = cli->purge ? purge (cli, error) : NULL;
  g_autofree char *task_id = sb_json_get_string (sb_json_of (result), "taskId");
  SbJsonIter ended = sb_json_iter (sb_json_get (sb_json_of (result), "endedSchedules"));
  SbJson schedule;

  if (*error != NULL || sb_cli_print_json (cli, result != NULL ? result : purged))
    return *error == NULL;

  sb_printf (stdout, "%s %s\n", cli->purge ? "Purged" : "Uninstalled", cli->args[0]);
  while (sb_json_next (&ended, NULL, &schedule))
    {
      g_autofree char *id = sb_json_get_string (schedule, "scheduleId");
      g_autofree char *trigger = sb_format_trigger (schedule);

      sb_printf (stdout, "Ended its schedule %s (%s)\n", id, trigger);
    }

  if (!cli->purge)
    sb_print_way_back (task_id);
  return TRUE;
}

gboolean
sb_command_rollback (SbCli *cli, GError **error)
{
  g_autofree char *result = call_with_name (cli, "tools.rollback", error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "%s is back at version %" G_GINT64_FORMAT "\n", cli->args[0],
               get_version (result));

  return result != NULL;
}

static void
print_tools (SbJson tools, gboolean is_search)
{
  int width = 0;
  SbJson tool;

  for (SbJsonIter iter = sb_json_iter (tools); sb_json_next (&iter, NULL, &tool);)
    {
      int length = (int) sb_json_string_length (sb_json_get (tool, "name"));

      width = MAX (width, length);
    }

  for (SbJsonIter iter = sb_json_iter (tools); sb_json_next (&iter, NULL, &tool);)
    {
      g_autofree char *name = sb_json_get_string (tool, "name");
      g_autofree char *description = sb_json_get_string (tool, "description");
      g_autofree char *excerpt = sb_excerpt (description != NULL ? description : "");
      gint64 number = sb_json_to_int (sb_json_get (tool, "version"), 0);
      g_autofree char *version =
          number > 0 ? g_strdup_printf ("v%" G_GINT64_FORMAT, number) : g_strdup ("");

      sb_printf (stdout, "%-*s  %-4s %s\n", width, name, version,
                 g_strdelimit (excerpt, "\r\n", ' '));
    }

  if (width == 0)
    sb_printf (stderr, is_search ? "No tool matches.\n" : "No tools are installed.\n");
}

static void
print_unavailable (SbJson servers)
{
  SbJson server;

  for (SbJsonIter iter = sb_json_iter (servers); sb_json_next (&iter, NULL, &server);)
    {
      g_autofree char *message = sb_json_get_string (server, "message");

      sb_printf (stderr, "%s\n", message);
    }
}

static void
print_removed (SbJson tool)
{
  g_autofree char *name = sb_json_get_string (tool, "name");
  g_autofree char *time = sb_format_time (sb_json_get (tool, "removedAt"));
  g_autofree char *task_id = sb_json_get_string (tool, "taskId");

  sb_printf (stdout, "%s  %s  sunaba undo %s%s\n", time, name, task_id,
             sb_json_is_true (sb_json_get (tool, "isReplaced"))
                 ? "  (first uninstall the tool that has its name)"
                 : "");
}

static gboolean
list_removed (SbCli *cli, GError **error)
{
  g_autofree char *result = NULL;
  SbJson tools, tool;

  if (cli->args[0] != NULL)
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                   "Usage: sunaba list [WORDS...|--removed]");
      return FALSE;
    }

  result = sb_cli_call (cli, "tools.list-removed", g_strdup ("{}"), error);
  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  tools = sb_json_get (sb_json_of (result), "tools");
  for (SbJsonIter iter = sb_json_iter (tools); sb_json_next (&iter, NULL, &tool);)
    print_removed (tool);
  if (sb_json_count (tools) == 0)
    sb_printf (stderr, "No uninstalled tools are kept.\n");
  return TRUE;
}

static gboolean
list_installed (SbCli *cli, GError **error)
{
  g_autoptr (GString) all = sb_json_new ('{');
  g_autofree char *cursor = NULL;
  g_autofree char *query = cli->args[0] != NULL ? g_strjoinv (" ", cli->args) : NULL;

  sb_json_open (all, "tools", '[');
  do
    {
      g_autofree char *page =
          sb_cli_call (cli, query != NULL ? "tools.search" : "tools.list",
                       sb_json_object ("query", query, "cursor", cursor, NULL), error);

      if (page == NULL)
        return FALSE;

      if (cursor == NULL)
        print_unavailable (sb_json_get (sb_json_of (page), "unavailableServers"));
      sb_json_add_members (all, sb_json_get (sb_json_of (page), "tools"));
      g_free (cursor);
      cursor = sb_json_get_string (sb_json_of (page), "nextCursor");
    }
  while (cursor != NULL);
  sb_json_close (all, ']');
  sb_json_close (all, '}');

  if (!sb_cli_print_json (cli, all->str))
    print_tools (sb_json_get (sb_json_of_string (all), "tools"), query != NULL);
  return TRUE;
}

gboolean
sb_command_list (SbCli *cli, GError **error)
{
  return cli->removed ? list_removed (cli, error) : list_installed (cli, error);
}

static void
print_offered (SbJson tool)
{
  static const char *const schemas[][2] = { { "inputSchema", "Input: " },
                                            { "outputSchema", "Output:" } };
  g_autofree char *name = sb_json_get_string (tool, "name");
  g_autofree char *description = sb_json_get_string (tool, "description");

  sb_printf (stdout, "%s%s\n", name,
             sb_json_is_true (sb_json_get (tool, "needsApproval")) ? ", which needs your approval"
                                                                   : "");
  if (description != NULL)
    sb_printf (stdout, "%s\n", description);
  for (gsize i = 0; i < G_N_ELEMENTS (schemas); i++)
    {
      g_autofree char *schema = sb_json_dup (sb_json_get (tool, schemas[i][0]));

      if (schema != NULL)
        sb_printf (stdout, "%s %s\n", schemas[i][1], schema);
    }
}

gboolean
sb_command_show (SbCli *cli, GError **error)
{
  g_autofree char *result = call_with_name (cli, "tools.get", error);
  g_autofree char *permissions = NULL;
  SbJson granted, versions, content;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_json_unpack (sb_json_of (result), "permissions", &granted, "versions", &versions, "content",
                  &content, NULL);
  if (content.text == NULL)
    {
      print_offered (sb_json_of (result));
      return TRUE;
    }

  permissions = sb_permissions_summarize (granted);

  /* As a comment, so that the output is still a tool. */
  sb_printf (stdout, "// %s, version %" G_GINT64_FORMAT " of %zu: %s\n", cli->args[0],
             get_version (result), sb_json_count (versions), permissions);
  print_packages ("// ", result);
  sb_print_string (stdout, content);
  return TRUE;
}
