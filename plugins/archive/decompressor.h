/* SPDX-License-Identifier: MIT */

/* Undoes gzip and its kin.
 *
 * Such a file is a row of members, each compressed on its own. Tapes and some loggers put zeros
 * between them. The libraries take anything but a member for the end of the file, and say nothing
 * of the rest, so the row is followed here. */

#pragma once

#include <glib.h>

typedef struct SbDecompressor SbDecompressor;

/* Returns NULL if the file is not compressed. Borrows @fd, and moves in it. */
SbDecompressor *sb_decompressor_new (int fd);
void sb_decompressor_free (SbDecompressor *self);

/* Its usual extension, such as "gz". */
const char *sb_decompressor_get_name (const SbDecompressor *self);

/* FALSE if this system's libarchive would run a program for it. */
gboolean sb_decompressor_is_supported (const SbDecompressor *self);

/* Returns how many bytes it gave, which is less than @size only at the end. Or it returns -1,
 * and may set @problem, which lives until the next call. */
gssize sb_decompressor_read (SbDecompressor *self, guint8 *out, gsize size, const char **problem);

/* Once all has been read: where the members and their padding end in the file. */
gint64 sb_decompressor_get_end (const SbDecompressor *self);
