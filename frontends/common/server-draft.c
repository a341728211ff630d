/* SPDX-License-Identifier: MIT */

#include "common/server-draft.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/reason.h"

SbDraft *
sb_draft_new (const char *name)
{
  SbDraft *draft = g_new (SbDraft, 1);

  *draft = (SbDraft){ .name = g_strdup (name),
                      .command = g_ptr_array_new_with_free_func (g_free),
                      .env = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
                      .secrets = g_ptr_array_new_with_free_func (g_free),
                      .headers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  return draft;
}

void
sb_draft_free (SbDraft *draft)
{
  if (draft->oauth != NULL)
    g_string_free (draft->oauth, TRUE);
  g_hash_table_unref (draft->headers);
  g_free (draft->url);
  g_ptr_array_unref (draft->secrets);
  g_hash_table_unref (draft->env);
  g_free (draft->folder);
  g_ptr_array_unref (draft->command);
  g_free (draft->name);
  g_free (draft);
}

static gboolean
is_program (const char *path)
{
  return g_file_test (path, G_FILE_TEST_IS_REGULAR) && access (path, X_OK) == 0;
}

/* A link is not followed: the Python of a virtual environment knows it by the link's own path. */
static char *
find_program (const char *command, const char *search_path, const char *folder, GError **error)
{
  gboolean is_path = strchr (command, '/') != NULL;
  g_auto (GStrv) places = g_strsplit (is_path ? "." : search_path, ":", -1);

  for (char **place = places; *place != NULL; place++)
    {
      g_autofree char *start = g_canonicalize_filename (*place, folder);
      g_autofree char *path = g_canonicalize_filename (command, start);

      if (is_program (path))
        return g_steal_pointer (&path);
    }

  sb_fail_for (error, SB_REASON ("command-missing", command), SB_ERROR_NOT_FOUND,
               "There is no program \"%s\"%s. %s", command,
               is_path ? " that you may run" : " in your PATH",
               strchr (command, ' ') != NULL
                   ? "Give the command and each of its arguments as words of their own."
                   : "Install it, or give its whole path.");
  return NULL;
}

static void
add_list (GString *out, const char *key, GPtrArray *list, guint first)
{
  sb_json_open (out, key, '[');
  for (guint i = first; i < list->len; i++)
    sb_json_add_string (out, NULL, list->pdata[i]);
  sb_json_close (out, ']');
}

/* A @search_path that is not NULL is added as PATH. */
static void
add_table (GString *out, const char *key, GHashTable *table, const char *search_path)
{
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (table), (GCompareFunc) strcmp);

  sb_json_open (out, key, '{');
  sb_json_add_string (out, "PATH", search_path);
  for (GList *link = names; link != NULL; link = link->next)
    sb_json_add_string (out, link->data, g_hash_table_lookup (table, link->data));
  sb_json_close (out, '}');
}

static mode_t
get_umask (void)
{
  mode_t mask = umask (0);

  umask (mask);
  return mask;
}

/* The daemon may be a login service, with another PATH, folder and umask than the user's shell. */
static gboolean
add_program (GString *out, const SbDraft *draft, GError **error)
{
  const char *own_path = g_hash_table_lookup (draft->env, "PATH");
  const char *users_path =
      g_getenv ("PATH") != NULL ? g_getenv ("PATH") : "/usr/local/bin:/usr/bin:/bin";
  g_autofree char *folder =
      g_canonicalize_filename (draft->folder != NULL ? draft->folder : ".", NULL);
  g_autofree char *program = NULL;

  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    return sb_fail_for (error, SB_REASON ("not-a-folder", folder), SB_ERROR_NOT_FOUND,
                        "Its working folder, %s, does not exist.", folder);
  if ((program = find_program (draft->command->pdata[0], own_path != NULL ? own_path : users_path,
                               folder, error)) == NULL)
    return FALSE;

  sb_json_add_string (out, "program", program);
  add_list (out, "args", draft->command, 1);
  add_table (out, "env", draft->env, own_path == NULL ? users_path : NULL);
  add_list (out, "secrets", draft->secrets, 0);
  sb_json_add_string (out, "folder", folder);
  sb_json_add_int (out, "umask", get_umask ());
  return TRUE;
}

static void
add_oauth (GString *out, const SbDraft *draft)
{
  g_autoptr (GString) oauth = draft->oauth != NULL ? g_string_new (draft->oauth->str) : NULL;

  if (oauth != NULL)
    sb_json_add (out, "oauth", sb_json_finish (oauth));
}

char *
sb_draft_write_addition (const SbDraft *draft, gboolean check_only, GError **error)
{
  g_autoptr (GString) out = sb_json_new ('{');

  sb_json_add_string (out, "name", draft->name);
  sb_json_add_string (out, "approves", draft->allows_writes ? "nothing" : "writes");
  sb_json_add_boolean (out, "checkOnly", check_only);
  add_oauth (out, draft);

  sb_json_open (out, "server", '{');
  sb_json_add_string (out, "url", draft->url);
  if (draft->url != NULL)
    add_table (out, "headers", draft->headers, NULL);
  else if (!add_program (out, draft, error))
    return NULL;

  sb_json_close (out, '}');
  return sb_json_end (g_steal_pointer (&out));
}

char *
sb_draft_write_renewal (const SbDraft *draft)
{
  GString *params = sb_json_new ('{');

  sb_json_add_string (params, "name", draft->name);
  add_oauth (params, draft);
  sb_json_open (params, "server", '{');
  add_table (params, "env", draft->env, NULL);
  add_list (params, "secrets", draft->secrets, 0);
  add_table (params, "headers", draft->headers, NULL);
  sb_json_close (params, '}');
  return sb_json_end (params);
}
