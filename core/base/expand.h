/* SPDX-License-Identifier: MIT */

/* The shorthands of a capability's manifest. */

#pragma once

#include "base/json.h"

/* Returns @manifest without "shared", with each "$use" replaced by the members that it names, and
 * with no unknown option allowed at any depth. */
char *sb_manifest_expand (SbJson manifest, GError **error);
