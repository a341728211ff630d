/* SPDX-License-Identifier: MIT */

/* The arguments that a tool's inputSchema marks with "format": "password". */

#pragma once

#include "base/mask.h"

gboolean sb_schema_has_password (SbJson schema);

/* Adds @value to @out with "[secret]" in place of each password, and those to @mask. Where the
 * schema leaves open which member is the password, as with a $ref, all that may be are hidden.
 * Returns whether any was. */
gboolean sb_passwords_hide (SbJson schema, SbJson value, SbMask *mask, GString *out);
