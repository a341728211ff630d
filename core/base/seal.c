/* SPDX-License-Identifier: MIT */

#include "base/seal.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"

GChecksum *
sb_seal_start (const char *label)
{
  GChecksum *checksum = g_checksum_new (G_CHECKSUM_SHA256);

  g_checksum_update (checksum, (const guchar *) label, -1);
  return checksum;
}

/* The file is not mapped, since another program may shorten it meanwhile. */
static char *
compute (int fd, goffset length, const char *label)
{
  g_autoptr (GChecksum) checksum = sb_seal_start (label);
  guchar block[16 * SB_KIB];
  gssize count;

  for (goffset offset = 0; offset < length; offset += count)
    {
      count = pread (fd, block, MIN ((goffset) sizeof block, length - offset), offset);
      if (count <= 0)
        return NULL;
      g_checksum_update (checksum, block, count);
    }

  return g_strdup (g_checksum_get_string (checksum));
}

gboolean
sb_seal_matches (int fd, const char *label)
{
  char found[SB_SEAL_LENGTH + 1] = "";
  g_autofree char *wanted = NULL;
  struct stat st;

  if (fstat (fd, &st) < 0 || st.st_size < SB_SEAL_LENGTH ||
      pread (fd, found, SB_SEAL_LENGTH, st.st_size - SB_SEAL_LENGTH) != SB_SEAL_LENGTH ||
      strspn (found, "0123456789abcdef") != SB_SEAL_LENGTH)
    return FALSE;

  wanted = compute (fd, st.st_size - SB_SEAL_LENGTH, label);
  return g_strcmp0 (wanted, found) == 0;
}
