/* SPDX-License-Identifier: MIT */

/* Undoes a response's Content-Encoding, piece by piece, and is as strict as the worker's fetch. */

#pragma once

#include <glib.h>

typedef struct SbDecoder SbDecoder;

/* Returns NULL for a coding other than gzip, deflate, br and zstd. */
SbDecoder *sb_decoder_new (const char *coding);
void sb_decoder_free (SbDecoder *decoder);

/* Takes @piece, once sb_decoder_read() has used up the last. */
void sb_decoder_feed (SbDecoder *decoder, GBytes *piece);

/* The next decoded bytes, of which there are none if it needs another piece. NULL on failure, as
 * when the piece @was_last and the data lacks its end. */
GBytes *sb_decoder_read (SbDecoder *decoder, gboolean was_last, GError **error);
