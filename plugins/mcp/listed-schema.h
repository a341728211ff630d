/* SPDX-License-Identifier: MIT */

/* An installed tool's inputSchema, as tools/list shows it. Calls are checked against the real one.
 *
 * One schema that a client cannot take fails its whole list, or every request to its model. */

#pragma once

#include "base/json.h"

/* Always spells out what may be left implied: the root's type, boolean schemas and an array's
 * items. With @simplifies, also inlines references, merges the root's alternatives into its
 * properties, and leaves out what is known to be refused. */
void sb_add_listed_schema (GString *out, const char *key, SbJson schema, gboolean simplifies);
