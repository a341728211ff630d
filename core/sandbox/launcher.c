/* SPDX-License-Identifier: MIT */

#include "sandbox/launcher.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/bounds.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "base/host-protocol.h"
#include "base/path.h"
#include "base/places.h"
#include "base/worker-protocol.h"
#include "sandbox/spawn.h"
#include "sandbox/syscalls.h"
#include "sandbox/zones.h"

/* The descriptors that only bubblewrap uses follow the worker's. */
#define START_FILTER_FD 6
#define INFO_FD 7
#define ZONES_FD 8
#define N_FDS 9
G_STATIC_ASSERT (START_FILTER_FD == SB_WORKER_FILTER_FD + 1);

#define PROGRAM_FOLDER "/program"
#define WAYLAND_SOCKET "/run/display/wayland"
#define X11_AUTHORITY "/run/display/authority"

struct SbLauncher
{
  char *program;
  char *image; /* NULL for a plugin */
  SbFilter filter;
  GPtrArray *args;    /* beyond those of every sandbox */
  GPtrArray *mounted; /* the real paths of the system's folders that it sees */
};

/* clang-format off */
static const char *const isolation[] = {
  /* No network, and no view of other processes. --unshare-all alone would go
   * on without a user namespace. */
  "--unshare-all", "--unshare-user",

  /* Nobody in particular, also when the daemon is root. */
  "--uid", "65534", "--gid", "65534", "--cap-drop", "ALL", "--hostname", "sunaba",

  /* No terminal to type into, and no life after the daemon. */
  "--new-session", "--die-with-parent",

  /* The worker is the only process, so the pid that we are told is the one to limit. */
  "--as-pid-1", "--info-fd", G_STRINGIFY (INFO_FD),

  "--seccomp", G_STRINGIFY (START_FILTER_FD),
  "--clearenv", "--chdir", "/",
  "--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache",
  NULL,
};
/* clang-format on */

static const char *const library_folders[] = { "/usr/lib", "/usr/lib64", "/lib", "/lib64", NULL };

/* What libraries of any kind expect beside themselves. */
static const char *const plugin_folders[] = { "/etc/alternatives", "/usr/local/lib",
                                              "/usr/share/zoneinfo", NULL };

G_GNUC_NULL_TERMINATED static void
add_args (SbLauncher *launcher, ...)
{
  va_list args;

  va_start (args, launcher);
  for (const char *arg; (arg = va_arg (args, const char *)) != NULL;)
    g_ptr_array_add (launcher->args, g_strdup (arg));
  va_end (args);
}

static void
mount_system_path (SbLauncher *launcher, const char *path)
{
  g_autofree char *target = g_file_read_link (path, NULL);
  char *real = target == NULL ? realpath (path, NULL) : NULL;

  if (target != NULL)
    add_args (launcher, "--symlink", target, path, NULL);
  else if (real != NULL)
    {
      add_args (launcher, "--ro-bind-try", path, path, NULL);
      g_ptr_array_add (launcher->mounted, real);
    }
}

/* A name may end in a star, for software whose folder is named after its version. */
static void
mount_system_paths (SbLauncher *launcher, const char *const *paths)
{
  for (; *paths != NULL; paths++)
    {
      gboolean is_pattern = g_str_has_suffix (*paths, "*") && !g_str_has_suffix (*paths, "/*");
      g_autofree char *parent = g_path_get_dirname (*paths);
      g_autoptr (GDir) folder = is_pattern ? g_dir_open (parent, 0, NULL) : NULL;

      if (!is_pattern)
        mount_system_path (launcher, *paths);
      for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
        {
          g_autofree char *path = g_build_filename (parent, name, NULL);

          if (strncmp (path, *paths, strlen (*paths) - 1) == 0)
            mount_system_path (launcher, path);
        }
    }
}

SbLauncher *
sb_launcher_new (const char *program, const char *image)
{
  SbLauncher *launcher = g_new (SbLauncher, 1);

  *launcher = (SbLauncher){ g_strdup (program), g_strdup (image), SB_FILTER_START,
                            g_ptr_array_new_null_terminated (0, g_free, TRUE),
                            g_ptr_array_new_with_free_func (g_free) };
  mount_system_paths (launcher, library_folders);
  return launcher;
}

