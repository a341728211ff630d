/* SPDX-License-Identifier: MIT */

#include <string.h>

#include "base/path.h"
#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autofree char *path = sb_path_normalize (text, NULL);
  g_autofree char *rooted = g_strconcat ("/./", text, NULL);
  g_autofree char *expected = g_canonicalize_filename (rooted, NULL);

  if (path != NULL)
    {
      g_assert_cmpstr (path, ==, expected);
      g_assert_true (strstr (path, "/../") == NULL && !g_str_has_suffix (path, "/.."));
      g_assert_true (sb_path_is_within (path, "/"));
    }

  return 0;
}
