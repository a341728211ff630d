/* SPDX-License-Identifier: MIT */

#include <brotli/decode.h>
#include <brotli/encode.h>

#include "base/codec/codec.h"

/* When GLib's allocator fails, the run is reported as over its memory limit.
 * With its own, brotli's encoder would exit without a word. */
static void *
allocate (void *opaque, size_t size)
{
  return g_malloc (size);
}

static void
release (void *opaque, void *memory)
{
  g_free (memory);
}

static void
encoder_run (gpointer state, SbCodecStep *step)
{
  if (!BrotliEncoderCompressStream (state, step->flush, &step->input_left, &step->input,
                                    &step->output_left, &step->output, NULL))
    {
      step->error_number = -1;
      step->problem = "Compression failed";
    }

  step->has_ended = BrotliEncoderIsFinished (state);
}

static gboolean
encoder_set_parameter (gpointer state, int key, int value)
{
  return BrotliEncoderSetParameter (state, key, value);
}

static void
encoder_free (gpointer state)
{
  BrotliEncoderDestroyInstance (state);
}

static void
decoder_run (gpointer state, SbCodecStep *step)
{
  BrotliDecoderResult result = BrotliDecoderDecompressStream (
      state, &step->input_left, &step->input, &step->output_left, &step->output, NULL);

  step->has_ended = result == BROTLI_DECODER_RESULT_SUCCESS;
  if (result == BROTLI_DECODER_RESULT_ERROR)
    {
      step->error_number = BrotliDecoderGetErrorCode (state);
      step->problem = "Decompression failed";
    }
}

static gboolean
decoder_set_parameter (gpointer state, int key, int value)
{
  return BrotliDecoderSetParameter (state, key, value);
}

static void
decoder_free (gpointer state)
{
  BrotliDecoderDestroyInstance (state);
}

SbCodec
sb_codec_brotli (gboolean encodes)
{
  static const SbCodecClass encoder = { encoder_run, encoder_set_parameter, encoder_free };
  static const SbCodecClass decoder = { decoder_run, decoder_set_parameter, decoder_free };

  if (encodes)
    return (SbCodec){ &encoder, BrotliEncoderCreateInstance (allocate, release, NULL) };

  return (SbCodec){ &decoder, BrotliDecoderCreateInstance (allocate, release, NULL) };
}
