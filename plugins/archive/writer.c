/* SPDX-License-Identifier: MIT */

#include "archive/writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <zstd.h>

#include "archive/gzip-writer.h"
#include "archive/names.h"
#include "archive/zip-writer.h"
#include "base/bounds.h"

typedef struct
{
  const char *name;
  int code;
  int (*add_filter) (struct archive *archive);
  const char *options;
} Format;

static const Format formats[] = {
  { "zip", ARCHIVE_FORMAT_ZIP, archive_write_add_filter_none, "hdrcharset=UTF-8" },
  { "7z", ARCHIVE_FORMAT_7ZIP, archive_write_add_filter_none, "compression=lzma2" },
  { "tar", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, archive_write_add_filter_none },
  { "tar.gz", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, archive_write_add_filter_none },
  { "tar.xz", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, archive_write_add_filter_xz },
  { "tar.zst", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, archive_write_add_filter_none },
};

/* The others count from 0 to 9 themselves. */
static const int zstd_levels[] = { 1, 1, 2, 3, 5, 7, 9, 12, 15, 19 };

struct SbWriter
{
  SbJob *job;
  const Format *format;
  struct archive *archive;
  sunaba_output *output;
  SbZipWriter *zip; /* in place of libarchive, for a ZIP without a password */
  SbGzipWriter *gzip;
  ZSTD_CCtx *zstd; /* libarchive 3.6 would write no checksum, so damage would go unseen */
  gboolean is_abandoned;
};

static gboolean
fail (SbWriter *writer, GError **error)
{
  const char *detail = archive_error_string (writer->archive);

  if (writer->format->code == ARCHIVE_FORMAT_7ZIP && archive_errno (writer->archive) == ENOSPC)
    return sb_fail (error, SB_ERROR_TOO_LARGE,
                    "A 7z archive is put together in memory, and this one does not fit. "
                    "Use .tar.xz, which packs as well, or .zip.");

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "Cannot write the %s archive (%s).",
                  writer->format->name, detail != NULL ? detail : "no reason given");
}

static gboolean
write_zstd (SbWriter *writer, const void *bytes, size_t length, ZSTD_EndDirective directive)
{
  ZSTD_inBuffer in = { bytes, length, 0 };
  guint8 block[32 * SB_KIB];
  size_t left;

  do
    {
      ZSTD_outBuffer out = { block, sizeof block, 0 };

      left = ZSTD_compressStream2 (writer->zstd, &out, &in, directive);
      if (ZSTD_isError (left))
        {
          archive_set_error (writer->archive, EIO, "%s", ZSTD_getErrorName (left));
          return FALSE;
        }

      sb_host->write_output (writer->output, block, out.pos, -1);
    }
  while (directive == ZSTD_e_end ? left > 0 : in.pos < in.size);

  return TRUE;
}

static la_ssize_t
on_write (struct archive *archive, void *data, const void *bytes, size_t length)
{
  SbWriter *writer = data;

  if (writer->is_abandoned)
    return -1;
  if (writer->zstd != NULL)
    return write_zstd (writer, bytes, length, ZSTD_e_continue) ? (la_ssize_t) length : -1;

  if (writer->gzip != NULL)
    sb_gzip_writer_write (writer->gzip, bytes, length);
  else
    sb_host->write_output (writer->output, bytes, length, -1);
  return (la_ssize_t) length;
}

static const Format *
find_format (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strcmp0 (formats[i].name, name) == 0)
      return &formats[i];

  return &formats[0];
}

static gboolean
set_level (SbWriter *writer, int level)
{
  const Format *format = writer->format;
  g_autofree char *option = NULL;

  if (level < 0 || writer->gzip != NULL || g_str_equal (format->name, "tar"))
    return TRUE;
  if (writer->zstd != NULL)
    return !ZSTD_isError (
        ZSTD_CCtx_setParameter (writer->zstd, ZSTD_c_compressionLevel, zstd_levels[level]));

  /* As in 7-Zip, 0 stores. */
  option = level == 0 && format->code == ARCHIVE_FORMAT_7ZIP
               ? g_strdup ("compression=copy")
               : g_strdup_printf ("compression-level=%d", level);
  return archive_write_set_options (writer->archive, option) == ARCHIVE_OK;
}

static gboolean
set_password (SbWriter *writer, const char *password)
{
  return password == NULL ||
         (archive_write_set_options (writer->archive, "encryption=aes256") == ARCHIVE_OK &&
          archive_write_set_passphrase (writer->archive, password) == ARCHIVE_OK);
}

