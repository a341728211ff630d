/* SPDX-License-Identifier: MIT */

/* Starts a program inside bubblewrap, in the script worker's sandbox. */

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
} SbLaunch;

SbLauncher *sb_launcher_new (const char *program, const char *image);
void sb_launcher_free (SbLauncher *launcher);

gboolean sb_launcher_start (SbLauncher *launcher, SbLaunch *launch, GError **error);

/* Words the failure of a sandbox that printed @output and never came up. */
GError *sb_launcher_explain (const char *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbLauncher, sb_launcher_free)
