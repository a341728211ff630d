/* SPDX-License-Identifier: MIT */

/* The system calls that a sandbox may make. */

#pragma once

#include <glib.h>

typedef enum
{
  /* Applied by bubblewrap. Lets the worker be executed and load its libraries. */
  SB_FILTER_START,

  /* The same for a parent of workers, which may also fork. */
  SB_FILTER_PARENT,

  /* Applied by the worker before it reads a tool. Takes those calls away again. */
  SB_FILTER_RUN,

  /* For a capability plugin, whose libraries need more than can be listed. */
  SB_FILTER_PARSER,

  /* The same, less what a browser needs for a sandbox of its own. */
  SB_FILTER_BROWSER,

  /* The same for one with a display. Wayland's buffers need fallocate() to work. */
  SB_FILTER_WINDOW,
} SbFilter;

/* Returns: (transfer none): the BPF program. */
GBytes *sb_seccomp_get (SbFilter filter, GError **error);
