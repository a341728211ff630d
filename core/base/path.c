/* SPDX-License-Identifier: MIT */

#include "base/path.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "base/error.h"

/* Walks keep a descriptor open for each level. */
#define MAX_DEPTH 256

char *
sb_path_normalize (const char *path, GError **error)
{
  g_autoptr (GString) normal = g_string_new (NULL);
  gboolean fits = strlen (path) < PATH_MAX;

  if (*path == '\0')
    {
      sb_fail_with_errno (error, ENOENT, "The path is empty.");
      return NULL;
    }

  for (gsize length; fits && *path != '\0'; path += length + (path[length] == '/'))
    {
      length = strcspn (path, "/");
      fits = length <= NAME_MAX;
      if (length == 2 && path[0] == '.' && path[1] == '.')
        g_string_truncate (normal, normal->len > 0 ? strrchr (normal->str, '/') - normal->str : 0);
      else if (length > 1 || (length == 1 && path[0] != '.'))
        g_string_append_len (g_string_append_c (normal, '/'), path, (gssize) length);
    }

  if (normal->len == 0)
    g_string_append_c (normal, '/');
  if (fits && normal->len < PATH_MAX && sb_path_depth (normal->str) <= MAX_DEPTH)
    return g_string_free (g_steal_pointer (&normal), FALSE);

  sb_fail_with_errno (error, ENAMETOOLONG,
                      "A name may have %d bytes, and a path %d bytes and %d levels.", NAME_MAX,
                      PATH_MAX - 1, MAX_DEPTH);
  return NULL;
}

gboolean
sb_path_is_within (const char *path, const char *folder)
{
  gsize length = strlen (folder);

  return g_str_has_prefix (path, folder) &&
         (length == 1 || path[length] == '\0' || path[length] == '/');
}

guint
sb_path_depth (const char *path)
{
  guint depth = 0;

  for (; *path != '\0'; path++)
    depth += path[0] == '/' && path[1] != '\0';

  return depth;
}

char *
sb_path_child (const char *folder, const char *name)
{
  return g_strconcat (folder[1] != '\0' ? folder : "", "/", name, NULL);
}

char *
sb_path_move (const char *path, const char *from, const char *to)
{
  return g_strconcat (to, path + strlen (from), NULL);
}
