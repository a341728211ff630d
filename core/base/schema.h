/* SPDX-License-Identifier: MIT */

/* Checks JSON against the part of JSON Schema that our own descriptions use:
 * type, enum, minimum, maximum, minLength, maxLength, items, minItems, maxItems,
 * properties, required, and additionalProperties: false, which lets keys that
 * start with "_" pass.
 *
 * A tool's schemas are never checked here. The worker checks those, with a full
 * implementation, inside the sandbox. */

#pragma once

#include "base/error.h"
#include "base/json.h"

/* @name is what the message calls @value; with "", members stand alone. */
gboolean sb_schema_check (SbJson schema, SbJson value, const char *name, SbError code,
                          GError **error);

/* Whether @schema, which may be a tool's, requires @key and has no default for it. */
gboolean sb_schema_needs (SbJson schema, const char *key);
