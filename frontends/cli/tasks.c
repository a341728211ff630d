/* SPDX-License-Identifier: MIT */

/* The commands for runs, past and present. */

#include <string.h>

#include "base/words/rehearsal.h"
#include "cli/cli.h"

static void
print_row (SbJson task)
{
  g_autofree char *id = sb_json_get_string (task, "taskId");
  g_autofree char *status = sb_json_get_string (task, "status");
  g_autofree char *time = sb_format_time (sb_json_get (task, "createdAt"));
  g_autofree char *name = sb_format_task_name (task);

  sb_printf (stdout, "%s  %s  %-11s  %s%s\n", id, time, status, name,
             sb_json_equals (sb_json_get (task, "caller"), "schedule") ? " (scheduled)"
             : sb_json_get (sb_json_get (task, "receipt"), "rehearsal").text != NULL
                 ? " (rehearsal)"
                 : "");
}

/* Each is indented beneath its caller, whose id is the start of its own. */
static void
print_calls (SbJson task)
{
  SbJson calls = sb_json_get (task, "calls");
  SbJson call;

  for (SbJsonIter iter = sb_json_iter (calls); sb_json_next (&iter, NULL, &call);)
    {
      g_autofree char *id = sb_json_get_string (call, "taskId");
      g_autofree char *status = sb_json_get_string (call, "status");
      g_autofree char *name = sb_format_task_name (call);

      for (const char *dot = id; (dot = strchr (dot + 1, '.')) != NULL;)
        sb_printf (stdout, "  ");
      sb_printf (stdout, "%s  %s  %s\n", id, status, name);
    }
}

/* @only_offered leaves out the installed tools, whose calls are tasks. */
static void
print_call_counts (SbJson counts, const char *label, gboolean only_offered)
{
  SbJson entry;

  for (SbJsonIter iter = sb_json_iter (counts); sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, "name");
      gint64 count = sb_json_to_int (sb_json_get (entry, "count"), 0);
      gint64 failures = sb_json_to_int (sb_json_get (entry, "failures"), 0);
      g_autofree char *failed = g_strdup_printf (", %" G_GINT64_FORMAT " failed", failures);

      if (!only_offered || strchr (name, '/') != NULL)
        sb_printf (stdout, "%s%s, %" G_GINT64_FORMAT " time%s%s\n", label, name, count,
                   count == 1 ? "" : "s", failures > 0 ? failed : "");
    }
}

static void
print_with_calls (SbJson task)
{
  SbJson counts = sb_json_get (sb_json_get (task, "receipt"), "calls");
  g_autofree char *id = sb_json_get_string (task, "taskId");
  gint64 n_unlisted = -(gint64) sb_json_count (sb_json_get (task, "calls"));
  SbJson entry;

  for (SbJsonIter iter = sb_json_iter (counts); sb_json_next (&iter, NULL, &entry);)
    {
      g_autofree char *name = sb_json_get_string (entry, "name");

      n_unlisted +=
          strchr (name, '/') == NULL ? sb_json_to_int (sb_json_get (entry, "count"), 0) : 0;
    }

  print_row (task);
  print_calls (task);
  if (n_unlisted > 0)
    sb_printf (stdout, "  And %" G_GINT64_FORMAT " more. See: sunaba task %s\n", n_unlisted, id);
  print_call_counts (counts, "  ", TRUE);
}

gboolean
sb_command_history (SbCli *cli, GError **error)
{
  GString *params = sb_json_new ('{');
  g_autofree char *result = NULL;
  SbJson tasks, task;

  sb_json_add_string (params, "name", cli->args[0]);
  sb_json_add_int (params, "limit", cli->limit);
  result = sb_cli_call (cli, "tasks.list", sb_json_end (params), error);
  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  tasks = sb_json_get (sb_json_of (result), "tasks");
  for (SbJsonIter iter = sb_json_iter (tasks); sb_json_next (&iter, NULL, &task);)
    print_with_calls (task);
  if (sb_json_count (tasks) == 0)
    sb_printf (stderr, "Nothing has run yet.\n");

  return TRUE;
}

static void
print_accounts (SbJson accounts)
{
  SbJson account;

  for (SbJsonIter iter = sb_json_iter (accounts); sb_json_next (&iter, NULL, &account);)
    {
      g_autofree char *name = sb_json_get_string (account, "name");
      gint64 reads = sb_json_to_int (sb_json_get (account, "reads"), 0);
      gint64 writes = sb_json_to_int (sb_json_get (account, "writes"), 0);

      sb_printf (stdout,
                 "Account: %s, %" G_GINT64_FORMAT " read%s and %" G_GINT64_FORMAT " write%s\n",
                 name, reads, reads == 1 ? "" : "s", writes, writes == 1 ? "" : "s");
    }
}

