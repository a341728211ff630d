/* SPDX-License-Identifier: MIT */

#include "network/decoder.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/bounds.h"
#include "base/codec/codec.h"

#define OUTPUT_BYTES (64 * SB_KIB)
#define GZIP_FIRST_BYTE 0x1f
#define ZSTD_FIRST_BYTE 0x28

/* The 8 MB that RFC 9659 allows. */
#define ZSTD_WINDOW_LOG 23

typedef enum
{
  GZIP,
  DEFLATE,
  BROTLI,
  ZSTD,
  PLAIN, /* some servers label plain text as gzip */
} Format;

struct SbDecoder
{
  Format format;
  SbCodec codec; /* without a state before the first byte, and after a member's last */
  gboolean has_begun;
  gboolean may_have_output;
  GBytes *piece;
  const guint8 *input;
  gsize input_left;
};

SbDecoder *
sb_decoder_new (const char *coding)
{
  static const struct
  {
    const char *name;
    Format format;
  } codings[] = {
    { "gzip", GZIP }, { "x-gzip", GZIP }, { "deflate", DEFLATE }, { "br", BROTLI }, { "zstd", ZSTD }
  };

  for (gsize i = 0; i < G_N_ELEMENTS (codings); i++)
    if (g_ascii_strcasecmp (coding, codings[i].name) == 0)
      return g_memdup2 (&(SbDecoder){ codings[i].format }, sizeof (SbDecoder));

  return NULL;
}

void
sb_decoder_free (SbDecoder *decoder)
{
  if (decoder->codec.state != NULL)
    decoder->codec.class->free (decoder->codec.state);
  g_clear_pointer (&decoder->piece, g_bytes_unref);
  g_free (decoder);
}

void
sb_decoder_feed (SbDecoder *decoder, GBytes *piece)
{
  g_clear_pointer (&decoder->piece, g_bytes_unref);
  decoder->piece = piece;
  decoder->input = g_bytes_get_data (piece, &decoder->input_left);
  if (!decoder->has_begun && decoder->format == GZIP && decoder->input_left > 0 &&
      decoder->input[0] != GZIP_FIRST_BYTE)
    decoder->format = PLAIN;
}

static GBytes *
fail (const char *problem, GError **error)
{
  g_set_error (error, G_CONVERT_ERROR, G_CONVERT_ERROR_FAILED,
               "the body cannot be decompressed: %s", problem);
  return NULL;
}

/* Some servers leave out deflate's zlib header, which starts with the method. */
static SbCodec
open_codec (Format format, guint8 first_byte)
{
  g_autoptr (GBytes) none = g_bytes_new (NULL, 0);
  int window_bits = format == GZIP                      ? MAX_WBITS + 16
                    : (first_byte & 0x0f) == Z_DEFLATED ? MAX_WBITS
                                                        : -MAX_WBITS;
  SbCodec codec = format == BROTLI ? sb_codec_brotli (FALSE)
                  : format == ZSTD ? sb_codec_zstd (FALSE, none, -1)
                                   : sb_codec_zlib (FALSE, &(SbZlibOptions){ window_bits }, none);

  if (format == ZSTD && codec.state != NULL)
    codec.class->set_parameter (codec.state, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
  return codec;
}

/* Between members, and after the last, there may be white space and zeros. */
static const char *
start_member (SbDecoder *decoder)
{
  for (; decoder->has_begun && decoder->input_left > 0 &&
         strchr (" \t\r\n", decoder->input[0]) != NULL;
       decoder->input++)
    decoder->input_left--;
  if (decoder->input_left == 0)
    return NULL;

  if (decoder->has_begun && !(decoder->format == GZIP && decoder->input[0] == GZIP_FIRST_BYTE) &&
      !(decoder->format == ZSTD && decoder->input[0] == ZSTD_FIRST_BYTE))
    return "there is more after its end";

  decoder->has_begun = TRUE;
  decoder->codec = open_codec (decoder->format, decoder->input[0]);
  return decoder->codec.state == NULL ? "out of memory" : NULL;
}

/* Returns what went wrong, or NULL. */
static const char *
decode_into (SbDecoder *decoder, SbCodecStep *step)
{
  const char *problem = decoder->codec.state == NULL ? start_member (decoder) : NULL;

  if (decoder->codec.state == NULL)
    return problem;

  step->input = decoder->input;
  step->input_left = decoder->input_left;
  decoder->codec.class->run (decoder->codec.state, step);
  decoder->input = step->input;
  decoder->input_left = step->input_left;
  decoder->may_have_output = step->output_left == 0 && !step->has_ended;
  if (step->has_ended)
    g_clear_pointer (&decoder->codec.state, decoder->codec.class->free);
  return step->problem;
}

GBytes *
sb_decoder_read (SbDecoder *decoder, gboolean was_last, GError **error)
{
  g_autofree guint8 *output = NULL;
  SbCodecStep step = { .output_left = OUTPUT_BYTES };

  if (decoder->format == PLAIN)
    return decoder->piece != NULL ? g_steal_pointer (&decoder->piece) : g_bytes_new (NULL, 0);

  step.output = output = g_malloc (OUTPUT_BYTES);
  while (step.output_left > 0 && (decoder->input_left > 0 || decoder->may_have_output))
    {
      const char *problem = decode_into (decoder, &step);

      if (problem != NULL)
        return fail (problem, error);
    }

  if (was_last && step.output_left == OUTPUT_BYTES && decoder->codec.state != NULL)
    return fail ("unexpected end of file", error);

  return g_bytes_new_take (g_steal_pointer (&output), OUTPUT_BYTES - step.output_left);
}
