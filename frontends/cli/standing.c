/* SPDX-License-Identifier: MIT */

/* sunaba approvals, revoke, extend and uses */

#include "cli/cli.h"

#define DEFAULT_EXTENSION "1h"

static void
print_names (const char *label, SbJson names)
{
  g_autofree char *joined = sb_json_join (names);

  if (*joined != '\0')
    sb_printf (stdout, "  %s %s\n", label, joined);
}

static void
print_time (const char *label, SbJson time)
{
  g_autofree char *text = time.text != NULL ? sb_format_time (time) : NULL;

  if (text != NULL)
    sb_printf (stdout, "  %s %s\n", label, text);
}

static void
print_flag (const char *text, SbJson flag)
{
  if (sb_json_is_true (flag))
    sb_printf (stdout, "  %s\n", text);
}

static void
print_heading (SbJson held)
{
  g_autofree char *name = sb_json_get_string (held, "name");

  sb_printf (stdout, "%s\n", name);
}

static void
print_approval (SbJson held)
{
  print_heading (held);
  print_flag ("May run", sb_json_get (held, "runs"));
  print_flag ("Gets its secrets", sb_json_get (held, "hasSecrets"));
  print_flag ("May send your files and data to any host", sb_json_get (held, "sendsAnywhere"));
  print_names ("May act as you with the accounts", sb_json_get (held, "accounts"));
  print_names ("May write through the servers", sb_json_get (held, "servers"));
  print_names ("May read files that hold the secrets of", sb_json_get (held, "secretsOf"));
  print_time ("Since", sb_json_get (held, "since"));
  print_time ("Edits are covered until", sb_json_get (held, "editsUntil"));
  print_time ("Edits were covered until", sb_json_get (held, "editsEnded"));
}

static void
print_host (SbJson held)
{
  print_heading (held);
  sb_printf (stdout, "  Any tool may send your files and data to this host\n");
  print_time ("Since", sb_json_get (held, "since"));
}

static gsize
print_each (const char *result, const char *key, void (*print) (SbJson item))
{
  SbJson items = sb_json_get (sb_json_of (result), key);
  SbJson item;

  for (SbJsonIter iter = sb_json_iter (items); sb_json_next (&iter, NULL, &item);)
    print (item);
  return sb_json_count (items);
}

gboolean
sb_command_approvals (SbCli *cli, GError **error)
{
  g_autofree char *list = sb_cli_call (cli, "approvals.standing", g_strdup ("{}"), error);
  gsize count;

  if (list == NULL || sb_cli_print_json (cli, list))
    return list != NULL;

  count = print_each (list, "approvals", print_approval);
  if (count + print_each (list, "hosts", print_host) == 0)
    sb_printf (stderr, "Nothing holds an approval.\n");
  return TRUE;
}

/* The user may think of a host's approval as that of the tool which asked for it. */
static void
print_remaining_hosts (SbJson revoked)
{
  g_auto (GStrv) hosts = sb_json_to_strv (sb_json_get (revoked, "hosts"));

  for (char **host = hosts; *host != NULL; host++)
    sb_printf (
        stdout,
        "Like any tool, it may still send your data to %s. To end that: sunaba revoke '%s'\n",
        *host, *host);
}

gboolean
sb_command_revoke (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "approvals.revoke", sb_json_object ("name", cli->args[0], NULL), error);

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_printf (stdout, "Revoked %s\n", cli->args[0]);
  sb_print_list (stdout, "Stopped", sb_json_get (sb_json_of (result), "stopped"));
  print_remaining_hosts (sb_json_of (result));
  return TRUE;
}

gboolean
sb_command_extend (SbCli *cli, GError **error)
{
  const char *duration = cli->duration != NULL ? cli->duration : DEFAULT_EXTENSION;
  g_autofree char *result = NULL;
  GString *params;
  gint64 for_ms;

  if (!sb_parse_duration ("--for", duration, &for_ms, error))
    return FALSE;

  params = sb_json_new ('{');
  sb_json_add_string (params, "name", cli->args[0]);
  sb_json_add_int (params, "forMs", for_ms);
  result = sb_cli_call (cli, "approvals.renew", sb_json_end (params), error);
  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "For %s from now, edits of %s that ask for no more are covered, unseen.\n",
               duration, cli->args[0]);
  return result != NULL;
}

static void
print_allowed (SbJson tool)
{
  g_autofree char *name = sb_json_get_string (tool, "name");

  sb_printf (stdout, "May use it: %s\n", name);
}

static void
print_use (SbJson use)
{
  g_autofree char *name = sb_json_get_string (use, "name");
  g_autofree char *id = sb_json_get_string (use, "taskId");
  g_autofree char *time = sb_format_time (sb_json_get (use, "endedAt"));

  sb_printf (stdout, "Has used it: %s, last at %s, in %s\n",
             name != NULL ? name : "one-off scripts", time, id);
}

gboolean
sb_command_uses (SbCli *cli, GError **error)
{
  static const char *const kinds[] = { "folder", "account", "server", "host", NULL };
  const char *name = cli->args[1] != NULL ? cli->args[1] : "";
  g_autofree char *result = NULL;

  if (!g_strv_contains (kinds, cli->args[0]) ||
      (*name == '\0' && !g_str_equal (cli->args[0], "folder")))
    return sb_fail_usage (
        error,
        "Give folder, account, server or host, and then its name, as in: sunaba uses account github");

  result = sb_cli_call (cli, "uses.list", sb_json_object ("kind", cli->args[0], "name", name, NULL),
                        error);
  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  if (print_each (result, "allowed", print_allowed) == 0)
    sb_printf (stdout, "No installed tool may use it.\n");
  if (print_each (result, "uses", print_use) == 0)
    sb_printf (stdout, "No run in the history has used it.\n");
  return TRUE;
}
