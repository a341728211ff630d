/* SPDX-License-Identifier: MIT */

#include "files/staging.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "files/fiber.h"
#include "files/quota.h"

#define STEP_BYTES (1 << 20)

static SbStaged *
staged_new (SbTree *tree)
{
  static guint64 last_number;
  SbStaged *staged = g_new (SbStaged, 1);

  *staged = (SbStaged){ tree, g_strdup_printf ("%" G_GUINT64_FORMAT, ++last_number), -1 };
  return staged;
}

SbStaged *
sb_staged_new (SbTree *tree, GError **error)
{
  g_autoptr (SbStaged) staged = staged_new (tree);

  staged->fd = openat (tree->staging_fd, staged->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return sb_check_call (staged->fd, error) ? g_steal_pointer (&staged) : NULL;
}

SbStaged *
sb_staged_new_copy (SbTree *tree, int fd, const struct stat *st, GError **error)
{
  g_autoptr (SbStaged) staged =
      sb_quota_take (tree, st->st_size, error) ? sb_staged_new (tree, error) : NULL;
  gssize copied = 1;

  if (staged == NULL)
    return NULL;

  for (off_t offset = 0; offset < st->st_size && copied > 0; sb_fiber_pause ())
    copied = sendfile (staged->fd, fd, &offset, MIN (st->st_size - offset, STEP_BYTES));

  if (!sb_check_call (copied, error) ||
      !sb_check_call (fchmod (staged->fd, st->st_mode & 0777), error) ||
      !sb_check_call (futimens (staged->fd, (struct timespec[]){ st->st_atim, st->st_mtim }),
                      error))
    return NULL;

  return g_steal_pointer (&staged);
}

SbStaged *
sb_staged_new_link (SbTree *tree, int folder_fd, const char *name, GError **error)
{
  g_autoptr (SbStaged) staged = staged_new (tree);

  return sb_check_call (linkat (folder_fd, name, tree->staging_fd, staged->name, 0), error)
             ? g_steal_pointer (&staged)
             : NULL;
}

int
sb_staged_open (SbStaged *staged, int flags, GError **error)
{
  int fd = openat (staged->tree->staging_fd, staged->name, flags | O_CLOEXEC);

  sb_check_call (fd, error);
  return fd;
}

gboolean
sb_staged_put (SbStaged *staged, int folder_fd, const char *name, GError **error)
{
  if (!sb_check_call (
          sb_quota_rename (staged->tree, staged->tree->staging_fd, staged->name, folder_fd, name),
          error))
    return FALSE;

  g_clear_pointer (&staged->name, g_free);
  return TRUE;
}

gboolean
sb_staged_replace (SbStaged *staged, const SbPlace *place, GError **error)
{
  if (place->exists)
    fchmodat (staged->tree->staging_fd, staged->name, place->st.st_mode & 0777, 0);

  return sb_staged_put (staged, place->folder_fd, place->name, error);
}

void
sb_staged_free (SbStaged *staged)
{
  sb_clear_fd (&staged->fd);
  if (staged->name != NULL)
    sb_quota_unlink (staged->tree, staged->tree->staging_fd, staged->name, 0);
  g_free (staged->name);
  g_free (staged);
}
