/* SPDX-License-Identifier: MIT */

#include "common/server-import.h"

#include <string.h>

#include "base/bounds.h"
#include "base/error.h"
#include "common/edit.h"
#include "common/toml.h"

static void
candidate_clear (gpointer data)
{
  SbCandidate *candidate = data;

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

SbCandidate *
sb_import_find (SbImport *import, const char *name)
{
  for (guint i = 0; i < import->candidates->len; i++)
    {
      SbCandidate *candidate = &g_array_index (import->candidates, SbCandidate, i);

      if (g_str_equal (candidate->key, name) || g_str_equal (candidate->name, name))
        return candidate;
    }

  return NULL;
}

/* Some assistants list their disabled servers apart, in @disabled. */
static void
add_candidates (SbImport *import, SbJson servers, SbJson disabled, SbJson added)
{
  SbJson name, entry;

  for (SbJsonIter iter = sb_json_iter (servers);
       sb_json_next (&iter, &name, &entry) && name.text != NULL;)
    {
      g_autofree char *key = sb_json_to_string (name);
      SbCandidate candidate = { .entry = entry };

      if (g_ascii_strcasecmp (key, "sunaba") == 0 || sb_entry_is_sunaba (entry) ||
          sb_import_find (import, key) != NULL)
        continue;

      candidate.name = make_name (key);
      candidate.is_disabled = sb_entry_is_disabled (entry) || sb_json_contains (disabled, key);
      candidate.is_added = sb_json_find (added, "name", candidate.name).text != NULL;
      candidate.key = g_steal_pointer (&key);
      g_array_append_val (import->candidates, candidate);
    }
}

/* Claude Code keeps a project's servers under its folder, and they come before the user's own. */
static void
find_candidates (SbImport *import, SbJson added)
{
  SbJson file = sb_json_of (import->file);
  g_autofree char *folder = g_get_current_dir ();
  SbJson project = sb_json_get (sb_json_get (file, "projects"), folder);
  SbJson disabled = sb_json_get (project, "disabledMcpServers");

  if (disabled.text == NULL)
    disabled = sb_json_get (sb_json_get (file, "mcp"), "excluded");
  add_candidates (import, sb_json_get (project, import->assistant->servers), disabled, added);
  add_candidates (import, sb_json_get (file, import->assistant->servers), disabled, added);
}

SbImport *
sb_import_new (const SbAssistant *assistant, SbJson added, GError **error)
{
  g_autofree char *path = sb_assistant_get_path (assistant);
  SbImport import = { assistant, read_file (path, error) };

  if (import.file == NULL)
    return NULL;

  import.candidates = g_array_new (FALSE, FALSE, sizeof (SbCandidate));
  g_array_set_clear_func (import.candidates, candidate_clear);
  find_candidates (&import, added);
  return g_memdup2 (&import, sizeof import);
}

void
sb_import_free (SbImport *import)
{
  g_array_unref (import->candidates);
  g_free (import->file);
  g_free (import);
}

SbDraft *
sb_import_read (const SbImport *import, const SbCandidate *candidate, SbInputFunc ask,
                gpointer user_data, GError **error)
{
  g_autoptr (SbDraft) draft = sb_draft_new (candidate->name);

  return sb_entry_read (candidate->entry, g_str_equal (import->assistant->id, "gemini"), ask,
                        user_data, draft, error)
             ? g_steal_pointer (&draft)
             : NULL;
}
