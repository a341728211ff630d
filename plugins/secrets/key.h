/* SPDX-License-Identifier: MIT */

/* Where the master key is kept. These functions block, so they run on a thread. */

#pragma once

#include <glib.h>
#include <sodium.h>

typedef struct
{
  guint8 bytes[crypto_secretbox_KEYBYTES];
} SbKey;

/* From the file @path, or with NULL, from the keyring. Fails with
 * SB_ERROR_NOT_FOUND only if a key could be kept there, and none is. */
gboolean sb_key_load (const char *path, SbKey *key, GError **error);

gboolean sb_key_create (const char *path, SbKey *key, GError **error);
