/* SPDX-License-Identifier: MIT */

#include "archive/decompressor.h"

#include <archive.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/bounds.h"

#define INPUT_BYTES (64 * SB_KIB)
#define MAX_MAGIC_BYTES 5
#define TAR_MAGIC_OFFSET 257

/* Added to zlib's window size, it asks for gzip's header and checksum. */
#define GZIP_WRAPPER 16

/* Gives some of the current member, and clears is_in_member at its end. Returns -1 on failure. */
typedef gssize ReadFunc (SbDecompressor *self, void *out, gsize size);

typedef struct
{
  const char *name;
  const char *magic;
  gsize magic_bytes;
  ReadFunc *read;
  int (*enable) (struct archive *filter); /* for those that libarchive reads */
} Method;

struct SbDecompressor
{
  const Method *method;
  int fd;
  gboolean is_in_member;
  gboolean has_ended;
  const char *problem;

  gint64 offset; /* in the file, of the first byte that has not been used */
  guint8 *next;  /* that byte in the input */
  gsize n_left;
  guint8 input[INPUT_BYTES];

  z_stream gzip;
  ZSTD_DStream *zstd;
  struct archive *filter;
};

static gssize
fail (SbDecompressor *self, const char *problem)
{
  self->problem = problem;
  return -1;
}

static void
use_input (SbDecompressor *self, gsize n_bytes)
{
  self->offset += (gint64) n_bytes;
  self->next += n_bytes;
  self->n_left -= n_bytes;
}

/* Afterwards there are @n_wanted bytes of input, or all that the file has left. */
static gboolean
fill_input (SbDecompressor *self, gsize n_wanted)
{
  gssize n_read;

  if (self->n_left >= n_wanted)
    return TRUE;
  if (lseek (self->fd, self->offset, SEEK_SET) < 0 ||
      (n_read = read (self->fd, self->input, sizeof self->input)) < 0)
    {
      self->problem = g_strerror (errno);
      return FALSE;
    }

  self->next = self->input;
  self->n_left = n_read;
  return TRUE;
}

