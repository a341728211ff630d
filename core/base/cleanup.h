/* SPDX-License-Identifier: MIT */

/* Cleanup helpers that GLib 2.74 lacks. */

#pragma once

#include <errno.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <unistd.h>

static inline void
sb_clear_fd (int *fd)
{
  int saved_errno = errno;

  if (*fd >= 0)
    close (g_steal_fd (fd));
  errno = saved_errno;
}

/* A newer GLib has its own, which warns under our GLIB_VERSION_MAX_ALLOWED. */
#undef g_autofd
#define g_autofd __attribute__ ((cleanup (sb_clear_fd)))

static inline void
sb_clear_source (guint *id)
{
  g_clear_handle_id (id, g_source_remove);
}
