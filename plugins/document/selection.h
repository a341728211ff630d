/* SPDX-License-Identifier: MIT */

#pragma once

#include "document/source.h"

/* The numbers, as guint and in the order given, that the option `pages` picks of @count; without
 * it, all. One past the end is an error. */
GArray *sb_select_pages (const SbSource *source, guint count, GError **error);

/* The same for any value of the kind "pages". */
GArray *sb_select_ranges (const SbSource *source, SbJson ranges, guint count, GError **error);