SbLauncher *
sb_launcher_new_for_parent (const char *program, const char *image)
{
  SbLauncher *launcher = sb_launcher_new (program, image);

  launcher->filter = SB_FILTER_PARENT;
  return launcher;
}

/* A parser has no /proc: through it, an input's descriptor could be opened again for writing.
 * A browser is handed no file's descriptor. */
SbLauncher *
sb_launcher_new_for_plugin (const char *program, SbProfile profile, const char *folder,
                            const char *const *system_paths, guint tmp_mb)
{
  SbLauncher *launcher = sb_launcher_new (program, NULL);
  g_autofree char *tmp_bytes = g_strdup_printf ("%zu", tmp_mb * SB_MIB);

  launcher->filter = profile == SB_PROFILE_BROWSER ? SB_FILTER_BROWSER : SB_FILTER_PARSER;
  if (profile == SB_PROFILE_BROWSER)
    {
      mount_system_paths (launcher, (const char *const[]){ "/bin", "/usr", NULL });
      add_args (launcher, "--proc", "/proc", NULL);
    }
  /* Parsers such as poppler free small blocks by the thousand, and soon want them again. */
  else
    add_args (launcher, "--setenv", "GLIBC_TUNABLES", "glibc.malloc.tcache_count=4096", NULL);
#ifdef __SANITIZE_ADDRESS__
  add_args (launcher, "--setenv", "G_SLICE", "always-malloc", NULL);
#endif
  mount_system_paths (launcher, plugin_folders);
  mount_system_paths (launcher, system_paths);
  add_args (launcher, "--ro-bind", folder, SB_HOST_PLUGIN_FOLDER, "--dev", "/dev", "--remount-ro",
            "/dev", "--size", tmp_bytes, "--tmpfs", "/tmp", NULL);
  add_args (launcher, "--setenv", "HOME", "/tmp", "--setenv", "LC_ALL", "C.UTF-8", "--setenv",
            "PATH", "/usr/bin", NULL);
  return launcher;
}

void
sb_launcher_add_program (SbLauncher *launcher, const char *path, gboolean with_folder)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *inside = g_build_filename (PROGRAM_FOLDER, name, NULL);

  for (guint i = 0; i < launcher->mounted->len; i++)
    if (sb_path_is_within (path, launcher->mounted->pdata[i]))
      {
        add_args (launcher, "--setenv", "SUNABA_PROGRAM", path, NULL);
        return;
      }

  add_args (launcher, "--ro-bind", with_folder ? folder : path,
            with_folder ? PROGRAM_FOLDER : inside, "--setenv", "SUNABA_PROGRAM", inside, NULL);
}

void
sb_launcher_add_cache (SbLauncher *launcher, const char *folder)
{
  add_args (launcher, "--bind", folder, SB_HOST_CACHE_FOLDER, NULL);
}

/* An X11 cookie is filed under the display's number and the machine's name, so both stay. */
void
sb_launcher_add_display (SbLauncher *launcher, const SbDisplay *display)
{
  g_autofree char *name = NULL;

  if (launcher->filter == SB_FILTER_BROWSER)
    launcher->filter = SB_FILTER_WINDOW;
  if (display->wayland_socket != NULL)
    {
      add_args (launcher, "--ro-bind", display->wayland_socket, WAYLAND_SOCKET, "--setenv",
                "WAYLAND_DISPLAY", WAYLAND_SOCKET, "--setenv", "XDG_RUNTIME_DIR", "/tmp", NULL);
      return;
    }

  name = g_strdelimit (g_path_get_basename (display->x11_socket), "X", ':');
  add_args (launcher, "--ro-bind", display->x11_socket, display->x11_socket, "--setenv", "DISPLAY",
            name, "--hostname", g_get_host_name (), NULL);
  if (display->x11_authority != NULL)
    add_args (launcher, "--ro-bind-try", display->x11_authority, X11_AUTHORITY, "--setenv",
              "XAUTHORITY", X11_AUTHORITY, NULL);
}

void
sb_launcher_hide (SbLauncher *launcher, const char *folder)
{
  g_autofree char *real = realpath (folder, NULL);

  for (guint i = 0; real != NULL && i < launcher->mounted->len; i++)
    if (sb_path_is_within (real, launcher->mounted->pdata[i]))
      {
        add_args (launcher, "--tmpfs", real, "--remount-ro", real, NULL);
        return;
      }
}

