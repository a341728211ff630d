/* SPDX-License-Identifier: MIT */

/* Where an archive ends: whether all of it is there, and whether the file holds more. */

#include "archive/rar-checks.h"
#include "archive/reader-private.h"

#define SEVEN_ZIP_START_BYTES 32

/* To libarchive, a tar also ends where the file does, or at a header that was wiped. */
static gboolean
check_tar_end (SbReader *reader, GError **error)
{
  SbSource *source = reader->source;
  gint64 end = archive_filter_bytes (reader->archive, 0);

  if (end - archive_read_header_position (reader->archive) < SB_TAR_BLOCK_BYTES)
    return sb_source_fail_damaged (source, "the tar's end mark is missing", error);

  while (source->length > 0 && source->data_end <= end)
    if (!sb_reader_read_source (reader, error))
      return FALSE;

  if (source->data_end <= end)
    return TRUE;

  return reader->n_read == 0
             ? sb_reader_fail_unknown (reader, error)
             : sb_source_fail_damaged (source, "data follows the tar's end mark", error);
}

static gboolean
check_zip_end (SbReader *reader, GError **error)
{
  if ((guint16) reader->directory.n_entries != (guint16) reader->n_read)
    return sb_source_fail_damaged (reader->source, "entries of the ZIP are missing", error);

  return sb_zip_names_agree (reader->source, reader->directory) ||
         sb_source_fail_damaged (reader->source, "the two copies of a name differ", error);
}

static gboolean
check_rar_end (SbReader *reader, GError **error)
{
  reader->end = sb_rar_find_end (reader->source, archive_filter_bytes (reader->archive, 0));
  return reader->end >= 0 ||
         sb_source_fail_damaged (reader->source, "the RAR's end mark is missing", error);
}

/* A 7z's first bytes give the offset and the size of its index, which is its last part. */
static gint64
find_7z_end (SbSource *source)
{
  gint64 offset = sb_source_number_at (source, 12, 8), size = sb_source_number_at (source, 20, 8);

  return sb_source_has_at (source, 0, "7z\xbc\xaf") && offset < source->size
             ? SEVEN_ZIP_START_BYTES + offset + size
             : 0;
}

gboolean
sb_reader_check_end (SbReader *reader, GError **error)
{
  if (reader->source_error != NULL)
    return sb_reader_fail (reader, error);

  switch (sb_reader_get_family (reader))
    {
    case ARCHIVE_FORMAT_TAR:
      return check_tar_end (reader, error);
    case ARCHIVE_FORMAT_RAR:
      return check_rar_end (reader, error);
    case ARCHIVE_FORMAT_7ZIP:
      reader->end = find_7z_end (reader->source);
      return TRUE;
    default:
      reader->end = reader->directory.archive_end;
      return reader->directory.n_entries < 0 || check_zip_end (reader, error);
    }
}

static void
note_bytes (SbReader *reader, SbSkipped *skipped, gint64 n_bytes, const char *where)
{
  g_autofree char *name = g_path_get_basename (reader->source->path);
  g_autofree char *reason = g_strdup_printf ("%" G_GINT64_FORMAT " byte%s of other data at its %s",
                                             n_bytes, n_bytes == 1 ? "" : "s", where);

  if (n_bytes > 0)
    sb_skipped_add (skipped, name, reason);
}

void
sb_reader_note_surplus (SbReader *reader, SbSkipped *skipped)
{
  SbSource *source = reader->source;
  gint64 end =
      source->decompressor != NULL ? sb_decompressor_get_end (source->decompressor) : reader->end;

  note_bytes (reader, skipped, reader->directory.archive_start, "start");
  if (end > 0)
    note_bytes (reader, skipped, sb_source_count_trailing (source, end), "end");
}
