/* SPDX-License-Identifier: MIT */

/* Reads what another program writes, without letting it take over the main loop. After 20 ms of
 * work on its output, the reader rests, and the kernel makes the writer wait. */

#pragma once

#include <glib.h>

typedef struct SbReader SbReader;

/* Both may free the reader. */
typedef struct
{
  /* Returns how many bytes it has used up, or 0 to wait for more. */
  gsize (*input) (const char *data, gsize length, gpointer user_data);
  void (*ended) (gpointer user_data); /* may be NULL */
} SbReaderHandlers;

/* Takes @fd. */
SbReader *sb_reader_new (int fd, const SbReaderHandlers *handlers, gpointer user_data);
void sb_reader_free (SbReader *reader);

/* The output so far was asked for, so it does not count towards a rest. */
void sb_reader_forgive (SbReader *reader);

/* Hands on at once what has been written, for when the writer is known to be done. */
void sb_reader_drain (SbReader *reader);
