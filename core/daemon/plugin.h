/* SPDX-License-Identifier: MIT */

/* Service plugins: found by their manifests, and loaded at their first call. */

#pragma once

#include "daemon/bus.h"
#include "daemon/config.h"

typedef struct sunaba_context SbPlugin;

/* Reads each subfolder's manifest, and declares its methods and keys. A broken
 * one is logged, and offers nothing. Returns: (transfer full): the SbPlugins, by id. */
GPtrArray *sb_plugins_find (SbBus *bus, SbConfig *config, const char *folder);

/* Loads the module, unless that has been tried. */
gboolean sb_plugin_load (SbPlugin *plugin, GError **error);

const char *sb_plugin_get_id (SbPlugin *plugin);
const char *sb_plugin_get_module_path (SbPlugin *plugin);

/* Returns: (nullable): the plugin's section of the guide. */
char *sb_plugin_read_guide (SbPlugin *plugin);
