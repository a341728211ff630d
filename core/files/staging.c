/* SPDX-License-Identifier: MIT */

#include "files/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "files/attributes.h"
#include "files/fiber.h"
#include "files/marks.h"
#include "files/quota.h"
#include "files/state.h"

#define STEP_BYTES (1 << 20)

static SbStaged *
staged_new (SbTree *tree)
{
  static guint64 last_number;
  SbStaged *staged = g_new (SbStaged, 1);

  *staged = (SbStaged){ tree, g_strdup_printf ("%" G_GUINT64_FORMAT, ++last_number), -1, -1,
                        SB_NEW_FILE_MODE };
  return staged;
}

static int
get_folder (const SbStaged *staged)
{
  return staged->landed_fd >= 0 ? staged->landed_fd : staged->tree->staging_fd;
}

/* A link of the same name in the staging folder tells the next daemon where to clean up. */
static SbStaged *
staged_new_beside (SbTree *tree, const SbPlace *target, GError **error)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *parent = g_path_get_dirname (target->path);
  g_autofree char *real = NULL;
  g_autoptr (SbStaged) staged = g_new (SbStaged, 1);

  *staged = (SbStaged){ tree, g_strconcat (SB_LANDING_PREFIX, id, NULL), -1,
                        fcntl (target->folder_fd, F_DUPFD_CLOEXEC, 3) };
  real = g_build_filename (target->share->folder, sb_share_get_relative (target->share, parent),
                           staged->name, NULL);
  return sb_check_call (staged->landed_fd, error) &&
                 sb_check_call (symlinkat (real, tree->staging_fd, staged->name), error)
             ? g_steal_pointer (&staged)
             : NULL;
}

