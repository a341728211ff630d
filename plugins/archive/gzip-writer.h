/* SPDX-License-Identifier: MIT */

/* Writes one gzip member, deflated on every core. */

#pragma once

#include "common/capability.h"

typedef struct SbGzipWriter SbGzipWriter;

/* @level is from 0 to 9, or -1 for the default. */
SbGzipWriter *sb_gzip_writer_new (sunaba_output *output, int level);
void sb_gzip_writer_free (SbGzipWriter *writer);

void sb_gzip_writer_write (SbGzipWriter *writer, const guint8 *bytes, gsize length);
void sb_gzip_writer_close (SbGzipWriter *writer);
