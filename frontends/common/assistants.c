/* SPDX-License-Identifier: MIT */

#include "common/assistants.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/places.h"
#include "base/reason.h"
#include "common/edit.h"

static const char *
get_codex_folder (void)
{
  g_autofree char *folder = g_build_filename (g_get_home_dir (), ".codex", NULL);

  return g_intern_string (folder);
}

const SbAssistant sb_assistants[] = {
  { "claude-desktop", "Claude Desktop", g_get_user_config_dir, NULL,
    "Claude/claude_desktop_config.json", "mcpServers" },
  { "claude-code", "Claude Code", g_get_home_dir, "CLAUDE_CONFIG_DIR", ".claude.json", "mcpServers",
    TRUE },
  { "cursor", "Cursor", g_get_home_dir, NULL, ".cursor/mcp.json", "mcpServers", TRUE },
  { "vscode", "VS Code", g_get_user_config_dir, NULL, "Code/User/mcp.json", "servers", TRUE },
  { "codex", "Codex", get_codex_folder, "CODEX_HOME", "config.toml", "mcp_servers" },
  { "gemini", "Gemini CLI", g_get_home_dir, "GEMINI_CLI_HOME", ".gemini/settings.json",
    "mcpServers", FALSE,
    N_ ("Gemini CLI disables Sunaba in a folder that it does not trust. Choose “Trust folder” when it asks, or type /permissions in it.") },
  { NULL },
};

const SbAssistant *
sb_assistant_find (const char *id)
{
  for (const SbAssistant *assistant = sb_assistants; assistant->id != NULL; assistant++)
    if (g_str_equal (assistant->id, id))
      return assistant;
  return NULL;
}

char *
sb_assistants_list_ids (void)
{
  GString *ids = g_string_new (NULL);

  for (const SbAssistant *assistant = sb_assistants; assistant->id != NULL; assistant++)
    g_string_append_printf (ids, "%s%s", ids->len > 0 ? " | " : "", assistant->id);
  return g_string_free (ids, FALSE);
}

static char *
get_path_variable (const char *name)
{
  const char *value = name != NULL ? g_getenv (name) : NULL;

  return value != NULL && *value != '\0' ? g_canonicalize_filename (value, NULL) : NULL;
}

char *
sb_assistant_get_path (const SbAssistant *assistant)
{
  g_autofree char *moved = get_path_variable (assistant->variable);

  return g_build_filename (moved != NULL ? moved : assistant->get_folder (), assistant->file, NULL);
}

/* MCP clients pass on little of the environment, and without these variables the server
 * would use another data folder than this program does. */
static gboolean
add_server (const SbAssistant *assistant, GString *text, GError **error)
{
  static const char *const variables[] = { "SUNABA_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME" };
  SbEditFunc *set = g_str_has_suffix (assistant->file, ".toml") ? sb_toml_set : sb_jsonc_set;
  g_autofree char *program = sb_program_path ("sunaba-mcp");
  const char *servers = assistant->servers;
  gboolean ok = set (text, (const char *[]){ servers, "sunaba", "url", NULL }, NULL, error) &&
                set (text, (const char *[]){ servers, "sunaba", "httpUrl", NULL }, NULL, error) &&
                set (text, (const char *[]){ servers, "sunaba", "args", NULL }, NULL, error) &&
                (!assistant->needs_type ||
                 set (text, (const char *[]){ servers, "sunaba", "type", NULL }, "stdio", error)) &&
                set (text, (const char *[]){ servers, "sunaba", "command", NULL }, program, error);

  for (gsize i = 0; ok && i < G_N_ELEMENTS (variables); i++)
    {
      g_autofree char *value = get_path_variable (variables[i]);

      ok = set (text, (const char *[]){ servers, "sunaba", "env", variables[i], NULL }, value,
                error);
    }

  return ok;
}

char *
sb_assistant_write_block (const SbAssistant *assistant)
{
  GString *text = g_string_new (NULL);

  add_server (assistant != NULL ? assistant : &sb_assistants[0], text, NULL);
  return g_string_free (text, FALSE);
}

