/* SPDX-License-Identifier: MIT */

#pragma once

#include "base/json.h"
#include "sunaba-plugin.h"

/* js/main.js, which does all that involves a source, the registry or a package. */

gboolean sb_script_load (GError **error);
void sb_script_unload (void);

/* Changes whenever Sunaba's files do, and with them the form of an image. */
const char *sb_script_get_version (void);

/* Runs it with the settings and with @value under @key. With a @token, it has the network. The
 * listener gets an MCP result. Fails only for a mistake in the configuration. */
gboolean sb_script_run (sunaba_call *parent, const char *key, SbJson value, const char *token,
                        const sunaba_listener *listener, gpointer user_data, GError **error);

/* Whether @registry would do as packages.registry. */
gboolean sb_script_check_registry (const char *registry, GError **error);
