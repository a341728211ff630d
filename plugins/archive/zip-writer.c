/* SPDX-License-Identifier: MIT */

/* The records are those of PKWARE's APPNOTE, sections 4.3 to 4.6. */

#include "archive/zip-writer.h"

#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "archive/deflater.h"
#include "archive/zip-checks.h"

/* A header's form is settled before the content is deflated, which may make that a little larger.
 */
#define MIN_ZIP64_BYTES 0xff000000

#define VERSION_PLAIN 20
#define VERSION_ZIP64 45
#define MADE_ON_UNIX (3 << 8)
#define FLAG_UTF8 (1 << 11)
#define DOS_FOLDER 0x10
#define EXTRA_TIME 0x5455
#define TIME_BYTES 5
#define END64_REST_BYTES 44

typedef struct
{
  char *name;
  guint32 mode;
  time_t modified;
  gint64 size;
  guint32 crc; /* whole by the time that the last piece is pushed */

  /* From when its first piece is given back. */
  gint64 offset;
  gint64 packed_size;
  guint16 method;
} Member;

struct SbZipWriter
{
  sunaba_output *output;
  SbDeflater *deflater;
  GQueue members; /* those that are not written to their end */

  SbPiece piece;     /* that is being filled */
  gint64 left_bytes; /* of the last member, from the start of that piece */

  gint64 offset;
  GString *directory;
  gint64 n_members;
};

static void
member_free (gpointer data)
{
  Member *member = data;

  g_free (member->name);
  g_free (member);
}

static void
put (GString *out, gssize n_bytes, guint64 number)
{
  guint64 little_endian = GUINT64_TO_LE (number);

  g_string_append_len (out, (const char *) &little_endian, n_bytes);
}

/* Local time in steps of 2 s, from 1980 to 2107. */
static guint32
to_dos_time (time_t seconds)
{
  struct tm tm;

  if (localtime_r (&seconds, &tm) == NULL || tm.tm_year < 80)
    tm = (struct tm){ .tm_year = 80, .tm_mday = 1 };
  else if (tm.tm_year > 207)
    tm = (struct tm){ 59, 59, 23, .tm_mday = 31, .tm_mon = 11, .tm_year = 207 };

  return (guint32) (tm.tm_year - 80) << 25 | (tm.tm_mon + 1) << 21 | tm.tm_mday << 16 |
         tm.tm_hour << 11 | tm.tm_min << 5 | tm.tm_sec / 2;
}

static gboolean
is_zip64 (const Member *member)
{
  return member->size >= MIN_ZIP64_BYTES || member->offset >= G_MAXUINT32;
}

/* What both headers have. @n_wide is how many numbers the ZIP64 field holds. */
static void
put_description (GString *out, const Member *member, int n_wide)
{
  put (out, 2, n_wide > 0 ? VERSION_ZIP64 : VERSION_PLAIN);
  put (out, 2, g_str_is_ascii (member->name) ? 0 : FLAG_UTF8);
  put (out, 2, member->method);
  put (out, 4, to_dos_time (member->modified));
  put (out, 4, member->crc);
  put (out, 4, n_wide > 0 ? G_MAXUINT32 : member->packed_size);
  put (out, 4, n_wide > 0 ? G_MAXUINT32 : member->size);
  put (out, 2, strlen (member->name));
  put (out, 2, (n_wide > 0 ? 4 + 8 * n_wide : 0) + 4 + TIME_BYTES);
}

static void
put_name_and_extras (GString *out, const Member *member, int n_wide)
{
  const gint64 wide[] = { member->size, member->packed_size, member->offset };

  g_string_append (out, member->name);
  if (n_wide > 0)
    {
      put (out, 2, SB_ZIP_EXTRA_ZIP64);
      put (out, 2, n_wide * sizeof *wide);
    }
  for (int i = 0; i < n_wide; i++)
    put (out, 8, wide[i]);

  put (out, 2, EXTRA_TIME);
  put (out, 2, TIME_BYTES);
  put (out, 1, 1); /* only the time of the last change */
  put (out, 4, member->modified);
}

static void
add_central_header (GString *out, const Member *member)
{
  int n_wide = is_zip64 (member) ? 3 : 0;

  g_string_append (out, "PK\1\2");
  put (out, 2, MADE_ON_UNIX | VERSION_ZIP64);
  put_description (out, member, n_wide);
  put (out, 6, 0); /* no comment, the first disk, and not known to be text */
  put (out, 4, member->mode << 16 | (S_ISDIR (member->mode) ? DOS_FOLDER : 0));
  put (out, 4, n_wide > 0 ? G_MAXUINT32 : member->offset);
  put_name_and_extras (out, member, n_wide);
}

/* Returns its length, which does not depend on the content. */
static gint64
write_local_header (SbZipWriter *writer, const Member *member)
{
  g_autoptr (GString) out = g_string_new ("PK\3\4");
  int n_wide = is_zip64 (member) ? 2 : 0;

  put_description (out, member, n_wide);
  put_name_and_extras (out, member, n_wide);
  sb_host->write_output (writer->output, out->str, out->len, member->offset);
  return (gint64) out->len;
}

