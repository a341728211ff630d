/* SPDX-License-Identifier: MIT */

#include <archive_entry.h>

#include "archive/methods.h"
#include "archive/names.h"
#include "archive/rar-checks.h"
#include "archive/reader-private.h"

static int
get_family (SbReader *reader)
{
  int family = archive_format (reader->archive) & ARCHIVE_FORMAT_BASE_MASK;

  return family == ARCHIVE_FORMAT_RAR_V5 ? ARCHIVE_FORMAT_RAR : family;
}

static void
report_progress (SbReader *reader)
{
  if (reader->reports_progress)
    sb_source_report_progress (reader->source, reader->job);
}

gboolean
sb_reader_read_source (SbReader *reader, GError **error)
{
  /* Other inputs are read out of order. */
  if (reader->source->compression != NULL)
    report_progress (reader);

  return sb_source_read (reader->source, error);
}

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
check_end (SbReader *reader, GError **error)
{
  if (reader->source_error != NULL)
    return sb_reader_fail (reader, error);
  if (get_family (reader) == ARCHIVE_FORMAT_TAR)
    return check_tar_end (reader, error);
  if (get_family (reader) == ARCHIVE_FORMAT_RAR && !sb_rar_has_end (reader->source))
    return sb_source_fail_damaged (reader->source, "the RAR's end mark is missing", error);

  return reader->directory.n_entries < 0 || check_zip_end (reader, error);
}

static const char *
find_skip_reason (struct archive_entry *header, const char *name)
{
  mode_t type = archive_entry_filetype (header);

  /* Finder puts a file with the same extension there for each real one. */
  if (g_str_equal (name, "__MACOSX") || g_str_has_prefix (name, "__MACOSX/"))
    return "macOS metadata";

  if (type == AE_IFLNK || archive_entry_hardlink (header) != NULL)
    return "link";

  return type == AE_IFREG || type == AE_IFDIR ? NULL : "device";
}

static gboolean
describe_entry (SbReader *reader, GError **error)
{
  struct archive_entry *header = reader->header;
  g_autofree char *name = g_strdup (archive_entry_pathname (header));
  gint64 seconds = CLAMP (archive_entry_mtime (header), G_MININT32, G_MAXUINT32 * 32LL);
  SbEntry *entry = &reader->entry;

  if (name == NULL && get_family (reader) == ARCHIVE_FORMAT_7ZIP)
    name = g_strdup ("");
  if (name == NULL || !g_utf8_validate (name, -1, NULL) ||
      (reader->encoding != NULL && sb_name_is_garbled (name)))
    return sb_reader_fail_names (reader, error);

  /* Only in a tar is a backslash a letter like any other. */
  if (get_family (reader) != ARCHIVE_FORMAT_TAR)
    g_strdelimit (name, "\\", '/');

  entry->name = sb_name_tidy (name);
  entry->skip_reason = find_skip_reason (header, name);
  entry->is_folder = archive_entry_filetype (header) == AE_IFDIR || g_str_has_suffix (name, "/");
  entry->is_encrypted = archive_entry_is_data_encrypted (header);
  entry->has_time = archive_entry_mtime_is_set (header);
  entry->modified_ms = seconds * 1000 + archive_entry_mtime_nsec (header) / 1000000;
  entry->size = entry->is_folder                     ? 0
                : archive_entry_size_is_set (header) ? archive_entry_size (header)
                                                     : -1;
  if (*entry->name == '\0' && !entry->is_folder)
    {
      g_free (entry->name);
      entry->name = sb_name_of_content (reader->source->path);
    }

  return TRUE;
}

/* Leaves the entry's name NULL at the end. */
static gboolean
read_header (SbReader *reader, GError **error)
{
  int status = archive_read_next_header (reader->archive, &reader->header);

  if (status == ARCHIVE_EOF)
    return check_end (reader, error);
  if (status == ARCHIVE_WARN && sb_reader_says (reader, "pathname") &&
      sb_reader_says (reader, "convert"))
    return sb_reader_fail_names (reader, error);

  /* Owners and the targets of links are not used, so their encoding is no matter. */
  if (status != ARCHIVE_OK && !(status == ARCHIVE_WARN && sb_reader_says (reader, "convert")))
    return sb_reader_fail (reader, error);
  if (++reader->n_read > SB_MAX_ENTRIES)
    return sb_reader_fail_too_many (reader, error);

  return describe_entry (reader, error);
}