/* Returns the new text. @old is NULL if there is no file. */
static GString *
edit (const SbAssistant *assistant, const char *path, char **old, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (GString) text = NULL;
  gboolean has_bom;
  gsize length = 0;

  if (!g_file_get_contents (path, old, &length, &problem) && problem->code != G_FILE_ERROR_NOENT)
    {
      sb_fail (error, SB_ERROR_INVALID_CONFIG, "%s", problem->message);
      return NULL;
    }

  text = g_string_new_len (*old, (gssize) length);
  has_bom = g_str_has_prefix (text->str, "\uFEFF");
  g_string_erase (text, 0, has_bom ? 3 : 0);
  if (!g_utf8_validate_len (text->str, text->len, NULL))
    sb_fail (error, SB_ERROR_INVALID_CONFIG, "it is not UTF-8");
  else if (add_server (assistant, text, error))
    return g_string_prepend (g_steal_pointer (&text), has_bom ? "\uFEFF" : "");

  return NULL;
}

gboolean
sb_assistant_is_connected (const SbAssistant *assistant)
{
  g_autofree char *path = sb_assistant_get_path (assistant);
  g_autofree char *old = NULL;
  g_autoptr (GString) text = edit (assistant, path, &old, NULL);

  return text != NULL && g_strcmp0 (old, text->str) == 0;
}

/* These files hold other servers' keys, so a new one is private. */
static gboolean
write_file (const char *path, const char *text, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GError) problem = NULL;
  GStatBuf before;
  gboolean existed = g_stat (path, &before) == 0;

  g_mkdir_with_parents (folder, 0700);
  if (!g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &problem))
    return sb_fail (error, SB_ERROR_INVALID_CONFIG, "%s", problem->message);

  if (existed)
    g_chmod (path, before.st_mode & 0777);
  return TRUE;
}

static char *
name_backup (const char *path)
{
  char *name = g_strconcat (path, ".sunaba-backup", NULL);

  for (int n = 2; g_file_test (name, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK); n++)
    {
      g_free (name);
      name = g_strdup_printf ("%s.sunaba-backup-%d", path, n);
    }

  return name;
}

/* A link into a folder of dotfiles stays a link. */
static gboolean
replace (const char *path, const char *old, const char *text, char **backup, GError **error)
{
  g_autofree char *target = realpath (path, NULL);
  g_autofree char *now = NULL;
  GStatBuf status;

  if (old == NULL || target == NULL || g_stat (target, &status) < 0 ||
      (status.st_mode & S_IWUSR) == 0)
    return sb_fail (error, SB_ERROR_INVALID_CONFIG, "it is read-only, or a broken link");

  if (status.st_nlink > 1)
    return sb_fail (error, SB_ERROR_INVALID_CONFIG,
                    "it has another name, which would keep the old text");

  *backup = name_backup (path);
  if (!write_file (*backup, old, error))
    return FALSE;

  /* A client that is running may write its file at any time. */
  if (!g_file_get_contents (target, &now, NULL, NULL) || !g_str_equal (now, old))
    return sb_fail_for (error, SB_REASON ("assistant-busy"), SB_ERROR_BUSY,
                        "another program is changing it");
  return write_file (target, text, error);
}

gboolean
sb_assistant_connect (const SbAssistant *assistant, gboolean *has_changed, char **backup,
                      GError **error)
{
  g_autofree char *path = sb_assistant_get_path (assistant);
  g_autofree char *old = NULL;
  g_autoptr (GString) text = edit (assistant, path, &old, error);

  *has_changed = text != NULL && g_strcmp0 (old, text->str) != 0;
  if (text != NULL && (!*has_changed || (old == NULL && !g_file_test (path, G_FILE_TEST_IS_SYMLINK)
                                             ? write_file (path, text->str, error)
                                             : replace (path, old, text->str, backup, error))))
    return TRUE;

  g_prefix_error (error, "Left %s alone: ", path);
  return sb_explain (error, SB_REASON ("assistant-file", path));
}

gboolean
sb_any_assistant_is_connected (void)
{
  for (const SbAssistant *assistant = sb_assistants; assistant->id != NULL; assistant++)
    if (sb_assistant_is_connected (assistant))
      return TRUE;

  return FALSE;
}
