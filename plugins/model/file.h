/* SPDX-License-Identifier: MIT */

/* Files that are sent or received, with their types read from their content. */

#pragma once

#include "common/capability.h"

typedef struct
{
  const char *type; /* NULL if it is unknown */
  const char *extension;
  GBytes *bytes;
} SbFile;

/* Takes @bytes. */
SbFile *sb_file_new (GBytes *bytes);
/* Also from a data: URL. */
SbFile *sb_file_new_from_base64 (SbJson text);

/* Refuses a file whose type does not match the pattern @types. @wanted says what would do. */
SbFile *sb_file_open (SbJob *job, const char *path, const char *types, const char *wanted,
                      GError **error);
void sb_file_free (SbFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbFile, sb_file_free)

gboolean sb_file_is_image (const SbFile *file);

/* As a string of base64, with @as_url in a data: URL. */
void sb_json_add_file (GString *out, const char *key, const SbFile *file, gboolean as_url);