gboolean
sb_reader_next (SbReader *reader, const SbEntry **entry, GError **error)
{
  /* The entry "./" stands for the output folder itself. */
  do
    {
      g_free (reader->entry.name);
      reader->entry = (SbEntry){ NULL };

      if (reader->archive != NULL && !read_header (reader, error))
        return FALSE;
      if (reader->archive == NULL && reader->n_read++ == 0)
        reader->entry = (SbEntry){ sb_name_of_content (reader->source->path), .has_time = TRUE,
                                   .modified_ms = reader->source->modified_ms, .size = -1 };
    }
  while (g_strcmp0 (reader->entry.name, "") == 0);

  *entry = reader->entry.name != NULL ? &reader->entry : NULL;
  return TRUE;
}

static gboolean
copy_lone_file (SbReader *reader, sunaba_output *output, GError **error)
{
  SbSource *source = reader->source;

  do
    {
      if (!sb_reader_read_source (reader, error))
        return FALSE;
      if (output != NULL)
        sb_host->write_output (output, source->block, source->length, -1);
    }
  while (source->length > 0);

  reader->entry.size = source->position;
  return TRUE;
}

/* The current entry's CRC-32 if it falls to us to check it, or -1. */
static gint64
find_crc (SbReader *reader)
{
  if (get_family (reader) != ARCHIVE_FORMAT_RAR)
    return -1;

  return sb_rar_find_crc (reader->source, archive_read_header_position (reader->archive),
                          archive_filter_bytes (reader->archive, 0));
}

static gboolean
copy_entry (SbReader *reader, sunaba_output *output, GError **error)
{
  gint64 size = reader->entry.size;
  gint64 stated_crc = find_crc (reader);
  guint32 crc = 0;
  gint64 end = 0;
  const void *block;
  size_t length;
  la_int64_t offset;
  int status;

  while ((status = archive_read_data_block (reader->archive, &block, &length, &offset)) ==
         ARCHIVE_OK)
    {
      if (length == 0)
        continue;
      if (output != NULL)
        sb_host->write_output (output, block, length, offset);
      if (stated_crc >= 0)
        crc = crc32_z (crc, block, length);
      end = offset + (gint64) length;
      report_progress (reader);
    }

  if (status != ARCHIVE_EOF)
    return sb_reader_fail (reader, error);
  if (stated_crc >= 0 && crc != stated_crc)
    return sb_source_fail_damaged (reader->source,
                                   "an entry fails its checksum, as an encrypted one would", error);

  /* Only a tar has holes, and a file may end in one. */
  if (size >= 0 && end != size && (end > size || get_family (reader) != ARCHIVE_FORMAT_TAR))
    return sb_source_fail_damaged (reader->source, "an entry has the wrong size", error);
  if (end < size && output != NULL)
    sb_host->write_output (output, "", 1, size - 1);

  reader->entry.size = MAX (size, end);
  return TRUE;
}

gboolean
sb_reader_copy (SbReader *reader, sunaba_output *output, GError **error)
{
  if (reader->archive == NULL)
    return copy_lone_file (reader, output, error);
  if (reader->entry.is_encrypted && get_family (reader) != ARCHIVE_FORMAT_ZIP)
    return sb_reader_fail_cannot_decrypt (reader, error);
  if (reader->entry.is_encrypted && reader->password == NULL)
    return sb_reader_refuse (reader, "is encrypted. Give the option password.", error);

  return copy_entry (reader, output, error);
}

void
sb_reader_report_format (SbReader *reader)
{
  const char *compression = reader->source->compression;
  g_autofree char *tar = g_strconcat ("tar", compression != NULL ? "." : "", compression, NULL);

  sb_json_add_string (reader->job->data, "format",
                      reader->archive == NULL                      ? compression
                      : get_family (reader) == ARCHIVE_FORMAT_ZIP  ? "zip"
                      : get_family (reader) == ARCHIVE_FORMAT_7ZIP ? "7z"
                      : get_family (reader) == ARCHIVE_FORMAT_RAR  ? "rar"
                                                                   : tar);
}
