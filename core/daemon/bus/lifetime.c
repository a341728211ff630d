/* SPDX-License-Identifier: MIT */

#include "daemon/bus/lifetime.h"

#include "base/cleanup.h"

/* Long enough that commands in a script find the same daemon. */
#define IDLE_EXIT_MS 5000

static void
on_idle (gpointer user_data)
{
  SbLifetime *lifetime = user_data;

  lifetime->idle_timer = 0;
  lifetime->is_idle = TRUE;
}

void
sb_lifetime_hold (SbLifetime *lifetime)
{
  lifetime->n_holds++;
  lifetime->is_idle = FALSE;
  sb_clear_source (&lifetime->idle_timer);
}

void
sb_lifetime_release (SbLifetime *lifetime)
{
  if (--lifetime->n_holds == 0 && lifetime->on_demand)
    lifetime->idle_timer = g_timeout_add_once (IDLE_EXIT_MS, on_idle, lifetime);
}