void
sb_launcher_free (SbLauncher *launcher)
{
  g_ptr_array_unref (launcher->args);
  g_ptr_array_unref (launcher->mounted);
  g_free (launcher->program);
  g_free (launcher->image);
  g_free (launcher);
}

static void
stamp_file (GString *stamp, const char *path)
{
  struct stat st;

  if (stat (path, &st) == 0)
    g_string_append_printf (stamp, "%ju:%ju:%jd.%ld", (uintmax_t) st.st_dev, (uintmax_t) st.st_ino,
                            (intmax_t) st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
  g_string_append_c (stamp, '\n');
}

char *
sb_launcher_get_stamp (SbLauncher *launcher, const char *module)
{
  GString *stamp = g_string_new (NULL);

  g_string_printf (stamp, "%" G_GUINT64_FORMAT "\n", sb_zones_get_stamp ());
  stamp_file (stamp, "/var/lib/dpkg/status");
  stamp_file (stamp, "/etc/ld.so.cache");
  stamp_file (stamp, launcher->program);
  stamp_file (stamp, module);
  for (char **arg = (char **) launcher->args->pdata; *arg != NULL; arg++)
    {
      g_string_append_printf (stamp, "%s\n", *arg);
      if (g_str_has_prefix (*arg, "--ro-bind"))
        stamp_file (stamp, arg[1]);
    }

  return g_string_free (stamp, FALSE);
}

static GStrv
build_command (SbLauncher *launcher, gboolean has_zones)
{
  g_autoptr (GStrvBuilder) args = g_strv_builder_new ();
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  const char *inside = launcher->image != NULL ? "/sunaba-worker" : "/sunaba-host";

  g_strv_builder_add (args, "bwrap");
  g_strv_builder_addv (args, (const char **) isolation);
  if (launcher->filter != SB_FILTER_BROWSER && launcher->filter != SB_FILTER_WINDOW)
    g_strv_builder_add (args, "--disable-userns");
  g_strv_builder_addv (args, (const char **) launcher->args->pdata);

  g_strv_builder_add_many (args, "--setenv", "TZ", g_time_zone_get_identifier (zone), NULL);
  if (has_zones)
    g_strv_builder_add_many (args, "--file", G_STRINGIFY (ZONES_FD),
                             SB_WORKER_ZONES_FOLDER "/zoneinfo64.res", NULL);

  /* The root is a tmpfs, which would be memory outside the limit. */
  g_strv_builder_add_many (args, "--ro-bind", launcher->program, inside, "--remount-ro", "/", "--",
                           inside, NULL);
  if (launcher->filter == SB_FILTER_PARENT)
    g_strv_builder_add (args, SB_WORKER_PARENT_OPTION);
  return g_strv_builder_end (args);
}

/* Each sandbox gets its own copy, so that none can change another's. */
static int
copy_to_memfd (GBytes *bytes)
{
  g_autofd int fd = memfd_create ("copy", MFD_CLOEXEC);
  gsize size;
  gconstpointer data = g_bytes_get_data (bytes, &size);

  return fd >= 0 && pwrite (fd, data, size, 0) == (gssize) size ? g_steal_fd (&fd) : -1;
}

static gboolean
open_pipe (int *read_end, int *write_end)
{
  int ends[2];

  if (pipe2 (ends, O_CLOEXEC | O_NONBLOCK) < 0)
    return FALSE;

  *read_end = ends[0];
  *write_end = ends[1];
  return TRUE;
}

static gboolean
open_socket_pair (int *ours, int *theirs)
{
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
    return FALSE;

  *ours = ends[0];
  *theirs = ends[1];
  return TRUE;
}

static int
open_image (SbLauncher *launcher)
{
#ifdef __SANITIZE_ADDRESS__
  /* A plugin has no image. In its place, sanitizers.c gets the daemon's log. */
  if (launcher->image == NULL)
    return fcntl (STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
#endif
  return open (launcher->image != NULL ? launcher->image : "/dev/null", O_RDONLY | O_CLOEXEC);
}

gboolean
sb_launcher_start (SbLauncher *launcher, SbLaunch *launch, GError **error)
{
  GBytes *rules = launcher->image != NULL ? sb_zones_get_for_icu () : NULL;
  g_auto (GStrv) argv = build_command (launcher, rules != NULL);
  g_autofd int channel = -1;
  g_autofd int their_channel = -1;
  g_autofd int info = -1;
  g_autofd int output = -1;
  g_autofd int their_output = -1;
  g_autofd int null = -1;
  g_autofd int image = -1;
  g_autofd int start_filter = -1;
  g_autofd int run_filter = -1;
  g_autofd int zones = -1;
  GBytes *first = sb_seccomp_get (launcher->filter, error);
  GBytes *second = first != NULL ? sb_seccomp_get (SB_FILTER_RUN, error) : NULL;
  int failure;

  if (second == NULL)
    return FALSE;

  if ((image = open_image (launcher)) < 0)
    return sb_fail (error, SB_ERROR_SANDBOX_UNAVAILABLE, "Cannot open %s: %s. Reinstall Sunaba.",
                    launcher->image, g_strerror (errno));

  /* The info goes to a file. If the daemon died, writing to a pipe would fail,
   * and bubblewrap would exit and leave its child waiting. */
  if ((null = open ("/dev/null", O_RDONLY | O_CLOEXEC)) < 0 ||
      (start_filter = copy_to_memfd (first)) < 0 || (run_filter = copy_to_memfd (second)) < 0 ||
      (rules != NULL && (zones = copy_to_memfd (rules)) < 0) ||
      !open_socket_pair (&channel, &their_channel) ||
      (info = memfd_create ("info", MFD_CLOEXEC)) < 0 || !open_pipe (&output, &their_output))
    return sb_fail (error, SB_ERROR_SANDBOX_UNAVAILABLE, "Cannot prepare a sandbox: %s.",
                    g_strerror (errno));

  failure = sb_spawn (argv,
                      (int[N_FDS]){
                          [STDIN_FILENO] = null,
                          [STDOUT_FILENO] = their_output,
                          [STDERR_FILENO] = their_output,
                          [SB_WORKER_CHANNEL_FD] = their_channel,
                          [SB_WORKER_IMAGE_FD] = image,
                          [SB_WORKER_FILTER_FD] = run_filter,
                          [START_FILTER_FD] = start_filter,
                          [INFO_FD] = info,
                          [ZONES_FD] = zones,
                      },
                      zones >= 0 ? N_FDS : ZONES_FD, &launch->bwrap_pid);
  if (failure != 0)
    return sb_fail (
        error, SB_ERROR_SANDBOX_UNAVAILABLE,
        "Cannot start bubblewrap (bwrap): %s. Nothing runs without it. Install it with: "
        "sudo apt install bubblewrap",
        g_strerror (failure));

  launch->is_parent = launcher->filter == SB_FILTER_PARENT;
  launch->channel_fd = g_steal_fd (&channel);
  launch->info_fd = g_steal_fd (&info);
  launch->output_fd = g_steal_fd (&output);
  return TRUE;
}

static char *
advise (const char *output)
{
  g_autofree char *profile = sb_part_path ("sunaba-apparmor");
  g_autofree char *quoted = g_shell_quote (profile);

  if (strstr (output, "RTM_NEWADDR") == NULL && strstr (output, "setting up uid map") == NULL)
    return g_strdup ("Sunaba needs bubblewrap 0.8 or later, and a kernel that allows "
                     "unprivileged user namespaces and seccomp.");

  return g_strdup_printf ("AppArmor probably restricts user namespaces here, as on Ubuntu 24.04. "
                          "Load Sunaba's profile: sudo cp %s /etc/apparmor.d/sunaba && "
                          "sudo apparmor_parser -r /etc/apparmor.d/sunaba && sunaba stop",
                          quoted);
}

GError *
sb_launcher_explain (const char *output)
{
  g_autofree char *advice = advise (output);

  return g_error_new (SB_ERROR, SB_ERROR_SANDBOX_UNAVAILABLE,
                      "The sandbox did not start, so nothing was run (%s). %s",
                      *output != '\0' ? output : "bubblewrap gave no reason", advice);
}
