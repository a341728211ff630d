/* SPDX-License-Identifier: MIT */

/* A plugin that has a script, such as a browser. Its one sandbox lives as long as
 * the session, takes calls in parallel, and counts towards the session's memory. */

#pragma once

#include "daemon/plugin.h"

/* Must free the companion. */
typedef void (*SbCompanionFunc) (const GError *reason, gpointer user_data);

/* @on_ended runs if it does not load, or crashes. */
SbCompanion *sb_companion_new (SbPlugin *plugin, SbCompanionFunc on_ended, gpointer user_data,
                               GError **error);

/* Destroys the sandbox. */
void sb_companion_free (SbCompanion *companion);

/* Until sb_companion_rest(), it takes @caller's calls, and makes its own in @caller's name. */
void sb_companion_serve (SbCompanion *companion, SbCaller *caller);

/* Ends the open calls in both directions, and freezes it. */
void sb_companion_rest (SbCompanion *companion);

/* Whether its script has made a call, and so is in the worker. */
gboolean sb_companion_was_called (SbCompanion *companion);

void sb_companion_set_frozen (SbCompanion *companion, gboolean frozen);

/* Its proportional set size and its /tmp. */
gsize sb_companion_measure (SbCompanion *companion);
gsize sb_companion_get_peak_bytes (SbCompanion *companion);
const char *sb_companion_get_id (SbCompanion *companion);

/* An SbMethodFunc. */
void sb_companion_invoke (SbCall *call, SbJson options, gpointer plugin);