static void
print_receipt (SbJson receipt)
{
  static const char *const lists[][2] = {
    { "hosts", "Reached" },          { "refusedHosts", "Refused" },
    { "filesRead", "Read" },         { "filesWritten", "Wrote" },
    { "filesRemoved", "Removed" },   { "plugins", "Used" },
    { "packages", "Imported" },      { "failedCalls", "Failed" },
    { "notifications", "Notified" }, { "filesWithSecrets", "Holds a secret" },
    { "notices", "Note" },
  };
  gint64 duration_ms = sb_json_to_int (sb_json_get (receipt, "durationMs"), -1);
  gint64 memory_mb = sb_json_to_int (sb_json_get (receipt, "peakMemoryMb"), -1);

  if (duration_ms >= 0)
    sb_printf (stdout, "Took:    %" G_GINT64_FORMAT " ms\n", duration_ms);
  if (memory_mb >= 0)
    sb_printf (stdout, "Memory:  %" G_GINT64_FORMAT " MB at most\n", memory_mb);

  print_accounts (sb_json_get (receipt, "accounts"));
  print_call_counts (sb_json_get (receipt, "calls"), "Called:  ", FALSE);
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    sb_print_list (stdout, lists[i][1], sb_json_get (receipt, lists[i][0]));
  if (sb_json_is_true (sb_json_get (receipt, "truncated")))
    sb_printf (stdout, "The receipt is cut short.\n");
}

/* The receipt has only the start of a long list. The rest is kept while it can be applied. */
static void
print_rehearsal (SbCli *cli, SbJson summary)
{
  g_autofree char *answer =
      sb_cli_call (cli, "tasks.changes", sb_json_object ("taskId", cli->args[0], NULL), NULL);
  g_autoptr (GString) whole = sb_json_new ('{');
  g_autofree char *text = NULL;

  sb_json_add_members (whole, summary);
  sb_json_add_members (whole, sb_json_get (sb_json_of (answer), "changes"));
  text = sb_rehearsal_describe (sb_json_finish (whole), G_MAXUINT);
  sb_printf (stdout, "%s", text);
}

static void
print_sequel (SbJson described, const char *key, const char *label)
{
  g_autofree char *id = sb_json_get_string (described, key);

  if (id != NULL)
    sb_printf (stdout, "%s by the task %s.\n", label, id);
}

static void
print_description (SbCli *cli, SbJson described)
{
  SbJson receipt = sb_json_get (described, "receipt");
  g_autofree char *arguments = sb_json_dup (sb_json_get (described, "arguments"));

  print_row (described);
  print_calls (described);
  if (sb_json_count (sb_json_of (arguments)) > 0)
    sb_printf (stdout, "Given:   %s\n", arguments);
  print_receipt (receipt);
  if (sb_json_get (receipt, "rehearsal").text != NULL)
    print_rehearsal (cli, sb_json_get (receipt, "rehearsal"));
  print_sequel (described, "appliedBy", "It was applied");
  print_sequel (described, "undoneBy", "It was undone");
  if (sb_json_get (described, "question").text != NULL)
    sb_printf (stdout, "It has a question for you: sunaba answer %s\n", cli->args[0]);
}

static void
print_output (SbJson task)
{
  SbJson console, result, report;

  sb_json_unpack (task, "console", &console, "result", &result, "report", &report, NULL);
  if (console.text != NULL)
    {
      sb_printf (stdout, "\nConsole:\n");
      sb_print_string (stdout, console);
    }
  if (result.text != NULL)
    {
      sb_printf (stdout, "\nResult:\n");
      sb_print_content (stdout, result);
    }
  if (report.text != NULL)
    {
      sb_printf (stdout, "\nReport:\n");
      sb_print_string (stdout, report);
    }
}

static gboolean
print_source (SbJson described, GError **error)
{
  SbJson source = sb_json_get (described, "source");

  if (source.text == NULL)
    return sb_fail (
        error, SB_ERROR_NOT_FOUND,
        "The history has no source for that task. It keeps a script of up to 256 KB, and a tool's until that is purged.");

  sb_print_string (stdout, source);
  return TRUE;
}

