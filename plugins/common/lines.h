/* SPDX-License-Identifier: MIT */

/* The framing of MCP's stdio transport: one message on each line. */

#pragma once

#include "base/stream.h"

/* Starts zeroed. */
typedef struct
{
  gsize scanned;      /* bytes of the next line that are known to hold no line break */
  GString *long_line; /* the edges of a line that is being skipped */
} SbLines;

/* Of a line that is too long to keep, @text has only the edges, for sb_recover_id(). */
typedef void (*SbLineFunc) (const char *text, gsize length, gboolean is_too_long,
                            gpointer user_data);

/* For a stream's input handler: gives @func the first line of @data, if it is whole and not blank.
 * Returns how many bytes are used up. @func may free @lines. */
gsize sb_lines_read (SbLines *lines, const char *data, gsize length, SbLineFunc func,
                     gpointer user_data);
void sb_lines_clear (SbLines *lines);

/* @message is JSON, and is changed. */
void sb_lines_write (SbStream *stream, GString *message);
