/* SPDX-License-Identifier: MIT */

/* The Chromium process. The sandbox ends with it. */

#pragma once

#include "common/host.h"

#define SB_CHROMIUM_PROFILE "/tmp/profile"

typedef struct
{
  guint16 socks_port;
  int commands; /* its ends of the protocol's sockets, which are borrowed */
  int replies;
  const char *user_agent; /* or NULL */

  /* Set for one that shows windows. It runs if that exits without an error, and returns whether
   * this is in order. */
  gboolean (*on_exited) (void);
  const char *languages; /* as in LANGUAGE, or NULL */
} SbChromium;

gboolean sb_chromium_start (const SbChromium *chromium, GError **error);
