/* SPDX-License-Identifier: MIT */

/* sunaba server import */

#include <string.h>
#include <unistd.h>

#include "base/bounds.h"
#include "cli/server-entry.h"
#include "cli/toml.h"
#include "common/assistants.h"
#include "common/edit.h"

typedef struct
{
  char *key;  /* in the configuration */
  char *name; /* in Sunaba */
  SbJson entry;
  gboolean is_disabled;
  gboolean is_added;
  gboolean is_chosen;
} Candidate;

typedef struct
{
  SbCli *cli;
  const SbAssistant *assistant;
  SbJson file;
  SbJson added; /* the servers that Sunaba has */
  GArray *candidates;
} Import;

static void
candidate_clear (gpointer data)
{
  Candidate *candidate = data;

  g_free (candidate->key);
  g_free (candidate->name);
}

/* Returns valid JSON. */
static char *
read_file (const char *path, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *problem = NULL;
  g_autofree char *text = NULL;
  g_autofree char *json = NULL;
  const char *start;
  SbJson parsed;

  if (!g_file_get_contents (path, &text, NULL, &failure))
    {
      sb_fail (error,
               failure->code == G_FILE_ERROR_NOENT ? SB_ERROR_NOT_FOUND : SB_ERROR_INVALID_CONFIG,
               "%s", failure->message);
      return NULL;
    }

  start = text + (g_str_has_prefix (text, "\uFEFF") ? strlen ("\uFEFF") : 0);
  json = g_str_has_suffix (path, ".toml") ? sb_toml_to_json (start, &problem)
                                          : sb_jsonc_to_json (start);
  if (json != NULL && sb_json_parse (json, strlen (json), SB_MAX_JSON_DEPTH, &parsed, &failure))
    return sb_json_dup (parsed);

  sb_fail (error, SB_ERROR_INVALID_CONFIG, "%s is %s.", path,
           problem != NULL ? problem : failure->message);
  return NULL;
}

/* Assistants allow any name, such as "My Notes" or "io.github.me/notes". */
static char *
make_name (const char *key)
{
  g_autoptr (GRegex) unfit = g_regex_new ("[^A-Za-z0-9_.-]+", 0, 0, NULL);
  g_autofree char *name = g_regex_replace_literal (unfit, key, -1, 0, "-", 0, NULL);

  return g_strdup (name + strspn (name, "_.-"));
}

static Candidate *
find_candidate (Import *import, const char *name)
{
  for (guint i = 0; i < import->candidates->len; i++)
    {
      Candidate *candidate = &g_array_index (import->candidates, Candidate, i);

      if (g_str_equal (candidate->key, name) || g_str_equal (candidate->name, name))
        return candidate;
    }

  return NULL;
}

/* Some assistants list their disabled servers apart, in @disabled. */
static void
add_candidates (Import *import, SbJson servers, SbJson disabled)
{
  SbJson name, entry;

  for (SbJsonIter iter = sb_json_iter (servers);
       sb_json_next (&iter, &name, &entry) && name.text != NULL;)
    {
      g_autofree char *key = sb_json_to_string (name);
      Candidate candidate = { .entry = entry };

      if (g_ascii_strcasecmp (key, "sunaba") == 0 || sb_entry_is_sunaba (entry) ||
          find_candidate (import, key) != NULL)
        continue;

      candidate.name = make_name (key);
      candidate.is_disabled = sb_entry_is_disabled (entry) || sb_json_contains (disabled, key);
      candidate.is_added = sb_json_find (import->added, "name", candidate.name).text != NULL;
      candidate.key = g_steal_pointer (&key);
      g_array_append_val (import->candidates, candidate);
    }
}

/* Claude Code keeps a project's servers under its folder, and they come before the user's own. */
static void
find_candidates (Import *import)
{
  g_autofree char *folder = g_get_current_dir ();
  SbJson project = sb_json_get (sb_json_get (import->file, "projects"), folder);
  SbJson disabled = sb_json_get (project, "disabledMcpServers");

  if (disabled.text == NULL)
    disabled = sb_json_get (sb_json_get (import->file, "mcp"), "excluded");
  add_candidates (import, sb_json_get (project, import->assistant->servers), disabled);
  add_candidates (import, sb_json_get (import->file, import->assistant->servers), disabled);
}

