/* SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

/* Resolves a Location header against @base, an http or https URL, as browsers do. GUri would refuse
 * much that servers send, and would respell escapes, and so break signed URLs.
 * Returns: (nullable): a URL without a fragment, or NULL if @header names a user. Its host is not
 * checked, and of another kind of URL only the scheme is kept. */
char *sb_location_resolve (const char *base, const char *header);
