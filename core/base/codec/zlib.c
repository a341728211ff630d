/* SPDX-License-Identifier: MIT */

#define ZLIB_CONST
#include <zlib.h>

#include "base/codec/codec.h"

typedef struct
{
  z_stream stream;
  gboolean encodes;
  GBytes *dictionary;
} Zlib;

/* When GLib's allocator fails, the run is reported as over its memory limit. */
static void *
allocate (void *opaque, uInt count, uInt size)
{
  return g_malloc_n (count, size);
}

static void
release (void *opaque, void *memory)
{
  g_free (memory);
}

static int
use_dictionary (Zlib *zlib)
{
  gsize length;
  const Bytef *data = g_bytes_get_data (zlib->dictionary, &length);

  return zlib->encodes ? deflateSetDictionary (&zlib->stream, data, length)
                       : inflateSetDictionary (&zlib->stream, data, length);
}

static int
inflate_with_dictionary (Zlib *zlib, SbCodecStep *step)
{
  int status = inflate (&zlib->stream, step->flush);

  if (status != Z_NEED_DICT)
    return status;

  if (g_bytes_get_size (zlib->dictionary) == 0)
    step->problem = "Missing dictionary";
  else if (use_dictionary (zlib) != Z_OK)
    step->problem = "Bad dictionary";
  else
    status = inflate (&zlib->stream, step->flush);

  return status;
}

static void
zlib_run (gpointer state, SbCodecStep *step)
{
  Zlib *zlib = state;
  z_stream *stream = &zlib->stream;
  int status;

  stream->next_in = step->input;
  stream->avail_in = step->input_left;
  stream->next_out = step->output;
  stream->avail_out = step->output_left;
  status = zlib->encodes ? deflate (stream, step->flush) : inflate_with_dictionary (zlib, step);
  step->input = stream->next_in;
  step->input_left = stream->avail_in;
  step->output = stream->next_out;
  step->output_left = stream->avail_out;

  /* Z_BUF_ERROR only asks for more input or more room. */
  step->has_ended = status == Z_STREAM_END;
  step->error_number = status;
  if (status < 0 && status != Z_BUF_ERROR)
    step->problem = stream->msg != NULL ? stream->msg : zError (status);
}

static gboolean
zlib_set_parameter (gpointer state, int strategy, int level)
{
  Zlib *zlib = state;

  /* The last step's buffers are no longer ours, and a flush has left nothing to write. */
  zlib->stream.avail_in = 0;
  zlib->stream.avail_out = 0;
  return !zlib->encodes || deflateParams (&zlib->stream, level, strategy) == Z_OK;
}

static void
zlib_free (gpointer state)
{
  Zlib *zlib = state;

  if (zlib->encodes)
    deflateEnd (&zlib->stream);
  else
    inflateEnd (&zlib->stream);

  g_bytes_unref (zlib->dictionary);
  g_free (zlib);
}

SbCodec
sb_codec_zlib (gboolean encodes, const SbZlibOptions *options, GBytes *dictionary)
{
  static const SbCodecClass class = { zlib_run, zlib_set_parameter, zlib_free };
  Zlib *zlib = g_new (Zlib, 1);
  gboolean is_raw = options->window_bits < 0;
  gboolean is_gzip = options->window_bits > MAX_WBITS;
  int status;

  *zlib = (Zlib){ { .zalloc = allocate, .zfree = release }, encodes, g_bytes_ref (dictionary) };
  status = encodes ? deflateInit2 (&zlib->stream, options->level, Z_DEFLATED, options->window_bits,
                                   options->mem_level, options->strategy)
                   : inflateInit2 (&zlib->stream, options->window_bits);

  /* gzip has no dictionaries, and a zlib header asks for its own. */
  if (status == Z_OK && g_bytes_get_size (dictionary) > 0 && (encodes ? !is_gzip : is_raw))
    status = use_dictionary (zlib);
  if (status != Z_OK)
    g_clear_pointer (&zlib, zlib_free);

  return (SbCodec){ &class, zlib };
}
