/* SPDX-License-Identifier: MIT */

#include "document/source.h"

#include "base/cleanup.h"
#include "common/encoding.h"

static const char *const names[] = {
  "other", "pdf", "image", "docx", "xlsx", "pptx",   "odt",  "ods",      "odp", "doc",
  "xls",   "ppt", "rtf",   "epub", "eml",  "locked", "html", "markdown", "csv", "text",
};
G_STATIC_ASSERT (G_N_ELEMENTS (names) == SB_FORMAT_TEXT + 1);

const char *
sb_format_name (SbFormat format)
{
  return names[format];
}

gboolean
sb_source_check_readable (const SbSource *source, GError **error)
{
  if (source->format == SB_FORMAT_LOCKED)
    return sb_source_fail (source, error,
                           "protected with a password, which only a PDF's can be given for. The "
                           "user can save a copy without one.");

  if (source->foreign != NULL)
    return sb_source_fail (source, error, "%s, which is not read. %s", source->foreign->name,
                           source->foreign->way_out);

  return source->format != SB_FORMAT_OTHER ||
         sb_source_fail (
             source, error,
             "damaged, or no document that can be read: not PDF, Office, ODF, EPUB, mail, an image or text. "
             "If it is text in UTF-16, give its encoding.");
}

void
sb_source_free (SbSource *source)
{
  g_clear_pointer (&source->bytes, g_bytes_unref);
  sb_clear_fd (&source->fd);
  g_free (source->path);
  g_free (source);
}

char *
sb_source_decode (const SbSource *source, const char *encoding, GError **error)
{
  return sb_decode_text (source->bytes, source->path,
                         encoding != NULL ? encoding : source->encoding, error);
}

gboolean
sb_source_fail (const SbSource *source, GError **error, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);

  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s is %s", source->path, text);
}

void
sb_source_save_as (const SbSource *source, const char *extension, gconstpointer data, gsize length)
{
  g_autofree char *name = sb_name_after (source->path, extension);

  sb_host->write_output (sb_host->create_output (source->job->call, name), data, length, -1);
}
