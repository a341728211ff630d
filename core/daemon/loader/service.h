/* SPDX-License-Identifier: MIT */

/* Service plugins, which run inside the daemon. */

#pragma once

#include "daemon/loader/plugin.h"

gboolean sb_service_load (SbPlugin *plugin, GError **error);

/* An SbMethodFunc. */
void sb_service_invoke (SbCall *call, SbJson params, gpointer plugin);

/* Tells the role "held" whether any service holds the daemon. */
void sb_service_announce_holding (SbPluginEnv *env);
