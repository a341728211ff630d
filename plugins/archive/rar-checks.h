/* SPDX-License-Identifier: MIT */

/* What libarchive does not check in a RAR: its end, and entries that are stored as they are. */

#pragma once

#include "archive/source.h"

/* Where the end mark ends, or -1 if there is none. @position is where libarchive stopped. */
gint64 sb_rar_find_end (SbSource *source, gint64 position);

/* The CRC-32 of the entry whose content starts at @content, or -1 if it has none.
 * @block is where some earlier block starts, or 0. */
gint64 sb_rar_find_crc (SbSource *source, gint64 block, gint64 content);
