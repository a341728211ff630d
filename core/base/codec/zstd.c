/* SPDX-License-Identifier: MIT */

#include <zstd.h>
#include <zstd_errors.h>

#include "base/codec/codec.h"

static void
record (SbCodecStep *step, const ZSTD_inBuffer *input, const ZSTD_outBuffer *output, size_t result)
{
  step->input += input->pos;
  step->input_left -= input->pos;
  step->output += output->pos;
  step->output_left -= output->pos;

  if (ZSTD_isError (result))
    {
      step->error_number = ZSTD_getErrorCode (result);
      step->problem = ZSTD_getErrorName (result);
    }
}

static void
encoder_run (gpointer state, SbCodecStep *step)
{
  ZSTD_inBuffer input = { step->input, step->input_left, 0 };
  ZSTD_outBuffer output = { step->output, step->output_left, 0 };
  size_t result = ZSTD_compressStream2 (state, &output, &input, step->flush);

  record (step, &input, &output, result);
  step->has_ended = result == 0 && step->flush == ZSTD_e_end;
}

static gboolean
encoder_set_parameter (gpointer state, int key, int value)
{
  /* The sandbox allows no new thread, and the format is the same without. */
  return key == ZSTD_c_nbWorkers || !ZSTD_isError (ZSTD_CCtx_setParameter (state, key, value));
}

static void
encoder_free (gpointer state)
{
  ZSTD_freeCCtx (state);
}

static void
decoder_run (gpointer state, SbCodecStep *step)
{
  ZSTD_inBuffer input = { step->input, step->input_left, 0 };
  ZSTD_outBuffer output = { step->output, step->output_left, 0 };
  size_t result = ZSTD_decompressStream (state, &output, &input);

  record (step, &input, &output, result);
  step->has_ended = result == 0;
}

static gboolean
decoder_set_parameter (gpointer state, int key, int value)
{
  return !ZSTD_isError (ZSTD_DCtx_setParameter (state, key, value));
}

static void
decoder_free (gpointer state)
{
  ZSTD_freeDCtx (state);
}

SbCodec
sb_codec_zstd (gboolean encodes, GBytes *dictionary, gint64 pledged_bytes)
{
  static const SbCodecClass encoder = { encoder_run, encoder_set_parameter, encoder_free };
  static const SbCodecClass decoder = { decoder_run, decoder_set_parameter, decoder_free };
  SbCodec codec = encodes ? (SbCodec){ &encoder, ZSTD_createCCtx () }
                          : (SbCodec){ &decoder, ZSTD_createDCtx () };
  gsize length;
  const void *data = g_bytes_get_data (dictionary, &length);

  if (codec.state == NULL)
    return codec;

  if (encodes && pledged_bytes >= 0)
    ZSTD_CCtx_setPledgedSrcSize (codec.state, pledged_bytes);
  if (ZSTD_isError (encodes ? ZSTD_CCtx_loadDictionary (codec.state, data, length)
                            : ZSTD_DCtx_loadDictionary (codec.state, data, length)))
    g_clear_pointer (&codec.state, codec.class->free);

  return codec;
}
