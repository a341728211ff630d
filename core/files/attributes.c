/* SPDX-License-Identifier: MIT */

#include "files/attributes.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/error.h"

#define PRIVATE_UMASK 077
#define ACL "system.posix_acl_access"

/* Mode, owner and group; then each extended attribute's name and value. */
#define TYPE "(uuua(ayay))"

static mode_t users_umask = PRIVATE_UMASK;

void
sb_take_umask (void)
{
  users_umask = umask (PRIVATE_UMASK);
}

mode_t
sb_mask_for_user (mode_t mode)
{
  return mode & ~users_umask;
}

/* The kernel applies the umask, since only it knows whether a default ACL comes first. */
int
sb_create_for_user (int folder_fd, const char *name, mode_t mode)
{
  mode_t own = umask (users_umask);
  int fd = openat (folder_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);

  umask (own);
  return fd;
}

int
sb_make_folder_for_user (int folder_fd, const char *name)
{
  mode_t own = umask (users_umask);
  int result = mkdirat (folder_fd, name, 0777);

  umask (own);
  return result;
}

static gboolean
read_extended (int fd, GVariantBuilder *builder, GError **error)
{
  g_autofree char *names = g_malloc (XATTR_LIST_MAX);
  g_autofree char *value = g_malloc (XATTR_SIZE_MAX);
  gssize total = flistxattr (fd, names, XATTR_LIST_MAX);

  if (total < 0)
    return errno == ENOTSUP || sb_check_call (total, error);

  for (const char *name = names; name < names + total; name += strlen (name) + 1)
    {
      gssize length = fgetxattr (fd, name, value, XATTR_SIZE_MAX);

      if (!sb_check_call (length, error))
        return FALSE;
      g_variant_builder_add (builder, "(^ay@ay)", name,
                             g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, value, length, 1));
    }

  return TRUE;
}

char *
sb_attributes_read (const SbPlace *place, GError **error)
{
  g_auto (GVariantBuilder) extended = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ayay)"));
  g_autofd int fd = openat (place->folder_fd, place->name,
                            O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  g_autoptr (GVariant) all = NULL;

  if (!sb_check_call (fd, error) || !read_extended (fd, &extended, error))
    return NULL;

  all = g_variant_ref_sink (g_variant_new (TYPE, place->st.st_mode & ALLPERMS, place->st.st_uid,
                                           place->st.st_gid, &extended));
  return g_variant_print (all, FALSE);
}

/* Setting a security label may be refused even where it would change nothing. */
static gboolean
set_extended (int fd, const char *name, GVariant *value)
{
  gsize length = g_variant_get_size (value);
  const char *bytes = length > 0 ? g_variant_get_data (value) : "";
  g_autofree char *present = g_malloc (length + 1);

  return (fgetxattr (fd, name, present, length + 1) == (gssize) length &&
          memcmp (present, bytes, length) == 0) ||
         fsetxattr (fd, name, bytes, length, 0) == 0;
}

gboolean
sb_attributes_apply (int fd, const char *attributes, GError **error)
{
  g_autoptr (GVariant) all = g_variant_parse (G_VARIANT_TYPE (TYPE), attributes, NULL, NULL, NULL);
  g_autoptr (GVariantIter) extended = NULL;
  const char *lost = NULL;
  guint32 mode, owner, group;
  const char *name;
  GVariant *value;
  struct stat st;

  if (all == NULL || fstat (fd, &st) < 0)
    return sb_fail_with_errno (error, EIO, "Its attributes cannot be read.");

  g_variant_get (all, TYPE, &mode, &owner, &group, &extended);
  if ((st.st_uid != owner || st.st_gid != group) && fchown (fd, owner, group) < 0)
    lost = "owner or group";

  /* It may have inherited one from its folder. */
  fremovexattr (fd, ACL);
  for (; g_variant_iter_next (extended, "(^&ay@ay)", &name, &value); g_variant_unref (value))
    if (!set_extended (fd, name, value))
      lost = "extended attributes";

  if (fchmod (fd, mode) < 0 && (st.st_mode & ALLPERMS) != mode)
    lost = "mode";

  return lost == NULL ||
         sb_fail_with_errno (
             error, EPERM,
             "The file would lose its %s, so it was not replaced. Write a new one beside it.",
             lost);
}

void
sb_attributes_restore (const SbPlace *place, const char *attributes)
{
  g_autofd int fd = attributes != NULL ? openat (place->folder_fd, place->name,
                                                 O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                                       : -1;

  if (fd >= 0)
    sb_attributes_apply (fd, attributes, NULL);
}
