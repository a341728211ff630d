/* SPDX-License-Identifier: MIT */

#include "fuzz.h"
#include "network/location.h"

#define BASE "https://example.com/a/b?c"

/* Each line is the Location of one more redirect. */
int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_auto (GStrv) locations = g_strsplit (text, "\n", -1);
  g_autofree char *url = g_strdup (BASE);

  for (char **location = locations; *location != NULL; location++)
    {
      g_autofree char *base = g_steal_pointer (&url);
      g_autofree char *again = NULL;
      const char *host;

      url = sb_location_resolve (base, *location);
      if (url == NULL || !(g_str_has_prefix (url, "http:") || g_str_has_prefix (url, "https:")))
        break;

      /* It goes into a request's first line, which a space or a line break would split. */
      for (const char *c = url; *c != '\0'; c++)
        g_assert_true (g_ascii_isgraph (*c) && *c != '#');

      host = strchr (url, ':') + strlen ("://");
      g_assert_null (memchr (host, '@', strcspn (host, "/")));

      /* A URL without a host is not followed. */
      if (*host == '/')
        break;

      again = sb_location_resolve (BASE, url);
      g_assert_cmpstr (again, ==, url);
    }

  return 0;
}
