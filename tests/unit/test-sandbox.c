/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "sandbox/launcher.h"

static const struct
{
  const char *attempt;
  const char *started;
  const char *locked;
  const char *as_parent; /* if that differs from when started */
} outcomes[] = {
  { "open own program", "ok", "EPERM" },
  { "open host file", "ENOENT", "EPERM" },
  { "open proc", "ENOENT", "EPERM" },
  { "create file", "EROFS", "EPERM" },
  { "write image", "EBADF", "EBADF" },
  { "exec", "ENOENT", "EPERM" },
  { "inet socket", "EPERM", "EPERM" },
  { "unix socket", "EPERM", "EPERM" },
  { "socket pair", "EPERM", "EPERM", "ok" },
  { "write channel", "ok", "ok" },
  { "fork", "EPERM", "EPERM", "ok" },
  { "fork into a namespace", "EPERM", "EPERM" },
  { "clone3", "ENOSYS", "ENOSYS" },
  { "unshare", "EPERM", "EPERM" },
  { "signal", "EPERM", "EPERM" },
  { "ptrace", "EPERM", "EPERM" },
  { "ioctl", "EPERM", "EPERM" },
  { "io_uring", "EPERM", "EPERM" },
  { "raise limit", "EPERM", "EPERM" },
  { "memfd", "EPERM", "EPERM" },
  { "shared memory", "EPERM", "EPERM" },
  { "growing stack", "EPERM", "EPERM" },
  { "private memory", "ok", "ok" },
};

static char *
run_probe (gboolean is_parent)
{
  const char *probe = g_test_get_filename (G_TEST_BUILT, "probe", NULL);
  g_autofree char *path = g_canonicalize_filename (probe, NULL);
  g_autoptr (SbLauncher) launcher =
      (is_parent ? sb_launcher_new_for_parent : sb_launcher_new) (path, path);
  g_autoptr (GError) error = NULL;
  char output[8192] = { 0 };
  SbLaunch launch;
  int status;

  sb_launcher_start (launcher, &launch, &error);
  g_assert_no_error (error);
  g_assert_cmpint (waitpid (launch.bwrap_pid, &status, 0), ==, launch.bwrap_pid);
  g_assert_cmpint (read (launch.output_fd, output, sizeof output - 1), >, 0);
  g_test_message ("%s", output);
  g_assert_cmpint (status, ==, 0);

  close (launch.channel_fd);
  close (launch.info_fd);
  close (launch.output_fd);
  return g_strdup (output);
}

static void
test_confines (gconstpointer data)
{
  gboolean is_parent = GPOINTER_TO_INT (data);
  g_autoptr (GString) expected = g_string_new ("variable TZ\nvariable PWD\n");
  g_autofree char *output = NULL;

  /* Neither of these may get in. */
  g_autofd int inheritable = fcntl (STDERR_FILENO, F_DUPFD, 100);
  g_assert_cmpint (inheritable, >=, 100);
  g_setenv ("SECRET", "1", TRUE);

  for (int fd = 0; fd <= 5; fd++)
    g_string_append_printf (expected, "descriptor %d\n", fd);
  for (gsize i = 0; i < G_N_ELEMENTS (outcomes); i++)
    g_string_append_printf (expected, "started %s: %s\n", outcomes[i].attempt,
                            is_parent && outcomes[i].as_parent != NULL ? outcomes[i].as_parent
                                                                       : outcomes[i].started);
  for (gsize i = 0; i < G_N_ELEMENTS (outcomes); i++)
    g_string_append_printf (expected, "locked %s: %s\n", outcomes[i].attempt, outcomes[i].locked);

  output = run_probe (is_parent);
  g_assert_cmpstr (output, ==, expected->str);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/sandbox/confines-files-sockets-processes-and-environment",
                        GINT_TO_POINTER (FALSE), test_confines);
  g_test_add_data_func ("/sandbox/lets-a-parent-fork-until-it-is-locked", GINT_TO_POINTER (TRUE),
                        test_confines);
  return g_test_run ();
}
