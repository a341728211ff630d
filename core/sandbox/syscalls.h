/* SPDX-License-Identifier: MIT */

/* The system calls that a script worker may make. */

#pragma once

#include <glib.h>

typedef enum
{
  /* Applied by bubblewrap. Lets the worker be executed and load its libraries. */
  SB_FILTER_START,

  /* Applied by the worker before it reads a tool. Takes those calls away again. */
  SB_FILTER_RUN,
} SbFilter;

/* Returns: (transfer full): the BPF program. */
GBytes *sb_seccomp_compile (SbFilter filter, GError **error);
