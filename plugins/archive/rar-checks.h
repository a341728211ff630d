/* SPDX-License-Identifier: MIT */

/* What libarchive does not check in a RAR: its end, and entries that are stored as they are. */

#pragma once

#include "archive/source.h"

/* Whether the file ends with the block that says that nothing follows, in any volume. */
gboolean sb_rar_has_end (SbSource *source);

/* The CRC-32 of the entry whose content starts at @content, or -1 if it has none.
 * @block is where some earlier block starts, or 0. */
gint64 sb_rar_find_crc (SbSource *source, gint64 block, gint64 content);