static void
append (SbZipWriter *writer, const void *bytes, gsize length)
{
  sb_host->write_output (writer->output, bytes, length, writer->offset);
  writer->offset += (gint64) length;
}

static void
on_piece (const SbPiece *piece, gpointer user_data)
{
  SbZipWriter *writer = user_data;
  Member *member = g_queue_peek_head (&writer->members);

  member->packed_size += (gint64) piece->length;
  if (piece->is_first)
    {
      member->offset = writer->offset;
      member->method = piece->is_deflated ? SB_ZIP_DEFLATED : SB_ZIP_STORED;
      writer->offset += write_local_header (writer, member);
    }

  append (writer, piece->bytes, piece->length);
  if (!piece->is_last)
    return;

  /* Again, now that its size and checksum are known. */
  if (!piece->is_first)
    write_local_header (writer, member);
  add_central_header (writer->directory, member);
  member_free (g_queue_pop_head (&writer->members));
}

SbZipWriter *
sb_zip_writer_new (sunaba_output *output, int level)
{
  SbZipWriter *writer = g_new0 (SbZipWriter, 1);

  writer->output = output;
  writer->deflater = sb_deflater_new (level, on_piece, writer);
  writer->directory = g_string_new (NULL);
  return writer;
}

void
sb_zip_writer_free (SbZipWriter *writer)
{
  sb_deflater_free (writer->deflater);
  g_queue_clear_full (&writer->members, member_free);
  g_string_free (writer->directory, TRUE);
  g_free (writer->piece.bytes);
  g_free (writer);
}

static void
push_piece (SbZipWriter *writer)
{
  Member *member = g_queue_peek_tail (&writer->members);
  SbPiece *piece = &writer->piece;

  member->crc = libdeflate_crc32 (member->crc, piece->bytes, piece->length);
  piece->is_first = writer->left_bytes == member->size;
  writer->left_bytes -= (gint64) piece->length;
  piece->is_last = writer->left_bytes == 0;
  sb_deflater_push (writer->deflater, piece);
  *piece = (SbPiece){ 0 };
}

void
sb_zip_writer_add (SbZipWriter *writer, const char *name, const sunaba_entry *entry, guint32 mode)
{
  Member *member = g_new (Member, 1);

  *member = (Member){ g_strconcat (name, S_ISDIR (mode) ? "/" : "", NULL), mode,
                      entry->modified_ms / 1000, entry->size };
  g_queue_push_tail (&writer->members, member);
  writer->n_members++;
  writer->left_bytes = member->size;
  if (member->size == 0)
    push_piece (writer);
}

void
sb_zip_writer_write (SbZipWriter *writer, const guint8 *bytes, gsize length)
{
  SbPiece *piece = &writer->piece;

  for (gsize done = 0, part; done < length; done += part)
    {
      gsize capacity = MIN ((gsize) writer->left_bytes, SB_PIECE_BYTES);

      g_assert (capacity > 0);
      if (piece->bytes == NULL)
        piece->bytes = g_malloc (capacity);

      part = MIN (length - done, capacity - piece->length);
      memcpy (piece->bytes + piece->length, bytes + done, part);
      piece->length += part;
      if (piece->length == capacity)
        push_piece (writer);
    }
}

static void
add_zip64_end (SbZipWriter *writer, gint64 directory_bytes)
{
  GString *out = writer->directory;

  g_string_append (out, "PK\6\6");
  put (out, 8, END64_REST_BYTES);
  put (out, 2, MADE_ON_UNIX | VERSION_ZIP64);
  put (out, 2, VERSION_ZIP64);
  put (out, 8, 0); /* this disk, and the directory's */
  put (out, 8, writer->n_members);
  put (out, 8, writer->n_members);
  put (out, 8, directory_bytes);
  put (out, 8, writer->offset);

  g_string_append (out, "PK\6\7");
  put (out, 4, 0); /* that record's disk */
  put (out, 8, writer->offset + directory_bytes);
  put (out, 4, 1); /* the number of disks */
}

static void
add_end (SbZipWriter *writer)
{
  GString *out = writer->directory;
  gint64 directory_bytes = (gint64) out->len;

  if (writer->n_members >= G_MAXUINT16 || writer->offset + directory_bytes >= G_MAXUINT32)
    add_zip64_end (writer, directory_bytes);

  g_string_append (out, "PK\5\6");
  put (out, 4, 0); /* this disk, and the directory's */
  put (out, 2, MIN (writer->n_members, G_MAXUINT16));
  put (out, 2, MIN (writer->n_members, G_MAXUINT16));
  put (out, 4, MIN (directory_bytes, G_MAXUINT32));
  put (out, 4, MIN (writer->offset, G_MAXUINT32));
  put (out, 2, 0); /* no comment */
}

void
sb_zip_writer_close (SbZipWriter *writer)
{
  sb_deflater_flush (writer->deflater);
  add_end (writer);
  append (writer, writer->directory->str, writer->directory->len);
}
