/* SPDX-License-Identifier: MIT */

#include "archive/names.h"

#include <string.h>

char *
sb_name_tidy (const char *name)
{
  GString *tidy = g_string_new (NULL);
  gboolean needs_slash = name[0] == '/';

  for (gsize length; *name != '\0'; name += length + (name[length] != '\0'))
    {
      length = strcspn (name, "/");
      if (length == 0 || (length == 1 && name[0] == '.'))
        continue;

      if (needs_slash)
        g_string_append_c (tidy, '/');
      g_string_append_len (tidy, name, (gssize) length);
      needs_slash = TRUE;
    }

  return g_string_free (tidy, FALSE);
}

static gboolean
is_separator (char c)
{
  return c == '/' || c == '\\';
}

gboolean
sb_name_escapes (const char *name)
{
  if (is_separator (name[0]) ||
      (g_ascii_isalpha (name[0]) && name[1] == ':' && is_separator (name[2])))
    return TRUE;

  for (gsize length; *name != '\0'; name += length + (name[length] != '\0'))
    {
      length = strcspn (name, "/\\");
      if (length == 2 && name[0] == '.' && name[1] == '.')
        return TRUE;
    }

  return FALSE;
}

gboolean
sb_name_is_garbled (const char *name)
{
  for (; *name != '\0'; name = g_utf8_next_char (name))
    if (g_utf8_get_char (name) >= 0x80 && g_utf8_get_char (name) < 0xa0)
      return TRUE;

  return FALSE;
}

char *
sb_name_of_content (const char *archive_path)
{
  static const char *const extensions[] = { ".gz",   ".gzip", ".bz2", ".bzip2", ".xz", ".zst",
                                            ".zstd", ".lz4",  ".lz",  ".lzma",  ".Z",  ".7z" };
  char *name = g_path_get_basename (archive_path);
  char *dot = strrchr (name + strspn (name, "."), '.');

  for (gsize i = 0; dot != NULL && i < G_N_ELEMENTS (extensions); i++)
    if (g_ascii_strcasecmp (dot, extensions[i]) == 0)
      *dot = '\0';

  return name;
}
