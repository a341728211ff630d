/* SPDX-License-Identifier: MIT */

/* What a call left out, for its result. */

#pragma once

#include "common/capability.h"

typedef struct
{
  GString *list; /* an open array, once there is something in it */
  char *first;
  guint count;
} SbSkipped;

void sb_skipped_clear (SbSkipped *skipped);
void sb_skipped_add (SbSkipped *skipped, const char *name, const char *reason);

/* Adds "skipped" to the result, and a message if there is any. @note, unless NULL, ends it. */
void sb_skipped_report (SbSkipped *skipped, SbJob *job, const char *note);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SbSkipped, sb_skipped_clear)
