/* SPDX-License-Identifier: MIT */

/* Writes a call's output, in the format, at the level and with the password that it asks for. */

#pragma once

#include "common/capability.h"

typedef struct SbWriter SbWriter;

/* The output is named after @stem, if the call gave it no name. */
SbWriter *sb_writer_open (SbJob *job, const char *stem, GError **error);
void sb_writer_free (SbWriter *writer);

/* Starts an entry. A file's content must follow, with exactly the size that @entry gives. */
gboolean sb_writer_add (SbWriter *writer, const char *name, const sunaba_entry *entry,
                        gboolean is_program, GError **error);
gboolean sb_writer_write (SbWriter *writer, const void *bytes, gsize length, GError **error);

/* Ends the archive, and adds "format" to the result. */
gboolean sb_writer_close (SbWriter *writer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbWriter, sb_writer_free)
