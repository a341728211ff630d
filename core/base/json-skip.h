/* SPDX-License-Identifier: MIT */

/* Finding where a value ends, in JSON that is known to be valid. Nothing at or past @end is read.
 */

#pragma once

#include <glib.h>

/* @p is at the opening quote, or inside the string. Returns the byte after the closing quote. */
const char *sb_json_skip_string (const char *p, const char *end);

/* @p is at the opening bracket. Returns the byte after the closing one, and raises @deepest to the
 * depth of the nesting. */
const char *sb_json_skip_container (const char *p, const char *end, gsize *deepest);
