/* SPDX-License-Identifier: MIT */

#include "base/hosts.h"
#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) patterns = sb_host_patterns_parse (text, &error);

  for (char **pattern = patterns; pattern != NULL && *pattern != NULL; pattern++)
    {
      g_autofree char *again = sb_host_pattern_normalize (*pattern, NULL);

      g_assert_cmpstr (again, ==, *pattern);
      g_assert_true (sb_host_patterns_cover ((const char *const *) patterns, *pattern));
    }

  return 0;
}
