/* SPDX-License-Identifier: MIT */

#include "daemon/policy/resources.h"

#include <gio/gio.h>

const char *
sb_resource_text (const char *name)
{
  g_autofree char *path = g_strconcat ("/sunaba/", name, NULL);
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

  /* An uncompressed resource points into the program's own data. */
  return bytes != NULL ? g_bytes_get_data (bytes, NULL) : NULL;
}

SbJson
sb_resource_json (const char *name)
{
  return sb_json_of (sb_resource_text (name));
}
