/* SPDX-License-Identifier: MIT */

#include "files/shares.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/places.h"

static char *
resolve (const char *path)
{
  char *real = realpath (path, NULL);

  return real != NULL ? real : g_strdup (path);
}

gboolean
sb_check_shareable (const char *folder, GError **error)
{
  g_autofree char *real = resolve (folder);
  g_autofree char *data = sb_data_path (NULL);
  g_autofree char *config = sb_config_path ();
  g_autofree char *real_data = resolve (data);
  g_autofree char *real_config = resolve (config);

  if (sb_path_is_within (real_data, real) || sb_path_is_within (real_config, real))
    return sb_fail (
        error, SB_ERROR_INVALID_ARGUMENTS,
        "%s holds Sunaba's own data or configuration, which tools must not reach. Choose a folder inside it.",
        folder);

  return TRUE;
}

gboolean
sb_shares_add (SbStore *store, const char *name, const char *folder, GError **error)
{
  g_autofree char *real = resolve (folder);
  g_auto (GStrv) names = sb_shares_list (store, error);

  if (names == NULL)
    return FALSE;
  if (*name == '\0' || *name == '.' || strchr (name, '/') != NULL || strlen (name) > NAME_MAX)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A share's name is one folder name, with no slash or leading dot.");
  if (g_strv_contains ((const char *const *) names, name))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "The name %s is taken. Free it with: sunaba files unshare %s", name, name);
  if (!g_path_is_absolute (real) || !g_file_test (real, G_FILE_TEST_IS_DIR))
    return sb_fail (error, SB_ERROR_NOT_FOUND, "%s is not a folder.", folder);

  return sb_check_shareable (real, error) &&
         sb_store_commit (
             store, sb_store_query (store, "INSERT INTO shares VALUES (?, ?)", "ss", name, real),
             error);
}

gboolean
sb_shares_remove (SbStore *store, const char *name, GError **error)
{
  g_auto (GStrv) names = sb_shares_list (store, error);

  if (names == NULL)
    return FALSE;
  if (!g_strv_contains ((const char *const *) names, name))
    return sb_fail (error, SB_ERROR_NOT_FOUND,
                    "Nothing is shared as %s. \"sunaba files ls /Shared\" shows what is.", name);

  return sb_store_commit (
      store, sb_store_query (store, "DELETE FROM shares WHERE name = ?", "s", name), error);
}

GStrv
sb_shares_list (SbStore *store, GError **error)
{
  return sb_query_collect (sb_store_query (store, "SELECT name FROM shares ORDER BY name", ""),
                           error);
}

gboolean
sb_shares_write (SbStore *store, GString *out, GError **error)
{
  g_auto (GStrv) rows = sb_query_collect (
      sb_store_query (store, "SELECT name, folder FROM shares ORDER BY name", ""), error);

  for (char **row = rows; row != NULL && *row != NULL; row += 2)
    sb_json_add_string (out, row[0], row[1]);
  return rows != NULL;
}

int
sb_shares_open (SbStore *store, const char *name, GError **error)
{
  g_auto (GStrv) folders = sb_query_collect (
      sb_store_query (store, "SELECT folder FROM shares WHERE name = ?", "s", name), error);

  errno = ENOENT;
  return folders != NULL && folders[0] != NULL ? open (folders[0], O_PATH | O_DIRECTORY | O_CLOEXEC)
                                               : -1;
}
