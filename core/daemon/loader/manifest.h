/* SPDX-License-Identifier: MIT */

/* A plugin's manifest.json. docs/plugins.md describes it. */

#pragma once

#include "base/json.h"

/* Returns the manifest, checked. In a capability's, each "$use" is replaced with what it names,
 * and each method is a whole description for the bus. */
char *sb_manifest_read (const char *path, gboolean is_bundled, GError **error);

/* The name of a method's option of the kind "output" or "output-folder", and its description. */
gboolean sb_manifest_find_output (SbJson params, SbJson *name, SbJson *option);
