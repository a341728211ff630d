/* SPDX-License-Identifier: MIT */

/* sunaba server import */

#include <unistd.h>

#include "cli/servers.h"
#include "common/server-import.h"

static char *
describe (const SbCandidate *candidate)
{
  g_autofree char *place = sb_entry_describe (candidate->entry);

  return g_strdup_printf ("%s  (%s%s%s)", candidate->name, place,
                          candidate->is_disabled ? "; disabled" : "",
                          candidate->is_added ? "; already added" : "");
}

static gboolean
choose_by_name (SbImport *import, char **names, GError **error)
{
  for (; *names != NULL; names++)
    {
      SbCandidate *candidate = sb_import_find (import, *names);

      if (candidate == NULL)
        return sb_fail (
            error, SB_ERROR_NOT_FOUND,
            "%s has no server named %s, or it is Sunaba itself. See: sunaba server import %s",
            import->assistant->title, *names, import->assistant->id);
      candidate->is_chosen = TRUE;
    }

  return TRUE;
}

static gboolean
choose (SbCli *cli, SbImport *import, GError **error)
{
  gboolean takes_all = cli->server.all;

  if (cli->args[1] != NULL)
    return takes_all ? sb_fail_usage (error, "Give either names or --all.")
                     : choose_by_name (import, cli->args + 1, error);

  for (guint i = 0; i < import->candidates->len; i++)
    {
      SbCandidate *candidate = &g_array_index (import->candidates, SbCandidate, i);
      g_autofree char *shown = describe (candidate);
      g_autofree char *question = g_strdup_printf ("Add %s?", shown);

      if (takes_all)
        candidate->is_chosen = !candidate->is_disabled && !candidate->is_added;
      else if (isatty (STDIN_FILENO) && !candidate->is_added)
        candidate->is_chosen = sb_confirm (question);

      if (!candidate->is_chosen && (takes_all || candidate->is_added || !isatty (STDIN_FILENO)))
        sb_printf (stderr, "%s%s\n", takes_all ? "Passed over " : "", shown);
    }

  return takes_all || isatty (STDIN_FILENO) ||
         sb_fail_usage (error, "Name the servers to add, or give --all.");
}

static char *
ask_input (const char *name, gpointer user_data)
{
  g_autofree char *question = g_strdup_printf ("The value of its input %s: ", name);

  return sb_prompt (isatty (STDIN_FILENO) ? question : "", TRUE);
}

static gboolean
add (SbCli *cli, SbImport *import, const SbCandidate *candidate, GError **error)
{
  g_autoptr (SbDraft) draft = sb_import_read (import, candidate, ask_input, NULL, error);
  g_autofree char *result = NULL;

  if (draft == NULL)
    return FALSE;

  draft->allows_writes = cli->account.allow_writes;
  result = sb_add_server (cli, draft, error);
  if (result != NULL && sb_entry_has_filter (candidate->entry))
    sb_printf (stderr, "%s hides some tools of %s. Sunaba offers them all.\n",
               import->assistant->title, candidate->name);
  return result != NULL;
}

/* One that fails does not keep the others out. */
static gboolean
add_chosen (SbCli *cli, SbImport *import)
{
  g_autoptr (GString) added = sb_json_new ('[');
  g_autoptr (GString) failed = sb_json_new ('[');
  g_autoptr (GString) summary = sb_json_new ('{');

  for (guint i = 0; i < import->candidates->len; i++)
    {
      const SbCandidate *candidate = &g_array_index (import->candidates, SbCandidate, i);
      g_autoptr (GError) error = NULL;

      if (candidate->is_chosen)
        sb_json_add_string (add (cli, import, candidate, &error) ? added : failed, NULL,
                            candidate->name);
      if (error != NULL)
        sb_printf (stderr, "%s: Did not add %s. %s\n", sb_error_code (error), candidate->key,
                   error->message);
    }

  sb_json_add (summary, "added", sb_json_finish (added));
  sb_json_add (summary, "failed", sb_json_finish (failed));
  sb_cli_print_json (cli, sb_json_finish (summary).text);
  return sb_json_count (sb_json_of_string (failed)) == 0;
}

static gboolean
import_from (SbCli *cli, const SbAssistant *assistant, GError **error)
{
  g_autofree char *path = sb_assistant_get_path (assistant);
  g_autofree char *list = sb_cli_call (cli, "mcp-client.list", g_strdup ("{}"), error);
  g_autoptr (SbImport) import =
      list != NULL ? sb_import_new (assistant, sb_json_get (sb_json_of (list), "servers"), error)
                   : NULL;

  if (import == NULL)
    return FALSE;
  if (import->candidates->len == 0)
    return sb_fail (error, SB_ERROR_NOT_FOUND, "%s has no servers to import.", path);

  return choose (cli, import, error) && sb_check_master_key (cli, error) &&
         add_chosen (cli, import);
}

gboolean
sb_command_server_import (SbCli *cli, GError **error)
{
  const SbAssistant *assistant = sb_assistant_find (cli->args[0]);
  g_autofree char *ids = sb_assistants_list_ids ();
  g_autofree char *usage = g_strdup_printf ("CLIENT is one of: %s", ids);

  return assistant != NULL ? import_from (cli, assistant, error) : sb_fail_usage (error, usage);
}
