/* SPDX-License-Identifier: MIT */

#include "base/places.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/reason.h"
#include "build-config.h"

gboolean
sb_has_own_home (void)
{
  const char *home = g_getenv ("SUNABA_HOME");

  return home != NULL && *home != '\0';
}

char *
sb_runtime_path (const char *name)
{
  g_autofree char *usual = g_strdup_printf ("/run/user/%u", (guint) getuid ());
  const char *folder = g_getenv ("XDG_RUNTIME_DIR");

  return g_build_filename (folder != NULL ? folder : usual, name, NULL);
}

static char *
build_path (const char *xdg_folder, const char *name)
{
  g_autofree char *folder = sb_has_own_home ()
                                ? g_canonicalize_filename (g_getenv ("SUNABA_HOME"), NULL)
                                : g_build_filename (xdg_folder, "sunaba", NULL);

  return g_build_filename (folder, name, NULL);
}

char *
sb_config_path (void)
{
  return build_path (g_get_user_config_dir (), "config.ini");
}

char *
sb_data_path (const char *name)
{
  return build_path (g_get_user_data_dir (), name);
}

int
sb_open_data_folder (GError **error)
{
  g_autofree char *path = sb_data_path (NULL);
  int fd = -1;

  if (g_mkdir_with_parents (path, 0700) < 0 ||
      (fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
    {
      sb_fail_errno (error, "Cannot use the data folder %s", path);
      sb_explain (error, SB_REASON ("data-folder", path));
    }

  return fd;
}

/* An address holds 107 bytes, and the folder's path may be longer. */
struct sockaddr_un
sb_socket_address (int data_folder_fd)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };

  g_snprintf (address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", data_folder_fd);
  return address;
}

char *
sb_program_path (const char *name)
{
  g_autofree char *self = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (self != NULL ? self : SB_BINDIR "/");

  return g_build_filename (folder, name, NULL);
}

/* In the build folder the parts lie beside the programs. */
static gboolean
is_installed (void)
{
  g_autofree char *beside = sb_program_path ("sunaba-worker");

  return !g_file_test (beside, G_FILE_TEST_EXISTS);
}

char *
sb_locale_path (void)
{
  return sb_program_path (is_installed () ? SB_LOCALE_FROM_BINDIR : "po");
}

char *
sb_part_path (const char *name)
{
  g_autofree char *folder = sb_program_path (is_installed () ? SB_PARTS_FROM_BINDIR : ".");

  return g_canonicalize_filename (name, folder);
}
