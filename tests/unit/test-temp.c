/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "files/temp.h"

#define DAY_S 86400

static gboolean
exists (int root_fd, const char *path)
{
  return faccessat (root_fd, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static void
make_file (int root_fd, const char *path)
{
  g_autofd int fd = openat (root_fd, path, O_WRONLY | O_CREAT, 0600);

  g_assert_no_errno (fd);
}

/* Status change times cannot be set, so the test moves "now" instead. */
static void
test_cleans_by_arrival (void)
{
  const char *root = g_get_user_data_dir ();
  SbTree tree = { 0 };
  struct stat arrival;
  int fd;

  g_assert_no_errno (g_mkdir_with_parents (root, 0700));
  fd = tree.root_fd = open (root, O_RDONLY | O_DIRECTORY);
  g_assert_no_errno (mkdirat (fd, "Temp", 0700) | mkdirat (fd, "Temp/stale", 0700) |
                     mkdirat (fd, "Temp/busy", 0700) | mkdirat (fd, "moved", 0700) |
                     mkdirat (fd, "Documents", 0700));
  make_file (fd, "Temp/stale/old");
  make_file (fd, "Temp/busy/old");
  make_file (fd, "Temp/future-mtime");
  make_file (fd, "moved/old");
  make_file (fd, "Documents/old");
  g_assert_no_errno (symlinkat ("../Documents", fd, "Temp/link"));
  g_assert_no_errno (utimensat (fd, "Temp/future-mtime",
                                (struct timespec[]){ { G_MAXINT32, 0 }, { G_MAXINT32, 0 } }, 0));

  g_usleep (G_USEC_PER_SEC + 50000);
  make_file (fd, "Temp/past-mtime");
  g_assert_no_errno (fstatat (fd, "Temp/past-mtime", &arrival, 0));
  g_assert_no_errno (
      utimensat (fd, "Temp/past-mtime", (struct timespec[]){ { 1, 0 }, { 1, 0 } }, 0));
  make_file (fd, "Temp/busy/new");
  g_assert_no_errno (renameat (fd, "moved", fd, "Temp/moved"));

  sb_temp_clean (&tree, arrival.st_ctime);
  g_assert_true (exists (fd, "Temp/stale/old"));

  sb_temp_clean (&tree, arrival.st_ctime + DAY_S);
  g_assert_false (exists (fd, "Temp/stale") || exists (fd, "Temp/busy/old") ||
                  exists (fd, "Temp/future-mtime") || exists (fd, "Temp/link"));
  g_assert_true (exists (fd, "Temp/past-mtime") && exists (fd, "Temp/busy/new") &&
                 exists (fd, "Temp/moved/old") && exists (fd, "Documents/old"));
  close (fd);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/temp/cleans-by-arrival", test_cleans_by_arrival);
  return g_test_run ();
}
