/* SPDX-License-Identifier: MIT */

/* A file is sealed with a label if it ends in the SHA-256, in hexadecimal, of that label and all of
 * its bytes before. So it shows that nothing has changed it since it was written. Anyone can make a
 * seal: it guards against accidents only. */

#pragma once

#include <glib.h>

#define SB_SEAL_LENGTH 64

/* Returns: a checksum whose string is the seal, once it has been given the bytes. */
GChecksum *sb_seal_start (const char *label);

gboolean sb_seal_matches (int fd, const char *label);
