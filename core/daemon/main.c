/* SPDX-License-Identifier: MIT */

/* sunabad: one for each user and data folder. */

#include <fcntl.h>
#include <gio/gio.h>
#include <locale.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/places.h"
#include "build-config.h"
#include "daemon/daemon.h"
#include "files/attributes.h"

#define MAX_LOG_BYTES SB_MIB
#define LOCK_WAIT_US (5 * G_USEC_PER_SEC)
#define LOCK_RETRY_US 5000

/* The lock lasts until the process ends. A daemon without a socket is on its
 * way out, or was killed and is still being torn down, so that is waited for. */
static gboolean
take_lock (int folder_fd, gboolean wait, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + (wait ? LOCK_WAIT_US : 0);
  g_autofree char *folder = sb_data_path (NULL);
  int fd = openat (folder_fd, "daemon.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);

  if (fd < 0)
    return sb_fail_errno (error, "Cannot write in the data folder %s", folder);

  while (flock (fd, LOCK_EX | LOCK_NB) < 0)
    {
      if (g_get_monotonic_time () >= deadline)
        return sb_fail (error, SB_ERROR_BUSY, "Another daemon uses %s. End it with: sunaba stop",
                        folder);
      g_usleep (LOCK_RETRY_US);
    }

  return TRUE;
}

/* The frontend that started us reads our stderr until it closes: an error
 * before this point reaches the user, and the end of it says that we listen. */
static void
switch_to_log (int folder_fd)
{
  g_autofd int fd =
      openat (folder_fd, "sunabad.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  struct stat st;

  if (fd >= 0 && fstat (fd, &st) == 0 && st.st_size > (off_t) MAX_LOG_BYTES &&
      ftruncate (fd, 0) < 0)
    sb_clear_fd (&fd);

  dup2 (fd >= 0 ? fd : STDOUT_FILENO, STDERR_FILENO);
}

/* MCP clients drop the variable by which plugins find the keyring and the desktop. */
static void
find_session_bus (void)
{
  g_autofree char *path = sb_runtime_path ("bus");
  g_autofree char *escaped = g_dbus_address_escape_value (path);
  g_autofree char *address = g_strconcat ("unix:path=", escaped, NULL);

  if (g_file_test (path, G_FILE_TEST_EXISTS))
    g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, FALSE);
}

static void
prepare_process (gboolean on_demand)
{
  struct rlimit files;

  /* Messages go into replies, which are in English and UTF-8. */
  (void) setlocale (LC_CTYPE, "C.UTF-8");
  (void) signal (SIGPIPE, SIG_IGN);
  sb_take_umask ();
  find_session_bus ();
  g_log_writer_default_set_use_stderr (TRUE);

  /* A client that ends its server's process group must not end us. */
  if (on_demand)
    setsid ();

  if (getrlimit (RLIMIT_NOFILE, &files) == 0)
    {
      files.rlim_cur = files.rlim_max;
      setrlimit (RLIMIT_NOFILE, &files);
    }
}

static gboolean
serve (gboolean on_demand, GError **error)
{
  g_autofd int folder_fd = sb_open_data_folder (error);
  g_autoptr (SbDaemon) daemon = NULL;

  if (folder_fd < 0 || !take_lock (folder_fd, on_demand, error))
    return FALSE;

  daemon = sb_daemon_new (folder_fd, on_demand, error);
  if (daemon == NULL)
    return FALSE;

  if (on_demand)
    switch_to_log (folder_fd);
  sb_daemon_run (daemon);
  return TRUE;
}

int
main (int argc, char **argv)
{
  gboolean on_demand = FALSE;
  gboolean version = FALSE;
  const GOptionEntry entries[] = {
    { "on-demand", 0, 0, G_OPTION_ARG_NONE, &on_demand,
      "Log to the data folder, and exit when idle", NULL },
    { "version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  g_option_context_set_summary (options,
                                "The Sunaba daemon. The other programs start it when needed.");
  g_option_context_add_main_entries (options, entries, NULL);
  if (!g_option_context_parse (options, &argc, &argv, &error) || argc > 1)
    {
      g_printerr ("sunabad: %s\n", error != NULL ? error->message : "It takes no arguments");
      return 2;
    }

  if (version)
    {
      g_print ("sunabad %s\n", SB_VERSION);
      return EXIT_SUCCESS;
    }

  prepare_process (on_demand);
  if (serve (on_demand, &error))
    return EXIT_SUCCESS;

  g_printerr ("sunabad: %s\n", error->message);
  return EXIT_FAILURE;
}
