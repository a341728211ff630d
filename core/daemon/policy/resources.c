/* SPDX-License-Identifier: MIT */

#include "daemon/policy/resources.h"

#include <gio/gio.h>

SbJson
sb_resource_json (const char *name)
{
  g_autofree char *path = g_strconcat ("/sunaba/", name, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

  /* An uncompressed resource points into the program's own data. */
  return sb_json_of (g_bytes_get_data (bytes, NULL));
}
