/* SPDX-License-Identifier: MIT */

/* The format is that of RFC 1952. */

#include "archive/gzip-writer.h"

#include <libdeflate.h>
#include <string.h>

#include "archive/deflater.h"

struct SbGzipWriter
{
  sunaba_output *output;
  SbDeflater *deflater;
  SbPiece piece; /* that is being filled */
  guint32 crc;
  guint32 size; /* its low bits */
};

/* As the blocks of RFC 1951, 3.2.4. */
static void
write_stored (SbGzipWriter *writer, const SbPiece *piece)
{
  gsize done = 0;

  do
    {
      guint length = MIN (piece->length - done, G_MAXUINT16);
      guint8 header[] = { piece->is_last && done + length == piece->length, length, length >> 8,
                          ~length, ~length >> 8 };

      sb_host->write_output (writer->output, header, sizeof header, -1);
      sb_host->write_output (writer->output, piece->bytes + done, length, -1);
      done += length;
    }
  while (done < piece->length);
}

static void
on_piece (const SbPiece *piece, gpointer user_data)
{
  SbGzipWriter *writer = user_data;

  if (piece->is_deflated)
    sb_host->write_output (writer->output, piece->bytes, piece->length, -1);
  else
    write_stored (writer, piece);
}

SbGzipWriter *
sb_gzip_writer_new (sunaba_output *output, int level)
{
  /* Deflated on Unix, with no name and no time. */
  static const guint8 header[] = { 0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3 };
  SbGzipWriter *writer = g_new0 (SbGzipWriter, 1);

  writer->output = output;
  writer->deflater = sb_deflater_new (level, on_piece, writer);
  writer->piece = (SbPiece){ .is_first = TRUE, .bytes = g_malloc (SB_PIECE_BYTES) };
  sb_host->write_output (output, header, sizeof header, -1);
  return writer;
}

void
sb_gzip_writer_free (SbGzipWriter *writer)
{
  sb_deflater_free (writer->deflater);
  g_free (writer->piece.bytes);
  g_free (writer);
}

static void
push_piece (SbGzipWriter *writer, gboolean is_last)
{
  SbPiece *piece = &writer->piece;

  writer->crc = libdeflate_crc32 (writer->crc, piece->bytes, piece->length);
  writer->size += (guint32) piece->length;
  piece->is_last = is_last;
  sb_deflater_push (writer->deflater, piece);
  *piece = (SbPiece){ .bytes = is_last ? NULL : g_malloc (SB_PIECE_BYTES) };
}

void
sb_gzip_writer_write (SbGzipWriter *writer, const guint8 *bytes, gsize length)
{
  SbPiece *piece = &writer->piece;

  for (gsize done = 0, part; done < length; done += part)
    {
      if (piece->length == SB_PIECE_BYTES)
        push_piece (writer, FALSE);

      part = MIN (length - done, SB_PIECE_BYTES - piece->length);
      memcpy (piece->bytes + piece->length, bytes + done, part);
      piece->length += part;
    }
}

void
sb_gzip_writer_close (SbGzipWriter *writer)
{
  push_piece (writer, TRUE);
  sb_deflater_flush (writer->deflater);
  sb_host->write_output (writer->output,
                         (guint32[]){ GUINT32_TO_LE (writer->crc), GUINT32_TO_LE (writer->size) },
                         2 * sizeof (guint32), -1);
}
