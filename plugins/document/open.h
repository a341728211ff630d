/* SPDX-License-Identifier: MIT */

/* Opens a file, or one inside another, and finds its format. */

#pragma once

#include "document/model/tree.h"

/* Refuses an empty file, and a damaged ZIP. */
SbSource *sb_source_open (SbJob *job, const char *path, GError **error);

/* The same for a file that is open. Takes @fd. */
SbSource *sb_source_open_fd (SbJob *job, const char *path, int fd, GError **error);

/* The same for @bytes, a file inside @outer. */
SbSource *sb_source_open_part (const SbSource *outer, const char *name, GBytes *bytes,
                               const char *encoding, GError **error);

/* Reads a file that is inside @document, for sb_document_adopt(). @name tells among the text
 * formats, and @encoding may be NULL. */
SbDocument *sb_document_read_part (const SbDocument *document, const char *name, GBytes *bytes,
                                   const char *encoding, GError **error);
