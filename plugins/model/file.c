/* SPDX-License-Identifier: MIT */

#include "model/file.h"

#include <string.h>

#include "base/bounds.h"
#include "base/cleanup.h"

#define MAX_FILE_MB 100

static const struct
{
  const char *start; /* a pattern of bytes */
  const char *type;
  const char *extension;
} kinds[] = {
  { "\\x89PNG", "image/png", "png" },
  { "\\xff\\xd8\\xff", "image/jpeg", "jpg" },
  { "GIF8", "image/gif", "gif" },
  { "RIFF....WEBP", "image/webp", "webp" },
  { "....ftyp(hei|mif1|avi)" },
  { "RIFF....WAVE", "audio/wav", "wav" },
  { "ID3|\\xff[\\xe2\\xe3\\xf2\\xf3\\xfa\\xfb]", "audio/mpeg", "mp3" },
  { "fLaC", "audio/flac", "flac" },
  { "OggS", "audio/ogg", "ogg" },
  { "....ftypM4A", "audio/mp4", "m4a" },
  { "....ftyp", "video/mp4", "mp4" },
  { "\\x1a\\x45\\xdf\\xa3", "video/webm", "webm" },
  { ".{0,1000}%PDF-", "application/pdf", "pdf" },
};

SbFile *
sb_file_new (GBytes *bytes)
{
  SbFile file = { .bytes = bytes };
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  for (gsize i = 0; size > 0 && i < G_N_ELEMENTS (kinds); i++)
    {
      g_autoptr (GRegex) start =
          g_regex_new (kinds[i].start, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);

      if (g_regex_match_full (start, data, (gssize) MIN (size, SB_KIB), 0, 0, NULL, NULL))
        {
          file = (SbFile){ kinds[i].type, kinds[i].extension, bytes };
          break;
        }
    }

  return g_memdup2 (&file, sizeof file);
}

SbFile *
sb_file_new_from_base64 (SbJson text)
{
  g_autofree char *base64 = sb_json_to_string (text);
  gsize size = 0;
  const char *comma = base64 != NULL ? strchr (base64, ',') : NULL;
  guchar *data = g_base64_decode (comma != NULL ? comma + 1 : base64 != NULL ? base64 : "", &size);

  return sb_file_new (g_bytes_new_take (data, size));
}

SbFile *
sb_file_open (SbJob *job, const char *path, const char *types, const char *wanted, GError **error)
{
  g_autofd int fd = sb_job_open (job, path, error);
  g_autoptr (GMappedFile) mapping = fd >= 0 ? g_mapped_file_new_from_fd (fd, FALSE, error) : NULL;
  g_autoptr (SbFile) file = NULL;

  if (mapping == NULL)
    return NULL;

  file = sb_file_new (g_mapped_file_get_bytes (mapping));
  if (g_bytes_get_size (file->bytes) > MAX_FILE_MB * SB_MIB)
    sb_fail (error, SB_ERROR_TOO_LARGE, "%s is over %d MB. Compress it, or send it in parts.", path,
             MAX_FILE_MB);
  else if (file->type == NULL || !g_regex_match_simple (types, file->type, 0, 0))
    sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "%s is not %s", path, wanted);
  else
    return g_steal_pointer (&file);

  return NULL;
}

void
sb_file_free (SbFile *file)
{
  g_bytes_unref (file->bytes);
  g_free (file);
}

gboolean
sb_file_is_image (const SbFile *file)
{
  return file->type != NULL && g_str_has_prefix (file->type, "image/");
}

void
sb_json_add_file (GString *out, const char *key, const SbFile *file, gboolean as_url)
{
  g_autofree char *base64 =
      g_base64_encode (g_bytes_get_data (file->bytes, NULL), g_bytes_get_size (file->bytes));

  sb_json_add (out, key, sb_json_of ("\"\""));
  g_string_truncate (out, out->len - 1);
  if (as_url)
    g_string_append_printf (out, "data:%s;base64,", file->type);
  g_string_append_c (g_string_append (out, base64), '"');
}