gboolean
sb_command_task (SbCli *cli, GError **error)
{
  g_autofree char *described =
      sb_cli_call (cli, "tasks.describe", sb_json_object ("taskId", cli->args[0], NULL), error);
  g_autofree char *task = NULL;
  GString *params;

  if (described == NULL)
    return FALSE;
  if (cli->source)
    return sb_cli_print_json (cli, described) || print_source (sb_json_of (described), error);

  params = sb_json_new ('{');
  sb_json_add_string (params, "taskId", cli->args[0]);
  sb_json_add_int (params, "waitMs", 0);
  task = sb_cli_call (cli, "tasks.wait", sb_json_end (params), error);
  if (task == NULL || sb_cli_print_json (cli, task))
    return task != NULL;

  print_description (cli, sb_json_of (described));
  print_output (sb_json_of (task));
  return TRUE;
}

gboolean
sb_command_discard (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "tasks.discard", sb_json_object ("taskId", cli->args[0], NULL), error);

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "Discarded the rehearsal. Nothing was changed.\n");

  return result != NULL;
}

gboolean
sb_command_cancel (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "tasks.cancel", sb_json_object ("taskId", cli->args[0], NULL), error);
  g_autofree char *status = sb_json_get_string (sb_json_of (result), "status");

  if (result != NULL && !sb_cli_print_json (cli, result))
    sb_printf (stdout, "%s: %s\n", cli->args[0], status);

  return result != NULL;
}

gboolean
sb_command_apply (SbCli *cli, GError **error)
{
  g_autofree char *result =
      sb_cli_call (cli, "tasks.apply", sb_json_object ("taskId", cli->args[0], NULL), error);
  g_autofree char *task_id = sb_json_get_string (sb_json_of (result), "taskId");
  SbJson made, changed, moved, removed;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_json_unpack (sb_json_get (sb_json_of (result), "applied"), "made", &made, "changed", &changed,
                  "moved", &moved, "removed", &removed, NULL);
  sb_printf (stdout, "Made %.0f, changed %.0f, moved %.0f and removed %.0f.\n",
             sb_json_to_double (made, 0), sb_json_to_double (changed, 0),
             sb_json_to_double (moved, 0), sb_json_to_double (removed, 0));
  sb_print_way_back (task_id);
  return TRUE;
}

/* Takes @result. Adds which task it is about, since "last" does not tell. */
static char *
add_undo_of (char *result, const char *id)
{
  g_autofree char *owned = result;
  GString *whole = sb_json_new ('{');

  sb_json_add_string (whole, "undoOf", id);
  sb_json_add_members (whole, sb_json_of (owned));
  return sb_json_end (whole);
}

static char *
call_undo (SbCli *cli, GError **error)
{
  gboolean is_last = g_str_equal (cli->args[0], "last");
  g_autofree char *id = is_last ? sb_find_last_change (cli, error) : g_strdup (cli->args[0]);
  GString *params;
  char *result;

  if (id == NULL)
    return NULL;

  params = sb_json_new ('{');
  sb_json_add_string (params, "taskId", id);
  sb_json_add_boolean (params, "dryRun", cli->dry_run);
  result = sb_cli_call (cli, "tasks.undo", sb_json_end (params), error);
  return result != NULL && is_last ? add_undo_of (result, id) : result;
}

gboolean
sb_command_undo (SbCli *cli, GError **error)
{
  g_autofree char *result = call_undo (cli, error);
  g_autofree char *undo_id = NULL;
  SbJson restored, removed, skipped, item;

  if (result == NULL || sb_cli_print_json (cli, result))
    return result != NULL;

  sb_json_unpack (sb_json_of (result), "restored", &restored, "removed", &removed, "skipped",
                  &skipped, NULL);
  sb_print_list (stdout, cli->dry_run ? "Would restore" : "Restored", restored);
  sb_print_list (stdout, cli->dry_run ? "Would remove" : "Removed", removed);
  for (SbJsonIter iter = sb_json_iter (skipped); sb_json_next (&iter, NULL, &item);)
    {
      g_autofree char *path = sb_json_get_string (item, "path");
      g_autofree char *reason = sb_json_get_string (item, "reason");

      sb_printf (stdout, "Skipped: %s (%s)\n", path, reason);
    }

  undo_id = sb_json_get_string (sb_json_of (result), "taskId");
  if (sb_json_count (restored) + sb_json_count (removed) == 0)
    sb_printf (stderr, "There is nothing to put back.\n");
  else if (undo_id != NULL)
    sb_print_way_back (undo_id);

  return TRUE;
}