/* libarchive never checks gzip's checksum. */
static gssize
read_gzip (SbDecompressor *self, void *out, gsize size)
{
  z_stream *gzip = &self->gzip;
  int status;

  if (gzip->state == NULL && inflateInit2 (gzip, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
    return fail (self, "zlib cannot start");
  if (!fill_input (self, 1))
    return -1;

  gzip->next_in = self->next;
  gzip->avail_in = self->n_left;
  gzip->next_out = out;
  gzip->avail_out = size;
  status = inflate (gzip, Z_NO_FLUSH);
  use_input (self, self->n_left - gzip->avail_in);
  if (status != Z_OK && status != Z_STREAM_END)
    return fail (self,
                 status == Z_BUF_ERROR ? "its gzip data ends early" : "its gzip data is corrupt");

  size -= gzip->avail_out;
  self->is_in_member = status != Z_STREAM_END;
  if (!self->is_in_member)
    inflateReset (gzip);
  return (gssize) size;
}

/* libarchive takes padding after zstd for damage. */
static gssize
read_zstd (SbDecompressor *self, void *out, gsize size)
{
  ZSTD_outBuffer output = { out, size };
  ZSTD_inBuffer input;
  gsize status;

  if (self->zstd == NULL && (self->zstd = ZSTD_createDStream ()) == NULL)
    return fail (self, "libzstd cannot start");
  if (!fill_input (self, 1))
    return -1;

  input = (ZSTD_inBuffer){ self->next, self->n_left };
  status = ZSTD_decompressStream (self->zstd, &output, &input);
  use_input (self, input.pos);
  if (ZSTD_isError (status))
    return fail (self, ZSTD_getErrorName (status));

  self->is_in_member = status != 0;
  if (self->is_in_member && input.size == 0 && output.pos == 0)
    return fail (self, "its zstd data ends early");
  return (gssize) output.pos;
}

static gboolean
open_filter (SbDecompressor *self)
{
  struct archive_entry *entry;

  self->filter = archive_read_new ();
  archive_read_support_format_raw (self->filter);
  archive_read_support_format_empty (self->filter);
  return self->method->enable (self->filter) == ARCHIVE_OK &&
         lseek (self->fd, self->offset, SEEK_SET) >= 0 &&
         archive_read_open_fd (self->filter, self->fd, INPUT_BYTES) == ARCHIVE_OK &&
         archive_read_next_header (self->filter, &entry) >= ARCHIVE_OK &&
         archive_filter_code (self->filter, 0) != ARCHIVE_FILTER_NONE;
}

/* libarchive reads the file itself, and goes on for as long as members follow without a gap. */
static gssize
read_filter (SbDecompressor *self, void *out, gsize size)
{
  gssize length = 0;
  gint64 n_used;

  if ((self->filter == NULL && !open_filter (self)) ||
      (archive_format (self->filter) != ARCHIVE_FORMAT_EMPTY &&
       (length = archive_read_data (self->filter, out, size)) < 0))
    return fail (self, archive_error_string (self->filter));
  if (length > 0)
    return length;

  /* Otherwise the same bytes would be tried for ever. */
  if ((n_used = archive_filter_bytes (self->filter, -1)) <= 0)
    return fail (self, NULL);

  self->offset += n_used;
  self->n_left = 0;
  self->is_in_member = FALSE;
  g_clear_pointer (&self->filter, archive_read_free);
  return 0;
}

static const Method methods[] = {
  { "gz", "\x1f\x8b", 2, read_gzip },
  { "zst", "\x28\xb5\x2f\xfd", 4, read_zstd },
  { "xz", "\3757zXZ", 5, read_filter, archive_read_support_filter_xz },
  { "bz2", "BZh", 3, read_filter, archive_read_support_filter_bzip2 },
  { "lz4", "\x04\x22\x4d\x18", 4, read_filter, archive_read_support_filter_lz4 },
  { "lz", "LZIP\1", 5, read_filter, archive_read_support_filter_lzip },
  { "lzma", "\x5d\0\0", 3, read_filter, archive_read_support_filter_lzma },
  { "Z", "\x1f\x9d", 2, read_filter, archive_read_support_filter_compress },
};

static gboolean
starts_member (const Method *method, const guint8 *bytes, gsize length)
{
  /* zstd has 16 kinds of frame that readers skip. pzstd starts with one. */
  if (method->read == read_zstd && length >= 4 && bytes[0] >> 4 == 5 &&
      memcmp (bytes + 1, "\x2a\x4d\x18", 3) == 0)
    return TRUE;

  return length >= method->magic_bytes && memcmp (bytes, method->magic, method->magic_bytes) == 0;
}

SbDecompressor *
sb_decompressor_new (int fd)
{
  guint8 head[TAR_MAGIC_OFFSET + sizeof "ustar"] = { 0 };
  gssize length = pread (fd, head, sizeof head, 0);

  /* A tar starts with a file's name, which may well be "BZh". */
  if (length < 0 ||
      (g_ascii_isalpha (head[0]) && memcmp (head + TAR_MAGIC_OFFSET, "ustar", 5) == 0))
    return NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    if (starts_member (&methods[i], head, length))
      {
        SbDecompressor *self = g_new0 (SbDecompressor, 1);

        self->method = &methods[i];
        self->fd = fd;
        return self;
      }

  return NULL;
}

void
sb_decompressor_free (SbDecompressor *self)
{
  inflateEnd (&self->gzip);
  ZSTD_freeDStream (self->zstd);
  g_clear_pointer (&self->filter, archive_read_free);
  g_free (self);
}

const char *
sb_decompressor_get_name (const SbDecompressor *self)
{
  return self->method->name;
}

gboolean
sb_decompressor_is_supported (const SbDecompressor *self)
{
  struct archive *filter = archive_read_new ();
  gboolean ok = self->method->enable == NULL || self->method->enable (filter) == ARCHIVE_OK;

  archive_read_free (filter);
  return ok;
}

static gboolean
find_member (SbDecompressor *self)
{
  for (;; use_input (self, 1))
    {
      if (!fill_input (self, MAX_MAGIC_BYTES))
        return FALSE;
      if (self->n_left == 0 || *self->next != 0)
        break;
    }

  self->is_in_member = starts_member (self->method, self->next, self->n_left);
  self->has_ended = !self->is_in_member;
  return TRUE;
}

gssize
sb_decompressor_read (SbDecompressor *self, guint8 *out, gsize size, const char **problem)
{
  gsize n_given = 0;

  while (n_given < size && !self->has_ended)
    {
      gssize n = 0;

      if (self->is_in_member ? (n = self->method->read (self, out + n_given, size - n_given)) < 0
                             : !find_member (self))
        {
          *problem = self->problem;
          return -1;
        }
      n_given += n;
    }

  return (gssize) n_given;
}

gint64
sb_decompressor_get_end (const SbDecompressor *self)
{
  return self->offset;
}
