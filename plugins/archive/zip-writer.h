/* SPDX-License-Identifier: MIT */

/* Writes a ZIP without a password. libarchive would use one core, and cannot be given content that
 * is deflated already. */

#pragma once

#include "common/capability.h"

typedef struct SbZipWriter SbZipWriter;

/* @level is from 0 to 9, or -1 for the default. */
SbZipWriter *sb_zip_writer_new (sunaba_output *output, int level);
void sb_zip_writer_free (SbZipWriter *writer);

/* Starts an entry, with the type and permissions in @mode. Exactly its size must be written. */
void sb_zip_writer_add (SbZipWriter *writer, const char *name, const sunaba_entry *entry,
                        guint32 mode);
void sb_zip_writer_write (SbZipWriter *writer, const guint8 *bytes, gsize length);
void sb_zip_writer_close (SbZipWriter *writer);
