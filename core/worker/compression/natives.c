/* SPDX-License-Identifier: MIT */

/* js/node/zlib/native.js describes these. */

#include "worker/natives.h"

#include <zlib.h>

#include "base/codec/codec.h"

/* What runCodec() writes to its Int32Array. */
typedef struct
{
  gint32 bytes_read;
  gint32 bytes_written;
  gint32 has_ended;
  gint32 error_number;
} Progress;

static const SbValue undefined = { SB_VALUE_UNDEFINED };

static void
codec_close (SbCodec *codec)
{
  if (codec->state != NULL)
    codec->class->free (g_steal_pointer (&codec->state));
}

static void
codec_free (gpointer codec)
{
  codec_close (codec);
  g_free (codec);
}

static SbValue
codec_replace (SbCodec *codec, SbCodec started)
{
  codec_close (codec);
  *codec = started;
  return sb_value_number (codec->state != NULL);
}

static SbValue
native_new_codec (const SbValue *args)
{
  return sb_value_handle (g_new0 (SbCodec, 1), codec_free, (gsize) args[0].number);
}

static SbValue
native_start_zlib (const SbValue *args)
{
  g_autoptr (GBytes) dictionary = g_bytes_new (args[2].data, args[2].length);
  SbZlibOptions options = {
    .window_bits = (int) args[3].number,
    .level = (int) args[4].number,
    .mem_level = (int) args[5].number,
    .strategy = (int) args[6].number,
  };

  return codec_replace (args[0].handle, sb_codec_zlib (args[1].number != 0, &options, dictionary));
}

static SbValue
native_start_brotli (const SbValue *args)
{
  return codec_replace (args[0].handle, sb_codec_brotli (args[1].number != 0));
}

static SbValue
native_start_zstd (const SbValue *args)
{
  g_autoptr (GBytes) dictionary = g_bytes_new_static (args[2].data, args[2].length);

  return codec_replace (args[0].handle,
                        sb_codec_zstd (args[1].number != 0, dictionary, (gint64) args[3].number));
}

static SbValue
native_set_codec_parameter (const SbValue *args)
{
  SbCodec *codec = args[0].handle;

  return sb_value_number (
      codec->state != NULL &&
      codec->class->set_parameter (codec->state, (int) args[1].number, (int) args[2].number));
}

static SbValue
native_run_codec (const SbValue *args)
{
  SbCodec *codec = args[0].handle;
  SbCodecStep step = {
    .flush = (int) args[1].number,
    .input = (const guint8 *) args[2].data,
    .input_left = args[2].length,
    .output = (guint8 *) args[3].data,
    .output_left = args[3].length,
  };
  Progress progress;

  if (codec->state == NULL)
    return sb_value_error (g_strdup ("zlib binding closed"));
  if (args[2].length > G_MAXINT32 || args[3].length > G_MAXINT32 ||
      args[4].length != sizeof progress)
    return sb_value_error (g_strdup ("A codec got a buffer of the wrong size"));

  codec->class->run (codec->state, &step);
  progress = (Progress){
    .bytes_read = (gint32) (args[2].length - step.input_left),
    .bytes_written = (gint32) (args[3].length - step.output_left),
    .has_ended = step.has_ended,
    .error_number = step.error_number,
  };
  memcpy ((char *) args[4].data, &progress, sizeof progress);

  if (step.problem != NULL)
    return sb_value_data (SB_VALUE_STRING, step.problem, strlen (step.problem), NULL);
  return undefined;
}

static SbValue
native_close_codec (const SbValue *args)
{
  codec_close (args[0].handle);
  return undefined;
}

static SbValue
native_crc32 (const SbValue *args)
{
  uLong crc = (uLong) args[1].number;

  /* zlib would take the NULL of an empty array as a request to start afresh. */
  if (args[0].length > 0)
    crc = crc32_z (crc, (const Bytef *) args[0].data, args[0].length);

  return sb_value_number ((double) crc);
}

const SbNative sb_compression_natives[] = {
  { "newCodec", "n", native_new_codec },
  { "startZlib", "hnbnnnn", native_start_zlib },
  { "startBrotli", "hn", native_start_brotli },
  { "startZstd", "hnbn", native_start_zstd },
  { "setCodecParameter", "hnn", native_set_codec_parameter },
  { "runCodec", "hnbbb", native_run_codec },
  { "closeCodec", "h", native_close_codec },
  { "crc32", "bn", native_crc32 },
  { NULL, NULL, NULL },
};