static gboolean
start (SbWriter *writer, GError **error)
{
  const char *password = sb_host->get_string (writer->job->call, "password");
  int level = (int) sb_host->get_number (writer->job->call, "level", -1);
  const Format *format = writer->format;
  struct archive *archive = writer->archive;

  /* libarchive takes a password for any format, and then writes plain text. */
  if (password != NULL && format->code != ARCHIVE_FORMAT_ZIP)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "A %s archive cannot be given a password here. Use .zip, which gets AES-256.",
                    format->name);

  if (password == NULL && format->code == ARCHIVE_FORMAT_ZIP)
    {
      writer->zip = sb_zip_writer_new (writer->output, level);
      return TRUE;
    }

  if (g_str_equal (format->name, "tar.gz"))
    writer->gzip = sb_gzip_writer_new (writer->output, level);
  if (g_str_equal (format->name, "tar.zst"))
    {
      writer->zstd = ZSTD_createCCtx ();
      ZSTD_CCtx_setParameter (writer->zstd, ZSTD_c_checksumFlag, 1);
    }

  /* A filter's warning means that libarchive would run a program. */
  return (archive_write_set_format (archive, format->code) == ARCHIVE_OK &&
          format->add_filter (archive) == ARCHIVE_OK &&
          archive_write_set_options (archive, format->options) == ARCHIVE_OK &&
          set_level (writer, level) && set_password (writer, password) &&
          archive_write_set_bytes_in_last_block (archive, 1) == ARCHIVE_OK &&
          archive_write_open (archive, writer, NULL, on_write, NULL) == ARCHIVE_OK) ||
         fail (writer, error);
}

SbWriter *
sb_writer_open (SbJob *job, const char *stem, GError **error)
{
  const Format *format = find_format (sb_host->get_string (job->call, "format"));
  g_autofree char *name = sb_name_after (stem, format->name);
  g_autoptr (SbWriter) writer = g_new (SbWriter, 1);

  *writer =
      (SbWriter){ job, format, archive_write_new (), sb_host->create_output (job->call, name) };
  return start (writer, error) ? g_steal_pointer (&writer) : NULL;
}

void
sb_writer_free (SbWriter *writer)
{
  /* Freeing an open archive finishes it, which after an error is wasted work. */
  writer->is_abandoned = TRUE;
  archive_write_free (writer->archive);
  g_clear_pointer (&writer->zip, sb_zip_writer_free);
  g_clear_pointer (&writer->gzip, sb_gzip_writer_free);
  ZSTD_freeCCtx (writer->zstd);
  g_free (writer);
}

static gboolean
check_name (SbWriter *writer, const char *name, const char *path, GError **error)
{
  if (sb_name_escapes (name))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "On Windows, the name of %s would lead out of the archive. Rename it.", path);
  if (strchr (name, '\\') != NULL && writer->format->code != ARCHIVE_FORMAT_TAR_PAX_RESTRICTED)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s has a backslash in its name, which in a %s archive would mean a folder. "
                    "Rename it, or use .tar.gz.",
                    path, writer->format->name);

  return TRUE;
}

static gboolean
write_header (SbWriter *writer, const char *name, const sunaba_entry *entry, mode_t mode,
              GError **error)
{
  struct archive_entry *header = archive_entry_new2 (writer->archive);
  int status;

  archive_entry_copy_pathname (header, name);
  archive_entry_set_mode (header, mode);
  archive_entry_set_size (header, entry->size);
  archive_entry_set_mtime (header, entry->modified_ms / 1000, entry->modified_ms % 1000 * 1000000);
  status = archive_write_header (writer->archive, header);
  archive_entry_free (header);
  return status == ARCHIVE_OK || fail (writer, error);
}

gboolean
sb_writer_add (SbWriter *writer, const char *name, const sunaba_entry *entry, gboolean is_program,
               GError **error)
{
  /* Not the true mode: what a tool wrote is private, and would be so for whoever unpacks it. */
  mode_t mode =
      entry->type == SUNABA_ENTRY_FOLDER ? AE_IFDIR | 0755 : AE_IFREG | (is_program ? 0755 : 0644);

  if (!check_name (writer, name, entry->path, error))
    return FALSE;
  if (writer->zip == NULL)
    return write_header (writer, name, entry, mode, error);

  sb_zip_writer_add (writer->zip, name, entry, mode);
  return TRUE;
}

gboolean
sb_writer_write (SbWriter *writer, const void *bytes, gsize length, GError **error)
{
  if (writer->zip == NULL)
    return archive_write_data (writer->archive, bytes, length) == (la_ssize_t) length ||
           fail (writer, error);

  sb_zip_writer_write (writer->zip, bytes, length);
  return TRUE;
}

gboolean
sb_writer_close (SbWriter *writer, GError **error)
{
  sb_json_add_string (writer->job->data, "format", writer->format->name);
  if (writer->zip != NULL)
    {
      sb_zip_writer_close (writer->zip);
      return TRUE;
    }

  if (archive_write_close (writer->archive) != ARCHIVE_OK)
    return fail (writer, error);

  if (writer->gzip != NULL)
    sb_gzip_writer_close (writer->gzip);
  return writer->zstd == NULL || write_zstd (writer, NULL, 0, ZSTD_e_end) || fail (writer, error);
}
