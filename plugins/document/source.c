/* SPDX-License-Identifier: MIT */

#include "document/source.h"

#include "base/cleanup.h"
#include "common/encoding.h"
#include "document/identify.h"
#include "document/mail/mail.h"

#define MAX_DEPTH 8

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

SbSource *
sb_source_open (SbJob *job, const char *path, GError **error)
{
  g_autoptr (SbSource) source = g_new (SbSource, 1);
  g_autoptr (GMappedFile) file = NULL;

  *source = (SbSource){ job, g_strdup (path), sb_job_open (job, path, error),
                        .encoding = sb_host->get_string (job->call, "encoding") };
  if (source->fd < 0 || (file = g_mapped_file_new_from_fd (source->fd, FALSE, error)) == NULL)
    return NULL;

  source->bytes = g_mapped_file_get_bytes (file);
  if (g_bytes_get_size (source->bytes) == 0)
    {
      sb_source_fail (source, error, "empty.");
      return NULL;
    }

  return sb_source_identify (source, error) ? g_steal_pointer (&source) : NULL;
}

SbSource *
sb_source_open_part (const SbSource *outer, const char *name, GBytes *bytes, const char *encoding,
                     GError **error)
{
  g_autoptr (SbSource) source = g_new (SbSource, 1);

  *source = (SbSource){ outer->job,          g_strdup (name),      -1,
                        g_bytes_ref (bytes), .encoding = encoding, .depth = outer->depth + 1 };
  if (source->depth > MAX_DEPTH)
    sb_source_fail (source, error, "inside more than %d other files.", MAX_DEPTH);
  else if (g_bytes_get_size (bytes) == 0)
    sb_source_fail (source, error, "empty.");
  else if (sb_source_identify (source, error))
    return g_steal_pointer (&source);

  return NULL;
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

SbSource *
sb_source_open_input (SbJob *job, GError **error)
{
  g_autoptr (SbSource) source =
      sb_source_open (job, sb_host->get_string (job->call, "input"), error);

  if (source != NULL && sb_json_get (job->options, "attachment").text != NULL &&
      !sb_mail_open_attachment (source, error))
    return NULL;

  return source != NULL && sb_source_check_readable (source, error) ? g_steal_pointer (&source)
                                                                    : NULL;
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
