/* SPDX-License-Identifier: MIT */

/* The methods for run/agenda.h, and the topic "waiting". */

#pragma once

#include "daemon/api/api.h"

/* Starts zeroed. */
typedef struct
{
  SbRunner *runner;
  char *announced; /* the list as the subscribers know it, or NULL if that is not known */
  guint review_timer;
  guint expiry_timer;
} SbHerald;

extern const SbMethod sb_api_waiting[];

void sb_herald_start (SbHerald *herald, SbRunner *runner);
void sb_herald_stop (SbHerald *herald);
