/* SPDX-License-Identifier: MIT */

/* A process and all that it has started, seen through /proc. */

#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct
{
  gsize anonymous_bytes; /* resident */
  gsize shared_bytes;    /* resident shared memory, counted for each process that maps it */
  gsize peak_bytes;      /* the most that was resident at once, libraries included */
  gint64 cpu_us;
} SbUse;

SbUse sb_process_get_use (pid_t pid);
SbUse sb_family_get_use (pid_t pid);

/* The proportional set size, apart from anonymous memory. Reading it takes milliseconds. */
typedef struct
{
  gsize file_bytes;
  gsize shared_bytes;
} SbShares;

SbShares sb_family_get_shares (pid_t pid);

/* What its /tmp holds, which is memory too. */
gsize sb_family_get_tmp_bytes (pid_t pid);

void sb_family_set_frozen (pid_t pid, gboolean frozen);
