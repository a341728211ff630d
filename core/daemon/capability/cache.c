/* SPDX-License-Identifier: MIT */

#include "daemon/capability/cache.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/places.h"
#include "files/tree.h"

char *
sb_cache_make (const char *plugin_id)
{
  g_autofree char *parent = sb_data_path ("cache");
  g_autofree char *folder = g_build_filename (parent, plugin_id, NULL);

  return g_mkdir_with_parents (folder, 0700) == 0 ? g_steal_pointer (&folder) : NULL;
}

/* An empty file counts too, so that there cannot be millions. */
static void
add_size (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  guint64 *mb = user_data;

  *mb += S_ISDIR (st->st_mode) ? SB_CACHE_MB : st->st_size / SB_MIB;
  *mb += 1;
}

gboolean
sb_cache_check (const char *folder)
{
  guint64 mb = 0;

  sb_folder_foreach (AT_FDCWD, folder, add_size, &mb);
  if (mb > SB_CACHE_MB)
    sb_folder_empty (AT_FDCWD, folder);
  return mb <= SB_CACHE_MB;
}

/* The folder itself stays, since a sandbox may have it mounted. */
static void
empty_entry (int folder_fd, const char *name, const struct stat *st, gpointer user_data)
{
  sb_folder_empty (folder_fd, name);
}

void
sb_caches_clear (void)
{
  g_autofree char *parent = sb_data_path ("cache");

  sb_folder_foreach (AT_FDCWD, parent, empty_entry, NULL);
}
