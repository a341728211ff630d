/* SPDX-License-Identifier: MIT */

/* Deflates pieces of content on every core, and gives them back in order. */

#pragma once

#include <glib.h>

#include "base/bounds.h"

/* No piece refers to the one before it, which at this size costs text under 1%. */
#define SB_PIECE_BYTES ((gsize) SB_MIB)

typedef struct SbDeflater SbDeflater;

typedef struct
{
  gboolean is_first; /* of its stream */
  gboolean is_last;
  gsize length;
  guint8 *bytes;

  /* Once it is given back: whether the bytes were deflated. They are not at level 0, nor if the
   * piece is a whole stream that would not shrink. */
  gboolean is_deflated;
} SbPiece;

/* Runs inside sb_deflater_push() and sb_deflater_flush(). The pieces of a stream, one after the
 * other, are one deflate stream. */
typedef void (*SbPieceFunc) (const SbPiece *piece, gpointer user_data);

/* @level is from 0 to 9, or -1 for the default. */
SbDeflater *sb_deflater_new (int level, SbPieceFunc func, gpointer user_data);

/* Drops the pieces that have not been given back. */
void sb_deflater_free (SbDeflater *deflater);

/* Takes the bytes of @piece. Waits while too many are under way. */
void sb_deflater_push (SbDeflater *deflater, const SbPiece *piece);
void sb_deflater_flush (SbDeflater *deflater);