static char *
describe (const Candidate *candidate)
{
  g_autofree char *place = sb_entry_describe (candidate->entry);

  return g_strdup_printf ("%s  (%s%s%s)", candidate->name, place,
                          candidate->is_disabled ? "; disabled" : "",
                          candidate->is_added ? "; already added" : "");
}

static gboolean
choose_by_name (Import *import, char **names, GError **error)
{
  for (; *names != NULL; names++)
    {
      Candidate *candidate = find_candidate (import, *names);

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
choose (Import *import, GError **error)
{
  gboolean takes_all = import->cli->server.all;

  if (import->cli->args[1] != NULL)
    return takes_all ? sb_fail_usage (error, "Give either names or --all.")
                     : choose_by_name (import, import->cli->args + 1, error);

  for (guint i = 0; i < import->candidates->len; i++)
    {
      Candidate *candidate = &g_array_index (import->candidates, Candidate, i);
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

static gboolean
add (Import *import, const Candidate *candidate, GError **error)
{
  g_autoptr (SbDraft) draft = sb_draft_new (candidate->name);
  g_autofree char *result = NULL;

  if (sb_entry_read (candidate->entry, g_str_equal (import->assistant->id, "gemini"), draft, error))
    result = sb_draft_add (import->cli, draft, error);

  if (result != NULL && sb_entry_has_filter (candidate->entry))
    sb_printf (stderr, "%s hides some tools of %s. Sunaba offers them all.\n",
               import->assistant->title, candidate->name);
  return result != NULL;
}

/* One that fails does not keep the others out. */
static gboolean
add_chosen (Import *import)
{
  g_autoptr (GString) added = sb_json_new ('[');
  g_autoptr (GString) failed = sb_json_new ('[');
  g_autoptr (GString) summary = sb_json_new ('{');

  for (guint i = 0; i < import->candidates->len; i++)
    {
      const Candidate *candidate = &g_array_index (import->candidates, Candidate, i);
      g_autoptr (GError) error = NULL;

      if (candidate->is_chosen)
        sb_json_add_string (add (import, candidate, &error) ? added : failed, NULL,
                            candidate->name);
      if (error != NULL)
        sb_printf (stderr, "%s: Did not add %s. %s\n", sb_error_code (error), candidate->key,
                   error->message);
    }

  sb_json_add (summary, "added", sb_json_finish (added));
  sb_json_add (summary, "failed", sb_json_finish (failed));
  sb_cli_print_json (import->cli, sb_json_finish (summary).text);
  return sb_json_count (sb_json_of_string (failed)) == 0;
}

static gboolean
import_from (SbCli *cli, const SbAssistant *assistant, GError **error)
{
  g_autofree char *path = sb_assistant_get_path (assistant);
  g_autofree char *file = read_file (path, error);
  g_autofree char *list =
      file != NULL ? sb_cli_call (cli, "mcp-client.list", g_strdup ("{}"), error) : NULL;
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  Import import = { cli, assistant, sb_json_of (file), sb_json_get (sb_json_of (list), "servers"),
                    candidates };

  if (list == NULL)
    return FALSE;

  g_array_set_clear_func (candidates, candidate_clear);
  find_candidates (&import);
  if (candidates->len == 0)
    return sb_fail (error, SB_ERROR_NOT_FOUND, "%s has no servers to import.", path);

  return choose (&import, error) && sb_check_master_key (cli, error) && add_chosen (&import);
}

gboolean
sb_command_server_import (SbCli *cli, GError **error)
{
  const SbAssistant *assistant = sb_assistant_find (cli->args[0]);
  g_autofree char *ids = sb_assistants_list_ids ();
  g_autofree char *usage = g_strdup_printf ("CLIENT is one of: %s", ids);

  return assistant != NULL ? import_from (cli, assistant, error) : sb_fail_usage (error, usage);
}
