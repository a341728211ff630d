/* SPDX-License-Identifier: MIT */

/* Sandboxes that have loaded their plugin before a run asks for one. A spare has served nobody,
 * has no cache, and is frozen while it waits. A plugin has at most one, for a limited time. */

#pragma once

#include "daemon/capability/sandbox.h"
#include "daemon/loader/plugins.h"

/* Sees to a spare for each plugin that @source, a tool's, seems to import. */
void sb_spares_expect (SbPlugins *plugins, SbJson source);

/* Sees to one for @plugin, whose sandbox has just been used up. */
void sb_spares_replace (SbPlugin *plugin);

/* Returns: (transfer full) (nullable): @plugin's spare, unless a new sandbox would differ from it.
 * It may still be loading. */
SbSandbox *sb_spares_take (SbPlugin *plugin, const SbSandboxHandlers *handlers, gpointer user_data);

/* Destroys them all. */
void sb_spares_clear (void);
