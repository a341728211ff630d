/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* Applies the seccomp program in @fd to every thread, for good. */
gboolean sb_lock_down (int fd, GError **error);
