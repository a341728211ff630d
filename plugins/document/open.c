/* SPDX-License-Identifier: MIT */

#include "document/open.h"

#include "document/identify.h"

#define MAX_DEPTH 8

SbSource *
sb_source_open_fd (SbJob *job, const char *path, int fd, GError **error)
{
  g_autoptr (SbSource) source = g_new (SbSource, 1);
  g_autoptr (GMappedFile) file = NULL;

  *source = (SbSource){ job, g_strdup (path), fd,
                        .encoding = sb_host->get_string (job->call, "encoding") };
  if ((file = g_mapped_file_new_from_fd (source->fd, FALSE, error)) == NULL)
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
sb_source_open (SbJob *job, const char *path, GError **error)
{
  int fd = sb_job_open (job, path, error);

  return fd >= 0 ? sb_source_open_fd (job, path, fd, error) : NULL;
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

SbDocument *
sb_document_read_part (const SbDocument *document, const char *name, GBytes *bytes,
                       const char *encoding, GError **error)
{
  g_autoptr (SbSource) source =
      sb_source_open_part (document->source, name, bytes, encoding, error);

  return source != NULL ? document->read_inner (source, document->purpose, error) : NULL;
}
