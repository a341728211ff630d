/* SPDX-License-Identifier: MIT */

/* Whether the daemon is still needed. Clients, runs and services hold it. */

#pragma once

#include <glib.h>

typedef struct
{
  gboolean on_demand; /* if not, it is never idle */
  gboolean is_idle;   /* nothing has held it for a while */
  gboolean is_stopping;
  guint n_holds;
  guint idle_timer;
} SbLifetime;

void sb_lifetime_hold (SbLifetime *lifetime);
void sb_lifetime_release (SbLifetime *lifetime);
