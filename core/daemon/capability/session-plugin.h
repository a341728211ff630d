/* SPDX-License-Identifier: MIT */

/* A plugin that has a script, such as a browser. Its one sandbox lives as long as
 * the session, takes calls in parallel, and counts towards the session's memory. */

#pragma once

#include "daemon/loader/plugin.h"
#include "sandbox/launcher.h"

typedef struct SbSessionPlugin SbSessionPlugin;

/* Must free the session plugin. */
typedef void (*SbSessionPluginFunc) (const GError *reason, gpointer user_data);

/* @on_ended runs if it does not load, or crashes. @display is NULL unless no worker is attached. */
SbSessionPlugin *sb_session_plugin_new (SbPlugin *plugin, const SbDisplay *display,
                                        SbSessionPluginFunc on_ended, gpointer user_data,
                                        GError **error);

/* Destroys the sandbox. */
void sb_session_plugin_free (SbSessionPlugin *session_plugin);

/* Until sb_session_plugin_rest(), it takes @caller's calls, and makes its own in @caller's name. */
void sb_session_plugin_serve (SbSessionPlugin *session_plugin, SbCaller *caller);

/* Ends the open calls in both directions, and freezes it. */
void sb_session_plugin_rest (SbSessionPlugin *session_plugin);

/* Whether its script has made a call, and so is in the worker. */
gboolean sb_session_plugin_was_called (SbSessionPlugin *session_plugin);

void sb_session_plugin_set_frozen (SbSessionPlugin *session_plugin, gboolean frozen);

/* Its proportional set size and its /tmp. */
gsize sb_session_plugin_measure (SbSessionPlugin *session_plugin);
gsize sb_session_plugin_get_peak_bytes (SbSessionPlugin *session_plugin);
const char *sb_session_plugin_get_id (SbSessionPlugin *session_plugin);

/* An SbMethodFunc. */
void sb_session_plugin_invoke (SbCall *call, SbJson options, gpointer plugin);
