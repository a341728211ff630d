/* SPDX-License-Identifier: MIT */

/* Finds an input's format, and connects libarchive to its bytes. */

#include <string.h>

#include "archive/methods.h"
#include "archive/reader-private.h"

#define TAR_RECORD_BYTES 10240

static la_ssize_t
on_read (struct archive *archive, void *data, const void **block)
{
  SbReader *reader = data;

  if (reader->source_error != NULL || !sb_reader_read_source (reader, &reader->source_error))
    return ARCHIVE_FATAL;

  *block = reader->source->block;
  return (la_ssize_t) reader->source->length;
}

static la_int64_t
on_seek (struct archive *archive, void *data, la_int64_t offset, int whence)
{
  gint64 position = sb_source_seek (((SbReader *) data)->source, offset, whence);

  return position >= 0 ? position : ARCHIVE_FATAL;
}

/* Never past the end, where a seek would hide that the file is cut short. */
static la_int64_t
on_skip (struct archive *archive, void *data, la_int64_t request)
{
  SbSource *source = ((SbReader *) data)->source;
  gint64 length = MAX (MIN (request, source->size - source->position), 0);

  return sb_source_seek (source, length, SEEK_CUR) >= 0 ? length : 0;
}

static gboolean
set_encoding (SbReader *reader, GError **error)
{
  static const char *const shift_jis[] = { "shift_jis", "shift-jis", "sjis", NULL };
  g_autofree char *lower = g_ascii_strdown (reader->encoding, -1);
  g_autofree char *shown = sb_excerpt (reader->encoding);
  g_autofree char *probe = NULL;

  /* Whoever says Shift_JIS means Windows' form of it, which also has "①" and "\". */
  if (g_strv_contains (shift_jis, lower))
    reader->encoding = "CP932";

  /* A suffix such as "//IGNORE" would drop what cannot be read. */
  probe = g_convert ("", 0, "UTF-8", reader->encoding, NULL, NULL, NULL);
  if (probe == NULL || strchr (lower, '/') != NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "encoding \"%s\" is unknown. Use a name such as \"CP932\" or \"CP850\".",
                    shown);

  /* One by one, as RAR 5 and 7z have only Unicode names, and refuse the option. */
  archive_read_set_format_option (reader->archive, "tar", "hdrcharset", reader->encoding);
  archive_read_set_format_option (reader->archive, "zip", "hdrcharset", reader->encoding);
  archive_read_set_format_option (reader->archive, "rar", "hdrcharset", reader->encoding);
  return TRUE;
}

static gboolean
open_plain (SbReader *reader, GError **error)
{
  SbSource *source = reader->source;
  gboolean is_zip = sb_source_has_at (source, 0, "PK\3\4");

  if (is_zip)
    reader->directory = sb_zip_find_directory (source);
  if (reader->directory.n_entries > SB_MAX_ENTRIES)
    return sb_reader_fail_too_many (reader, error);

  archive_read_set_seek_callback (reader->archive, on_seek);
  archive_read_set_skip_callback (reader->archive, on_skip);
  if (archive_read_open1 (reader->archive) == ARCHIVE_OK)
    return TRUE;

  return is_zip ? sb_source_fail_damaged (source, "the ZIP's central directory is missing", error)
                : sb_reader_fail_unknown (reader, error);
}

static gboolean
open_compressed (SbReader *reader, GError **error)
{
  static const guint8 zeros[SB_TAR_BLOCK_BYTES];
  SbSource *source = reader->source;

  /* To libarchive, whatever starts with zeros is an empty tar, a disk image too. */
  gboolean may_be_tar = source->length >= SB_TAR_BLOCK_BYTES &&
                        (memcmp (source->block, zeros, sizeof zeros) != 0 ||
                         (source->data_end == 0 && (source->length == TAR_RECORD_BYTES ||
                                                    source->length == 2 * sizeof zeros)));

  if (!may_be_tar || archive_read_open1 (reader->archive) != ARCHIVE_OK)
    {
      g_clear_pointer (&reader->archive, archive_read_free);
      sb_source_unread (source);
    }

  return TRUE;
}

static void
enable_formats (SbReader *reader)
{
  archive_read_support_format_tar (reader->archive);
  if (reader->source->compression != NULL)
    return;

  archive_read_support_format_7zip (reader->archive);
  archive_read_support_format_rar (reader->archive);
  archive_read_support_format_rar5 (reader->archive);

  /* The streaming reader would pass a ZIP that is cut short, but only it knows an empty one. */
  if (sb_source_has_at (reader->source, 0, "PK\5\6"))
    archive_read_support_format_zip_streamable (reader->archive);
  else
    archive_read_support_format_zip_seekable (reader->archive);
}

SbReader *
sb_reader_open (SbJob *job, gboolean reports_progress, GError **error)
{
  g_autoptr (SbReader) reader = g_new (SbReader, 1);

  *reader = (SbReader){ job,
                        reports_progress,
                        sb_host->get_string (job->call, "password"),
                        sb_host->get_string (job->call, "encoding"),
                        .directory = { -1, -1 },
                        .links = sb_links_new () };
  if ((reader->source = sb_source_open (job, error)) == NULL)
    return NULL;

  reader->archive = archive_read_new ();
  enable_formats (reader);
  archive_read_set_read_callback (reader->archive, on_read);
  archive_read_set_callback_data (reader->archive, reader);
  if (reader->password != NULL)
    archive_read_add_passphrase (reader->archive, reader->password);

  if ((reader->encoding != NULL && !set_encoding (reader, error)) ||
      !(reader->source->compression != NULL ? open_compressed : open_plain) (reader, error))
    return NULL;

  return g_steal_pointer (&reader);
}

void
sb_reader_free (SbReader *reader)
{
  g_clear_pointer (&reader->archive, archive_read_free);
  g_clear_pointer (&reader->zip_content, sb_zip_content_free);
  g_clear_pointer (&reader->source, sb_source_free);
  g_clear_error (&reader->source_error);
  sb_links_free (reader->links);
  g_free (reader->entry.name);
  g_free (reader);
}
