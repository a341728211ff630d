/* SPDX-License-Identifier: MIT */

#include "files/rules.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/reason.h"

#define LAUNCHER ".desktop"

static gboolean
refuse (const char *what, GError **error)
{
  return sb_fail_with_errno_for (
      error, SB_REASON ("share-protected"), EACCES,
      "In a shared folder, a tool cannot make, change, move or remove %s. It may move or remove the "
      "folder that holds one.",
      what);
}

/* FAT and SMB drop a final dot or space, which would turn a name that passed into another. */
gboolean
sb_rules_check_portable (const SbShare *share, const char *path, GError **error)
{
  const char *relative = sb_share_get_relative (share, path);
  const char *last = relative + strlen (relative) - 1;

  if (!share->ignores_case)
    return TRUE;
  if (strpbrk (relative, "\"*:<>?\\|") == NULL && *last != '.' && *last != ' ' &&
      strstr (relative, "./") == NULL && strstr (relative, " /") == NULL)
    return TRUE;

  return sb_fail_with_errno (
      error, EINVAL,
      "On that drive, a name cannot end in a dot or a space, or hold any of \" * : < > ? \\ |");
}

gboolean
sb_rules_check_path (SbTree *tree, const char *path, GError **error)
{
  const SbShare *share = sb_tree_find_share (tree, path);
  const char *relative = share != NULL ? sb_share_get_relative (share, path) : "";
  const char *extension = strrchr (relative, '.');

  if (*relative == '\0')
    return TRUE;
  if (strstr (relative, "/.") != NULL)
    return refuse ("a hidden file or folder, or anything in one", error);
  if (extension != NULL && g_ascii_strcasecmp (extension, LAUNCHER) == 0)
    return refuse ("a " LAUNCHER " file", error);

  return sb_rules_check_portable (share, path, error);
}

gboolean
sb_rules_check_start (const SbShare *share, const char *bytes, gsize length, GError **error)
{
  gboolean is_program = (length >= 2 && (memcmp (bytes, "#!", 2) == 0)) ||
                        (length >= SELFMAG && memcmp (bytes, ELFMAG, SELFMAG) == 0);

  return share == NULL || !share->marks_all_executable || !is_program ||
         refuse ("an executable", error);
}

static gboolean
check_content (const SbShare *share, const SbPlace *place, GError **error)
{
  g_autofd int fd = sb_place_open (place, O_RDONLY, error);
  char start[SB_PROGRAM_MARK_BYTES];
  gssize length;

  return fd >= 0 && sb_check_call (length = pread (fd, start, sizeof start, 0), error) &&
         sb_rules_check_start (share, start, length, error);
}

gboolean
sb_rules_check_source (const SbShare *share, const SbPlace *source, GError **error)
{
  if (share == NULL || !S_ISREG (source->st.st_mode))
    return TRUE;
  if (share->marks_all_executable)
    return check_content (share, source, error);

  return (source->st.st_mode & 0111) == 0 || refuse ("an executable", error);
}

gboolean
sb_rules_check_place (SbTree *tree, const SbPlace *place, GError **error)
{
  return sb_rules_check_path (tree, place->path, error) &&
         (!place->exists || sb_rules_check_source (place->share, place, error));
}
