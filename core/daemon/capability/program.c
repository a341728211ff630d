/* SPDX-License-Identifier: MIT */

#include "daemon/capability/program.h"

#include "base/path.h"
#include "base/places.h"
#include "base/reason.h"

static char *
find (const SbPlugin *plugin, SbJson program, GError **error)
{
  g_autofree char *name = sb_json_get_string (program, "name");
  g_autofree char *key = sb_json_get_string (program, "key");
  g_autofree char *package = sb_json_get_string (program, "package");
  const char *chosen = sb_config_get (plugin->env->config, key);
  g_autofree char *path = g_find_program_in_path (chosen != NULL ? chosen : name);
  char *real = path != NULL ? realpath (path, NULL) : NULL;

  if (real == NULL && chosen != NULL)
    sb_fail (error, SB_ERROR_INVALID_CONFIG,
             "%s is set to %s, which is not a program. The user can change it with: "
             "sunaba config set %s FILE",
             key, chosen, key);
  else if (real == NULL)
    sb_fail_for (error, SB_REASON ("program-missing", package), SB_ERROR_NOT_FOUND,
                 "The plugin %s needs %s. The user can install it with: sudo apt install %s",
                 plugin->id, name, package);

  return real;
}

/* The sandbox can read all of the folder, so it must not be one that holds the user's files. */
static gboolean
is_programs_own (const char *folder, SbJson program)
{
  g_autofree char *name = sb_json_get_string (program, "beside");
  g_autofree char *marker = g_build_filename (folder, name, NULL);
  g_autofree char *home = realpath (g_get_home_dir (), NULL);
  g_autofree char *data_path = sb_data_path (NULL);
  g_autofree char *data = realpath (data_path, NULL);

  return g_file_test (marker, G_FILE_TEST_EXISTS) &&
         (home == NULL || !sb_path_is_within (home, folder)) &&
         (data == NULL || !sb_path_is_within (data, folder));
}

gboolean
sb_program_mount (const SbPlugin *plugin, SbJson program, SbLauncher *launcher, GError **error)
{
  g_autofree char *folder = NULL;
  g_autofree char *path = NULL;

  if (program.text == NULL)
    return TRUE;
  if ((path = find (plugin, program, error)) == NULL)
    return FALSE;

  folder = g_path_get_dirname (path);
  sb_launcher_add_program (launcher, path, is_programs_own (folder, program));
  return TRUE;
}