SbStaged *
sb_staged_new (SbTree *tree, GError **error)
{
  g_autoptr (SbStaged) staged = staged_new (tree);

  staged->fd = openat (tree->staging_fd, staged->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return sb_check_call (staged->fd, error) ? g_steal_pointer (&staged) : NULL;
}

static gboolean
fill (SbStaged *staged, int fd, const struct stat *st, GError **error)
{
  gssize copied = 1;

  for (off_t offset = 0; offset < st->st_size && copied > 0; sb_fiber_pause ())
    copied = sendfile (staged->fd, fd, &offset, MIN (st->st_size - offset, STEP_BYTES));

  return sb_check_call (copied, error) &&
         sb_check_call (futimens (staged->fd, (struct timespec[]){ st->st_atim, st->st_mtim }),
                        error);
}

SbStaged *
sb_staged_new_copy (SbTree *tree, int fd, const struct stat *st, GError **error)
{
  g_autoptr (SbStaged) staged =
      sb_quota_take (tree, st->st_size, error) ? sb_staged_new (tree, error) : NULL;

  return staged != NULL && fill (staged, fd, st, error) &&
                 sb_check_call (fchmod (staged->fd, st->st_mode & 0777), error)
             ? g_steal_pointer (&staged)
             : NULL;
}

/* One that is to get @attributes is private until it has them. */
static SbStaged *
land_file (SbTree *tree, int fd, const struct stat *st, const SbPlace *target,
           const char *attributes, mode_t mode, GError **error)
{
  g_autoptr (SbStaged) staged = staged_new_beside (tree, target, error);

  if (staged == NULL)
    return NULL;

  staged->fd = sb_create_for_user (
      staged->landed_fd, staged->name,
      attributes != NULL ? 0600 : (mode & SB_NEW_FILE_MODE) | S_IRUSR | S_IWUSR);
  if (!sb_check_call (staged->fd, error) || !fill (staged, fd, st, error))
    return NULL;

  /* A file whose owner cannot be given back is still better than none. */
  if (attributes != NULL)
    sb_attributes_apply (staged->fd, attributes, NULL);
  return g_steal_pointer (&staged);
}

static SbStaged *
copy_file (SbTree *tree, const SbPlace *source, const SbPlace *target, const char *attributes,
           mode_t mode, GError **error)
{
  g_autofd int fd = sb_place_open (source, O_RDONLY, error);
  g_autoptr (SbStaged) staged = NULL;

  if (fd >= 0)
    staged = target != NULL ? land_file (tree, fd, &source->st, target, attributes, mode, error)
                            : sb_staged_new_copy (tree, fd, &source->st, error);

  return staged != NULL && sb_place_check_unchanged (source, error) &&
                 sb_marks_copy (tree, fd, source->path, staged->fd, error)
             ? g_steal_pointer (&staged)
             : NULL;
}

static SbStaged *
copy_link (SbTree *tree, const SbPlace *source, const SbPlace *target, GError **error)
{
  g_autoptr (SbStaged) staged =
      target != NULL ? staged_new_beside (tree, target, error) : staged_new (tree);
  char text[PATH_MAX] = "";

  if (staged == NULL ||
      !sb_check_call (readlinkat (source->folder_fd, source->name, text, sizeof text - 1), error) ||
      !sb_check_call (symlinkat (text, get_folder (staged), staged->name), error))
    return NULL;

  utimensat (get_folder (staged), staged->name,
             (struct timespec[]){ source->st.st_atim, source->st.st_mtim }, AT_SYMLINK_NOFOLLOW);
  return g_steal_pointer (&staged);
}

SbStaged *
sb_staged_new_for (SbTree *tree, const SbPlace *source, const SbPlace *target,
                   const char *attributes, mode_t mode, GError **error)
{
  const SbPlace *in_share = target != NULL && target->share != NULL ? target : NULL;
  SbStaged *staged = S_ISLNK (source->st.st_mode)
                         ? copy_link (tree, source, in_share, error)
                         : copy_file (tree, source, in_share, attributes, mode, error);

  if (staged != NULL)
    staged->is_finished = TRUE;
  return staged;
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
  int fd = openat (get_folder (staged), staged->name, flags | O_CLOEXEC);

  sb_check_call (fd, error);
  return fd;
}

gboolean
sb_staged_locate (SbStaged *staged, SbPlace *place, GError **error)
{
  *place = (SbPlace){ .folder_fd = get_folder (staged), .name = staged->name, .exists = TRUE };
  return sb_check_call (fstatat (place->folder_fd, place->name, &place->st, AT_SYMLINK_NOFOLLOW),
                        error);
}

static gboolean
land (SbStaged *staged, const SbPlace *place, GError **error)
{
  g_autofree char *attributes = NULL;
  g_autoptr (SbStaged) landed = NULL;
  SbStaged old = *staged;
  SbPlace source;

  if ((place->exists && (attributes = sb_attributes_read (place, error)) == NULL) ||
      !sb_staged_locate (staged, &source, error) ||
      (landed = sb_staged_new_for (staged->tree, &source, place, attributes, staged->mode,
                                   error)) == NULL)
    return FALSE;

  /* This time, to learn whether any of them was lost. */
  if (attributes != NULL && !sb_attributes_apply (landed->fd, attributes, error))
    return FALSE;

  *staged = *landed;
  *landed = old;
  return TRUE;
}

gboolean
sb_staged_finish (SbStaged *staged, const SbPlace *place, GError **error)
{
  if (staged->is_finished)
    return TRUE;
  if (place->share != NULL)
    return land (staged, place, error);

  if (place->exists)
    fchmodat (staged->tree->staging_fd, staged->name, place->st.st_mode & 0777, 0);
  return TRUE;
}

static void
forget_name (SbStaged *staged)
{
  if (staged->landed_fd >= 0)
    unlinkat (staged->tree->staging_fd, staged->name, 0);
  sb_clear_fd (&staged->landed_fd);
  g_clear_pointer (&staged->name, g_free);
}

gboolean
sb_staged_put (SbStaged *staged, int folder_fd, const char *name, GError **error)
{
  if (!sb_check_call (
          sb_quota_rename (staged->tree, get_folder (staged), staged->name, folder_fd, name),
          error))
    return FALSE;

  forget_name (staged);
  return TRUE;
}

gboolean
sb_staged_put_at (SbStaged *staged, const SbPlace *place, GError **error)
{
  if (!sb_quota_rename_to (staged->tree, get_folder (staged), staged->name, place, error))
    return FALSE;

  forget_name (staged);
  return TRUE;
}

void
sb_staged_free (SbStaged *staged)
{
  sb_clear_fd (&staged->fd);
  if (staged->name != NULL)
    {
      sb_quota_unlink (staged->tree, get_folder (staged), staged->name, 0);
      forget_name (staged);
    }
  g_free (staged);
}
