/* SPDX-License-Identifier: MIT */

#include "document/edit/copy.h"

typedef struct
{
  const guint8 *original;
  guint64 size, read_at;
  sunaba_output *output;
  guint64 written, write_at;
  zip_error_t error;
} Copy;

static zip_int64_t
read_original (Copy *copy, void *buffer, guint64 room)
{
  guint64 length = MIN (room, copy->size - copy->read_at);

  memcpy (buffer, copy->original + copy->read_at, length);
  copy->read_at += length;
  return (zip_int64_t) length;
}

static zip_int64_t
write_output (Copy *copy, const void *bytes, guint64 length)
{
  sb_host->write_output (copy->output, bytes, length, (gint64) copy->write_at);
  copy->write_at += length;
  copy->written = MAX (copy->written, copy->write_at);
  return (zip_int64_t) length;
}

static zip_int64_t
seek (Copy *copy, guint64 *at, guint64 size, void *request, guint64 length)
{
  zip_int64_t offset = zip_source_seek_compute_offset (*at, size, request, length, &copy->error);

  if (offset < 0)
    return -1;
  *at = offset;
  return 0;
}

static zip_int64_t
describe (const Copy *copy, zip_stat_t *facts)
{
  zip_stat_init (facts);
  facts->size = copy->size;
  facts->valid = ZIP_STAT_SIZE;
  return sizeof *facts;
}

static zip_int64_t
serve (void *state, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
  Copy *copy = state;

  switch (command)
    {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
      return describe (copy, data);
    case ZIP_SOURCE_READ:
      return read_original (copy, data, length);
    case ZIP_SOURCE_SEEK:
      return seek (copy, &copy->read_at, copy->size, data, length);
    case ZIP_SOURCE_TELL:
      return (zip_int64_t) copy->read_at;
    case ZIP_SOURCE_WRITE:
      return write_output (copy, data, length);
    case ZIP_SOURCE_SEEK_WRITE:
      return seek (copy, &copy->write_at, copy->written, data, length);
    case ZIP_SOURCE_TELL_WRITE:
      return (zip_int64_t) copy->write_at;
    case ZIP_SOURCE_ERROR:
      return zip_error_to_data (&copy->error, data, length);
    case ZIP_SOURCE_FREE:
      g_free (copy);
      return 0;
    default: /* The end of the call commits the output, or drops it. */
      return 0;
    }
}

zip_t *
sb_copy_open (GBytes *original, sunaba_output *output)
{
  Copy copy = {
    .original = g_bytes_get_data (original, NULL),
    .size = g_bytes_get_size (original),
    .output = output,
  };
  zip_source_t *source = zip_source_function_create (serve, g_memdup2 (&copy, sizeof copy), NULL);
  zip_t *zip = zip_open_from_source (source, 0, NULL);

  if (zip == NULL)
    zip_source_free (source);
  return zip;
}
