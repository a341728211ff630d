/* SPDX-License-Identifier: MIT */

#include <gio/gio.h>

#include "document/markup/write.h"

const char *
sb_markup_get_resource_text (const char *name)
{
  g_autofree char *path = g_strconcat ("/sunaba/markup/", name, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, 0, NULL);

  /* An uncompressed resource lies in the module itself, with a NUL after it. */
  return g_bytes_get_data (bytes, NULL);
}
