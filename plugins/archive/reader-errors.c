/* SPDX-License-Identifier: MIT */

/* Why an archive cannot be read, in words that its owner can act on. */

#include <string.h>

#include "archive/methods.h"
#include "archive/reader-private.h"

gboolean
sb_reader_says (SbReader *reader, const char *words)
{
  const char *message = archive_error_string (reader->archive);

  return message != NULL && strcasestr (message, words) != NULL;
}

gboolean
sb_reader_refuse (SbReader *reader, const char *predicate, GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s %s", reader->source->path, predicate);
}

gboolean
sb_reader_fail_unknown (SbReader *reader, GError **error)
{
  if (!sb_source_check_whole (reader->source, error))
    return FALSE;

  return sb_reader_refuse (
      reader,
      reader->source->size == 0
          ? "is empty, so it is no archive."
          : "is not an archive of a known format: ZIP, 7z, RAR, tar, gzip, bzip2, xz, zstd, LZ4, lzip, LZMA or compress.",
      error);
}

gboolean
sb_reader_fail_too_many (SbReader *reader, GError **error)
{
  return sb_fail (error, SB_ERROR_TOO_LARGE,
                  "%s has over " SB_MAX_ENTRIES_TEXT " entries, which is the limit.",
                  reader->source->path);
}

gboolean
sb_reader_fail_names (SbReader *reader, GError **error)
{
  if (reader->encoding != NULL)
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s has a name that is not in %s. Give another encoding, or none for UTF-8.",
                    reader->source->path, reader->encoding);

  return sb_reader_refuse (
      reader,
      "has names that are not UTF-8, and does not say what they are. Give the option "
      "encoding: \"CP932\" if it is from Japanese Windows, \"CP936\" for Chinese, "
      "\"CP949\" for Korean, \"CP866\" for Russian or \"CP850\" for Western.",
      error);
}

gboolean
sb_reader_fail_cannot_decrypt (SbReader *reader, GError **error)
{
  return sb_reader_refuse (reader,
                           "is encrypted, and only a ZIP with AES or ZipCrypto can be decrypted. "
                           "Ask for it in that form.",
                           error);
}

gboolean
sb_reader_fail (SbReader *reader, GError **error)
{
  if (reader->source_error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&reader->source_error));
      return FALSE;
    }

  if (sb_reader_says (reader, "incorrect passphrase"))
    return sb_reader_refuse (reader, "does not open with that password: it is wrong.", error);
  if (sb_reader_says (reader, "encrypt"))
    return sb_reader_fail_cannot_decrypt (reader, error);
  if (sb_reader_says (reader, "unsupported ZIP compression") || sb_reader_says (reader, "codec") ||
      sb_reader_says (reader, "support unavailable"))
    return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                    "%s is packed in a way that cannot be read (%s). Ask for a plain ZIP.",
                    reader->source->path, archive_error_string (reader->archive));

  /* One wrong password in 256 passes ZipCrypto's check. */
  if (reader->entry.is_encrypted && reader->password != NULL)
    return sb_reader_refuse (
        reader, "does not decrypt: the password is wrong, or the file damaged.", error);

  return sb_source_fail_damaged (reader->source, archive_error_string (reader->archive), error);
}
