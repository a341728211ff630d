/* SPDX-License-Identifier: MIT */

#include "files/spelling.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/error.h"

#define AS_GIVEN ""
#define MEMORY_US (2 * G_TIME_SPAN_SECOND)

struct SbSpelling
{
  GHashTable *names; /* a folder's path with a folded name → that name as it is stored */
  gint64 since_us;
};

SbSpelling *
sb_spelling_new (void)
{
  SbSpelling *spelling = g_new0 (SbSpelling, 1);

  spelling->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return spelling;
}

void
sb_spelling_free (SbSpelling *spelling)
{
  g_hash_table_unref (spelling->names);
  g_free (spelling);
}

void
sb_spelling_forget (SbSpelling *spelling)
{
  g_hash_table_remove_all (spelling->names);
  spelling->since_us = g_get_monotonic_time ();
}

/* Letter by letter, as FAT and NTFS do. g_utf8_casefold() would take "ß" for "ss". */
char *
sb_fold_case (const char *text)
{
  GString *folded;

  if (!g_utf8_validate (text, -1, NULL))
    return g_ascii_strup (text, -1);

  for (folded = g_string_new (NULL); *text != '\0'; text = g_utf8_next_char (text))
    g_string_append_unichar (folded, g_unichar_toupper (g_utf8_get_char (text)));
  return g_string_free (folded, FALSE);
}

static char *
make_key (const char *folder, const char *name)
{
  g_autofree char *folded = sb_fold_case (name);

  return g_strconcat (folder, "/", folded, NULL);
}

static void
remember_folder (SbSpelling *spelling, int folder_fd, const char *folder)
{
  int fd = openat (folder_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *listing = fd >= 0 ? fdopendir (fd) : NULL;
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (listing == NULL)
    {
      sb_clear_fd (&fd);
      return;
    }

  for (const struct dirent *entry; (entry = readdir (listing)) != NULL;)
    {
      char *key = make_key (folder, entry->d_name);

      /* Some file systems fold only ASCII, and so can hold two names that are one to us. */
      g_hash_table_insert (
          spelling->names, key,
          g_strdup (g_hash_table_add (seen, g_strdup (key)) ? entry->d_name : AS_GIVEN));
    }
  g_hash_table_insert (spelling->names, make_key (folder, "."), g_strdup ("."));
  closedir (listing);
}

static gboolean
exists (int folder_fd, const char *name)
{
  struct stat st;

  return fstatat (folder_fd, name, &st, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Returns NULL if @name exists, and is not listed in any letter case.
 *
 * The listing is asked before the kernel is. With FUSE, that would remember another spelling of a
 * name for a while after the file has gone. */
static const char *
correct_name (SbSpelling *spelling, int folder_fd, const char *folder, const char *name)
{
  g_autofree char *listed = make_key (folder, ".");
  g_autofree char *key = make_key (folder, name);
  const char *stored;

  if (!g_hash_table_contains (spelling->names, listed))
    remember_folder (spelling, folder_fd, folder);

  stored = g_hash_table_lookup (spelling->names, key);
  if (g_strcmp0 (stored, AS_GIVEN) == 0)
    return name;
  if (stored != NULL && exists (folder_fd, stored))
    return stored;

  /* If it is made next, this is its spelling. */
  if (!exists (folder_fd, name))
    {
      g_hash_table_insert (spelling->names, g_steal_pointer (&key), g_strdup (name));
      return name;
    }

  g_hash_table_remove (spelling->names, key);
  remember_folder (spelling, folder_fd, folder);
  stored = g_hash_table_lookup (spelling->names, key);
  return g_strcmp0 (stored, AS_GIVEN) == 0 ? name : stored;
}

char *
sb_spelling_correct (SbSpelling *spelling, int root_fd, const char *path, gsize start,
                     GError **error)
{
  g_autoptr (GString) correct = g_string_new_len (path, (gssize) start);
  g_auto (GStrv) names = g_strsplit (path + start + (path[start] == '/'), "/", -1);
  g_autofd int folder_fd = fcntl (root_fd, F_DUPFD_CLOEXEC, 3);

  if (g_get_monotonic_time () > spelling->since_us + MEMORY_US)
    sb_spelling_forget (spelling);

  for (char **name = names; *name != NULL; name++)
    {
      g_autofd int parent_fd = g_steal_fd (&folder_fd);
      const char *stored =
          parent_fd >= 0 ? correct_name (spelling, parent_fd, correct->str, *name) : *name;

      if (stored == NULL)
        {
          sb_fail_with_errno (error, EACCES,
                              "That is another name of a file. Spell it as its folder lists it.");
          return NULL;
        }

      g_string_append (g_string_append_c (correct, '/'), stored);
      if (parent_fd >= 0 && name[1] != NULL)
        folder_fd = openat (parent_fd, stored, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    }

  return g_string_free (g_steal_pointer (&correct), FALSE);
}
