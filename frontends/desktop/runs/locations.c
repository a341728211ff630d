/* SPDX-License-Identifier: MIT */

#include "desktop/runs/locations.h"

#include <string.h>

#include "base/path.h"
#include "desktop/widgets.h"

#define SHARED "/Shared/"
#define MAX_NAME_CHARS 255
#define MAX_PATH_CHARS 600

char *
sb_locate (SbJson places, const char *path)
{
  gboolean is_shared = g_str_has_prefix (path, SHARED);
  const char *rest = is_shared ? path + strlen (SHARED) : path;
  g_autofree char *share = is_shared ? g_strndup (rest, strcspn (rest, "/")) : NULL;
  g_autofree char *root = is_shared ? sb_json_get_string (sb_json_get (places, "shares"), share)
                                    : sb_json_get_string (places, "path");

  return root != NULL ? g_strconcat (root, rest + (is_shared ? strlen (share) : 0), NULL) : NULL;
}

static gboolean
is_disruptive (gunichar c)
{
  return g_unichar_iscntrl (c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *
sb_word_foreign (const char *text, glong max_chars)
{
  g_autofree char *start = sb_shorten (text, max_chars);
  GString *line = g_string_new (NULL);

  for (const char *at = start; *at != '\0'; at = g_utf8_next_char (at))
    g_string_append_unichar (line,
                             is_disruptive (g_utf8_get_char (at)) ? ' ' : g_utf8_get_char (at));
  return g_string_free (line, FALSE);
}

char *
sb_word_file_name (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return sb_word_foreign (name, MAX_NAME_CHARS);
}

char *
sb_word_path (const char *path)
{
  gsize skipped = g_str_has_prefix (path, SHARED) ? strlen (SHARED) : strspn (path, "/");
  g_autofree char *line = sb_word_foreign (path + skipped, MAX_PATH_CHARS);
  g_auto (GStrv) names = g_strsplit (line, "/", -1);

  return g_strjoinv (" › ", names);
}

char *
sb_word_place (SbJson places, const char *folder)
{
  g_autofree char *name = sb_word_path (folder);
  g_autofree char *real = g_str_has_prefix (folder, SHARED) ? sb_locate (places, folder) : NULL;
  g_autofree char *shown = NULL;
  const char *home = g_get_home_dir ();
  gboolean is_at_home;

  if (real == NULL)
    return g_steal_pointer (&name);

  is_at_home = sb_path_depth (home) > 0 && sb_path_is_within (real, home);
  shown = sb_word_foreign (real + (is_at_home ? strlen (home) : 0), MAX_PATH_CHARS);
  return g_strdup_printf ("%s (%s%s)", name, is_at_home ? "~" : "", shown);
}

char *
sb_widen_folder (char *folder, const char *path)
{
  if (folder == NULL)
    return g_path_get_dirname (path);

  for (char *slash; !sb_path_is_within (path, folder) && (slash = strrchr (folder, '/')) != NULL;)
    slash[slash == folder ? 1 : 0] = '\0';
  return folder;
}
