/* SPDX-License-Identifier: MIT */

/* Starts a program inside bubblewrap, as a script worker or as a plugin's host. */

#pragma once

#include <glib.h>

typedef struct SbLauncher SbLauncher;

/* The daemon's ends of a sandbox. The receiver closes them and reaps the pid. */
typedef struct
{
  GPid bwrap_pid;
  int channel_fd;
  int info_fd;   /* bubblewrap's JSON, which names the program's pid */
  int output_fd; /* what bubblewrap and the program print */
  gboolean is_parent;
} SbLaunch;

typedef enum
{
  SB_PROFILE_PARSER,
  SB_PROFILE_BROWSER, /* adds /usr, /proc, and user namespaces for a sandbox of its own */
} SbProfile;

SbLauncher *sb_launcher_new (const char *program, const char *image);
/* The same program as a parent of workers; see base/worker-protocol.h. */
SbLauncher *sb_launcher_new_for_parent (const char *program, const char *image);

/* The sandbox has @folder at SB_HOST_PLUGIN_FOLDER, those of @system_paths that exist, and a
 * /tmp of @tmp_mb. Only /tmp can be written. */
SbLauncher *sb_launcher_new_for_plugin (const char *program, SbProfile profile, const char *folder,
                                        const char *const *system_paths, guint tmp_mb);
void sb_launcher_free (SbLauncher *launcher);

/* Mounts the program at @path, or its whole folder, and names it in the variable SUNABA_PROGRAM. */
void sb_launcher_add_program (SbLauncher *launcher, const char *path, gboolean with_folder);

/* Mounts @folder at SB_HOST_CACHE_FOLDER, for writing. */
void sb_launcher_add_cache (SbLauncher *launcher, const char *folder);

/* The user's screen. Either @wayland_socket or @x11_socket is set. */
typedef struct
{
  const char *wayland_socket;
  const char *x11_socket;    /* such as /tmp/.X11-unix/X0 */
  const char *x11_authority; /* the file with its cookie, or NULL */
} SbDisplay;

/* A program on X11 can see and type into every other window. So this is never for a sandbox that a
 * tool's code can reach. */
void sb_launcher_add_display (SbLauncher *launcher, const SbDisplay *display);

/* Keeps @folder out of the sandbox, also if it lies in one that is mounted. */
void sb_launcher_hide (SbLauncher *launcher, const char *folder);

/* A text that changes with what a new sandbox would be made of: its mounts, the system's packages,
 * libraries and time zone, its program, and the @module which that loads. */
char *sb_launcher_get_stamp (SbLauncher *launcher, const char *module);

gboolean sb_launcher_start (SbLauncher *launcher, SbLaunch *launch, GError **error);

/* Words the failure of a sandbox that printed @output and never came up. */
GError *sb_launcher_explain (const char *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbLauncher, sb_launcher_free)
