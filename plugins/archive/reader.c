/* SPDX-License-Identifier: MIT */

#include <archive_entry.h>
#include <zlib.h>

#include "archive/methods.h"
#include "archive/names.h"
#include "archive/rar-checks.h"
#include "archive/reader-private.h"

/* Below this, finding an entry's data would take longer than libarchive needs to read it. */
#define MIN_DIRECT_BYTES ((gint64) (4 * SB_KIB))

/* Finder puts a file with the same extension there for each real one. */
static gboolean
is_finders (const char *name)
{
  return g_str_equal (name, "__MACOSX") || g_str_has_prefix (name, "__MACOSX/");
}

static const char *
find_skip_reason (struct archive_entry *header, const char *name)
{
  mode_t type = archive_entry_filetype (header);

  if (is_finders (name))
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

  if (name == NULL && sb_reader_get_family (reader) == ARCHIVE_FORMAT_7ZIP)
    name = g_strdup ("");
  if (name == NULL || !g_utf8_validate (name, -1, NULL) ||
      (reader->encoding != NULL && sb_name_is_garbled (name)))
    return sb_reader_fail_names (reader, error);

  /* Only in a tar is a backslash a letter like any other. */
  if (sb_reader_get_family (reader) != ARCHIVE_FORMAT_TAR)
    g_strdelimit (name, "\\", '/');

  entry->name = sb_name_tidy (name);
  entry->skip_reason = find_skip_reason (header, name);
  entry->is_folder = archive_entry_filetype (header) == AE_IFDIR || g_str_has_suffix (name, "/");
  entry->is_encrypted = archive_entry_is_data_encrypted (header);
  entry->is_executable = !entry->is_folder && (archive_entry_perm (header) & S_IXUSR) != 0;
  entry->number = (int) reader->n_read;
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

  if (sb_reader_get_family (reader) == ARCHIVE_FORMAT_TAR && !is_finders (name))
    sb_links_follow (reader->links, entry, archive_entry_hardlink (header));
  return TRUE;
}

/* Leaves the entry's name NULL at the end. */
static gboolean
read_header (SbReader *reader, GError **error)
{
  int status = archive_read_next_header (reader->archive, &reader->header);

  if (status == ARCHIVE_EOF)
    return sb_reader_check_end (reader, error);
  if (status == ARCHIVE_WARN && sb_reader_says (reader, "pathname") &&
      sb_reader_says (reader, "convert"))
    return sb_reader_fail_names (reader, error);

  /* Owners are not used, and a link whose target cannot be read is skipped. */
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

static void
write_all (sunaba_output *const *outputs, const void *bytes, gsize length, gint64 offset)
{
  for (; *outputs != NULL; outputs++)
    sb_host->write_output (*outputs, bytes, length, offset);
}

static gboolean
copy_lone_file (SbReader *reader, sunaba_output *const *outputs, GError **error)
{
  SbSource *source = reader->source;

  do
    {
      if (!sb_reader_read_source (reader, error))
        return FALSE;
      write_all (outputs, source->block, source->length, -1);
    }
  while (source->length > 0);

  reader->entry.size = source->position;
  return TRUE;
}

/* The current entry's CRC-32 if it falls to us to check it, or -1. */
static gint64
find_crc (SbReader *reader)
{
  if (sb_reader_get_family (reader) != ARCHIVE_FORMAT_RAR)
    return -1;

  return sb_rar_find_crc (reader->source, archive_read_header_position (reader->archive),
                          archive_filter_bytes (reader->archive, 0));
}

static gboolean
copy_entry (SbReader *reader, sunaba_output *const *outputs, GError **error)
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
      write_all (outputs, block, length, offset);
      if (stated_crc >= 0)
        crc = crc32_z (crc, block, length);
      end = offset + (gint64) length;
      sb_reader_report_progress (reader);
    }

  if (status != ARCHIVE_EOF)
    return sb_reader_fail (reader, error);
  if (stated_crc >= 0 && crc != stated_crc)
    return sb_source_fail_damaged (reader->source,
                                   "an entry fails its checksum, as an encrypted one would", error);

  /* Only a tar has holes, and a file may end in one. */
  if (size >= 0 && end != size &&
      (end > size || sb_reader_get_family (reader) != ARCHIVE_FORMAT_TAR))
    return sb_source_fail_damaged (reader->source, "an entry has the wrong size", error);
  if (end < size)
    write_all (outputs, "", 1, size - 1);

  reader->entry.size = MAX (size, end);
  return TRUE;
}

typedef struct
{
  SbReader *reader;
  sunaba_output *const *outputs;
} Copy;

static void
on_zip_block (const void *bytes, gsize length, gint64 offset, gint64 position, gpointer user_data)
{
  const Copy *copy = user_data;
  SbReader *reader = copy->reader;

  write_all (copy->outputs, bytes, length, offset);
  if (reader->reports_progress)
    sb_host->progress (reader->job->call, (double) position, (double) reader->source->size);
}

/* Where this gives up, libarchive writes the entry again from its start, or says what is wrong. */
static gboolean
copy_zip_entry_directly (SbReader *reader, sunaba_output *const *outputs)
{
  if (sb_reader_get_family (reader) != ARCHIVE_FORMAT_ZIP || reader->entry.is_encrypted ||
      reader->entry.size < MIN_DIRECT_BYTES)
    return FALSE;

  if (reader->zip_content == NULL)
    reader->zip_content = sb_zip_content_new (reader->source, reader->directory);
  return sb_zip_content_read (reader->zip_content, archive_filter_bytes (reader->archive, 0),
                              reader->entry.size, on_zip_block, &(Copy){ reader, outputs });
}

static gboolean
copy_content (SbReader *reader, sunaba_output *const *outputs, GError **error)
{
  if (reader->archive == NULL)
    return copy_lone_file (reader, outputs, error);
  if (reader->entry.is_encrypted && sb_reader_get_family (reader) != ARCHIVE_FORMAT_ZIP)
    return sb_reader_fail_cannot_decrypt (reader, error);
  if (reader->entry.is_encrypted && reader->password == NULL)
    return sb_reader_refuse (reader, "is encrypted. Give the option password.", error);

  return copy_zip_entry_directly (reader, outputs) || copy_entry (reader, outputs, error);
}

gboolean
sb_reader_copy (SbReader *reader, sunaba_output *const *outputs, GError **error)
{
  const SbEntry *entry = &reader->entry;

  if (!copy_content (reader, outputs, error))
    return FALSE;

  /* Reproducible builds date their files 0, which to the host means now. */
  for (; *outputs != NULL; outputs++)
    sb_host->close_output (*outputs, entry->has_time ? MAX (entry->modified_ms, 1) : 0);
  return TRUE;
}

gboolean
sb_reader_checks_all (SbReader *reader)
{
  return reader->source->compression != NULL;
}

void
sb_reader_report_format (SbReader *reader)
{
  const char *compression = reader->source->compression;
  g_autofree char *tar = g_strconcat ("tar", compression != NULL ? "." : "", compression, NULL);

  sb_json_add_string (reader->job->data, "format",
                      reader->archive == NULL                                ? compression
                      : sb_reader_get_family (reader) == ARCHIVE_FORMAT_ZIP  ? "zip"
                      : sb_reader_get_family (reader) == ARCHIVE_FORMAT_7ZIP ? "7z"
                      : sb_reader_get_family (reader) == ARCHIVE_FORMAT_RAR  ? "rar"
                                                                             : tar);
}
