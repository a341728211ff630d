/* SPDX-License-Identifier: MIT */

/* Loads a plugin's module: in the daemon for a service, and in the host for a capability.
 *
 * A message goes on from "Cannot load the plugin ID: ". */

#pragma once

#include <glib.h>

#include "sunaba-plugin.h"

gboolean sb_module_check_abi (gint64 major, gint64 minor, GError **error);

/* Also calls its init(). The module stays loaded. */
const sunaba_plugin *sb_module_load (const char *path, const sunaba_host *host,
                                     sunaba_context *context, GError **error);
