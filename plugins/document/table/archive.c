/* SPDX-License-Identifier: MIT */

#include "document/table/archive.h"

#include <zip.h>

static gboolean
put_part (zip_t *zip, gboolean replaces, const char *name, const char *text)
{
  zip_source_t *part = zip_source_buffer (zip, text, strlen (text), 0);
  zip_int64_t index = zip_name_locate (zip, name, ZIP_FL_NOCASE);

  if (part != NULL && (replaces ? index >= 0 && zip_file_replace (zip, index, part, 0) == 0
                                : zip_file_add (zip, name, part, 0) >= 0))
    return TRUE;

  zip_source_free (part);
  return FALSE;
}

static GBytes *
read_archive (zip_source_t *archive)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  guint8 block[4096];

  if (zip_source_open (archive) < 0)
    return NULL;
  for (zip_int64_t length; (length = zip_source_read (archive, block, sizeof block)) > 0;)
    g_byte_array_append (bytes, block, length);
  zip_source_close (archive);
  return g_byte_array_free_to_bytes (g_steal_pointer (&bytes));
}

GBytes *
sb_archive_write (GBytes *base, const char *const *parts)
{
  gsize size = 0;
  const void *data = base != NULL ? g_bytes_get_data (base, &size) : NULL;
  zip_source_t *archive = zip_source_buffer_create (data, size, 0, NULL);
  zip_t *zip = archive != NULL
                   ? zip_open_from_source (archive, base != NULL ? 0 : ZIP_TRUNCATE, NULL)
                   : NULL;
  gboolean ok = zip != NULL;
  GBytes *bytes = NULL;

  /* Closing would free it. */
  if (ok)
    zip_source_keep (archive);
  for (; ok && parts[0] != NULL; parts += 2)
    ok = put_part (zip, base != NULL, parts[0], parts[1]);

  if (ok && zip_close (zip) == 0)
    bytes = read_archive (archive);
  else
    zip_discard (zip);
  zip_source_free (archive);
  return bytes;
}
